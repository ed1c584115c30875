//! The hash-consed nodes and leaves.
//!
//! Nodes of all levels share one table and do not record their level: whoever walks the tree knows it.
//! A leaf is an opaque array of words.
//!
//! The store alternates between two states, which the borrow checker enforces. While [`StoreWriter`]s exist,
//! any number of threads find and add entries, and no entry moves. With `&mut Store`,
//! [`reserve`](Store::reserve) may resize the tables or collect garbage, which changes ids.

mod buffer;
mod capacity;
mod eviction;
mod executor;
mod gc;
mod hash;
mod index;
mod mark;
mod mark_bits;
mod node;
mod table;
mod writer;

pub(crate) use capacity::{EntryCounts, Roots};
pub(crate) use node::{
    EMPTY, Id, Key, Node, PAIR_TAG, Quad, is_leaf, is_pair, is_partial_result_key, motion_key,
    pair_key, partial_result_key, prefetch_node, strip_tag,
};
pub(crate) use writer::{LookupBuffer, StoreWriter};

use crate::sync::AtomicU64;
use buffer::PageSize;
use capacity::Limits;
use eviction::UsageTable;
use gc::Collection;
use hash::SaltedHasher;
use kvant_core::MemoryCap;
use std::sync::atomic::Ordering::Relaxed;
use table::Table;
use writer::IdRanges;

/// What writers and the garbage collector share.
#[derive(Clone)]
struct Tables {
    nodes: Table<Node>,
    leaves: Table<AtomicU64>,
    hasher: SaltedHasher,
}

/// All nodes and leaves. Call [`reserve`](Self::reserve) before adding any.
#[derive(Clone)]
pub(crate) struct Store {
    tables: Tables,
    /// The unused ids of each writer.
    id_ranges: Vec<IdRanges>,
    limits: Limits,
    usage: UsageTable,
    /// A garbage collection that a budget interrupted. Nothing can be added until it is finished.
    collection: Option<Collection>,
    /// Whether resizing and garbage collection may use the caller's thread pool.
    pub(crate) allows_threads: bool,
}

impl Store {
    /// Creates a store with no capacity, for leaves of `leaf_word_count` words.
    pub(crate) fn new(leaf_word_count: usize, memory_cap: MemoryCap, has_pairs: bool) -> Self {
        let is_large = memory_cap.bytes() >= 64 * PageSize::Huge.bytes() as u64;
        let page_size = if is_large {
            PageSize::Huge
        } else {
            PageSize::Small
        };
        Self {
            tables: Tables {
                nodes: Table::new(1, page_size),
                leaves: Table::new(leaf_word_count, page_size),
                hasher: SaltedHasher::new(),
            },
            id_ranges: vec![IdRanges::default()],
            limits: Limits::new(memory_cap, page_size, has_pairs),
            usage: UsageTable::new(),
            collection: None,
            allows_threads: true,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let collection = self.collection.as_ref().map_or(0, Collection::bytes);
        self.tables.nodes.bytes() + self.tables.leaves.bytes() + self.usage.bytes() + collection
    }

    #[inline(always)]
    pub(crate) fn node(&self, id: Id) -> &Node {
        &self.tables.nodes.items[id as usize]
    }

    #[inline(always)]
    pub(crate) fn children(&self, id: Id) -> Quad {
        self.node(id).key()
    }

    /// Copies the words of leaf `id` to the start of `buffer`, and returns them.
    #[inline]
    pub(crate) fn read_leaf<'a>(&self, id: Id, buffer: &'a mut [u64]) -> &'a mut [u64] {
        let source = self.tables.leaves.entry(strip_tag(id) as usize);
        let words = &mut buffer[..source.len()];
        for (word, source) in words.iter_mut().zip(source) {
            *word = source.load(Relaxed);
        }
        words
    }

    /// The only writer.
    #[inline]
    pub(crate) fn writer(&mut self) -> StoreWriter<'_> {
        StoreWriter::new(&self.tables, &mut self.id_ranges[0], None)
    }

    /// `count` writers for concurrent use, which take `range_len` ids at a time.
    pub(crate) fn shared_writers(
        &mut self,
        count: usize,
        range_len: usize,
    ) -> impl Iterator<Item = StoreWriter<'_>> {
        if self.id_ranges.len() < count {
            self.id_ranges.resize(count, IdRanges::default());
        }
        let (tables, id_ranges) = (&self.tables, self.id_ranges[..count].iter_mut());
        id_ranges.map(move |ranges| StoreWriter::new(tables, ranges, Some(range_len)))
    }
}
