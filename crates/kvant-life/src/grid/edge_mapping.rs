//! Joining edges that are twisted or shifted.
//!
//! Each edge is read out as a linear string of bits, transformed as its [`Seam`] specifies, and written beyond
//! the edge that it is joined to.

use super::interleave::{deinterleave, interleave, read_band_words, write_band_words};
use super::layout::Boundary;
use super::storage::GridStorage;
use fearless_simd::{prelude::*, u64x8};
use kvant_core::tile::low_bits;
use kvant_core::topology::{Seam, Side};
use kvant_kernel::Lanes;

/// The cells along an edge, lowest bit first, with a padding word at the end.
#[derive(Clone, Debug, Default)]
struct EdgeCells(Vec<u64>);

impl EdgeCells {
    fn reset(&mut self, length: usize) {
        self.0.clear();
        self.0.resize(length.div_ceil(64) + 1, 0);
    }

    /// The 64 cells from `start`.
    #[inline(always)]
    fn word(&self, start: usize) -> u64 {
        let pair = u128::from(self.0[start / 64]) | u128::from(self.0[start / 64 + 1]) << 64;
        (pair >> (start % 64)) as u64
    }

    /// Adds the first `count` cells of a word, or all 64, at `start`.
    #[inline(always)]
    fn add(&mut self, start: usize, word: u64, count: usize) {
        let pair = u128::from(word & low_bits(count as u64)) << (start % 64);
        self.0[start / 64] |= pair as u64;
        self.0[start / 64 + 1] |= (pair >> 64) as u64;
    }

    /// Becomes `source`, which has `length` cells, reversed and shifted as `seam` specifies.
    #[inline(always)]
    fn map_through(&mut self, source: &Self, length: usize, seam: Seam) {
        self.reset(length);
        let shift = seam.shift.rem_euclid(length as i64) as usize;
        // Before any reversal, the source's cells from `shift` on come first, and then the rest.
        for (cells, offset) in [(shift..length, 0), (0..shift, length - shift)] {
            for start in cells.clone().step_by(64) {
                let (word, count) = (source.word(start), (cells.end - start).min(64));
                let position = start - cells.start + offset;
                match seam.reversed {
                    true => self.add(
                        length - position - count,
                        word.reverse_bits() >> (64 - count),
                        count,
                    ),
                    false => self.add(position, word, count),
                }
            }
        }
    }
}

/// Scratch space for joining a board's edges.
#[derive(Clone, Debug, Default)]
pub(super) struct EdgeMapper {
    /// The board's own edges, and what lies beyond them, indexed by [`Side`].
    inside: [EdgeCells; 4],
    outside: [EdgeCells; 4],
    linear: Vec<Lanes>,
    halo_row: Vec<Lanes>,
}

impl EdgeMapper {
    #[inline(always)]
    pub(super) fn fill_seam_halos<S: Simd>(&mut self, simd: S, storage: &mut GridStorage) {
        let (has_x_seam, has_y_seam) = (
            storage.layout.x_boundary == Boundary::Seam,
            storage.layout.y_boundary == Boundary::Seam,
        );
        if has_x_seam {
            self.read_vertical_edges(simd, storage);
        }
        if has_y_seam {
            self.read_horizontal_edges(storage);
        }
        for side in Side::ALL.into_iter().filter(|side| {
            if side.is_horizontal() {
                has_y_seam
            } else {
                has_x_seam
            }
        }) {
            let length = if side.is_horizontal() {
                storage.layout.width
            } else {
                storage.layout.height
            };
            if let Some(seam) = storage.layout.topology.seam(side) {
                self.outside[side as usize].map_through(
                    &self.inside[seam.from as usize],
                    length,
                    seam,
                );
            }
        }
        if has_x_seam {
            self.write_vertical_edges(storage);
        }
        if has_y_seam {
            self.write_horizontal_edges(storage);
        }
    }

    #[inline(always)]
    fn read_vertical_edges<S: Simd>(&mut self, simd: S, storage: &GridStorage) {
        let (layout, last) = (&storage.layout, storage.halo_columns.last_column);
        let [_, _, left, right] = &mut self.inside;
        left.reset(layout.height);
        right.reset(layout.height);
        for slab in 0..layout.slab_count {
            for first in (0..layout.band_height).step_by(64) {
                let (mut west, mut east) = (u64x8::splat(simd, 0), u64x8::splat(simd, 0));
                for row in (first..layout.band_height.min(first + 64)).rev() {
                    let row = storage.row(slab, row);
                    west = west << 1 | row[1].load(simd) & 1;
                    east = east << 1 | row[last.index].load(simd) >> last.bit & 1;
                }
                for (band, rows) in layout.bands(slab).filter(|(_, rows)| first < rows.len()) {
                    left.add(rows.start + first, west[band.lane], rows.len() - first);
                    right.add(
                        rows.start + first,
                        east[band.lane + last.lane],
                        rows.len() - first,
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn write_vertical_edges(&self, storage: &mut GridStorage) {
        let [_, _, left, right] = &self.outside;
        let (rows, last) = (storage.layout.band_height, storage.halo_columns.last_column);
        for slab in 0..storage.layout.slab_count {
            for first in (0..rows).step_by(64) {
                let (mut west, mut east) = (Lanes::default(), Lanes::default());
                for (band, rows) in storage
                    .layout
                    .bands(slab)
                    .filter(|(_, rows)| first < rows.len())
                {
                    west.0[band.lane] = left.word(rows.start + first);
                    east.0[band.lane + last.lane] = right.word(rows.start + first);
                }
                for row in first..rows.min(first + 64) {
                    let range = storage.row_range(row as isize);
                    storage.halo_columns.patch(
                        &mut storage.slabs[slab][range],
                        &west,
                        &east,
                        (row - first) as u32,
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn read_horizontal_edges(&mut self, storage: &GridStorage) {
        let layout = &storage.layout;
        self.linear.resize(layout.word_count, Lanes::default());
        for (edge, y) in self.inside.iter_mut().zip([0, layout.height - 1]) {
            let (band, row) = layout.locate_row(y);
            deinterleave(
                storage.level,
                &storage.row(band.slab, row)[layout.plane(0)],
                &mut self.linear,
            );
            edge.0.clear();
            read_band_words(&self.linear, band.lane..band.lane + layout.lanes_per_band)
                .for_each(|word| edge.0.push(word));
            edge.0.push(0);
        }
    }

    /// Builds both halo rows, each in the lanes of the band that it adjoins, and merges them in.
    #[inline(always)]
    fn write_horizontal_edges(&mut self, storage: &mut GridStorage) {
        let (width, height) = (storage.layout.width as i64, storage.layout.height as i64);
        self.halo_row
            .resize(storage.layout.word_count + 2, Lanes::default());
        for (edge, (edge_y, halo_y)) in self.outside.iter().zip([(0, -1), (height - 1, height)]) {
            let (band, row) = storage.layout.locate_row(edge_y as usize);
            write_band_words(
                &mut self.linear,
                band.lane..band.lane + storage.layout.lanes_per_band,
                edge.0.iter().copied(),
            );
            interleave(
                storage.level,
                &self.linear,
                &mut self.halo_row[storage.layout.plane(0)],
            );
            storage.halo_columns.update_row(&mut self.halo_row);
            if storage.layout.x_boundary == Boundary::Seam {
                let [west, east] = [-1, width].map(|x| {
                    Lanes([is_corner_neighbour_live(storage, x, halo_y).into(); Lanes::COUNT])
                });
                storage
                    .halo_columns
                    .patch(&mut self.halo_row, &west, &east, 0);
            }
            let lanes = Lanes::masked(storage.layout.lane_mask(band), !0);
            let range = storage.row_range(row as isize + (halo_y - edge_y) as isize);
            for (vector, halo_row) in storage.slabs[band.slab][range]
                .iter_mut()
                .zip(&self.halo_row)
            {
                vector.copy_masked(halo_row, &lanes);
            }
        }
    }
}

/// Whether the cell at `x`, `y`, diagonally beyond a corner, maps to a live cell.
fn is_corner_neighbour_live(storage: &GridStorage, x: i64, y: i64) -> bool {
    let topology = storage.layout.topology;
    let area = topology.area().unwrap_or_default();
    let neighbour = topology.cell_seen_at(area.x + x, area.y + y);
    neighbour
        .is_some_and(|(x, y)| storage.state(((x - area.x) as usize, (y - area.y) as usize)) == 1)
}
