//! An array of entries with a hash [`Index`]. The index is derived data, and is rebuilt in place
//! whenever the capacity changes or the entries move.

use super::buffer::{AllocError, AtomicItem, Buffer, PageSize};
use super::executor::Executor;
use super::index::{Bucket, ENTRIES_PER_BUCKET, Index};
use crate::sync::{AtomicUsize, CachePadded};
use kvant_core::Stop;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// How far the index has been rebuilt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum IndexState {
    /// This many buckets have been cleared.
    Clearing(usize),
    /// This many entries have been inserted.
    Inserting(usize),
    Complete,
}

/// Entries of `width` items each. Entry 0 is all zeros, and is not in the index.
pub(super) struct Table<T> {
    pub(super) items: Buffer<T>,
    pub(super) width: usize,
    buckets: Buffer<Bucket>,
    /// The number of entries that are in use or in a writer's range.
    len: Box<CachePadded<AtomicUsize>>,
    capacity: usize,
    index_state: IndexState,
}

impl<T: AtomicItem> Table<T> {
    pub(super) fn new(width: usize, page_size: PageSize) -> Self {
        Self {
            items: Buffer::new(page_size),
            width,
            buckets: Buffer::new(page_size),
            len: Box::new(CachePadded(AtomicUsize::new(1))),
            capacity: 0,
            index_state: IndexState::Clearing(0),
        }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len.0.load(Relaxed)
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.len.0.store(len, Relaxed);
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    pub(super) fn entry(&self, index: usize) -> &[T] {
        &self.items[index * self.width..][..self.width]
    }

    pub(super) fn index(&self, is_shared: bool) -> Index<'_> {
        Index {
            buckets: &self.buckets,
            is_shared,
        }
    }

    /// The bytes of one entry with its share of the index, rounded up to cover its mark bit.
    pub(super) fn entry_bytes(&self) -> usize {
        self.width * size_of::<T>() + size_of::<Bucket>().div_ceil(ENTRIES_PER_BUCKET)
    }

    pub(super) fn bytes(&self) -> usize {
        self.items.bytes() + self.buckets.bytes()
    }

    /// Whether the index is usable and `count` more entries fit.
    #[inline(always)]
    pub(super) fn has_capacity_for(&self, count: usize) -> bool {
        self.len() + count <= self.capacity && self.index_state == IndexState::Complete
    }

    /// Takes up to `count` unused entries. Concurrent callers must have checked that all theirs fit.
    #[cold]
    pub(super) fn allocate_range(&self, count: usize) -> Range<u32> {
        let count = count.min(self.capacity - self.len());
        let start = self.len.0.fetch_add(count, Relaxed);
        assert!(
            count > 0 && start + count <= self.capacity,
            "entries are reserved before use"
        );
        start as u32..(start + count) as u32
    }

    /// Faults in the huge page some way beyond `range`, if `range` is the first to reach its own.
    /// Otherwise all writers would wait for the system to zero each page, since their ranges are adjacent.
    #[cold]
    pub(super) fn prefault_ahead_of(&self, range: &Range<u32>, touch: impl Fn(&T)) {
        const PAGES_AHEAD: usize = 4;
        let items_per_page = PageSize::Huge.bytes() / size_of::<T>();
        let [start, end] = [range.start, range.end].map(|entry| entry as usize * self.width);
        if start / items_per_page != end / items_per_page
            && let Some(item) = self.items.get(end + PAGES_AHEAD * items_per_page)
        {
            touch(item);
        }
    }

    /// Returns the unused part of a range. Entries that cannot be removed are zeroed.
    pub(super) fn release_range(&mut self, range: &mut Range<u32>) {
        let Range { start, end } = std::mem::take(range);
        if end as usize == self.len() {
            return self.truncate(start as usize);
        }
        let zero = T::default();
        let items = &self.items[start as usize * self.width..end as usize * self.width];
        items.iter().for_each(|item| item.copy_from(&zero));
    }

    /// Changes the capacity, which must hold the entries. After an error it is at most `capacity`.
    pub(super) fn resize(&mut self, capacity: usize) -> Result<(), AllocError> {
        if capacity != self.capacity {
            self.invalidate_index();
            self.capacity = self.capacity.min(capacity);
            self.items.resize(capacity * self.width)?;
            self.buckets.resize(capacity.div_ceil(ENTRIES_PER_BUCKET))?;
            self.capacity = capacity;
        }
        Ok(())
    }

    pub(super) fn invalidate_index(&mut self) {
        self.index_state = IndexState::Clearing(0);
    }

    /// Brings the index up to date, or resumes doing so. `hash` returns `None` for an all-zero entry.
    pub(super) fn rebuild_index(
        &mut self,
        executor: Executor<'_>,
        hash: impl Fn(&[T]) -> Option<u64> + Send + Sync,
    ) -> Result<(), Stop> {
        if let IndexState::Clearing(mut cursor) = self.index_state {
            let buckets = &*self.buckets;
            let clear = |chunk: Range<usize>| buckets[chunk].iter().for_each(Bucket::clear);
            let outcome = executor.for_each_chunk(&mut cursor, buckets.len(), clear);
            self.index_state = IndexState::Clearing(cursor);
            outcome?;
            self.index_state = IndexState::Inserting(1);
        }
        if let IndexState::Inserting(mut cursor) = self.index_state {
            let index = self.index(executor.is_parallel());
            let (items, width) = (&*self.items, self.width);
            let insert = |chunk| insert_all(index, chunk, |id| hash(&items[id * width..][..width]));
            let outcome = executor.for_each_chunk(&mut cursor, self.len(), insert);
            self.index_state = IndexState::Inserting(cursor);
            outcome?;
            self.index_state = IndexState::Complete;
        }
        Ok(())
    }
}

/// Inserts the distinct entries in `range`, except those for which `hash` returns `None`.
#[inline(always)]
fn insert_all(index: Index<'_>, range: Range<usize>, hash: impl Fn(usize) -> Option<u64>) {
    const PREFETCH_DISTANCE: usize = 32;
    let mut ring = [None; PREFETCH_DISTANCE];
    for position in range.start..range.end + PREFETCH_DISTANCE {
        let slot = &mut ring[position % PREFETCH_DISTANCE];
        if let Some(hash) = *slot {
            index.insert(hash, (position - PREFETCH_DISTANCE) as u32);
        }
        *slot = if position < range.end {
            hash(position)
        } else {
            None
        };
        if let Some(hash) = *slot {
            index.prefetch(hash);
        }
    }
}

impl<T: AtomicItem> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self {
            items: self.items.clone_prefix(self.len() * self.width),
            buckets: self.buckets.clone(),
            len: Box::new(CachePadded(AtomicUsize::new(self.len()))),
            ..*self
        }
    }
}
