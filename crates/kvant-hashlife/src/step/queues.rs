//! One worker's unfinished jobs, with one queue for each stage of each level.
//!
//! A *job* is a claimed node whose result is pending. A queue holds *records*: a job, followed by the
//! nodes whose results its next stage reads. Queues are ordered by height and then by stage, and a record
//! depends only on jobs in earlier queues. So the earliest queue of all workers is always ready, and
//! workers cannot deadlock.

use crate::store::{EMPTY, Id};

/// What is next for a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// Joins the results of the four nodes of the second half.
    Join,
    /// Regroups the results of the nine nodes of the first half into four nodes.
    SecondHalf,
    /// Expands a node into its nine overlapping children, or steps a window.
    Start,
    PartialSecondHalf,
    PartialStart,
    /// Combines the motions of nine overlapping children.
    MotionCombine,
    /// Expands a node unless the motions of its four children show that it does not move.
    MotionExpand,
    MotionStart,
    /// Combines the results of the two independent layers of a pair.
    PairMerge,
    /// Tests the motions of the two layers for independence.
    PairCheck,
    PairStart,
}

impl Stage {
    const ALL: [Self; 11] = [
        Self::Join,
        Self::SecondHalf,
        Self::Start,
        Self::PartialSecondHalf,
        Self::PartialStart,
        Self::MotionCombine,
        Self::MotionExpand,
        Self::MotionStart,
        Self::PairMerge,
        Self::PairCheck,
        Self::PairStart,
    ];

    /// The number of nodes whose results the stage reads.
    #[inline(always)]
    pub(super) const fn dependency_count(self) -> usize {
        match self {
            Self::Start | Self::PartialStart | Self::MotionStart | Self::PairStart => 0,
            Self::PairMerge | Self::PairCheck => 2,
            Self::Join | Self::MotionExpand => 4,
            Self::SecondHalf | Self::PartialSecondHalf | Self::MotionCombine => 9,
        }
    }

    /// The stages that a job can wait in after this first stage.
    fn successors(self) -> &'static [Self] {
        match self {
            Self::Start => &[Self::SecondHalf, Self::Join],
            Self::PartialStart => &[Self::PartialSecondHalf, Self::Join],
            Self::MotionStart => &[Self::MotionExpand, Self::MotionCombine],
            _ => &[
                Self::PairCheck,
                Self::PairMerge,
                Self::SecondHalf,
                Self::Join,
            ],
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Queue {
    pub(super) records: Vec<Id>,
    /// A dependency that was pending when the queue was last polled, or [`EMPTY`].
    pub(super) blocker: Id,
}

/// The address of a queue. `height` is 0 for nodes whose children are leaves.
#[derive(Clone, Copy, Debug)]
pub(super) struct QueueId {
    pub(super) height: usize,
    pub(super) stage: Stage,
}

impl Stage {
    #[inline(always)]
    pub(super) fn at(self, height: usize) -> QueueId {
        QueueId {
            height,
            stage: self,
        }
    }
}

#[derive(Clone)]
pub(super) struct Queues {
    queues: Vec<Queue>,
    stages: &'static [Stage],
    height_count: usize,
    /// All queues below this height are empty.
    pub(super) min_height: usize,
}

impl Queues {
    pub(super) fn new(has_layers: bool) -> Self {
        let last_stage = if has_layers {
            Stage::PairStart
        } else {
            Stage::PartialStart
        };
        Self {
            queues: Vec::new(),
            stages: &Stage::ALL[..=last_stage as usize],
            height_count: 0,
            min_height: 0,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let id_count: usize = self
            .queues
            .iter()
            .map(|queue| queue.records.capacity())
            .sum();
        id_count * size_of::<Id>() + self.queues.capacity() * size_of::<Queue>()
    }

    #[inline(always)]
    pub(super) fn stages(&self) -> &'static [Stage] {
        self.stages
    }

    #[inline(always)]
    pub(super) fn height_count(&self) -> usize {
        self.height_count
    }

    /// Sets the number of heights. The queues must be empty.
    pub(super) fn set_height_count(&mut self, height_count: usize) {
        let len = height_count * self.stages.len();
        if self.queues.len() < len {
            self.queues.resize(len, Queue::default());
        }
        (self.height_count, self.min_height) = (height_count, height_count);
    }

    #[inline(always)]
    pub(super) fn get(&self, id: QueueId) -> &Queue {
        &self.queues[id.height * self.stages.len() + id.stage as usize]
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, id: QueueId) -> &mut Queue {
        &mut self.queues[id.height * self.stages.len() + id.stage as usize]
    }

    /// The records of a queue, for appending.
    #[inline(always)]
    pub(super) fn open(&mut self, id: QueueId) -> &mut Vec<Id> {
        self.min_height = self.min_height.min(id.height);
        let queue = self.get_mut(id);
        queue.blocker = EMPTY;
        &mut queue.records
    }

    /// Appends a record for each of `jobs`, with `N` consecutive `dependencies` each.
    #[inline(always)]
    pub(super) fn push_records<const N: usize>(
        &mut self,
        id: QueueId,
        jobs: &[Id],
        dependencies: &[Id],
    ) {
        debug_assert_eq!(id.stage.dependency_count(), N);
        let records = self.open(id);
        records.reserve(jobs.len() * (1 + N));
        for (&job, dependencies) in jobs.iter().zip(dependencies.as_chunks::<N>().0) {
            records.push(job);
            records.extend_from_slice(dependencies);
        }
    }

    /// The number of waiting jobs in the stages that follow the first stage `id`.
    pub(super) fn count_started_jobs(&self, id: QueueId) -> usize {
        let count_jobs = |stage: &Stage| {
            self.get(stage.at(id.height)).records.len() / (1 + stage.dependency_count())
        };
        id.stage.successors().iter().map(count_jobs).sum()
    }

    /// The queues that may have records, in order.
    pub(super) fn iter_ids(&self) -> impl DoubleEndedIterator<Item = QueueId> + use<> {
        let stages = self.stages;
        (self.min_height..self.height_count)
            .flat_map(move |height| stages.iter().map(move |stage| stage.at(height)))
    }

    pub(super) fn iter_jobs_in(&self, id: QueueId) -> impl Iterator<Item = Id> {
        self.get(id)
            .records
            .iter()
            .copied()
            .step_by(1 + id.stage.dependency_count())
    }

    pub(super) fn iter_jobs(&self) -> impl Iterator<Item = Id> {
        self.iter_ids().flat_map(|id| self.iter_jobs_in(id))
    }

    /// All jobs and dependencies, as roots for the garbage collector.
    pub(super) fn iter_roots(&mut self) -> impl Iterator<Item = &mut [Id]> {
        self.queues
            .iter_mut()
            .filter(|queue| !queue.records.is_empty())
            .map(|queue| {
                queue.blocker = EMPTY;
                &mut queue.records[..]
            })
    }

    /// Moves all records of `other` to these queues.
    pub(super) fn append(&mut self, other: &mut Self) {
        for id in other.iter_ids() {
            self.open(id).append(&mut other.get_mut(id).records);
        }
    }

    pub(super) fn clear(&mut self) {
        self.iter_ids()
            .for_each(|id| self.get_mut(id).records.clear());
    }
}
