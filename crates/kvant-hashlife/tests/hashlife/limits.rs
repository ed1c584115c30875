//! The memory cap and the budget.

use crate::{create_glider, create_soup, create_with_cap, parse_count, run_on_plane};
use kvant_core::{Budget, Cancel, Engine, Error, Pattern, Stop};
use kvant_hashlife::HashLife;
use std::assert_matches;
use std::sync::{Arc, Mutex};

fn create_explosive_soup() -> Pattern {
    create_soup(20).with_rule("B2/S".parse().unwrap())
}

#[test]
fn an_empty_universe_takes_kilobytes_and_no_time() {
    let mut life = HashLife::new(&Pattern::new()).unwrap();
    life.step(parse_count("10^1000")).unwrap();
    assert_eq!(life.generation(), parse_count("10^1000"));
    assert_eq!((life.population(), life.bounds()), (0.into(), None));
    assert!(life.memory_bytes() < 8 << 10);
}

#[test]
fn the_cap_holds_within_one_step() {
    let mut uncapped = HashLife::new(&create_soup(200)).unwrap();
    uncapped.step(1 << 16).unwrap();
    let cap = uncapped.memory_bytes() / 16;
    let mut life = create_with_cap(&create_soup(200), cap >> 10).unwrap();
    life.step(1 << 16).unwrap();
    // The tables never shrink as a whole, so this is their peak.
    assert!(life.memory_bytes() <= cap);
    assert_eq!(life.to_pattern(), uncapped.to_pattern());
}

#[test]
fn a_pattern_that_outgrows_the_cap_stops_in_a_consistent_state() {
    let mut life = create_with_cap(&create_explosive_soup(), 128).unwrap();
    let Err(Error::Stopped { generation, reason }) = life.step(parse_count("2^40")) else {
        panic!("the pattern fills the plane");
    };
    assert_matches!(reason, Stop::Memory(_));
    assert!(life.memory_bytes() <= 128 << 10);
    assert!(generation > 200 && generation == life.generation());
    assert_eq!(
        life.to_pattern(),
        run_on_plane(&create_explosive_soup(), &generation)
    );
}

#[test]
fn a_pattern_that_cannot_fit_is_rejected() {
    for kibibytes in [0, 1, 64] {
        let outcome = create_with_cap(&create_soup(1000), kibibytes);
        assert_matches!(outcome, Err(Error::Memory { .. }));
    }
    let mut life = create_with_cap(&create_glider(), 64).unwrap();
    assert!(life.restore(&create_soup(1000)).is_err());
    assert_eq!(life.to_pattern(), create_glider());
    life.step(4).unwrap();
    assert!(
        life.to_pattern()
            .same_cells(&create_glider().translated(1, 1))
    );
}

#[test]
fn edits_collect_their_own_garbage() {
    let mut life = create_with_cap(&Pattern::new(), 32).unwrap();
    for (x, y) in create_soup(100).cells().unwrap() {
        life.set(x, y, true).unwrap();
    }
    assert_eq!(life.to_pattern(), create_soup(100));
}

#[test]
#[cfg(not(target_family = "wasm"))] // It has no clock.
fn an_interrupted_step_leaves_a_consistent_state_and_resumes() {
    let (mut life, target) = (
        HashLife::new(&create_soup(300)).unwrap(),
        parse_count("3001"),
    );
    // Wherever these deadlines fall, the cells must belong to the counter.
    for microseconds in (0..).step_by(100) {
        let budget = Budget::new().with_timeout(std::time::Duration::from_micros(microseconds));
        let remaining = target.checked_sub(life.generation()).unwrap();
        let outcome = life.advance(&remaining, &budget);
        assert_eq!(
            life.to_pattern(),
            run_on_plane(&create_soup(300), &life.generation())
        );
        match outcome {
            Ok(()) => break,
            Err(error) => assert_eq!(error, Stop::Deadline.at(life.generation())),
        }
    }
    assert_eq!(life.generation(), target);
}

#[test]
fn an_infeasible_step_reports_progress_and_keeps_it() {
    let (cancel, reports) = (Cancel::new(), Arc::new(Mutex::new(Vec::new())));
    let budget = Budget::new().with_cancel(&cancel).with_progress({
        let reports = Arc::clone(&reports);
        move |generation| {
            reports.lock().unwrap().push(generation.clone());
            cancel.cancel();
        }
    });
    let mut life = HashLife::new(&create_explosive_soup()).unwrap();
    let outcome = life.advance(&parse_count("10^100"), &budget);
    assert_eq!(outcome, Err(Stop::Cancelled.at(life.generation())));
    assert!(life.generation() > 500);
    assert_eq!(*reports.lock().unwrap(), [life.generation()]);
    assert_eq!(
        life.to_pattern(),
        run_on_plane(&create_explosive_soup(), &life.generation())
    );
}

#[test]
fn the_size_in_a_memory_error_is_enough() {
    for (rule, side) in [("B3/S23", 1), ("B3/S23", 1000), ("23/3/200", 300)] {
        let pattern = create_soup(side).with_rule(rule.parse().unwrap());
        let Err(Error::Memory {
            needed_bytes,
            is_sufficient: true,
            ..
        }) = create_with_cap(&pattern, 0)
        else {
            panic!("nothing fits in 0 bytes");
        };
        let life =
            create_with_cap(&pattern, needed_bytes.to_u64().unwrap().div_ceil(1024)).unwrap();
        assert_eq!(life.to_pattern(), pattern);
    }
}

#[test]
fn a_budget_interrupts_construction() {
    let cancel = Cancel::new();
    cancel.cancel();
    let pattern = create_soup(1000).with_generation(7);
    let outcome = HashLife::with_budget(
        &pattern,
        Default::default(),
        &Budget::new().with_cancel(&cancel),
    );
    assert_eq!(outcome.err(), Some(Stop::Cancelled.at(7)));
}

#[test]
fn an_export_respects_its_memory_cap_and_its_budget() {
    let (pattern, cancel) = (create_soup(1000), Cancel::new());
    let (life, budget) = (
        HashLife::new(&pattern).unwrap(),
        Budget::new().with_cancel(&cancel),
    );
    let export = |kibibytes: u64| {
        life.to_pattern_within(kvant_core::MemoryCap::from_bytes(kibibytes << 10), &budget)
    };
    assert_matches!(export(100), Err(Error::Memory { .. }));
    assert_eq!(export(200), Ok(pattern));
    cancel.cancel();
    assert_eq!(export(200), Err(Stop::Cancelled.at(0)));
}
