//! Filtering up to 64 items through a bit mask, which needs no branch on the items.

/// Returns a mask whose bit `i` is `predicate(&items[i])`. There must be 1 to 64 items.
#[inline(always)]
pub(crate) fn compute_mask<T>(items: &[T], mut predicate: impl FnMut(&T) -> bool) -> u64 {
    debug_assert!((1..=64).contains(&items.len()));
    // In order, since the first items are the first whose prefetches complete.
    let add_item = |mask: u64, item| mask >> 1 | u64::from(predicate(item)) << 63;
    items.iter().fold(0, add_item) >> (64 - items.len())
}

/// The indexes of the set bits, in increasing order.
#[inline(always)]
pub(crate) fn iter_set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(index)
    })
}
