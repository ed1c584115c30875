//! Comparisons with the definition of a rule.

use kvant_core::rule::Family;
use kvant_core::strategies::{range_rule, seeded, soup};
use kvant_core::{Engine, EngineExt, Pattern, Rect, Reference, Rule, Topology};
use kvant_kernel::{Options, SimdLevel};
use kvant_range::RangeEngine;
use proptest::prelude::*;

/// Sizes on both sides of a word and of a chunk, and smaller than a neighbourhood.
fn any_topology() -> impl Strategy<Value = Topology> {
    let size = || prop_oneof![1..24u64, 62..67u64, 254..260u64];
    prop_oneof![
        Just(Topology::PLANE),
        (size(), size()).prop_map(|(width, height)| Topology::torus(width, height).unwrap()),
        (size(), size()).prop_map(|(width, height)| Topology::walled(width, height).unwrap()),
    ]
}

/// Soups at two opposite corners of the board, or around the corner of four chunks.
fn make_corner_soups(rule: &Rule, side: u64, density: f64, seed: u64) -> Pattern {
    let board = rule.topology().area().unwrap_or_default();
    let corners = [
        (board.x, board.y),
        (board.x + board.width as i64, board.y + board.height as i64),
    ];
    let [first, second] = corners.map(|(x, y)| {
        soup(
            rule,
            Rect::new(x - side as i64, y - side as i64, 2 * side, 2 * side),
            density,
            seed,
        )
    });
    (first | second).with_rule(rule.clone())
}

fn assert_matches_reference(start: &Pattern, generations: u64) {
    let mut reference = Reference::new(start).unwrap();
    let build_engine =
        |level| RangeEngine::with_options(start, Options::new().with_simd(level)).unwrap();
    let mut engines: Vec<_> = SimdLevel::available().map(build_engine).collect();
    for _ in 0..generations {
        reference.step(1).unwrap();
        for engine in &mut engines {
            engine.step(1).unwrap();
            assert_eq!(
                engine.to_pattern(),
                reference.to_pattern(),
                "{}",
                engine.options().simd()
            );
            assert_eq!(
                (engine.population(), engine.bounds()),
                (reference.population(), reference.bounds())
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn random_rules_match_reference_on_every_instruction_set(
        rule in range_rule(4),
        topology in any_topology(),
        (density, seed, generation) in (0.05..0.7, any::<u64>(), 0..2u64),
    ) {
        let start = make_corner_soups(&rule.with_topology(topology), 9, density, seed);
        assert_matches_reference(&start.with_generation(generation), 3);
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    /// These rules settle quickly, so the edits fall in inactive regions.
    #[test]
    fn edits_activate_settled_cells(
        rule in prop::sample::select(&[
            "R2,C0,M1,S12..25,B13..25,NM",
            "R1,C0,M0,S2..3,B3..3,NM",
            "R2,C4,S5-12,B7-9,NN",
            "R1,C0,S0-4,6,B0-4,7-8",
        ][..]),
        topology in any_topology(),
        seed: u64,
        edits in prop::collection::vec((0..9u64, -5..5i64, -5..5i64, 0..2u8), 10),
    ) {
        let rule = rule.parse::<Rule>()?.with_topology(topology);
        let corner = rule.topology().area().unwrap_or_default();
        let start = make_corner_soups(&rule, 4, 0.5, seed);
        let (mut engine, mut reference) = (RangeEngine::new(&start)?, Reference::new(&start)?);
        for (generations, dx, dy, state) in edits {
            let area = Rect::new(corner.x + dx, corner.y + dy, 1 + seed % 3, 2);
            engine.step(generations)?;
            reference.step(generations)?;
            prop_assert_eq!(engine.fill_region(area, state), reference.fill_region(area, state));
            prop_assert_eq!(engine.to_pattern(), reference.to_pattern());
            prop_assert_eq!(engine.copy_region(area), reference.copy_region(area));
        }
    }
}

/// From range 16, only the cells that can be nonzero are computed. These rules shrink, grow, decay and strobe.
#[test]
fn trimmed_rectangles_match_reference() {
    for (rule, side, density) in [
        ("R16,C0,M1,S306..522,B306..405,NM", 16, 0.5),
        ("R16,C4,M0,S100..200,B150..170,NC:T300,70", 12, 0.5),
        ("R16,C0,M0,S1..2,B5..5,NN:P257,90", 9, 0.02),
        ("R17,C0,S2-5,B4-5,N+", 8, 0.1),
        ("R16,C0,S1-9,B0-3,NX", 4, 0.1),
    ] {
        assert_matches_reference(
            &make_corner_soups(&rule.parse().unwrap(), side, density, 1),
            3,
        );
    }
}

/// Larger ranges select other prefix sums and wider lanes. `Reference` is too slow for them, so a sample
/// of cells is compared with the weighted sum.
#[test]
fn large_ranges_match_the_weighted_sum() {
    let shapes = "MNC2+X*#BDHA3LG".chars();
    let shapes_and_ranges = shapes.flat_map(|shape| [(shape, 8), (shape, 45)]).chain([
        ('M', 130),
        ('N', 190),
        ('X', 500),
    ]);
    for (shape, range) in shapes_and_ranges {
        let unconditional: Rule = format!("R{range},C0,S,B1,N{shape}").parse().unwrap();
        let Family::Range(weights) = unconditional.family() else {
            panic!("{unconditional} is not a range rule");
        };
        let median = weights.sum_range().end() / 2;
        let rule: Rule = format!(
            "R{range},C0,S1-{median},B{median}-{},N{shape}:T1100,1001",
            2 * median
        )
        .parse()
        .unwrap();
        let Family::Range(definition) = rule.family() else {
            panic!("{rule} is not a range rule");
        };
        let board = rule.topology().area().unwrap();
        let mut engine = RangeEngine::new(
            &Pattern::random(board, 0.5, 7)
                .unwrap()
                .with_rule(rule.clone()),
        )
        .unwrap();
        let mut states = vec![0; 1100 * 1001];
        engine.read_states(board, &mut states).unwrap();
        engine.step(1).unwrap();

        let read_state =
            |x: i64, y: i64| states[(y.rem_euclid(1001) * 1100 + x.rem_euclid(1100)) as usize];
        let [reach_x, reach_y] = <[u32; 2]>::from(definition.reach()).map(i64::from);
        let neighbours: Vec<_> = (-reach_y..=reach_y)
            .flat_map(|dy| (-reach_x..=reach_x).map(move |dx| (dx, dy, definition.weight(dx, dy))))
            .filter(|&(.., weight)| weight != 0)
            .collect();
        for (x, y) in (0..64).map(|index| (index * 511 % 1100, index * 256 % 1001)) {
            let dy_sign = if definition.is_triangular() && (x + y) % 2 == 1 {
                -1
            } else {
                1
            };
            let sum = neighbours
                .iter()
                .map(|&(dx, dy, weight)| weight * i64::from(read_state(x + dx, y + dy_sign * dy)))
                .sum();
            let expected = definition.next_state(read_state(x, y), sum, false);
            assert_eq!(
                engine.state(board.x + x, board.y + y),
                expected,
                "{rule} at {x}, {y}"
            );
        }
    }
}

#[test]
fn range_one_matches_life_across_many_chunks() {
    let r_pentomino: Pattern = "b2o$2o$bo!".parse().unwrap();
    let mut engine =
        RangeEngine::new(&r_pentomino.with_rule("R1,C0,M0,S2..3,B3..3,NM".parse().unwrap()))
            .unwrap();
    engine.step(1103).unwrap();
    assert_eq!(engine.population(), 116);
    assert_eq!(engine.bounds(), Rect::new(-240, -258, 501, 525).into());
}

#[cfg(all(feature = "rayon", not(target_family = "wasm")))]
#[test]
fn the_thread_count_changes_no_cell() {
    let start = crate::make_soup(&format!("{}:T700,600", crate::BOSCO_RULE), 600);
    let [sequential, parallel] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(thread_count)
            .build()
            .unwrap();
        let mut engine = RangeEngine::new(&start).unwrap();
        pool.install(|| engine.step(12)).unwrap();
        (engine.to_pattern(), engine.memory_bytes())
    });
    assert_eq!(sequential.0, parallel.0);
    assert!(parallel.1 > sequential.1, "no further worker was allocated");
}
