//! The unbounded plane, and strips, as sparse tiles.
//!
//! A tile has 24x24 cells. With 4 cells from each neighbour it forms a 32x32 *window*, which can be stepped
//! 4 generations. Tiles this small keep a glider cheap and let ash next to an active region be skipped.
//!
//! Each tile stores an even and an odd generation. If nothing in its window differs from two generations
//! earlier, both stay correct for the next 4 generations, and the tile is *inactive*. So still and
//! period-2 cells cost nothing, whatever the step size.
//!
//! A *pass* ([`stepper`]) first visits the active tiles of the [`store`]. The
//! [`tile_kernel`] transposes them into a [`window_batch`], with one window in each lane. The pass then
//! commits the results and activates the tiles whose windows contain a change. Tiles are created when
//! they are first activated, and empty ones are garbage collected. During a long step,
//! [`escaped_ships`] are kept off the tiles. A small pattern starts a long step in a [`packed_window`].

mod cell_box;
mod convert;
mod escaped_ships;
mod gather;
mod packed_window;
mod query;
mod rows;
mod shape;
mod stepper;
mod store;
mod tile_bitmap;
mod tile_kernel;
mod tiling;
mod window_batch;

pub use query::Block;
pub use stepper::PlaneWork;

use crate::Options;
use convert::LeafEdit;
use escaped_ships::DetachedShips;
use kvant_core::dense::{RowSource, RowVisitor};
use kvant_core::topology::Surface;
use kvant_core::{
    Bounds, Budget, Count, Engine, EngineExt, EngineKind, Error, MemoryCap, Pattern, Rect, Result,
    Rule, Topology,
};
use kvant_kernel::Kernel;
use kvant_kernel::advance::advance_in_batches;
use rows::TileRowBuffer;
use std::fmt;
use stepper::TileStepper;
use store::TileStore;
use tiling::Tiling;

/// The engine for chaotic patterns on the unbounded plane, and for strips.
///
/// Its time follows the area that is changing, and its memory the area that is occupied. Cells must
/// stay within [`COORD_LIMIT`](kvant_core::COORD_LIMIT).
///
/// ```
/// use kvant_core::{Engine, Pattern};
/// use kvant_life::Plane;
///
/// let r_pentomino = Pattern::from_cells([(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)])?;
/// let mut plane = Plane::new(&r_pentomino)?;
/// plane.step(1103)?;
/// assert_eq!(plane.population(), 116);
/// # Ok::<(), kvant_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Plane {
    rule: Rule,
    generation: Count,
    options: Options,
    store: TileStore,
    stepper: TileStepper,
    ships: DetachedShips,
}

impl Plane {
    /// Starts from a pattern, with its rule and generation.
    ///
    /// # Errors
    /// If the rule's board is bounded along both axes, the pattern fails [`Pattern::check`], or it is
    /// too far out or too large for the memory cap.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::with_options(pattern, Options::new())
    }

    /// Like [`new`](Self::new), with a choice of memory cap and instruction set.
    pub fn with_options(pattern: &Pattern, options: Options) -> Result<Self> {
        Self::with_budget(pattern, options, &Budget::new())
    }

    /// Like [`with_options`](Self::with_options), but fails with [`Error::Stopped`] if `budget` runs out.
    pub fn with_budget(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self> {
        let board = pattern.rule().topology();
        match board.area() {
            None => Self::on_board_with_budget(pattern, options, budget),
            Some(_) => Err(wrong_engine(board)),
        }
    }

    /// Like [`with_options`](Self::with_options), but also takes a plain torus or a walled board. There
    /// it beats [`Grid`](crate::Grid) only once most of the board has settled.
    pub fn on_board(pattern: &Pattern, options: Options) -> Result<Self> {
        Self::on_board_with_budget(pattern, options, &Budget::new())
    }

    /// Like [`on_board`](Self::on_board), but fails with [`Error::Stopped`] if `budget` runs out.
    pub fn on_board_with_budget(
        pattern: &Pattern,
        options: Options,
        budget: &Budget,
    ) -> Result<Self> {
        let rule = pattern.rule().clone();
        let board = rule.topology();
        if !matches!(board.surface(), Surface::Walled | Surface::Torus) {
            return Err(wrong_engine(board));
        }
        pattern.rule().check_life_like(EngineKind::Plane)?;
        pattern.check()?;
        let mut plane = Self {
            store: TileStore::new(Tiling::new(board), rule.planes(), options.memory_cap()),
            stepper: TileStepper::new(Kernel::with_options(&rule, options)),
            ships: DetachedShips::default(),
            generation: pattern.generation().clone(),
            rule,
            options,
        };
        plane.import(pattern, &budget.start())?;
        Ok(plane)
    }

    /// The options that it was created with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// The memory that counts against the cap.
    pub fn memory_bytes(&self) -> u64 {
        self.store.memory_bytes()
    }

    /// The number of 24x24 tiles, including empty ones that have not been freed yet.
    pub fn tile_count(&self) -> usize {
        self.store.tile_count()
    }

    /// The number of active tiles, which the next step will visit.
    pub fn awake_tile_count(&self) -> usize {
        self.store.active().len()
    }

    /// Like [`advance`](Engine::advance), but it returns early once `work.visit_count` exceeds
    /// `work.visit_limit`. It updates `work` even if it fails.
    #[doc(hidden)]
    pub fn advance_with_work_limit(
        &mut self,
        generations: &Count,
        budget: &Budget,
        work: &mut PlaneWork,
    ) -> Result<()> {
        let (start, store) = (self.generation.clone(), &mut self.store);
        let ships = &mut self.ships;
        ships.start_run(store, start.is_odd(), generations.to_u64());
        let run_batch = |is_odd, max_generations| {
            self.stepper
                .run_batch(store, ships, is_odd, max_generations, work)
        };
        let result = advance_in_batches(&mut self.generation, generations, budget, run_batch);
        let elapsed = self
            .generation
            .checked_sub(start)
            .and_then(|elapsed| elapsed.to_u64());
        work.active_tile_count = store.active().len();
        ships.end_run(store, self.generation.is_odd(), elapsed.unwrap_or(0));
        result
    }
}

fn wrong_engine(board: Topology) -> Error {
    let engine = EngineKind::Plane;
    Error::WrongEngine { engine, board }
}

impl Engine for Plane {
    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        let new = match pattern.rule().topology() == self.rule.topology() {
            true => Self::on_board,
            false => Self::with_options,
        };
        *self = new(pattern, self.options)?;
        Ok(())
    }

    fn generation(&self) -> Count {
        self.generation.clone()
    }

    fn population(&self) -> Count {
        self.count_cells().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.find_bounds().map(Bounds::from)
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        self.rule
            .topology()
            .check_cell(x, y)
            .map_or(0, |()| self.store.read_cell(x, y, self.generation.is_odd()))
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.rule.topology().check_cell(x, y)?;
        self.rule.check_state(state)?;
        if !self.store.has_capacity_for(9) && self.state(x, y) != state {
            self.ensure_capacity_for_edit()?;
        }
        self.store.write_cell(x, y, self.generation.is_odd(), state);
        Ok(())
    }

    fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        pattern.check_under(&self.rule)?;
        self.import(pattern, &Budget::new())
    }

    fn erase(&mut self, pattern: &Pattern) -> Result<()> {
        let cells = self
            .region(&pattern.bounds().unwrap_or_default())
            .intersection(pattern);
        for band in cells.bands()? {
            band.tiles().try_for_each(|(x, planes)| {
                self.write_leaf(x, band.y(), planes, LeafEdit::Erase)
            })?;
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<()> {
        self.store.clear();
        self.generation = Count::ZERO;
        Ok(())
    }

    fn for_each_row(&self, area: Rect, visit: &mut RowVisitor<'_>) -> Result<()> {
        if !TileRowBuffer::is_suitable_for(area) || !self.rule.topology().contains_rect(area) {
            return self.region(&area.into()).for_each_row(area, visit);
        }
        self.options.simd().vectorize(
            #[inline(always)]
            || self.visit_rows(area, visit),
        );
        Ok(())
    }

    fn replace_rows(&mut self, area: Rect, source: &RowSource<'_>) -> Result<()> {
        if !TileRowBuffer::is_suitable_for(area) {
            return self
                .replace_region(area, &Pattern::from_rows(area, self.rule.planes(), source)?);
        }
        self.options.simd().vectorize(
            #[inline(always)]
            || self.write_rows(area, source),
        )
    }

    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        self.advance_with_work_limit(generations, budget, &mut PlaneWork::with_limit(u64::MAX))
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        self.export_without_limits(self.find_tiles_in(bounds))
            .cropped(bounds.clone())
    }

    fn to_pattern(&self) -> Pattern {
        self.export_without_limits(self.store.ids())
    }

    fn to_pattern_within(&self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        self.export(self.store.ids(), memory_cap, &budget.start())
    }
}

impl fmt::Debug for Plane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plane")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .field("tiles", &self.tile_count())
            .finish_non_exhaustive()
    }
}
