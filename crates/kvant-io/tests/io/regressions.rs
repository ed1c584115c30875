//! The files in `regressions/`, each of which once gave a wrong result or a wrong error, and
//! variations of them.

use crate::{
    ChunkedReader, advance_pattern, assert_error_contains, build_r_pentomino, parse_pattern,
    read_fixture,
};
use kvant_core::Pattern;
use kvant_io::{Format, Reader, Warning, Writer, apgcode, parse, to_string};
use std::assert_matches;
use std::error::Error;

fn read_regression(name: &str) -> Pattern {
    let loaded = read_fixture("regressions", name);
    loaded.unwrap_or_else(|error| panic!("{error}")).pattern
}

#[test]
fn incomplete_and_contradictory_files_are_rejected() {
    for (name, cause) in [
        ("rle-truncated-in-runs.rle", "cover 9x5 of the header's 9x6"),
        (
            "rle-header-without-runs.rle",
            "cover 0x0 of the header's 40x40",
        ),
        (
            "rle-comment-header-runs-on-one-line.rle",
            "every line is a comment",
        ),
        ("picture-hash-cells.txt", "'#' for live cells"),
        (
            "mc-truncated-unreachable-nodes.mc",
            "node 2 is not reachable",
        ),
        (
            "life105-n-after-r.lif",
            "line 3, column 1: '#N' selects Life",
        ),
    ] {
        assert_error_contains(read_fixture("regressions", name), cause);
    }
    for (text, cause) in [
        ("!only a comment\n", "every line is a comment"),
        ("!Name: cut sh", "every line is a comment"),
        ("##.\n#.#\n...\n", "'#' may be meant as a live cell"),
        (
            "#Life 1.05\n#P 0 0\n##\n##\n",
            "'#' may be meant as a live cell",
        ),
        ("!\n.1.\n", "unexpected character '1'"),
        ("!\nOO\n3k@!\nOO\n", "dblife offset"),
        ("#P 0 0\n#I gun 5 5\n**\n", "Xlife"),
        ("x = 3, y = 1, rul = Seeds\n3o!", "the header key \"rul\""),
        (
            "x = 3, y = 1, game = B36/S23\n3o!",
            "the header key \"game\"",
        ),
    ] {
        assert_error_contains(parse(text), cause);
    }
}

#[test]
fn files_of_other_programs_are_read() {
    for name in [
        "rle-negative-header-size.rle",
        "rle-header-missing-height.rle",
        "life106-dos-end-of-file.lif",
        "xlife-hash-r-with-picture.lif",
        "mc-m1-signature.mc",
        "dblife-offset-line.rle",
    ] {
        let population = advance_pattern(&read_regression(name), 20).population();
        assert_eq!(population, 32, "{name}");
    }
    let glider = parse_pattern("bo$2bo$3o!");
    assert!(read_regression("dblife-run-counts.l").same_cells(&glider));
    assert_eq!(
        read_regression("gzip-trailing-zeros.rle.gz").population(),
        5
    );
    for text in [
        "x = , y = \nb2o$2o$bo!",
        "x = 3, color = dark red, y = 3, skip_count = 10, rule = Life\nb2o$2o$bo!",
        "x = 3, y = 3, fps = 2.5 b2o$2o$bo!",
        "x = 3, y = 3\nb2o$2o$bo\n",
        "-1k1h@!\n.2O\n2O\n.O\n",
        "#R\n1 0\n2 0\n0 1\n1 1\n1 2\n",
        "#Life 1.05\n#R 23/3\n#N\n.**\n**\n.*\n",
        "########\n.OO\nOO\n.O\n",
    ] {
        let pattern = parse_pattern(text).with_notes(Default::default());
        assert!(pattern.same_cells(&build_r_pentomino()), "{text}");
        assert_eq!(pattern.rule(), &kvant_core::Rule::LIFE, "{text}");
    }
}

#[test]
fn only_a_final_dos_end_of_file_is_dropped() {
    for chunk_length in [1, 2, 1000] {
        let read = |text: &str| kvant_io::read_from(ChunkedReader(text.as_bytes(), chunk_length));
        for trailer in ["\x1a", "\r\n\x1a\x1a\0\0", "\n\x1a\r\n"] {
            assert_eq!(
                read(&format!("3o!{trailer}")).unwrap(),
                parse_pattern("3o!")
            );
        }
        assert_eq!(read("#C a\x1a\n3o!").unwrap().notes().comments, ["a\x1a"]);
        assert_error_contains(read("3o$\x1a3o!"), "unexpected character");
    }
}

#[test]
fn lifelib_state_numbers_are_converted_in_both_directions() {
    let pattern = read_regression("mc-lifelib-state-numbering.mc");
    assert!(to_string(&pattern, Format::Rle).unwrap().contains("AG$AG!"));
    let unlabeled = parse_pattern("[M2] (lifelib ll2.0)\n#R /2/256\n1 1 1014 2 0");
    assert!(
        to_string(&unlabeled, Format::Rle)
            .unwrap()
            .contains("AB$yO!")
    );
    assert_error_contains(
        parse("[M2]\n#CLL state-numbering lifelib\n#R /2/3\n1 6 0 0 0"),
        "6 is not lifelib's number for a state of a rule with 3 states",
    );

    let pattern = read_regression("write-mc-generations-for-lifelib.rle");
    let text = to_string(&pattern, Format::Macrocell).unwrap();
    assert!(text.contains("\n#CLL state-numbering golly\n"));
    assert!(parse_pattern(text).same_cells(&pattern));
}

#[test]
fn generations_apgcodes_are_written_and_read() {
    let rule = "345/2/30".parse().unwrap();
    let cells = (0..87).map(|index| (index % 7 * 6, index / 7, index as u8 % 30));
    let pattern = Pattern::from_states(cells).unwrap().with_rule(rule);
    let code = format!("xp2_{}", apgcode::layered_body(&pattern).unwrap());
    let decoded = apgcode::decode_with_rule(&code, pattern.rule()).unwrap();
    assert!(decoded.same_up_to_position(&pattern));
    let loaded = Reader::new().with_rule(pattern.rule().clone()).parse(&code);
    assert_eq!(loaded.unwrap().pattern, decoded);
    assert_error_contains(parse(code), "specify its rule");
}

#[test]
fn life105_rules_are_written_as_survival_and_birth() {
    let pattern = read_regression("write-life105-rule.rle");
    for (rule, expected) in [
        ("B36/S23", "23/36"),
        ("B2/S", "/2"),
        ("B/S", "/"),
        ("B2/S34H:T9,9", "34/2H:T9,9"),
        ("B2-a/S12", "B2-a/S12"),
    ] {
        let pattern = pattern.clone().with_rule(rule.parse().unwrap());
        let text = to_string(&pattern, Format::Life105).unwrap();
        assert!(text.contains(&format!("\n#R {expected}\n")), "{text}");
        assert_eq!(parse_pattern(text).rule(), pattern.rule());
    }
}

#[test]
fn files_that_golly_misreads_have_a_warning() {
    let find_warnings = |pattern: &Pattern, format| Writer::new(format).warnings(pattern);
    let wide = read_regression("write-cells-wider-than-20000.rle");
    let strobing = read_regression("write-mc-b0-alternating.rle");
    let distant = build_r_pentomino().translated(1i64 << 31, 0);
    assert_eq!(
        find_warnings(&wide, Format::Plaintext),
        [Warning::RowTooLongForGolly(20_009.into())]
    );
    assert_matches!(
        find_warnings(&strobing, Format::Macrocell)[..],
        [Warning::MacrocellRuleUnsupportedByGolly(_)]
    );
    assert_eq!(
        find_warnings(&distant, Format::Rle),
        [Warning::CoordinateTooLargeForGolly(33)]
    );
    assert_eq!(find_warnings(&wide, Format::Rle), []);
    assert_eq!(find_warnings(&strobing, Format::Rle), []);
    assert_eq!(find_warnings(&distant, Format::Macrocell), []);
}

#[test]
fn a_klein_bottle_shift_is_reduced_modulo_the_size() {
    let pattern = advance_pattern(&read_regression("grid-klein-shift-equals-width.rle"), 1);
    assert!(
        to_string(&pattern, Format::Rle)
            .unwrap()
            .contains("o$o4$3bo!")
    );
}

#[test]
fn the_source_of_an_error_is_the_system_error() {
    let error = read_fixture("regressions", "absent.rle").unwrap_err();
    let source = error.source().unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(source.unwrap().kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn marker_states_survive_loading_and_saving() {
    let pattern = read_regression("lifehistory-markers.rle");
    assert!(
        to_string(&pattern, Format::Rle)
            .unwrap()
            .contains("ABCDE$2B3D!")
    );
    let copy = parse_pattern(to_string(&pattern, Format::Macrocell).unwrap());
    assert!(copy.same_cells(&pattern) && copy.rule() == pattern.rule());
    assert_error_contains(to_string(&pattern, Format::Life105), "cells in state 5");
    assert_error_contains(
        to_string(&pattern, Format::Plaintext),
        "the rule LifeHistory",
    );

    let lifelib =
        "[M2]\n#CLL state-numbering lifelib\n#R LifeHistory\n1 3 2 11 10\n1 15 0 0 0\n2 1 2 0 0";
    assert!(
        to_string(&parse_pattern(lifelib), Format::Rle)
            .unwrap()
            .contains("ABE$CD!")
    );
}

#[test]
fn a_pattern_beyond_64_bit_coordinates_has_an_apgcode() {
    let distance = kvant_core::Coord::from(kvant_core::Count::power_of_two(100));
    let glider = parse_pattern("xq4_153").translated(distance, 0);
    let code = to_string(&glider, Format::Apgcode).unwrap();
    assert_eq!(code.trim(), "xq4_153");
}
