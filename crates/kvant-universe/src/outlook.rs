//! Predicting whether a pattern's activity will last, which decides how much a HashLife probe may cost.

use crate::cost_model::Load;
use kvant_core::Count;

/// A pattern is not engineered if its first round leaves less than this fraction of its population.
const MIN_ENGINEERED_SURVIVAL: f64 = 0.8;
/// A pattern is exploding if, in one round, a generation cost more than this and its size grew by the factor.
const MIN_EXPLOSION_GENERATION_NS: f64 = 1500.0;
const EXPLOSION_GROWTH_FACTOR: f64 = 1.4;
/// A pattern is steady once this many rounds have not changed its number of active tiles.
const MIN_STEADY_ROUND_COUNT: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Outlook {
    /// Chaos, which usually ends long before a long step does.
    #[default]
    Transient,
    /// Only oscillators or puffers remain.
    Steady,
    /// `forecast` is the cost of the rest of the step, if the growth continues.
    Exploding { forecast: f64 },
    /// A machine, which stays active.
    Engineered,
}

/// The state at the end of a round on the tile engine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundSample {
    pub(crate) generation: f64,
    pub(crate) total_cost: f64,
    pub(crate) load: Load,
    pub(crate) active_tile_count: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct OutlookTracker {
    pub(crate) outlook: Outlook,
    /// Present until [`Outlook::Engineered`] is confirmed.
    initial_population: Option<f64>,
    last_sample: Option<RoundSample>,
    steady_round_count: u32,
}

impl OutlookTracker {
    /// For a pattern that looks engineered.
    pub(crate) fn engineered(population: &Count) -> Self {
        Self {
            outlook: Outlook::Engineered,
            initial_population: Some(population.to_f64()),
            ..Self::default()
        }
    }

    /// Checks once, after some generations, that a pattern which looked engineered is not a sparse soup.
    pub(crate) fn confirm_engineered(&mut self, count_population: impl FnOnce() -> Count) {
        if let Some(initial_population) = self.initial_population.take()
            && count_population().to_f64() < MIN_ENGINEERED_SURVIVAL * initial_population
        {
            self.outlook = Outlook::Transient;
        }
    }

    /// Updates the outlook from the change since the last sample, with `remaining` generations to run.
    pub(crate) fn record_round(&mut self, sample: RoundSample, remaining: f64) {
        let last = self.last_sample.replace(sample);
        let Some(last) = last.filter(|_| self.outlook != Outlook::Engineered) else {
            return;
        };
        self.steady_round_count = match sample.active_tile_count == last.active_tile_count {
            true => self.steady_round_count + 1,
            false => 0,
        };
        let elapsed = (sample.generation - last.generation).max(1.0);
        let (size, last_size) = (sample.load.transfer_cost, last.load.transfer_cost);
        self.outlook = if size > EXPLOSION_GROWTH_FACTOR * last_size
            && sample.total_cost - last.total_cost > MIN_EXPLOSION_GENERATION_NS * elapsed
        {
            let growth = (1.0 - last_size / size) * remaining / elapsed;
            let step_cost = sample.load.generation_cost * remaining * (1.0 + growth / 2.0);
            // Creating a tile costs about as much as transferring it.
            let forecast = step_cost + size * growth;
            Outlook::Exploding { forecast }
        } else if self.steady_round_count >= MIN_STEADY_ROUND_COUNT {
            Outlook::Steady
        } else {
            Outlook::Transient
        };
    }

    /// Discards the samples, after an edit or a run on HashLife.
    #[inline]
    pub(crate) fn clear_samples(&mut self) {
        (self.last_sample, self.steady_round_count) = (None, 0);
        if self.outlook != Outlook::Engineered {
            self.outlook = Outlook::Transient;
        }
    }
}
