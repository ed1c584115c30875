//! Budgets, the memory cap and the coordinate range.

use crate::{BOSCO_RULE, make_soup};
use kvant_core::{Budget, COORD_LIMIT, Cancel, Count, Engine, Error, MemoryCap, Pattern, Stop};
use kvant_kernel::Options;
use kvant_range::RangeEngine;
use std::assert_matches;

const EXPLOSIVE_RULE: &str = "R3,C0,S,B1-9";

fn make_glider() -> Pattern {
    "x = 3, y = 3, rule = R1,C0,M0,S2..3,B3..3,NM\nbo$2bo$3o!"
        .parse()
        .unwrap()
}

fn options_with_cap(kibibytes: u64) -> Options {
    Options::new().with_memory_cap(MemoryCap::from_bytes(kibibytes << 10))
}

#[test]
fn a_settled_pattern_reaches_any_generation() {
    let blinker: Pattern = "x = 3, y = 1, rule = R1,C0,S2-3,B3\n3o!".parse().unwrap();
    let mut engine = RangeEngine::new(&blinker).unwrap();
    engine.step(Count::power_of_two(200) + 1).unwrap();
    assert_eq!(
        engine.cells().unwrap().collect::<Vec<_>>(),
        [(1, -1), (1, 0), (1, 1)]
    );
}

#[test]
fn empty_chunks_are_freed() {
    let mut engine = RangeEngine::with_options(&make_glider(), options_with_cap(200)).unwrap();
    engine.step(20_000).unwrap();
    assert!(
        engine
            .to_pattern()
            .same_cells(&make_glider().translated(5000, 5000))
    );
}

#[test]
fn the_engine_is_consistent_at_the_memory_cap() {
    let start = make_soup(EXPLOSIVE_RULE, 10);
    let mut engine = RangeEngine::with_options(&start, options_with_cap(200)).unwrap();
    let error = engine.step(1000).unwrap_err();
    assert_eq!(
        error,
        Stop::Memory(engine.options().memory_cap()).at(engine.generation())
    );
    assert!(engine.memory_bytes() <= 200 << 10);

    let mut unlimited = RangeEngine::new(&start).unwrap();
    unlimited.step(engine.generation()).unwrap();
    assert_eq!(engine.to_pattern(), unlimited.to_pattern());
    assert_matches!(
        RangeEngine::with_options(&start, options_with_cap(20)),
        Err(Error::Memory { .. })
    );
}

#[test]
fn the_engine_stops_at_the_coordinate_limit() {
    let start = make_glider().translated(COORD_LIMIT - 20, 0);
    let mut engine = RangeEngine::new(&start).unwrap();
    let error = engine.step(1000).unwrap_err();
    assert_eq!(error, Stop::OutOfRange.at(engine.generation()));
    assert_eq!(engine.population(), 5);
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn a_generation_is_resumed_after_each_timeout() {
    let start = make_soup(&format!("{BOSCO_RULE}:T2000,2000"), 2000);
    let (mut interrupted, mut expected) = (
        RangeEngine::new(&start).unwrap(),
        RangeEngine::new(&start).unwrap(),
    );
    let budget = Budget::new().with_timeout(std::time::Duration::from_micros(500));
    while interrupted.generation() < 4 {
        match interrupted.advance(&1.into(), &budget) {
            Ok(()) => expected.step(1).unwrap(),
            Err(error) => assert_eq!(error, Stop::Deadline.at(expected.generation())),
        }
    }
    assert_eq!(interrupted.to_pattern(), expected.to_pattern());
}

#[test]
fn a_budget_stops_import_and_export() {
    let cancel = Cancel::new();
    cancel.cancel();
    let (start, budget) = (
        make_soup(BOSCO_RULE, 100),
        Budget::new().with_cancel(&cancel),
    );
    let expected = Some(Stop::Cancelled.at(0));
    assert_eq!(
        RangeEngine::with_budget(&start, Options::new(), &budget).err(),
        expected
    );
    assert_eq!(
        RangeEngine::new(&start)
            .unwrap()
            .to_pattern_within(MemoryCap::UNLIMITED, &budget)
            .err(),
        expected
    );
}

#[test]
fn other_rule_families_are_rejected() {
    assert_matches!(
        RangeEngine::new(&Pattern::new()),
        Err(Error::UnsupportedRule { .. })
    );
}
