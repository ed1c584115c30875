use kvant_core::Rule;
use kvant_core::rule::Surroundings;
use kvant_core::strategies::{seeded, two_state_rule};
use kvant_kernel::circuit::{Circuit, Gate};
use kvant_kernel::{Effort, GateSet};
use proptest::prelude::*;

fn count_gates(rule: &str, gate_set: GateSet, effort: Effort) -> usize {
    Circuit::synthesize(&rule.parse().unwrap(), gate_set, effort)[0].gate_count()
}

#[test]
fn circuits_are_as_small_as_documented() {
    assert_eq!(count_gates("Life", GateSet::TwoInput, Effort::Quick), 19);
    assert_eq!(count_gates("Life", GateSet::ThreeInput, Effort::Quick), 8);
    assert!(count_gates("HighLife", GateSet::TwoInput, Effort::Medium) <= 21);
    for (rule, max_count) in [("HighLife", 9), ("B3678/S34678", 9), ("B368/S245", 10)] {
        assert!(
            count_gates(rule, GateSet::ThreeInput, Effort::Thorough) <= max_count,
            "{rule}"
        );
    }
    assert!(count_gates("B3/S2-i34q", GateSet::TwoInput, Effort::Medium) <= 34);
}

#[test]
fn outer_totalistic_rules_have_exact_three_input_circuits() {
    for seed in 1..=40 {
        let bits = kvant_core::random::mix(seed) & !1;
        let rule =
            Rule::from_fn(|cells| bits >> (9 * u32::from(cells.centre()) + cells.count()) & 1 == 1);
        let [circuit, _] = Circuit::synthesize(&rule, GateSet::ThreeInput, Effort::Medium);
        assert!(circuit.implements(rule.table()), "{rule}");
    }
}

#[test]
fn constant_and_single_cell_rules_have_circuits() {
    for rule in [
        Rule::from_fn(|_| false),
        Rule::from_fn(|cells| cells.at(-1, -1)),
    ] {
        for gate_set in [GateSet::TwoInput, GateSet::ThreeInput] {
            let [circuit, _] = Circuit::synthesize(&rule, gate_set, Effort::Medium);
            assert!(circuit.implements(rule.table()));
            assert_eq!(circuit.gate_count(), 1);
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn synthesis_is_exact_and_deterministic(rule in two_state_rule(), effort in prop_oneof![4 => Just(Effort::Quick), 1 => Just(Effort::Medium)]) {
        for gate_set in [GateSet::TwoInput, GateSet::ThreeInput] {
            let circuits = Circuit::synthesize(&rule, gate_set, effort);
            prop_assert_eq!(&circuits, &Circuit::synthesize(&rule, gate_set, effort));
            for (circuit, table) in circuits.iter().zip(rule.stepping_tables()) {
                for cells in Surroundings::all() {
                    let inputs = [-1, 0, 1].map(|dy| [-1, 0, 1].map(|dx| cells.at(dx, dy)));
                    prop_assert_eq!(circuit.evaluate(inputs), table.next(cells));
                }
                let has_ternary_gate = circuit.cell_gates().iter().any(|gate| matches!(gate, Gate::Ternary(..)));
                prop_assert!(gate_set == GateSet::ThreeInput || !has_ternary_gate);
            }
        }
    }
}
