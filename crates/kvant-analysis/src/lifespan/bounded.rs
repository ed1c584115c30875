//! Lifespans on bounded boards and strips: when the whole pattern first becomes periodic.
//!
//! The run alternates between searching for a recurrence of the current state and plain stepping, each
//! for a quarter of the elapsed time. Once the period is known, the onset is found by bisection.

use super::history::{History, bisect};
use super::{Cutoff, Fate, Outcome};
use crate::Census;
use crate::context::MemoryShare;
use crate::recurrence::{RecurrenceSearch, Target, Translation};
use crate::simulation::Simulation;
use kvant_core::{Pattern, Stop};

/// The state at `time` recurs with least period `period`.
pub(crate) struct Cycle {
    pub(crate) time: u64,
    pub(crate) period: u64,
}

pub(super) fn find_cycle<'a>(
    simulation: &mut Simulation<'a>,
    history: &mut History<'a>,
    limit: u64,
) -> Result<Cycle, Cutoff> {
    loop {
        let time = simulation.time();
        history.save_checkpoint(simulation);
        let end_time = limit.min(time + time / 4 + 16);
        let cells = match time {
            0 => history.context.pattern.clone(),
            _ => simulation.export(MemoryShare::Copy)?,
        };
        let target = Target::new(cells, Translation::Forbidden);
        let found = RecurrenceSearch::new(target, time, end_time - time)
            .advance_to(simulation, end_time)?;
        if let Some(recurrence) = found {
            let period = recurrence.period;
            return Ok(Cycle { time, period });
        }
        if end_time == limit {
            return Err(Cutoff::Limit(limit));
        }
        // The last search keeps at least an eighth of the limit.
        let last_start_time = limit - limit / 8;
        simulation.step_to(last_start_time.clamp(end_time, end_time + time / 4))?;
        (history.context).check_population(history.record_sample(simulation))?;
    }
}

impl Cycle {
    /// Finds the first generation that is in the cycle.
    pub(crate) fn into_fate(mut self, history: &mut History) -> Result<Fate, Stop> {
        let context = history.context;
        let mut population = context.pattern.population();
        // Returns the cells at `time` if they are not yet in the cycle.
        let mut find_transient =
            |mut simulation: Simulation, time| -> Result<Option<Pattern>, Stop> {
                simulation.step_to(time)?;
                let cells = simulation.export(MemoryShare::Copy)?;
                let mut target = Target::new(cells, Translation::Forbidden);
                simulation.step_to(time + self.period)?;
                if target.find_shift(&simulation)?.is_none() {
                    return Ok(Some(target.pattern().clone()));
                }
                population = target.pattern().population();
                Ok(None)
            };
        loop {
            let checkpoint = history.pop_checkpoint()?;
            let checkpoint_time = checkpoint.time();
            let Some(mut transient) = find_transient(checkpoint, checkpoint_time)? else {
                self.time = checkpoint_time;
                if checkpoint_time == 0 {
                    break;
                }
                continue;
            };
            // The range extends past `self.time`, so that the onset itself is always tested.
            self.time = bisect(checkpoint_time..self.time + 1, |time| {
                let simulation = Simulation::resume(context, &transient, MemoryShare::Engine)?;
                let later = find_transient(simulation, time)?;
                Ok(later.map(|later| transient = later).is_none())
            })?;
            break;
        }
        let period = self.period;
        Ok(Fate {
            outcome: Outcome::Cycle { period },
            generation: context.pattern.generation() + self.time,
            population,
            census: Census::UNAVAILABLE,
        })
    }
}
