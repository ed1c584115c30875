//! Selecting between HashLife and StreamLife.
//!
//! Neither cost is predictable. So from time to time the engine that is not selected runs a copy of the
//! cells, with a small fraction of the cost spent so far. It takes over if its last step costs much
//! less per generation. A probe that fails leaves the selected engine and its cache untouched.

use crate::any_engine::AnyEngine;
use crate::engine_slot::{EngineSlot, is_interruption};
use kvant_core::quadtree::LEAF_LEVEL;
use kvant_core::{Budget, Count, EngineKind, Pattern, Result};
use kvant_hashlife::StreamLife;

/// The cost of one of StreamLife's results. One of HashLife's costs 1.
const STREAM_RESULT_COST: f64 = 1.4;
/// The fraction of the total cost so far that a probe may use.
const PROBE_FRACTION: f64 = 1.0 / 16.0;
/// The total cost at the first probe.
const FIRST_PROBE_TOTAL_COST: f64 = 2e6;
/// The total cost grows by this factor between probes, so all of them together add 3% to 12%.
const PROBE_INTERVAL_FACTOR: f64 = 4.0;
/// The size of a probe's first step.
const FIRST_STEP_GENERATIONS: u64 = 64;
/// A probe needs this much for each distinct node of the pattern, to fill its cache.
const MIN_PROBE_COST_PER_NODE: f64 = 64.0;
/// The factor by which the other engine must be cheaper.
const MIN_SPEEDUP: f64 = 1.5;

/// The cost of one result of `kind`, relative to one of HashLife's.
pub(crate) fn relative_result_cost(kind: EngineKind) -> f64 {
    match kind {
        EngineKind::StreamLife => STREAM_RESULT_COST,
        _ => 1.0,
    }
}

#[derive(Clone, Debug)]
pub(crate) struct StreamSelector {
    total_cost: f64,
    /// The value of `total_cost` at which the next probe is due.
    next_probe_cost: f64,
    /// The cost and the generations since the last probe.
    recent_cost: f64,
    recent_generations: f64,
}

impl StreamSelector {
    pub(crate) fn new(rule: &kvant_core::Rule) -> Self {
        Self {
            total_cost: 0.0,
            next_probe_cost: match StreamLife::supports_rule(rule) {
                true => FIRST_PROBE_TOTAL_COST,
                false => f64::INFINITY,
            },
            recent_cost: 0.0,
            recent_generations: 0.0,
        }
    }

    /// The cost that the selected engine may spend before the next probe. It is 0 if one is due.
    pub(crate) fn cost_until_probe(&self) -> f64 {
        (self.next_probe_cost - self.total_cost).max(0.0)
    }

    pub(crate) fn record_run(&mut self, cost: f64, generations: f64) {
        self.total_cost += cost;
        self.recent_cost += cost;
        self.recent_generations += generations;
    }

    /// Probes the other engine, and moves the cells to it if it is cheaper.
    pub(crate) fn run_probe(
        &mut self,
        slot: &mut EngineSlot,
        remaining: &Count,
        budget: &Budget,
    ) -> Result<()> {
        let cost_per_generation = self.recent_cost / self.recent_generations.max(1.0);
        let probe_cost = PROBE_FRACTION * self.total_cost;
        // The probe is recorded first, so that a series of short budgets does not repeat it forever.
        self.next_probe_cost = PROBE_INTERVAL_FACTOR * self.total_cost;
        let recent = (self.recent_cost, self.recent_generations);
        (self.recent_cost, self.recent_generations) = (0.0, 0.0);
        // A switch discards the cache, which a short remainder does not repay.
        if cost_per_generation * remaining.to_f64() < self.total_cost / 2.0 {
            return Ok(());
        }
        let Some(pattern) = slot.export(slot.free_bytes(), budget)? else {
            return Ok(());
        };
        let min_probe_cost = MIN_PROBE_COST_PER_NODE * count_nodes(&pattern) as f64;
        if probe_cost < min_probe_cost {
            self.next_probe_cost = min_probe_cost / PROBE_FRACTION + 1.0;
            (self.recent_cost, self.recent_generations) = recent;
            return Ok(());
        }
        let other = match slot.engine.kind() {
            EngineKind::HashLife => EngineKind::StreamLife,
            _ => EngineKind::HashLife,
        };
        match measure_cost_per_generation(slot, &pattern, other, (remaining, probe_cost), budget) {
            Ok(other_cost) if MIN_SPEEDUP * other_cost < cost_per_generation => {
                slot.replace(pattern, other, budget).map(drop)
            }
            Err(kvant_core::Error::Stopped { reason, .. }) if is_interruption(&reason.at(0)) => {
                Err(reason.at(slot.generation()))
            }
            _ => Ok(()),
        }
    }
}

fn count_nodes(pattern: &Pattern) -> usize {
    let tree = pattern.quadtree().0;
    (LEAF_LEVEL..=tree.level())
        .map(|level| tree.node_count(level))
        .sum()
}

/// Runs `pattern` on a new engine of `kind`, in the memory that `slot` leaves free, for at most
/// `generations` and about `max_cost`. Returns the cost of a generation in the last step.
///
/// The steps double in size. One long step would be aborted, and its work would show in no generations.
fn measure_cost_per_generation(
    slot: &EngineSlot,
    pattern: &Pattern,
    kind: EngineKind,
    (generations, max_cost): (&Count, f64),
    budget: &Budget,
) -> Result<f64> {
    // The caller's progress callback must not see this run's generations.
    let budget = &budget.clone().with_progress(|_| {});
    let mut engine = AnyEngine::build(pattern, kind, slot.options_beside(pattern), budget)?;
    let Some(engine) = engine.as_memoizing_mut() else {
        return Ok(f64::INFINITY);
    };
    let result_cost = relative_result_cost(kind);
    let max_work = (max_cost / result_cost) as u64;
    let (mut step_size, mut elapsed) = (Count::from(FIRST_STEP_GENERATIONS), Count::ZERO);
    loop {
        let work = engine.advance_with_work_limit(&step_size, budget, max_work)?;
        let total = engine
            .generation()
            .checked_sub(pattern.generation())
            .unwrap_or_default();
        let stepped = total.checked_sub(elapsed).unwrap_or_default();
        if engine.total_work() >= max_work || total >= *generations {
            return Ok(work as f64 * result_cost / stepped.to_f64());
        }
        (step_size, elapsed) = (total.clone(), total);
    }
}
