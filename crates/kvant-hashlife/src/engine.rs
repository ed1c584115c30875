//! The public engine.

use crate::convert::{Exporter, count_pattern_entries};
use crate::leaf::{StreamStepper, create_stepper};
use crate::step::{Abort, Scratch, StepEvaluator, StepReport, StepSize, Steppers};
use crate::step_scheduler::StepScheduler;
use crate::store::{EntryCounts, Store};
use crate::tree::Tree;
use kvant_core::{
    BigUint, Bounds, Budget, Count, Engine, EngineKind, Error, MemoryCap, Pattern, Result, Rule,
    Stop, check_coordinates,
};
use kvant_kernel::Options;
use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;

/// The unbounded plane as a memoized quadtree. It reaches astronomical generations of patterns that
/// have some regularity, and is slower than tiles on chaos.
///
/// Steps, populations and coordinates are exact at any size. When the cache reaches the memory cap,
/// the least useful part is dropped and the run continues. Large patterns use all threads of the
/// caller's rayon pool, and the cells never depend on their number.
///
/// ```
/// use kvant_core::{Coord, Count, Engine, Pattern};
/// use kvant_hashlife::HashLife;
///
/// let glider = Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
/// let mut life = HashLife::new(&glider)?;
/// life.step("4*10^100".parse::<Count>()?)?;
/// assert_eq!(life.population(), 5);
/// assert_eq!(life.bounds().unwrap().x, Coord::from("10^100".parse::<Count>()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`to_pattern`](Engine::to_pattern) is the cheap snapshot: it copies each distinct node of the
/// current generation once, however many cells there are, and [`restore`](Engine::restore) returns to
/// it. `clone` copies the cache too.
#[derive(Clone)]
pub struct HashLife {
    pub(crate) store: Store,
    pub(crate) tree: Tree,
    rule: Rule,
    steppers: Steppers,
    options: Options,
    generation: Count,
    scheduler: StepScheduler,
    scratch: Scratch,
    /// The last step size of more than 64 bits, and its serial number.
    last_long_step: (BigUint, u64),
    total_work: u64,
}

/// What `Universe` needs of both memoizing engines.
pub trait MemoizingEngine: Engine {
    /// Like [`HashLife::advance_with_effort`], but on all threads of the caller's pool. With several
    /// threads, the generation at which it returns early depends on their timing.
    fn advance_with_work_limit(
        &mut self,
        generations: &Count,
        budget: &Budget,
        work_limit: u64,
    ) -> Result<u64>;

    /// The results computed so far, including those of calls that were stopped.
    fn total_work(&self) -> u64;

    /// As [`HashLife::clear_cache`].
    fn clear_cache(&mut self);
}

impl HashLife {
    /// Starts from a pattern, with its rule and generation.
    ///
    /// # Errors
    /// If the rule has a bounded board or lacks a cell's state, or the pattern's distinct nodes
    /// do not fit the memory cap.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::with_options(pattern, Options::new())
    }

    /// Like [`new`](Self::new), with a memory cap and an instruction set.
    pub fn with_options(pattern: &Pattern, options: Options) -> Result<Self> {
        Self::with_budget(pattern, options, &Budget::new())
    }

    /// Like [`with_options`](Self::with_options), but `budget` can interrupt it with [`Error::Stopped`].
    pub fn with_budget(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self> {
        Self::create(EngineKind::HashLife, pattern, options, budget)
    }

    /// Creates a `HashLife` or `StreamLife` engine, as `engine` says.
    pub(crate) fn create(
        engine: EngineKind,
        pattern: &Pattern,
        options: Options,
        budget: &Budget,
    ) -> Result<Self> {
        let rule = pattern.rule().clone();
        if !rule.topology().is_plane() {
            let board = rule.topology();
            return Err(Error::WrongEngine { engine, board });
        }
        let has_layers = engine == EngineKind::StreamLife;
        if has_layers && !crate::StreamLife::supports_rule(&rule) {
            let rule = rule.into();
            return Err(Error::UnsupportedRule { engine, rule });
        }
        let steppers = Steppers {
            leaf: create_stepper(&rule, options)?,
            stream: has_layers.then(|| Arc::new(StreamStepper::new(&rule, options))),
        };
        let mut life = Self {
            store: Store::new(steppers.leaf.word_count(), options.memory_cap(), has_layers),
            tree: Tree::default(),
            rule,
            steppers,
            options,
            generation: Count::default(),
            scheduler: StepScheduler::default(),
            scratch: Scratch::default(),
            last_long_step: (BigUint::ZERO, 0),
            total_work: 0,
        };
        life.load(pattern, &budget.start())?;
        Ok(life)
    }

    /// Replaces the cells and the generation, or changes nothing. `pattern` has the engine's rule.
    fn load(&mut self, pattern: &Pattern, budget: &Budget) -> Result<()> {
        pattern.check()?;
        let stepper = &*self.steppers.leaf;
        let added = count_pattern_entries(pattern, stepper);
        let sufficient = self.store.entry_counts() + added;
        self.tree = Tree::load(
            pattern,
            &mut self.store,
            stepper,
            &mut self.tree.layers,
            budget,
        )
        .map_err(|stop| {
            self.store
                .create_edit_error(stop, sufficient, pattern.generation())
        })?;
        self.generation = pattern.generation().clone();
        self.scheduler = StepScheduler::new(self.generation.as_big(), added.nodes as u64);
        Ok(())
    }

    /// The options that it was created with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// The memory that counts against the cap: the cells, the cache and its free capacity.
    pub fn memory_bytes(&self) -> u64 {
        (self.store.bytes() + self.scratch.bytes()) as u64
    }

    /// Like [`advance`](Engine::advance), but it may return early, and with no error, once it has
    /// computed about `effort` results. It always advances by some generations first. It returns
    /// the number of results, each of which takes in the order of 100 ns.
    ///
    /// Unlike a deadline, this stops at the same generation on every machine. For that it uses one thread.
    ///
    /// # Errors
    /// As [`advance`](Engine::advance).
    pub fn advance_with_effort(
        &mut self,
        generations: &Count,
        budget: &Budget,
        effort: u64,
    ) -> Result<u64> {
        self.store.allows_threads = false;
        self.advance_with_work_limit(generations, budget, effort)
    }

    /// Frees the cache, and keeps only the nodes of the current generation.
    pub fn clear_cache(&mut self) {
        self.store.shrink_to_roots(&mut [&mut self.tree.layers]);
        self.scratch = Scratch::default();
    }

    fn kind(&self) -> EngineKind {
        match self.steppers.stream {
            None => EngineKind::HashLife,
            Some(_) => EngineKind::StreamLife,
        }
    }

    /// Whether the next generation uses a different table from the one that full results start with.
    fn is_out_of_phase(&self) -> bool {
        self.rule.is_strobing() && self.generation.is_odd()
    }

    fn run_steps(&mut self, generations: &Count, budget: &Budget, work_limit: u64) -> Result<u64> {
        let (mut remaining, mut spent) = (generations.as_big().clone(), 0);
        while remaining != BigUint::ZERO {
            budget.check().map_err(|stop| stop.at(&self.generation))?;
            let step_size = if self.tree.is_empty() {
                remaining.clone()
            } else if self.is_out_of_phase() {
                1u8.into()
            } else {
                self.scheduler
                    .next_step_size(self.generation.as_big(), &remaining)
            };
            // Once `spent > work_limit`, the limit is removed so that the next, shorter step completes
            // from cached results.
            let step_work_limit = work_limit.checked_sub(spent).unwrap_or(u64::MAX);
            let mut report = StepReport::default();
            let outcome = self.run_step(&step_size, budget, step_work_limit, &mut report);
            spent += report.work.total();
            self.total_work += report.work.total();
            match outcome {
                Ok(()) => {}
                Err(Abort::Stop(stop @ (Stop::Cancelled | Stop::Deadline))) => {
                    self.scheduler.record_interruption(report.work);
                    return Err(stop.at(&self.generation));
                }
                // A shorter step keeps fewer nodes alive at once, and so do fewer threads.
                Err(Abort::Stop(stop)) if step_size.bits() == 1 => {
                    if !report.used_threads {
                        return Err(stop.at(&self.generation));
                    }
                    self.store.allows_threads = false;
                    continue;
                }
                Err(_) => {
                    self.scheduler.record_abort(&step_size, &report);
                    continue;
                }
            }
            self.scheduler.record_completion(&step_size, report.work);
            remaining -= &step_size;
            self.generation += step_size;
            budget.report(&self.generation);
            if spent >= work_limit && remaining != BigUint::ZERO {
                return Ok(spent);
            }
        }
        self.scheduler.end_run();
        Ok(spent)
    }

    /// Advances the tree in one descent, or leaves its cells unchanged.
    fn run_step(
        &mut self,
        step_size: &BigUint,
        budget: &Budget,
        work_limit: u64,
        report: &mut StepReport,
    ) -> Result<(), Abort> {
        if self.tree.is_empty() {
            return Ok(());
        }
        // The result is the central half of the root. If all cells are in the central quarter and the
        // step is at most an eighth of the side, none can leave the result.
        let step_level =
            u32::try_from(step_size.bits() + 3 - u64::from(step_size.count_ones() == 1))
                .map_err(|_| Abort::Stop(Stop::Memory(self.options.memory_cap())))?;
        let level = step_level.max(self.tree.find_smallest_root(&self.store, 0).0 + 2);
        self.tree
            .set_level(&mut self.store, level, budget)
            .map_err(Abort::Stop)?;

        if step_size.bits() > 64 && *step_size != self.last_long_step.0 {
            self.last_long_step = (step_size.clone(), self.last_long_step.1 + 1);
        }
        let evaluator = StepEvaluator {
            step_size: StepSize::new(step_size, self.last_long_step.1, self.is_out_of_phase()),
            store: &mut self.store,
            scratch: &mut self.scratch,
            steppers: &self.steppers,
            budget,
            is_within_limit: &|work| self.scheduler.is_within_limit(step_size, work, work_limit),
            report,
        };
        self.tree.layers = evaluator.evaluate(&mut self.tree.layers, level)?;
        self.tree.level -= 1;
        Ok(())
    }

    fn exporter(&self) -> Exporter<'_> {
        Exporter {
            store: &self.store,
            stepper: &*self.steppers.leaf,
            plane_count: self.rule.planes(),
        }
    }

    fn attach_rule_and_generation(&self, cells: Pattern) -> Pattern {
        cells
            .with_rule(self.rule.clone())
            .with_generation(&self.generation)
    }

    pub(crate) fn format_as(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(name)
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .field("memory_bytes", &self.memory_bytes())
            .finish_non_exhaustive()
    }
}

impl MemoizingEngine for HashLife {
    fn advance_with_work_limit(
        &mut self,
        generations: &Count,
        budget: &Budget,
        work_limit: u64,
    ) -> Result<u64> {
        let outcome = self.run_steps(generations, &budget.start(), work_limit);
        self.store.allows_threads = true;
        outcome
    }

    fn total_work(&self) -> u64 {
        self.total_work
    }

    fn clear_cache(&mut self) {
        self.clear_cache();
    }
}

impl Engine for HashLife {
    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        if *pattern.rule() != self.rule {
            *self = Self::create(self.kind(), pattern, self.options, &Budget::new())?;
            return Ok(());
        }
        self.load(pattern, &Budget::new())
    }

    fn generation(&self) -> Count {
        self.generation.clone()
    }

    fn population(&self) -> Count {
        self.tree.population(&self.store, &*self.steppers.leaf)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.tree.bounds(&self.store, &*self.steppers.leaf)
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        self.tree.state(&self.store, &*self.steppers.leaf, x, y)
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        check_coordinates(x, y)?;
        self.rule.check_state(state)?;
        let outcome = self
            .tree
            .set_state(&mut self.store, &*self.steppers.leaf, [x, y], state);
        outcome.map_err(|stop| {
            // The root grows to at most 66 levels, or keeps its level, and each level adds a few nodes.
            let added = EntryCounts::new(12 * self.tree.level.max(66) as usize, 2);
            self.store
                .create_edit_error(stop, self.store.entry_counts() + added, &self.generation)
        })
    }

    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        self.advance_with_work_limit(generations, budget, u64::MAX)
            .map(drop)
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        self.attach_rule_and_generation(self.exporter().export_region(&self.tree, bounds))
    }

    fn to_pattern(&self) -> Pattern {
        let Ok(cells) = self
            .exporter()
            .export_all(&self.tree, |_| Ok::<_, Infallible>(()));
        self.attach_rule_and_generation(cells)
    }

    fn to_pattern_within(&self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        let budget = budget.start();
        let cells = self.exporter().export_all(&self.tree, |allocated_bytes| {
            budget.check().map_err(|stop| stop.at(&self.generation))?;
            memory_cap.check(allocated_bytes)
        })?;
        Ok(self.attach_rule_and_generation(cells))
    }
}

impl fmt::Debug for HashLife {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.format_as("HashLife", f)
    }
}
