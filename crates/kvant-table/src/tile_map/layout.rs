//! The positions of tiles on a board, and of the ghost cells that join its edges.
//!
//! A *ghost* is a position just outside the board that a seam identifies with one of its cells. It is
//! stored like any other cell, is written whenever that cell is, and is never stepped.

use crate::tile_format::{CellMask, INTERIOR_SIDE};
use kvant_core::tile::{SIDE, low_bits};
use kvant_core::topology::{Axis, Side, Surface};
use kvant_core::{COORD_LIMIT, Topology};
use std::ops::Range;

/// A tile's column and row.
pub(super) type TileCoord = (i64, i64);

/// A cell's x and y.
type Position = (i64, i64);

const PITCH: i64 = INTERIOR_SIDE as i64;

/// The maximum number of tiles that cover the ghosts of one edge of one tile: the ghosts form up to two
/// runs, and each is covered by up to 2x3 tiles.
const MAX_GHOST_TILES_PER_EDGE: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct TileMapLayout {
    topology: Topology,
    /// The first interior cell of tile (0, 0), which on a bounded axis is the board's first cell.
    origin: Position,
    /// The positions diagonally beyond the corners of a bounded board, each with the cell that it copies.
    corner_ghosts: [(Position, Option<Position>); 4],
}

/// The bits of `range` that are in `1..=INTERIOR_SIDE`.
fn interior_bits(range: Range<i64>) -> u64 {
    let [start, end] = [range.start, range.end].map(|index| index.clamp(1, PITCH + 1) as u64);
    low_bits(end) & !low_bits(start)
}

fn move_towards(side: Side, (x, y): Position) -> Position {
    match side {
        Side::Top => (x, y - 1),
        Side::Bottom => (x, y + 1),
        Side::Left => (x - 1, y),
        Side::Right => (x + 1, y),
    }
}

impl TileMapLayout {
    pub(super) fn new(topology: Topology) -> Self {
        let start = |axis| topology.range(axis).map_or(0, |cells| cells.start);
        let corner_ghosts =
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(column, row)| match topology.area() {
                Some(area) => {
                    let x = area.x - 1 + column * (area.width as i64 + 1);
                    let y = area.y - 1 + row * (area.height as i64 + 1);
                    ((x, y), topology.cell_seen_at(x, y))
                }
                None => ((0, 0), None),
            });
        Self {
            topology,
            origin: (start(Axis::X), start(Axis::Y)),
            corner_ghosts,
        }
    }

    /// The columns and rows of tiles on a bounded board, or zeros.
    pub(super) fn board_size_in_tiles(&self) -> (i64, i64) {
        let area = self.topology.area().unwrap_or_default();
        (
            area.width.div_ceil(PITCH as u64) as i64,
            area.height.div_ceil(PITCH as u64) as i64,
        )
    }

    pub(super) fn max_tile_count(&self) -> usize {
        let (columns, rows) = self.board_size_in_tiles();
        usize::try_from(columns * rows)
            .ok()
            .filter(|&count| count > 0)
            .unwrap_or(usize::MAX)
    }

    /// The position of a tile's top left halo cell.
    #[inline]
    pub(super) fn corner(&self, (column, row): TileCoord) -> (i64, i64) {
        (
            self.origin.0 + column * PITCH - 1,
            self.origin.1 + row * PITCH - 1,
        )
    }

    /// The tile that has the cell in its interior, and the cell's column and row in that tile.
    #[inline]
    pub(super) fn locate_cell(&self, x: i64, y: i64) -> (TileCoord, usize, usize) {
        let coord = (
            (x - self.origin.0).div_euclid(PITCH),
            (y - self.origin.1).div_euclid(PITCH),
        );
        let (left, top) = self.corner(coord);
        (coord, (x - left) as usize, (y - top) as usize)
    }

    /// The tiles whose interior or halo overlaps the square of this `side` with its corner at `x`, `y`.
    pub(super) fn covering_tiles(
        &self,
        x: i64,
        y: i64,
        side: i64,
    ) -> impl Iterator<Item = TileCoord> + Clone + use<> {
        let (first, last) = (
            self.locate_cell(x - 1, y - 1).0,
            self.locate_cell(x + side, y + side).0,
        );
        (first.1..last.1 + 1)
            .flat_map(move |row| (first.0..last.0 + 1).map(move |column| (column, row)))
    }

    /// The interior cells of a tile that are in `columns` and `rows`, where `None` is unbounded.
    pub(super) fn interior_mask(
        &self,
        coord: TileCoord,
        columns: Option<Range<i64>>,
        rows: Option<Range<i64>>,
    ) -> CellMask {
        let (left, top) = self.corner(coord);
        let to_bits = |cells: Option<Range<i64>>, first: i64| {
            interior_bits(cells.map_or(0..SIDE as i64, |cells| {
                cells.start.saturating_sub(first)..cells.end.saturating_sub(first)
            }))
        };
        CellMask {
            columns: to_bits(columns, left),
            rows: to_bits(rows, top),
        }
    }

    /// The interior cells of a tile that are on the board.
    pub(super) fn board_mask(&self, coord: TileCoord) -> CellMask {
        self.interior_mask(
            coord,
            self.topology.range(Axis::X),
            self.topology.range(Axis::Y),
        )
    }

    /// For each edge of the board, the interior cells of a tile that are on it, or none at a wall.
    pub(super) fn edge_masks(&self, coord: TileCoord) -> [CellMask; 4] {
        Side::ALL.map(|side| {
            let (mut columns, mut rows) =
                (self.topology.range(Axis::X), self.topology.range(Axis::Y));
            match (
                if side.is_horizontal() {
                    &mut rows
                } else {
                    &mut columns
                },
                side,
            ) {
                (Some(cells), _) if self.topology.surface() == Surface::Walled => *cells = 0..0,
                (Some(cells), Side::Top | Side::Left) => cells.end = cells.start + 1,
                (Some(cells), _) => cells.start = cells.end - 1,
                (None, _) => return CellMask::default(),
            }
            self.interior_mask(coord, columns, rows)
        })
    }

    /// An upper bound on the number of tiles that cover the ghosts of a tile's cells.
    pub(super) fn max_ghost_tile_count(&self, coord: TileCoord) -> usize {
        MAX_GHOST_TILES_PER_EDGE
            * self
                .edge_masks(coord)
                .iter()
                .filter(|edge| !edge.is_empty())
                .count()
    }

    /// The ghosts of a cell. Seams are symmetric, so the ghost for each edge that the cell is on lies
    /// just beyond the cell that it is adjacent to across that edge.
    pub(super) fn find_ghosts(&self, x: i64, y: i64) -> impl Iterator<Item = (i64, i64)> + use<> {
        let board = self.topology;
        let beyond_edges = Side::ALL.map(|side| {
            let outside =
                Some(move_towards(side, (x, y))).filter(|&(x, y)| !board.contains(x, y))?;
            Some(move_towards(
                board.seam(side)?.from,
                board.cell_seen_at(outside.0, outside.1)?,
            ))
        });
        let beyond_corners = self
            .corner_ghosts
            .map(|(ghost, cell)| (cell == Some((x, y))).then_some(ghost));
        beyond_edges.into_iter().chain(beyond_corners).flatten()
    }

    /// Whether stepping the tile could create a cell beyond [`COORD_LIMIT`].
    pub(super) fn is_near_coordinate_limit(&self, coord: TileCoord) -> bool {
        let (left, top) = self.corner(coord);
        left.abs().max(top.abs()) > COORD_LIMIT - SIDE as i64
    }
}
