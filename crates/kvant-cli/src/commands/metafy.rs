//! `kvant metafy`

use crate::exit_status::ExitStatus;
use crate::input::PatternArgs;
use crate::output::Output;
use crate::report::PatternSummary;
use crate::resource_args::ResourceArgs;
use crate::save::OutputArgs;
use anyhow::{Context, Result};
use kvant::Count;
use kvant::pattern::Metafier;
use serde_json::json;
use std::path::PathBuf;

/// Replace each cell with one of two tiles, such as metacells
///
/// The pattern is never expanded, so save a large result as macrocell (.mc). The result has the
/// rule of ON.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant metafy glider block beehive --pitch 8 -o glider-of-beehives.rle
  kvant metafy blinker otca-off.rle otca-on.rle --margin 2 -o metablinker.mc")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    /// The tile for each dead cell within the pattern's board or bounds
    off: PathBuf,

    /// The tile for each live cell
    on: PathBuf,

    /// The distance between tiles, a power of two [default: the smallest that the tiles exceed by
    /// at most 1/32]
    #[arg(long, value_name = "CELLS")]
    pitch: Option<Count>,

    /// Add this many OFF tiles on each side
    #[arg(long, value_name = "N", default_value_t = 0)]
    margin: u64,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    resources: ResourceArgs,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        let memory_cap = self.resources.memory_cap();
        let destination = self.output.open(memory_cap)?;
        let budget = self.resources.start()?;
        let pattern = self.input.load(memory_cap)?;
        let off = self
            .input
            .load_operand(&self.off, memory_cap)
            .context("OFF")?;
        let on = self
            .input
            .load_operand(&self.on, memory_cap)
            .context("ON")?;
        let metafier = Metafier::new(&off, &on)
            .with_margin(self.margin)
            .with_memory_cap(memory_cap);
        let metafier = self.pitch.into_iter().fold(metafier, Metafier::with_pitch);
        let result = metafier.apply(&pattern)?;
        destination.save(&result, &budget, out)?;

        let summary = PatternSummary::from_pattern(&result);
        if self.output.json {
            out.write_json(&summary.to_json(json!({ "pitch": metafier.pitch() })))?;
        } else if !destination.is_standard_output() {
            summary.write_fields(out)?;
            out.write_field("Pitch", metafier.pitch())?;
        }
        Ok(ExitStatus::Success)
    }
}
