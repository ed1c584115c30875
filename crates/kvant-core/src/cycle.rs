//! Brent's cycle detection, for any sequence of samples.

/// Detects that a sequence has entered a cycle, while storing a single sample.
///
/// Each sample is compared with a checkpoint, which moves to samples 0, 1, 3, 7 and so on. A cycle of
/// length `period` that starts at sample `start` is found within `3 * max(start + 1, period)` samples,
/// and the first distance reported is the minimal period.
///
/// ```
/// # use kvant_core::cycle::CycleDetector;
/// let mut detector = CycleDetector::new();
/// let mut powers = std::iter::successors(Some(1), |power| Some(power * 2 % 56));
/// assert_eq!(powers.find_map(|power| detector.observe(power, u32::eq)), Some(3));
/// ```
#[derive(Clone, Debug)]
pub struct CycleDetector<T> {
    checkpoint: Option<T>,
    /// The number of samples from the checkpoint to the next sample.
    distance: u64,
    /// The `distance` at which the checkpoint moves.
    max_distance: u64,
}

impl<T> Default for CycleDetector<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> CycleDetector<T> {
    /// A detector with no samples.
    pub const fn new() -> Self {
        Self {
            checkpoint: None,
            distance: 0,
            max_distance: 0,
        }
    }

    /// Records `sample`. If `is_repeat(checkpoint, sample)`, returns the number of samples between them.
    pub fn observe(&mut self, sample: T, is_repeat: impl FnOnce(&T, &T) -> bool) -> Option<u64> {
        let repeated = (self.checkpoint()).filter(|checkpoint| is_repeat(checkpoint, &sample));
        let period = repeated.map(|_| self.distance);
        self.record_with(|| sample);
        period
    }

    /// The sample with which the next one is to be compared.
    pub fn checkpoint(&self) -> Option<&T> {
        self.checkpoint.as_ref()
    }

    /// The number of samples from the checkpoint to the next sample, which is not yet recorded.
    pub fn distance(&self) -> u64 {
        self.distance
    }

    /// Counts a sample that the caller has compared with [`checkpoint`](Self::checkpoint).
    /// `build_sample` is called only if the checkpoint moves to it.
    pub fn record_with(&mut self, build_sample: impl FnOnce() -> T) {
        if self.distance < self.max_distance {
            self.distance += 1;
        } else {
            self.max_distance = self.max_distance.saturating_mul(2).max(1);
            self.set_checkpoint(build_sample());
        }
    }

    /// Records `sample` and makes it the checkpoint now, without lengthening the interval.
    pub fn set_checkpoint(&mut self, sample: T) {
        (self.checkpoint, self.distance) = (Some(sample), 1);
    }
}
