//! Interning: finding nodes and leaves by their contents, and adding those that are new.
//!
//! Most lookups miss the cache twice, in the index and in the table. So they are made in batches, one
//! pass for each miss, and each pass prefetches for the next.

use super::buffer::AtomicItem;
use super::hash::SaltedHasher;
use super::index::Index;
use super::node::{LEAF_TAG, PackedKey};
use super::table::Table;
use super::{EMPTY, EntryCounts, Id, Key, Node, Tables, prefetch_node, strip_tag};
use crate::platform::prefetch;
use crate::sync::AtomicU64;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// The number of ids that the only writer takes at a time.
const EXCLUSIVE_RANGE_LEN: usize = 1024;
/// With fewer items than this, a separate pass to prefetch nodes costs more than it overlaps.
const MIN_PIPELINED_ITEMS: usize = 4;

/// The ids that one writer has taken and not yet used.
#[derive(Clone, Default)]
#[repr(align(128))]
pub(super) struct IdRanges {
    pub(super) nodes: Range<u32>,
    pub(super) leaves: Range<u32>,
}

#[derive(Clone, Copy, Default)]
struct Lookup {
    key: PackedKey,
    hash: u64,
}

/// The state of a batch of lookups, kept to reuse its memory.
#[derive(Clone, Default)]
pub(crate) struct LookupBuffer(Vec<Lookup>);

impl LookupBuffer {
    pub(crate) fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<Lookup>()
    }

    #[inline(always)]
    fn take(&mut self, len: usize) -> &mut [Lookup] {
        if self.0.len() < len {
            self.0.resize(len, Lookup::default());
        }
        &mut self.0[..len]
    }
}

/// One thread's access to the store.
pub(crate) struct StoreWriter<'a> {
    tables: &'a Tables,
    hasher: &'a SaltedHasher,
    nodes: &'a [Node],
    node_index: Index<'a>,
    leaf_words: &'a [AtomicU64],
    leaf_word_count: usize,
    leaf_index: Index<'a>,
    id_ranges: &'a mut IdRanges,
    range_len: usize,
}

#[inline(always)]
fn allocate_id<T: AtomicItem>(
    table: &Table<T>,
    range: &mut Range<u32>,
    range_len: usize,
    is_shared: bool,
    touch: impl Fn(&T),
) -> u32 {
    if range.start == range.end {
        *range = table.allocate_range(range_len);
        if is_shared {
            table.prefault_ahead_of(range, touch);
        }
    }
    range.start += 1;
    range.start - 1
}

impl<'a> StoreWriter<'a> {
    /// `shared_range_len` is `None` if there is no other writer.
    #[inline]
    pub(super) fn new(
        tables: &'a Tables,
        id_ranges: &'a mut IdRanges,
        shared_range_len: Option<usize>,
    ) -> Self {
        Self {
            tables,
            hasher: &tables.hasher,
            nodes: &tables.nodes.items,
            node_index: tables.nodes.index(shared_range_len.is_some()),
            leaf_words: &tables.leaves.items,
            leaf_word_count: tables.leaves.width,
            leaf_index: tables.leaves.index(shared_range_len.is_some()),
            id_ranges,
            range_len: shared_range_len.unwrap_or(EXCLUSIVE_RANGE_LEN),
        }
    }

    /// Whether other writers exist.
    #[inline(always)]
    pub(crate) fn is_shared(&self) -> bool {
        self.node_index.is_shared
    }

    /// Whether `counts` entries fit in the tables, beyond the ranges that writers have taken.
    #[inline(always)]
    pub(crate) fn has_capacity_for(&self, counts: EntryCounts) -> bool {
        let [node_count, leaf_count] = match self.is_shared() {
            true => [0, 0],
            false => [self.id_ranges.nodes.len(), self.id_ranges.leaves.len()],
        };
        (self.tables.nodes).has_capacity_for(counts.nodes.saturating_sub(node_count))
            && (self.tables.leaves).has_capacity_for(counts.leaves.saturating_sub(leaf_count))
    }

    /// The nodes, by id.
    #[inline(always)]
    pub(crate) fn nodes(&self) -> &'a [Node] {
        self.nodes
    }

    #[inline(always)]
    pub(crate) fn key(&self, id: Id) -> Key {
        self.nodes[id as usize].key()
    }

    #[inline]
    pub(crate) fn intern_node(&mut self, key: Key) -> Id {
        let key = PackedKey::new(key);
        self.find_or_insert_node(key, self.hasher.key_hasher.hash_key(key))
    }

    #[inline(always)]
    fn find_or_insert_node(&mut self, key: PackedKey, hash: u64) -> Id {
        if key.is_empty() {
            return EMPTY;
        }
        let nodes = self.nodes;
        self.node_index.find_or_insert(
            hash,
            #[inline(always)]
            |id| key.matches(&nodes[id as usize]),
            #[inline(always)]
            || {
                let id = allocate_id(
                    &self.tables.nodes,
                    &mut self.id_ranges.nodes,
                    self.range_len,
                    self.node_index.is_shared,
                    Node::touch,
                );
                nodes[id as usize].initialize(key.unpack());
                id
            },
        )
    }

    /// Interns `KEYS` nodes for each item of `output`, and writes their ids to the end of the item.
    /// `create_keys` gets the item's index, and may read or write the item.
    #[inline(always)]
    pub(crate) fn intern_nodes<const KEYS: usize, const IDS: usize>(
        &mut self,
        buffer: &mut LookupBuffer,
        output: &mut [[Id; IDS]],
        mut create_keys: impl FnMut(usize, &mut [Id; IDS]) -> [Key; KEYS],
    ) {
        let (hasher, nodes, index) = (self.hasher.key_hasher, self.nodes, self.node_index);
        let lookups = buffer.take(KEYS * output.len()).as_chunks_mut::<KEYS>().0;
        for (position, (item, lookups)) in output.iter_mut().zip(&mut *lookups).enumerate() {
            for (lookup, key) in lookups.iter_mut().zip(create_keys(position, item)) {
                lookup.key = PackedKey::new(key);
                lookup.hash = hasher.hash_key(lookup.key);
                index.prefetch(lookup.hash);
            }
        }
        if output.len() < MIN_PIPELINED_ITEMS {
            for (item, lookups) in output.iter_mut().zip(&*lookups) {
                for (id, lookup) in item[IDS - KEYS..].iter_mut().zip(lookups) {
                    *id = self.find_or_insert_node(lookup.key, lookup.hash);
                }
            }
            return;
        }
        for (item, lookups) in output.iter_mut().zip(&*lookups) {
            for (id, lookup) in item[IDS - KEYS..].iter_mut().zip(lookups) {
                *id = index.first_candidate(lookup.hash);
                prefetch_node(nodes, *id);
            }
        }
        for (item, lookups) in output.iter_mut().zip(&*lookups) {
            for (id, lookup) in item[IDS - KEYS..].iter_mut().zip(lookups) {
                if !lookup.key.matches(&nodes[*id as usize]) {
                    *id = self.find_or_insert_node(lookup.key, lookup.hash);
                }
            }
        }
    }

    #[inline(always)]
    fn leaf(&self, index: u32) -> &'a [AtomicU64] {
        &self.leaf_words[index as usize * self.leaf_word_count..][..self.leaf_word_count]
    }

    /// Starts fetching the first two cache lines of a leaf.
    #[inline(always)]
    pub(crate) fn prefetch_leaf(&self, id: Id) {
        let start = strip_tag(id) as usize * self.leaf_word_count;
        prefetch(self.leaf_words, start, 0);
        prefetch(
            self.leaf_words,
            start + (self.leaf_word_count - 1).min(8),
            0,
        );
    }

    /// Calls `combine` with each element of `words` and the corresponding word of leaf `id`.
    #[inline(always)]
    pub(crate) fn read_leaf(&self, id: Id, words: &mut [u64], combine: impl Fn(&mut u64, u64)) {
        for (word, source) in words.iter_mut().zip(self.leaf(strip_tag(id))) {
            combine(word, source.load(Relaxed));
        }
    }

    pub(crate) fn intern_leaf(&mut self, words: &[u64]) -> Id {
        self.find_or_insert_leaf(words, self.hasher.hash_leaf(words, |&word| word))
    }

    #[inline(always)]
    fn find_or_insert_leaf(&mut self, words: &[u64], hash: u64) -> Id {
        if is_zero(words) {
            return EMPTY;
        }
        let (leaf_words, word_count) = (self.leaf_words, words.len());
        let get_leaf = |index: u32| &leaf_words[index as usize * word_count..][..word_count];
        let is_match = |index| {
            let pairs = get_leaf(index).iter().zip(words);
            pairs.fold(0, |difference, (stored, word)| {
                difference | stored.load(Relaxed) ^ word
            }) == 0
        };
        let create = || {
            let index = allocate_id(
                &self.tables.leaves,
                &mut self.id_ranges.leaves,
                self.range_len,
                self.leaf_index.is_shared,
                |word| _ = word.compare_exchange(0, 0, Relaxed, Relaxed),
            );
            for (stored, &word) in get_leaf(index).iter().zip(words) {
                stored.store(word, Relaxed);
            }
            index
        };
        self.leaf_index.find_or_insert(hash, is_match, create) | LEAF_TAG
    }

    /// Interns the consecutive leaves in `words`, and writes their ids to `output`.
    pub(crate) fn intern_leaves(
        &mut self,
        buffer: &mut LookupBuffer,
        words: &[u64],
        output: &mut [Id],
    ) {
        let word_count = self.leaf_word_count;
        let (lookups, leaves) = (buffer.take(output.len()), words.chunks_exact(word_count));
        for (lookup, leaf) in lookups.iter_mut().zip(leaves.clone()) {
            lookup.hash = self.hasher.hash_leaf(leaf, |&word| word);
            self.leaf_index.prefetch(lookup.hash);
        }
        for lookup in &*lookups {
            self.prefetch_leaf(self.leaf_index.first_candidate(lookup.hash));
        }
        for ((id, lookup), leaf) in output.iter_mut().zip(&*lookups).zip(leaves) {
            *id = self.find_or_insert_leaf(leaf, lookup.hash);
        }
    }
}

#[inline(always)]
fn is_zero(words: &[u64]) -> bool {
    words.iter().fold(0, |union, word| union | word) == 0
}
