//! Sets of soup numbers.

use crate::AnalysisError;
use std::ops::Range;

/// Sorted, non-empty ranges that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct RangeSet(Vec<Range<u64>>);

impl RangeSet {
    pub(super) fn ranges(&self) -> &[Range<u64>] {
        &self.0
    }

    /// The number of elements.
    pub(super) fn count(&self) -> u64 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    /// The set of `ranges`, which may be in any order but must not overlap.
    pub(super) fn from_disjoint(mut ranges: Vec<Range<u64>>) -> Result<Self, AnalysisError> {
        ranges.retain(|range| !range.is_empty());
        ranges.sort_by_key(|range| range.start);
        let mut joined: Vec<Range<u64>> = Vec::new();
        for range in ranges {
            match joined.last_mut() {
                Some(last) if range.start < last.end => {
                    return Err(AnalysisError::Overlap(range.start));
                }
                Some(last) if range.start == last.end => last.end = range.end,
                _ => joined.push(range),
            }
        }
        Ok(Self(joined))
    }

    /// The parts of `numbers` that are not in the set.
    pub(super) fn find_gaps(&self, numbers: Range<u64>) -> Vec<Range<u64>> {
        let starts = std::iter::once(0).chain(self.0.iter().map(|range| range.end));
        let ends = self.0.iter().map(|range| range.start).chain([u64::MAX]);
        let gaps = starts
            .zip(ends)
            .map(|(start, end)| start.max(numbers.start)..end.min(numbers.end));
        gaps.filter(|gap| !gap.is_empty()).collect()
    }
}
