//! Evaluating a [`Stencil`] on a window.
//!
//! The rows of the window stream through the prefix sums. Each pass writes a ring buffer of rows, and
//! the last ring, which is as tall as the neighbourhood, is the table that the terms read.

use crate::lane::{GROUP_SIZE, Group, Lane, VECTOR_BYTES, count_prefix_bits, expand_bits};
use crate::stencil::{Direction, Stencil, Term, Terms, Thresholds};
use crate::window::SumWindow;
use fearless_simd::prelude::*;
use kvant_core::tile;
use kvant_kernel::{SimdVisitor, simd_scope};
use std::ops::RangeInclusive;

/// The rows of a ring that only the next pass reads.
const INTERMEDIATE_RING_ROWS: usize = 4;

/// The terms read a row this many rows after it is written. An unaligned load stalls if it overlaps
/// stores that are still pending.
const READ_DELAY_ROWS: usize = 2;

/// The cells of an even row whose `x + y` is odd.
const ODD_CELLS: u64 = 0xaaaa_aaaa_aaaa_aaaa;

/// A ring buffer of rows within the scratch memory. Offsets are in lanes.
#[derive(Clone, Copy, Debug)]
struct Ring {
    start: usize,
    stride: usize,
    row_mask: usize,
}

impl Ring {
    #[inline(always)]
    fn row_start(self, row: usize) -> usize {
        self.start + (row & self.row_mask) * self.stride
    }
}

/// The scratch memory for the prefix sums.
#[derive(Clone, Debug)]
pub(crate) struct SumTable {
    rings: Vec<Ring>,
    memory: Vec<u64>,
}

impl SumTable {
    pub(crate) fn new(stencil: &Stencil, chunk_side: usize) -> Self {
        let (rings, byte_count) = Self::plan_rings(stencil, chunk_side);
        Self {
            rings,
            memory: vec![0; byte_count / size_of::<u64>()],
        }
    }

    pub(crate) fn memory_bytes(stencil: &Stencil, chunk_side: usize) -> usize {
        Self::plan_rings(stencil, chunk_side).1
    }

    /// The rings, and the bytes that they need.
    fn plan_rings(stencil: &Stencil, chunk_side: usize) -> (Vec<Ring>, usize) {
        let [width, height] = stencil.window_size(chunk_side, 1);
        let stride = width.next_multiple_of(64);
        let pass_count = stencil.prefix_sums.later_passes.len();
        let row_counts = std::iter::repeat_n(INTERMEDIATE_RING_ROWS, pass_count)
            .chain([(height + READ_DELAY_ROWS).next_power_of_two()]);
        // A diagonal pass reads one lane beyond a row, and the start is aligned at run time.
        let mut end = VECTOR_BYTES;
        let allocate = |row_count: usize| {
            end += row_count * stride;
            Ring {
                start: end - row_count * stride,
                stride,
                row_mask: row_count - 1,
            }
        };
        let rings = row_counts.map(allocate).collect();
        (
            rings,
            (end + 2 * VECTOR_BYTES) * stencil.lane_width as usize,
        )
    }
}

/// For each word of a rectangle, the cells whose sum is in a birth range and in a survival range.
/// Consecutive words are below one another.
#[derive(Clone, Debug)]
pub(crate) struct Matches {
    pub(crate) births: Vec<u64>,
    pub(crate) survivals: Vec<u64>,
}

/// Fills `matches` for `column_count` words by `row_count` rows, with lanes of type `L`.
pub(crate) struct Evaluation<'a, L> {
    pub(crate) stencil: &'a Stencil,
    pub(crate) thresholds: &'a Thresholds,
    pub(crate) window: &'a SumWindow,
    pub(crate) column_count: usize,
    pub(crate) row_count: usize,
    pub(crate) is_first_row_odd: bool,
    pub(crate) table: &'a mut SumTable,
    pub(crate) matches: &'a mut Matches,
    pub(crate) lane: std::marker::PhantomData<L>,
}

impl<L: Lane> SimdVisitor for Evaluation<'_, L> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            stencil,
            thresholds,
            window,
            column_count,
            row_count,
            ..
        } = self;
        let lanes: &mut [L] = bytemuck::cast_slice_mut(&mut self.table.memory);
        let misalignment = lanes.as_ptr().addr().wrapping_neg() % VECTOR_BYTES;
        let lanes = &mut lanes[misalignment / size_of::<L>()..];
        let rings = &self.table.rings[..];
        let table = rings[rings.len() - 1];
        let (births, survivals) = (
            &mut self.matches.births[..],
            &mut self.matches.survivals[..],
        );

        let latency = window.row_count - row_count + READ_DELAY_ROWS;
        for window_row in 0..row_count + latency {
            if window_row < window.row_count {
                match &stencil.state_weights {
                    None => expand_row(simd, stencil, window, window_row, rings[0], lanes),
                    Some(weights) => {
                        expand_weighted_row(weights, window, window_row, rings[0], lanes)
                    }
                }
                for (&direction, rings) in stencil
                    .prefix_sums
                    .later_passes
                    .iter()
                    .zip(rings.array_windows())
                {
                    accumulate_row(
                        simd,
                        direction,
                        *rings,
                        window_row,
                        64 * window.column_count,
                        lanes,
                    );
                }
            }
            let Some(row) = window_row.checked_sub(latency) else {
                continue;
            };
            let mut column = 0;
            while column < column_count {
                let origin = Ring {
                    start: table.start + 64 * column,
                    ..table
                };
                let sums = sum_terms(simd, &stencil.terms, origin, row, lanes);
                let mut birth = match_ranges::<S, L>(simd, &sums, &thresholds.birth);
                let mut survival = match_ranges::<S, L>(simd, &sums, &thresholds.survival);
                if let Some(terms) = &stencil.odd_cell_terms {
                    let odd_cells = ODD_CELLS >> ((row + usize::from(self.is_first_row_odd)) % 2);
                    let sums = sum_terms(simd, terms, origin, row, lanes);
                    for (words, ranges) in [
                        (&mut birth, &thresholds.birth),
                        (&mut survival, &thresholds.survival),
                    ] {
                        for (word, odd_word) in words
                            .iter_mut()
                            .zip(match_ranges::<S, L>(simd, &sums, ranges))
                        {
                            *word = *word & !odd_cells | odd_word & odd_cells;
                        }
                    }
                }
                for index in 0..L::WORDS_PER_GROUP {
                    births[(column + index) * row_count + row] = birth[index];
                    survivals[(column + index) * row_count + row] = survival[index];
                }
                column += L::WORDS_PER_GROUP;
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd, L: Lane>(simd: S, lanes: &[L], start: usize) -> L::Vector<S> {
    L::Vector::<S>::from_slice(simd, &lanes[start..start + L::PER_VECTOR])
}

#[inline(always)]
fn store<S: Simd, L: Lane>(vector: L::Vector<S>, lanes: &mut [L], start: usize) {
    vector.store_slice(&mut lanes[start..start + L::PER_VECTOR]);
}

/// Converts a row of live cells to lanes, with the fused prefix sums.
#[inline(always)]
fn expand_row<S: Simd, L: Lane>(
    simd: S,
    stencil: &Stencil,
    window: &SumWindow,
    row: usize,
    ring: Ring,
    lanes: &mut [L],
) {
    let (fuses_right, fuses_down) = (
        stencil.prefix_sums.fuses_right,
        stencil.prefix_sums.fuses_down,
    );
    let length = 64 * window.column_count;
    let starts = [ring.row_start(row), ring.row_start(row.wrapping_sub(1))];
    let [output, above] = (lanes.get_disjoint_mut(starts.map(|start| start..start + length)))
        .expect("a ring has several rows");
    let mut preceding_count = 0;
    for (column, (output, above)) in output
        .as_chunks_mut::<64>()
        .0
        .iter_mut()
        .zip(above.as_chunks::<64>().0)
        .enumerate()
    {
        let word = window.word(0, column, row);
        simd_scope!(simd, {
            let vectors = L::widen(if fuses_right {
                count_prefix_bits(simd, word)
            } else {
                expand_bits(simd, word)
            });
            let base = L::Vector::<S>::splat(simd, L::truncate(preceding_count));
            for (index, &vector) in vectors[..L::VECTORS_PER_WORD].iter().enumerate() {
                let mut sum = vector + base;
                if fuses_down {
                    sum += load(simd, above, index * L::PER_VECTOR);
                }
                store::<S, L>(sum, output, index * L::PER_VECTOR);
            }
        });
        if fuses_right {
            preceding_count += i64::from(word.count_ones());
        }
    }
}

/// Converts a row of cells to the weights of their states.
fn expand_weighted_row<L: Lane>(
    weights: &[i64],
    window: &SumWindow,
    row: usize,
    ring: Ring,
    lanes: &mut [L],
) {
    let output = &mut lanes[ring.row_start(row)..][..64 * window.column_count];
    output.fill(L::zeroed());
    for (column, output) in output.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        let words = (0..window.plane_count).map(|plane| window.word(plane, column, row));
        let mut occupied = words.clone().fold(0, |occupied, word| occupied | word);
        while occupied != 0 {
            let bit = occupied.trailing_zeros();
            output[bit as usize] =
                L::truncate(weights[usize::from(tile::state_at(words.clone(), bit))]);
            occupied &= occupied - 1;
        }
    }
}

/// Computes one row of the prefix sum of `input` in `direction`.
#[inline(always)]
fn accumulate_row<S: Simd, L: Lane>(
    simd: S,
    direction: Direction,
    [input, output]: [Ring; 2],
    row: usize,
    length: usize,
    lanes: &mut [L],
) {
    let (from, to) = (input.row_start(row), output.row_start(row));
    if direction.dy == 0 {
        let (inputs, outputs) = lanes.split_at_mut(to);
        let (mut second_last, mut last) = (0, 0);
        for (output, &input) in outputs.iter_mut().zip(&inputs[from..][..length]) {
            let preceding = if direction.dx == 1 { last } else { second_last };
            (second_last, last) = (last, preceding + input.into());
            *output = L::truncate(last);
        }
        return;
    }
    let preceding = output
        .row_start(row.wrapping_sub(direction.dy))
        .wrapping_add_signed(-direction.dx);
    for x in (0..length).step_by(L::PER_VECTOR) {
        simd_scope!(
            simd,
            store::<S, L>(
                load(simd, lanes, from + x) + load(simd, lanes, preceding + x),
                lanes,
                to + x
            )
        );
    }
}

/// The sums of one group of cells in `row`.
#[inline(always)]
fn sum_terms<S: Simd, L: Lane>(
    simd: S,
    terms: &Terms,
    table: Ring,
    row: usize,
    lanes: &[L],
) -> Group<S, L> {
    let mut sums = [L::Vector::<S>::splat(simd, L::zeroed()); GROUP_SIZE];
    macro_rules! accumulate {
        ($terms:expr, |$sum:ident, $value:ident, $coefficient:pat_param| $update:expr) => {
            for &Term {
                column,
                row: term_row,
                coefficient: $coefficient,
            } in $terms
            {
                let start = table.row_start(row + term_row) + column;
                let values = &lanes[start..start + GROUP_SIZE * L::PER_VECTOR];
                simd_scope!(
                    simd,
                    for (index, $sum) in sums.iter_mut().enumerate() {
                        let $value = load(simd, values, index * L::PER_VECTOR);
                        $update;
                    }
                );
            }
        };
    }
    accumulate!(&terms.added, |sum, value, _| *sum += value);
    accumulate!(&terms.subtracted, |sum, value, _| *sum -= value);
    accumulate!(&terms.multiplied, |sum, value, factor| *sum +=
        value * L::Vector::<S>::splat(simd, L::truncate(factor.into())));
    sums
}

/// The cells whose sum is in one of `ranges`, as words.
#[inline(always)]
fn match_ranges<S: Simd, L: Lane>(
    simd: S,
    sums: &Group<S, L>,
    ranges: &[RangeInclusive<i64>],
) -> [u64; GROUP_SIZE] {
    let mut words = [0; GROUP_SIZE];
    for range in ranges {
        let matched = simd_scope!(simd, {
            let start = L::Vector::<S>::splat(simd, L::truncate(*range.start()));
            let extent = L::Vector::<S>::splat(simd, L::truncate(range.end() - range.start()));
            L::pack::<S>([
                (sums[0] - start).simd_le(extent),
                (sums[1] - start).simd_le(extent),
                (sums[2] - start).simd_le(extent),
                (sums[3] - start).simd_le(extent),
            ])
        });
        for index in 0..L::WORDS_PER_GROUP {
            words[index] |= matched[index];
        }
    }
    words
}
