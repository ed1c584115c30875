//! The public type.

use crate::tile_map::TileMap;
use crate::{CellEvaluator, PlaneCircuit, bit_tile, byte_tile};
use kvant_core::{
    Bounds, Budget, COORD_LIMIT, Count, Engine, EngineKind, Error, MemoryCap, Pattern, Rect,
    Result, Rule,
};
use kvant_kernel::Options;
use kvant_kernel::advance::advance_in_batches;

/// Every cell that an engine can hold.
const FULL_AREA: Rect = Rect::new(
    -COORD_LIMIT,
    -COORD_LIMIT,
    2 * COORD_LIMIT as u64 + 1,
    2 * COORD_LIMIT as u64 + 1,
);

#[derive(Clone)]
enum AnyTileMap {
    Bytes(TileMap<CellEvaluator>),
    Bits(TileMap<PlaneCircuit>),
}

/// Evaluates `$body` with `$map` bound to the tile map in `$any`, whichever format it has.
macro_rules! with_map {
    ($any:expr, |$map:ident| $body:expr) => {
        match $any {
            AnyTileMap::Bytes($map) => $body,
            AnyTileMap::Bits($map) => $body,
        }
    };
}

/// An engine for [multi-state rules](kvant_core::rule::Family::MultiState) on any board. Its time is
/// proportional to the number of cells that change, and empty regions take no memory.
///
/// ```
/// use kvant_core::{Engine, Pattern};
/// use kvant_table::TableEngine;
///
/// // An electron on a wire.
/// let cells = (0..10).map(|x| (x, 0, [2, 1, 3][x.min(2) as usize]));
/// let mut engine = TableEngine::new(&Pattern::from_states(cells)?.with_rule("WireWorld".parse()?))?;
/// engine.step(5)?;
/// assert_eq!(engine.state(6, 0), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct TableEngine {
    map: AnyTileMap,
    rule: Rule,
    generation: Count,
    options: Options,
}

impl TableEngine {
    /// Starts from a pattern, with its rule and generation.
    ///
    /// # Errors
    /// [`Error::UnsupportedRule`] unless the rule is a multi-state rule, as [`Pattern::check`], and if
    /// the cells exceed the memory cap or the coordinate limit.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::with_options(pattern, Options::new())
    }

    /// Like [`new`](Self::new), with a memory cap and an instruction set.
    pub fn with_options(pattern: &Pattern, options: Options) -> Result<Self> {
        Self::with_budget(pattern, options, &Budget::new())
    }

    /// Like [`with_options`](Self::with_options), but `budget` can stop the loading of a large pattern.
    pub fn with_budget(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self> {
        let rule = pattern.rule().clone();
        let (topology, memory_cap) = (rule.topology(), options.memory_cap());
        let mut map = if let Some(circuit) = PlaneCircuit::new(&rule, options) {
            AnyTileMap::Bits(TileMap::new(circuit, topology, memory_cap))
        } else if let Some(evaluator) = CellEvaluator::new(&rule) {
            AnyTileMap::Bytes(TileMap::new(evaluator, topology, memory_cap))
        } else {
            return Err(Error::UnsupportedRule {
                engine: EngineKind::Table,
                rule: rule.into(),
            });
        };
        pattern.check()?;
        if rule
            .as_multi_state()
            .is_some_and(|rule| rule.next_empty_state() != 0)
        {
            with_map!(&mut map, |map| map.allocate_board())?;
        }
        with_map!(&mut map, |map| map.paste(pattern, &budget.start()))?;
        Ok(Self {
            map,
            rule,
            generation: pattern.generation().clone(),
            options,
        })
    }

    /// The options that it was built with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// The memory that counts against the cap.
    pub fn memory_bytes(&self) -> u64 {
        with_map!(&self.map, |map| map.memory_bytes())
    }

    /// The number of tiles that are allocated, each of which has 62x62 cells.
    pub fn tile_count(&self) -> usize {
        with_map!(&self.map, |map| map.tile_count())
    }

    /// The number of tiles that the next generation steps.
    pub fn active_tile_count(&self) -> usize {
        with_map!(&self.map, |map| map.active_tile_count())
    }

    /// The cost of the last generation in nanoseconds, estimated from a count of operations.
    #[doc(hidden)]
    pub fn step_cost_ns(&self) -> u64 {
        with_map!(&self.map, |map| map.step_cost_ns())
    }

    /// The estimated cost in nanoseconds of one generation of a tile with `cell_count` changing cells.
    #[doc(hidden)]
    pub fn estimate_tile_cost_ns(rule: &Rule, cell_count: u64) -> u64 {
        match PlaneCircuit::supports(rule) {
            true => bit_tile::TILE_COST_NS,
            false => byte_tile::estimate_cost_ns(cell_count),
        }
    }

    fn export(&self, area: Rect, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        let check_budget = || budget.check().map_err(|stop| stop.at(&self.generation));
        let cells = with_map!(&self.map, |map| map.export(
            area,
            self.rule.planes(),
            memory_cap,
            check_budget
        ))?;
        Ok(cells
            .with_rule(self.rule.clone())
            .with_generation(&self.generation))
    }
}

impl Engine for TableEngine {
    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        *self = Self::with_options(pattern, self.options)?;
        Ok(())
    }

    fn generation(&self) -> Count {
        self.generation.clone()
    }

    fn population(&self) -> Count {
        with_map!(&self.map, |map| map.population()).into()
    }

    fn bounds(&self) -> Option<Bounds> {
        with_map!(&self.map, |map| map.bounds())
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        match FULL_AREA.contains(x, y) && self.rule.topology().contains(x, y) {
            true => with_map!(&self.map, |map| map.get_state(x, y)),
            false => 0,
        }
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.rule.topology().check_cell(x, y)?;
        self.rule.check_state(state)?;
        with_map!(&mut self.map, |map| map.set_state(x, y, state))
    }

    fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        pattern.check_under(&self.rule)?;
        with_map!(&mut self.map, |map| map.paste(pattern, &Budget::new()))
    }

    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        advance_in_batches(
            &mut self.generation,
            generations,
            budget,
            |_, max_generations| with_map!(&mut self.map, |map| map.run_batch(max_generations)),
        )
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        let area = bounds
            .intersection(&FULL_AREA.into())
            .unwrap_or_default()
            .to_rect();
        let cells = area.and_then(|area| self.export(area, MemoryCap::UNLIMITED, &Budget::new()));
        cells.expect("every cell is within the coordinate limit")
    }

    fn to_pattern(&self) -> Pattern {
        self.region(&FULL_AREA.into())
    }

    fn to_pattern_within(&self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        self.export(FULL_AREA, memory_cap, &budget.start())
    }
}

impl std::fmt::Debug for TableEngine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TableEngine")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .field("tile_count", &self.tile_count())
            .finish_non_exhaustive()
    }
}
