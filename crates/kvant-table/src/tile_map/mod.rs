//! The sparse map of tiles: lookup, allocation and garbage collection.
//!
//! Two invariants hold between calls. Every tile that covers a cell, in its interior or its halo, stores
//! the same state for it. A missing tile has only cells in state 0, unless it is entirely off the board.

mod convert;
mod layout;
mod step;

use crate::tile_format::{Border, CellMask, Changes, TileFormat};
use kvant_core::hash::HashMap;
use kvant_core::tile::SIDE;
use kvant_core::{MemoryCap, Result, Topology};
use layout::{TileCoord, TileMapLayout};

/// The value of a link to a tile that does not exist.
const MISSING: u32 = u32::MAX;

/// The bytes that a tile takes in `tiles`, `indices` and the active lists, at their lowest load factors.
const INDEX_BYTES_PER_TILE: usize = 112;

/// The minimum tile count at which empty tiles are freed.
const MIN_GC_TILE_COUNT: usize = 64;

#[derive(Clone)]
struct MapTile<F: TileFormat> {
    coord: TileCoord,
    /// The interior cells that are on the board.
    mask: CellMask,
    /// Whether a cell of `mask` is on an edge of the board that is joined to another.
    is_on_seam: bool,
    /// Whether the tile is listed in `TileMap::active`.
    is_active: bool,
    /// The indices of the adjacent tiles, in the order of [`Border::ALL`].
    neighbours: [u32; 8],
    changes: Changes,
    cells: F::Cells,
}

#[derive(Clone)]
pub(crate) struct TileMap<F: TileFormat> {
    format: F,
    layout: TileMapLayout,
    memory_cap: MemoryCap,
    /// Each tile has its own allocation, so that growing this vector does not double the memory.
    tiles: Vec<Box<MapTile<F>>>,
    indices: HashMap<TileCoord, u32>,
    /// The tiles that the next generation steps.
    active: Vec<u32>,
    /// The previous value of `active`, which is kept for its allocation.
    stepped: Vec<u32>,
    scratch: F::Scratch,
    /// The tile count at which empty tiles are next freed, or `None` if empty space changes state.
    gc_tile_count: Option<usize>,
    /// Whether a tile has been allocated within one tile of the coordinate limit.
    is_near_coordinate_limit: bool,
    step_cost_ns: u64,
}

impl<F: TileFormat> TileMap<F> {
    const BYTES_PER_TILE: u64 = (size_of::<MapTile<F>>() + INDEX_BYTES_PER_TILE) as u64;

    pub(crate) fn new(format: F, topology: Topology, memory_cap: MemoryCap) -> Self {
        Self {
            format,
            layout: TileMapLayout::new(topology),
            memory_cap,
            tiles: Vec::new(),
            indices: HashMap::default(),
            active: Vec::new(),
            stepped: Vec::new(),
            scratch: Default::default(),
            gc_tile_count: Some(MIN_GC_TILE_COUNT),
            is_near_coordinate_limit: false,
            step_cost_ns: 0,
        }
    }

    /// Allocates and activates every tile of a bounded board, for a rule that changes empty space.
    pub(crate) fn allocate_board(&mut self) -> Result<()> {
        let (columns, rows) = self.layout.board_size_in_tiles();
        self.memory_cap
            .check_total((columns * rows) as u64 * Self::BYTES_PER_TILE)?;
        self.gc_tile_count = None;
        for coord in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            if let Some(index) = self.get_or_insert_tile(coord) {
                self.format.activate_all(&mut self.tiles[index].cells);
                self.activate(index);
            }
        }
        Ok(())
    }

    pub(crate) fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    pub(crate) fn active_tile_count(&self) -> usize {
        self.active.len()
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.tiles.len() as u64 * Self::BYTES_PER_TILE
    }

    /// Fails unless `new_tile_count` more tiles fit within the memory cap.
    fn check_capacity(&self, new_tile_count: usize) -> Result<()> {
        let tile_count = (self.tiles.len() + new_tile_count).min(self.layout.max_tile_count());
        match tile_count as u64 * Self::BYTES_PER_TILE {
            bytes if bytes <= self.memory_cap.bytes() => Ok(()),
            bytes => self.memory_cap.check(bytes),
        }
    }

    /// Fails unless the tiles at `coords`, and those that a seam may join to them, fit within the cap.
    fn reserve_tiles(&mut self, coords: impl Iterator<Item = TileCoord> + Clone) -> Result<()> {
        let check = |map: &Self| {
            let count_new = |coord| {
                usize::from(!map.indices.contains_key(&coord))
                    + map.layout.max_ghost_tile_count(coord)
            };
            map.check_capacity(coords.clone().map(count_new).sum())
        };
        check(self).or_else(|_| {
            self.free_empty_tiles();
            check(self)
        })
    }

    /// The index of the tile at `coord`, or `None` if that tile is entirely off the board.
    fn get_or_insert_tile(&mut self, coord: TileCoord) -> Option<usize> {
        if let Some(&index) = self.indices.get(&coord) {
            return Some(index as usize);
        }
        let mask = Some(self.layout.board_mask(coord)).filter(|mask| !mask.is_empty())?;
        self.is_near_coordinate_limit |= self.layout.is_near_coordinate_limit(coord);
        self.push_tile(Box::new(MapTile {
            coord,
            mask,
            is_on_seam: self.layout.max_ghost_tile_count(coord) > 0,
            is_active: false,
            neighbours: [MISSING; 8],
            changes: Changes::NONE,
            cells: F::EMPTY,
        }));
        Some(self.tiles.len() - 1)
    }

    /// Appends `tile` and links it with its neighbours.
    fn push_tile(&mut self, mut tile: Box<MapTile<F>>) {
        let index = self.tiles.len() as u32;
        for (
            direction,
            Border {
                offset: (dx, dy), ..
            },
        ) in Border::ALL.into_iter().enumerate()
        {
            let neighbour = self
                .indices
                .get(&(tile.coord.0 + dx, tile.coord.1 + dy))
                .copied();
            tile.neighbours[direction] = neighbour.unwrap_or(MISSING);
            if let Some(neighbour) = neighbour {
                self.tiles[neighbour as usize].neighbours[7 - direction] = index;
            }
        }
        if tile.is_active {
            self.active.push(index);
        }
        self.indices.insert(tile.coord, index);
        self.tiles.push(tile);
    }

    #[inline]
    fn activate(&mut self, index: usize) {
        if !std::mem::replace(&mut self.tiles[index].is_active, true) {
            self.active.push(index as u32);
        }
    }

    fn free_empty_tiles(&mut self) {
        if self.gc_tile_count.is_none() {
            return;
        }
        self.indices.clear();
        self.active.clear();
        for tile in std::mem::take(&mut self.tiles) {
            if (0..SIDE).any(|y| self.format.occupied_row(&tile.cells, y) != 0) {
                self.push_tile(tile);
            }
        }
        self.gc_tile_count = Some(MIN_GC_TILE_COUNT.max(2 * self.tiles.len()));
    }

    /// The state of a cell of the board.
    pub(crate) fn get_state(&self, x: i64, y: i64) -> u8 {
        let (coord, column, row) = self.layout.locate_cell(x, y);
        let index = self.indices.get(&coord);
        index.map_or(0, |&index| {
            self.format
                .get_state(&self.tiles[index as usize].cells, column, row)
        })
    }

    /// Sets the state of a cell of the board.
    pub(crate) fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        if self.get_state(x, y) != state {
            self.reserve_tiles(self.layout.covering_tiles(x, y, 1))?;
            self.write_cell(x, y, state);
            self.write_ghosts(x, y, state);
        }
        Ok(())
    }

    /// Stores `state` in every tile that covers the cell.
    fn write_cell(&mut self, x: i64, y: i64, state: u8) {
        for coord in self.layout.covering_tiles(x, y, 1) {
            if let Some(index) = self.get_or_insert_tile(coord) {
                let (left, top) = self.layout.corner(coord);
                self.format.set_state(
                    &mut self.tiles[index].cells,
                    (x - left) as usize,
                    (y - top) as usize,
                    state,
                );
                self.activate(index);
            }
        }
    }

    /// Stores `state` at each position outside the board that a seam identifies with the cell.
    fn write_ghosts(&mut self, x: i64, y: i64, state: u8) {
        for (ghost_x, ghost_y) in self.layout.find_ghosts(x, y) {
            self.write_cell(ghost_x, ghost_y, state);
        }
    }

    /// Writes the ghosts of the cells in a tile's `changes` that are on an edge of the board.
    fn write_changed_ghosts(&mut self, index: usize) {
        let tile = &self.tiles[index];
        let (left, top) = self.layout.corner(tile.coord);
        let edge_cells = self
            .layout
            .edge_masks(tile.coord)
            .into_iter()
            .flat_map(|edge| tile.changes.iter_within(edge));
        let updates: Vec<_> = edge_cells
            .map(|(x, y)| (x, y, self.format.get_state(&tile.cells, x, y)))
            .collect();
        for (x, y, state) in updates {
            self.write_ghosts(left + x as i64, top + y as i64, state);
        }
    }
}
