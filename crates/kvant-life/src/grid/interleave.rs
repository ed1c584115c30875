//! Conversion between the interleaved order of a row's cells and the linear one, in which bit x of word w is cell
//! 64w + x. Each lane of the vectors is a separate run of 64 segments.
//!
//! Interleaving is a transposition of a matrix with a segment in each row. Segments of more than 64 cells
//! are taken 64 at a time. Short ones share the rows of a smaller matrix.

use fearless_simd::{prelude::*, u64x8};
use kvant_core::tile::{low_bits, transpose_squares};
use kvant_kernel::Lanes;
use kvant_kernel::SimdLevel;
use kvant_kernel::SimdVisitor;

/// Writes the cells of `linear` to `interleaved`, which is as long.
pub(super) fn interleave(level: SimdLevel, linear: &[Lanes], interleaved: &mut [Lanes]) {
    level.run(Interleave {
        linear,
        interleaved,
    });
}

/// Writes the cells of `interleaved` to `linear`, which is as long.
pub(super) fn deinterleave(level: SimdLevel, interleaved: &[Lanes], linear: &mut [Lanes]) {
    level.run(Deinterleave {
        interleaved,
        linear,
    });
}

/// Calls `visit` with the position of up to 64 cells of every segment: the word and bit at which they start
/// in the linear order, and the row and column of the matrix, which has `side` rows.
#[inline(always)]
fn for_each_segment(
    word_count: usize,
    chunk: usize,
    side: usize,
    mut visit: impl FnMut(usize, u32, usize, u32),
) {
    for segment in 0..64 {
        let start = segment * word_count + 64 * chunk;
        visit(
            start / 64,
            start as u32 % 64,
            segment & (side - 1),
            (segment & !(side - 1)) as u32,
        );
    }
}

struct Interleave<'a> {
    linear: &'a [Lanes],
    interleaved: &'a mut [Lanes],
}

impl SimdVisitor for Interleave<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            linear,
            interleaved,
        } = self;
        let mut matrix = [u64x8::splat(simd, 0); 64];
        for (chunk, interleaved) in interleaved.chunks_mut(64).enumerate() {
            let (length, side) = (
                interleaved.len() as u32,
                interleaved.len().next_power_of_two(),
            );
            let matrix = &mut matrix[..side];
            if chunk > 0 {
                matrix.fill(u64x8::splat(simd, 0));
            }
            for_each_segment(
                linear.len(),
                chunk,
                side,
                #[inline(always)]
                |word, bit, row, column| {
                    let mut cells = linear[word].load(simd) >> bit;
                    if bit + length > 64 {
                        cells |= linear[word + 1].load(simd) << (64 - bit);
                    }
                    matrix[row] |= (cells & low_bits(length.into())) << column;
                },
            );
            transpose_squares(matrix);
            for (interleaved, &cells) in interleaved.iter_mut().zip(&*matrix) {
                interleaved.store_part(0, cells);
            }
        }
    }
}

struct Deinterleave<'a> {
    interleaved: &'a [Lanes],
    linear: &'a mut [Lanes],
}

impl SimdVisitor for Deinterleave<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            interleaved,
            linear,
        } = self;
        linear.fill(Lanes::default());
        let mut matrix = [u64x8::splat(simd, 0); 64];
        for (chunk, part) in interleaved.chunks(64).enumerate() {
            let (length, side) = (part.len() as u32, part.len().next_power_of_two());
            let matrix = &mut matrix[..side];
            for (cells, interleaved) in matrix.iter_mut().zip(part) {
                *cells = interleaved.load(simd);
            }
            transpose_squares(matrix);
            for_each_segment(
                interleaved.len(),
                chunk,
                side,
                #[inline(always)]
                |word, bit, row, column| {
                    let cells = matrix[row] >> column & low_bits(length.into());
                    let low = linear[word].load(simd) | cells << bit;
                    linear[word].store_part(0, low);
                    if bit + length > 64 {
                        let high = linear[word + 1].load(simd) | cells >> (64 - bit);
                        linear[word + 1].store_part(0, high);
                    }
                },
            );
        }
    }
}

/// The words of one band's row, from vectors in the linear order.
#[inline(always)]
pub(super) fn read_band_words(
    linear: &[Lanes],
    lanes: std::ops::Range<usize>,
) -> impl Iterator<Item = u64> {
    lanes.flat_map(move |lane| linear.iter().map(move |vector| vector.0[lane]))
}

/// Stores words as one band's row, in vectors in the linear order. Any that are missing are 0.
#[inline(always)]
pub(super) fn write_band_words(
    linear: &mut [Lanes],
    lanes: std::ops::Range<usize>,
    words: impl IntoIterator<Item = u64>,
) {
    let mut words = words.into_iter().fuse();
    for lane in lanes {
        linear
            .iter_mut()
            .for_each(|vector| vector.0[lane] = words.next().unwrap_or(0));
    }
}
