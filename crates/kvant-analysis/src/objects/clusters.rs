//! Connected components of sorted cell lists.

use super::union_find::UnionFind;
use super::{Cell, ListCell};

/// The offsets at which two cells are connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Adjacency {
    /// Up to this Chebyshev distance.
    Square(i64),
    /// The 3x3 neighbourhood without north-east and south-west.
    Hexagonal,
}

impl Adjacency {
    pub(super) fn radius(self) -> i64 {
        match self {
            Self::Square(radius) => radius,
            Self::Hexagonal => 1,
        }
    }

    pub(super) fn contains(self, offset: Cell) -> bool {
        offset.distance(Cell::ZERO) <= self.radius()
            && (self != Self::Hexagonal || offset.x * offset.y >= 0)
    }

    /// Partitions the indices of the sorted list `cells` into connected components.
    pub(super) fn connect<C: ListCell>(self, cells: &[C]) -> UnionFind {
        let radius = self.radius();
        let max_dx = if self == Self::Hexagonal { 0 } else { radius };
        let position_at = |index: usize| cells[index].position();
        let mut components = UnionFind::new(cells.len());
        // For each row above the current cell, the index range of its adjacent cells.
        let mut windows = vec![(0, 0); radius as usize];
        for index in 0..cells.len() {
            let position = position_at(index);
            if index > 0 && position_at(index - 1) >= position - Cell::new(radius, 0) {
                components.union(index - 1, index);
            }
            for ((start, end), dy) in windows.iter_mut().zip(1..) {
                while position_at(*start) < position - Cell::new(radius, dy) {
                    *start += 1;
                }
                while position_at(*end) <= position + Cell::new(max_dx, -dy) {
                    *end += 1;
                }
                // Every cell of the window is already connected to its first or its last cell.
                if *start < *end {
                    components.union(*start, index);
                    components.union(*end - 1, index);
                }
            }
        }
        components
    }
}

/// The sorted components of the sorted list `cells` at Chebyshev distance `radius`.
pub(crate) fn find_clusters_within<C: ListCell>(radius: i64, cells: &[C]) -> Vec<Vec<C>> {
    let components = Adjacency::Square(radius).connect(cells);
    components.into_groups(cells.iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;
    use kvant_core::strategies::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn agrees_with_testing_every_pair(
            positions in prop::collection::btree_set((0..24i64, 0..24i64), 0..90),
            radius in 0..5i64,
        ) {
            let cells: Vec<_> = positions.iter().map(|&(y, x)| Cell::new(x, y)).collect();
            let adjacency = if radius == 0 { Adjacency::Hexagonal } else { Adjacency::Square(radius) };
            let mut expected = UnionFind::new(cells.len());
            for a in 0..cells.len() {
                (0..a).filter(|&b| adjacency.contains(cells[a] - cells[b])).for_each(|b| expected.union(a, b));
            }
            prop_assert_eq!(adjacency.connect(&cells).into_groups(&cells), expected.into_groups(&cells));
        }
    }
}
