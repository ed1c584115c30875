//! An engine with its elapsed time, within the limits of a [`Context`].

use crate::context::{Context, MemoryShare, to_stop};
use crate::objects::{Cell, ListCell};
use kvant_core::{Count, Engine, Error, Pattern, Stop};
use kvant_universe::{DirectStepping, Universe};
use std::ops::Deref;

/// A pattern above both of these is mostly shared. Without sharing, a byte stores at most 8 cells.
const MIN_SHARED_POPULATION: u64 = 1 << 20;
const MAX_CELLS_PER_BYTE: u64 = 64;

/// A running pattern. Its *time* counts from the generation of the context's pattern.
#[derive(Debug)]
pub(crate) struct Simulation<'a> {
    pub(crate) context: &'a Context,
    universe: Universe,
    time: u64,
}

impl<'a> Simulation<'a> {
    /// Loads the context's pattern for a run with frequent reads. The outer error rejects the pattern.
    pub(crate) fn start(context: &'a Context) -> Result<Result<Self, Stop>, Error> {
        // Expanding a pattern whose quadtree is mostly shared would cost more than any read saves.
        let stored_bytes = context.pattern.memory_bytes() as u64;
        if context.pattern.population()
            > MIN_SHARED_POPULATION.max(MAX_CELLS_PER_BYTE * stored_bytes)
        {
            return Self::start_for_jumps(context);
        }
        let options = context.engine_options(MemoryShare::Engine);
        let loaded = Universe::start_direct(&context.pattern, options, &context.budget);
        Self::from_loaded(context, loaded)
    }

    /// Like [`start`](Self::start), for a run in a few long steps.
    pub(crate) fn start_for_jumps(context: &'a Context) -> Result<Result<Self, Stop>, Error> {
        let options = context.engine_options(MemoryShare::Engine);
        let loaded = Universe::with_budget(&context.pattern, options, &context.budget);
        Self::from_loaded(context, loaded)
    }

    fn from_loaded(
        context: &'a Context,
        loaded: Result<Universe, Error>,
    ) -> Result<Result<Self, Stop>, Error> {
        match loaded {
            Ok(universe) => Ok(Ok(Self::new(context, universe))),
            Err(Error::Stopped { reason, .. }) => Ok(Err(reason)),
            Err(error) => Err(context.restate_load_error(error)),
        }
    }

    /// Loads `pattern`, which is a generation of the context's pattern, into `share`.
    pub(crate) fn resume(
        context: &'a Context,
        pattern: &Pattern,
        share: MemoryShare,
    ) -> Result<Self, Stop> {
        let options = context.engine_options(share);
        let universe = Universe::start_direct(pattern, options, &context.budget);
        Ok(Self::new(context, universe.map_err(to_stop)?))
    }

    fn new(context: &'a Context, universe: Universe) -> Self {
        let mut simulation = Self {
            context,
            universe,
            time: 0,
        };
        simulation.read_time();
        simulation
    }

    fn read_time(&mut self) {
        let start = self.context.pattern.generation();
        let elapsed = self.universe.generation().checked_sub(start);
        self.time = elapsed.and_then(|it| it.to_u64()).unwrap_or(self.time);
    }

    pub(crate) fn time(&self) -> u64 {
        self.time
    }

    pub(crate) fn is_odd(&self) -> bool {
        self.context.pattern.generation().is_odd() != (self.time % 2 == 1)
    }

    /// Advances on the current engine, which suits short steps.
    pub(crate) fn step_to(&mut self, time: u64) -> Result<(), Stop> {
        let generations = Count::from(time - self.time);
        let result = (self.universe).advance_direct(&generations, &self.context.budget);
        self.finish_advance(time, result)
    }

    /// Advances on whichever engine is fastest.
    pub(crate) fn jump_to(&mut self, time: u64) -> Result<(), Stop> {
        let generations = Count::from(time - self.time);
        let result = self.universe.advance(&generations, &self.context.budget);
        self.finish_advance(time, result)
    }

    /// Goes back to time 0.
    pub(crate) fn rewind(&mut self) -> Result<(), Stop> {
        let context = self.context;
        // The old engine is freed before the new one is built.
        self.universe = Universe::new(&Pattern::new()).map_err(to_stop)?;
        *self = Self::start_for_jumps(context).map_err(to_stop)??;
        Ok(())
    }

    fn finish_advance(&mut self, time: u64, result: Result<(), Error>) -> Result<(), Stop> {
        match result {
            Ok(()) => self.time = time,
            Err(_) => self.read_time(),
        }
        result.map_err(to_stop)
    }

    /// The population, saturated at `u64::MAX`.
    pub(crate) fn cell_count(&self) -> u64 {
        self.population().to_u64().unwrap_or(u64::MAX)
    }

    /// The cells as a pattern that fits in `share`.
    pub(crate) fn export(&self, share: MemoryShare) -> Result<Pattern, Stop> {
        let (cap, budget) = (self.context.memory_cap(share), &self.context.budget);
        (self.universe.to_pattern_within(cap, budget)).map_err(to_stop)
    }

    /// The sorted cells, if lists of them fit in `share`.
    pub(crate) fn list_cells<C: ListCell>(&self, share: MemoryShare) -> Result<Vec<C>, Stop> {
        let population = self.cell_count();
        self.context.reserve_cells(share, population)?;
        self.context.budget.check()?;
        let Some(plane) = (self.universe.as_plane()).filter(|_| self.rule().states() == 2) else {
            return C::list(&self.export(share)?).map_err(to_stop);
        };
        let mut blocks: Vec<_> = plane.blocks().collect();
        blocks.sort_unstable_by_key(|block| (block.area.y, block.area.x));
        let mut cells = Vec::with_capacity(population as usize);
        for band in blocks.chunk_by(|a, b| a.area.y == b.area.y) {
            for (row, y) in (0..band[0].rows.len()).zip(band[0].area.y..) {
                for block in band {
                    let word = Cell::iter_word(block.rows[row].into(), Cell::new(block.area.x, y));
                    cells.extend(word.map(|position| C::from_state(position, 1)));
                }
            }
        }
        Ok(cells)
    }

    /// An independent copy, unless it would exceed `share`.
    pub(crate) fn snapshot(&self, share: MemoryShare) -> Option<Self> {
        let universe = (self.universe).snapshot(self.context.memory_cap(share).bytes())?;
        Some(Self { universe, ..*self })
    }
}

impl Deref for Simulation<'_> {
    type Target = Universe;

    fn deref(&self) -> &Universe {
        &self.universe
    }
}
