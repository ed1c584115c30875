//! Finds the first generation at which a simulation equals its initial state.
//!
//! The search is baby-step giant-step. It records the [`Fingerprint`] of each of the first `n`
//! generations, and then advances `n` generations at a time. If the period is `p`, the first sample at
//! a time `t >= p` has the fingerprint of generation `t - p`. Only the times that a fingerprint selects
//! are replayed from a snapshot and compared cell by cell.

mod least_period;
mod target;

pub(crate) use least_period::{find_common_period, find_least_period};
pub(crate) use target::{Target, Translation};

use crate::context::MemoryShare;
use crate::objects::Cell;
use crate::simulation::Simulation;
use kvant_core::Stop;
use target::Fingerprint;

const MAX_BABY_STEPS: u64 = 1 << 12;

/// The cells are translated by `shift` after `period` generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recurrence {
    pub(crate) period: u64,
    pub(crate) shift: Cell,
}

pub(crate) struct RecurrenceSearch {
    target: Target,
    start_time: u64,
    /// The rule's background period, of which every period is a multiple.
    interval: u64,
    /// Entry `i` is the fingerprint at `start_time + i * interval`.
    fingerprints: Vec<Fingerprint>,
    baby_step_count: u64,
}

impl RecurrenceSearch {
    /// Searches for `target`, which is the state at `start_time`, with steps tuned to `max_period`.
    pub(crate) fn new(target: Target, start_time: u64, max_period: u64) -> Self {
        Self {
            interval: target.pattern().rule().background_period(),
            fingerprints: vec![target.fingerprint().clone()],
            baby_step_count: (max_period / 8).isqrt().clamp(4, MAX_BABY_STEPS),
            target,
            start_time,
        }
    }

    /// Advances `simulation` to `end_time`, or until the least period is found.
    pub(crate) fn advance_to(
        &mut self,
        simulation: &mut Simulation,
        end_time: u64,
    ) -> Result<Option<Recurrence>, Stop> {
        while let step_count @ 1.. = (end_time - simulation.time()) / self.interval {
            let has_all_fingerprints = self.fingerprints.len() as u64 == self.baby_step_count;
            let snapshot = (has_all_fingerprints && step_count > 1)
                .then(|| simulation.snapshot(MemoryShare::Copy));
            let recurrence = match snapshot.flatten() {
                Some(snapshot) => {
                    let generations = step_count.min(self.baby_step_count) * self.interval;
                    simulation.jump_to(simulation.time() + generations)?;
                    self.check_skipped_times(snapshot, simulation)?
                }
                None => {
                    simulation.step_to(simulation.time() + self.interval)?;
                    let fingerprint = self.target.take_fingerprint(simulation);
                    let is_candidate = fingerprint == self.fingerprints[0];
                    if !has_all_fingerprints {
                        self.fingerprints.push(fingerprint);
                    }
                    match is_candidate {
                        true => self.compare(simulation)?,
                        false => None,
                    }
                }
            };
            if recurrence.is_some() {
                return Ok(recurrence);
            }
        }
        simulation.step_to(end_time).map(|()| None)
    }

    /// Tests the times after that of `snapshot`, up to that of `simulation`.
    fn check_skipped_times(
        &mut self,
        mut snapshot: Simulation,
        simulation: &Simulation,
    ) -> Result<Option<Recurrence>, Stop> {
        let fingerprint = self.target.take_fingerprint(simulation);
        for index in (1..(simulation.time() - snapshot.time()) / self.interval).rev() {
            if self.fingerprints[index as usize] == fingerprint {
                snapshot.step_to(simulation.time() - index * self.interval)?;
                if let Some(recurrence) = self.compare(&snapshot)? {
                    return Ok(Some(recurrence));
                }
            }
        }
        match self.fingerprints[0] == fingerprint {
            true => self.compare(simulation),
            false => Ok(None),
        }
    }

    fn compare(&mut self, simulation: &Simulation) -> Result<Option<Recurrence>, Stop> {
        let period = simulation.time() - self.start_time;
        let shift = self.target.find_shift(simulation)?;
        Ok(shift.map(|shift| Recurrence { period, shift }))
    }
}
