//! The search for rule files, and rules that are embedded in pattern files or zip archives.

use crate::{assert_error_contains, parse_pattern};
use kvant_core::rule::Neighbourhood;
use kvant_core::{Pattern, Rule};
use kvant_io::{
    Format, Reader, RuleResolver, Warning, Writer, parse, parse_rule, rule_to_string, to_string,
};
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use zip::{ZipWriter, write::SimpleFileOptions};

/// The body of a table, which its number of states identifies.
fn format_table(state_count: u16) -> String {
    format!("n_states:{state_count}\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,2\n")
}

fn format_rule_file(name: &str, state_count: u16) -> String {
    format!("@RULE {name}\n@TABLE\n{}", format_table(state_count))
}

fn write_file(directory: &Path, name: &str, text: impl AsRef<[u8]>) {
    let path = directory.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn create_resolver(directory: &Path) -> RuleResolver {
    RuleResolver::new()
        .with_system_directories(false)
        .with_directory(directory)
}

#[test]
fn the_embedded_rule_precedes_the_rules_directory_which_precedes_the_patterns_directory() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    let reader = Reader::new().with_rule_resolver(create_resolver(&root.join("rules")));
    let read_state_count = || {
        reader
            .read(root.join("a.rle"))
            .unwrap()
            .pattern
            .rule()
            .states()
    };
    let pattern = "x = 1, y = 1, rule = WireWorld:T9,9\nA!\n";
    write_file(root, "a.rle", pattern);
    assert_eq!(read_state_count(), 4);
    write_file(root, "WireWorld.table", format_table(5));
    assert_eq!(read_state_count(), 5);
    write_file(root, "WireWorld.rule", format_rule_file("WireWorld", 6));
    assert_eq!(read_state_count(), 6);
    write_file(root, "rules/WireWorld.rule", format_rule_file("Renamed", 7));
    assert_eq!(read_state_count(), 7);
    write_file(
        root,
        "a.rle",
        pattern.to_owned() + &format_rule_file("WireWorld", 8),
    );
    assert_eq!(read_state_count(), 8);

    let moved = reader
        .with_rule_text("WireWorld:P20,20")
        .read(root.join("a.rle"))
        .unwrap();
    assert_eq!(moved.pattern.rule().to_string(), "WireWorld:P20,20");
    assert_eq!(moved.pattern.rule().states(), 8);
    assert_eq!(moved.file_topology, "T9,9".parse().ok());
}

#[test]
fn a_notation_is_never_a_file_and_an_equivalent_file_yields_the_built_in_rule() {
    let directory = tempfile::tempdir().unwrap();
    let (directory, resolver) = (directory.path(), create_resolver(directory.path()));
    write_file(directory, "B3_S23.rule", format_rule_file("B3/S23", 3));
    write_file(
        directory,
        "LifeHistory.rule",
        format_rule_file("LifeHistory", 3),
    );
    let life = Rule::from_state_fn("Life", 2, Neighbourhood::Moore, |cells| {
        (cells.count(1) == 3 || cells.centre() == 1 && cells.count(1) == 2).into()
    });
    write_file(
        directory,
        "Life.rule",
        rule_to_string(&life.unwrap()).unwrap(),
    );
    write_file(
        directory,
        "WireWorld.rule",
        rule_to_string(&"WireWorld".parse().unwrap()).unwrap(),
    );
    for text in ["B3/S23", "LifeHistory", "Life:T8,8", "WireWorld"] {
        assert_eq!(resolver.resolve(text).unwrap(), text.parse().unwrap());
    }
}

#[test]
fn colours_come_from_files_without_a_table_and_from_shared_files() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    write_file(
        directory,
        "first/Ant-1.rule",
        "@RULE Ant-1\n@COLORS\n1 10 20 30\n",
    );
    write_file(
        directory,
        "Ant-1.rule",
        format_rule_file("Ant-1", 3) + "@COLORS\n1 0 0 0\n",
    );
    write_file(
        directory,
        "Ant-shared.rule",
        "@RULE Ant-shared\n@NAMES\n1 ant\n",
    );
    let resolver = create_resolver(&directory.join("first"));
    assert_error_contains(
        resolver.resolve("Ant-1"),
        "Ant-1.rule: the rule has no @TABLE",
    );
    let rule = resolver.with_directory(directory).resolve("Ant-1").unwrap();
    assert_eq!(
        (rule.color(1), rule.state_name(1)),
        (Some([10, 20, 30]), Some("ant"))
    );
    assert_eq!(
        parse_rule(rule_to_string(&rule).unwrap())
            .unwrap()
            .state_name(1),
        Some("ant")
    );
}

#[test]
fn a_name_cannot_refer_to_a_file_outside_the_directories() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    write_file(root, "Outside.rule", format_rule_file("Outside", 3));
    write_file(root, "rules/sub/Inside.rule", format_rule_file("Inside", 3));
    let resolver = create_resolver(&root.join("rules"));
    let absolute = root.join("Outside");
    for name in [
        "../Outside",
        "..\\Outside",
        "sub/../../Outside",
        "sub/Inside",
        absolute.to_str().unwrap(),
    ] {
        assert!(resolver.resolve(name).is_err(), "{name}");
    }
    write_file(
        root,
        "rules/sub_Inside.rule",
        format_rule_file("sub/Inside", 4),
    );
    assert_eq!(resolver.resolve("sub/Inside").unwrap().states(), 4);
}

#[test]
fn an_unknown_name_gets_the_directories_and_a_suggestion() {
    let directory = tempfile::tempdir().unwrap();
    write_file(directory.path(), "Langtons-Loops.rule", "");
    let resolver = create_resolver(directory.path());
    let resolve = |name| resolver.resolve(name);
    assert_error_contains(resolve("Hihglife"), "did you mean \"HighLife\"?");
    assert_error_contains(
        resolve("langtons-loop:T9,9"),
        "did you mean \"Langtons-Loops\"?",
    );
    assert_error_contains(
        resolve("Nothing"),
        &format!("has that name in {:?}", directory.path()),
    );
    assert_error_contains(resolve("B9/S23"), "neighbour count 9");
}

#[test]
fn an_embedded_rule_is_checked_like_a_file() {
    let pattern = "x = 1, y = 1, rule = Mine\nC!\n";
    assert_error_contains(
        parse(format!("{pattern}{}", format_rule_file("Mine", 3))),
        "state 3 does not exist",
    );
    assert_error_contains(
        parse(format!("{pattern}{}", format_rule_file("Other", 4))),
        "unknown rule \"Mine\"",
    );
    assert_error_contains(
        parse(format!("{pattern}{}0,1\n", format_rule_file("Mine", 4))),
        "line 9, column 1",
    );
    let births = format_rule_file("Mine", 4) + "0,0,0,0,0,1\n";
    assert_error_contains(
        parse(format!("{pattern}{births}")),
        "changes empty space to state 1",
    );
    assert_error_contains(parse(births), "this is a rule file");
}

#[test]
fn a_rule_from_a_closure_is_saved_with_its_pattern() {
    for neighbourhood in [
        Neighbourhood::Moore,
        Neighbourhood::Hexagonal,
        Neighbourhood::VonNeumann,
    ] {
        let build_pattern = |name| {
            let rule = Rule::from_state_fn(name, 3, neighbourhood, |cells| {
                cells.at(1, 0).max(cells.at(0, -1))
            });
            Pattern::from_cells([(0, 0), (5, 1)])
                .unwrap()
                .with_rule(rule.unwrap())
        };
        let pattern = build_pattern("My rule");
        for format in [Format::Rle, Format::Macrocell] {
            assert_eq!(parse_pattern(to_string(&pattern, format).unwrap()), pattern);
        }
        let find_warnings = |format| Writer::new(format).warnings(&pattern);
        assert_eq!(find_warnings(Format::Rle), []);
        assert_eq!(
            find_warnings(Format::Macrocell),
            [Warning::RuleFileNeededByGolly("My rule".into())]
        );
        assert_eq!(
            find_warnings(Format::Life105),
            [Warning::RuleNotEmbedded("My rule".into())]
        );
        assert_error_contains(
            to_string(&build_pattern("B3/S23"), Format::Rle),
            "would be misread",
        );
    }
}

fn build_archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_zip_archive_yields_its_pattern_under_its_rule() {
    let (pattern, rule) = (
        &b"x = 2, y = 1, rule = Zipped\nAD!"[..],
        format_rule_file("Zipped", 5),
    );
    let archive = build_archive(&[
        ("__MACOSX/demo/._a.rle", b"?"),
        ("demo/a.rle", pattern),
        ("demo/rules/Zipped.rule", rule.as_bytes()),
        ("README.txt", b"Text"),
    ]);
    let loaded = parse_pattern(&archive);
    assert_eq!((loaded.rule().states(), loaded.state(1, 0)), (5, 4));
    for length in (4..archive.len()).step_by(7) {
        assert_error_contains(parse(&archive[..length]), "cannot read the zip archive");
    }
    assert_error_contains(
        parse(build_archive(&[("a.lua", b"--")])),
        "has no pattern file",
    );
    assert_error_contains(
        parse(build_archive(&[("a.rle", pattern), ("b.mc", b"")])),
        "2 pattern files",
    );
    let malformed = build_archive(&[("a.rle", pattern), ("Zipped.table", b"n_states:1")]);
    assert_error_contains(parse(malformed), "Zipped.table: line 1");
}

#[test]
fn a_zip_bomb_is_rejected_even_if_it_understates_its_size() {
    let size = 33u32 << 20;
    let mut archive = build_archive(&[("a.rle", &vec![b'b'; size as usize])]);
    assert_error_contains(
        parse(&archive),
        "the zip entry expands past the limit of 200 times",
    );
    while let Some(offset) = archive
        .array_windows()
        .position(|bytes| *bytes == size.to_le_bytes())
    {
        archive[offset..offset + 4].copy_from_slice(&1000u32.to_le_bytes());
    }
    assert_error_contains(parse(archive), "cannot read the zip archive");
}

#[test]
fn mcell_files_are_read() {
    let history = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2,";
    for (header, runs, expected) in [
        (
            "",
            ".2A$2A\n#L $.A",
            "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!\n",
        ),
        (
            "#GOLLY WireWorld\n#RULE 0,3,1",
            "ABC",
            "rule = WireWorld\nABC!\n",
        ),
        (
            "#RULE 23/36\n#BOARD 9x6",
            "2A",
            "Pos=0,0\nx = 2, y = 1, rule = B36/S23:P9,6\n2o!\n",
        ),
        (
            &format!("#RULE {history}"),
            "CEH",
            "rule = LifeHistory\nECD!\n",
        ),
    ] {
        let loaded = Reader::new()
            .parse(format!("#MCell 4.20\n{header}\n#L {runs}"))
            .unwrap();
        let text = to_string(&loaded.pattern, Format::Rle).unwrap();
        assert!(
            loaded.format == Format::MCell && text.ends_with(expected),
            "{text}"
        );
    }
    assert_error_contains(parse("#MCell\n#L 3A2"), "truncated");
    assert_error_contains(
        parse("#MCell\n#L 3A?"),
        "line 2, column 6: unexpected character '?'",
    );
    assert_error_contains(to_string(&Pattern::new(), Format::MCell), "not supported");
}
