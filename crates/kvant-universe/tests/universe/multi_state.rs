//! Engine selection under multi-state rules.

use kvant_core::strategies::{bounded, multi_state_rule, pattern, seeded, strip};
use kvant_core::{Count, Engine, EngineKind, Pattern, Reference, Topology};
use kvant_universe::Universe;
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_universe_runs_multi_state_rules_on_every_board(
        start in pattern(
            (multi_state_rule(), prop_oneof![Just(Topology::PLANE), bounded((3..20u64, 3..20u64)), strip(3..20u64)])
                .prop_map(|(rule, board)| rule.with_topology(board)),
            16,
        ),
    ) {
        let (mut universe, mut reference) = (Universe::new(&start)?, Reference::new(&start)?);
        universe.step(9)?;
        reference.step(9)?;
        prop_assert_eq!(universe.to_pattern(), reference.to_pattern());
    }
}

/// One electron on a wire that closes around a torus.
#[test]
fn a_cycle_on_a_bounded_board_is_skipped() {
    let wire =
        Pattern::from_states((0..7).map(|x| (x - 3, 0, [2, 1, 3][x.min(2) as usize]))).unwrap();
    let mut universe = Universe::new(&wire.with_rule("WireWorld:T7,5".parse().unwrap())).unwrap();
    universe.step(Count::power_of_two(100) * 7 + 3).unwrap();
    assert_eq!(
        (universe.engine(), universe.state(1, 0)),
        (EngineKind::Table, 1)
    );
}
