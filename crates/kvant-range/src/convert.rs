//! Cells into and out of the chunks, in board coordinates.

use crate::chunks::{ChunkRect, Chunks};
use kvant_core::tile::{self, Tile, low_bits};
use kvant_core::{Bounds, Budget, Count, MemoryCap, Pattern, PatternBuilder, Rect, Result};
use std::ops::Range;

/// A `PatternBuilder` takes up to this many times the size of its tiles while it grows.
const BUILDER_OVERHEAD_FACTOR: u64 = 4;

/// One generation of the chunks.
#[derive(Clone, Copy)]
pub(crate) struct Generation<'a> {
    pub(crate) chunks: &'a Chunks,
    pub(crate) is_odd: bool,
}

impl Generation<'_> {
    /// The state of a cell that is on the board.
    pub(crate) fn state(self, x: i64, y: i64) -> u8 {
        let layout = &self.chunks.layout;
        let (coord, [x, y]) = layout.locate(x - layout.axes[0].origin, y - layout.axes[1].origin);
        self.chunks.find(coord, self.is_odd).map_or(0, |words| {
            let planes = (0..layout.plane_count).map(|plane| words[layout.word_index(plane, x, y)]);
            tile::state_at(planes, x as u32 % 64)
        })
    }

    #[inline(always)]
    pub(crate) fn population(self) -> u64 {
        let words_per_plane = self.chunks.layout.words_per_plane();
        let mut population = 0;
        for (_, words) in self.chunks.iter(self.is_odd) {
            for start in (0..words_per_plane).step_by(tile::SIDE) {
                let mut occupied = tile::EMPTY;
                for plane in words.chunks_exact(words_per_plane) {
                    for (occupied, word) in occupied.iter_mut().zip(&plane[start..][..tile::SIDE]) {
                        *occupied |= word;
                    }
                }
                for word in occupied {
                    population += u64::from(word.count_ones());
                }
            }
        }
        population
    }

    pub(crate) fn bounds(self) -> Option<Rect> {
        let layout = &self.chunks.layout;
        let chunk_bounds = self.chunks.iter(self.is_odd).filter_map(|(coord, words)| {
            let mut rect = ChunkRect::default();
            let column_positions = (0..layout.side).step_by(64).cycle();
            for (column, x) in words.chunks_exact(layout.side).zip(column_positions) {
                rect.include(ChunkRect::from_column([x, 0], column));
            }
            (!rect.is_empty()).then(|| rect.to_ranges(layout.corner(coord), [0, 0]))
        });
        let union = |a: &Range<i64>, b: &Range<i64>| a.start.min(b.start)..a.end.max(b.end);
        let [xs, ys] = chunk_bounds.reduce(|a, b| [0, 1].map(|axis| union(&a[axis], &b[axis])))?;
        let [x, y] = [
            xs.start + layout.axes[0].origin,
            ys.start + layout.axes[1].origin,
        ];
        Some(Rect::new(
            x,
            y,
            xs.end.abs_diff(xs.start),
            ys.end.abs_diff(ys.start),
        ))
    }

    /// Copies the 64x64 tiles that overlap `bounds`, or all for `None`. A stop is reported at `generation`.
    pub(crate) fn export(
        self,
        bounds: Option<&Bounds>,
        memory_cap: MemoryCap,
        budget: &Budget,
        generation: &Count,
    ) -> Result<Pattern> {
        let layout = &self.chunks.layout;
        let [x_origin, y_origin] = layout.axes.map(|axis| axis.origin);
        let overlaps = |x: i64, y: i64, side: usize| {
            let square = || Bounds::new(x + x_origin, y + y_origin, side as u64, side as u64);
            bounds.is_none_or(|bounds| bounds.intersection(&square()).is_some())
        };
        let mut builder = PatternBuilder::with_memory_cap(MemoryCap::UNLIMITED);
        let mut tile_bytes = 0;
        for (coord, words) in self.chunks.iter(self.is_odd) {
            let [left, top] = layout.corner(coord);
            if !overlaps(left, top, layout.side) {
                continue;
            }
            budget.check().map_err(|stop| stop.at(generation))?;
            let offsets = (0..layout.side).step_by(tile::SIDE);
            for (x, y) in offsets
                .clone()
                .flat_map(|x| offsets.clone().map(move |y| (x, y)))
            {
                let planes = (0..layout.plane_count)
                    .map(|plane| &words[layout.word_index(plane, x, y)..][..tile::SIDE]);
                let (x, y) = (left + x as i64, top + y as i64);
                if planes.clone().any(|rows| rows != tile::EMPTY) && overlaps(x, y, tile::SIDE) {
                    tile_bytes += (layout.plane_count * size_of::<Tile>()) as u64;
                    memory_cap.check(BUILDER_OVERHEAD_FACTOR * tile_bytes)?;
                    for (tile, rows) in builder
                        .tile_mut(x >> 6, y >> 6, layout.plane_count)?
                        .iter_mut()
                        .zip(planes)
                    {
                        tile.copy_from_slice(rows);
                    }
                }
            }
        }
        Ok(builder.build().translated(x_origin, y_origin))
    }
}

impl Chunks {
    /// Adds the cells of a pattern that the rule and the board allow.
    pub(crate) fn import(
        &mut self,
        pattern: &Pattern,
        is_odd: bool,
        budget: &Budget,
    ) -> Result<()> {
        // Both generations of every tile are stored, so a huge pattern is rejected before any allocation.
        let bytes_per_tile = (2 * self.layout.plane_count * size_of::<Tile>()) as u64;
        let min_bytes = pattern.population().as_big() / (tile::SIDE * tile::SIDE) * bytes_per_tile;
        self.memory_cap.check(Count::from(min_bytes))?;
        for band in pattern.bands()? {
            for (x, planes) in band.tiles() {
                budget
                    .check()
                    .map_err(|stop| stop.at(pattern.generation()))?;
                let mask = std::array::from_fn(|row| tile::occupied(planes, row));
                self.write_tile([x, band.y()], planes, &mask, is_odd)?;
            }
        }
        Ok(())
    }

    /// Sets one cell that is on the board.
    pub(crate) fn write_cell(&mut self, x: i64, y: i64, state: u8, is_odd: bool) -> Result<()> {
        let bits = tile::state_to_bits(state);
        let layout = self.layout;
        let (x, y) = (x - layout.axes[0].origin, y - layout.axes[1].origin);
        self.write_rows(
            [x, y],
            &[1],
            |plane, _| u64::from(bits >> plane & 1),
            is_odd,
        )
    }

    /// Copies the cells of `planes` that `mask` selects, with their top left corner at `x`, `y`.
    fn write_tile(
        &mut self,
        [x, y]: [i64; 2],
        planes: &[Tile],
        mask: &Tile,
        is_odd: bool,
    ) -> Result<()> {
        let layout = self.layout;
        let [x_axis, y_axis] = layout.axes;
        let (x, y) = (x - x_axis.origin, y - y_axis.origin);
        for columns in x_axis.split(x..x + tile::SIDE as i64, 64) {
            let extract = |word: u64| word >> columns.offset & low_bits(columns.length as u64);
            let mask = mask.map(extract);
            for rows in y_axis.split(y..y + tile::SIDE as i64, layout.side) {
                let read = |plane: usize, row: usize| {
                    planes
                        .get(plane)
                        .map_or(0, |tile| extract(tile[rows.offset + row]))
                };
                self.write_rows(
                    [columns.start, rows.start],
                    &mask[rows.offset..][..rows.length],
                    read,
                    is_odd,
                )?;
            }
        }
        Ok(())
    }

    /// Replaces the cells that `mask` selects with those of `read(plane, row)`. Bit 0 of row 0 goes to
    /// storage coordinates `x`, `y`, and all the cells must be in one word column of one chunk.
    fn write_rows(
        &mut self,
        [x, y]: [i64; 2],
        mask: &[u64],
        read: impl Fn(usize, usize) -> u64,
        is_odd: bool,
    ) -> Result<()> {
        let layout = self.layout;
        let (coord, [x, y]) = layout.locate(x, y);
        let rect = ChunkRect::from_column([x, y], mask);
        if rect.is_empty() {
            return Ok(());
        }
        let index = self.retry_after_gc(|chunks| chunks.enlist(coord))?;
        let activity = &mut self.headers[index].activity;
        activity.changed.include(rect);
        activity.edited.include(rect);
        for plane in 0..layout.plane_count {
            let words =
                &mut self.cells[usize::from(is_odd)][index][layout.word_index(plane, x, y)..];
            for (row, (word, mask)) in words.iter_mut().zip(mask).enumerate() {
                *word = *word & !(mask << (x % 64)) | (read(plane, row) & mask) << (x % 64);
            }
        }
        Ok(())
    }
}
