//! The concurrent hash index that finds a table's entries by their contents.
//!
//! It is open-addressed, and a bucket is one cache line: twelve entry indexes, one byte of the hash of
//! each (its tag), a count and a lock bit. So a new entry costs one cache miss, and an existing one a
//! second miss to compare it. Lookups take no lock. An insertion locks the bucket by a compare-and-swap
//! that fails if the bucket changed after it was searched, so no entry is ever stored twice.

use super::buffer::AtomicItem;
use crate::platform::{match_bytes, prefetch};
use crate::sync::{AtomicU32, AtomicU64, Backoff};
use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const SLOT_COUNT: usize = 12;
/// The number of entries per bucket in a full table.
pub(super) const ENTRIES_PER_BUCKET: usize = 9;

const COUNT_SHIFT: u32 = 32;
const LOCK_BIT: u64 = 1 << 63;

#[derive(Default)]
#[cfg_attr(not(shuttle), derive(bytemuck::Zeroable))]
#[repr(C, align(64))]
pub(super) struct Bucket {
    /// Unused slots are 0, the index of the empty entry.
    slots: [AtomicU32; SLOT_COUNT],
    /// The tags of slots 0 to 7.
    low_tags: AtomicU64,
    /// The tags of slots 8 to 11, the number of used slots, and the lock bit.
    control: AtomicU64,
}

impl Bucket {
    /// Returns `low_tags` and `control`. The tags include at least the slots that `control` counts.
    #[inline(always)]
    fn load_tags(&self) -> [u64; 2] {
        let control = self.control.load(Acquire);
        [self.low_tags.load(Acquire), control]
    }

    /// Returns whether the bucket is now locked and still has the control word `control`.
    #[inline(always)]
    fn try_lock(&self, control: u64) -> bool {
        let locked = control | LOCK_BIT;
        control != locked
            && (self
                .control
                .compare_exchange(control, locked, Acquire, Relaxed))
            .is_ok()
    }

    /// Fills the next slot, and unlocks the bucket.
    #[inline(always)]
    fn append(&self, tags: [u64; 2], hash: u64, entry: u32) {
        let slot = count_used_slots(tags);
        let tag = u64::from(hash as u8) << (8 * (slot % 8));
        let low_tag = select_unpredictable(slot < 8, tag, 0);
        self.slots[slot].store(entry, Release);
        self.low_tags.store(tags[0] | low_tag, Release);
        self.control
            .store(tags[1] + (tag ^ low_tag) + (1 << COUNT_SHIFT), Release);
    }

    #[inline(always)]
    pub(super) fn clear(&self) {
        self.slots.iter().for_each(|slot| slot.store(0, Relaxed));
        self.low_tags.store(0, Relaxed);
        self.control.store(0, Relaxed);
    }
}

impl AtomicItem for Bucket {
    fn copy_from(&self, source: &Self) {
        for (slot, source) in self.slots.iter().zip(&source.slots) {
            slot.store(source.load(Relaxed), Relaxed);
        }
        self.low_tags.copy_from(&source.low_tags);
        self.control.copy_from(&source.control);
    }
}

#[inline(always)]
fn count_used_slots(tags: [u64; 2]) -> usize {
    (tags[1] >> COUNT_SHIFT) as u8 as usize
}

/// A bit for each slot whose tag is that of `hash`.
#[inline(always)]
fn match_slots(tags: [u64; 2], hash: u64) -> u32 {
    match_bytes(tags, hash as u8) & ((1 << SLOT_COUNT) - 1)
}

#[derive(Clone, Copy)]
pub(super) struct Index<'a> {
    pub(super) buckets: &'a [Bucket],
    /// Whether other threads may be inserting. If not, no bucket is locked.
    pub(super) is_shared: bool,
}

impl<'a> Index<'a> {
    #[inline(always)]
    fn find_home_bucket(self, hash: u64) -> usize {
        (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub(super) fn prefetch(self, hash: u64) {
        prefetch(self.buckets, self.find_home_bucket(hash), 0);
    }

    /// Returns some entry, which is nearly always the one with `hash` if that exists, and 0 if not.
    #[inline(always)]
    pub(super) fn first_candidate(self, hash: u64) -> u32 {
        let bucket = &self.buckets[self.find_home_bucket(hash)];
        let matches = match_slots(bucket.load_tags(), hash);
        let slot = (matches | 1 << (SLOT_COUNT - 1)).trailing_zeros() as usize;
        select_unpredictable(matches != 0, bucket.slots[slot].load(Acquire), 0)
    }

    /// Inserts an entry that is not in the index.
    #[inline(always)]
    pub(super) fn insert(self, hash: u64, entry: u32) {
        self.probe(hash, |_, _| None, || entry);
    }

    /// Returns the entry that `is_match` accepts. If there is none, it inserts the one that `create`
    /// writes. `is_match` must reject entry 0.
    #[inline(always)]
    pub(super) fn find_or_insert(
        self,
        hash: u64,
        is_match: impl Fn(u32) -> bool,
        create: impl FnOnce() -> u32,
    ) -> u32 {
        self.probe(
            hash,
            #[inline(always)]
            |bucket, tags| {
                let mut matches = match_slots(tags, hash);
                while matches != 0 {
                    let entry = bucket.slots[matches.trailing_zeros() as usize].load(Acquire);
                    if is_match(entry) {
                        return Some(entry);
                    }
                    matches &= matches - 1;
                }
                None
            },
            create,
        )
    }

    /// Visits buckets until `search` finds an entry, or one has a free slot for that of `create`.
    #[inline(always)]
    fn probe(
        self,
        hash: u64,
        search: impl Fn(&Bucket, [u64; 2]) -> Option<u32>,
        create: impl FnOnce() -> u32,
    ) -> u32 {
        let (mut position, mut backoff) = (self.find_home_bucket(hash), Backoff::default());
        loop {
            let bucket = &self.buckets[position];
            let tags = bucket.load_tags();
            if let Some(entry) = search(bucket, tags) {
                return entry;
            }
            if count_used_slots(tags) >= SLOT_COUNT {
                position = if position + 1 == self.buckets.len() {
                    0
                } else {
                    position + 1
                };
            } else if !self.is_shared || bucket.try_lock(tags[1]) {
                let entry = create();
                bucket.append(tags, hash, entry);
                return entry;
            } else {
                backoff.wait();
            }
        }
    }

    /// The word that holds the new index of `entry` during a garbage collection, which overwrites the
    /// index and rebuilds it afterwards.
    #[inline(always)]
    pub(super) fn forwarding_slot(self, entry: usize) -> &'a AtomicU32 {
        &self.buckets[entry / SLOT_COUNT].slots[entry % SLOT_COUNT]
    }
}
