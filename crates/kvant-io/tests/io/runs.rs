//! The paths that take a word at a time, against code that takes a cell at a time.

use crate::{ChunkedReader, parse_pattern};
use kvant_core::strategies::{pattern, rule, seeded};
use kvant_core::{Pattern, Rule};
use kvant_io::Format;
use proptest::prelude::*;

/// RLE's runs, found cell by cell, without line breaks.
fn naive_rle(pattern: &Pattern) -> String {
    let symbol = |state: u8| match (state, pattern.rule().states()) {
        (_, 2) => ["b", "o"][usize::from(state)].to_string(),
        (0, _) => ".".into(),
        _ => {
            let capitals =
                |prefix: String| ('A'..='X').map(move |capital| format!("{prefix}{capital}"));
            let prefixes = [String::new()]
                .into_iter()
                .chain(('p'..='y').map(String::from));
            prefixes
                .flat_map(capitals)
                .nth(usize::from(state) - 1)
                .unwrap()
        }
    };
    let mut symbols = Vec::new();
    let (mut column, mut row) = (0, 0);
    for (x, y, state) in pattern.at_origin().cells().unwrap().with_states() {
        symbols.extend((row..y).map(|_| "$".to_string()));
        symbols.extend((if y > row { 0 } else { column }..x).map(|_| symbol(0)));
        symbols.push(symbol(state));
        (column, row) = (x + 1, y);
    }
    let run = |run: &[String]| match run.len() {
        1 => run[0].clone(),
        count => format!("{count}{}", run[0]),
    };
    symbols.chunk_by(String::eq).map(run).collect::<String>() + "!"
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_runs_are_read_whatever_the_wrapping(
        runs in prop::collection::vec((prop_oneof![30 => 1..10i64, 1 => 10..200i64], 0..40u8), 0..1500),
        width in 1..100usize,
        chunk_length in 1..3000u64,
    ) {
        let (mut text, mut cells, mut x, mut y) = (String::new(), Vec::new(), 0, 0);
        for (count, kind) in runs {
            let symbol = if kind == 0 { '$' } else { ['b', 'o', '.', 'A'][usize::from(kind % 4)] };
            if count > 1 || kind == 39 {
                text += &count.to_string();
            }
            text.push(symbol);
            if kind % 2 == 1 {
                cells.extend((x..x + count).map(|x| (x, y)));
            }
            (x, y) = if symbol == '$' { (0, y + count) } else { (x + count, y) };
        }
        let lines: Vec<_> = text.as_bytes().chunks(width).collect();
        let file = [b"x = 0, y = 0\n", &*lines.join(&b"\r\n"[..]), b"\n"].concat();
        let found = kvant_io::read_from(ChunkedReader(&file, chunk_length)).unwrap();
        prop_assert!(found.same_cells(&Pattern::from_cells(cells).unwrap()));
    }

    #[test]
    fn written_runs_are_the_longest_and_lines_are_full(soup in pattern(rule(), 150), solid in 0..200u64) {
        let bar = Pattern::from_cells((0..solid as i64).map(|x| (x - 70, 3))).unwrap();
        let pattern = &soup | &bar;
        let text = kvant_io::to_string(&pattern, Format::Rle).unwrap();
        let lines: Vec<_> = text.lines().skip_while(|line| !line.starts_with("x =")).skip(1).collect();
        prop_assert_eq!(lines.concat(), naive_rle(&pattern));
        for line in &lines[..lines.len() - 1] {
            prop_assert!((60..=70).contains(&line.len()), "{line}");
            prop_assert!(line.ends_with(|last| matches!(last, 'b' | 'o' | '.' | '$' | 'A'..='X')), "{line}");
        }
    }

    #[test]
    fn any_states_and_counts_are_read_or_rejected_alike_on_both_paths(
        rule in prop::sample::select(&["Life", "/2/4", "/2/256", "LifeHistory"]),
        runs in "(([1-9][0-9]?)?[b.oA$]|[1-9]?p?[A-G]|[0-9]{1,10}[b.$]|\n){0,30}",
    ) {
        // After the bytes that format detection buffers, the second read gets one byte at a time.
        let file = format!("x = 0, y = 0, rule = {rule}\n{}{runs}!", "\n".repeat(3000));
        let read = |chunk_length| kvant_io::read_from(ChunkedReader(file.as_bytes(), chunk_length)).map_err(|error| error.to_string());
        prop_assert_eq!(read(u64::MAX), read(1));
    }

    #[test]
    fn coordinates_of_any_length_are_read(digits in prop::collection::vec(("-?[0-9]{1,12}", "-?[0-9]{1,12}"), 0..20)) {
        let lines: String = digits.iter().map(|(x, y)| format!("{x} {y}\n")).collect();
        let cells = digits.iter().map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()));
        prop_assert_eq!(parse_pattern(format!("#Life 1.06\n{lines}")), Pattern::from_cells(cells).unwrap());
    }

    #[test]
    fn any_macrocell_leaf_is_read_or_rejected_alike_on_both_paths(leaf in "[.*$]([.*]{0,8}\\$){0,8}[.*$&,/\"n]{0,2}") {
        // A leaf near the end of the file is read a byte at a time, and any other a row at a time.
        let read = |padding| kvant_io::parse(format!("[M2]\n{leaf}\n{}", "\n".repeat(padding)));
        prop_assert_eq!(read(200).map_err(|error| error.to_string()), read(0).map_err(|error| error.to_string()));
    }

    #[test]
    fn equal_nodes_are_written_once(soup in pattern(Just(Rule::LIFE), 100)) {
        let twice = &soup | &soup.translated(1024, 8);
        let text = kvant_io::to_string(&twice, Format::Macrocell).unwrap();
        let lines: std::collections::HashSet<_> = text.lines().collect();
        prop_assert_eq!(lines.len(), text.lines().count());
        prop_assert_eq!(parse_pattern(text), twice);
    }
}
