//! Visits tiles, one in each lane: gathers their windows, steps them, and finds what changed.

use super::gather::{PlaneView, gather_windows, scatter_tiles};
use super::shape::{DirectionSet, HALO, SIDE, TileShape, bit_range};
use super::store::{NEEDS_TILES, TileId, TileStore};
use super::tile_bitmap::TileBitmap;
use super::window_batch::{MAX_BATCH_SIZE, WindowBatch};
use fearless_simd::prelude::*;
use kvant_core::tile::MAX_PLANES;
use kvant_kernel::{Decay, Kernel, KernelCode, SimdVisitor, simd_scope};
use std::ops::Range;

/// The rows of a window that belong to its tile.
const TILE_ROWS: Range<usize> = HALO..HALO + SIDE;

/// The generations that are kept during a visit: the input, and the result of each step.
pub(super) const SCRATCH_GENERATIONS: usize = HALO + 1;

/// The first phase of a pass, for some of the active tiles.
pub(super) struct TileVisits<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) store: &'a TileStore,
    pub(super) is_odd: bool,
    /// From 1 to [`HALO`].
    pub(super) generations: usize,
    pub(super) ids: &'a [TileId],
    /// For an even and an odd generation, the bitmaps from tile `first_result_id`.
    pub(super) results: [&'a mut [TileBitmap]; 2],
    pub(super) first_result_id: TileId,
    /// For each tile, the tiles that the next pass must visit. The length is rounded up to a whole batch.
    pub(super) activation_masks: &'a mut [DirectionSet],
    /// `SCRATCH_GENERATIONS` times the plane count.
    pub(super) scratch: &'a mut [WindowBatch],
}

impl SimdVisitor for TileVisits<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let (store, batch_size) = (self.store, S::u32s::LEN);
        let code = self
            .kernel
            .select_code(self.ids.len() * self.generations * SIDE / 2);
        for (index, chunk) in self.ids.chunks(batch_size).enumerate() {
            // The last batch is filled with repeated visits of one tile.
            let mut padded = [chunk[0]; MAX_BATCH_SIZE];
            let ids = if chunk.len() == batch_size {
                chunk
            } else {
                padded[..chunk.len()].copy_from_slice(chunk);
                &padded
            };
            let ids = &ids[..batch_size];
            let is_regular = |&id: &TileId| store.header(id).shape == TileShape::REGULAR;
            // The common case gets a copy in which the shapes and the plane count are constants.
            if store.plane_count() == 1
                && (!store.tiling().is_bounded() || ids.iter().all(is_regular))
            {
                simd_scope!(
                    simd,
                    self.visit_batch::<S, true>(simd, &code, index * batch_size, ids)
                );
            } else {
                simd_scope!(
                    simd,
                    self.visit_batch::<S, false>(simd, &code, index * batch_size, ids)
                );
            }
        }
    }
}

impl TileVisits<'_> {
    /// Visits the tiles from index `first`.
    #[inline(always)]
    fn visit_batch<S: Simd, const IS_SIMPLE: bool>(
        &mut self,
        simd: S,
        code: &KernelCode<'_>,
        first: usize,
        ids: &[TileId],
    ) {
        let Self {
            kernel,
            store,
            is_odd,
            generations,
            ..
        } = *self;
        let plane_count = if IS_SIMPLE { 1 } else { store.plane_count() };
        let scratch = &mut self.scratch[..SCRATCH_GENERATIONS * plane_count];
        let shapes = LaneShapes::new(simd, |lane| match IS_SIMPLE {
            true => TileShape::REGULAR,
            false => store.header(ids[lane]).shape,
        });

        // A single step is compared with the stored generation before the input, gathered into the last slot.
        let reference_slot = generations.checked_sub(2).unwrap_or(HALO);
        for index in 0..1 + usize::from(generations == 1) {
            let (slot, is_odd) = (index * HALO, is_odd ^ (index == 1));
            for plane in 0..plane_count {
                let (bitmaps, stride) = (&store.bitmaps(is_odd)[plane..], plane_count);
                let batch = &mut scratch[slot * plane_count + plane];
                gather_windows::<S, IS_SIMPLE>(
                    simd,
                    store.headers(),
                    PlaneView { bitmaps, stride },
                    ids,
                    batch,
                );
            }
        }

        // Each step computes only the rows on which the last generation of the tile depends.
        for step in 0..generations {
            let margin = generations - 1 - step;
            let rows = TILE_ROWS.start - margin..TILE_ROWS.end + margin;
            let (input, output) = scratch[step * plane_count..].split_at_mut(plane_count);
            let input_rows = input[0].rows::<S>(rows.start - 1..rows.end + 1);
            code.step_tile_rows(
                is_odd ^ (step % 2 == 1),
                input_rows,
                output[0].rows_mut::<S>(rows.clone()),
            );
            if !IS_SIMPLE {
                if store.tiling().has_walls() {
                    shapes
                        .valid_cells
                        .clear_outside(&mut output[0], rows.clone());
                }
                if let Some(decay) = kernel.decay() {
                    age_cells(simd, decay, input, output, rows);
                }
            }
        }

        let mut changes = [S::u32s::splat(simd, 0); 3];
        let mut result_indices = [0; MAX_BATCH_SIZE];
        for (index, &id) in result_indices.iter_mut().zip(ids) {
            *index = (id - self.first_result_id) as usize * plane_count;
        }
        for plane in 0..plane_count {
            let [latest, reference] =
                [generations, reference_slot].map(|slot| &scratch[slot * plane_count + plane]);
            shapes.accumulate_changes::<IS_SIMPLE>(&mut changes, latest, reference);
            for slot in generations - 1..generations + 1 {
                let batch = &mut scratch[slot * plane_count + plane];
                if !IS_SIMPLE && store.tiling().is_bounded() {
                    shapes.tile_cells.clear_outside(batch, TILE_ROWS);
                }
                let results = &mut self.results[usize::from(is_odd) ^ (slot % 2)];
                scatter_tiles(simd, batch, &mut results[plane..], &result_indices);
            }
        }

        let affected = shapes.find_affected_tiles(changes);
        let masks = &mut self.activation_masks[first..][..ids.len()];
        for ((mask, &id), &affected) in masks.iter_mut().zip(ids).zip(affected.as_slice()) {
            let header = store.header(id);
            let affected = affected as DirectionSet | header.edited;
            let needs_tiles = affected & header.absent | header.edited != 0;
            *mask = affected | if needs_tiles { NEEDS_TILES } else { 0 };
        }
    }
}

/// Completes `output` under a Generations rule. Its first plane holds the kernel's result.
#[inline(always)]
fn age_cells<S: Simd>(
    simd: S,
    decay: Decay,
    input: &[WindowBatch],
    output: &mut [WindowBatch],
    rows: Range<usize>,
) {
    /// With a constant `plane_count`, the ages stay in registers.
    #[inline(always)]
    fn age_rows<S: Simd>(
        simd: S,
        decay: Decay,
        plane_count: usize,
        input: &[WindowBatch],
        output: &mut [WindowBatch],
        rows: Range<usize>,
    ) {
        let (input, output) = (&input[..plane_count], &mut output[..plane_count]);
        let mut planes = [S::u32s::splat(simd, 0); MAX_PLANES];
        for y in rows {
            for (cells, batch) in planes.iter_mut().zip(input) {
                *cells = batch.load_row(simd, y);
            }
            let (live, next) = (planes[0], output[0].load_row(simd, y));
            planes[0] = simd_scope!(
                simd,
                decay.apply_bitwise(live, next, &mut planes[1..plane_count])
            );
            for (&cells, batch) in planes.iter().zip(&mut *output) {
                batch.store_row::<S>(y, cells);
            }
        }
    }
    simd_scope!(
        simd,
        match input.len() {
            2 => age_rows(simd, decay, 2, input, output, rows),
            3 => age_rows(simd, decay, 3, input, output, rows),
            4 => age_rows(simd, decay, 4, input, output, rows),
            plane_count => age_rows(simd, decay, plane_count, input, output, rows),
        }
    );
}

/// A rectangle in each window of a batch.
struct LaneRectangles<S: Simd> {
    columns: S::u32s,
    /// Bit y is set for row y.
    rows: S::u32s,
}

impl<S: Simd> LaneRectangles<S> {
    /// `ranges(lane)` is the start and end of the columns and of the rows.
    #[inline(always)]
    fn new(simd: S, ranges: impl Fn(usize) -> [[u8; 2]; 2]) -> Self {
        let to_bits = |[start, end]: [u8; 2]| bit_range(start.into(), end.into());
        Self {
            columns: S::u32s::from_fn(simd, |lane| to_bits(ranges(lane)[0])),
            rows: S::u32s::from_fn(simd, |lane| to_bits(ranges(lane)[1])),
        }
    }

    /// The part of `cells`, which are row y, inside the rectangles.
    #[inline(always)]
    fn crop(&self, cells: S::u32s, y: usize) -> S::u32s {
        simd_scope!(cells.token(), {
            let is_outside = (self.rows & (1u32 << y)).simd_eq(0);
            is_outside.select(S::u32s::splat(cells.token(), 0), cells & self.columns)
        })
    }

    #[inline(always)]
    fn clear_outside(&self, batch: &mut WindowBatch, rows: Range<usize>) {
        for y in rows {
            batch.store_row::<S>(y, self.crop(batch.load_row(self.rows.token(), y), y));
        }
    }
}

/// The [`TileShape`]s of a batch, as masks.
struct LaneShapes<S: Simd> {
    /// The cells that are not beyond a wall.
    valid_cells: LaneRectangles<S>,
    tile_cells: LaneRectangles<S>,
    /// The columns that the eastern neighbours' windows contain, and the rows that the southern ones' do.
    far_margins: LaneRectangles<S>,
}

impl<S: Simd> LaneShapes<S> {
    #[inline(always)]
    fn new(simd: S, shape: impl Fn(usize) -> TileShape) -> Self {
        let (extents, halo) = (|lane| [shape(lane).x, shape(lane).y], HALO as u8);
        Self {
            valid_cells: LaneRectangles::new(simd, |lane| {
                extents(lane).map(|extent| extent.valid_range)
            }),
            tile_cells: LaneRectangles::new(simd, |lane| {
                extents(lane).map(|extent| [halo, halo + extent.size])
            }),
            far_margins: LaneRectangles::new(simd, |lane| {
                extents(lane).map(|extent| [extent.size, halo + extent.size])
            }),
        }
    }

    /// Adds the columns in which `a` and `b` differ to `changes`, which is for the rows in the northern
    /// margin, for all rows, and for the rows in the southern margin.
    #[inline(always)]
    fn accumulate_changes<const IS_REGULAR: bool>(
        &self,
        changes: &mut [S::u32s; 3],
        a: &WindowBatch,
        b: &WindowBatch,
    ) {
        let simd = changes[0].token();
        simd_scope!(simd, {
            for y in TILE_ROWS {
                let mut difference = a.load_row(simd, y) ^ b.load_row(simd, y);
                if !IS_REGULAR {
                    difference = self.tile_cells.crop(difference, y);
                    let (rows, columns) = (self.far_margins.rows, difference);
                    changes[2] |= LaneRectangles::<S> { rows, columns }.crop(difference, y);
                }
                match y {
                    _ if y < 2 * HALO => changes[0] |= difference,
                    _ if y >= SIDE && IS_REGULAR => changes[2] |= difference,
                    _ => changes[1] |= difference,
                }
            }
            changes[1] |= changes[0] | changes[2];
        });
    }

    /// For each lane, the [`DirectionSet`] of the tiles whose windows contain a change.
    #[inline(always)]
    fn find_affected_tiles(&self, changes: [S::u32s; 3]) -> S::u32s {
        let simd = changes[0].token();
        simd_scope!(simd, {
            let all = self.tile_cells.columns;
            let columns = [
                all & bit_range(HALO as u32, 2 * HALO as u32),
                all,
                all & self.far_margins.columns,
            ];
            let zero = S::u32s::splat(simd, 0);
            let mut directions = zero;
            for direction in 0..9 {
                let is_unchanged = (changes[direction / 3] & columns[direction % 3]).simd_eq(0);
                directions |= is_unchanged.select(zero, S::u32s::splat(simd, 1 << direction));
            }
            directions
        })
    }
}
