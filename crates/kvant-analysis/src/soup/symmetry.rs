//! The symmetries that a soup can have.

use crate::AnalysisError;
use crate::objects::Cell;
use kvant_core::Symmetry::{self, *};
use std::fmt;
use std::str::FromStr;

/// A symmetry group, or one of Catagolue's asymmetric rectangles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Asymmetric,
    HalfTurn,
    QuarterTurn,
    Mirror,
    Diagonal,
    TwoMirrors,
    TwoDiagonals,
    Full,
    Strip { width: i64 },
}

impl Shape {
    fn group(self) -> &'static [Symmetry] {
        match self {
            Self::Asymmetric | Self::Strip { .. } => &[Identity],
            Self::HalfTurn => &[Identity, Rotate180],
            Self::QuarterTurn => &[Identity, Rotate90, Rotate180, Rotate270],
            Self::Mirror => &[Identity, FlipY],
            Self::Diagonal => &[Identity, Transpose],
            Self::TwoMirrors => &[Identity, FlipX, FlipY, Rotate180],
            Self::TwoDiagonals => &[Identity, Transpose, AntiTranspose, Rotate180],
            Self::Full => &Symmetry::ALL,
        }
    }
}

/// Each symmetry's name, its shape, and the number of cells that touch its centre or mirror, if it has one.
const TABLE: [(&str, Shape, u8); 20] = [
    ("C1", Shape::Asymmetric, 0),
    ("C2_1", Shape::HalfTurn, 1),
    ("C2_2", Shape::HalfTurn, 2),
    ("C2_4", Shape::HalfTurn, 4),
    ("C4_1", Shape::QuarterTurn, 1),
    ("C4_4", Shape::QuarterTurn, 4),
    ("D2_+1", Shape::Mirror, 1),
    ("D2_+2", Shape::Mirror, 2),
    ("D2_x", Shape::Diagonal, 0),
    ("D4_+1", Shape::TwoMirrors, 1),
    ("D4_+2", Shape::TwoMirrors, 2),
    ("D4_+4", Shape::TwoMirrors, 4),
    ("D4_x1", Shape::TwoDiagonals, 1),
    ("D4_x4", Shape::TwoDiagonals, 4),
    ("D8_1", Shape::Full, 1),
    ("D8_4", Shape::Full, 4),
    ("8x32", Shape::Strip { width: 32 }, 0),
    ("4x64", Shape::Strip { width: 64 }, 0),
    ("2x128", Shape::Strip { width: 128 }, 0),
    ("1x256", Shape::Strip { width: 256 }, 0),
];

/// The number of entries of [`TABLE`] before the strips.
const SQUARE_SYMMETRY_COUNT: usize = 16;

/// One of the sixteen symmetries of a finite pattern. It parses from and displays as its usual name.
///
/// `C2` and `C4` are rotations, `D2` and `D4` are one or two mirrors along the grid (`+`) or its diagonals
/// (`x`), and `D8` is all four. The last digit is how many cells touch the centre or, for `D2_+`, the
/// mirror. The default, `C1`, is no symmetry.
///
/// Soups with a [root](crate::Soups::from_root) may also be Catagolue's asymmetric strips: `8x32`, `4x64`,
/// `2x128` and `1x256`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "String", try_from = "String"))]
pub struct SoupSymmetry(usize);

impl SoupSymmetry {
    /// The sixteen that any soups can have.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..SQUARE_SYMMETRY_COUNT).map(Self)
    }

    /// The twenty that soups with a root can have.
    pub fn all_with_strips() -> impl ExactSizeIterator<Item = Self> {
        (0..TABLE.len()).map(Self)
    }

    /// The name, such as `D4_+1`.
    pub fn name(self) -> &'static str {
        TABLE[self.0].0
    }

    pub(super) fn shape(self) -> Shape {
        TABLE[self.0].1
    }

    pub(super) fn center_cell_count(self) -> u8 {
        TABLE[self.0].2
    }

    /// The width and height of a seeded soup whose sides are at least `size`.
    pub(super) fn dimensions(self, size: i64) -> Cell {
        let (odd, even) = (size | 1, size + size % 2);
        match (self.shape(), self.center_cell_count()) {
            (Shape::Mirror, 1) => Cell::new(size, odd),
            (Shape::Mirror, _) => Cell::new(size, even),
            (_, 1) => Cell::new(odd, odd),
            (_, 2) => Cell::new(odd, even),
            (_, 4) => Cell::new(even, even),
            _ => Cell::new(size, size),
        }
    }

    /// The images of `cell` under the group, in a soup with these `dimensions`. They may repeat.
    pub(super) fn images(self, cell: Cell, dimensions: Cell) -> impl Iterator<Item = Cell> + Clone {
        let last = dimensions - Cell::new(1, 1);
        let doubled_offset = cell * 2 - last;
        self.shape().group().iter().map(move |symmetry| {
            let (x, y) = symmetry.apply(doubled_offset.x, doubled_offset.y);
            Cell::new(x.midpoint(last.x), y.midpoint(last.y))
        })
    }
}

impl FromStr for SoupSymmetry {
    type Err = AnalysisError;

    fn from_str(text: &str) -> Result<Self, AnalysisError> {
        let is_match = |symmetry: &Self| symmetry.name().eq_ignore_ascii_case(text.trim());
        Self::all_with_strips()
            .find(is_match)
            .ok_or_else(|| AnalysisError::Symmetry(text.into()))
    }
}

impl TryFrom<String> for SoupSymmetry {
    type Error = AnalysisError;

    fn try_from(text: String) -> Result<Self, AnalysisError> {
        text.parse()
    }
}

impl From<SoupSymmetry> for String {
    fn from(symmetry: SoupSymmetry) -> Self {
        symmetry.name().to_owned()
    }
}

impl fmt::Display for SoupSymmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for SoupSymmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
