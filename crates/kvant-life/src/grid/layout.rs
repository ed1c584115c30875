//! Where each cell of a board is stored. Coordinates here are counted from its top left cell.
//!
//! A row of cells is cut into *segments* of `word_count` cells each, and the segments are interleaved:
//! cell x is in word `x % word_count`, at bit `x / word_count`. So a cell's western and eastern neighbours
//! are in the previous and the next word. A wide row has more than 64 segments, and takes 2, 4 or all 8
//! lanes of a vector.
//!
//! The rows are cut into *bands*, which fill the remaining lanes. The bands that share vectors are a
//! *slab*. In a slab, row r of every band is one stored row:
//!
//! ```text
//! western halo | live cells, `word_count` vectors | eastern halo | `word_count` vectors for each age plane
//! ```
//!
//! The [halo columns](super::halo_columns) hold the neighbours of the segments' ends. Bits and lanes beyond
//! the board's right or bottom edge are undefined, and are never read as cells.

use kvant_core::topology::{Seam, Side};
use kvant_core::{Rect, Topology};
use kvant_kernel::{Lanes, threads};
use std::ops::Range;

/// The maximum vectors in one pass, which take about as long as a run may take to stop.
const MAX_PASS_VECTORS: usize = 1 << 27;

/// What lies beyond a pair of opposite edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Boundary {
    Wall,
    /// The opposite edge, unchanged.
    Wrap,
    /// An edge that is reversed or shifted, or is not the opposite one.
    Seam,
}

impl Boundary {
    fn new(topology: Topology, side: Side) -> Self {
        match topology.seam(side) {
            None => Self::Wall,
            Some(Seam {
                from,
                reversed: false,
                shift: 0,
            }) if from.along() == side.along() => Self::Wrap,
            Some(_) => Self::Seam,
        }
    }
}

/// A band, as its slab and its first lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct BandPosition {
    pub(super) slab: usize,
    pub(super) lane: usize,
}

/// A column of cells: its index in a stored row, its lane within the band, and its bit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    pub(super) index: usize,
    pub(super) lane: usize,
    pub(super) bit: u32,
}

#[derive(Clone, Debug)]
pub(super) struct GridLayout {
    /// Whether x and y are exchanged, which packs a narrow board better. The other fields use the
    /// storage axes.
    pub(super) is_transposed: bool,
    pub(super) topology: Topology,
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) x_boundary: Boundary,
    pub(super) y_boundary: Boundary,
    pub(super) plane_count: usize,
    pub(super) word_count: usize,
    pub(super) lanes_per_band: usize,
    /// The last bands may have fewer rows, or none.
    pub(super) band_height: usize,
    pub(super) slab_count: usize,
    /// The halo rows above and below a band, and so the maximum generations in a pass.
    pub(super) halo_depth: usize,
}

impl GridLayout {
    pub(super) fn new(topology: Topology, area: Rect, plane_count: usize) -> Self {
        let (width, height) = (area.width as usize, area.height as usize);
        let (upright, transposed) = (
            choose_lane_count(width, height),
            choose_lane_count(height, width),
        );
        let is_transposed = transposed.0 * 1.3 < upright.0;
        let (topology, width, height, lanes_per_band) = match is_transposed {
            true => (topology.transposed(), height, width, transposed.1),
            false => (topology, width, height, upright.1),
        };
        let word_count = width.div_ceil(64 * lanes_per_band);
        let row_count = height.div_ceil(Lanes::COUNT / lanes_per_band);

        // Each slab repeats some work on its halo rows, so slabs stay tall and passes shallow.
        let slab_count = match (row_count / 128).min(row_count * word_count / 4096) {
            0 | 1 => 1,
            max_count => max_count.min(threads::thread_count().max(2)),
        };
        let mut layout = Self {
            is_transposed,
            topology,
            width,
            height,
            x_boundary: Boundary::new(topology, Side::Left),
            y_boundary: Boundary::new(topology, Side::Top),
            plane_count,
            word_count,
            lanes_per_band,
            band_height: row_count.div_ceil(slab_count),
            slab_count,
            halo_depth: 1,
        };
        if !layout.has_seams() {
            layout.halo_depth = (layout.band_height / 32)
                .min(MAX_PASS_VECTORS / (row_count * word_count))
                .clamp(1, 32);
        }
        layout
    }

    #[inline]
    pub(super) fn has_seams(&self) -> bool {
        self.x_boundary == Boundary::Seam || self.y_boundary == Boundary::Seam
    }

    /// Converts an x and y pair from the user's axes to the storage axes, or back.
    #[inline]
    pub(super) fn to_storage_axes<T>(&self, x: T, y: T) -> (T, T) {
        if self.is_transposed { (y, x) } else { (x, y) }
    }

    /// The vectors in a stored row.
    #[inline]
    pub(super) fn stride(&self) -> usize {
        self.plane_count * self.word_count + 2
    }

    /// The stored rows in a slab.
    #[inline]
    pub(super) fn ring_length(&self) -> usize {
        self.band_height + 2 * self.halo_depth
    }

    /// The vectors in all slabs.
    #[inline]
    pub(super) fn vector_count(&self) -> usize {
        self.slab_count * self.ring_length() * self.stride()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.slab_count as u64
            * self.ring_length() as u64
            * (self.stride() as u64 * size_of::<Lanes>() as u64 + 1)
    }

    /// The vectors of one plane within a stored row.
    #[inline]
    pub(super) fn plane(&self, plane: usize) -> Range<usize> {
        let start = plane * self.word_count + 1 + usize::from(plane > 0);
        start..start + self.word_count
    }

    #[inline]
    pub(super) fn column(&self, x: usize) -> Column {
        let (segment, word) = divide(x, self.word_count);
        Column {
            index: word + 1,
            lane: segment / 64,
            bit: segment as u32 % 64,
        }
    }

    /// The band that contains row `y`, and the row's index in it.
    #[inline]
    pub(super) fn locate_row(&self, y: usize) -> (BandPosition, usize) {
        let (band, row) = divide(y, self.band_height);
        let (slab, lane) = divide(band * self.lanes_per_band, Lanes::COUNT);
        (BandPosition { slab, lane }, row)
    }

    /// The bands of a slab that have rows, each with its range of y.
    #[inline]
    pub(super) fn bands(
        &self,
        slab: usize,
    ) -> impl Iterator<Item = (BandPosition, Range<usize>)> + use<> {
        let Self {
            lanes_per_band,
            band_height,
            height,
            ..
        } = *self;
        let bands = (0..Lanes::COUNT)
            .step_by(lanes_per_band)
            .zip(slab * Lanes::COUNT / lanes_per_band..);
        let bands = bands.map(move |(lane, band)| {
            let rows = band * band_height..height.min((band + 1) * band_height);
            (BandPosition { slab, lane }, rows)
        });
        bands.filter(|(_, rows)| !rows.is_empty())
    }

    /// One bit for each lane of a band.
    #[inline]
    pub(super) fn lane_mask(&self, band: BandPosition) -> u8 {
        (((1u32 << self.lanes_per_band) - 1) << band.lane) as u8
    }
}

/// The quotient and the remainder. Older CPUs divide much faster in 32 bits.
#[inline]
fn divide(dividend: usize, divisor: usize) -> (usize, usize) {
    let (dividend, divisor) = (dividend as u32, divisor as u32);
    ((dividend / divisor) as usize, (dividend % divisor) as usize)
}

/// The estimated cost of a generation with the best number of lanes for a band, and that number.
fn choose_lane_count(width: usize, height: usize) -> (f64, usize) {
    let estimate_cost = |lane_count: usize| {
        let (word_count, row_count) = (
            width.div_ceil(64 * lane_count),
            height.div_ceil(Lanes::COUNT / lane_count),
        );
        // Long rows push a pass out of the first-level cache.
        let cache_penalty = if word_count > 40 { 1.25 } else { 1.0 };
        (
            (word_count + 3) as f64 * (row_count + 2) as f64 * cache_penalty,
            lane_count,
        )
    };
    let cheaper =
        |best: (f64, usize), other: (f64, usize)| if other.0 < best.0 { other } else { best };
    [2, 4, 8]
        .map(estimate_cost)
        .into_iter()
        .fold(estimate_cost(1), cheaper)
}
