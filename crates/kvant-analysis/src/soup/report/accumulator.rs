//! A report while it is being added to. Every part merges exactly, in any order.

use super::LongLived;
use crate::soup::range_set::RangeSet;
use crate::{AnalysisError, Apgcode, Census};
use kvant_core::hash::HashMap;
use std::ops::Range;

/// The number of longest-lived soups that are kept.
const RANKING_LENGTH: usize = 10;

/// The number of soups that are kept for each object.
const MAX_SAMPLE_COUNT: usize = 10;

/// The occurrences of one object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct ObjectTotals {
    pub(super) count: u64,
    /// The part of `count` that is from soups that were observed and not proved.
    pub(super) observed_count: u64,
    /// The lowest numbers of soups that have the object, in order. It is not empty.
    pub(super) samples: Vec<u64>,
}

impl ObjectTotals {
    #[inline]
    pub(super) fn add_sample(&mut self, soup: u64) {
        if self
            .samples
            .get(MAX_SAMPLE_COUNT - 1)
            .is_none_or(|&last| soup < last)
            && let Err(index) = self.samples.binary_search(&soup)
        {
            self.samples.insert(index, soup);
            self.samples.truncate(MAX_SAMPLE_COUNT);
        }
    }
}

/// The longest-lived soups, from the longest.
#[derive(Clone, Debug, Default)]
pub(in crate::soup) struct Ranking(pub(super) Vec<LongLived>);

impl Ranking {
    pub(in crate::soup) fn would_accept(&self, soup: LongLived) -> bool {
        (self.0.get(RANKING_LENGTH - 1)).is_none_or(|last| soup.sort_key() < last.sort_key())
    }

    /// Adds `soup`, unless it is there already.
    pub(in crate::soup) fn insert(&mut self, soup: LongLived) {
        let index = self
            .0
            .partition_point(|other| other.sort_key() < soup.sort_key());
        if self.0.get(index) != Some(&soup) {
            self.0.insert(index, soup);
            self.0.truncate(RANKING_LENGTH);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::soup) struct ReportAccumulator {
    /// The number of soups in the whole search, or 0 if that is unknown.
    pub(super) total_count: u64,
    pub(super) searched: RangeSet,
    pub(super) objects: HashMap<Apgcode, ObjectTotals>,
    pub(super) ranking: Ranking,
    /// In no particular order.
    pub(super) undecided: Vec<u64>,
    pub(super) observed_soup_count: u64,
    /// The number of soups whose census was not proved to be the finest split.
    pub(super) unproved_split_count: u64,
}

impl ReportAccumulator {
    pub(in crate::soup) fn new(total_count: u64) -> Self {
        Self {
            total_count,
            ..Self::default()
        }
    }

    pub(in crate::soup) fn searched(&self) -> &RangeSet {
        &self.searched
    }

    pub(in crate::soup) fn ranking(&self) -> &Ranking {
        &self.ranking
    }

    /// The lifespan below which a soup cannot be among the longest-lived.
    pub(in crate::soup) fn min_longest_lifespan(&self) -> u64 {
        self.ranking
            .0
            .get(RANKING_LENGTH - 1)
            .map_or(0, |last| last.generation)
    }

    pub(in crate::soup) fn set_searched(
        &mut self,
        ranges: Vec<Range<u64>>,
    ) -> Result<(), AnalysisError> {
        self.searched = RangeSet::from_disjoint(ranges)?;
        Ok(())
    }

    #[inline]
    pub(in crate::soup) fn add_objects(&mut self, apgcode: &Apgcode, count: u64, soup: u64) {
        // Looking up by reference first saves a clone of the key for all but the first occurrence.
        let totals = match self.objects.get_mut(apgcode) {
            Some(totals) => totals,
            None => self.objects.entry(apgcode.clone()).or_default(),
        };
        totals.count += count;
        totals.add_sample(soup);
    }

    pub(in crate::soup) fn add_split(&mut self, is_finest: bool) {
        self.unproved_split_count += u64::from(!is_finest);
    }

    pub(in crate::soup) fn add_census(&mut self, census: &Census, soup: u64) {
        for (apgcode, count) in census {
            self.add_objects(apgcode, *count, soup);
        }
        self.add_split(census.is_finest());
    }

    pub(in crate::soup) fn add_observed_census(&mut self, census: &Census, soup: u64) {
        self.add_census(census, soup);
        for (apgcode, count) in census {
            self.objects
                .entry(apgcode.clone())
                .or_default()
                .observed_count += count;
        }
        self.observed_soup_count += 1;
    }

    /// Moves everything out, but keeps a copy of the ranking as the threshold for later soups.
    pub(in crate::soup) fn take(&mut self) -> Self {
        let remainder = Self {
            ranking: self.ranking.clone(),
            ..Self::new(self.total_count)
        };
        std::mem::replace(self, remainder)
    }

    pub(in crate::soup) fn add_lifespan(&mut self, soup: LongLived) {
        self.ranking.insert(soup);
    }

    pub(in crate::soup) fn add_undecided(&mut self, soup: u64) {
        self.undecided.push(soup);
    }

    fn check_sum(&self, apgcode: &Apgcode, count: u64) -> Result<(), AnalysisError> {
        let own_count = self.objects.get(apgcode).map_or(0, |totals| totals.count);
        own_count
            .checked_add(count)
            .map(drop)
            .ok_or_else(|| AnalysisError::Overflow {
                apgcode: apgcode.clone(),
                counts: [own_count, count],
            })
    }

    pub(super) fn merge_object(
        &mut self,
        apgcode: Apgcode,
        other: &ObjectTotals,
    ) -> Result<(), AnalysisError> {
        self.check_sum(&apgcode, other.count)?;
        let totals = self.objects.entry(apgcode).or_default();
        totals.count += other.count;
        totals.observed_count += other.observed_count.min(other.count);
        other
            .samples
            .iter()
            .for_each(|&soup| totals.add_sample(soup));
        Ok(())
    }

    /// Adds `other`, which must have no soup in common. On failure `self` is unchanged.
    pub(in crate::soup) fn merge(&mut self, other: Self) -> Result<(), AnalysisError> {
        for (apgcode, totals) in &other.objects {
            self.check_sum(apgcode, totals.count)?;
        }
        self.set_searched([self.searched.ranges(), other.searched.ranges()].concat())?;
        for (apgcode, totals) in other.objects {
            self.merge_object(apgcode, &totals)?;
        }
        other
            .ranking
            .0
            .into_iter()
            .for_each(|soup| self.ranking.insert(soup));
        self.undecided.extend(other.undecided);
        self.observed_soup_count = self
            .observed_soup_count
            .saturating_add(other.observed_soup_count);
        self.unproved_split_count = self
            .unproved_split_count
            .saturating_add(other.unproved_split_count);
        self.total_count = self.total_count.max(other.total_count);
        Ok(())
    }
}
