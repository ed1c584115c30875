//! Classification and apgcodes.

use crate::*;
use kvant_analysis::{Analyzer, Cutoff, Kind, Speed, identify};
use kvant_core::{Rule, Symmetry};

const OBJECTS: &[(&str, &str, &str)] = &[
    ("block", BLOCK, "xs4_33"),
    ("beehive", "b2o$o2bo$b2o!", "xs6_696"),
    ("loaf", "b2o$o2bo$bobo$2bo!", "xs7_2596"),
    ("boat", "2o$obo$bo!", "xs5_253"),
    ("ship", "2o$obo$b2o!", "xs6_356"),
    ("tub", "bo$obo$bo!", "xs4_252"),
    ("pond", "b2o$o2bo$o2bo$b2o!", "xs8_6996"),
    ("snake", "2obo$ob2o!", "xs6_bd"),
    ("barge", "bo$obo$bobo$2bo!", "xs6_25a4"),
    ("long boat", "bo$obo$bobo$2b2o!", "xs7_25ac"),
    ("long barge", "bo$obo$bobo$2bobo$3bo!", "xs8_25ak8"),
    ("long ship", "2o$obo$bobo$2b2o!", "xs8_35ac"),
    ("eater", "2o$o$b3o$3bo!", "xs7_178c"),
    ("mango", "b2o$o2bo$bo2bo$2b2o!", "xs8_69ic"),
    ("blinker", "3o!", "xp2_7"),
    ("toad", "b3o$3o!", "xp2_7e"),
    ("beacon", "2o$o$3bo$2b2o!", "xp2_318c"),
    ("clock", "2bo$obo$bobo$bo!", "xp2_2a54"),
    ("figure eight", "3o$3o$3o$3b3o$3b3o$3b3o!", "xp8_gk2gb3z11"),
    ("pentadecathlon", PENTADECATHLON, "xp15_4r4z4r4"),
    ("glider", GLIDER, "xq4_153"),
    ("lightweight spaceship", LIGHTWEIGHT_SHIP, "xq4_6frc"),
    (
        "middleweight spaceship",
        "3bo$bo3bo$o$o4bo$5o!",
        "xq4_27dee6",
    ),
    (
        "heavyweight spaceship",
        "3b2o$bo4bo$o$o5bo$6o!",
        "xq4_27deee6",
    ),
];

#[test]
fn common_objects_have_one_code_in_every_phase_and_orientation() {
    for &(name, body, apgcode) in OBJECTS {
        for (symmetry, phase) in Symmetry::ALL.into_iter().zip(0..) {
            let identity =
                identify(&advance_naively(&parse_life(body), phase).transformed(symmetry)).unwrap();
            assert_eq!(identity.apgcode().unwrap(), apgcode);
            assert_eq!(identity.name(), Some(name));
            assert!(identity.is_proved());
        }
    }
}

#[test]
fn descriptions() {
    for (body, description) in [
        ("b!", "empty"),
        (BLOCK, "block: still life, xs4_33"),
        ("3o!", "blinker: oscillator, period 2, xp2_7"),
        (
            LIGHTWEIGHT_SHIP,
            "lightweight spaceship: spaceship, period 4, c/2 orthogonal, xq4_6frc",
        ),
        ("6bo$2o$bo3b3o!", "vanishing, gone after 130 generations"),
        (
            GOSPER_GUN,
            "gun, period 30, gains 5 cells a period (observed, not proved)",
        ),
        (
            BLOCK_LAYER,
            "puffer, period 288, c/12 diagonal, gains 32 cells a period (observed, not proved)",
        ),
        (
            R_PENTOMINO,
            "unknown: it settles without recurring; stable at generation 1103 with population 116: \
             8 block, 6 glider, 4 beehive, 4 blinker, 1 boat, 1 loaf, 1 ship",
        ),
    ] {
        assert_eq!(
            identify(&parse_life(body)).unwrap().to_string(),
            description
        );
    }
}

#[test]
fn the_long_ship_flies_only_with_both_escorts() {
    let ship = parse_life(ESCORTED_SHIP);
    let identity = identify(&ship).unwrap();
    assert_eq!(
        (identity.period(), identity.displacement()),
        (Some(4), Some((-2, 0)))
    );
    for (top, height) in [(0, 11), (5, 6)] {
        let part = ship.cropped(kvant_core::Rect::new(0, top, 20, height));
        assert_ne!(
            Analyzer::new()
                .with_limit(500)
                .identify(&part)
                .unwrap()
                .kind(),
            Kind::Spaceship
        );
    }
}

#[test]
fn a_large_pattern_gets_the_same_code_through_an_engine() {
    let row = (0..40).map(|index| parse_life(PENTADECATHLON).translated(0, 12 * index));
    let row = row.reduce(|a, b| a | b).unwrap();
    let identity = identify(&row).unwrap();
    assert_eq!(
        (identity.kind(), identity.period()),
        (Kind::Oscillator, Some(15))
    );
    assert_eq!(
        identify(&advance_naively(&row, 4).transformed(Symmetry::Rotate90)).unwrap(),
        identity
    );
    let decoded = identity.apgcode().unwrap().to_pattern().unwrap();
    assert!((0..15).any(|phase| advance_naively(&row, phase).same_up_to_symmetry(&decoded)));
}

#[test]
fn a_rule_without_symmetry_keeps_orientations_apart() {
    let drift = Rule::from_fn(|cells| cells.at(-1, 0));
    let code = |body| identify(&parse_life(body).with_rule(drift.clone())).unwrap();
    assert_eq!(
        code("2o!").to_string(),
        "spaceship, period 1, c orthogonal, xq1_11"
    );
    assert_eq!(code("o$o!").apgcode().unwrap(), "xq1_3");
}

#[test]
fn under_a_strobing_background_periods_are_even() {
    // B0/S: a lone cell grows to a square and shrinks again.
    let strobing = Rule::from_fn(|cells| !cells.centre() && cells.count() == 0);
    let identity = identify(&parse_life("o!").with_rule(strobing)).unwrap();
    assert_eq!(
        (identity.kind(), identity.period()),
        (Kind::Oscillator, Some(2))
    );
}

#[test]
fn on_a_bounded_board_only_a_torus_has_spaceships() {
    assert_eq!(
        identify(&parse_with_rule("B3/S23:T20,20", GLIDER))
            .unwrap()
            .kind(),
        Kind::Spaceship
    );
    let walled = Analyzer::new()
        .identify(&parse_with_rule("B3/S23:P20,20", GLIDER))
        .unwrap();
    assert_eq!(walled.kind(), Kind::Unknown(Cutoff::Settled));
    assert_eq!(walled.fate().unwrap().population(), 4);
}

#[test]
fn speeds_are_in_lowest_terms() {
    for (dx, dy, period, text) in [
        (1, -1, 4, "c/4 diagonal"),
        (0, 2, 5, "2c/5 orthogonal"),
        (-2, 4, 12, "(2,1)c/6"),
        (3, 3, 3, "c diagonal"),
    ] {
        assert_eq!(Speed::new(dx, dy, period).unwrap().to_string(), text);
    }
    assert_eq!(Speed::new(0, 0, 4), None);
}
