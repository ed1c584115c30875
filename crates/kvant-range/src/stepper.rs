//! Scheduling the active chunks.
//!
//! A generation has three phases: changed cells activate the cells within their reach, workers compute
//! the active cells, and the changes that they found become current. The first two can be interrupted
//! and resumed, since all progress is recorded in each chunk's [`ChunkActivity`].

use crate::chunks::{ChunkActivity, ChunkLayout, ChunkRect, Chunks};
use crate::convert::Generation;
use crate::worker::{ChunkTask, ChunkWorker, StepPlan};
use kvant_core::{Budget, COORD_LIMIT, Stop};
use kvant_kernel::advance::BatchOutcome;
use kvant_kernel::threads;
use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

/// A batch ends once it has computed this many cells.
const MAX_BATCH_CELLS: usize = 1 << 23;
/// The fixed cost of a task, in cells.
const TASK_OVERHEAD_CELLS: usize = 1 << 12;
/// The number of cells in a generation for each thread that it uses.
const MIN_CELLS_PER_THREAD: usize = 1 << 16;

#[derive(Clone, Debug)]
pub(crate) struct RangeStepper {
    pub(crate) plan: Arc<StepPlan>,
    workers: Vec<ChunkWorker>,
    tasks: Vec<ChunkTask>,
    /// The number of workers in the last generation.
    worker_count: usize,
}

impl RangeStepper {
    pub(crate) fn new(plan: Arc<StepPlan>) -> Self {
        Self {
            plan,
            workers: Vec::new(),
            tasks: Vec::new(),
            worker_count: 1,
        }
    }

    /// The memory of the plan and the workers. The first worker counts even before it is allocated.
    pub(crate) fn memory_bytes(&self, layout: &ChunkLayout) -> u64 {
        self.plan.stencil.memory_bytes()
            + self.workers.len().max(1) as u64 * ChunkWorker::memory_bytes(&self.plan, layout)
    }

    /// Steps up to `max_generations`, starting from an odd generation if `is_odd`.
    pub(crate) fn run_batch(
        &mut self,
        chunks: &mut Chunks,
        is_odd: bool,
        max_generations: u64,
        budget: &Budget,
    ) -> BatchOutcome {
        if chunks.worklist.is_empty() {
            return BatchOutcome::Settled;
        }
        threads::enter_pool(self.worker_count > 1, || {
            let (mut generations, mut cell_count) = (0, 0);
            while generations < max_generations
                && cell_count < MAX_BATCH_CELLS
                && !chunks.worklist.is_empty()
            {
                match self.step(chunks, is_odd != (generations % 2 == 1), budget) {
                    Ok(computed) => cell_count += computed,
                    Err(stop) => return BatchOutcome::Stopped(generations, stop),
                }
                generations += 1;
            }
            BatchOutcome::Stepped(generations)
        })
    }

    /// Computes one generation, and returns its cost in cells.
    fn step(&mut self, chunks: &mut Chunks, is_odd: bool, budget: &Budget) -> Result<usize, Stop> {
        let reach = self.plan.stencil.reach;
        chunks
            .retry_after_gc(|chunks| activate(chunks, reach))
            .or_else(|_| {
                // The extra workers' memory may be enough.
                self.workers.truncate(1);
                chunks.reserved_bytes = self.memory_bytes(&chunks.layout);
                activate(chunks, reach)
            })?;
        let cell_count = self.compute(chunks, is_odd, budget)?;
        commit(chunks);
        Ok(cell_count)
    }

    /// Computes the next generation of the active cells.
    fn compute(
        &mut self,
        chunks: &mut Chunks,
        is_odd: bool,
        budget: &Budget,
    ) -> Result<usize, Stop> {
        let next = usize::from(!is_odd);
        let mut cell_count = 0;
        for &index in &chunks.worklist {
            let header = &chunks.headers[index];
            let ChunkActivity {
                active,
                next_changed,
                ..
            } = header.activity;
            if !active.is_empty() {
                cell_count += TASK_OVERHEAD_CELLS
                    + (active.right - active.left) * (active.bottom - active.top);
                let output = take(&mut chunks.cells[next][index]);
                self.tasks.push(ChunkTask {
                    index,
                    coord: header.coord,
                    active,
                    output,
                    changed: next_changed,
                });
            }
        }
        self.prepare_workers(chunks, cell_count);

        let current = Generation { chunks, is_odd };
        let queue = Mutex::new(self.tasks.iter_mut());
        let pop_task = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        threads::for_each(
            &mut self.workers[..self.worker_count],
            self.worker_count > 1,
            |_, worker| {
                while let Some(task) = pop_task() {
                    worker.run(&self.plan, current, task);
                    if cell_count > MIN_CELLS_PER_THREAD && budget.check().is_err() {
                        break;
                    }
                }
            },
        );

        let mut is_complete = true;
        for task in self.tasks.drain(..) {
            is_complete &= task.active.is_empty();
            let activity = &mut chunks.headers[task.index].activity;
            (activity.active, activity.next_changed) = (task.active, task.changed);
            chunks.cells[next][task.index] = task.output;
        }
        match is_complete {
            true => Ok(cell_count),
            false => Err(budget.check().err().unwrap_or(Stop::Cancelled)),
        }
    }

    /// Sets `worker_count` for the tasks, and allocates as many of those workers as the memory cap allows.
    fn prepare_workers(&mut self, chunks: &mut Chunks, cell_count: usize) {
        let target_count = match (cell_count / MIN_CELLS_PER_THREAD).min(self.tasks.len()) {
            0 | 1 => 1,
            useful_count => useful_count.min(threads::thread_count()),
        };
        while self.workers.len() < target_count {
            let required_bytes =
                chunks.memory_bytes() + ChunkWorker::memory_bytes(&self.plan, &chunks.layout);
            if !self.workers.is_empty() && required_bytes > chunks.memory_cap.bytes() {
                break;
            }
            self.workers
                .push(ChunkWorker::new(&self.plan, &chunks.layout));
            chunks.reserved_bytes = self.memory_bytes(&chunks.layout);
        }
        self.worker_count = target_count.min(self.workers.len());
    }
}

/// Activates the cells within `reach` of each chunk's changed cells.
fn activate(chunks: &mut Chunks, reach: [usize; 2]) -> Result<(), Stop> {
    let layout = chunks.layout;
    for position in 0..chunks.worklist.len() {
        let index = chunks.worklist[position];
        let header = &chunks.headers[index];
        if header.activity.changed.is_empty() {
            continue;
        }
        let [xs, ys] = header
            .activity
            .changed
            .to_ranges(layout.corner(header.coord), reach);
        if xs.start.min(ys.start) < -COORD_LIMIT || xs.end.max(ys.end) - 1 > COORD_LIMIT {
            return Err(Stop::OutOfRange);
        }
        for rows in layout.axes[1].split(ys, layout.side) {
            for columns in layout.axes[0].split(xs.clone(), layout.side) {
                let (coord, corner) = layout.locate(columns.start, rows.start);
                let target = chunks
                    .enlist(coord)
                    .map_err(|_| Stop::Memory(chunks.memory_cap))?;
                (chunks.headers[target].activity.active).include(ChunkRect::new(
                    corner,
                    columns.length,
                    rows.length,
                ));
            }
        }
        chunks.headers[index].activity.changed = ChunkRect::default();
    }
    Ok(())
}

/// Makes the next generation's activity current, and drops idle chunks from the worklist.
fn commit(chunks: &mut Chunks) {
    chunks.worklist.retain(|&index| {
        let header = &mut chunks.headers[index];
        let ChunkActivity {
            next_changed,
            edited,
            ..
        } = header.activity;
        header.activity = ChunkActivity {
            changed: next_changed,
            active: edited,
            ..ChunkActivity::default()
        };
        header.is_in_worklist = header.activity != ChunkActivity::default();
        header.is_in_worklist
    });
}
