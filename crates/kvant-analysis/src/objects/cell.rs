//! The elements of sorted cell lists.

use super::BoundingBox;
use kvant_core::{Pattern, Result, Symmetry};
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{Add, Mul, Sub};

/// A position, a displacement, or a live cell of a two-state rule. The order is row-major.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell {
    pub(crate) y: i64,
    pub(crate) x: i64,
}

/// A cell of a multi-state rule, whose `state` is not 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StateCell {
    position: Cell,
    state: u8,
}

/// A non-empty cell, ordered by position. Adding a [`Cell`] translates it.
pub(crate) trait ListCell:
    Copy + Debug + Ord + Hash + Add<Cell, Output = Self> + Sub<Cell, Output = Self>
{
    fn from_state(position: Cell, state: u8) -> Self;
    fn position(self) -> Cell;
    fn state(self) -> u8;

    /// The sorted cells of `pattern`.
    fn list(pattern: &Pattern) -> Result<Vec<Self>> {
        let cells = pattern.cells()?.with_states();
        Ok(cells
            .map(|(x, y, state)| Self::from_state(Cell::new(x, y), state))
            .collect())
    }

    /// A pattern with `cells`, under Life.
    fn build_pattern(cells: &[Self]) -> Result<Pattern> {
        let to_tuple = |cell: &Self| (cell.position().x, cell.position().y, cell.state());
        Pattern::from_states(cells.iter().map(to_tuple))
    }
}

/// Evaluates `$body` with `$cell` as the smallest [`ListCell`] type that holds the states of `$rule`.
macro_rules! dispatch_cell_type {
    ($rule:expr, $cell:ident => $body:expr) => {
        if $rule.states() == 2 {
            type $cell = $crate::objects::Cell;
            $body
        } else {
            type $cell = $crate::objects::StateCell;
            $body
        }
    };
}
pub(crate) use dispatch_cell_type;

/// The state at `position` in the sorted list `cells`.
pub(crate) fn get_state<C: ListCell>(cells: &[C], position: Cell) -> u8 {
    let index = cells.binary_search_by_key(&position, |cell| cell.position());
    index.map_or(0, |index| cells[index].state())
}

impl Cell {
    pub(crate) const ZERO: Self = Self::new(0, 0);

    pub(crate) const fn new(x: i64, y: i64) -> Self {
        Self { y, x }
    }

    /// The set bits of `word`, whose lowest bit is at `start`.
    #[inline]
    pub(crate) fn iter_word(mut word: u64, start: Self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros())?;
            word &= word - 1;
            Some(start + Self::new(bit.into(), 0))
        })
    }

    /// Applies `symmetry` to `cells`. The result is sorted and relative to its bounding box.
    pub(crate) fn transform_shape(cells: &[Self], symmetry: Symmetry) -> Vec<Self> {
        let transform = |cell: &Self| {
            let (x, y) = symmetry.apply(cell.x, cell.y);
            Self::new(x, y)
        };
        let mut cells: Vec<_> = cells.iter().map(transform).collect();
        cells.sort_unstable();
        let corner = BoundingBox::of(&cells).min;
        cells.into_iter().map(|cell| cell - corner).collect()
    }

    /// The 3x3 neighbourhood, in row-major order.
    pub(crate) fn iter_3x3(self) -> impl Iterator<Item = Self> {
        (0..9).map(move |index| self + Self::new(index % 3 - 1, index / 3 - 1))
    }

    /// The Chebyshev distance.
    pub(crate) fn distance(self, other: Self) -> i64 {
        (self.x - other.x).abs().max((self.y - other.y).abs())
    }

    /// The elements of the sorted list `items` within Chebyshev distance `radius`.
    pub(super) fn iter_neighbours<T>(
        self,
        radius: i64,
        items: &[T],
        get_position: impl Fn(&T) -> Cell + Copy,
    ) -> impl Iterator<Item = &T> {
        (self.y - radius..=self.y + radius).flat_map(move |y| {
            let (first, last) = (Self::new(self.x - radius, y), Self::new(self.x + radius, y));
            let start = items.partition_point(|item| get_position(item) < first);
            (items[start..].iter()).take_while(move |item| get_position(item) <= last)
        })
    }
}

impl ListCell for Cell {
    fn from_state(position: Cell, _: u8) -> Self {
        position
    }

    fn position(self) -> Cell {
        self
    }

    fn state(self) -> u8 {
        1
    }
}

impl ListCell for StateCell {
    fn from_state(position: Cell, state: u8) -> Self {
        Self { position, state }
    }

    fn position(self) -> Cell {
        self.position
    }

    fn state(self) -> u8 {
        self.state
    }
}

impl Add for Cell {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Cell {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<i64> for Cell {
    type Output = Self;
    fn mul(self, factor: i64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Add<Cell> for StateCell {
    type Output = Self;
    fn add(self, shift: Cell) -> Self {
        Self::from_state(self.position + shift, self.state)
    }
}

impl Sub<Cell> for StateCell {
    type Output = Self;
    fn sub(self, shift: Cell) -> Self {
        Self::from_state(self.position - shift, self.state)
    }
}
