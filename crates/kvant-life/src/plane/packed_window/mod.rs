//! Steps a small pattern in one dense window, off the tiles.
//!
//! A few active tiles fill only part of a batch, and each pass gathers and scatters them. A *packed window*
//! has the whole pattern in a few vectors instead, and is stepped in place. Each 32-bit or 64-bit lane is a
//! band of consecutive rows, so a generation needs only two halo vectors, which are lane rotations.
//!
//! The pattern is cut at long runs of empty rows into *strips*, each with its own origin, so the space
//! between a spaceship and the ash takes no rows. Each strip has a border of [`PERIOD`] cells. While the
//! borders are empty, the strips are independent for that many generations. Once a cell enters one, the
//! cells are packed again, or return to the tiles if they no longer fit.

mod layout;
mod row_list;

use super::shape::{HALO, SIDE};
use super::store::TileStore;
use fearless_simd::prelude::*;
use kvant_kernel::advance::BatchOutcome;
use kvant_kernel::{Kernel, SimdVisitor, simd_scope};
use layout::{Layout, MAX_ROW_COUNT, MAX_STRIP_COUNT, Vectors};
use row_list::RowList;

/// The generations between two checks of the borders.
const PERIOD: usize = HALO;

/// Shorter runs do not repay the conversion.
const MIN_GENERATIONS: u64 = 32;

/// In longer runs the tiles are faster, as they skip ash and escaped spaceships.
const MAX_GENERATIONS: u64 = 512;

/// With more tiles, the cells are unlikely to fit.
const MAX_TILE_COUNT: usize = 32;

/// An upper bound on the tiles that the strips overlap or activate.
const MAX_RESULT_TILE_COUNT: usize = 6 * (MAX_ROW_COUNT / SIDE + 4 * MAX_STRIP_COUNT);

/// The buffers of a run, which are kept for the next.
pub(super) struct PackedWindow {
    rows: RowList,
    /// An even number of generations into a period, an odd number, and half a period.
    generations: [Vectors; 3],
    borders: Vectors,
}

impl PackedWindow {
    pub(super) fn new() -> Self {
        Self {
            rows: RowList::new(),
            generations: [Vectors::EMPTY; 3],
            borders: Vectors::EMPTY,
        }
    }

    /// Whether a window might step the cells of `store` faster than the tiles.
    pub(super) fn is_worth_trying(store: &TileStore, max_generations: u64) -> bool {
        max_generations >= MIN_GENERATIONS
            && store.tile_count() <= MAX_TILE_COUNT
            && !store.active().is_empty()
            && store.plane_count() == 1
            && !store.tiling().is_bounded()
            && store.has_capacity_for(MAX_RESULT_TILE_COUNT)
    }

    /// Steps `store` for as long as its cells fit the window, and by at most `max_generations`. Any smaller
    /// count is a multiple of [`HALO`], and may be 0.
    pub(super) fn run(
        &mut self,
        kernel: &Kernel,
        store: &mut TileStore,
        is_odd: bool,
        max_generations: u64,
    ) -> BatchOutcome {
        kernel.level().run(WindowRun {
            window: self,
            kernel,
            store,
            is_odd,
            max_generations: max_generations.min(MAX_GENERATIONS),
        })
    }
}

impl std::fmt::Debug for PackedWindow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PackedWindow").finish_non_exhaustive()
    }
}

struct WindowRun<'a> {
    window: &'a mut PackedWindow,
    kernel: &'a Kernel,
    store: &'a mut TileStore,
    is_odd: bool,
    max_generations: u64,
}

impl SimdVisitor for WindowRun<'_> {
    type Output = BatchOutcome;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> BatchOutcome {
        let Self {
            window,
            kernel,
            store,
            is_odd,
            max_generations,
        } = self;
        let PackedWindow {
            rows,
            generations: [current, odd, middle],
            borders,
        } = window;
        let mut stepped = 0;
        if rows.read_tiles(store, is_odd).is_none() {
            return BatchOutcome::Stepped(0);
        }
        while stepped < max_generations
            && let Some(layout) = Layout::new::<S>(rows.as_slice())
        {
            layout.pack(simd, rows.as_slice(), current, borders);
            // A layout lasts for about 8 periods.
            let code = kernel.select_code(8 * PERIOD * layout.band_height * S::u64s::LEN);
            loop {
                let remaining = max_generations - stepped;
                if remaining < PERIOD as u64 {
                    for index in 0..remaining {
                        layout.step(simd, &code, is_odd ^ (index == 1), current, odd);
                        std::mem::swap(current, odd);
                    }
                    stepped = max_generations;
                    break;
                }
                layout.step(simd, &code, is_odd, current, odd);
                layout.step(simd, &code, !is_odd, odd, middle);
                layout.step(simd, &code, is_odd, middle, odd);
                layout.step(simd, &code, !is_odd, odd, current);
                stepped += PERIOD as u64;

                let [has_changed, has_reached_border] = simd_scope!(simd, {
                    let [mut changes, mut border_cells] = [S::u64s::splat(simd, 0); 2];
                    for index in 1..layout.band_height + 1 {
                        let cells = current.load(simd, index);
                        changes |= cells ^ middle.load(simd, index);
                        border_cells |= cells & borders.load(simd, index);
                    }
                    [
                        changes.simd_eq(0).any_false(),
                        border_cells.simd_eq(0).any_false(),
                    ]
                });
                if !has_changed {
                    store.clear();
                    for (cells, is_odd) in [(&*current, is_odd), (&*odd, !is_odd)] {
                        layout.unpack::<S>(cells, rows);
                        rows.split_into_tiles(
                            #[inline(always)]
                            |coord, cells| store.add_inactive_cells(coord, is_odd, cells),
                        );
                    }
                    return BatchOutcome::Settled;
                }
                if has_reached_border {
                    break;
                }
            }
            layout.unpack::<S>(current, rows);
        }
        if stepped > 0 {
            let is_odd = is_odd ^ (stepped % 2 == 1);
            store.clear();
            rows.split_into_tiles(
                #[inline(always)]
                |coord, cells| store.edit_tile(coord, is_odd, cells)[0].flip_all(cells),
            );
        }
        BatchOutcome::Stepped(stepped)
    }
}
