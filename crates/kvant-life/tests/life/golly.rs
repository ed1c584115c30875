//! Random rules and boards, run here and in Golly's `bgolly`.

use kvant_core::strategies::{bounded, pattern, rule, seeded, soup, strip};
use kvant_core::{Engine, Pattern, Rule};
use kvant_life::{Grid, Plane};
use proptest::prelude::*;
use std::process::Command;

fn in_golly(start: &Pattern, generations: u64) -> Pattern {
    let directory = tempfile::tempdir().unwrap();
    let (before, after) = (
        directory.path().join("before.rle"),
        directory.path().join("after.rle"),
    );
    kvant_io::write(&before, start).unwrap();
    let algorithm = if start.rule().states() > 2 {
        "Generations"
    } else {
        "QuickLife"
    };
    let goal = (start.generation() + generations).to_string();
    let mut bgolly = Command::new("bgolly");
    bgolly
        .args(["-q", "-q", "-a", algorithm, "-m", &goal, "-o"])
        .arg(&after)
        .arg(&before);
    let output = bgolly.output().expect("bgolly is installed");
    kvant_io::read(&after).unwrap_or_else(|error| panic!("{error}: {output:?}"))
}

/// `bgolly` saves no position, so the cells are compared up to that.
fn agrees(mut engine: impl Engine, generations: u64) -> Result<(), TestCaseError> {
    let expected = in_golly(&engine.to_pattern(), generations);
    engine.step(generations)?;
    let found = engine.to_pattern();
    prop_assert!(
        found.same_up_to_position(&expected),
        "{found:#?} is not {expected:#?}"
    );
    prop_assert_eq!(found.rule(), expected.rule());
    Ok(())
}

/// Hexagonal and von Neumann MAP rules, whose bits Golly orders in its own ways.
fn short_map() -> impl Strategy<Value = Rule> {
    "MAP[A-Za-f]([A-Za-z0-9+]{4}|[A-Za-z0-9+]{20})A(/[3-5])?".prop_map(|text| text.parse().unwrap())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    #[ignore = "needs Golly"]
    fn grid_agrees_with_golly(rule in rule(), board in bounded((2..70u64, 2..70u64)), seed: u64, generations in 1..12u64) {
        let start = soup(&rule.with_topology(board), board.area().unwrap(), 0.4, seed);
        agrees(Grid::new(&start.with_generation(seed % 2))?, generations)?;
    }

    #[test]
    #[ignore = "needs Golly"]
    fn plane_agrees_with_golly(start in pattern(prop_oneof![4 => rule(), 1 => short_map()], 40), generations in 1..12u64) {
        agrees(Plane::new(&start)?, generations)?;
    }

    #[test]
    #[ignore = "needs Golly"]
    fn strips_agree_with_golly(start in pattern(rule(), 40), strip in strip(2..50u64), generations in 1..12u64) {
        let rule = start.rule().clone().with_topology(strip);
        agrees(Plane::new(&start.with_rule(rule).cropped_to_board())?, generations)?;
    }
}
