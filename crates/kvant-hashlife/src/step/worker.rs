//! A worker's scheduling loop.
//!
//! It always runs the earliest of its [queues](super::queues) that has ready records, which on one
//! thread is a depth-first descent in batches. A record with a dependency that another worker has
//! claimed stays parked in its queue, and is polled again later; meanwhile the worker starts other jobs,
//! or steals some. When workers are idle, it publishes a part of its highest unstarted jobs.

use super::coordinator::{Coordinator, PhaseEnd, SharedJobs};
use super::operations::{OperationBuffers, Operations};
use super::queues::{QueueId, Queues};
use super::{Abort, Phase, Work};
use crate::store::{EMPTY, Id, StoreWriter};
use crate::sync::Backoff;

/// The number of results between two checks of the budget and the work limit.
const CHECK_INTERVAL: u64 = if cfg!(shuttle) { 8 } else { 512 };
/// The budget is not checked until the step has stored a result or has done this much work. Otherwise a
/// series of very short budgets would restart the same jobs forever.
const MIN_WORK_BEFORE_CANCEL: u64 = 1 << 17;
/// Jobs are published from at most this many heights above the current one.
const MAX_SHARING_HEIGHT: usize = 32;
/// An idle worker polls all its records, and not only each queue's blocker, once in this many attempts.
const FULL_POLL_INTERVAL: u32 = 8;
/// The mean number of jobs per batch from which more workers help.
const MIN_WIDE_BATCH_LEN: u64 = if cfg!(shuttle) { 0 } else { 12 };
/// The number of checks over which the mean number of busy workers is taken.
const UTILIZATION_SAMPLE_COUNT: usize = 32;
/// The mean number of busy workers below which one worker is faster.
const MIN_UTILIZATION: f64 = 1.7;

/// The minimum number of jobs of `height` that are worth moving to another worker. Higher jobs are larger.
fn count_min_shared_jobs(height: usize) -> usize {
    if cfg!(shuttle) {
        1
    } else {
        8 >> (height / 2).min(2)
    }
}

/// Arrays for one block of jobs. Where there are two layers, the second follows the first.
#[derive(Clone, Default)]
pub(super) struct BlockBuffers {
    pub(super) jobs: Vec<Id>,
    /// One id for each job.
    pub(super) singles: Vec<Id>,
    pub(super) fours: Vec<Id>,
    pub(super) nines: Vec<Id>,
    pub(super) claimed: Vec<Id>,
}

/// A worker's memory, which is kept between phases.
#[derive(Clone)]
#[repr(align(128))]
pub(super) struct WorkerState {
    pub(super) queues: Queues,
    block: BlockBuffers,
    operation_buffers: OperationBuffers,
    /// Whether this worker has stored a result in the current step.
    pub(super) has_stored_result: bool,
}

impl WorkerState {
    pub(super) fn new(has_layers: bool) -> Self {
        Self {
            queues: Queues::new(has_layers),
            block: BlockBuffers::default(),
            operation_buffers: OperationBuffers::default(),
            has_stored_result: false,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let BlockBuffers {
            jobs,
            singles,
            fours,
            nines,
            claimed,
        } = &self.block;
        let id_count: usize = [jobs, singles, fours, nines, claimed]
            .map(Vec::capacity)
            .iter()
            .sum();
        self.queues.bytes() + id_count * size_of::<Id>() + self.operation_buffers.bytes()
    }
}

/// Statistics since the last decision about the number of workers.
#[derive(Default)]
struct FrontierStats {
    job_count: u64,
    batch_count: u64,
    sample_count: usize,
    busy_worker_sum: usize,
}

pub(super) struct Worker<'a> {
    pub(super) phase: &'a Phase<'a>,
    coordinator: &'a Coordinator,
    pub(super) operations: Operations<'a>,
    pub(super) queues: &'a mut Queues,
    pub(super) block: &'a mut BlockBuffers,
    pub(super) has_stored_result: &'a mut bool,
    /// The work since the last check.
    pub(super) work: Work,
    frontier: FrontierStats,
    is_idle: bool,
}

/// Ends the phase when a worker returns or panics, so that the others do not wait for its jobs.
struct EndGuard<'a>(&'a Coordinator, Option<PhaseEnd>);

impl Drop for EndGuard<'_> {
    fn drop(&mut self) {
        self.0.end_phase(self.1);
    }
}

impl<'a> Worker<'a> {
    pub(super) fn new(
        phase: &'a Phase<'a>,
        coordinator: &'a Coordinator,
        writer: StoreWriter<'a>,
        state: &'a mut WorkerState,
        is_idle: bool,
    ) -> Self {
        let block = &mut state.block;
        let buffers = [
            (&mut block.jobs, 1),
            (&mut block.singles, 2),
            (&mut block.fours, 2 * 4),
            (&mut block.nines, 2 * 9),
            (&mut block.claimed, 9),
        ];
        for (buffer, ids_per_job) in buffers {
            buffer.resize(ids_per_job * phase.block_len, EMPTY);
        }
        Self {
            phase,
            coordinator,
            operations: Operations::new(writer, phase.steppers, &mut state.operation_buffers),
            queues: &mut state.queues,
            block,
            has_stored_result: &mut state.has_stored_result,
            work: Work::default(),
            frontier: FrontierStats::default(),
            is_idle,
        }
    }

    /// Works until the phase ends.
    pub(super) fn run(&mut self) {
        let mut guard = EndGuard(self.coordinator, None);
        guard.1 = self.run_until_end().err();
        self.coordinator.add_work(self.work);
    }

    fn run_until_end(&mut self) -> Result<(), PhaseEnd> {
        let (mut backoff, mut attempt_count) = (Backoff::default(), 0u32);
        while !self.coordinator.has_ended() {
            if self.run_next_queue(attempt_count % FULL_POLL_INTERVAL == 1)? {
                (backoff, attempt_count) = (Backoff::default(), 0);
                self.set_idle(false);
                if self.work.total() >= CHECK_INTERVAL {
                    self.check_limits()?;
                }
                continue;
            }
            if self.operations.writer.nodes()[self.phase.root_job as usize]
                .result()
                .is_some()
            {
                return Err(PhaseEnd::Finished);
            }
            self.set_idle(true);
            attempt_count = attempt_count.wrapping_add(1);
            match self.coordinator.try_steal() {
                Some(batch) => {
                    self.queues.open(batch.queue_id).extend(batch.jobs);
                    (self.is_idle, attempt_count) = (false, 0);
                }
                None => backoff.wait(),
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn set_idle(&mut self, is_idle: bool) {
        if self.is_idle != is_idle {
            self.is_idle = is_idle;
            self.coordinator.set_idle(is_idle);
        }
    }

    /// Runs the earliest queue that has ready records. Returns whether there was one.
    #[inline(always)]
    fn run_next_queue(&mut self, ignores_blockers: bool) -> Result<bool, PhaseEnd> {
        let mut are_earlier_queues_empty = true;
        for height in self.queues.min_height..self.queues.height_count() {
            for &stage in self.queues.stages() {
                let id = stage.at(height);
                if self.queues.get(id).records.is_empty() {
                    continue;
                }
                let has_run = match stage.dependency_count() {
                    0 => self.start_jobs(id, are_earlier_queues_empty)?,
                    2 => self.resume_jobs::<2>(id, ignores_blockers)?,
                    4 => self.resume_jobs::<4>(id, ignores_blockers)?,
                    _ => self.resume_jobs::<9>(id, ignores_blockers)?,
                };
                if has_run {
                    return Ok(true);
                }
                are_earlier_queues_empty = false;
            }
            if are_earlier_queues_empty {
                self.queues.min_height = height + 1;
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn check_capacity(&self) -> Result<(), PhaseEnd> {
        match self
            .operations
            .writer
            .has_capacity_for(self.phase.required_entries)
        {
            true => Ok(()),
            false => Err(PhaseEnd::StoreFull),
        }
    }

    /// Runs the first stage of a batch of jobs, unless too many of that level are waiting.
    #[inline(never)]
    fn start_jobs(
        &mut self,
        id: QueueId,
        are_earlier_queues_empty: bool,
    ) -> Result<bool, PhaseEnd> {
        let max_len = self.phase.batch_len;
        if self.coordinator.demand() > usize::from(self.is_idle) {
            self.publish_jobs(id);
        }
        if !are_earlier_queues_empty && self.queues.count_started_jobs(id) >= 2 * max_len {
            return Ok(false);
        }
        let queue_len = self.queues.get(id).records.len();
        let mut remaining = match queue_len <= max_len {
            true => queue_len,
            false => queue_len.div_ceil(queue_len.div_ceil(max_len)),
        };
        self.frontier.job_count += remaining as u64;
        self.frontier.batch_count += 1;
        while remaining > 0 {
            self.check_capacity()?;
            let (records, count) = (
                &mut self.queues.get_mut(id).records,
                remaining.min(self.phase.block_len),
            );
            let start = records.len() - count;
            self.block.jobs[..count].copy_from_slice(&records[start..]);
            records.truncate(start);
            remaining -= count;
            self.run_stage(id, count);
        }
        Ok(true)
    }

    /// Runs the records whose `N` dependencies have results, and keeps the others.
    #[inline(never)]
    fn resume_jobs<const N: usize>(
        &mut self,
        id: QueueId,
        ignores_blocker: bool,
    ) -> Result<bool, PhaseEnd> {
        let (nodes, queue) = (self.operations.writer.nodes(), self.queues.get_mut(id));
        if !ignores_blocker && nodes[queue.blocker as usize].result().is_none() {
            return Ok(false);
        }
        // No stage appends to its own queue.
        let mut records = std::mem::take(&mut queue.records);
        let (mut read, mut kept, mut blocker, mut outcome) = (0, 0, EMPTY, Ok(false));
        while read < records.len() {
            if let Err(end) = self.check_capacity() {
                outcome = Err(end);
                break;
            }
            let block = &mut *self.block;
            let results = if N == 9 {
                &mut block.nines
            } else {
                &mut block.fours
            };
            let (results, mut count) = (results.as_chunks_mut::<N>().0, 0);
            while count < block.jobs.len()
                && let Some(record) = records.get(read..read + 1 + N)
            {
                let mut is_blocked = false;
                for (result, &id) in results[count].iter_mut().zip(&record[1..]) {
                    let (value, is_pending) = nodes[id as usize].poll_result();
                    (*result, is_blocked) = (value, is_blocked | is_pending);
                }
                if is_blocked {
                    let is_pending = |id: &&Id| nodes[**id as usize].poll_result().1;
                    blocker = record[1..].iter().find(is_pending).map_or(EMPTY, |&id| id);
                    records.copy_within(read..read + 1 + N, kept);
                    kept += 1 + N;
                } else {
                    block.jobs[count] = record[0];
                    count += 1;
                }
                read += 1 + N;
            }
            if count > 0 {
                self.run_stage(id, count);
                outcome = Ok(true);
            }
        }
        records.drain(kept..read);
        let queue = self.queues.get_mut(id);
        (queue.records, queue.blocker) = (records, blocker);
        outcome
    }

    /// Publishes unstarted jobs for idle workers, from the highest queue that has enough.
    #[inline(never)]
    fn publish_jobs(&mut self, current: QueueId) {
        let end_height = self
            .queues
            .height_count()
            .min(current.height + MAX_SHARING_HEIGHT);
        for height in (current.height..end_height).rev() {
            let min_len = count_min_shared_jobs(height);
            for &stage in self
                .queues
                .stages()
                .iter()
                .filter(|stage| stage.dependency_count() == 0)
            {
                let queue_id = stage.at(height);
                let jobs = &mut self.queues.get_mut(queue_id).records;
                if jobs.len() < 2 * min_len {
                    continue;
                }
                let batch_count = self.coordinator.claim_demand(jobs.len() / min_len - 1);
                if batch_count > 0 {
                    let batch_len = jobs.len() / (batch_count + 1);
                    let batches = jobs
                        .chunks(batch_len)
                        .take(batch_count)
                        .map(|jobs| SharedJobs {
                            queue_id,
                            jobs: jobs.to_vec(),
                        });
                    self.coordinator.publish(batches.collect());
                    jobs.drain(..batch_count * batch_len);
                }
                if self.coordinator.demand() == 0 {
                    return;
                }
            }
        }
    }

    /// Checks the budget, the work limit, and whether the number of workers suits the frontier.
    fn check_limits(&mut self) -> Result<(), PhaseEnd> {
        let work = self.coordinator.add_work(std::mem::take(&mut self.work));
        if *self.has_stored_result || work.total() >= MIN_WORK_BEFORE_CANCEL {
            (self.phase.budget.check()).map_err(|stop| PhaseEnd::Aborted(Abort::Stop(stop)))?;
        }
        if !(self.phase.is_within_limit)(work) {
            return Err(PhaseEnd::Aborted(Abort::WorkLimit));
        }
        let (frontier, worker_count) = (&mut self.frontier, self.coordinator.worker_count);
        frontier.sample_count += 1;
        frontier.busy_worker_sum += worker_count - self.coordinator.demand();
        if worker_count > 1 && frontier.sample_count >= UTILIZATION_SAMPLE_COUNT {
            let FrontierStats {
                sample_count,
                busy_worker_sum,
                ..
            } = std::mem::take(frontier);
            if (busy_worker_sum as f64) < MIN_UTILIZATION * sample_count as f64 {
                return Err(PhaseEnd::NarrowFrontier);
            }
        } else if worker_count == 1 && frontier.job_count >= self.phase.min_jobs_before_widening {
            let FrontierStats {
                job_count,
                batch_count,
                ..
            } = std::mem::take(frontier);
            if job_count >= MIN_WIDE_BATCH_LEN * batch_count {
                return Err(PhaseEnd::WideFrontier);
            }
        }
        Ok(())
    }
}
