//! Conversion between tiles and plane rows.

use super::{RowSource, RowVisitor, clear_padding};
use crate::Rect;
use std::ops::Range;

/// `HEIGHT` rows of an area, stored by columns of words, so that a tile's rows are shifted as vectors.
///
/// An `x` is counted from the area's left edge, and is between -63 and its last column.
#[derive(Debug)]
pub struct BandBuffer<const HEIGHT: usize> {
    width: u64,
    words_per_row: usize,
    /// For each plane, `words_per_row` columns and one more at each end, for tiles that overhang the area.
    columns: Vec<[u64; HEIGHT]>,
    plane_row: Vec<u64>,
}

impl<const HEIGHT: usize> BandBuffer<HEIGHT> {
    /// Whether the buffer for `area` is small, or no larger than the area's own planes.
    pub fn is_suitable_for(area: Rect) -> bool {
        area.height >= HEIGHT as u64 || area.width <= 1 << 16
    }

    /// An empty buffer for a non-empty area.
    pub fn new(width: u64, plane_count: usize) -> Self {
        let words_per_row = width.div_ceil(64) as usize;
        Self {
            width,
            words_per_row,
            columns: vec![[0; HEIGHT]; plane_count * (words_per_row + 2)],
            plane_row: vec![0; plane_count * words_per_row],
        }
    }

    /// The index of the column that contains `x`, and the bit of `x` in it.
    #[inline(always)]
    fn locate(&self, plane: usize, x: i64) -> (usize, u32) {
        let column = ((x >> 6) + 1) as usize;
        (plane * (self.words_per_row + 2) + column, x as u32 % 64)
    }

    /// Sets the bits of `rows`, which have `width` columns from `x`.
    #[inline(always)]
    pub fn add(&mut self, plane: usize, x: i64, width: u32, rows: &[u64; HEIGHT]) {
        let (index, shift) = self.locate(plane, x);
        let (rows, mut column) = (*rows, self.columns[index]);
        for y in 0..HEIGHT {
            column[y] |= rows[y] << shift;
        }
        self.columns[index] = column;
        if shift + width > 64 {
            let column = &mut self.columns[index + 1];
            for y in 0..HEIGHT {
                column[y] |= rows[y] >> (64 - shift);
            }
        }
    }

    /// At least `width` columns from `x`. Cells outside the area are 0.
    #[inline(always)]
    pub fn get(&self, plane: usize, x: i64, width: u32) -> [u64; HEIGHT] {
        let (index, shift) = self.locate(plane, x);
        let mut rows = self.columns[index];
        for row in &mut rows {
            *row >>= shift;
        }
        if shift + width > 64 {
            let column = &self.columns[index + 1];
            for y in 0..HEIGHT {
                rows[y] |= column[y] << (64 - shift);
            }
        }
        rows
    }

    /// The rows of the buffer that are in an area of `height` rows, if its first is row `top` of that area.
    #[inline(always)]
    pub fn clip_rows(top: i64, height: u64) -> Range<usize> {
        let clip = |row: i64| (row - top).clamp(0, HEIGHT as i64) as usize;
        clip(0)..clip(height as i64)
    }

    /// Visits the rows of [`clip_rows`](Self::clip_rows), and clears the buffer.
    #[inline(always)]
    pub fn drain_rows(&mut self, top: i64, height: u64, visit: &mut RowVisitor<'_>) {
        for y in Self::clip_rows(top, height) {
            assert!(y < HEIGHT);
            let planes = self.plane_row.chunks_exact_mut(self.words_per_row);
            for (plane, words) in planes.enumerate() {
                let columns = &self.columns[plane * (words.len() + 2) + 1..][..words.len()];
                (words.iter_mut().zip(columns)).for_each(|(word, column)| *word = column[y]);
                clear_padding(words, self.width);
            }
            visit((top + y as i64) as usize, &self.plane_row);
        }
        self.columns.as_flattened_mut().fill(0);
    }

    /// Reads the rows of [`clip_rows`](Self::clip_rows) from `source`, and clears the others.
    #[inline(always)]
    pub fn fill_rows(&mut self, top: i64, height: u64, source: &RowSource<'_>) {
        let rows = Self::clip_rows(top, height);
        if rows.len() < HEIGHT {
            self.columns.as_flattened_mut().fill(0);
        }
        for y in rows {
            assert!(y < HEIGHT);
            source((top + y as i64) as usize, &mut self.plane_row);
            for (plane, words) in self.plane_row.chunks_exact(self.words_per_row).enumerate() {
                let columns = &mut self.columns[plane * (words.len() + 2) + 1..][..words.len()];
                (columns.iter_mut().zip(words)).for_each(|(column, &word)| column[y] = word);
            }
        }
    }
}
