//! Derives the exact lifespan from a proof of stability at a later time.
//!
//! The orbits of the proof are extrapolated backwards, and the first generation from which they equal
//! the real run is found by bisection from a checkpoint.

use super::history::{History, bisect};
use super::{Fate, Outcome};
use crate::context::MemoryShare;
use crate::objects::{ListCell, OrbitCache, PlacedOrbit, find_encounters};
use crate::simulation::Simulation;
use kvant_core::{Engine, Stop};

/// The budget is polled once for this many orbits that are compared with an engine.
const POLL_INTERVAL: usize = 1024;

/// Orbits whose union is the run from `time` on.
pub(crate) struct Proof<C> {
    pub(crate) orbits: Vec<PlacedOrbit<C>>,
    time: u64,
    is_odd: bool,
}

impl<C: ListCell> Proof<C> {
    pub(super) fn new(orbits: Vec<PlacedOrbit<C>>, time: u64, is_odd: bool) -> Self {
        Self {
            orbits,
            time,
            is_odd,
        }
    }

    /// The cells of the orbits at `time` of the run, which may be before they equal it.
    pub(super) fn cells_at(&self, time: u64) -> Vec<C> {
        PlacedOrbit::union(&self.orbits, self.to_orbit_time(time))
    }

    pub(crate) fn build_fate(
        &self,
        cache: &mut OrbitCache<C>,
        history: &mut History,
    ) -> Result<Fate, Stop> {
        let context = history.context;
        let mut earlier = history.pop_checkpoint()?;
        while earlier.time() > 0
            && earlier.cell_count() <= self.sum_populations(earlier.time())
            && self.is_subset_of(&earlier)?
        {
            earlier = history.pop_checkpoint()?;
        }
        // A spaceship can pass so close that a spark appears and dies. The orbits then equal the run
        // both before and after that encounter, but the pattern is stable only after it.
        let times = self.to_orbit_time(earlier.time())..1;
        let encounters = find_encounters(cache, &self.orbits, times)?;
        for encounter in encounters.iter().rev() {
            if encounter.interacts(cache, &self.orbits, self.is_odd)? {
                earlier.jump_to(self.time - encounter.time.unsigned_abs() + 1)?;
                break;
            }
        }

        // During an encounter the orbits can overlap, and their union then has fewer cells.
        let count_cells = |time: u64| match encounters
            .binary_search_by_key(&self.to_orbit_time(time), |it| it.time)
        {
            Ok(_) => self.cells_at(time).len() as u64,
            Err(_) => self.sum_populations(time),
        };
        let equals = |simulation: &Simulation| -> Result<bool, Stop> {
            Ok(simulation.cell_count() == count_cells(simulation.time())
                && self.is_subset_of(simulation)?)
        };
        let onset = match equals(&earlier)? {
            true => earlier.time(),
            false => bisect(earlier.time()..self.time, |time| {
                let share = MemoryShare::Engine;
                let stop = Stop::Memory(context.memory_cap(share));
                let mut probe = earlier.snapshot(share).ok_or(stop)?;
                probe.jump_to(time)?;
                let is_equal = equals(&probe)?;
                if !is_equal {
                    earlier = probe.snapshot(MemoryShare::Checkpoint).unwrap_or(probe);
                }
                Ok(is_equal)
            })?,
        };
        drop(earlier);
        Ok(Fate {
            outcome: Outcome::Stable,
            generation: context.pattern.generation() + onset,
            population: count_cells(onset).into(),
            census: cache.take_census(&self.orbits)?,
        })
    }

    fn to_orbit_time(&self, time: u64) -> i64 {
        time as i64 - self.time as i64
    }

    fn sum_populations(&self, time: u64) -> u64 {
        let time = self.to_orbit_time(time);
        let populations = self.orbits.iter().map(|it| it.population(time) as u64);
        populations.sum()
    }

    /// Whether `simulation` has every cell that the orbits have at its time.
    fn is_subset_of(&self, simulation: &Simulation) -> Result<bool, Stop> {
        let time = self.to_orbit_time(simulation.time());
        let is_present = |it: C| simulation.state(it.position().x, it.position().y) == it.state();
        for orbits in self.orbits.chunks(POLL_INTERVAL) {
            simulation.context.budget.check()?;
            if !orbits.iter().all(|orbit| orbit.cells(time).all(is_present)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
