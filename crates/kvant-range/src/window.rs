//! Copying a rectangle of cells out of the chunks, across chunk boundaries and the edges of a torus.

use crate::convert::Generation;
use kvant_core::tile::low_bits;

/// Cells as bit planes. Within a plane, consecutive words are below one another.
#[derive(Clone, Debug, Default)]
pub(crate) struct SumWindow {
    words: Vec<u64>,
    pub(crate) plane_count: usize,
    /// The number of words in a row.
    pub(crate) column_count: usize,
    pub(crate) row_count: usize,
}

impl SumWindow {
    /// An empty window that can hold up to `word_count` words without reallocating.
    pub(crate) fn with_capacity(word_count: usize) -> Self {
        Self {
            words: Vec::with_capacity(word_count),
            ..Self::default()
        }
    }

    #[inline(always)]
    pub(crate) fn word(&self, plane: usize, column: usize, row: usize) -> u64 {
        self.words[(plane * self.column_count + column) * self.row_count + row]
    }

    /// The live cells in one column of words.
    #[inline(always)]
    pub(crate) fn live_column(&self, column: usize) -> &[u64] {
        &self.words[column * self.row_count..][..self.row_count]
    }

    /// Copies the first `plane_count` planes of the cells from storage coordinates `left`, `top`.
    #[inline(always)]
    pub(crate) fn gather(
        &mut self,
        source: Generation<'_>,
        [left, top]: [i64; 2],
        [width, height]: [usize; 2],
        plane_count: usize,
    ) {
        let layout = &source.chunks.layout;
        (self.plane_count, self.column_count, self.row_count) =
            (plane_count, width.div_ceil(64), height);
        self.words.clear();
        self.words
            .resize(plane_count * self.column_count * height, 0);
        for rows in layout.axes[1].split(top..top + height as i64, layout.side) {
            for columns in layout.axes[0].split(left..left + width as i64, layout.side) {
                let (coord, [x, y]) = layout.locate(columns.start, rows.start);
                let Some(chunk) = source.chunks.find(coord, source.is_odd) else {
                    continue;
                };
                // Each piece is within one word of the chunk and one word of the window.
                let mut copied = 0;
                while copied < columns.length {
                    let (from, to) = (x + copied, columns.offset + copied);
                    let length = (columns.length - copied)
                        .min(64 - from % 64)
                        .min(64 - to % 64);
                    let mask = low_bits(length as u64);
                    for plane in 0..plane_count {
                        let input = &chunk[layout.word_index(plane, from, y)..][..rows.length];
                        let output = &mut self.words
                            [(plane * self.column_count + to / 64) * height + rows.offset..];
                        for (output, input) in output.iter_mut().zip(input) {
                            *output |= (input >> (from % 64) & mask) << (to % 64);
                        }
                    }
                    copied += length;
                }
            }
        }
    }
}
