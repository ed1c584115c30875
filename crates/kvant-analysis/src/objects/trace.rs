//! Runs a shape in isolation until it recurs.

use super::orbit::{Orbit, Phase};
use super::{ListCell, OrbitCache, SearchLimits};
use kvant_core::Stop;
use kvant_core::cycle::CycleDetector;

/// Why no orbit was found for a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TraceFailure {
    /// The shape vanished, or entered a cycle that does not contain it.
    Transient,
    /// Its bounding box grew by more than `max_growth`.
    BoundsExceeded,
    /// It did not recur within `max_period` or `max_cell_count`.
    PeriodExceeded,
    /// The budget or the memory limit interrupted the search.
    Stopped(Stop),
}

impl From<Stop> for TraceFailure {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// Traces the orbit of `cells`, a sorted list whose bounding box starts at the origin.
pub(super) fn trace_orbit<C: ListCell>(
    cache: &mut OrbitCache<C>,
    mut cells: Vec<C>,
    is_odd: bool,
    limits: SearchLimits,
) -> Result<Orbit<C>, TraceFailure> {
    let mut phases = vec![Phase::new(&cells)];
    let max_side = phases[0].bounds.side() + limits.max_growth;
    let (mut cell_count, mut byte_count) = (0, 0);
    // Detects a cycle that starts after phase 0. Its samples are phase indices.
    let mut detector = CycleDetector::new();
    loop {
        cell_count += cells.len();
        byte_count += Phase::<C>::estimate_bytes(cells.len());
        if phases.len() > limits.max_period || cell_count > limits.max_cell_count {
            return Err(TraceFailure::PeriodExceeded);
        }
        cache.check_memory(byte_count)?;
        let time = phases.len();
        cells = cache.step(&cells, cache.is_odd_at(is_odd, time as i64 - 1))?;
        if cells.is_empty() {
            return Err(TraceFailure::Transient);
        }
        let phase = Phase::new(&cells);
        let repeats = |earlier: usize| {
            !cache.is_odd_at(false, (time - earlier) as i64) && phases[earlier].shape == phase.shape
        };
        if repeats(0) {
            return Ok(Orbit::new(phases, phase.bounds.min, is_odd));
        }
        if (detector.observe(time, |&checkpoint, _| repeats(checkpoint))).is_some() {
            return Err(TraceFailure::Transient);
        }
        if phase.bounds.side() > max_side {
            return Err(TraceFailure::BoundsExceeded);
        }
        phases.push(phase);
    }
}
