//! The neighbours of the cells at the ends of a row's segments.
//!
//! West of a segment's first cell is the last cell of the previous segment. So the western halo is the
//! row's last word shifted up by a bit, and the eastern halo is its first word shifted down. On a torus
//! whose segments are all full, nothing more is needed. Otherwise two bits are then patched: the one west
//! of the board's first cell, and the one east of its last, which may be in the middle of the row.
//!
//! This runs once for each row, so it is written as `while` loops over lanes. The compiler vectorises
//! them, and unlike SIMD wrappers and iterators they are also fast in an unoptimised build.

use super::layout::{Boundary, Column, GridLayout};
use kvant_kernel::Lanes;

/// The indices of the vectors of one row that its halo involves.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowIndices {
    west_halo: usize,
    first_word: usize,
    last_word: usize,
    east_halo: usize,
    /// The word of the board's last cell, and the vector after it.
    last_cell: usize,
    after_last_cell: usize,
}

#[derive(Clone, Debug)]
pub(super) struct HaloColumns {
    word_count: usize,
    lanes_per_band: usize,
    needs_patch: bool,
    /// All ones if the left and right edges are joined, and otherwise 0.
    wrap_mask: u64,
    /// 1 and 63. With constants, the compiler would choose scalar rotations over vector shifts.
    shifts: [u32; 2],
    /// The column of the board's last cell.
    pub(super) last_column: Column,
    /// The bits to patch, in every band.
    west_bit: Lanes,
    east_bit: Lanes,
    /// The indices for a row whose vectors are adjacent.
    contiguous: RowIndices,
}

impl HaloColumns {
    pub(super) fn new(layout: &GridLayout) -> Self {
        let GridLayout {
            word_count,
            lanes_per_band,
            width,
            x_boundary,
            ..
        } = *layout;
        let last_column = layout.column(width - 1);
        let in_each_band = |target, word| {
            Lanes(std::array::from_fn(|lane| {
                if lane % lanes_per_band == target {
                    word
                } else {
                    0
                }
            }))
        };
        Self {
            word_count,
            lanes_per_band,
            needs_patch: x_boundary == Boundary::Wall || width != 64 * lanes_per_band * word_count,
            wrap_mask: if x_boundary == Boundary::Wrap { !0 } else { 0 },
            shifts: [1, 63],
            last_column,
            west_bit: in_each_band(0, 1),
            east_bit: in_each_band(last_column.lane, 1 << last_column.bit),
            contiguous: RowIndices::new(word_count, last_column, |index| index),
        }
    }

    /// Computes the halo of a stored row from its cells. Across a seam, [`Self::patch`] must follow.
    #[inline(always)]
    pub(super) fn update_row(&self, row: &mut [Lanes]) {
        self.update(row, self.contiguous, 1);
    }

    /// Like [`update_row`](Self::update_row), for a caller that has already dispatched on `lanes_per_band`.
    #[inline(always)]
    pub(super) fn update_row_with<const BAND_LANES: usize>(&self, row: &mut [Lanes]) {
        self.update_bands::<BAND_LANES>(row, self.contiguous, 1);
    }

    /// Like [`update_row`](Self::update_row) for `row_count` rows that are stored by column. Vector i of
    /// row y is `cells[column_start(i) + y]`.
    #[inline(always)]
    pub(super) fn update_columns(
        &self,
        cells: &mut [Lanes],
        column_start: impl Fn(usize) -> usize,
        row_count: usize,
    ) {
        self.update(
            cells,
            RowIndices::new(self.word_count, self.last_column, column_start),
            row_count,
        );
    }

    #[inline(always)]
    fn update(&self, cells: &mut [Lanes], indices: RowIndices, row_count: usize) {
        match self.lanes_per_band {
            1 => self.update_bands::<1>(cells, indices, row_count),
            2 => self.update_bands::<2>(cells, indices, row_count),
            4 => self.update_bands::<4>(cells, indices, row_count),
            _ => self.update_bands::<8>(cells, indices, row_count),
        }
    }

    #[inline(always)]
    fn update_bands<const BAND_LANES: usize>(
        &self,
        cells: &mut [Lanes],
        indices: RowIndices,
        row_count: usize,
    ) {
        let (one, top_bit) = (self.shifts[0] % 64, self.shifts[1] % 64);
        let mut y = 0;
        while y < row_count {
            let last = cells[indices.last_word + y];
            let previous = rotate_lanes::<BAND_LANES>(&last, BAND_LANES - 1);
            shift_and_merge(
                &mut cells[indices.west_halo + y],
                &last,
                one,
                &previous,
                top_bit,
            );
            let first = cells[indices.first_word + y];
            let next = rotate_lanes::<BAND_LANES>(&first, 1);
            shift_and_merge(
                &mut cells[indices.east_halo + y],
                &next,
                top_bit,
                &first,
                one,
            );
            y += 1;
        }
        if !self.needs_patch {
            return;
        }
        let (mut y, last_lane, bit) = (
            0,
            self.last_column.lane % BAND_LANES,
            self.last_column.bit % 64,
        );
        while y < row_count {
            let (last, mut west, mut lane) =
                (&cells[indices.last_cell + y].0, [0; Lanes::COUNT], 0);
            while lane < Lanes::COUNT {
                west[lane] =
                    (last[lane / BAND_LANES * BAND_LANES + last_lane] & self.wrap_mask) >> bit;
                lane += 1;
            }
            cells[indices.west_halo + y].copy_masked(&Lanes(west), &self.west_bit);
            let (first, mut east, mut lane) =
                (&cells[indices.first_word + y].0, [0; Lanes::COUNT], 0);
            while lane < Lanes::COUNT {
                east[lane] = (first[lane / BAND_LANES * BAND_LANES] & self.wrap_mask) << bit;
                lane += 1;
            }
            cells[indices.after_last_cell + y].copy_masked(&Lanes(east), &self.east_bit);
            y += 1;
        }
    }

    /// Sets the cells beyond the board's left and right edges in a stored row, from one bit of each lane.
    #[inline(always)]
    pub(super) fn patch(&self, row: &mut [Lanes], west: &Lanes, east: &Lanes, bit: u32) {
        let Column {
            index,
            bit: last_bit,
            ..
        } = self.last_column;
        row[0].copy_masked(&Lanes(west.0.map(|word| word >> bit)), &self.west_bit);
        row[index + 1].copy_masked(
            &Lanes(east.0.map(|word| word >> bit << last_bit)),
            &self.east_bit,
        );
    }
}

/// In each group of `GROUP_LANES` lanes, lane i of the result is lane `(i + rotation) % GROUP_LANES`. A
/// constant rotation compiles to shuffles.
#[inline(always)]
pub(super) fn rotate_lanes<const GROUP_LANES: usize>(source: &Lanes, rotation: usize) -> Lanes {
    let (mut rotated, mut lane) = (*source, 0);
    while GROUP_LANES > 1 && lane < Lanes::COUNT {
        rotated.0[lane] =
            source.0[lane / GROUP_LANES * GROUP_LANES + (lane + rotation) % GROUP_LANES];
        lane += 1;
    }
    rotated
}

#[inline(always)]
fn shift_and_merge(
    result: &mut Lanes,
    high: &Lanes,
    left_shift: u32,
    low: &Lanes,
    right_shift: u32,
) {
    let mut lane = 0;
    while lane < Lanes::COUNT {
        result.0[lane] = high.0[lane] << left_shift | low.0[lane] >> right_shift;
        lane += 1;
    }
}

impl RowIndices {
    #[inline(always)]
    fn new(word_count: usize, last_column: Column, locate: impl Fn(usize) -> usize) -> Self {
        Self {
            west_halo: locate(0),
            first_word: locate(1),
            last_word: locate(word_count),
            east_halo: locate(word_count + 1),
            last_cell: locate(last_column.index),
            after_last_cell: locate(last_column.index + 1),
        }
    }
}
