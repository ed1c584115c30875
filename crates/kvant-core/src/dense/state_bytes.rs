//! Conversion between a byte for each cell and bit planes.

use crate::tile::MAX_PLANES;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x32, u8x64, u64x4};

/// The cells that [`unpack_block`] converts at once.
const BLOCK_CELLS: usize = 256;
const BLOCK_WORDS: usize = BLOCK_CELLS / 64;

/// Writes the cells of a [plane row](super) to `states`, which is not empty.
pub fn unpack_states(planes: &[u64], states: &mut [u8]) {
    dispatch!(Level::new(), simd => unpack_row(simd, planes, states));
}

/// Overwrites a [plane row](super) with `states`, which is not empty and fits its planes.
pub fn pack_states(states: &[u8], planes: &mut [u64]) {
    dispatch!(Level::new(), simd => pack_row(simd, states, planes));
}

#[inline(always)]
fn unpack_row<S: Simd>(simd: S, planes: &[u64], states: &mut [u8]) {
    let word_count = states.len().div_ceil(64);
    // A transposition costs the same for any plane count, and about as much as two planes on their own.
    if planes.len() > 2 * word_count && word_count >= BLOCK_WORDS {
        for first_word in (0..word_count).step_by(BLOCK_WORDS) {
            // The last block may overlap the one before it.
            let first_word = first_word.min(word_count - BLOCK_WORDS);
            let (planes, states) = (&planes[first_word..], &mut states[64 * first_word..]);
            let mut block = [0; BLOCK_CELLS];
            match states.first_chunk_mut() {
                Some(states) => unpack_block(simd, planes, word_count, states),
                None => {
                    unpack_block(simd, planes, word_count, &mut block);
                    states.copy_from_slice(&block[..states.len()]);
                }
            }
        }
        return;
    }
    let (chunks, remainder) = states.as_chunks_mut::<64>();
    for (column, chunk) in chunks.iter_mut().enumerate() {
        unpack_word(simd, planes, column, word_count).store_array(chunk);
    }
    if !remainder.is_empty() {
        let last = unpack_word(simd, planes, chunks.len(), word_count);
        remainder.copy_from_slice(&last.as_slice()[..remainder.len()]);
    }
}

/// The states of the 64 cells in one `column` of a row's planes. A state is the age, plus 1 if occupied.
#[inline(always)]
fn unpack_word<S: Simd>(simd: S, planes: &[u64], column: usize, word_count: usize) -> u8x64<S> {
    let mut occupied = planes[column];
    let mut ages = u8x64::splat(simd, 0);
    let (mut index, mut bit) = (column + word_count, 1u8);
    while let Some(&word) = planes.get(index) {
        occupied |= word;
        ages |= mask8x64::from_bitmask(simd, word)
            .to_vector()
            .cast_unsigned()
            & bit;
        (index, bit) = (index + word_count, bit << 1);
    }
    // A set lane of a mask is -1.
    ages - mask8x64::from_bitmask(simd, occupied)
        .to_vector()
        .cast_unsigned()
}

/// Converts the first `BLOCK_WORDS` words of each plane. Planes are `stride` words apart.
#[inline(always)]
fn unpack_block<S: Simd>(simd: S, planes: &[u64], stride: usize, states: &mut [u8; BLOCK_CELLS]) {
    let mut bits = [u64x4::splat(simd, 0); 8];
    let mut carry = u64x4::from_slice(simd, &planes[..BLOCK_WORDS]);
    for (index, bit) in bits.iter_mut().enumerate() {
        let start = (index + 1) * stride;
        if let Some(words) = planes.get(start..start + BLOCK_WORDS) {
            *bit = u64x4::from_slice(simd, words);
            carry |= *bit;
        }
    }
    // Adds 1 to the age of each occupied cell.
    for bit in &mut bits {
        (*bit, carry) = (*bit ^ carry, *bit & carry);
    }
    // After this, byte k of vector j is the state of cell 8k + j.
    transpose_bits(&mut bits);

    let mut bytes = [u8x32::splat(simd, 0); 8];
    for (bytes, bits) in bytes.iter_mut().zip(bits) {
        *bytes = bits.bitcast();
    }
    let bytes = shuffle_bytes(shuffle_bytes(shuffle_bytes(bytes)));
    for (bytes, states) in bytes.into_iter().zip(states.as_chunks_mut().0) {
        bytes.store_array(states);
    }
}

/// Transposes the 8x8 bits at each byte position of the vectors.
#[inline(always)]
fn transpose_bits<S: Simd>(vectors: &mut [u64x4<S>; 8]) {
    swap_bit_blocks::<S, 4>(vectors);
    swap_bit_blocks::<S, 2>(vectors);
    swap_bit_blocks::<S, 1>(vectors);
}

/// Exchanges the upper `SIZE` bits of each block of `2 * SIZE` with the lower bits of the vector `SIZE` later.
#[inline(always)]
fn swap_bit_blocks<S: Simd, const SIZE: usize>(vectors: &mut [u64x4<S>; 8]) {
    for index in 0..8 {
        if index & SIZE == 0 {
            let (first, second) = (vectors[index], vectors[index + SIZE]);
            let difference = (first >> SIZE as u32 ^ second) & (u64::MAX / ((1 << SIZE) + 1));
            vectors[index] = first ^ difference << SIZE as u32;
            vectors[index + SIZE] = second ^ difference;
        }
    }
}

/// A perfect shuffle of all 256 bytes.
#[inline(always)]
fn shuffle_bytes<S: Simd>(input: [u8x32<S>; 8]) -> [u8x32<S>; 8] {
    let mut output = input;
    for index in 0..4 {
        (output[2 * index], output[2 * index + 1]) = input[index].interleave(input[index + 4]);
    }
    output
}

/// The inverse of [`shuffle_bytes`].
#[inline(always)]
fn unshuffle_bytes<S: Simd>(input: [u8x32<S>; 8]) -> [u8x32<S>; 8] {
    let mut output = input;
    for index in 0..4 {
        (output[index], output[index + 4]) = input[2 * index].deinterleave(input[2 * index + 1]);
    }
    output
}

#[inline(always)]
fn pack_row<S: Simd>(simd: S, states: &[u8], planes: &mut [u64]) {
    let word_count = states.len().div_ceil(64);
    match planes.len() / word_count {
        1 => pack_words::<S, 1>(simd, states, planes),
        2 => pack_words::<S, 2>(simd, states, planes),
        3 => pack_words::<S, 3>(simd, states, planes),
        _ => {
            let (blocks, remainder) = states.as_chunks::<BLOCK_CELLS>();
            for (index, block) in blocks.iter().enumerate() {
                let bits = pack_block(simd, block);
                for (plane, bits) in bits.into_iter().enumerate() {
                    let start = plane * word_count + index * BLOCK_WORDS;
                    if let Some(words) = planes.get_mut(start..start + BLOCK_WORDS) {
                        bits.store_slice(words);
                    }
                }
            }
            if !remainder.is_empty() {
                let mut padded = [0; BLOCK_CELLS];
                padded[..remainder.len()].copy_from_slice(remainder);
                for (words, bits) in planes.chunks_mut(word_count).zip(pack_block(simd, &padded)) {
                    let words = &mut words[blocks.len() * BLOCK_WORDS..];
                    for (word, bits) in words.iter_mut().zip(bits.to_array()) {
                        *word = bits;
                    }
                }
            }
        }
    }
}

/// Converts 64 cells at a time, one plane after another.
#[inline(always)]
fn pack_words<S: Simd, const PLANE_COUNT: usize>(simd: S, states: &[u8], planes: &mut [u64]) {
    let word_count = states.len().div_ceil(64);
    let (chunks, remainder) = states.as_chunks::<64>();
    let mut padded = [0; 64];
    padded[..remainder.len()].copy_from_slice(remainder);
    for column in 0..word_count {
        let states = u8x64::load_array_ref(simd, chunks.get(column).unwrap_or(&padded));
        planes[column] = states.simd_eq(1).to_bitmask();
        for plane in 1..PLANE_COUNT {
            let bit = 1u8 << (plane - 1);
            planes[plane * word_count + column] =
                (states.saturating_sub(1) & bit).simd_eq(bit).to_bitmask();
        }
    }
}

/// The inverse of [`unpack_block`], for all planes.
#[inline(always)]
fn pack_block<S: Simd>(simd: S, states: &[u8; BLOCK_CELLS]) -> [u64x4<S>; MAX_PLANES] {
    let mut bytes = [u8x32::splat(simd, 0); 8];
    for (bytes, states) in bytes.iter_mut().zip(states.as_chunks().0) {
        *bytes = u8x32::load_array_ref(simd, states);
    }
    let bytes = unshuffle_bytes(unshuffle_bytes(unshuffle_bytes(bytes)));
    let mut bits = [u64x4::splat(simd, 0); 8];
    for (bits, bytes) in bits.iter_mut().zip(bytes) {
        *bits = bytes.bitcast();
    }
    transpose_bits(&mut bits);

    // Subtracts 1 from each state above 0.
    let mut planes = [bits[0]; MAX_PLANES];
    let mut dying = bits[1];
    for &bit in &bits[2..] {
        dying |= bit;
    }
    planes[0] = bits[0] & !dying;
    let mut borrow = bits[0] | dying;
    for (plane, bit) in planes[1..].iter_mut().zip(bits) {
        (*plane, borrow) = (bit ^ borrow, borrow & !bit);
    }
    planes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{random::mix, tile};

    #[test]
    fn rows_match_single_cells_on_every_instruction_set() {
        for width in [1, 63, 64, 65, 192, 193, 255, 256, 257, 320, 511, 700] {
            for plane_count in 1..=MAX_PLANES {
                let state_count = ((1 << (plane_count - 1)) + 1).min(256);
                let states: Vec<_> = (0..width as u64)
                    .map(|x| (mix(x + width as u64) % state_count) as u8)
                    .collect();
                let word_count = usize::div_ceil(width, 64);
                let mut expected = vec![0; plane_count * word_count];
                for (x, &state) in states.iter().enumerate() {
                    for plane in 0..plane_count {
                        let bit = u64::from(tile::state_to_bits(state) >> plane & 1);
                        expected[plane * word_count + x / 64] |= bit << (x % 64);
                    }
                }
                for level in [Level::new(), Level::baseline(), Level::fallback()] {
                    let (mut planes, mut unpacked) = (vec![!0; expected.len()], vec![77; width]);
                    dispatch!(level, simd => pack_row(simd, &states, &mut planes));
                    dispatch!(level, simd => unpack_row(simd, &expected, &mut unpacked));
                    assert_eq!((&planes, &unpacked), (&expected, &states), "{level:?}");
                }
            }
        }
    }
}
