//! Stepping back: an earlier generation is recomputed from the last checkpoint before it.

use kvant::{Count, Engine, MemoryCap, Pattern};
use std::time::{Duration, Instant};

/// The stepping time between checkpoints, which bounds the time of a step back.
const INTERVAL: Duration = Duration::from_millis(30);
/// The interval is at least this many times the duration of the last checkpoint.
const MIN_INTERVAL_FACTOR: u32 = 10;
const MAX_CHECKPOINTS: usize = 256;
const MAX_BYTES: u64 = 256 << 20;

#[derive(Debug)]
pub(super) struct RewindHistory {
    start: Pattern,
    /// In order of generation.
    checkpoints: Vec<Pattern>,
    /// The stepping time until the next checkpoint.
    time_until_due: Duration,
    max_bytes: u64,
}

impl RewindHistory {
    pub(super) fn new(start: Pattern, memory_cap: MemoryCap) -> Self {
        Self {
            start,
            checkpoints: Vec::new(),
            time_until_due: INTERVAL,
            max_bytes: MAX_BYTES.min(memory_cap.bytes() / 4),
        }
    }

    pub(super) fn start(&self) -> &Pattern {
        &self.start
    }

    /// Records that the engine has stepped for `time`, and takes a checkpoint if one is due.
    pub(super) fn record_step(&mut self, universe: &impl Engine, time: Duration) {
        self.time_until_due = self.time_until_due.saturating_sub(time);
        if !self.time_until_due.is_zero() {
            return;
        }
        let start_time = Instant::now();
        self.checkpoints.push(universe.to_pattern());
        self.time_until_due = INTERVAL.max(start_time.elapsed() * MIN_INTERVAL_FACTOR);
        while self.checkpoints.len() > MAX_CHECKPOINTS
            || self.memory_bytes() as u64 > self.max_bytes
        {
            // Dropping every other one keeps the recent checkpoints dense.
            let mut keep = true;
            self.checkpoints.retain(|_| {
                keep = !keep;
                keep
            });
        }
    }

    /// The last checkpoint at or before `generation`, or the start. Later ones are dropped.
    pub(super) fn rewind(&mut self, generation: &Count) -> &Pattern {
        (self.checkpoints).retain(|checkpoint| checkpoint.generation() <= generation);
        self.checkpoints.last().unwrap_or(&self.start)
    }

    fn memory_bytes(&self) -> usize {
        self.checkpoints.iter().map(Pattern::memory_bytes).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_history_is_thinned_and_can_still_be_rewound() {
        let start = kvant::patterns::get("glider").unwrap();
        let mut universe = kvant::Plane::new(&start).unwrap();
        let mut history = RewindHistory::new(start, MemoryCap::default());
        for _ in 0..2000 {
            universe.step(1).unwrap();
            history.record_step(&universe, Duration::MAX);
        }
        assert!(history.checkpoints.len() <= MAX_CHECKPOINTS);
        assert_eq!(*history.rewind(&1999.into()).generation(), 1999);
        assert!(*history.rewind(&700.into()).generation() <= 700);
        assert_eq!(*history.rewind(&0.into()).generation(), 0);
    }
}
