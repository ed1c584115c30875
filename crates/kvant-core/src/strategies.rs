//! Random rules, boards and patterns for property tests.

use crate::random::mix;
use crate::rule::{DecisionDiagram, Markers, MultiStateRule, Neighbourhood, Table, input_offsets};
use crate::topology::{Axis, Surface};
use crate::{Pattern, Rect, Rule, Symmetry, Topology};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Settings for `cases` cases that are the same on every run. Set `PROPTEST_CASES` to run more, and
/// `PROPTEST_RNG_SEED` to run others.
pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1103);
    let config = ProptestConfig {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    };
    proptest::test_runner::contextualize_config(config)
}

fn totalistic(neighbours: u32, suffix: &'static str) -> impl Strategy<Value = Rule> {
    any::<[u16; 3]>().prop_map(move |[birth, survival, rare]| {
        let digits = |counts: u16| -> String {
            (0..=neighbours)
                .filter(|n| counts >> n & 1 == 1)
                .map(|n| n.to_string())
                .collect()
        };
        // B0 and B1 fill the plane at the speed of light, so they are drawn less often.
        let text = format!(
            "B{}/S{}{suffix}",
            digits(birth & (rare | !3)),
            digits(survival)
        );
        text.parse().expect("the digits are in range")
    })
}

/// A table with no structure but the given symmetries.
fn irregular(symmetries: &'static [Symmetry]) -> impl Strategy<Value = Rule> {
    any::<u64>().prop_map(move |seed| {
        let mut state = seed;
        let table = Table::from_fn(|_| {
            state = mix(state.wrapping_add(1));
            state % 5 < 2
        });
        let images: Vec<Table> = symmetries
            .iter()
            .map(|&symmetry| table.transformed(symmetry))
            .collect();
        Rule::from_fn(|cells| {
            images.iter().filter(|table| table.next(cells)).count() * 2 > images.len()
        })
    })
}

/// A two-state Life-like rule on the unbounded plane.
pub fn two_state_rule() -> impl Strategy<Value = Rule> {
    prop_oneof![
        3 => Just(Rule::LIFE),
        3 => totalistic(8, ""),
        1 => totalistic(6, "H"),
        1 => totalistic(4, "V"),
        2 => irregular(&Symmetry::ALL),
        2 => irregular(&[Symmetry::Identity]),
    ]
}

/// A Life-like rule on the unbounded plane, Generations included.
pub fn rule() -> impl Strategy<Value = Rule> {
    let states = prop_oneof![8 => Just(2), 3 => 3..=10u16, 1 => 11..=256u16];
    (two_state_rule(), states)
        .prop_map(|(rule, states)| rule.clone().with_states(states).unwrap_or(rule))
}

/// A range rule of radius 1 to `max_radius` on the unbounded plane, with any shape and notation.
pub fn range_rule(max_radius: u32) -> impl Strategy<Value = Rule> {
    let shape = prop::sample::select("MMMNC2+X*#BDHA3L@WWG".chars().collect::<Vec<_>>());
    let state_count = prop_oneof![4 => Just(2), 2 => 3..=6u64, 1 => 7..=256u64];
    (1..=u64::from(max_radius), shape, state_count, any::<u64>()).prop_filter_map(
        "a Generations rule has B0",
        |(radius, shape, state_count, mut seed)| {
            let mut random = |bound: u64| {
                seed = mix(seed.wrapping_add(1));
                seed % bound
            };
            let cell_count = (2 * radius + 1).pow(2);
            let (digits_per_weight, state_weight_count) = (1 + random(2), random(2) * state_count);
            let lattice = ["", "", "L", "H"][random(4) as usize];
            let mut digits = |count| {
                (0..count)
                    .map(|_| format!("{:X}", random(16).min(random(24))))
                    .collect::<String>()
            };
            let details = match (shape, state_weight_count) {
                ('@', _) => digits(cell_count / 4) + lattice,
                ('W', 0) => digits(cell_count * digits_per_weight) + lattice,
                ('W', _) => format!(
                    "{},{}{lattice}",
                    digits(cell_count * digits_per_weight),
                    digits(state_count)
                ),
                _ => String::new(),
            };
            let parse = |counts: &str| {
                format!("R{radius},C{state_count},{counts},N{shape}{details}").parse::<Rule>()
            };
            let crate::RuleError::Parameter { range, .. } = parse("S999999999,B").err()? else {
                return None;
            };
            let max_count = *range.end() as u64;
            let (is_hrot, middle, has_b0) = (
                random(2) == 0,
                random(2),
                state_count == 2 && random(6) == 0,
            );
            let mut interval = |starts_at_zero: bool, separator: &str| {
                let start = if starts_at_zero {
                    0
                } else {
                    max_count.min(1 + random(max_count / 2 + 1))
                };
                format!(
                    "{start}{separator}{}",
                    max_count.min(start + random(max_count * 2 / 3 + 1))
                )
            };
            let counts = match is_hrot {
                true => format!(
                    "S{},{},B{}",
                    interval(false, "-"),
                    interval(false, "-"),
                    interval(has_b0, "-")
                ),
                false => format!(
                    "M{middle},S{},B{}",
                    interval(false, ".."),
                    interval(has_b0, "..")
                ),
            };
            parse(&counts).ok()
        },
    )
}

/// A rule table with no symmetry. Empty space stays empty unless `is_empty_space_stable` is false.
pub fn table_rule(is_empty_space_stable: bool) -> impl Strategy<Value = Rule> {
    let neighbourhoods = [
        Neighbourhood::Moore,
        Neighbourhood::Hexagonal,
        Neighbourhood::VonNeumann,
    ];
    let state_count = prop_oneof![6 => 2..=6u16, 2 => 7..=40u16, 1 => Just(256)];
    (
        prop::sample::select(neighbourhoods.to_vec()),
        state_count,
        any::<u64>(),
    )
        .prop_map(move |(neighbourhood, state_count, seed)| {
            let hash = move |a: u64, b: u64, c: u8| mix(seed ^ a << 32 ^ b << 16 ^ u64::from(c));
            // The summary is one of 16 values, and is 0 if all neighbours are.
            let fold = |&summary: &u64, index: usize, state| {
                let (dx, dy) = input_offsets(neighbourhood)[index];
                match state != 0 && neighbourhood.contains(dx, dy) {
                    true => hash(summary, index as u64, state) % 16,
                    false => summary,
                }
            };
            // Most cells keep their state or die, so that regions become inactive.
            let finish = |&summary: &u64, centre| match hash(summary, 9, centre) % 8 {
                _ if summary == 0 && centre == 0 => (!is_empty_space_stable).into(),
                0..5 => centre,
                5 => 0,
                _ => (hash(summary, 10, centre) % u64::from(state_count)) as u8,
            };
            let diagram = DecisionDiagram::from_fold(state_count, neighbourhood, 0, fold, finish);
            let rule =
                diagram.and_then(|diagram| MultiStateRule::new(format!("Table{seed}"), diagram));
            rule.expect("the diagram is small").into()
        })
}

/// A multi-state rule on the unbounded plane: a table, a rule with markers, or a named one.
pub fn multi_state_rule() -> impl Strategy<Value = Rule> {
    let markers = prop::sample::select(&[
        Markers::History,
        Markers::History,
        Markers::Super,
        Markers::Investigator,
    ]);
    let names = prop::sample::select(&["WireWorld", "WireWorld", "JvN29", "Nobili32", "Hutton32"]);
    prop_oneof![
        table_rule(true),
        (two_state_rule(), markers).prop_filter_map("the base rule strobes", |(base, markers)| {
            base.with_markers(markers).ok()
        }),
        names.prop_map(|name| name.parse().expect("the rule is built in")),
    ]
}

fn axis() -> impl Strategy<Value = Axis> {
    prop_oneof![Just(Axis::X), Just(Axis::Y)]
}

/// A board with any surface and the given sizes. A sphere takes the smaller.
pub fn bounded(sizes: impl Strategy<Value = (u64, u64)>) -> impl Strategy<Value = Topology> {
    let surface = prop_oneof![
        3 => Just(Surface::Torus),
        3 => Just(Surface::Walled),
        2 => (axis(), -300..300i64).prop_map(|(along, shift)| Surface::ShiftedTorus { along, shift }),
        1 => axis().prop_map(|twisted| Surface::Klein { twisted }),
        1 => axis().prop_map(|twisted| Surface::ShiftedKlein { twisted }),
        1 => Just(Surface::CrossSurface),
        1 => Just(Surface::Sphere),
    ];
    (surface, sizes).prop_map(|(surface, (width, height))| {
        let square = |_| Topology::new(surface, width.min(height), width.min(height));
        Topology::new(surface, width, height)
            .or_else(square)
            .expect("the sizes are in range")
    })
}

/// A strip between walls or a tube, of the given size across.
pub fn strip(size: impl Strategy<Value = u64>) -> impl Strategy<Value = Topology> {
    (axis(), size, any::<bool>()).prop_map(|(axis, size, joined)| {
        let strip = if joined {
            Topology::tube
        } else {
            Topology::walled_strip
        };
        strip(axis, size).expect("the size is in range")
    })
}

/// A soup in `area` under `rule`, with cells of all its states and without those off its board.
pub fn soup(rule: &Rule, area: Rect, density: f64, seed: u64) -> Pattern {
    let cells = Pattern::random(area, density, seed).and_then(|soup| soup.cells());
    let state = |(x, y): (i64, i64)| {
        let random = mix(seed ^ mix(x as u64) ^ y as u64);
        let any_state = 1 + (random >> 1) % u64::from(rule.states() - 1);
        (x, y, if random & 1 == 0 { 1 } else { any_state as u8 })
    };
    let pattern = cells.and_then(|cells| Pattern::from_states(cells.map(state)));
    pattern
        .expect("the area is small")
        .with_rule(rule.clone())
        .cropped_to_board()
}

/// A soup of up to `max_side` cells a side near the origin, at an even or an odd generation.
pub fn pattern(rule: impl Strategy<Value = Rule>, max_side: u64) -> impl Strategy<Value = Pattern> {
    let area = (0..100i64, 0..100i64, 1..=max_side, 1..=max_side);
    (rule, area, 0.05..0.8, any::<u64>()).prop_map(
        |(rule, (x, y, width, height), density, seed)| {
            // Around the origin, so that it overlaps any board.
            let area = Rect::new(-(x % width as i64), -(y % height as i64), width, height);
            soup(&rule, area, density, seed).with_generation(seed % 4)
        },
    )
}
