//! A batch of windows, stored so that a vector is one row of every window.

use super::shape::WINDOW_SIDE;
use fearless_simd::{prelude::*, u32x4, u32x8, u64x2, u64x4};
use kvant_kernel::{Lanes, simd_scope};
use std::ops::Range;

/// The number of windows in a batch on the widest instruction set.
pub(super) const MAX_BATCH_SIZE: usize = 2 * Lanes::COUNT;

/// The number of windows that are transposed together.
pub(super) const fn group_size<S: Simd>() -> usize {
    if S::u32s::LEN < 8 { 4 } else { 8 }
}

/// One bit plane of `S::u32s::LEN` windows. Row y is vector y, and window i is its 32-bit lane i.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct WindowBatch([u64; WINDOW_SIDE * Lanes::COUNT]);

impl WindowBatch {
    pub(super) const EMPTY: Self = Self([0; WINDOW_SIDE * Lanes::COUNT]);

    #[inline(always)]
    pub(super) fn rows<S: Simd>(&self, rows: Range<usize>) -> &[u64] {
        &self.0[rows.start * S::u64s::LEN..rows.end * S::u64s::LEN]
    }

    #[inline(always)]
    pub(super) fn rows_mut<S: Simd>(&mut self, rows: Range<usize>) -> &mut [u64] {
        &mut self.0[rows.start * S::u64s::LEN..rows.end * S::u64s::LEN]
    }

    #[inline(always)]
    pub(super) fn load_row<S: Simd>(&self, simd: S, y: usize) -> S::u32s {
        simd_scope!(
            simd,
            S::u64s::from_slice(simd, self.rows::<S>(y..y + 1)).bitcast()
        )
    }

    #[inline(always)]
    pub(super) fn store_row<S: Simd>(&mut self, y: usize, row: S::u32s) {
        simd_scope!(
            row.token(),
            row.bitcast::<S::u64s>()
                .store_slice(self.rows_mut::<S>(y..y + 1))
        );
    }

    /// Stores 8 rows of each window in a group: lane j of `windows[i]` becomes row
    /// `(first_row + j) % WINDOW_SIDE` of window `first_window + i`.
    #[inline(always)]
    pub(super) fn store_transposed<S: Simd>(
        &mut self,
        first_window: usize,
        first_row: usize,
        windows: [u32x8<S>; 8],
    ) {
        simd_scope!(windows[0].simd, {
            let start = |row| (first_row + row) % WINDOW_SIDE * S::u64s::LEN + first_window / 2;
            if const { group_size::<S>() == 8 } {
                for (row, cells) in transpose_8x8(windows).into_iter().enumerate() {
                    cells
                        .bitcast::<u64x4<S>>()
                        .store_slice(&mut self.0[start(row)..][..4]);
                }
                return;
            }
            let [a, b, c, d] = [
                windows[0].split(),
                windows[1].split(),
                windows[2].split(),
                windows[3].split(),
            ];
            let halves = [
                transpose_4x4([a.0, b.0, c.0, d.0]),
                transpose_4x4([a.1, b.1, c.1, d.1]),
            ];
            for (row, cells) in halves.as_flattened().iter().enumerate() {
                cells
                    .bitcast::<u64x2<S>>()
                    .store_slice(&mut self.0[start(row)..][..2]);
            }
        });
    }

    /// The inverse of [`store_transposed`](Self::store_transposed).
    #[inline(always)]
    pub(super) fn load_transposed<S: Simd>(
        &self,
        simd: S,
        first_window: usize,
        first_row: usize,
    ) -> [u32x8<S>; 8] {
        simd_scope!(simd, {
            let start = |row| (first_row + row) * S::u64s::LEN + first_window / 2;
            let mut vectors = [u32x8::splat(simd, 0); 8];
            if const { group_size::<S>() == 8 } {
                for (row, cells) in vectors.iter_mut().enumerate() {
                    *cells = u64x4::from_slice(simd, &self.0[start(row)..][..4]).bitcast();
                }
                return transpose_8x8(vectors);
            }
            let mut halves = [[u32x4::splat(simd, 0); 4]; 2];
            for (row, cells) in halves.as_flattened_mut().iter_mut().enumerate() {
                *cells = u64x2::from_slice(simd, &self.0[start(row)..][..2]).bitcast();
            }
            let (upper, lower) = (transpose_4x4(halves[0]), transpose_4x4(halves[1]));
            for window in 0..4 {
                vectors[window] = upper[window].combine(lower[window]);
            }
            vectors
        })
    }
}

#[inline(always)]
fn transpose_4x4<S: Simd>([a, b, c, d]: [u32x4<S>; 4]) -> [u32x4<S>; 4] {
    simd_scope!(a.simd, {
        let (low, high) = ((a.zip_low(c), b.zip_low(d)), (a.zip_high(c), b.zip_high(d)));
        [
            low.0.zip_low(low.1),
            low.0.zip_high(low.1),
            high.0.zip_low(high.1),
            high.0.zip_high(high.1),
        ]
    })
}

/// Only x86 has vectors of 8 lanes, and fearless_simd lacks its shuffles within 128-bit blocks.
#[inline(always)]
fn transpose_8x8<S: Simd>(vectors: [u32x8<S>; 8]) -> [u32x8<S>; 8] {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(token) = vectors[0].simd.level().as_avx2() {
        let (simd, mut rows) = (vectors[0].simd, [[0; 8]; 8]);
        (0..8).for_each(
            #[inline(always)]
            |row| rows[row] = *vectors[row],
        );
        let (columns, mut vectors) = (avx2::transpose_8x8(token, rows), vectors);
        (0..8).for_each(
            #[inline(always)]
            |row| vectors[row] = u32x8::simd_from(simd, columns[row]),
        );
        return vectors;
    }
    std::array::from_fn(|row| u32x8::from_fn(vectors[0].simd, |column| vectors[column][row]))
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod avx2 {
    use fearless_simd::{kernel, prelude::*, u32x8};
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    kernel! {
        #[inline(always)]
        pub(super) fn transpose_8x8(token: Avx2, rows: [[u32; 8]; 8]) -> [[u32; 8]; 8] {
            // Transposes the 4x4 blocks of four rows.
            let transpose_blocks = |first: usize| {
                let row = |index: usize| __m256i::from(u32x8::simd_from(token, rows[first + index]));
                let low = (_mm256_unpacklo_epi32(row(0), row(1)), _mm256_unpacklo_epi32(row(2), row(3)));
                let high = (_mm256_unpackhi_epi32(row(0), row(1)), _mm256_unpackhi_epi32(row(2), row(3)));
                [
                    _mm256_unpacklo_epi64(low.0, low.1),
                    _mm256_unpackhi_epi64(low.0, low.1),
                    _mm256_unpacklo_epi64(high.0, high.1),
                    _mm256_unpackhi_epi64(high.0, high.1),
                ]
            };
            let (upper, lower) = (transpose_blocks(0), transpose_blocks(4));
            let mut columns = [[0; 8]; 8];
            for index in 0..4 {
                columns[index] = *u32x8::simd_from(token, _mm256_permute2x128_si256::<0x20>(upper[index], lower[index]));
                columns[index + 4] = *u32x8::simd_from(token, _mm256_permute2x128_si256::<0x31>(upper[index], lower[index]));
            }
            columns
        }
    }
}
