//! Import, export and queries.

use super::{MapTile, TileMap};
use crate::tile_format::{CellMask, Changes, TileFormat, iter_bits};
use kvant_core::tile::{self, MAX_PLANES, SIDE, Tile};
use kvant_core::{Bounds, Budget, MemoryCap, Pattern, PatternBuilder, Rect, Result};

/// `source` moved right by `dx` and down by `dy`, each of which is less than 64 in magnitude.
fn shift_tile(source: &Tile, dx: i64, dy: i64) -> Tile {
    std::array::from_fn(|y| match source.get((y as i64 - dy) as usize) {
        Some(row) if dx >= 0 => row << dx,
        Some(row) => row >> -dx,
        None => 0,
    })
}

impl<F: TileFormat> TileMap<F> {
    /// Overwrites the cells that are nonzero in `pattern`, which fits the rule and the board.
    pub(crate) fn paste(&mut self, pattern: &Pattern, budget: &Budget) -> Result<()> {
        // One tile of the map overlaps at most four tiles of the pattern.
        self.memory_cap
            .check(pattern.quadtree().0.tile_count() * (Self::BYTES_PER_TILE / 4))?;
        for band in pattern.bands()? {
            for (x, planes) in band.tiles() {
                budget
                    .check()
                    .map_err(|stop| stop.at(pattern.generation()))?;
                self.paste_tile(x, band.y(), planes)?;
            }
        }
        Ok(())
    }

    fn paste_tile(&mut self, x: i64, y: i64, planes: &[Tile]) -> Result<()> {
        let coords = self.layout.covering_tiles(x, y, SIDE as i64);
        self.reserve_tiles(coords.clone())?;
        let shifted = &mut [tile::EMPTY; MAX_PLANES][..planes.len()];
        for coord in coords {
            let (left, top) = self.layout.corner(coord);
            for (target, source) in shifted.iter_mut().zip(planes) {
                *target = shift_tile(source, x - left, y - top);
            }
            let mut changes = Changes::NONE;
            (0..SIDE).for_each(|row| changes.set_row(row, tile::occupied(shifted, row)));
            if !changes.extent.is_empty()
                && let Some(index) = self.get_or_insert_tile(coord)
            {
                self.format.paste(&mut self.tiles[index].cells, shifted);
                self.activate(index);
                if self.tiles[index].is_on_seam {
                    self.tiles[index].changes = changes;
                    self.write_changed_ghosts(index);
                }
            }
        }
        Ok(())
    }

    /// The cells in `area`, as a pattern under Life at generation 0.
    pub(crate) fn export(
        &self,
        area: Rect,
        plane_count: usize,
        memory_cap: MemoryCap,
        check_budget: impl Fn() -> Result<()>,
    ) -> Result<Pattern> {
        let mut builder = PatternBuilder::with_memory_cap(memory_cap);
        let planes = &mut [tile::EMPTY; MAX_PLANES][..plane_count];
        let (columns, rows) = (
            area.x..area.x + area.width as i64,
            area.y..area.y + area.height as i64,
        );
        for tile in &self.tiles {
            check_budget()?;
            let mask = self
                .layout
                .interior_mask(tile.coord, Some(columns.clone()), Some(rows.clone()))
                .intersection(tile.mask);
            if !mask.is_empty() {
                planes.fill(tile::EMPTY);
                self.format.export(&tile.cells, mask, planes);
                let (left, top) = self.layout.corner(tile.coord);
                for (index, plane) in planes.iter().enumerate() {
                    builder.add_rows(left, top, index, plane)?;
                }
            }
        }
        Ok(builder.build())
    }

    /// Each row of a tile that is on the board, with its nonzero cells there.
    fn iter_occupied_rows(&self, tile: &MapTile<F>) -> impl Iterator<Item = (usize, u64)> {
        iter_bits(tile.mask.rows).map(|y| {
            (
                y,
                self.format.occupied_row(&tile.cells, y) & tile.mask.columns,
            )
        })
    }

    pub(crate) fn population(&self) -> u64 {
        let rows = self
            .tiles
            .iter()
            .flat_map(|tile| self.iter_occupied_rows(tile));
        rows.map(|(_, cells)| u64::from(cells.count_ones())).sum()
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        let find_sides = |tile: &MapTile<F>| {
            let mut extent = CellMask::default();
            for (y, cells) in self.iter_occupied_rows(tile) {
                extent.columns |= cells;
                extent.rows |= u64::from(cells != 0) << y;
            }
            let (left, top) = self.layout.corner(tile.coord);
            let span = |first: i64, bits: u64| {
                Some((
                    first + i64::from(bits.lowest_one()?),
                    first + i64::from(bits.ilog2()),
                ))
            };
            Some([span(left, extent.columns)?, span(top, extent.rows)?])
        };
        let merge = |a: [(i64, i64); 2], b: [(i64, i64); 2]| {
            [0, 1].map(|axis| (a[axis].0.min(b[axis].0), a[axis].1.max(b[axis].1)))
        };
        let [(left, right), (top, bottom)] = self
            .tiles
            .iter()
            .filter_map(|tile| find_sides(tile))
            .reduce(merge)?;
        Some(Bounds::from_sides(
            left.into(),
            top.into(),
            &right.into(),
            &bottom.into(),
        ))
    }
}
