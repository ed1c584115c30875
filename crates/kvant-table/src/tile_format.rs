//! The interface between the map of tiles and the two formats of a tile's cells.

use kvant_core::tile::{self, SIDE, Tile};
use std::fmt::Debug;

/// The width and height of a tile without its halo, which is also the distance between tiles.
pub(crate) const INTERIOR_SIDE: usize = SIDE - 2;

/// The cells of a tile that are in one of `rows` and one of `columns`, each a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CellMask {
    pub(crate) columns: u64,
    pub(crate) rows: u64,
}

impl CellMask {
    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.columns == 0 || self.rows == 0
    }

    #[inline]
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self {
            columns: self.columns & other.columns,
            rows: self.rows & other.rows,
        }
    }

    /// The columns of row `y` that are in the mask.
    #[inline]
    pub(crate) fn row(self, y: usize) -> u64 {
        self.columns & (self.rows >> y & 1).wrapping_neg()
    }
}

/// The cells of a tile that changed in its last step.
#[derive(Clone, Debug)]
pub(crate) struct Changes {
    /// The rows and the columns that have a change.
    pub(crate) extent: CellMask,
    /// One word for each row. Words outside `extent.rows` are undefined.
    pub(crate) cells: Tile,
}

impl Changes {
    pub(crate) const NONE: Self = Self {
        extent: CellMask {
            columns: 0,
            rows: 0,
        },
        cells: tile::EMPTY,
    };

    #[inline]
    pub(crate) fn set_row(&mut self, y: usize, columns: u64) {
        self.cells[y] = columns;
        self.extent.columns |= columns;
        self.extent.rows |= u64::from(columns != 0) << y;
    }

    /// The column and row of each changed cell in `mask`.
    #[inline]
    pub(crate) fn iter_within(&self, mask: CellMask) -> impl Iterator<Item = (usize, usize)> {
        iter_bits(self.extent.rows & mask.rows)
            .flat_map(move |y| iter_bits(self.cells[y] & mask.columns).map(move |x| (x, y)))
    }
}

/// The indices of the set bits of `word`, in increasing order.
#[inline]
pub(crate) fn iter_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = word.lowest_one()?;
        word &= word - 1;
        Some(index as usize)
    })
}

/// The border of a tile that faces the neighbour at one offset, and its position in that neighbour's halo.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Border {
    pub(crate) offset: (i64, i64),
    pub(crate) mask: CellMask,
}

impl Border {
    /// The eight borders. The one opposite to index `i` has index `7 - i`.
    pub(crate) const ALL: [Self; 8] = [
        Self::new(-1, -1),
        Self::new(0, -1),
        Self::new(1, -1),
        Self::new(-1, 0),
        Self::new(1, 0),
        Self::new(-1, 1),
        Self::new(0, 1),
        Self::new(1, 1),
    ];

    const fn new(dx: i64, dy: i64) -> Self {
        const LINES: [u64; 3] = [
            1 << 1,
            tile::low_bits(INTERIOR_SIDE as u64) << 1,
            1 << INTERIOR_SIDE,
        ];
        Self {
            offset: (dx, dy),
            mask: CellMask {
                columns: LINES[(dx + 1) as usize],
                rows: LINES[(dy + 1) as usize],
            },
        }
    }

    /// The column and row in the neighbour of a cell of this border.
    #[inline]
    pub(crate) fn to_neighbour(self, x: usize, y: usize) -> (usize, usize) {
        let shift = |index: usize, offset: i64| {
            (index as i64 - offset * INTERIOR_SIDE as i64) as usize % SIDE
        };
        (shift(x, self.offset.0), shift(y, self.offset.1))
    }
}

/// The storage and the transition function of a tile's 64x64 cells, the halo included.
pub(crate) trait TileFormat: Clone + Debug + Send + Sync {
    type Cells: Clone + Send + Sync;
    /// Working memory for [`step`](Self::step), which is reused between tiles.
    type Scratch: Clone + Default + Send + Sync;

    const EMPTY: Self::Cells;

    fn get_state(&self, cells: &Self::Cells, x: usize, y: usize) -> u8;

    fn set_state(&self, cells: &mut Self::Cells, x: usize, y: usize, state: u8);

    /// The cells of row `y` whose state is not 0.
    fn occupied_row(&self, cells: &Self::Cells, y: usize) -> u64;

    /// Overwrites the cells that are nonzero in `planes`, which are [standard planes](kvant_core::tile).
    fn paste(&self, cells: &mut Self::Cells, planes: &[Tile]);

    /// Sets the bits of the cells in `mask` in `planes`, which are empty standard planes.
    fn export(&self, cells: &Self::Cells, mask: CellMask, planes: &mut [Tile]);

    /// Makes the next step evaluate every cell.
    fn activate_all(&self, cells: &mut Self::Cells);

    /// Steps the cells in `mask` one generation, and adds those that change to `changes`, which is empty.
    /// Returns the estimated cost in nanoseconds.
    fn step(
        &self,
        cells: &mut Self::Cells,
        mask: CellMask,
        changes: &mut Changes,
        scratch: &mut Self::Scratch,
    ) -> u64;

    /// Copies the changed cells of a border of `source` to the halo of `target`.
    fn copy_border(
        &self,
        source: &Self::Cells,
        changes: &Changes,
        border: Border,
        target: &mut Self::Cells,
    );
}
