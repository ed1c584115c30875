//! The cost accounts that select between HashLife and the *tile engine* on the unbounded plane. The tile
//! engine is Plane, or `TableEngine` under a multi-state rule.
//!
//! A run is divided into *rounds* of growing cost, each of which ends with a decision. The tile engine's
//! cost follows from its active tiles. HashLife's cannot be predicted, so it is probed with a budget that
//! depends on the pattern's [`Outlook`]. It stays selected until its `deficit` against the tile engine
//! reaches a fraction of that budget. The next probe then needs [`PROBE_GROWTH_FACTOR`] times the budget,
//! so all failed probes together cost little.

use crate::cost_model::{CostModel, Load, WARM_UP_GENERATIONS};
use crate::outlook::{Outlook, OutlookTracker, RoundSample};
use crate::stream_selector::StreamSelector;
use kvant_core::{Count, EngineKind, Rule};

/// The fraction of the past or the forecast cost that a probe may use.
const PROBE_FRACTION: f64 = 1.0 / 5.0;
const PROBE_GROWTH_FACTOR: f64 = 3.0;
/// A probe fails at this fraction of its budget. On an engineered pattern, where HashLife may gain only
/// late, it gets the whole budget.
const MAX_DEFICIT_FRACTION: f64 = 0.5;
/// The minimum probe budget, as a multiple of the transfer cost.
const MIN_BUDGET_FACTOR: f64 = 2.0;
/// The same for an engineered pattern, whose budget rests on the forecast alone.
const MIN_ENGINEERED_BUDGET_FACTOR: f64 = 4.0;
/// The limit on the forecast in a budget, since the caller may interrupt a very long step.
const MAX_FORECAST_NS: f64 = 1e10;
/// HashLife needs about this many results to fill its cache for a small gun or puffer. A budget includes
/// them, up to `MAX_WARM_UP_FACTOR` times the cost so far.
const WARM_UP_RESULT_COUNT: f64 = 1000.0;
const MAX_WARM_UP_FACTOR: f64 = 4.0;
/// The minimum cost of a natural pattern's first round, within which small jobs finish.
const MIN_FIRST_ROUND_NS: f64 = 100_000.0;
/// A load is measured once HashLife has cost this multiple of the transfer cost.
const MEASUREMENT_FACTOR: f64 = 4.0;
/// The limit on the transfer cost of a load that is measured.
const MAX_MEASUREMENT_NS: f64 = 2e7;

#[derive(Clone, Debug)]
pub(crate) struct EngineSelector {
    pub(crate) tile_engine: EngineKind,
    pub(crate) stream: StreamSelector,
    pub(crate) accounts: Accounts,
}

impl EngineSelector {
    pub(crate) fn new(rule: &Rule, tracker: OutlookTracker) -> Self {
        Self {
            tile_engine: (rule.as_multi_state()).map_or(EngineKind::Plane, |_| EngineKind::Table),
            stream: StreamSelector::new(rule),
            accounts: Accounts {
                tracker,
                ..Accounts::default()
            },
        }
    }

    /// Discards the recorded costs, for a new pattern on the tile engine under the same `rule`.
    pub(crate) fn reset(&mut self, rule: &Rule) {
        let model = self.accounts.model;
        *self = Self::new(rule, OutlookTracker::default());
        // Without a decision, a small job takes no lock for the unit costs.
        if model.result_ns > 0.0 {
            self.accounts.model = model;
            self.accounts.start_first_round(model.plane_load(0.0, 0.0));
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Accounts {
    tracker: OutlookTracker,
    /// The unit costs and the busy threads at the last decision.
    pub(crate) model: CostModel,
    pub(crate) thread_count: f64,
    /// The cost on all engines so far, and its value when the current call began.
    total_cost: f64,
    call_start_cost: f64,
    /// The value of `total_cost` at which the next decision is due.
    decision_cost: f64,
    /// Plane's active tiles after its last batch. `None` until the tile engine has stepped its cells.
    pub(crate) active_tile_count: Option<usize>,
    failed_probe_budget: f64,
    /// Present while HashLife runs.
    probe: Option<Probe>,
    /// The work since the last decision.
    round: Round,
}

#[derive(Clone, Copy, Debug, Default)]
struct Round {
    cost: f64,
    generations: f64,
    call_count: f64,
}

/// A run on HashLife. Each of its rounds ends with a comparison to the tile engine.
#[derive(Clone, Debug)]
struct Probe {
    budget: f64,
    /// The tile engine's load at the start of the round.
    load: Load,
    /// The active fraction of the tiles when it was last observed, and `total_cost` at that time.
    activity: f64,
    activity_cost: f64,
    /// HashLife's cost minus the tile engine's, since that difference was last negative.
    deficit: f64,
}

impl Accounts {
    #[inline]
    pub(crate) fn start_call(&mut self) {
        self.call_start_cost = self.total_cost;
    }

    #[inline]
    pub(crate) fn cost_until_decision(&self) -> f64 {
        self.decision_cost - self.total_cost
    }

    #[inline]
    pub(crate) fn record_tile_batch(&mut self, cost: f64) {
        self.total_cost += cost;
    }

    pub(crate) fn record_hashlife_batch(&mut self, cost: f64, generations: f64) {
        self.total_cost += cost;
        self.round.cost += cost;
        self.round.generations += generations;
        self.round.call_count += 1.0;
    }

    /// Brings the next decision forward, since it was scheduled for other cells.
    #[inline]
    pub(crate) fn record_edit(&mut self) {
        self.tracker.clear_samples();
        self.decision_cost = self
            .decision_cost
            .min(2.0 * self.total_cost + MIN_FIRST_ROUND_NS);
    }

    /// Schedules the next decision after `cost`.
    pub(crate) fn start_round(&mut self, load: Load, cost: f64) {
        self.thread_count = load.thread_count;
        self.decision_cost = self.total_cost + cost;
        self.round = Round::default();
    }

    /// Starts a round after which the tile engine's load is known. Until then all its tiles are active.
    pub(crate) fn start_first_round(&mut self, load: Load) {
        let cost = load.generation_cost * (WARM_UP_GENERATIONS - 1) as f64;
        let min_cost = if self.is_engineered() {
            1.0
        } else {
            MIN_FIRST_ROUND_NS
        };
        self.start_round(load, cost.max(min_cost));
    }

    /// Updates the outlook at the end of a round on the tile engine.
    pub(crate) fn record_tile_round(&mut self, load: Load, generation: &Count, remaining: f64) {
        let sample = RoundSample {
            generation: generation.to_f64(),
            total_cost: self.total_cost,
            load,
            active_tile_count: self.active_tile_count.unwrap_or(0),
        };
        self.tracker.record_round(sample, remaining);
    }

    /// Calls [`OutlookTracker::confirm_engineered`], unless no generation has run.
    pub(crate) fn confirm_outlook(&mut self, count_population: impl FnOnce() -> Count) {
        if self.total_cost > 0.0 {
            self.tracker.confirm_engineered(count_population);
        }
    }

    fn is_engineered(&self) -> bool {
        self.tracker.outlook == Outlook::Engineered
    }

    /// Postpones a decision that lacks the memory to export the cells.
    pub(crate) fn extend_round(&mut self) {
        self.thread_count = self.thread_count.max(1.0);
        self.decision_cost = 2.0 * self.total_cost + self.model.result_ns;
    }

    /// The maximum cost between two decisions. It grows geometrically, so decisions cost little.
    pub(crate) fn max_round_cost(&self, load: Load) -> f64 {
        self.total_cost.max(MEASUREMENT_FACTOR * load.transfer_cost)
    }

    fn compute_probe_budget(&self, load: Load, remaining: f64) -> f64 {
        let forecast = load.generation_cost * remaining;
        // Past calls predict future ones.
        let max_budget = PROBE_FRACTION * (forecast + self.call_start_cost);
        let warm_up_cost =
            (WARM_UP_RESULT_COUNT * self.model.result_ns).min(MAX_WARM_UP_FACTOR * self.total_cost);
        match self.tracker.outlook {
            Outlook::Transient => warm_up_cost
                .max(PROBE_FRACTION * self.total_cost)
                .min(max_budget),
            Outlook::Steady => warm_up_cost.max(self.total_cost).min(max_budget),
            Outlook::Exploding {
                forecast: with_growth,
            } => {
                PROBE_FRACTION * forecast.max(with_growth).min(MAX_FORECAST_NS)
                    + self.call_start_cost
            }
            Outlook::Engineered => {
                PROBE_FRACTION * (forecast.min(MAX_FORECAST_NS) + self.total_cost)
            }
        }
    }

    fn min_probe_budget(&self, load: Load) -> f64 {
        let factor = match self.is_engineered() {
            true => MIN_ENGINEERED_BUDGET_FACTOR,
            false => MIN_BUDGET_FACTOR,
        };
        (factor * load.transfer_cost).max(PROBE_GROWTH_FACTOR * self.failed_probe_budget)
    }

    /// Whether `remaining` generations on the tile engine justify a probe now.
    pub(crate) fn is_probe_due(&self, load: Load, remaining: f64) -> bool {
        load.generation_cost > 0.0
            && self.compute_probe_budget(load, remaining) >= self.min_probe_budget(load)
    }

    /// The cost after which a probe may become due. If only the forecast prevents one, it is infinite.
    pub(crate) fn cost_until_probe(&self, load: Load) -> f64 {
        let cost = self.min_probe_budget(load) / PROBE_FRACTION - self.total_cost;
        match cost > 0.0 {
            // The margin allows for some growth of the pattern.
            true => cost + self.total_cost / 4.0,
            false => f64::INFINITY,
        }
    }

    /// Starts the first round on HashLife. `activity` is relative to [`CostModel::estimate_load`].
    pub(crate) fn start_probe(&mut self, load: Load, activity: f64, remaining: f64) {
        let budget = (self.compute_probe_budget(load, remaining)).max(load.transfer_cost);
        self.probe = Some(Probe {
            budget,
            load,
            activity,
            activity_cost: self.total_cost,
            deficit: 0.0,
        });
        self.start_round(load, budget.min(self.max_round_cost(load)));
    }

    /// Records that the cells are on the tile engine, so any probe has failed.
    pub(crate) fn end_probe(&mut self) {
        if let Some(probe) = self.probe.take() {
            self.failed_probe_budget = probe.budget;
            self.tracker.clear_samples();
            self.active_tile_count = None;
        }
    }

    /// The load of the pattern that HashLife holds. It calls `measure` if that adds little to the cost.
    pub(crate) fn refine_load(
        &mut self,
        upper_bound: Load,
        measure: impl FnOnce() -> Option<Load>,
    ) -> Load {
        let Some(probe) = &mut self.probe else {
            return upper_bound;
        };
        let max_cost = (self.total_cost - probe.activity_cost) / MEASUREMENT_FACTOR;
        if upper_bound.transfer_cost <= max_cost.min(MAX_MEASUREMENT_NS)
            && let Some(load) = measure()
        {
            probe.activity = load.activity_relative_to(upper_bound);
            probe.activity_cost = self.total_cost;
            return load;
        }
        upper_bound.with_activity(probe.activity)
    }

    /// Ends a round on HashLife and starts the next. Returns whether HashLife should stay selected.
    pub(crate) fn finish_round(&mut self, load: Load, remaining: f64) -> bool {
        let budget = (self.compute_probe_budget(load, remaining)).max(load.transfer_cost);
        let (max_round_cost, round) = (self.max_round_cost(load), self.round);
        let Some(probe) = &mut self.probe else {
            self.start_probe(load, 1.0, remaining);
            return true;
        };
        let tile_cost = |load: Load| load.step_cost(round.generations, round.call_count);
        let surplus = (tile_cost(probe.load) + tile_cost(load)) / 2.0 - round.cost;
        probe.deficit = (probe.deficit - surplus).max(0.0);
        (probe.budget, probe.load) = (budget.max(probe.budget), load);
        let deficit = probe.deficit;
        let max_deficit = budget
            * if self.is_engineered() {
                1.0
            } else {
                MAX_DEFICIT_FRACTION
            };
        let round_cost = (2.0 * max_deficit - deficit)
            .max(surplus)
            .min(max_round_cost);
        self.start_round(load, round_cost);
        // Without active tiles, the tile engine finishes any step at once.
        deficit < max_deficit && load.generation_cost > 0.0
    }
}
