//! Random rules, patterns and calls.

use crate::{create_soup, create_with_cap, run_on_plane};
use kvant_core::strategies::{pattern, rule, seeded};
use kvant_core::{Bounds, Engine, Reference, Rule};
use kvant_hashlife::HashLife;
use kvant_life::{Options, Plane, SimdLevel};
use proptest::prelude::*;

#[derive(Clone, Debug)]
enum Call {
    Step(u64),
    Set(i64, i64, u8),
    Rule(Box<Rule>),
    Region(Bounds),
    Snapshot,
    Restore,
}

fn call_strategy() -> impl Strategy<Value = Call> {
    let coordinate = || -150..150i64;
    let near_a_power_of_two =
        (1..8u32, 0..3u64).prop_map(|(power, offset): (u32, u64)| (1u64 << power) + offset - 1);
    prop_oneof![
        3 => (0..20u64).prop_map(Call::Step),
        3 => near_a_power_of_two.prop_map(Call::Step),
        3 => (coordinate(), coordinate(), 0..4u8).prop_map(|(x, y, state)| Call::Set(x, y, state)),
        1 => rule().prop_map(|rule| Call::Rule(rule.into())),
        3 => (coordinate(), coordinate(), 0..200u64, 0..200u64)
            .prop_map(|(x, y, width, height)| Call::Region(Bounds::new(x, y, width, height))),
        1 => Just(Call::Snapshot),
        1 => Just(Call::Restore),
    ]
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_instruction_set_agrees_with_the_reference(
        start in pattern(rule(), 24),
        steps in 1..36u64,
    ) {
        let mut reference = Reference::new(&start).unwrap();
        reference.step(steps).unwrap();
        for level in SimdLevel::available() {
            let mut life = HashLife::with_options(&start, Options::new().with_simd(level)).unwrap();
            life.step(steps).unwrap();
            prop_assert_eq!(life.to_pattern(), reference.to_pattern(), "{}", level);
        }
    }

    #[test]
    fn random_calls_agree_with_plane(
        start in pattern(rule(), 100),
        calls in prop::collection::vec(call_strategy(), 1..14),
        has_small_cap in any::<bool>(),
    ) {
        let mut life = create_with_cap(&start, if has_small_cap { 2 << 10 } else { 1 << 20 }).unwrap();
        let mut plane = Plane::new(&start).unwrap();
        let mut snapshot = start;
        for call in calls {
            match call {
                Call::Step(steps) => {
                    life.step(steps).unwrap();
                    plane.step(steps).unwrap();
                }
                Call::Set(x, y, state) => {
                    prop_assert_eq!(life.set_state(x, y, state), plane.set_state(x, y, state));
                    for (x, y) in [(x, y), (x / 8, y / 8)] {
                        prop_assert_eq!(life.state(x, y), plane.state(x, y));
                    }
                }
                Call::Rule(rule) => {
                    prop_assert_eq!(life.set_rule(*rule.clone()), plane.set_rule(*rule));
                }
                Call::Region(bounds) => prop_assert_eq!(life.region(&bounds), plane.region(&bounds)),
                Call::Snapshot => snapshot = life.to_pattern(),
                Call::Restore => {
                    life.restore(&snapshot).unwrap();
                    plane = Plane::new(&snapshot).unwrap();
                }
            }
            prop_assert_eq!(life.population(), plane.population());
            prop_assert_eq!(life.bounds(), plane.bounds());
            prop_assert_eq!(life.to_pattern(), plane.to_pattern());
        }
    }
}

#[test]
fn collections_change_no_cell_under_any_kind_of_rule() {
    for (rule, kibibytes) in [("B3/S23", 96), ("B0123478/S01234678", 96), ("23/3/4", 256)] {
        let start = create_soup(150).with_rule(rule.parse().unwrap());
        let mut life = create_with_cap(&start, kibibytes).unwrap();
        for steps in [1, 777, 1024] {
            life.step(steps).unwrap();
            assert!(life.memory_bytes() <= kibibytes << 10);
        }
        assert_eq!(
            life.to_pattern(),
            run_on_plane(&start, &1802.into()),
            "{rule}"
        );
    }
}
