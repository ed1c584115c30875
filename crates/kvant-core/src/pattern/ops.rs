//! Translation, symmetries, cropping and set operations on patterns.
//!
//! Each result keeps the rule, generation and notes of the pattern on the left.

use super::{Anchor, Pattern};
use crate::quadtree::{Combine, Quadtree};
use crate::{Bounds, Coord, Count, Symmetry};
use std::ops::{BitAnd, BitOr, BitXor, Sub};
use std::sync::Arc;

impl Pattern {
    fn with_cells(&self, tree: Arc<Quadtree>, x: Coord, y: Coord) -> Self {
        Self {
            tree,
            corner: (x, y),
            anchor: Anchor::Fixed,
            ..self.clone()
        }
    }

    /// The pattern moved right by `dx` and down by `dy`. No cell is copied.
    #[must_use]
    pub fn translated(&self, dx: impl Into<Coord>, dy: impl Into<Coord>) -> Self {
        self.with_cells(
            Arc::clone(&self.tree),
            &self.corner.0 + dx,
            &self.corner.1 + dy,
        )
    }

    /// The pattern moved so that its bounds start at (0, 0).
    #[must_use]
    pub fn at_origin(&self) -> Self {
        let bounds = self.bounds().unwrap_or_default();
        self.translated(-bounds.x, -bounds.y)
    }

    /// The cells rotated or reflected about (0, 0). The rule is not transformed.
    #[must_use]
    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        let (x, y) = symmetry.apply(self.corner.0.clone(), self.corner.1.clone());
        let max_offset = Coord::from(Count::power_of_two(self.tree.level())) - 1;
        let x = if symmetry.negates_x() {
            x - &max_offset
        } else {
            x
        };
        let y = if symmetry.negates_y() {
            y - &max_offset
        } else {
            y
        };
        self.with_cells(Arc::new(self.tree.transformed(symmetry)), x, y)
    }

    /// The cells that are inside `bounds`.
    #[must_use]
    pub fn cropped(&self, bounds: impl Into<Bounds>) -> Self {
        let own_bounds = self.bounds().unwrap_or_default();
        match own_bounds.intersection(&bounds.into()).unwrap_or_default() {
            kept if kept == own_bounds => self.translated(0, 0),
            kept => self.with_cells(self.quadtree_in(&kept), kept.x, kept.y),
        }
    }

    /// The cells that are in either, also written `&a | &b`. Where both have one, this state is kept.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.combined(other, Combine::Union)
    }

    /// The cells that are in both, also written `&a & &b`. They keep this pattern's states.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        self.combined(other, Combine::Intersection)
    }

    /// The cells that are not in `other`, also written `&a - &b`.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        self.combined(other, Combine::Difference)
    }

    /// The cells that are in just one of the two, also written `&a ^ &b`.
    #[must_use]
    pub fn xor(&self, other: &Self) -> Self {
        self.combined(other, Combine::Xor)
    }

    pub(super) fn combined(&self, other: &Self, operation: Combine) -> Self {
        let bounds = match (self.bounds(), other.bounds(), operation) {
            (Some(a), Some(b), Combine::Intersection) => a.intersection(&b),
            (a, _, Combine::Intersection | Combine::Difference) => a,
            (Some(a), Some(b), _) => Some(a.union(&b)),
            (a, b, _) => a.or(b),
        };
        let bounds = bounds.unwrap_or_default();
        let tree = self
            .quadtree_in(&bounds)
            .combined(&other.quadtree_in(&bounds), operation);
        self.with_cells(Arc::new(tree), bounds.x, bounds.y)
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident = $call:ident),*) => {$(
        impl $operator for &Pattern {
            type Output = Pattern;
            fn $method(self, other: Self) -> Pattern {
                self.$call(other)
            }
        }

        impl $operator for Pattern {
            type Output = Pattern;
            fn $method(self, other: Self) -> Pattern {
                self.$call(&other)
            }
        }
    )*};
}

operators!(
    BitOr::bitor = union,
    BitAnd::bitand = intersection,
    Sub::sub = difference,
    BitXor::bitxor = xor
);
