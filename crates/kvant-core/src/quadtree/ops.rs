//! Cropping, symmetries and set operations on quadtrees.

use super::build::{Interner, expand_keys};
use super::{LEAF_LEVEL, NodeId, Quadtree};
use crate::tile::{self, Tile};
use crate::{BigInt, BigUint, Bounds, Coord, Count, Symmetry};
use std::array;

/// How the cells of two trees are merged. Where both have a cell, the first one's state is kept.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Combine {
    Union,
    Intersection,
    Difference,
    Xor,
    /// Sets some bit wherever the states differ. Only whether the result is empty has a meaning.
    Mismatch,
}

/// One axis of a window.
struct WindowAxis<'a> {
    start: &'a Coord,
    /// The offset of the last cell from the first.
    last: BigUint,
    /// `start` is a multiple of 2 to this power.
    alignment: u64,
}

impl<'a> WindowAxis<'a> {
    fn new(start: &'a Coord, length: &Count) -> Option<Self> {
        let alignment = start.as_big().trailing_zeros().unwrap_or(u64::MAX);
        Some(Self {
            start,
            last: length.checked_sub(1)?.into(),
            alignment,
        })
    }

    /// Whether a node of `level` in the window overlaps two nodes of the source tree.
    fn straddles(&self, level: u32) -> bool {
        self.alignment < level.into()
    }

    /// For the first or second half, of `level`, of a node: the first source node that it overlaps,
    /// and whether the window ends in it. `None` if it is past the end.
    fn half(&self, second: bool, level: u32, parent_ends: bool) -> Option<(usize, bool)> {
        let ends_in_second = self.last.bit(level.into());
        let first_source = usize::from(second) + usize::from(self.start.as_big().bit(level.into()));
        (!parent_ends || !second || ends_in_second)
            .then_some((first_source, parent_ends && second == ends_in_second))
    }

    /// Where a leaf starts within the source leaves, and how many of its cells are in the window.
    fn leaf(&self, ends: bool) -> (usize, usize) {
        let last = self.last.iter_u32_digits().next().unwrap_or(0) as usize % tile::SIDE;
        (
            self.start.to_wrapping_i64() as usize % tile::SIDE,
            if ends { last + 1 } else { tile::SIDE },
        )
    }
}

/// A node of a window: the 2x2 source nodes that it overlaps, and whether the window ends inside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct WindowNode {
    sources: [NodeId; 4],
    ends_x: bool,
    ends_y: bool,
}

type SplitWindowNode<'a> = &'a dyn Fn(&WindowNode, u32) -> [Option<WindowNode>; 4];
type FillWindowLeaf<'a> = &'a dyn Fn(&WindowNode, &mut [Tile]);

/// Assigns a number to each node in [`Quadtree::fold_window`]. An empty node has number 0.
#[doc(hidden)]
pub trait WindowFolder {
    /// What ends the fold early.
    type Error;

    /// Called for each node above the leaves, so that the fold can be interrupted.
    fn poll(&mut self) -> Result<(), Self::Error>;

    /// The number of a leaf, which may be empty.
    fn fold_leaf(&mut self, leaf: &[Tile]) -> Result<u32, Self::Error>;

    /// The number of a node, from those of its children.
    fn fold_branch(&mut self, level: u32, children: [u32; 4]) -> Result<u32, Self::Error>;
}

impl Quadtree {
    /// Visits the nodes of the tree that spans `bounds`, level by level from the leaves, without
    /// storing its leaves. Equal nodes may be visited more than once.
    #[doc(hidden)]
    pub fn fold_window<F: WindowFolder>(
        &self,
        bounds: &Bounds,
        folder: &mut F,
    ) -> Result<(), F::Error> {
        let folded = self.describe_window(bounds, |root, level, split, fill_leaf| {
            let split = |key: &WindowNode, level| folder.poll().map(|()| split(key, level));
            let (keys, key_levels) = expand_keys(root, level, split, Interner::intern)?;
            let (mut numbers, mut leaf) = (vec![0], vec![tile::EMPTY; self.planes]);
            for key in keys {
                leaf.fill(tile::EMPTY);
                fill_leaf(&key, &mut leaf);
                numbers.push(folder.fold_leaf(&leaf)?);
            }
            for (nodes, level) in key_levels.into_iter().rev().zip(LEAF_LEVEL + 1..) {
                let below = std::mem::replace(&mut numbers, vec![0]);
                for children in nodes {
                    folder.poll()?;
                    numbers.push(folder.fold_branch(level, children.map(|id| below[id.index()]))?);
                }
            }
            Ok(())
        });
        folded.unwrap_or(Ok(()))
    }

    /// The cells in `bounds`, as the smallest tree with its corner at theirs that spans them.
    pub(crate) fn window(&self, bounds: &Bounds) -> Self {
        let tree = self.describe_window(bounds, |root, level, split, fill_leaf| {
            Self::build(root, level, self.planes, split, fill_leaf)
        });
        tree.unwrap_or_default()
    }

    /// Passes the arguments of [`build`](Self::build) for a window to `consume`, unless `bounds` is empty.
    fn describe_window<T>(
        &self,
        bounds: &Bounds,
        consume: impl FnOnce(WindowNode, u32, SplitWindowNode, FillWindowLeaf) -> T,
    ) -> Option<T> {
        let axes = WindowAxis::new(&bounds.x, &bounds.width)
            .zip(WindowAxis::new(&bounds.y, &bounds.height));
        let (x, y) = axes?;
        let level = LEAF_LEVEL.max(x.last.bits().max(y.last.bits()) as u32);
        let sources = |level: u32, old: &dyn Fn(usize, usize) -> NodeId| {
            array::from_fn(|quadrant| match (quadrant % 2, quadrant / 2) {
                (1, _) if !x.straddles(level) => NodeId::EMPTY,
                (_, 1) if !y.straddles(level) => NodeId::EMPTY,
                (column, row) => old(column, row),
            })
        };
        let (left, top): (BigInt, BigInt) = (x.start.as_big() >> level, y.start.as_big() >> level);
        let root = sources(level, &|column, row| {
            self.node_at(level, &(&left + column), &(&top + row))
        });

        let split = |node_key: &WindowNode, level: u32| {
            let parts = node_key.sources.map(|node| match level > self.level() {
                true => [node, NodeId::EMPTY, NodeId::EMPTY, NodeId::EMPTY],
                false => self.children(level, node),
            });
            array::from_fn(|quadrant| {
                let (left, ends_x) = x.half(quadrant % 2 == 1, level - 1, node_key.ends_x)?;
                let (top, ends_y) = y.half(quadrant / 2 == 1, level - 1, node_key.ends_y)?;
                let sources = sources(level - 1, &|column, row| {
                    let (column, row) = (left + column, top + row);
                    parts[row / 2 * 2 + column / 2][row % 2 * 2 + column % 2]
                });
                (sources != [NodeId::EMPTY; 4]).then_some(WindowNode {
                    sources,
                    ends_x,
                    ends_y,
                })
            })
        };
        let fill_leaf = |node_key: &WindowNode, leaf: &mut [Tile]| {
            let ((left, width), (top, height)) = (x.leaf(node_key.ends_x), y.leaf(node_key.ends_y));
            let columns = tile::low_bits(width as u64);
            for (plane, new) in leaf.iter_mut().enumerate() {
                let [nw, ne, sw, se] = node_key.sources.map(|node| self.plane(node, plane));
                let (upper, lower) = new[..height].split_at_mut(height.min(tile::SIDE - top));
                for (new, west, east) in [(upper, &nw[top..], &ne[top..]), (lower, sw, se)] {
                    for ((new, west), east) in new.iter_mut().zip(west).zip(east) {
                        *new = (west >> left | east << 1 << (63 - left)) & columns;
                    }
                }
            }
        };
        let root = WindowNode {
            sources: root,
            ends_x: true,
            ends_y: true,
        };
        Some(consume(root, level, &split, &fill_leaf))
    }

    /// The tree rotated or reflected within its own square.
    pub(crate) fn transformed(&self, symmetry: Symmetry) -> Self {
        let split = |&node: &NodeId, level| {
            let mut children = [None; 4];
            let corners = [(-1, -1), (1, -1), (-1, 1), (1, 1)];
            for (child, (x, y)) in self.children(level, node).into_iter().zip(corners) {
                let (x, y) = symmetry.apply::<i8>(x, y);
                children[2 * usize::from(y > 0) + usize::from(x > 0)] = child.occupied();
            }
            children
        };
        Self::build(
            self.root,
            self.level(),
            self.planes,
            split,
            |&node, leaf| {
                leaf.copy_from_slice(self.leaf(node));
                leaf.iter_mut()
                    .for_each(|plane| tile::transform(plane, symmetry));
            },
        )
    }

    /// Merges two trees of the same level, cell by cell.
    pub(crate) fn combined(&self, other: &Self, operation: Combine) -> Self {
        let split = |&(a, b): &(NodeId, NodeId), level| {
            let (a, b) = (self.children(level, a), other.children(level, b));
            array::from_fn(|i| (!a[i].is_empty() || !b[i].is_empty()).then_some((a[i], b[i])))
        };
        let fill_leaf = |&(a, b): &(NodeId, NodeId), leaf: &mut [Tile]| {
            let in_a: Tile = array::from_fn(|row| tile::occupied(self.leaf(a), row));
            let in_b: Tile = array::from_fn(|row| tile::occupied(other.leaf(b), row));
            for (plane, new) in leaf.iter_mut().enumerate() {
                let (a, b) = (self.plane(a, plane), other.plane(b, plane));
                *new = array::from_fn(|row| match operation {
                    Combine::Union => a[row] | b[row] & !in_a[row],
                    Combine::Intersection => a[row] & in_b[row],
                    Combine::Difference => a[row] & !in_b[row],
                    Combine::Xor => a[row] & !in_b[row] | b[row] & !in_a[row],
                    Combine::Mismatch => a[row] ^ b[row],
                });
            }
        };
        let planes = self.planes.max(other.planes);
        Self::build(
            (self.root, other.root),
            self.level(),
            planes,
            split,
            fill_leaf,
        )
    }
}
