//! The hash functions of keys and leaves.

use super::node::PackedKey;
use std::hash::{BuildHasher, RandomState};

const SALT_COUNT: usize = 16;

/// Folded multiplications with random salts, so that no input can be prepared to collide. Ids are
/// assigned in order of insertion, so the salts affect nothing but the position in the index.
#[derive(Clone)]
pub(super) struct SaltedHasher {
    pub(super) key_hasher: KeyHasher,
    salts: [u64; SALT_COUNT],
}

/// The part of a [`SaltedHasher`] for keys, which fits in registers.
#[derive(Clone, Copy)]
pub(super) struct KeyHasher {
    salts: [u64; 2],
}

impl KeyHasher {
    #[inline(always)]
    pub(super) fn hash_key(&self, PackedKey([north, south]): PackedKey) -> u64 {
        multiply_and_fold(north ^ self.salts[0], south ^ self.salts[1])
    }
}

/// The XOR of the halves of a 128-bit product.
#[inline(always)]
fn multiply_and_fold(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    product as u64 ^ (product >> 64) as u64
}

impl SaltedHasher {
    pub(super) fn new() -> Self {
        let random = RandomState::new();
        // Shuttle replays schedules, which requires the same probes each time.
        let create_salt = |index: usize| match cfg!(shuttle) {
            true => kvant_core::random::mix(index as u64 + 1),
            false => random.hash_one(index),
        };
        Self {
            key_hasher: KeyHasher {
                salts: [SALT_COUNT, SALT_COUNT + 1].map(create_salt),
            },
            salts: std::array::from_fn(create_salt),
        }
    }

    /// Hashes the words that `load` reads from `words`.
    #[inline(always)]
    pub(super) fn hash_leaf<T>(&self, words: &[T], load: impl Fn(&T) -> u64) -> u64 {
        let mix_group = |hash: u64, group: &[T]| {
            let pairs = group.chunks(2).zip(self.salts.as_chunks::<2>().0);
            let hash = pairs.fold(hash, |hash, (pair, salts)| {
                let second = pair.get(1).map_or(0, &load);
                hash ^ multiply_and_fold(load(&pair[0]) ^ salts[0], second ^ salts[1])
            });
            multiply_and_fold(hash, 0x9e37_79b9_7f4a_7c15)
        };
        let (groups, remainder) = words.as_chunks::<SALT_COUNT>();
        let hash = groups.iter().fold(0, |hash, group| mix_group(hash, group));
        if remainder.is_empty() {
            hash
        } else {
            mix_group(hash, remainder)
        }
    }
}
