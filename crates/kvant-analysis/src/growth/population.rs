//! Tests whether the population grows linearly over a window.
//!
//! The gain in one period can depend on the phase of the output, so it is periodic and not constant.

use super::LinearGrowth;
use crate::window::Window;
use kvant_core::{Engine, Stop};

/// The most periods of a source over which its gain is measured.
const MAX_PERIOD_COUNT: u64 = 64;

/// In this many periods, the gains of a source with common output have repeated.
const CONCLUSIVE_PERIOD_COUNT: u64 = 10;

/// The most generations whose populations are recorded.
const MAX_GENERATION_COUNT: u64 = 1 << 17;

/// The populations at `count + 1` times that are `interval` apart, from the start of `window`.
fn sample_populations(window: &Window, interval: u64, count: u64) -> Result<Vec<i64>, Stop> {
    let mut replay = window.replay()?;
    let sample = |index| {
        replay.jump_to(window.start_time + index * interval)?;
        Ok(replay.cell_count() as i64)
    };
    (0..=count).map(sample).collect()
}

/// Whether `populations[i + lag] - populations[i]` has period `lag`.
fn has_periodic_gain(populations: &[i64], lag: usize) -> bool {
    (populations.windows(2 * lag + 1)).all(|it| it[2 * lag] - it[lag] == it[lag] - it[0])
}

/// The mean gain in `period`, the period of the sources, if it is positive and not accelerating.
pub(super) fn measure_gain(window: &Window, period: u64) -> Result<Option<u64>, Stop> {
    let period_count = (window.duration() / period).min(MAX_PERIOD_COUNT);
    let populations = sample_populations(window, period, period_count)?;
    let lag = (1..=period_count as usize / 2).find(|&lag| has_periodic_gain(&populations, lag));
    let get_mean_gain = |count: usize| (populations[count] - populations[0]) as f64 / count as f64;
    let (start, end) = (populations[0] as f64, window.end.cell_count() as f64);
    let gain = match lag {
        Some(lag) => get_mean_gain(lag),
        // If too few periods fit to show a repetition, the growth must be at most about twofold.
        None if !window.is_last()
            || period_count >= CONCLUSIVE_PERIOD_COUNT
            || end > 2.2 * start =>
        {
            0.0
        }
        None if period_count > 0 => get_mean_gain(period_count as usize),
        None => (end - start) / window.duration() as f64 * period as f64,
    };
    Ok(Some(gain.round() as u64).filter(|&gain| gain > 0))
}

/// Linear growth from the populations alone, over at least four of their periods.
pub(super) fn find_linear_growth(window: &Window) -> Result<Option<LinearGrowth>, Stop> {
    let interval = window.end.rule().background_period();
    let count = window.duration().min(MAX_GENERATION_COUNT) / interval;
    let populations = sample_populations(window, interval, count)?;
    for lag in 1..=count as usize / 4 {
        window.end.context.budget.check()?;
        if has_periodic_gain(&populations, lag) {
            let gain = u64::try_from(populations[lag] - populations[0]).ok();
            return Ok(gain.filter(|&gain| gain > 0).map(|gain| LinearGrowth {
                period: lag as u64 * interval,
                gain,
                shift: None,
            }));
        }
    }
    Ok(None)
}
