//! The priority with which the garbage collector keeps a cached result.
//!
//! Long runs return to a node after more work than the cache can hold, so evicting the least recently
//! used would drop each result just before it is needed. The priority is instead the sum of a slowly
//! decaying use count and the node's height, since a result high in the tree replaces many below it.

use super::buffer::{AllocError, Buffer, PageSize};
use super::node::{count_references, is_leaf};
use super::{EMPTY, Node, strip_tag};
use crate::sync::AtomicU8;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// `height` and `use_count` take four bits each.
const MAX_FIELD: u8 = 15;
/// The `use_count` of an unused result is decremented every `DECAY_INTERVAL` collections, or every
/// `2 * DECAY_INTERVAL` if `use_count > 1`.
const DECAY_INTERVAL: u32 = 8;
/// Every priority is below this.
pub(super) const PRIORITY_COUNT: usize = 40;

/// What the collector records of a node. It is 0 for a node that no collection has rated.
#[derive(Clone, Copy, Debug)]
pub(super) struct UsageStats(pub(super) u8);

impl UsageStats {
    fn new(height: u8, use_count: u8) -> Self {
        Self(height.min(MAX_FIELD) << 4 | use_count.min(MAX_FIELD))
    }

    /// 1 for a node whose children are leaves.
    fn height(self) -> u8 {
        self.0 >> 4
    }

    /// The number of intervals between collections in which the result was used, minus the decay.
    fn use_count(self) -> u8 {
        self.0 & MAX_FIELD
    }

    /// Whether the result has recently been used after surviving a collection.
    fn is_reused(self) -> bool {
        self.use_count() > 1
    }

    fn record_collection(self, is_used: bool, collection_count: u32) -> Self {
        let decays = collection_count.is_multiple_of(2 * DECAY_INTERVAL)
            | collection_count.is_multiple_of(DECAY_INTERVAL) & !self.is_reused();
        let decrement = u8::from(decays & !is_used);
        Self::new(
            self.height(),
            (self.use_count() + u8::from(is_used)).saturating_sub(decrement),
        )
    }

    pub(super) fn priority(self) -> usize {
        usize::from(match self.use_count() {
            0 => self.height() / 2,
            use_count => MAX_FIELD / 2 + self.height() + use_count,
        })
    }
}

/// Totals over the nodes that have been rated.
#[derive(Clone)]
pub(super) struct UsageSummary {
    /// The number of nodes with each priority.
    pub(super) histogram: [usize; PRIORITY_COUNT],
    /// The number of nodes that survived an earlier collection, and of those that are reused.
    survivor_count: usize,
    reused_count: usize,
}

impl UsageSummary {
    pub(super) const EMPTY: Self = Self {
        histogram: [0; PRIORITY_COUNT],
        survivor_count: 0,
        reused_count: 0,
    };

    pub(super) fn merge(&mut self, other: &Self) {
        for (count, other_count) in self.histogram.iter_mut().zip(other.histogram) {
            *count += other_count;
        }
        self.survivor_count += other.survivor_count;
        self.reused_count += other.reused_count;
    }

    /// The fraction of the memory to keep: 0.5, rising to 0.85 if the run reuses what earlier
    /// collections kept. Collecting more often is far cheaper than recomputing those results.
    pub(super) fn retained_fraction(&self) -> f64 {
        let reuse = (4 * self.reused_count + 1) as f64 / (self.survivor_count + 1) as f64;
        0.5 + 0.35 * reuse.min(1.0)
    }
}

/// The [`UsageStats`] of each node. It is allocated by the first collection.
#[derive(Clone)]
pub(super) struct UsageTable {
    /// Entries from `survivor_count` on are 0 between collections.
    pub(super) stats: Buffer<AtomicU8>,
    survivor_count: usize,
    collection_count: u32,
}

impl UsageTable {
    pub(super) fn new() -> Self {
        Self {
            stats: Buffer::new(PageSize::Small),
            survivor_count: 0,
            collection_count: 0,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.stats.bytes()
    }

    pub(super) fn start_collection(&mut self, node_count: usize) -> Result<(), AllocError> {
        self.stats.resize(node_count)
    }

    pub(super) fn finish_collection(&mut self, survivor_count: usize) {
        self.survivor_count = survivor_count;
        self.collection_count = self.collection_count.wrapping_add(1);
        // If the system rejects this, the table is only larger than necessary.
        let _ = self.stats.resize(survivor_count);
    }

    /// Updates the statistics of the nodes in `chunk`. Other chunks may be rated concurrently.
    pub(super) fn rate_nodes(&self, nodes: &[Node], chunk: Range<usize>) -> UsageSummary {
        let (all_stats, mut summary) = (&*self.stats, UsageSummary::EMPTY);
        for id in chunk {
            let stats = if id < self.survivor_count {
                let stats = UsageStats(all_stats[id].load(Relaxed))
                    .record_collection(nodes[id].is_used(), self.collection_count);
                summary.survivor_count += 1;
                summary.reused_count += usize::from(stats.is_reused());
                stats
            } else {
                UsageStats::new(compute_height(nodes, all_stats, id), 1)
            };
            all_stats[id].store(stats.0, Relaxed);
            summary.histogram[stats.priority()] += 1;
        }
        summary
    }
}

/// Descends from node `id` to a leaf or to a node that has been rated.
#[inline(always)]
fn compute_height(nodes: &[Node], stats: &[AtomicU8], mut id: usize) -> u8 {
    for depth in 1..MAX_FIELD {
        let key = nodes[id].key();
        let child = key[..count_references(key)]
            .iter()
            .fold(EMPTY, |max, &child| max.max(child));
        if child == EMPTY || is_leaf(child) {
            return depth;
        }
        id = strip_tag(child) as usize;
        if let height @ 1.. = UsageStats(stats[id].load(Relaxed)).height() {
            return depth + height;
        }
    }
    MAX_FIELD
}
