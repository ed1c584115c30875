//! Evaluating one step: the result of the root after any number of generations.
//!
//! A step runs in *phases*. During a phase, one or several [workers](worker) share the store, and no
//! entry moves. A phase ends when the store is full or the number of workers should change; the
//! evaluator then has exclusive access, takes over all unfinished jobs, and starts the next phase.

mod coordinator;
mod operations;
mod queues;
mod stages;
mod step_size;
mod stream_stages;
mod worker;

pub(crate) use step_size::StepSize;

use crate::leaf::{LeafStepper, StreamStepper};
use crate::store::{
    EMPTY, EntryCounts, Id, PAIR_TAG, Store, is_pair, is_partial_result_key, pair_key, strip_tag,
};
use coordinator::{Coordinator, PhaseEnd};
use kvant_core::{Budget, Stop};
use kvant_kernel::threads;
use queues::Stage;
use std::sync::Arc;
use worker::{Worker, WorkerState};

/// The maximum number of jobs whose lookups are batched together.
const MAX_BLOCK_LEN: usize = 32;
/// The maximum number of jobs that the only worker starts at once. Their descendants form later batches.
const MAX_EXCLUSIVE_BATCH_LEN: usize = 1024;
/// The same for one of several workers, which must notice idle ones soon.
const MAX_SHARED_BATCH_LEN: usize = 256;
/// One of several workers takes this many ids at a time for each job of a block.
const IDS_PER_BLOCK_JOB: usize = 16;
/// The number of jobs that one worker runs before others may join it.
const MIN_JOBS_BEFORE_WIDENING: u64 = if cfg!(shuttle) { 1 } else { 1024 };
/// That number doubles, up to this many times, whenever the others were not of use.
const MAX_WIDENING_DELAY_LOG2: u32 = 10;

/// The numbers of results that a step has computed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// Results of full steps, which any way of reaching the generation needs.
    pub(crate) full: u64,
    /// Results that are specific to this step size.
    pub(crate) partial: u64,
}

impl Work {
    /// A partial result takes twice the lookups, and counts double.
    #[inline(always)]
    pub(crate) fn total(self) -> u64 {
        self.full + 2 * self.partial
    }
}

/// Why a step was not finished. Its results so far stay in the cache.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Abort {
    Stop(Stop),
    /// It exceeded the caller's work limit.
    WorkLimit,
}

/// The rule-dependent operations.
#[derive(Clone)]
pub(crate) struct Steppers {
    pub(crate) leaf: Arc<dyn LeafStepper>,
    /// Present if the engine is StreamLife.
    pub(crate) stream: Option<Arc<StreamStepper>>,
}

/// What an evaluator keeps between steps.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    /// The first worker has all unfinished jobs between phases.
    workers: Vec<WorkerState>,
    widening_delay_log2: u32,
}

impl Scratch {
    pub(crate) fn bytes(&self) -> usize {
        self.workers.iter().map(WorkerState::bytes).sum()
    }
}

/// What the workers of a phase read.
struct Phase<'a> {
    steppers: &'a Steppers,
    step_size: &'a StepSize<'a>,
    budget: &'a Budget,
    is_within_limit: &'a (dyn Fn(Work) -> bool + Sync),
    /// The level of a node whose children are leaves.
    base_level: u32,
    root_job: Id,
    block_len: usize,
    batch_len: usize,
    /// What must fit in the store before a worker runs a block.
    required_entries: EntryCounts,
    min_jobs_before_widening: u64,
}

/// What a step did, whether or not it finished.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StepReport {
    pub(crate) work: Work,
    /// After an abort, the base-2 logarithm of the longest run of generations that was completed.
    pub(crate) completed_log2: u32,
    pub(crate) used_threads: bool,
}

pub(crate) struct StepEvaluator<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) steppers: &'a Steppers,
    pub(crate) step_size: StepSize<'a>,
    pub(crate) budget: &'a Budget,
    pub(crate) is_within_limit: &'a (dyn Fn(Work) -> bool + Sync),
    pub(crate) report: &'a mut StepReport,
}

impl StepEvaluator<'_> {
    /// Returns the center of `layers`, which are nodes of `level`, after the step. `layers` are updated
    /// by any garbage collection.
    pub(crate) fn evaluate(mut self, layers: &mut [Id; 2], level: u32) -> Result<[Id; 2], Abort> {
        (self
            .store
            .reserve(EntryCounts::new(2, 0), &mut [layers], self.budget))
        .map_err(Abort::Stop)?;
        let mut writer = self.store.writer();
        let root = match *layers {
            [first, EMPTY] => first,
            [first, second] => writer.intern_node(pair_key(first, second)) | PAIR_TAG,
        };
        let mut root_job = writer.intern_node(self.step_size.partial_key_builder(level)(root));
        if self.store.node(root_job).claim_exclusive() {
            let height = (level - self.base_level()) as usize;
            self.prepare_workers(0..1, height + 1);
            self.scratch.workers[0]
                .queues
                .open(Stage::PartialStart.at(height))
                .push(root_job);
            let outcome = self.run_phases(layers, &mut root_job);
            if outcome.is_err() {
                self.scratch.workers[0].queues.clear();
            }
            if self.store.set_scratch_bytes(self.scratch.bytes()) {
                self.scratch.workers = Vec::new();
            }
            outcome?;
        }
        let result = self
            .store
            .node(root_job)
            .result()
            .expect("the step has finished");
        Ok(match is_pair(result) {
            true => [0, 1].map(|layer| self.store.node(strip_tag(result)).key()[layer]),
            false => [result, EMPTY],
        })
    }

    fn base_level(&self) -> u32 {
        self.steppers.leaf.level() + 1
    }

    fn prepare_workers(&mut self, indexes: std::ops::Range<usize>, height_count: usize) {
        let (workers, has_layers) = (&mut self.scratch.workers, self.steppers.stream.is_some());
        if workers.len() < indexes.end {
            workers.resize_with(indexes.end, || WorkerState::new(has_layers));
        }
        for worker in &mut workers[indexes] {
            worker.queues.set_height_count(height_count);
            worker.has_stored_result = false;
        }
    }

    /// On an error, no job is claimed.
    fn run_phases(&mut self, layers: &mut [Id; 2], root_job: &mut Id) -> Result<(), Abort> {
        let (mut worker_count, mut can_widen) = (1, self.store.allows_threads);
        loop {
            let (end, required_entries) = self.run_phase(worker_count, can_widen, *root_job);
            let delay_log2 = &mut self.scratch.widening_delay_log2;
            match end {
                PhaseEnd::Finished => {
                    *delay_log2 = delay_log2.saturating_sub((worker_count > 1).into());
                    return Ok(());
                }
                PhaseEnd::WideFrontier => {
                    worker_count = count_threads().min(self.store.max_started_jobs());
                    can_widen = worker_count > 1;
                    self.report.used_threads |= can_widen;
                }
                PhaseEnd::NarrowFrontier => {
                    *delay_log2 = MAX_WIDENING_DELAY_LOG2.min(*delay_log2 + 1);
                    worker_count = 1;
                }
                PhaseEnd::Aborted(abort) => {
                    self.release_claims();
                    return Err(abort);
                }
                // Twice the requirement, since the workers take new ranges of ids at once.
                PhaseEnd::StoreFull => {
                    self.grow_store(required_entries + required_entries, layers, root_job)?
                }
            }
        }
    }

    /// Returns why the phase ended, and the capacity that it needs.
    fn run_phase(
        &mut self,
        worker_count: usize,
        can_widen: bool,
        root_job: Id,
    ) -> (PhaseEnd, EntryCounts) {
        let max_batch_len = if worker_count > 1 {
            MAX_SHARED_BATCH_LEN
        } else {
            MAX_EXCLUSIVE_BATCH_LEN
        };
        let batch_len = (self.store.max_started_jobs() / worker_count).min(max_batch_len);
        let block_len = batch_len.min(MAX_BLOCK_LEN);
        // The costliest stage is a partial step whose first half is zero.
        let layer_count = 1 + usize::from(self.steppers.stream.is_some());
        let range_len = if worker_count > 1 {
            IDS_PER_BLOCK_JOB * block_len
        } else {
            0
        };
        let count_entries =
            |per_job: usize| worker_count * (per_job * layer_count * block_len + range_len);
        let height_count = self.scratch.workers[0].queues.height_count();
        self.prepare_workers(1..worker_count, height_count);
        let phase = Phase {
            steppers: self.steppers,
            step_size: &self.step_size,
            budget: self.budget,
            is_within_limit: self.is_within_limit,
            base_level: self.base_level(),
            root_job,
            block_len,
            batch_len,
            required_entries: EntryCounts::new(count_entries(17), count_entries(9)),
            min_jobs_before_widening: match can_widen {
                true => MIN_JOBS_BEFORE_WIDENING << self.scratch.widening_delay_log2,
                false => u64::MAX,
            },
        };
        let coordinator = Coordinator::new(worker_count, self.report.work);
        let states = &mut self.scratch.workers[..worker_count];
        if let [state] = states {
            Worker::new(&phase, &coordinator, self.store.writer(), state, false).run();
        } else {
            let writers = self.store.shared_writers(worker_count, range_len).map(Some);
            run_concurrently(
                &mut writers.zip(&mut *states).collect::<Vec<_>>(),
                |index, (writer, state)| {
                    if let Some(writer) = writer.take() {
                        Worker::new(&phase, &coordinator, writer, state, index > 0).run();
                    }
                },
            );
        }
        let (end, work, unstolen) = coordinator.into_outcome();
        self.report.work = work;
        if let [first, others @ ..] = states {
            for other in others {
                first.queues.append(&mut other.queues);
                first.has_stored_result |= other.has_stored_result;
            }
            for batch in unstolen {
                first.queues.open(batch.queue_id).extend(batch.jobs);
            }
        }
        (
            end.expect("the worker that ends a phase gives the reason"),
            phase.required_entries,
        )
    }

    /// Makes capacity for `required` entries, and keeps the unfinished jobs. On an error, no job is claimed.
    fn grow_store(
        &mut self,
        required: EntryCounts,
        layers: &mut [Id; 2],
        root_job: &mut Id,
    ) -> Result<(), Abort> {
        self.release_claims();
        // In a very small store, a phase can end before its workers check this.
        if !(self.is_within_limit)(self.report.work) {
            return Err(Abort::WorkLimit);
        }
        self.store.set_scratch_bytes(self.scratch.bytes());
        let queues = &mut self.scratch.workers[0].queues;
        let mut roots = vec![&mut layers[..], std::slice::from_mut(root_job)];
        roots.extend(queues.iter_roots());
        (self
            .store
            .grow_or_collect(required, &mut roots, self.budget))
        .map_err(Abort::Stop)?;
        for job in queues.iter_jobs() {
            self.store.node(job).claim_exclusive();
        }
        Ok(())
    }

    /// Makes the results of all unfinished jobs unknown, and records how far they got.
    fn release_claims(&mut self) {
        let (store, queues) = (&*self.store, &self.scratch.workers[0].queues);
        queues
            .iter_jobs()
            .for_each(|job| store.node(job).release_claim());
        let base_level = self.base_level();
        let has_finished_first_half = |&height: &usize| {
            queues.iter_jobs_in(Stage::Join.at(height)).any(|job| {
                !is_partial_result_key(store.node(job).key())
                    || self
                        .step_size
                        .is_first_half_full(base_level + height as u32)
            })
        };
        let height = (1..queues.height_count())
            .rev()
            .find(has_finished_first_half);
        self.report.completed_log2 = base_level + height.unwrap_or(1) as u32 - 3;
    }
}

fn count_threads() -> usize {
    if cfg!(shuttle) {
        3
    } else {
        threads::thread_count()
    }
}

/// Calls `run` on each item in the caller's pool. The first starts at once, and needs no other to start.
#[cfg(not(shuttle))]
fn run_concurrently<T: Send>(items: &mut [T], run: impl Fn(usize, &mut T) + Send + Sync) {
    threads::for_each(items, true, run);
}

#[cfg(shuttle)]
fn run_concurrently<T: Send>(items: &mut [T], run: impl Fn(usize, &mut T) + Send + Sync) {
    shuttle::thread::scope(|scope| {
        for (index, item) in items.iter_mut().enumerate() {
            let run = &run;
            scope.spawn(move || run(index, item));
        }
    });
}
