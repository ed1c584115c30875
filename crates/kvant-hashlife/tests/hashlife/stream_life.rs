//! StreamLife against Plane, on streams that pass, graze and collide.

use crate::{create_glider, create_options, create_soup, load_pattern, run_on_plane};
use kvant_core::strategies::{pattern, rule, seeded};
use kvant_core::{Bounds, Budget, Engine, EngineKind, Error, Pattern, Symmetry};
use kvant_hashlife::{HashLife, MemoizingEngine, StreamLife};
use kvant_life::{Options, Plane, SimdLevel};
use proptest::prelude::*;
use std::assert_matches;

/// A spaceship and its displacement in four generations.
fn create_spaceship(is_diagonal: bool) -> (Pattern, [i64; 2]) {
    let lwss = [
        (0, 0),
        (3, 0),
        (4, 1),
        (0, 2),
        (4, 2),
        (1, 3),
        (2, 3),
        (3, 3),
        (4, 3),
    ];
    match is_diagonal {
        true => (create_glider(), [1, 1]),
        false => (Pattern::from_cells(lwss).unwrap(), [2, 0]),
    }
}

/// Two streams of irregularly spaced ships that head toward each other, `lane_offset` rows apart.
pub(crate) fn create_opposed_streams(
    is_diagonal: bool,
    ship_count: usize,
    lane_offset: i64,
) -> Pattern {
    let (ship, [dx, dy]) = create_spaceship(is_diagonal);
    let phases = [0, 1, 2, 3].map(|phase| run_on_plane(&ship, &phase.into()));
    let create_stream = |seed: u64| {
        let (mut cells, mut periods) = (Vec::new(), 8);
        for index in 0..ship_count as u64 {
            let random = kvant_core::random::mix(seed + index);
            periods += 10 + (random % 23) as i64;
            let phase = phases[(random >> 32) as usize % 4].cells().unwrap();
            cells.extend(phase.map(|(x, y)| (x - dx * periods, y - dy * periods)));
        }
        Pattern::from_cells(cells).unwrap()
    };
    let opposite = create_stream(1 << 32).transformed(Symmetry::Rotate180);
    &create_stream(1) | &opposite.translated(0, lane_offset)
}

#[test]
fn streams_at_every_lane_offset_agree_with_plane() {
    for is_diagonal in [true, false] {
        // Lanes are compared modulo 64.
        for lane_offset in (-16..=16).chain([60, 64, 70]) {
            let symmetry = Symmetry::ALL[lane_offset as usize % 8];
            let start = create_opposed_streams(is_diagonal, 12, lane_offset).transformed(symmetry);
            let mut life = StreamLife::new(&start).unwrap();
            for steps in [1024, 77] {
                life.step(steps).unwrap();
                let expected = run_on_plane(&start, &life.generation());
                assert_eq!(life.to_pattern(), expected, "lane_offset {lane_offset}");
            }
        }
    }
}

#[test]
fn opposed_streams_cost_far_less_than_in_hashlife() {
    for is_diagonal in [true, false] {
        let start = create_opposed_streams(is_diagonal, 400, 24);
        let (mut stream_life, mut hash_life) = (
            StreamLife::new(&start).unwrap(),
            HashLife::new(&start).unwrap(),
        );
        let run = |engine: &mut dyn MemoizingEngine| {
            engine
                .advance_with_work_limit(&(1 << 16).into(), &Budget::new(), u64::MAX)
                .unwrap()
        };
        let (stream_work, hash_work) = (run(&mut stream_life), run(&mut hash_life));
        assert_eq!(stream_life.to_pattern(), hash_life.to_pattern());
        assert!(
            4 * stream_work < hash_work,
            "{stream_work} and {hash_work} results"
        );
    }
}

#[test]
fn queries_and_edits_see_both_layers() {
    let start =
        &create_opposed_streams(true, 20, 20) | &load_pattern("gosper-gun").translated(200, -50);
    let mut life = StreamLife::with_options(&start, create_options(256)).unwrap();
    let mut plane = Plane::new(&start).unwrap();
    for steps in [256, 512, 1, 640] {
        life.step(steps).unwrap();
        plane.step(steps).unwrap();
        assert_eq!(
            (life.population(), life.bounds()),
            (plane.population(), plane.bounds())
        );
        let bounds = Bounds::new(-100, -90, 230, 170);
        assert_eq!(life.region(&bounds), plane.region(&bounds));
        for (index, (x, y)) in plane.cells().unwrap().enumerate() {
            assert!(life.get(x, y));
            if index % 20 < 2 {
                life.set(x, y, index % 20 == 0).unwrap();
                plane.set(x, y, index % 20 == 0).unwrap();
            }
        }
        assert_eq!(
            (life.population(), life.to_pattern()),
            (plane.population(), plane.to_pattern())
        );
    }
}

#[test]
fn a_rule_with_more_than_two_states_is_rejected() {
    let outcome = StreamLife::new(&create_soup(10).with_rule("23/3/4".parse().unwrap()));
    assert_matches!(
        outcome,
        Err(Error::UnsupportedRule {
            engine: EngineKind::StreamLife,
            ..
        })
    );
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn every_rule_and_instruction_set_agrees_with_plane(
        start in pattern(rule().prop_filter("two states", StreamLife::supports_rule), 60),
        steps in 1..200u64,
    ) {
        let expected = run_on_plane(&start, &(start.generation() + steps));
        for level in SimdLevel::available() {
            let mut life = StreamLife::with_options(&start, Options::new().with_simd(level)).unwrap();
            life.step(steps).unwrap();
            prop_assert_eq!(&life.to_pattern(), &expected, "{}", level);
        }
    }
}
