//! How a board is stored on the device.
//!
//! A **block** is four 32-bit words that hold 128 adjacent columns of one row, interleaved: column c is
//! bit c / 4 of word c % 4. A cell's west and east neighbours are then the same bit of another word,
//! and a block needs two shifts instead of eight. The first and last `halo` columns are stored as
//! zero and filled from the adjacent blocks on load, so a thread can step its block by `halo`
//! generations alone. A **pass** does that to the whole board, from one buffer into another.
//!
//! A **slab** is the range of rows that one such pair of buffers holds, row by row and then
//! [plane](kvant_core::tile) by plane. It has a **margin** on all four sides, which holds copies of the
//! cells beyond its edges and is stepped like any other cell. So the stepping shaders know nothing of
//! wrapping. Each pass invalidates the outermost `halo` valid cells of the margin, which is refreshed
//! when none are left. Beyond a wall the shaders force cells to zero instead.

use bytemuck::{Pod, Zeroable};
use kvant_core::{GpuError, Rect, Rule, topology::Surface};
use std::ops::Range;

const BLOCK_COLUMNS: u32 = 128;
const BLOCK_BYTES: u64 = 16;

/// A buffer must hold this many rows: a band of 64, and the smallest margins of the largest halo.
const MIN_BUFFER_ROWS: u32 = 128;

/// The margin is at most the board's shorter side divided by this, unless the halo is larger.
const SIDE_PER_MARGIN: u32 = 8;

#[derive(Clone, Debug)]
pub(crate) struct GpuLayout {
    pub(crate) area: Rect,
    pub(crate) is_walled: bool,
    pub(crate) plane_count: u32,
    pub(crate) halo: u32,
    /// A multiple of `halo`.
    pub(crate) margin: u32,
    /// The blocks in one plane of one row.
    pub(crate) block_count: u32,
    pub(crate) slab_count: u32,
}

/// The shaders' view of a slab: `Geometry` in `common.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Geometry {
    block_count: u32,
    plane_count: u32,
    halo: u32,
    margin: u32,
    pub(crate) left: i32,
    right: i32,
    pub(crate) top: i32,
    bottom: i32,
}

impl GpuLayout {
    /// Lays out `area`, which is the board of `rule`, in buffers of at most `max_buffer_bytes`.
    pub(crate) fn new(
        rule: &Rule,
        area: Rect,
        halo: u32,
        max_buffer_bytes: u64,
    ) -> Result<Self, GpuError> {
        let (width, height) = (area.width as u32, area.height as u32);
        let block_width = BLOCK_COLUMNS - 2 * halo;
        let with_margin = |limit: u32| {
            let margin = (limit / halo).max(1) * halo;
            Self {
                area,
                is_walled: rule.topology().surface() == Surface::Walled,
                plane_count: rule.planes() as u32,
                halo,
                margin,
                block_count: margin.div_ceil(block_width) + (width + margin).div_ceil(block_width),
                slab_count: 1,
            }
        };
        // Whole blocks, since a partly used block costs as much as a full one.
        let preferred =
            (BLOCK_COLUMNS / block_width * block_width).min(width.min(height) / SIDE_PER_MARGIN);
        let row_bytes = with_margin(preferred).row_bytes();
        let buffer_rows = (max_buffer_bytes / row_bytes) as u32;
        if buffer_rows < MIN_BUFFER_ROWS {
            let max_blocks = max_buffer_bytes
                / (u64::from(MIN_BUFFER_ROWS) * BLOCK_BYTES * rule.planes() as u64);
            let max_width = max_blocks.saturating_sub(4) * u64::from(block_width);
            return Err(GpuError::BoardTooWide {
                width: area.width,
                max_width,
            });
        }
        // With several slabs, each then has at least `margin` rows to give to its neighbours.
        let layout = with_margin(preferred.min(buffer_rows / 4));
        Ok(Self {
            slab_count: height.div_ceil(buffer_rows - 2 * layout.margin),
            ..layout
        })
    }

    /// The columns of a block that are not halo.
    pub(crate) fn block_width(&self) -> u32 {
        BLOCK_COLUMNS - 2 * self.halo
    }

    pub(crate) fn row_bytes(&self) -> u64 {
        u64::from(self.block_count) * u64::from(self.plane_count) * BLOCK_BYTES
    }

    /// The size of all buffers.
    pub(crate) fn total_bytes(&self) -> u64 {
        (2 * self.row_bytes()).saturating_mul(
            self.area.height + 2 * u64::from(self.margin) * u64::from(self.slab_count),
        )
    }

    /// The rows of the board that a slab holds, counted from the board's top.
    pub(crate) fn slab_rows(&self, slab_index: u32) -> Range<u32> {
        let start =
            |index| (self.area.height * u64::from(index) / u64::from(self.slab_count)) as u32;
        start(slab_index)..start(slab_index + 1)
    }

    pub(crate) fn geometry(&self, slab_index: u32) -> Geometry {
        let left = self.margin.next_multiple_of(self.block_width()) as i32;
        let top = self.margin as i32 - self.slab_rows(slab_index).start as i32;
        Geometry {
            block_count: self.block_count,
            plane_count: self.plane_count,
            halo: self.halo,
            margin: self.margin,
            left,
            right: left + self.area.width as i32,
            top,
            bottom: top + self.area.height as i32,
        }
    }
}
