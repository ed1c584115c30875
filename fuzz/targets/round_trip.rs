//! Write, then read: any cells, states, position, generation and notes, in every format.

#![no_main]

use kvant_core::pattern::Text;
use kvant_core::{Coord, Count, Notes, PatternBuilder, Rule};
use kvant_io::Format;

const RULES: [&str; 6] = [
    "B3/S23",
    "B03/S23",
    "B2-a/S12",
    "345/2/4",
    "/2/256",
    "B3/S23:T301,200",
];

/// x, y, length and state.
type CellRun = (i16, i8, u8, u8);
/// The name, the author and the comments.
type Texts<'a> = (Option<&'a [u8]>, Option<&'a [u8]>, Vec<&'a [u8]>);

/// For each axis, a number and the power of two to scale it by.
type Offset = [(i8, u8); 2];

libfuzzer_sys::fuzz_target!(|input: (u8, u8, Offset, u128, Vec<CellRun>, Texts)| {
    let (rule, format, corner, generation, runs, (name, author, comments)) = input;
    let rule: Rule = RULES[usize::from(rule) % RULES.len()].parse().unwrap();
    let format = Format::ALL[usize::from(format) % Format::ALL.len()];
    let mut builder = PatternBuilder::new();
    for (x, y, length, state) in runs {
        let state = (u16::from(state) % rule.states()) as u8;
        builder
            .add_run(x.into(), y.into(), length.into(), state)
            .unwrap();
    }
    let [x, y] = corner.map(|(factor, exponent)| {
        Coord::from(Count::power_of_two(exponent.into())) * i64::from(factor)
    });
    let take_first_line =
        |text: &[u8]| Text::from(text.split(|byte| b"\r\n".contains(byte)).next().unwrap());
    let notes = Notes {
        name: name.map(take_first_line),
        author: author.map(take_first_line),
        comments: comments.iter().copied().map(take_first_line).collect(),
    };
    let pattern = (builder
        .build()
        .translated(x, y)
        .with_rule(rule)
        .cropped_to_board())
    .with_generation(kvant_core::BigUint::from(generation))
    .with_notes(notes);
    // Finding an apgcode's period runs the pattern, which is slow for all but the smallest.
    if format != Format::Apgcode || pattern.population() < 5 {
        kvant_fuzz::check_round_trip(&pattern, format);
    }

    // With their line breaks, the comments must still stay comments.
    let comments = comments.into_iter().map(Text::from).collect();
    let pattern = pattern.with_notes(Notes {
        comments,
        ..Notes::default()
    });
    let file = kvant_io::to_string(&pattern, Format::Rle).unwrap();
    let copy = kvant_io::parse(file).unwrap();
    assert_eq!(copy.with_notes(pattern.notes().clone()), pattern);
});
