//! Seeded random cells.

use crate::{Error, Result};

/// An infinite stream of words of 64 random cells.
///
/// A stored seed must reproduce its soup, so the stream is fixed here (SplitMix64,
/// by Steele, Lea and Flood) and not left to a dependency that may change it.
#[derive(Clone, Debug)]
pub struct RandomCells {
    state: u64,
    /// The density in units of 2^-63.
    threshold: u64,
}

impl RandomCells {
    /// Cells that are each live with probability `density`.
    ///
    /// # Errors
    /// [`Error::Density`] unless it is between 0 and 1.
    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::Density(density));
        }
        Ok(Self {
            state: mix(seed),
            threshold: (density * (1u64 << 63) as f64) as u64,
        })
    }

    /// The next 64 cells.
    #[inline]
    pub fn next_word(&mut self) -> u64 {
        // Each cell compares a random fraction with the density, one binary digit at a time, and is
        // decided at the first digit that differs.
        let mut live = if self.threshold >> 63 == 1 { !0 } else { 0 };
        let mut undecided = !live;
        let mut digits = self.threshold << 1;
        while digits != 0 && undecided != 0 {
            self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let differs = mix(self.state) & undecided;
            if digits >> 63 == 1 {
                live |= differs;
            }
            undecided ^= differs;
            digits <<= 1;
        }
        live
    }
}

/// SplitMix64's finalizer, a bijection on words.
#[inline]
pub const fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}
