//! The engine that users see.

use crate::device::GpuDevice;
use crate::journal::{Edit, Journal, Replay};
use crate::layout::GpuLayout;
use crate::program::Strategy;
use crate::stepper::GpuStepper;
use crate::storage::GpuStorage;
use kvant_core::topology::Surface;
use kvant_core::{
    Bounds, Budget, Count, Engine, EngineKind, Error, GpuError, MemoryCap, Pattern, Rect, Result,
    Rule,
};
use kvant_life::{Grid, Options};
use std::fmt;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

/// A dense torus or walled plane on a GPU, under a two-state 3x3 rule or a Generations rule.
///
/// The cells stay on the device between calls, and each call is a round trip to it: edit with
/// [`paste`](Engine::paste), not cell by cell.
///
/// ```no_run
/// use kvant_core::{Engine, Pattern};
/// use kvant_gpu::GpuGrid;
///
/// let mut board = GpuGrid::new(&Pattern::new().with_rule("B3/S23:T16384,16384".parse()?))?;
/// board.randomize(0.5, 42)?;
/// board.step(10_000)?;
/// println!("{} cells on {}", board.population(), board.device().name());
/// # Ok::<(), kvant_core::Error>(())
/// ```
///
/// # Device failure
/// A call during which the device fails returns [`Error::Gpu`] and changes nothing. So does every later
/// step or edit, until [`restore`](Engine::restore) succeeds. Reads stay correct: the first one
/// recomputes the board on the CPU from the last checkpoint, which may take much longer than the GPU did.
/// In [`to_pattern_within`](Engine::to_pattern_within) a budget can interrupt that, and the next read resumes it.
pub struct GpuGrid {
    rule: Rule,
    generation: Count,
    options: Options,
    storage: GpuStorage,
    stepper: GpuStepper,
    journal: Journal,
    /// The first error of the device, after which `storage` is not used.
    failure: OnceLock<GpuError>,
    /// The board as recomputed from `journal` after a failure.
    replica: OnceLock<Grid>,
    interrupted_replay: Mutex<Option<Replay>>,
}

impl GpuGrid {
    /// Starts from a pattern, with its rule and generation, on the device of [`GpuDevice::open`].
    ///
    /// # Errors
    /// As [`check_rule`](Self::check_rule) and [`Pattern::check`]; [`Error::Memory`] if the device's buffers
    /// exceed the memory cap; [`Error::Gpu`] if there is no device or it fails.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::with_options(pattern, Options::new())
    }

    /// Like [`new`](Self::new), with a memory cap.
    pub fn with_options(pattern: &Pattern, options: Options) -> Result<Self> {
        Self::with_budget(pattern, options, &Budget::new())
    }

    /// Like [`with_options`](Self::with_options), and `budget` can interrupt the upload.
    pub fn with_budget(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self> {
        Self::check_rule(pattern.rule())?;
        pattern.check()?;
        Self::with_device(&GpuDevice::open()?, pattern, options, budget)
    }

    /// Like [`with_budget`](Self::with_budget), on a device that is already open.
    pub fn with_device(
        device: &GpuDevice,
        pattern: &Pattern,
        options: Options,
        budget: &Budget,
    ) -> Result<Self> {
        let strategy = Strategy::select(device, Self::check_rule(pattern.rule())?);
        Self::with_strategy(
            device,
            pattern,
            options,
            &budget.start(),
            strategy,
            device.max_buffer_bytes(),
        )
    }

    pub(crate) fn with_strategy(
        device: &GpuDevice,
        pattern: &Pattern,
        options: Options,
        budget: &Budget,
        strategy: Strategy,
        max_buffer_bytes: u64,
    ) -> Result<Self> {
        let rule = pattern.rule();
        let area = Self::check_rule(rule)?;
        pattern.check()?;
        budget
            .check()
            .map_err(|stop| stop.at(pattern.generation()))?;
        let program = device.load_program(rule, strategy)?;
        let layout = GpuLayout::new(rule, area, program.halo, max_buffer_bytes)?;
        options.memory_cap().check_total(layout.total_bytes())?;
        let mut storage = GpuStorage::new(device, layout)?;
        device.capture_errors(|| storage.paste(pattern, budget))?;
        Ok(Self {
            rule: rule.clone(),
            generation: pattern.generation().clone(),
            options,
            storage,
            stepper: GpuStepper::new(program),
            journal: Journal::new(pattern.clone()),
            failure: OnceLock::new(),
            replica: OnceLock::new(),
            interrupted_replay: Mutex::default(),
        })
    }

    /// Returns the area of `rule`'s board if this engine can run it. No device is opened.
    ///
    /// # Errors
    /// [`Error::UnsupportedRule`] for a range rule or a rule table, and [`Error::WrongEngine`] unless the
    /// board is a torus or a walled plane that is bounded along both axes.
    pub fn check_rule(rule: &Rule) -> Result<Rect> {
        rule.check_life_like(EngineKind::Gpu)?;
        let board = rule.topology();
        let is_supported = matches!(board.surface(), Surface::Torus | Surface::Walled);
        board
            .area()
            .filter(|_| is_supported)
            .ok_or(Error::WrongEngine {
                engine: EngineKind::Gpu,
                board,
            })
    }

    /// The device that holds the cells.
    pub fn device(&self) -> &GpuDevice {
        &self.storage.device
    }

    /// The cells of the board.
    pub fn area(&self) -> Rect {
        self.storage.layout.area
    }

    /// The options that it was created with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// The device memory that counts against the cap.
    pub fn memory_bytes(&self) -> u64 {
        self.storage.layout.total_bytes()
    }

    /// Replaces the cells with the soup that [`Pattern::random`] makes for this area, `density` and `seed`.
    /// At density 0.5 it is computed on the device; at any other it is computed on the CPU and uploaded.
    ///
    /// # Errors
    /// [`Error::Density`] unless `density` is between 0 and 1, or [`Error::Gpu`].
    pub fn randomize(&mut self, density: f64, seed: u64) -> Result<()> {
        self.apply_edit(Edit::Randomize { density, seed })
    }

    /// Runs `operation` on the device, unless the device has failed, and records a failure.
    fn run_on_device<T>(
        device: &GpuDevice,
        failure: &OnceLock<GpuError>,
        operation: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(error) = failure.get() {
            return Err(error.clone().into());
        }
        let result = device.capture_errors(operation);
        if let Err(Error::Gpu(error)) = &result {
            failure.get_or_init(|| error.clone());
        }
        result
    }

    fn query<T>(&self, operation: impl FnOnce(&GpuStorage) -> Result<T>) -> Result<T> {
        Self::run_on_device(self.device(), &self.failure, || operation(&self.storage))
    }

    /// The board on the CPU, for reads that cannot return the device's error.
    fn replica(&self) -> &Grid {
        self.try_replica(&Budget::new())
            .expect("the journal's edits were valid, and the host can allocate the board")
    }

    fn try_replica(&self, budget: &Budget) -> Result<&Grid> {
        let mut progress = self
            .interrupted_replay
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(replica) = self.replica.get() {
            return Ok(replica);
        }
        let replica = self
            .journal
            .replay(&self.generation, self.options, budget, &mut progress)?;
        Ok(self.replica.get_or_init(|| replica))
    }

    pub(crate) fn export(
        &self,
        area: Rect,
        memory_cap: MemoryCap,
        budget: &Budget,
    ) -> Result<Pattern> {
        let cells =
            self.query(|storage| storage.export(area, memory_cap, budget, &self.generation))?;
        Ok(self.attach_rule_and_generation(cells))
    }

    fn attach_rule_and_generation(&self, cells: Pattern) -> Pattern {
        cells
            .with_rule(self.rule.clone())
            .with_generation(&self.generation)
    }

    fn apply_edit(&mut self, edit: Edit) -> Result<()> {
        let budget = &Budget::new();
        self.update_checkpoint(budget)?;
        Self::run_on_device(&self.device().clone(), &self.failure, || match edit {
            Edit::SetState { x, y, state } => Ok(self.storage.set_state(x, y, state)?),
            Edit::Paste(ref pattern) => self.storage.paste(pattern, budget),
            Edit::Randomize { density, seed } => self.storage.randomize(density, seed),
        })?;
        self.journal.record_edit(&self.generation, edit);
        Ok(())
    }

    /// Downloads the board into the journal, if that is due and fits under the memory cap.
    fn update_checkpoint(&mut self, budget: &Budget) -> Result<()> {
        if !self.journal.is_checkpoint_due(self.memory_bytes()) {
            return Ok(());
        }
        // Before the download, so that a caller whose every budget is too short for it still advances.
        self.journal.postpone_checkpoint();
        let free_bytes = self.options.memory_cap().bytes() - self.memory_bytes();
        match self.export(self.area(), MemoryCap::from_bytes(free_bytes), budget) {
            Ok(checkpoint) => self.journal = Journal::new(checkpoint),
            Err(Error::Memory { .. } | Error::Allocation { .. }) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

impl Engine for GpuGrid {
    fn rule(&self) -> &Rule {
        &self.rule
    }

    /// If the device was lost, this opens a new one.
    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        if *pattern.rule() == self.rule && self.failure.get().is_none() {
            // In place, since a second pair of buffers might not fit.
            pattern.check()?;
            pattern.bands()?;
            let result = Self::run_on_device(&self.device().clone(), &self.failure, || {
                self.storage.clear()?;
                self.storage.paste(pattern, &Budget::new())
            });
            if result.is_ok() {
                self.generation = pattern.generation().clone();
                self.journal = Journal::new(pattern.clone());
                return Ok(());
            }
        }
        *self = match Self::with_device(self.device(), pattern, self.options, &Budget::new()) {
            Err(Error::Gpu(_)) if self.device().check().is_err() => {
                Self::with_options(pattern, self.options)
            }
            result => result,
        }?;
        Ok(())
    }

    fn generation(&self) -> Count {
        self.generation.clone()
    }

    fn population(&self) -> Count {
        let summary = self.query(|storage| Ok(storage.summarize()?));
        summary.map_or_else(
            |_| self.replica().population(),
            |summary| summary.population.into(),
        )
    }

    fn bounds(&self) -> Option<Bounds> {
        let summary = self.query(|storage| Ok(storage.summarize()?));
        summary.map_or_else(
            |_| self.replica().bounds(),
            |summary| summary.bounds.map(Bounds::from),
        )
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        if !self.area().contains(x, y) {
            return 0;
        }
        // `GpuStorage::state` captures errors itself, and only when it uses the device.
        if self.failure.get().is_none() {
            match self.storage.state(x, y) {
                Ok(state) => return state,
                Err(error) => _ = self.failure.set(error),
            }
        }
        self.replica().state(x, y)
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.rule.topology().check_cell(x, y)?;
        self.rule.check_state(state)?;
        self.apply_edit(Edit::SetState { x, y, state })
    }

    fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        pattern.check_under(&self.rule)?;
        self.apply_edit(Edit::Paste(pattern.clone().into()))
    }

    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        let budget = &budget.start();
        self.update_checkpoint(budget)?;
        let (start, mut generation) = (Instant::now(), self.generation.clone());
        let result = Self::run_on_device(&self.device().clone(), &self.failure, || {
            self.stepper
                .advance(&mut self.storage, &mut generation, generations, budget)
        });
        if self.failure.get().is_none() {
            self.generation = generation;
            self.journal.record_step_time(start.elapsed());
        }
        result
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        match bounds
            .intersection(&self.area().into())
            .map(|area| area.to_rect())
        {
            Some(Ok(area)) => self
                .export(area, MemoryCap::UNLIMITED, &Budget::new())
                .unwrap_or_else(|_| self.replica().region(bounds)),
            _ => self.attach_rule_and_generation(Pattern::new()),
        }
    }

    fn to_pattern(&self) -> Pattern {
        self.region(&self.area().into())
    }

    fn to_pattern_within(&self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        let budget = &budget.start();
        match self.export(self.area(), memory_cap, budget) {
            Err(Error::Gpu(_)) => self
                .try_replica(budget)?
                .to_pattern_within(memory_cap, budget),
            result => result,
        }
    }
}

/// Copies the board on the device. If that fails, the clone is in the failed state.
impl Clone for GpuGrid {
    fn clone(&self) -> Self {
        let failure = self.failure.clone();
        let storage =
            Self::run_on_device(self.device(), &failure, || Ok(self.storage.try_clone()?));
        Self {
            rule: self.rule.clone(),
            generation: self.generation.clone(),
            options: self.options,
            storage: storage.unwrap_or_else(|_| {
                GpuStorage::unallocated(self.device(), self.storage.layout.clone())
            }),
            stepper: self.stepper.clone(),
            journal: self.journal.clone(),
            failure,
            replica: OnceLock::new(),
            interrupted_replay: Mutex::default(),
        }
    }
}

impl fmt::Debug for GpuGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GpuGrid")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .field("device", self.device())
            .finish_non_exhaustive()
    }
}
