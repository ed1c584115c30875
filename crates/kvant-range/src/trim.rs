//! Shrinking a chunk's active rectangle to the cells that can be nonzero.
//!
//! A change activates every cell within the rule's reach. With a large reach most of those are dead, and
//! have too few live cells near them for a birth.

use crate::chunks::{ChunkLayout, ChunkRect};
use crate::stencil::MARGIN;
use crate::window::SumWindow;

/// With a smaller reach, trimming saves less than it costs.
pub(crate) const MIN_REACH_TO_TRIM: usize = 16;

/// Finds the cells at which a birth is possible. It keeps its buffers between calls.
#[derive(Clone, Debug, Default)]
pub(crate) struct BirthFinder {
    /// The live cells above each row of the window, and left of each of its columns of words.
    row_sums: Vec<u32>,
    column_sums: Vec<u32>,
}

impl BirthFinder {
    /// The part of `rect` outside which fewer than `min_count` live cells are within `reach`. `window`
    /// holds the cells around `rect`.
    #[inline(always)]
    pub(crate) fn find_births(
        &mut self,
        window: &SumWindow,
        rect: ChunkRect,
        reach: [usize; 2],
        min_count: u32,
    ) -> ChunkRect {
        let (rows, columns) = (&mut self.row_sums, &mut self.column_sums);
        rows.clear();
        rows.resize(window.row_count + 1, 0);
        columns.clear();
        columns.push(0);
        for column in 0..window.column_count {
            let mut total = columns[column];
            for (sum, word) in rows[1..].iter_mut().zip(window.live_column(column)) {
                *sum += word.count_ones();
                total += word.count_ones();
            }
            columns.push(total);
        }
        for row in 0..window.row_count {
            rows[row + 1] += rows[row];
        }

        let mut ys = (0..rect.bottom - rect.top)
            .filter(|y| rows[y + MARGIN + 2 * reach[1] + 1] - rows[y + MARGIN] >= min_count);
        let mut words = (0..(rect.right - rect.left).div_ceil(64)).filter(|&word| {
            let end = (64 * (word + 1) + MARGIN + 2 * reach[0]).div_ceil(64);
            columns[end.min(window.column_count)] - columns[word] >= min_count
        });
        let (Some(first_y), Some(first_word)) = (ys.next(), words.next()) else {
            return ChunkRect::default();
        };
        ChunkRect {
            left: rect.left + 64 * first_word,
            top: rect.top + first_y,
            right: (rect.left + 64 * (words.next_back().unwrap_or(first_word) + 1)).min(rect.right),
            bottom: rect.top + ys.next_back().unwrap_or(first_y) + 1,
        }
    }
}

/// The bounding box of the nonzero cells of `chunk` within `rect`, whose left edge is that of a word.
#[inline(always)]
pub(crate) fn find_occupied(chunk: &[u64], layout: &ChunkLayout, rect: ChunkRect) -> ChunkRect {
    let mut occupied = ChunkRect::default();
    for plane in 0..layout.plane_count {
        for x in (rect.left..rect.right).step_by(64) {
            let words = &chunk[layout.word_index(plane, x, rect.top)..][..rect.bottom - rect.top];
            occupied.include(ChunkRect::from_column([x, rect.top], words));
        }
    }
    occupied.right = occupied.right.min(rect.right);
    match occupied.left < occupied.right {
        true => occupied,
        false => ChunkRect::default(),
    }
}
