//! `kvant run`

mod job;
#[cfg(feature = "mpi")]
mod mpi;

use crate::checkpoint::{CheckpointArgs, CheckpointFile};
use crate::exit_status::{ExitStatus, find_stop};
use crate::input::PatternArgs;
use crate::mpi::MpiArgs;
use crate::output::{Output, escape_controls, format_duration, print_warning};
use crate::progress::Progress;
use crate::report::PatternSummary;
use crate::resource_args::ResourceArgs;
use crate::save::{Destination, check_json_conflict, is_same_path, is_standard_stream};
use crate::shutdown;
use crate::value_parsers::parse_generations;
use anyhow::Result;
use job::RunJob;
use kvant::io::{Format, Writer};
use kvant::{Budget, Count, Engine, EngineKind, Error, Notes, Pattern, Stop, Universe};
use serde_json::json;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// After a stop, the result may take this long to save, or a tenth of the run's time if that is more.
const MIN_SAVE_GRACE_PERIOD: Duration = Duration::from_millis(400);

/// Run a pattern for some generations, and report or save the result
///
/// On Ctrl-C or at the timeout, the generation reached is reported and saved, and the exit status is
/// 130 or 124. With -o FILE, the same command resumes a run that was interrupted or killed.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("goal").required(true), after_help = "\
Examples:
  kvant run glider -g 4
  kvant run gun.rle -g 10^100 --json
  kvant run acorn -g 5206 --rule B3/S23:T500,500 -o ash.rle
  kvant run big.mc.gz --until 2^40 --memory 8G --timeout 3600 -o later.mc.gz")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    /// How many generations to run, such as 1103, 1_000_000, 2^64 or 1e100
    #[arg(short, long, value_name = "N", group = "goal", value_parser = parse_generations)]
    generations: Option<Count>,

    /// Run to this generation, whichever the pattern starts at
    #[arg(long, value_name = "N", group = "goal", value_parser = parse_generations)]
    until: Option<Count>,

    /// Which engine to use
    #[arg(long, value_enum, default_value_t = EngineChoice::Auto)]
    engine: EngineChoice,

    /// Save the result. With -, print it in place of the report
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The format to save in [default: from the file's name]
    #[arg(long, requires = "output")]
    format: Option<Format>,

    #[command(flatten)]
    checkpoint: CheckpointArgs,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    mpi: MpiArgs,

    #[command(flatten)]
    resources: ResourceArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum EngineChoice {
    /// Select an engine, and switch when another is faster
    Auto,
    /// Dense bits, for bounded boards, which a rule such as B3/S23:T100,100 gives
    Grid,
    /// Sparse tiles, for the plane and strips
    Plane,
    /// A memoised quadtree, for long runs of regular patterns on the plane
    Hashlife,
    /// HashLife for machines with opposed streams of gliders, such as the Demonoids
    Streamlife,
    /// Sparse tiles for multi-state rules, such as WireWorld and rule tables
    Table,
    /// Sliding sums for Larger than Life and HROT rules
    Range,
    /// Dense bits on a GPU, for large tori and walled planes
    Gpu,
}

/// The state of a run after its last step.
struct RunOutcome {
    result: kvant::Result<()>,
    summary: PatternSummary,
    engine: EngineKind,
    /// The cells, if they are to be saved.
    pattern: Option<Pattern>,
    load_time: Duration,
    step_time: Duration,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        self.mpi.check_support()?;
        #[cfg(feature = "mpi")]
        if self.mpi.mpi {
            return crate::mpi::MpiJob::run(out, |mpi, out| self.run_on_rank(mpi, out));
        }
        let destination = self.open_destination()?;
        let checkpoint = self.checkpoint.locate_file(self.output.as_deref());
        let mut budget = self.resources.start()?;

        let load_start = Instant::now();
        let (job, pattern, notes) =
            self.load_job(destination.as_ref(), checkpoint.as_ref(), true)?;
        let mut universe = self.build_universe(&pattern)?;
        drop(pattern);
        let load_time = load_start.elapsed();

        let deferral = destination.is_some().then(shutdown::defer_exit);
        let goal = Some(job.goal().clone());
        let progress = Progress::start(&mut budget, "generation", universe.generation(), goal);
        let step_start = Instant::now();
        let result = self.advance_to_goal(&mut universe, &job, checkpoint.as_ref(), &budget);
        let step_time = step_start.elapsed();
        drop(progress);

        let (summary, engine) = (PatternSummary::from_engine(&universe), universe.engine());
        let pattern = destination
            .is_some()
            .then(|| universe.to_pattern().with_notes(notes));
        drop(universe);
        drop(deferral);

        let outcome = RunOutcome {
            result,
            summary,
            engine,
            pattern,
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

    fn open_destination(&self) -> Result<Option<Destination<'_>>> {
        (self.output.iter()).try_for_each(|path| check_json_conflict(path, self.json))?;
        (self.output.as_deref())
            .map(|path| Destination::new(path, self.format, self.resources.memory_cap()))
            .transpose()
    }

    /// The job, the pattern to start from, which is the checkpoint's if there is one, and the input's notes.
    fn load_job(
        &self,
        destination: Option<&Destination>,
        checkpoint: Option<&CheckpointFile>,
        announces_resume: bool,
    ) -> Result<(RunJob, Pattern, Notes)> {
        let mut pattern = self.input.load(self.resources.memory_cap())?;
        if let Some(destination) = destination {
            destination.check_rule(pattern.rule())?;
        }
        let notes = pattern.notes().clone();
        let mut job = RunJob::new(self, &pattern, checkpoint.is_some())?;
        if let Some(checkpoint) = checkpoint
            && let Some(resumed) = job.resume(self, &pattern, checkpoint)?
        {
            let (path, generation) = (
                escape_controls(checkpoint.path().display()),
                resumed.generation(),
            );
            if announces_resume {
                print_warning(format_args!(
                    "resuming from {path} at generation {generation} of {}",
                    job.goal()
                ));
            }
            pattern = resumed;
        }
        Ok((job, pattern, notes))
    }

    fn save_and_print(
        &self,
        outcome: RunOutcome,
        destination: Option<Destination>,
        job: &RunJob,
        checkpoint: Option<&CheckpointFile>,
        budget: &Budget,
        out: &mut Output,
    ) -> Result<ExitStatus> {
        let RunOutcome {
            result,
            summary,
            engine,
            pattern,
            load_time,
            step_time,
        } = outcome;
        let prints_pattern = self.output.as_deref().is_some_and(is_standard_stream);
        // The file is written first, so that it is saved even if standard output blocks.
        let saved = destination
            .zip(pattern)
            .map_or(Ok(()), |(destination, pattern)| {
                let grace_period = MIN_SAVE_GRACE_PERIOD.max(step_time / 10);
                let mut save = || destination.save_result(&pattern, budget, grace_period, out);
                match checkpoint {
                    Some(checkpoint) => self.save_with_checkpoint(&pattern, job, checkpoint, save),
                    None => save(),
                }
            });
        let status = ExitStatus::from_run_result(result)?;
        let printed = if self.json {
            out.write_json(&summary.to_json(json!({
                "engine": engine,
                "load_seconds": load_time.as_secs_f64(),
                "step_seconds": step_time.as_secs_f64(),
            })))
        } else if prints_pattern {
            Ok(())
        } else {
            let time = format_args!("{} on {engine}", format_duration(step_time));
            (summary.write_fields(out))
                .and_then(|()| out.write_field("Time", time))
                .and_then(|()| summary.write_preview(out))
        };
        saved?;
        printed?;
        Ok(status)
    }

    /// Advances to the job's goal, and saves a checkpoint after each interval.
    fn advance_to_goal(
        &self,
        universe: &mut Universe,
        job: &RunJob,
        checkpoint: Option<&CheckpointFile>,
        budget: &Budget,
    ) -> kvant::Result<()> {
        let mut stall_count = 0;
        loop {
            let start = universe.generation();
            let remaining = job.goal().checked_sub(&start).unwrap_or_default();
            let Some(checkpoint) = checkpoint else {
                return universe.advance(&remaining, budget);
            };
            match universe.advance(
                &remaining,
                &checkpoint.limit_to_interval(budget, stall_count),
            ) {
                Err(Error::Stopped {
                    reason: Stop::Deadline,
                    generation,
                }) => budget.check().map_err(|stop| stop.at(generation))?,
                result => return result,
            }
            if universe.generation() == start {
                stall_count += 1;
                continue;
            }
            stall_count = 0;
            let memory_cap = self.resources.memory_cap();
            checkpoint.save_or_warn(|file| {
                job.write_checkpoint(file, &universe.to_pattern(), memory_cap)
            });
        }
    }

    /// Runs `save_output`. The checkpoint is removed if the complete result was saved, and updated if
    /// the run or the save was interrupted.
    fn save_with_checkpoint(
        &self,
        pattern: &Pattern,
        job: &RunJob,
        checkpoint: &CheckpointFile,
        save_output: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let memory_cap = self.resources.memory_cap();
        let save_checkpoint =
            || checkpoint.save(|file| job.write_checkpoint(file, pattern, memory_cap));
        let remaining = job
            .goal()
            .checked_sub(pattern.generation())
            .unwrap_or_default();
        let is_output_skipped = remaining > 0 && self.would_lose_input();
        let (checkpointed, saved) = match remaining > 0 {
            true if is_output_skipped => (save_checkpoint(), Ok(())),
            true => (save_checkpoint(), save_output()),
            false => match save_output() {
                Ok(()) => return checkpoint.remove(),
                Err(error) if find_stop(&error).is_some() => (save_checkpoint(), Err(error)),
                Err(error) => return Err(error),
            },
        };
        if let (Ok(()), Some(path), false) = (&saved, &self.output, is_output_skipped) {
            let path = escape_controls(path.display());
            print_warning(format_args!(
                "saved {path} with {remaining} generations remaining"
            ));
        }
        if checkpointed.is_ok() {
            let path = escape_controls(checkpoint.path().display());
            print_warning(format_args!("saved {path}; repeat the command to resume"));
        }
        saved.and(checkpointed)
    }

    /// Whether the output replaces the input in a format that has no generation. A partial result there
    /// would not match the checkpoint, so the run could be neither resumed nor repeated.
    fn would_lose_input(&self) -> bool {
        let Some(output) = &self.output else {
            return false;
        };
        let format = self
            .format
            .or_else(|| Some(Writer::for_path(output).ok()?.format()));
        !matches!(format, Some(Format::Rle | Format::Macrocell))
            && is_same_path(output, &self.input.source)
    }

    /// This takes no budget, so that a small input is reported and saved even if the timeout has
    /// already expired. The watchdog ends a slow construction, in which there is no work to lose.
    fn build_universe(&self, pattern: &Pattern) -> kvant::Result<Universe> {
        let options = self.resources.options();
        let kind = match self.engine {
            EngineChoice::Auto => return Universe::with_options(pattern, options),
            EngineChoice::Grid => EngineKind::Grid,
            EngineChoice::Plane => EngineKind::Plane,
            EngineChoice::Hashlife => EngineKind::HashLife,
            EngineChoice::Streamlife => EngineKind::StreamLife,
            EngineChoice::Table => EngineKind::Table,
            EngineChoice::Range => EngineKind::Range,
            EngineChoice::Gpu => EngineKind::Gpu,
        };
        Universe::pinned(pattern, kind, options)
    }
}
