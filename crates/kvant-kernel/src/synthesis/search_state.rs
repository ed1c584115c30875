//! The random numbers and the work counter of one search.

/// Both are functions of the search so far and never of time, so a rule always gives the same circuit.
#[derive(Debug)]
pub(super) struct SearchState {
    random: fastrand::Rng,
    work: usize,
}

impl SearchState {
    pub(super) fn new() -> Self {
        let random = fastrand::Rng::with_seed(0);
        Self { random, work: 0 }
    }

    /// A number below `bound`, which is the same on 32-bit and 64-bit targets.
    #[inline]
    pub(super) fn random_index(&mut self, bound: usize) -> usize {
        self.random.u32(..bound as u32) as usize
    }

    pub(super) fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random_index(items.len())]
    }

    /// Records that `signal_count` truth tables were examined.
    #[inline]
    pub(super) fn add_work(&mut self, signal_count: usize) {
        self.work += signal_count;
    }

    pub(super) fn work(&self) -> usize {
        self.work
    }
}
