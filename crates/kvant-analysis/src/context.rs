//! The validated input, the budget and the memory shares of one analysis.

use crate::objects::{ListCell, OrbitCache};
use crate::{AnalysisError, Analyzer, Cutoff};
use kvant_core::rule::Family;
use kvant_core::{Budget, Coord, Error, MemoryCap, Pattern, Rule, Stop};
use kvant_kernel::Options;

/// An upper bound on the peak memory of a proof for each cell of its input.
const BYTES_PER_LISTED_CELL: u64 = 192;

/// A part of the memory cap, in 32nds of what the input pattern leaves.
///
/// The main engine, five checkpoints and the orbit cache persist throughout and take 19. At any time
/// the rest holds either one `Proof`, or one `Copy` and one `Sample`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MemoryShare {
    Engine,
    /// One stored earlier state.
    Checkpoint,
    OrbitCache,
    /// The cell lists and orbits of a proof.
    Proof,
    /// A second engine, or an export of the main one.
    Copy,
    /// The cell lists that are taken from a second engine.
    Sample,
}

#[derive(Clone, Debug)]
pub(crate) struct Context {
    /// The pattern to analyse, as [`prepare_pattern`] returns it.
    pub(crate) pattern: Pattern,
    pub(crate) budget: Budget,
    options: Options,
    population_limit: u64,
}

impl Context {
    pub(crate) fn new(analyzer: &Analyzer, pattern: &Pattern) -> Result<Self, AnalysisError> {
        let budget = analyzer.budget.start();
        let pattern = prepare_pattern(pattern)?;
        let population = pattern.population().to_u64().unwrap_or(u64::MAX);
        let population_limit = match pattern.rule().topology().area() {
            Some(_) => u64::MAX,
            None => analyzer.population_limit_or(population.saturating_mul(8).max(1_000_000)),
        };
        Ok(Self {
            pattern,
            budget,
            options: analyzer.options,
            population_limit,
        })
    }

    /// Whether the pattern can be divided into objects that evolve alike at every position.
    pub(crate) fn has_objects(&self) -> bool {
        is_translation_invariant(self.pattern.rule())
    }

    pub(crate) fn check_population(&self, population: u64) -> Result<(), Cutoff> {
        match population <= self.population_limit {
            true => Ok(()),
            false => Err(Cutoff::Population(self.population_limit)),
        }
    }

    pub(crate) fn memory_cap(&self, share: MemoryShare) -> MemoryCap {
        let parts = match share {
            MemoryShare::Engine | MemoryShare::Proof => 12,
            MemoryShare::Copy => 8,
            MemoryShare::Sample => 4,
            MemoryShare::OrbitCache => 2,
            MemoryShare::Checkpoint => 1,
        };
        let total = self.options.memory_cap().bytes();
        let available = total.saturating_sub(self.pattern.memory_bytes() as u64);
        MemoryCap::from_bytes(available / 32 * parts)
    }

    /// Fails unless lists of `population` cells fit in `share`. Returns the part of it that remains.
    pub(crate) fn reserve_cells(
        &self,
        share: MemoryShare,
        population: u64,
    ) -> Result<MemoryCap, Stop> {
        let cap = self.memory_cap(share);
        let bytes = population.saturating_mul(BYTES_PER_LISTED_CELL);
        let remaining = cap.bytes().checked_sub(bytes).ok_or(Stop::Memory(cap))?;
        Ok(MemoryCap::from_bytes(remaining))
    }

    pub(crate) fn engine_options(&self, share: MemoryShare) -> Options {
        self.options.with_memory_cap(self.memory_cap(share))
    }

    pub(crate) fn build_orbit_cache<C: ListCell>(&self) -> OrbitCache<C> {
        let options = self.engine_options(MemoryShare::OrbitCache);
        let mut cache = OrbitCache::new(self.pattern.rule(), options);
        cache.set_budget(self.budget.clone());
        cache.set_capacity(options.memory_cap().bytes());
        cache.reset_workspace(self.memory_cap(MemoryShare::Proof));
        cache
    }

    /// Replaces the memory share in `stop` by the cap that the caller set.
    pub(crate) fn restate_stop(&self, stop: Stop) -> Stop {
        match stop {
            Stop::Memory(_) => Stop::Memory(self.options.memory_cap()),
            other => other,
        }
    }

    pub(crate) fn restate_cutoff(&self, cutoff: Cutoff) -> Cutoff {
        match cutoff {
            Cutoff::Stopped(stop) => Cutoff::Stopped(self.restate_stop(stop)),
            other => other,
        }
    }

    /// Restates a failure to load the main engine in terms of the cap that the caller set.
    pub(crate) fn restate_load_error(&self, error: Error) -> Error {
        match error {
            Error::Memory { needed_bytes, .. } => Error::Memory {
                // The inverse of the engine's share, rounded down so that it stays a lower bound.
                needed_bytes: (needed_bytes.as_big() * 8u8 / 3u8 + self.pattern.memory_bytes())
                    .into(),
                is_sufficient: false,
                cap: self.options.memory_cap(),
            },
            other => other,
        }
    }
}

/// Whether the neighbourhood of a cell depends on the parity of `x + y`.
pub(crate) fn is_triangular(rule: &Rule) -> bool {
    matches!(rule.family(), Family::Range(range) if range.is_triangular())
}

fn is_translation_invariant(rule: &Rule) -> bool {
    rule.topology().is_plane() && !is_triangular(rule)
}

/// Validates `pattern`, removes the marker states that cannot affect its live cells, and moves it to
/// the origin if it is far out on the plane.
pub(crate) fn prepare_pattern(pattern: &Pattern) -> Result<Pattern, AnalysisError> {
    pattern.check()?;
    let pattern = (pattern.to_base_rule())
        .filter(|_| pattern.find_interacting_marker().is_none())
        .unwrap_or_else(|| pattern.clone());
    let is_movable = is_translation_invariant(pattern.rule());
    let Some(bounds) = pattern.bounds().filter(|_| is_movable) else {
        return Ok(pattern);
    };
    let side = bounds.width.max(bounds.height);
    if side > Analyzer::MAX_LIMIT {
        return Err(AnalysisError::TooWide(side));
    }
    let is_near = |coordinate: Coord| {
        coordinate
            .to_i64()
            .is_some_and(|it| it.abs_diff(0) < 1 << 31)
    };
    Ok(match is_near(bounds.x) && is_near(bounds.y) {
        true => pattern,
        false => pattern.at_origin(),
    })
}

/// The interruption that an error of an engine or a pattern means, once the input has been validated.
pub(crate) fn to_stop(error: Error) -> Stop {
    match error {
        Error::Stopped { reason, .. } => reason,
        Error::OutOfRange(_) => Stop::OutOfRange,
        // Only memory errors remain. `Context::restate_stop` fills in the cap.
        _ => Stop::Memory(MemoryCap::UNLIMITED),
    }
}
