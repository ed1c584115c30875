//! The estimated costs of the engines.
//!
//! A cost is a count of operations, weighted to be about nanoseconds with AVX2. It follows the size of the
//! rule's circuit, the vector width, the number of bit planes and the thread count. No clock is read.

use kvant_core::{Budget, Count, Engine, Pattern, Rule};
use kvant_kernel::Kernel;
use kvant_life::{Options, Plane, PlaneWork};
use kvant_table::{PlaneCircuit, TableEngine};

/// The cost of one gate on one of Plane's tiles of cells, with vectors of one word.
const GATE_NS: f64 = 1.0;
/// A smaller circuit is limited by loads and stores.
const MIN_GATE_COUNT: u64 = 10;
/// The cost of ageing one tile of cells on Grid, for each bit plane but the first.
const DECAY_NS: f64 = 3.0;
/// The cost of a generation on Grid or `TableEngine`, whatever the cells.
const GENERATION_OVERHEAD_NS: f64 = 70.0;
/// The cost of a call on any engine but HashLife, whatever the cells.
const CALL_NS: f64 = 70.0;

/// The cost of gathering and storing one bit plane of a tile, in each visit on Plane.
const VISIT_OVERHEAD_NS: f64 = 25.0;
/// The cells that a visit steps, with its halo, relative to those of its tile.
const VISIT_AREA_FACTOR: f64 = 1.8;
/// The maximum generations in one visit.
const VISIT_GENERATIONS: f64 = 4.0;
/// A pass on Plane costs at least this many visits, unless no tile is active.
const MIN_VISIT_COUNT: f64 = 8.0;

/// The cost of the look-ups for one of HashLife's results, for each bit plane.
const RESULT_OVERHEAD_NS: f64 = 130.0;
/// The leaf cells that a result steps, in generations of one tile.
const TILE_STEPS_PER_RESULT: f64 = 64.0;
/// The cost of a result under a rule table, and under WireWorld or History.
const TABLE_RESULT_NS: f64 = 200.0;
const CIRCUIT_RESULT_NS: f64 = 900.0;

/// The cost of a transfer to another engine and back: fixed, for each tile, and for each further plane.
const MIN_TRANSFER_NS: f64 = 10_000.0;
const TILE_TRANSFER_NS: f64 = 600.0;
const PLANE_TRANSFER_NS: f64 = 250.0;
/// The cost of building a Grid and exporting it, for each bit plane: fixed, and for each tile of cells.
const MIN_GRID_TRANSFER_NS: f64 = 8000.0;
const GRID_TILE_TRANSFER_NS: f64 = 130.0;
/// The cost of a transfer and back for one of `TableEngine`'s tiles, which are larger.
const TABLE_TILE_TRANSFER_NS: f64 = 6000.0;

/// The number of Plane's tiles that cover one leaf of a pattern, or one of `TableEngine`'s tiles.
const TILES_PER_LEAF: f64 = 7.0;
/// The number of active tiles that keeps one thread busy.
const TILES_PER_THREAD: f64 = 2000.0;
/// The number of generations after which a new engine has deactivated its stable tiles.
pub(crate) const WARM_UP_GENERATIONS: u64 = 8;
/// The visits for each tile after which Plane has taken escaped ships off its tiles.
const MEASUREMENT_VISITS: u64 = 10;
pub(crate) const CELLS_PER_TILE: f64 = 24.0 * 24.0;

/// The costs of one pattern on Plane, Grid or `TableEngine`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    /// The cost of one generation in a long call.
    pub(crate) generation_cost: f64,
    /// The further cost of each call.
    pub(crate) call_cost: f64,
    /// The cost of a transfer to another engine and back.
    pub(crate) transfer_cost: f64,
    /// The number of threads that the pattern keeps busy. The costs of stepping are divided by it.
    pub(crate) thread_count: f64,
}

impl Load {
    pub(crate) fn step_cost(self, generations: f64, call_count: f64) -> f64 {
        self.generation_cost * generations + self.call_cost * call_count
    }

    /// The load if only `fraction` of the assumed tiles are active.
    pub(crate) fn with_activity(self, fraction: f64) -> Self {
        let thread_count = (self.thread_count * fraction).clamp(1.0, self.thread_count);
        let factor = fraction * self.thread_count / thread_count;
        Self {
            generation_cost: self.generation_cost * factor,
            call_cost: CALL_NS + (self.call_cost - CALL_NS) * factor,
            thread_count,
            ..self
        }
    }

    /// The `fraction` for which `upper_bound.with_activity(fraction)` is this load.
    pub(crate) fn activity_relative_to(self, upper_bound: Self) -> f64 {
        let total_cost = |load: Self| load.generation_cost * load.thread_count;
        total_cost(self) / total_cost(upper_bound).max(1.0)
    }

    #[inline]
    pub(crate) fn from_table_engine(engine: &TableEngine) -> Self {
        Self::from_table_tiles(
            engine.tile_count() as f64,
            engine.active_tile_count() as f64,
            engine.step_cost_ns() as f64,
        )
    }

    #[inline]
    fn from_table_tiles(tile_count: f64, active_tile_count: f64, step_ns: f64) -> Self {
        let thread_count = count_busy_threads(active_tile_count * TILES_PER_LEAF);
        let step_ns = step_ns + GENERATION_OVERHEAD_NS * active_tile_count.min(1.0);
        Self {
            generation_cost: step_ns / thread_count,
            call_cost: CALL_NS,
            transfer_cost: MIN_TRANSFER_NS + tile_count * TABLE_TILE_TRANSFER_NS,
            thread_count,
        }
    }
}

/// The unit costs of one rule. They fall as the rule is compiled.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CostModel {
    /// The cost of the circuit for one generation of one tile of cells.
    circuit_ns: f64,
    plane_count: f64,
    /// The cost of one of HashLife's results, on one thread.
    pub(crate) result_ns: f64,
}

impl CostModel {
    pub(crate) fn new(rule: &Rule, options: Options) -> Self {
        let plane_count = rule.planes() as f64;
        if !rule.is_life_like() {
            return Self {
                circuit_ns: 0.0,
                plane_count,
                result_ns: match PlaneCircuit::supports(rule) {
                    true => CIRCUIT_RESULT_NS,
                    false => TABLE_RESULT_NS,
                },
            };
        }
        let gate_count = Kernel::with_options(rule, options)
            .gate_count()
            .max(MIN_GATE_COUNT);
        let circuit_ns = GATE_NS * gate_count as f64 / options.simd().vector_words() as f64;
        Self {
            circuit_ns,
            plane_count,
            result_ns: plane_count * (RESULT_OVERHEAD_NS + TILE_STEPS_PER_RESULT * circuit_ns),
        }
    }

    /// The cost of one visit on Plane, on one thread, in a call of `generations`.
    #[inline]
    pub(crate) fn visit_cost(self, generations: f64) -> f64 {
        let circuit_ns = VISIT_AREA_FACTOR * self.circuit_ns * generations.min(VISIT_GENERATIONS);
        self.plane_count * (VISIT_OVERHEAD_NS + circuit_ns)
    }

    #[inline]
    pub(crate) fn plane_load(self, tile_count: f64, active_tile_count: f64) -> Load {
        let thread_count = count_busy_threads(active_tile_count);
        let visit_count = match active_tile_count > 0.0 {
            true => active_tile_count.max(MIN_VISIT_COUNT) / thread_count,
            false => 0.0,
        };
        let generation_cost = visit_count * self.visit_cost(VISIT_GENERATIONS) / VISIT_GENERATIONS;
        let tile_transfer_ns = TILE_TRANSFER_NS + PLANE_TRANSFER_NS * (self.plane_count - 1.0);
        Load {
            generation_cost,
            call_cost: CALL_NS + visit_count * self.visit_cost(1.0) - generation_cost,
            transfer_cost: MIN_TRANSFER_NS + tile_count * tile_transfer_ns,
            thread_count,
        }
    }

    /// The load of a Grid of `cell_count` cells. Its transfer cost excludes the other engine's part.
    pub(crate) fn grid_load(self, cell_count: f64) -> Load {
        let tile_count = cell_count / CELLS_PER_TILE;
        let thread_count = count_busy_threads(tile_count);
        let tile_ns = self.circuit_ns + DECAY_NS * (self.plane_count - 1.0);
        Load {
            generation_cost: GENERATION_OVERHEAD_NS + tile_count * tile_ns / thread_count,
            call_cost: 2.0 * CALL_NS,
            transfer_cost: self.plane_count
                * (MIN_GRID_TRANSFER_NS + tile_count * GRID_TILE_TRANSFER_NS),
            thread_count,
        }
    }

    /// The load of `pattern` on Plane or `TableEngine` if every tile is active.
    pub(crate) fn estimate_load(self, pattern: &Pattern) -> Load {
        // The limits keep products of these counts finite.
        let leaf_count = pattern.quadtree().0.tile_count().to_f64().min(1e100);
        let population = pattern.population().to_f64().min(1e103);
        if pattern.rule().as_multi_state().is_some() {
            let cells_per_tile = (population / leaf_count.max(1.0)) as u64;
            let tile_ns = TableEngine::estimate_tile_cost_ns(pattern.rule(), cells_per_tile);
            return Load::from_table_tiles(leaf_count, leaf_count, leaf_count * tile_ns as f64);
        }
        // A glider keeps about two tiles active, and larger objects fewer for each cell.
        let tile_count = (leaf_count * TILES_PER_LEAF).min(2.0 * leaf_count + population / 12.0);
        self.plane_load(tile_count, tile_count)
    }

    /// Runs `pattern` briefly on Plane or `TableEngine`, as the start of a step of `remaining` generations.
    /// Returns `None` if `options` or `budget` do not allow that.
    pub(crate) fn measure_load(
        self,
        pattern: &Pattern,
        remaining: &Count,
        options: Options,
        budget: &Budget,
    ) -> Option<Load> {
        // The caller's progress callback must not see this run's generations.
        let budget = budget.clone().with_progress(|_| {});
        if pattern.rule().as_multi_state().is_some() {
            let mut engine = TableEngine::with_budget(pattern, options, &budget).ok()?;
            engine.advance(&WARM_UP_GENERATIONS.into(), &budget).ok()?;
            return Some(Load::from_table_engine(&engine));
        }
        let mut plane = Plane::with_budget(pattern, options, &budget).ok()?;
        let generations = remaining.clone().max(WARM_UP_GENERATIONS.into());
        let mut work = PlaneWork::with_limit(MEASUREMENT_VISITS * (plane.tile_count() as u64 + 32));
        (plane.advance_with_work_limit(&generations, &budget, &mut work)).ok()?;
        Some(self.plane_load(plane.tile_count() as f64, work.active_tile_count as f64))
    }
}

/// The number of threads that `tile_count` active tiles keep busy.
#[inline]
fn count_busy_threads(tile_count: f64) -> f64 {
    // Asking for the thread count starts the pool.
    if tile_count <= TILES_PER_THREAD {
        return 1.0;
    }
    (tile_count / TILES_PER_THREAD).min(kvant_kernel::threads::thread_count() as f64)
}
