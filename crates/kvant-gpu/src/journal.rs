//! A record on the host from which the CPU can recompute a board whose device has failed.

use kvant_core::{Budget, Count, Engine, MemoryCap, Pattern, Result};
use kvant_life::{Grid, Options};
use std::time::Duration;

/// The stepping time after which a checkpoint is due on the smallest board.
const MIN_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(5);

/// What each byte of device memory adds to that interval, which keeps checkpoints to about 2% of a run.
const INTERVAL_SECONDS_PER_BYTE: f64 = 100e-9;

/// The size of the edits at which a checkpoint is due on the smallest board.
const MIN_EDIT_BYTES: u64 = 1 << 20;

/// A replay checks its budget after about this many cell updates.
const UPDATES_PER_CHECK: u64 = 1 << 28;

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    SetState { x: i64, y: i64, state: u8 },
    Paste(Box<Pattern>),
    Randomize { density: f64, seed: u64 },
}

#[derive(Clone, Debug)]
pub(crate) struct Journal {
    /// The cells, the rule and the generation before the first edit.
    checkpoint: Pattern,
    /// Each edit since, with its generation.
    edits: Vec<(Count, Edit)>,
    edit_bytes: u64,
    step_time: Duration,
}

/// The progress of an interrupted replay.
#[derive(Debug)]
pub(crate) struct Replay {
    grid: Grid,
    applied_edit_count: usize,
}

impl Journal {
    pub(crate) fn new(checkpoint: Pattern) -> Self {
        Self {
            checkpoint,
            edits: Vec::new(),
            edit_bytes: 0,
            step_time: Duration::ZERO,
        }
    }

    pub(crate) fn record_edit(&mut self, generation: &Count, edit: Edit) {
        match &edit {
            Edit::SetState { .. } => {}
            Edit::Paste(pattern) => self.edit_bytes += pattern.memory_bytes() as u64,
            Edit::Randomize { .. } => {
                *self = Self::new(
                    Pattern::new()
                        .with_rule(self.checkpoint.rule().clone())
                        .with_generation(generation),
                );
            }
        }
        self.edit_bytes += size_of::<(Count, Edit)>() as u64;
        self.edits.push((generation.clone(), edit));
    }

    pub(crate) fn record_step_time(&mut self, duration: Duration) {
        self.step_time += duration;
    }

    /// Whether a replay has become long enough to justify downloading a board of `device_bytes`.
    pub(crate) fn is_checkpoint_due(&self, device_bytes: u64) -> bool {
        let interval =
            MIN_CHECKPOINT_INTERVAL.as_secs_f64() + INTERVAL_SECONDS_PER_BYTE * device_bytes as f64;
        self.step_time.as_secs_f64() > interval
            || self.edit_bytes > MIN_EDIT_BYTES + device_bytes / 4
    }

    /// Starts a new interval without a checkpoint.
    pub(crate) fn postpone_checkpoint(&mut self) {
        (self.edit_bytes, self.step_time) = (0, Duration::ZERO);
    }

    /// Recomputes the board at `generation` on the CPU. An interruption leaves its work in `progress`, from
    /// which the next call continues.
    pub(crate) fn replay(
        &self,
        generation: &Count,
        options: Options,
        budget: &Budget,
        progress: &mut Option<Replay>,
    ) -> Result<Grid> {
        let mut replay = match progress.take() {
            Some(replay) => replay,
            // The board takes less memory than the two buffers that it replaces.
            None => Replay {
                grid: Grid::with_options(
                    &self.checkpoint,
                    options.with_memory_cap(MemoryCap::UNLIMITED),
                )?,
                applied_edit_count: 0,
            },
        };
        let area = replay.grid.area();
        let max_step = Count::from(UPDATES_PER_CHECK.div_ceil(area.width * area.height));
        loop {
            // Not passed to `advance`, which would report generations that the caller has already seen.
            if let Err(stop) = budget.check() {
                *progress = Some(replay);
                return Err(stop.at(generation));
            }
            let (grid, edit) = (&mut replay.grid, self.edits.get(replay.applied_edit_count));
            let target = edit.map_or(generation, |(generation, _)| generation);
            let remaining = target.checked_sub(grid.generation()).unwrap_or_default();
            if remaining != 0 {
                grid.step(remaining.min(max_step.clone()))?;
                continue;
            }
            match edit {
                None => return Ok(replay.grid),
                Some(&(_, Edit::SetState { x, y, state })) => grid.set_state(x, y, state)?,
                Some((_, Edit::Paste(pattern))) => grid.paste(pattern)?,
                Some(&(_, Edit::Randomize { density, seed })) => grid.randomize(density, seed)?,
            }
            replay.applied_edit_count += 1;
        }
    }
}
