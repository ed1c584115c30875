//! Mapping one axis of a board to storage coordinates.

use kvant_core::Topology;
use kvant_core::topology::{Axis, Surface};
use std::ops::Range;

/// Storage coordinates count from the first cell of a bounded axis, and from 0 on an unbounded one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AxisMapping {
    /// The board coordinate of storage coordinate 0.
    pub(crate) origin: i64,
    size: Option<i64>,
    wraps: bool,
}

/// A run of cells that is contiguous both in a requested range and in storage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    /// The index of the first cell within the requested range.
    pub(crate) offset: usize,
    /// The storage coordinate of the first cell.
    pub(crate) start: i64,
    pub(crate) length: usize,
}

impl AxisMapping {
    pub(crate) fn new(topology: Topology, axis: Axis) -> Self {
        let range = topology.range(axis);
        Self {
            origin: range.as_ref().map_or(0, |range| range.start),
            wraps: range.is_some() && topology.surface() == Surface::Torus,
            size: range.map(|range| range.end - range.start),
        }
    }

    /// The number of cells from storage coordinate `start` to the end of the board.
    pub(crate) fn remaining_length(self, start: i64) -> u64 {
        self.size.map_or(u64::MAX, |size| (size - start) as u64)
    }

    /// Splits `range`, in storage coordinates, at multiples of `alignment`, a power of two. Cells beyond
    /// an edge wrap around a torus, and are omitted at a wall.
    #[inline]
    pub(crate) fn split(
        self,
        range: Range<i64>,
        alignment: usize,
    ) -> impl Iterator<Item = Segment> + Clone {
        let (mut position, end) = match self.size {
            Some(size) if !self.wraps => (range.start.max(0), range.end.min(size)),
            _ => (range.start, range.end),
        };
        std::iter::from_fn(move || {
            if position >= end {
                return None;
            }
            let start = match self.size {
                Some(size) if !(0..size).contains(&position) => position.rem_euclid(size),
                _ => position,
            };
            let until_aligned = alignment - (start as usize & (alignment - 1));
            let max_length = self.remaining_length(start).min(end.abs_diff(position));
            let segment = Segment {
                offset: (position - range.start) as usize,
                start,
                length: max_length.min(until_aligned as u64) as usize,
            };
            position += segment.length as i64;
            Some(segment)
        })
    }
}
