//! The capacity of the tables under the memory cap: when they grow, and when garbage is collected.

use super::buffer::{AllocError, PageSize};
use super::executor::{CHUNK_LEN, Executor};
use super::gc::Retain;
use super::node::{MAX_NODE_COUNT, MAX_TAGGED_COUNT, PackedKey};
use super::{Id, Store, Tables};
use kvant_core::{Budget, Count, Error, MemoryCap, Stop};
use kvant_kernel::threads;
use std::ops::Add;
use std::sync::atomic::Ordering::Relaxed;

/// The ids that a garbage collection must keep, with their results, and update.
pub(crate) type Roots<'a, 'b> = &'a mut [&'b mut [Id]];

/// A number of nodes and a number of leaves.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EntryCounts {
    pub(crate) nodes: usize,
    pub(crate) leaves: usize,
}

impl EntryCounts {
    #[inline(always)]
    pub(crate) fn new(nodes: usize, leaves: usize) -> Self {
        Self { nodes, leaves }
    }

    fn fits_in(self, other: Self) -> bool {
        self.nodes <= other.nodes && self.leaves <= other.leaves
    }

    fn map_with(self, other: Self, combine: impl Fn(usize, usize) -> usize) -> Self {
        Self::new(
            combine(self.nodes, other.nodes),
            combine(self.leaves, other.leaves),
        )
    }
}

impl Add for EntryCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.map_with(other, usize::saturating_add)
    }
}

/// The tables expand to the whole limit instead of being collected if one in this many bytes is free.
const EXPAND_FREE_DIVISOR: usize = 8;
/// A collection fails unless it frees one in this many bytes, or the collector would run constantly.
const COLLECT_FREE_DIVISOR: usize = 12;
/// One in this many bytes of the memory cap is set aside for the workers' queues and buffers.
const SCRATCH_DIVISOR: usize = 32;

#[derive(Clone)]
pub(super) struct Limits {
    pub(super) memory_cap: MemoryCap,
    /// The bytes that the tables may take.
    table_bytes: usize,
    /// The bytes by which the workers' scratch memory exceeds its share of the cap.
    excess_scratch_bytes: usize,
    /// Whether `table_bytes` was lowered because the system rejected an allocation.
    is_lowered_by_system: bool,
    /// The number of distinct ids.
    pub(super) max_counts: EntryCounts,
}

impl Limits {
    pub(super) fn new(memory_cap: MemoryCap, page_size: PageSize, has_pairs: bool) -> Self {
        let bytes = memory_cap.bytes() as usize;
        let page_rounding_bytes = (4 * page_size.bytes()).min(bytes / 8);
        let max_node_count = if has_pairs {
            MAX_TAGGED_COUNT
        } else {
            MAX_NODE_COUNT
        };
        Self {
            memory_cap,
            table_bytes: bytes - page_rounding_bytes - bytes / SCRATCH_DIVISOR,
            excess_scratch_bytes: 0,
            is_lowered_by_system: false,
            max_counts: EntryCounts::new(max_node_count, MAX_TAGGED_COUNT),
        }
    }

    fn available_bytes(&self) -> usize {
        self.table_bytes.saturating_sub(self.excess_scratch_bytes)
    }
}

impl Tables {
    /// The bytes that `counts` entries take, with their index and the collector's data.
    #[inline(always)]
    pub(super) fn count_bytes(&self, counts: EntryCounts) -> usize {
        let node_bytes = counts.nodes.saturating_mul(self.nodes.entry_bytes() + 1);
        node_bytes.saturating_add(counts.leaves.saturating_mul(self.leaves.entry_bytes()))
    }

    fn lens(&self) -> EntryCounts {
        EntryCounts::new(self.nodes.len(), self.leaves.len())
    }

    fn capacities(&self) -> EntryCounts {
        EntryCounts::new(self.nodes.capacity(), self.leaves.capacity())
    }

    fn resize(&mut self, capacities: EntryCounts) -> Result<(), AllocError> {
        // One table releases memory before the other takes it.
        self.leaves
            .resize(capacities.leaves.min(self.leaves.capacity()))?;
        self.nodes.resize(capacities.nodes)?;
        self.leaves.resize(capacities.leaves)
    }

    fn rebuild_indexes(&mut self, executor: Executor<'_>) -> Result<(), Stop> {
        let hasher = &self.hasher;
        self.nodes.rebuild_index(executor, |node| {
            let key = PackedKey::new(node[0].key());
            (!key.is_empty()).then(|| hasher.key_hasher.hash_key(key))
        })?;
        self.leaves.rebuild_index(executor, |words| {
            let is_used = words
                .iter()
                .fold(0, |union, word| union | word.load(Relaxed))
                != 0;
            is_used.then(|| hasher.hash_leaf(words, |word| word.load(Relaxed)))
        })
    }
}

impl Store {
    /// Ensures that the [only writer](Self::writer) can add `required` entries.
    ///
    /// That may collect garbage, which changes ids. `roots` are updated, even on an error, and all
    /// other ids become invalid.
    #[inline]
    pub(crate) fn reserve(
        &mut self,
        required: EntryCounts,
        roots: Roots<'_, '_>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        match self.writer().has_capacity_for(required) {
            true => Ok(()),
            false => self.grow_or_collect(required, roots, budget),
        }
    }

    /// Like [`reserve`](Self::reserve), for any writers, and without first checking the capacity.
    #[cold]
    pub(crate) fn grow_or_collect(
        &mut self,
        required: EntryCounts,
        roots: Roots<'_, '_>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let executor = self.stop_writers(budget);
        threads::enter_pool(executor.is_parallel(), || {
            self.resize_or_collect(required, roots, executor)?;
            self.tables.rebuild_indexes(executor)
        })
    }

    /// Keeps only `roots`, and releases the free memory.
    pub(crate) fn shrink_to_roots(&mut self, roots: Roots<'_, '_>) {
        let budget = Budget::new();
        let executor = self.stop_writers(&budget);
        // An interrupted collection may have marked more, so it is finished first.
        let mut collections = 0..=u8::from(self.collection.is_some());
        if collections.all(|_| {
            self.collect_garbage(Retain::RootsOnly, roots, executor)
                .is_ok()
        }) {
            // If the system rejects this, the tables are only larger than necessary.
            let _ = self.tables.resize(self.tables.lens());
        }
    }

    /// Takes back the writers' unused ids, and chooses the number of threads for the tables' size.
    pub(super) fn stop_writers<'a>(&mut self, budget: &'a Budget) -> Executor<'a> {
        for ranges in &mut self.id_ranges {
            self.tables.nodes.release_range(&mut ranges.nodes);
            self.tables.leaves.release_range(&mut ranges.leaves);
        }
        let is_parallel = self.allows_threads && self.tables.nodes.len() >= 4 * CHUNK_LEN;
        Executor {
            budget,
            thread_count: if is_parallel {
                threads::thread_count()
            } else {
                1
            },
        }
    }

    fn resize_or_collect(
        &mut self,
        required: EntryCounts,
        roots: Roots<'_, '_>,
        executor: Executor<'_>,
    ) -> Result<(), Stop> {
        let initial = self.tables.lens() + required;
        let mut plan = match self.collection {
            None => (self.plan_growth(initial))
                .or_else(|| self.split_capacity(initial, initial, EXPAND_FREE_DIVISOR)),
            Some(_) => None,
        };
        // A store that was never allocated has no garbage.
        let has_entries = self.tables.leaves.capacity() > 0;
        let mut attempts = [Retain::WithCache, Retain::RootsOnly]
            .into_iter()
            .filter(|_| has_entries);
        loop {
            match plan.map(|capacities| self.tables.resize(capacities)) {
                Some(Ok(())) => return Ok(()),
                Some(Err(AllocError)) => {
                    let allocated_bytes = self.tables.count_bytes(self.tables.capacities());
                    self.limits.table_bytes = self.limits.table_bytes.min(allocated_bytes);
                    self.limits.is_lowered_by_system = true;
                }
                None => {}
            }
            let Some(retain) = attempts.next() else {
                return Err(
                    match self.find_exceeded_id_limit(self.tables.lens() + required) {
                        Some(limit) => Stop::NodeLimit(limit as u64),
                        None => Stop::Memory(self.limits.memory_cap),
                    },
                );
            };
            self.collect_garbage(retain, roots, executor)?;
            let total = self.tables.lens() + required;
            let dropped = initial.map_with(total, usize::saturating_sub);
            plan = self.split_capacity(total, dropped, COLLECT_FREE_DIVISOR);
        }
    }

    /// The capacities after each table that cannot hold `total` has grown, if the limits allow that.
    fn plan_growth(&self, total: EntryCounts) -> Option<EntryCounts> {
        let plan = self
            .tables
            .capacities()
            .map_with(total, |capacity, total| match capacity {
                _ if total <= capacity => capacity,
                ..=0x4000 => total.next_power_of_two().max(4 * capacity).max(32),
                _ => total.max(2 * capacity),
            });
        let is_within_cap = self.tables.count_bytes(plan) <= self.limits.available_bytes();
        (is_within_cap && plan.fits_in(self.limits.max_counts)).then_some(plan)
    }

    /// The id limit of a table that `total` would fill to more than seven eighths of that limit.
    fn find_exceeded_id_limit(&self, total: EntryCounts) -> Option<usize> {
        let max_counts = self.limits.max_counts;
        [
            (total.nodes, max_counts.nodes),
            (total.leaves, max_counts.leaves),
        ]
        .into_iter()
        .find_map(|(count, limit)| (count > limit / 8 * 7).then_some(limit))
    }

    /// Capacities that hold `total` and divide the remaining bytes in the proportions of `demand`.
    /// Returns `None` if less than one in `free_divisor` bytes remains.
    fn split_capacity(
        &self,
        total: EntryCounts,
        demand: EntryCounts,
        free_divisor: usize,
    ) -> Option<EntryCounts> {
        let (tables, available_bytes) = (&self.tables, self.limits.available_bytes());
        let free_bytes = available_bytes.checked_sub(tables.count_bytes(total))?;
        if free_bytes < available_bytes / free_divisor
            || self.find_exceeded_id_limit(total).is_some()
        {
            return None;
        }
        let count_bytes = |nodes, leaves| tables.count_bytes(EntryCounts::new(nodes, leaves));
        let node_share =
            count_bytes(demand.nodes, 0) as f64 / tables.count_bytes(demand).max(1) as f64;
        let node_bytes = (free_bytes as f64 * node_share.clamp(0.05, 0.95)) as usize;
        let extra = EntryCounts::new(
            node_bytes / count_bytes(1, 0),
            (free_bytes - node_bytes) / count_bytes(0, 1),
        );
        // Memory that moves between the tables is faulted in again, so a small change is skipped.
        let current = tables.capacities();
        let is_current_close = total
            .map_with(extra, |total, extra| total + extra / 8 * 7)
            .fits_in(current)
            && tables.count_bytes(current) <= available_bytes;
        Some(match is_current_close {
            true => current,
            false => (total + extra).map_with(self.limits.max_counts, usize::min),
        })
    }

    /// An upper bound on the entries in use.
    pub(crate) fn entry_counts(&self) -> EntryCounts {
        self.tables.lens()
    }

    /// The bytes of which a collection keeps a fraction.
    pub(super) fn collectable_bytes(&self) -> usize {
        let lens = self.tables.lens();
        match self.find_exceeded_id_limit(lens) {
            Some(_) => self.tables.count_bytes(lens) / 2,
            None => self.limits.available_bytes(),
        }
    }

    /// Records the memory that the workers hold outside the store. Returns whether it exceeds the share
    /// of the memory cap that is set aside for it, in which case the tables get less.
    pub(crate) fn set_scratch_bytes(&mut self, bytes: usize) -> bool {
        let share = self.limits.memory_cap.bytes() as usize / SCRATCH_DIVISOR;
        self.limits.excess_scratch_bytes = bytes.saturating_sub(share);
        bytes > share
    }

    /// The number of jobs per level that all workers together may start at once, given the memory for
    /// the entries that those keep alive.
    pub(crate) fn max_started_jobs(&self) -> usize {
        (self.limits.table_bytes / 512 / self.tables.leaves.entry_bytes().max(128)).max(1)
    }

    /// The error for an edit at `generation` that [`reserve`](Self::reserve) rejected with `stop`.
    /// It would succeed with capacity for `sufficient` entries.
    pub(crate) fn create_edit_error(
        &self,
        stop: Stop,
        sufficient: EntryCounts,
        generation: &Count,
    ) -> Error {
        let bytes = self.tables.count_bytes(sufficient) as u64;
        match stop {
            Stop::Memory(_) if self.limits.is_lowered_by_system => Error::Allocation { bytes },
            // A third more covers page rounding, scratch memory and `COLLECT_FREE_DIVISOR`.
            Stop::Memory(cap) => Error::Memory {
                needed_bytes: (bytes + bytes.div_ceil(3)).max(cap.bytes() + 1).into(),
                is_sufficient: true,
                cap,
            },
            _ => stop.at(generation),
        }
    }
}
