//! Limits that `Grid` and `Plane` share when they convert cells to and from patterns.

use kvant_core::{MemoryCap, PatternBuilder};

/// The tiles that are converted between two checks of a budget.
pub(crate) const BUDGET_CHECK_INTERVAL: u64 = 1 << 10;

/// A builder whose peak memory is within `memory_cap`. Its own cap counts only the tiles in use. Their
/// vector may have twice that capacity, and the index and the tree take less than as much again.
pub(crate) fn create_builder(memory_cap: MemoryCap) -> PatternBuilder {
    PatternBuilder::with_memory_cap(MemoryCap::from_bytes(memory_cap.bytes() / 5 * 2))
}
