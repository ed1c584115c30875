//! `kvant patterns`

use crate::exit_status::ExitStatus;
use crate::output::Output;
use anyhow::Result;
use kvant::patterns;
use serde_json::json;
use std::io::Write;

/// List the built-in patterns, whose names serve wherever a file does
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant patterns
  kvant info pulsar")]
pub(crate) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        if self.json {
            let entries = patterns::all().map(|entry| {
                json!({
                    "name": entry.name(),
                    "title": entry.title(),
                    "description": entry.description(),
                })
            });
            out.write_json(&json!({ "patterns": entries.collect::<Vec<_>>() }))?;
            return Ok(ExitStatus::Success);
        }
        let width = patterns::all().map(|entry| entry.name().len()).max();
        let width = width.unwrap_or(0);
        for entry in patterns::all() {
            writeln!(out, "{:width$}  {}", entry.name(), entry.description())?;
        }
        Ok(ExitStatus::Success)
    }
}
