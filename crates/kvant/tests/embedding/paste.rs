//! Pasting into an engine.

use kvant::prelude::*;
use kvant::{EngineKind, Error, Options};
use std::assert_matches;

#[test]
fn a_paste_adds_every_cell_or_none() {
    let row = Pattern::from_cells([(0, 0), (1, 0), (2, 0)]).unwrap();
    let mut board = Grid::torus(8, 8).unwrap();
    board.set(-4, -4, true).unwrap();
    board.paste(&row).unwrap();
    let outcome = board.paste(&row.translated(2, 1));
    assert_matches!(outcome, Err(Error::DoesNotFit { .. }));
    let cells: Vec<_> = board.cells().unwrap().collect();
    assert_eq!(cells, [(-4, -4), (0, 0), (1, 0), (2, 0)]);
}

#[test]
fn every_engine_pastes_a_large_pattern_over_its_own_cells() {
    let rule: Rule = "345/2/4".parse().unwrap();
    let old = Pattern::from_states((0..90).map(|x| (x, 7, 3))).unwrap();
    let old = old.with_rule(rule.clone()).with_generation(5);
    let new = Pattern::random(Rect::new(-3, -9, 70, 70), 0.5, 1).unwrap();
    let expected = new.union(&old).with_rule(rule).with_generation(5);
    for engine in [EngineKind::Plane, EngineKind::HashLife] {
        let mut universe = Universe::pinned(&old, engine, Options::new()).unwrap();
        universe.paste(&new).unwrap();
        assert_eq!(universe.to_pattern(), expected);
    }
}

#[test]
fn a_universe_pastes_beyond_the_coordinate_limit() {
    let block = Pattern::from_cells([(0, 0), (1, 0), (0, 1), (1, 1)]).unwrap();
    let distant = block.translated(Count::power_of_two(100), 0);
    let mut universe = Universe::new(&block).unwrap();
    universe.paste(&distant).unwrap();
    assert_eq!(universe.to_pattern(), block | distant);
}
