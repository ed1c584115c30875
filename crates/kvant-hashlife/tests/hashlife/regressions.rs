//! Bugs that other HashLife programs have shipped. Those about the memory cap and interruption are in
//! `limits`.

use crate::{create_glider, create_soup, load_pattern, parse_count, run_on_plane};
use kvant_core::{Bounds, Engine, EngineKind, Error, Pattern, Symmetry};
use kvant_hashlife::HashLife;
use std::assert_matches;

#[test]
fn short_steps_lose_no_cell_at_the_edge_of_the_root() {
    // Under this rule the edge moves at the speed of light.
    let seed = Pattern::from_cells([(0, 0), (63, 0), (0, 63), (63, 63)]).unwrap();
    let start = seed.with_rule("B12345678/S012345678".parse().unwrap());
    for steps in [1, 2, 3, 15, 16, 17, 31, 32, 33, 64, 65] {
        let mut life = HashLife::new(&start).unwrap();
        for radius in (steps..=200).step_by(steps as usize) {
            life.step(radius.min(steps)).unwrap();
            let (corner, side) = (-(radius as i64), 64 + 2 * radius);
            assert_eq!(life.bounds(), Some(Bounds::new(corner, corner, side, side)));
        }
        assert_eq!(life.to_pattern(), run_on_plane(&start, &life.generation()));
    }
}

#[test]
fn no_result_is_stale_after_a_change_of_step() {
    for rule in ["B3/S23", "B017/S1"] {
        let start = create_soup(40).with_rule(rule.parse().unwrap());
        let mut life = HashLife::new(&start).unwrap();
        for steps in [64, 1, 65, 2, 32, 64, 96, 3, 1] {
            for generation in [0, 1] {
                let start = start.clone().with_generation(generation);
                life.restore(&start).unwrap();
                life.step(steps).unwrap();
                let target = (generation + steps).into();
                assert_eq!(life.to_pattern(), run_on_plane(&start, &target));
            }
        }
    }
}

#[test]
fn steps_that_differ_only_above_64_bits_are_not_confused() {
    let mut life = HashLife::new(&create_glider()).unwrap();
    for quarter in ["4*2^70", "5*2^70", "6*2^70", "4*2^70"].map(parse_count) {
        life.restore(&create_glider()).unwrap();
        life.step((&quarter + 1) * 4).unwrap();
        let moved = create_glider().translated(&quarter + 1, &quarter + 1);
        assert!(life.to_pattern().same_cells(&moved));
    }
}

#[test]
fn no_result_is_stale_after_a_change_of_rule() {
    let mut life = HashLife::new(&create_soup(40)).unwrap();
    life.step(64).unwrap();
    life.restore(&create_soup(40)).unwrap();
    life.set_rule("B36/S23".parse().unwrap()).unwrap();
    life.step(64).unwrap();
    let start = create_soup(40).with_rule("B36/S23".parse().unwrap());
    assert_eq!(life.to_pattern(), run_on_plane(&start, &64.into()));
}

#[test]
fn a_bounded_rule_is_rejected_and_changes_nothing() {
    let mut life = HashLife::new(&create_glider()).unwrap();
    let outcome = life.set_rule("B3/S23:T20,20".parse().unwrap());
    assert_matches!(
        outcome,
        Err(Error::WrongEngine {
            engine: EngineKind::HashLife,
            ..
        })
    );
    assert_eq!(life.to_pattern(), create_glider());
}

#[test]
fn coordinates_do_not_wrap() {
    for distance in ["2^31", "2^32", "2^62", "2^63", "2^64", "2^127", "2^128"].map(parse_count) {
        for symmetry in [Symmetry::Identity, Symmetry::Rotate180, Symmetry::FlipX] {
            let mut life = HashLife::new(&create_glider().transformed(symmetry)).unwrap();
            life.step(&distance * 4).unwrap();
            let moved = create_glider()
                .translated(&distance, &distance)
                .transformed(symmetry);
            assert_eq!(life.bounds(), moved.bounds());
            assert!(life.region(&moved.bounds().unwrap()).same_cells(&moved));
            assert!(life.region(&Bounds::new(-9, -9, 20, 20)).is_empty());
            assert!((-3..3).all(|offset| !life.get(offset, offset)));

            life.set(0, 0, true).unwrap();
            assert!(life.get(0, 0) && !life.get(1, 0) && !life.get(0, -1));
            assert_eq!(life.region(&Bounds::new(0, 0, 1, 1)).population(), 1);
            assert_eq!(life.population(), 6);
        }
    }
}

#[test]
#[cfg(not(target_family = "wasm"))] // It has no threads.
fn a_deep_tree_needs_no_deep_stack() {
    use kvant_core::{Coord, Count};

    let run = || {
        let distance = Count::power_of_two(20_000);
        let pair = &create_glider() | &create_glider().translated(&distance, 0);
        let mut life = crate::create_with_cap(&pair, 24 << 10).unwrap();
        life.step(&distance * 4 + 4).unwrap();
        assert_eq!(life.population(), 10);
        assert_eq!(life.bounds().unwrap().x, Coord::from(&distance) + 1);
        assert!(life.to_pattern().same_up_to_position(&pair));
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(run).unwrap().join().unwrap();
}

#[test]
fn the_gosper_gun_is_exact_at_thirty_googol() {
    let mut life = HashLife::new(&load_pattern("gosper-gun")).unwrap();
    life.step(parse_count("30*10^100")).unwrap();
    assert_eq!(life.generation(), parse_count("30*10^100"));
    assert_eq!(life.population(), parse_count("5*10^100") + 36);
    assert_eq!(life.to_pattern().population(), life.population());
}
