//! Importing cells into a [`Plane`], and exporting them as patterns.

use super::Plane;
use super::shape::SIDE;
use super::store::{MISSING, TileId};
use super::tile_bitmap::TileBitmap;
use super::tiling::TileCoord;
use crate::export::{BUDGET_CHECK_INTERVAL, create_builder};
use kvant_core::tile::{MAX_PLANES, Tile, low_bits};
use kvant_core::{Bounds, Budget, COORD_LIMIT, MemoryCap, Pattern, Rect, Result};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LeafEdit {
    Add,
    Erase,
}

impl Plane {
    /// Checks that the memory cap allows an edit of one tile, which can create 9.
    pub(super) fn ensure_capacity_for_edit(&mut self) -> Result<()> {
        if self.store.has_capacity_for(9) {
            return Ok(());
        }
        self.store.collect_garbage();
        let tile_count = self.tile_count() + self.tile_count() / 64 + 9;
        (self.store.memory_cap()).check(tile_count as u64 * self.store.bytes_per_tile())
    }

    /// Adds a pattern's cells, which the rule and the board must allow.
    pub(super) fn import(&mut self, pattern: &Pattern, budget: &Budget) -> Result<()> {
        // Reject a huge pattern before allocating. A tile overlaps at most four of the pattern's leaves.
        let (tree, ..) = pattern.quadtree();
        let (memory_cap, tile_bytes) = (self.store.memory_cap(), self.store.bytes_per_tile());
        memory_cap.check(tree.tile_count() * (tile_bytes / 4))?;
        memory_cap.check(tree.population() * (tile_bytes / (SIDE * SIDE) as u64))?;
        // A full leaf covers a little over seven tiles.
        let estimate = (tree.tile_count() * 8).min(tree.population().clone());
        self.store
            .reserve(estimate.to_u64().unwrap_or(0).min(1 << 20) as usize);
        let mut leaf_count = 0;
        for band in pattern.bands()? {
            for (x, planes) in band.tiles() {
                leaf_count += 1;
                if leaf_count % BUDGET_CHECK_INTERVAL == 0 {
                    budget.check().map_err(|stop| stop.at(&self.generation))?;
                }
                self.write_leaf(
                    x,
                    band.y(),
                    &planes[..planes.len().min(self.store.plane_count())],
                    LeafEdit::Add,
                )?;
            }
        }
        Ok(())
    }

    /// Adds or erases 64x64 cells whose top left cell is at `x`, `y`.
    pub(super) fn write_leaf(
        &mut self,
        x: i64,
        y: i64,
        planes: &[Tile],
        edit: LeafEdit,
    ) -> Result<()> {
        let tiling = *self.store.tiling();
        let (first, last) = (tiling.tile_of(x, y), tiling.tile_of(x + 63, y + 63));
        let mut bitmaps = [TileBitmap::EMPTY; MAX_PLANES];
        for coord in
            (first.1..=last.1).flat_map(|row| (first.0..=last.0).map(move |column| (column, row)))
        {
            let area = tiling.area(coord);
            let (left, top, columns) = (area.x - x, area.y - y, low_bits(area.width));
            for (bitmap, plane) in bitmaps.iter_mut().zip(planes) {
                *bitmap = TileBitmap::EMPTY;
                for y in top.max(0)..(top + area.height as i64).min(64) {
                    let row = plane[y as usize] >> left.max(0) << (-left).max(0);
                    bitmap.flip((y - top) as usize, (row & columns) as u32);
                }
            }
            let cells = TileBitmap::union(&bitmaps[..planes.len()]);
            if !cells.is_empty() {
                self.ensure_capacity_for_edit()?;
                let stored = self
                    .store
                    .edit_tile(coord, self.generation.is_odd(), &cells);
                for (stored, new) in stored.iter_mut().zip(&bitmaps) {
                    stored.overwrite(
                        &cells,
                        if edit == LeafEdit::Add {
                            new
                        } else {
                            &TileBitmap::EMPTY
                        },
                    );
                }
            }
        }
        Ok(())
    }

    /// The tiles that intersect `bounds`.
    pub(super) fn find_tiles_in(&self, bounds: &Bounds) -> Vec<TileId> {
        let side = 2 * COORD_LIMIT as u64 + 1;
        let coordinate_range = Rect::new(-COORD_LIMIT, -COORD_LIMIT, side, side);
        let Some(Ok(area)) = bounds
            .intersection(&coordinate_range.into())
            .map(|area| area.to_rect())
        else {
            return Vec::new();
        };
        let (columns, rows) = self.store.tiling().find_covering_tiles(area);
        let count = |range: &RangeInclusive<i64>| range.end() - range.start() + 1;
        if count(&columns).saturating_mul(count(&rows)) < self.tile_count() as i64 {
            let coords = rows.flat_map(|row| columns.clone().map(move |column| (column, row)));
            return coords
                .map(|coord| self.store.find_tile(coord))
                .filter(|&id| id != MISSING)
                .collect();
        }
        let intersects =
            |(column, row): TileCoord| columns.contains(&column) && rows.contains(&row);
        self.store
            .ids()
            .filter(|&id| intersects(self.store.header(id).coord))
            .collect()
    }

    /// The cells of some tiles, with the rule and the generation.
    pub(super) fn export(
        &self,
        ids: impl IntoIterator<Item = TileId>,
        memory_cap: MemoryCap,
        budget: &Budget,
    ) -> Result<Pattern> {
        let mut builder = create_builder(memory_cap);
        for (index, id) in (1..).zip(ids) {
            if index % BUDGET_CHECK_INTERVAL == 0 {
                budget.check().map_err(|stop| stop.at(&self.generation))?;
            }
            let planes = self.current_planes(id).iter().enumerate();
            for (plane, bitmap) in planes.filter(|(_, bitmap)| !bitmap.is_empty()) {
                let Rect { x, y, .. } = self.store.area(id);
                builder.add_rows(x, y, plane, &bitmap.rows().map(u64::from))?;
            }
        }
        Ok(builder
            .build()
            .with_rule(self.rule.clone())
            .with_generation(&self.generation))
    }

    pub(super) fn export_without_limits(&self, ids: impl IntoIterator<Item = TileId>) -> Pattern {
        (self.export(ids, MemoryCap::UNLIMITED, &Budget::new())).expect("stored cells are in range")
    }
}
