//! Where the cells to be drawn come from.

use crate::{Viewport, raster};
use kvant_core::{Bounds, Engine, Pattern, Rule};

/// About how many cells are copied out of a bounded board at a time.
const BAND_CELLS: u64 = 1 << 24;

/// A pattern or an engine.
pub(crate) trait Source {
    fn rule(&self) -> &Rule;

    /// As [`raster::paint`].
    fn paint<P: Copy>(&self, viewport: &Viewport, color_table: &[P], gaps: bool, pixels: &mut [P]);
}

impl Source for Pattern {
    fn rule(&self) -> &Rule {
        self.rule()
    }

    fn paint<P: Copy>(&self, viewport: &Viewport, color_table: &[P], gaps: bool, pixels: &mut [P]) {
        raster::paint(self, viewport, color_table, gaps, pixels);
    }
}

/// An engine is drawn from a copy of the cells in view. For a large board that copy is made a band
/// at a time, so it stays in the cache and is negligible beside the engine's memory.
impl<E: Engine + ?Sized> Source for &E {
    fn rule(&self) -> &Rule {
        E::rule(self)
    }

    fn paint<P: Copy>(&self, viewport: &Viewport, color_table: &[P], gaps: bool, pixels: &mut [P]) {
        let Some(rows) = compute_band_height(self.rule(), viewport) else {
            return (self.region(&viewport.bounds())).paint(viewport, color_table, gaps, pixels);
        };
        let width = viewport.width() as usize;
        for (i, pixels) in pixels.chunks_mut(rows * width).enumerate() {
            let band = viewport.rows((i * rows) as u32, (pixels.len() / width) as u32);
            (self.region(&band.bounds())).paint(&band, color_table, gaps, pixels);
        }
    }
}

/// How many rows of pixels a band has, if there is enough of a bounded board in view to need several.
fn compute_band_height(rule: &Rule, viewport: &Viewport) -> Option<usize> {
    let board = Bounds::from(rule.topology().area()?);
    let visible = board.intersection(&viewport.bounds())?.to_rect().ok()?;
    let cell_rows = BAND_CELLS / visible.width;
    let rows = cell_rows.checked_shr(viewport.zoom().level)?.max(1);
    (cell_rows < visible.height && rows < viewport.height().into()).then_some(rows as usize)
}
