//! Reading a [`Plane`]'s tiles without building a pattern.

use super::Plane;
use super::cell_box::CellBox;
use super::store::TileId;
use super::tile_bitmap::TileBitmap;

use kvant_core::Rect;

/// The live cells of one of a [`Plane`]'s tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    /// The cells that the tile covers, which are 24x24 unless it is near an edge.
    pub area: Rect,
    /// From the top, with the leftmost column in bit 0.
    pub rows: [u32; 24],
}

impl Plane {
    /// The tiles that hold a cell whose state is not 0, in no particular order. That is much cheaper
    /// than making a [`Pattern`](kvant_core::Pattern).
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.store.ids().filter_map(|id| self.block(id))
    }

    /// The areas of the active tiles. Every cell elsewhere, and every cell within 4 of such a one, is as
    /// it was two generations ago.
    pub fn unsettled(&self) -> impl ExactSizeIterator<Item = Rect> {
        self.store.active().iter().map(|&id| self.store.area(id))
    }

    fn block(&self, id: TileId) -> Option<Block> {
        let cells = TileBitmap::union(self.current_planes(id));
        (!cells.is_empty()).then(|| Block {
            area: self.store.area(id),
            rows: cells.rows(),
        })
    }

    #[inline(always)]
    pub(super) fn current_planes(&self, id: TileId) -> &[TileBitmap] {
        self.store.planes(id, self.generation.is_odd())
    }

    pub(super) fn count_cells(&self) -> u64 {
        let tiles = self
            .store
            .bitmaps(self.generation.is_odd())
            .chunks_exact(self.store.plane_count());
        self.options.simd().vectorize(
            #[inline(always)]
            || {
                let mut count = 0;
                for planes in tiles {
                    for &[low, high] in TileBitmap::union(planes).0.as_chunks().0 {
                        count += u64::from((u64::from(high) << 32 | u64::from(low)).count_ones());
                    }
                }
                count
            },
        )
    }

    pub(super) fn find_bounds(&self) -> Option<Rect> {
        let (mut bounds, is_odd) = (None::<CellBox>, self.generation.is_odd());
        for id in self.store.ids() {
            if !bounds.is_some_and(|bounds| bounds.contains(self.store.area(id).into()))
                && let Some(cells) = self.store.find_cell_box(id, is_odd)
            {
                cells.add_to(&mut bounds);
            }
        }
        bounds.map(Rect::from)
    }
}
