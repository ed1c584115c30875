//! The division of a board into bands of rows.

use std::ops::Range;

/// The maximum number of generations between exchanges.
const MAX_HALO_DEPTH: u64 = 64;

/// The maximum number of cell updates of one rank between exchanges, which is when it checks its budget.
const MAX_ROUND_UPDATE_COUNT: u64 = 1 << 34;

#[derive(Clone, Copy, Debug)]
pub(super) struct Partition {
    height: u64,
    wraps: bool,
    /// A band has at least two rows unless it is the only one, so the last ranks may have none.
    pub(super) band_count: u64,
    /// The number of rows that are sent to a neighbour, and of generations between exchanges. A band is
    /// at least twice as high, unless it is the only one.
    pub(super) halo_depth: u64,
}

impl Partition {
    pub(super) fn new(width: u64, height: u64, wraps: bool, rank_count: u64) -> Self {
        let band_count = rank_count.min(height / 2).max(1);
        let min_height = height / band_count;
        let halo_depth = (MAX_ROUND_UPDATE_COUNT / width.saturating_mul(min_height))
            .min(min_height / 2)
            .clamp(1, MAX_HALO_DEPTH);
        Self {
            height,
            wraps,
            band_count,
            halo_depth,
        }
    }

    /// The rows of a rank, counted from the top of the board.
    pub(super) fn rows(self, rank: i32) -> Range<u64> {
        let start = |band: u64| {
            let band = band.min(self.band_count);
            (u128::from(self.height) * u128::from(band) / u128::from(self.band_count)) as u64
        };
        start(rank as u64)..start(rank as u64 + 1)
    }

    /// The ranks above and below one that has rows. A band that is the whole board has none.
    pub(super) fn neighbors(self, rank: i32) -> [Option<i32>; 2] {
        let count = self.band_count as i32;
        let exists = |neighbor: i32| count > 1 && (self.wraps || (0..count).contains(&neighbor));
        [rank - 1, rank + 1].map(|neighbor| exists(neighbor).then(|| neighbor.rem_euclid(count)))
    }
}
