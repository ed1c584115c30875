//! Boards: the plane, strips and the bounded surfaces, placed and joined as in Golly.

mod edge_mapping;
mod notation;

pub use edge_mapping::{Seam, Side};

use crate::{Error, Rect, Result, check_coordinates};
use std::ops::Range;

/// The largest width or height of a board.
pub const MAX_SIZE: u64 = 2_000_000_000;

/// A direction on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// Along the top and bottom edges.
    X,
    /// Along the left and right edges.
    Y,
}

/// How a board's edges are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Surface {
    /// `P`: beyond each edge all cells are dead.
    Walled,
    /// `T`: opposite edges are joined.
    Torus,
    /// `T30+5,20`: a torus whose edges along one axis slide as they are joined.
    ShiftedTorus {
        /// The direction of the slide.
        along: Axis,
        /// How many cells a pattern slides as it leaves by the bottom or the right.
        shift: i64,
    },
    /// `K30*,20`: a Klein bottle, whose edges along one axis are joined with a twist.
    Klein {
        /// The direction of the twisted edges.
        twisted: Axis,
    },
    /// `K30*+1,20`: a Klein bottle whose twisted edges also slide by one cell.
    ShiftedKlein {
        /// The direction of the twisted edges.
        twisted: Axis,
    },
    /// `C`: both pairs of edges are joined with a twist.
    CrossSurface,
    /// `S`: the top is joined to the left and the bottom to the right.
    Sphere,
}

/// Why a board is invalid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TopologyError {
    /// The text is not a board.
    #[error("unexpected {found} in the board {text:?}: expected {expected}")]
    Syntax {
        /// The text after the colon.
        text: String,
        /// The character that is wrong, in quotes, or the end of the text.
        found: String,
        /// The characters that are valid there.
        expected: &'static str,
    },
    /// A size is 0 where the board needs one.
    #[error("a board's width or height is 0: it must be from 1 to {MAX_SIZE}")]
    ZeroSize,
    /// A size is above [`MAX_SIZE`].
    #[error("a board's size or shift is {value}: it must be at most {MAX_SIZE}")]
    TooLarge {
        /// The number, in decimal.
        value: String,
    },
    /// A sphere is not square.
    #[error("a sphere is {width}x{height}: its width and height must be equal, as in S30")]
    OblongSphere {
        /// The requested width.
        width: u64,
        /// The requested height.
        height: u64,
    },
    /// Both axes have a shift.
    #[error("a board cannot have a shift on both axes")]
    TwoShifts,
    /// A shift is on a board or an axis that cannot have one.
    #[error("only a bounded torus, or the twisted edges of a Klein bottle, can have a shift")]
    MisplacedShift,
    /// A `*` is on a board that is not a Klein bottle, or on both axes.
    #[error("only a Klein bottle takes a '*', and on one axis")]
    MisplacedTwist,
}

/// The board on which a rule runs. The default is the unbounded plane.
///
/// It parses from and displays as the part of a Golly rule after the colon. A bounded board is
/// centred: its top left cell is (-⌊width/2⌋, -⌊height/2⌋).
///
/// ```
/// # use kvant_core::{Rect, Topology};
/// let board: Topology = "T9,6".parse()?;
/// assert_eq!(board, Topology::torus(9, 6)?);
/// assert_eq!(board.area(), Some(Rect::new(-4, -3, 9, 6)));
/// # Ok::<(), kvant_core::TopologyError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Topology {
    surface: Surface,
    /// The width and the height, where 0 is unbounded.
    sizes: [u32; 2],
}

impl Topology {
    /// The unbounded plane.
    pub const PLANE: Self = Self {
        surface: Surface::Walled,
        sizes: [0, 0],
    };

    /// A bounded board. A shift that changes nothing is dropped, as is a Klein bottle's on an odd size.
    ///
    /// # Errors
    /// If a size is 0 or above [`MAX_SIZE`], or a sphere is not square.
    pub fn new(surface: Surface, width: u64, height: u64) -> Result<Self, TopologyError> {
        let sizes = [check_size(width)?, check_size(height)?];
        let size = |axis: Axis| i64::from(sizes[axis as usize]);
        let surface = match surface {
            Surface::Sphere if width != height => {
                return Err(TopologyError::OblongSphere { width, height });
            }
            Surface::ShiftedTorus { along, shift } => match shift % size(along) {
                0 => Surface::Torus,
                shift => Surface::ShiftedTorus { along, shift },
            },
            Surface::ShiftedKlein { twisted } if size(twisted) % 2 == 1 => {
                Surface::Klein { twisted }
            }
            surface => surface,
        };
        Ok(Self { surface, sizes })
    }

    /// A torus. It fails as [`new`](Self::new) does.
    pub fn torus(width: u64, height: u64) -> Result<Self, TopologyError> {
        Self::new(Surface::Torus, width, height)
    }

    /// A board with dead cells beyond every edge. It fails as [`new`](Self::new) does.
    pub fn walled(width: u64, height: u64) -> Result<Self, TopologyError> {
        Self::new(Surface::Walled, width, height)
    }

    /// A strip between two walls, with `size` cells along `bounded` and unbounded along the other axis.
    pub fn walled_strip(bounded: Axis, size: u64) -> Result<Self, TopologyError> {
        Self::strip(Surface::Walled, bounded, size)
    }

    /// A strip whose two edges are joined, with `size` cells along `bounded`.
    pub fn tube(bounded: Axis, size: u64) -> Result<Self, TopologyError> {
        Self::strip(Surface::Torus, bounded, size)
    }

    fn strip(surface: Surface, bounded: Axis, size: u64) -> Result<Self, TopologyError> {
        let mut sizes = [0, 0];
        sizes[bounded as usize] = check_size(size)?;
        Ok(Self { surface, sizes })
    }

    /// How the edges are joined.
    pub fn surface(self) -> Surface {
        self.surface
    }

    /// The number of cells along an axis, or `None` if it is unbounded.
    #[inline]
    pub fn size(self, axis: Axis) -> Option<u64> {
        Some(self.sizes[axis as usize].into()).filter(|&size| size > 0)
    }

    /// The coordinates of the cells along an axis, or `None` if it is unbounded.
    #[inline]
    pub fn range(self, axis: Axis) -> Option<Range<i64>> {
        self.size(axis)
            .map(|size| -((size / 2) as i64)..size.div_ceil(2) as i64)
    }

    /// All the cells of a board that is bounded along both axes.
    pub fn area(self) -> Option<Rect> {
        let (x, y) = (self.range(Axis::X)?.start, self.range(Axis::Y)?.start);
        Some(Rect::new(x, y, self.size(Axis::X)?, self.size(Axis::Y)?))
    }

    /// Whether this is the unbounded plane.
    #[inline]
    pub fn is_plane(self) -> bool {
        self.sizes == [0, 0]
    }

    /// Whether a cell is on the board.
    #[inline]
    pub fn contains(self, x: i64, y: i64) -> bool {
        let within = |axis, at| self.range(axis).is_none_or(|cells| cells.contains(&at));
        within(Axis::X, x) && within(Axis::Y, y)
    }

    /// Rejects a cell that is off the board or beyond [`COORD_LIMIT`](crate::COORD_LIMIT).
    #[inline]
    pub fn check_cell(self, x: i64, y: i64) -> Result<()> {
        match self.contains(x, y) {
            true => check_coordinates(x, y),
            false => Err(Error::OffBoard { x, y, board: self }),
        }
    }

    /// Whether `area` is not empty, and all its cells are on the board and within
    /// [`COORD_LIMIT`](crate::COORD_LIMIT).
    pub fn contains_rect(self, area: Rect) -> bool {
        Rect::COORDINATE_RANGE.contains_rect(area)
            && self.contains(area.x, area.y)
            && self.contains(
                area.x + (area.width - 1) as i64,
                area.y + (area.height - 1) as i64,
            )
    }

    /// The board with x and y exchanged.
    #[must_use]
    pub fn transposed(self) -> Self {
        let mut surface = self.surface;
        if let Surface::ShiftedTorus { along: axis, .. }
        | Surface::Klein { twisted: axis }
        | Surface::ShiftedKlein { twisted: axis } = &mut surface
        {
            *axis = if *axis == Axis::X { Axis::Y } else { Axis::X };
        }
        Self {
            surface,
            sizes: [self.sizes[1], self.sizes[0]],
        }
    }
}

impl Default for Topology {
    fn default() -> Self {
        Self::PLANE
    }
}

fn check_size(size: u64) -> Result<u32, TopologyError> {
    match size {
        0 => Err(TopologyError::ZeroSize),
        1..=MAX_SIZE => Ok(size as u32),
        _ => Err(TopologyError::TooLarge {
            value: size.to_string(),
        }),
    }
}
