//! Bounding boxes of cells on a [`Plane`](super::Plane).

use kvant_core::Rect;

/// A non-empty rectangle, as half-open ranges along x (axis 0) and y (axis 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CellBox {
    pub(super) start: [i64; 2],
    pub(super) end: [i64; 2],
}

impl CellBox {
    /// The bounding box of the set bits of `rows`, where bit 0 of the first row is the cell `corner`.
    #[inline]
    pub(super) fn of_rows(corner: [i64; 2], rows: &[u32]) -> Option<Self> {
        let columns = std::num::NonZero::new(rows.iter().fold(0, |mask, row| mask | row))?.get();
        let (top, bottom) = (
            rows.iter().position(|&row| row != 0)?,
            rows.iter().rposition(|&row| row != 0)?,
        );
        let start = [columns.trailing_zeros().into(), top as i64];
        let end = [columns.bit_width().into(), bottom as i64 + 1];
        Some(Self { start, end }.translated(corner))
    }

    #[inline]
    pub(super) fn size(self, axis: usize) -> i64 {
        self.end[axis] - self.start[axis]
    }

    #[inline]
    pub(super) fn translated(self, [dx, dy]: [i64; 2]) -> Self {
        let [start, end] = [self.start, self.end].map(|[x, y]| [x + dx, y + dy]);
        Self { start, end }
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            start: [0, 1].map(|axis| self.start[axis].min(other.start[axis])),
            end: [0, 1].map(|axis| self.end[axis].max(other.end[axis])),
        }
    }

    /// Extends `total` to contain this box.
    #[inline]
    pub(super) fn add_to(self, total: &mut Option<Self>) {
        *total = Some(total.map_or(self, |total| total.union(self)));
    }

    #[inline]
    pub(super) fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// The distance from the end of this box to the start of `next`, which is negative unless `next`
    /// comes after it.
    #[inline]
    pub(super) fn gap_to(self, next: Self, axis: usize) -> i64 {
        next.start[axis].saturating_sub(self.end[axis])
    }
}

impl From<Rect> for CellBox {
    #[inline]
    fn from(
        Rect {
            x,
            y,
            width,
            height,
        }: Rect,
    ) -> Self {
        let (start, end) = ([x, y], [x + width as i64, y + height as i64]);
        Self { start, end }
    }
}

impl From<CellBox> for Rect {
    fn from(CellBox { start, end }: CellBox) -> Self {
        Self::new(
            start[0],
            start[1],
            end[0].abs_diff(start[0]),
            end[1].abs_diff(start[1]),
        )
    }
}
