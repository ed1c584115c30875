//! The garbage collector: a parallel mark-compact collector in four phases.
//!
//! | Phase | Work |
//! |---|---|
//! | rate | Updates each node's [eviction](super::eviction) priority |
//! | [mark](super::mark) | Selects the `n` entries of each table to keep |
//! | relocate | Copies marked entries at index `n` or above into the unmarked entries below `n` |
//! | rename | Replaces references to relocated entries, and forgets results that are not marked |
//!
//! A budget can interrupt any phase, and the next call resumes it. Meanwhile the tree stays readable:
//! only unmarked entries are overwritten, and a reference is only replaced by one to an equal copy.

use super::buffer::{AtomicItem, copy_items};
use super::eviction::UsageSummary;
use super::executor::Executor;
use super::mark::{Marker, Marks};
use super::mark_bits::MarkBits;
use super::node::{count_references, is_leaf};
use super::table::Table;
use super::{EntryCounts, Id, Roots, Store, Tables, strip_tag};
use crate::sync::Mutex;
use kvant_core::Stop;
use std::ops::Range;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

/// What a collection keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Retain {
    /// The roots and their results.
    RootsOnly,
    /// Also the cached results with the highest priority, within a quota.
    WithCache,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum GcPhase {
    Rate,
    Mark,
    Relocate,
    Rename,
}

/// The progress of relocation in one table.
#[derive(Clone, Copy, Default)]
struct RelocationCursor {
    source: usize,
    destination: usize,
}

/// A collection in progress.
#[derive(Clone)]
pub(super) struct Collection {
    phase: GcPhase,
    /// The number of nodes that the rate or rename phase has processed.
    cursor: usize,
    summary: UsageSummary,
    marks: Marks,
    marker: Marker,
    node_relocation: RelocationCursor,
    leaf_relocation: RelocationCursor,
}

impl Collection {
    pub(super) fn bytes(&self) -> usize {
        self.marks.nodes.bytes() + self.marks.leaves.bytes()
    }
}

impl Store {
    /// Drops entries, and updates `roots`. No result may be pending.
    ///
    /// If it resumes an interrupted collection, `roots` must be among the roots of that.
    pub(super) fn collect_garbage(
        &mut self,
        retain: Retain,
        roots: Roots<'_, '_>,
        executor: Executor<'_>,
    ) -> Result<(), Stop> {
        let mut collection = match self.collection.take() {
            Some(collection) => collection,
            None => self.start_collection(roots)?,
        };
        if let Err(stop) = self.run_phases(&mut collection, retain, executor) {
            self.collection = Some(collection);
            return Err(stop);
        }
        let kept = collection.marker.marked;
        for root in roots.iter_mut().flat_map(|ids| ids.iter_mut()) {
            *root = self.tables.forward(*root, kept);
        }
        self.tables.nodes.truncate(kept.nodes);
        self.tables.leaves.truncate(kept.leaves);
        self.usage.finish_collection(kept.nodes);
        Ok(())
    }

    fn start_collection(&mut self, roots: Roots<'_, '_>) -> Result<Collection, Stop> {
        let marks = (self.usage.start_collection(self.tables.nodes.len()))
            .and_then(|()| Marks::new(&self.tables))
            .map_err(|_| Stop::Memory(self.limits.memory_cap))?;
        self.tables.nodes.invalidate_index();
        self.tables.leaves.invalidate_index();
        let roots = roots.iter().flat_map(|ids| ids.iter().copied());
        Ok(Collection {
            phase: GcPhase::Rate,
            cursor: 0,
            summary: UsageSummary::EMPTY,
            marker: Marker::new(&marks, &self.tables.nodes.items, roots),
            marks,
            node_relocation: RelocationCursor::default(),
            leaf_relocation: RelocationCursor::default(),
        })
    }

    fn run_phases(
        &self,
        collection: &mut Collection,
        retain: Retain,
        executor: Executor<'_>,
    ) -> Result<(), Stop> {
        let (tables, marks, stats) = (&self.tables, &collection.marks, &*self.usage.stats);
        if collection.phase == GcPhase::Rate {
            let summary = Mutex::new(&mut collection.summary);
            executor.for_each_chunk(&mut collection.cursor, tables.nodes.len(), |chunk| {
                let chunk_summary = self.usage.rate_nodes(&tables.nodes.items, chunk);
                summary
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .merge(&chunk_summary);
            })?;
            collection.phase = GcPhase::Mark;
        }
        if collection.phase == GcPhase::Mark {
            let quota_bytes = match retain {
                Retain::RootsOnly => 0,
                Retain::WithCache => {
                    (self.collectable_bytes() as f64 * collection.summary.retained_fraction())
                        as usize
                }
            };
            let usage = (stats, &collection.summary);
            collection
                .marker
                .run(executor, (tables, marks), usage, quota_bytes)?;
            collection.node_relocation.source = collection.marker.marked.nodes;
            collection.leaf_relocation.source = collection.marker.marked.leaves;
            collection.phase = GcPhase::Relocate;
        }
        let kept = collection.marker.marked;
        if collection.phase == GcPhase::Relocate {
            let cursor = &mut collection.leaf_relocation;
            relocate(
                &tables.leaves,
                &marks.leaves,
                cursor,
                executor,
                |_, _| (),
                |_| (),
            )?;
            relocate(
                &tables.nodes,
                &marks.nodes,
                &mut collection.node_relocation,
                executor,
                |source, destination| stats[destination].copy_from(&stats[source]),
                |chunk| {
                    stats[chunk]
                        .iter()
                        .for_each(|stats| stats.store(0, Relaxed))
                },
            )?;
            (collection.phase, collection.cursor) = (GcPhase::Rename, 0);
        }
        let rename = |chunk| tables.rename_references(chunk, marks, kept);
        executor.for_each_chunk(&mut collection.cursor, kept.nodes, rename)
    }
}

/// Copies each marked entry from `cursor.source` on to the next unmarked entry, and records where.
fn relocate<T: AtomicItem>(
    table: &Table<T>,
    marks: &MarkBits,
    cursor: &mut RelocationCursor,
    executor: Executor<'_>,
    on_copy: impl Fn(usize, usize) + Send + Sync,
    on_chunk_end: impl Fn(Range<usize>) + Send + Sync,
) -> Result<(), Stop>
where
    Table<T>: Sync,
{
    let plan = |chunk: Range<usize>| {
        let first_destination = cursor.destination;
        cursor.destination =
            marks.skip_unmarked(first_destination, marks.count_marked(chunk.clone()));
        (chunk, first_destination)
    };
    let index = table.index(false);
    executor.for_each_planned_chunk(
        &mut cursor.source,
        table.len(),
        plan,
        |(chunk, first_destination)| {
            let sources = marks.iter_marked(chunk.clone());
            for (source, destination) in sources.zip(marks.iter_unmarked(*first_destination)) {
                copy_items(table.entry(source), table.entry(destination));
                index
                    .forwarding_slot(source)
                    .store(destination as u32, Relaxed);
                on_copy(source, destination);
            }
            on_chunk_end(chunk.clone());
        },
    )
}

impl Tables {
    /// The id of the marked entry `id` after relocation.
    #[inline(always)]
    fn forward(&self, id: Id, kept: EntryCounts) -> Id {
        let (index, kept_count) = match is_leaf(id) {
            true => (self.leaves.index(false), kept.leaves),
            false => (self.nodes.index(false), kept.nodes),
        };
        let position = strip_tag(id);
        match (position as usize) < kept_count {
            true => id,
            false => id - position + index.forwarding_slot(position as usize).load(Relaxed),
        }
    }

    fn rename_references(&self, chunk: Range<usize>, marks: &Marks, kept: EntryCounts) {
        for node in &self.nodes.items[chunk] {
            let (mut key, result) = (node.key(), node.result());
            let reference_count = count_references(key);
            for id in &mut key[..reference_count] {
                *id = self.forward(*id, kept);
            }
            node.initialize(key);
            if let Some(result) = result {
                let marks = if is_leaf(result) {
                    &marks.leaves
                } else {
                    &marks.nodes
                };
                if marks.contains(strip_tag(result) as usize) {
                    node.set_unused_result(self.forward(result, kept));
                }
            }
        }
    }
}

#[cfg(all(test, not(shuttle)))]
mod tests;
