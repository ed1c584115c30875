//! Hexagonal, Generations, range, table and History rules.

use crate::*;
use kvant_analysis::{Analyzer, Kind, Outcome, identify, lifespan};
use kvant_core::rule::Neighbourhood;
use kvant_core::strategies::soup;
use kvant_core::{Rect, Rule};

/// Rotates by 60 degrees on the hexagonal lattice.
fn rotate_hexagonal(pattern: &Pattern) -> Pattern {
    let cells = pattern.cells().unwrap().map(|(x, y)| (x - y, x));
    (Pattern::from_cells(cells).unwrap()).with_rule(pattern.rule().clone())
}

/// Asserts that `rule`, which must behave as Life, gives the same results.
#[track_caller]
fn assert_equals_life(rule: &Rule) {
    for body in ["3o$obo$obo!", "o$obo$3o$2bo!", "10o!"] {
        let expected = lifespan(&parse_life(body)).unwrap();
        assert_eq!(
            lifespan(&parse_life(body).with_rule(rule.clone())),
            Ok(expected)
        );
    }
    let glider = identify(&parse_life(GLIDER).with_rule(rule.clone()));
    assert_eq!(glider, identify(&parse_life(GLIDER)));
}

#[test]
fn a_hexagonal_census_is_invariant_under_all_twelve_symmetries() {
    assert_eq!(
        identify(&parse_with_rule("B2/S34H", "o$bo!"))
            .unwrap()
            .apgcode()
            .unwrap(),
        "xp2_3"
    );
    for rule in ["B2/S34H", "B3/S012H"] {
        let mut object_count = 0;
        for seed in 0..10 {
            let mut start = soup(&rule.parse().unwrap(), Rect::new(0, 0, 9, 9), 0.4, seed);
            let expected = lifespan(&start).unwrap();
            object_count += expected.census().total();
            for _ in 0..6 {
                start = rotate_hexagonal(&start);
                assert_eq!(lifespan(&start).unwrap(), expected);
                let reflected = start.transformed(kvant_core::Symmetry::Transpose);
                assert_eq!(lifespan(&reflected).unwrap(), expected);
            }
        }
        assert!(object_count > 0, "{rule}");
    }
}

#[test]
fn generations_objects_have_catagolues_codes() {
    let ship = kvant_io::parse("x = 2, y = 3, rule = 345/2/4\n2A$2B$2C!").unwrap();
    let identity = identify(&ship).unwrap();
    assert_eq!(
        (identity.kind(), identity.displacement()),
        (Kind::Spaceship, Some((0, -1)))
    );
    let apgcode = identity.apgcode().unwrap();
    assert_eq!(apgcode, "xq1_11_66_22");
    assert!(
        apgcode
            .to_pattern_with_rule(ship.rule())
            .unwrap()
            .same_up_to_symmetry(&ship)
    );
}

#[test]
fn generations_soups_agree_with_the_oracle() {
    for rule in ["345/3/4", "23/3/3", "/2/3", "3458/37/4"] {
        assert!(
            oracle::check_soups(&rule.parse().unwrap(), 5, 0..20) > 0,
            "{rule}"
        );
    }
}

#[test]
fn history_patterns_are_analysed_on_their_live_cells() {
    let marked = kvant_io::parse("x = 5, y = 3, rule = LifeHistory\nDAB.B$2BC.D$ACA!").unwrap();
    assert_eq!(identify(&marked), identify(&parse_life(GLIDER)));
    assert_equals_life(&"LifeSuper".parse().unwrap());
}

#[test]
fn a_range_rule_that_is_life_gives_lifes_results() {
    assert_equals_life(&"R1,C0,M0,S2..3,B3..3,NM".parse().unwrap());
}

#[test]
fn range_soups_agree_with_the_oracle() {
    let rule = "R2,C0,M1,S6..10,B7..8,NM".parse().unwrap();
    assert!(oracle::check_soups(&rule, 8, 0..12) > 3);
}

#[test]
fn a_table_that_is_life_gives_lifes_results() {
    let rule = Rule::from_state_fn("Copy", 2, Neighbourhood::Moore, |cells| {
        let live = kvant_core::rule::Surroundings::from_fn(|dx, dy| cells.at(dx, dy) == 1);
        Rule::LIFE.table().next(live).into()
    });
    assert_equals_life(&rule.unwrap());
}

#[test]
fn a_wireworld_clock_is_an_oscillator() {
    let clock = kvant_io::parse("x = 4, y = 3, rule = WireWorld\n.BA$C2.C$.2C!").unwrap();
    let identity = identify(&clock).unwrap();
    assert_eq!(
        (identity.kind(), identity.period()),
        (Kind::Oscillator, Some(6))
    );
    let rotated = advance_naively(&clock, 2).transformed(kvant_core::Symmetry::Rotate90);
    assert_eq!(identify(&rotated).unwrap().apgcode(), identity.apgcode());
    let fate = lifespan(&clock).unwrap();
    assert_eq!(
        (fate.outcome(), fate.census().total()),
        (&Outcome::Stable, 1)
    );
    assert!(
        Analyzer::new()
            .compute_statistics(&clock, &identity)
            .unwrap()
            .is_some()
    );
}
