//! The mapping between cell coordinates and tile coordinates.
//!
//! On a bounded axis the last two tiles share the remaining cells equally. They may be short, but never
//! shorter than the halo unless the whole board is.

use super::shape::{self, Extent, TileShape};
use kvant_core::topology::{Axis, Surface};
use kvant_core::{Rect, Topology};
use std::ops::{Range, RangeInclusive};

const SIDE: i64 = shape::SIDE as i64;
const HALO: i64 = shape::HALO as i64;

/// A tile's column and row.
pub(super) type TileCoord = (i64, i64);

#[derive(Clone, Copy, Debug)]
struct AxisBounds {
    first_cell: i64,
    cell_count: i64,
    tile_count: i64,
    /// Whether the two ends are joined. Otherwise they are walls.
    wraps: bool,
}

/// The tiles along one axis, which is unbounded if it has no [`AxisBounds`].
#[derive(Clone, Copy, Debug)]
struct AxisTiling(Option<AxisBounds>);

impl AxisTiling {
    fn new(topology: Topology, axis: Axis) -> Self {
        Self(topology.range(axis).map(|Range { start, end }| AxisBounds {
            first_cell: start,
            cell_count: end - start,
            tile_count: (end - start + SIDE - 1) / SIDE,
            wraps: topology.surface() == Surface::Torus,
        }))
    }

    /// The first cell of a tile.
    #[inline]
    fn start(self, tile: i64) -> i64 {
        let Some(bounds) = self.0 else {
            return tile * SIDE;
        };
        let offset = match bounds.tile_count - tile {
            0 => bounds.cell_count,
            1 if tile > 0 => ((tile - 1) * SIDE + bounds.cell_count) / 2,
            _ => tile * SIDE,
        };
        bounds.first_cell + offset
    }

    #[inline]
    fn size(self, tile: i64) -> u8 {
        self.0
            .map_or(SIDE, |_| self.start(tile + 1) - self.start(tile)) as u8
    }

    /// The tile that contains a cell, or the nearest tile if the cell is off the board.
    #[inline]
    fn tile_of(self, cell: i64) -> i64 {
        match self.0 {
            None => cell.div_euclid(SIDE),
            Some(AxisBounds { tile_count, .. }) if cell >= self.start(tile_count - 1) => {
                tile_count - 1
            }
            Some(AxisBounds { first_cell, .. }) => (cell - first_cell).max(0) / SIDE,
        }
    }

    /// The tile at an offset of -1, 0 or 1, unless a wall is there.
    #[inline]
    fn neighbour(self, tile: i64, offset: i64) -> Option<i64> {
        match self.0 {
            Some(AxisBounds {
                tile_count, wraps, ..
            }) if !(0..tile_count).contains(&(tile + offset)) => {
                wraps.then(|| tile + offset - offset * tile_count)
            }
            _ => Some(tile + offset),
        }
    }

    #[inline]
    fn extent(self, tile: i64) -> Extent {
        let (size, halo) = (self.size(tile), HALO as u8);
        let (previous, next) = (self.neighbour(tile, -1), self.neighbour(tile, 1));
        Extent {
            size,
            previous_size: previous.map_or(SIDE as u8, |tile| self.size(tile)),
            valid_range: [
                previous.map_or(halo, |_| 0),
                next.map_or(halo + size, |_| Extent::REGULAR.valid_range[1]),
            ],
        }
    }

    /// An axis that wraps within fewer than `HALO` cells fills only that much of the halo.
    fn max_generations(self) -> i64 {
        let wrapping = self.0.filter(|bounds| bounds.wraps);
        wrapping.map_or(HALO, |bounds| bounds.cell_count.min(HALO))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    x: AxisTiling,
    y: AxisTiling,
}

impl Tiling {
    /// The topology's edges must be walls, or be joined with no twist or shift.
    pub(super) fn new(topology: Topology) -> Self {
        Self {
            x: AxisTiling::new(topology, Axis::X),
            y: AxisTiling::new(topology, Axis::Y),
        }
    }

    /// Whether either axis is bounded. Otherwise every tile has [`TileShape::REGULAR`].
    #[inline]
    pub(super) fn is_bounded(&self) -> bool {
        self.x.0.is_some() || self.y.0.is_some()
    }

    #[inline]
    pub(super) fn has_walls(&self) -> bool {
        self.x.0.or(self.y.0).is_some_and(|bounds| !bounds.wraps)
    }

    /// The maximum generations in one pass.
    pub(super) fn max_generations(&self) -> u64 {
        self.x.max_generations().min(self.y.max_generations()) as u64
    }

    /// The tile that contains a cell, or the nearest tile if the cell is off the board.
    #[inline]
    pub(super) fn tile_of(&self, x: i64, y: i64) -> TileCoord {
        (self.x.tile_of(x), self.y.tile_of(y))
    }

    /// The columns and the rows of the tiles that a non-empty `area` overlaps.
    #[inline]
    pub(super) fn find_covering_tiles(
        &self,
        area: Rect,
    ) -> (RangeInclusive<i64>, RangeInclusive<i64>) {
        let first = self.tile_of(area.x, area.y);
        let last = self.tile_of(
            area.x + (area.width - 1) as i64,
            area.y + (area.height - 1) as i64,
        );
        (first.0..=last.0, first.1..=last.1)
    }

    /// The cells of a tile.
    #[inline(always)]
    pub(super) fn area(&self, (column, row): TileCoord) -> Rect {
        let (width, height) = (self.x.size(column), self.y.size(row));
        Rect::new(
            self.x.start(column),
            self.y.start(row),
            width.into(),
            height.into(),
        )
    }

    /// The adjacent tile at an offset, unless a wall is there.
    #[inline]
    pub(super) fn neighbour(
        &self,
        (column, row): TileCoord,
        (dx, dy): (i64, i64),
    ) -> Option<TileCoord> {
        Some((self.x.neighbour(column, dx)?, self.y.neighbour(row, dy)?))
    }

    #[inline]
    pub(super) fn shape(&self, (column, row): TileCoord) -> TileShape {
        if !self.is_bounded() {
            return TileShape::REGULAR;
        }
        TileShape {
            x: self.x.extent(column),
            y: self.y.extent(row),
        }
    }
}
