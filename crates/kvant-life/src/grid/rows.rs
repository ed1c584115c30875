//! Reading and writing a board row by row, without building a pattern.

use super::interleave::{deinterleave, interleave};
use super::layout::GridLayout;
use super::storage::GridStorage;
use kvant_core::dense::{RowSource, RowVisitor, clear_padding};
use kvant_core::tile::low_bits;
use kvant_kernel::Lanes;
use std::ops::Range;

/// The rows in `ys` that one stored row holds, each as its band's first lane and its index in `ys`.
fn list_rows(
    layout: &GridLayout,
    slab: usize,
    row: usize,
    ys: Range<usize>,
) -> impl Iterator<Item = (usize, usize)> + use<> {
    layout.bands(slab).filter_map(move |(band, rows)| {
        let y = rows.start + row;
        (y < rows.end && ys.contains(&y)).then(|| (band.lane, y - ys.start))
    })
}

/// One stored row in the linear order.
struct LinearRow {
    word_count: usize,
    /// `word_count` vectors for each plane.
    vectors: Vec<Lanes>,
    /// One plane of one band, and a spare word for a shift to reach.
    band_words: Vec<u64>,
}

impl LinearRow {
    fn new(layout: &GridLayout) -> Self {
        Self {
            word_count: layout.word_count,
            vectors: vec![Lanes::default(); layout.plane_count * layout.word_count],
            band_words: vec![0; layout.lanes_per_band * layout.word_count + 1],
        }
    }

    fn load(&mut self, storage: &GridStorage, slab: usize, row: usize) {
        for (plane, linear) in self.vectors.chunks_exact_mut(self.word_count).enumerate() {
            deinterleave(
                storage.level,
                &storage.row(slab, row)[storage.layout.plane(plane)],
                linear,
            );
        }
    }

    fn store(&self, storage: &mut GridStorage, slab: usize, row: usize) {
        for (plane, linear) in self.vectors.chunks_exact(self.word_count).enumerate() {
            let (level, vectors) = (storage.level, storage.layout.plane(plane));
            interleave(level, linear, &mut storage.row_mut(slab, row)[vectors]);
        }
    }

    /// Copies columns `xs` of the band at `lane` to a plane row.
    fn read_band(&mut self, lane: usize, xs: &Range<usize>, planes: &mut [u64]) {
        let planes = planes.chunks_mut(xs.len().div_ceil(64));
        for (linear, words) in self.vectors.chunks(self.word_count).zip(planes) {
            if xs.start == 0 {
                gather_lanes(linear, lane, words);
            } else {
                gather_lanes(linear, lane, &mut self.band_words[..xs.end.div_ceil(64)]);
                extract_bits(&self.band_words, xs.start, words);
            }
            clear_padding(words, xs.len() as u64);
        }
    }

    /// Copies a plane row to columns `xs` of the band at `lane`, which has `width` columns.
    fn write_band(&mut self, lane: usize, xs: &Range<usize>, width: usize, planes: &[u64]) {
        let planes = planes.chunks(xs.len().div_ceil(64));
        for (linear, mut words) in self.vectors.chunks_mut(self.word_count).zip(planes) {
            if xs.len() < width {
                let band_words = &mut self.band_words[..xs.end.div_ceil(64)];
                gather_lanes(linear, lane, band_words);
                insert_bits(words, xs, band_words);
                words = band_words;
            }
            for (lane, words) in (lane..Lanes::COUNT).zip(words.chunks(linear.len())) {
                (linear.iter_mut().zip(words)).for_each(|(vector, &word)| vector.0[lane] = word);
            }
        }
    }
}

/// Fills `words` with the first words of the band at `lane`.
#[inline]
fn gather_lanes(linear: &[Lanes], lane: usize, words: &mut [u64]) {
    for (lane, words) in (lane..Lanes::COUNT).zip(words.chunks_mut(linear.len())) {
        (words.iter_mut().zip(linear)).for_each(|(word, vector)| *word = vector.0[lane]);
    }
}

/// Fills `output` with the bits of `input` from `start`.
fn extract_bits(input: &[u64], start: usize, output: &mut [u64]) {
    let (input, shift) = (&input[start / 64..], start % 64);
    for ((output, low), high) in output.iter_mut().zip(input).zip(&input[1..]) {
        *output = low >> shift | high << 1 << (63 - shift);
    }
}

/// Replaces a non-empty range of the bits of `output`, which ends in its last word, with `input`.
fn insert_bits(input: &[u64], bits: &Range<usize>, output: &mut [u64]) {
    let (output, shift) = (&mut output[bits.start / 64..], bits.start % 64);
    let last_index = output.len() - 1;
    let after = output[last_index] & !low_bits((bits.end as u64 - 1) % 64 + 1);
    let mut carry = output[0] & low_bits(shift as u64);
    for (output, word) in output.iter_mut().zip(input.iter().chain(&[0])) {
        (*output, carry) = (word << shift | carry, word >> 1 >> (63 - shift));
    }
    output[last_index] |= after;
}

impl GridStorage {
    /// Implements `Engine::for_each_row` for these columns and rows, in the storage coordinates.
    pub(super) fn visit_rows(
        &self,
        xs: Range<usize>,
        ys: Range<usize>,
        visit: &mut RowVisitor<'_>,
    ) {
        let layout = &self.layout;
        let mut linear = LinearRow::new(layout);
        let mut planes = vec![0; layout.plane_count * xs.len().div_ceil(64)];
        for (slab, row) in list_stored_rows(layout, &ys) {
            linear.load(self, slab, row);
            for (lane, index) in list_rows(layout, slab, row, ys.clone()) {
                linear.read_band(lane, &xs, &mut planes);
                visit(index, &planes);
            }
        }
    }

    /// Implements `Engine::replace_rows` for these columns and rows, in the storage coordinates.
    pub(super) fn replace_rows(
        &mut self,
        xs: Range<usize>,
        ys: Range<usize>,
        source: &RowSource<'_>,
    ) {
        let layout = self.layout.clone();
        let mut linear = LinearRow::new(&layout);
        let mut planes = vec![0; layout.plane_count * xs.len().div_ceil(64)];
        for (slab, row) in list_stored_rows(&layout, &ys) {
            if xs.len() < layout.width || ys.len() < layout.height {
                linear.load(self, slab, row);
            }
            for (lane, index) in list_rows(&layout, slab, row, ys.clone()) {
                source(index, &mut planes);
                linear.write_band(lane, &xs, layout.width, &planes);
            }
            linear.store(self, slab, row);
        }
        self.are_halos_dirty = true;
    }
}

/// The slab and the index of each stored row that holds a row of `ys`, once each.
fn list_stored_rows(
    layout: &GridLayout,
    ys: &Range<usize>,
) -> impl Iterator<Item = (usize, usize)> + use<> {
    let band_height = layout.band_height;
    let slab_height = band_height * (Lanes::COUNT / layout.lanes_per_band);
    let Range { start, end } = *ys;
    (start / slab_height..end.div_ceil(slab_height)).flat_map(move |slab| {
        let ys = start.max(slab * slab_height)..end.min((slab + 1) * slab_height);
        ys.take(band_height).map(move |y| (slab, y % band_height))
    })
}
