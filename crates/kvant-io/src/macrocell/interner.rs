//! Assigns line numbers to nodes by content, so that each is written once.

use super::node::NodeCounts;
use crate::output::Output;
use crate::{Limit, Result};
use hashbrown::hash_table::{Entry, HashTable};
use kvant_core::random::mix;
use std::hash::{BuildHasher, RandomState};

/// An upper bound on the memory for one entry, including spare capacity during a reallocation.
pub(super) const MAX_BYTES_PER_ENTRY: u64 = 80;

/// The output and the nodes that have been written to it.
pub(super) struct NodeOutput<'a, 'b> {
    pub(super) out: &'a mut Output<'b>,
    pub(super) counts: NodeCounts,
}

impl NodeOutput<'_, '_> {
    #[inline]
    fn allocate_number(&mut self, level: u32) -> Result<u32> {
        let number = u32::try_from(self.counts.total() + 1).map_err(|_| Limit::Nodes)?;
        self.counts.add(level);
        Ok(number)
    }
}

/// A node's cells or children as `N` words, all 0 if it is empty.
type NodeContent<const N: usize> = [u32; N];

/// The distinct nodes of one level.
pub(super) struct NodeInterner<const N: usize> {
    /// The nodes for the next call of [`write_batch`](Self::write_batch).
    pub(super) batch: Vec<NodeContent<N>>,
    /// Each node with its number.
    entries: Vec<(NodeContent<N>, u32)>,
    /// Indices into `entries`. In a random pattern nearly every lookup misses the cache, so the
    /// table is kept small.
    indices: HashTable<u32>,
    /// Random, so that no pattern can be constructed to collide. The output does not depend on it.
    seed: u64,
}

impl<const N: usize> Default for NodeInterner<N> {
    fn default() -> Self {
        Self {
            batch: Vec::new(),
            entries: Vec::new(),
            indices: HashTable::new(),
            seed: RandomState::new().hash_one(0),
        }
    }
}

impl<const N: usize> NodeInterner<N> {
    pub(super) fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Reserves `factor` times the current number of entries, which avoids rehashing later.
    pub(super) fn reserve_multiple(&mut self, factor: usize) {
        let rehash = |&index: &u32| hash_node(self.seed, &self.entries[index as usize].0);
        let additional = factor.saturating_sub(1) * self.entries.len();
        self.indices.reserve(additional, rehash);
    }

    /// Replaces `numbers` with those of the nodes in `batch`, which it empties, and writes the new
    /// nodes. All lookups precede the output, so that their cache misses overlap.
    #[inline]
    pub(super) fn write_batch(
        &mut self,
        level: u32,
        output: &mut NodeOutput,
        numbers: &mut Vec<u32>,
        write_node: impl Fn(&mut Output, NodeContent<N>),
    ) -> Result<()> {
        let (entries, old_entry_count) = (&mut self.entries, self.indices.len());
        let hash = |node: &NodeContent<N>| hash_node(self.seed, node);
        numbers.clear();
        for node in self.batch.drain(..) {
            if node == [0; N] {
                numbers.push(0);
                continue;
            }
            let get_node = |&index: &u32| &entries[index as usize].0;
            let is_match = |index: &u32| *get_node(index) == node;
            let entry = (self.indices).entry(hash(&node), is_match, |index| hash(get_node(index)));
            numbers.push(match entry {
                Entry::Occupied(entry) => entries[*entry.get() as usize].1,
                Entry::Vacant(entry) => {
                    let number = output.allocate_number(level)?;
                    entry.insert(entries.len() as u32);
                    entries.push((node, number));
                    number
                }
            });
        }
        for &(node, _) in &entries[old_entry_count..] {
            write_node(output.out, node);
        }
        output.out.flush_if_full()
    }
}

#[inline(always)]
fn hash_node<const N: usize>(seed: u64, node: &NodeContent<N>) -> u64 {
    let pairs = node.as_chunks().0.iter();
    let words = pairs.map(|&[low, high]| u64::from(low) | u64::from(high) << 32);
    words.fold(seed, |hash, word| mix(hash ^ word))
}
