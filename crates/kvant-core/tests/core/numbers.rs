use kvant_core::random::RandomCells;
use kvant_core::{Coord, Count, NumberError};

#[test]
fn counts_parse_in_every_notation() {
    for text in [
        "1000000",
        " 1_000_000 ",
        "1,000,000",
        "10^6",
        "1e6",
        "1E+6",
        "0.1e7",
        "2^6 * 5^6",
    ] {
        assert_eq!(text.parse(), Ok(Count::from(1_000_000)), "{text}");
    }
    assert_eq!("2^64".parse(), Ok(Count::from(u64::MAX) + 1));
    assert_eq!(
        "30*10^100".parse::<Count>().unwrap().to_string(),
        format!("3{}", "0".repeat(101))
    );
    assert_eq!("-2^63".parse(), Ok(Coord::from(i64::MIN)));
}

#[test]
fn ambiguous_and_oversized_counts_are_rejected() {
    for text in [
        "", "-1", "1,5", "1.000", "1.5e0", "1e-3", "2^", "^2", "ten", "_1", "0x10", "2^3^4",
    ] {
        assert_eq!(text.parse::<Count>(), Err(NumberError::Malformed), "{text}");
    }
    for text in [
        "9^999999999",
        "1e99999999999",
        "10^90000*10^90000",
        &"7".repeat(100_001),
    ] {
        assert_eq!(text.parse::<Count>(), Err(NumberError::TooLarge));
    }
}

#[test]
fn every_integer_type_converts_and_literals_need_no_suffix() {
    assert_eq!(Count::from(1 << 40), Count::new(1u128 << 40));
    assert_eq!(
        Coord::from(-10_000_000_000),
        Coord::new(-10_000_000_000i128)
    );
    assert_eq!(
        [Count::new(7u8), Count::new(7u32), Count::new(7usize)],
        [7; 3]
    );
    assert_eq!(
        [Coord::new(7u64), Coord::new(7i32), Coord::new(7usize)],
        [7; 3]
    );
    assert_eq!(Count::try_from(7i32), Ok(7.into()));
    assert_eq!(Count::try_from(-7isize), Err(NumberError::Negative(-7)));
}

#[test]
fn nothing_wraps_at_64_bits() {
    let past = Count::from(u64::MAX) + 1;
    assert!(past > u64::MAX && past.to_u64().is_none() && !past.is_odd());
    assert_eq!(past.checked_sub(1).unwrap(), u64::MAX);
    assert_eq!(Count::ZERO.checked_sub(1), None);
    assert_eq!(Coord::from(i64::MIN).distance(&i64::MAX.into()), u64::MAX);
    assert_eq!(past.to_f64(), 2f64.powi(64));
}

#[test]
fn random_cells_have_the_requested_density() {
    for density in [0.0, 0.001, 0.3, 0.5, 0.875, 1.0] {
        let mut random = RandomCells::new(density, 5).unwrap();
        let live: u32 = (0..20_000).map(|_| random.next_word().count_ones()).sum();
        let cells = 64.0 * 20_000.0;
        let deviation = f64::sqrt(cells * density * (1.0 - density));
        assert!(
            (f64::from(live) - cells * density).abs() <= 4.0 * deviation,
            "{live} at {density}"
        );
    }
}

/// Users store seeds, so the stream must never change. Seed 0 starts SplitMix64 from the state 0.
#[test]
fn a_seed_gives_the_published_stream() {
    let mut random = RandomCells::new(0.5, 0).unwrap();
    assert_eq!(
        [random.next_word(), random.next_word()],
        [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]
    );
}
