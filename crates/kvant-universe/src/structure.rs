//! Recognizing engineered patterns, which suit HashLife.

use kvant_core::{Pattern, quadtree::LEAF_LEVEL};

/// A random pattern has at least this many cells for each distinct leaf.
const MIN_RANDOM_CELLS_PER_LEAF: u64 = 400;
/// The tile engine loads this many leaves in a few milliseconds.
const MAX_SMALL_LEAF_COUNT: u64 = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Structure {
    /// A seed that is too small to classify, or a dense pattern with few repeated leaves.
    Natural,
    /// Sparse, with few leaves, of which few repeat.
    Small,
    /// Repetitive, or sparse with many leaves. It starts on HashLife.
    Large,
}

impl Structure {
    pub(crate) fn classify(pattern: &Pattern) -> Self {
        let tree = pattern.quadtree().0;
        if tree.level() <= LEAF_LEVEL + 1 {
            return Self::Natural;
        }
        let distinct_leaf_count = tree.node_count(LEAF_LEVEL) as u64;
        if tree.tile_count() > 2 * distinct_leaf_count {
            Self::Large
        } else if pattern.population() > MIN_RANDOM_CELLS_PER_LEAF * distinct_leaf_count {
            Self::Natural
        } else if distinct_leaf_count <= MAX_SMALL_LEAF_COUNT {
            Self::Small
        } else {
            Self::Large
        }
    }
}
