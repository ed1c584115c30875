//! Reading and writing a [`Plane`] row by row, without building a pattern.

use super::Plane;
use super::shape::{SIDE, bit_range};
use super::store::MISSING;
use super::tile_bitmap::TileBitmap;
use kvant_core::dense::{BandBuffer, RowSource, RowVisitor};
use kvant_core::tile::MAX_PLANES;
use kvant_core::{Rect, Result};

/// One row of tiles.
pub(super) type TileRowBuffer = BandBuffer<SIDE>;

impl Plane {
    /// Implements `Engine::for_each_row` for an area that is on the board.
    #[inline(always)]
    pub(super) fn visit_rows(&self, area: Rect, visit: &mut RowVisitor<'_>) {
        let (store, is_odd) = (&self.store, self.generation.is_odd());
        let (columns, rows) = store.tiling().find_covering_tiles(area);
        let mut buffer = TileRowBuffer::new(area.width, store.plane_count());
        for row in rows {
            let mut id = MISSING;
            for column in columns.clone() {
                id = store.find_tile_after(id, (column, row));
                if id != MISSING {
                    let x = store.tiling().area((column, row)).x - area.x;
                    for (plane, bitmap) in store.planes(id, is_odd).iter().enumerate() {
                        buffer.add(plane, x, SIDE as u32, &bitmap.to_words());
                    }
                }
            }
            let tile = store.tiling().area((*columns.start(), row));
            let top = tile.y - area.y;
            buffer.drain_rows(
                top,
                area.height.min((top + tile.height as i64) as u64),
                visit,
            );
        }
    }

    /// Implements `Engine::replace_rows`. It activates only the tiles near cells that change.
    #[inline(always)]
    pub(super) fn write_rows(&mut self, area: Rect, source: &RowSource<'_>) -> Result<()> {
        let (tiling, is_odd) = (*self.store.tiling(), self.generation.is_odd());
        let (columns, rows) = tiling.find_covering_tiles(area);
        let mut buffer = TileRowBuffer::new(area.width, self.store.plane_count());
        let differences = &mut [TileBitmap::EMPTY; MAX_PLANES][..self.store.plane_count()];
        for row in rows {
            let tile = tiling.area((*columns.start(), row));
            let top = tile.y - area.y;
            let height = area.height.min((top + tile.height as i64) as u64);
            buffer.fill_rows(top, height, source);
            let mut row_masks = [0; SIDE];
            row_masks[TileRowBuffer::clip_rows(top, height)].fill(!0);
            let mut id = MISSING;
            for column in columns.clone() {
                let tile = tiling.area((column, row));
                let x = tile.x - area.x;
                let end = tile.width.min((area.width as i64 - x) as u64);
                let column_mask = bit_range((-x).max(0) as u32, end as u32);
                id = self.store.find_tile_after(id, (column, row));
                let old_planes = self.store.planes(id, is_odd);
                for (plane, (difference, old)) in differences.iter_mut().zip(old_planes).enumerate()
                {
                    let new = buffer.get(plane, x, SIDE as u32);
                    *difference = TileBitmap::EMPTY;
                    for y in 0..SIDE {
                        difference
                            .flip(y, (old.row(y) ^ new[y] as u32) & column_mask & row_masks[y]);
                    }
                }
                let changes = TileBitmap::union(differences);
                if changes.is_empty() {
                    continue;
                }
                if id == MISSING || !self.store.has_capacity_for(9) {
                    // A garbage collection changes the ids.
                    self.ensure_capacity_for_edit()?;
                    id = self.store.find_or_create_tile((column, row));
                }
                let stored = self.store.edit_existing_tile(id, is_odd, &changes);
                stored
                    .iter_mut()
                    .zip(&*differences)
                    .for_each(|(stored, difference)| stored.flip_all(difference));
            }
        }
        Ok(())
    }
}
