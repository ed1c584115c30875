//! `kvant completions`

use crate::Cli;
use crate::exit_status::ExitStatus;
use crate::output::Output;
use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use std::io::Write;

/// Print a script that completes kvant's arguments in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  source <(kvant completions bash)
  kvant completions fish > ~/.config/fish/completions/kvant.fish")]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        // The generator panics if a write fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "kvant", &mut script);
        out.write_all(&script)?;
        Ok(ExitStatus::Success)
    }
}
