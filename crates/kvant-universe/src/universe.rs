//! The public type.

use crate::any_engine::AnyEngine;
use crate::engine_slot::{EngineSlot, is_engine_limit};
use crate::policy::{Policy, StepSizeHint};
use crate::unbounded;
use kvant_core::dense::{RowSource, RowVisitor};
use kvant_core::{
    Bounds, Budget, Count, Engine, EngineKind, Error, MemoryCap, Pattern, Rect, Result, Rule,
};
use kvant_life::Options;

/// Any pattern, under any rule, on any board, run by an automatically selected engine.
///
/// The selection changes the speed and never the cells. When a pattern exceeds one engine's memory or
/// coordinate range, another takes over if it can.
///
/// ```
/// use kvant_core::{Count, Engine, EngineKind, Pattern};
/// use kvant_universe::Universe;
///
/// let r_pentomino = Pattern::from_cells([(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)])?;
/// let mut life = Universe::new(&r_pentomino)?;
/// life.step(1103)?;
/// assert_eq!((life.population(), life.engine()), (116.into(), EngineKind::Plane));
///
/// life.step("10^100".parse::<Count>()?)?;
/// assert_eq!((life.population(), life.engine()), (116.into(), EngineKind::HashLife));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`to_pattern`](Engine::to_pattern) is the cheap snapshot. `clone` copies HashLife's cache too.
#[derive(Clone, Debug)]
pub struct Universe {
    pub(crate) slot: EngineSlot,
    pub(crate) policy: Policy,
}

impl Universe {
    /// Starts from a pattern, with its rule and generation.
    ///
    /// # Errors
    /// If the pattern fails [`Pattern::check`], or no engine can hold it within the memory cap.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::with_options(pattern, Options::new())
    }

    /// Like [`new`](Self::new), with a choice of memory cap and instruction set.
    pub fn with_options(pattern: &Pattern, options: Options) -> Result<Self> {
        Self::with_budget(pattern, options, &Budget::new())
    }

    /// Like [`with_options`](Self::with_options), but `budget` can stop the loading of a large pattern.
    ///
    /// # Errors
    /// As [`new`](Self::new), and [`Error::Stopped`] at the pattern's generation.
    pub fn with_budget(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self> {
        Self::start(pattern, StepSizeHint::Any, options, budget)
    }

    pub(crate) fn start(
        pattern: &Pattern,
        hint: StepSizeHint,
        options: Options,
        budget: &Budget,
    ) -> Result<Self> {
        let (policy, kinds) = Policy::select(pattern, hint, options);
        let slot = EngineSlot::start(pattern, kinds, options, &budget.start())?;
        Ok(Self { slot, policy })
    }

    /// A universe on the given engine. It never switches to another, and never skips a cycle.
    ///
    /// # Errors
    /// As that engine's own constructor.
    pub fn pinned(pattern: &Pattern, engine: EngineKind, options: Options) -> Result<Self> {
        Self::pinned_with_budget(pattern, engine, options, &Budget::new())
    }

    /// Like [`pinned`](Self::pinned), but `budget` can stop the loading of a large pattern.
    pub fn pinned_with_budget(
        pattern: &Pattern,
        engine: EngineKind,
        options: Options,
        budget: &Budget,
    ) -> Result<Self> {
        Ok(Self {
            slot: EngineSlot::new(
                AnyEngine::build(pattern, engine, options, &budget.start())?,
                options,
            ),
            policy: Policy::Pinned,
        })
    }

    /// The engine that is selected now.
    pub fn engine(&self) -> EngineKind {
        self.slot.engine.kind()
    }

    /// The options that it was built with.
    pub fn options(&self) -> Options {
        self.slot.options
    }

    /// The memory that counts against the cap.
    pub fn memory_bytes(&self) -> u64 {
        self.slot.engine.memory_bytes()
    }

    #[inline]
    fn inner(&self) -> &dyn Engine {
        self.slot.engine.as_dyn()
    }

    /// Applies an idempotent edit. If it exceeds a limit of the engine, retries on the fallback engine.
    fn apply_edit(&mut self, edit: impl Fn(&mut dyn Engine) -> Result<()>) -> Result<()> {
        self.policy.record_edit(self.engine());
        if matches!(self.slot.engine, AnyEngine::Suspended(_)) {
            // If no engine can be built, the edit applies to the suspended cells.
            _ = self.slot.resume(&Budget::new());
        }
        if matches!(self.policy, Policy::Bounded(_)) {
            // Each edit on a GPU is a round trip.
            self.slot.leave_gpu(&Budget::new())?;
        }
        match edit(self.slot.engine.as_dyn_mut()) {
            Err(Error::Memory { .. } | Error::OutOfRange(_))
                if self.switch_to_fallback(&Budget::new()) == Ok(true) =>
            {
                edit(self.slot.engine.as_dyn_mut())
            }
            outcome => outcome,
        }
        .map_err(|error| self.slot.restate_memory_error(error))
    }

    /// Transfers the cells to the policy's fallback engine, and returns whether one could hold them.
    fn switch_to_fallback(&mut self, budget: &Budget) -> Result<bool> {
        let Some(kind) = self.policy.fallback_engine(self.engine()) else {
            return Ok(false);
        };
        if let Some(engine) = self.slot.engine.as_memoizing_mut() {
            engine.clear_cache();
        }
        self.slot.switch_to(kind, budget)
    }

    /// Advances by `generations`, with a switch to the fallback engine at each engine limit.
    fn advance_with_fallback(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        self.slot.resume(budget)?;
        let end = &(self.generation() + generations);
        let (mut remaining, mut last_limit_generation) = (generations.clone(), None);
        loop {
            let slot = &mut self.slot;
            let outcome = match &mut self.policy {
                Policy::Unbounded(selector) => {
                    unbounded::advance_to(slot, selector, &remaining, end, budget)
                }
                Policy::Bounded(selector) => selector.advance_to(slot, &remaining, end, budget),
                Policy::Pinned | Policy::SingleEngine => {
                    slot.engine.as_dyn_mut().advance(&remaining, budget)
                }
            };
            let should_retry = outcome.as_ref().is_err_and(is_engine_limit)
                && last_limit_generation.replace(self.generation()) != Some(self.generation())
                && self.switch_to_fallback(budget)?;
            if !should_retry {
                return outcome;
            }
            remaining = self.slot.generations_until(end);
        }
    }
}

impl Engine for Universe {
    fn rule(&self) -> &Rule {
        self.inner().rule()
    }

    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        self.policy.record_edit(self.engine());
        if matches!(self.policy, Policy::Pinned) {
            return self.slot.engine.as_dyn_mut().restore(pattern);
        }
        if pattern.rule() != self.rule()
            || self.engine() == EngineKind::Gpu
            || self.slot.engine.as_dyn_mut().restore(pattern).is_err()
        {
            *self = Self::with_options(pattern, self.options())?;
        }
        Ok(())
    }

    fn generation(&self) -> Count {
        self.inner().generation()
    }

    fn population(&self) -> Count {
        self.inner().population()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.inner().bounds()
    }

    #[inline]
    fn state(&self, x: i64, y: i64) -> u8 {
        self.inner().state(x, y)
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.apply_edit(|engine| engine.set_state(x, y, state))
    }

    fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        self.apply_edit(|engine| engine.paste(pattern))
    }

    fn erase(&mut self, pattern: &Pattern) -> Result<()> {
        self.apply_edit(|engine| engine.erase(pattern))
    }

    fn reset(&mut self) -> Result<()> {
        // HashLife has no allocations to reuse, and is the wrong engine for a small job.
        if matches!(self.policy, Policy::Unbounded(_))
            && self.slot.engine.as_memoizing_mut().is_some()
        {
            *self = Self::with_options(
                &Pattern::new().with_rule(self.rule().clone()),
                self.options(),
            )?;
            return Ok(());
        }
        self.policy.reset(self.slot.engine.as_dyn().rule());
        self.apply_edit(|engine| engine.reset())
    }

    fn for_each_row(&self, area: Rect, visit: &mut RowVisitor<'_>) -> Result<()> {
        self.inner().for_each_row(area, visit)
    }

    fn replace_rows(&mut self, area: Rect, source: &RowSource<'_>) -> Result<()> {
        self.apply_edit(|engine| engine.replace_rows(area, source))
    }

    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        if self.slot.engine.is_settled() {
            return self.slot.engine.as_dyn_mut().advance(generations, budget);
        }
        self.advance_with_fallback(generations, &budget.start())
            .map_err(|error| self.slot.restate_memory_error(error))
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        self.inner().region(bounds)
    }

    fn to_pattern(&self) -> Pattern {
        self.inner().to_pattern()
    }

    fn to_pattern_within(&self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        self.inner().to_pattern_within(memory_cap, budget)
    }
}
