//! Switching engines.

use crate::{glider, load_builtin, parse_count};
use kvant_core::strategies::{pattern, rule, seeded};
use kvant_core::{
    Budget, COORD_LIMIT, Cancel, Engine, EngineKind, Error, MemoryCap, Pattern, Rect, Stop,
};
use kvant_life::{Options, Plane};
use kvant_universe::{DirectStepping, Universe};
use proptest::prelude::*;
use std::assert_matches;

fn make_soup(side: u64) -> Pattern {
    Pattern::random(Rect::new(0, 0, side, side), 0.4, 1103).unwrap()
}

fn options_with_cap(kibibytes: u64) -> Options {
    Options::new().with_memory_cap(MemoryCap::from_bytes(kibibytes << 10))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn engine_selection_matches_plane(
        start in pattern(rule(), 200),
        calls in prop::collection::vec((0..120u64, -99..99i64, -99..99i64), 1..5),
    ) {
        let (mut universe, mut plane) = (Universe::new(&start).unwrap(), Plane::new(&start).unwrap());
        for (steps, x, y) in calls {
            for engine in [&mut universe as &mut dyn Engine, &mut plane] {
                engine.advance(&steps.into(), &Budget::new()).unwrap();
                engine.set(x, y, true).unwrap();
            }
            prop_assert_eq!(universe.to_pattern(), plane.to_pattern());
        }
    }
}

#[test]
fn selects_hashlife_for_a_gun_and_plane_for_a_soup() {
    let mut universe = Universe::new(&load_builtin("gosper-gun")).unwrap();
    let mut plane = Plane::new(&load_builtin("gosper-gun")).unwrap();
    assert_eq!(universe.engine(), EngineKind::Plane);
    universe.step(30_000).unwrap();
    plane.step(30_000).unwrap();
    assert_eq!(universe.engine(), EngineKind::HashLife);

    universe
        .paste(&make_soup(1000).translated(-2000, -2000))
        .unwrap();
    plane
        .paste(&make_soup(1000).translated(-2000, -2000))
        .unwrap();
    (0..600).for_each(|_| universe.step(1).unwrap());
    plane.step(600).unwrap();
    assert_eq!(universe.engine(), EngineKind::Plane);
    assert_eq!(universe.to_pattern(), plane.to_pattern());
}

#[test]
fn probe_budget_does_not_carry_over_between_calls() {
    let mut universe = Universe::new(&load_builtin("pulsar")).unwrap();
    universe.step(parse_count("2^40")).unwrap();
    assert_eq!(universe.engine(), EngineKind::HashLife);
    universe.paste(&make_soup(200).translated(-999, 0)).unwrap();
    (0..300).for_each(|_| universe.step(1).unwrap());
    assert_eq!(universe.engine(), EngineKind::Plane);
    universe.step(1 << 30).unwrap();
    assert_eq!(universe.engine(), EngineKind::HashLife);
}

#[test]
fn repeated_short_steps_trigger_a_probe() {
    let mut universe = Universe::new(&load_builtin("gosper-gun")).unwrap();
    (0..3000).for_each(|_| universe.step(10).unwrap());
    assert_eq!(universe.engine(), EngineKind::HashLife);
    assert_eq!(universe.population(), 36 + 5 * 1000);
}

#[test]
fn the_gosper_gun_is_exact_at_thirty_googol() {
    let mut universe = Universe::new(&load_builtin("gosper-gun")).unwrap();
    universe.step(parse_count("30*10^100")).unwrap();
    assert_eq!(universe.population(), parse_count("5*10^100") + 36);
    universe.step(30).unwrap();
    assert_eq!(universe.population(), parse_count("5*10^100") + 41);
}

#[test]
fn switches_to_hashlife_at_the_coordinate_limit() {
    let start = glider().translated(COORD_LIMIT - 60, 0);
    let mut universe = Universe::new(&start).unwrap();
    (0..800).for_each(|_| universe.step(1).unwrap());
    assert!(
        universe
            .to_pattern()
            .same_cells(&start.translated(200, 200))
    );

    let mut plane = Universe::pinned(&start, EngineKind::Plane, Options::new()).unwrap();
    let error = plane.step(800).unwrap_err();
    assert_eq!(error, Stop::OutOfRange.at(plane.generation()));

    let distant = glider().translated(parse_count("2^80"), 0);
    assert_eq!(Universe::new(&distant).unwrap().to_pattern(), distant);
}

#[test]
fn switches_to_hashlife_at_the_memory_limit() {
    let start = glider().with_rule("B12345678/S012345678".parse().unwrap());
    let mut plane = Plane::with_options(&start, options_with_cap(128)).unwrap();
    assert!(plane.step(2000).is_err());
    let mut universe = Universe::with_options(&start, options_with_cap(128)).unwrap();
    (0..125).for_each(|_| universe.step(16).unwrap());
    assert_eq!(universe.bounds().unwrap().width, 4003);
    assert!(universe.memory_bytes() <= 128 << 10);
}

#[test]
fn stays_consistent_when_both_engines_exceed_the_memory_limit() {
    let start = make_soup(20).with_rule("B2/S".parse().unwrap());
    let mut universe = Universe::with_options(&start, options_with_cap(256)).unwrap();
    let error = universe.step(parse_count("2^40")).unwrap_err();
    let cap = universe.options().memory_cap();
    assert_eq!(error, Stop::Memory(cap).at(universe.generation()));
    let mut plane = Plane::new(&start).unwrap();
    plane.step(universe.generation()).unwrap();
    assert_eq!(universe.to_pattern(), plane.to_pattern());
}

#[test]
fn a_cancelled_run_resumes() {
    let cancel = Cancel::new();
    let budget = Budget::new()
        .with_cancel(&cancel)
        .with_progress(move |_| cancel.cancel());
    let mut universe = Universe::new(&load_builtin("acorn")).unwrap();
    let error = universe.advance(&6000.into(), &budget).unwrap_err();
    assert_eq!(error, Stop::Cancelled.at(universe.generation()));
    let remaining = parse_count("6000")
        .checked_sub(universe.generation())
        .unwrap();
    universe.step(remaining).unwrap();
    assert_eq!(universe.population(), 633);
}

#[test]
fn the_engine_follows_the_board_unless_it_is_pinned() {
    let mut universe = Universe::new(&glider()).unwrap();
    for (rule, engine) in [
        ("B3/S23:T20,20", EngineKind::Grid),
        ("B3/S23:T0,20", EngineKind::Plane),
    ] {
        universe.set_rule(rule.parse().unwrap()).unwrap();
        assert_eq!(universe.engine(), engine);
        assert!(universe.to_pattern().same_cells(&glider()));
    }
    let mut universe = Universe::pinned(&glider(), EngineKind::HashLife, Options::new()).unwrap();
    let outcome = universe.set_rule("B3/S23:T20,20".parse().unwrap());
    assert_matches!(outcome, Err(Error::WrongEngine { .. }));
}

/// A lattice of blocks with a side of 2^16 cells, which takes Plane several seconds to load.
fn make_block_lattice() -> Pattern {
    let block = Pattern::filled(Rect::new(0, 0, 2, 2), 1);
    (3..16).fold(block, |lattice, level| {
        let pair = &lattice | &lattice.translated(1i64 << level, 0);
        &pair | &pair.translated(0, 1i64 << level)
    })
}

#[test]
fn a_budget_stops_the_loading_of_a_large_pattern() {
    let cancel = Cancel::new();
    cancel.cancel();
    let (budget, options) = (
        Budget::new().with_cancel(&cancel),
        options_with_cap(16 << 20),
    );
    let lattice = make_block_lattice().with_generation(7);
    let expected = Some(Stop::Cancelled.at(7));
    assert_eq!(
        Universe::start_direct(&lattice, options, &budget).err(),
        expected
    );
    assert_eq!(
        Universe::pinned_with_budget(&lattice, EngineKind::Plane, options, &budget).err(),
        expected
    );
}

#[test]
fn a_universe_is_usable_while_its_engine_is_not_built() {
    let mut universe = Universe::new(&load_builtin("gosper-gun")).unwrap();
    universe.step(3_000_000).unwrap();
    let mut snapshot = universe.snapshot(1 << 20).unwrap();
    assert!(snapshot.memory_bytes() < universe.memory_bytes());
    assert_eq!(
        (snapshot.to_pattern(), snapshot.bounds()),
        (universe.to_pattern(), universe.bounds())
    );
    assert!(universe.snapshot(100).is_none());
    for engine in [&mut universe, &mut snapshot] {
        engine.set(-50, -50, true).unwrap();
        engine.step(30).unwrap();
    }
    assert_eq!(snapshot.to_pattern(), universe.to_pattern());
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn short_timeouts_do_not_restart_a_transfer_for_ever() {
    let make_block =
        |(x, y)| [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| (8 * x + dx, 8 * y + dy));
    let blocks = Pattern::from_cells(make_soup(400).cells().unwrap().flat_map(make_block)).unwrap();
    let mut universe =
        Universe::new(&(blocks | load_builtin("pulsar").translated(-99, 0))).unwrap();
    let budget = Budget::new().with_timeout(std::time::Duration::from_millis(1));
    let end = parse_count("2^40");
    while let Err(error) =
        universe.advance(&end.checked_sub(universe.generation()).unwrap(), &budget)
    {
        assert_eq!(error, Stop::Deadline.at(universe.generation()));
    }
    assert_eq!(
        (universe.generation(), universe.engine()),
        (end, EngineKind::HashLife)
    );
}

proptest! {
    #![proptest_config(seeded(12))]

    /// These rules keep a soup dense, so it runs on a Grid. Some grow at the speed of light.
    #[test]
    fn a_padded_grid_matches_plane(
        rule in prop::sample::select(&["B3678/S34678", "B2/S", "B34/S34", "345/2/4", "B0124/S0123", "B1/S"][..]),
        (generation, steps, cancel_generation) in (0..2u64, 200..600u64, 1..900u64),
    ) {
        let start = make_soup(400).translated(1i64 << 40, -77).with_rule(rule.parse()?).with_generation(generation);
        let (mut universe, mut plane) = (Universe::new(&start)?, Plane::new(&start)?);
        let cancel = Cancel::new();
        let budget = Budget::new().with_cancel(&cancel).with_progress(move |generation| {
            if *generation >= cancel_generation {
                cancel.cancel();
            }
        });
        match universe.advance(&steps.into(), &budget) {
            Ok(()) => prop_assert_eq!(universe.generation(), generation + steps),
            Err(error) => prop_assert_eq!(error, Stop::Cancelled.at(universe.generation())),
        }
        universe.step(1)?;
        plane.step(universe.generation().checked_sub(generation).unwrap())?;
        prop_assert_eq!(universe.to_pattern(), plane.to_pattern());
    }
}

/// Runs `start` for `call_count` calls of `step_size` generations, and returns the engine at the end.
fn find_final_engine(start: &Pattern, rule: &str, step_size: u64, call_count: u64) -> EngineKind {
    let start = start.clone().with_rule(rule.parse().unwrap());
    let mut universe = Universe::new(&start).unwrap();
    (0..call_count).for_each(|_| universe.step(step_size).unwrap());
    universe.engine()
}

#[test]
fn regular_explosions_move_to_hashlife() {
    for (name, rule, step_size, call_count) in [
        ("acorn", "B1357/S1357", 4000, 1),
        ("lidka", "B1357/S1357", 50, 60),
        ("block", "B1/S012345678", 8000, 1),
    ] {
        let engine = find_final_engine(&load_builtin(name), rule, step_size, call_count);
        assert_eq!(engine, EngineKind::HashLife, "{name} under {rule}");
    }
}

#[test]
fn a_methuselah_stays_on_plane_in_a_long_step() {
    let engine = find_final_engine(&load_builtin("acorn"), "B3/S23", 1_000_000, 1);
    assert_eq!(engine, EngineKind::Plane);
}

#[test]
fn a_bounded_board_follows_its_activity_in_single_steps() {
    let soup = make_soup(300).translated(-150, -150);
    for (start, rule, expected) in [
        (&glider(), "B3/S23:T300,300", EngineKind::Plane),
        (&glider(), "B2/S:T300,300", EngineKind::Grid),
        (&soup, "B3/S23:T300,300", EngineKind::Grid),
        (&soup, "B/S23:T300,300", EngineKind::Plane),
    ] {
        assert_eq!(find_final_engine(start, rule, 1, 600), expected, "{rule}");
    }
}

#[test]
fn a_reset_leaves_hashlife() {
    let mut universe = Universe::new(&load_builtin("gosper-gun")).unwrap();
    universe.step(1_000_000).unwrap();
    assert_eq!(universe.engine(), EngineKind::HashLife);
    universe.reset().unwrap();
    assert_eq!(universe.engine(), EngineKind::Plane);
    assert_eq!(universe.to_pattern(), Pattern::new());
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn work_counts_towards_a_probe_when_every_call_is_stopped() {
    let mut universe =
        Universe::new(&(make_soup(300) | load_builtin("pulsar").translated(-999, 0))).unwrap();
    let budget = Budget::new().with_timeout(std::time::Duration::from_micros(200));
    let end = parse_count("10^30");
    while let Some(remaining) = end
        .checked_sub(universe.generation())
        .filter(|count| *count > 0)
    {
        _ = universe.advance(&remaining, &budget);
    }
    assert_eq!(universe.engine(), EngineKind::HashLife);
}
