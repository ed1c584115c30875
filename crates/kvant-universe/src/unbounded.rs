//! Stepping on the unbounded plane, in batches on the engine that [`EngineSelector`] selects.
//! StreamLife may take the role of HashLife, and a padded Grid that of Plane.

use crate::any_engine::AnyEngine;
use crate::cost_model::{CostModel, Load, WARM_UP_GENERATIONS};
use crate::engine_slot::EngineSlot;
use crate::padded_grid;
use crate::selector::{Accounts, EngineSelector};
use crate::stream_selector::relative_result_cost;
use kvant_core::{Budget, Count, Engine, EngineKind, MemoryCap, Pattern, Result};
use kvant_life::{Plane, PlaneWork};
use kvant_table::TableEngine;

/// The overhead of one call on HashLife, in results: a fully cached step still descends the tree.
const CALL_OVERHEAD_RESULTS: f64 = 4.0;

/// `TableEngine` has no work limit, so its cost is estimated again after this many generations.
const MAX_TABLE_BATCH_GENERATIONS: f64 = 64.0;

/// Plane needs at least this much memory for each leaf of a pattern.
const MIN_PLANE_BYTES_PER_LEAF: u64 = 256;

/// Advances by `generations`, to generation `end`.
pub(crate) fn advance_to(
    slot: &mut EngineSlot,
    selector: &mut EngineSelector,
    generations: &Count,
    end: &Count,
    budget: &Budget,
) -> Result<()> {
    selector.accounts.start_call();
    let mut remaining = generations.clone();
    while remaining != 0 {
        if slot.engine.is_settled() {
            return slot.engine.as_dyn_mut().advance(&remaining, budget);
        }
        let accounts = &mut selector.accounts;
        let is_decision_due = accounts.cost_until_decision() <= 0.0;
        if is_decision_due {
            accounts.model = CostModel::new(slot.engine.as_dyn().rule(), slot.options);
        }
        match &mut slot.engine {
            AnyEngine::Plane(_) | AnyEngine::Table(_) if is_decision_due => {
                finish_tile_round(slot, accounts, end, budget)?;
            }
            AnyEngine::Plane(plane) => run_plane_batch(plane, accounts, &remaining, budget)?,
            AnyEngine::Table(engine) => run_table_batch(engine, accounts, &remaining, budget)?,
            _ if is_decision_due => finish_hashlife_round(slot, selector, &remaining, budget)?,
            _ if selector.stream.cost_until_probe() == 0.0 => {
                selector.stream.run_probe(slot, &remaining, budget)?;
            }
            _ => run_memoizing_batch(slot, selector, &remaining, budget)?,
        }
        remaining = slot.generations_until(end);
    }
    Ok(())
}

#[inline]
fn run_plane_batch(
    plane: &mut Plane,
    accounts: &mut Accounts,
    remaining: &Count,
    budget: &Budget,
) -> Result<()> {
    let generations = remaining.to_u64().unwrap_or(u64::MAX) as f64;
    let visit_cost = accounts.model.visit_cost(generations) / accounts.thread_count;
    let mut work = PlaneWork::with_limit((accounts.cost_until_decision() / visit_cost) as u64);
    let outcome = plane.advance_with_work_limit(remaining, budget, &mut work);
    accounts.record_tile_batch(work.visit_count as f64 * visit_cost);
    accounts.active_tile_count = Some(work.active_tile_count);
    outcome
}

fn run_table_batch(
    engine: &mut TableEngine,
    accounts: &mut Accounts,
    remaining: &Count,
    budget: &Budget,
) -> Result<()> {
    let max_generations = match accounts
        .active_tile_count
        .replace(engine.active_tile_count())
    {
        None => WARM_UP_GENERATIONS as f64,
        Some(_) => accounts.cost_until_decision() / Load::from_table_engine(engine).generation_cost,
    };
    let generations = (max_generations.clamp(1.0, MAX_TABLE_BATCH_GENERATIONS) as u64)
        .min(remaining.to_u64().unwrap_or(u64::MAX));
    let outcome = engine.advance(&generations.into(), budget);
    let cost = Load::from_table_engine(engine).step_cost(generations as f64, 1.0);
    accounts.record_tile_batch(cost);
    outcome
}

/// Steps HashLife or StreamLife until the next decision.
fn run_memoizing_batch(
    slot: &mut EngineSlot,
    EngineSelector {
        accounts, stream, ..
    }: &mut EngineSelector,
    remaining: &Count,
    budget: &Budget,
) -> Result<()> {
    let (start, relative_cost) = (slot.generation(), relative_result_cost(slot.engine.kind()));
    let Some(engine) = slot.engine.as_memoizing_mut() else {
        return slot.engine.as_dyn_mut().advance(remaining, budget);
    };
    let result_ns = accounts.model.result_ns / accounts.thread_count;
    let max_cost = (accounts.cost_until_decision() / result_ns).min(stream.cost_until_probe());
    let initial_work = engine.total_work();
    let outcome =
        engine.advance_with_work_limit(remaining, budget, (max_cost / relative_cost) as u64);
    let cost = (engine.total_work() - initial_work) as f64 * relative_cost;
    let generations = engine.generation().checked_sub(start).unwrap_or_default();
    accounts.record_hashlife_batch(
        (cost + CALL_OVERHEAD_RESULTS) * result_ns,
        generations.to_f64(),
    );
    stream.record_run(cost, generations.to_f64());
    outcome.map(drop)
}

/// Starts a HashLife probe, or steps on a padded Grid, or starts another round on the tile engine.
fn finish_tile_round(
    slot: &mut EngineSlot,
    accounts: &mut Accounts,
    end: &Count,
    budget: &Budget,
) -> Result<()> {
    accounts.end_probe();
    let (model, remaining) = (accounts.model, slot.generations_until(end).to_f64());
    let tile_load = match &slot.engine {
        AnyEngine::Table(engine) => Load::from_table_engine(engine),
        AnyEngine::Plane(plane) => {
            let active_tile_count =
                (accounts.active_tile_count).unwrap_or(plane.awake_tile_count());
            model.plane_load(plane.tile_count() as f64, active_tile_count as f64)
        }
        _ => return Ok(()),
    };
    if accounts.active_tile_count.is_none() {
        accounts.start_first_round(tile_load);
        return Ok(());
    }
    accounts.confirm_outlook(|| slot.engine.as_dyn().population());
    accounts.record_tile_round(tile_load, &slot.generation(), remaining);

    let engine = slot.engine.as_dyn();
    let grid_load = padded_grid::estimate_load(
        model,
        engine.rule(),
        tile_load,
        remaining,
        slot.options,
        || engine.bounds(),
    );
    let load = grid_load.unwrap_or(tile_load);
    if accounts.is_probe_due(load, remaining) {
        let Some(pattern) = slot.export(slot.free_bytes(), budget)? else {
            accounts.start_probe(load, 1.0, remaining);
            return Ok(());
        };
        let activity = tile_load.activity_relative_to(model.estimate_load(&pattern));
        accounts.start_probe(load, activity, remaining);
        return slot
            .replace(pattern, EngineKind::HashLife, budget)
            .map(drop);
    }

    let cost_until_probe = accounts.cost_until_probe(load);
    let round_cost = accounts.max_round_cost(load).min(cost_until_probe);
    let grid_cost = round_cost.max(padded_grid::min_run_cost(load).min(cost_until_probe));
    if grid_load.is_some()
        && padded_grid::is_cheaper(
            load,
            tile_load,
            remaining.min(grid_cost / load.generation_cost),
        )
    {
        let mut allowance = grid_cost;
        let outcome = padded_grid::advance_to(slot, model, end, &mut allowance, budget);
        accounts.record_tile_batch(grid_cost - allowance);
        accounts.active_tile_count = None;
        // If no Grid could be built, Plane runs a whole round before the next attempt.
        accounts.start_round(
            tile_load,
            if allowance == grid_cost {
                grid_cost
            } else {
                0.0
            },
        );
        return outcome;
    }
    accounts.start_round(tile_load, round_cost);
    Ok(())
}

/// Compares HashLife's last round with the tile engine's estimated cost, and switches if that is lower.
fn finish_hashlife_round(
    slot: &mut EngineSlot,
    selector: &mut EngineSelector,
    remaining: &Count,
    budget: &Budget,
) -> Result<()> {
    let accounts = &mut selector.accounts;
    let Some(pattern) = slot.export(slot.free_bytes(), budget)? else {
        accounts.extend_round();
        return Ok(());
    };
    accounts.confirm_outlook(|| pattern.population());
    let model = accounts.model;
    let load = accounts.refine_load(model.estimate_load(&pattern), || {
        model.measure_load(&pattern, remaining, slot.options_beside(&pattern), budget)
    });
    let remaining = remaining.to_f64();
    let grid_load =
        padded_grid::estimate_load(model, pattern.rule(), load, remaining, slot.options, || {
            pattern.bounds()
        });
    if !accounts.finish_round(grid_load.unwrap_or(load), remaining) {
        if may_fit_plane(&pattern, slot.options.memory_cap()) {
            accounts.start_round(load, 0.0);
            if slot.replace(pattern, selector.tile_engine, budget)? {
                return Ok(());
            }
        }
        accounts.extend_round();
    }
    Ok(())
}

/// A quick test that saves HashLife's cache from a transfer that is certain to fail.
fn may_fit_plane(pattern: &Pattern, memory_cap: MemoryCap) -> bool {
    pattern.quadtree().0.tile_count() * MIN_PLANE_BYTES_PER_LEAF <= memory_cap.bytes()
        && pattern
            .bounds()
            .is_none_or(|bounds| bounds.to_rect().is_ok())
}
