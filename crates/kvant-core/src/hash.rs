//! The hash maps of every kvant crate, and the only module that names their hash function.
//!
//! The hasher has a random key in each process, so results must not depend on iteration order.

use std::hash::{BuildHasher, Hasher, RandomState};
use std::sync::LazyLock;

/// A hash map with kvant's hasher.
pub type HashMap<K, V> = std::collections::HashMap<K, V, KeyedState>;
/// A hash set with kvant's hasher.
pub type HashSet<K> = std::collections::HashSet<K, KeyedState>;

/// Builds [`FastHasher`]s with the process's random key.
#[derive(Clone, Copy, Debug)]
pub struct KeyedState {
    key: u64,
}

impl Default for KeyedState {
    #[inline]
    fn default() -> Self {
        static KEY: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0u8));
        Self { key: *KEY }
    }
}

impl BuildHasher for KeyedState {
    type Hasher = FastHasher;

    #[inline]
    fn build_hasher(&self) -> FastHasher {
        FastHasher {
            inner: Default::default(),
            key: self.key,
        }
    }
}

/// A fast hasher for coordinates and node indices.
///
/// Fx is invertible, so a file could list coordinates that all collide, and a random initial state
/// would not prevent that for differences in the high bits. Each word therefore passes through a keyed
/// folded multiplication before it reaches Fx.
#[derive(Clone, Debug)]
pub struct FastHasher {
    inner: fxhash::FxHasher64,
    key: u64,
}

/// The XOR of the two halves of a 128-bit product, whose low bits depend on every bit of `word`.
#[inline]
fn multiply_folded(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

impl Hasher for FastHasher {
    #[inline]
    fn finish(&self) -> u64 {
        multiply_folded(self.inner.finish())
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, remainder) = bytes.as_chunks();
        for &word in words {
            self.write_u64(u64::from_le_bytes(word));
        }
        if !remainder.is_empty() {
            self.write_u64((remainder.iter()).fold(1, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.inner.write_u64(multiply_folded(word ^ self.key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts that 4,096 keys fill about as many of 4,096 buckets as under a random function, 2,589.
    fn assert_spread(coordinates: impl Iterator<Item = (i64, i64)> + Clone) {
        for key in (0..8).map(crate::random::mix) {
            let bucket = |position| KeyedState { key }.hash_one(position) % 4096;
            let buckets: HashSet<u64> = coordinates.clone().map(bucket).collect();
            assert!(buckets.len() > 2300, "{} with key {key}", buckets.len());
        }
    }

    #[test]
    fn lattices_of_tiles_spread_over_the_buckets() {
        for shift in [0, 6, 12, 20, 32, 44, 57] {
            assert_spread((0..4096i64).map(|i| ((i % 64 - 32) << shift, (i / 64 - 32) << shift)));
        }
    }

    #[test]
    fn coordinates_that_collide_in_fx_spread_over_the_buckets() {
        let coordinates = (0..4096i64).map(|x| (x, fxhash::hash64(&x).rotate_left(5) as i64));
        assert!(
            coordinates
                .clone()
                .all(|position| fxhash::hash64(&position) == 0)
        );
        assert_spread(coordinates);
    }
}
