//! Population, bounds and single cells of a quadtree.

use super::{LEAF_LEVEL, NodeId, Quadtree};
use crate::tile::{self, Tile};
use crate::topology::Side;
use crate::{BigInt, BigUint, Bounds, Coord, Count};

impl Quadtree {
    /// The number of cells whose state is not 0.
    pub fn population(&self) -> &Count {
        let cells = |leaf: &[Tile]| {
            let mut occupied = leaf[0];
            for plane in &leaf[1..] {
                (0..tile::SIDE).for_each(|row| occupied[row] |= plane[row]);
            }
            occupied.iter().map(|row| u64::from(row.count_ones())).sum()
        };
        self.population.get_or_init(|| self.sum(cells))
    }

    /// How many tiles that hold a cell there would be if none were shared.
    pub fn tile_count(&self) -> Count {
        self.sum(|leaf| leaf.iter().any(|plane| *plane != tile::EMPTY).into())
    }

    fn sum(&self, leaf: impl Fn(&[Tile]) -> u64) -> Count {
        self.fold(
            |tiles| BigUint::from(leaf(tiles)),
            |_, [a, b, c, d]| a + b + c + d,
        )
        .into()
    }

    /// The highest state of any cell.
    pub fn highest_state(&self) -> u8 {
        if self.planes == 1 {
            return (!self.root.is_empty()).into();
        }
        let mut highest = 0;
        for leaf in self.leaves.chunks_exact(self.planes) {
            highest = highest.max(find_highest_state(leaf));
            if tile::state_to_bits(highest) >> 1 >= ((1 << (self.planes - 1)) - 1).min(254) {
                break;
            }
        }
        highest
    }

    /// The smallest rectangle that holds the cells, counted from the tree's corner.
    pub fn bounds(&self) -> Option<&Bounds> {
        let compute_bounds = || {
            let sides = [Side::Left, Side::Top, Side::Right, Side::Bottom];
            let [left, top, right, bottom] = sides.map(|side| self.find_extreme_coordinate(side));
            Bounds::from_sides(left, top, &right, &bottom)
        };
        self.bounds
            .get_or_init(|| (!self.root.is_empty()).then(compute_bounds))
            .as_ref()
    }

    /// The column or row of the cell that is nearest to `side`, in a tree that has cells.
    fn find_extreme_coordinate(&self, side: Side) -> Coord {
        let from_end = matches!(side, Side::Right | Side::Bottom);
        let halves = if side.is_horizontal() {
            [[0, 1], [2, 3]]
        } else {
            [[0, 2], [1, 3]]
        };
        let mut offset = BigUint::ZERO;
        let mut nearest = vec![self.root];
        for level in (LEAF_LEVEL + 1..=self.level()).rev() {
            for second_half in [from_end, !from_end] {
                let quadrants = halves[usize::from(second_half)];
                let mut below: Vec<NodeId> = (nearest.iter())
                    .flat_map(|&node| {
                        quadrants.map(|quadrant| self.children(level, node)[quadrant])
                    })
                    .filter(|child| !child.is_empty())
                    .collect();
                if !below.is_empty() {
                    below.sort_unstable();
                    below.dedup();
                    nearest = below;
                    offset.set_bit(u64::from(level - 1), second_half);
                    break;
                }
            }
        }
        let mut lines = 0u64;
        for plane in nearest.into_iter().flat_map(|leaf| self.leaf(leaf)) {
            for (y, &row) in plane.iter().enumerate() {
                lines |= if side.is_horizontal() {
                    u64::from(row != 0) << y
                } else {
                    row
                };
            }
        }
        Count::from(
            offset
                + if from_end {
                    lines.ilog2()
                } else {
                    lines.trailing_zeros()
                },
        )
        .into()
    }

    /// The state of a cell, counted from the tree's corner.
    pub fn state(&self, x: &Coord, y: &Coord) -> u8 {
        let leaf = self.node_at(
            LEAF_LEVEL,
            &(x.as_big() >> LEAF_LEVEL),
            &(y.as_big() >> LEAF_LEVEL),
        );
        let (column, row) = (
            x.to_wrapping_i64() as u32 % 64,
            y.to_wrapping_i64() as usize % 64,
        );
        tile::state_at(self.leaf(leaf).iter().map(|plane| plane[row]), column)
    }

    /// The node in the given column and row of the squares of `level`. At levels above its own the
    /// root represents the square that has the whole tree in its north-west corner.
    pub(super) fn node_at(&self, level: u32, column: &BigInt, row: &BigInt) -> NodeId {
        let depth = self.level().saturating_sub(level);
        if [column, row]
            .iter()
            .any(|at| **at < BigInt::ZERO || at.bits() > depth.into())
        {
            return NodeId::EMPTY;
        }
        (0..depth).rev().fold(self.root, |node, bit| {
            let half = |at: &BigInt| usize::from(at.bit(bit.into()));
            self.children(level + bit + 1, node)[2 * half(row) + half(column)]
        })
    }
}

fn find_highest_state(leaf: &[Tile]) -> u8 {
    // From the top plane down, keep the cells that have the bit whenever some do.
    let (mut cells, mut bits) = ([!0; tile::SIDE], [0; tile::MAX_PLANES]);
    for (plane, bit) in leaf.iter().zip(&mut bits).rev() {
        let fewer: Tile = std::array::from_fn(|row| cells[row] & plane[row]);
        if fewer != tile::EMPTY {
            (cells, *bit) = (fewer, 1);
        }
    }
    tile::state_at(bits, 0)
}
