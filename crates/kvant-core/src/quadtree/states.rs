//! Counting and replacing the states in a quadtree.

use super::{LEAF_LEVEL, NodeId, Quadtree};
use crate::tile::{self, Tile};
use crate::{BigUint, Count};

/// Each nonzero state in a row of a leaf, with the mask of the cells that have it.
fn split_by_state(leaf: &[Tile], row: usize) -> impl Iterator<Item = (u8, u64)> {
    let mut remaining = tile::occupied(leaf, row);
    std::iter::from_fn(move || {
        let column = remaining.lowest_one()?;
        let words = leaf.iter().map(|plane| plane[row]);
        let cells = (words.clone()).fold(!0, |cells, word| {
            cells & if word >> column & 1 == 1 { word } else { !word }
        });
        remaining &= !cells;
        Some((tile::state_at(words, column), cells))
    })
}

impl Quadtree {
    pub(crate) fn count_states(&self) -> Vec<(u8, Count)> {
        // The number of times that each node of the current level occurs in the expanded tree.
        let mut multiplicities = vec![BigUint::ZERO; self.node_count(self.level())];
        multiplicities[self.root.index()] = 1u8.into();
        for level in (LEAF_LEVEL + 1..=self.level()).rev() {
            let mut below = vec![BigUint::ZERO; self.node_count(level - 1)];
            for (node, multiplicity) in self.nodes(level).zip(&multiplicities) {
                for child in self.children(level, node) {
                    below[child.index()] += multiplicity;
                }
            }
            multiplicities = below;
        }
        let mut totals = vec![BigUint::ZERO; 256];
        for (leaf, multiplicity) in self.nodes(LEAF_LEVEL).zip(&multiplicities) {
            let mut counts = [0; 256];
            for (state, cells) in
                (0..tile::SIDE).flat_map(|row| split_by_state(self.leaf(leaf), row))
            {
                counts[usize::from(state)] += cells.count_ones();
            }
            for (total, count) in totals
                .iter_mut()
                .zip(counts)
                .filter(|(_, count)| *count > 0)
            {
                *total += multiplicity * count;
            }
        }
        let totals = (0..=u8::MAX).zip(totals.into_iter().map(Count::from));
        totals.filter(|(_, total)| *total > 0).collect()
    }

    /// The tree in which each nonzero `state` is replaced by `new_states[state]`.
    pub(crate) fn map_states(&self, new_states: &[u8; 256]) -> Self {
        let plane_count = tile::planes_for(new_states.iter().copied().max().unwrap_or(0));
        let split = |&node: &NodeId, level| self.children(level, node).map(NodeId::occupied);
        let fill_leaf = |&node: &NodeId, leaf: &mut [Tile]| {
            for row in 0..tile::SIDE {
                for (state, cells) in split_by_state(self.leaf(node), row) {
                    let bits = tile::state_to_bits(new_states[usize::from(state)]);
                    for (index, plane) in leaf.iter_mut().enumerate() {
                        plane[row] |= cells * u64::from(bits >> index & 1);
                    }
                }
            }
        };
        Self::build(self.root, self.level(), plane_count, split, fill_leaf)
    }
}
