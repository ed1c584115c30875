//! `lifespan`, `identify` and `verify`.

use crate::{kvant, read_json, read_stderr, read_stdout};
use serde_json::json;

#[test]
fn the_r_pentomino_is_stable_from_1103() {
    let fate = read_json(&mut kvant("lifespan r-pentomino --expect 1103"));
    assert_eq!(fate["outcome"], "stable");
    assert_eq!([&fate["generation"], &fate["population"]], ["1103", "116"]);
    assert_eq!(
        fate["census"][1],
        json!({ "apgcode": "xq4_153", "name": "glider", "count": 6 })
    );
    let report = read_stdout(&mut kvant("lifespan r-pentomino"));
    assert!(
        report.contains("1103") && report.contains("8 block"),
        "{report}"
    );
}

#[test]
fn undecided_fails_only_an_expectation() {
    let fate = read_json(&mut kvant("lifespan gosper-gun --limit 3000"));
    assert_eq!(
        [&fate["outcome"], &fate["population"]],
        ["undecided", "536"]
    );
    let message = read_stderr(
        &mut kvant("lifespan gosper-gun --limit 3000 --expect 3000"),
        1,
    );
    assert!(
        message.contains("undecided at generation 3000"),
        "{message}"
    );
    assert!(read_stderr(&mut kvant("lifespan r-pentomino --expect 1102"), 1).contains("1103"));
}

#[test]
fn a_bounded_board_gives_its_cycle() {
    let fate = read_json(&mut kvant("lifespan glider --rule B3/S23:T10,10"));
    assert_eq!(
        (&fate["generation"], &fate["period"]),
        (&json!("0"), &json!(40))
    );
}

#[test]
fn identify_names_ships_and_guns() {
    let ship = read_json(kvant("identify -").write_stdin("bo2bo$o$o3bo$4o!"));
    let said = ["kind", "dx", "dy", "apgcode", "name"].map(|key| &ship[key]);
    assert_eq!(
        said,
        ["spaceship", "-2", "0", "xq4_6frc", "lightweight spaceship"]
    );
    assert_eq!(ship["period"], 4);
    assert!(read_stdout(&mut kvant("identify gosper-gun")).contains("gun (observed, not proved)"));
}

#[test]
fn generations_rules_have_multi_state_apgcodes() {
    let read = |line| read_json(kvant(line).write_stdin("x = 2, y = 2, rule = /2/3\n2A$2B!"));
    assert_eq!(read("identify -")["apgcode"], "xq1_03_3");
    assert_eq!(read("lifespan -")["census"][0]["apgcode"], "xq1_03_3");
}

#[test]
fn every_claim_holds() {
    let result = read_json(&mut kvant("verify"));
    let claims = result["claims"].as_array().unwrap();
    assert_eq!(
        (&result["passed"], &result["failed"]),
        (&json!(claims.len()), &json!(0))
    );
    for topic in ["Life", "Hanoi", "Clock"] {
        assert!(claims.iter().any(|claim| claim["topic"] == topic));
    }
}

#[test]
fn identify_checks_a_period_and_gives_statistics() {
    let pulsar = read_json(&mut kvant("identify pulsar --period 300"));
    let counts = ["period", "rotor_cell_count", "stator_cell_count"].map(|key| &pulsar[key]);
    assert_eq!(counts, [3, 64, 24]);
    let texts = ["min_population", "max_population", "min_rule"].map(|key| &pulsar[key]);
    assert_eq!(texts, ["48", "72", "B3/S23"]);
    let message = read_stderr(&mut kvant("identify pulsar --period 100"), 1);
    assert!(message.contains("not recur after 100"), "{message}");
    assert!(read_stderr(&mut kvant("identify pulsar --period 0"), 2).contains("at least 1"));
}

#[test]
fn identify_says_what_a_pattern_settles_into() {
    let identity = read_json(&mut kvant("identify r-pentomino"));
    let values = ["kind", "cutoff", "generation"].map(|key| &identity[key]);
    assert_eq!(values, ["unknown", "settled", "1103"]);
    assert_eq!(identity["census"][0]["count"], 8);
}

#[test]
fn a_stop_at_the_memory_limit_is_not_a_plain_undecided() {
    let mut command = kvant("lifespan r-pentomino --rule B12/S23 --memory 2M --json");
    let output = command.output().unwrap();
    let fate: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &fate["cutoff"]),
        (Some(1), &json!("memory"))
    );
    let fate = read_json(&mut kvant("lifespan r-pentomino --limit 10"));
    assert_eq!(fate["cutoff"], "limit");
}
