//! Finding one pattern in another.

use crate::*;
use kvant_analysis::{AnalysisError, occurrences};
use kvant_core::{Bounds, Rect, Symmetry};

#[test]
fn each_occurrence_says_how_to_rebuild_it() {
    let (ash, glider) = (
        advance_naively(&parse_life(R_PENTOMINO), 1103),
        parse_life(GLIDER),
    );
    let found = occurrences(&ash, &glider).unwrap();
    assert_eq!(found.len(), 6);
    for at in found {
        let copy = advance_naively(&glider, at.phase)
            .transformed(at.symmetry)
            .at_origin();
        assert!(
            ash.cropped(at.area)
                .same_cells(&copy.translated(at.area.x, at.area.y))
        );
    }
    assert_eq!(occurrences(&ash, &parse_life(BLOCK)).unwrap().len(), 8);
    assert_eq!(occurrences(&ash, &parse_life("3o!")).unwrap().len(), 4);
}

#[test]
fn agrees_with_trying_every_position() {
    let haystack = Pattern::random(Rect::new(-70, -9, 140, 75), 0.12, 5).unwrap();
    let needle = parse_life("2o$2bo!");
    let mut expected = Vec::new();
    for symmetry in Symmetry::ALL {
        let shape = needle.transformed(symmetry).at_origin();
        let Bounds { width, height, .. } = shape.bounds().unwrap();
        let cells: Vec<_> = shape.cells().unwrap().collect();
        for (x, y) in haystack
            .cells()
            .unwrap()
            .map(|(x, y)| (x - cells[0].0, y - cells[0].1))
        {
            let agrees = |(u, v): (i64, i64)| haystack.get(x + u, y + v) == cells.contains(&(u, v));
            if cells
                .iter()
                .all(|(u, v)| (0..9).all(|i| agrees((u + i % 3 - 1, v + i / 3 - 1))))
            {
                expected.push(Bounds::new(x, y, &width, &height).to_rect().unwrap());
            }
        }
    }
    expected.sort_by_key(|area| (area.y, area.x));
    let found = occurrences(&haystack, &needle).unwrap();
    assert!(expected.len() > 10);
    assert_eq!(found.iter().map(|at| at.area).collect::<Vec<_>>(), expected);
}

#[test]
fn empty_patterns() {
    assert_eq!(
        occurrences(&Pattern::new(), &parse_life(BLOCK)),
        Ok(Vec::new())
    );
    assert_eq!(
        occurrences(&parse_life(BLOCK), &Pattern::new()),
        Err(AnalysisError::EmptyNeedle)
    );
}
