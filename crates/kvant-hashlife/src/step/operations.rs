//! Quadtree operations on arrays of nodes, with their lookups batched.

use super::Steppers;
use crate::store::{
    EMPTY, Id, Key, LookupBuffer, PAIR_TAG, Quad, StoreWriter, is_pair, pair_key, prefetch_node,
    strip_tag,
};

/// The number of windows that are copied out of the store at a time: one for each AVX-512 lane.
const WINDOWS_PER_CALL: usize = 8;

/// The offsets of the nine overlapping children, in quarters of the node's side.
pub(super) const CHILD_OFFSETS: [[u32; 2]; 9] = [
    [0, 0],
    [2, 0],
    [0, 2],
    [2, 2],
    [1, 0],
    [0, 1],
    [1, 1],
    [2, 1],
    [1, 2],
];

#[derive(Clone, Default)]
pub(super) struct OperationBuffers {
    lookups: LookupBuffer,
    quads: Vec<Quad>,
    pair_ids: Vec<[Id; 1]>,
    windows: Vec<u64>,
    leaves: Vec<u64>,
    stepper_scratch: Vec<u64>,
}

impl OperationBuffers {
    pub(super) fn bytes(&self) -> usize {
        let word_count =
            self.windows.capacity() + self.leaves.capacity() + self.stepper_scratch.capacity();
        self.lookups.bytes()
            + self.quads.capacity() * size_of::<Quad>()
            + self.pair_ids.capacity() * size_of::<Id>()
            + word_count * size_of::<u64>()
    }
}

pub(super) struct Operations<'a> {
    pub(super) writer: StoreWriter<'a>,
    steppers: &'a Steppers,
    buffers: &'a mut OperationBuffers,
}

/// The five nodes that overlap four adjacent ones, in the order of [`CHILD_OFFSETS`].
#[inline(always)]
fn build_overlapping_quads([nw, ne, sw, se]: [Quad; 4]) -> [Quad; 5] {
    [
        [nw[1], ne[0], nw[3], ne[2]],
        [nw[2], nw[3], sw[0], sw[1]],
        [nw[3], ne[2], sw[1], se[0]],
        [ne[2], ne[3], se[0], se[1]],
        [sw[1], se[0], sw[3], se[2]],
    ]
}

/// The four overlapping nodes that a 3x3 arrangement in the order of [`CHILD_OFFSETS`] makes.
#[inline(always)]
fn build_regrouped_quads([nw, ne, sw, se, north, west, middle, east, south]: [Id; 9]) -> [Quad; 4] {
    [
        [nw, north, west, middle],
        [north, ne, middle, east],
        [west, middle, sw, south],
        [middle, east, south, se],
    ]
}

#[inline(always)]
fn grow_to<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}

impl<'a> Operations<'a> {
    pub(super) fn new(
        writer: StoreWriter<'a>,
        steppers: &'a Steppers,
        buffers: &'a mut OperationBuffers,
    ) -> Self {
        Self {
            writer,
            steppers,
            buffers,
        }
    }

    /// Writes the nine overlapping children of each of `parents` to `nines`.
    pub(super) fn expand(&mut self, parents: &[Id], nines: &mut [Id]) {
        let (nodes, nines) = (
            self.writer.nodes(),
            &mut nines.as_chunks_mut::<9>().0[..parents.len()],
        );
        for (nine, &parent) in nines.iter_mut().zip(parents) {
            let children = nodes[parent as usize].key();
            nine[..4].copy_from_slice(&children);
            children
                .iter()
                .for_each(|&child| prefetch_node(nodes, child));
        }
        self.writer.intern_nodes(
            &mut self.buffers.lookups,
            nines,
            #[inline(always)]
            |_, nine| {
                let get_quad = |index: usize| nodes[nine[index] as usize].key();
                build_overlapping_quads([get_quad(0), get_quad(1), get_quad(2), get_quad(3)])
            },
        );
    }

    /// Writes the four overlapping nodes that each group of nine makes to `fours`.
    pub(super) fn regroup(&mut self, nines: &[Id], fours: &mut [Id]) {
        let nines = nines.as_chunks::<9>().0;
        self.writer.intern_nodes(
            &mut self.buffers.lookups,
            &mut fours.as_chunks_mut::<4>().0[..nines.len()],
            #[inline(always)]
            |index, _| build_regrouped_quads(nines[index]),
        );
    }

    /// Writes the node that each group of four makes to `parents`.
    pub(super) fn join(&mut self, fours: &[Id], parents: &mut [Id]) {
        let fours = fours.as_chunks::<4>().0;
        self.writer.intern_nodes(
            &mut self.buffers.lookups,
            &mut parents.as_chunks_mut::<1>().0[..fours.len()],
            #[inline(always)]
            |index, _| [fours[index]],
        );
    }

    /// Replaces each of `ids`, unless it is empty, with the node whose key `create_key` makes from it.
    #[inline(always)]
    pub(super) fn wrap(&mut self, ids: &mut [Id], create_key: impl Fn(Id) -> Key) {
        self.writer.intern_nodes(
            &mut self.buffers.lookups,
            ids.as_chunks_mut::<1>().0,
            #[inline(always)]
            |_, &mut [id]| {
                [if id == EMPTY {
                    [EMPTY; 4]
                } else {
                    create_key(id)
                }]
            },
        );
    }

    /// Like [`expand`](Self::expand), but writes the center of each child, whose height is `height`.
    pub(super) fn expand_to_centers(&mut self, height: usize, parents: &[Id], nines: &mut [Id]) {
        let (nodes, mut quads) = (self.writer.nodes(), std::mem::take(&mut self.buffers.quads));
        for &parent in parents {
            nodes[parent as usize]
                .key()
                .iter()
                .for_each(|&child| prefetch_node(nodes, child));
        }
        quads.clear();
        for &parent in parents {
            let corners = nodes[parent as usize]
                .key()
                .map(|child| nodes[child as usize].key());
            quads.extend_from_slice(&corners);
            quads.extend_from_slice(&build_overlapping_quads(corners));
        }
        self.extract_centers(height, &quads, nines);
        self.buffers.quads = quads;
    }

    /// Like [`regroup`](Self::regroup), but writes the center of each node, whose height is `height`.
    pub(super) fn regroup_to_centers(&mut self, height: usize, nines: &[Id], fours: &mut [Id]) {
        let mut quads = std::mem::take(&mut self.buffers.quads);
        quads.clear();
        for &nine in nines.as_chunks::<9>().0 {
            quads.extend_from_slice(&build_regrouped_quads(nine));
        }
        self.extract_centers(height, &quads, fours);
        self.buffers.quads = quads;
    }

    fn extract_centers(&mut self, height: usize, quads: &[Quad], centers: &mut [Id]) {
        let centers = &mut centers[..quads.len()];
        if height == 0 {
            let stepper = &*self.steppers.leaf;
            let word_count = stepper.word_count();
            return self.map_windows(quads, &[], centers, |windows, leaves, _| {
                for (window, leaf) in windows
                    .chunks(4 * word_count)
                    .zip(leaves.chunks_mut(word_count))
                {
                    stepper.extract_center(window, leaf);
                }
            });
        }
        let nodes = self.writer.nodes();
        quads
            .as_flattened()
            .iter()
            .for_each(|&child| prefetch_node(nodes, child));
        self.writer.intern_nodes(
            &mut self.buffers.lookups,
            centers.as_chunks_mut::<1>().0,
            #[inline(always)]
            |index, _| {
                let get_inner =
                    |quadrant: usize| nodes[quads[index][quadrant] as usize].key()[3 - quadrant];
                [[get_inner(0), get_inner(1), get_inner(2), get_inner(3)]]
            },
        );
    }

    /// Applies `process` to the windows of `count` nodes of height 0, and interns the leaves that it
    /// writes. If `parents` has a second layer, the windows are the union of the layers.
    pub(super) fn map_node_windows(
        &mut self,
        parents: &[Id],
        count: usize,
        output: &mut [Id],
        process: impl Fn(&[u64], &mut [u64], &mut Vec<u64>),
    ) {
        let mut quads = std::mem::take(&mut self.buffers.quads);
        quads.clear();
        quads.extend(parents.iter().map(|&parent| self.writer.key(parent)));
        self.map_windows(&quads[..count], &quads[count..], output, process);
        self.buffers.quads = quads;
    }

    fn map_windows(
        &mut self,
        quads: &[Quad],
        second_layer: &[Quad],
        output: &mut [Id],
        process: impl Fn(&[u64], &mut [u64], &mut Vec<u64>),
    ) {
        let (writer, buffers) = (&mut self.writer, &mut *self.buffers);
        let word_count = self.steppers.leaf.word_count();
        let prefetch_windows = |start: usize| {
            let ids = quads
                .as_flattened()
                .iter()
                .skip(4 * start)
                .take(4 * WINDOWS_PER_CALL);
            ids.for_each(|&leaf| writer.prefetch_leaf(leaf));
        };
        prefetch_windows(0);
        let leaves = grow_to(&mut buffers.leaves, output.len() * word_count);
        let outputs =
            leaves.chunks_mut(WINDOWS_PER_CALL * word_count * (output.len() / quads.len()));
        for (start, leaves) in (0..quads.len()).step_by(WINDOWS_PER_CALL).zip(outputs) {
            let range = start..quads.len().min(start + WINDOWS_PER_CALL);
            let windows = grow_to(&mut buffers.windows, range.len() * 4 * word_count);
            for (words, &leaf) in windows
                .chunks_exact_mut(word_count)
                .zip(quads[range.clone()].as_flattened())
            {
                writer.read_leaf(leaf, words, |word, value| *word = value);
            }
            let second_layer = second_layer
                .get(range.clone())
                .unwrap_or_default()
                .as_flattened();
            for (words, &leaf) in windows.chunks_exact_mut(word_count).zip(second_layer) {
                writer.read_leaf(leaf, words, |word, value| *word |= value);
            }
            prefetch_windows(range.end);
            process(windows, leaves, &mut buffers.stepper_scratch);
        }
        writer.intern_leaves(&mut buffers.lookups, leaves, output);
    }

    /// Replaces each pair in `ids[..len]` with its first layer, and writes the second layers to
    /// `ids[len..2 * len]`. Returns the number of ids in use, which stays `len` if there is no pair.
    #[inline(always)]
    pub(super) fn split_layers(&self, ids: &mut [Id], len: usize) -> usize {
        if self.steppers.stream.is_none() || !ids[..len].iter().any(|&id| is_pair(id)) {
            return len;
        }
        let (nodes, (first_layer, second_layer)) = (self.writer.nodes(), ids.split_at_mut(len));
        for (first, second) in first_layer.iter_mut().zip(second_layer) {
            let pair = std::hint::select_unpredictable(is_pair(*first), strip_tag(*first), EMPTY);
            let key = nodes[pair as usize].key();
            *first = std::hint::select_unpredictable(pair == EMPTY, *first, key[0]);
            *second = key[1];
        }
        2 * len
    }

    /// The inverse of [`split_layers`](Self::split_layers). With `Pairing::BothLayers`, cells that are
    /// only in the second layer move to the first, which gives the same result from a simpler job.
    #[inline(always)]
    pub(super) fn merge_layers(&mut self, ids: &mut [Id], len: usize, pairing: Pairing) {
        if ids.len() > len {
            self.create_pairs(ids, len, pairing);
        }
    }

    fn create_pairs(&mut self, ids: &mut [Id], len: usize, pairing: Pairing) {
        let (first_layer, second_layer) = ids.split_at_mut(len);
        let pairs = grow_to(&mut self.buffers.pair_ids, len);
        self.writer.intern_nodes(
            &mut self.buffers.lookups,
            pairs,
            #[inline(always)]
            |index, _| {
                let (first, second) = (first_layer[index], second_layer[index]);
                let is_pair =
                    (second != EMPTY) & ((first != EMPTY) | (pairing == Pairing::SecondLayer));
                [std::hint::select_unpredictable(
                    is_pair,
                    pair_key(first, second),
                    [EMPTY; 4],
                )]
            },
        );
        for ((first, second), &[pair]) in first_layer.iter_mut().zip(&*second_layer).zip(&*pairs) {
            *first =
                std::hint::select_unpredictable(pair == EMPTY, *first | second, pair | PAIR_TAG);
        }
    }
}

/// When two layers are stored as a pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pairing {
    /// If the second layer is not empty.
    SecondLayer,
    /// If neither layer is empty.
    BothLayers,
}
