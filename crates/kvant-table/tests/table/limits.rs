use kvant_core::rule::Neighbourhood;
use kvant_core::{COORD_LIMIT, Count, Engine, EngineKind, Error, MemoryCap, Pattern, Rule, Stop};
use kvant_kernel::Options;
use kvant_table::TableEngine;
use std::assert_matches;

/// One cell under a rule that moves every cell one column to the right.
fn moving_cell(x: i64) -> Pattern {
    let rule = Rule::from_state_fn("Shift", 3, Neighbourhood::VonNeumann, |cells| {
        cells.at(-1, 0)
    })
    .unwrap();
    Pattern::from_states([(x, 0, 2)]).unwrap().with_rule(rule)
}

fn small_options() -> Options {
    Options::new().with_memory_cap(MemoryCap::from_bytes(200_000))
}

#[test]
fn other_families_are_rejected() {
    assert_matches!(
        TableEngine::new(&Pattern::new()),
        Err(Error::UnsupportedRule {
            engine: EngineKind::Table,
            ..
        })
    );
}

#[test]
fn empty_tiles_are_freed() {
    let mut engine = TableEngine::with_options(&moving_cell(0), small_options()).unwrap();
    engine.step(100_000).unwrap();
    assert!(engine.to_pattern().same_cells(&moving_cell(100_000)));
}

#[test]
fn a_run_stops_intact_at_the_memory_cap() {
    let glider = Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]).unwrap();
    let start = glider.with_rule("LifeHistory".parse().unwrap());
    let mut engine = TableEngine::with_options(&start, small_options()).unwrap();
    assert_matches!(
        engine.step(100_000),
        Err(Error::Stopped {
            reason: Stop::Memory(_),
            ..
        })
    );
    assert!(engine.memory_bytes() <= 200_000 && engine.generation() > 1000);

    let mut unlimited = TableEngine::new(&start).unwrap();
    unlimited.step(engine.generation()).unwrap();
    assert_eq!(engine.to_pattern(), unlimited.to_pattern());
}

#[test]
fn a_run_stops_before_the_coordinate_limit() {
    let mut engine = TableEngine::new(&moving_cell(COORD_LIMIT - 500)).unwrap();
    assert_matches!(
        engine.step(1000),
        Err(Error::Stopped {
            reason: Stop::OutOfRange,
            ..
        })
    );
    let distance = engine.generation().to_u64().unwrap() as i64;
    assert!(
        engine
            .to_pattern()
            .same_cells(&moving_cell(COORD_LIMIT - 500 + distance))
    );
    assert_eq!(engine.state(i64::MIN, i64::MAX), 0);
}

#[test]
fn a_still_pattern_reaches_any_generation() {
    let wire = Pattern::from_states([(0, 0, 1), (1, 0, 3)]).unwrap();
    let mut engine =
        TableEngine::new(&wire.with_rule("WireWorld:T2000000000".parse().unwrap())).unwrap();
    engine.step(Count::power_of_two(200)).unwrap();
    assert_eq!(engine.to_pattern().state_counts(), [(3, 2.into())]);
}

#[test]
fn a_board_that_must_be_allocated_whole_is_checked_first() {
    let rule = Rule::from_state_fn("Fill", 2, Neighbourhood::VonNeumann, |_| 1).unwrap();
    let pattern = Pattern::new().with_rule(rule.with_topology("T2000000000".parse().unwrap()));
    assert_matches!(
        TableEngine::new(&pattern),
        Err(Error::Memory {
            is_sufficient: true,
            ..
        })
    );
}
