//! Decides when to attempt a proof of stability during a run on the plane.
//!
//! The population is sampled at intervals that grow with the elapsed time. A repeated population
//! triggers a quick attempt, and each doubling of the time triggers a thorough one.

use super::history::History;
use super::proof::Proof;
use crate::context::{Context, MemoryShare};
use crate::objects::{ListCell, OrbitCache, ProofFailure, SearchLimits, separate};
use crate::simulation::Simulation;
use kvant_core::Stop;

/// Every sample time is a multiple of this. The common periods divide it or twice it.
pub(crate) const SAMPLE_INTERVAL: u64 = 60;

/// The time of the first thorough attempt.
pub(super) const FIRST_THOROUGH_TIME: u64 = 1 << 13;

/// The first sample time after `time`. There are 12 samples in each doubling of the time.
pub(crate) fn next_sample_time(time: u64) -> u64 {
    let interval = SAMPLE_INTERVAL << (time / (12 * SAMPLE_INTERVAL)).max(1).ilog2();
    (time + 1).next_multiple_of(interval)
}

pub(crate) struct StabilityMonitor<C> {
    pub(crate) cache: OrbitCache<C>,
    /// No quick attempt can succeed up to this time.
    next_interaction_time: u64,
    next_thorough_time: u64,
    /// Set if an attempt was abandoned for lack of memory, so that "undecided" would be unfounded.
    memory_stop: Option<Stop>,
}

impl<C: ListCell> StabilityMonitor<C> {
    pub(crate) fn new(context: &Context) -> Self {
        Self {
            cache: context.build_orbit_cache(),
            next_interaction_time: 0,
            next_thorough_time: FIRST_THOROUGH_TIME,
            memory_stop: None,
        }
    }

    /// Attempts a proof if one is due at the last sample of `history`.
    pub(crate) fn poll(
        &mut self,
        simulation: &Simulation,
        history: &History,
    ) -> Result<Option<Proof<C>>, Stop> {
        let (time, population) = (simulation.time(), history.last_sample().population);
        let mut recent = history.samples().iter().rev().skip(1).take(2);
        let is_repeated = population == 0 || recent.any(|it| it.population == population);
        let limits = if time >= self.next_thorough_time && !history.is_growing() {
            self.next_thorough_time = 2 * time;
            SearchLimits::thorough(time, population)
        } else if is_repeated && time > self.next_interaction_time {
            SearchLimits::quick(population)
        } else {
            return Ok(None);
        };
        let cells = simulation.list_cells(MemoryShare::Proof)?;
        self.attempt_proof(history.context, &cells, time, limits)
    }

    /// Like [`poll`](Self::poll), but skips the attempt if even the list of cells does not fit in memory.
    pub(crate) fn poll_if_affordable(
        &mut self,
        simulation: &Simulation,
        history: &History,
    ) -> Result<Option<Proof<C>>, Stop> {
        match self.poll(simulation, history) {
            Err(stop @ Stop::Memory(_)) => self.memory_stop = Some(stop),
            result => return result,
        }
        Ok(None)
    }

    /// The limits of the last attempt, which is at the last sample of `history`.
    pub(super) fn select_final_limits(history: &History) -> SearchLimits {
        let last = history.last_sample();
        match last.time >= FIRST_THOROUGH_TIME && history.is_growing() {
            true => SearchLimits::quick(last.population),
            false => {
                SearchLimits::thorough(last.time.max(2 * FIRST_THOROUGH_TIME), last.population)
            }
        }
    }

    /// Tries to prove that `cells`, the state at `time`, are stable.
    pub(super) fn attempt_proof(
        &mut self,
        context: &Context,
        cells: &[C],
        time: u64,
        limits: SearchLimits,
    ) -> Result<Option<Proof<C>>, Stop> {
        let workspace = context.reserve_cells(MemoryShare::Proof, cells.len() as u64)?;
        self.cache.reset_workspace(workspace);
        let is_odd = (context.pattern.generation() + time).is_odd();
        match separate(&mut self.cache, cells, is_odd, limits) {
            Ok(orbits) => return Ok(Some(Proof::new(orbits, time, is_odd))),
            Err(ProofFailure::InteractionAt(delay)) => self.next_interaction_time = time + delay,
            Err(ProofFailure::Aperiodic) => {}
            Err(ProofFailure::Stopped(stop @ Stop::Memory(_))) => self.memory_stop = Some(stop),
            Err(ProofFailure::Stopped(stop)) => return Err(stop),
        }
        Ok(None)
    }

    /// Fails if an attempt that might have succeeded was abandoned for lack of memory.
    pub(crate) fn check_complete(&self) -> Result<(), Stop> {
        self.memory_stop.map_or(Ok(()), Err)
    }
}
