//! Collecting cells, runs and words into a pattern.

use super::Pattern;
use crate::hash::HashMap;
use crate::quadtree::{LEAF_LEVEL, Quadtree};
use crate::tile::{self, Tile};
use crate::{Coord, Count, Error, MemoryCap, Result, check_coordinates};
use std::ops::Range;

/// A tile's column and row.
type TileCoord = (i64, i64);

/// The maximum length of `lookup_cache`.
const LOOKUP_CACHE_SIZE: usize = 2048;

/// Collects cells in any order. Runs and words are much faster than single cells.
///
/// ```
/// # use kvant_core::PatternBuilder;
/// let mut builder = PatternBuilder::new();
/// builder.add_run(-5, 0, 10, 1)?;
/// assert_eq!(builder.build().population(), 10);
/// # Ok::<(), kvant_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PatternBuilder {
    planes: usize,
    /// `planes` tiles for each entry of `indices`, after `planes` empty ones: the layout of a tree's leaves.
    tiles: Vec<Tile>,
    indices: HashMap<TileCoord, usize>,
    /// For each column modulo its length, a power of two, the last tile that was looked up. Cells
    /// in row-major order visit each tile 64 times.
    lookup_cache: Vec<Option<(TileCoord, usize)>>,
    cap: MemoryCap,
}

impl Default for PatternBuilder {
    fn default() -> Self {
        Self::with_memory_cap(MemoryCap::default())
    }
}

impl PatternBuilder {
    /// An empty builder with the default [`MemoryCap`].
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty builder whose tiles may take up to `cap`.
    pub fn with_memory_cap(cap: MemoryCap) -> Self {
        Self {
            planes: 1,
            tiles: vec![tile::EMPTY],
            indices: HashMap::default(),
            lookup_cache: vec![None],
            cap,
        }
    }

    /// Gives one cell a state.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] or [`Error::Memory`].
    #[inline]
    pub fn add(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.add_run(x, y, 1, state)
    }

    /// Gives `length` cells, from `x` rightwards, a state. It fails as [`add`](Self::add) does.
    pub fn add_run(&mut self, x: i64, y: i64, length: u64, state: u8) -> Result<()> {
        check_coordinates(x, y)?;
        let Some(max_offset) = length.checked_sub(1) else {
            return Ok(());
        };
        let last = x.checked_add_unsigned(max_offset);
        let last =
            last.ok_or_else(|| Error::OutOfRange(Coord::from(x) + Count::from(max_offset)))?;
        check_coordinates(last, y)?;
        let row = y as usize % tile::SIDE;
        let cells = |column: i64| {
            let before = (x - (column << 6)).max(0) as u64;
            tile::low_bits((last - (column << 6)) as u64 + 1) & !tile::low_bits(before)
        };
        let columns = x >> 6..=last >> 6;
        if state == 0 {
            self.erase(columns, y >> 6, row, cells);
            return Ok(());
        }
        self.ensure_plane_count(tile::planes_for(state))?;
        if length > 64 {
            self.check_memory_cap(length / 64, self.planes)?;
        }
        let bits = tile::state_to_bits(state);
        for column in columns {
            let cells = cells(column);
            for (plane, tile) in self
                .get_or_insert_tile((column, y >> 6))?
                .iter_mut()
                .enumerate()
            {
                tile[row] = tile[row] & !cells | if bits >> plane & 1 == 1 { cells } else { 0 };
            }
        }
        Ok(())
    }

    /// Clears part of a row, in time that is bounded by both the run and the tiles that exist.
    fn erase(
        &mut self,
        columns: std::ops::RangeInclusive<i64>,
        tile_row: i64,
        row: usize,
        cells: impl Fn(i64) -> u64,
    ) {
        let mut clear = |(&(column, _), &index): (&TileCoord, &usize)| {
            let planes = &mut self.tiles[index * self.planes..][..self.planes];
            planes
                .iter_mut()
                .for_each(|tile| tile[row] &= !cells(column));
        };
        if columns.end().abs_diff(*columns.start()) < self.indices.len() as u64 {
            columns
                .filter_map(|x| self.indices.get_key_value(&(x, tile_row)))
                .for_each(clear);
        } else {
            let is_in_run = |(position, _): &(&TileCoord, _)| {
                position.1 == tile_row && columns.contains(&position.0)
            };
            self.indices.iter().filter(is_in_run).for_each(&mut clear);
        }
    }

    /// Sets bits in one [plane](crate::tile) of 64 cells from `x` rightwards, lowest bit first. Plane
    /// 0 alone makes cells live. The bits of each cell must end up as those of a state, which is not
    /// checked. It fails as [`add`](Self::add) does.
    #[inline]
    pub fn add_word(&mut self, x: i64, y: i64, plane: usize, word: u64) -> Result<()> {
        if word == 0 {
            return Ok(());
        }
        check_coordinates(x.saturating_add(word.trailing_zeros().into()), y)?;
        check_coordinates(x + i64::from(word.ilog2()), y)?;
        self.ensure_plane_count(plane.saturating_add(1))?;
        let spread = u128::from(word) << (x & 63);
        for (column, word) in [
            (x >> 6, spread as u64),
            ((x >> 6) + 1, (spread >> 64) as u64),
        ] {
            if word != 0 {
                self.get_or_insert_tile((column, y >> 6))?[plane][y as usize % tile::SIDE] |= word;
            }
        }
        Ok(())
    }

    /// Like [`add_word`](Self::add_word) for each of several rows from `y` down, but faster.
    pub fn add_rows(&mut self, x: i64, y: i64, plane: usize, rows: &[u64]) -> Result<()> {
        let Some(first) = rows.iter().position(|&row| row != 0) else {
            return Ok(());
        };
        let last = rows.iter().rposition(|&row| row != 0).unwrap_or(first);
        let columns = rows.iter().fold(0, |columns, row| columns | row);
        let left = x.saturating_add(columns.trailing_zeros().into());
        check_coordinates(left, y.saturating_add(first as i64))?;
        check_coordinates(x + i64::from(columns.ilog2()), y + last as i64)?;
        self.ensure_plane_count(plane.saturating_add(1))?;

        let (mut y, mut rows) = (y + first as i64, &rows[first..=last]);
        while !rows.is_empty() {
            let top = y as usize % tile::SIDE;
            let (part, rest) = rows.split_at(rows.len().min(tile::SIDE - top));
            for half in 0..2 {
                let piece = |row: u64| (u128::from(row) << (x & 63) >> (64 * half)) as u64;
                if piece(columns) != 0 {
                    let tile = &mut self.get_or_insert_tile(((x >> 6) + half, y >> 6))?[plane];
                    tile[top..]
                        .iter_mut()
                        .zip(part)
                        .for_each(|(old, &row)| *old |= piece(row));
                }
            }
            (y, rows) = (y + part.len() as i64, rest);
        }
        Ok(())
    }

    /// The tiles, one for each of at least `planes` planes, whose top left cell is at 64 times
    /// `column` and `row`. It fails as [`add`](Self::add) does.
    #[inline]
    pub fn tile_mut(&mut self, column: i64, row: i64, planes: usize) -> Result<&mut [Tile]> {
        check_coordinates(column.saturating_mul(64) | 1, row.saturating_mul(64) | 1)?;
        self.ensure_plane_count(planes)?;
        self.get_or_insert_tile((column, row))
    }

    /// Allocates `tile_count` more tiles of at least `planes` planes.
    pub(crate) fn reserve(&mut self, tile_count: u64, planes: usize) -> Result<()> {
        self.ensure_plane_count(planes)?;
        self.check_memory_cap(self.indices.len() as u64 + tile_count, self.planes)?;
        self.tiles.reserve_exact(tile_count as usize * self.planes);
        self.indices.reserve(tile_count as usize);
        Ok(())
    }

    #[inline]
    fn get_or_insert_tile(&mut self, position: TileCoord) -> Result<&mut [Tile]> {
        let slot = position.0 as usize & (self.lookup_cache.len() - 1);
        let index = match self.lookup_cache[slot] {
            Some((cached, index)) if cached == position => index,
            _ => {
                let index = match self.indices.get(&position) {
                    Some(&index) => index,
                    None => self.insert(position)?,
                };
                self.lookup_cache[slot] = Some((position, index));
                index
            }
        };
        Ok(&mut self.tiles[index * self.planes..][..self.planes])
    }

    fn insert(&mut self, position: TileCoord) -> Result<usize> {
        let index = self.indices.len() + 1;
        self.check_memory_cap(index as u64, self.planes)?;
        self.tiles
            .resize(self.tiles.len() + self.planes, tile::EMPTY);
        self.indices.insert(position, index);
        if (self.lookup_cache.len() + 1..LOOKUP_CACHE_SIZE).contains(&index) {
            self.lookup_cache.resize(2 * self.lookup_cache.len(), None);
        }
        Ok(index)
    }

    fn check_memory_cap(&self, tile_count: u64, planes: usize) -> Result<()> {
        let bytes_per_tile = (planes * size_of::<Tile>()) as u64;
        match tile_count.checked_mul(bytes_per_tile) {
            Some(bytes) if bytes <= self.cap.bytes() => Ok(()),
            _ => self.cap.check(Count::from(tile_count) * bytes_per_tile),
        }
    }

    /// Extends every tile to at least `planes` planes.
    #[inline]
    fn ensure_plane_count(&mut self, planes: usize) -> Result<()> {
        if planes > self.planes {
            if planes > tile::MAX_PLANES {
                return Err(Error::PlaneCount(planes));
            }
            self.check_memory_cap(self.indices.len() as u64, planes)?;
            let mut extended = vec![tile::EMPTY; (self.indices.len() + 1) * planes];
            for (new, old) in extended
                .chunks_exact_mut(planes)
                .zip(self.tiles.chunks_exact(self.planes))
            {
                new[..old.len()].copy_from_slice(old);
            }
            (self.tiles, self.planes) = (extended, planes);
        }
        Ok(())
    }

    /// The cells as a pattern under Life, at generation 0.
    pub fn build(self) -> Pattern {
        let left = self
            .indices
            .keys()
            .map(|position| position.0)
            .min()
            .unwrap_or(0);
        let top = self
            .indices
            .keys()
            .map(|position| position.1)
            .min()
            .unwrap_or(0);
        let offset =
            |((x, y), index): (TileCoord, usize)| (x.abs_diff(left), y.abs_diff(top), index);
        let mut entries: Vec<_> = self.indices.into_iter().map(offset).collect();
        let offset_bits = entries.iter().fold(0, |bits, (x, y, _)| bits | x | y);
        let level = LEAF_LEVEL + offset_bits.bit_width();

        // A node is a range of `entries`, which is sorted by quadrant when the node is split.
        let entries = std::cell::RefCell::new(&mut entries[..]);
        let split = |node: &Range<usize>, level: u32| {
            let bit = level - LEAF_LEVEL - 1;
            let quadrant = |(x, y, _): &(u64, u64, usize)| 2 * (y >> bit & 1) + (x >> bit & 1);
            let inside = &mut entries.borrow_mut()[node.clone()];
            if let [single] = inside {
                return std::array::from_fn(|q| {
                    (q as u64 == quadrant(single)).then(|| node.clone())
                });
            }
            inside.sort_unstable_by_key(quadrant);
            let start =
                |first| node.start + inside.partition_point(|position| quadrant(position) < first);
            [0, 1, 2, 3].map(|q| Some(start(q)..start(q + 1)).filter(|part| !part.is_empty()))
        };
        let leaf_index =
            |node: &Range<usize>| entries.borrow().get(node.start).map_or(0, |at| at.2);
        let root = 0..entries.borrow().len();
        let tree =
            Quadtree::build_from_leaves(root, level, (self.tiles, self.planes), split, leaf_index);
        Pattern::from_quadtree(tree, left << 6, top << 6)
    }
}
