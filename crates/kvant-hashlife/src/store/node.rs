//! Ids, keys and the result word of a node.
//!
//! | Bits 31, 30, 29 of an id | Refers to |
//! |---|---|
//! | `0 0 x` | a node, by a 30-bit index |
//! | `1 0 0` | a leaf, by a 29-bit index |
//! | `1 0 1` | a [pair](pair_key), by a 29-bit index among the nodes |
//!
//! No id has bit 30. In a result word it is the used flag, and in the last word of a key it marks a
//! key that is not four children.

use super::buffer::AtomicItem;
use crate::platform::prefetch;
use crate::sync::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(crate) type Id = u32;

/// The four children of a node: north-west, north-east, south-west, south-east.
pub(crate) type Quad = [Id; 4];

/// What a node is found by: a [`Quad`], a [`partial_result_key`], a [`pair_key`] or a [`motion_key`].
pub(crate) type Key = [u32; 4];

/// The empty node or leaf of any level. It is its own children and its own result.
pub(crate) const EMPTY: Id = 0;
pub(super) const LEAF_TAG: Id = 0b100 << 29;
pub(crate) const PAIR_TAG: Id = 0b101 << 29;
const TAG_MASK: Id = 0b111 << 29;

/// Set in a result word that has been requested since the last garbage collection.
const USED_FLAG: u32 = 1 << 30;
/// The result word of a node that no worker has claimed.
const UNKNOWN: u32 = USED_FLAG - 1;
/// The result word of a node whose result a worker is computing.
const PENDING: u32 = (UNKNOWN - 1) | USED_FLAG;

/// The number of distinct node ids.
pub(super) const MAX_NODE_COUNT: usize = UNKNOWN as usize - 1;
/// The number of distinct leaf ids, and of nodes in a store that has pairs.
pub(super) const MAX_TAGGED_COUNT: usize = 1 << 29;

const SPECIAL_KEY_FLAG: u32 = 1 << 30;
const PAIR_KEY: u32 = SPECIAL_KEY_FLAG | 0x100;
const MOTION_KEY: u32 = SPECIAL_KEY_FLAG | 0x200;

#[inline(always)]
pub(crate) fn is_leaf(id: Id) -> bool {
    id & TAG_MASK == LEAF_TAG
}

#[inline(always)]
pub(crate) fn is_pair(id: Id) -> bool {
    id >= PAIR_TAG
}

/// The index of `id` in its table.
#[inline(always)]
pub(crate) fn strip_tag(id: Id) -> Id {
    if id >= LEAF_TAG { id & !TAG_MASK } else { id }
}

/// The key whose result is that of `node` after the partial step that `step` and `variant` identify.
#[inline(always)]
pub(crate) fn partial_result_key(node: Id, step: u64, variant: u8) -> Key {
    [
        node,
        step as u32,
        (step >> 32) as u32,
        SPECIAL_KEY_FLAG | u32::from(variant),
    ]
}

/// The key of the union of two nodes or leaves of one level, one from each of StreamLife's layers.
#[inline(always)]
pub(crate) fn pair_key(first: Id, second: Id) -> Key {
    [first, second, 0, PAIR_KEY]
}

/// The key whose result is the [`Motion`](crate::leaf::Motion) of `node`.
#[inline(always)]
pub(crate) fn motion_key(node: Id) -> Key {
    [node, 0, 0, MOTION_KEY]
}

/// The number of leading words of `key` that are ids.
#[inline(always)]
pub(super) fn count_references(key: Key) -> usize {
    match key[3] {
        PAIR_KEY => 2,
        word if word & SPECIAL_KEY_FLAG != 0 => 1,
        _ => 4,
    }
}

#[inline(always)]
pub(crate) fn is_partial_result_key(key: Key) -> bool {
    key[3] & !0xff == SPECIAL_KEY_FLAG
}

/// A [`Key`] in two words, which are faster to hash, store and compare.
#[derive(Clone, Copy, Default)]
pub(super) struct PackedKey(pub(super) [u64; 2]);

impl PackedKey {
    #[inline(always)]
    pub(super) fn new(key: Key) -> Self {
        let pack = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        Self([pack(key[0], key[1]), pack(key[2], key[3])])
    }

    #[inline(always)]
    pub(super) fn unpack(self) -> Key {
        let [first, second] = self.0;
        [
            first as u32,
            (first >> 32) as u32,
            second as u32,
            (second >> 32) as u32,
        ]
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0[0] | self.0[1] == 0
    }

    /// Whether this is the key of `node`. It has no branch.
    #[inline(always)]
    pub(super) fn matches(self, node: &Node) -> bool {
        let other = Self::new(node.key());
        (self.0[0] ^ other.0[0]) | (self.0[1] ^ other.0[1]) == 0
    }
}

/// Starts fetching a node, which may span two cache lines.
#[inline(always)]
pub(crate) fn prefetch_node(nodes: &[Node], id: Id) {
    prefetch(nodes, id as usize, 0);
    prefetch(nodes, id as usize, size_of::<Key>());
}

/// A key and its memoized result, in 20 bytes.
///
/// The result of a [`Quad`] of side `s` is its central square of side `s / 2`, `s / 4` generations
/// later. The key is written before the node is published, and changes only in a garbage collection.
/// While workers run, the result word goes only from unknown to pending to known.
#[derive(Default)]
#[cfg_attr(not(shuttle), derive(bytemuck::Zeroable))]
pub(crate) struct Node {
    key: [AtomicU32; 4],
    result: AtomicU32,
}

impl Node {
    #[inline(always)]
    pub(crate) fn key(&self) -> Key {
        let [a, b, c, d] = &self.key;
        [
            a.load(Relaxed),
            b.load(Relaxed),
            c.load(Relaxed),
            d.load(Relaxed),
        ]
    }

    /// Sets the key, and makes the result unknown.
    #[inline(always)]
    pub(super) fn initialize(&self, key: Key) {
        for (word, value) in self.key.iter().zip(key) {
            word.store(value, Relaxed);
        }
        self.result.store(UNKNOWN, Relaxed);
    }

    /// The result, unless it is unknown or pending.
    #[inline(always)]
    pub(crate) fn result(&self) -> Option<Id> {
        let result = self.result.load(Acquire) & !USED_FLAG;
        (result | 1 != UNKNOWN).then_some(result)
    }

    /// The result of a claimed node, which is meaningless if the flag says that it is still pending.
    #[inline(always)]
    pub(crate) fn poll_result(&self) -> (Id, bool) {
        let word = self.result.load(Acquire);
        (word & !USED_FLAG, word == PENDING)
    }

    /// Publishes the result of a node that the caller has claimed.
    #[inline(always)]
    pub(crate) fn set_result(&self, result: Id) {
        self.result.store(result | USED_FLAG, Release);
    }

    /// Sets a result that survives a garbage collection, and clears the used flag.
    #[inline(always)]
    pub(super) fn set_unused_result(&self, result: Id) {
        self.result.store(result, Relaxed);
    }

    /// Whether the result has been requested since the last garbage collection.
    #[inline(always)]
    pub(crate) fn is_used(&self) -> bool {
        self.result.load(Relaxed) & USED_FLAG != 0
    }

    /// Requests the result, and returns whether the caller must compute it. No other thread may access
    /// the node. It has no branch to mispredict.
    #[inline(always)]
    pub(crate) fn claim_exclusive(&self) -> bool {
        let word = self.result.load(Relaxed);
        let is_unknown = word == UNKNOWN;
        self.result
            .store((word - u32::from(is_unknown)) | USED_FLAG, Relaxed);
        is_unknown
    }

    /// Like [`claim_exclusive`](Self::claim_exclusive), but at most one of several concurrent callers
    /// gets `true`. It writes only once between collections, so that cores can share the cache line.
    #[inline(always)]
    pub(crate) fn claim_shared(&self) -> bool {
        let word = self.result.load(Relaxed);
        if word & USED_FLAG != 0 {
            return false;
        }
        if word != UNKNOWN {
            // The result predates the workers, so every concurrent store writes this same value.
            self.result.store(word | USED_FLAG, Relaxed);
            return false;
        }
        (self
            .result
            .compare_exchange(UNKNOWN, PENDING, Relaxed, Relaxed))
        .is_ok()
    }

    /// Accesses the node for writing, and changes nothing.
    pub(super) fn touch(&self) {
        _ = self.key[0].compare_exchange(0, 0, Relaxed, Relaxed);
    }

    /// Makes a pending result unknown again.
    pub(crate) fn release_claim(&self) {
        if self.result.load(Relaxed) == PENDING {
            self.result.store(UNKNOWN, Relaxed);
        }
    }
}

impl AtomicItem for Node {
    #[inline(always)]
    fn copy_from(&self, source: &Self) {
        self.initialize(source.key());
        self.result.store(source.result.load(Relaxed), Relaxed);
    }
}
