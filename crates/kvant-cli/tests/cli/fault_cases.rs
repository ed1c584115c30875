//! Malformed, unusual and misleading files, each with its expected result in `expected.tsv`.

use crate::{kvant, read_json, read_stderr, read_stdout};
use std::path::Path;

#[test]
fn every_case_has_its_expected_result() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/fault_cases");
    let rows: Vec<_> = include_str!("fault_cases/expected.tsv")
        .lines()
        .skip(2)
        .collect();
    assert_eq!(rows.len(), 20);
    for row in rows {
        let [file, arguments, expected, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("expected four columns in {row:?}");
        };
        let mut command = kvant(&arguments.replace("FILE", file));
        command.current_dir(&directory);
        if expected == "error" {
            assert!(read_stderr(&mut command, 1).contains(file), "{row}");
        } else if let Some(text) = expected.strip_prefix("text:") {
            assert!(read_stdout(&mut command).contains(text), "{row}");
        } else {
            let (key, value) = expected.split_once('=').unwrap();
            assert_eq!(read_json(&mut command)[key], value, "{row}");
        }
    }
}
