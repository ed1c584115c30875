//! Converting between patterns and dense buffers of bytes or packed bits.

use super::{Pattern, PatternBuilder};
use crate::dense::{self, BandBuffer, RowSource, RowVisitor, merge_planes, unpack_rows};
use crate::tile::{self, SIDE};
use crate::{Rect, Result};
use fearless_simd::{Level, dispatch};

/// The rows that are converted together. With more, a wide area's planes exceed the first-level cache.
const BAND_HEIGHT: usize = 16;

impl Pattern {
    /// The cells of `area`, from one byte for each in row-major order. A byte is a cell's state.
    ///
    /// ```
    /// # use kvant_core::{Pattern, Rect};
    /// let pattern = Pattern::from_dense_states(Rect::new(10, 20, 3, 2), &[0, 1, 0, 1, 0, 2])?;
    /// assert_eq!(pattern.state(12, 21), 2);
    ///
    /// let mut states = [0; 4];
    /// pattern.read_states(Rect::new(11, 20, 2, 2), &mut states)?;
    /// assert_eq!(states, [1, 0, 0, 2]);
    /// # Ok::<(), kvant_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BufferLength`](crate::Error::BufferLength), or if `area` is out of range.
    pub fn from_dense_states(area: Rect, states: &[u8]) -> Result<Self> {
        let source = dense::create_state_source(area, states)?;
        let plane_count = tile::planes_for(dense::find_highest_state(states));
        Self::from_rows(area, plane_count, &source)
    }

    /// The live cells of `area`, from one bit for each. Each row takes `area.width.div_ceil(64)` words,
    /// with its leftmost cell in bit 0 of the first. It fails as
    /// [`from_dense_states`](Self::from_dense_states) does.
    pub fn from_dense_bits(area: Rect, bits: &[u64]) -> Result<Self> {
        Self::from_rows(area, 1, &dense::create_bit_source(area, bits)?)
    }

    /// Writes the state of each cell of `area` to `states`, in row-major order.
    ///
    /// # Errors
    /// [`Error::BufferLength`](crate::Error::BufferLength), or if `area` is out of range.
    pub fn read_states(&self, area: Rect, states: &mut [u8]) -> Result<()> {
        unpack_rows(area, states, |visit| self.for_each_row(area, visit))
    }

    /// Writes a bit for each cell of `area`, set unless its state is 0, in the layout of
    /// [`from_dense_bits`](Self::from_dense_bits). It fails as [`read_states`](Self::read_states) does.
    pub fn read_bits(&self, area: Rect, bits: &mut [u64]) -> Result<()> {
        merge_planes(area, bits, |visit| self.for_each_row(area, visit))
    }

    /// The cells of `area`, which is in range.
    #[doc(hidden)]
    pub fn from_rows(area: Rect, plane_count: usize, source: &RowSource<'_>) -> Result<Self> {
        if area.width == 0 || area.height == 0 {
            return Ok(Self::new());
        }
        let mut builder = PatternBuilder::new();
        builder.reserve(
            area.width.div_ceil(64) * area.height.div_ceil(64),
            plane_count,
        )?;
        dispatch!(Level::new(), _ => match BandBuffer::<BAND_HEIGHT>::is_suitable_for(area) {
            true => fill_tiles::<BAND_HEIGHT>(&mut builder, area, plane_count, source),
            false => fill_tiles::<1>(&mut builder, area, plane_count, source),
        })?;
        Ok(builder.build().translated(area.x, area.y))
    }

    /// Visits each row of a non-empty `area` once, from the top.
    #[doc(hidden)]
    pub fn for_each_row(&self, area: Rect, visit: &mut RowVisitor<'_>) -> Result<()> {
        let cells = self.cropped(area);
        dispatch!(Level::new(), _ => match BandBuffer::<BAND_HEIGHT>::is_suitable_for(area) {
            true => visit_rows::<BAND_HEIGHT>(&cells, area, visit),
            false => visit_rows::<1>(&cells, area, visit),
        })
    }
}

/// Adds the cells of `area` to `builder`, with coordinates relative to its corner.
#[inline(always)]
fn fill_tiles<const HEIGHT: usize>(
    builder: &mut PatternBuilder,
    area: Rect,
    plane_count: usize,
    source: &RowSource<'_>,
) -> Result<()> {
    let mut buffer = BandBuffer::<HEIGHT>::new(area.width, plane_count);
    for top in (0..area.height as i64).step_by(HEIGHT) {
        buffer.fill_rows(top, area.height, source);
        for column in 0..area.width.div_ceil(64) as i64 {
            let tiles = builder.tile_mut(column, top >> 6, plane_count)?;
            for (plane, tile) in tiles.iter_mut().enumerate() {
                tile.as_chunks_mut().0[top as usize % SIDE / HEIGHT] =
                    buffer.get(plane, column << 6, 64);
            }
        }
    }
    Ok(())
}

/// Visits the rows of `area`, which contains all of `cells`.
#[inline(always)]
fn visit_rows<const HEIGHT: usize>(
    cells: &Pattern,
    area: Rect,
    visit: &mut RowVisitor<'_>,
) -> Result<()> {
    let mut buffer = BandBuffer::<HEIGHT>::new(area.width, cells.tree.planes());
    let (mut empty_row, mut next_row) = (Vec::new(), 0);
    let mut visit_empty_rows = |rows: std::ops::Range<i64>, visit: &mut RowVisitor<'_>| {
        for row in rows {
            empty_row.resize(area.width.div_ceil(64) as usize, 0);
            visit(row as usize, &empty_row);
        }
    };
    for band in cells.bands()? {
        let band_top = band.y() - area.y;
        visit_empty_rows(next_row..band_top, visit);
        next_row = band_top + SIDE as i64;
        for (index, top) in (band_top..next_row.min(area.height as i64))
            .step_by(HEIGHT)
            .enumerate()
        {
            for (x, planes) in band.tiles() {
                for (plane, tile) in planes.iter().enumerate() {
                    buffer.add(plane, x - area.x, 64, &tile.as_chunks().0[index]);
                }
            }
            buffer.drain_rows(top, area.height, visit);
        }
    }
    visit_empty_rows(next_row..area.height as i64, visit);
    Ok(())
}
