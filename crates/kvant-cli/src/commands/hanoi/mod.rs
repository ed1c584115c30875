//! `kvant hanoi`

mod at;
mod check;
mod draw;
mod scramble;
mod solve;
mod task;

use crate::exit_status::ExitStatus;
use crate::output::Output;
use anyhow::Result;

/// Solve the Towers of Hanoi and its variants
#[derive(Debug, clap::Args)]
#[command(after_help = "\
A move is disk:from>to. A state lists each peg from bottom to top, with / between pegs.

Examples:
  kvant hanoi solve --disks 3 --draw
  kvant hanoi solve --disks 64 --pegs 4 --count
  kvant hanoi solve --from 2,4,1/3/ --to /4,3,2,1/
  kvant hanoi solve --disks 5 --ban 2 | kvant hanoi check --disks 5 --ban 2
  kvant hanoi scramble --disks 5 --draw
  kvant hanoi at 2^63 --disks 64")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: HanoiAction,

    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum HanoiAction {
    Solve(solve::Args),
    Check(check::Args),
    At(at::Args),
    Scramble(scramble::Args),
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        match self.action {
            HanoiAction::Solve(args) => args.run(out, self.json),
            HanoiAction::Check(args) => args.run(out, self.json),
            HanoiAction::Scramble(args) => args.run(out, self.json),
            HanoiAction::At(args) => args.run(out, self.json),
        }
    }
}
