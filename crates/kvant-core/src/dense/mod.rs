//! Dense cells, as rows of bytes or of packed bits. Only engines need this module.
//!
//! Every dense read and write passes through *plane rows*: a row's [planes](crate::tile) one after another,
//! lowest first. Each plane takes `width.div_ceil(64)` words, whose bits beyond the width are 0.

mod band_buffer;
mod state_bytes;

pub use band_buffer::BandBuffer;
pub use state_bytes::{pack_states, unpack_states};

use crate::{Bounds, Count, Error, Rect, Result, tile};
use fearless_simd::{Level, dispatch};

/// A callback that receives a row's index within an area, and some or all of its planes.
pub type RowVisitor<'a> = dyn FnMut(usize, &[u64]) + 'a;

/// A callback that receives a row's index within an area, and overwrites all of its planes.
pub type RowSource<'a> = dyn Fn(usize, &mut [u64]) + 'a;

/// Checks that `area` is in range, and that a buffer has `elements_per_row` for each of its rows.
fn check_buffer(area: Rect, elements_per_row: u64, length: usize) -> Result<()> {
    if elements_per_row.checked_mul(area.height) != Some(length as u64) {
        return Err(Error::BufferLength {
            length,
            expected: Count::from(elements_per_row) * area.height,
            area,
        });
    }
    if length != 0 && !Rect::COORDINATE_RANGE.contains_rect(area) {
        Bounds::from(area).to_rect()?;
    }
    Ok(())
}

pub(crate) fn find_highest_state(states: &[u8]) -> u8 {
    let mut highest = 0;
    for chunk in states.chunks(1 << 14) {
        highest =
            dispatch!(Level::new(), _ => chunk.iter().fold(highest, |max, &state| state.max(max)));
        if highest == u8::MAX {
            break;
        }
    }
    highest
}

/// The [`RowSource`] for a buffer with a byte for each cell of `area`.
pub(crate) fn create_state_source(area: Rect, states: &[u8]) -> Result<impl Fn(usize, &mut [u64])> {
    check_buffer(area, area.width, states.len())?;
    let width = area.width as usize;
    Ok(move |row: usize, planes: &mut [u64]| pack_states(&states[row * width..][..width], planes))
}

/// The [`RowSource`] for a buffer with a bit for each cell of `area`.
pub(crate) fn create_bit_source(area: Rect, bits: &[u64]) -> Result<impl Fn(usize, &mut [u64])> {
    check_buffer(area, area.width.div_ceil(64), bits.len())?;
    let words_per_row = area.width.div_ceil(64) as usize;
    Ok(move |row: usize, planes: &mut [u64]| {
        let (live, ages) = planes.split_at_mut(words_per_row);
        live.copy_from_slice(&bits[row * words_per_row..][..words_per_row]);
        clear_padding(live, area.width);
        ages.fill(0);
    })
}

/// Clears the bits beyond `width` in one plane of a row.
#[inline]
pub fn clear_padding(words: &mut [u64], width: u64) {
    if let Some(last) = words.last_mut() {
        *last &= tile::low_bits((width - 1) % 64 + 1);
    }
}

/// Fills `states` from the rows that `for_each_row` visits.
pub(crate) fn unpack_rows(
    area: Rect,
    states: &mut [u8],
    for_each_row: impl FnOnce(&mut RowVisitor<'_>) -> Result<()>,
) -> Result<()> {
    check_buffer(area, area.width, states.len())?;
    if states.is_empty() {
        return Ok(());
    }
    let width = area.width as usize;
    for_each_row(&mut |row, planes| unpack_states(planes, &mut states[row * width..][..width]))
}

/// Fills `bits` from the rows that `for_each_row` visits.
pub(crate) fn merge_planes(
    area: Rect,
    bits: &mut [u64],
    for_each_row: impl FnOnce(&mut RowVisitor<'_>) -> Result<()>,
) -> Result<()> {
    check_buffer(area, area.width.div_ceil(64), bits.len())?;
    if bits.is_empty() {
        return Ok(());
    }
    let words_per_row = area.width.div_ceil(64) as usize;
    for_each_row(&mut |row, words| {
        let output = &mut bits[row * words_per_row..][..words_per_row];
        output.fill(0);
        for plane in words.chunks_exact(words_per_row) {
            output
                .iter_mut()
                .zip(plane)
                .for_each(|(output, word)| *output |= word);
        }
    })
}
