//! `--checkpoint-interval`, and the file `OUTPUT.checkpoint` from which a command resumes.
//!
//! Each command chooses the file's content, and stores in it the parameters that define its job.

use crate::output::{escape_controls, print_warning};
use crate::resource_args::parse_seconds;
use crate::save::{is_regular_file_path, write_path};
use crate::shutdown;
use anyhow::{Context, Result, anyhow, bail};
use kvant::Budget;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The command must have an argument named `output`.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct CheckpointArgs {
    /// With -o FILE, save progress to FILE.checkpoint this often. The same command resumes from it
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    #[arg(default_value = "300", requires = "output")]
    checkpoint_interval: Duration,
}

impl CheckpointArgs {
    /// The checkpoint of `output`. Standard output, devices and pipes have none.
    pub(crate) fn locate_file(&self, output: Option<&Path>) -> Option<CheckpointFile> {
        let output = output.filter(|path| is_regular_file_path(path))?;
        Some(CheckpointFile {
            path: output.with_added_extension("checkpoint"),
            interval: self.checkpoint_interval,
        })
    }
}

#[derive(Debug)]
pub(crate) struct CheckpointFile {
    path: PathBuf,
    interval: Duration,
}

impl CheckpointFile {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn interval(&self) -> Duration {
        self.interval
    }

    /// Parses the file, if it exists. An error from `parse` is extended with the path and the remedy.
    pub(crate) fn load<T>(
        &self,
        parse: impl FnOnce(BufReader<File>) -> Result<T>,
    ) -> Result<Option<T>> {
        let parsed = match File::open(&self.path) {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::InvalidFilename
                ) =>
            {
                return Ok(None);
            }
            Err(error) => Err(error.into()),
            Ok(file) => parse(BufReader::new(file)),
        };
        parsed.map(Some).map_err(|error| {
            anyhow!(
                "cannot resume from {}: {}; delete it to start over, or choose another -o",
                self.path.display(),
                crate::exit_status::format_error_chain(&error)
            )
        })
    }

    /// A copy of `budget` that also stops, with `Stop::Deadline`, when the next checkpoint is due.
    /// If `budget.check()` then succeeds, the checkpoint was the cause.
    ///
    /// `stall_count` is the number of consecutive intervals without progress. Each doubles the
    /// interval, so that a step longer than the interval still completes.
    pub(crate) fn limit_to_interval(&self, budget: &Budget, stall_count: u32) -> Budget {
        let interval = (self.interval.max(Duration::from_millis(1)))
            .saturating_mul(2u32.saturating_pow(stall_count));
        let due = Instant::now().checked_add(interval);
        let earliest = due.into_iter().chain(shutdown::deadline()).min();
        earliest
            .into_iter()
            .fold(budget.clone(), Budget::with_deadline)
    }

    /// Replaces the file atomically. Only a second signal interrupts this.
    pub(crate) fn save(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let _deferral = shutdown::defer_exit();
        write_path(&self.path, write)
    }

    /// As [`save`](Self::save), for a job that continues: a failure is only a warning.
    pub(crate) fn save_or_warn(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) {
        if let Err(error) = self.save(write) {
            let cause = crate::exit_status::format_error_chain(&error);
            print_warning(format_args!("warning: {}", escape_controls(cause)));
        }
    }

    /// Removes the file, if it exists. Call it once the complete result is saved.
    pub(crate) fn remove(&self) -> Result<()> {
        if !self.path.exists() {
            return Ok(());
        }
        // Otherwise a power failure could lose both files.
        let output = self.path.with_extension("");
        (File::options()
            .append(true)
            .open(&output)
            .and_then(|file| file.sync_data()))
        .with_context(|| format!("cannot flush {} to the disk", output.display()))?;
        fs::remove_file(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))
    }
}

/// Rejects a checkpoint whose parameter `name` differs from the command's. Call it in `parse`.
pub(crate) fn check_parameter<T: Display + PartialEq>(
    name: &str,
    saved: T,
    requested: T,
) -> Result<()> {
    if saved != requested {
        bail!("its {name} is {saved}, but this command's is {requested}");
    }
    Ok(())
}
