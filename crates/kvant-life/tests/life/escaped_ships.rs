//! A long step takes outgoing spaceships, or a whole small pattern, off Plane's tiles. A short one never
//! does, so it is the reference.

use kvant_core::strategies::seeded;
use kvant_core::{Budget, Cancel, Engine, MemoryCap, Pattern, Rect, Stop, Symmetry};
use kvant_life::{Options, Plane};
use proptest::prelude::*;

const GLIDER: &[(i64, i64)] = &[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
const LWSS: &[(i64, i64)] = &[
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
const BLOCK: &[(i64, i64)] = &[(0, 0), (1, 0), (0, 1), (1, 1)];
const R_PENTOMINO: &[(i64, i64)] = &[(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)];

fn build_pattern(cells: &[(i64, i64)]) -> Pattern {
    Pattern::from_cells(cells.iter().copied()).unwrap()
}

fn advance_in_short_steps(start: &Pattern, generations: u64) -> Pattern {
    let mut plane = Plane::new(start).unwrap();
    (0..generations / 28).for_each(|_| plane.step(28).unwrap());
    plane.step(generations % 28).unwrap();
    plane.to_pattern()
}

/// Objects near the axes and diagonals, where ships meet each other and overtake.
fn scattered_objects(spacing: i64) -> impl Strategy<Value = Pattern> {
    let cells = prop::sample::select(vec![GLIDER, GLIDER, GLIDER, LWSS, LWSS, BLOCK, R_PENTOMINO]);
    let coordinate =
        || (-3..=3i64, -4..=4i64).prop_map(move |(coarse, fine)| spacing * coarse + fine);
    let object = (
        cells,
        prop::sample::select(&Symmetry::ALL),
        coordinate(),
        coordinate(),
    )
        .prop_map(|(cells, symmetry, x, y)| {
            build_pattern(cells).transformed(symmetry).translated(x, y)
        });
    prop::collection::vec(object, 1..9).prop_map(|objects| {
        objects
            .iter()
            .fold(Pattern::new(), |all, object| &all | object)
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn ships_that_may_collide_give_the_same_cells(start in scattered_objects(50), generations in 200..2500u64) {
        let mut plane = Plane::new(&start)?;
        plane.step(generations)?;
        prop_assert_eq!(plane.to_pattern(), advance_in_short_steps(&start, generations));
        plane.step(generations)?;
        prop_assert_eq!(plane.to_pattern(), advance_in_short_steps(&start, 2 * generations));
    }

    /// A step removes the ships of the previous one again, unless cells were edited in between.
    #[test]
    fn consecutive_steps_give_the_same_cells(
        start in scattered_objects(50),
        steps in prop::collection::vec((1..400u64, prop::option::weighted(0.15, scattered_objects(70))), 2..8),
    ) {
        let (mut plane, mut expected) = (Plane::new(&start)?, start);
        for (generations, addition) in steps {
            plane.step(generations)?;
            expected = advance_in_short_steps(&expected, generations);
            prop_assert_eq!(&plane.to_pattern(), &expected);
            if let Some(addition) = addition {
                plane.paste(&addition)?;
                expected = expected | addition;
            }
        }
    }

    /// The objects are close enough to share a packed window, and to collide there.
    #[test]
    fn nearby_objects_give_the_same_cells(start in scattered_objects(12), step_sizes in [32..600u64, 32..90u64]) {
        let (mut plane, mut total) = (Plane::new(&start)?, 0);
        for step_size in step_sizes {
            plane.step(step_size)?;
            total += step_size;
            prop_assert_eq!(plane.to_pattern(), advance_in_short_steps(&start, total));
        }
    }

    #[test]
    fn soups_give_the_same_cells(
        rule in prop::sample::select(vec!["B3/S23", "B36/S23", "B3/S2-i34q", "B0123478/S01234678", "B0123/S012"]),
        generations in 200..1500u64,
        seed: u64,
    ) {
        let start = Pattern::random(Rect::new(0, 0, 20, 20), 0.4, seed)?.with_rule(rule.parse()?);
        let mut plane = Plane::new(&start)?;
        plane.step(generations)?;
        prop_assert_eq!(plane.to_pattern(), advance_in_short_steps(&start, generations));
    }
}

#[test]
fn every_small_candidate_gives_the_same_cells_on_a_reused_engine() {
    let mut plane = Plane::new(&Pattern::new()).unwrap();
    for seed in 0..3000 {
        let start = Pattern::random(Rect::new(0, 0, 5, 5), 0.5, seed).unwrap();
        plane.reset().unwrap();
        plane.paste(&start).unwrap();
        plane.step(200 + seed % 4).unwrap();
        // The tiles must also be active wherever the cells still change.
        plane.step(9).unwrap();
        assert_eq!(
            plane.to_pattern(),
            advance_in_short_steps(&start, 209 + seed % 4),
            "seed {seed}"
        );
    }
}

#[test]
fn a_ship_returns_when_growth_overtakes_it() {
    // A long line grows sideways at the speed of light.
    let line = Pattern::from_cells((0..900).map(|y| (0, y - 450))).unwrap();
    let start = &line | &build_pattern(GLIDER).translated(100, 0);
    let mut plane = Plane::new(&start).unwrap();
    plane.step(601).unwrap();
    assert_eq!(plane.to_pattern(), advance_in_short_steps(&start, 601));
}

#[test]
fn a_methuselah_jumps_once_only_its_gliders_are_active() {
    let mut plane = Plane::new(&build_pattern(R_PENTOMINO)).unwrap();
    plane.step(1_000_000_000_001u64).unwrap();
    assert_eq!(plane.population(), 116);
    assert!(plane.bounds().unwrap().width > 499_000_000_000u64);
}

#[test]
fn a_stopped_run_has_all_its_ships() {
    let start = Pattern::random(Rect::new(0, 0, 300, 300), 0.4, 5).unwrap();
    let cancel = Cancel::new();
    let token = cancel.clone();
    let budget = Budget::new()
        .with_cancel(&cancel)
        .with_progress(move |_| token.cancel());
    let memory_cap = MemoryCap::from_bytes(170_000);
    let mut cancelled = Plane::new(&start).unwrap();
    let mut capped =
        Plane::with_options(&start, Options::new().with_memory_cap(memory_cap)).unwrap();
    assert_eq!(
        cancelled.advance(&100_000.into(), &budget),
        Err(Stop::Cancelled.at(cancelled.generation()))
    );
    assert_eq!(
        capped.step(100_000),
        Err(Stop::Memory(memory_cap).at(capped.generation()))
    );
    for plane in [cancelled, capped] {
        assert_eq!(
            plane.to_pattern(),
            advance_in_short_steps(&start, plane.generation().to_u64().unwrap())
        );
    }
}
