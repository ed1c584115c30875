//! Serde for a pattern, as its quadtree, so that a huge one stays small.

use super::{Anchor, Notes, Pattern};
use crate::quadtree::{LEAF_LEVEL, Quadtree};
use crate::tile::{self, Tile};
use crate::{Coord, Count, Rule};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Nodes are numbered from 1 within each level, and 0 is the empty node.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Pattern")]
struct SerializedPattern {
    rule: Rule,
    generation: Count,
    notes: Notes,
    /// The position of the root's top left cell.
    x: Coord,
    y: Coord,
    /// Each leaf's planes, as rows from the top without the empty ones at the end.
    ///
    /// A loose anchor follows them as `[], [[width, height]]`. It has no field of its own, since
    /// positional formats could then not read the patterns that version 0.1 stored.
    leaves: Vec<Vec<Vec<u64>>>,
    /// Each level's nodes, upwards from the leaves. The root is node 1 of the last level.
    branches: Vec<Vec<[usize; 4]>>,
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (tree, x, y) = self.quadtree();
        let rows = |plane: &Tile| {
            plane[..plane
                .iter()
                .rposition(|&row| row != 0)
                .map_or(0, |last| last + 1)]
                .to_vec()
        };
        let leaves = tree
            .nodes(LEAF_LEVEL)
            .skip(1)
            .map(|leaf| tree.leaf(leaf).iter().map(rows).collect());
        let branches = (LEAF_LEVEL + 1..=tree.level()).map(|level| {
            tree.nodes(level)
                .skip(1)
                .map(|node| tree.children(level, node).map(|child| child.index()))
                .collect()
        });
        let anchor = match self.anchor {
            Anchor::Fixed => vec![],
            Anchor::Loose { width, height } => vec![vec![], vec![vec![width, height]]],
        };
        let serialized = SerializedPattern {
            rule: self.rule.clone(),
            generation: self.generation.clone(),
            notes: self.notes().clone(),
            x: x.clone(),
            y: y.clone(),
            leaves: leaves.chain(anchor).collect(),
            branches: branches.collect(),
        };
        serialized.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SerializedPattern {
            rule,
            generation,
            notes,
            x,
            y,
            mut leaves,
            branches,
        } = SerializedPattern::deserialize(deserializer)?;
        let mut anchor = Anchor::Fixed;
        if let [.., marker, size] = &leaves[..]
            && marker.is_empty()
            && let [size] = &size[..]
            && let [width, height] = size[..]
        {
            anchor = Anchor::Loose { width, height };
            leaves.truncate(leaves.len() - 2);
        }
        if !leaves.iter().all(|leaf| is_valid_leaf(leaf)) {
            return Err(de::Error::custom(
                "a leaf of the pattern does not hold 64x64 cell states",
            ));
        }
        let mut count = leaves.len();
        for nodes in &branches {
            if nodes.as_flattened().iter().any(|&child| child > count) {
                return Err(de::Error::custom(
                    "a node of the pattern has a child that is not defined",
                ));
            }
            count = nodes.len();
        }
        let tree = match count {
            0 => Quadtree::default(),
            1 => Quadtree::build(
                0,
                LEAF_LEVEL + branches.len() as u32,
                leaves.iter().map(Vec::len).max().unwrap_or(1),
                |&node: &usize, level| {
                    branches[(level - LEAF_LEVEL - 1) as usize][node]
                        .map(|child| child.checked_sub(1))
                },
                |&leaf, tiles| {
                    for (tile, rows) in tiles.iter_mut().zip(&leaves[leaf]) {
                        tile[..rows.len()].copy_from_slice(rows);
                    }
                },
            ),
            _ => return Err(de::Error::custom("the pattern has more than one root")),
        };
        Ok(Self::from_quadtree(tree, x, y)
            .with_rule(rule)
            .with_anchor(anchor)
            .with_generation(generation)
            .with_notes(notes))
    }
}

/// Whether no cell is both live and dying, or has the age 255, which would be state 256.
fn is_valid_leaf(planes: &[Vec<u64>]) -> bool {
    let row_is_valid = |y| {
        let word = |plane: usize| {
            planes
                .get(plane)
                .and_then(|rows| rows.get(y))
                .copied()
                .unwrap_or(0)
        };
        let ages = || (1..tile::MAX_PLANES).map(word);
        ages().all(|age| age & word(0) == 0) && ages().fold(!0, |all, age| all & age) == 0
    };
    let fits =
        planes.len() <= tile::MAX_PLANES && planes.iter().all(|rows| rows.len() <= tile::SIDE);
    fits && (0..tile::SIDE).all(row_is_valid)
}
