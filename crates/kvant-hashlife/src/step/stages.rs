//! The stages of Gosper's recursion, each for a block of jobs.
//!
//! A node's result is computed in two halves. Its nine overlapping children are advanced, their results
//! are regrouped into four nodes, and those are advanced and joined.

use super::operations::Pairing;
use super::queues::{QueueId, Queues, Stage};
use super::worker::Worker;
use crate::bit_mask::{compute_mask, iter_set_bits};
use crate::leaf::LeafSteps;
use crate::store::{EMPTY, Id, StoreWriter, is_pair, strip_tag};

/// With fewer jobs than this, claiming every id is faster than first finding the unused ones.
const MIN_MASKED_JOBS: usize = 8;

/// Claims the results of `ids`, and queues those that no worker had claimed in `queue_id`. Pairs go to
/// [`Stage::PairStart`] instead, and lose their tag.
#[inline(always)]
pub(super) fn claim_jobs<const N: usize>(
    writer: &StoreWriter<'_>,
    queues: &mut Queues,
    claimed: &mut [Id],
    queue_id: QueueId,
    ids: &mut [Id],
) {
    let (nodes, mut count) = (writer.nodes(), 0);
    let is_shared = writer.is_shared();
    let claim = |id: Id| match is_shared {
        true => nodes[id as usize].claim_shared(),
        false => nodes[id as usize].claim_exclusive(),
    };
    if queues.stages().last() == Some(&Stage::PairStart) {
        for ids in ids.chunks_mut(64) {
            for index in iter_set_bits(compute_mask(ids, |&id| is_pair(id))) {
                ids[index] = strip_tag(ids[index]);
                claimed[count] = ids[index];
                count += usize::from(claim(ids[index]));
            }
        }
        if count > 0 {
            let pairs = &claimed[..std::mem::take(&mut count)];
            queues
                .open(Stage::PairStart.at(queue_id.height))
                .extend_from_slice(pairs);
        }
    }
    if !is_shared && ids.len() < N * MIN_MASKED_JOBS {
        for ids in ids.as_chunks::<N>().0 {
            for &id in ids {
                claimed[count] = id;
                count += usize::from(nodes[id as usize].claim_exclusive());
            }
        }
    } else {
        for ids in ids.chunks(64) {
            // Most results are already in use. A mask finds the others without a branch or a store.
            let unused = compute_mask(ids, |&id| !nodes[id as usize].is_used());
            for index in iter_set_bits(unused) {
                claimed[count] = ids[index];
                count += usize::from(claim(ids[index]));
            }
        }
    }
    if count > 0 {
        queues.open(queue_id).extend_from_slice(&claimed[..count]);
    }
}

impl Worker<'_> {
    /// Runs a stage for the first `count` jobs of the block. The results of their dependencies are in
    /// `block.nines` if there are nine, and in `block.fours` otherwise.
    #[inline(always)]
    pub(super) fn run_stage(&mut self, QueueId { height, stage }: QueueId, count: usize) {
        match stage {
            Stage::Start => {
                self.work.full += count as u64;
                self.block.singles[..count].copy_from_slice(&self.block.jobs[..count]);
                self.start_full_step(height, count);
            }
            Stage::SecondHalf => self.start_second_half(height, count),
            Stage::Join => {
                let len = self
                    .operations
                    .split_layers(&mut self.block.fours, 4 * count);
                self.join(count, len);
            }
            Stage::PartialStart => self.start_partial_step(height, count),
            Stage::PartialSecondHalf => {
                let len = self
                    .operations
                    .split_layers(&mut self.block.nines, 9 * count);
                self.start_partial_second_half(height, count, len);
            }
            Stage::MotionStart => self.start_motions(height, count),
            Stage::MotionExpand => self.expand_motions(height, count),
            Stage::MotionCombine => self.combine_motions(height, count),
            Stage::PairStart => self.start_pairs(height, count),
            Stage::PairCheck => self.check_pairs(height, count),
            Stage::PairMerge => self.merge_pairs(height, count),
        }
    }

    /// Claims the `N` dependencies of each job as jobs of `child_queue`, and parks the jobs in `queue`.
    /// The dependencies are in `block.nines` if `N` is 9, and in `block.fours` otherwise.
    #[inline(always)]
    pub(super) fn await_results<const N: usize>(
        &mut self,
        count: usize,
        child_queue: QueueId,
        queue: QueueId,
    ) {
        let block = &mut *self.block;
        let ids = &mut if N == 9 {
            &mut block.nines
        } else {
            &mut block.fours
        }[..N * count];
        claim_jobs::<N>(
            &self.operations.writer,
            self.queues,
            &mut block.claimed,
            child_queue,
            ids,
        );
        self.queues
            .push_records::<N>(queue, &block.jobs[..count], ids);
    }

    /// Publishes `block.singles` as the results of the jobs.
    #[inline(always)]
    pub(super) fn store_results(&mut self, count: usize) {
        let nodes = self.operations.writer.nodes();
        for (&job, &result) in self.block.jobs[..count].iter().zip(&self.block.singles) {
            nodes[job as usize].set_result(result);
        }
        *self.has_stored_result = true;
    }

    /// Starts a full step of the nodes or pairs in `block.singles`.
    pub(super) fn start_full_step(&mut self, height: usize, count: usize) {
        let len = self.operations.split_layers(&mut self.block.singles, count);
        if height > 0 {
            return self.start_first_half(Stage::SecondHalf.at(height), count, len);
        }
        let steps = LeafSteps {
            count: 1 << (self.phase.base_level - 2),
            from_odd: false,
        };
        match &self.phase.steppers.stream {
            None => self.step_windows(steps, count, len),
            Some(stepper) => self.step_and_split_windows(stepper, count, len),
        }
    }

    /// Steps the `len` layers in `block.singles`, and stores each result in the first layer.
    fn step_windows(&mut self, steps: LeafSteps, count: usize, len: usize) {
        let (block, stepper) = (&mut *self.block, &*self.phase.steppers.leaf);
        let output = &mut block.fours[..count];
        self.operations.map_node_windows(
            &block.singles[..len],
            count,
            output,
            |windows, leaves, scratch| {
                stepper.step(windows, steps, leaves, scratch);
            },
        );
        block.singles[..count].copy_from_slice(output);
        self.store_results(count);
    }

    fn start_first_half(&mut self, queue: QueueId, count: usize, len: usize) {
        let block = &mut *self.block;
        self.operations
            .expand(&block.singles[..len], &mut block.nines);
        self.operations
            .merge_layers(&mut block.nines[..9 * len], 9 * count, Pairing::BothLayers);
        self.await_results::<9>(count, Stage::Start.at(queue.height - 1), queue);
    }

    fn start_second_half(&mut self, height: usize, count: usize) {
        let block = &mut *self.block;
        let len = self.operations.split_layers(&mut block.nines, 9 * count);
        self.operations
            .regroup(&block.nines[..len], &mut block.fours);
        self.operations.merge_layers(
            &mut block.fours[..len / 9 * 4],
            4 * count,
            Pairing::BothLayers,
        );
        self.await_results::<4>(count, Stage::Start.at(height - 1), Stage::Join.at(height));
    }

    /// Joins the `len` ids in `block.fours`, and stores the results.
    fn join(&mut self, count: usize, len: usize) {
        let block = &mut *self.block;
        self.operations
            .join(&block.fours[..len], &mut block.singles);
        self.operations
            .merge_layers(&mut block.singles[..len / 4], count, Pairing::SecondLayer);
        self.store_results(count);
    }

    /// Sets `block.singles` to the node that each job's key refers to.
    pub(super) fn unwrap_jobs(&mut self, count: usize) {
        for (node, &job) in self.block.singles.iter_mut().zip(&self.block.jobs[..count]) {
            *node = self.operations.writer.key(job)[0];
            debug_assert_ne!(*node, EMPTY);
        }
    }

    fn start_partial_step(&mut self, height: usize, count: usize) {
        self.work.partial += count as u64;
        self.unwrap_jobs(count);
        let len = self.operations.split_layers(&mut self.block.singles, count);
        let (step_size, level) = (self.phase.step_size, self.phase.base_level + height as u32);
        if height == 0 {
            self.step_windows(step_size.partial_leaf_steps(level), count, len);
        } else if step_size.is_first_half_full(level) {
            self.start_first_half(Stage::PartialSecondHalf.at(height), count, len);
        } else {
            let block = &mut *self.block;
            self.operations
                .expand_to_centers(height - 1, &block.singles[..len], &mut block.nines);
            self.start_partial_second_half(height, count, 9 * len);
        }
    }

    /// Continues a partial step from the `len` ids in `block.nines`.
    fn start_partial_second_half(&mut self, height: usize, count: usize, len: usize) {
        let (step_size, level) = (self.phase.step_size, self.phase.base_level + height as u32);
        let block = &mut *self.block;
        if step_size.is_second_half_zero(level) {
            self.operations
                .regroup_to_centers(height - 1, &block.nines[..len], &mut block.fours);
            return self.join(count, len / 9 * 4);
        }
        self.operations
            .regroup(&block.nines[..len], &mut block.fours);
        self.operations.merge_layers(
            &mut block.fours[..len / 9 * 4],
            4 * count,
            Pairing::SecondLayer,
        );
        self.operations.wrap(
            &mut block.fours[..4 * count],
            step_size.partial_key_builder(level - 1),
        );
        self.await_results::<4>(
            count,
            Stage::PartialStart.at(height - 1),
            Stage::Join.at(height),
        );
    }
}
