//! Saving keeps everything, or says why it cannot.

use crate::{assert_error_contains, build_r_pentomino, parse_pattern, without_anchor};
use kvant_core::strategies::{bounded, pattern, rule, seeded, strip};
use kvant_core::{Coord, Count, Engine, Notes, Pattern, Rule, Topology};
use kvant_io::{Detail, ErrorKind, Format, Reader, Writer, to_string};
use proptest::prelude::*;
use std::assert_matches;

pub(crate) fn any_rule() -> impl Strategy<Value = Rule> {
    let board = prop_oneof![3 => Just(Topology::PLANE), 2 => bounded((1..90u64, 1..90u64)), 1 => strip(1..90u64)];
    let rule = (rule(), board).prop_map(|(rule, board)| rule.with_topology(board));
    prop_oneof![1 => Just(Rule::LIFE), 2 => rule]
}

/// Comments that would be cells, rules or other notes if they were not escaped.
pub(crate) fn build_adversarial_notes() -> Notes {
    let comments = [
        "3o$! x = 9",
        "Name: not it",
        "  author: nor this",
        "",
        " XRLE Pos=1,1 ",
        "#R B1/S",
        "R 1 1",
    ];
    Notes {
        name: Some("Author: <me>!".into()),
        author: Some(b"Andr\xe9".into()),
        comments: comments.map(Into::into).into(),
    }
}

fn write_bytes(pattern: &Pattern, format: Format) -> kvant_io::Result<Vec<u8>> {
    let mut file = Vec::new();
    kvant_io::write_to(&mut file, pattern, format).map(|()| file)
}

/// What reading a saved pattern should give.
pub(crate) fn apply_omissions(pattern: &Pattern, format: Format) -> Pattern {
    let omit = |pattern: Pattern, detail| match detail {
        Detail::Position => pattern.at_origin(),
        Detail::Generation => pattern.with_generation(0),
        _ => pattern.with_notes(Notes::default()),
    };
    format
        .omissions(pattern)
        .into_iter()
        .fold(pattern.clone(), omit)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_format_keeps_the_pattern_or_names_one_that_does(pattern in pattern(any_rule(), 140), has_notes: bool) {
        let pattern = if has_notes { pattern.with_notes(build_adversarial_notes()) } else { pattern };
        for format in Format::ALL.into_iter().filter(|&format| format != Format::Apgcode) {
            match write_bytes(&pattern, format) {
                Ok(file) => {
                    let loaded = Reader::new().parse(file).unwrap();
                    prop_assert_eq!((loaded.format, without_anchor(loaded.pattern)), (format, apply_omissions(&pattern, format)));
                }
                Err(error) => {
                    prop_assert!(*pattern.rule() != Rule::LIFE && !matches!(format, Format::Rle | Format::Macrocell));
                    let names_rle = matches!(error.kind(), ErrorKind::CannotHold { instead: Format::Rle, .. });
                    prop_assert!(names_rle, "{error}");
                }
            }
        }
    }
}

#[test]
fn each_format_looks_as_it_should() {
    let notes = Notes {
        name: Some("Glider".into()),
        author: None,
        comments: vec!["Small.".into()],
    };
    let glider = parse_pattern("3o$2bo$bo!")
        .translated(-1, 2)
        .with_generation(7)
        .with_notes(notes);
    let texts = [
        "#CXRLE Pos=-1,2 Gen=7\n#N Glider\n#C Small.\nx = 3, y = 3, rule = B3/S23\n3o$2bo$bo!\n",
        "[M2] (kvant) terminated by #END\n#R B3/S23\n#G 7\n#N Glider\n#C Small.\n$.......*$\n$**$.*$*$\n4 0 1 0 0\n4 2 0 0 0\n5 0 3 0 0\n5 4 0 0 0\n6 0 0 5 6\n#END 7 nodes\n",
        "!Name: Glider\n!Small.\nOOO\n..O\n.O.\n",
        "#Life 1.05\n#D Name: Glider\n#D Small.\n#N\n#P -1 2\n***\n..*\n.*\n",
        "#Life 1.06\n#D Name: Glider\n#D Small.\n-1 2\n0 2\n1 2\n1 3\n0 4\n",
        "xq4_153\n",
    ];
    for (format, text) in Format::ALL.into_iter().zip(texts) {
        assert_eq!(to_string(&glider, format).unwrap(), text);
        assert_eq!(format.to_string().parse(), Ok(format));
    }
    let all = [Detail::Position, Detail::Generation, Detail::Notes];
    assert_eq!(Format::Apgcode.omissions(&glider), all);
}

#[test]
fn an_empty_pattern_is_saved_in_every_format() {
    for format in Format::ALL {
        assert_eq!(
            parse_pattern(write_bytes(&Pattern::new(), format).unwrap()),
            Pattern::new()
        );
    }
}

#[test]
fn line_breaks_and_long_lines_stay_in_the_comments() {
    let long = "é".repeat(30_000);
    let notes = Notes {
        name: Some("one\n3o!".into()),
        author: None,
        comments: vec!["OOO\r\n***\r9 9\n".into(), format!("o{long}").into()],
    };
    for format in Format::ALL
        .into_iter()
        .filter(|&format| format != Format::Apgcode)
    {
        let file = write_bytes(&build_r_pentomino().with_notes(notes.clone()), format).unwrap();
        let text = String::from_utf8(file).unwrap();
        assert!(text.lines().all(|line| line.len() < 10_000));
        let copy = parse_pattern(text);
        assert!(copy.same_cells(&build_r_pentomino()), "{format}");
        let (short, pieces) = copy.notes().comments.split_at(5);
        assert_eq!(short, ["3o!", "OOO", "***", "9 9", ""]);
        assert_eq!(
            pieces.iter().map(ToString::to_string).collect::<String>(),
            format!("o{long}")
        );
    }
}

#[test]
fn what_would_change_the_result_is_rejected() {
    let odd_b0 = "#CXRLE Gen=1\nx = 0, y = 0, rule = B03/S23\no!";
    for (text, format, cause) in [
        (
            "#r B36/S23\n3o!",
            Format::Plaintext,
            "plaintext cannot hold the rule B36/S23; use RLE (.rle)",
        ),
        (
            "#r B3/S23:T9,9\n3o!",
            Format::Life106,
            "the rule B3/S23:T9,9",
        ),
        ("#r B36/S23\n3o!", Format::Apgcode, "the rule B36/S23"),
        ("#r /2/3\nAB!", Format::Life105, "cells in state 2"),
        (odd_b0, Format::Life105, "an odd generation"),
        (
            "#CXRLE Pos=9999999999999999999,0\no!",
            Format::Life106,
            "2^62",
        ),
        (
            "o1000000000$1000000000bo!",
            Format::Plaintext,
            "2 cells across 1000000001x1000000001",
        ),
        ("4o!", Format::Apgcode, "does not repeat"),
        ("o!", Format::Apgcode, "does not repeat"),
    ] {
        assert_error_contains(write_bytes(&parse_pattern(text), format), cause);
    }
    let off_board = build_r_pentomino().with_rule("B3/S23:T2,2".parse().unwrap());
    assert_error_contains(write_bytes(&off_board, Format::Rle), "does not fit");
}

#[test]
fn apgcodes_get_their_prefix() {
    for code in [
        "xs4_33",
        "xs12_g8o653z11",
        "xp2_7",
        "xp15_4r4z4r4",
        "xq4_27deee6",
    ] {
        assert_eq!(
            to_string(&parse_pattern(code), Format::Apgcode)
                .unwrap()
                .trim(),
            code
        );
    }
}

#[test]
fn a_pattern_past_the_period_search_limit_is_rejected_as_an_apgcode_without_running_it() {
    let square = Pattern::filled(kvant_core::Rect::new(0, 0, 1000, 1000), 1);
    assert_error_contains(
        write_bytes(&square, Format::Apgcode),
        "1000000 cells across 1000x1000",
    );
}

#[test]
fn positions_and_generations_of_any_size_are_kept() {
    let far: Coord = "10^100".parse().unwrap();
    let alone = build_r_pentomino()
        .translated(-far.clone(), &far)
        .with_generation(far.distance(&Coord::ZERO));
    assert_eq!(
        parse_pattern(write_bytes(&alone, Format::Rle).unwrap()),
        alone
    );
    let pair = &alone | &build_r_pentomino();
    assert_eq!(
        parse_pattern(write_bytes(&pair, Format::Macrocell).unwrap()),
        pair
    );
    assert_error_contains(write_bytes(&pair, Format::Rle), "use macrocell (.mc)");

    let edge = kvant_core::COORD_LIMIT;
    let widest = Pattern::from_cells([(0, 0), (edge, edge)]).unwrap();
    for format in [
        Format::Rle,
        Format::Macrocell,
        Format::Life105,
        Format::Life106,
    ] {
        assert_eq!(
            parse_pattern(write_bytes(&widest, format).unwrap()),
            widest,
            "{format}"
        );
    }
}

#[test]
fn cells_adjacent_to_the_edges_of_a_macrocell_root_are_kept() {
    for at in [-65, -64, -63, -33, -32, -31, 31, 32, 33, 63, 64, 65] {
        for cell in [(at, 0), (0, at)] {
            let cell = Pattern::from_cells([cell]).unwrap();
            assert_eq!(
                parse_pattern(write_bytes(&cell, Format::Macrocell).unwrap()),
                cell
            );
        }
    }
}

#[test]
fn the_name_of_a_file_gives_its_format() {
    let directory = tempfile::tempdir().unwrap();
    for (name, format, gzipped) in [
        ("a.rle", Format::Rle, false),
        ("a", Format::Rle, false),
        ("a.gz", Format::Rle, true),
        ("a.b.MC.GZ", Format::Macrocell, true),
        ("a.cells", Format::Plaintext, false),
        ("a.lif.gz", Format::Life105, true),
        ("a.life106", Format::Life106, false),
    ] {
        kvant_io::write(directory.path().join(name), &build_r_pentomino()).unwrap();
        let loaded = Reader::new().read(directory.path().join(name)).unwrap();
        assert_eq!(
            (
                loaded.format,
                loaded.gzipped,
                without_anchor(loaded.pattern)
            ),
            (format, gzipped, build_r_pentomino())
        );
    }
    assert_error_contains(Writer::for_path("a.png"), "a.png: the name gives no format");
}

#[test]
fn a_stream_that_fails_is_an_error() {
    for format in Format::ALL {
        for gzip in [false, true] {
            let full: &mut [u8] = &mut [0; 4];
            let error = Writer::new(format)
                .with_gzip(gzip)
                .write_to(full, &parse_pattern("2o$2o!"));
            assert_matches!(error.unwrap_err().kind(), ErrorKind::Io(_));
        }
    }
}

#[test]
fn the_gosper_gun_is_saved_and_resumed_beyond_a_googol() {
    let gun = parse_pattern(
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$\
         11bo3bo$12b2o!",
    );
    let googol: Count = "10^100".parse().unwrap();
    let late = [10, 20].into_iter().fold(gun, |pattern, googols| {
        let mut life = kvant_hashlife::HashLife::new(&pattern).unwrap();
        life.step(&googol * googols).unwrap();
        let file = write_bytes(&life.to_pattern(), Format::Macrocell).unwrap();
        assert!(file.len() < 1_000_000);
        parse_pattern(file)
    });
    assert_eq!(
        (late.generation(), late.population()),
        (&(&googol * 30), &googol * 5 + 36)
    );
}
