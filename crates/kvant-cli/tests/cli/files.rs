//! The PATTERN argument, `convert`, `info` and `patterns`.

use crate::{kvant, kvant_in, read_json, read_stderr, read_stdout};
use std::fs;
use tempfile::tempdir;

#[test]
fn a_pattern_is_a_file_a_name_a_code_or_text() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("glider"), "3o!").unwrap();
    fs::create_dir(directory.path().join("block")).unwrap();
    for (source, cells) in [
        ("glider", "3"),
        ("block", "4"),
        ("R-Pentomino", "5"),
        ("xs6_696", "6"),
        ("bo$2bo$3o!", "5"),
        ("2o$o", "3"),
        ("x = 2, y = 1, rule = B36/S23\n2o!", "2"),
    ] {
        assert_eq!(
            read_json(kvant_in(&directory, "info").arg(source))["population"],
            cells
        );
    }
}

#[test]
fn a_mistyped_name_gets_a_suggestion() {
    assert!(read_stderr(&mut kvant("info gilder"), 1).contains("did you mean \"glider\""));
    assert!(read_stderr(&mut kvant("info nowhere/a.rle"), 1).starts_with("error: nowhere/a.rle: "));
}

#[test]
fn a_malformed_file_is_rejected_with_its_position() {
    let message = read_stderr(kvant("info -").write_stdin("x = 3, y = 3\nb2o$2?o!"), 1);
    assert!(
        message.starts_with("error: standard input: line 2, column 6"),
        "{message}"
    );
}

#[test]
fn every_format_is_written_and_detected_from_its_content() {
    let directory = tempdir().unwrap();
    for (output, format) in [
        ("a.rle", "rle"),
        ("a.mc.gz", "macrocell"),
        ("a.cells", "plaintext"),
        ("a.lif", "life105"),
        ("a.gz --format life106", "life106"),
        ("a.apg", "apgcode"),
    ] {
        read_stdout(&mut kvant_in(&directory, &format!("convert loaf {output}")));
        let name = output.split(' ').next().unwrap();
        let info = read_json(kvant_in(&directory, "info").arg(name));
        assert_eq!(
            (&info["format"], &info["population"]),
            (&format.into(), &"7".into())
        );
        assert_eq!(info["gzipped"], name.ends_with("gz"));
    }
}

#[test]
fn what_a_format_omits_is_reported() {
    let note = read_stderr(&mut kvant("run glider -g 8 -o - --format plaintext"), 0);
    assert!(
        note.contains("position") && note.contains("generation"),
        "{note}"
    );
}

#[test]
fn a_result_too_large_for_its_format_is_saved_next_to_the_old_files() {
    let directory = tempdir().unwrap();
    let old = ["a.rle", "a-1.mc"].map(|name| directory.path().join(name));
    old.iter().for_each(|path| fs::write(path, "old").unwrap());
    let message = read_stderr(
        &mut kvant_in(&directory, "run gosper-gun -g 1e30 -o a.rle"),
        1,
    );
    assert!(message.contains("saved a-2.mc as macrocell"), "{message}");
    assert!(old.iter().all(|path| fs::read(path).unwrap() == b"old"));
    let saved = read_json(&mut kvant_in(&directory, "info a-2.mc"));
    assert_eq!(saved["generation"], format!("1{}", "0".repeat(30)));

    for line in ["run gosper-gun -g 1e30 -o -", "convert a-2.mc b.rle"] {
        assert!(read_stderr(&mut kvant_in(&directory, line), 1).contains("use macrocell"));
    }
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 3);
}

#[test]
fn a_file_that_golly_would_misread_gets_a_warning() {
    for line in [
        "convert o30000bo! - --format plaintext",
        "convert o! - -r B0124/S0 --format macrocell",
    ] {
        assert!(
            read_stderr(&mut kvant(line), 0).contains("warning: Golly"),
            "{line}"
        );
    }
}

#[test]
fn a_rule_that_removes_the_board_gets_a_note() {
    let read_notes = |rule| {
        read_stderr(
            kvant("info - -r")
                .arg(rule)
                .write_stdin("x = 1, y = 1, rule = B3/S23:T8,8\no!"),
            0,
        )
    };
    assert!(read_notes("HighLife").contains("--rule B36/S23:T8,8 keeps it"));
    assert_eq!(read_notes("B36/S23:P9,9"), "");
}

#[test]
fn what_is_written_successfully_can_be_read_back() {
    let directory = tempdir().unwrap();
    for (line, name) in [
        ("run gosper-gun -g 8000", "gun.cells.gz"),
        ("run glider -g 10^3000", "deep.mc"),
    ] {
        let written = read_json(kvant_in(&directory, line).args(["-o", name]));
        assert_eq!(
            read_json(kvant_in(&directory, "info").arg(name))["population"],
            written["population"]
        );
    }
}

#[test]
fn no_control_code_reaches_the_terminal() {
    let file = "#N a\x1b[2Jb\n#C c\u{9b}d\no!";
    let report = read_stdout(kvant("info -").write_stdin(file));
    assert!(
        report.contains("a\u{fffd}[2Jb") && report.contains("c\u{fffd}d"),
        "{report}"
    );
    assert!(!read_stderr(kvant("info").arg("./\x1b[2J"), 1).contains('\x1b'));

    let object = read_stdout(kvant("info - --json").write_stdin(file));
    assert!(!object.trim_end().contains(char::is_control), "{object:?}");
    let object: serde_json::Value = serde_json::from_str(&object).unwrap();
    assert_eq!(object["comments"][0], "c\u{9b}d");
}

#[test]
fn the_patterns_are_listed() {
    let count = kvant::patterns::all().len();
    assert_eq!(read_stdout(&mut kvant("patterns")).lines().count(), count);
    let list = read_json(&mut kvant("patterns"));
    assert!(
        list["patterns"]
            .as_array()
            .unwrap()
            .iter()
            .any(|entry| entry["name"] == "acorn")
    );
}
