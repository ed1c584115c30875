//! `Pattern`'s text form, canonical form and `advanced`.

use kvant::io::{self, Format};
use kvant::prelude::*;
use kvant_core::strategies::{pattern, rule, seeded, soup};
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_text_form_agrees_with_the_file_reader_and_writer(original in pattern(rule(), 90)) {
        let text = original.to_string();
        prop_assert_eq!(&text.parse::<Pattern>()?, &original);
        prop_assert_eq!(&io::parse(&text)?, &original);
        let file = io::to_string(&original, Format::Rle)?;
        prop_assert_eq!(file.parse::<Pattern>()?, io::parse(&file)?);
    }

    #[test]
    fn canonical_forms_are_equal_exactly_for_symmetric_patterns(
        (width, height) in prop_oneof![(1..4u64, 1..4u64), (1..70u64, 1..70u64), (60..200u64, 1..200u64)],
        rule in prop::sample::select(&["B3/S23", "345/2/5"][..]),
        seeds: [u64; 2],
        symmetry in prop::sample::select(&Symmetry::ALL[..]),
        (dx, dy) in (-99..99i64, -99..99i64),
    ) {
        let rule = rule.parse()?;
        let [first, second] = seeds.map(|seed| soup(&rule, Rect::new(dy, dx, width, height), 0.5, seed));
        // Rebuilding from cells changes how the pattern is stored.
        let moved = Pattern::from_states(first.transformed(symmetry).translated(dx, dy).cells()?.with_states())?;
        prop_assert_eq!(first.canonical_form(), moved.canonical_form());
        prop_assert!(first.canonicalized().same_cells(&moved.canonicalized()));
        prop_assert!(first.canonicalized().same_up_to_symmetry(&first));
        prop_assert_eq!(first.canonical_form() == second.canonical_form(), first.same_up_to_symmetry(&second));
    }
}

#[test]
fn the_text_form_keeps_notes_and_all_256_states() {
    let gun = kvant::patterns::get("gosper-gun")
        .unwrap()
        .advanced(30)
        .unwrap();
    assert_eq!(
        (gun.population(), gun.notes().name.is_some()),
        (41.into(), true)
    );
    let states = Pattern::from_states((0..=255).map(|state| (state.into(), 0, state))).unwrap();
    for original in [gun, states.with_rule("345/2/256".parse().unwrap())] {
        assert_eq!(original.to_string().parse(), Ok(original.clone()));
        assert_eq!(io::parse(original.to_string()).unwrap(), original);
    }
}

#[test]
fn invalid_text_is_rejected_with_its_line_and_cause() {
    for (text, message) in [
        ("bo$2bo$3o", "line 1: the text ends before the final '!'"),
        ("x = 1, y = 1\nbz!", "line 2: unexpected character 'z'"),
        ("x = wide, y = 1\no!", "\"x = wide\""),
        ("#r 23/36\no!", "the tag \"#r\""),
        ("99999999999999999999o!", "exceeds 2^63 - 1"),
        ("o0bo!", "a run count of 0"),
        ("yX!", "state 264"),
        ("B!", "state 2"),
    ] {
        let error = text.parse::<Pattern>().unwrap_err().to_string();
        assert!(error.contains(message), "{text:?}: {error}");
    }
}

#[test]
fn a_pattern_too_large_for_rle_displays_a_summary() {
    let text = Pattern::filled(Rect::new(0, 0, 1 << 30, 1 << 30), 1).to_string();
    assert!(text.contains("1152921504606846976 cells"), "{text}");
    assert!(text.parse::<Pattern>().is_err());
}
