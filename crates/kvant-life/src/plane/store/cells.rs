//! Reading and editing the cells of single tiles. The caller checks the capacity for new tiles.

use super::{DirectionSet, MISSING, TileBitmap, TileCoord, TileId, TileStore};
use crate::plane::cell_box::CellBox;
use kvant_core::tile;

impl TileStore {
    /// The tile of a cell that is on the board, and the cell's column and row in it.
    #[inline(always)]
    fn locate_cell(&self, x: i64, y: i64) -> (TileCoord, u32, usize) {
        let coord = self.tiling.tile_of(x, y);
        let area = self.tiling.area(coord);
        (coord, (x - area.x) as u32, (y - area.y) as usize)
    }

    pub(in crate::plane) fn read_cell(&self, x: i64, y: i64, is_odd: bool) -> u8 {
        let (coord, column, row) = self.locate_cell(x, y);
        let planes = self.planes(self.find_tile(coord), is_odd);
        tile::state_at(planes.iter().map(|plane| plane.row(row).into()), column)
    }

    /// The bounding box of a tile's cells whose state is not 0.
    #[inline]
    pub(in crate::plane) fn find_cell_box(&self, id: TileId, is_odd: bool) -> Option<CellBox> {
        let area = self.area(id);
        CellBox::of_rows(
            [area.x, area.y],
            &TileBitmap::union(self.planes(id, is_odd)).rows(),
        )
    }

    /// Creates and activates no tile if the cell already has `state`.
    pub(in crate::plane) fn write_cell(&mut self, x: i64, y: i64, is_odd: bool, state: u8) {
        let (coord, column, row) = self.locate_cell(x, y);
        let mut id = self.find_tile(coord);
        let old_bits = self
            .planes(id, is_odd)
            .iter()
            .map(|plane| plane.row(row).into());
        let changed_planes =
            tile::state_to_bits(tile::state_at(old_bits, column)) ^ tile::state_to_bits(state);
        if changed_planes == 0 {
            return;
        }
        if id == MISSING {
            id = self.create_tile(coord, |_| None);
        }
        let affected = self
            .header(id)
            .shape
            .find_tiles_near_cell(column as usize, row);
        for (plane, bitmap) in self
            .activate_for_edit(id, is_odd, affected)
            .iter_mut()
            .enumerate()
        {
            bitmap.flip(row, u32::from(changed_planes >> plane & 1) << column);
        }
    }

    pub(in crate::plane) fn clear_tile(&mut self, id: TileId, is_odd: bool) {
        let cells = TileBitmap::union(self.planes(id, is_odd));
        self.edit_tile(self.header(id).coord, is_odd, &cells)
            .fill(TileBitmap::EMPTY);
    }

    /// Returns a tile's planes for a change to `cells`, and activates the tiles that the change affects.
    /// It creates up to 9 tiles.
    #[inline(always)]
    pub(in crate::plane) fn edit_tile(
        &mut self,
        coord: TileCoord,
        is_odd: bool,
        cells: &TileBitmap,
    ) -> &mut [TileBitmap] {
        let id = self.find_or_create_tile(coord);
        self.edit_existing_tile(id, is_odd, cells)
    }

    #[inline]
    pub(in crate::plane) fn find_or_create_tile(&mut self, coord: TileCoord) -> TileId {
        match self.find_tile(coord) {
            MISSING => self.create_tile(coord, |_| None),
            id => id,
        }
    }

    /// Adds cells to the first plane without activating any tile. The caller must store both generations
    /// of a pattern whose period divides 2.
    #[inline(always)]
    pub(in crate::plane) fn add_inactive_cells(
        &mut self,
        coord: TileCoord,
        is_odd: bool,
        cells: &TileBitmap,
    ) {
        let index = self.find_or_create_tile(coord) as usize * self.plane_count;
        self.bitmaps[usize::from(is_odd)][index].flip_all(cells);
        self.next_bitmaps[usize::from(is_odd)][index].flip_all(cells);
    }

    /// As [`edit_tile`](Self::edit_tile), for a tile that exists.
    #[inline(always)]
    pub(in crate::plane) fn edit_existing_tile(
        &mut self,
        id: TileId,
        is_odd: bool,
        cells: &TileBitmap,
    ) -> &mut [TileBitmap] {
        let affected = cells.find_affected_tiles(self.header(id).shape);
        self.activate_for_edit(id, is_odd, affected)
    }

    /// Activates the `affected` tiles around `id`, and returns its planes.
    #[inline(always)]
    fn activate_for_edit(
        &mut self,
        id: TileId,
        is_odd: bool,
        affected: DirectionSet,
    ) -> &mut [TileBitmap] {
        self.edit_count += 1;
        if affected & !self.header(id).edited != 0 {
            self.create_neighbours(id, affected);
            self.headers[id as usize].edited |= affected;
            for (direction, link) in self.header(id).links.into_iter().enumerate() {
                if affected >> direction & 1 == 1
                    && !std::mem::replace(&mut self.is_active[link as usize], true)
                {
                    self.active.push(link);
                }
            }
        }
        &mut self.bitmaps[usize::from(is_odd)][id as usize * self.plane_count..][..self.plane_count]
    }
}
