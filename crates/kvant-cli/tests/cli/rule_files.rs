//! `--rules-dir`, `KVANT_RULES_DIR` and rule files in `--rule`.

use crate::{kvant_in, read_json, read_stderr};
use std::fs;
use tempfile::{TempDir, tempdir};

/// A directory with `dot.rle` and, in `rules/`, the rule that it names.
fn create_directory() -> TempDir {
    let directory = tempdir().unwrap();
    let table = "n_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n010001\n100002\n";
    fs::create_dir(directory.path().join("rules")).unwrap();
    fs::write(directory.path().join("rules/Spread.table"), table).unwrap();
    fs::write(
        directory.path().join("dot.rle"),
        "x = 1, y = 1, rule = Spread\nA!",
    )
    .unwrap();
    directory
}

#[test]
fn a_rule_file_is_found_and_is_saved_with_the_result() {
    let directory = create_directory();
    let read_population = |line| read_json(&mut kvant_in(&directory, line))["population"].clone();
    for line in [
        "run dot.rle -g 1 --rules-dir rules -o saved.rle",
        "run dot.rle -g 1 --rule rules/Spread.table:T9,9",
        "run o! -g 1 --rules-dir rules --rule Spread",
        "info saved.rle",
        "info saved.rle --rule Spread:T20,20",
    ] {
        assert_eq!(read_population(line), "5", "{line}");
    }
    let mut command = kvant_in(&directory, "info block --rule Spread");
    assert_eq!(
        read_json(command.env("KVANT_RULES_DIR", "rules"))["rule"],
        "Spread"
    );
}

#[test]
fn an_unknown_rule_names_the_remedy() {
    let directory = create_directory();
    for (line, status, expected) in [
        ("info dot.rle", 1, "--rules-dir adds a directory"),
        (
            "info dot.rle --rule Hihglife",
            2,
            "did you mean \"HighLife\"?",
        ),
        (
            "info block --rules-dir rules --rule Spred",
            2,
            "did you mean \"Spread\"?",
        ),
        ("info dot.rle --rules-dir absent", 2, "no such directory"),
    ] {
        let message = read_stderr(&mut kvant_in(&directory, line), status);
        assert!(message.contains(expected), "{message}");
    }
}
