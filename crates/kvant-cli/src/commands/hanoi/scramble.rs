//! `kvant hanoi scramble`

use super::draw::{check_drawable, draw_pegs};
use crate::exit_status::ExitStatus;
use crate::output::Output;
use crate::value_parsers::resolve_seed;
use anyhow::{Context, Result};
use kvant::hanoi::Hanoi;
use serde_json::json;
use std::io::Write;

/// Print a uniformly random state, for `solve --from`
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant hanoi scramble --disks 5 --draw
  kvant hanoi solve --from \"$(kvant hanoi scramble --disks 6 --unsorted --seed 1)\"")]
pub(super) struct Args {
    /// How many disks there are
    #[arg(long, value_name = "K")]
    disks: u32,

    /// How many pegs there are
    #[arg(long, value_name = "P", default_value_t = 3)]
    pegs: u8,

    /// A disk that may never be on the middle peg
    #[arg(long, value_name = "DISK")]
    ban: Option<u32>,

    /// Allow disks to lie on smaller ones, as in Pinaev's puzzle
    #[arg(long)]
    unsorted: bool,

    /// The same seed gives the same state [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// Draw the pegs as well
    #[arg(long, conflicts_with = "json")]
    draw: bool,
}

impl Args {
    pub(super) fn run(self, out: &mut Output, json: bool) -> Result<ExitStatus> {
        let hanoi = Hanoi::new(self.disks, self.pegs)?;
        let hanoi = self
            .ban
            .into_iter()
            .try_fold(hanoi, Hanoi::ban)
            .context("--ban")?;
        if self.draw {
            check_drawable(self.disks)?;
        }
        let state = match self.unsorted {
            true => hanoi.random_unsorted_state(resolve_seed(self.seed)),
            false => hanoi.random_state(resolve_seed(self.seed)),
        };
        if json {
            out.write_json(&json!({ "state": state.to_string() }))?;
        } else {
            writeln!(out, "{state}")?;
        }
        if self.draw {
            draw_pegs(out, "", &state)?;
        }
        Ok(ExitStatus::Success)
    }
}
