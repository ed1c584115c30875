//! `kvant convert`

use crate::exit_status::ExitStatus;
use crate::input::PatternArgs;
use crate::output::Output;
use crate::resource_args::ResourceArgs;
use crate::save::Destination;
use anyhow::Result;
use kvant::io::Format;
use std::path::PathBuf;

/// Save a pattern in another format
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant convert old.lif new.rle
  kvant convert big.rle big.mc.gz
  kvant convert glider - --format plaintext")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    /// The file to write, or - for standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// The format to save in [default: from the file's name]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    resources: ResourceArgs,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        let destination = Destination::new(&self.output, self.format, self.resources.memory_cap())?;
        let budget = self.resources.start()?;
        let pattern = self.input.load(self.resources.memory_cap())?;
        destination.save(&pattern, &budget, out)?;
        Ok(ExitStatus::Success)
    }
}
