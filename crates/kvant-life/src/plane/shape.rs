//! The dimensions of a tile and of its window, and the directions to its neighbours.

/// The width and height of a tile.
pub(super) const SIDE: usize = 24;

/// The cells that a window takes from each neighbour, and so the maximum generations in a visit.
pub(super) const HALO: usize = 4;

/// The width and height of a window: a tile with its halo.
pub(super) const WINDOW_SIDE: usize = SIDE + 2 * HALO;

/// A set of the 3x3 tiles centred on one, in which bit `3 * row + column` counts from the north-west.
pub(super) type DirectionSet = u16;

/// The direction of the tile itself. Direction d is opposite to `2 * CENTRE - d`.
pub(super) const CENTRE: usize = 4;

/// The x and y offsets of a direction.
pub(super) const fn direction_offset(direction: usize) -> (i64, i64) {
    (direction as i64 % 3 - 1, direction as i64 / 3 - 1)
}

/// A tile along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extent {
    pub(super) size: u8,
    /// The size of the tile to the west or north.
    pub(super) previous_size: u8,
    /// The start and end of the part of the window that is not beyond a wall.
    pub(super) valid_range: [u8; 2],
}

impl Extent {
    pub(super) const REGULAR: Self = Self {
        size: SIDE as u8,
        previous_size: SIDE as u8,
        valid_range: [0, WINDOW_SIDE as u8],
    };
}

/// How the board's edges affect a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TileShape {
    pub(super) x: Extent,
    pub(super) y: Extent,
}

impl TileShape {
    /// The shape of a tile that no edge affects.
    pub(super) const REGULAR: Self = Self {
        x: Extent::REGULAR,
        y: Extent::REGULAR,
    };

    /// The tiles whose windows contain the cell in this column and row.
    #[inline]
    pub(super) fn find_tiles_near_cell(self, column: usize, row: usize) -> DirectionSet {
        // The previous tile, this one and the next along an axis, as bits that are `stride` apart.
        let along = |extent: Extent, offset: usize, stride: u32| {
            DirectionSet::from(offset < HALO)
                | 1 << stride
                | DirectionSet::from(offset + HALO >= extent.size.into()) << (2 * stride)
        };
        along(self.x, column, 1) * along(self.y, row, 3)
    }
}

/// The bits from `start` to `end`, which are at most 32.
#[inline(always)]
pub(super) const fn bit_range(start: u32, end: u32) -> u32 {
    ((1u64 << end) - (1u64 << start)) as u32
}
