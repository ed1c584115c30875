//! The identification of the edges of a board.

use super::{Axis, Surface, Topology};

/// An edge of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The row with the minimum y.
    Top,
    /// The row with the maximum y.
    Bottom,
    /// The column with the minimum x.
    Left,
    /// The column with the maximum x.
    Right,
}

impl Side {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Top, Self::Bottom, Self::Left, Self::Right];

    /// Whether this is the top or the bottom.
    pub fn is_horizontal(self) -> bool {
        matches!(self, Self::Top | Self::Bottom)
    }

    /// The axis along which the edge runs.
    pub fn along(self) -> Axis {
        if self.is_horizontal() {
            Axis::X
        } else {
            Axis::Y
        }
    }
}

/// Which of the board's own cells lie just beyond an edge.
///
/// The cells of an edge are numbered from its top or left end. To find the cell beyond number i,
/// count i from the other end if `reversed`, add `shift`, wrap, and take that cell of `from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Seam {
    /// The edge that is joined on.
    pub from: Side,
    /// Whether it runs the other way.
    pub reversed: bool,
    /// How far it slides.
    pub shift: i64,
}

impl Topology {
    /// What is joined to an edge, or `None` at a wall.
    pub fn seam(self, side: Side) -> Option<Seam> {
        let (opposite, adjacent, outwards) = match side {
            Side::Top => (Side::Bottom, Side::Left, -1),
            Side::Bottom => (Side::Top, Side::Right, 1),
            Side::Left => (Side::Right, Side::Top, -1),
            Side::Right => (Side::Left, Side::Bottom, 1),
        };
        let (from, reversed, shift) = match self.surface {
            Surface::Walled => return None,
            Surface::ShiftedTorus { along, shift } if along == side.along() => {
                (opposite, false, shift * outwards)
            }
            Surface::Klein { twisted } if twisted == side.along() => (opposite, true, 0),
            Surface::ShiftedKlein { twisted } if twisted == side.along() => (opposite, true, -1),
            Surface::CrossSurface => (opposite, true, 0),
            Surface::Sphere => (adjacent, false, 0),
            _ => (opposite, false, 0),
        };
        Some(Seam {
            from,
            reversed,
            shift,
        })
    }

    /// The cell of the board that is identified with `x`, `y`, on it or one cell beyond it, or `None` past a wall.
    pub fn cell_seen_at(self, x: i64, y: i64) -> Option<(i64, i64)> {
        let beyond = |axis, at: i64, low, high| match self.range(axis) {
            Some(cells) if at < cells.start => Some(low),
            Some(cells) if at >= cells.end => Some(high),
            _ => None,
        };
        let x_side = beyond(Axis::X, x, Side::Left, Side::Right);
        let y_side = beyond(Axis::Y, y, Side::Top, Side::Bottom);
        let side = match (x_side, y_side) {
            (None, None) => return Some((x, y)),
            (Some(side), None) | (None, Some(side)) => side,
            (Some(x_side), Some(y_side)) => match self.surface {
                Surface::CrossSurface | Surface::Sphere => {
                    return Some((self.edge_coordinate(x_side), self.edge_coordinate(y_side)));
                }
                // Crossing the reversed or shifted seam also wraps along it, which crosses the other seam.
                _ if self
                    .seam(y_side)
                    .is_some_and(|seam| seam.reversed || seam.shift != 0) =>
                {
                    y_side
                }
                _ => x_side,
            },
        };
        let seam = self.seam(side)?;
        let mut along = if side.is_horizontal() { x } else { y };
        if let Some(cells) = self.range(side.along()) {
            let index = if seam.reversed {
                cells.end - 1 - along
            } else {
                along - cells.start
            };
            along = cells.start + (index + seam.shift).rem_euclid(cells.end - cells.start);
        }
        let edge_coordinate = self.edge_coordinate(seam.from);
        Some(if seam.from.is_horizontal() {
            (along, edge_coordinate)
        } else {
            (edge_coordinate, along)
        })
    }

    /// The row or column that is an edge.
    fn edge_coordinate(self, side: Side) -> i64 {
        let cells = self.range(if side.is_horizontal() {
            Axis::Y
        } else {
            Axis::X
        });
        let cells = cells.unwrap_or_default();
        if matches!(side, Side::Top | Side::Left) {
            cells.start
        } else {
            cells.end - 1
        }
    }
}
