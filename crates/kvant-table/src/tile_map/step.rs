//! Stepping the active tiles and propagating their changes.

use super::{MISSING, MapTile, TileMap};
use crate::tile_format::{Border, CellMask, TileFormat, iter_bits};
use kvant_core::Stop;
use kvant_kernel::advance::BatchOutcome;
use kvant_kernel::threads;

/// The estimated cost at which a batch returns, so that the budget is checked.
const MAX_BATCH_COST_NS: u64 = 2_000_000;

/// The minimum estimated cost of the tiles in one parallel task.
const MIN_TASK_COST_NS: u64 = 100_000;

/// The border rows and columns of a tile's interior.
const BORDER_LINES: u64 = Border::ALL[0].mask.rows | Border::ALL[7].mask.rows;

impl<F: TileFormat> MapTile<F> {
    #[inline]
    fn step(&mut self, format: &F, scratch: &mut F::Scratch) -> u64 {
        (self.is_active, self.changes.extent) = (false, CellMask::default());
        format.step(&mut self.cells, self.mask, &mut self.changes, scratch)
    }
}

impl<F: TileFormat> TileMap<F> {
    /// The estimated cost of the last generation, in nanoseconds.
    pub(crate) fn step_cost_ns(&self) -> u64 {
        self.step_cost_ns
    }

    pub(crate) fn run_batch(&mut self, max_generations: u64) -> BatchOutcome {
        let (mut generations, mut cost_ns) = (0, 0);
        while generations < max_generations && cost_ns < MAX_BATCH_COST_NS {
            if let Err(stop) = self.prepare_generation() {
                return BatchOutcome::Stopped(generations, stop);
            }
            if self.active.is_empty() {
                self.step_cost_ns = 0;
                return BatchOutcome::Settled;
            }
            self.step_generation();
            generations += 1;
            cost_ns += self.step_cost_ns;
        }
        BatchOutcome::Stepped(generations)
    }

    /// Frees empty tiles if that is due, and checks that the next generation cannot exceed a limit.
    fn prepare_generation(&mut self) -> Result<(), Stop> {
        if self
            .gc_tile_count
            .is_some_and(|count| self.tiles.len() >= count)
        {
            self.free_empty_tiles();
        }
        let is_near_limit = |&index: &u32| {
            self.layout
                .is_near_coordinate_limit(self.tiles[index as usize].coord)
        };
        if self.is_near_coordinate_limit && self.active.iter().any(is_near_limit) {
            return Err(Stop::OutOfRange);
        }
        if !self.can_hold_next_generation() {
            self.free_empty_tiles();
            if !self.can_hold_next_generation() {
                return Err(Stop::Memory(self.memory_cap));
            }
        }
        Ok(())
    }

    fn can_hold_next_generation(&self) -> bool {
        /// More than any one tile can cause to be allocated, for its neighbours and its ghosts.
        const MAX_NEW_TILES_PER_TILE: u64 = 64;
        let max_new_bytes =
            self.active.len() as u64 * MAX_NEW_TILES_PER_TILE * Self::BYTES_PER_TILE;
        let count_new_tiles = |&index: &u32| self.count_new_tiles(&self.tiles[index as usize]);
        self.memory_bytes() + max_new_bytes <= self.memory_cap.bytes()
            || self
                .check_capacity(self.active.iter().map(count_new_tiles).sum())
                .is_ok()
    }

    /// An upper bound on the number of tiles that one step of `tile` allocates.
    fn count_new_tiles(&self, tile: &MapTile<F>) -> usize {
        let ghost_tile_count = if tile.is_on_seam {
            self.layout.max_ghost_tile_count(tile.coord)
        } else {
            0
        };
        // A border can change only if it is within one cell of a nonzero one.
        let dilate = |lines: u64| lines | lines << 1 | lines >> 1;
        let may_change = |border: &Border| {
            iter_bits(dilate(border.mask.rows)).any(|y| {
                self.format.occupied_row(&tile.cells, y) & dilate(border.mask.columns) != 0
            })
        };
        let neighbours = Border::ALL.iter().zip(tile.neighbours);
        ghost_tile_count
            + neighbours
                .filter(|&(border, neighbour)| neighbour == MISSING && may_change(border))
                .count()
    }

    fn step_generation(&mut self) {
        let mut stepped = std::mem::replace(&mut self.active, std::mem::take(&mut self.stepped));
        let task_count = (self.step_cost_ns / MIN_TASK_COST_NS) as usize;
        self.step_cost_ns = if task_count > 1 && threads::thread_count() > 1 {
            self.step_in_parallel(&mut stepped, task_count)
        } else {
            (stepped.iter())
                .map(|&index| self.tiles[index as usize].step(&self.format, &mut self.scratch))
                .sum()
        };
        for index in stepped.drain(..) {
            self.propagate_changes(index as usize);
        }
        self.stepped = stepped;
    }

    /// Steps the tiles at `indices`, and returns their estimated cost.
    fn step_in_parallel(&mut self, indices: &mut [u32], task_count: usize) -> u64 {
        indices.sort_unstable();
        let (mut remaining, mut next_index) = (self.tiles.iter_mut(), 0);
        let take_tile = |&index: &u32| {
            remaining.nth((index - std::mem::replace(&mut next_index, index + 1)) as usize)
        };
        let mut tiles: Vec<_> = indices.iter().filter_map(take_tile).collect();
        let chunks = tiles.chunks_mut(indices.len().div_ceil(task_count));
        let mut tasks: Vec<_> = chunks.map(|tiles| (tiles, 0)).collect();
        threads::for_each(&mut tasks, true, |_, (tiles, cost_ns)| {
            let mut scratch = F::Scratch::default();
            *cost_ns = tiles
                .iter_mut()
                .map(|tile| tile.step(&self.format, &mut scratch))
                .sum::<u64>();
        });
        tasks.iter().map(|(_, cost_ns)| cost_ns).sum()
    }

    /// Copies a stepped tile's changes to its neighbours' halos and to the ghosts, and activates every tile
    /// that has a changed cell.
    #[inline]
    fn propagate_changes(&mut self, index: usize) {
        let extent = self.tiles[index].changes.extent;
        if extent.is_empty() {
            return;
        }
        self.activate(index);
        if (extent.columns | extent.rows) & BORDER_LINES != 0 {
            for (direction, border) in Border::ALL.into_iter().enumerate() {
                if !extent.intersection(border.mask).is_empty() {
                    self.copy_border(index, direction, border);
                }
            }
        }
        if self.tiles[index].is_on_seam {
            self.write_changed_ghosts(index);
        }
    }

    fn copy_border(&mut self, index: usize, direction: usize, border: Border) {
        let tile = &self.tiles[index];
        let neighbour = match tile.neighbours[direction] {
            MISSING => self.get_or_insert_tile((
                tile.coord.0 + border.offset.0,
                tile.coord.1 + border.offset.1,
            )),
            neighbour => Some(neighbour as usize),
        };
        if let Some(neighbour) = neighbour
            && let Ok([source, target]) = self.tiles.get_disjoint_mut([index, neighbour])
        {
            self.format
                .copy_border(&source.cells, &source.changes, border, &mut target.cells);
            self.activate(neighbour);
        }
    }
}
