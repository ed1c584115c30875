//! One bit plane of a tile, as it is stored.

use super::shape::{DirectionSet, HALO, SIDE, TileShape, bit_range};

/// The rows from the top. Column x is bit `x + HALO`, its position in the window, and other bits are 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(32))]
pub(super) struct TileBitmap(pub(super) [u32; SIDE]);

impl TileBitmap {
    pub(super) const EMPTY: Self = Self([0; SIDE]);

    /// The cells that are set in any of `planes`.
    #[inline(always)]
    pub(super) fn union(planes: &[Self]) -> Self {
        let mut union = planes[0];
        for plane in &planes[1..] {
            for y in 0..SIDE {
                union.0[y] |= plane.0[y];
            }
        }
        union
    }

    /// The columns that hold a cell, at their stored bits.
    #[inline(always)]
    fn merge_rows(rows: &[u32]) -> u32 {
        rows.iter().fold(0, |columns, row| columns | row)
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        Self::merge_rows(&self.0) == 0
    }

    /// Row y, with column 0 in bit 0.
    #[inline]
    pub(super) fn row(&self, y: usize) -> u32 {
        self.0[y] >> HALO
    }

    #[inline]
    pub(super) fn rows(&self) -> [u32; SIDE] {
        self.0.map(|row| row >> HALO)
    }

    /// Inverts `cells` in row y.
    #[inline(always)]
    pub(super) fn flip(&mut self, y: usize, cells: u32) {
        self.0[y] ^= cells << HALO;
    }

    /// Inverts the cells that are set in `cells`.
    #[inline(always)]
    pub(super) fn flip_all(&mut self, cells: &Self) {
        for y in 0..SIDE {
            self.0[y] ^= cells.0[y];
        }
    }

    /// The rows as words, with column 0 in bit 0.
    #[inline(always)]
    pub(super) fn to_words(self) -> [u64; SIDE] {
        let mut words = [0; SIDE];
        for (y, word) in words.iter_mut().enumerate() {
            *word = self.row(y).into();
        }
        words
    }

    /// The columns that hold a cell, with column 0 in bit 0.
    #[inline(always)]
    pub(super) fn columns(&self) -> u32 {
        Self::merge_rows(&self.0) >> HALO
    }

    /// Copies the cells in `mask` from `source`, which has no others.
    #[inline]
    pub(super) fn overwrite(&mut self, mask: &Self, source: &Self) {
        for y in 0..SIDE {
            self.0[y] = self.0[y] & !mask.0[y] | source.0[y];
        }
    }

    /// The tiles whose windows contain any of these cells.
    #[inline(always)]
    pub(super) fn find_affected_tiles(&self, shape: TileShape) -> DirectionSet {
        let bottom = usize::from(shape.y.size).saturating_sub(HALO);
        let bands = [
            Self::merge_rows(&self.0[..HALO]),
            Self::merge_rows(&self.0),
            Self::merge_rows(&self.0[bottom..][..HALO]),
        ];
        let margins = [HALO as u32, shape.x.size.into()].map(|x| bit_range(x, x + HALO as u32));
        let columns = [margins[0], !0, margins[1]];
        (0..9).fold(0, |set, direction| {
            set | DirectionSet::from(bands[direction / 3] & columns[direction % 3] != 0)
                << direction
        })
    }
}
