//! Running a pass over a table in parallel, in a way that a budget can interrupt and resume.

use kvant_core::{Budget, Stop};
use kvant_kernel::threads;
use std::ops::Range;

/// The number of entries in one task. Unit tests use few, to interrupt small tables.
pub(super) const CHUNK_LEN: usize = if cfg!(test) { 64 } else { 1 << 15 };

/// Runs tasks in rounds of about a millisecond, and checks the budget between rounds.
#[derive(Clone, Copy)]
pub(super) struct Executor<'a> {
    pub(super) budget: &'a Budget,
    pub(super) thread_count: usize,
}

impl Executor<'_> {
    pub(super) fn is_parallel(self) -> bool {
        self.thread_count > 1
    }

    /// The number of tasks in a round. With several per thread, their differences even out.
    pub(super) fn round_len(self) -> usize {
        if self.is_parallel() {
            8 * self.thread_count
        } else {
            1
        }
    }

    pub(super) fn run_round<T: Send>(self, tasks: &mut [T], run: impl Fn(&mut T) + Send + Sync) {
        threads::for_each(tasks, self.is_parallel() && tasks.len() > 1, |_, task| {
            run(task)
        });
    }

    /// Runs one task for each chunk of `*cursor..end`. `plan` creates the tasks, in order and on one
    /// thread. After an interruption, `*cursor` is where to resume.
    pub(super) fn for_each_planned_chunk<T: Send>(
        self,
        cursor: &mut usize,
        end: usize,
        mut plan: impl FnMut(Range<usize>) -> T,
        run: impl Fn(&mut T) + Send + Sync,
    ) -> Result<(), Stop> {
        let mut tasks = Vec::new();
        while *cursor < end {
            tasks.clear();
            while *cursor < end && tasks.len() < self.round_len() {
                let chunk = *cursor..end.min(*cursor + CHUNK_LEN);
                *cursor = chunk.end;
                tasks.push(plan(chunk));
            }
            self.run_round(&mut tasks, &run);
            if *cursor < end {
                self.budget.check()?;
            }
        }
        Ok(())
    }

    /// Calls `run` on each chunk of `*cursor..end`. After an interruption, `*cursor` is where to resume.
    pub(super) fn for_each_chunk(
        self,
        cursor: &mut usize,
        end: usize,
        run: impl Fn(Range<usize>) + Send + Sync,
    ) -> Result<(), Stop> {
        self.for_each_planned_chunk(cursor, end, |chunk| chunk, |chunk| run(chunk.clone()))
    }
}
