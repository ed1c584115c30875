//! `kvant plot`

use crate::exit_status::{ExitStatus, usage_error};
use crate::input::PatternArgs;
use crate::output::Output;
use crate::progress::Progress;
use crate::resource_args::ResourceArgs;
use crate::save::{
    check_writable, has_extension, is_regular_file_path, is_standard_stream, write_file,
};
use crate::shutdown;
use crate::value_parsers::parse_generations;
use anyhow::Result;
use kvant::render::{Plot, Schedule};
use kvant::{Count, Universe};
use std::io::{self, IsTerminal};
use std::path::PathBuf;

const DEFAULT_CSV_SAMPLES: u16 = 10_000;
const DEFAULT_SVG_SAMPLES: u16 = 2000;

/// Chart the population over time as SVG, or list it as CSV
///
/// On Ctrl-C or at the timeout, the samples taken so far are saved.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant plot r-pentomino -g 1200 -o population.svg
  kvant plot gun.rle -g 1e6 --step 3000 -o population.csv")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    /// How many generations to run
    #[arg(short, long, value_name = "N", value_parser = parse_generations)]
    generations: Count,

    /// The .svg or .csv file to write, or - for CSV on standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// Generations between samples [default: 1, doubled until there are at most 10,000, or 2,000
    /// for a chart]
    #[arg(long, value_name = "N", value_parser = parse_generations)]
    step: Option<Count>,

    #[command(flatten)]
    resources: ResourceArgs,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        let is_svg = has_extension(&self.output, "svg");
        if !(is_svg || has_extension(&self.output, "csv") || is_standard_stream(&self.output)) {
            return Err(usage_error(format_args!(
                "-o {}: the name must end in .svg or .csv",
                self.output.display()
            )));
        }
        let schedule = match &self.step {
            Some(step) => Schedule::every(step, &self.generations).map_err(usage_error)?,
            None if is_svg => Schedule::at_most(DEFAULT_SVG_SAMPLES, &self.generations),
            None => Schedule::at_most(DEFAULT_CSV_SAMPLES, &self.generations),
        };
        check_writable(&self.output)?;
        let mut budget = self.resources.start()?;
        let pattern = self.input.load(self.resources.memory_cap())?;
        let mut universe = Universe::with_options(&pattern, self.resources.options())?;
        let title = self.input.find_title(&pattern);
        drop(pattern);

        // The bar would be drawn between the lines of a CSV that goes to the same terminal.
        let shows_progress = !(is_standard_stream(&self.output) && io::stdout().is_terminal());
        let progress =
            shows_progress.then(|| Progress::for_run(&mut budget, &universe, &self.generations));
        let deferral = is_regular_file_path(&self.output).then(shutdown::defer_exit);
        let mut result = Ok(());
        write_file(&self.output, out, |file| {
            if is_svg {
                let mut plot = Plot::new();
                result = plot.record_extremes(&mut universe, &schedule, &budget);
                plot.write_svg(file, &title)?;
            } else {
                result = Plot::stream_csv(&mut universe, &schedule, &budget, file)?;
            }
            Ok(())
        })?;
        drop((progress, deferral));
        Ok(ExitStatus::from_run_result(result)?)
    }
}
