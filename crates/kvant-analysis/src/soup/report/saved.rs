//! The serialized form of a report.
//!
//! Version 1 has no `version`, `total_count`, `observed_soup_count` or `unproved_split_count`, and no
//! `observed` or `samples` in
//! its census. Under a hexagonal rule its apgcodes are canonical for only 4 of the 12 symmetries.

use super::accumulator::ObjectTotals;
use super::{LongLived, ReportAccumulator, Settings, SoupReport};
use crate::apgcode::migrate_apgcode;
use crate::{AnalysisError, Apgcode};
use serde::{Deserialize, Serialize};
use std::ops::Range;

const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedReport {
    #[serde(default = "first_version")]
    version: u32,
    settings: Settings,
    #[serde(default)]
    total_count: u64,
    searched: Vec<Range<u64>>,
    census: Vec<SavedFind>,
    longest: Vec<LongLived>,
    undecided_soups: Vec<u64>,
    #[serde(default)]
    observed_soup_count: u64,
    #[serde(default)]
    unproved_split_count: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedFind {
    apgcode: Apgcode,
    count: u64,
    soup: u64,
    #[serde(default)]
    observed: u64,
    #[serde(default)]
    samples: Vec<u64>,
}

fn first_version() -> u32 {
    1
}

impl From<SoupReport> for SavedReport {
    fn from(report: SoupReport) -> Self {
        let census = report.finds.iter().map(|find| SavedFind {
            apgcode: find.apgcode.clone(),
            count: find.count,
            soup: find.soup,
            observed: report.observed_count(&find.apgcode),
            samples: report.samples(&find.apgcode).to_vec(),
        });
        Self {
            version: VERSION,
            census: census.collect(),
            total_count: report.total_count,
            searched: report.searched().to_vec(),
            settings: report.settings,
            longest: report.longest,
            undecided_soups: report.undecided,
            observed_soup_count: report.observed_soup_count,
            unproved_split_count: report.unproved_split_count,
        }
    }
}

impl TryFrom<SavedReport> for SoupReport {
    type Error = AnalysisError;

    fn try_from(saved: SavedReport) -> Result<Self, AnalysisError> {
        if !(1..=VERSION).contains(&saved.version) {
            return Err(AnalysisError::ReportVersion {
                version: saved.version,
                max_version: VERSION,
            });
        }
        saved.settings.soups.validate()?;
        let mut totals = ReportAccumulator {
            undecided: saved.undecided_soups,
            observed_soup_count: saved.observed_soup_count,
            unproved_split_count: saved.unproved_split_count,
            ..ReportAccumulator::new(saved.total_count)
        };
        totals.set_searched(saved.searched)?;
        saved
            .longest
            .into_iter()
            .for_each(|soup| totals.add_lifespan(soup));
        for find in saved.census.into_iter().filter(|find| find.count > 0) {
            let mut object = ObjectTotals {
                count: find.count,
                observed_count: find.observed,
                samples: find.samples,
            };
            object.samples.push(find.soup);
            let apgcodes = match saved.version {
                1 => migrate_apgcode(&find.apgcode, saved.settings.soups.rule())?,
                _ => vec![find.apgcode],
            };
            for apgcode in apgcodes {
                totals.merge_object(apgcode, &object)?;
            }
        }
        Ok(Self::new(saved.settings, &totals))
    }
}
