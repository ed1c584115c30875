//! Classifies a pattern as a whole.

mod identity;
mod search;
mod speed;

pub use identity::{Identity, Kind};
pub use speed::Speed;

use crate::apgcode::Canonicalizer;
use crate::context::{Context, MemoryShare, to_stop};
use crate::objects::{ListCell, SearchLimits, dispatch_cell_type};
use crate::recurrence::{Recurrence, Target, Translation, find_least_period};
use crate::simulation::Simulation;
use crate::{AnalysisError, Analyzer, Apgcode, Cutoff};
use kvant_core::{Pattern, Stop};

const DEFAULT_LIMIT: u64 = 1 << 15;

/// A pattern with at most this many cells is first traced without an engine.
const MAX_SMALL_POPULATION: u64 = 256;

/// Determines whether a pattern, as a whole, is a still life, an oscillator, a spaceship, a gun or a
/// puffer. It stops as soon as the pattern has [settled](Identity::fate) into something else.
///
/// After 32,768 generations the kind is [unknown](Kind::Unknown). [`Analyzer`] sets other limits.
///
/// ```
/// # use kvant_analysis::{Kind, identify};
/// let glider = identify(&kvant_io::parse("bo$2bo$3o!")?)?;
/// assert_eq!(glider.kind(), Kind::Spaceship);
/// assert_eq!((glider.period(), glider.displacement()), (Some(4), Some((1, 1))));
/// assert_eq!(glider.speed().unwrap().to_string(), "c/4 diagonal");
/// assert_eq!(glider.apgcode().unwrap(), "xq4_153");
/// assert_eq!(glider.name(), Some("glider"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the pattern is invalid under its rule, or too large to load.
pub fn identify(pattern: &Pattern) -> Result<Identity, AnalysisError> {
    Analyzer::new().identify(pattern)
}

impl Analyzer {
    /// The maximum population times period for which an apgcode and statistics are computed. Both read
    /// every cell of every phase, which costs far more than proving the period.
    pub const MAX_CELL_GENERATIONS: u64 = 1 << 22;

    /// Like [`identify`], within these limits.
    pub fn identify(&self, pattern: &Pattern) -> Result<Identity, AnalysisError> {
        let limit = self.limit_or(DEFAULT_LIMIT)?;
        let context = Context::new(self, pattern)?;
        if context.pattern.is_empty() {
            return Ok(Identity::from_kind(Kind::Empty));
        }
        dispatch_cell_type!(context.pattern.rule(), C => {
            match trace_small_pattern::<C>(&context, limit) {
                Ok(Some(identity)) => Ok(identity),
                // The search reports an interruption itself.
                Ok(None) | Err(_) => search::search::<C>(&context, limit),
            }
        })
    }

    /// Verifies that `pattern` recurs after `period` generations, and reduces that to the least period.
    ///
    /// It runs on the fastest engine and skips the search, so it suits patterns of any size and
    /// period. The limits on generations and population do not apply. If the pattern does not recur,
    /// the kind is unknown with [`Cutoff::WrongPeriod`].
    ///
    /// ```
    /// # use kvant_analysis::Analyzer;
    /// let glider = kvant_patterns::get("glider")?;
    /// assert_eq!(Analyzer::new().identify_with_period(&glider, 1000)?.period(), Some(4));
    /// assert_eq!(Analyzer::new().identify_with_period(&glider, 1002)?.period(), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`identify`], and unless `period` is from 1 to [`MAX_LIMIT`](Self::MAX_LIMIT).
    pub fn identify_with_period(
        &self,
        pattern: &Pattern,
        period: u64,
    ) -> Result<Identity, AnalysisError> {
        if !(1..=Self::MAX_LIMIT).contains(&period) {
            return Err(AnalysisError::Period(period));
        }
        let context = &Context::new(self, pattern)?;
        let pattern = &context.pattern;
        if pattern.is_empty() {
            return Ok(Identity::from_kind(Kind::Empty));
        }
        let mut simulation = Simulation::start_for_jumps(context)?;
        let mut target = Target::new(pattern.clone(), Translation::Allowed);
        let (interval, mut least) = (pattern.rule().background_period(), None);
        let result = find_least_period(period, interval, &context.budget, &mut least, |time| {
            let simulation = simulation.as_mut().map_err(|stop| *stop)?;
            if time < simulation.time() {
                simulation.rewind()?;
            }
            simulation.jump_to(time)?;
            target.find_shift(simulation)
        });
        let generation = pattern.generation() + simulation.map_or(0, |it| it.time());
        Ok(
            match (least, result.map_err(|it| context.restate_stop(it))) {
                (Some(recurrence), Ok(())) => describe_recurrence(context, recurrence),
                (Some(recurrence), Err(stop)) => {
                    Identity::from_recurrence(recurrence).with_stop(stop)
                }
                (None, Ok(())) => Identity::from_cutoff(Cutoff::WrongPeriod(period), generation),
                (None, Err(stop)) => Identity::from_cutoff(stop.into(), generation),
            },
        )
    }
}

/// Identifies a small object with a short period, for which building an engine would dominate.
fn trace_small_pattern<C: ListCell>(
    context: &Context,
    limit: u64,
) -> Result<Option<Identity>, Stop> {
    let pattern = &context.pattern;
    let is_small = pattern.population() <= MAX_SMALL_POPULATION;
    if !(is_small && context.has_objects() && pattern.rule().is_life_like()) {
        return Ok(None);
    }
    let quick = SearchLimits::quick(MAX_SMALL_POPULATION);
    let limits = SearchLimits {
        max_period: limit.min(quick.max_period as u64) as usize,
        max_growth: 32,
        ..quick
    };
    let (cells, is_odd) = (
        C::list(pattern).map_err(to_stop)?,
        pattern.generation().is_odd(),
    );
    let mut cache = context.build_orbit_cache();
    cache.set_capacity(0);
    let Some(placed) = cache.try_find_orbit(&cells, is_odd, limits)? else {
        return Ok(None);
    };
    let (period, shift) = (placed.orbit.period() as u64, placed.orbit.shift);
    let identity = Identity::from_recurrence(Recurrence { period, shift });
    Ok(Some(match cache.build_apgcode(&placed.orbit) {
        Ok(apgcode) => identity.with_apgcode(apgcode),
        Err(stop) => identity.with_stop(stop),
    }))
}

/// The identity of a pattern that recurs, with its apgcode if that is within the limits.
fn describe_recurrence(context: &Context, recurrence: Recurrence) -> Identity {
    let (identity, pattern) = (Identity::from_recurrence(recurrence), &context.pattern);
    if !context.has_objects()
        || pattern.population() > Apgcode::MAX_POPULATION
        || pattern.population() * recurrence.period > Analyzer::MAX_CELL_GENERATIONS
    {
        return identity;
    }
    match dispatch_cell_type!(pattern.rule(), C => build_apgcode::<C>(context, recurrence)) {
        Ok(apgcode) => identity.with_apgcode(apgcode),
        Err(stop) => identity.with_stop(context.restate_stop(stop)),
    }
}

fn build_apgcode<C: ListCell>(context: &Context, recurrence: Recurrence) -> Result<Apgcode, Stop> {
    let rule = context.pattern.rule();
    let mut simulation = Simulation::resume(context, &context.pattern, MemoryShare::Engine)?;
    let mut canonicalizer = Canonicalizer::new(rule);
    for time in 0..recurrence.period {
        simulation.step_to(time)?;
        if !(rule.is_strobing() && simulation.is_odd()) {
            canonicalizer.add_phase(&simulation.list_cells::<C>(MemoryShare::Proof)?);
        }
    }
    Ok(canonicalizer.build_apgcode(recurrence.period, recurrence.shift))
}
