//! Cycles on bounded boards and strips.

use crate::*;
use kvant_analysis::{Analyzer, Outcome, lifespan};
use kvant_core::Reference;
use kvant_core::strategies::{bounded, pattern, seeded, two_state_rule};
use proptest::prelude::*;
use std::collections::HashMap;

/// The start and the period of the cycle, from a list of every state.
fn naive_cycle(start: &Pattern, limit: u64) -> Option<(u64, u64)> {
    let (mut reference, mut seen) = (Reference::new(start).unwrap(), HashMap::new());
    (0..limit).find_map(|time| {
        let background = start
            .rule()
            .background_is_live(reference.generation().is_odd());
        let state = (reference.cells().unwrap().collect::<Vec<_>>(), background);
        reference.step(1).unwrap();
        seen.insert(state, time).map(|first| (first, time - first))
    })
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn cycles_agree_with_a_list_of_every_state(
        start in pattern(
            (two_state_rule(), bounded((1..7u64, 1..7u64)))
                .prop_map(|(rule, board)| rule.with_topology(board)),
            8,
        )
    ) {
        let cycle = naive_cycle(&start, 300);
        prop_assume!(cycle.is_some());
        let (first, period) = cycle.unwrap();
        let fate = lifespan(&start).unwrap();
        prop_assert_eq!(fate.outcome(), &Outcome::Cycle { period });
        prop_assert_eq!(fate.generation(), start.generation() + first);
        prop_assert_eq!(fate.population(), advance_naively(&start, first).population());
    }
}

#[test]
fn a_glider_goes_round_a_torus() {
    let fate = lifespan(&parse_with_rule("B3/S23:T30,31", GLIDER)).unwrap();
    assert_eq!(
        fate.outcome(),
        &Outcome::Cycle {
            period: 4 * 30 * 31
        }
    );
    assert_eq!(fate.generation(), 0);
}

#[test]
fn a_strip_cycles_unless_a_ship_escapes_along_it() {
    let fate = lifespan(&parse_with_rule("B3/S23:P0,40", "3o$bo!").at_origin()).unwrap();
    assert_eq!(
        (fate.outcome(), fate.generation()),
        (&Outcome::Cycle { period: 2 }, 9.into())
    );
    let fate = Analyzer::new()
        .with_limit(1000)
        .lifespan(&parse_with_rule("B3/S23:T0,40", GLIDER))
        .unwrap();
    assert!(!fate.is_stable());
    assert_eq!(fate.generation(), 1000);
}
