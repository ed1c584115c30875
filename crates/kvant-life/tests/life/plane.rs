use crate::script::{Call, calls, check_against_reference};
use kvant_core::strategies::{pattern, rule, seeded, strip};
use kvant_core::{
    Budget, COORD_LIMIT, Cancel, Count, Engine, Error, MemoryCap, Pattern, Rect, Reference, Rule,
    Stop, Symmetry, Topology, topology::Surface,
};
use kvant_life::{Grid, Options, Plane};
use proptest::prelude::*;
use std::assert_matches;

fn glider() -> Pattern {
    Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]).unwrap()
}

fn size() -> impl Strategy<Value = u64> + Clone {
    prop_oneof![1..6u64, 22..27u64, 47..51u64, 1..130u64]
}

fn rule_on_strip() -> impl Strategy<Value = Rule> {
    (rule(), strip(size())).prop_map(|(rule, strip)| rule.with_topology(strip))
}

fn on_untwisted_board(rule: impl Strategy<Value = Rule>) -> impl Strategy<Value = Rule> {
    let surface = prop_oneof![Just(Surface::Torus), Just(Surface::Walled)];
    (rule, surface, size(), size()).prop_map(|(rule, surface, width, height)| {
        rule.with_topology(Topology::new(surface, width, height).unwrap())
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_rule_agrees_with_the_reference(start in pattern(rule(), 60), calls in calls(11)) {
        check_against_reference(Plane::with_options, &start, &calls)?;
    }

    #[test]
    fn strips_agree_with_the_reference(start in pattern(rule_on_strip(), 70), calls in calls(11)) {
        check_against_reference(Plane::with_options, &start, &calls)?;
    }

    #[test]
    fn untwisted_boards_agree_with_the_reference(start in pattern(on_untwisted_board(rule()), 130), calls in calls(11)) {
        check_against_reference(Plane::on_board, &start, &calls)?;
    }

    /// Tiles at the edges must activate their neighbours, and must become inactive too.
    #[test]
    fn a_settling_board_agrees_with_grid(rule in on_untwisted_board(Just(Rule::LIFE)), seed: u64) {
        let mut grid = Grid::empty(rule, Options::new())?;
        grid.randomize(0.4, seed)?;
        let mut plane = Plane::on_board(&grid.to_pattern(), Options::new())?;
        grid.step(4001)?;
        plane.step(4001)?;
        let cells = grid.to_pattern();
        prop_assert_eq!(&plane.to_pattern(), &cells);
        grid.step(2)?;
        plane.step(8)?;
        prop_assert_eq!(plane.awake_tile_count() == 0, grid.to_pattern().same_cells(&cells));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Steps of 32 generations or more start in a packed window.
    #[test]
    fn small_patterns_agree_with_the_reference(start in pattern(rule(), 8), generations in 32..40u64) {
        check_against_reference(Plane::with_options, &start, &[Call::Step(generations), Call::Step(5)])?;
    }

    /// Long enough for tiles to become inactive, be freed and be activated again.
    #[test]
    fn settling_life_agrees_with_the_reference(start in pattern(Just(Rule::LIFE), 14), calls in calls(150)) {
        let calls: Vec<_> = calls.into_iter().filter(|call| !matches!(call, Call::ChangeRule(_))).collect();
        check_against_reference(Plane::with_options, &start, &calls)?;
    }
}

#[test]
fn an_edit_that_restores_the_generation_before_is_not_taken_for_period_two() {
    // The block is deleted, and a generation later there is as little as there was two before.
    let mut plane = Plane::new(&Pattern::from_cells([(0, 0), (1, 0), (2, 0)]).unwrap()).unwrap();
    plane.step(11).unwrap();
    let mut reference = Reference::new(&plane.to_pattern()).unwrap();
    for engine in [&mut plane as &mut dyn Engine, &mut reference] {
        engine.set(20, 23, true).unwrap();
        for _ in 0..3 {
            engine.advance(&1.into(), &Budget::new()).unwrap();
        }
    }
    assert_eq!(plane.to_pattern(), reference.to_pattern());
}

#[test]
fn ash_becomes_inactive_and_then_any_jump_is_free() {
    let t_tetromino = Pattern::from_cells([(0, 0), (1, 0), (2, 0), (1, 1)]).unwrap();
    let mut plane = Plane::new(&t_tetromino).unwrap();
    (0..15).for_each(|_| plane.step(1).unwrap());
    assert_eq!(plane.awake_tile_count(), 0);
    let odd = plane.to_pattern();
    plane.step(Count::power_of_two(300)).unwrap();
    assert!(plane.to_pattern().same_cells(&odd));
    plane.step(1).unwrap();
    assert!(!plane.to_pattern().same_cells(&odd));
    assert_eq!(plane.generation(), Count::power_of_two(300) + 16);
}

#[test]
fn a_glider_leaves_no_trail_of_tiles() {
    let mut plane = Plane::new(&glider()).unwrap();
    plane.step(400_000).unwrap();
    assert!(
        plane
            .to_pattern()
            .same_cells(&glider().translated(100_000, 100_000))
    );
    assert!(plane.tile_count() < 200, "{}", plane.tile_count());
}

#[test]
fn threads_give_the_same_cells() {
    let soup = Pattern::random(Rect::new(0, 0, 2300, 2300), 0.4, 7).unwrap();
    let run = |threads| {
        let mut plane = Plane::new(&soup).unwrap();
        crate::run_on_threads(threads, || plane.step(13)).unwrap();
        plane.to_pattern()
    };
    assert_eq!(run(1), run(3));
}

/// Enough tiles for Plane to sort them, and enough rows for Grid to step deep passes in several groups.
#[test]
fn a_large_board_is_the_same_in_tiles_and_on_grid() {
    let mut grid = Grid::torus(16_001, 1100).unwrap();
    let soup = Pattern::random(Rect::new(7000, -550, 1000, 1100), 0.4, 3).unwrap();
    grid.paste(&(&soup | &soup.translated(-15_000, 0))).unwrap();
    let mut plane = Plane::on_board(&grid.to_pattern(), Options::new()).unwrap();
    grid.step(701).unwrap();
    plane.step(701).unwrap();
    assert_eq!(plane.to_pattern(), grid.to_pattern());
}

#[test]
fn growth_stops_at_the_memory_cap_in_a_consistent_state() {
    let seed = glider().with_rule("B12/S".parse().unwrap());
    let cap = MemoryCap::from_bytes(100_000);
    let mut plane = Plane::with_options(&seed, Options::new().with_memory_cap(cap)).unwrap();
    let error = plane.step(10_000).unwrap_err();
    assert_eq!(error, Stop::Memory(cap).at(plane.generation()));
    assert!(plane.memory_bytes() <= cap.bytes() && plane.generation() > 50);
    let mut uncapped = Plane::new(&seed).unwrap();
    uncapped.step(plane.generation()).unwrap();
    assert_eq!(plane.to_pattern(), uncapped.to_pattern());

    let loaded = Plane::with_options(
        &uncapped.to_pattern(),
        Options::new().with_memory_cap(MemoryCap::from_bytes(9000)),
    );
    assert_matches!(loaded, Err(Error::Memory { .. }));
}

/// Near the cap, tiles are freed in the middle of a pass, some of them just before they are needed.
#[test]
fn no_memory_cap_changes_a_cell() {
    for (seed, kib) in (0..).zip((40..400).step_by(6)) {
        let rule = ["345/2/4", "/2/3", "B3/S23"][seed as usize % 3];
        let start = Pattern::random(Rect::new(0, 0, 40, 40), 0.4, seed).unwrap();
        let start = start.with_rule(rule.parse().unwrap());
        let options = Options::new().with_memory_cap(MemoryCap::from_bytes(kib << 10));
        let mut capped = Plane::with_options(&start, options).unwrap();
        if let Err(error) = capped.step(2000) {
            assert_eq!(
                error,
                Stop::Memory(options.memory_cap()).at(capped.generation())
            );
        }
        let mut uncapped = Plane::new(&start).unwrap();
        uncapped.step(capped.generation()).unwrap();
        assert_eq!(capped.to_pattern(), uncapped.to_pattern(), "{kib} KiB");
    }
}

#[test]
fn a_cancelled_run_can_be_resumed() {
    let cancel = Cancel::new();
    let token = cancel.clone();
    let budget = Budget::new()
        .with_cancel(&cancel)
        .with_progress(move |_| token.cancel());
    let mut plane = Plane::new(&glider()).unwrap();
    let error = plane
        .advance(&Count::power_of_two(80), &budget)
        .unwrap_err();
    assert_eq!(error, Stop::Cancelled.at(plane.generation()));
    plane
        .step(
            Count::from(1_000_000)
                .checked_sub(plane.generation())
                .unwrap(),
        )
        .unwrap();
    assert!(
        plane
            .to_pattern()
            .same_cells(&glider().translated(250_000, 250_000))
    );
}

#[test]
fn the_edge_of_the_coordinates_is_an_error_and_no_cell_is_lost() {
    for symmetry in Symmetry::ALL {
        let start = glider()
            .translated(COORD_LIMIT - 100, 0)
            .transformed(symmetry);
        let (mut plane, mut reference) =
            (Plane::new(&start).unwrap(), Reference::new(&start).unwrap());
        assert_eq!(plane.step(1000), reference.step(1000));
        assert_eq!(
            plane.step(1),
            Err(Stop::OutOfRange.at(reference.generation()))
        );
        assert_eq!(plane.to_pattern(), reference.to_pattern());
    }
    let mut plane = Plane::new(&glider()).unwrap();
    for edge in [i64::MIN, i64::MAX] {
        assert_eq!(
            plane.set(edge, 0, true),
            Err(Error::OutOfRange(edge.into()))
        );
        assert!(!plane.get(0, edge));
        assert_matches!(
            Plane::new(&glider().translated(0, edge)),
            Err(Error::OutOfRange(_))
        );
    }
}

#[test]
fn a_bounded_board_is_rejected() {
    let on_torus = glider().with_rule("B3/S23:T9,9".parse().unwrap());
    assert_matches!(Plane::new(&on_torus), Err(Error::WrongEngine { .. }));
    let twisted = glider().with_rule("B3/S23:K9*,9".parse().unwrap());
    let result = Plane::on_board(&twisted, Options::new());
    assert_matches!(result, Err(Error::WrongEngine { .. }));
}
