//! `kvant hanoi at`

use super::draw::write_state;
use crate::exit_status::ExitStatus;
use crate::output::Output;
use anyhow::{Context, Result};
use kvant::Count;
use kvant::hanoi::Tower;
use serde_json::json;

/// Show one move of the classic solution and the state after it, without the moves before it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant hanoi at 5 --disks 3
  kvant hanoi at 2^63 --disks 64")]
pub(super) struct Args {
    /// The move's number; 0 shows the start
    number: Count,

    /// How many disks there are
    #[arg(long, value_name = "K")]
    disks: u32,
}

impl Args {
    pub(super) fn run(self, out: &mut Output, json: bool) -> Result<ExitStatus> {
        let Self { number, disks } = self;
        let tower = Tower::new(disks)?;
        let state = tower.state_after(number.clone());
        let state = state.with_context(|| {
            format!("there is no move {number}: the solution ends at move 2^{disks} - 1")
        })?;
        let step = tower.move_at(number).map(|step| step.to_string());
        if json {
            out.write_json(&json!({ "move": step, "state": state.to_string() }))?;
        } else {
            out.write_field("Move", step.as_deref().unwrap_or("none"))?;
            write_state(out, &state)?;
        }
        Ok(ExitStatus::Success)
    }
}
