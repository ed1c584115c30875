//! `edit`, `compare` and `metafy`.

use crate::{kvant, kvant_in, read_json, read_stderr, read_stdout};
use kvant::{Pattern, Rect, Symmetry};
use serde_json::json;
use tempfile::tempdir;

fn read_pattern(line: &str) -> Pattern {
    kvant::io::parse(read_stdout(kvant(line).args(["-o", "-"]))).unwrap()
}

#[test]
fn operations_apply_in_the_order_given() {
    let [acorn, block] = ["acorn", "block"].map(|name| kvant::patterns::get(name).unwrap());
    let (rotation, region) = (Symmetry::Rotate90, Rect::new(-9, -9, 12, 12));
    for (operations, expected) in [
        (
            "--translate -5,1 --transform rotate-90",
            acorn.translated(-5, 1).transformed(rotation),
        ),
        (
            "--transform Rotate90 --translate -5,1",
            acorn.transformed(rotation).translated(-5, 1),
        ),
        (
            "--region -9,-9,12,12 --translate 9,0 --union block --translate 0,-2",
            (acorn.cropped(region).translated(9, 0) | block).translated(0, -2),
        ),
    ] {
        assert!(
            read_pattern(&format!("edit acorn {operations}")).same_cells(&expected),
            "{operations}"
        );
    }
}

#[test]
fn an_edit_cannot_leave_the_board_silently() {
    let line = "edit 4o! -r B3/S23:T6,6 --translate 3,0";
    assert!(read_stderr(kvant(line).args(["-o", "-"]), 1).contains("--crop"));
    assert_eq!(read_pattern(&format!("{line} --crop")).population(), 3);
    assert!(read_stderr(&mut kvant("edit glider --translate 1 -o -"), 2).contains("two numbers"));
}

#[test]
fn compare_finds_the_translation() {
    let later = read_stdout(&mut kvant("run glider -g 4e30 -o - --format macrocell"));
    let distance = format!("1{}", "0".repeat(30));
    assert_eq!(
        read_json(kvant("compare glider -").write_stdin(later)),
        json!({"equal": false, "equal_up_to_translation": true, "dx": distance, "dy": distance, "same_rule": true})
    );
    assert_eq!(
        read_json(&mut kvant("compare glider bo$2bo$3o!"))["equal"],
        true
    );
    let different = read_json(&mut kvant("compare glider 3o$2bo$bo!"));
    assert!(different["equal_up_to_translation"] == false && different["dx"].is_null());
    assert!(
        read_stdout(&mut kvant("compare glider 3o$2bo$bo!")).contains("rotation or reflection")
    );
}

#[test]
fn metafy_replaces_each_cell_without_expanding_the_pattern() {
    let expected = kvant::io::parse("2o2bo3b2o$2o6b2o!").unwrap();
    assert!(read_pattern("metafy obo! o! block --pitch 4").same_cells(&expected));
    assert!(read_stderr(&mut kvant("metafy obo! o! block --pitch 5 -o -"), 1).contains("pitch 5"));

    let directory = tempdir().unwrap();
    read_stdout(&mut kvant_in(
        &directory,
        "run gosper-gun -g 30*10^20 -o gun.mc",
    ));
    let report = read_json(&mut kvant_in(
        &directory,
        "metafy gun.mc b! block --pitch 2048 -o meta.mc",
    ));
    assert_eq!(
        report["population"],
        (4 * (5 * 10u128.pow(20) + 36)).to_string()
    );
}

#[test]
fn the_named_constellations_are_what_their_parents_become() {
    for (parent, name) in [
        ("t-tetromino -g 10", "traffic-light"),
        ("row-of-7 -g 14", "honey-farm"),
    ] {
        let expected = kvant::patterns::get(name).unwrap();
        assert!(
            read_pattern(&format!("run {parent}")).same_up_to_position(&expected),
            "{name}"
        );
    }
}
