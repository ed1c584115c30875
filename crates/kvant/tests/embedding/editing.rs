//! Rectangular edits, compared with the same edits made one cell at a time.

use crate::{any_area, any_universe, list_cells, read_each_state, wrap_cell};
use kvant::prelude::*;
use kvant_core::Reference;
use kvant_core::strategies::{seeded, soup};
use proptest::prelude::*;

/// Replaces the states of `area` in `expected`. Returns `false` if one is nonzero and off the board.
fn write_each_state(expected: &mut Reference, area: Rect, states: &[u8]) -> bool {
    list_cells(area).zip(states).all(|(cell, &state)| {
        let (x, y) = wrap_cell(expected.rule(), area, cell);
        expected.set_state(x, y, state).is_ok() || state == 0
    })
}

/// Asserts that `edit` has the effect of `writes`, or fails with no effect if they are invalid.
fn assert_edit_matches(
    mut universe: Universe,
    writes: &[(Rect, Vec<u8>)],
    edit: impl FnOnce(&mut Universe) -> kvant::Result<()>,
) -> Result<(), TestCaseError> {
    let before = universe.to_pattern();
    let mut expected = Reference::new(&before)?;
    if !writes
        .iter()
        .all(|(area, states)| write_each_state(&mut expected, *area, states))
    {
        prop_assert!(edit(&mut universe).is_err());
        prop_assert_eq!(universe.to_pattern(), before);
        return Ok(());
    }
    edit(&mut universe)?;
    prop_assert_eq!(universe.to_pattern(), expected.to_pattern());
    // The edit must also have activated the cells around it.
    let mut rebuilt = Universe::new(&expected.to_pattern())?;
    rebuilt.step(9)?;
    universe.step(9)?;
    prop_assert_eq!(universe.to_pattern(), rebuilt.to_pattern());
    Ok(())
}

/// A universe that has run long enough to have inactive regions.
fn any_settled_universe() -> impl Strategy<Value = Universe> {
    (any_universe(), prop_oneof![0..2u64, 60..62u64]).prop_map(|(mut universe, generations)| {
        universe.step(generations).unwrap();
        universe
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn fill_and_clear_match_single_cells(universe in any_settled_universe(), area in any_area(), is_fill: bool) {
        let state = if is_fill { (universe.rule().states() - 1) as u8 } else { 0 };
        let writes = [(area, vec![state; (area.width * area.height) as usize])];
        assert_edit_matches(universe, &writes, |universe| match is_fill {
            true => universe.fill_region(area, state),
            false => universe.clear_region(area),
        })?;
    }

    #[test]
    fn a_reset_engine_matches_a_new_one(mut universe in any_settled_universe(), seed: u64) {
        let start = soup(universe.rule(), Rect::new(-40, -40, 80, 80), 0.4, seed).with_rule(universe.rule().clone());
        universe.reset()?;
        universe.paste(&start)?;
        universe.step(11)?;
        prop_assert_eq!(universe.to_pattern(), start.advanced(11)?);
    }

    #[test]
    fn write_states_matches_single_cells(universe in any_settled_universe(), area in any_area(), seed: u64, is_whole_board: bool) {
        let area = universe.rule().topology().area().filter(|_| is_whole_board).unwrap_or(area);
        let mut states = vec![0; (area.width * area.height) as usize];
        soup(universe.rule(), area, 0.4, seed).read_states(area, &mut states)?;
        assert_edit_matches(universe, &[(area, states.clone())], |universe| universe.write_states(area, &states))?;
    }

    #[test]
    fn paste_modes_match_single_cells(
        universe in any_settled_universe(),
        area in any_area(),
        seed: u64,
        mode in prop::sample::select(&[PasteMode::Or, PasteMode::Copy, PasteMode::Xor, PasteMode::And][..]),
    ) {
        let pattern = soup(universe.rule(), area, 0.4, seed);
        let area = pattern.bounds().map_or(Ok(Rect::default()), |bounds| bounds.to_rect())?;
        let combine = |((x, y), old): ((i64, i64), u8)| match (mode, old, pattern.state(x, y)) {
            (PasteMode::Or | PasteMode::Xor, old, 0) => old,
            (PasteMode::And, _, 0) | (PasteMode::Xor, 1.., _) => 0,
            (PasteMode::And, old, _) => old,
            (_, _, new) => new,
        };
        let states = list_cells(area).zip(read_each_state(&universe, area)).map(combine).collect();
        assert_edit_matches(universe, &[(area, states)], |universe| universe.paste_with(&pattern, mode))?;
    }

    #[test]
    fn transforms_match_single_cells(
        universe in any_settled_universe(),
        area in any_area(),
        symmetry in prop::sample::select(&Symmetry::ALL[..]),
    ) {
        let offset = (area.width as i64 - area.height as i64) / 2;
        let target = match symmetry.swaps_axes() {
            true => Rect::new(area.x + offset, area.y - offset, area.height, area.width),
            false => area,
        };
        let mut cells: Vec<_> = (list_cells(area).zip(read_each_state(&universe, area)))
            .map(|((x, y), state)| (symmetry.apply(x, y), state))
            .collect();
        cells.sort_by_key(|&((x, y), _)| (y, x));
        let writes = [(area, vec![0; cells.len()]), (target, cells.iter().map(|&(_, state)| state).collect())];
        assert_edit_matches(universe, &writes, |universe| {
            assert_eq!(universe.transform_region(area, symmetry)?, Bounds::from(target));
            Ok(())
        })?;
    }
}

#[test]
fn a_huge_rectangle_is_filled_and_cleared_without_expansion() {
    let mut universe = Universe::new(&Pattern::new()).unwrap();
    let side = Count::power_of_two(80);
    universe
        .fill_region(Bounds::new(0, 0, &side, &side), 1)
        .unwrap();
    universe
        .clear_region(Bounds::new(1, 0, &side, &side))
        .unwrap();
    assert_eq!(universe.population(), side);
}
