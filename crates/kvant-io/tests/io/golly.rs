//! Agreement with Golly: on its own collection, and on what we write.
//!
//! `bgolly` must be on the path. `GOLLY_PATTERNS` names the collection if it is not where Debian
//! puts it.

use crate::advance_pattern;
use crate::writing::{any_rule, apply_omissions, build_adversarial_notes};
use kvant_core::rule::Family;
use kvant_core::strategies::{pattern, seeded};
use kvant_core::{Pattern, Rule, RuleError};
use kvant_io::{ErrorKind, Format, Loaded, Reader, RuleResolver, Writer};
use proptest::prelude::*;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Runs a file to a generation, saves the result, and returns the last population printed.
fn run_bgolly(algorithm: &str, file: &Path, generation: &str, saved: Option<&Path>) -> String {
    let mut command = Command::new("bgolly");
    let rules = find_collection().with_file_name("Rules").join("");
    command
        .args(["-a", algorithm, "-m", generation, "-s"])
        .arg(rules);
    if let Some(saved) = saved {
        command.arg("-o").arg(saved);
    }
    let output = command.arg(file).output().expect("bgolly is installed");
    let text = String::from_utf8_lossy(&output.stdout).replace(',', "");
    let population = text
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix(&format!("{generation}: ")));
    population
        .unwrap_or_else(|| panic!("{}: {output:?}", file.display()))
        .into()
}

fn select_algorithm(rule: &Rule, format: Format) -> &'static str {
    match (rule.states(), format) {
        _ if matches!(rule.family(), Family::Range(_)) => "Larger than Life",
        (29 | 32, _) if rule.as_multi_state().is_some_and(|rule| rule.is_built_in()) => "JvN",
        _ if !rule.is_life_like() => "RuleLoader",
        (2, Format::Macrocell) => "HashLife",
        (2, _) => "QuickLife",
        _ => "Generations",
    }
}

fn find_collection() -> PathBuf {
    std::env::var_os("GOLLY_PATTERNS").map_or("/usr/share/golly/Patterns".into(), PathBuf::from)
}

fn list_files(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(directory) => directory
            .flat_map(|entry| list_files(entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path],
    }
}

/// Compares `loaded` with what bgolly makes of `file` after 64 generations.
fn compare_with_golly(file: &Path, loaded: &Loaded, directory: &Path) -> Result<(), String> {
    let start = &loaded.pattern;
    let actual = advance_pattern(start, 64);
    // A large pattern can be saved only as macrocell, which also records its position.
    let format = match loaded.format {
        Format::Macrocell => Format::Macrocell,
        _ => Format::Rle,
    };
    let saved = directory.join("saved").with_extension(format.extension());
    let (algorithm, generation) = (
        select_algorithm(start.rule(), format),
        actual.generation().to_string(),
    );
    run_bgolly(algorithm, file, &generation, Some(&saved));
    let expected = kvant_io::read(saved).map_err(|error| error.to_string())?;
    let has_same_cells = match format {
        Format::Macrocell => actual.same_cells(&expected),
        _ => actual.same_up_to_position(&expected),
    };
    match has_same_cells && actual.rule() == expected.rule() {
        true => Ok(()),
        false => Err(format!("{}: {actual:?}, not {expected:?}", file.display())),
    }
}

#[test]
#[ignore = "needs Golly"]
fn every_file_in_the_collection_that_bgolly_can_run_gives_its_cells() {
    let directory = tempfile::tempdir().unwrap();
    let resolver = RuleResolver::new().with_directory(find_collection().with_file_name("Rules"));
    let reader = Reader::new().with_rule_resolver(resolver);
    let (mut match_count, mut failures) = (0, Vec::new());
    for file in list_files(find_collection()) {
        let extension = file.extension().unwrap().to_str().unwrap();
        match (reader.read(&file), extension) {
            // Only Golly's graphical program runs scripts and opens archives.
            (Ok(_), "zip") | (Err(_), "lua" | "txt") => {}
            (Err(error), "zip")
                if matches!(error.kind(), ErrorKind::Archive(_)) && error.is_unsupported() => {}
            // One archive has a 253-state table whose decision diagram exceeds the limit.
            (Err(error), "zip")
                if matches!(error.kind(), ErrorKind::Rule(RuleError::DiagramTooLarge)) => {}
            (Err(error), _) => failures.push(error.to_string()),
            (Ok(loaded), _) => match compare_with_golly(&file, &loaded, directory.path()) {
                Ok(()) => match_count += 1,
                Err(failure) => failures.push(failure),
            },
        }
    }
    assert!(
        failures.is_empty() && match_count >= 300,
        "{match_count} matched, and not {failures:#?}"
    );
}

#[test]
#[ignore = "needs Golly"]
fn tables_compile_to_the_trees_that_golly_ships_with_them() {
    let mut pair_count = 0;
    for file in list_files(find_collection().with_file_name("Rules")) {
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        if file.extension() == Some("rule".as_ref()) && text.contains("\n@TABLE") {
            let table = kvant_io::read_rule(&file).unwrap();
            if text.contains("\n@TREE") {
                let tree = kvant_io::parse_rule(text.replace("\n@TABLE", "\n@IGNORED")).unwrap();
                assert_eq!(table, tree);
                pair_count += 1;
            }
        }
    }
    assert!(pair_count >= 5);
}

/// Golly's HashLife rejects B0, and in 3.3 turns a MAP rule from a macrocell file upside down.
fn suits_hashlife(rule: &Rule) -> bool {
    !rule.has_b0() && !rule.to_string().starts_with("MAP")
}

/// Has Golly load a file that holds `start`, run it for one generation and save it.
fn assert_golly_continues(file: &Path, start: &Pattern) {
    // Of what bgolly saves, only macrocell has the position and the generation.
    let has_position = suits_hashlife(start.rule());
    let format = if has_position {
        Format::Macrocell
    } else {
        Format::Rle
    };
    let saved = file.with_extension(format.extension());
    let actual = advance_pattern(start, 1);
    run_bgolly(
        select_algorithm(start.rule(), format),
        file,
        &actual.generation().to_string(),
        Some(&saved),
    );
    let expected = kvant_io::read(saved)
        .unwrap()
        .with_notes(Default::default());
    if has_position {
        assert_eq!(expected, actual);
    } else {
        assert_eq!(
            expected.with_generation(actual.generation()).at_origin(),
            actual.at_origin()
        );
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    #[ignore = "needs Golly"]
    fn golly_reads_what_we_write(pattern in pattern(any_rule(), 80), has_notes: bool, gzip: bool) {
        let pattern = if has_notes { pattern.with_notes(build_adversarial_notes()) } else { pattern };
        let directory = tempfile::tempdir().unwrap();
        let file = directory.path().join("ours");
        for format in Format::ALL {
            let writer = Writer::new(format).with_gzip(gzip);
            let readable = match format {
                Format::Apgcode => false,
                Format::Macrocell => suits_hashlife(pattern.rule()),
                _ => writer.check(&pattern).is_ok(),
            };
            if readable {
                writer.write(&file, &pattern).unwrap();
                assert_golly_continues(&file, &apply_omissions(&pattern, format));
            }
        }
    }
}
