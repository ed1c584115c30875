//! Reports as JSON.

use super::text::format_options;
use crate::input::open_text;
use crate::report::merge_objects;
use anyhow::{Context, Result, anyhow};
use kvant::analysis::{AnalysisError, SoupReport};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A report, and the time that its searches took.
pub(super) struct TimedReport {
    pub(super) report: SoupReport,
    pub(super) time: Duration,
}

impl TimedReport {
    pub(super) fn load(path: &Path) -> Result<Self> {
        let object = serde_json::from_reader(open_text(path)?).map_err(anyhow::Error::from);
        let loaded = object.and_then(|object| Self::from_json(&object));
        loaded.with_context(|| {
            format!(
                "{} is not a report saved by `kvant soup -o`",
                path.display()
            )
        })
    }

    pub(super) fn from_json(object: &Value) -> Result<Self> {
        Ok(Self {
            report: SoupReport::deserialize(object)?,
            time: Duration::try_from_secs_f64(f64::deserialize(&object["seconds"])?)?,
        })
    }

    /// The library's form of the report, with totals, gaps and names added.
    pub(super) fn to_json(&self) -> Value {
        let Self { report, time } = self;
        let totals = json!({
            "soups": report.count(),
            "undecided": report.undecided().len(),
            "seconds": time.as_secs_f64(),
            "missing": report.missing(),
        });
        let mut object = merge_objects(totals, json!(report));
        for (index, find) in report.finds().iter().enumerate() {
            object["census"][index]["name"] = json!(find.apgcode.name());
        }
        object
    }
}

pub(super) fn merge_files(paths: &[PathBuf]) -> Result<TimedReport> {
    let (first_path, other_paths) = paths.split_first().context("--merge needs a file")?;
    let mut merged = TimedReport::load(first_path)?;
    for path in other_paths {
        let part = TimedReport::load(path)?;
        let result = merged
            .report
            .merge(&part.report)
            .map_err(|error| match error {
                AnalysisError::DifferentSearches(_) => anyhow!(
                    "{error}: it has {}, and {} has {}",
                    format_options(&part.report),
                    first_path.display(),
                    format_options(&merged.report)
                ),
                _ => error.into(),
            });
        result.with_context(|| format!("cannot merge {}", path.display()))?;
        merged.time = merged.time.saturating_add(part.time);
    }
    Ok(merged)
}
