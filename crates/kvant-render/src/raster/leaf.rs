//! The palette indices of a leaf, computed a word at a time.

use crate::palette::density_to_index;
use kvant_core::quadtree::LEAF_LEVEL;
use kvant_core::tile::{self, SIDE, Tile};

/// The fraction of a leaf's cells whose state is not 0.
pub(super) fn compute_density(leaf: &[Tile]) -> f32 {
    let cells = (0..SIDE).map(|row| tile::occupied(leaf, row).count_ones());
    cells.sum::<u32>() as f32 / (SIDE * SIDE) as f32
}

/// Samples leaves in blocks of 2^`level` cells a side.
pub(super) struct LeafSampler {
    level: u32,
    /// The palette index for each number of cells in a block.
    index_by_count: Vec<u8>,
}

impl LeafSampler {
    pub(super) fn new(level: u32) -> Self {
        let cells = if level < LEAF_LEVEL {
            1u16 << (2 * level)
        } else {
            0
        };
        let occupied =
            (1..=cells).map(|count| density_to_index(f32::from(count) / f32::from(cells)));
        Self {
            level,
            index_by_count: [0].into_iter().chain(occupied).collect(),
        }
    }

    /// Writes a row of blocks to the start of `indices`, or returns false if they are all 0.
    #[inline]
    pub(super) fn sample_row(&self, leaf: &[Tile], row: usize, indices: &mut [u8; SIDE]) -> bool {
        match self.level {
            0 => sample_states(leaf, row, indices),
            1 => self.sample_densities::<2>(leaf, row, indices),
            2 => self.sample_densities::<4>(leaf, row, indices),
            3 => self.sample_densities::<8>(leaf, row, indices),
            4 => self.sample_densities::<16>(leaf, row, indices),
            _ => self.sample_densities::<32>(leaf, row, indices),
        }
    }

    /// Counts the cells of all the blocks in a row at once, each in its own field of a word. Odd
    /// and even blocks go in separate words, which leaves each field wide enough for its sum.
    fn sample_densities<const BLOCK: usize>(
        &self,
        leaf: &[Tile],
        block_row: usize,
        indices: &mut [u8; SIDE],
    ) -> bool {
        let even_fields = |width: usize| u64::MAX / ((1 << width) + 1);
        let (mut even, mut odd) = (0, 0);
        for row in block_row * BLOCK..(block_row + 1) * BLOCK {
            let mut counts = tile::occupied(leaf, row);
            for width in (0..BLOCK.ilog2()).map(|step| 1 << step) {
                counts = (counts & even_fields(width)) + (counts >> width & even_fields(width));
            }
            even += counts & even_fields(BLOCK);
            odd += counts >> BLOCK & even_fields(BLOCK);
        }
        if even | odd == 0 {
            return false;
        }
        let field = tile::low_bits(2 * BLOCK as u64);
        let (pairs, _) = indices[..SIDE / BLOCK].as_chunks_mut::<2>();
        for (i, pair) in pairs.iter_mut().enumerate() {
            let palette_index =
                |sums: u64| self.index_by_count[(sums >> (i * 2 * BLOCK) & field) as usize];
            pair.copy_from_slice(&[palette_index(even), palette_index(odd)]);
        }
        true
    }
}

/// A cell's state is its age, which the upper planes hold, plus 1 if it is occupied.
fn sample_states(leaf: &[Tile], row: usize, indices: &mut [u8; SIDE]) -> bool {
    let occupied = tile::occupied(leaf, row);
    if occupied == 0 {
        return false;
    }
    let mut states = occupied.to_le_bytes().map(bits_to_bytes);
    for (plane, weight) in leaf[1..].iter().zip(0..) {
        for (states, bits) in states.iter_mut().zip(plane[row].to_le_bytes()) {
            *states += bits_to_bytes(bits) << weight;
        }
    }
    indices.copy_from_slice(states.map(u64::to_le_bytes).as_flattened());
    true
}

/// Moves bit i to the bottom of byte i.
fn bits_to_bytes(bits: u8) -> u64 {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let kept = (u64::from(bits) * ONES) & 0x8040_2010_0804_0201;
    (kept + 0x7f * ONES) >> 7 & ONES
}
