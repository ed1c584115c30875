//! Equality, hashing and debug output, none of which depends on how a pattern is stored.

use super::{Anchor, Pattern};
use crate::quadtree::Combine;
use crate::{Bounds, Coord, Symmetry, tile};
use std::fmt;
use std::hash::{Hash, Hasher};

impl Pattern {
    /// Whether the two have the same cells, in the same states and positions.
    pub fn same_cells(&self, other: &Self) -> bool {
        self.bounds() == other.bounds()
            && self.tree.population() == other.tree.population()
            && self.combined(other, Combine::Mismatch).is_empty()
    }

    /// Whether translating one gives the other's cells.
    pub fn same_up_to_position(&self, other: &Self) -> bool {
        self.at_origin().same_cells(&other.at_origin())
    }

    /// The `dx` and `dy` for which `self.translated(dx, dy)` has the cells of `other`, if there are any.
    pub fn translation_to(&self, other: &Self) -> Option<(Coord, Coord)> {
        let [from, to] = [self, other].map(|pattern| pattern.bounds().unwrap_or_default());
        (self.same_up_to_position(other)).then(|| (to.x - from.x, to.y - from.y))
    }

    /// Whether translating, rotating or reflecting one gives the other's cells.
    pub fn same_up_to_symmetry(&self, other: &Self) -> bool {
        let matches = |symmetry| self.transformed(symmetry).same_up_to_position(other);
        self.tree.population() == other.tree.population() && Symmetry::ALL.into_iter().any(matches)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.rule == other.rule
            && self.generation == other.generation
            && (self.anchor == other.anchor || self.is_empty())
            && self.notes == other.notes
            && self.same_cells(other)
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    /// Hashes the bounds, the population and the cells in the first 64x64 of the bounds.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bounds = self.bounds().unwrap_or_default();
        (
            &bounds,
            self.tree.population(),
            &self.rule,
            &self.generation,
        )
            .hash(state);
        let sample = self.quadtree_in(&Bounds::new(bounds.x, bounds.y, 64, 64));
        let leaf = sample.leaf(sample.root());
        (0..tile::SIDE).for_each(|row| state.write_u64(tile::occupied(leaf, row)));
    }
}

impl fmt::Debug for Pattern {
    /// Describes the pattern and, if it is small, draws it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Pattern");
        out.field("rule", &self.rule)
            .field("generation", &self.generation);
        out.field("population", self.tree.population());
        if let Some(bounds) = self.bounds() {
            out.field("bounds", &format_args!("{bounds}"));
            if let (Some(width @ ..=64), Some(height @ ..=64)) =
                (bounds.width.to_u64(), bounds.height.to_u64())
            {
                let cell =
                    |x: u64, y: u64| match self.state(&bounds.x + x as i64, &bounds.y + y as i64) {
                        0 => '.',
                        1 => 'O',
                        state => char::from_digit(state.into(), 10).unwrap_or('+'),
                    };
                let row = |y| (0..width).map(|x| cell(x, y)).collect::<String>();
                out.field("rows", &(0..height).map(row).collect::<Vec<_>>());
            }
        }
        if self.anchor != Anchor::Fixed {
            out.field("anchor", &self.anchor);
        }
        if *self.notes != Default::default() {
            out.field("notes", &self.notes);
        }
        out.finish()
    }
}
