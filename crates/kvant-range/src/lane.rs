//! The integer types that hold a cell's sum, and conversions between them and packed cells.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64, u16x32, u32x16, u64x8};
use kvant_kernel::simd_scope;

/// The bytes in a vector. An instruction set with narrower registers uses several.
pub(crate) const VECTOR_BYTES: usize = 64;

/// The number of vectors that are summed together, which hides the cost of addressing a term.
pub(crate) const GROUP_SIZE: usize = 4;

pub(crate) type Group<S, L> = [<L as Lane>::Vector<S>; GROUP_SIZE];
pub(crate) type Mask<S, L> = <<L as Lane>::Vector<S> as SimdBase<S>>::Mask;

/// An unsigned integer with wrapping arithmetic.
pub(crate) trait Lane: fearless_simd::SimdIntElement + bytemuck::Pod + Into<i64> {
    type Vector<S: Simd>: SimdInt<S, Element = Self>;

    const PER_VECTOR: usize = VECTOR_BYTES / size_of::<Self>();
    /// The vectors that the 64 cells of a word take.
    const VECTORS_PER_WORD: usize = size_of::<Self>();
    const WORDS_PER_GROUP: usize = GROUP_SIZE / size_of::<Self>();

    fn truncate(value: i64) -> Self;

    /// Widens 64 bytes into the first `VECTORS_PER_WORD` vectors of the result.
    fn widen<S: Simd>(bytes: u8x64<S>) -> Group<S, Self>;

    /// Packs a bit from each lane into the first `WORDS_PER_GROUP` words of the result.
    fn pack<S: Simd>(masks: [Mask<S, Self>; GROUP_SIZE]) -> [u64; GROUP_SIZE];
}

impl Lane for u8 {
    type Vector<S: Simd> = u8x64<S>;

    #[inline(always)]
    fn truncate(value: i64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn widen<S: Simd>(bytes: u8x64<S>) -> Group<S, Self> {
        [bytes; GROUP_SIZE]
    }

    #[inline(always)]
    fn pack<S: Simd>([a, b, c, d]: [Mask<S, Self>; GROUP_SIZE]) -> [u64; GROUP_SIZE] {
        [
            a.to_bitmask(),
            b.to_bitmask(),
            c.to_bitmask(),
            d.to_bitmask(),
        ]
    }
}

impl Lane for u16 {
    type Vector<S: Simd> = u16x32<S>;

    #[inline(always)]
    fn truncate(value: i64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn widen<S: Simd>(bytes: u8x64<S>) -> Group<S, Self> {
        let (low, high) = bytes.widen();
        [low, high, low, high]
    }

    #[inline(always)]
    fn pack<S: Simd>([a, b, c, d]: [Mask<S, Self>; GROUP_SIZE]) -> [u64; GROUP_SIZE] {
        [a.narrow(b).to_bitmask(), c.narrow(d).to_bitmask(), 0, 0]
    }
}

impl Lane for u32 {
    type Vector<S: Simd> = u32x16<S>;

    #[inline(always)]
    fn truncate(value: i64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn widen<S: Simd>(bytes: u8x64<S>) -> Group<S, Self> {
        let (low, high) = bytes.widen();
        let ((a, b), (c, d)) = (low.widen(), high.widen());
        [a, b, c, d]
    }

    #[inline(always)]
    fn pack<S: Simd>([a, b, c, d]: [Mask<S, Self>; GROUP_SIZE]) -> [u64; GROUP_SIZE] {
        [a.narrow(b).narrow(c.narrow(d)).to_bitmask(), 0, 0, 0]
    }
}

/// Byte `i` is bit `i` of `word`.
#[inline(always)]
pub(crate) fn expand_bits<S: Simd>(simd: S, word: u64) -> u8x64<S> {
    simd_scope!(
        simd,
        mask8x64::from_bitmask(simd, word)
            .to_vector()
            .cast_unsigned()
            & 1
    )
}

/// Byte `i` is the number of set bits among bits 0 to `i` of `word`.
#[inline(always)]
pub(crate) fn count_prefix_bits<S: Simd>(simd: S, word: u64) -> u8x64<S> {
    /// For each cell, the index of its byte, and the bits of that byte up to its own.
    const BYTE_INDICES_AND_MASKS: [[u8; 64]; 2] = {
        let (mut tables, mut cell) = ([[0; 64]; 2], 0);
        while cell < 64 {
            (tables[0][cell], tables[1][cell]) = (cell as u8 / 8, u8::MAX >> (7 - cell % 8));
            cell += 1;
        }
        tables
    };
    // Byte `i` of `preceding_counts` is the number of set bits in the bytes before byte `i` of `word`.
    let pair_counts = word - (word >> 1 & 0x5555_5555_5555_5555);
    let nibble_counts =
        (pair_counts & 0x3333_3333_3333_3333) + (pair_counts >> 2 & 0x3333_3333_3333_3333);
    let byte_counts = (nibble_counts + (nibble_counts >> 4)) & 0x0f0f_0f0f_0f0f_0f0f;
    let preceding_counts = byte_counts.wrapping_mul(0x0101_0101_0101_0100);
    simd_scope!(simd, {
        let byte_indices = u8x64::from_slice(simd, &BYTE_INDICES_AND_MASKS[0]);
        let masks = u8x64::from_slice(simd, &BYTE_INDICES_AND_MASKS[1]);
        let bytes: u8x64<S> = u64x8::splat(simd, word.to_le()).bitcast();
        let counts: u8x64<S> = u64x8::splat(simd, preceding_counts.to_le()).bitcast();
        (bytes.swizzle_dyn_within_blocks(byte_indices) & masks).count_ones()
            + counts.swizzle_dyn_within_blocks(byte_indices)
    })
}
