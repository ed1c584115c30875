//! Selecting between Grid and Plane on a plain torus or a walled board.
//!
//! Grid steps every cell and Plane only the active tiles, so the cells are on Plane while few tiles are
//! active. Both costs are predictable: Plane counts its tiles, and on Grid a [`RowSample`] estimates them.

use crate::activity::{RowSample, SAMPLE_GENERATIONS};
use crate::any_engine::AnyEngine;
use crate::cost_model::{CostModel, Load, WARM_UP_GENERATIONS};
use crate::engine_slot::EngineSlot;
use kvant_core::topology::Surface;
use kvant_core::{Budget, Count, EngineKind, Pattern, Rect, Result, Rule};
use kvant_life::Options;

/// The work on Grid before the first sample, as a multiple of the cost of a sample.
const MIN_SAMPLE_INTERVAL_FACTOR: f64 = 4.0;
/// A later interval is this fraction of the generations since the cells moved to Grid.
const SAMPLE_INTERVAL_FRACTION: f64 = 1.0 / 3.0;
/// Plane's cost is multiplied by this before a move to it, which keeps similar costs from alternating.
const HYSTERESIS_FACTOR: f64 = 1.25;
/// The pattern for a transfer to Plane may take the free memory divided by this. The rest allows the
/// Grid to be rebuilt if the transfer fails.
const EXPORT_MEMORY_DIVISOR: u64 = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct BoardSelector {
    /// The generations that may run before the next decision.
    generations_until_decision: u64,
    /// The generations and the batches since the cells moved to the current engine.
    generations: u64,
    batch_count: u64,
    /// Their values at the last decision.
    decided_generations: u64,
    decided_batch_count: u64,
    /// The first reading of a sample that is in progress on Grid.
    sample: Option<RowSample>,
    /// Plane's cost minus Grid's, since that difference was last negative.
    plane_deficit: f64,
    /// The number of transfers to Plane so far. Each doubles the wait before the next.
    transfer_count: i32,
}

impl BoardSelector {
    /// Switches engines if that is due, and returns how many of `max_generations` to run next. The
    /// call ends at generation `end`.
    #[inline]
    pub(crate) fn start_batch(
        &mut self,
        slot: &mut EngineSlot,
        max_generations: u64,
        end: &Count,
        budget: &Budget,
    ) -> Result<u64> {
        if slot.engine.kind() == EngineKind::Gpu {
            self.record_transfer();
            return Ok(max_generations);
        }
        if self.generations_until_decision == 0 {
            self.generations_until_decision = self.select_engine(slot, end, budget)?.max(1);
            (self.decided_generations, self.decided_batch_count) =
                (self.generations, self.batch_count);
        }
        let generations = max_generations.min(self.generations_until_decision);
        self.generations_until_decision -= generations;
        self.generations = self.generations.saturating_add(generations);
        self.batch_count += 1;
        Ok(generations)
    }

    /// Brings the next decision forward, since it was scheduled for other cells.
    #[inline]
    pub(crate) fn record_edit(&mut self, engine: EngineKind) {
        if engine == EngineKind::Plane {
            self.generations_until_decision =
                self.generations_until_decision.min(WARM_UP_GENERATIONS);
        }
    }

    /// Returns the generations until the next decision.
    fn select_engine(
        &mut self,
        slot: &mut EngineSlot,
        end: &Count,
        budget: &Budget,
    ) -> Result<u64> {
        let rule = slot.engine.as_dyn().rule();
        let Some(area) = area_for_plane(rule) else {
            return Ok(u64::MAX);
        };
        let model = CostModel::new(rule, slot.options);
        let grid_load = model.grid_load((area.width * area.height) as f64);
        match &slot.engine {
            AnyEngine::Plane(plane) => {
                let load =
                    model.plane_load(plane.tile_count() as f64, plane.awake_tile_count() as f64);
                self.consider_grid(slot, load, grid_load, budget)
            }
            AnyEngine::Grid(grid) => {
                let min_interval = MIN_SAMPLE_INTERVAL_FACTOR * RowSample::estimate_cost(area)
                    / grid_load.generation_cost;
                let interval = (min_interval.max(WARM_UP_GENERATIONS as f64)
                    * 2f64.powi(self.transfer_count))
                .max(SAMPLE_INTERVAL_FRACTION * self.generations as f64);
                if self.generations == 0 {
                    return Ok(interval as u64);
                }
                let rows = RowSample::read(grid)?;
                let Some(earlier_rows) = self.sample.take() else {
                    self.sample = Some(rows);
                    return Ok(SAMPLE_GENERATIONS);
                };
                let load = earlier_rows.estimate_plane_load(&rows, area, model);
                let has_moved = self.consider_plane(slot, load, grid_load, end, budget)?;
                Ok(if has_moved {
                    WARM_UP_GENERATIONS
                } else {
                    interval as u64
                })
            }
            _ => Ok(u64::MAX),
        }
    }

    /// Moves the cells from Plane to Grid once Plane's deficit is above the cost of that.
    fn consider_grid(
        &mut self,
        slot: &mut EngineSlot,
        load: Load,
        grid_load: Load,
        budget: &Budget,
    ) -> Result<u64> {
        let generations = (self.generations - self.decided_generations) as f64;
        let call_count = (self.batch_count - self.decided_batch_count) as f64;
        let extra_cost =
            load.step_cost(generations, call_count) - grid_load.step_cost(generations, call_count);
        self.plane_deficit = (self.plane_deficit + extra_cost).max(0.0);
        let transfer_cost = load.transfer_cost + grid_load.transfer_cost;
        if self.plane_deficit > transfer_cost / 2.0 {
            slot.switch_to(EngineKind::Grid, budget)?;
            self.record_transfer();
            return Ok(WARM_UP_GENERATIONS << self.transfer_count.min(32));
        }
        // A pattern's activity can grow with the square of the generations.
        let max_generations = (self.generations / 2).max(WARM_UP_GENERATIONS);
        Ok(max_generations.min((transfer_cost / load.generation_cost) as u64))
    }

    /// Moves the cells from Grid to Plane if the rest of the run repays that. Returns whether it did.
    fn consider_plane(
        &mut self,
        slot: &mut EngineSlot,
        load: Load,
        grid_load: Load,
        end: &Count,
        budget: &Budget,
    ) -> Result<bool> {
        // Past calls predict future ones.
        let generations =
            slot.generations_until(end).to_f64().min(1e100) + self.generations as f64 / 2.0;
        let call_count = self.batch_count as f64 / 2.0;
        let saving = grid_load.step_cost(generations, call_count)
            - HYSTERESIS_FACTOR * load.step_cost(generations, call_count);
        if saving < load.transfer_cost + grid_load.transfer_cost {
            return Ok(false);
        }
        let pattern = slot.export(slot.free_bytes() / EXPORT_MEMORY_DIVISOR, budget)?;
        self.transfer_count += 1;
        let Some(pattern) = pattern else {
            return Ok(false);
        };
        self.record_transfer();
        slot.replace(pattern, EngineKind::Plane, budget)
    }

    fn record_transfer(&mut self) {
        *self = Self {
            transfer_count: self.transfer_count,
            ..Self::default()
        };
    }
}

/// The area of a bounded board, if both Grid and Plane can run `rule` on it.
fn area_for_plane(rule: &Rule) -> Option<Rect> {
    let topology = rule.topology();
    let is_plain = matches!(topology.surface(), Surface::Torus | Surface::Walled);
    topology.area().filter(|_| is_plain && rule.is_life_like())
}

/// Whether a pattern on a bounded board is cheaper on Plane even if all its tiles are active.
pub(crate) fn is_sparse(pattern: &Pattern, options: Options) -> bool {
    area_for_plane(pattern.rule()).is_some_and(|area| {
        let model = CostModel::new(pattern.rule(), options);
        let grid_load = model.grid_load((area.width * area.height) as f64);
        model.estimate_load(pattern).generation_cost < grid_load.generation_cost
    })
}
