//! Finding the cells that changed between two frames.

use crate::engine_ext::for_each_wrapped_row;
use crate::tile::{self, SIDE};
use crate::{Bounds, Count, Engine, MemoryCap, Rect, Result};

/// Reports the cells of an area that changed since the last [`update`](Self::update), so that a viewer
/// redraws only those. It works with any engine and any step size, and sees edits too.
///
/// An update compares the area 64 cells at a time. The first is against an empty area.
///
/// ```
/// # use kvant_core::{ChangeTracker, Engine, Rect, Reference};
/// # let mut engine = Reference::new(&"3o!".parse()?)?;
/// let mut tracker = ChangeTracker::new(Rect::new(-8, -8, 16, 16))?;
/// tracker.update(&engine)?;
///
/// engine.step(1)?;
/// tracker.update(&engine)?;
/// assert_eq!(tracker.changed_rects().collect::<Vec<_>>(), [Rect::new(0, -1, 3, 3)]);
/// assert_eq!(tracker.changed_cells().collect::<Vec<_>>(), [(1, -1, 1), (0, 0, 0), (2, 0, 0), (1, 1, 1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ChangeTracker {
    area: Rect,
    words_per_row: usize,
    /// Each plane of the cells at the last update, in row-major order.
    planes: Vec<Vec<u64>>,
    /// The cells that the last update found changed, in the same layout.
    changes: Vec<u64>,
}

impl ChangeTracker {
    /// A tracker for the cells of `area`.
    ///
    /// # Errors
    /// If `area` is out of range, or too large for the default [`MemoryCap`].
    pub fn new(area: Rect) -> Result<Self> {
        let word_count = Count::from(area.width.div_ceil(64)) * area.height;
        MemoryCap::default().check(word_count * 2 * size_of::<u64>() as u64)?;
        Bounds::from(area).to_rect()?;
        let words_per_row = area.width.div_ceil(64) as usize;
        Ok(Self {
            area,
            words_per_row,
            planes: Vec::new(),
            changes: vec![0; words_per_row * area.height as usize],
        })
    }

    /// The area that it tracks.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// Compares `engine`'s cells with those of the last update.
    ///
    /// # Errors
    /// As [`EngineExt::read_states`](crate::EngineExt::read_states).
    pub fn update(&mut self, engine: &(impl Engine + ?Sized)) -> Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let (words_per_row, word_count) = (self.words_per_row, self.changes.len());
        let empty_row = vec![0; words_per_row];
        for_each_wrapped_row(engine, self.area, &mut |row, words| {
            let plane_count = self.planes.len().max(words.len() / words_per_row);
            self.planes.resize_with(plane_count, || vec![0; word_count]);
            let changes = &mut self.changes[row * words_per_row..][..words_per_row];
            changes.fill(0);
            let new_rows = words
                .chunks_exact(words_per_row)
                .chain(std::iter::repeat(&empty_row[..]));
            for (plane, new_row) in self.planes.iter_mut().zip(new_rows) {
                for ((changes, old), &new) in changes
                    .iter_mut()
                    .zip(&mut plane[row * words_per_row..])
                    .zip(new_row)
                {
                    *changes |= std::mem::replace(old, new) ^ new;
                }
            }
        })
    }

    /// The x, y and new state of each changed cell, row by row.
    pub fn changed_cells(&self) -> impl Iterator<Item = (i64, i64, u8)> {
        let changed_words = self
            .changes
            .iter()
            .enumerate()
            .filter(|&(_, &word)| word != 0);
        changed_words.flat_map(move |(index, &word)| {
            let left = self.area.x + (index % self.words_per_row * 64) as i64;
            let y = self.area.y + (index / self.words_per_row) as i64;
            let remaining_bits = std::iter::successors(Some(word), |&bits| {
                Some(bits & (bits - 1)).filter(|&bits| bits != 0)
            });
            remaining_bits.map(u64::trailing_zeros).map(move |bit| {
                let state = tile::state_at(self.planes.iter().map(|plane| plane[index]), bit);
                (left + i64::from(bit), y, state)
            })
        })
    }

    /// Disjoint rectangles that cover the changed cells: their bounds in each 64x64 block of the area.
    pub fn changed_rects(&self) -> impl Iterator<Item = Rect> {
        let bands = self
            .changes
            .chunks((SIDE * self.words_per_row).max(1))
            .enumerate();
        bands.flat_map(move |(band_index, band)| {
            (0..self.words_per_row).filter_map(move |column| {
                let (mut columns, mut rows) = (0u64, 0u64);
                for (row, &word) in band[column..]
                    .iter()
                    .step_by(self.words_per_row)
                    .enumerate()
                {
                    (columns, rows) = (columns | word, rows | u64::from(word != 0) << row);
                }
                (columns != 0).then(|| Rect {
                    x: self.area.x + (column * SIDE) as i64 + i64::from(columns.trailing_zeros()),
                    y: self.area.y + (band_index * SIDE) as i64 + i64::from(rows.trailing_zeros()),
                    width: (columns.bit_width() - columns.trailing_zeros()).into(),
                    height: (rows.bit_width() - rows.trailing_zeros()).into(),
                })
            })
        })
    }
}
