use crate::script::{Call, calls, check_against_reference};
use kvant_core::strategies::{bounded, rule, seeded, soup};
use kvant_core::{
    Budget, Cancel, Count, Engine, Error, MemoryCap, Pattern, Rect, Rule, Stop, Topology,
    TopologyError,
};
use kvant_life::bitvec::prelude::*;
use kvant_life::{Grid, Options};
use proptest::prelude::*;
use std::assert_matches;

/// One either side of a multiple of `unit`, or on it.
fn near_multiple(unit: u64, max_multiple: u64) -> impl Strategy<Value = u64> {
    (1..=max_multiple, 0..3u64).prop_map(move |(multiple, offset)| unit * multiple + offset - 1)
}

fn small_sizes() -> impl Strategy<Value = (u64, u64)> {
    let width = prop_oneof![1..5u64, 1..70u64, near_multiple(64, 3)];
    prop_oneof![
        4 => (width, prop_oneof![1..10u64, near_multiple(8, 5)]),
        1 => (prop_oneof![near_multiple(64, 17), near_multiple(512, 3)], 1..6u64),
        1 => (1..6u64, near_multiple(64, 12)),
    ]
}

/// Sizes with wide bands, deep passes, several slabs, and segments of more than 64 cells.
fn large_sizes() -> impl Strategy<Value = (u64, u64)> {
    prop_oneof![
        (near_multiple(64, 20), near_multiple(64, 40)),
        (500..3000u64, 500..3000u64),
        (near_multiple(512, 140), 1..150u64),
    ]
}

fn full_board(sizes: impl Strategy<Value = (u64, u64)>) -> impl Strategy<Value = Pattern> {
    (rule(), bounded(sizes), 0.1..0.7, any::<u64>()).prop_map(|(rule, board, density, seed)| {
        soup(
            &rule.with_topology(board),
            board.area().unwrap(),
            density,
            seed,
        )
        .with_generation(seed % 2)
    })
}

/// Patches of soup at the corners, and across the boundaries where bands, slabs and lanes meet. The
/// reference could not step the whole of a large board in time.
fn patchy_board() -> impl Strategy<Value = Pattern> {
    (rule(), bounded(large_sizes()), any::<u64>()).prop_map(|(rule, board, seed)| {
        let (area, rule) = (board.area().unwrap(), rule.with_topology(board));
        let eighths = [
            (0, 0),
            (8, 0),
            (0, 8),
            (8, 8),
            (4, 4),
            (2, 1),
            (8, 2),
            (1, 8),
            (0, 6),
        ];
        eighths
            .into_iter()
            .fold(Pattern::new().with_rule(rule.clone()), |all, (x, y)| {
                let (x, y) = (
                    area.x + x * area.width as i64 / 8,
                    area.y + y * area.height as i64 / 8,
                );
                all | soup(
                    &rule,
                    Rect::new(x - 7, y - 7, 14, 18),
                    0.4,
                    seed ^ (x + y) as u64,
                )
            })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn small_boards_agree_with_the_reference(start in full_board(small_sizes()), calls in calls(4)) {
        check_against_reference(Grid::with_options, &start, &calls)?;
    }

    #[test]
    fn rows_are_read_and_written(start in full_board(small_sizes()), seed: u64) {
        let mut grid = Grid::new(&start)?;
        let area = grid.area();
        let y = area.y + (seed % area.height) as i64;
        let expected: BitVec = (0..area.width as i64).map(|x| start.get(area.x + x, y)).collect();
        prop_assert_eq!(&grid.row(y)?, &expected);

        let line = Rect::new(area.x, y, area.width, 1);
        let new = Pattern::random(line, 0.5, seed)?;
        let bits: BitVec<u8> = (-3..area.width as i64).map(|x| new.get(area.x + x, y)).collect();
        grid.set_row(y, &bits[3..])?;
        let expected = &(&start - &start.cropped(line)) | &new;
        prop_assert_eq!(&grid.to_pattern(), &expected);
        let mut rebuilt = Grid::new(&expected)?;
        grid.step(1)?;
        rebuilt.step(1)?;
        prop_assert_eq!(grid.to_pattern(), rebuilt.to_pattern());
    }

    #[test]
    fn a_random_fill_is_the_soup_for_that_seed(start in full_board(small_sizes()), density in 0.0..1.0, seed: u64) {
        let mut grid = Grid::new(&start)?;
        grid.randomize(density, seed)?;
        prop_assert!(grid.to_pattern().same_cells(&Pattern::random(grid.area(), density, seed)?));
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn large_boards_agree_with_the_reference(start in patchy_board(), generations in 8..20u64) {
        let calls = [Call::Step(generations), Call::Set { x: 0, y: 0, state: 1 }, Call::Step(1)];
        crate::run_on_threads(3, || check_against_reference(Grid::with_options, &start, &calls))?;
    }

    /// Moving a soup round a torus puts every cell in another word, lane and band.
    #[test]
    fn a_full_torus_has_no_special_place((width, height) in large_sizes(), seed: u64) {
        let mut grid = Grid::torus(width, height)?;
        grid.randomize(0.4, seed)?;
        let (area, dx, dy) = (grid.area(), (seed % width) as i64, (seed / 7 % height) as i64);
        let moved = |pattern: Pattern| {
            let copies = [(0, 0), (width, 0), (0, height), (width, height)];
            let copies = copies.map(|(x, y)| pattern.translated(dx - x as i64, dy - y as i64).cropped(area));
            copies.into_iter().reduce(|a, b| a | b).unwrap()
        };
        let mut other = Grid::new(&moved(grid.to_pattern()))?;
        grid.step(19)?;
        (0..19).try_for_each(|_| other.step(1))?;
        prop_assert_eq!(moved(grid.to_pattern()), other.to_pattern());
    }
}

#[test]
fn a_very_wide_board_gives_its_cells_back_a_few_rows_at_a_time() {
    let mut grid = Grid::walled(700_001, 70).unwrap();
    let soup = Pattern::random(Rect::new(0, -35, 100, 70), 0.5, 1).unwrap();
    let cells = soup.translated(-350_000, 0) | soup.translated(349_901, 0);
    grid.paste(&cells).unwrap();
    assert!(grid.to_pattern().same_cells(&cells));
}

#[test]
fn a_large_board_takes_little_more_than_a_bit_a_cell() {
    for (width, height, max_multiple) in [
        (4096, 4096, 1.2),
        (1000, 1000, 1.3),
        (3, 1_000_000, 1.8),
        (65, 100_000, 1.3),
    ] {
        let bits = 8.0 * Grid::torus(width, height).unwrap().memory_bytes() as f64
            / (width * height) as f64;
        assert!(bits < max_multiple, "{bits} bits on {width}x{height}");
    }
}

#[test]
fn bad_boards_and_cells_are_typed_errors() {
    assert_eq!(
        Grid::torus(0, 5).unwrap_err(),
        TopologyError::ZeroSize.into()
    );
    assert_eq!(
        Grid::walled(5, u64::MAX).unwrap_err(),
        TopologyError::TooLarge {
            value: u64::MAX.to_string()
        }
        .into()
    );
    assert_matches!(
        Grid::torus(2_000_000_000, 2_000_000_000),
        Err(Error::Memory { .. })
    );
    assert_matches!(Grid::new(&Pattern::new()), Err(Error::WrongEngine { .. }));
    let rule = Rule::LIFE.with_topology(Topology::torus(4000, 4000).unwrap());
    let tight = Options::new().with_memory_cap(MemoryCap::from_mib(1));
    assert_matches!(Grid::empty(rule, tight), Err(Error::Memory { .. }));

    let mut grid = Grid::torus(5, 4).unwrap();
    for (x, y) in [(3, 0), (0, 2), (-3, 0), (i64::MIN, i64::MAX)] {
        assert_matches!(grid.set(x, y, true), Err(Error::OffBoard { .. }));
        assert!(!grid.get(x, y));
    }
    assert_eq!(
        grid.set_state(0, 0, 2),
        Err(Error::State {
            state: 2,
            states: 2
        })
    );
    assert_eq!(
        grid.set_row(0, bits![1, 0]),
        Err(Error::RowLength {
            length: 2,
            width: 5
        })
    );
    assert_matches!(grid.row(2), Err(Error::OffBoard { .. }));
    assert_matches!(grid.randomize(f64::NAN, 0), Err(Error::Density(_)));

    grid.randomize(1.0, 0).unwrap();
    let error = grid
        .set_rule("B3/S23:T4,4".parse().unwrap())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("5x4 pattern") && error.contains("4x4 grid"),
        "{error}"
    );
    assert_eq!(grid.population(), 20);
}

#[test]
fn a_cancelled_run_stands_at_a_true_generation() {
    let mut grid = Grid::torus(700, 700).unwrap();
    grid.randomize(0.5, 1).unwrap();
    let mut unbroken = grid.clone();
    let cancel = Cancel::new();
    let budget = Budget::new()
        .with_cancel(&cancel)
        .with_progress(move |_| cancel.cancel());
    let error = grid.advance(&Count::power_of_two(70), &budget).unwrap_err();
    assert_eq!(error, Stop::Cancelled.at(grid.generation()));
    unbroken.step(grid.generation()).unwrap();
    assert!(grid.generation() > 0 && grid.to_pattern() == unbroken.to_pattern());
}
