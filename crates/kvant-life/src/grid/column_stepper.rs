//! Steps a small board column by column.
//!
//! A stored row of a narrow board has few vectors, so a call of the kernel for each row would be mostly
//! overhead. This stepper copies the board into column-major order for a batch of generations, and calls
//! the kernel once for each column. Each new column replaces the one to its west, so the columns form a ring.

use super::halo_rows::HaloExchange;
use super::layout::GridLayout;
use super::storage::GridStorage;
use fearless_simd::Simd;
use kvant_kernel::{Kernel, Lanes, SimdVisitor};

/// The maximum words in a row. With more, stepping by rows is as fast.
const MAX_WORD_COUNT: usize = 4;

/// The maximum vectors in a board, which must fit the first-level cache.
const MAX_VECTOR_COUNT: usize = 400;

#[derive(Clone, Debug)]
pub(super) struct ColumnStepper {
    halo_exchange: HaloExchange,
    /// `word_count + 2` columns of `band_height + 2` vectors, halos included.
    columns: Vec<Lanes>,
}

impl ColumnStepper {
    /// `None` if the board is too large, or has seams or more than two states.
    pub(super) fn new(layout: &GridLayout) -> Option<Self> {
        let vector_count = (layout.word_count + 2) * (layout.band_height + 2);
        let is_small = layout.word_count <= MAX_WORD_COUNT && vector_count <= MAX_VECTOR_COUNT;
        (is_small && layout.slab_count == 1 && layout.plane_count == 1 && !layout.has_seams()).then(
            || Self {
                halo_exchange: HaloExchange::new(layout, 1),
                columns: vec![Lanes::default(); vector_count],
            },
        )
    }

    pub(super) fn step(
        &mut self,
        kernel: &Kernel,
        storage: &mut GridStorage,
        is_odd: bool,
        generations: u64,
    ) {
        kernel.level().run(ColumnBatch {
            stepper: self,
            kernel,
            storage,
            is_odd,
            generations,
        });
    }
}

struct ColumnBatch<'a> {
    stepper: &'a mut ColumnStepper,
    kernel: &'a Kernel,
    storage: &'a mut GridStorage,
    is_odd: bool,
    generations: u64,
}

impl SimdVisitor for ColumnBatch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let Self {
            stepper,
            kernel,
            storage,
            is_odd,
            generations,
        } = self;
        let (word_count, height) = (storage.layout.word_count, storage.layout.band_height);
        let (cells, column_length) = (&mut stepper.columns[..], height + 2);
        // The index of each column's upper halo row, from the western halo column to the eastern.
        let mut starts: [usize; MAX_WORD_COUNT + 2] =
            std::array::from_fn(|column| column * column_length);
        let starts = &mut starts[..word_count + 2];
        // This stepper never rotates the storage's ring, so its rows start at index 0.
        for (y, row) in storage.slabs[0]
            .chunks_exact(word_count + 2)
            .take(height)
            .enumerate()
        {
            (1..word_count + 1).for_each(|word| cells[starts[word] + 1 + y] = row[word]);
        }

        let code = kernel.select_code(generations as usize * height * word_count * Lanes::COUNT);
        for generation in 0..generations {
            for copy in stepper.halo_exchange.copies() {
                copy.apply(
                    cells,
                    word_count,
                    #[inline(always)]
                    |cells, (_, row), word| {
                        &mut cells[starts[1 + word].wrapping_add_signed(row + 1)]
                    },
                );
            }
            (storage.halo_columns).update_columns(cells, |column| starts[column], column_length);
            for &[west, centre, east] in starts.array_windows() {
                let (before, rest) = cells.split_at_mut(west);
                let (new, after) = rest.split_at_mut(column_length);
                let column = |start: usize| match start.checked_sub(west + column_length) {
                    Some(offset) => &after[offset..],
                    None => &before[start..],
                };
                code.step_interleaved_rows(
                    is_odd ^ (generation % 2 == 1),
                    new,
                    column(centre),
                    column(east),
                );
            }
            let last_start = (word_count + 1) * column_length;
            starts
                .iter_mut()
                .for_each(|start| *start = start.checked_sub(column_length).unwrap_or(last_start));
        }

        for (y, row) in storage.slabs[0]
            .chunks_exact_mut(word_count + 2)
            .take(height)
            .enumerate()
        {
            (1..word_count + 1).for_each(|word| row[word] = cells[starts[word] + 1 + y]);
        }
    }
}
