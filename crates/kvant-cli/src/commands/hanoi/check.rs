//! `kvant hanoi check`

use super::draw::write_state;
use super::task::TaskArgs;
use crate::exit_status::ExitStatus;
use crate::input::open_text;
use crate::output::Output;
use crate::report::Replay;
use anyhow::{Context, Result};
use kvant::hanoi::{Move, Puzzle};
use kvant::puzzle::IllegalMove;
use std::io::BufRead;
use std::path::PathBuf;

/// Replay a solution, and name its first illegal move
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant hanoi check --disks 4 moves.txt
  echo '1:1>2 2:1>3 1:2>3' | kvant hanoi check --disks 2")]
pub(super) struct Args {
    #[command(flatten)]
    task: TaskArgs,

    /// A file of moves such as 1:1>3, or - for standard input; # starts a comment
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Args {
    pub(super) fn run(self, out: &mut Output, json: bool) -> Result<ExitStatus> {
        let (hanoi, mut state) = self.task.build()?;
        let read_context = || format!("cannot read {}", self.file.display());
        let mut length = 0;
        for (number, line) in (1u64..).zip(open_text(&self.file)?.lines()) {
            let (line, line_context) = (line.with_context(read_context)?, || {
                format!("line {number}")
            });
            let moves = line.split('#').next().unwrap_or_default().split(',');
            for word in moves.flat_map(str::split_whitespace) {
                let step: Move = word.parse().with_context(line_context)?;
                length += 1;
                let illegal = |reason| IllegalMove {
                    number: length,
                    step,
                    reason,
                };
                let applied = hanoi.apply(&mut state, step);
                applied.map_err(illegal).with_context(line_context)?;
            }
        }
        let solved = hanoi.is_solved(&state);
        Ok(Replay {
            solved,
            length,
            state,
        }
        .write_report(out, json, write_state)?)
    }
}
