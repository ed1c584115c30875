//! `kvant soup`

mod report_file;
mod search;
mod text;

use crate::analysis_limits::{PopulationLimitArgs, parse_limit};
use crate::checkpoint::CheckpointArgs;
use crate::exit_status::{ExitStatus, usage_error};
use crate::mpi::MpiArgs;
use crate::output::{Output, print_warning, write_json};
use crate::resource_args::ResourceArgs;
use crate::save::{check_writable, is_same_path, is_standard_stream, write_file};
use anyhow::Result;
use kvant::Rule;
use kvant::analysis::{Shard, SoupSymmetry, Soups};
use kvant::io::Format;
use report_file::TimedReport;
use std::path::{Path, PathBuf};

/// Run random soups until they settle, and count what they leave
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("job").required(true), after_help = "\
Examples:
  kvant soup --count 100000
  kvant soup --count 1e4 --rule HighLife --symmetry D4_+2 --json
  kvant soup --show 4711 | kvant lifespan -
  kvant soup --count 1e6 --root k_kvant --haul haul.txt
  kvant soup --count 1e9 --seed 7 --shard 1/4 -o part1.json
  kvant soup --merge part*.json")]
pub(crate) struct Args {
    /// Run this many soups, numbered from 0. Ctrl-C keeps what was found
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_limit, group = "job")]
    count: Option<u64>,

    /// Print the soup with this number as RLE
    #[arg(long, value_name = "NUMBER", value_parser = parse_limit, group = "job")]
    #[arg(conflicts_with_all = ["shard", "resume", "json", "output", "haul", "mpi"])]
    show: Option<u64>,

    /// Add up the saved reports of parts of one search
    #[arg(long, value_name = "FILE", num_args = 1.., group = "job")]
    #[arg(conflicts_with_all = ["shard", "resume", "SoupArgs", "limit", "max_population", "mpi"])]
    merge: Vec<PathBuf>,

    /// Run only this part of the soups, from 1/4 to 4/4 for instance
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Start from this saved report, and run only the soups that it lacks
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,

    /// Leave a soup undecided after this many generations [default: 200,000]
    #[arg(long, value_name = "N", value_parser = parse_limit)]
    limit: Option<u64>,

    #[command(flatten)]
    population_limit: PopulationLimitArgs,

    /// Also save the report as JSON, for --merge
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    checkpoint: CheckpointArgs,

    /// Also save the census as a Catagolue haul file. The soups must have a --root
    #[arg(long, value_name = "FILE")]
    haul: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    soups: SoupArgs,

    #[command(flatten)]
    mpi: MpiArgs,

    #[command(flatten)]
    resources: ResourceArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Which soups")]
struct SoupArgs {
    /// Each seed has its own soups, the same on every machine
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// Use Catagolue's soups, whose ids are this text followed by their numbers
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["seed", "size", "density"])]
    root: Option<String>,

    /// A 3x3 or Generations rule, such as B36/S23, HighLife or B2/S/C3
    #[arg(short, long, default_value_t = Rule::LIFE)]
    rule: Rule,

    /// The cells along each side
    #[arg(long, value_name = "N", default_value_t = 16)]
    size: u32,

    /// The probability that a cell is live
    #[arg(long, value_name = "P", default_value_t = 0.5)]
    density: f64,

    /// Such as C2_4, C4_1, D2_x, D4_+1 or D8_4; with --root also 8x32, 4x64, 2x128 or 1x256
    #[arg(long, value_name = "NAME", default_value_t)]
    symmetry: SoupSymmetry,
}

impl SoupArgs {
    fn to_soups(&self) -> Soups {
        (self.root.as_ref())
            .map_or_else(|| Soups::new(self.seed), Soups::from_root)
            .with_rule(self.rule.clone())
            .with_size(self.size)
            .with_density(self.density)
            .with_symmetry(self.symmetry)
    }
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        self.mpi.check_support()?;
        if let Some(number) = self.show {
            kvant::io::write_to(out, &self.soups.to_soups().get(number)?, Format::Rle)?;
            return Ok(ExitStatus::Success);
        }
        if let Some(count) = self.count {
            #[cfg(feature = "mpi")]
            if self.mpi.mpi {
                return crate::mpi::MpiJob::run(out, |mpi, out| {
                    self.run_search_on_rank(mpi, count, out)
                });
            }
            return self.run_search(count, out);
        }
        self.check_output_paths()?;
        self.resources.start()?;
        let merged = report_file::merge_files(&self.merge)?;
        let missing = merged.report.missing();
        if !missing.is_empty() {
            let numbers = text::format_ranges(&missing);
            print_warning(format_args!("warning: no report has the soups {numbers}"));
        }
        let saved = self.save_files(&merged, out);
        saved
            .and(self.print_report(&merged, out))
            .map(|()| ExitStatus::Success)
    }

    fn output_paths(&self) -> impl Iterator<Item = &Path> {
        self.output
            .as_deref()
            .into_iter()
            .chain(self.haul.as_deref())
    }

    fn check_output_paths(&self) -> Result<()> {
        if let Some(path) = &self.haul
            && self
                .output
                .as_ref()
                .is_some_and(|output| is_same_path(output, path))
        {
            return Err(usage_error(format_args!(
                "--output and --haul are both {}",
                path.display()
            )));
        }
        self.output_paths().try_for_each(check_writable)
    }

    /// Writes the files that `--output` and `--haul` name.
    fn save_files(&self, result: &TimedReport, out: &mut Output) -> Result<()> {
        if let Some(path) = &self.output {
            write_file(path, out, |file| Ok(write_json(file, &result.to_json())?))?;
        }
        if let Some(path) = &self.haul {
            let haul = result.report.to_haul()?;
            write_file(path, out, |file| Ok(file.write_all(haul.as_bytes())?))?;
        }
        Ok(())
    }

    /// Prints the report, unless a file has been written to standard output.
    fn print_report(&self, result: &TimedReport, out: &mut Output) -> Result<()> {
        match self.output_paths().any(is_standard_stream) {
            true => {}
            false if self.json => out.write_json(&result.to_json())?,
            false => text::write_report(out, result)?,
        }
        Ok(())
    }
}
