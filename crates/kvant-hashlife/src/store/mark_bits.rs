//! The garbage collector's concurrent bit set, with one bit for each entry of a table.

use super::buffer::{AllocError, Buffer, PageSize};
use crate::bit_mask::iter_set_bits;
use crate::sync::AtomicU64;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone)]
pub(super) struct MarkBits(Buffer<AtomicU64>);

impl MarkBits {
    pub(super) fn new(len: usize) -> Result<Self, AllocError> {
        let mut words = Buffer::new(PageSize::Small);
        // The extra word guarantees that a search for a clear bit ends.
        words.resize(len / 64 + 2)?;
        Ok(Self(words))
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.bytes()
    }

    #[inline(always)]
    pub(super) fn contains(&self, index: usize) -> bool {
        self.0[index / 64].load(Relaxed) >> (index % 64) & 1 == 1
    }

    /// Sets a bit, and returns whether it was clear. `is_shared` is whether other threads set bits.
    #[inline(always)]
    pub(super) fn insert(&self, index: usize, is_shared: bool) -> bool {
        let (word, bit) = (&self.0[index / 64], 1 << (index % 64));
        let bits = word.load(Relaxed);
        if bits & bit != 0 {
            return false;
        }
        if is_shared {
            return word.fetch_or(bit, Relaxed) & bit == 0;
        }
        word.store(bits | bit, Relaxed);
        true
    }

    /// The words that overlap `range`, each with its first index, XORed with `flip` and masked to `range`.
    #[inline(always)]
    fn iter_words(&self, range: Range<usize>, flip: u64) -> impl Iterator<Item = (usize, u64)> {
        let words = &*self.0;
        (range.start / 64..range.end.div_ceil(64)).map(move |word| {
            let start = 64 * word;
            let bits_below =
                |end: usize| kvant_core::tile::low_bits(end.saturating_sub(start) as u64);
            let mask = bits_below(range.end) & !bits_below(range.start);
            (start, (words[word].load(Relaxed) ^ flip) & mask)
        })
    }

    pub(super) fn count_marked(&self, range: Range<usize>) -> usize {
        self.iter_words(range, 0)
            .map(|(_, bits)| bits.count_ones() as usize)
            .sum()
    }

    pub(super) fn iter_marked(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        self.iter_words(range, 0).flat_map(iter_indexes)
    }

    pub(super) fn iter_unmarked(&self, start: usize) -> impl Iterator<Item = usize> {
        self.iter_words(start..64 * self.0.len(), !0)
            .flat_map(iter_indexes)
    }

    /// The index of the clear bit that has `count` clear bits between `start` and itself.
    pub(super) fn skip_unmarked(&self, start: usize, mut count: usize) -> usize {
        for word in self.iter_words(start..64 * self.0.len(), !0) {
            match count.checked_sub(word.1.count_ones() as usize) {
                Some(remaining) => count = remaining,
                None => return iter_indexes(word).nth(count).unwrap_or(word.0),
            }
        }
        64 * self.0.len()
    }
}

#[inline(always)]
fn iter_indexes((start, bits): (usize, u64)) -> impl Iterator<Item = usize> {
    iter_set_bits(bits).map(move |bit| start + bit)
}
