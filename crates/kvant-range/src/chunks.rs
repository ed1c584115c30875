//! The storage of cells, and the record of which ones must be recomputed.

use crate::axis::AxisMapping;
use kvant_core::hash::HashMap;
use kvant_core::topology::Axis;
use kvant_core::{MemoryCap, Result, Rule};
use std::ops::Range;

/// The side of a chunk is about this many times the rule's reach, which keeps the halo a small part of
/// a window.
const SIDE_PER_REACH: usize = 8;
const MIN_SIDE: usize = 256;
const MAX_SIDE: usize = 1024;

/// An upper bound on a chunk's share of the hash map, the lists and their spare capacity.
const CHUNK_OVERHEAD_BYTES: u64 = 1024;

/// The number of chunks below which empty ones are freed only at the memory cap.
const MIN_GC_THRESHOLD: usize = 64;

/// A chunk's column and row.
pub(crate) type ChunkCoord = [i64; 2];

/// The size of the chunks, and the board that they cover.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChunkLayout {
    /// A power of two.
    pub(crate) side: usize,
    pub(crate) plane_count: usize,
    pub(crate) axes: [AxisMapping; 2],
}

impl ChunkLayout {
    pub(crate) fn new(rule: &Rule, reach: [usize; 2]) -> Self {
        Self {
            side: (SIDE_PER_REACH * reach[0].max(reach[1]))
                .next_power_of_two()
                .clamp(MIN_SIDE, MAX_SIDE),
            plane_count: rule.planes(),
            axes: [Axis::X, Axis::Y].map(|axis| AxisMapping::new(rule.topology(), axis)),
        }
    }

    pub(crate) fn words_per_plane(&self) -> usize {
        self.side * self.side / 64
    }

    /// The memory of one chunk, with both generations.
    pub(crate) fn chunk_bytes(&self) -> u64 {
        (2 * self.plane_count * self.words_per_plane() * size_of::<u64>()) as u64
            + CHUNK_OVERHEAD_BYTES
    }

    /// The index of the word that holds cell `x`, `y` of a chunk. A word is 64 cells of a row, with the
    /// leftmost in bit 0, and consecutive words are below one another.
    #[inline(always)]
    pub(crate) fn word_index(&self, plane: usize, x: usize, y: usize) -> usize {
        plane * self.words_per_plane() + x / 64 * self.side + y
    }

    /// The chunk of a cell in storage coordinates, and the cell's position in it.
    #[inline(always)]
    pub(crate) fn locate(&self, x: i64, y: i64) -> (ChunkCoord, [usize; 2]) {
        let shift = self.side.trailing_zeros();
        (
            [x >> shift, y >> shift],
            [x as usize & (self.side - 1), y as usize & (self.side - 1)],
        )
    }

    /// The storage coordinates of a chunk's top left cell.
    pub(crate) fn corner(&self, coord: ChunkCoord) -> [i64; 2] {
        coord.map(|index| index * self.side as i64)
    }
}

/// A rectangle within a chunk, without its `right` column and `bottom` row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChunkRect {
    pub(crate) left: usize,
    pub(crate) top: usize,
    pub(crate) right: usize,
    pub(crate) bottom: usize,
}

impl Default for ChunkRect {
    /// The empty rectangle, which is the identity of `include`.
    fn default() -> Self {
        Self {
            left: usize::MAX,
            top: usize::MAX,
            right: 0,
            bottom: 0,
        }
    }
}

impl ChunkRect {
    pub(crate) fn new([left, top]: [usize; 2], width: usize, height: usize) -> Self {
        Self {
            left,
            top,
            right: left + width,
            bottom: top + height,
        }
    }

    /// The bounding box of the set bits in `words`, a column whose top left cell is at `x`, `y`.
    #[inline(always)]
    pub(crate) fn from_column([x, y]: [usize; 2], words: &[u64]) -> Self {
        let columns = words.iter().fold(0, |columns, word| columns | word);
        if columns == 0 {
            return Self::default();
        }
        Self {
            left: x + columns.trailing_zeros() as usize,
            top: y + words.iter().position(|&word| word != 0).unwrap_or(0),
            right: x + columns.bit_width() as usize,
            bottom: y + words.iter().rposition(|&word| word != 0).unwrap_or(0) + 1,
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.right == 0
    }

    /// Extends the rectangle to contain `other`.
    #[inline]
    pub(crate) fn include(&mut self, other: Self) {
        (self.left, self.top) = (self.left.min(other.left), self.top.min(other.top));
        (self.right, self.bottom) = (self.right.max(other.right), self.bottom.max(other.bottom));
    }

    /// The columns and rows in storage coordinates, with `margin` more on each side.
    pub(crate) fn to_ranges(self, corner: [i64; 2], margin: [usize; 2]) -> [Range<i64>; 2] {
        let extend = |axis: usize, start: usize, end: usize| {
            corner[axis] + start as i64 - margin[axis] as i64
                ..corner[axis] + (end + margin[axis]) as i64
        };
        [
            extend(0, self.left, self.right),
            extend(1, self.top, self.bottom),
        ]
    }
}

/// The pending work of a chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ChunkActivity {
    /// Current cells that may differ from two generations earlier, and have not yet activated the
    /// cells within their reach.
    pub(crate) changed: ChunkRect,
    /// Cells whose next generation is still to be computed.
    pub(crate) active: ChunkRect,
    /// The value of `changed` for the next generation, so far.
    pub(crate) next_changed: ChunkRect,
    /// Current cells that were edited. They are not the result of a step, so they are recomputed two
    /// generations later even if nothing near them changes.
    pub(crate) edited: ChunkRect,
}

#[derive(Clone, Debug)]
pub(crate) struct ChunkHeader {
    pub(crate) coord: ChunkCoord,
    pub(crate) activity: ChunkActivity,
    pub(crate) is_in_worklist: bool,
}

/// The chunks that exist. A missing chunk is empty in both generations.
#[derive(Clone, Debug)]
pub(crate) struct Chunks {
    pub(crate) layout: ChunkLayout,
    indices: HashMap<ChunkCoord, usize>,
    pub(crate) headers: Vec<ChunkHeader>,
    /// Each chunk's words in even generations, and in odd ones.
    pub(crate) cells: [Vec<Box<[u64]>>; 2],
    /// The indices of the chunks that have any activity.
    pub(crate) worklist: Vec<usize>,
    pub(crate) memory_cap: MemoryCap,
    /// The memory outside the chunks that counts against the cap.
    pub(crate) reserved_bytes: u64,
    /// The chunk count at which empty chunks are next freed.
    gc_threshold: usize,
}

impl Chunks {
    pub(crate) fn new(layout: ChunkLayout, memory_cap: MemoryCap, reserved_bytes: u64) -> Self {
        Self {
            layout,
            indices: HashMap::default(),
            headers: Vec::new(),
            cells: Default::default(),
            worklist: Vec::new(),
            memory_cap,
            reserved_bytes,
            gc_threshold: MIN_GC_THRESHOLD,
        }
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.reserved_bytes + self.headers.len() as u64 * self.layout.chunk_bytes()
    }

    #[inline]
    pub(crate) fn find(&self, coord: ChunkCoord, is_odd: bool) -> Option<&[u64]> {
        Some(&self.cells[usize::from(is_odd)][*self.indices.get(&coord)?])
    }

    /// Each chunk's coordinates and words.
    pub(crate) fn iter(&self, is_odd: bool) -> impl Iterator<Item = (ChunkCoord, &[u64])> {
        let words = self.cells[usize::from(is_odd)]
            .iter()
            .map(|words| &words[..]);
        self.headers.iter().map(|header| header.coord).zip(words)
    }

    /// Creates a chunk if it is missing, adds it to the worklist and returns its index.
    pub(crate) fn enlist(&mut self, coord: ChunkCoord) -> Result<usize> {
        let index = match self.indices.get(&coord) {
            Some(&index) => index,
            None => self.insert(coord)?,
        };
        if !std::mem::replace(&mut self.headers[index].is_in_worklist, true) {
            self.worklist.push(index);
        }
        Ok(index)
    }

    fn insert(&mut self, coord: ChunkCoord) -> Result<usize> {
        self.memory_cap
            .check(self.memory_bytes() + self.layout.chunk_bytes())?;
        let word_count = self.layout.plane_count * self.layout.words_per_plane();
        for generation in &mut self.cells {
            generation.push(vec![0; word_count].into());
        }
        self.indices.insert(coord, self.headers.len());
        self.headers.push(ChunkHeader {
            coord,
            activity: ChunkActivity::default(),
            is_in_worklist: false,
        });
        Ok(self.headers.len() - 1)
    }

    /// Runs an idempotent `operation`. If it fails, frees the empty chunks and runs it again.
    pub(crate) fn retry_after_gc<T, E>(
        &mut self,
        operation: impl Fn(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.headers.len() >= self.gc_threshold {
            self.collect_garbage();
        }
        operation(self).or_else(|_| {
            self.collect_garbage();
            operation(self)
        })
    }

    /// Frees the chunks that are empty and inactive. This changes the indices of the others.
    fn collect_garbage(&mut self) {
        for index in (0..self.headers.len()).rev() {
            let is_empty =
                |generation: &Vec<Box<[u64]>>| generation[index].iter().all(|&word| word == 0);
            if !self.headers[index].is_in_worklist && self.cells.iter().all(is_empty) {
                self.headers.swap_remove(index);
                for generation in &mut self.cells {
                    generation.swap_remove(index);
                }
            }
        }
        self.indices.clear();
        self.worklist.clear();
        for (index, header) in self.headers.iter().enumerate() {
            self.indices.insert(header.coord, index);
            self.worklist.extend(header.is_in_worklist.then_some(index));
        }
        self.gc_threshold = MIN_GC_THRESHOLD.max(2 * self.headers.len());
    }
}
