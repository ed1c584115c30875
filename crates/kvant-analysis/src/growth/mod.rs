//! Detects guns and puffers. These results are observed over a window of generations, not proved.
//!
//! A [`Window`] in which the population may have grown linearly is replayed:
//!
//! 1. [`escaped`] finds the objects that are undisturbed throughout the window: ash and earlier output.
//! 2. [`sources`] finds the least period and the shift with which all other cells recur. That is the
//!    period of the source, whatever the periods of its output.
//! 3. [`population`] measures the gain in each period, and is the fallback if no source recurs.
//! 4. [`isolate`] separates the sources from the ash, for a soup's census.

mod escaped;
mod isolate;
mod population;
mod sources;

pub(crate) use isolate::{GrowthCensus, IsolatedSource};

use crate::objects::{Cell, ListCell, OrbitCache, Velocity};
use crate::recurrence::{Recurrence, find_common_period};
use crate::window::Window;
use kvant_core::Stop;

/// The population increases by `gain` cells in each `period`, on average over the phases of the output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinearGrowth {
    pub(crate) period: u64,
    pub(crate) gain: u64,
    /// The shift of the sources in `period`, if they were found and all have the same velocity.
    pub(crate) shift: Option<Cell>,
}

/// The linear growth that `window` shows, if any.
pub(crate) fn observe_growth<C: ListCell>(
    window: &Window,
    cache: &mut OrbitCache<C>,
) -> Result<Option<LinearGrowth>, Stop> {
    if !may_grow_linearly(window) {
        return Ok(None);
    }
    let Some(found) = sources::find_sources(window, cache)? else {
        return population::find_linear_growth(window);
    };
    // A collision that is still to come may end the growth.
    let remaining = window.limit - window.start_time;
    if !window.is_last() && found.next_interaction.is_some_and(|it| it < remaining) {
        return Ok(None);
    }
    measure_growth(window, &found.attribution.sources)
}

/// The sources and the ash, if `window` shows linear growth and no collision is still to come.
pub(crate) fn take_growth_census<C: ListCell>(
    window: &Window,
    cache: &mut OrbitCache<C>,
) -> Result<Option<GrowthCensus>, Stop> {
    if may_grow_linearly(window)
        && let Some(found) = sources::find_sources(window, cache)?
        && found.next_interaction.is_none()
        && measure_growth(window, &found.attribution.sources)?.is_some()
    {
        return isolate::isolate_sources(window, &found, cache);
    }
    Ok(None)
}

/// Whether the bounds expanded or the population ended above that of the previous window, but at most
/// tripled. Linear growth at most doubles it, and quadratic growth nearly quadruples it.
fn may_grow_linearly(window: &Window) -> bool {
    let (history, start_time) = (window.history, window.start_time);
    let population = history.last_sample().population;
    let is_record = (history.samples().iter())
        .filter(|sample| (start_time / 2..=start_time).contains(&sample.time))
        .all(|sample| sample.population < population);
    population / 3 <= history.sample_at(start_time).population
        && (is_record || window.has_expanded())
}

/// The combined period and gain of `sources`.
fn measure_growth(window: &Window, sources: &[Recurrence]) -> Result<Option<LinearGrowth>, Stop> {
    let periods = sources.iter().map(|source| source.period);
    let Some(period) = find_common_period(periods) else {
        return Ok(None);
    };
    let velocity = sources[0].velocity();
    let is_comoving = |source: &Recurrence| source.velocity() == velocity;
    let shift = (sources.iter().all(is_comoving)).then(|| velocity.shift_after(period as i64));
    let gain = population::measure_gain(window, period)?;
    Ok(gain.map(|gain| LinearGrowth {
        period,
        gain,
        shift,
    }))
}

impl Recurrence {
    fn velocity(self) -> Velocity {
        Velocity::new(self.shift, self.period as i64)
    }
}
