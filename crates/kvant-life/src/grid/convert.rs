//! Bulk import and export of a board's cells.

use super::interleave::{deinterleave, interleave, read_band_words, write_band_words};
use super::layout::GridLayout;
use super::storage::GridStorage;
use crate::export::create_builder;
use bitvec::bitvec;
use kvant_core::pattern::Bands;
use kvant_core::tile::{self, low_bits};
use kvant_core::{MemoryCap, Pattern, Result};
use kvant_kernel::Lanes;
use kvant_kernel::SimdLevel;
use std::ops::Range;

/// The maximum vectors that an export de-interleaves at once, unless one row is longer.
const SCRATCH_VECTORS: usize = 1 << 16;

/// The lanes in which any of these vectors has a bit.
fn find_nonzero_lanes<'a>(vectors: impl IntoIterator<Item = &'a Lanes>) -> u8 {
    let mut any = Lanes::default();
    for vector in vectors {
        any.0
            .iter_mut()
            .zip(vector.0)
            .for_each(|(any, word)| *any |= word);
    }
    (any.0.iter().rev()).fold(0, |lanes, &word| lanes << 1 | u8::from(word != 0))
}

/// Interleaves or de-interleaves the first planes of a stored row in place.
fn reorder_row(
    level: SimdLevel,
    layout: &GridLayout,
    row: &mut [Lanes],
    plane_count: usize,
    convert: fn(SimdLevel, &[Lanes], &mut [Lanes]),
    scratch: &mut Vec<Lanes>,
) {
    for plane in 0..plane_count {
        row[layout.plane(plane)].clone_into(scratch);
        convert(level, scratch, &mut row[layout.plane(plane)]);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ImportMode {
    /// The board is empty.
    IntoEmpty,
    /// The board's cells are kept.
    Merge,
    /// The imported cells are cleared.
    Erase,
}

impl GridStorage {
    pub(super) fn clear(&mut self) {
        for slab in &mut self.slabs {
            slab.fill(Lanes::default());
        }
    }

    /// Adds the cells of some tiles, which are in the storage coordinates and fit the board. If
    /// `check_budget` fails, the board is left invalid.
    pub(super) fn paste(
        &mut self,
        bands: Bands,
        mode: ImportMode,
        check_budget: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let (level, layout) = (self.level, self.layout.clone());
        // The stored rows that are in the linear order at present, counted through all slabs.
        let mut is_linear = bitvec![0; layout.slab_count * layout.band_height];
        let mut scratch = Vec::new();
        for band in bands {
            check_budget()?;
            // Each word that a tile overlaps, with the shift of the tile's rows in a pair of words.
            let overlaps = band.tiles().flat_map(|(x, planes)| {
                let halves = 0..1 + i64::from(x % 64 != 0);
                halves.map(move |half| ((x >> 6) + half, x & 63, 64 * half, planes))
            });
            let words = 0..layout.width.div_ceil(64) as i64;
            let overlaps: Vec<_> = (overlaps.filter(|overlap| words.contains(&overlap.0)))
                .map(|(word, shift, half, planes)| {
                    (self.locate_word(word as usize), shift, half, planes)
                })
                .collect();
            for (line, y) in (band.y()..band.y() + 64).enumerate() {
                if (overlaps.iter()).all(|(.., planes)| tile::occupied(planes, line) == 0) {
                    continue;
                }
                let (position, row) = layout.locate_row(y as usize);
                let stored = self.row_mut(position.slab, row);
                if !is_linear.replace(position.slab * layout.band_height + row, true)
                    && mode != ImportMode::IntoEmpty
                {
                    reorder_row(
                        level,
                        &layout,
                        stored,
                        layout.plane_count,
                        deinterleave,
                        &mut scratch,
                    );
                }
                for plane in 0..layout.plane_count {
                    let stored = &mut stored[layout.plane(plane)];
                    for &((lane, word), shift, half, planes) in &overlaps {
                        let align = |row: u64| (u128::from(row) << shift >> half) as u64;
                        let cells = &mut stored[word].0[position.lane + lane];
                        if layout.plane_count > 1 || mode == ImportMode::Erase {
                            *cells &= !align(tile::occupied(planes, line));
                        }
                        if mode != ImportMode::Erase {
                            *cells |= planes.get(plane).map_or(0, |tile| align(tile[line]));
                        }
                    }
                }
            }
        }
        for index in is_linear.iter_ones() {
            if index % 64 == 0 {
                check_budget()?;
            }
            self.interleave_row(index, layout.plane_count, &mut scratch);
        }
        Ok(())
    }

    /// The lane within a band, and the vector, of a word of a row in the linear order.
    fn locate_word(&self, word: usize) -> (usize, usize) {
        (word / self.layout.word_count, word % self.layout.word_count)
    }

    /// Interleaves a stored row that is in the linear order. `index` is counted through all slabs.
    fn interleave_row(&mut self, index: usize, plane_count: usize, scratch: &mut Vec<Lanes>) {
        let range = self.row_range((index % self.layout.band_height) as isize);
        let row = &mut self.slabs[index / self.layout.band_height][range];
        reorder_row(
            self.level,
            &self.layout,
            row,
            plane_count,
            interleave,
            scratch,
        );
        self.are_halos_dirty = true;
    }

    /// Replaces the cells with live ones from `next_word`. It gives the user's rows from the top, each
    /// starting on a new word.
    pub(super) fn fill(&mut self, mut next_word: impl FnMut() -> u64) {
        let layout = self.layout.clone();
        if layout.plane_count > 1 {
            self.clear();
        }
        if layout.is_transposed {
            // 64 of the user's rows are one word of each stored row.
            let mut tiles = vec![tile::EMPTY; layout.height.div_ceil(64)];
            for index in 0..layout.width.div_ceil(64) {
                for row in 0..64 {
                    tiles.iter_mut().for_each(|tile| tile[row] = next_word());
                }
                tiles.iter_mut().for_each(tile::transpose);
                let (lane, word) = self.locate_word(index);
                for (y, &cells) in tiles.as_flattened()[..layout.height].iter().enumerate() {
                    let (band, row) = layout.locate_row(y);
                    self.row_mut(band.slab, row)[1 + word].0[band.lane + lane] = cells;
                }
            }
        } else {
            for y in 0..layout.height {
                let (band, row) = layout.locate_row(y);
                let words = (0..layout.width.div_ceil(64)).map(|_| next_word());
                let linear = &mut self.row_mut(band.slab, row)[layout.plane(0)];
                write_band_words(linear, band.lane..band.lane + layout.lanes_per_band, words);
            }
        }
        let mut scratch = Vec::new();
        (0..layout.slab_count * layout.band_height)
            .for_each(|index| self.interleave_row(index, 1, &mut scratch));
    }

    /// The cells of one of the user's rows whose state is not 0, as words. Undefined bits may follow them.
    pub(super) fn read_row(&self, y: usize) -> Vec<u64> {
        let layout = &self.layout;
        if layout.is_transposed {
            let mut words = vec![0; layout.height.div_ceil(64)];
            for x in 0..layout.height {
                words[x / 64] |= u64::from(self.state((y, x)) != 0) << (x % 64);
            }
            return words;
        }
        let (band, row) = layout.locate_row(y);
        let mut linear = vec![Lanes::default(); layout.word_count];
        deinterleave(
            self.level,
            self.occupied(band.slab, row, &mut Vec::new()),
            &mut linear,
        );
        read_band_words(&linear, band.lane..band.lane + layout.lanes_per_band).collect()
    }

    /// Makes the cells of one of the user's rows live or dead.
    pub(super) fn write_row(&mut self, y: usize, words: &[u64]) {
        let layout = self.layout.clone();
        if layout.is_transposed {
            for x in 0..layout.height {
                self.set_state((y, x), (words[x / 64] >> (x % 64) & 1) as u8);
            }
            return;
        }
        let (band, row) = layout.locate_row(y);
        let lanes = band.lane..band.lane + layout.lanes_per_band;
        let mut scratch = vec![Lanes::default(); 2 * layout.word_count];
        let (linear, interleaved) = scratch.split_at_mut(layout.word_count);
        write_band_words(linear, lanes.clone(), words.iter().copied());
        interleave(self.level, linear, interleaved);
        let row = self.row_mut(band.slab, row);
        write_band_words(
            &mut row[layout.plane(0)],
            lanes.clone(),
            read_band_words(interleaved, lanes.clone()),
        );
        for plane in 1..layout.plane_count {
            write_band_words(&mut row[layout.plane(plane)], lanes.clone(), []);
        }
        self.are_halos_dirty = true;
    }

    /// The cells in these columns and rows, in the storage coordinates.
    pub(super) fn export(
        &self,
        xs: Range<usize>,
        ys: Range<usize>,
        memory_cap: MemoryCap,
        check_budget: impl Fn() -> Result<()>,
    ) -> Result<Pattern> {
        let layout = &self.layout;
        let mut builder = create_builder(memory_cap);
        let mut rows = tile::EMPTY;
        // Up to 64 stored rows at a time, which hold a row of tiles for each band.
        let height = (SCRATCH_VECTORS / layout.word_count)
            .clamp(1, 64)
            .min(layout.band_height);
        let mut linear = vec![Lanes::default(); height * layout.word_count];
        let chunks = (0..layout.slab_count).flat_map(|slab| {
            (0..layout.band_height)
                .step_by(height)
                .map(move |first| (slab, first))
        });
        for (slab, first) in chunks {
            check_budget()?;
            let requested = layout.bands(slab).map(|(band, rows)| {
                let top = rows.start + first;
                (
                    band,
                    top,
                    ys.start.max(top)..ys.end.min(rows.end).min(top + height),
                )
            });
            let requested: Vec<_> = requested.filter(|(.., ys)| !ys.is_empty()).collect();
            for plane in (0..layout.plane_count).filter(|_| !requested.is_empty()) {
                let interleaved = (first..layout.band_height.min(first + height))
                    .map(|row| &self.row(slab, row)[layout.plane(plane)]);
                if interleaved.clone().all(|row| find_nonzero_lanes(row) == 0) {
                    continue;
                }
                for (interleaved, linear) in
                    interleaved.zip(linear.chunks_exact_mut(layout.word_count))
                {
                    deinterleave(self.level, interleaved, linear);
                }
                for word in 0..layout.word_count {
                    let nonzero_lanes =
                        find_nonzero_lanes(linear[word..].iter().step_by(layout.word_count));
                    for (band, top, ys) in &requested {
                        for lane in (0..layout.lanes_per_band)
                            .filter(|lane| nonzero_lanes >> (band.lane + lane) & 1 == 1)
                        {
                            let x = 64 * (lane * layout.word_count + word);
                            let before = |end: usize| low_bits(end.saturating_sub(x) as u64);
                            let columns = before(xs.end) & !before(xs.start);
                            if columns == 0 {
                                continue;
                            }
                            for (cells, y) in rows.iter_mut().zip(ys.clone()) {
                                *cells = linear[(y - top) * layout.word_count + word].0
                                    [band.lane + lane]
                                    & columns;
                            }
                            builder.add_rows(
                                x as i64,
                                ys.start as i64,
                                plane,
                                &rows[..ys.len()],
                            )?;
                        }
                    }
                }
            }
        }
        Ok(builder.build())
    }
}
