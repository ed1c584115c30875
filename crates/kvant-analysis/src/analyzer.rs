//! The limits of an analysis.

use crate::AnalysisError;
use crate::objects::MAX_TIME;
use kvant_core::Budget;
use kvant_kernel::Options;

/// Analyses patterns within limits that the caller sets. It can be reused: a budget's timeout applies
/// to each call.
///
/// ```
/// # use kvant_analysis::Analyzer;
/// let acorn = kvant_io::parse("bo$3bo$2o2b3o!")?;
/// assert!(!Analyzer::new().with_limit(5000).lifespan(&acorn)?.is_stable());
/// assert!(Analyzer::new().with_limit(6000).lifespan(&acorn)?.is_stable());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Analyzer {
    limit: Option<u64>,
    population_limit: Option<u64>,
    pub(crate) budget: Budget,
    pub(crate) options: Options,
}

impl Analyzer {
    /// The largest limit, 2^60 generations.
    pub const MAX_LIMIT: u64 = MAX_TIME as u64;

    /// The default limits, which each method documents.
    pub fn new() -> Self {
        Self::default()
    }

    /// Considers at most this many generations, counted from the pattern's own.
    #[must_use]
    pub fn with_limit(self, generations: u64) -> Self {
        Self {
            limit: Some(generations),
            ..self
        }
    }

    /// Stops when a sampled population exceeds `cells`. The default is the larger of a million and
    /// eight times the initial population. It does not apply on a bounded board.
    #[must_use]
    pub fn with_population_limit(self, cells: u64) -> Self {
        Self {
            population_limit: Some(cells),
            ..self
        }
    }

    /// Stops when `budget` is cancelled or times out, and reports progress to it.
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Sets the instruction set and the memory cap. The cap covers the whole analysis: the pattern, the
    /// engines, their snapshots and the proof.
    #[must_use]
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    pub(crate) fn limit_or(&self, default: u64) -> Result<u64, AnalysisError> {
        match self.limit.unwrap_or(default) {
            limit @ ..=Self::MAX_LIMIT => Ok(limit),
            limit => Err(AnalysisError::Limit(limit)),
        }
    }

    pub(crate) fn population_limit_or(&self, default: u64) -> u64 {
        self.population_limit.unwrap_or(default)
    }
}
