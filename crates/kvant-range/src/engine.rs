//! The public type.

use crate::chunks::{ChunkLayout, Chunks};
use crate::convert::Generation;
use crate::stencil::Stencil;
use crate::stepper::RangeStepper;
use crate::worker::StepPlan;
use kvant_core::rule::Family;
use kvant_core::{
    Bounds, Budget, Count, Engine, EngineKind, Error, MemoryCap, Pattern, Result, Rule,
};
use kvant_kernel::advance::advance_in_batches;
use kvant_kernel::{Decay, Options};
use std::fmt;
use std::sync::Arc;

/// The engine for Larger than Life and HROT rules, on the unbounded plane, a torus or a walled board.
///
/// Its time follows the area that is changing, and its memory the area that is occupied. For most
/// neighbourhoods the time for a cell does not depend on the range. Cells must stay within
/// [`COORD_LIMIT`](kvant_core::COORD_LIMIT).
///
/// ```
/// use kvant_core::{Engine, Pattern, Rect};
/// use kvant_range::RangeEngine;
///
/// let majority = "R4,C0,M1,S41..81,B41..81,NM:T200,200".parse()?;
/// let soup = Pattern::random(Rect::new(-100, -100, 200, 200), 0.5, 1)?;
/// let mut engine = RangeEngine::new(&soup.with_rule(majority))?;
/// engine.step(1_000_000)?;
/// assert!(engine.population() > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct RangeEngine {
    rule: Rule,
    generation: Count,
    options: Options,
    chunks: Chunks,
    stepper: RangeStepper,
}

impl RangeEngine {
    /// Starts from a pattern, with its rule and generation.
    ///
    /// # Errors
    /// If the rule is not a range rule, the pattern fails [`Pattern::check`], or it is out of range or
    /// too large for the memory cap.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::with_options(pattern, Options::new())
    }

    /// Like [`new`](Self::new), with a choice of memory cap and instruction set.
    pub fn with_options(pattern: &Pattern, options: Options) -> Result<Self> {
        Self::with_budget(pattern, options, &Budget::new())
    }

    /// Like [`with_options`](Self::with_options), but `budget` can stop the loading of a large pattern.
    pub fn with_budget(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self> {
        let rule = pattern.rule();
        let Family::Range(range_rule) = rule.family() else {
            return Err(Error::UnsupportedRule {
                engine: EngineKind::Range,
                rule: rule.clone().into(),
            });
        };
        let plan = StepPlan {
            stencil: Stencil::new(range_rule),
            decay: Decay::new(rule),
            simd: options.simd(),
        };
        Self::with_plan(pattern, Arc::new(plan), options, &budget.start())
    }

    fn with_plan(
        pattern: &Pattern,
        plan: Arc<StepPlan>,
        options: Options,
        budget: &Budget,
    ) -> Result<Self> {
        pattern.check()?;
        let layout = ChunkLayout::new(pattern.rule(), plan.stencil.reach);
        let stepper = RangeStepper::new(plan);
        let mut chunks = Chunks::new(layout, options.memory_cap(), stepper.memory_bytes(&layout));
        options.memory_cap().check(chunks.memory_bytes())?;
        chunks.import(pattern, pattern.generation().is_odd(), budget)?;
        Ok(Self {
            rule: pattern.rule().clone(),
            generation: pattern.generation().clone(),
            options,
            chunks,
            stepper,
        })
    }

    /// Whether it has found that no cell differs from two generations earlier, so any step is immediate.
    pub fn is_settled(&self) -> bool {
        self.chunks.worklist.is_empty()
    }

    /// The options that it was built with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// The memory that counts against the cap.
    pub fn memory_bytes(&self) -> u64 {
        self.chunks.memory_bytes()
    }

    fn current(&self) -> Generation<'_> {
        Generation {
            chunks: &self.chunks,
            is_odd: self.generation.is_odd(),
        }
    }

    /// Copies at least the cells in `bounds`, or all of them for `None`.
    fn export(
        &self,
        bounds: Option<&Bounds>,
        memory_cap: MemoryCap,
        budget: &Budget,
    ) -> Result<Pattern> {
        let cells = self
            .current()
            .export(bounds, memory_cap, budget, &self.generation)?;
        Ok(cells
            .with_rule(self.rule.clone())
            .with_generation(&self.generation))
    }

    fn export_unlimited(&self, bounds: Option<&Bounds>) -> Pattern {
        (self.export(bounds, MemoryCap::UNLIMITED, &Budget::new()))
            .expect("an export without limits cannot fail")
    }
}

impl Engine for RangeEngine {
    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        *self = match *pattern.rule() == self.rule {
            true => Self::with_plan(
                pattern,
                Arc::clone(&self.stepper.plan),
                self.options,
                &Budget::new(),
            )?,
            false => Self::with_options(pattern, self.options)?,
        };
        Ok(())
    }

    fn generation(&self) -> Count {
        self.generation.clone()
    }

    fn population(&self) -> Count {
        let population = self.options.simd().vectorize(
            #[inline(always)]
            || self.current().population(),
        );
        population.into()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.current().bounds().map(Bounds::from)
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        (self.rule.topology().check_cell(x, y)).map_or(0, |()| self.current().state(x, y))
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.rule.topology().check_cell(x, y)?;
        self.rule.check_state(state)?;
        if self.current().state(x, y) == state {
            return Ok(());
        }
        self.chunks
            .write_cell(x, y, state, self.generation.is_odd())
    }

    fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        pattern.check_under(&self.rule)?;
        self.chunks
            .import(pattern, self.generation.is_odd(), &Budget::new())
    }

    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        let budget = &budget.start();
        advance_in_batches(
            &mut self.generation,
            generations,
            budget,
            |is_odd, max_generations| {
                self.stepper
                    .run_batch(&mut self.chunks, is_odd, max_generations, budget)
            },
        )
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        self.export_unlimited(Some(bounds)).cropped(bounds.clone())
    }

    fn to_pattern(&self) -> Pattern {
        self.export_unlimited(None)
    }

    fn to_pattern_within(&self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        self.export(None, memory_cap, &budget.start())
    }
}

impl fmt::Debug for RangeEngine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RangeEngine")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .field("memory_bytes", &self.memory_bytes())
            .finish_non_exhaustive()
    }
}
