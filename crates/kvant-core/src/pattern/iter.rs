//! Listing a pattern's tiles and cells in reading order.

use super::Pattern;
use crate::quadtree::{LEAF_LEVEL, NodeId, Quadtree};
use crate::tile::{self, Tile};
use crate::{MemoryCap, Result};
use std::iter::FusedIterator;
use std::sync::Arc;

/// The maximum size of the tiles of a pattern that is iterated, counted as if none were shared.
const LISTING_CAP_MIB: u32 = 32 << 10;

/// The nodes of one level that are side by side in a row, each with its leftmost column.
#[derive(Clone, Debug)]
struct NodeRow {
    level: u32,
    y: i64,
    nodes: Vec<(i64, NodeId)>,
}

/// The iterator that [`Pattern::bands`] returns.
#[derive(Clone, Debug)]
pub struct Bands {
    tree: Arc<Quadtree>,
    /// Rows that are not yet subdivided into leaves, the topmost last.
    pending: Vec<NodeRow>,
}

/// 64 rows of a pattern, as the tiles among them that hold a cell.
#[derive(Clone, Debug)]
pub struct Band {
    tree: Arc<Quadtree>,
    node_row: NodeRow,
}

impl Band {
    /// The top row.
    pub fn y(&self) -> i64 {
        self.node_row.y
    }

    /// From left to right, each tile's leftmost column and its [planes](crate::tile).
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = (i64, &[Tile])> + Clone {
        self.node_row
            .nodes
            .iter()
            .map(|&(x, leaf)| (x, self.tree.leaf(leaf)))
    }
}

impl Iterator for Bands {
    type Item = Band;

    fn next(&mut self) -> Option<Band> {
        loop {
            let node_row = self.pending.pop()?;
            if node_row.level == LEAF_LEVEL {
                return Some(Band {
                    tree: Arc::clone(&self.tree),
                    node_row,
                });
            }
            // The upper nodes may reach beyond `i64` though no cell does. Sums modulo 2^64 are
            // still correct for the leaves.
            let level = node_row.level - 1;
            let half = 1i64.checked_shl(level).unwrap_or(0);
            for (y, west) in [(node_row.y.wrapping_add(half), 2), (node_row.y, 0)] {
                let halves = node_row.nodes.iter().flat_map(|&(x, node)| {
                    let children = self.tree.children(node_row.level, node);
                    [
                        (x, children[west]),
                        (x.wrapping_add(half), children[west + 1]),
                    ]
                });
                let nodes: Vec<_> = halves.filter(|(_, node)| !node.is_empty()).collect();
                if !nodes.is_empty() {
                    self.pending.push(NodeRow { level, y, nodes });
                }
            }
        }
    }
}

impl FusedIterator for Bands {}

/// The iterator that [`Pattern::cells`] returns.
#[derive(Clone, Debug)]
pub struct Cells {
    bands: Bands,
    band: NodeRow,
    /// The row of the band, and how many of its tiles have been visited in that row.
    row: usize,
    visited_count: usize,
    /// The remaining cells in that row of the last tile visited.
    word: u64,
}

impl Cells {
    /// The same cells as x, y and state.
    pub fn with_states(mut self) -> impl Iterator<Item = (i64, i64, u8)> {
        std::iter::from_fn(move || {
            let (x, y) = self.next()?;
            let (left, leaf) = self.band.nodes[self.visited_count - 1];
            let words = self
                .bands
                .tree
                .leaf(leaf)
                .iter()
                .map(|plane| plane[self.row]);
            Some((x, y, tile::state_at(words, (x - left) as u32)))
        })
    }
}

impl Iterator for Cells {
    type Item = (i64, i64);

    #[inline]
    fn next(&mut self) -> Option<(i64, i64)> {
        while self.word == 0 {
            if let Some(&(_, leaf)) = self.band.nodes.get(self.visited_count) {
                self.word = tile::occupied(self.bands.tree.leaf(leaf), self.row);
                self.visited_count += 1;
            } else if self.row + 1 < tile::SIDE {
                (self.row, self.visited_count) = (self.row + 1, 0);
            } else {
                (self.band, self.row, self.visited_count) = (self.bands.next()?.node_row, 0, 0);
            }
        }
        let x = self.band.nodes[self.visited_count - 1].0 + i64::from(self.word.trailing_zeros());
        self.word &= self.word - 1;
        Some((x, self.band.y + self.row as i64))
    }
}

impl FusedIterator for Cells {}

impl Pattern {
    /// The pattern as rows of 64x64 tiles, from the top. Tiles are aligned with the corner of
    /// [`quadtree`](Self::quadtree), which may be anywhere.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) if a cell is beyond
    /// [`COORD_LIMIT`](crate::COORD_LIMIT), and [`Memory`](crate::Error::Memory) if the tiles, no
    /// longer shared, come to more than 32 GiB.
    pub fn bands(&self) -> Result<Bands> {
        let mut pending = Vec::new();
        if let Some(bounds) = self.bounds() {
            bounds.to_rect()?;
            let cap = MemoryCap::from_mib(LISTING_CAP_MIB);
            cap.check(self.tree.tile_count() * size_of::<Tile>() as u64)?;
            let nodes = vec![(self.corner.0.to_wrapping_i64(), self.tree.root())];
            pending.push(NodeRow {
                level: self.tree.level(),
                y: self.corner.1.to_wrapping_i64(),
                nodes,
            });
        }
        Ok(Bands {
            tree: Arc::clone(&self.tree),
            pending,
        })
    }

    /// The cells whose state is not 0, row by row. It fails as [`bands`](Self::bands) does.
    pub fn cells(&self) -> Result<Cells> {
        let band = NodeRow {
            level: LEAF_LEVEL,
            y: 0,
            nodes: Vec::new(),
        };
        Ok(Cells {
            bands: self.bands()?,
            band,
            row: tile::SIDE - 1,
            visited_count: 0,
            word: 0,
        })
    }
}
