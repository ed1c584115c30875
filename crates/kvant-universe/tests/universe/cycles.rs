//! Bounded boards that settle or repeat.

use crate::{glider, parse_count};
use kvant_core::strategies::{bounded, pattern, range_rule, rule, seeded};
use kvant_core::{
    Budget, Cancel, Count, Engine, EngineKind, MemoryCap, Pattern, Rect, Stop, Topology,
};
use kvant_life::{Grid, Options};
use kvant_universe::Universe;
use proptest::prelude::*;

fn apply_rule(rule: &str, pattern: Pattern) -> Pattern {
    pattern.with_rule(rule.parse().unwrap())
}

/// Compares a long step with Grid, for a board whose period divides `period` from `transient` on.
fn assert_skip_matches_grid(start: &Pattern, steps: Count, transient: u64, period: u64) {
    let mut universe = Universe::new(start).unwrap();
    universe.step(&steps).unwrap();
    let mut grid = Grid::new(start).unwrap();
    grid.step(transient).unwrap();
    let cycle_start = grid.to_pattern();
    grid.step(period).unwrap();
    assert!(
        cycle_start.same_cells(&grid.to_pattern()),
        "the board does not repeat with period {period}"
    );
    grid.step((steps.as_big() - transient) % period).unwrap();
    let generation = start.generation() + steps;
    assert_eq!(
        universe.to_pattern(),
        grid.to_pattern().with_generation(generation)
    );
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn cycle_skipping_matches_the_range_engine(
        start in pattern(
            (range_rule(2), 4..9u64, 4..9u64)
                .prop_map(|(rule, width, height)| rule.with_topology(Topology::torus(width, height).unwrap())),
            8,
        ),
        steps in 1500..3000u64,
    ) {
        let mut universe = Universe::new(&start)?;
        let mut pinned = Universe::pinned(&start, EngineKind::Range, Options::new())?;
        universe.step(steps)?;
        pinned.step(steps)?;
        prop_assert_eq!(universe.to_pattern(), pinned.to_pattern());
    }

    #[test]
    fn cycle_skipping_matches_grid(
        start in pattern(
            (rule(), bounded((1..14u64, 1..14u64))).prop_map(|(rule, board)| rule.with_topology(board)),
            12,
        ),
        steps in 2000..9000u64,
    ) {
        let (mut universe, mut grid) = (Universe::new(&start).unwrap(), Grid::new(&start).unwrap());
        universe.step(steps).unwrap();
        grid.step(steps).unwrap();
        prop_assert_eq!(universe.to_pattern(), grid.to_pattern());
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Seeds activates most tiles, and a low memory cap forces an early return to Grid.
    #[test]
    fn switching_to_plane_matches_grid(
        rule in prop::sample::select(&["B3/S23", "B36/S23", "B2/S", "345/2/4", "B0123478/S0123467"][..]),
        surface in "[TP]",
        (width, height) in (128..300u64, 128..300u64),
        cap in prop_oneof![Just(1 << 30), 150_000..300_000u64],
        (seed, steps, cancel_generation) in (any::<u64>(), 2000..9000u64, 0..12_000u64),
    ) {
        let soup = Pattern::random(Rect::new(-64, -64, 20 + seed % 100, 20), 0.4, seed)?;
        let start = apply_rule(&format!("{rule}:{surface}{width},{height}"), soup);
        let options = Options::new().with_memory_cap(MemoryCap::from_bytes(cap));
        let (mut universe, mut grid) = (Universe::with_options(&start, options)?, Grid::new(&start)?);

        let cancel = Cancel::new();
        let budget = Budget::new().with_cancel(&cancel).with_progress(move |generation| {
            if *generation >= cancel_generation {
                cancel.cancel();
            }
        });
        match universe.advance(&steps.into(), &budget) {
            Ok(()) => prop_assert_eq!(universe.generation(), steps),
            Err(error) => prop_assert_eq!(error, Stop::Cancelled.at(universe.generation())),
        }
        grid.step(universe.generation())?;
        prop_assert_eq!(universe.to_pattern(), grid.to_pattern());
    }
}

#[test]
fn a_large_sparse_board_runs_on_plane() {
    // On Grid alone this would be 10^15 cell updates.
    let start = glider().with_rule("B3/S23:P6400,6400".parse().unwrap());
    // The board takes most of the cap.
    let options = Options::new().with_memory_cap(MemoryCap::from_mib(7));
    let mut universe = Universe::with_options(&start, options).unwrap();
    universe.step(25_000_000).unwrap();
    assert_eq!(universe.population(), 4);
}

#[test]
fn a_settled_torus_reaches_a_googol() {
    let soup = Pattern::random(Rect::new(-50, -50, 100, 100), 0.5, 1).unwrap();
    for steps in [parse_count("10^100"), parse_count("10^100") + 1] {
        assert_skip_matches_grid(
            &apply_rule("B3/S23:T100,100", soup.clone()),
            steps,
            20_000,
            1200,
        );
    }
}

#[test]
fn a_b0_board_keeps_its_phase() {
    let soup = Pattern::random(Rect::new(-3, -3, 6, 6), 0.5, 2).unwrap();
    for (generation, extra) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let start = apply_rule("B0/S:T8,8", soup.clone()).with_generation(generation);
        assert_skip_matches_grid(&start, parse_count("10^30") + extra, 1000, 840);
    }
}

#[test]
fn skips_glider_cycles_on_every_kind_of_torus() {
    for (rule, period) in [
        ("B3/S23:T17,23", 4 * 17 * 23),
        ("B3/S23:T16+3,20", 4 * 16 * 20),
        ("B3/S23:K16*,20", 8 * 16 * 20),
    ] {
        for extra in [0, 1, 77, 1234] {
            assert_skip_matches_grid(
                &apply_rule(rule, glider()),
                parse_count("10^100") + extra,
                0,
                period,
            );
        }
    }
}

#[test]
fn detects_a_translated_cycle_on_a_large_torus() {
    // Its period is 4 * 1009 * 1013.
    let mut universe = Universe::new(&apply_rule("B3/S23:T1009,1013", glider())).unwrap();
    universe
        .step(parse_count("10^50") * (4 * 1009 * 1013) + 4 * 1013)
        .unwrap();
    assert!(universe.to_pattern().same_cells(&glider().translated(4, 0)));
}

#[test]
fn a_series_of_stopped_calls_finds_a_cycle() {
    let start = apply_rule("B3/S23:K40*,30", glider());
    let goal = parse_count("10^30");
    let mut universe = Universe::new(&start).unwrap();
    for _ in 0..1000 {
        // Each call is cancelled well before it has seen a whole period of samples.
        let cancel = Cancel::new();
        let stop_generation = universe.generation() + 700;
        let budget = Budget::new()
            .with_cancel(&cancel)
            .with_progress(move |generation| {
                if *generation > stop_generation {
                    cancel.cancel();
                }
            });
        let remaining = goal.checked_sub(universe.generation()).unwrap();
        if universe.advance(&remaining, &budget).is_ok() {
            break;
        }
    }
    let mut uninterrupted = Universe::new(&start).unwrap();
    uninterrupted.step(&goal).unwrap();
    assert_eq!(universe.to_pattern(), uninterrupted.to_pattern());
}
