//! Every row of `cases/expected.tsv`: files as people have them, and what Golly makes of them.

use crate::{advance_pattern, assert_error_contains, create_engine, parse_pattern, without_anchor};
use kvant_core::{Count, Pattern};
use kvant_io::Format;
use std::path::{Path, PathBuf};

/// For each bad file, words that its error must have.
const CAUSES: [(&str, &str); 18] = [
    (
        "bad-apgcode-no-cells.apg",
        "a yl code does not encode cells",
    ),
    (
        "bad-cells-unexpected-character.cells",
        "line 3, column 2: unexpected character '?'",
    ),
    ("bad-empty-file.rle", "empty input"),
    (
        "bad-grid-pattern-larger-than-grid.rle",
        "6x5 pattern at (-2, -2) does not fit the 5x4",
    ),
    ("bad-grid-two-shifts.rle", "shift on both axes"),
    ("bad-gzip-truncated.rle.gz", "gzip stream is truncated"),
    ("bad-html-page.rle", "not a recognised pattern format"),
    (
        "bad-life106-missing-y.lif",
        "line 3, column 1: expected two integers",
    ),
    (
        "bad-mc-leaf-too-wide.mc",
        "line 2, column 9: a leaf row is longer than 8 cells",
    ),
    (
        "bad-mc-undefined-node.mc",
        "line 3, column 9: node 3 is not defined",
    ),
    (
        "bad-rle-count-overflow.rle",
        "line 2, column 21: run count too large",
    ),
    (
        "bad-rle-header-not-numeric.rle",
        "line 1, column 5: the header value for x is not a number",
    ),
    (
        "bad-rle-state-too-high.rle",
        "line 2, column 6: state 2 does not exist in a rule with 2",
    ),
    (
        "bad-rle-unexpected-character.rle",
        "line 2, column 6: unexpected character '?'",
    ),
    ("bad-rule-digit-9.rle", "neighbour count 9"),
    (
        "bad-rule-letter-wrong-for-count.rle",
        "letter z is not valid for count 2",
    ),
    (
        "bad-rule-map-too-short.rle",
        "MAP needs 6, 22 or 86 characters",
    ),
    ("bad-rule-table-name.rle", "unknown rule \"NoSuchTable\""),
];

fn build_case_path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/cases")
        .join(file)
}

fn read_case(file: &str) -> Pattern {
    kvant_io::read(build_case_path(file)).unwrap_or_else(|error| panic!("{error}"))
}

fn list_rows(outcome: &str) -> impl Iterator<Item = Vec<&'static str>> {
    let rows = include_str!("../cases/expected.tsv").lines();
    rows.map(|row| row.split('\t').collect::<Vec<_>>())
        .filter(move |row| row[1] == outcome)
}

#[test]
fn good_files_load_and_run_as_expected() {
    assert_eq!(list_rows("ok").count(), 52);
    for row in list_rows("ok") {
        let [file, _, rule, generations, at_load, population, bounds, _] = row[..] else {
            panic!("{row:?}");
        };
        let start = read_case(file);
        // The table describes the live cells of a file with marker states.
        let start = start.to_base_rule().unwrap_or(start);
        assert_eq!(start.rule().to_string(), rule, "{file}");
        assert_eq!(start.population().to_string(), at_load, "{file}");

        let generations: u64 = generations.parse().unwrap();
        let end = advance_pattern(&start, generations);
        assert_eq!(
            *end.generation(),
            start.generation() + generations,
            "{file}"
        );
        assert_eq!(end.population().to_string(), population, "{file}");
        // Where the file gives no position, the table has only the size.
        let found = match (end.bounds(), bounds.split(',').count()) {
            (None, _) => "-".into(),
            (Some(at), 2) => format!("{},{}", at.width, at.height),
            (Some(at), _) => format!("{},{},{},{}", at.x, at.y, at.width, at.height),
        };
        assert_eq!(found, bounds, "{file}");
    }
}

#[test]
fn bad_files_are_rejected_with_their_name_and_cause() {
    assert_eq!(list_rows("error").count(), CAUSES.len());
    for row in list_rows("error") {
        let (file, cause) = CAUSES.iter().find(|(file, _)| *file == row[0]).unwrap();
        assert_error_contains(kvant_io::read(build_case_path(file)), cause);
        assert_error_contains(kvant_io::read(build_case_path(file)), file);
    }
}

#[test]
fn good_files_survive_saving() {
    for row in list_rows("ok") {
        let pattern = read_case(row[0]);
        let formats = [Format::Macrocell, Format::Rle];
        for format in &formats[..if pattern.population() > u64::MAX {
            1
        } else {
            2
        }] {
            let mut file = Vec::new();
            kvant_io::write_to(&mut file, &pattern, *format).unwrap();
            assert_eq!(
                without_anchor(parse_pattern(file)),
                without_anchor(pattern.clone()),
                "{} as {format}",
                row[0]
            );
        }
    }
}

#[test]
fn generations_and_notes_are_read() {
    assert_eq!(*read_case("rle-cxrle-pos-gen.rle").generation(), 100);
    assert_eq!(*read_case("mc-generation.mc").generation(), 40);
    let late = advance_pattern(&read_case("rle-cxrle-gen-beyond-64-bits.rle"), 4);
    assert_eq!(*late.generation(), Count::power_of_two(64) + 2);

    let notes = read_case("rle-comment-kinds.rle").notes().clone();
    assert_eq!(
        (notes.name, notes.author),
        (Some("Sample".into()), Some("Nobody".into()))
    );
    assert_eq!(notes.comments[1..], ["lower", "old style", "", "plain"]);
    assert_eq!(
        read_case("rle-latin1-comment.rle").notes().comments[0].as_bytes(),
        b"3\xd73 caf\xe9"
    );
    assert_eq!(read_case("life105-two-blocks.lif").notes().name, None);
    assert_eq!(
        read_case("rle-text-and-script-after-end.rle")
            .notes()
            .comments
            .len(),
        5
    );
}

#[test]
fn uneven_steps_and_reloading_give_the_same_glider() {
    let start = read_case("rle-glider-travels-far.rle");
    let reloaded = [1024, 1, 976]
        .into_iter()
        .fold(start.clone(), |pattern, generations| {
            parse_pattern(
                kvant_io::to_string(&advance_pattern(&pattern, generations), Format::Rle).unwrap(),
            )
        });
    assert_eq!(reloaded, advance_pattern(&start, 2001));
}

#[test]
fn one_engine_runs_the_same_cells_under_two_rules() {
    let (life, high_life) = (
        read_case("rule-s-before-b.rle"),
        read_case("rule-lower-case.rle"),
    );
    let mut engine = create_engine(&life);
    engine.advance(&10.into(), &Default::default()).unwrap();
    for (x, y) in engine.cells().unwrap() {
        engine.set(x, y, false).unwrap();
    }
    engine.set_rule(high_life.rule().clone()).unwrap();
    for (x, y) in high_life.cells().unwrap() {
        engine.set(x, y, true).unwrap();
    }
    engine.advance(&10.into(), &Default::default()).unwrap();
    assert_eq!(engine.population(), 21);
}
