//! Rows of a [`Grid`] as plain words, which is how they are sent.
//!
//! The rows are in order from the top. Each is its planes in order, and a plane of a row starts on a new
//! word. Rows are counted from the top of the grid.

use kvant_core::tile::{low_bits, state_to_bits};
use kvant_core::{Bounds, Engine, MemoryCap, PatternBuilder, Rect, Result};
use kvant_life::Grid;
use std::ops::Range;

/// The number of words in one plane of a row.
fn count_plane_words(grid: &Grid) -> usize {
    grid.area().width.div_ceil(64) as usize
}

/// The number of words in a row.
pub(super) fn count_row_words(grid: &Grid) -> usize {
    count_plane_words(grid) * grid.rule().planes()
}

/// Clears the bits of one plane of a row that are beyond `width`.
pub(super) fn clear_padding(plane: &mut [u64], width: u64) {
    plane[(width as usize - 1) / 64] &= low_bits((width - 1) % 64 + 1);
}

pub(super) fn read_rows(grid: &Grid, rows: Range<u64>) -> Result<Vec<u64>> {
    let (area, row_count) = (grid.area(), rows.end - rows.start);
    let top = area.y + rows.start as i64;
    let (plane_length, row_length) = (count_plane_words(grid), count_row_words(grid));
    let mut words = vec![0; row_count as usize * row_length];
    if grid.rule().planes() == 1 {
        for (row, index) in words.chunks_exact_mut(row_length).zip(rows) {
            row.copy_from_slice(&grid.read_row_words(index as usize)[..row_length]);
            clear_padding(row, area.width);
        }
        return Ok(words);
    }
    let region = grid.region(&Bounds::new(area.x, top, area.width, row_count));
    for (x, y, state) in region.cells()?.with_states() {
        let (column, row) = ((x - area.x) as usize, (y - top) as usize);
        let bits = state_to_bits(state);
        let planes = words[row * row_length..][..row_length].chunks_exact_mut(plane_length);
        for (plane, index) in planes.zip(0..) {
            plane[column / 64] |= u64::from(bits >> index & 1) << (column % 64);
        }
    }
    Ok(words)
}

/// Replaces the rows from `first_row` on.
pub(super) fn write_rows(grid: &mut Grid, first_row: u64, words: &[u64]) -> Result<()> {
    let (area, plane_count) = (grid.area(), grid.rule().planes());
    let top = area.y + first_row as i64;
    let plane_length = count_plane_words(grid);
    for (row, index) in words
        .chunks_exact(count_row_words(grid))
        .zip(first_row as usize..)
    {
        grid.write_row_words(index, &row[..plane_length]);
    }
    if plane_count > 1 {
        let mut builder = PatternBuilder::with_memory_cap(MemoryCap::UNLIMITED);
        add_rows(&mut builder, Rect { y: top, ..area }, plane_count, words)?;
        grid.paste(&builder.build())?;
    }
    Ok(())
}

/// Adds rows that are as wide as `area` and start at its top left.
pub(super) fn add_rows(
    builder: &mut PatternBuilder,
    area: Rect,
    plane_count: usize,
    words: &[u64],
) -> Result<()> {
    for (index, plane) in words
        .chunks_exact(area.width.div_ceil(64) as usize)
        .enumerate()
    {
        let y = area.y + (index / plane_count) as i64;
        for (&word, x) in plane
            .iter()
            .zip((area.x..).step_by(64))
            .filter(|&(&word, _)| word != 0)
        {
            builder.add_word(x, y, index % plane_count, word)?;
        }
    }
    Ok(())
}
