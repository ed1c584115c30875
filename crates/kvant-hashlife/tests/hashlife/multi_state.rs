//! Multi-state rules, on both of their leaf formats.

use kvant_core::strategies::{multi_state_rule, pattern, range_rule, seeded};
use kvant_core::{Engine, Error, Reference};
use kvant_hashlife::HashLife;
use kvant_life::{Options, SimdLevel};
use kvant_table::TableEngine;
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn short_steps_and_edits_agree_with_the_reference(
        start in pattern(multi_state_rule(), 20),
        simd in prop::sample::select(SimdLevel::available().collect::<Vec<_>>()),
        steps in prop::collection::vec(1..6u64, 1..4),
    ) {
        let mut hashlife = HashLife::with_options(&start, Options::new().with_simd(simd))?;
        let mut reference = Reference::new(&start)?;
        for generations in steps {
            for engine in [&mut hashlife as &mut dyn Engine, &mut reference] {
                engine.set_state(generations as i64, -3, (start.rule().states() - 1) as u8)?;
                engine.advance(&generations.into(), &Default::default())?;
            }
            prop_assert_eq!(hashlife.to_pattern(), reference.to_pattern());
            prop_assert_eq!((hashlife.population(), hashlife.bounds()), (reference.population(), reference.bounds()));
            prop_assert_eq!(hashlife.state(1, -2), reference.state(1, -2));
        }
    }

    #[test]
    fn long_steps_agree_with_the_table_engine(start in pattern(multi_state_rule(), 70), generations in 16..70u64) {
        let (mut hashlife, mut expected) = (HashLife::new(&start)?, TableEngine::new(&start)?);
        hashlife.step(generations)?;
        expected.step(generations)?;
        prop_assert_eq!(hashlife.to_pattern(), expected.to_pattern());
    }

    #[test]
    fn range_rules_are_rejected(start in pattern(range_rule(2), 2)) {
        std::assert_matches!(HashLife::new(&start), Err(Error::UnsupportedRule { .. }));
    }
}
