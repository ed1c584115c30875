//! The population and bounds of a board, read directly from the interleaved rows.

use super::interleave::{deinterleave, read_band_words};
use super::storage::GridStorage;
use fearless_simd::{prelude::*, u64x8};
use kvant_core::tile::low_bits;
use kvant_kernel::Lanes;
use kvant_kernel::{SimdVisitor, simd_scope};
use std::array;
use std::ops::Range;

#[inline(always)]
fn combine(a: &Lanes, b: &Lanes, word: impl Fn(u64, u64) -> u64) -> Lanes {
    Lanes(array::from_fn(|lane| word(a.0[lane], b.0[lane])))
}

impl GridStorage {
    /// Calls `visit` with the [`occupied`](Self::occupied) cells of every stored row, slab by slab. A row
    /// has two parts, up to the last cell's word and after it, each with the mask of the bits that are cells.
    #[inline(always)]
    fn for_each_row(&self, mut visit: impl FnMut([(&[Lanes], &Lanes); 2])) {
        let (layout, last) = (&self.layout, self.halo_columns.last_column);
        // The last segment has cells up to the last cell's word, and none after it.
        let segments = [1, 0].map(|extra| {
            let count = 64 * last.lane as u64 + u64::from(last.bit) + extra;
            Lanes(array::from_fn(|lane| {
                low_bits(count.saturating_sub(64 * (lane % layout.lanes_per_band) as u64))
            }))
        });
        let mut merged = Vec::new();
        for slab in 0..layout.slab_count {
            let (mut cells, mut valid_until) = (segments, 0);
            for row in 0..layout.band_height {
                if row == valid_until {
                    let bands = || layout.bands(slab).filter(|(_, rows)| row < rows.len());
                    let lanes =
                        Lanes::masked(bands().map(|(band, _)| layout.lane_mask(band)).sum(), !0);
                    cells = segments.map(|segments| combine(&segments, &lanes, |a, b| a & b));
                    valid_until = bands().map(|(_, rows)| rows.len()).min().unwrap_or(0);
                }
                let (before, after) = self.occupied(slab, row, &mut merged).split_at(last.index);
                visit([(before, &cells[0]), (after, &cells[1])]);
            }
        }
    }

    /// The cells of a stored row whose state is not 0, undefined bits included. `merged` is scratch space.
    #[inline(always)]
    pub(super) fn occupied<'a>(
        &'a self,
        slab: usize,
        row: usize,
        merged: &'a mut Vec<Lanes>,
    ) -> &'a [Lanes] {
        let row = self.row(slab, row);
        if self.layout.plane_count == 1 {
            return &row[self.layout.plane(0)];
        }
        row[self.layout.plane(0)].clone_into(merged);
        for plane in 1..self.layout.plane_count {
            for (merged, ages) in merged.iter_mut().zip(&row[self.layout.plane(plane)]) {
                *merged = combine(merged, ages, |a, b| a | b);
            }
        }
        merged
    }

    pub(super) fn population(&self) -> u64 {
        self.level.run(CountCells(self))
    }

    /// The columns and the rows that hold a cell, if any do.
    pub(super) fn find_bounds(&self) -> Option<(Range<usize>, Range<usize>)> {
        let layout = &self.layout;
        let Projections { columns, rows } = self.level.run(Project(self));
        let mut linear = vec![Lanes::default(); layout.word_count];
        deinterleave(self.level, &columns, &mut linear);
        let bands = (0..Lanes::COUNT).step_by(layout.lanes_per_band);
        let words = bands.flat_map(|lane| {
            read_band_words(&linear, lane..lane + layout.lanes_per_band).enumerate()
        });
        let xs = words.filter(|&(_, word)| word != 0).map(|(index, word)| {
            64 * index + word.trailing_zeros() as usize..64 * index + word.ilog2() as usize + 1
        });
        let bands = (0..layout.slab_count).flat_map(|slab| layout.bands(slab));
        let ys = bands.filter_map(|(band, ys)| {
            let rows = &rows[band.slab * layout.band_height..][..ys.len()];
            let has_cell = |lanes: &u8| lanes & layout.lane_mask(band) != 0;
            Some(
                ys.start + rows.iter().position(has_cell)?
                    ..ys.start + rows.iter().rposition(has_cell)? + 1,
            )
        });
        let hull = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        xs.reduce(hull).zip(ys.reduce(hull))
    }
}

struct CountCells<'a>(&'a GridStorage);

impl SimdVisitor for CountCells<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> u64 {
        let mut counts = Lanes::default().load(simd);
        self.0.for_each_row(
            #[inline(always)]
            |parts| {
                for (vectors, cells) in parts {
                    for vector in vectors {
                        counts = simd_scope!(
                            simd,
                            counts + (vector.load(simd) & cells.load(simd)).count_ones()
                        );
                    }
                }
            },
        );
        counts.iter().sum()
    }
}

/// The board's cells, projected onto each axis.
struct Projections {
    /// The union of all the stored rows.
    columns: Vec<Lanes>,
    /// For each stored row, the lanes that have a cell.
    rows: Vec<u8>,
}

struct Project<'a>(&'a GridStorage);

impl SimdVisitor for Project<'_> {
    type Output = Projections;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Projections {
        let layout = &self.0.layout;
        let mut columns = vec![Lanes::default(); layout.word_count];
        let mut rows = Vec::with_capacity(layout.slab_count * layout.band_height);
        self.0.for_each_row(
            #[inline(always)]
            |parts| {
                let mut any = u64x8::splat(simd, 0);
                let mut columns = columns.iter_mut();
                for (vectors, cells) in parts {
                    for (vector, column) in vectors.iter().zip(&mut columns) {
                        any = simd_scope!(simd, {
                            let live = vector.load(simd) & cells.load(simd);
                            column.store_part(0, column.load(simd) | live);
                            any | live
                        });
                    }
                }
                rows.push(simd_scope!(simd, any.simd_ne(0).to_bitmask()) as u8);
            },
        );
        Projections { columns, rows }
    }
}
