//! Range rules, multi-state rules and Wolfram's rules.

use kvant_core::rule::{
    CellStates, DecisionDiagram, DiagramBuilder, Family, MultiStateRule, Neighbourhood,
    input_offsets,
};
use kvant_core::strategies::{multi_state_rule, pattern, range_rule, seeded};
use kvant_core::{
    Engine, Error, Pattern, PatternBuilder, Reference, Rule, RuleError, Symmetry, random,
};
use proptest::prelude::*;
use std::assert_matches;

fn advance(pattern: &Pattern, generations: u64) -> Pattern {
    let mut engine = Reference::new(pattern).unwrap();
    engine.step(generations).unwrap();
    engine.to_pattern()
}

/// Parses the runs of an RLE file whose states are below 49.
fn parse_runs(runs: &str) -> Pattern {
    let (mut builder, mut x, mut y) = (PatternBuilder::new(), 0, 0);
    for run in runs.split_inclusive(|tag: char| !tag.is_ascii_digit() && tag != 'p') {
        let tag = run.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let length = run[..run.len() - tag.len()].parse().unwrap_or(1);
        let state = match tag.as_bytes() {
            b"$" => {
                (x, y) = (0, y + length);
                continue;
            }
            b"." | b"b" => 0,
            b"o" => 1,
            [b'p', letter] => letter - b'A' + 25,
            letter => letter[0] - b'A' + 1,
        };
        builder.add_run(x, y, length as u64, state).unwrap();
        x += length;
    }
    builder.build()
}

/// The expected values in `families.tsv` are Golly's.
#[test]
fn the_reference_engine_agrees_with_golly() {
    for line in include_str!("families.tsv").lines().skip(1) {
        let fields: [&str; 9] = line.split('\t').collect::<Vec<_>>().try_into().unwrap();
        let [
            rule,
            canonical,
            x,
            y,
            first_generation,
            generations,
            bounds,
            state_counts,
            runs,
        ] = fields;
        let rule: Rule = rule.parse().unwrap();
        assert_eq!(rule.to_string(), canonical);
        let start =
            parse_runs(runs).translated(x.parse::<i64>().unwrap(), y.parse::<i64>().unwrap());
        let start = start
            .with_rule(rule)
            .with_generation(first_generation.parse::<u64>().unwrap());
        let end = advance(&start, generations.parse().unwrap());
        let counts: Vec<_> = end
            .state_counts()
            .iter()
            .map(|(state, count)| format!("{state}:{count}"))
            .collect();
        assert_eq!(counts.join(";"), state_counts, "{canonical}");
        let actual = end.bounds().unwrap();
        assert_eq!(
            format!(
                "{},{},{},{}",
                actual.x, actual.y, actual.width, actual.height
            ),
            bounds,
            "{canonical}"
        );
    }
}

#[test]
fn notations_have_one_canonical_form() {
    for (text, canonical) in [
        (
            "r2, c1, m0, s3..4, b5..6, nn:t0",
            "R2,C0,M0,S3..4,B5..6,NN:T4,4",
        ),
        ("R2,C2,S,B,NM:P0,30", "R2,C0,S,B:P4,30"),
        ("R2,C2,S3,B4,NL:T1,9", "R2,C0,S3,B4,NL:T8,9"),
        ("w30:T9,0", "W30:T9,0"),
        ("W0", "B/S012345678"),
        ("b3s23history:t9", "LifeHistory:T9,9"),
        ("B3/S23VSuper", "LifeVSuper"),
        ("B0123478/S01234678Investigator", "LifeInvestigator"),
        ("wireworld", "WireWorld"),
        ("modJvN-32", "Hutton32"),
    ] {
        assert_eq!(text.parse::<Rule>().unwrap().to_string(), canonical);
    }
}

#[test]
fn errors_name_the_parameter_its_value_and_its_range() {
    for (text, expected) in [
        (
            "R2,C0,M0,S3..25,B3..4,NM",
            "S maximum is 25: it must be from 3 to 24",
        ),
        ("R2,C0,S3,B5-4", "B maximum is 4: it must be from 5 to 24"),
        ("R501,C0,S3,B4", "range is 501: it must be from 1 to 500"),
        ("R51,C0,S3,B4,NG", "range is 51: it must be from 1 to 50"),
        (
            "R2,C0,S3,B4,NW123",
            "3 hexadecimal digits: it must have 25 or 50",
        ),
        ("R2,C0,S3,B4,NZ", "'Z', character 14"),
        ("R2,C0,S3", "incomplete: expected \",B\""),
        ("R2,C0,S3,B4:K30*,30", "the board is K30*,30"),
        ("W31", "number is 31"),
        ("B03/S23History", "B03/S23 is not one"),
        ("23/3/4History", "23/3/4 is not one"),
    ] {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn range_rules_of_radius_1_equal_their_3x3_rules() {
    for (range_text, life_like_text) in [
        ("1,3,3,3,4", "B3/S23"),
        ("R1,C0,S2-3,B0,3", "B03/S23"),
        ("R1,C0,M1,S3..9,B0..2,NM", "B012/S2345678"),
        ("R1,C0,S1,4,B0,2,NN", "B02/S14V"),
        ("R1,C5,S3-4,B2,NH", "34/2/5H"),
        // The count is 8 minus the number of live neighbours.
        ("R1,C0,S5-6,B5,NW111101111,10", "B3/S23"),
    ] {
        let life_like: Rule = life_like_text.parse().unwrap();
        let soup =
            kvant_core::strategies::soup(&life_like, kvant_core::Rect::new(0, 0, 12, 12), 0.4, 1);
        let actual = advance(&soup.clone().with_rule(range_text.parse().unwrap()), 7);
        assert!(actual.same_cells(&advance(&soup, 7)), "{range_text}");
    }
}

#[test]
fn built_in_diagrams_equal_their_definitions() {
    for name in ["WireWorld", "JvN29", "Nobili32", "Hutton32"] {
        let rule: Rule = name.parse().unwrap();
        let definition = rule.as_multi_state().unwrap();
        for seed in 0..200_000 {
            let state_at = |dx: i64, dy: i64| {
                (random::mix(9 * seed + (3 * dy + dx + 4) as u64) % u64::from(rule.states())) as u8
            };
            let inputs: Vec<u8> = input_offsets(rule.neighbourhood())
                .iter()
                .map(|&(dx, dy)| state_at(dx, dy))
                .collect();
            let expected =
                definition.next_state(CellStates::from_fn(rule.neighbourhood(), state_at));
            assert_eq!(
                definition.diagram().unwrap().next_state(&inputs),
                expected,
                "{name} {inputs:?}"
            );
        }
    }
}

#[test]
fn equal_functions_have_equal_diagrams() {
    let next_state = |head_count, centre| match (centre, head_count) {
        (0, _) => 0,
        (1, _) => 2,
        (3, 1 | 2) => 1,
        _ => 3,
    };
    let moore = Neighbourhood::Moore;
    let from_fn =
        DecisionDiagram::from_fn(4, moore, |cells| next_state(cells.count(1), cells.centre()));
    let count_heads = |&count: &u32, _, state| count + u32::from(state == 1);
    let from_fold = DecisionDiagram::from_fold(4, moore, 0, count_heads, |&count, centre| {
        next_state(count, centre)
    });
    assert_eq!(from_fn, from_fold);
    let wireworld: Rule = "WireWorld".parse().unwrap();
    assert_eq!(
        wireworld.as_multi_state().unwrap().diagram(),
        from_fn.as_ref().ok()
    );
}

#[test]
fn invalid_diagrams_and_names_are_rejected() {
    let von_neumann = Neighbourhood::VonNeumann;
    let mut builder = DiagramBuilder::new(2, von_neumann).unwrap();
    let leaf = builder.add_leaf(&[0, 1]).unwrap();
    let branch = builder.add_branch(&[leaf, leaf]).unwrap();
    assert_matches!(
        builder.add_leaf(&[0, 2]),
        Err(RuleError::Parameter { value: 2, .. })
    );
    assert_matches!(
        builder.add_leaf(&[0]),
        Err(RuleError::Parameter { value: 1, .. })
    );
    assert_matches!(
        builder.add_branch(&[leaf, branch]),
        Err(RuleError::Parameter { value: 2, .. })
    );
    assert_matches!(
        builder.build(branch),
        Err(RuleError::Parameter { value: 2, .. })
    );

    let concatenate = |&states: &u32, _, state| states << 8 | u32::from(state);
    let oversized = DecisionDiagram::from_fold(256, von_neumann, 0, concatenate, |_, _| 0);
    assert_eq!(oversized, Err(RuleError::DiagramTooLarge));
    assert_matches!(
        DecisionDiagram::from_fn(9, Neighbourhood::Moore, |_| 0),
        Err(RuleError::Parameter { value: 9, .. })
    );
    for name in ["", "a:b", "a\nb", " a"] {
        assert_matches!(
            Rule::from_state_fn(name, 2, von_neumann, |_| 0),
            Err(RuleError::InvalidName(_))
        );
    }
}

#[test]
fn birth_in_empty_space_needs_a_bounded_board() {
    let rule = Rule::from_state_fn("Counter", 3, Neighbourhood::VonNeumann, |cells| {
        (cells.centre() + 1) % 3
    })
    .unwrap();
    let empty_on =
        |board: &str| Pattern::new().with_rule(rule.clone().with_topology(board.parse().unwrap()));
    for board in ["", "T0,5"] {
        assert_matches!(
            empty_on(board).check(),
            Err(Error::Rule(RuleError::BirthInEmptySpace { state: 1, .. }))
        );
    }
    assert_eq!(
        advance(&empty_on("P4,5"), 2).state_counts(),
        [(2, 20.into())]
    );
}

#[test]
fn colours_and_state_names_are_serialized() {
    let diagram =
        DecisionDiagram::from_fn(3, Neighbourhood::Hexagonal, |cells| cells.at(1, 1)).unwrap();
    let rule = MultiStateRule::new("Shift", diagram)
        .unwrap()
        .with_colors([(2, [1, 2, 3])]);
    let rule = Rule::from(rule.with_state_names([(1, "a\nb".into())]))
        .with_topology("T5,6".parse().unwrap());
    let copy: Rule = serde_json::from_str(&serde_json::to_string(&rule).unwrap()).unwrap();
    assert_eq!(
        (&copy, copy.color(2), copy.state_name(1)),
        (&rule, Some([1, 2, 3]), Some("a b"))
    );
}

fn any_rule() -> impl Strategy<Value = Rule> {
    prop_oneof![range_rule(3), multi_state_rule()]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_serialized_rule_deserializes(rule in any_rule()) {
        prop_assert_eq!(serde_json::from_str::<Rule>(&serde_json::to_string(&rule)?)?, rule);
    }

    #[test]
    fn any_range_notation_is_a_rule_or_an_error(text in "R[12],C[03](,M1)?(,S|,B|,N|,|[0-9]|-|\\.\\.|[@WLHGé]|:T[0-9]){0,14}") {
        match text.parse::<Rule>() {
            Ok(rule) => prop_assert_eq!(rule.to_string().parse(), Ok(rule)),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }

    #[test]
    fn transposing_a_rule_transposes_its_evolution(start in pattern(any_rule(), 8)) {
        prop_assume!(!matches!(start.rule().family(), Family::Range(rule) if rule.is_triangular()));
        let transposed = start.transformed(Symmetry::Transpose).with_rule(start.rule().transposed());
        prop_assert!(advance(&transposed, 2).same_cells(&advance(&start, 2).transformed(Symmetry::Transpose)));
    }

    #[test]
    fn live_cells_follow_the_base_rule_without_interacting_markers(start in pattern(multi_state_rule(), 12)) {
        let Some(markers) = start.rule().markers() else {
            prop_assert_eq!(start.to_base_rule(), None);
            return Ok(());
        };
        let start = start.map_states(|state| if markers.affects_live_cells(state) { 1 } else { state });
        prop_assert_eq!(start.find_interacting_marker(), None);
        prop_assert_eq!(advance(&start, 4).to_base_rule().unwrap(), advance(&start.to_base_rule().unwrap(), 4));
    }
}
