//! `kvant run --mpi`

use super::job::RunJob;
use super::{Args, EngineChoice, RunOutcome};
use crate::checkpoint::CheckpointFile;
use crate::exit_status::{ExitStatus, usage_error};
use crate::mpi::{MpiJob, convert_error};
use crate::output::{Output, escape_controls, print_warning};
use crate::report::PatternSummary;
use crate::save::is_standard_stream;
use crate::shutdown;
use anyhow::{Context, Result, ensure};
use kvant::mpi::rsmpi::traits::Communicator;
use kvant::mpi::{DistributedGrid, MpiError, check_budget};
use kvant::{Budget, EngineKind, Pattern, Stop};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// In PATTERN or `-o`, this gives each rank a file for its own band.
const RANK_PLACEHOLDER: &str = "{rank}";

/// The file of `rank`, if `template` has the placeholder.
fn expand_rank(template: &Path, rank: i32) -> Option<PathBuf> {
    let template = template
        .to_str()
        .filter(|text| text.contains(RANK_PLACEHOLDER))?;
    Some(template.replace(RANK_PLACEHOLDER, &rank.to_string()).into())
}

impl Args {
    pub(super) fn run_on_rank(mut self, mpi: &MpiJob, out: &mut Output) -> Result<ExitStatus> {
        if !matches!(self.engine, EngineChoice::Auto | EngineChoice::Grid) {
            return Err(usage_error(
                "--mpi runs on the grid engine, so leave out --engine",
            ));
        }
        if is_standard_stream(&self.input.source) {
            return Err(usage_error(
                "with --mpi every rank reads PATTERN, so it cannot be standard input",
            ));
        }
        let (rank, memory_cap) = (mpi.world.rank(), self.resources.memory_cap());
        let surplus_input = expand_rank(&self.input.source, mpi.world.size());
        if let Some(path) = expand_rank(&self.input.source, rank) {
            self.input.source = path;
        }
        let band_output = self
            .output
            .as_deref()
            .and_then(|path| expand_rank(path, rank));
        let saves_bands = band_output.is_some();
        self.output = band_output.or(self.output);
        // A kill could leave band files at different generations, so those have no checkpoint.
        let checkpoint = (self.checkpoint.locate_file(self.output.as_deref()))
            .filter(|_| !saves_bands && surplus_input.is_none());

        let load_start = Instant::now();
        let load = || {
            let destination = match mpi.is_root() || saves_bands {
                true => self.open_destination()?,
                false => None,
            };
            let budget = self.resources.start()?;
            let loaded = self.load_job(destination.as_ref(), checkpoint.as_ref(), mpi.is_root())?;
            Ok((destination, budget, loaded))
        };
        let (destination, budget, (job, pattern, notes)) = mpi.share(load())?;
        let mut grid = DistributedGrid::new(&mpi.world, &pattern, self.resources.options())?;
        if let Some(path) = &surplus_input {
            mpi.share(self.check_band_file(&grid, &pattern, path))?;
        }
        drop(pattern);
        let load_time = load_start.elapsed();

        let deferral = shutdown::defer_exit();
        let step_start = Instant::now();
        let result = match self.advance_bands(mpi, &mut grid, &job, checkpoint.as_ref(), &budget) {
            Ok(()) => Ok(()),
            Err(MpiError::Stopped(stop)) => Err(stop.at(grid.generation())),
            Err(error) => return Err(convert_error(error)),
        };
        let step_time = step_start.elapsed();
        let summary = PatternSummary::from_bands(&grid);
        let pattern = match &self.output {
            Some(_) if !saves_bands => grid.gather(memory_cap).with_context(|| {
                format!("cannot gather the board; with {RANK_PLACEHOLDER} in -o each rank saves its own band")
            })?,
            _ => None,
        };
        if let Some(destination) = destination.as_ref().filter(|_| saves_bands) {
            mpi.share(destination.save(
                &grid.band_pattern().with_notes(notes.clone()),
                &Budget::new(),
                out,
            ))?;
        }
        drop((grid, deferral));
        if !mpi.is_root() {
            return Ok(ExitStatus::Success);
        }
        let outcome = RunOutcome {
            result,
            summary,
            engine: EngineKind::Grid,
            pattern: pattern.map(|pattern| pattern.with_notes(notes)),
            load_time,
            step_time,
        };
        self.save_and_print(
            outcome,
            destination,
            &job,
            checkpoint.as_ref(),
            &budget,
            out,
        )
    }

    /// Rejects a band file of a job with another number of ranks. `surplus_path` is that of the rank
    /// after the last.
    fn check_band_file(
        &self,
        grid: &DistributedGrid,
        pattern: &Pattern,
        surplus_path: &Path,
    ) -> Result<()> {
        const ADVICE: &str = "run as many ranks as saved the bands";
        ensure!(
            !surplus_path.exists(),
            "{} would not be read; {ADVICE}",
            surplus_path.display()
        );
        ensure!(
            grid.band_pattern().population() == pattern.population(),
            "{} has cells outside this rank's band; {ADVICE}",
            self.input.source.display()
        );
        Ok(())
    }

    /// Advances to the job's goal. After each interval, rank 0 saves a checkpoint of the whole board.
    fn advance_bands(
        &self,
        mpi: &MpiJob,
        grid: &mut DistributedGrid,
        job: &RunJob,
        checkpoint: Option<&CheckpointFile>,
        budget: &Budget,
    ) -> Result<(), MpiError> {
        let memory_cap = self.resources.memory_cap();
        loop {
            let remaining = job
                .goal()
                .checked_sub(grid.generation())
                .unwrap_or_default();
            let Some(checkpoint) = checkpoint else {
                return grid.advance(&remaining, budget);
            };
            match grid.advance(&remaining, &checkpoint.limit_to_interval(budget, 0)) {
                Err(MpiError::Stopped(Stop::Deadline)) => check_budget(&mpi.world, budget)?,
                result => return result,
            }
            match grid.gather(memory_cap) {
                Ok(Some(pattern)) => {
                    checkpoint.save_or_warn(|file| job.write_checkpoint(file, &pattern, memory_cap))
                }
                Err(error) if mpi.is_root() => {
                    print_warning(format_args!(
                        "warning: cannot save a checkpoint: {}",
                        escape_controls(error)
                    ));
                }
                _ => {}
            }
        }
    }
}
