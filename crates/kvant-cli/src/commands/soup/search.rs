//! `kvant soup --count`: a search with checkpoints.

use super::Args;
use super::report_file::TimedReport;
use super::text::format_options;
use crate::analysis_limits::build_analyzer;
use crate::checkpoint::{CheckpointFile, check_parameter};
use crate::exit_status::{ExitStatus, find_stop, format_error_chain};
use crate::output::{Output, escape_controls, format_grouped, print_warning, write_json};
use crate::progress::Progress;
use crate::report::merge_objects;
use crate::shutdown;
use anyhow::{Context, Result};
use kvant::Budget;
use kvant::analysis::{AnalysisError, Shard, SoupSearch};
use serde_json::{Value, json};
use std::ops::Range;
use std::time::{Duration, Instant};

/// One shard of a search, and the time spent on it.
struct ShardSearch {
    search: SoupSearch,
    total_count: u64,
    shard: Shard,
    /// The time of the earlier runs that this one resumes.
    previous_time: Duration,
    start_time: Instant,
}

impl ShardSearch {
    fn numbers(&self) -> Range<u64> {
        self.shard.of(self.total_count)
    }

    fn count_missing(&self) -> u64 {
        let missing = self.search.find_missing(self.numbers());
        missing.iter().map(|range| range.end - range.start).sum()
    }

    fn format_progress(&self) -> String {
        let count = self.numbers().end - self.numbers().start;
        format!(
            "{} of {} soups",
            format_grouped(count - self.count_missing()),
            format_grouped(count)
        )
    }

    fn to_report(&self) -> TimedReport {
        TimedReport {
            report: self.search.report(),
            time: self.previous_time.saturating_add(self.start_time.elapsed()),
        }
    }

    /// Adds the soups of an earlier run, which must have had the same options.
    fn resume(&mut self, saved: &TimedReport) -> Result<()> {
        let options = [&saved.report, &self.search.report()].map(format_options);
        check_parameter("search", &options[0], &options[1])?;
        self.search.merge(&saved.report)?;
        self.previous_time = saved.time;
        Ok(())
    }

    /// Resumes from `file`, and returns whether it exists.
    fn load_checkpoint(&mut self, file: &CheckpointFile) -> Result<bool> {
        let loaded = file.load(|reader| {
            let object: Value = serde_json::from_reader(reader)?;
            let saved = TimedReport::from_json(&object).context("it is not a soup search")?;
            check_parameter(
                "--count",
                saved.report.total_count().unwrap_or(0),
                self.total_count,
            )?;
            let shard = object["shard"].as_str().unwrap_or_default();
            check_parameter("--shard", shard, &self.shard.to_string())?;
            self.resume(&saved)
        });
        Ok(loaded?.is_some())
    }

    /// A checkpoint is a report with the shard added.
    fn save_checkpoint(&self, checkpoint: Option<&CheckpointFile>) {
        if let Some(file) = checkpoint {
            let object = merge_objects(
                self.to_report().to_json(),
                json!({ "shard": self.shard.to_string() }),
            );
            file.save_or_warn(|writer| Ok(write_json(writer, &object)?));
        }
    }

    /// Runs the missing soups, and saves a checkpoint at each interval.
    fn run(&mut self, checkpoint: Option<&CheckpointFile>) -> Result<()> {
        let interval = checkpoint.map_or(Duration::MAX, CheckpointFile::interval);
        loop {
            match self.search.run_for(self.numbers(), interval) {
                Err(AnalysisError::SearchStopped(stop)) => return Err(stop.into()),
                result => result?,
            }
            if self.count_missing() == 0 {
                return Ok(());
            }
            self.save_checkpoint(checkpoint);
        }
    }

    /// As [`run`](Self::run), together with the other ranks.
    #[cfg(feature = "mpi")]
    fn run_on_rank(
        &mut self,
        mpi: &crate::mpi::MpiJob,
        checkpoint: Option<&CheckpointFile>,
    ) -> Result<()> {
        let (mut search, mut last_save) = (self.search.clone(), Instant::now());
        let result = kvant::mpi::search_soups(&mpi.world, &mut search, self.numbers(), |current| {
            if checkpoint.is_some_and(|file| last_save.elapsed() >= file.interval()) {
                self.search.clone_from(current);
                self.save_checkpoint(checkpoint);
                last_save = Instant::now();
            }
        });
        self.search = search;
        result.map_err(crate::mpi::convert_error)
    }
}

impl Args {
    pub(super) fn run_search(&self, total_count: u64, out: &mut Output) -> Result<ExitStatus> {
        let numbers = self.shard.unwrap_or_default().of(total_count);
        let mut budget = self.resources.start()?;
        let goal = Some((numbers.end - numbers.start).into());
        let progress = Progress::start(&mut budget, "soup", 0.into(), goal);
        let mut search = self.start_search(total_count, budget)?;
        let checkpoint = self.prepare_files(&mut search)?;
        let deferral = shutdown::defer_exit();
        let outcome = search.run(checkpoint.as_ref());
        drop((progress, deferral));
        self.finish_search(&search, outcome, checkpoint.as_ref(), out)
    }

    #[cfg(feature = "mpi")]
    pub(super) fn run_search_on_rank(
        &self,
        mpi: &crate::mpi::MpiJob,
        total_count: u64,
        out: &mut Output,
    ) -> Result<ExitStatus> {
        let start = || {
            let mut search = self.start_search(total_count, self.resources.start()?)?;
            let checkpoint = if mpi.is_root() {
                self.prepare_files(&mut search)?
            } else {
                None
            };
            Ok((search, checkpoint))
        };
        let (mut search, checkpoint) = mpi.share(start())?;
        let deferral = shutdown::defer_exit();
        let outcome = search.run_on_rank(mpi, checkpoint.as_ref());
        drop(deferral);
        match mpi.is_root() {
            true => self.finish_search(&search, outcome, checkpoint.as_ref(), out),
            false => Ok(ExitStatus::Success),
        }
    }

    fn start_search(&self, total_count: u64, budget: Budget) -> Result<ShardSearch> {
        let analyzer = build_analyzer(self.limit, &self.population_limit, &self.resources, budget);
        Ok(ShardSearch {
            search: analyzer.start_search(&self.soups.to_soups(), total_count)?,
            total_count,
            shard: self.shard.unwrap_or_default(),
            previous_time: Duration::ZERO,
            start_time: Instant::now(),
        })
    }

    /// Checks that the outputs can be written, resumes `search` if it should, and returns its checkpoint.
    fn prepare_files(&self, search: &mut ShardSearch) -> Result<Option<CheckpointFile>> {
        self.check_output_paths()?;
        if self.haul.is_some() {
            search.search.report().to_haul()?;
        }
        let checkpoint = self.checkpoint.locate_file(self.output.as_deref());
        self.resume_search(search, checkpoint.as_ref())?;
        Ok(checkpoint)
    }

    /// Saves and prints the finished soups, whatever the `outcome` of the search.
    fn finish_search(
        &self,
        search: &ShardSearch,
        outcome: Result<()>,
        checkpoint: Option<&CheckpointFile>,
        out: &mut Output,
    ) -> Result<ExitStatus> {
        let result = search.to_report();
        let outcome =
            outcome.with_context(|| format!("stopped after {}", search.format_progress()));
        if outcome.is_err() {
            search.save_checkpoint(checkpoint);
        }
        let status = outcome.map(|()| ExitStatus::Success).or_else(|error| {
            let Some(stop) = find_stop(&error) else {
                return Err(error);
            };
            print_warning(format_error_chain(&error));
            Ok(ExitStatus::Interrupted(stop))
        });

        // The report is printed even if it cannot be saved, and saved even if it cannot be printed.
        let mut saved = self.save_files(&result, out);
        if matches!(status, Ok(ExitStatus::Success)) {
            match saved {
                Ok(()) => saved = checkpoint.map_or(Ok(()), CheckpointFile::remove),
                Err(_) => search.save_checkpoint(checkpoint),
            }
        }
        saved.and(self.print_report(&result, out)).and(status)
    }

    /// Loads the checkpoint or, if there is none, the report that `--resume` names. A checkpoint of
    /// a resumed search already includes that report.
    fn resume_search(
        &self,
        search: &mut ShardSearch,
        checkpoint: Option<&CheckpointFile>,
    ) -> Result<()> {
        let path = match (checkpoint, &self.resume) {
            (Some(file), _) if search.load_checkpoint(file)? => file.path(),
            (_, Some(path)) => {
                let resumed = search.resume(&TimedReport::load(path)?);
                resumed.with_context(|| format!("cannot resume from {}", path.display()))?;
                path
            }
            _ => return Ok(()),
        };
        let path = escape_controls(path.display());
        print_warning(format_args!(
            "resuming from {path}, which has {}",
            search.format_progress()
        ));
        Ok(())
    }
}
