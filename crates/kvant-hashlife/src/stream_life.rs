//! The StreamLife engine. Its algorithm is in `step::stream_stages`.

use crate::{HashLife, MemoizingEngine};
use kvant_core::{Bounds, Budget, Count, Engine, EngineKind, MemoryCap, Pattern, Result, Rule};
use kvant_kernel::Options;
use std::fmt;

/// [`HashLife`] for machines that circulate streams of gliders or spaceships in opposite directions,
/// such as the Demonoids and the 0E0P metacell. The algorithm is Adam P. Goucher's.
///
/// It keeps opposed streams in two quadtrees, and advances them separately wherever it can prove that they
/// do not interact. Streams of `n` and `m` gliders then cost `n + m` nodes instead of `n * m`. On other
/// patterns it is up to three times slower than `HashLife`. The cells are always the same.
///
/// ```
/// use kvant_core::{Engine, Pattern};
/// use kvant_hashlife::StreamLife;
///
/// let glider = Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
/// let mut life = StreamLife::new(&glider)?;
/// life.step(4000)?;
/// assert!(life.to_pattern().same_cells(&glider.translated(1000, 1000)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct StreamLife(HashLife);

impl StreamLife {
    /// Starts from a pattern, with its rule and generation.
    ///
    /// # Errors
    /// As [`HashLife::new`], and if the rule is not [supported](Self::supports_rule).
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Self::with_options(pattern, Options::new())
    }

    /// Like [`new`](Self::new), with a memory cap and an instruction set.
    pub fn with_options(pattern: &Pattern, options: Options) -> Result<Self> {
        Self::with_budget(pattern, options, &Budget::new())
    }

    /// Like [`with_options`](Self::with_options), but `budget` can interrupt it.
    pub fn with_budget(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self> {
        HashLife::create(EngineKind::StreamLife, pattern, options, budget).map(Self)
    }

    /// Whether `rule` has two states and a 3x3 neighborhood. The streams that it separates are those of
    /// period 4, at c/4 diagonally or c/2 orthogonally.
    pub fn supports_rule(rule: &Rule) -> bool {
        rule.is_life_like() && rule.states() == 2
    }

    /// The options that it was created with.
    pub fn options(&self) -> Options {
        self.0.options()
    }

    /// As [`HashLife::memory_bytes`].
    pub fn memory_bytes(&self) -> u64 {
        self.0.memory_bytes()
    }

    /// As [`HashLife::clear_cache`].
    pub fn clear_cache(&mut self) {
        self.0.clear_cache();
    }
}

impl MemoizingEngine for StreamLife {
    fn advance_with_work_limit(
        &mut self,
        generations: &Count,
        budget: &Budget,
        work_limit: u64,
    ) -> Result<u64> {
        self.0
            .advance_with_work_limit(generations, budget, work_limit)
    }

    fn total_work(&self) -> u64 {
        self.0.total_work()
    }

    fn clear_cache(&mut self) {
        self.0.clear_cache();
    }
}

impl Engine for StreamLife {
    fn rule(&self) -> &Rule {
        self.0.rule()
    }

    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        self.0.restore(pattern)
    }

    fn generation(&self) -> Count {
        self.0.generation()
    }

    fn population(&self) -> Count {
        self.0.population()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.0.bounds()
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        self.0.state(x, y)
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.0.set_state(x, y, state)
    }

    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        self.0.advance(generations, budget)
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        self.0.region(bounds)
    }

    fn to_pattern(&self) -> Pattern {
        self.0.to_pattern()
    }

    fn to_pattern_within(&self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        self.0.to_pattern_within(memory_cap, budget)
    }
}

impl fmt::Debug for StreamLife {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.format_as("StreamLife", f)
    }
}
