//! Bounded boards, dense and bit-interleaved.
//!
//! The [`layout`] puts a cell's eight neighbours at its own bit of eight other vectors, so the kernel
//! needs no shifts.
//!
//! A generation is computed in place. Each new row overwrites the row above it, which is no longer needed
//! and is still in the first-level cache, so the rows rotate through a ring. That takes one bit a cell. The
//! [`row_stepper`] steps several generations in each pass down the ring, so a large board is read from
//! memory once for all of them. The [`column_stepper`] serves small boards.
//!
//! Before a pass each band gets [`halo_rows`], copies of the rows above and below it. Slabs are then
//! independent, and threads step them in parallel. On twisted and shifted boards, [`edge_mapping`] fills
//! the halos for every generation.

mod ageing;
mod column_stepper;
mod convert;
mod edge_mapping;
mod halo_columns;
mod halo_rows;
mod interleave;
mod layout;
mod query;
mod row_stepper;
mod rows;
mod stepper;
mod storage;

use crate::Options;
use bitvec::field::BitField;
use bitvec::prelude::*;
use kvant_core::dense::{RowSource, RowVisitor};
use kvant_core::pattern::Bands;
use kvant_core::random::RandomCells;
use kvant_core::{
    Bounds, Budget, Count, Engine, EngineExt, EngineKind, Error, MemoryCap, Pattern, Rect, Result,
    Rule, Symmetry, Topology,
};
use storage::GridStorage;

use kvant_kernel::advance::advance_in_batches;
use layout::GridLayout;
use std::fmt;
use std::ops::Range;

use convert::ImportMode;
use stepper::GridStepper;

/// The engine for bounded boards: the torus, the walled plane and Golly's other surfaces.
///
/// It steps every cell, so its time follows the board's area whatever is on it. As in Golly the
/// board is centred on the origin; [`area`](Self::area) gives its coordinates.
///
/// ```
/// use kvant_core::Engine;
/// use kvant_life::Grid;
///
/// let mut board = Grid::torus(1000, 1000)?;
/// board.randomize(0.5, 42)?;
/// board.step(100)?;
/// board.set(-500, 499, true)?;
/// assert!(board.population() > 50_000);
/// # Ok::<(), kvant_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Grid {
    rule: Rule,
    generation: Count,
    options: Options,
    area: Rect,
    storage: GridStorage,
    stepper: GridStepper,
}

impl Grid {
    /// An empty torus under Life.
    ///
    /// # Errors
    /// If a size is 0, or the board is too large for the default memory cap.
    pub fn torus(width: u64, height: u64) -> Result<Self> {
        Self::empty(
            Rule::LIFE.with_topology(Topology::torus(width, height)?),
            Options::new(),
        )
    }

    /// An empty board under Life, with dead cells all around. It fails as [`torus`](Self::torus) does.
    pub fn walled(width: u64, height: u64) -> Result<Self> {
        Self::empty(
            Rule::LIFE.with_topology(Topology::walled(width, height)?),
            Options::new(),
        )
    }

    /// Starts from a pattern, with its generation, on the board that its rule names.
    ///
    /// # Errors
    /// If that board is not bounded along both axes or is too large for the memory cap, or the
    /// pattern fails [`Pattern::check`].
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::with_options(pattern, Options::new())
    }

    /// Like [`new`](Self::new), with a choice of memory cap and instruction set.
    pub fn with_options(pattern: &Pattern, options: Options) -> Result<Self> {
        Self::with_budget(pattern, options, &Budget::new())
    }

    /// Like [`with_options`](Self::with_options), but fails with [`Error::Stopped`] if `budget` runs out.
    pub fn with_budget(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self> {
        pattern.check()?;
        let budget = budget.start();
        let check_budget = || budget.check().map_err(|stop| stop.at(pattern.generation()));
        let mut grid = Self::allocate(pattern.rule().clone(), options, check_budget)?;
        grid.storage.paste(
            grid.to_storage_tiles(pattern)?,
            ImportMode::IntoEmpty,
            check_budget,
        )?;
        grid.generation = pattern.generation().clone();
        Ok(grid)
    }

    /// An empty board, which the rule names. It fails as [`new`](Self::new) does.
    pub fn empty(rule: Rule, options: Options) -> Result<Self> {
        Self::allocate(rule, options, || Ok(()))
    }

    fn allocate(
        rule: Rule,
        options: Options,
        check_budget: impl Fn() -> Result<()>,
    ) -> Result<Self> {
        rule.check_life_like(EngineKind::Grid)?;
        let topology = rule.topology();
        let area = topology.area().ok_or(Error::WrongEngine {
            engine: EngineKind::Grid,
            board: topology,
        })?;
        // The layout's sizes could overflow for a board that no address space holds.
        let min_bytes = area.width * area.height / 8 * rule.planes() as u64;
        if min_bytes > MemoryCap::UNLIMITED.bytes() / 4 {
            options.memory_cap().check(min_bytes)?;
        }
        let layout = GridLayout::new(topology, area, rule.planes());
        options.memory_cap().check_total(layout.bytes())?;
        let stepper = GridStepper::new(&rule, options, &layout);
        let storage = GridStorage::new(layout, options.simd(), check_budget)?;
        Ok(Self {
            rule,
            generation: Count::ZERO,
            options,
            area,
            storage,
            stepper,
        })
    }

    /// The cells of the board.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// The options that it was created with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// The memory that counts against the cap.
    pub fn memory_bytes(&self) -> u64 {
        self.storage.layout.bytes()
    }

    /// Replaces the cells with a soup in which each is live with probability `density`. It is the
    /// soup that [`Pattern::random`] makes for this area and seed.
    ///
    /// # Errors
    /// If the density is not between 0 and 1.
    pub fn randomize(&mut self, density: f64, seed: u64) -> Result<()> {
        let mut random = RandomCells::new(density, seed)?;
        self.storage.fill(|| random.next_word());
        Ok(())
    }

    /// Which cells of row `y` have a state other than 0, from the left.
    ///
    /// # Errors
    /// If the board has no such row.
    pub fn row(&self, y: i64) -> Result<BitVec> {
        self.rule.topology().check_cell(self.area.x, y)?;
        let mut cells = bitvec![0; self.area.width as usize];
        let words = self.storage.read_row(y.abs_diff(self.area.y) as usize);
        cells
            .chunks_mut(64)
            .zip(words)
            .for_each(|(chunk, word)| chunk.store_le(word));
        Ok(cells)
    }

    /// Makes each cell of row `y` live or dead, from the left.
    ///
    /// # Errors
    /// If the board has no such row, or `cells` is not as long as the board is wide.
    pub fn set_row<T: BitStore>(&mut self, y: i64, cells: &BitSlice<T>) -> Result<()> {
        self.rule.topology().check_cell(self.area.x, y)?;
        if cells.len() as u64 != self.area.width {
            return Err(Error::RowLength {
                length: cells.len(),
                width: self.area.width,
            });
        }
        let words: Vec<u64> = cells.chunks(64).map(BitField::load_le).collect();
        self.storage
            .write_row(y.abs_diff(self.area.y) as usize, &words);
        Ok(())
    }

    /// As [`row`](Self::row), for kvant-mpi: `index` is from the top, and the padding bits are undefined.
    #[doc(hidden)]
    pub fn read_row_words(&self, index: usize) -> Vec<u64> {
        self.storage.read_row(index)
    }

    /// As [`set_row`](Self::set_row), for kvant-mpi: `index` is from the top, and the padding bits are 0.
    #[doc(hidden)]
    pub fn write_row_words(&mut self, index: usize, words: &[u64]) {
        self.storage.write_row(index, words);
    }

    /// Converts a pattern from the user's axes to the storage axes, or back.
    fn transpose_if_needed(&self, pattern: Pattern) -> Pattern {
        if self.storage.layout.is_transposed {
            pattern.transformed(Symmetry::Transpose)
        } else {
            pattern
        }
    }

    /// The tiles of a pattern that fits the board, in the storage coordinates.
    fn to_storage_tiles(&self, pattern: &Pattern) -> Result<Bands> {
        self.transpose_if_needed(pattern.translated(-self.area.x, -self.area.y))
            .bands()
    }

    /// The cells in `area`, which is on the board, with the rule and the generation.
    fn export(&self, area: Rect, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        let (left, top) = self.locate_cell(area.x, area.y);
        let (width, height) = self
            .storage
            .layout
            .to_storage_axes(area.width as usize, area.height as usize);
        // A transposed pattern is a second copy.
        let memory_cap = MemoryCap::from_bytes(
            memory_cap.bytes() >> u32::from(self.storage.layout.is_transposed),
        );
        let check_budget = || budget.check().map_err(|stop| stop.at(&self.generation));
        let cells = self.storage.export(
            left..left + width,
            top..top + height,
            memory_cap,
            check_budget,
        )?;
        let cells = self
            .transpose_if_needed(cells)
            .translated(self.area.x, self.area.y);
        Ok(cells
            .with_rule(self.rule.clone())
            .with_generation(&self.generation))
    }

    /// The stored columns and rows of `area`, if it is on the board and its rows are stored as rows.
    fn locate_rows(&self, area: Rect) -> Option<(Range<usize>, Range<usize>)> {
        (self.area.contains_rect(area) && !self.storage.layout.is_transposed).then(|| {
            let (left, top) = self.locate_cell(area.x, area.y);
            (
                left..left + area.width as usize,
                top..top + area.height as usize,
            )
        })
    }

    /// The storage coordinates of a cell that is on the board.
    #[inline]
    fn locate_cell(&self, x: i64, y: i64) -> (usize, usize) {
        self.storage
            .layout
            .to_storage_axes((x - self.area.x) as usize, (y - self.area.y) as usize)
    }
}

impl Engine for Grid {
    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        if *pattern.rule() != self.rule {
            return Self::with_options(pattern, self.options).map(|new| *self = new);
        }
        pattern.check()?;
        let tiles = self.to_storage_tiles(pattern)?;
        self.storage.clear();
        self.storage
            .paste(tiles, ImportMode::IntoEmpty, || Ok(()))?;
        self.generation = pattern.generation().clone();
        Ok(())
    }

    fn generation(&self) -> Count {
        self.generation.clone()
    }

    fn population(&self) -> Count {
        self.storage.population().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        let (columns, rows) = self.storage.find_bounds()?;
        let (columns, rows) = self.storage.layout.to_storage_axes(columns, rows);
        let (x, y) = (
            self.area.x + columns.start as i64,
            self.area.y + rows.start as i64,
        );
        Some(Bounds::new(x, y, columns.len() as u64, rows.len() as u64))
    }

    #[inline]
    fn state(&self, x: i64, y: i64) -> u8 {
        if self.area.contains(x, y) {
            self.storage.state(self.locate_cell(x, y))
        } else {
            0
        }
    }

    #[inline]
    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.rule.topology().check_cell(x, y)?;
        self.rule.check_state(state)?;
        self.storage.set_state(self.locate_cell(x, y), state);
        Ok(())
    }

    fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        pattern.check_under(&self.rule)?;
        self.storage.paste(
            self.to_storage_tiles(pattern)?,
            ImportMode::Merge,
            || Ok(()),
        )
    }

    fn erase(&mut self, pattern: &Pattern) -> Result<()> {
        let tiles = self.to_storage_tiles(&pattern.cropped(self.area))?;
        self.storage.paste(tiles, ImportMode::Erase, || Ok(()))
    }

    fn reset(&mut self) -> Result<()> {
        self.storage.clear();
        self.generation = Count::ZERO;
        Ok(())
    }

    fn for_each_row(&self, area: Rect, visit: &mut RowVisitor<'_>) -> Result<()> {
        match self.locate_rows(area) {
            Some((xs, ys)) => self.storage.visit_rows(xs, ys, visit),
            None => self.region(&area.into()).for_each_row(area, visit)?,
        }
        Ok(())
    }

    fn replace_rows(&mut self, area: Rect, source: &RowSource<'_>) -> Result<()> {
        match self.locate_rows(area) {
            Some((xs, ys)) => self.storage.replace_rows(xs, ys, source),
            None => {
                self.replace_region(area, &Pattern::from_rows(area, self.rule.planes(), source)?)?
            }
        }
        Ok(())
    }

    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        let run_batch = |is_odd, max_generations| {
            self.stepper
                .run_batch(&mut self.storage, is_odd, max_generations)
        };
        advance_in_batches(&mut self.generation, generations, budget, run_batch)
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        let area = bounds
            .intersection(&self.area.into())
            .and_then(|area| area.to_rect().ok());
        let area = area.unwrap_or(Rect::new(self.area.x, self.area.y, 0, 0));
        (self.export(area, MemoryCap::UNLIMITED, &Budget::new()))
            .expect("a board's cells are in range")
    }

    fn to_pattern_within(&self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        self.export(self.area, memory_cap, &budget.start())
    }

    fn to_pattern(&self) -> Pattern {
        self.region(&self.area.into())
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .finish_non_exhaustive()
    }
}
