//! The result of a search.

mod accumulator;
#[cfg(feature = "serde")]
mod saved;

pub(super) use accumulator::ReportAccumulator;

use super::Soups;
use super::range_set::RangeSet;
use crate::{AnalysisError, Apgcode, Census};
use accumulator::{ObjectTotals, Ranking};
use kvant_core::hash::HashMap;
use std::cmp::Reverse;
use std::ops::Range;

/// The result of a [search](crate::Analyzer::search).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(into = "saved::SavedReport", try_from = "saved::SavedReport")
)]
pub struct SoupReport {
    settings: Settings,
    total_count: u64,
    searched: RangeSet,
    finds: Vec<Find>,
    objects: HashMap<Apgcode, ObjectTotals>,
    longest: Vec<LongLived>,
    undecided: Vec<u64>,
    observed_soup_count: u64,
    unproved_split_count: u64,
}

/// One kind of object in a search.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Find {
    /// The object.
    pub apgcode: Apgcode,
    /// How many there were.
    pub count: u64,
    /// The number of the first soup that left one.
    pub soup: u64,
}

/// A soup and its lifespan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LongLived {
    /// The soup's number.
    pub soup: u64,
    /// The generation from which it is stable.
    #[cfg_attr(feature = "serde", serde(with = "super::decimal"))]
    pub generation: u64,
}

impl LongLived {
    /// Sorts the longest-lived first.
    pub(super) fn sort_key(&self) -> (Reverse<u64>, u64) {
        (Reverse(self.generation), self.soup)
    }
}

/// The parameters that determine what a soup adds to a report.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Settings {
    pub(super) soups: Soups,
    #[cfg_attr(feature = "serde", serde(with = "super::decimal"))]
    pub(super) limit: u64,
    #[cfg_attr(feature = "serde", serde(with = "super::decimal"))]
    pub(super) population_limit: u64,
}

impl Settings {
    pub(super) fn check_same(&self, other: &Self) -> Result<(), AnalysisError> {
        let (left, right) = (&self.soups, &other.soups);
        let differences = [
            (left.root() != right.root(), "roots"),
            (left.seed() != right.seed(), "seeds"),
            (left.rule() != right.rule(), "rules"),
            (left != right, "sizes, densities or symmetries"),
            (self != other, "limits"),
        ];
        match differences.into_iter().find(|&(differs, _)| differs) {
            Some((_, parameter)) => Err(AnalysisError::DifferentSearches(parameter)),
            None => Ok(()),
        }
    }
}

impl SoupReport {
    pub(super) fn new(settings: Settings, totals: &ReportAccumulator) -> Self {
        let counts = totals
            .objects
            .iter()
            .map(|(apgcode, object)| (apgcode.clone(), object.count));
        let to_find = |(apgcode, count): &(Apgcode, u64)| Find {
            apgcode: apgcode.clone(),
            count: *count,
            soup: totals.objects[apgcode].samples[0],
        };
        let mut undecided = totals.undecided.clone();
        undecided.sort_unstable();
        Self {
            settings,
            total_count: totals.total_count,
            searched: totals.searched.clone(),
            finds: Census::from_iter(counts).iter().map(to_find).collect(),
            objects: totals.objects.clone(),
            longest: totals.ranking.0.clone(),
            undecided,
            observed_soup_count: totals.observed_soup_count,
            unproved_split_count: totals.unproved_split_count,
        }
    }

    pub(super) fn to_accumulator(&self) -> ReportAccumulator {
        ReportAccumulator {
            total_count: self.total_count,
            searched: self.searched.clone(),
            objects: self.objects.clone(),
            ranking: Ranking(self.longest.clone()),
            undecided: self.undecided.clone(),
            observed_soup_count: self.observed_soup_count,
            unproved_split_count: self.unproved_split_count,
        }
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The soups that the numbers refer to.
    pub fn soups(&self) -> &Soups {
        &self.settings.soups
    }

    /// The number of generations after which a soup is undecided.
    pub fn limit(&self) -> u64 {
        self.settings.limit
    }

    /// The population above which a soup is undecided.
    pub fn population_limit(&self) -> u64 {
        self.settings.population_limit
    }

    /// The numbers of the soups that were run, in order.
    pub fn searched(&self) -> &[Range<u64>] {
        self.searched.ranges()
    }

    /// The number of soups in the whole search, as given to
    /// [`start_search`](crate::Analyzer::start_search). After a merge it is the largest of the parts'.
    pub fn total_count(&self) -> Option<u64> {
        Some(self.total_count).filter(|&count| count > 0)
    }

    /// The numbers of the soups that were not run, up to the [total count](Self::total_count) or the last
    /// soup that was run, whichever is greater.
    pub fn missing(&self) -> Vec<Range<u64>> {
        let end = self.searched().last().map_or(0, |range| range.end);
        self.searched.find_gaps(0..end.max(self.total_count))
    }

    /// How many soups were run, undecided ones included.
    pub fn count(&self) -> u64 {
        self.searched.count()
    }

    /// Each kind of object that the soups left, from the commonest, with a soup that makes it.
    pub fn finds(&self) -> &[Find] {
        &self.finds
    }

    /// The same counts as a census.
    pub fn census(&self) -> Census {
        let counts = self
            .finds
            .iter()
            .map(|find| (find.apgcode.clone(), find.count));
        Census::from_iter(counts).with_finest(self.unproved_split_count == 0)
    }

    /// How many soups have a census that was not proved to be the [finest](Census::is_finest) split.
    pub fn unproved_split_count(&self) -> u64 {
        self.unproved_split_count
    }

    /// The numbers of the first ten soups that left an object, in order.
    pub fn samples(&self, apgcode: &Apgcode) -> &[u64] {
        self.objects
            .get(apgcode)
            .map_or(&[], |object| &object.samples)
    }

    /// How many soups made a puffer, a gun or a replicator. Each source is in the census by Catagolue's
    /// name for it, which starts with `yl` or `zz_`, and so is the settled ash of a soup with no replicator.
    /// These counts are observed and not proved.
    pub fn observed_soup_count(&self) -> u64 {
        self.observed_soup_count
    }

    /// The part of an object's count that is from [observed soups](Self::observed_soup_count).
    pub fn observed_count(&self, apgcode: &Apgcode) -> u64 {
        self.objects
            .get(apgcode)
            .map_or(0, |object| object.observed_count)
    }

    /// The ten stable soups that lived longest, from the longest.
    pub fn longest(&self) -> &[LongLived] {
        &self.longest
    }

    /// The numbers of the soups that reached a limit, in order. They add nothing to the census.
    pub fn undecided(&self) -> &[u64] {
        &self.undecided
    }

    /// Adds another part of the same search. The result is what one search of both would have given.
    ///
    /// # Errors
    /// If the soups or the limits differ, or a soup is in both. This report is then unchanged.
    pub fn merge(&mut self, other: &Self) -> Result<(), AnalysisError> {
        self.settings.check_same(&other.settings)?;
        let mut totals = self.to_accumulator();
        totals.merge(other.to_accumulator())?;
        *self = Self::new(self.settings.clone(), &totals);
        Ok(())
    }
}
