//! The positions of a pattern's strips in the lanes of a window.

use super::PERIOD;
use super::row_list::{Row, RowList};
use fearless_simd::prelude::*;
use kvant_core::tile::low_bits;
use kvant_kernel::{KernelCode, Lanes, simd_scope};

/// The minimum number of empty rows above and below a strip's cells when they are packed, with its border.
const MIN_ROW_PADDING: i64 = 2 * PERIOD as i64;

/// The minimum number of empty columns on each side of a strip's cells for 32-bit lanes to be used.
const MIN_NARROW_PADDING: i64 = PERIOD as i64 + 2;

const MIN_ROW_COUNT: usize = 32;
pub(super) const MAX_ROW_COUNT: usize = 128;
pub(super) const MAX_STRIP_COUNT: usize = MAX_ROW_COUNT / (2 * MIN_ROW_PADDING as usize + 1);

/// Consecutive rows of the window, and the position of their top left cell on the plane.
#[derive(Clone, Copy, Default)]
struct Strip {
    x: i64,
    y: i64,
    first_row: usize,
    row_count: usize,
}

/// One generation: a halo vector, `band_height` vectors, and another halo vector.
#[repr(align(64))]
pub(super) struct Vectors([u64; MAX_ROW_COUNT + 2 * Lanes::COUNT]);

impl Vectors {
    pub(super) const EMPTY: Self = Self([0; _]);

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, index: usize) -> S::u64s {
        simd_scope!(
            simd,
            S::u64s::from_slice(simd, &self.0[index * S::u64s::LEN..][..S::u64s::LEN])
        )
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, index: usize, vector: S::u64s) {
        simd_scope!(
            vector.token(),
            vector.store_slice(&mut self.0[index * S::u64s::LEN..][..S::u64s::LEN])
        );
    }
}

/// Where the cells are in the window.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    strips: [Strip; MAX_STRIP_COUNT],
    strip_count: usize,
    /// 32 or 64.
    lane_bits: usize,
    pub(super) band_height: usize,
    /// 2^16 / `band_height`, rounded up.
    reciprocal: usize,
}

impl Layout {
    /// The layout for `rows`, if they fit.
    #[inline(always)]
    pub(super) fn new<S: Simd>(rows: &[Row]) -> Option<Self> {
        // The left, right, top and bottom of each strip's cells, as half-open ranges.
        let (mut extents, mut strip_count) = ([[0; 4]; MAX_STRIP_COUNT], 0);
        let (mut width, mut height) = (0, 0);
        for rows in rows.chunk_by(|above, below| below.y - above.y <= 2 * MIN_ROW_PADDING) {
            let (mut left, mut right) = (i64::MAX, i64::MIN);
            for row in rows {
                left = left.min(row.x + i64::from(row.cells.trailing_zeros()));
                right = right.max(row.x + i64::from(row.cells.bit_width()));
            }
            let (top, bottom) = (rows[0].y, rows[rows.len() - 1].y + 1);
            *extents.get_mut(strip_count)? = [left, right, top, bottom];
            strip_count += 1;
            (width, height) = (
                width.max(right - left),
                height + bottom - top + 2 * MIN_ROW_PADDING,
            );
        }
        if width + 2 * PERIOD as i64 > 64 || height > MAX_ROW_COUNT as i64 {
            return None;
        }
        let is_narrow = width + 2 * MIN_NARROW_PADDING <= 32;
        let (lane_bits, lane_count) = if is_narrow {
            (32, S::u32s::LEN)
        } else {
            (64, S::u64s::LEN)
        };
        let band_height = (height as usize).max(MIN_ROW_COUNT).div_ceil(lane_count);
        let spare_row_count = (band_height * lane_count) as i64 - height;
        let padding = MIN_ROW_PADDING + spare_row_count / (2 * strip_count.max(1) as i64);

        let (mut strips, mut first_row) = ([Strip::default(); MAX_STRIP_COUNT], 0);
        let extents = &extents[..strip_count];
        for (index, &[left, right, top, bottom]) in extents.iter().enumerate() {
            // Strips must not overlap on the plane either.
            let previous = extents.get(index.wrapping_sub(1));
            let above = previous.map_or(padding, |extent| padding.min((top - extent[3]) / 2));
            let below = (extents.get(index + 1))
                .map_or(padding, |extent| padding.min((extent[2] - bottom) / 2));
            strips[index] = Strip {
                x: left - (lane_bits as i64 - (right - left)) / 2,
                y: top - above,
                first_row,
                row_count: (above + bottom - top + below) as usize,
            };
            first_row += strips[index].row_count;
        }
        Some(Self {
            strips,
            strip_count,
            lane_bits,
            band_height,
            reciprocal: (1u32 << 16).div_ceil(band_height as u32) as usize,
        })
    }

    /// The index of the word that holds a row of the window, and the row's first bit in it.
    #[inline(always)]
    fn locate_row<S: Simd>(&self, row: usize) -> (usize, usize) {
        let lane = (row * self.reciprocal) >> 16;
        let (vector, bit) = (row - lane * self.band_height + 1, lane * self.lane_bits);
        (vector * S::u64s::LEN + bit / 64, bit % 64)
    }

    /// Writes `rows` to `cells`, and a mask of the strips' borders to `borders`.
    #[inline(always)]
    pub(super) fn pack<S: Simd>(
        &self,
        simd: S,
        mut rows: &[Row],
        cells: &mut Vectors,
        borders: &mut Vectors,
    ) {
        let lane = low_bits(self.lane_bits as u64);
        let sides = lane & !(lane >> (2 * PERIOD) << PERIOD);
        let sides = S::u64s::splat(simd, sides | sides << (self.lane_bits % 64));
        for index in 1..self.band_height + 1 {
            cells.store::<S>(index, S::u64s::splat(simd, 0));
            borders.store::<S>(index, sides);
        }
        for strip in &self.strips[..self.strip_count] {
            for offset in 0..PERIOD {
                for row in [offset, strip.row_count - 1 - offset] {
                    let (word, bit) = self.locate_row::<S>(strip.first_row + row);
                    borders.0[word] |= lane << bit;
                }
            }
            while let Some(row) = rows
                .first()
                .filter(|row| row.y < strip.y + strip.row_count as i64)
            {
                let (word, bit) =
                    self.locate_row::<S>(strip.first_row + (row.y - strip.y) as usize);
                // No cell leaves the word, so the rotation is a shift in either direction.
                cells.0[word] |= row.cells.rotate_left((row.x - strip.x) as u32) << bit;
                rows = &rows[1..];
            }
        }
    }

    #[inline(always)]
    pub(super) fn unpack<S: Simd>(&self, cells: &Vectors, rows: &mut RowList) {
        let lane = low_bits(self.lane_bits as u64);
        rows.clear();
        for strip in &self.strips[..self.strip_count] {
            for (y, row) in (strip.y..).zip(strip.first_row..strip.first_row + strip.row_count) {
                let (word, bit) = self.locate_row::<S>(row);
                let cells = cells.0[word] >> bit & lane;
                rows.push(Row {
                    x: strip.x,
                    y,
                    cells,
                });
            }
        }
    }

    /// Steps `input` by one generation. The last row of the window is adjacent to the first.
    #[inline(always)]
    pub(super) fn step<S: Simd>(
        &self,
        simd: S,
        code: &KernelCode<'_>,
        is_odd: bool,
        input: &mut Vectors,
        output: &mut Vectors,
    ) {
        let (first, last) = (input.load(simd, 1), input.load(simd, self.band_height));
        let (above, below) = simd_scope!(
            simd,
            match self.lane_bits {
                32 => (
                    last.bitcast::<S::u32s>()
                        .rotate_elements_right::<1>()
                        .bitcast(),
                    first
                        .bitcast::<S::u32s>()
                        .rotate_elements_left::<1>()
                        .bitcast(),
                ),
                _ => (
                    last.rotate_elements_right::<1>(),
                    first.rotate_elements_left::<1>()
                ),
            }
        );
        input.store::<S>(0, above);
        input.store::<S>(self.band_height + 1, below);
        let (stride, length) = (S::u64s::LEN, self.band_height * S::u64s::LEN);
        code.step_tile_rows(
            is_odd,
            &input.0[..length + 2 * stride],
            &mut output.0[stride..stride + length],
        );
    }
}
