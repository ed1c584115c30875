//! `kvant info`

use crate::exit_status::ExitStatus;
use crate::input::{LoadedInput, PatternArgs};
use crate::output::{Output, escape_controls};
use crate::preview::write_preview;
use crate::report::PatternSummary;
use crate::resource_args::ResourceArgs;
use anyhow::Result;
use kvant::pattern::Text;
use serde_json::json;
use std::io::Write;

/// Describe a pattern: its format, rule, size and comments
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant info gun.rle
  kvant info xq4_153 --json")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    resources: ResourceArgs,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        self.resources.start()?;
        let loaded = self.input.load_details(self.resources.memory_cap())?;
        let (pattern, notes) = (loaded.pattern(), loaded.pattern().notes());
        let file = match &loaded {
            LoadedInput::Parsed(file) => Some(file),
            LoadedInput::BuiltIn(_) => None,
        };
        if self.json {
            let text = |text: &Text| String::from_utf8_lossy(text.as_bytes()).into_owned();
            let extra = json!({
                "format": file.map(|file| file.format),
                "gzipped": file.is_some_and(|file| file.gzipped),
                "reduced_from": file.and_then(|file| file.reduced_from.as_ref()),
                "name": notes.name.as_ref().map(text),
                "author": notes.author.as_ref().map(text),
                "comments": notes.comments.iter().map(text).collect::<Vec<_>>(),
            });
            out.write_json(&PatternSummary::from_pattern(pattern).to_json(extra))?;
            return Ok(ExitStatus::Success);
        }
        for (label, text) in [("Name", &notes.name), ("Author", &notes.author)] {
            text.iter()
                .try_for_each(|text| out.write_field(label, text))?;
        }
        if let Some(file) = file {
            let gzipped = if file.gzipped { ", gzipped" } else { "" };
            out.write_field("Format", format_args!("{}{gzipped}", file.format))?;
            if let Some(rule) = &file.reduced_from {
                out.write_field(
                    "Reduced",
                    format_args!("from {} to two states", escape_controls(rule)),
                )?;
            }
        }
        PatternSummary::from_pattern(pattern).write_fields(out)?;
        if !notes.comments.is_empty() {
            writeln!(out)?;
        }
        for comment in &notes.comments {
            writeln!(out, "{comment}")?;
        }
        write_preview(out, pattern)?;
        Ok(ExitStatus::Success)
    }
}
