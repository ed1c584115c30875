//! Dividing a long run into steps.
//!
//! One step would suffice, but the engine has a consistent generation only between steps. So each step
//! is sized to take a small fraction of the work done so far: an interrupted run loses little, and the
//! steps still grow as fast as the pattern allows. A step that exceeds its work limit is aborted for a
//! shorter one. That costs little, since its results stay in the cache, and for the same reason a step
//! that a budget interrupted is simply restarted.

use crate::step::{StepReport, Work};
use kvant_core::BigUint;

/// The minimum of the target work of a step, in results.
const MIN_TARGET_WORK: u64 = 1 << 16;
/// The target work of a step is at least the run's work so far divided by this.
const TOTAL_WORK_DIVISOR: u64 = 16;
/// The target work of a step is at least this many results for each node of the loaded pattern.
const WORK_PER_INITIAL_NODE: u64 = 4;
/// A step should compute this many full results for each partial one.
const FULL_PER_PARTIAL: u64 = 32;
/// Steps of up to 2^4 generations are never aborted for their work. A leaf is stepped that far at once,
/// so shorter steps save only memory.
const MIN_STEP_LOG2: u64 = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct StepScheduler {
    /// The generation at which the cells were loaded, rounded down to even to keep a B0 rule in phase.
    origin: BigUint,
    /// The base-2 logarithm of the maximum step size. There is none until a step is aborted.
    max_step_log2: Option<u64>,
    /// The number of nodes that the pattern had when it was loaded. Each step computes about as many
    /// partial results, so much shorter steps would be wasteful.
    initial_node_count: u64,
    /// The last increase of `max_step_log2`.
    growth: u64,
    /// The results that this run has computed.
    run_work: u64,
    /// The full results that the current step computed before a budget interrupted it.
    interrupted_work: u64,
}

impl StepScheduler {
    pub(crate) fn new(generation: &BigUint, initial_node_count: u64) -> Self {
        Self {
            origin: generation >> 1 << 1,
            initial_node_count,
            ..Self::default()
        }
    }

    pub(crate) fn end_run(&mut self) {
        self.run_work = 0;
    }

    /// The size of the next step. Steps end on multiples of the maximum step size from `origin`, so
    /// that they visit the same nodes as one long step would.
    pub(crate) fn next_step_size(&self, generation: &BigUint, remaining: &BigUint) -> BigUint {
        match self.max_step_log2 {
            Some(log2) if remaining.bits() > log2 => {
                let max_step = BigUint::from(1u8) << log2;
                &max_step - ((generation - &self.origin) & (&max_step - 1u8))
            }
            _ => remaining.clone(),
        }
    }

    fn target_work(&self, work: Work) -> u64 {
        MIN_TARGET_WORK
            .max(self.run_work / TOTAL_WORK_DIVISOR)
            .max(WORK_PER_INITIAL_NODE * self.initial_node_count)
            .max(FULL_PER_PARTIAL * work.partial)
    }

    /// Whether a step that has done `work` should continue, if the caller allows `work_limit`.
    pub(crate) fn is_within_limit(&self, step_size: &BigUint, work: Work, work_limit: u64) -> bool {
        step_size.bits() <= MIN_STEP_LOG2 + 1
            || self.interrupted_work + work.full <= 4 * self.target_work(work)
                && work.total() <= work_limit
    }

    pub(crate) fn record_completion(&mut self, step_size: &BigUint, work: Work) {
        let target_work = self.target_work(work);
        self.growth = match std::mem::take(&mut self.interrupted_work) + work.full {
            full if full < target_work / 16 => (2 * self.growth).clamp(1, step_size.bits()),
            full => (full < target_work).into(),
        };
        if let Some(log2) = &mut self.max_step_log2 {
            *log2 = (step_size.bits() - 1 + self.growth).max(*log2);
        }
        self.run_work += work.total();
    }

    pub(crate) fn record_abort(&mut self, step_size: &BigUint, report: &StepReport) {
        self.max_step_log2 = Some(
            step_size
                .bits()
                .saturating_sub(2)
                .min(report.completed_log2.into()),
        );
        (self.growth, self.interrupted_work) = (0, 0);
        self.run_work += report.work.total();
    }

    pub(crate) fn record_interruption(&mut self, work: Work) {
        self.interrupted_work += work.full;
        self.run_work += work.total();
    }
}
