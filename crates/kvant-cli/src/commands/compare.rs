//! `kvant compare`

use crate::exit_status::{ExitStatus, usage_error};
use crate::input::ReadArgs;
use crate::output::Output;
use crate::resource_args::ResourceArgs;
use crate::save::is_standard_stream;
use anyhow::Result;
use serde_json::json;
use std::path::PathBuf;

/// Say whether two patterns have the same cells, and how far apart
///
/// The generation and the comments are ignored. The exit status is 0 whatever the answer.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant compare gun.rle gun.mc
  kvant run glider -g 400 -o - | kvant compare glider - --json")]
pub(crate) struct Args {
    /// The first pattern: a file, - for standard input, a built-in name, an apgcode or RLE text
    #[arg(value_name = "A")]
    first: PathBuf,

    /// The second pattern
    #[arg(value_name = "B")]
    second: PathBuf,

    #[command(flatten)]
    reading: ReadArgs,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    resources: ResourceArgs,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        if is_standard_stream(&self.first) && is_standard_stream(&self.second) {
            return Err(usage_error("A and B cannot both be standard input"));
        }
        self.resources.start()?;
        let first = self
            .reading
            .load(&self.first, self.resources.memory_cap())?;
        let second = self
            .reading
            .load(&self.second, self.resources.memory_cap())?;
        self.resources.check_operand_memory(&first, &second)?;
        let translation = first.translation_to(&second);
        let is_equal = translation
            .as_ref()
            .is_some_and(|(dx, dy)| *dx == 0 && *dy == 0);
        if self.json {
            let (dx, dy) = translation.unzip();
            out.write_json(&json!({
                "equal": is_equal,
                "equal_up_to_translation": dx.is_some(),
                "dx": dx,
                "dy": dy,
                "same_rule": first.rule() == second.rule(),
            }))?;
            return Ok(ExitStatus::Success);
        }
        let verdict = match translation {
            _ if is_equal => "equal".to_owned(),
            Some((dx, dy)) => format!("equal up to translation: B is A moved by ({dx}, {dy})"),
            None if first.same_up_to_symmetry(&second) => {
                "equal up to rotation or reflection".into()
            }
            None => format!(
                "different: the population of A is {}, and that of B is {}",
                first.population(),
                second.population()
            ),
        };
        out.write_field("Cells", verdict)?;
        if first.rule() != second.rule() {
            out.write_field(
                "Rule",
                format_args!("different: {} and {}", first.rule(), second.rule()),
            )?;
        }
        Ok(ExitStatus::Success)
    }
}
