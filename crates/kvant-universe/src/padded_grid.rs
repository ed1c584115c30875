//! Running a dense pattern of the unbounded plane on a Grid that has a margin around it.
//!
//! A pattern grows by at most one cell a generation. So while its cells are `gap` cells from the walls,
//! a walled Grid matches the plane for `gap` generations. When the gap becomes too small, the cells move
//! to a larger Grid.

use crate::cost_model::{CostModel, Load};
use crate::engine_slot::EngineSlot;
use kvant_core::{
    Bounds, Budget, Count, Engine, EngineKind, Pattern, Rect, Result, Rule, Topology,
};
use kvant_life::{Grid, Options};

/// A run on a Grid may cost at least this multiple of the transfer cost.
const MIN_RUN_FACTOR: f64 = 8.0;
/// The Grid is replaced when the gap is below this, since each run of `gap` generations ends with a scan.
const MIN_GAP: u64 = 16;
/// The margin of the first Grid. Each later one has twice the margin, up to a fraction of its side.
const FIRST_MARGIN: u64 = 48;
const SIDE_PER_MAX_MARGIN: u64 = 8;
/// The cost of scans and replacements, as a factor on the cost of stepping.
const OVERHEAD_FACTOR: f64 = 1.4;
/// The memory cap must be this many times the Grid's size, so that its cells can always return to Plane.
const MIN_MEMORY_FACTOR: u64 = 20;
/// Limits the time of the final export, which a budget cannot stop.
const MAX_GRID_BYTES: u64 = 64 << 20;

/// The load of a pattern on a padded Grid, if that is cheaper for `generations` than `plane_load`.
pub(crate) fn estimate_load(
    model: CostModel,
    rule: &Rule,
    plane_load: Load,
    generations: f64,
    options: Options,
    find_bounds: impl FnOnce() -> Option<Bounds>,
) -> Option<Load> {
    // This test saves finding the bounds.
    if !rule.is_life_like() || !is_cheaper(Load::default(), plane_load, generations) {
        return None;
    }
    let area = pad_bounds(rule, &find_bounds()?, FIRST_MARGIN, options)?;
    let load = compute_load(model, area);
    let transfer_cost = plane_load.transfer_cost;
    is_cheaper(load, plane_load, generations).then_some(Load {
        transfer_cost,
        ..load
    })
}

/// Whether `generations` on a Grid repay the transfer from Plane and back.
pub(crate) fn is_cheaper(grid_load: Load, plane_load: Load, generations: f64) -> bool {
    (plane_load.generation_cost - grid_load.generation_cost) * generations
        > plane_load.transfer_cost + grid_load.transfer_cost
}

/// The cost that a run needs for its transfer to be a small part of it.
pub(crate) fn min_run_cost(grid_load: Load) -> f64 {
    MIN_RUN_FACTOR * grid_load.transfer_cost
}

fn compute_load(model: CostModel, area: Rect) -> Load {
    model.grid_load(OVERHEAD_FACTOR * (area.width * area.height) as f64)
}

/// `bounds` with a margin, if a Grid of that size is within the memory limits.
fn pad_bounds(rule: &Rule, bounds: &Bounds, margin: u64, options: Options) -> Option<Rect> {
    let area = bounds.padded(margin).to_rect().ok()?;
    let bytes = (area.width.checked_mul(area.height)? / 8).saturating_mul(rule.planes() as u64);
    (bytes <= MAX_GRID_BYTES.min(options.memory_cap().bytes() / MIN_MEMORY_FACTOR)).then_some(area)
}

/// Advances up to generation `end` on Grids, and returns the cells to Plane. It ends early if the pattern
/// becomes too large for a Grid, or when it has used up `allowance`, from which it subtracts its cost.
pub(crate) fn advance_to(
    slot: &mut EngineSlot,
    model: CostModel,
    end: &Count,
    allowance: &mut f64,
    budget: &Budget,
) -> Result<()> {
    let Some(mut pattern) = slot.export(slot.free_bytes(), budget)? else {
        return Ok(());
    };
    let mut margin = FIRST_MARGIN;
    loop {
        slot.suspend(pattern.clone(), EngineKind::Plane);
        let area = (pattern.bounds())
            .filter(|_| pattern.generation() < end && *allowance > 0.0)
            .and_then(|bounds| pad_bounds(pattern.rule(), &bounds, margin, slot.options));
        let Some(mut grid) =
            area.and_then(|area| PaddedGrid::new(&pattern, area, slot.options, budget))
        else {
            drop(pattern);
            return slot.resume(budget);
        };
        let outcome = grid.advance_to(model, end, allowance, budget);
        pattern = grid.to_plane_pattern();
        if outcome.is_err() {
            slot.suspend(pattern, EngineKind::Plane);
            return outcome;
        }
        let board = grid.grid.area();
        margin = (2 * margin)
            .min(board.width.min(board.height) / SIDE_PER_MAX_MARGIN)
            .max(FIRST_MARGIN);
    }
}

struct PaddedGrid {
    grid: Grid,
    /// The translation from the Grid's coordinates to the plane's.
    dx: i64,
    dy: i64,
}

impl PaddedGrid {
    fn new(pattern: &Pattern, area: Rect, options: Options, budget: &Budget) -> Option<Self> {
        let topology = Topology::walled(area.width, area.height).ok()?;
        let board = topology.area()?;
        let (dx, dy) = (area.x - board.x, area.y - board.y);
        let cells = pattern
            .translated(-dx, -dy)
            .with_rule(pattern.rule().clone().with_topology(topology));
        let grid = Grid::with_budget(&cells, options, budget).ok()?;
        Some(Self { grid, dx, dy })
    }

    /// Advances until generation `end`, or until `allowance` is used up, the gap is below [`MIN_GAP`] or
    /// no cells remain.
    fn advance_to(
        &mut self,
        model: CostModel,
        end: &Count,
        allowance: &mut f64,
        budget: &Budget,
    ) -> Result<()> {
        let generation_cost = compute_load(model, self.grid.area()).generation_cost;
        while let Some(gap @ MIN_GAP..) = self.measure_gap()
            && self.grid.generation() < *end
            && *allowance > 0.0
        {
            let remaining = end.checked_sub(self.grid.generation()).unwrap_or_default();
            let generations = remaining.min(gap.into());
            *allowance -= generation_cost * generations.to_f64();
            self.grid.advance(&generations, budget)?;
        }
        Ok(())
    }

    /// The fewest empty rows or columns between the cells and a wall.
    fn measure_gap(&self) -> Option<u64> {
        let (board, cells) = (self.grid.area(), self.grid.bounds()?.to_rect().ok()?);
        let (left, top) = (cells.x.abs_diff(board.x), cells.y.abs_diff(board.y));
        Some(
            left.min(top)
                .min(board.width - cells.width - left)
                .min(board.height - cells.height - top),
        )
    }

    fn to_plane_pattern(&self) -> Pattern {
        let rule = self.grid.rule().clone().with_topology(Topology::PLANE);
        self.grid
            .to_pattern()
            .translated(self.dx, self.dy)
            .with_rule(rule)
    }
}
