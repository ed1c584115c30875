use kvant_core::rule::{Flaw, Surroundings, Table};
use kvant_core::strategies::{rule, seeded};
use kvant_core::{Rule, RuleError};
use proptest::prelude::*;

const LIFE_AS_MAP: &str =
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

fn parse_rule(text: &str) -> Rule {
    text.parse()
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn every_spelling_has_one_canonical_form() {
    let groups: &[(&str, &[&str])] = &[
        (
            "B3/S23",
            &[
                "b3s23",
                "S23/B3",
                "s23b3",
                "23/3",
                "B3/23",
                "3/S23",
                "B33/S32",
                " B3 / S23 ",
                "B3_S23",
            ],
        ),
        (
            "B3/S23",
            &[
                "Life",
                "conway's life",
                "23/3/2",
                "B3/S23:T0,0",
                "B3/S23:",
                LIFE_AS_MAP,
            ],
        ),
        ("B2/S", &["/2", "B2", "b2s", "Seeds"]),
        ("B/S23", &["S23", "23/", "bs23"]),
        (
            "B3678/S34678",
            &["Day & Night", "day-and-night", "DayNight"],
        ),
        ("B2/S34H", &["b2s34h", "34/2H"]),
        ("B2/S013V", &["013/2v"]),
        (
            "B2ci3-q4z/S2-i34q",
            &["b2ic3-q4zs2-i34q", "B2CI3aceijknry4z/S2acekn34q"],
        ),
        ("B2ace/S1c5-a", &["B2-ikn/S1-e5ceijknqry"]),
        (
            "/2/3",
            &[
                "B2/S/3",
                "B2/S/C3",
                "B2/S/G3",
                "g3b2s",
                "Brian's Brain",
                "BriansBrain",
            ],
        ),
        ("345/2/256", &["B2/S345/C256", "g256b2s345"]),
        ("34/2/5H", &["B2/S34/5H", "B2/S34H/5", "g5b2s34h"]),
        ("2-a/3c/4", &["g4b3cs2-a"]),
        ("B36/S23:K9,6*", &["HighLife:k9,6"]),
    ];
    for (canonical, spellings) in groups {
        for text in spellings.iter().chain([canonical]) {
            assert_eq!(parse_rule(text).to_string(), *canonical, "{text}");
        }
    }
    for (name, canonical) in Rule::names() {
        assert_eq!(parse_rule(name).to_string(), canonical);
    }
    assert_eq!(parse_rule("23/36:T9,9").name(), Some("HighLife"));
}

#[test]
fn a_map_reads_its_cells_in_gollys_order() {
    let copies = |dx, dy| Table::from_fn(|cells| cells.at(dx, dy));
    // The second half of the bits is set, so the rule copies the cell in the most significant position.
    assert_eq!(
        *parse_rule(&format!("MAP{}D{}w==", "A".repeat(42), "/".repeat(42))).table(),
        copies(-1, -1)
    );
    assert_eq!(*parse_rule("MAPAAD//w").table(), copies(0, -1));
    assert_eq!(
        *parse_rule("MAPAAAAAAAAAAD//////////w").table(),
        copies(0, 1)
    );
    assert_eq!(
        *parse_rule("MAPAAAAAAAAAAD//////////w/3").table(),
        copies(-1, -1)
    );
    for text in [
        "MAPAAD//w",
        "MAPAAD//w/12",
        "MAPAAAAAAAAAAD//////////w",
        "MAPAAAAAAAAAAD//////////w/3",
    ] {
        assert_eq!(parse_rule(text).to_string(), text);
    }
}

#[test]
fn the_letters_cover_each_count_exactly_once() {
    let letters = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz"];
    for count in 1..8 {
        let tables = letters[count.min(8 - count)]
            .chars()
            .map(|letter| *parse_rule(&format!("B{count}{letter}")).table());
        let tables: Vec<Table> = tables.collect();
        assert!(tables.iter().all(Table::is_isotropic));
        for cells in Surroundings::all().filter(|cells| !cells.centre()) {
            let matches = tables.iter().filter(|table| table.next(cells)).count();
            assert_eq!(matches, usize::from(cells.count() as usize == count));
        }
    }
}

#[test]
fn an_invalid_rule_names_the_character_and_the_cause() {
    for (text, at, character, cause) in [
        (
            "B39/S23",
            3,
            '9',
            Flaw::CountTooHigh {
                count: 9,
                neighbours: 8,
            },
        ),
        (
            "B3/S25V",
            6,
            '5',
            Flaw::CountTooHigh {
                count: 5,
                neighbours: 4,
            },
        ),
        (
            "B2z/S23",
            3,
            'z',
            Flaw::WrongLetter {
                letter: 'z',
                count: 2,
            },
        ),
        (
            "B3/S8a",
            6,
            'a',
            Flaw::WrongLetter {
                letter: 'a',
                count: 8,
            },
        ),
        ("B2a/S2H", 3, 'a', Flaw::LetterOutsideMoore),
        ("B2-/S23", 3, '-', Flaw::StrayMinus),
        ("B3/B2", 4, 'B', Flaw::Repeated),
        ("23/3/4/5", 7, '/', Flaw::Repeated),
        ("B3/S2é", 6, 'é', Flaw::ExpectedDigit),
        ("23/3/x", 6, 'x', Flaw::ExpectedDigit),
        ("MAPAA?AAA", 6, '?', Flaw::NotBase64),
    ] {
        let expected = RuleError::Character {
            rule: text.into(),
            position: at,
            found: character,
            flaw: cause,
        };
        assert_eq!(text.parse::<Rule>(), Err(expected));
    }
    let state_count = |value: &str| RuleError::StateCount {
        value: value.into(),
    };
    for (text, error) in [
        (" ", RuleError::Empty),
        ("23", RuleError::Unlabelled),
        ("MAPARYXfhZo", RuleError::MapLength(8)),
        ("23/3/257", state_count("257")),
        ("23/3/1", state_count("1")),
        ("23/3/", state_count("")),
    ] {
        assert_eq!(text.parse::<Rule>(), Err(error), "{text}");
    }
}

#[test]
fn unsupported_rules_and_unknown_names_are_rejected() {
    let unknown = |name: &'static str| (name, RuleError::UnknownName(name.into()));
    for (text, error) in [
        ("23/03/4", RuleError::B0WithGenerations),
        ("R2,C3,S2,B0", RuleError::B0WithGenerations),
        unknown("Banks-I"),
        unknown("SDSR-Loop"),
        unknown("ExtendedHistory"),
        unknown("Super"),
    ] {
        assert!(error.is_unsupported());
        assert_eq!(text.parse::<Rule>(), Err(error), "{text}");
    }
}

#[test]
fn b0_rules_step_the_cells_that_differ_from_the_background() {
    assert_eq!(
        parse_rule("B0123478/S01234678").stepping_tables(),
        [Table::LIFE; 2]
    );
    let expected = ["B1245678/S0145678", "B56/S58"].map(|text| *parse_rule(text).table());
    assert_eq!(parse_rule("B03/S23").stepping_tables(), expected);
    let periods = ["B3/S23", "B03/S238", "B03/S23", "B0/S4V"];
    assert_eq!(
        periods.map(|text| parse_rule(text).background_period()),
        [1, 1, 2, 1]
    );
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_printed_rule_parses_back(rule in rule()) {
        prop_assert_eq!(rule.to_string().parse(), Ok(rule));
    }

    #[test]
    fn any_text_is_a_rule_or_an_error(text in "(MAP|[BSbsgC/_:,*+HVTK acé0-9-]){0,12}") {
        match text.parse::<Rule>() {
            Ok(rule) => prop_assert_eq!(rule.to_string().parse(), Ok(rule)),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
