use super::*;
use crate::HashLife;
use kvant_core::{Budget, Cancel, Engine, Error, MemoryCap, Pattern, Rect};
use kvant_kernel::Options;
use std::assert_matches;
use std::collections::BTreeSet;

#[test]
fn the_cells_can_be_read_wherever_a_collection_is_interrupted() {
    let create_soup = |seed| Pattern::random(Rect::new(0, 0, 1200, 1200), 0.002, seed).unwrap();
    for thread_count in [1, 2] {
        let (mut life, expected) = (HashLife::new(&create_soup(1)).unwrap(), create_soup(2));
        life.restore(&expected).unwrap();
        life.store.stop_writers(&Budget::new());
        let initial_count = life.store.tables.nodes.len();

        let cancel = Cancel::new();
        cancel.cancel();
        let budget = &Budget::new().with_cancel(&cancel);
        let executor = Executor {
            budget,
            thread_count,
        };
        let mut interrupted_phases = BTreeSet::new();
        while life
            .store
            .collect_garbage(Retain::WithCache, &mut [&mut life.tree.layers], executor)
            .is_err()
        {
            interrupted_phases.insert(life.store.collection.as_ref().unwrap().phase);
            assert_eq!(life.to_pattern(), expected);
            assert_eq!(life.population(), expected.population());
        }
        assert!(thread_count > 1 || interrupted_phases.len() == GcPhase::Rename as usize + 1);
        assert!(life.store.tables.nodes.len() < initial_count * 2 / 3);
        assert_eq!(life.to_pattern(), expected);
    }
}

/// Wherever the deadlines fall, a run must be able to resume, be edited and drop its cache.
#[test]
#[cfg(not(target_family = "wasm"))] // It has no clock.
fn a_run_survives_interruptions_of_its_collections() {
    let start = Pattern::random(Rect::new(0, 0, 200, 200), 0.4, 3).unwrap();
    let options = Options::new().with_memory_cap(MemoryCap::from_bytes(200 << 10));
    let mut life = HashLife::with_options(&start, options).unwrap();
    let mut plane = kvant_life::Plane::new(&start).unwrap();
    let mut round = 0;
    while let Some(remaining @ 1..) = life
        .generation()
        .to_u64()
        .map(|generation| 1500 - generation)
    {
        round += 1;
        let budget = Budget::new().with_timeout(std::time::Duration::from_micros(round));
        let (before, outcome) = (life.generation(), life.advance(&remaining.into(), &budget));
        assert!(outcome.is_ok() || outcome == Err(Stop::Deadline.at(life.generation())));
        plane
            .step(life.generation().checked_sub(before).unwrap())
            .unwrap();
        if round % 7 == 0 {
            life.set(150, 150, true).unwrap();
            plane.set(150, 150, true).unwrap();
        } else if round % 31 == 0 {
            life.clear_cache();
        }
        assert_eq!(life.to_pattern(), plane.to_pattern());
    }
}

#[test]
fn the_id_limit_causes_collections_and_then_a_typed_error() {
    const ID_COUNT: usize = 1 << 12;
    let run_with_id_limit = |rule: &str, generations: u64| {
        let soup = Pattern::random(Rect::new(0, 0, 64, 64), 0.4, 5).unwrap();
        let start = soup.with_rule(rule.parse().unwrap());
        let mut life = HashLife::new(&start).unwrap();
        life.store.limits.max_counts = EntryCounts::new(ID_COUNT, ID_COUNT);
        let outcome = life.step(generations);
        let mut plane = kvant_life::Plane::new(&start).unwrap();
        plane.step(life.generation()).unwrap();
        assert_eq!(life.to_pattern(), plane.to_pattern());
        assert!(
            life.store
                .tables
                .nodes
                .capacity()
                .max(life.store.tables.leaves.capacity())
                <= ID_COUNT
        );
        outcome
    };
    assert_eq!(run_with_id_limit("B3/S23", 20_000), Ok(()));
    assert_matches!(
        run_with_id_limit("B2/S", 20_000),
        Err(Error::Stopped {
            reason: Stop::NodeLimit(4096),
            ..
        })
    );
}
