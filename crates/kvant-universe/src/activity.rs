//! Estimating from a few rows of a Grid how many tiles Plane would hold and step.

use crate::cost_model::{CELLS_PER_TILE, CostModel, Load};
use kvant_core::{Rect, Result};
use kvant_life::Grid;
use kvant_life::bitvec::prelude::*;

/// The generations between the two readings of a sample. Plane skips cells that repeat after them.
pub(crate) const SAMPLE_GENERATIONS: u64 = 2;

const MAX_ROW_COUNT: u64 = 16;
/// A lower board has one sampled row in this many.
const MIN_ROW_SPACING: u64 = 16;
/// The cells of a sampled row that represent one tile.
const SEGMENT_WIDTH: usize = 32;
/// The ratio of the fraction of active tiles to the fraction of changed segments.
const TILES_PER_SEGMENT: f64 = 2.9;
/// The cost of reading a row: fixed, and for each cell.
const ROW_NS: f64 = 200.0;
const CELL_NS: f64 = 0.3;

/// Evenly spaced rows of a Grid.
#[derive(Clone, Debug)]
pub(crate) struct RowSample(Vec<BitVec>);

impl RowSample {
    pub(crate) fn read(grid: &Grid) -> Result<Self> {
        let (area, row_count) = (grid.area(), count_rows(grid.area()));
        let offset = |index| area.height * (2 * index + 1) / (2 * row_count);
        let rows = (0..row_count).map(|index| grid.row(area.y + offset(index) as i64));
        rows.collect::<Result<_>>().map(Self)
    }

    /// The cost of two readings.
    pub(crate) fn estimate_cost(area: Rect) -> f64 {
        2.0 * count_rows(area) as f64 * (ROW_NS + CELL_NS * area.width as f64)
    }

    /// The load on Plane, from this reading and one that is [`SAMPLE_GENERATIONS`] later.
    pub(crate) fn estimate_plane_load(&self, later: &Self, area: Rect, model: CostModel) -> Load {
        let (mut segment_count, mut occupied_count, mut changed_count) = (0.0, 0.0, 0.0);
        for (old_row, new_row) in self.0.iter().zip(&later.0) {
            let segments = old_row
                .chunks(SEGMENT_WIDTH)
                .zip(new_row.chunks(SEGMENT_WIDTH));
            for (old, new) in segments {
                let (old, new) = (old.load_le::<u32>(), new.load_le::<u32>());
                segment_count += 1.0;
                occupied_count += f64::from(new != 0);
                changed_count += f64::from(new != old);
            }
        }
        let tiles_along = |side: u64| (side as f64 / CELLS_PER_TILE.sqrt()).ceil();
        let tile_count = tiles_along(area.width) * tiles_along(area.height);
        let to_tiles =
            |count: f64| tile_count * (TILES_PER_SEGMENT * count / segment_count).min(1.0);
        model.plane_load(to_tiles(occupied_count), to_tiles(changed_count))
    }
}

fn count_rows(area: Rect) -> u64 {
    area.height.div_ceil(MIN_ROW_SPACING).min(MAX_ROW_COUNT)
}
