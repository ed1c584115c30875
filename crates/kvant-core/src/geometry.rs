//! Rectangles and the symmetries of the square.

use crate::{Coord, Count, Error, Result};
use std::fmt;

/// Calls that take or give `i64` coordinates serve `-COORD_LIMIT..=COORD_LIMIT`, which is ±2^62.
///
/// The unused bit lets engines compute the coordinates of neighbours without overflow.
pub const COORD_LIMIT: i64 = (1 << 62) - 1;

/// Returns [`Error::OutOfRange`] if `x` or `y` is beyond [`COORD_LIMIT`].
#[inline]
pub fn check_coordinates(x: i64, y: i64) -> Result<()> {
    match [x, y]
        .into_iter()
        .find(|at| !(-COORD_LIMIT..=COORD_LIMIT).contains(at))
    {
        Some(at) => Err(Error::OutOfRange(at.into())),
        None => Ok(()),
    }
}

/// A rectangle of cells, exact at any size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bounds {
    /// The leftmost column.
    pub x: Coord,
    /// The top row.
    pub y: Coord,
    /// The number of columns.
    pub width: Count,
    /// The number of rows.
    pub height: Count,
}

impl Bounds {
    /// The rectangle with its top left cell at `x`, `y`.
    pub fn new(
        x: impl Into<Coord>,
        y: impl Into<Coord>,
        width: impl Into<Count>,
        height: impl Into<Count>,
    ) -> Self {
        Self {
            x: x.into(),
            y: y.into(),
            width: width.into(),
            height: height.into(),
        }
    }

    /// The rectangle that includes these four sides.
    pub fn from_sides(left: Coord, top: Coord, right: &Coord, bottom: &Coord) -> Self {
        Self {
            width: right.distance(&left) + 1,
            height: bottom.distance(&top) + 1,
            x: left,
            y: top,
        }
    }

    /// The rightmost column.
    pub fn right(&self) -> Coord {
        &self.x + &self.width - 1
    }

    /// The bottom row.
    pub fn bottom(&self) -> Coord {
        &self.y + &self.height - 1
    }

    /// The rectangle with `margin` more cells on every side.
    #[must_use]
    pub fn padded(&self, margin: impl Into<Count>) -> Self {
        let margin = margin.into();
        let (width, height) = (&self.width + &margin * 2, &self.height + &margin * 2);
        Self::new(&self.x - &margin, &self.y - &margin, width, height)
    }

    /// The smallest rectangle that holds both.
    pub fn union(&self, other: &Self) -> Self {
        Self::from_sides(
            (&self.x).min(&other.x).clone(),
            (&self.y).min(&other.y).clone(),
            &self.right().max(other.right()),
            &self.bottom().max(other.bottom()),
        )
    }

    /// The cells that are in both, if there are any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let (left, top) = ((&self.x).max(&other.x), (&self.y).max(&other.y));
        let right = self.right().min(other.right());
        let bottom = self.bottom().min(other.bottom());
        (*left <= right && *top <= bottom)
            .then(|| Self::from_sides(left.clone(), top.clone(), &right, &bottom))
    }

    /// The same rectangle in machine integers.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if it reaches beyond [`COORD_LIMIT`].
    pub fn to_rect(&self) -> Result<Rect> {
        let to_i64 = i64::try_from;
        let (x, y) = (to_i64(self.x.clone())?, to_i64(self.y.clone())?);
        let (right, bottom) = (to_i64(self.right())?, to_i64(self.bottom())?);
        check_coordinates(x, y)?;
        check_coordinates(right, bottom)?;
        Ok(Rect::new(
            x,
            y,
            (right - x + 1) as u64,
            (bottom - y + 1) as u64,
        ))
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}x{} at ({}, {})",
            self.width, self.height, self.x, self.y
        )
    }
}

/// A rectangle of cells in machine integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rect {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

impl Rect {
    /// The cells within [`COORD_LIMIT`].
    pub(crate) const COORDINATE_RANGE: Self = {
        let side = 2 * COORD_LIMIT as u64 + 1;
        Self::new(-COORD_LIMIT, -COORD_LIMIT, side, side)
    };

    /// The rectangle with its top left cell at `x`, `y`.
    pub const fn new(x: i64, y: i64, width: u64, height: u64) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }

    /// Whether the cell is inside.
    #[inline]
    pub fn contains(&self, x: i64, y: i64) -> bool {
        let contains_x = x >= self.x && x.abs_diff(self.x) < self.width;
        contains_x && y >= self.y && y.abs_diff(self.y) < self.height
    }

    /// Whether `other` is not empty and all its cells are inside.
    pub fn contains_rect(&self, other: Self) -> bool {
        self.contains(other.x, other.y)
            && (1..=self.width - other.x.abs_diff(self.x)).contains(&other.width)
            && (1..=self.height - other.y.abs_diff(self.y)).contains(&other.height)
    }
}

impl From<Rect> for Bounds {
    fn from(rect: Rect) -> Self {
        Self::new(rect.x, rect.y, rect.width, rect.height)
    }
}

impl From<&Rect> for Bounds {
    fn from(rect: &Rect) -> Self {
        (*rect).into()
    }
}

impl From<&Bounds> for Bounds {
    fn from(bounds: &Bounds) -> Self {
        bounds.clone()
    }
}

impl From<Rect> for Option<Bounds> {
    fn from(rect: Rect) -> Self {
        Some(rect.into())
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Bounds::from(*self).fmt(f)
    }
}

/// One of the eight ways to rotate or reflect the plane about the cell (0, 0).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Symmetry {
    /// (x, y) stays.
    #[default]
    Identity,
    /// To (-x, y).
    FlipX,
    /// To (x, -y).
    FlipY,
    /// To (-x, -y).
    Rotate180,
    /// To (y, x).
    Transpose,
    /// To (-y, x), a quarter turn clockwise on the screen.
    Rotate90,
    /// To (y, -x).
    Rotate270,
    /// To (-y, -x).
    AntiTranspose,
}

impl Symmetry {
    /// All eight.
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::FlipX,
        Self::FlipY,
        Self::Rotate180,
        Self::Transpose,
        Self::Rotate90,
        Self::Rotate270,
        Self::AntiTranspose,
    ];

    /// The image of the cell at `x`, `y`.
    pub fn apply<T: std::ops::Neg<Output = T>>(self, x: T, y: T) -> (T, T) {
        let (x, y) = if self.swaps_axes() { (y, x) } else { (x, y) };
        (
            if self.negates_x() { -x } else { x },
            if self.negates_y() { -y } else { y },
        )
    }

    /// Whether x and y are swapped. That comes before any negation.
    pub const fn swaps_axes(self) -> bool {
        self as u8 & 4 != 0
    }

    /// Whether the new x is negated.
    pub const fn negates_x(self) -> bool {
        self as u8 & 1 != 0
    }

    /// Whether the new y is negated.
    pub const fn negates_y(self) -> bool {
        self as u8 & 2 != 0
    }
}
