//! Passes over the active tiles.

use super::escaped_ships::DetachedShips;
use super::packed_window::PackedWindow;
use super::shape::{DirectionSet, SIDE};
use super::store::{Commit, NEEDS_TILES, TileId, TileStore};

use super::tile_kernel::{SCRATCH_GENERATIONS, TileVisits};
use super::window_batch::{MAX_BATCH_SIZE, WindowBatch};
use kvant_core::{Stop, check_coordinates};
use kvant_kernel::advance::BatchOutcome;
use kvant_kernel::{Kernel, threads};

/// The visits between two checks of the budget, which take a few milliseconds.
const VISITS_PER_BATCH: usize = 1 << 16;

/// The visits in one parallel task.
const VISITS_PER_TASK: usize = 1 << 9;

/// The fewest active tiles for which a pass uses threads.
const MIN_PARALLEL_VISITS: usize = 1 << 12;

/// The work of one call, from which `Universe` estimates its cost.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct PlaneWork {
    pub visit_limit: u64,
    /// A visit steps one tile by up to 4 generations.
    pub visit_count: u64,
    /// The active tiles at the end of the call, without those of escaped ships.
    pub active_tile_count: usize,
}

impl PlaneWork {
    #[inline]
    pub fn with_limit(visit_limit: u64) -> Self {
        Self {
            visit_limit,
            visit_count: 0,
            active_tile_count: 0,
        }
    }
}

/// The buffers of a pass, which are kept for the next.
#[derive(Debug, Default)]
struct PassBuffers {
    activation_masks: Vec<DirectionSet>,
    activated: Vec<TileId>,
    windows: Vec<WindowBatch>,
}

#[derive(Debug)]
pub(super) struct TileStepper {
    kernel: Kernel,
    buffers: PassBuffers,
    packed_window: Option<Box<PackedWindow>>,
    visits_since_gc: usize,
    tile_count_after_gc: usize,
}

impl Clone for TileStepper {
    fn clone(&self) -> Self {
        Self::new(self.kernel.clone())
    }
}

impl TileStepper {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            buffers: PassBuffers::default(),
            packed_window: None,
            visits_since_gc: 0,
            tile_count_after_gc: 0,
        }
    }

    /// Steps by up to `max_generations`, and pauses at the limit of `work`.
    pub(super) fn run_batch(
        &mut self,
        store: &mut TileStore,
        ships: &mut DetachedShips,
        is_odd: bool,
        max_generations: u64,
        work: &mut PlaneWork,
    ) -> BatchOutcome {
        if store.active().is_empty() {
            return BatchOutcome::Settled;
        }
        if ships.is_at_start() && PackedWindow::is_worth_trying(store, max_generations) {
            let window = self
                .packed_window
                .get_or_insert_with(|| Box::new(PackedWindow::new()));
            match window.run(&self.kernel, store, is_odd, max_generations) {
                BatchOutcome::Stepped(0) => {}
                BatchOutcome::Stepped(count) => {
                    // Two generations in the window take about as long as one visit.
                    work.visit_count += count / 2;
                    ships.record_pass(&self.kernel, store, is_odd ^ (count % 2 == 1), count, 0);
                    return BatchOutcome::Stepped(count);
                }
                outcome => return outcome,
            }
        }
        let is_parallel =
            store.active().len() >= MIN_PARALLEL_VISITS && threads::thread_count() > 1;
        // A vector holds two windows in each word, and a partly filled one costs as much as a full one.
        let batch_size = 2 * self.kernel.level().vector_words();
        threads::enter_pool(is_parallel, || {
            let (mut stepped, mut visit_count) = (0, 0);
            while stepped < max_generations
                && visit_count < VISITS_PER_BATCH
                && !store.active().is_empty()
            {
                if work.visit_count > work.visit_limit {
                    return BatchOutcome::Paused(stepped);
                }
                let active_count = store.active().len();
                visit_count += active_count;
                work.visit_count += active_count.next_multiple_of(batch_size) as u64;
                // Near the coordinate limit, every generation is checked.
                let limit = if store.is_near_limit() {
                    1
                } else {
                    store
                        .tiling()
                        .max_generations()
                        .min(ships.max_pass_generations())
                };
                let generations = limit.min(max_generations - stepped);
                match self.run_pass(
                    store,
                    is_odd ^ (stepped % 2 == 1),
                    generations as usize,
                    is_parallel,
                ) {
                    Ok(()) => stepped += generations,
                    Err(stop) => return BatchOutcome::Stopped(stepped, stop),
                }
                ships.record_pass(
                    &self.kernel,
                    store,
                    is_odd ^ (stepped % 2 == 1),
                    generations,
                    active_count,
                );
            }
            BatchOutcome::Stepped(stepped)
        })
    }

    /// If it fails, the cells are unchanged.
    fn run_pass(
        &mut self,
        store: &mut TileStore,
        is_odd: bool,
        generations: usize,
        is_parallel: bool,
    ) -> Result<(), Stop> {
        let visit_count = store.active().len();
        if is_parallel {
            store.sort_active_tiles();
        } else if store.tiling().is_bounded() {
            store.move_irregular_tiles_last();
        }
        self.visit_active_tiles(store, is_odd, generations, is_parallel);

        let activation_masks = &mut self.buffers.activation_masks[..visit_count];
        if store.is_near_limit() && !are_results_in_range(store, is_odd ^ (generations % 2 == 1)) {
            return Err(Stop::OutOfRange);
        }
        if !store.has_capacity_for(8 * visit_count)
            && !store.has_capacity_for(count_missing_tiles(store, activation_masks))
        {
            store.collect_garbage();
            // The collection may have freed tiles that were present during the visits.
            activation_masks
                .iter_mut()
                .for_each(|mask| *mask |= NEEDS_TILES);
            // Without slack, a pattern at the memory limit would be collected on every pass.
            if !store.has_capacity_for(
                count_missing_tiles(store, activation_masks) + store.tile_count() / 64,
            ) {
                return Err(Stop::Memory(store.memory_cap()));
            }
        }
        self.kernel.level().run(Commit {
            store,

            activation_masks,
            activated: &mut self.buffers.activated,
        });
        self.visits_since_gc += visit_count;
        self.collect_garbage_if_due(store);
        Ok(())
    }

    /// Fills the store's next bitmaps and `buffers.activation_masks`.
    fn visit_active_tiles(
        &mut self,
        store: &mut TileStore,
        is_odd: bool,
        generations: usize,
        is_parallel: bool,
    ) {
        let (
            kernel,
            PassBuffers {
                activation_masks,
                windows,
                ..
            },
        ) = (&self.kernel, &mut self.buffers);
        let length = store.active().len().next_multiple_of(MAX_BATCH_SIZE);
        activation_masks.resize(length.max(activation_masks.len()), 0);
        store.with_next_bitmaps(|store, mut results| {
            let visit = |ids,
                         [even, odd]: [&mut _; 2],
                         first_result_id,
                         activation_masks: &mut _,
                         scratch: &mut Vec<_>| {
                scratch.resize_with(SCRATCH_GENERATIONS * store.plane_count(), || {
                    WindowBatch::EMPTY
                });
                kernel.level().run(TileVisits {
                    kernel,
                    store,
                    is_odd,
                    generations,
                    ids,
                    results: [even, odd],
                    first_result_id,
                    activation_masks,
                    scratch,
                });
            };
            if !is_parallel {
                return visit(store.active(), results, 0, activation_masks, windows);
            }
            let chunks = (store.active().chunks(VISITS_PER_TASK))
                .zip(activation_masks.chunks_mut(VISITS_PER_TASK));
            let tasks = chunks.rev().map(|(ids, masks)| {
                let start = ids[0] as usize * store.plane_count();
                let results = results
                    .each_mut()
                    .map(|bitmaps| bitmaps.split_off_mut(start..).unwrap_or_default());
                (ids, results, masks)
            });
            threads::for_each(
                &mut tasks.collect::<Vec<_>>(),
                true,
                |_, (ids, [even, odd], masks)| {
                    visit(ids, [even, odd], ids[0], masks, &mut Vec::new());
                },
            );
        });
    }

    /// A collection costs about one visit for each tile, so it waits until that is a small share.
    fn collect_garbage_if_due(&mut self, store: &mut TileStore) {
        let has_doubled = store.tile_count() > 2 * self.tile_count_after_gc + 128;
        let is_amortized = self.visits_since_gc > 64 * store.tile_count() + 4096;
        let is_settled = store.active().is_empty() && self.visits_since_gc >= store.tile_count();
        if has_doubled || is_amortized || is_settled {
            self.kernel.level().vectorize(
                #[inline(always)]
                || store.collect_garbage(),
            );
            if is_amortized {
                store.sort_tiles();
            }
            (self.visits_since_gc, self.tile_count_after_gc) = (0, store.tile_count());
            if self.buffers.activation_masks.len() > 8 * store.tile_count() + 1024 {
                self.buffers = PassBuffers::default();
            }
        }
    }
}

/// An upper bound on the tiles that a commit would create.
fn count_missing_tiles(store: &TileStore, activation_masks: &[DirectionSet]) -> usize {
    let missing = (store.active().iter().zip(activation_masks))
        .map(|(&id, mask)| store.header(id).absent & mask);
    missing
        .map(|directions| directions.count_ones() as usize)
        .sum()
}

/// Whether all the live cells that the pass computed are within the range of coordinates.
#[cold]
fn are_results_in_range(store: &TileStore, is_odd: bool) -> bool {
    store.active().iter().all(|&id| {
        let bitmap = &store.next_planes(id, is_odd)[0];
        let area = store.area(id);
        (0..SIDE).all(|y| match bitmap.row(y) {
            0 => true,
            cells => ([cells.trailing_zeros(), cells.ilog2()].iter())
                .all(|&x| check_coordinates(area.x + i64::from(x), area.y + y as i64).is_ok()),
        })
    })
}
