//! A 512-bit vector in memory.

use crate::{Bits, simd_scope};
use fearless_simd::{Simd, u64x8};

/// 512 cells on a cache line, whatever the width of the CPU's registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Lanes(pub [u64; Self::COUNT]);

impl Lanes {
    /// The number of 64-bit lanes.
    pub const COUNT: usize = 8;

    /// `word` in each lane whose bit is set in `lane_mask`, and 0 in the others.
    #[inline(always)]
    pub fn masked(lane_mask: u8, word: u64) -> Self {
        Self(std::array::from_fn(|lane| {
            if lane_mask >> lane & 1 == 1 { word } else { 0 }
        }))
    }

    /// Replaces the bits that are set in `mask` with those of `source`.
    #[inline(always)]
    pub fn copy_masked(&mut self, source: &Self, mask: &Self) {
        // A `while` loop is vectorised too, and is much faster than an iterator without optimisation.
        let (mut words, mut lane) = (self.0, 0);
        while lane < Self::COUNT {
            words[lane] ^= (words[lane] ^ source.0[lane]) & mask.0[lane];
            lane += 1;
        }
        self.0 = words;
    }

    /// Loads all the lanes.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u64x8<S> {
        self.load_part(simd, 0)
    }

    /// Loads the lanes from `part * V::LEN`.
    #[inline(always)]
    pub fn load_part<S: Simd, V: Bits<S>>(&self, simd: S, part: usize) -> V {
        simd_scope!(
            simd,
            V::from_slice(simd, &self.0[part * V::LEN..][..V::LEN])
        )
    }

    /// Stores the lanes from `part * V::LEN`.
    #[inline(always)]
    pub fn store_part<S: Simd, V: Bits<S>>(&mut self, part: usize, cells: V) {
        simd_scope!(
            cells.token(),
            cells.store_slice(&mut self.0[part * V::LEN..][..V::LEN])
        );
    }
}
