//! A small pattern as a list of its rows, and its conversion to and from tiles.

use super::MAX_TILE_COUNT;
use super::layout::MAX_ROW_COUNT;
use crate::plane::shape::SIDE;
use crate::plane::store::{MISSING, TileStore};
use crate::plane::tile_bitmap::TileBitmap;
use kvant_core::tile::low_bits;

/// From tile coordinates below this, no cell can come near the coordinate limit.
const MAX_TILE_DISTANCE: u64 = 1 << 55;

/// A non-empty row of cells, with column `x` in bit 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub(super) x: i64,
    pub(super) y: i64,
    pub(super) cells: u64,
}

/// The rows of a pattern, from the top.
pub(super) struct RowList {
    /// One more than can be listed, since `push` always writes.
    rows: [Row; MAX_ROW_COUNT + 1],
    length: usize,
}

impl RowList {
    pub(super) fn new() -> Self {
        Self {
            rows: [Row::default(); _],
            length: 0,
        }
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.length = 0;
    }

    /// Appends the row unless it is empty.
    #[inline(always)]
    pub(super) fn push(&mut self, row: Row) {
        self.rows[self.length] = row;
        self.length += usize::from(row.cells != 0);
    }

    #[inline(always)]
    pub(super) fn as_slice(&self) -> &[Row] {
        &self.rows[..self.length]
    }

    /// Lists the cells of `store`, unless they are too wide, too tall or too far out.
    #[inline(always)]
    pub(super) fn read_tiles(&mut self, store: &TileStore, is_odd: bool) -> Option<()> {
        let (mut ids, mut count) = ([MISSING; MAX_TILE_COUNT], 0);
        let bitmaps = store.bitmaps(is_odd);
        for id in store.ids() {
            ids[count] = id;
            count += usize::from(!bitmaps[id as usize].is_empty());
        }
        let tile_row = |id: &_| store.header(*id).coord.1;
        ids[..count].sort_unstable_by_key(|id| (tile_row(id), store.header(*id).coord.0));
        self.clear();
        for ids in ids[..count].chunk_by(|a, b| tile_row(a) == tile_row(b)) {
            let (first_column, row) = store.header(ids[0]).coord;
            if first_column.unsigned_abs().max(row.unsigned_abs()) > MAX_TILE_DISTANCE
                || self.length + SIDE > MAX_ROW_COUNT
            {
                return None;
            }
            let left = bitmaps[ids[0] as usize].columns().trailing_zeros();
            let mut words = [0; SIDE];
            for &id in ids {
                let bitmap = &bitmaps[id as usize];
                let offset = (store.header(id).coord.0 - first_column).min(4) as u32 * SIDE as u32;
                if offset + bitmap.columns().bit_width() - left > 64 {
                    return None;
                }
                let (right_shift, left_shift) =
                    (left.saturating_sub(offset), offset.saturating_sub(left));
                for (word, cells) in words.iter_mut().zip(bitmap.to_words()) {
                    *word |= cells >> right_shift << left_shift;
                }
            }
            let x = first_column * SIDE as i64 + i64::from(left);
            for (y, cells) in (row * SIDE as i64..).zip(words) {
                self.push(Row { x, y, cells });
            }
        }
        Some(())
    }

    /// Calls `add` with the cells in each tile. A tile may occur twice, with different cells.
    #[inline(always)]
    pub(super) fn split_into_tiles(&self, mut add: impl FnMut((i64, i64), &TileBitmap)) {
        let side = SIDE as i64;
        let mut rows = self.as_slice();
        while let Some(&Row { x, y, .. }) = rows.first() {
            let (tile_row, mut words, mut columns) = (y.div_euclid(side), [0; SIDE], 0);
            while let Some(row) = rows.first().filter(|row| row.x == x)
                && let Some(word) = words.get_mut((row.y - tile_row * side) as usize)
            {
                (*word, columns, rows) = (row.cells, columns | row.cells, &rows[1..]);
            }
            let [first, last] = [columns.trailing_zeros(), columns.ilog2()]
                .map(|bit| (x + i64::from(bit)).div_euclid(side));
            for column in first..last + 1 {
                let (offset, mut bitmap) = (column * side - x, TileBitmap::EMPTY);
                for (y, word) in words.iter().enumerate() {
                    let cells = word >> offset.max(0) << (-offset).max(0);
                    bitmap.flip(y, (cells & low_bits(SIDE as u64)) as u32);
                }
                if !bitmap.is_empty() {
                    add((column, tile_row), &bitmap);
                }
            }
        }
    }
}
