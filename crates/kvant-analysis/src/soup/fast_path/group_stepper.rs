//! One pass over the active row groups of several grids.
//!
//! The groups of all the grids are gathered end to end into one column of 32-bit rows. The column is cut
//! into as many equal segments as a vector has lanes, and transposed so that a vector is one row of
//! every segment. The kernel steps that by [`PASS`] generations, and the result is transposed back.
//!
//! Each generation invalidates one more row at both ends of a run of adjacent groups, and one more
//! column at both sides. The halo of `PASS` cells absorbs that, so no boundary needs a branch.

use super::soup_grid::{ActivationTable, GROUP_HEIGHT, PASS, SoupGrid};
use super::transpose::{MAX_LANE_COUNT, transpose};
use kvant_kernel::simd::prelude::*;
use kvant_kernel::{Kernel, SimdLevel, SimdVisitor};

/// The number of rows that are stepped at once, so that the buffers stay in the L1 cache.
const BLOCK_HEIGHT: usize = 2048;

/// The rows of a segment that are input only.
const HALO_HEIGHT: usize = 2 * PASS as usize;

/// The rows after the column that rounding up to whole vectors may read or write.
const PADDING_HEIGHT: usize = MAX_LANE_COUNT * (MAX_LANE_COUNT + 2);

/// Scratch space that starts on a cache line.
#[derive(Default)]
struct AlignedBuffer(Vec<u32>);

impl AlignedBuffer {
    /// `length` rows with unspecified contents.
    #[inline(always)]
    fn reserve(&mut self, length: usize) -> &mut [u32] {
        const CACHE_LINE_LENGTH: usize = 64 / size_of::<u32>();
        if self.0.len() < length + CACHE_LINE_LENGTH {
            self.0.resize(length + CACHE_LINE_LENGTH, 0);
        }
        let offset = self.0.as_ptr().addr().wrapping_neg() / size_of::<u32>() % CACHE_LINE_LENGTH;
        &mut self.0[offset..][..length]
    }
}

pub(super) struct GroupStepper {
    kernel: Kernel,
    column: AlignedBuffer,
    /// A transposed block at even and at odd generations.
    blocks: [AlignedBuffer; 2],
    activations: Box<ActivationTable>,
}

impl GroupStepper {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            column: AlignedBuffer::default(),
            blocks: Default::default(),
            activations: Box::new(ActivationTable([[0; 4]; _])),
        }
    }

    pub(super) fn level(&self) -> SimdLevel {
        self.kernel.level()
    }

    /// The number of typical soups that make the halo of a segment a small part of it.
    pub(super) fn batch_size(&self) -> usize {
        (2 * self.level().vector_words()).max(8)
    }

    /// Advances each grid by [`PASS`] generations from an even one. Each must be
    /// [within bounds](SoupGrid::is_within_bounds).
    pub(super) fn step_grids(&mut self, grids: &mut [impl AsMut<SoupGrid>]) {
        if !grids.is_empty() {
            self.level().run(StepGrids(self, grids));
        }
    }

    /// Replaces each of the first `height` rows of `column` by the row `PASS` below it, `PASS`
    /// generations later.
    #[inline(always)]
    fn step_block<S: Simd>(
        simd: S,
        kernel: &Kernel,
        blocks: &mut [AlignedBuffer; 2],
        column: &mut [u32],
        height: usize,
    ) {
        let lane_count = S::u32s::LEN;
        let segment_height = height.div_ceil(lane_count).next_multiple_of(lane_count);
        let mut row_count = segment_height + HALO_HEIGHT;
        let length = row_count.next_multiple_of(lane_count) * lane_count;
        let [even_block, odd_block] = blocks;
        let (mut input, mut output) = (even_block.reserve(length), odd_block.reserve(length));

        let square_length = lane_count * lane_count;
        for (index, square) in input.chunks_exact_mut(square_length).enumerate() {
            let rows = &column[index * lane_count..];
            transpose::<S, S::u32s>(simd, rows, segment_height, square, lane_count);
        }
        for generation in 0..PASS {
            kernel.step_tile_rows(
                generation % 2 == 1,
                bytemuck::cast_slice(&input[..row_count * lane_count]),
                bytemuck::cast_slice_mut(&mut output[..(row_count - 2) * lane_count]),
            );
            row_count -= 2;
            std::mem::swap(&mut input, &mut output);
        }
        let squares = input[..row_count * lane_count].chunks_exact(square_length);
        for (index, square) in squares.enumerate() {
            let rows = &mut column[index * lane_count..];
            transpose::<S, S::u32s>(simd, square, lane_count, rows, segment_height);
        }
    }
}

struct StepGrids<'a, G>(&'a mut GroupStepper, &'a mut [G]);

impl<G: AsMut<SoupGrid>> SimdVisitor for StepGrids<'_, G> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self(
            GroupStepper {
                kernel,
                column,
                blocks,
                activations,
            },
            grids,
        ) = self;
        let mut height = 0;
        for grid in &mut *grids {
            height += GROUP_HEIGHT * grid.as_mut().schedule_groups(simd);
        }
        let column = column.reserve(height + PADDING_HEIGHT);

        let mut start = 0;
        for grid in &mut *grids {
            start += grid.as_mut().gather(simd, &mut column[start..]);
        }
        for start in (0..height).step_by(BLOCK_HEIGHT) {
            let block_height = BLOCK_HEIGHT.min(height - start);
            GroupStepper::step_block(simd, kernel, blocks, &mut column[start..], block_height);
        }
        let mut start = 0;
        for grid in grids {
            start += grid.as_mut().scatter(simd, &column[start..], activations);
        }
    }
}
