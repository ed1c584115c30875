//! `kvant run` and `kvant bench`.

use crate::{kvant, kvant_in, read_json, read_stderr, read_stdout};
use serde_json::{Value, json};
use std::fs;
use tempfile::tempdir;

#[test]
fn the_r_pentomino_is_the_same_on_every_engine() {
    for (engine, rule) in [
        ("plane", "Life"),
        ("hashlife", "Life"),
        ("grid", "B3/S23:T999,999"),
    ] {
        let line = format!("run r-pentomino -g 1,103 --engine {engine} --rule {rule}");
        let report = read_json(&mut kvant(&line));
        assert_eq!(report["engine"], engine);
        assert_eq!(report["generation"], "1103");
        assert_eq!(report["population"], "116");
        assert_eq!(report["bounds"]["width"], "501");
        assert!(report["load_seconds"].is_f64() && report["step_seconds"].is_f64());
    }
}

#[test]
fn numbers_are_exact_at_any_size() {
    let report = read_json(&mut kvant("run gosper-gun -g 30*10^100"));
    assert_eq!(report["population"], format!("5{}36", "0".repeat(98)));
    assert_eq!(report["rule"], "B3/S23");
}

#[test]
fn bounds_are_strings_or_null() {
    let bounds = json!({"x": "1", "y": "-1", "width": "1", "height": "3"});
    assert_eq!(
        read_json(kvant("run - -g 1").write_stdin("3o!"))["bounds"],
        bounds
    );
    assert_eq!(
        read_json(&mut kvant("run diehard -g 130"))["bounds"],
        Value::Null
    );
}

#[test]
fn states_are_counted_when_there_are_more_than_two() {
    let counts = read_json(&mut kvant("run 2o! -r /2/3 -g 1"))["state_counts"].clone();
    assert_eq!(counts, json!({"1": "4", "2": "2"}));
    let counts = read_json(&mut kvant("info BA50C! -r WireWorld"))["state_counts"].clone();
    assert_eq!(counts, json!({"1": "1", "2": "1", "3": "50"}));
    assert_eq!(
        read_json(&mut kvant("info glider")).get("state_counts"),
        None
    );
}

#[test]
fn a_small_result_is_drawn() {
    let report = read_stdout(kvant("run - -g 4").write_stdin("bo$2bo$3o!"));
    assert!(
        report.contains("Population  5\nBounds      3x3 at (1, 1)\n"),
        "{report}"
    );
    assert!(report.ends_with("\n ·██ ·\n · ·██\n██████\n"), "{report}");
}

#[test]
fn a_saved_run_keeps_its_notes_and_its_generation() {
    let directory = tempdir().unwrap();
    let file = "#N Mine\n#O Me\n#C A remark\nx = 3, y = 3, rule = B36/S23\nb2o$2o$bo!";
    fs::write(directory.path().join("a.rle"), file).unwrap();
    let expected = read_stdout(&mut kvant_in(&directory, "run a.rle -g 7 -o -"));
    read_stdout(&mut kvant_in(&directory, "run a.rle -g 3 -o a.mc.gz"));
    assert_eq!(
        read_stdout(&mut kvant_in(&directory, "run a.mc.gz -g 4 -o -")),
        expected
    );
    for kept in ["#N Mine\n", "#O Me\n", "#C A remark\n", "Gen=7", "B36/S23"] {
        assert!(expected.contains(kept), "{expected}");
    }
}

#[test]
fn a_pattern_is_cropped_only_on_request() {
    let line = "run row-of-10 -g 0 --rule B3/S23:P4,4";
    for line in [line, "info - --rule B3/S23:P4,4"] {
        let message = read_stderr(kvant(line).write_stdin("10o!"), 1);
        let parts = ["10x1", "4x4", "--crop"];
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
    assert_eq!(read_json(kvant(line).arg("--crop"))["population"], "4");
}

#[test]
fn what_cannot_be_run_is_rejected_with_its_cause() {
    for (line, status, cause) in [
        (
            "run glider -g 1 --engine grid",
            1,
            "cannot run the unbounded plane",
        ),
        (
            "run glider -g 1 -r B3/S23:K99999*,99999 --memory 1M",
            1,
            "memory cap is 1 MiB",
        ),
        ("run glider -g -5", 2, "cannot be negative"),
        ("run glider -g 1 --until 5", 2, "cannot be used with"),
        ("run glider", 2, "--until"),
        ("run glider -g 1.5", 2, "whole number"),
        ("run glider -g 1 --rule B9/S23", 2, "9"),
        ("run glider -g 1 --memory 512", 2, "unit"),
        ("run glider -g 1 --threads 0", 2, "--threads"),
        ("run glider -g 1 -o - --json", 2, "standard output"),
        ("bench --size 0x5", 2, "at least 1"),
        ("bench --simd mmx", 2, "scalar"),
        ("bench --size 9x9 --rule B3/S23:T8,8", 2, "omit --size"),
    ] {
        let message = read_stderr(&mut kvant(line), status);
        assert!(message.contains(cause), "{line}: {message}");
    }
}

#[test]
fn a_file_that_cannot_be_saved_is_rejected_before_the_run() {
    let directory = tempdir().unwrap();
    for (output, status, cause) in [
        ("missing/a.rle", 1, "cannot write missing/a.rle"),
        ("a.cells", 1, "plaintext cannot hold"),
        ("a.doc", 2, ".rle"),
    ] {
        let mut endless = kvant_in(&directory, "run acorn -g 1e99 --rule B2/S --timeout 20 -o");
        let message = read_stderr(endless.arg(output), status);
        assert!(
            message.contains(cause) && !message.contains("stopped"),
            "{message}"
        );
    }
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 0);
}

#[test]
fn bench_gives_the_same_board_at_every_level() {
    let bench =
        |level| read_json(kvant("bench --size 200x100 -g 50 --threads 1 --simd").arg(level));
    let scalar = bench("scalar");
    let rate = 1e6 / scalar["step_seconds"].as_f64().unwrap();
    assert!((scalar["cell_updates_per_second"].as_f64().unwrap() / rate - 1.0).abs() < 1e-9);
    assert_eq!(scalar["threads"], 1);
    for level in kvant::SimdLevel::available() {
        let report = bench(level.name());
        assert_eq!(report["simd"], level.name());
        assert_eq!(report["population"], scalar["population"]);
    }
}

#[test]
fn bench_defaults_to_a_million_cells() {
    assert!(read_stdout(&mut kvant("bench -g 2")).contains("1,048,576"));
}
