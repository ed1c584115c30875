//! Files as they are saved, typed and pasted.

use crate::{
    ChunkedReader, assert_error_contains, build_r_pentomino, parse_pattern, without_anchor,
};
use kvant_core::{Bounds, Pattern};
use kvant_io::{Format, Position, Reader, apgcode, parse};

const SAMPLES: [(Format, &str); 6] = [
    (
        Format::Rle,
        "#C café\nx = 3, y = 3, rule = B3/S23\nb2o$2o$\nbo!\n",
    ),
    (Format::Macrocell, "[M2]\n#C café\n.**$**$.*$\n4 0 0 0 1\n"),
    (Format::Plaintext, "!café\n.OO\nOO\n.O\n"),
    (
        Format::Life105,
        "#Life 1.05\n#D café\n#P 0 0\n.**\n**\n.*\n",
    ),
    (
        Format::Life106,
        "#Life 1.06\n#D café\n1 0\n2 0\n0 1\n1 1\n1 2\n",
    ),
    (Format::Apgcode, "#C café\nxp1_271\n"),
];

#[test]
fn every_format_survives_every_way_of_saving_text() {
    for (format, text) in SAMPLES {
        let clean = Reader::new().parse(text).unwrap();
        assert_eq!(clean.format, format);
        assert!(
            clean.pattern.same_up_to_position(&build_r_pentomino()),
            "{format}"
        );
        assert_eq!(clean.pattern.notes().comments, ["café"]);

        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let variants: [Vec<u8>; 10] = [
            text.lines()
                .flat_map(|line| ["\u{a0}", line, "\n"])
                .collect::<String>()
                .into(),
            text.replace('\n', "\r").into(),
            text.replacen('\n', "\r", 1)
                .replacen('\n', "\r\n", 1)
                .into(),
            text.trim_end().into(),
            format!("\n \n{text}\n\n").into(),
            text.lines()
                .flat_map(|line| ["\t ", line, "\n"])
                .collect::<String>()
                .into(),
            text.replace('\n', " \n").replace("é ", "é").into(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into(),
        ];
        for variant in variants {
            for chunk_length in [1, 3, 1000] {
                let loaded = Reader::new().read_from(ChunkedReader(&variant, chunk_length));
                assert_eq!(
                    loaded.as_ref().ok(),
                    Some(&clean),
                    "{}",
                    variant.escape_ascii()
                );
            }
        }
    }
}

#[test]
fn no_break_spaces_are_whitespace_in_every_kind_of_line() {
    for text in [
        "#CXRLE Pos=1,2 Gen=3\n#N A name\nx = 1, y = 1, rule = B36/S23\no!",
        "#O An author\n#r 23/36\n#R 5 6\no!",
        "#Life 1.05\n#D A comment\n#R 23/36\n#P 1 2\n**\n",
        "#Life 1.06\n1 2\n",
        "[M2] (a program)\n#R B36/S23\n#G 5\n*$\n4 1 0 0 0\n",
    ] {
        let pasted = text.replace(' ', "\u{a0}");
        for chunk_length in [1, 1000] {
            let found = kvant_io::read_from(ChunkedReader(pasted.as_bytes(), chunk_length));
            assert_eq!(found.unwrap(), parse_pattern(text), "{text}");
        }
    }
    let notes = parse_pattern("#C 10\u{a0}km à l'est\no!").notes().clone();
    assert_eq!(notes.comments, ["10\u{a0}km à l'est"]);
}

#[test]
fn headers_as_people_type_them() {
    let high_life = build_r_pentomino().with_rule("B36/S23".parse().unwrap());
    for header in [
        "X = 3, Y = 3, RULE = B36/S23\n",
        "x=3,y=3,rule=B36/S23,\n",
        "x = 3 y = 3 Rule = B36/S23\n",
        "x\t=\t3;\ty\t=\t3;\trule\t=\tB36/S23\n",
        "x                       = 3, y = 3, rule = B36/S23\n",
        "x\u{a0}=\u{a0}3,\u{a0}y = 3, rule =\u{a0}B36/S23\u{a0}\n\u{a0}\u{a0}",
        "rule = B36/S23, y = 3, x = 3\n",
        "x = 3, y = 3,\nrule = B36/S23\n",
        "x = 3, y = 3, rule = B36 / S23\n",
        "x = 3, y = 3, rule = High Life\n",
        "x = 3, y = 3, rule = B36/S23, h = -1, v = 2\n",
        "x = 3, y = 3, rule = B36/S23 ",
        "x = 99999999999999999999999, y = 0, rule = B36/S23\n",
        "#rHighLife\n",
        "#r23/36\n",
        "#r 23/3\nx = 3, y = 3, rule = B36/S23\n",
        "x = 3, y = 3\n#r 23/36\n",
    ] {
        let pattern = parse_pattern(format!("{header}b2o$2o$bo!"));
        assert_eq!(without_anchor(pattern), high_life, "{header}");
    }
    let rule = |text: &str| {
        parse_pattern(format!("x = 1, y = 1, rule = {text}\no!"))
            .rule()
            .to_string()
    };
    assert_eq!(rule("B3/S23 :T20, 10"), "B3/S23:T20,10");
    assert_eq!(rule("B36/S23 as seen on a forum"), "B36/S23");
    assert_eq!(rule("Day & Night (symmetric)"), "B3678/S34678");
    assert_eq!(rule("B36/S23History:T9,6"), "B36/S23History:T9,6");
}

#[test]
fn formats_are_detected_without_their_signatures() {
    for (format, text) in [
        (Format::Rle, "b2o$2o$bo"),
        (Format::Rle, "bxy$2x$by!"),
        (Format::Rle, ".2A$2A$.A!"),
        (Format::Rle, "#P 0 0\nx = 3, y = 3\nb2o$2o$bo!"),
        (Format::Rle, "#Life is short\nb2o$2o$bo!"),
        (Format::Plaintext, ".oo\noo.\n.o."),
        (Format::Plaintext, "#N R\n.OO\nOO\n.O\n! 5 cells"),
        (Format::Life105, "#P 0 0\n.**\n**\n.*"),
        (Format::Life106, "1 0\n2,0\n0\t1\n+1 1\n1, 2"),
    ] {
        let loaded = Reader::new().parse(text).unwrap();
        assert_eq!(loaded.format, format, "{text}");
        assert!(loaded.pattern.same_cells(&build_r_pentomino()), "{text}");
    }
    let long = "#C A long preamble.\n".repeat(20_000) + ".OO\nOO\n.O";
    assert!(parse_pattern(long).same_cells(&build_r_pentomino()));
}

#[test]
fn ambiguous_input_is_rejected() {
    for text in [
        ".OO\n OO\n.O",
        "O O\nOOO",
        "b0o$o!",
        "x = 1, y = 1, rule = B3/S23 by you\no!",
        "#R B36/S23\nx = 3, y = 1\n3o!",
        "o$\n#r 23/36\no!",
        "[M2]\n**$**$\n4 1 1 1 1\n*$\n",
    ] {
        assert_error_contains(parse(text), "ambiguous: ");
    }
}

#[test]
fn malformed_files_name_the_cause() {
    for (text, cause) in [
        (
            "x = 3, y = 1\n3o$2",
            "line 2, column 5: the data is truncated",
        ),
        (
            "x = 3, y = 1, rules = B36/S23\n3o!",
            "the header key \"rules\"",
        ),
        ("x = 3, y = 1, rule: B36/S23\n3o!", "expected 'rule = '"),
        ("x = 3, y = 1, B36/S23\n3o!", "expected 'rule = '"),
        (
            "x = 3, y = 1\n2z$o!",
            "line 2, column 2: unexpected character 'z'",
        ),
        ("x = 3, y = 1\n3o\x1b!", "'\\u{1b}'"),
        ("x = 1, y = 1, rule = /2/256\nyP!", "state 256 is above"),
        (
            "x = 1, y = 1, rule = LifeHistory\nG!",
            "state 7 does not exist",
        ),
        (
            "x = 1, y = 1, rule = W31\no!",
            "line 1, column 22: the Wolfram rule number",
        ),
        (
            "#CXRLE Pos=1\no!",
            "line 1, column 12: expected two integers",
        ),
        ("#CXRLE Gen=-1\no!", "a whole number as the generation"),
        ("#Life 1.06\n0 0 1", "expected two integers"),
        ("#Life 1.06\n0 9223372036854775807", "out of range"),
        ("#Life 1.06\n0 99999999999999999999", "out of range"),
        ("#Life 1.05\n#P 4611686018427387903 0\n**", "out of range"),
        ("[M2]\n$$$$$$$$*$", "more than 8 rows"),
        (
            "[M2]\n*$\n5 1 0 0 0",
            "node 1 has level 3, and a child of this node needs level 4",
        ),
        (
            "[M2]\n*$\n4 1 0 0",
            "line 3, column 8: expected five numbers",
        ),
        ("[M2]\n1 0 2 0 0", "state 2 does not exist"),
        ("xs5_33", "states 5 cells and encodes 4"),
        ("xq4_15y", "expected one of 0-9 and a-z"),
        ("xs4_33\nxs4_33", "one apgcode"),
        ("-- A script", "the Lua script format is not supported"),
        (
            "Some words about gliders",
            "not a recognised pattern format",
        ),
        (" \r\n\t", "empty input"),
    ] {
        assert_error_contains(parse(text), cause);
    }
}

#[test]
fn positions_are_right_far_into_a_file() {
    let text = format!("{}{}?", "bo2b3o$\r\n".repeat(50_000), "bo".repeat(100_000));
    let position = parse(text).unwrap_err().position();
    assert_eq!(
        position,
        Some(Position {
            line: 50_001,
            column: 200_001
        })
    );
    let text = format!("[M2]\n{}*?$", ".*$**$\n4 1 0 0 1\n".repeat(20_000));
    let position = parse(text).unwrap_err().position();
    assert_eq!(
        position,
        Some(Position {
            line: 40_002,
            column: 2
        })
    );
}

#[test]
fn a_damaged_gzip_stream_is_rejected_wherever_it_ends() {
    let mut file = Vec::new();
    let writer = kvant_io::Writer::new(Format::Rle).with_gzip(true);
    writer.write_to(&mut file, &build_r_pentomino()).unwrap();
    for length in 2..file.len() {
        assert_error_contains(parse(&file[..length]), "truncated");
    }
    let checksum = file.len() - 8;
    file[checksum] ^= 1;
    assert_error_contains(parse(file), "corrupt");
}

#[test]
fn the_callers_rule_replaces_one_that_is_unsupported_or_too_small() {
    let reader = Reader::new().with_rule("B36/S23:T10,10".parse().unwrap());
    for rule in ["B3/S23", "Unknown", "B3/S23:T2,2", "LifeHistory"] {
        let loaded = reader
            .parse(format!("x = 3, y = 3, rule = {rule}\n.2A$2A$.A!"))
            .unwrap();
        assert_eq!(loaded.pattern.rule().to_string(), "B36/S23:T10,10");
        assert!(
            loaded
                .pattern
                .same_cells(&build_r_pentomino().translated(-1, -1)),
            "{rule}"
        );
    }
    let marked = reader
        .parse("x = 3, y = 1, rule = LifeHistory\nBCD!")
        .unwrap();
    assert_error_contains(
        reader.parse("#r LifeHistory\nF!"),
        "state 6 has no two-state equivalent",
    );
    assert_eq!(marked.pattern.population(), 1);
    assert_eq!(marked.reduced_from.as_deref(), Some("LifeHistory"));
    assert_error_contains(
        reader.parse("x = 1, y = 1, rule = WireWorld\nC!"),
        "state 3",
    );
}

#[test]
fn only_patterns_without_a_position_are_moved_onto_a_board() {
    let corner = |text: &str| {
        let Bounds { x, y, .. } = parse_pattern(text)
            .with_rule("B3/S23:T20,10".parse().unwrap())
            .bounds()
            .unwrap();
        (x.to_i64().unwrap(), y.to_i64().unwrap())
    };
    assert_eq!(corner("x = 5, y = 2\n5o$o!"), (-2, -1));
    assert_eq!(corner("x = 21, y = 2\n5o$o!"), (-10, -5));
    assert_eq!(corner("5o$o!"), (-10, -5));
    assert_eq!(corner("OOOOO\nO"), (-2, -1));
    assert_eq!(corner("xs4_33"), (-1, -1));
    assert_eq!(corner("#CXRLE Pos=1,2\nx = 5, y = 2\n5o$o!"), (1, 2));
    assert_eq!(
        corner("#N Late\n#CXRLE Pos=1,2\nx = 5, y = 2\n5o$o!"),
        (-2, -1)
    );
    assert_eq!(corner("#Life 1.06\n3 4"), (3, 4));
}

#[test]
fn cropping_happens_only_on_request() {
    let text = "x = 0, y = 0, rule = B3/S23:P2,2\n3o!";
    assert_error_contains(parse(text), "does not fit");
    let cropped = Reader::new().with_cropping(true).parse(text).unwrap();
    assert_eq!(cropped.pattern.population(), 2);
}

#[test]
fn a_macrocell_root_may_be_a_leaf_or_the_last_frame() {
    let cell = |x, y| Pattern::from_cells([(x, y)]).unwrap();
    assert!(parse_pattern("[M2]\n*$").same_cells(&cell(-4, -3)));
    assert!(parse_pattern("[M2]\n1 0 0 0 1").same_cells(&cell(0, 1)));
    assert!(
        parse_pattern("[M2]\n#FRAMES 2 0 2^0\n*$\n4 1 0 0 0\n#FRAME 0 2\n.*$")
            .same_cells(&cell(-3, -3))
    );
}

#[test]
fn apgcode_bodies_use_the_shortest_gaps() {
    let pulsar = "co9nas0san9oczgoldlo0oldlogz1047210127401";
    for body in [
        "0",
        "153",
        "1w1x1y01yz1yz01yzyzw1",
        "1zz1",
        "g8o653z11",
        pulsar,
    ] {
        let cells = apgcode::decode(&format!("xp2_{body}")).unwrap();
        assert_eq!(apgcode::body(&cells.translated(-7, 3)).unwrap(), body);
    }
    assert!(apgcode::is_code("xs4_33") && apgcode::is_code("zz_LINEAR"));
    assert!(!apgcode::is_code("xs4_33.rle") && !apgcode::is_code("x-pentomino"));
    assert_error_contains(apgcode::decode("3o!"), "expected an apgcode");
}
