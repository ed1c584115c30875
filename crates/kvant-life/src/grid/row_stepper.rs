//! Steps a board row by row, with several generations in each pass down a slab.

use super::ageing::age_row;
use super::edge_mapping::EdgeMapper;
use super::halo_columns::HaloColumns;
use super::halo_rows::HaloExchange;
use super::layout::{Boundary, GridLayout};
use super::storage::{GridStorage, wrap_index};
use fearless_simd::Simd;
use kvant_kernel::{Kernel, Lanes, SimdVisitor, simd_scope, threads};

/// The fewest vectors that a batch must step to use threads.
const MIN_PARALLEL_VECTORS: u64 = 1 << 17;

/// The bytes of rows that stay in the first-level and in the second-level cache.
const L1_BYTES: usize = 24 << 10;
const L2_BYTES: usize = 256 << 10;

#[derive(Clone, Debug)]
pub(super) struct RowStepper {
    halo_exchange: HaloExchange,
    edge_mapper: EdgeMapper,
    /// For each slab and each of its rows from the first halo row, the lanes in which that row is just
    /// beyond a wall. Halo rows are stepped like any others, and these must stay dead.
    wall_lanes: Vec<Vec<u8>>,
}

impl RowStepper {
    pub(super) fn new(layout: &GridLayout) -> Self {
        let find_wall_lanes = |slab| {
            let mut wall_lanes = vec![0; layout.ring_length()];
            for (band, rows) in layout
                .bands(slab)
                .filter(|_| layout.y_boundary == Boundary::Wall)
            {
                for y in [layout.halo_depth - 1, layout.halo_depth + layout.height] {
                    if let Some(lanes) = y
                        .checked_sub(rows.start)
                        .and_then(|row| wall_lanes.get_mut(row))
                    {
                        *lanes |= layout.lane_mask(band);
                    }
                }
            }
            wall_lanes
        };
        Self {
            halo_exchange: HaloExchange::new(layout, layout.halo_depth),
            edge_mapper: EdgeMapper::default(),
            wall_lanes: (0..layout.slab_count).map(find_wall_lanes).collect(),
        }
    }

    /// `kernel` must have the transposed rule, since the rows are its columns.
    pub(super) fn step(
        &mut self,
        kernel: &Kernel,
        storage: &mut GridStorage,
        is_odd: bool,
        generations: u64,
    ) {
        let GridLayout {
            slab_count,
            halo_depth,
            ..
        } = storage.layout;
        let is_parallel = slab_count > 1
            && generations * storage.layout.vector_count() as u64 >= MIN_PARALLEL_VECTORS
            && threads::thread_count() > 1;
        threads::enter_pool(is_parallel, || {
            for stepped in (0..generations).step_by(halo_depth) {
                let generations = halo_depth.min((generations - stepped) as usize);
                self.run_pass(
                    kernel,
                    storage,
                    is_odd ^ (stepped % 2 == 1),
                    generations,
                    is_parallel,
                );
            }
        });
    }

    fn run_pass(
        &mut self,
        kernel: &Kernel,
        storage: &mut GridStorage,
        is_odd: bool,
        generations: usize,
        is_parallel: bool,
    ) {
        kernel.level().run(FillHalos {
            stepper: self,
            storage,
            generations,
        });
        let GridStorage {
            layout,
            halo_columns,
            slabs,
            top_index,
            ..
        } = storage;
        // Each generation moves the rows up the ring by one.
        *top_index = wrap_index(
            *top_index as isize - generations as isize,
            layout.ring_length(),
        );
        threads::for_each(slabs, is_parallel, |slab, vectors| {
            kernel.level().run(SlabPass {
                kernel,
                layout,
                halo_columns,
                wall_lanes: &self.wall_lanes[slab][layout.halo_depth + 1 - generations..],
                vectors,
                first_index: *top_index,
                is_odd,
                generations,
            });
        });
    }
}

struct FillHalos<'a> {
    stepper: &'a mut RowStepper,
    storage: &'a mut GridStorage,
    generations: usize,
}

impl SimdVisitor for FillHalos<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            stepper,
            storage,
            generations,
        } = self;
        if std::mem::take(&mut storage.are_halos_dirty) {
            for slab in &mut storage.slabs {
                for row in slab.chunks_exact_mut(storage.layout.stride()) {
                    storage.halo_columns.update_row(row);
                }
            }
        }
        if storage.layout.has_seams() {
            stepper.edge_mapper.fill_seam_halos(simd, storage);
        }
        stepper.halo_exchange.fill_halo_rows(storage, generations);
    }
}

/// One slab's part of a pass.
struct SlabPass<'a> {
    kernel: &'a Kernel,
    layout: &'a GridLayout,
    halo_columns: &'a HaloColumns,
    /// From the first row that the first generation computes.
    wall_lanes: &'a [u8],
    vectors: &'a mut [Lanes],
    /// The ring index of the first halo row that the pass reads, which becomes row 0.
    first_index: usize,
    is_odd: bool,
    generations: usize,
}

impl SimdVisitor for SlabPass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        match self.layout.lanes_per_band {
            1 => simd_scope!(simd, self.step_rows::<S, 1>(simd)),
            2 => simd_scope!(simd, self.step_rows::<S, 2>(simd)),
            4 => simd_scope!(simd, self.step_rows::<S, 4>(simd)),
            _ => simd_scope!(simd, self.step_rows::<S, 8>(simd)),
        }
    }
}

impl SlabPass<'_> {
    /// Each generation is two rows behind the previous one. With one row, it would wait for the halo
    /// columns of the row that was computed just before it.
    ///
    /// The generations are stepped in groups whose rows fit the first-level cache together. A group advances
    /// by a block of rows that fits the second-level cache before the next group follows.
    #[inline(always)]
    fn step_rows<S: Simd, const BAND_LANES: usize>(self, simd: S) {
        let Self {
            kernel,
            layout,
            generations,
            ..
        } = self;
        let (stride, word_count, decay) = (layout.stride(), layout.word_count, kernel.decay());
        let (wrapped, first) = self.vectors.split_at_mut(self.first_index * stride);
        let mut rows = Vec::with_capacity(layout.ring_length());
        rows.extend(first.chunks_exact_mut(stride));
        rows.extend(wrapped.chunks_exact_mut(stride));
        let code = kernel.select_code(generations * layout.band_height * word_count * Lanes::COUNT);

        let row_bytes = stride * size_of::<Lanes>();
        let group_size = (L1_BYTES / (3 * row_bytes)).max(1);
        let block_rows = (L2_BYTES / row_bytes).clamp(16, 256);
        // The first generation reads all the halo rows, and each later one a row fewer at both ends.
        let row_count = layout.band_height + 2 * (generations - 1);
        // `front` is the row index of the first generation.
        let front_count = row_count + generations - 1;
        for block_start in (0..front_count).step_by(block_rows) {
            for group_start in (0..generations).step_by(group_size) {
                let group_end = generations.min(group_start + group_size);
                for front in block_start..front_count.min(block_start + block_rows) {
                    let mut generation = group_start.max((front + 1).saturating_sub(row_count));
                    while generation < group_end && 3 * generation <= front {
                        let index = front - 3 * generation;
                        let [new, middle, below, ..] = &mut rows[index..] else {
                            unreachable!("the ring has two more rows");
                        };
                        let is_odd = self.is_odd ^ (generation % 2 == 1);
                        code.step_interleaved_rows(
                            is_odd,
                            &mut new[..word_count + 2],
                            middle,
                            below,
                        );
                        if let Some(decay) = decay {
                            age_row(simd, decay, word_count, new, middle);
                        }
                        if let lane_mask @ 1.. = self.wall_lanes[index + generation] {
                            clear_lanes(new, lane_mask);
                        }
                        self.halo_columns.update_row_with::<BAND_LANES>(new);
                        generation += 1;
                    }
                }
            }
        }
    }
}

#[cold]
fn clear_lanes(row: &mut [Lanes], lane_mask: u8) {
    let mask = Lanes::masked(lane_mask, !0);
    (row.iter_mut()).for_each(|vector| vector.copy_masked(&Lanes::default(), &mask));
}
