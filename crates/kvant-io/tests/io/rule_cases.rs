//! Every row of `rule-cases/expected.tsv`: each rule family, with the cells that Golly computes.

use crate::{assert_error_contains, read_fixture};
use kvant_core::{Engine, Reference};
use kvant_io::{Format, Reader, RuleResolver, Writer};

fn list_rows(outcome: &str) -> Vec<Vec<&'static str>> {
    let rows = include_str!("../rule-cases/expected.tsv").lines();
    let rows = rows.map(|row| row.split('\t').collect::<Vec<_>>());
    rows.filter(|row| row[1] == outcome).collect()
}

#[test]
fn valid_files_load_and_run_as_in_golly() {
    assert_eq!(list_rows("ok").len(), 34);
    for row in list_rows("ok") {
        let [file, _, generations, population, bounds, state_counts, note] = row[..] else {
            panic!("{row:?}");
        };
        let start = read_fixture("rule-cases", file).unwrap().pattern;
        assert!(
            note.contains(&format!("Prints as {}. ", start.rule())),
            "{file}"
        );
        let mut engine = Reference::new(&start).unwrap();
        engine.step(generations.parse::<u64>().unwrap()).unwrap();
        let end = engine.to_pattern();
        let actual = end.bounds().unwrap();
        let counts = end.state_counts().into_iter();
        let counts: Vec<_> = counts
            .map(|(state, count)| format!("{state}:{count}"))
            .collect();
        assert_eq!(
            [
                end.population().to_string(),
                format!(
                    "{},{},{},{}",
                    actual.x, actual.y, actual.width, actual.height
                ),
                counts.join(";"),
            ],
            [population, bounds, state_counts],
            "{file}"
        );
    }
}

#[test]
fn invalid_files_are_rejected_with_the_cause() {
    let causes = [
        ("ltl-count-too-large.rle", "25"),
        ("ltl-klein-bottle.rle", "runs only on the plane, a torus"),
        (
            "table-unbound-output.rle",
            "CaseUnboundOutput.rule: line 8, column",
        ),
        ("history-b0.rle", "S8"),
    ];
    assert_eq!(list_rows("error").len(), causes.len());
    for (file, cause) in causes {
        assert_error_contains(read_fixture("rule-cases", file), cause);
    }
}

#[test]
fn saved_files_load_without_their_rule_files() {
    let reader =
        Reader::new().with_rule_resolver(RuleResolver::new().with_system_directories(false));
    for row in list_rows("ok") {
        let pattern = crate::without_anchor(read_fixture("rule-cases", row[0]).unwrap().pattern);
        for format in [Format::Rle, Format::Macrocell] {
            let mut file = Vec::new();
            Writer::new(format).write_to(&mut file, &pattern).unwrap();
            let copy = reader.parse(&file).unwrap().pattern;
            assert_eq!(copy, pattern, "{} as {format}", row[0]);
            assert_eq!(copy.rule().color(1), pattern.rule().color(1));
            // Saving again adds nothing, such as a second copy of the rule.
            assert_eq!(kvant_io::to_string(&copy, format).unwrap().as_bytes(), file);
        }
    }
}
