//! The search for a period, and the verification of a claimed one.

use crate::*;
use kvant_analysis::{AnalysisError, Analyzer, Cutoff, Kind, identify};
use kvant_core::strategies::{bounded, pattern, rule, seeded};
use kvant_core::{Count, Reference};
use proptest::prelude::*;

/// A glider between two pentadecathlons, whose period is `60 + 120 * extension`.
fn build_relay(extension: i64) -> Pattern {
    let relay = parse_life(RELAY);
    let right = relay.cropped(kvant_core::Rect::new(20, 0, 20, 20));
    (&relay - &right) | right.translated(15 * extension, 15 * extension)
}

/// The least period at the same position, from comparing every generation.
fn find_period_naively(start: &Pattern, limit: u64) -> Option<u64> {
    let mut reference = Reference::new(start).unwrap();
    (1..=limit).find(|time| {
        reference.step(1).unwrap();
        time.is_multiple_of(start.rule().background_period())
            && reference.to_pattern().same_cells(start)
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn periods_on_boards_agree_with_comparing_every_generation(
        start in pattern(
            (rule(), bounded((2..6u64, 2..6u64))).prop_map(|(rule, board)| rule.with_topology(board)),
            6,
        ),
        delay in 0..60u64,
    ) {
        let start = advance_naively(&start, delay);
        let identity = Analyzer::new().with_limit(200).identify(&start).unwrap();
        prop_assume!(!start.is_empty() && identity.kind() != Kind::Spaceship);
        prop_assert_eq!(identity.period(), find_period_naively(&start, 200));
    }
}

#[test]
fn long_periods_are_found_exactly_within_the_limit() {
    for extension in [0, 1, 5, 20] {
        let (relay, period) = (build_relay(extension), 60 + 120 * extension as u64);
        assert_eq!(find_period_naively(&relay, 3000), Some(period));
        let find_period = |limit| {
            Analyzer::new()
                .with_limit(limit)
                .identify(&relay)
                .unwrap()
                .period()
        };
        assert_eq!(find_period(period), Some(period));
        assert_eq!(find_period(1 << 20), Some(period));
        assert_eq!(find_period(period - 1), None);
    }
}

#[test]
fn a_predecessor_of_an_oscillator_does_not_recur() {
    let identity = identify(&(build_relay(3) | parse_life("o!").translated(20, -3))).unwrap();
    assert_eq!(identity.kind(), Kind::Unknown(Cutoff::Settled));
    assert_eq!(identity.generation(), Some(1.into()));
}

#[test]
fn objects_that_move_apart_have_settled_at_once() {
    let identity = identify(&(parse_life(GLIDER) | parse_life(BLOCK).translated(-20, 0))).unwrap();
    assert_eq!(identity.generation(), Some(0.into()));
    assert_eq!(
        identity.fate().unwrap().census().to_string(),
        "1 block, 1 glider"
    );
}

#[test]
fn independent_oscillators_have_a_common_period_beyond_the_limit() {
    let pair =
        parse_life(PENTADECATHLON) | parse_life("3o$3o$3o$3b3o$3b3o$3b3o!").translated(40, 0);
    let both = &pair | &parse_life("o!").translated(0, 90);
    assert_eq!(identify(&pair).unwrap().period(), Some(120));
    assert_eq!(identify(&both).unwrap().period(), None);
    let slow = build_relay(1) | pair.translated(0, 200) | build_relay(2).translated(0, 400);
    assert_eq!(identify(&slow).unwrap().period(), Some(1800));
}

#[test]
fn a_claimed_period_is_reduced_or_rejected() {
    let (analyzer, relay) = (Analyzer::new(), build_relay(1));
    for claim in [180, 360, 180 * 77, 180 << 40] {
        assert_eq!(
            analyzer.identify_with_period(&relay, claim),
            identify(&relay)
        );
    }
    for claim in [1, 60, 90, 181] {
        let identity = analyzer.identify_with_period(&relay, claim).unwrap();
        assert_eq!(identity.kind(), Kind::Unknown(Cutoff::WrongPeriod(claim)));
    }
    let glider = analyzer.identify_with_period(&parse_life(GLIDER), 1 << 60);
    assert_eq!(glider, identify(&parse_life(GLIDER)));
    assert_eq!(
        analyzer.identify_with_period(&relay, 0),
        Err(AnalysisError::Period(0))
    );
}

#[test]
fn an_oversized_object_has_a_period_and_no_apgcode() {
    let distant_blocks = parse_life(BLOCK) | parse_life(BLOCK).translated(1_000_000_000_000i64, 0);
    let mut dense_blocks = parse_life(BLOCK);
    for level in 2..16 {
        let side = Count::power_of_two(level);
        dense_blocks = &dense_blocks | &dense_blocks.translated(side.clone(), 0);
        dense_blocks = &dense_blocks | &dense_blocks.translated(0, side);
    }
    let options = kvant_life::Options::new().with_memory_cap(kvant_core::MemoryCap::from_mib(32));
    for pattern in [distant_blocks, dense_blocks] {
        let identity = Analyzer::new()
            .with_options(options)
            .identify(&pattern)
            .unwrap();
        assert_eq!(
            (identity.kind(), identity.apgcode()),
            (Kind::StillLife, None)
        );
        assert_eq!(identity.stop(), None);
    }
    let square = (0..300).flat_map(|y| (0..300).map(move |x| (x, y)));
    let square = Pattern::from_cells(square).unwrap();
    let fate = kvant_analysis::lifespan(&square.with_rule("B/S012345678".parse().unwrap()));
    assert_eq!(fate.unwrap().census().to_string(), "1 ov_s90000");
}

#[test]
fn a_long_cycle_that_is_entered_late_ends_the_search() {
    let identity = identify(&(build_relay(20) | parse_life("o!").translated(20, -3))).unwrap();
    let fate = identity.fate().unwrap();
    assert_eq!(
        fate.outcome(),
        &kvant_analysis::Outcome::Cycle { period: 2460 }
    );
    assert_eq!(fate.generation(), 1);
}
