//! Heat, volatility and ranges of rules.

use crate::*;
use kvant_analysis::{Analyzer, RuleRange, Statistics, lifespan};
use kvant_core::strategies::soup;
use kvant_core::{Rect, Rule};

fn compute_statistics(pattern: &Pattern) -> Option<Statistics> {
    let analyzer = Analyzer::new();
    let identity = analyzer.identify(pattern).unwrap();
    analyzer.compute_statistics(pattern, &identity).unwrap()
}

fn format_range(range: Option<RuleRange>) -> String {
    let RuleRange { min, max } = range.unwrap();
    format!("{min} to {max}")
}

#[test]
fn the_glider() {
    let glider = compute_statistics(&parse_life(GLIDER)).unwrap();
    assert_eq!((glider.heat, glider.volatility), (4.0, None));
    assert_eq!((glider.min_population, glider.max_population), (5, 5));
    assert_eq!(format_range(glider.rule_range), "B3/S23 to B3678/S0235678");
    assert!(format_range(glider.isotropic_rule_range).starts_with("B3aijn/S2ae3jnr to "));
}

#[test]
fn the_pulsar() {
    let pulsar = compute_statistics(&advance_naively(&parse_life("5ob5o!"), 21)).unwrap();
    assert_eq!(
        format!("{:.1} {:.2}", pulsar.heat, pulsar.volatility.unwrap()),
        "42.7 0.73"
    );
    assert_eq!(
        (pulsar.rotor_cell_count, pulsar.stator_cell_count),
        (Some(64), Some(24))
    );
    assert_eq!((pulsar.min_population, pulsar.max_population), (48, 72));
}

#[test]
fn a_pattern_that_does_not_recur_has_none() {
    assert_eq!(compute_statistics(&parse_life(R_PENTOMINO)), None);
    assert_eq!(compute_statistics(&parse_life(GOSPER_GUN)), None);
}

#[test]
fn objects_evolve_identically_at_both_ends_of_their_ranges() {
    for rule in [
        "B3/S23",
        "B3/S2-i34q",
        "B2/S34H",
        "B017/S01",
        "B013/S2V",
        "345/3/4",
    ] {
        let rule: Rule = rule.parse().unwrap();
        let mut object_count = 0;
        for seed in 0..12 {
            let start = soup(&rule, Rect::new(0, 0, 7, 7), 0.45, seed);
            let fate = Analyzer::new().with_limit(500).lifespan(&start).unwrap();
            for (apgcode, _) in fate.census() {
                let object = apgcode.to_pattern_with_rule(&rule).unwrap();
                assert_eq!(
                    lifespan(&object).unwrap().census().count(apgcode.as_str()),
                    1
                );
                let statistics = compute_statistics(&object).unwrap();
                let ranges = [statistics.rule_range, statistics.isotropic_rule_range];
                for other in ranges.into_iter().flatten().flat_map(|it| [it.min, it.max]) {
                    assert_eq!(other.neighbourhood(), rule.neighbourhood());
                    let evolved = advance_naively(&object.clone().with_rule(other), 25);
                    assert!(
                        evolved.same_cells(&advance_naively(&object, 25)),
                        "{rule} {apgcode}"
                    );
                }
                object_count += 1;
            }
        }
        assert!(object_count > 0, "{rule}");
    }
}
