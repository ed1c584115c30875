//! The error type.

use crate::{Apgcode, SoupSymmetry, Soups};
use kvant_core::Count;

/// Why an analysis was rejected. Reaching a limit is not an error: the result is then undecided.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AnalysisError {
    /// The operation requires a two-state rule, and the rule has this many states.
    #[error("the rule has {0} states, and this operation requires a two-state rule")]
    States(u16),
    /// The rule is a range rule or a multi-state table.
    #[error("the rule is {0}: this operation requires a Life-like rule on the 3x3 neighbourhood")]
    RuleFamily(String),
    /// The limit is above [`Analyzer::MAX_LIMIT`](crate::Analyzer::MAX_LIMIT).
    #[error("the limit must be at most 2^60 generations, not {0}")]
    Limit(u64),
    /// The period to verify is 0 or above [`Analyzer::MAX_LIMIT`](crate::Analyzer::MAX_LIMIT).
    #[error("the period must be from 1 to 2^60, not {0}")]
    Period(u64),
    /// The larger of the pattern's width and height, which is above 2^60.
    #[error("a pattern must be at most 2^60 cells across to be analysed, not {0}")]
    TooWide(Count),
    /// The pattern to look for has no cells.
    #[error("the pattern to look for is empty")]
    EmptyNeedle,
    /// A soup's size is 0 or above [`Soups::MAX_SIZE`].
    #[error("a soup's size must be from 1 to {max}, not {0}", max = Soups::MAX_SIZE)]
    SoupSize(u32),
    /// The rule for a soup has a board.
    #[error("soups run on the unbounded plane, so the rule cannot have a board")]
    SoupBoard,
    /// The root is empty, too long, or not printable ASCII.
    #[error("a root must be 1 to {max} printable ASCII characters without spaces, not {0:?}", max = Soups::MAX_ROOT_LENGTH)]
    SoupRoot(String),
    /// Soups with a root were given another size or density.
    #[error(
        "soups with a root have size 16 and density 0.5, not size {size} and density {density}"
    )]
    RootShape {
        /// The requested size.
        size: u32,
        /// The requested density.
        density: f64,
    },
    /// Soups with a seed were given one of Catagolue's strips as their symmetry.
    #[error("the symmetry {0} is only for soups with a root, not a seed")]
    StripWithoutRoot(SoupSymmetry),
    /// A haul was requested for the soups of this seed.
    #[error("a haul needs soups with a root, and these have the seed {0}")]
    HaulSeed(u64),
    /// A haul was requested under this rule.
    #[error("a haul needs a rule in B/S notation, not {0}")]
    HaulRule(String),
    /// A soup does not fit in the memory cap, even when no other is running.
    #[error("soup {soup} needs more than the memory cap of {memory_cap}; how much more is unknown")]
    SoupMemory {
        /// The soup's number.
        soup: u64,
        /// The cap of the search.
        memory_cap: kvant_core::MemoryCap,
    },
    /// The budget stopped a [`SoupSearch`](crate::SoupSearch), which keeps its finished soups.
    #[error("the search stopped: {0}")]
    SearchStopped(kvant_core::Stop),
    /// A saved report is from a later release.
    #[error("the report has version {version}, and this release reads versions 1 to {max_version}")]
    ReportVersion {
        /// The report's version.
        version: u32,
        /// The latest version that can be read.
        max_version: u32,
    },
    /// The text is not the name of a [`SoupSymmetry`].
    #[error("a symmetry must be one of {names}, not {0:?}", names = SoupSymmetry::all_with_strips().map(SoupSymmetry::name).collect::<Vec<_>>().join(", "))]
    Symmetry(String),
    /// The text, or the numbers as text, are not a [`Shard`](crate::Shard).
    #[error("a shard must be I/N with 1 <= I <= N, from 1/4 to 4/4 for instance, not {0:?}")]
    Shard(String),
    /// The reports to be merged differ in this.
    #[error("the searches have different {0}")]
    DifferentSearches(&'static str),
    /// The reports to be merged both have this soup.
    #[error("soup {0} is in both searches, and would be counted twice")]
    Overlap(u64),
    /// A count in the reports to be merged is more than any search could reach.
    #[error("cannot merge the reports: their counts of {apgcode}, {} and {}, add up to more than 2^64 - 1", counts[0], counts[1])]
    Overflow {
        /// The object.
        apgcode: Apgcode,
        /// The two counts.
        counts: [u64; 2],
    },
    /// The text is not the apgcode of an object.
    #[error("expected an apgcode, such as xs4_33, not {0:?}")]
    Apgcode(String),
    /// The pattern could not be loaded.
    #[error(transparent)]
    Engine(#[from] kvant_core::Error),
}
