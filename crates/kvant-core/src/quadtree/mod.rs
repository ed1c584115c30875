//! The storage of a [`Pattern`](crate::Pattern): a quadtree in which equal nodes are shared.
//!
//! A node of level k is a square of side 2^k. The leaves, at level 6, are 64x64 [`Tile`]s, one for
//! each plane of the cell states, so dense cells move as whole words. Above them a node is four
//! [`NodeId`]s of the level below. Each level numbers its own nodes. Number 0 is the empty node,
//! and every other holds at least one cell.
//!
//! Every operation works through the tree a level at a time and visits a shared node once. So none
//! expands the tree, and none recurses, however deep it is.
//!
//! Only engines, formats and renderers need this module.

mod build;
mod ops;
mod query;
mod states;

pub(crate) use ops::Combine;
pub use ops::WindowFolder;

use crate::tile::{self, Tile};
use crate::{Bounds, Count};
use std::sync::OnceLock;

/// The level of a leaf.
pub const LEAF_LEVEL: u32 = tile::SIDE.ilog2();

/// A node's number within its level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    /// The empty node, at any level.
    pub const EMPTY: Self = Self(0);

    /// Whether this is the empty node.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// The number, which is below [`Quadtree::node_count`], for tables that have a slot for each node.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The node, unless it is empty.
    #[inline]
    pub fn occupied(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }
}

/// A square of cells whose top left cell is (0, 0). [`Quadtree::build`] makes one.
#[derive(Clone)]
pub struct Quadtree {
    planes: usize,
    /// `planes` tiles for each leaf.
    leaves: Vec<Tile>,
    /// The nodes of each level above the leaves, lowest level first.
    branches: Vec<Vec<[NodeId; 4]>>,
    root: NodeId,
    population: OnceLock<Count>,
    bounds: OnceLock<Option<Bounds>>,
}

impl Quadtree {
    /// The root's level.
    #[inline]
    pub fn level(&self) -> u32 {
        LEAF_LEVEL + self.branches.len() as u32
    }

    /// The node that is the whole square.
    #[inline]
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// How many tiles each leaf has.
    #[inline]
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// The children of a node above [`LEAF_LEVEL`]: north-west, north-east, south-west, south-east.
    ///
    /// # Panics
    /// If the tree has no such node.
    #[inline]
    pub fn children(&self, level: u32, node: NodeId) -> [NodeId; 4] {
        self.branches[(level - LEAF_LEVEL - 1) as usize][node.index()]
    }

    /// A leaf's tiles, one for each plane.
    ///
    /// # Panics
    /// If the tree has no such leaf.
    #[inline]
    pub fn leaf(&self, node: NodeId) -> &[Tile] {
        &self.leaves[node.index() * self.planes..][..self.planes]
    }

    /// How many nodes a level has, the empty one included.
    pub fn node_count(&self, level: u32) -> usize {
        match level.checked_sub(LEAF_LEVEL + 1) {
            None => self.leaves.len() / self.planes,
            Some(above) => self.branches.get(above as usize).map_or(0, Vec::len),
        }
    }

    /// A level's nodes in order, the empty one first.
    pub fn nodes(&self, level: u32) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (0..self.node_count(level) as u32).map(NodeId)
    }

    /// Gives each leaf a value, and each node above a value made from its level and its children's
    /// values, and returns the root's. Each node is visited once, the empty ones too.
    pub fn fold<T>(
        &self,
        leaf: impl FnMut(&[Tile]) -> T,
        mut join: impl FnMut(u32, [&T; 4]) -> T,
    ) -> T {
        let mut values: Vec<T> = self.leaves.chunks_exact(self.planes).map(leaf).collect();
        for (nodes, level) in self.branches.iter().zip(LEAF_LEVEL + 1..) {
            let joined = nodes
                .iter()
                .map(|node| join(level, node.map(|id| &values[id.index()])));
            values = joined.collect();
        }
        values.swap_remove(self.root.index())
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        let branches = self.branches.iter().map(|nodes| size_of_val(&nodes[..]));
        size_of_val(&self.leaves[..]) + branches.sum::<usize>()
    }

    /// One plane of a leaf, which is empty if the tree has fewer planes.
    fn plane(&self, leaf: NodeId, plane: usize) -> &Tile {
        self.leaf(leaf).get(plane).unwrap_or(&tile::EMPTY)
    }
}

impl Default for Quadtree {
    fn default() -> Self {
        Self::build((), LEAF_LEVEL, 1, |(), _| [None; 4], |(), _| ())
    }
}

impl std::fmt::Debug for Quadtree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Quadtree")
            .field("level", &self.level())
            .field("planes", &self.planes)
            .finish_non_exhaustive()
    }
}
