//! Compiled rule tables agree with a direct interpretation, and malformed ones name their line.

use crate::assert_error_contains;
use kvant_core::rule::input_offsets;
use kvant_core::strategies::seeded;
use kvant_io::parse_rule;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};

const STATE_COUNT: u8 = 3;
const VARIABLE_NAMES: [&str; 4] = ["a", "b", "c", "d"];

type Ring = &'static [(i64, i64)];

const VON_NEUMANN: Ring = &[(0, -1), (1, 0), (0, 1), (-1, 0)];
const MOORE: Ring = &[
    (0, -1),
    (1, -1),
    (1, 0),
    (1, 1),
    (0, 1),
    (-1, 1),
    (-1, 0),
    (-1, -1),
];
const HEXAGONAL: Ring = &[(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)];
const ONE_DIMENSIONAL: Ring = &[(-1, 0), (1, 0)];

/// A neighbourhood, its ring, a symmetry, its number of rotations (0 for `permute`) and whether it reflects.
type Geometry = (&'static str, Ring, &'static str, usize, bool);

const GEOMETRIES: &[Geometry] = &[
    ("vonNeumann", VON_NEUMANN, "none", 1, false),
    ("vonNeumann", VON_NEUMANN, "reflect_horizontal", 1, true),
    ("vonNeumann", VON_NEUMANN, "rotate4reflect", 4, true),
    ("vonNeumann", VON_NEUMANN, "permute", 0, false),
    ("Moore", MOORE, "rotate4", 4, false),
    ("Moore", MOORE, "rotate8reflect", 8, true),
    ("Moore", MOORE, "reflect_horizontal", 1, true),
    ("Moore", MOORE, "permute", 0, false),
    ("hexagonal", HEXAGONAL, "rotate2", 2, false),
    ("hexagonal", HEXAGONAL, "rotate3", 3, false),
    ("hexagonal", HEXAGONAL, "rotate6reflect", 6, true),
    ("hexagonal", HEXAGONAL, "permute", 0, false),
    ("oneDimensional", ONE_DIMENSIONAL, "none", 1, false),
    ("oneDimensional", ONE_DIMENSIONAL, "reflect", 2, false),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Field {
    State(u8),
    Variable(usize),
    /// A variable with every state, which occurs only once.
    Wildcard,
}

/// Whether each of `states` can be paired with a different one of `sets` that contains it.
fn has_matching(sets: &[Vec<u8>], states: &[u8]) -> bool {
    let Some((first, rest)) = sets.split_first() else {
        return true;
    };
    first.iter().any(|state| {
        let index = states.iter().position(|other| other == state);
        index.is_some_and(|index| {
            has_matching(rest, &[&states[..index], &states[index + 1..]].concat())
        })
    })
}

/// The output of `line` for `cells`, which are the centre and the ring, if it matches.
fn interpret(
    line: &[Field],
    variables: &[Vec<u8>],
    geometry: Geometry,
    cells: &[u8],
) -> Option<u8> {
    let (.., rotation_count, has_reflection) = geometry;
    let is_bound = |index| {
        line.iter()
            .filter(|&&field| field == Field::Variable(index))
            .count()
            > 1
    };
    // The last variable is the most significant.
    let mut assignments = vec![variables.to_vec()];
    for index in (0..variables.len()).rev().filter(|&index| is_bound(index)) {
        let bind = |assignment: Vec<Vec<u8>>| {
            variables[index].iter().map(move |&state| {
                let mut assignment = assignment.clone();
                assignment[index] = vec![state];
                assignment
            })
        };
        assignments = assignments.into_iter().flat_map(bind).collect();
    }
    assignments.into_iter().find_map(|assignment| {
        let to_set = |field: &Field| match *field {
            Field::State(state) => vec![state],
            Field::Variable(index) => assignment[index].clone(),
            Field::Wildcard => (0..STATE_COUNT).collect(),
        };
        let sets: Vec<_> = line.iter().map(to_set).collect();
        let (ring, length) = (&sets[1..sets.len() - 1], cells.len() - 1);
        let matches_at = |shift: usize, step: usize| {
            (0..length)
                .all(|index| ring[index].contains(&cells[1 + (shift + step * index) % length]))
        };
        let is_match = match rotation_count {
            0 => has_matching(ring, &cells[1..]),
            _ => (0..length).step_by(length / rotation_count).any(|shift| {
                matches_at(shift, 1) || has_reflection && matches_at(shift, length - 1)
            }),
        };
        (is_match && sets[0].contains(&cells[0])).then(|| sets[sets.len() - 1][0])
    })
}

fn format_table(lines: &[Vec<Field>], variables: &[Vec<u8>], geometry: Geometry) -> String {
    let (neighborhood, _, symmetry, ..) = geometry;
    let mut text =
        format!("n_states:{STATE_COUNT}\nneighborhood:{neighborhood}\nsymmetries:{symmetry}\n");
    for (name, states) in VARIABLE_NAMES.iter().zip(variables) {
        let states: Vec<_> = states.iter().map(u8::to_string).collect();
        text += &format!("var {name}={{{}}}\n", states.join(","));
    }
    for index in 0..9 {
        text += &format!("var any{index} = {{0, 1, 2}}\n");
    }
    for line in lines {
        let format_field = |(index, field): (usize, &Field)| match *field {
            Field::State(state) => state.to_string(),
            Field::Variable(variable) => VARIABLE_NAMES[variable].into(),
            Field::Wildcard => format!("any{index}"),
        };
        text += &(line
            .iter()
            .enumerate()
            .map(format_field)
            .collect::<Vec<_>>()
            .join(",")
            + "\n");
    }
    text
}

fn any_field() -> impl Strategy<Value = Field> {
    prop_oneof![
        2 => (0..STATE_COUNT).prop_map(Field::State),
        2 => (0..VARIABLE_NAMES.len()).prop_map(Field::Variable),
        3 => Just(Field::Wildcard),
    ]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_compiled_table_agrees_with_an_interpreter(
        geometry in select(GEOMETRIES),
        variables in prop::collection::vec(subsequence(vec![0u8, 1, 2], 1..=3).prop_shuffle(), 4),
        lines in prop::collection::vec((prop::collection::vec(any_field(), 9), any::<Index>()), 1..10),
        samples in prop::collection::vec(prop::collection::vec(0..STATE_COUNT, 9), 60),
    ) {
        let ring = geometry.1;
        let lines: Vec<Vec<Field>> = lines.into_iter().map(|(mut fields, output)| {
            fields.truncate(ring.len() + 1);
            fields.push(match *output.get(&fields) {
                Field::Variable(index) => Field::Variable(index),
                _ => Field::State(output.index(1000) as u8 % STATE_COUNT),
            });
            fields
        }).collect();
        let text = format_table(&lines, &variables, geometry);
        let rule = parse_rule(&text).unwrap();
        let diagram = rule.as_multi_state().unwrap().diagram().unwrap();
        for square in samples {
            let get_state = |&(dx, dy): &(i64, i64)| square[(3 * dy + dx + 4) as usize];
            let cells: Vec<u8> = [(0, 0)].iter().chain(ring).map(get_state).collect();
            let expected = lines.iter().find_map(|line| interpret(line, &variables, geometry, &cells));
            let inputs: Vec<u8> = input_offsets(rule.neighbourhood()).iter().map(get_state).collect();
            prop_assert_eq!(diagram.next_state(&inputs), expected.unwrap_or(cells[0]), "{:?}\n{}", cells, text);
        }
    }
}

const HEADER: &str = "@RULE Test\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n";
const TREE_HEADER: &str = "@RULE Test\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n";

#[test]
fn an_error_gives_the_line_and_the_cause() {
    for (header, body, cause) in [
        (
            HEADER,
            "0,1,0,0,0",
            "line 6, column 1: the line has 5 fields: it must have 6",
        ),
        (
            HEADER,
            "\n0,1,0,0,3,1",
            "line 7, column 9: the state is \"3\": it must be an integer from 0 to 2",
        ),
        (
            HEADER,
            "0,a,0,0,0,1",
            "line 6, column 3: \"a\" is neither a state nor a variable",
        ),
        (HEADER, "0,{0,1},0,0,0,1", "\"{0\" is neither"),
        (HEADER, "var a={}", "a name and at least one state"),
        (
            HEADER,
            "010001\nn_states:4",
            "line 7, column 1: n_states cannot change",
        ),
        (
            HEADER,
            "symmetries:rotate8",
            "line 6, column 12: symmetries is \"rotate8\": it must be one of none, permute, rotate4",
        ),
        (
            HEADER,
            "neighborhood:Margolus",
            "it must be vonNeumann, Moore",
        ),
        (
            HEADER,
            "states:3",
            "it must be n_states, neighborhood or symmetries",
        ),
        ("@TABLE\n", "n_states:257", "an integer from 2 to 256"),
        (
            "@TABLE\n",
            "n_states:2\n010001",
            "line 3, column 1: neighborhood must be set",
        ),
        ("@RULE Test\n", "@COLORS\n1 2 3 4", "no @TABLE or @TREE"),
        (
            TREE_HEADER,
            "1 0 1\n2 0 0",
            "line 7, column 1: num_nodes is 5, but the tree has 2 nodes",
        ),
        (TREE_HEADER, "1 0 2", "line 6, column 5: the state is \"2\""),
        (TREE_HEADER, "1 0 1\n3 0 0", "an earlier node of level 2"),
        (
            TREE_HEADER,
            "1 0 1 1",
            "the line has 4 fields: it must have 3",
        ),
        (
            TREE_HEADER,
            "1 0 1\n1 0 1\n1 0 1\n1 0 1\n1 0 1",
            "line 10, column 1: the rule's level of the root node is 1",
        ),
        (
            "@TREE\n",
            "num_states=2\n1 0 1",
            "num_neighbors must be set",
        ),
    ] {
        assert_error_contains(parse_rule(format!("{header}{body}")), cause);
    }
}

/// A Moore table with 256 states in which `a` to `i` have every state.
fn format_large_table(symmetry: &str, transitions: &str) -> String {
    let states: Vec<_> = (0..256).map(|state| state.to_string()).collect();
    let copies: String = ('b'..='i')
        .map(|name| format!("var {name}={{a}}\n"))
        .collect();
    format!(
        "n_states:256\nneighborhood:Moore\nsymmetries:{symmetry}\nvar a={{{}}}\n{copies}{transitions}",
        states.join(",")
    )
}

#[test]
fn wildcards_over_256_states_are_not_expanded() {
    let rule = parse_rule(format_large_table(
        "permute",
        "0,9,9,9,a,b,c,d,e,255\n255,a,b,c,d,e,f,g,h,0",
    ))
    .unwrap();
    let diagram = rule.as_multi_state().unwrap().diagram().unwrap();
    assert_eq!(diagram.next_state(&[9, 1, 200, 9, 0, 7, 9, 3, 0]), 255);
    assert_eq!(diagram.next_state(&[9, 1, 200, 9, 0, 7, 8, 3, 0]), 0);
}

#[test]
fn a_table_that_expands_too_far_is_rejected() {
    let table = format_large_table("none", "0,a,a,b,b,c,c,d,d,1");
    assert_error_contains(
        parse_rule(table),
        "line 13, column 1: the table expands past the limit of 4194304",
    );

    // Remembering which states have occurred takes a number of nodes that is exponential.
    let table = format_large_table("permute", "0,a,a,b,c,d,e,f,g,a");
    let file = format!("x = 1, y = 1, rule = Pairs\nA!\n@RULE Pairs\n@TABLE\n{table}");
    let limits = kvant_io::Limits {
        memory: kvant_core::MemoryCap::from_mib(8),
        ..Default::default()
    };
    assert_error_contains(
        kvant_io::Reader::new().with_limits(limits).parse(file),
        "the memory cap is 8 MiB",
    );
}

#[test]
fn colours_and_state_names_are_read() {
    let sections =
        "@COLORS\n0 0 255 255 255 0\n# 1 9 9 9\n0 1 2 3 grey\n7 1 1 1\n@NAMES\n2 tail end\n";
    let rule = parse_rule(format!("{}{sections}", HEADER.replace(":3", ":4"))).unwrap();
    let expected = [[1, 2, 3], [0, 0, 255], [128, 128, 128], [255, 255, 0]];
    assert_eq!(
        [0, 1, 2, 3].map(|state| rule.color(state).unwrap()),
        expected
    );
    assert_eq!(
        [1, 2].map(|state| rule.state_name(state)),
        [None, Some("tail end")]
    );
}
