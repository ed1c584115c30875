//! Lifespans on the unbounded plane.

use super::history::History;
use super::proof::Proof;
use super::stability::{FIRST_THOROUGH_TIME, StabilityMonitor, next_sample_time};
use super::{Cutoff, Fate};
use crate::context::MemoryShare;
use crate::objects::{ListCell, OrbitCache};
use crate::simulation::Simulation;
use kvant_core::Stop;
use std::ops::ControlFlow;

/// The population times generations that cost about as much as a failed thorough proof.
const MAX_LOOKAHEAD_WORK: u64 = 1 << 22;

/// Runs `simulation` until it is proved stable, or until `observe` breaks at a sample.
pub(super) fn find_fate<'a, C: ListCell, T>(
    mut simulation: Simulation<'a>,
    history: &mut History<'a>,
    limit: u64,
    mut observe: impl FnMut(&Simulation, &History, &mut OrbitCache<C>) -> Result<Option<T>, Stop>,
) -> ControlFlow<T, Fate> {
    let mut monitor = StabilityMonitor::new(history.context);
    let mut run_to_limit = || -> Result<_, Cutoff> {
        loop {
            history.save_checkpoint(&simulation);
            simulation.jump_to(limit.min(next_sample_time(simulation.time())))?;
            (history.context).check_population(history.record_sample(&simulation))?;
            if simulation.time() < limit
                && let Some(proof) = monitor.poll(&simulation, history)?
            {
                return Ok(ControlFlow::Continue(Some(proof)));
            }
            if let Some(observation) = observe(&simulation, history, &mut monitor.cache)? {
                return Ok(ControlFlow::Break(observation));
            }
            if simulation.time() == limit {
                return Ok(ControlFlow::Continue(None));
            }
        }
    };
    let proof = match run_to_limit() {
        Ok(flow) => flow?,
        Err(cutoff) => {
            history.record_sample(&simulation);
            return ControlFlow::Continue(history.build_undecided_fate(cutoff));
        }
    };
    let undecided = history.build_undecided_fate(Cutoff::Limit(limit));
    let proof = match proof {
        Some(proof) => {
            drop(simulation);
            Ok(Some(proof))
        }
        None => prove_at_limit(simulation, history, &mut monitor),
    };
    let fate = proof.and_then(|proof| match proof {
        Some(proof) => proof.build_fate(&mut monitor.cache, history).map(Some),
        None => monitor.check_complete().map(|()| None),
    });
    ControlFlow::Continue(match fate {
        Ok(Some(fate)) if fate.generation <= undecided.generation => fate,
        Ok(_) => undecided,
        Err(stop) => history.build_undecided_fate(stop.into()),
    })
}

/// Tries to prove that `simulation`, which has reached the limit, is stable.
///
/// On a small pattern a failed thorough attempt costs more than running to the end. So the run first
/// continues a little: a proof at a later time also decides whether it was stable at the limit.
fn prove_at_limit<C: ListCell>(
    mut simulation: Simulation,
    history: &History,
    monitor: &mut StabilityMonitor<C>,
) -> Result<Option<Proof<C>>, Stop> {
    let (context, limit) = (history.context, simulation.time());
    let cells = simulation.list_cells(MemoryShare::Proof)?;
    let mut lookahead = History::new(context);
    let (mut population, mut work) = (cells.len() as u64, 0u64);
    loop {
        let time = next_sample_time(simulation.time());
        work = work.saturating_add(population.saturating_mul(time - simulation.time()));
        if time >= FIRST_THOROUGH_TIME || work > MAX_LOOKAHEAD_WORK {
            break;
        }
        let proof = simulation.jump_to(time).and_then(|()| {
            population = lookahead.record_sample(&simulation);
            monitor.poll(&simulation, &lookahead)
        });
        match proof {
            Ok(Some(proof)) => return Ok((proof.cells_at(limit) == cells).then_some(proof)),
            Ok(None) => {}
            Err(Stop::Memory(_) | Stop::OutOfRange) => break,
            Err(stop) => return Err(stop),
        }
    }
    drop(simulation);
    let limits = StabilityMonitor::<C>::select_final_limits(history);
    monitor.attempt_proof(context, &cells, limit, limits)
}
