//! Bounding boxes.

use super::{Cell, ListCell};

/// Under a 3x3 rule, two cells within this Chebyshev distance have a common neighbour.
pub(crate) const INTERACTION_RADIUS: i64 = 2;

/// A rectangle, as its top left and bottom right cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BoundingBox {
    pub(crate) min: Cell,
    pub(crate) max: Cell,
}

impl BoundingBox {
    /// The bounding box of a sorted, non-empty list.
    pub(crate) fn of<C: ListCell>(cells: &[C]) -> Self {
        let (mut min, mut max) = (cells[0].position(), cells[cells.len() - 1].position());
        for cell in cells {
            let x = cell.position().x;
            (min.x, max.x) = (min.x.min(x), max.x.max(x));
        }
        Self { min, max }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            min: Cell::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Cell::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    pub(crate) fn translated(self, shift: Cell) -> Self {
        Self {
            min: self.min + shift,
            max: self.max + shift,
        }
    }

    /// The larger of the width and the height.
    pub(crate) fn side(self) -> i64 {
        self.max.distance(self.min) + 1
    }

    /// Whether the Chebyshev distance to `other` is at most `radius`.
    pub(crate) fn is_within(self, radius: i64, other: Self) -> bool {
        let (after, before) = (other.min - self.max, self.min - other.max);
        // One sign test for all four differences saves three branches.
        (radius - after.x) | (radius - after.y) | (radius - before.x) | (radius - before.y) >= 0
    }
}
