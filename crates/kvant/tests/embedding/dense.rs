//! Dense buffers and change tracking, compared with single-cell reads.

use crate::{any_area, any_universe, list_cells, read_each_state};
use kvant::prelude::*;
use kvant::{ChangeTracker, Error};
use kvant_core::strategies::seeded;
use proptest::prelude::*;
use std::assert_matches;

fn pack_bits(states: &[u8], width: u64) -> Vec<u64> {
    let pack_word = |cells: &[u8]| {
        cells
            .iter()
            .rev()
            .fold(0, |word, &state| word << 1 | u64::from(state != 0))
    };
    states
        .chunks(width.max(1) as usize)
        .flat_map(|row| row.chunks(64).map(pack_word))
        .collect()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn dense_reads_match_single_cells(universe in any_universe(), area in any_area()) {
        let expected = read_each_state(&universe, area);
        let expected_bits = pack_bits(&expected, area.width);
        let (mut states, mut bits) = (vec![77; expected.len()], vec![!0; expected_bits.len()]);
        universe.read_states(area, &mut states)?;
        universe.read_bits(area, &mut bits)?;
        prop_assert_eq!(&states, &expected);
        prop_assert_eq!(&bits, &expected_bits);

        let pattern = Pattern::from_dense_states(area, &states)?;
        prop_assert!(pattern.same_cells(&universe.copy_region(area)));
        let live_cells = Pattern::from_cells(pattern.cells()?)?;
        prop_assert!(Pattern::from_dense_bits(area, &bits)?.same_cells(&live_cells));
    }

    #[test]
    fn the_tracker_reports_exactly_the_changed_cells(
        mut universe in any_universe(),
        area in any_area(),
        step_sizes in prop::collection::vec(0..4u64, 3),
    ) {
        let mut tracker = ChangeTracker::new(area)?;
        let mut old_states = vec![0; (area.width * area.height) as usize];
        for step_size in step_sizes {
            universe.step(step_size)?;
            tracker.update(&universe)?;
            let new_states = read_each_state(&universe, area);
            let expected: Vec<_> = (list_cells(area).zip(old_states.iter().zip(&new_states)))
                .filter(|(_, (old, new))| old != new)
                .map(|((x, y), (_, &new))| (x, y, new))
                .collect();
            prop_assert_eq!(&tracker.changed_cells().collect::<Vec<_>>(), &expected);
            let rects: Vec<_> = tracker.changed_rects().collect();
            let changes = Pattern::from_cells(expected.iter().map(|&(x, y, _)| (x, y)))?;
            let covered_count: Count = rects.iter().map(|rect| changes.cropped(rect).population()).sum();
            prop_assert_eq!(covered_count, changes.population());
            prop_assert!(rects.iter().all(|&rect| changes.cropped(rect).bounds() == rect.into()));
            old_states = new_states;
        }
    }
}

#[test]
fn padding_bits_are_ignored() {
    let pattern = Pattern::from_dense_bits(Rect::new(0, 0, 3, 1), &[!0]).unwrap();
    assert_eq!(pattern.population(), 3);
}

#[test]
fn invalid_buffers_and_areas_are_rejected() {
    let mut grid = Grid::torus(8, 8).unwrap();
    let error = grid.read_states(grid.area(), &mut [0; 63]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the buffer has 63 elements, and the 8x8 area needs 64"
    );
    assert_matches!(
        grid.write_states(grid.area(), &[2; 64]),
        Err(Error::State { .. })
    );
    assert_matches!(
        grid.read_bits(Rect::new(i64::MAX, 0, 2, 1), &mut [0]),
        Err(Error::OutOfRange(_))
    );
    assert_matches!(
        grid.write_bits(Rect::new(0, 0, u64::MAX, u64::MAX), &[]),
        Err(Error::BufferLength { .. })
    );
    assert_matches!(
        ChangeTracker::new(Rect::new(0, 0, 1 << 40, 1 << 40)),
        Err(Error::Memory { .. })
    );
}

/// Large boards have several slabs, and large writes restore the whole engine.
#[test]
fn large_areas_are_written_and_read_back() {
    use kvant::{EngineKind, Options};
    let (whole, inner) = (
        Rect::new(-1100, -1050, 2200, 2100),
        Rect::new(-1037, -901, 1999, 1801),
    );
    let wide = Rect::new(-5, 7, 70_000, 3);
    let cases = [
        (EngineKind::Grid, "345/2/5:T2200,2100", [whole, inner]),
        (EngineKind::Plane, "345/2/5", [inner, wide]),
        (EngineKind::HashLife, "345/2/5", [inner, whole]),
    ];
    for (engine, rule, areas) in cases {
        let mut expected = Pattern::new().with_rule(rule.parse().unwrap());
        let mut universe = Universe::pinned(&expected, engine, Options::new()).unwrap();
        for area in areas {
            let states: Vec<_> = (0..area.width * area.height)
                .map(|index| (kvant_core::random::mix(index + area.width) % 5) as u8)
                .collect();
            universe.write_states(area, &states).unwrap();
            expected = (expected - Pattern::filled(area, 1))
                | Pattern::from_dense_states(area, &states).unwrap();
            assert!(universe.to_pattern() == expected, "{engine}, {area}");
            let mut actual = vec![77; states.len()];
            universe.read_states(area, &mut actual).unwrap();
            assert!(actual == states, "{engine}, {area}");
        }
    }
}
