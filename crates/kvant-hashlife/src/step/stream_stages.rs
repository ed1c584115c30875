//! The stages that StreamLife adds.
//!
//! The cells are split between two layers, and a node that has cells in the second is a *pair* of nodes.
//! If the layers' [`Motion`]s show that they cannot interact, the pair's result is the pair of their
//! results. Otherwise it recurses like any node, and its windows are merged and stepped.

use super::operations::{CHILD_OFFSETS, Pairing};
use super::queues::Stage;
use super::worker::Worker;
use crate::leaf::{Motion, StreamStepper};
use crate::store::{EMPTY, Id, PAIR_TAG, StoreWriter, is_leaf, motion_key};

/// Decodes the result of a motion job: a leaf, or the job itself if the node moves in no direction.
#[inline(always)]
fn read_motion(writer: &StoreWriter<'_>, result: Id) -> Option<Motion> {
    (result == EMPTY || is_leaf(result)).then(|| {
        let mut words = Motion::default().to_leaf();
        writer.read_leaf(result, &mut words, |word, value| *word = value);
        Motion::from_leaf(words)
    })
}

/// The motion of a node of `height`, from the results of the motion jobs of its first `children`.
fn merge_motions(writer: &StoreWriter<'_>, height: usize, children: &[Id]) -> Option<Motion> {
    let mut motion = Motion::default();
    for (&child, offset) in children.iter().zip(CHILD_OFFSETS) {
        if child != EMPTY {
            motion.merge(&read_motion(writer, child)?, height, offset);
        }
    }
    Some(motion).filter(|motion| *motion != Motion::NONE)
}

impl Worker<'_> {
    pub(super) fn step_and_split_windows(
        &mut self,
        stepper: &StreamStepper,
        count: usize,
        len: usize,
    ) {
        let block = &mut *self.block;
        let output = &mut block.fours[..2 * count];
        self.operations.map_node_windows(
            &block.singles[..len],
            count,
            output,
            |windows, leaves, scratch| {
                stepper.step_and_split(windows, leaves, scratch);
            },
        );
        for (index, &[first, second]) in output.as_chunks().0.iter().enumerate() {
            (block.singles[index], block.singles[count + index]) = (first, second);
        }
        self.operations
            .merge_layers(&mut block.singles[..2 * count], count, Pairing::SecondLayer);
        self.store_results(count);
    }

    pub(super) fn start_motions(&mut self, height: usize, count: usize) {
        self.work.full += count as u64;
        self.unwrap_jobs(count);
        let block = &mut *self.block;
        if let (0, Some(stepper)) = (height, &self.phase.steppers.stream) {
            let output = &mut block.fours[..count];
            self.operations.map_node_windows(
                &block.singles[..count],
                count,
                output,
                |windows, leaves, scratch| {
                    stepper.compute_motions(windows, leaves, scratch);
                },
            );
            let no_motion = self.operations.writer.intern_leaf(&Motion::NONE.to_leaf());
            for (index, &leaf) in output.iter().enumerate() {
                block.singles[index] = if leaf == no_motion {
                    block.jobs[index]
                } else {
                    leaf
                };
            }
            return self.store_results(count);
        }
        for (four, &node) in block
            .fours
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(&block.singles[..count])
        {
            *four = self.operations.writer.key(node);
        }
        self.operations
            .wrap(&mut block.fours[..4 * count], motion_key);
        self.await_results::<4>(
            count,
            Stage::MotionStart.at(height - 1),
            Stage::MotionExpand.at(height),
        );
    }

    pub(super) fn expand_motions(&mut self, height: usize, count: usize) {
        let (block, writer, mut moving_count) = (&mut *self.block, &mut self.operations.writer, 0);
        for index in 0..count {
            let job = block.jobs[index];
            if merge_motions(writer, height, &block.fours[4 * index..][..4]).is_none() {
                writer.nodes()[job as usize].set_result(job);
            } else {
                block.jobs[moving_count] = job;
                moving_count += 1;
            }
        }
        self.unwrap_jobs(moving_count);
        let block = &mut *self.block;
        self.operations
            .expand(&block.singles[..moving_count], &mut block.nines);
        self.operations
            .wrap(&mut block.nines[..9 * moving_count], motion_key);
        let (child_queue, queue) = (
            Stage::MotionStart.at(height - 1),
            Stage::MotionCombine.at(height),
        );
        self.await_results::<9>(moving_count, child_queue, queue);
    }

    pub(super) fn combine_motions(&mut self, height: usize, count: usize) {
        let (block, writer) = (&mut *self.block, &mut self.operations.writer);
        for (index, nine) in block.nines[..9 * count]
            .as_chunks::<9>()
            .0
            .iter()
            .enumerate()
        {
            block.singles[index] = match merge_motions(writer, height, nine) {
                Some(motion) => writer.intern_leaf(&motion.to_leaf()),
                None => block.jobs[index],
            };
        }
        self.store_results(count);
    }

    /// Sets `block.fours` to the two layers of each job.
    fn unwrap_pairs(&mut self, count: usize) {
        for (layers, &job) in self
            .block
            .fours
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(&self.block.jobs[..count])
        {
            let [first, second, ..] = self.operations.writer.key(job);
            *layers = [first, second];
        }
    }

    pub(super) fn start_pairs(&mut self, height: usize, count: usize) {
        self.work.full += count as u64;
        self.unwrap_pairs(count);
        self.operations
            .wrap(&mut self.block.fours[..2 * count], motion_key);
        self.await_results::<2>(
            count,
            Stage::MotionStart.at(height),
            Stage::PairCheck.at(height),
        );
    }

    pub(super) fn check_pairs(&mut self, height: usize, count: usize) {
        let (block, writer, mut independent_count) = (&mut *self.block, &self.operations.writer, 0);
        for index in 0..count {
            if let Some(first) = read_motion(writer, block.fours[2 * index])
                && let Some(second) = read_motion(writer, block.fours[2 * index + 1])
                && first.is_independent_of(&second)
            {
                block.jobs.swap(independent_count, index);
                independent_count += 1;
            }
        }
        self.unwrap_pairs(independent_count);
        self.await_results::<2>(
            independent_count,
            Stage::Start.at(height),
            Stage::PairMerge.at(height),
        );
        self.recurse_on_pairs(height, independent_count, count);
    }

    pub(super) fn merge_pairs(&mut self, height: usize, count: usize) {
        let block = &mut *self.block;
        let len = self.operations.split_layers(&mut block.fours, 2 * count);
        block.fours[len..4 * count].fill(EMPTY);
        let (first_layer, second_layer) =
            block.fours[..4 * count].as_chunks::<2>().0.split_at(count);
        let mut merged_count = 0;
        // The two results merge without a union of trees if each layer has cells from only one.
        for (index, (first, second)) in first_layer.iter().zip(second_layer).enumerate() {
            if first.contains(&EMPTY) && second.contains(&EMPTY) {
                block.jobs.swap(merged_count, index);
                block.singles[merged_count] = first[0] | first[1];
                block.singles[count + merged_count] = second[0] | second[1];
                merged_count += 1;
            }
        }
        block
            .singles
            .copy_within(count..count + merged_count, merged_count);
        let layers = &mut block.singles[..2 * merged_count];
        self.operations
            .merge_layers(layers, merged_count, Pairing::SecondLayer);
        self.store_results(merged_count);
        self.recurse_on_pairs(height, merged_count, count);
    }

    /// Starts a full step of the pairs in `block.jobs[start..end]`.
    fn recurse_on_pairs(&mut self, height: usize, start: usize, end: usize) {
        if start < end {
            let block = &mut *self.block;
            block.jobs.copy_within(start..end, 0);
            for (pair, job) in block.singles.iter_mut().zip(&block.jobs[..end - start]) {
                *pair = job | PAIR_TAG;
            }
            self.start_full_step(height, end - start);
        }
    }
}
