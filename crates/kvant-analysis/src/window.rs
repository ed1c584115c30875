//! Divides a run into windows that end at doubling times, so that each can be replayed and examined.

use crate::context::MemoryShare;
use crate::lifespan::History;
use crate::simulation::Simulation;
use kvant_core::{Bounds, Engine, Pattern, Stop};

/// The least start time of a window, unless the limit is lower. An oscillator can grow for a while.
const MIN_START_TIME: u64 = 1 << 10;

/// The least increase in width or height that counts as expansion, and not as a change of phase.
const MIN_EXPANSION: u64 = 32;

/// The generations from `start_time` to the current one of `end`.
pub(crate) struct Window<'a> {
    pub(crate) start_time: u64,
    start_bounds: Bounds,
    /// A failure to store the cells matters only if the window is replayed.
    start_cells: Result<Pattern, Stop>,
    pub(crate) end: &'a Simulation<'a>,
    pub(crate) history: &'a History<'a>,
    /// The time at which the last window ends.
    pub(crate) limit: u64,
}

impl Window<'_> {
    pub(crate) fn duration(&self) -> u64 {
        self.end.time() - self.start_time
    }

    pub(crate) fn is_last(&self) -> bool {
        self.end.time() == self.limit
    }

    /// Whether the bounding box has grown as it does when a spaceship escapes.
    pub(crate) fn has_expanded(&self) -> bool {
        let (start, end) = (&self.start_bounds, self.end.bounds().unwrap_or_default());
        let margin = MIN_EXPANSION.max(self.duration() / 64);
        end.width > &start.width + margin || end.height > &start.height + margin
    }

    pub(crate) fn start_cells(&self) -> Result<&Pattern, Stop> {
        self.start_cells.as_ref().map_err(|stop| *stop)
    }

    /// A second simulation at the start of the window.
    pub(crate) fn replay(&self) -> Result<Simulation<'_>, Stop> {
        Simulation::resume(self.end.context, self.start_cells()?, MemoryShare::Copy)
    }
}

pub(crate) struct WindowSchedule {
    limit: u64,
    /// The next window starts at the first sample from `limit >> halvings` on.
    halvings: u32,
    /// The time, the bounds and the cells at the start of the current window.
    start: Option<(u64, Bounds, Result<Pattern, Stop>)>,
}

impl WindowSchedule {
    pub(crate) fn new(limit: u64) -> Self {
        Self {
            limit,
            halvings: (limit / MIN_START_TIME).max(2).ilog2(),
            start: None,
        }
    }

    /// Starts the next window if it is due at the last sample of `history`. Returns the one that ends.
    pub(crate) fn poll<'a>(
        &mut self,
        end: &'a Simulation<'a>,
        history: &'a History<'a>,
    ) -> Option<Window<'a>> {
        let time = end.time();
        if time < self.limit >> self.halvings {
            return None;
        }
        while self.halvings > 0 && time >= self.limit >> self.halvings {
            self.halvings -= 1;
        }
        let next = (time < self.limit).then(|| {
            let bounds = end.bounds().unwrap_or_default();
            (time, bounds, end.export(MemoryShare::Checkpoint))
        });
        let (start_time, start_bounds, start_cells) = std::mem::replace(&mut self.start, next)?;
        Some(Window {
            start_time,
            start_bounds,
            start_cells,
            end,
            history,
            limit: self.limit,
        })
    }
}
