//! Construction of a quadtree, with hash-consing.

use super::{LEAF_LEVEL, NodeId, Quadtree};
use crate::hash::HashMap;
use crate::random::mix;
use crate::tile::{self, Tile};
use std::convert::Infallible;
use std::hash::Hash;
use std::sync::OnceLock;

/// Numbers values from 1 in the order in which they are first seen.
pub(super) struct Interner<T> {
    ids: HashMap<T, NodeId>,
    values: Vec<T>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn new() -> Self {
        Self {
            ids: HashMap::default(),
            values: Vec::new(),
        }
    }

    fn push_unique(&mut self, value: Option<T>) -> NodeId {
        value.map_or(NodeId::EMPTY, |value| {
            self.values.push(value);
            to_node_id(self.values.len())
        })
    }

    pub(super) fn intern(&mut self, value: Option<T>) -> NodeId {
        value.map_or(NodeId::EMPTY, |value| {
            *self.ids.entry(value).or_insert_with_key(|value| {
                self.values.push(value.clone());
                to_node_id(self.values.len())
            })
        })
    }
}

fn to_node_id(index: usize) -> NodeId {
    NodeId(u32::try_from(index).expect("memory runs out long before a level has 2^32 nodes"))
}

impl Quadtree {
    /// Builds a tree of the given level from any recursive description of its nodes.
    ///
    /// A *key* identifies a node's cells. `split` gets a key and its level, and returns the keys of
    /// its children in the order of [`children`](Self::children), with `None` for one that is known
    /// to be empty. `fill_leaf` draws a key of [`LEAF_LEVEL`] on `planes` empty tiles. Each is called once
    /// for each distinct key of a level. Equal nodes are shared, and empty ones
    /// are dropped.
    pub fn build<K: Clone + Eq + Hash>(
        root: K,
        level: u32,
        planes: usize,
        split: impl FnMut(&K, u32) -> [Option<K>; 4],
        fill_leaf: impl FnMut(&K, &mut [Tile]),
    ) -> Self {
        let planes = planes.clamp(1, tile::MAX_PLANES);
        let leaves = |keys: &[K]| fill_leaves(keys, planes, fill_leaf);
        Self::build_levels(root, level, planes, split, leaves, Interner::intern)
    }

    /// As [`build`](Self::build), from leaves that are already filled, without copying them.
    ///
    /// `tiles` has `planes` tiles for each leaf, the first of which is empty, and `leaf_index` gives a
    /// key's index among them. No key may occur twice.
    pub(crate) fn build_from_leaves<K: Clone + Eq + Hash>(
        root: K,
        level: u32,
        (tiles, planes): (Vec<Tile>, usize),
        split: impl FnMut(&K, u32) -> [Option<K>; 4],
        leaf_index: impl Fn(&K) -> usize,
    ) -> Self {
        let leaves = |keys: &[K]| {
            let (leaves, ids) = deduplicate_leaves(tiles, planes);
            let by_key = keys.iter().map(|key| ids[leaf_index(key)]);
            (leaves, [NodeId::EMPTY].into_iter().chain(by_key).collect())
        };
        Self::build_levels(root, level, planes, split, leaves, Interner::push_unique)
    }

    fn build_levels<K: Clone + Eq + Hash>(
        root: K,
        level: u32,
        planes: usize,
        mut split: impl FnMut(&K, u32) -> [Option<K>; 4],
        leaves: impl FnOnce(&[K]) -> (Vec<Tile>, Vec<NodeId>),
        assign_id: impl Fn(&mut Interner<K>, Option<K>) -> NodeId,
    ) -> Self {
        let split = |key: &K, level| Ok::<_, Infallible>(split(key, level));
        let Ok((keys, key_levels)) = expand_keys(root, level, split, assign_id);

        // Bottom-up pass: `ids` maps a key's index to its node.
        let (leaves, mut ids) = leaves(&keys);
        let empty = [NodeId::EMPTY; 4];
        let mut branches = Vec::new();
        for key_nodes in key_levels.into_iter().rev() {
            let mut nodes = Interner::new();
            let renamed = key_nodes
                .iter()
                .map(|node| node.map(|key| ids[key.index()]));
            let numbered = renamed.map(|node| nodes.intern((node != empty).then_some(node)));
            ids = [NodeId::EMPTY].into_iter().chain(numbered).collect();
            nodes.values.insert(0, empty);
            branches.push(nodes.values);
        }
        let (population, bounds) = (OnceLock::new(), OnceLock::new());
        Self {
            planes,
            leaves,
            branches,
            root: ids[1],
            population,
            bounds,
        }
    }
}

/// For each level from the root down, each key's children as indices, from 1, of the next level's keys.
type KeyLevels = Vec<Vec<[NodeId; 4]>>;

/// The top-down pass: splits `root` down to [`LEAF_LEVEL`] and returns the keys of the leaves.
pub(super) fn expand_keys<K: Clone + Eq + Hash, E>(
    root: K,
    level: u32,
    mut split: impl FnMut(&K, u32) -> Result<[Option<K>; 4], E>,
    assign_id: impl Fn(&mut Interner<K>, Option<K>) -> NodeId,
) -> Result<(Vec<K>, KeyLevels), E> {
    let mut keys = vec![root];
    let mut key_levels = Vec::new();
    for level in (LEAF_LEVEL + 1..=level).rev() {
        let mut below = Interner::new();
        let mut nodes = Vec::with_capacity(keys.len());
        for key in &keys {
            nodes.push(split(key, level)?.map(|child| assign_id(&mut below, child)));
        }
        key_levels.push(nodes);
        keys = below.values;
    }
    Ok((keys, key_levels))
}

/// The distinct leaves, and the leaf for each key's number.
fn fill_leaves<K>(
    keys: &[K],
    planes: usize,
    mut fill_leaf: impl FnMut(&K, &mut [Tile]),
) -> (Vec<Tile>, Vec<NodeId>) {
    let mut leaves = Vec::with_capacity((keys.len().min(1 << 16) + 1) * planes);
    leaves.resize(planes, tile::EMPTY);
    let mut ids_by_hash = HashMap::default();
    let mut ids = vec![NodeId::EMPTY];
    for key in keys {
        let start = leaves.len();
        leaves.resize(start + planes, tile::EMPTY);
        let (existing, leaf) = leaves.split_at_mut(start);
        fill_leaf(key, leaf);
        let id = intern_leaf(leaf, existing, &mut ids_by_hash);
        if id.index() * planes != start {
            leaves.truncate(start);
        }
        ids.push(id);
    }
    leaves.shrink_to_fit();
    (leaves, ids)
}

/// The distinct leaves among `tiles`, moved to the front, and the leaf for each old index.
fn deduplicate_leaves(mut tiles: Vec<Tile>, planes: usize) -> (Vec<Tile>, Vec<NodeId>) {
    let (mut ids_by_hash, mut ids, mut kept_length) =
        (HashMap::default(), vec![NodeId::EMPTY], planes);
    for start in (planes..tiles.len()).step_by(planes) {
        let id = intern_leaf(
            &tiles[start..][..planes],
            &tiles[..kept_length],
            &mut ids_by_hash,
        );
        if id.index() * planes == kept_length {
            if start != kept_length {
                tiles.copy_within(start..start + planes, kept_length);
            }
            kept_length += planes;
        }
        ids.push(id);
    }
    tiles.truncate(kept_length);
    tiles.shrink_to_fit();
    (tiles, ids)
}

/// The number of the leaf among `existing` that equals this one, or else the next number.
fn intern_leaf(leaf: &[Tile], existing: &[Tile], ids_by_hash: &mut HashMap<u64, NodeId>) -> NodeId {
    if leaf.iter().all(|plane| *plane == tile::EMPTY) {
        return NodeId::EMPTY;
    }
    let new_id = to_node_id(existing.len() / leaf.len());
    let id = *ids_by_hash.entry(hash_leaf(leaf)).or_insert(new_id);
    match id != new_id && existing[id.index() * leaf.len()..].starts_with(leaf) {
        true => id,
        false => new_id,
    }
}

/// A hash in four independent chains, with one multiplication for two words. A collision only leaves two
/// equal leaves unshared.
fn hash_leaf(leaf: &[Tile]) -> u64 {
    let mut chains = [mix(1), mix(2), mix(3), mix(4)];
    for words in leaf.as_flattened().as_chunks::<8>().0 {
        for (chain, [first, second]) in chains.iter_mut().zip(words.as_chunks().0) {
            let (low, high) = (*chain ^ first).carrying_mul(second ^ const { mix(5) }, 0);
            *chain = low ^ high;
        }
    }
    chains.into_iter().fold(0, |hash, chain| mix(hash ^ chain))
}
