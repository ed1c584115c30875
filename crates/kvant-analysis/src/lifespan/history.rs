//! The population samples and recent checkpoints of a run.

use super::{Cutoff, Fate, Growth, Outcome};
use crate::Census;
use crate::context::{Context, MemoryShare};
use crate::simulation::Simulation;
use kvant_core::{Count, Engine, Stop};
use std::collections::VecDeque;
use std::ops::Range;

/// Stability is usually detected within this many samples of the last unstable one.
const CHECKPOINT_COUNT: usize = 3;

/// The population at a time, saturated at `u64::MAX`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) time: u64,
    pub(crate) population: u64,
}

pub(crate) struct History<'a> {
    pub(crate) context: &'a Context,
    /// In order of time. The first is at time 0.
    samples: Vec<Sample>,
    /// The exact population of the last sample.
    population: Count,
    /// In order of time.
    checkpoints: VecDeque<Simulation<'a>>,
}

impl<'a> History<'a> {
    pub(crate) fn new(context: &'a Context) -> Self {
        let mut history = Self {
            context,
            samples: Vec::with_capacity(32),
            population: Count::ZERO,
            checkpoints: VecDeque::new(),
        };
        history.push_sample(0, context.pattern.population());
        history
    }

    fn push_sample(&mut self, time: u64, population: Count) {
        self.population = population;
        let population = self.population.to_u64().unwrap_or(u64::MAX);
        self.samples.push(Sample { time, population });
    }

    /// Records the population of `simulation` and returns it.
    pub(crate) fn record_sample(&mut self, simulation: &Simulation) -> u64 {
        self.push_sample(simulation.time(), simulation.population());
        self.last_sample().population
    }

    pub(crate) fn samples(&self) -> &[Sample] {
        &self.samples
    }

    pub(crate) fn last_sample(&self) -> Sample {
        self.samples[self.samples.len() - 1]
    }

    /// The last sample at or before `time`.
    pub(crate) fn sample_at(&self, time: u64) -> Sample {
        self.samples[self.samples.partition_point(|sample| sample.time <= time) - 1]
    }

    /// Whether the last sample exceeds all those in the first three quarters of the run by 1/16.
    pub(super) fn is_growing(&self) -> bool {
        let last = self.last_sample();
        (self.samples.iter())
            .take_while(|sample| sample.time <= last.time / 4 * 3)
            .all(|sample| sample.population / 16 < last.population / 17)
    }

    /// Stores a snapshot of `simulation`, if it fits in a checkpoint's share of memory.
    pub(crate) fn save_checkpoint(&mut self, simulation: &Simulation<'a>) {
        if self.checkpoints.len() == CHECKPOINT_COUNT {
            self.checkpoints.pop_front();
        }
        (self.checkpoints).extend(simulation.snapshot(MemoryShare::Checkpoint));
    }

    /// Removes the latest checkpoint or, if there is none, reloads the pattern at time 0.
    pub(super) fn pop_checkpoint(&mut self) -> Result<Simulation<'a>, Stop> {
        match self.checkpoints.pop_back() {
            Some(checkpoint) => Ok(checkpoint),
            None => Simulation::resume(self.context, &self.context.pattern, MemoryShare::Engine),
        }
    }

    /// The fate of a run that `cutoff` ended at the last sample.
    pub(super) fn build_undecided_fate(&self, cutoff: Cutoff) -> Fate {
        let (start, time) = (self.context.pattern.generation(), self.last_sample().time);
        let earlier = self.sample_at(time / 2);
        let growth = Growth {
            since: start + earlier.time,
            from: match earlier.time {
                0 => self.context.pattern.population(),
                _ => earlier.population.into(),
            },
            generations: time - earlier.time,
            to: self.population.clone(),
        };
        let cutoff = self.context.restate_cutoff(cutoff);
        Fate {
            outcome: Outcome::Undecided { cutoff, growth },
            generation: start + time,
            population: self.population.clone(),
            census: Census::UNAVAILABLE,
        }
    }
}

/// The first time at which a monotonic `predicate` holds. It must be false at `times.start` and true at
/// `times.end`. Each time tested is later than every time at which it was false.
pub(super) fn bisect(
    mut times: Range<u64>,
    mut predicate: impl FnMut(u64) -> Result<bool, Stop>,
) -> Result<u64, Stop> {
    while times.end - times.start > 1 {
        let middle = times.start.midpoint(times.end);
        match predicate(middle)? {
            true => times.end = middle,
            false => times.start = middle,
        }
    }
    Ok(times.end)
}
