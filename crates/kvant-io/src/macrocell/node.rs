//! A parsed node, and the memory that reading a file's nodes requires.

use super::bitmap;
use kvant_core::quadtree::LEAF_LEVEL;
use kvant_core::tile::Tile;

#[derive(Clone, Copy)]
pub(super) enum ParsedNode {
    /// 8x8 cells, as bytes so that the enum's alignment stays 4.
    Bitmap([u8; 8]),
    /// 2x2 cells.
    States([u8; 4]),
    Branch {
        level: u32,
        children: [u32; 4],
    },
}

impl ParsedNode {
    pub(super) fn level(&self) -> u32 {
        match *self {
            Self::Bitmap(_) => bitmap::LEVEL,
            Self::States(_) => 1,
            Self::Branch { level, .. } => level,
        }
    }
}

/// What `Quadtree::build` allocates for each node at or above `LEAF_LEVEL`, besides its tiles.
const BUILD_BYTES_PER_NODE: u64 = 64;

/// The number of nodes of each level. The reader and the writer share it, so that they agree on
/// whether a file fits `Limits::memory`.
#[derive(Default)]
pub(super) struct NodeCounts {
    total: u64,
    by_level: Vec<u32>,
    /// Nodes at or above `LEAF_LEVEL`.
    large_node_count: u64,
    /// The maximum number of bytes that the populations of one level take, at 2 bits for each level.
    max_population_bytes: u64,
}

impl NodeCounts {
    /// Counts a node. The caller keeps the total below 2^32.
    #[inline]
    pub(super) fn add(&mut self, level: u32) {
        self.total += 1;
        if level >= LEAF_LEVEL {
            let index = (level - LEAF_LEVEL) as usize;
            if index >= self.by_level.len() {
                self.by_level.resize(index + 1, 0);
            }
            self.by_level[index] += 1;
            self.large_node_count += 1;
            let population_bytes = u64::from(self.by_level[index]) * u64::from(level / 4);
            self.max_population_bytes = self.max_population_bytes.max(population_bytes);
        }
    }

    pub(super) fn total(&self) -> u64 {
        self.total
    }

    /// The peak memory of reading these nodes into a pattern with `plane_count` planes.
    pub(super) fn estimate_read_bytes(&self, plane_count: usize) -> u64 {
        let tile_count = u64::from(self.by_level.first().copied().unwrap_or(0));
        let node_bytes = self.total * size_of::<ParsedNode>() as u64
            + self.large_node_count * BUILD_BYTES_PER_NODE;
        // The nodes are freed before any population is computed.
        tile_count * (plane_count * size_of::<Tile>()) as u64
            + node_bytes.max(self.max_population_bytes)
    }
}
