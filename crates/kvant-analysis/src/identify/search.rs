//! Runs a pattern until it recurs, settles into something else, or is observed to grow linearly.

use super::{Identity, describe_recurrence};
use crate::context::Context;
use crate::growth::{LinearGrowth, observe_growth};
use crate::lifespan::{Cycle, History, Proof, StabilityMonitor, next_sample_time};
use crate::objects::{ListCell, OrbitCache, PlacedOrbit};
use crate::recurrence::{
    Recurrence, RecurrenceSearch, Target, Translation, find_common_period, find_least_period,
};
use crate::simulation::Simulation;
use crate::window::{Window, WindowSchedule};
use crate::{AnalysisError, Cutoff};
use kvant_core::{Engine, Stop};

/// The first conclusive event of a run.
enum Finding<C> {
    Recurrence(Recurrence),
    Growth(LinearGrowth),
    Stability(Proof<C>),
    /// The pattern entered a cycle that does not contain its initial state.
    Cycle(Cycle),
}

pub(super) fn search<C: ListCell>(
    context: &Context,
    limit: u64,
) -> Result<Identity, AnalysisError> {
    let pattern = &context.pattern;
    let mut history = History::new(context);
    let mut stability = StabilityMonitor::<C>::new(context);
    let finding = Simulation::start(context)?
        .map_err(Cutoff::from)
        .and_then(|mut simulation| {
            let finding = run(&mut simulation, &mut history, &mut stability, limit);
            if finding.is_err() {
                history.record_sample(&simulation);
            }
            finding
        });
    let generation = pattern.generation() + history.last_sample().time;
    let identity = match finding {
        Ok(Finding::Recurrence(recurrence)) => {
            drop((history, stability));
            Ok(describe_recurrence(context, recurrence))
        }
        Ok(Finding::Growth(growth)) => Ok(Identity::from_growth(growth)),
        Ok(Finding::Stability(proof)) => {
            describe_stable(proof, &mut history, &mut stability.cache).map_err(Cutoff::from)
        }
        Ok(Finding::Cycle(cycle)) => (cycle.into_fate(&mut history))
            .map(|fate| Identity::from_fate(pattern, fate))
            .map_err(Cutoff::from),
        Err(cutoff) => Err(cutoff),
    };
    Ok(identity.unwrap_or_else(|it| Identity::from_cutoff(context.restate_cutoff(it), generation)))
}

fn run<'a, C: ListCell>(
    simulation: &mut Simulation<'a>,
    history: &mut History<'a>,
    stability: &mut StabilityMonitor<C>,
    limit: u64,
) -> Result<Finding<C>, Cutoff> {
    let context = history.context;
    let target = Target::new(context.pattern.clone(), Translation::Allowed);
    let mut recurrence = RecurrenceSearch::new(target, 0, limit);
    let mut windows = WindowSchedule::new(limit);
    while simulation.time() < limit {
        history.save_checkpoint(simulation);
        let time = limit.min(next_sample_time(simulation.time()));
        if let Some(recurrence) = recurrence.advance_to(simulation, time)? {
            return Ok(Finding::Recurrence(recurrence));
        }
        context.check_population(history.record_sample(simulation))?;
        if context.has_objects()
            && let Some(proof) = stability.poll_if_affordable(simulation, history)?
        {
            return Ok(Finding::Stability(proof));
        }
        if history.last_sample().population == 0 {
            let period = context.pattern.rule().background_period();
            return Ok(Finding::Cycle(Cycle { time, period }));
        }
        let Some(window) = windows.poll(simulation, history) else {
            continue;
        };
        if let Some(cycle) = find_cycle(&window)? {
            return Ok(Finding::Cycle(cycle));
        }
        if context.has_objects()
            && let Some(growth) = observe_growth(&window, &mut stability.cache)?
        {
            return Ok(Finding::Growth(growth));
        }
    }
    stability.check_complete()?;
    Err(Cutoff::Limit(limit))
}

/// Searches `window` for a recurrence of its first state at the same position.
fn find_cycle(window: &Window) -> Result<Option<Cycle>, Stop> {
    if window.end.rule().topology().area().is_none() && window.has_expanded() {
        return Ok(None);
    }
    let time = window.start_time;
    let target = Target::new(window.start_cells()?.clone(), Translation::Forbidden);
    let found = RecurrenceSearch::new(target, time, window.duration())
        .advance_to(&mut window.replay()?, window.end.time())?;
    Ok(found.map(|Recurrence { period, .. }| Cycle { time, period }))
}

/// The identity of a pattern that was proved stable before it recurred.
fn describe_stable<C: ListCell>(
    proof: Proof<C>,
    history: &mut History,
    cache: &mut OrbitCache<C>,
) -> Result<Identity, Stop> {
    let (context, orbits) = (history.context, &proof.orbits);
    let fate = proof.build_fate(cache, history)?;
    // Objects with one velocity recur together, possibly long after the limit.
    let mut least = None;
    if fate.generation() == *context.pattern.generation()
        && orbits
            .iter()
            .all(|it| it.velocity() == orbits[0].velocity())
        && let Some(period) = find_common_period(orbits.iter().map(|it| it.orbit.period() as u64))
    {
        let initial = PlacedOrbit::union(orbits, 0);
        let interval = context.pattern.rule().background_period();
        find_least_period(period, interval, &context.budget, &mut least, |time| {
            context.budget.check()?;
            let cells = PlacedOrbit::union(orbits, time as i64);
            let shift = cells[0].position() - initial[0].position();
            Ok((initial.iter().map(|&cell| cell + shift).eq(cells)).then_some(shift))
        })?;
    }
    drop(proof);
    Ok(match least {
        Some(recurrence) => describe_recurrence(context, recurrence),
        None => Identity::from_fate(&context.pattern, fate),
    })
}
