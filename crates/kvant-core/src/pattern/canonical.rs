//! A pattern's canonical form under translation, rotation and reflection.

use super::Pattern;
use crate::quadtree::LEAF_LEVEL;
use crate::tile::{self, Tile};
use crate::{Bounds, Symmetry};

/// A key that is equal for two patterns exactly if translating, rotating or reflecting one gives the
/// other's cells. It ignores the rule and the generation, and is cheap to compare and to hash.
///
/// Its order and its hash may change between versions, so do not store them.
///
/// ```
/// # use kvant_core::{Pattern, Symmetry};
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let other = glider.transformed(Symmetry::Rotate90).translated(40, -7);
/// assert_eq!(glider.canonical_form(), other.canonical_form());
/// assert!(glider.canonicalized().same_cells(&other.canonicalized()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CanonicalForm(Vec<u64>);

impl Pattern {
    /// The key that this pattern shares with its translations, rotations and reflections.
    pub fn canonical_form(&self) -> CanonicalForm {
        CanonicalForm(self.find_min_encoding().0)
    }

    /// The orientation that [`canonical_form`](Self::canonical_form) encodes, with its bounds at (0, 0).
    #[must_use]
    pub fn canonicalized(&self) -> Self {
        self.transformed(self.find_min_encoding().1).at_origin()
    }

    /// The smallest encoding of any orientation, and that orientation.
    fn find_min_encoding(&self) -> (Vec<u64>, Symmetry) {
        let Some(bounds) = self.bounds() else {
            return Default::default();
        };
        let plane_count = tile::planes_for(self.highest_state());
        let (mut min_encoding, mut min_symmetry) = (Vec::new(), Symmetry::Identity);
        let mut offer = |encoding: &[u64], symmetry| {
            if min_encoding.is_empty() || encoding < &min_encoding[..] {
                encoding.clone_into(&mut min_encoding);
                min_symmetry = symmetry;
            }
        };
        match (bounds.width.to_u64(), bounds.height.to_u64()) {
            (Some(width @ ..=64), Some(height @ ..=64)) => {
                let mut planes = self.copy_tile_at(&bounds, plane_count);
                encode_small(&mut planes, [width as usize, height as usize], offer);
            }
            _ => {
                for symmetry in Symmetry::ALL {
                    offer(
                        &self.transformed(symmetry).encode_tree(plane_count),
                        symmetry,
                    );
                }
            }
        }
        (min_encoding, min_symmetry)
    }

    /// The planes of a pattern whose `bounds` fit one tile, moved to that tile's corner.
    fn copy_tile_at(&self, bounds: &Bounds, plane_count: usize) -> Vec<Tile> {
        if self.tree.level() > LEAF_LEVEL {
            let tree = self.quadtree_in(bounds);
            return tree.leaf(tree.root())[..plane_count].to_vec();
        }
        let left = (&bounds.x - &self.corner.0).to_wrapping_i64() as u32;
        let top = (&bounds.y - &self.corner.1).to_wrapping_i64() as usize;
        let mut planes = vec![tile::EMPTY; plane_count];
        for (output, input) in planes.iter_mut().zip(self.tree.leaf(self.tree.root())) {
            for (output, input) in output.iter_mut().zip(&input[top..]) {
                *output = input >> left;
            }
        }
        planes
    }

    /// The quadtree of the cells with its corner at their bounds. Nodes are numbered in the order of
    /// their first occurrence, so equal cells give equal words.
    fn encode_tree(&self, plane_count: usize) -> Vec<u64> {
        let tree = self
            .tree
            .window(&self.tree.bounds().cloned().unwrap_or_default());
        let mut words = vec![
            u64::MAX,
            tree.level().into(),
            plane_count as u64,
            tree.node_count(LEAF_LEVEL) as u64,
        ];
        for leaf in tree.nodes(LEAF_LEVEL).skip(1) {
            words.extend(tree.leaf(leaf)[..plane_count].as_flattened());
        }
        for level in LEAF_LEVEL + 1..=tree.level() {
            words.push(tree.node_count(level) as u64);
            for node in tree.nodes(level) {
                words.extend(tree.children(level, node).map(|child| child.index() as u64));
            }
        }
        words
    }
}

/// Passes `offer` each orientation of `planes`, as a header and then the rows of each plane.
fn encode_small(
    planes: &mut [Tile],
    mut size: [usize; 2],
    mut offer: impl FnMut(&[u64], Symmetry),
) {
    let side = size[0].max(size[1]).next_power_of_two();
    let mut encoding = Vec::with_capacity(1 + planes.len() * side);
    let mut is_transposed = false;
    for symmetry in Symmetry::ALL {
        if symmetry.swaps_axes() != is_transposed {
            planes
                .iter_mut()
                .for_each(|plane| tile::transpose_squares(&mut plane[..side]));
            size.reverse();
            is_transposed = !is_transposed;
        }
        let [width, height] = size;
        // The header orders the orientations with fewer rows first.
        if height > width {
            continue;
        }
        encoding.clear();
        encoding.push((height << 8 | width) as u64);
        for plane in &*planes {
            encoding.extend((0..height).map(|y| {
                let row = plane[if symmetry.negates_y() {
                    height - 1 - y
                } else {
                    y
                }];
                if symmetry.negates_x() {
                    row.reverse_bits() >> (64 - width)
                } else {
                    row
                }
            }));
        }
        offer(&encoding, symmetry);
    }
}
