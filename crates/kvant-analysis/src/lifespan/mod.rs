//! When a pattern stabilises, and into which objects.

mod bounded;
mod fate;
mod history;
mod proof;
mod stability;
mod unbounded;

pub(crate) use bounded::Cycle;
pub use fate::{Cutoff, Fate, Growth, Outcome};
pub(crate) use history::History;
pub(crate) use proof::Proof;
pub(crate) use stability::{SAMPLE_INTERVAL, StabilityMonitor, next_sample_time};

use crate::context::Context;
use crate::growth::{GrowthCensus, take_growth_census};
use crate::objects::{ListCell, OrbitCache, dispatch_cell_type};
use crate::simulation::Simulation;
use crate::window::WindowSchedule;
use crate::{AnalysisError, Analyzer};
use kvant_core::Pattern;
use std::ops::ControlFlow;

const DEFAULT_LIMIT: u64 = 1_000_000;

/// Runs a pattern until it is proved stable, and returns the first stable generation and the census.
///
/// A pattern is *stable* from the first generation at which it is, and stays for ever, a union of
/// still lifes, oscillators and spaceships that each evolve as they would in isolation. A periodic
/// population is not enough: two gliders that will collide in a million generations are not stable.
///
/// On a bounded board or a strip it finds when the whole pattern enters a [cycle](Outcome::Cycle).
///
/// After 1,000,000 generations the fate is [undecided](Outcome::Undecided). [`Analyzer`] sets other
/// limits.
///
/// ```
/// # use kvant_analysis::lifespan;
/// let fate = lifespan(&kvant_patterns::get("r-pentomino")?)?;
/// assert!(fate.is_stable());
/// assert_eq!(fate.generation(), 1103);
/// assert_eq!(fate.population(), 116);
/// assert_eq!(
///     fate.census().to_string(),
///     "8 block, 6 glider, 4 beehive, 4 blinker, 1 boat, 1 loaf, 1 ship"
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the pattern is invalid under its rule, or too large to load.
pub fn lifespan(pattern: &Pattern) -> Result<Fate, AnalysisError> {
    Analyzer::new().lifespan(pattern)
}

/// The result of [`Analyzer::find_ending`].
#[derive(Debug)]
pub(crate) enum Ending {
    Fate(Fate),
    Growth(GrowthCensus),
}

impl Analyzer {
    /// Like [`lifespan`], within these limits. If the budget or the memory cap interrupts the run, the
    /// fate is undecided and has a [`stop`](Fate::stop).
    pub fn lifespan(&self, pattern: &Pattern) -> Result<Fate, AnalysisError> {
        let limit = self.limit_or(DEFAULT_LIMIT)?;
        find_fate(&Context::new(self, pattern)?, limit)
    }

    /// Like [`lifespan`](Self::lifespan), but ends as soon as the pattern is observed to be guns or
    /// puffers and settled ash.
    pub(crate) fn find_ending(&self, pattern: &Pattern) -> Result<Ending, AnalysisError> {
        let limit = self.limit_or(DEFAULT_LIMIT)?;
        let context = Context::new(self, pattern)?;
        let windows = Some(WindowSchedule::new(limit));
        dispatch_cell_type!(context.pattern.rule(), C => run::<C>(&context, limit, windows))
    }
}

fn find_fate(context: &Context, limit: u64) -> Result<Fate, AnalysisError> {
    match dispatch_cell_type!(context.pattern.rule(), C => run::<C>(context, limit, None))? {
        Ending::Fate(fate) => Ok(fate),
        Ending::Growth(_) => unreachable!("growth is observed only in windows"),
    }
}

/// Growth is observed in `windows`, if there are any.
fn run<C: ListCell>(
    context: &Context,
    limit: u64,
    mut windows: Option<WindowSchedule>,
) -> Result<Ending, AnalysisError> {
    let mut history = History::new(context);
    let mut simulation = match Simulation::start(context)? {
        Ok(simulation) => simulation,
        Err(stop) => return Ok(Ending::Fate(history.build_undecided_fate(stop.into()))),
    };
    if !context.has_objects() {
        let cycle = bounded::find_cycle(&mut simulation, &mut history, limit);
        history.record_sample(&simulation);
        drop(simulation);
        let fate = cycle.and_then(|cycle| Ok(cycle.into_fate(&mut history)?));
        let fate = fate.unwrap_or_else(|cutoff| history.build_undecided_fate(cutoff));
        return Ok(Ending::Fate(fate));
    }
    let observe = |simulation: &Simulation, history: &History, cache: &mut OrbitCache<C>| {
        let window = windows.as_mut().and_then(|it| it.poll(simulation, history));
        window.map_or(Ok(None), |window| take_growth_census(&window, cache))
    };
    let flow = unbounded::find_fate(simulation, &mut history, limit, observe);
    Ok(match flow {
        ControlFlow::Continue(fate) => Ending::Fate(fate),
        ControlFlow::Break(census) => Ending::Growth(census),
    })
}
