//! The cells of a board, as slabs whose rows form rings.

use super::halo_columns::HaloColumns;
use super::layout::GridLayout;
use kvant_core::{Error, Result, tile};
use kvant_kernel::{Lanes, SimdLevel};
use std::ops::Range;

/// The vectors that are zeroed between two calls of `check_budget`: 16 MiB.
const VECTORS_PER_CHECK: usize = 1 << 18;

#[derive(Clone, Debug)]
pub(super) struct GridStorage {
    pub(super) layout: GridLayout,
    pub(super) level: SimdLevel,
    pub(super) halo_columns: HaloColumns,
    pub(super) slabs: Vec<Vec<Lanes>>,
    /// The index of row 0 in every slab's ring.
    pub(super) top_index: usize,
    /// Whether cells have been written since the halo columns were computed.
    pub(super) are_halos_dirty: bool,
}

impl GridStorage {
    /// An empty board. `check_budget` is called while the memory is zeroed.
    pub(super) fn new(
        layout: GridLayout,
        level: SimdLevel,
        check_budget: impl Fn() -> Result<()>,
    ) -> Result<Self> {
        let allocate_slab = |_| {
            let (mut slab, length) = (Vec::new(), layout.ring_length() * layout.stride());
            let bytes = layout.bytes();
            slab.try_reserve_exact(length)
                .map_err(|_| Error::Allocation { bytes })?;
            while slab.len() < length {
                check_budget()?;
                slab.resize(length.min(slab.len() + VECTORS_PER_CHECK), Lanes::default());
            }
            Ok(slab)
        };
        let slabs = (0..layout.slab_count)
            .map(allocate_slab)
            .collect::<Result<_>>()?;
        Ok(Self {
            halo_columns: HaloColumns::new(&layout),
            layout,
            level,
            slabs,
            top_index: 0,
            are_halos_dirty: false,
        })
    }

    /// The vectors of a row in its slab. Halo rows have negative indices, or indices past the band's end.
    #[inline(always)]
    pub(super) fn row_range(&self, row: isize) -> Range<usize> {
        let start = wrap_index(self.top_index as isize + row, self.layout.ring_length())
            * self.layout.stride();
        start..start + self.layout.stride()
    }

    #[inline(always)]
    pub(super) fn row(&self, slab: usize, row: usize) -> &[Lanes] {
        &self.slabs[slab][self.row_range(row as isize)]
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, slab: usize, row: usize) -> &mut [Lanes] {
        let range = self.row_range(row as isize);
        &mut self.slabs[slab][range]
    }

    #[inline]
    pub(super) fn state(&self, (x, y): (usize, usize)) -> u8 {
        let (column, (band, row)) = (self.layout.column(x), self.layout.locate_row(y));
        let row = self.row(band.slab, row);
        let word = |plane| {
            row[self.layout.plane(plane).start + column.index - 1].0[band.lane + column.lane]
        };
        tile::state_at((0..self.layout.plane_count).map(word), column.bit)
    }

    #[inline]
    pub(super) fn set_state(&mut self, (x, y): (usize, usize), state: u8) {
        let (column, (band, row)) = (self.layout.column(x), self.layout.locate_row(y));
        let start = self.row_range(row as isize).start + column.index - 1;
        for plane in 0..self.layout.plane_count {
            let vector = &mut self.slabs[band.slab][start + self.layout.plane(plane).start];
            let word = &mut vector.0[band.lane + column.lane];
            let bit = u64::from(tile::state_to_bits(state) >> plane & 1);
            *word = *word & !(1 << column.bit) | bit << column.bit;
        }
        self.are_halos_dirty = true;
    }
}

/// `index` modulo `ring_length`, for an index that is less than `ring_length` outside the ring.
#[inline(always)]
pub(super) fn wrap_index(index: isize, ring_length: usize) -> usize {
    let index = (if index < 0 {
        index + ring_length as isize
    } else {
        index
    }) as usize;
    if index >= ring_length {
        index - ring_length
    } else {
        index
    }
}
