//! Cells as bits: 64x64 tiles, and states as bit planes.
//!
//! A cell's state is spread over planes, one bit in each. Plane 0 is set for state 1, the only state
//! that counts as a neighbour. The planes above hold the *age* of a dying cell, its state minus 1, in
//! binary with the lowest bit first. So a two-state rule has one plane, and every rule finds its
//! neighbours in plane 0 with no decoding. Patterns and all engines store states this way.

use crate::Symmetry;
use std::ops::{BitAnd, BitXor, Shl, Shr};

/// 64 rows of 64 cells, from the top. Bit x of a row is column x.
pub type Tile = [u64; SIDE];

/// The width and height of a [`Tile`].
pub const SIDE: usize = 64;

/// A tile with no cells.
pub const EMPTY: Tile = [0; SIDE];

/// The planes that 256 states take.
pub const MAX_PLANES: usize = 9;

/// A state's bits: bit p goes in plane p.
#[inline]
pub const fn state_to_bits(state: u8) -> u16 {
    if state < 2 {
        state as u16
    } else {
        (state as u16 - 1) << 1
    }
}

/// The state of the cell at bit `column` of these words, which come one from each plane.
#[inline]
pub fn state_at(words: impl IntoIterator<Item = u64>, column: u32) -> u8 {
    let planes = words.into_iter().zip(0..);
    let bits = planes.fold(0, |bits, (word, plane)| {
        bits | (word >> column & 1) << plane
    });
    (if bits < 2 { bits } else { (bits >> 1) + 1 }) as u8
}

/// The planes that states up to `highest_state` take.
#[inline]
pub const fn planes_for(highest_state: u8) -> usize {
    (state_to_bits(highest_state) | 1).ilog2() as usize + 1
}

/// A word with its lowest `count` bits set, or all of them from 64 up.
#[inline]
pub const fn low_bits(count: u64) -> u64 {
    if count >= 64 { !0 } else { (1 << count) - 1 }
}

/// The cells of one row whose state is not 0.
#[inline]
pub fn occupied(planes: &[Tile], row: usize) -> u64 {
    planes.iter().fold(0, |any, plane| any | plane[row])
}

/// Exchanges rows and columns.
#[inline(always)]
pub fn transpose(tile: &mut Tile) {
    transpose_squares(tile);
}

/// Transposes each of the squares that lie side by side in 1, 2, 4 and up to 64 rows. A row is a
/// word, or a vector of words that are transposed independently.
#[inline(always)]
pub fn transpose_squares<T>(rows: &mut [T])
where
    T: Copy
        + Shl<u32, Output = T>
        + Shr<u32, Output = T>
        + BitXor<Output = T>
        + BitAnd<u64, Output = T>,
{
    // A macro, so that each size is compiled with constant shifts and unrolled.
    macro_rules! swap_north_east_and_south_west_quarters {
        ($($half:literal),*) => {$(
            for square in rows.chunks_exact_mut(2 * $half) {
                let (north, south) = square.split_at_mut($half);
                for (north, south) in north.iter_mut().zip(south) {
                    let differs = (*north >> $half ^ *south) & u64::MAX / ((1 << $half) + 1);
                    (*north, *south) = (*north ^ differs << $half, *south ^ differs);
                }
            }
        )*};
    }
    swap_north_east_and_south_west_quarters!(32, 16, 8, 4, 2, 1);
}

/// Rotates or reflects a tile within its own square.
pub fn transform(tile: &mut Tile, symmetry: Symmetry) {
    if symmetry.swaps_axes() {
        transpose(tile);
    }
    if symmetry.negates_x() {
        *tile = tile.map(u64::reverse_bits);
    }
    if symmetry.negates_y() {
        tile.reverse();
    }
}
