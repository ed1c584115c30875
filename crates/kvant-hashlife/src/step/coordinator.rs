//! What the workers of one phase share besides the store: jobs to steal, totals, and the signal to stop.

use super::queues::QueueId;
use super::{Abort, Work};
use crate::store::Id;
use crate::sync::{AtomicBool, AtomicIsize, AtomicU64, AtomicUsize, CachePadded, Mutex};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

/// Why a phase ended.
#[derive(Clone, Copy, Debug)]
pub(super) enum PhaseEnd {
    /// The root has its result.
    Finished,
    Aborted(Abort),
    /// The store must grow or collect garbage.
    StoreFull,
    /// The only worker has enough jobs at once to occupy several.
    WideFrontier,
    /// There are too few jobs at once to occupy more than one worker.
    NarrowFrontier,
}

/// Jobs that have not been started, and that any worker may take.
pub(super) struct SharedJobs {
    pub(super) queue_id: QueueId,
    pub(super) jobs: Vec<Id>,
}

#[derive(Default)]
struct StealQueue {
    batches: Mutex<Vec<SharedJobs>>,
    /// The length of `batches`, for polling without the lock.
    len: AtomicUsize,
}

#[derive(Default)]
struct WorkTotals {
    full: AtomicU64,
    partial: AtomicU64,
}

pub(super) struct Coordinator {
    pub(super) worker_count: usize,
    has_ended: CachePadded<AtomicBool>,
    end: Mutex<Option<PhaseEnd>>,
    /// The number of idle workers minus the number of batches in `steal_queue`.
    demand: CachePadded<AtomicIsize>,
    steal_queue: CachePadded<StealQueue>,
    totals: CachePadded<WorkTotals>,
}

impl Coordinator {
    /// All workers but the first start as idle. `work` is what earlier phases of the step did.
    pub(super) fn new(worker_count: usize, work: Work) -> Self {
        let coordinator = Self {
            worker_count,
            has_ended: CachePadded::default(),
            end: Mutex::new(None),
            demand: CachePadded(AtomicIsize::new(worker_count as isize - 1)),
            steal_queue: CachePadded::default(),
            totals: CachePadded::default(),
        };
        coordinator.totals.0.full.store(work.full, Relaxed);
        coordinator.totals.0.partial.store(work.partial, Relaxed);
        coordinator
    }

    #[inline(always)]
    pub(super) fn has_ended(&self) -> bool {
        self.has_ended.0.load(Relaxed)
    }

    /// Tells all workers to return. The first reason is kept.
    pub(super) fn end_phase(&self, reason: Option<PhaseEnd>) {
        let mut end = self.end.lock().unwrap_or_else(PoisonError::into_inner);
        *end = end.or(reason);
        self.has_ended.0.store(true, Relaxed);
    }

    /// Returns the reason, the total work, and the jobs that no worker took.
    pub(super) fn into_outcome(self) -> (Option<PhaseEnd>, Work, Vec<SharedJobs>) {
        let work = self.add_work(Work::default());
        let batches = self.steal_queue.0.batches.into_inner();
        let end = self
            .end
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        (end, work, batches.unwrap_or_else(PoisonError::into_inner))
    }

    /// Adds `work` to the step's total, and returns the total.
    pub(super) fn add_work(&self, work: Work) -> Work {
        Work {
            full: self.totals.0.full.fetch_add(work.full, Relaxed) + work.full,
            partial: self.totals.0.partial.fetch_add(work.partial, Relaxed) + work.partial,
        }
    }

    /// The number of idle workers for which there is nothing to steal.
    #[inline(always)]
    pub(super) fn demand(&self) -> usize {
        self.demand.0.load(Relaxed).max(0) as usize
    }

    /// Records that a worker has become idle, or has stopped being idle without stealing.
    pub(super) fn set_idle(&self, is_idle: bool) {
        self.demand
            .0
            .fetch_add(if is_idle { 1 } else { -1 }, Relaxed);
    }

    /// Claims up to `max_count` units of the demand, for which the caller must [`publish`](Self::publish).
    pub(super) fn claim_demand(&self, max_count: usize) -> usize {
        let demand = self.demand.0.load(Relaxed);
        let count = demand.clamp(0, max_count as isize);
        let is_claimed = count > 0
            && self
                .demand
                .0
                .compare_exchange(demand, demand - count, Relaxed, Relaxed)
                .is_ok();
        if is_claimed { count as usize } else { 0 }
    }

    pub(super) fn publish(&self, mut new_batches: Vec<SharedJobs>) {
        let queue = &self.steal_queue.0;
        let mut backoff = crate::sync::Backoff::default();
        // The lock is held so briefly that sleeping on it would cost far more than spinning.
        loop {
            if let Ok(mut batches) = queue.batches.try_lock() {
                batches.append(&mut new_batches);
                return queue.len.store(batches.len(), Relaxed);
            }
            backoff.wait();
        }
    }

    /// Takes a batch for an idle worker, which then no longer counts as idle.
    pub(super) fn try_steal(&self) -> Option<SharedJobs> {
        let queue = &self.steal_queue.0;
        if queue.len.load(Relaxed) == 0 {
            return None;
        }
        let mut batches = queue.batches.try_lock().ok()?;
        let batch = batches.pop();
        queue.len.store(batches.len(), Relaxed);
        batch
    }
}
