//! The files, their names and their descriptions agree with each other and with Life.

use kvant_core::{Engine, Reference};
use kvant_io::Format;
use kvant_patterns::{all, find, get};
use std::collections::BTreeSet;

#[test]
fn every_file_is_listed_and_is_as_the_writer_would_save_it() {
    let directory = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = directory
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let files: BTreeSet<_> = files.filter(|file| file.ends_with(".rle")).collect();
    assert_eq!(
        files,
        all().map(|entry| format!("{}.rle", entry.name())).collect()
    );
    for entry in all() {
        let text =
            std::fs::read_to_string(directory.join(format!("{}.rle", entry.name()))).unwrap();
        let saved = kvant_io::to_string(&entry.pattern(), Format::Rle).unwrap();
        assert!(saved.lines().eq(text.lines()), "{saved}");
        assert!(!entry.title().is_empty() && entry.description().ends_with('.'));
    }
}

#[test]
fn every_name_finds_its_own_pattern() {
    for entry in all() {
        for name in entry.names() {
            assert_eq!(find(name), Ok(entry));
            assert_eq!(find(&name.to_uppercase().replace('-', " _")), Ok(entry));
        }
    }
}

#[test]
fn a_wrong_name_gets_the_nearest() {
    let suggestion = |name| get(name).unwrap_err().suggestion();
    assert_eq!(suggestion("r-pentamino"), Some("r-pentomino"));
    assert_eq!(suggestion("acron"), Some("acorn"));
    assert_eq!(suggestion("gosper"), Some("gosper-gun"));
    assert_eq!(suggestion("quantum computer"), None);
    assert_eq!(suggestion(""), None);
    let message = get("\x1b[2Jpulsr").unwrap_err().to_string();
    assert!(!message.contains('\x1b'), "{message}");
}

#[test]
fn descriptions_of_periods_and_deaths_are_true() {
    let mut checked_count = 0;
    for entry in all() {
        let (start, text) = (entry.pattern(), entry.description());
        let parse_number = |prefix: &str| {
            let rest = text.strip_prefix(prefix)?;
            rest.split(|digit: char| !digit.is_ascii_digit())
                .next()?
                .parse::<u64>()
                .ok()
        };
        let advance = |generations: u64| {
            let mut life = Reference::new(&start).unwrap();
            life.step(generations).unwrap();
            life.to_pattern()
        };
        if let Some(cells) = parse_number("Still life of ") {
            assert!(
                start.population() == cells && advance(1).same_cells(&start),
                "{text}"
            );
        } else if let Some(period) = parse_number("Oscillator of period ") {
            assert_eq!(
                (1..=period).find(|&n| advance(n).same_cells(&start)),
                Some(period)
            );
        } else if let Some(end) = parse_number("Gone at generation ") {
            assert!(
                advance(end).is_empty() && !advance(end - 1).is_empty(),
                "{text}"
            );
        } else {
            continue;
        }
        checked_count += 1;
    }
    assert!(checked_count > 30);
}
