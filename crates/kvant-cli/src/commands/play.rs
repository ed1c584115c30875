//! `kvant play`

use crate::exit_status::{ExitStatus, usage_error};
use crate::input::PatternArgs;
use crate::output::Output;
use crate::player::{self, Player};
use crate::resource_args::{MemoryArgs, ThreadArgs};
use crate::save::{Destination, is_standard_stream};
use anyhow::{Result, ensure};
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// Watch a pattern in the terminal
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Keys:
  space      pause or resume         arrows, hjkl  pan
  n or .     step                    i, o          zoom in, out
  b or ,     step back               f             fit, and keep fitting
  +, -       faster, slower          s             save
  r          back to the start       a             fit escaping spaceships too
  q, Esc     quit

Examples:
  kvant play acorn
  kvant play r-pentomino --rule HighLife --paused -o seen.rle")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    /// Start paused
    #[arg(long)]
    paused: bool,

    /// Where the s key saves [default: a new file, kvant-1.rle and so on]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    threads: ThreadArgs,

    #[command(flatten)]
    memory: MemoryArgs,
}

impl Args {
    pub(crate) fn run(self, _: &mut Output) -> Result<ExitStatus> {
        ensure!(
            io::stdout().is_terminal(),
            "play needs a terminal; `kvant render` draws to a file"
        );
        if self.output.as_deref().is_some_and(is_standard_stream) {
            return Err(usage_error(
                "the view takes standard output, so -o needs a file",
            ));
        }
        let destination = (self.output.as_deref())
            .map(|path| Destination::new(path, None, self.memory.cap()))
            .transpose()?;
        let pattern = self.input.load(self.memory.cap())?;
        if let Some(destination) = destination {
            destination.check_rule(pattern.rule())?;
        }
        self.threads.start()?;
        let options = self.memory.options();
        player::run_viewer(Player::new(pattern, options, self.paused, self.output)?)
    }
}
