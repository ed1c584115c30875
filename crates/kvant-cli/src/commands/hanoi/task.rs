//! The arguments that describe a puzzle and its start.

use anyhow::{Context, Result, bail};
use kvant::hanoi::{self, Hanoi, State};

#[derive(Debug, clap::Args)]
pub(super) struct TaskArgs {
    /// How many disks there are
    #[arg(long, value_name = "K", required_unless_present_any = ["from", "to"])]
    disks: Option<u32>,
    /// How many pegs there are [default: 3, or as many as the states have]
    #[arg(long, value_name = "P")]
    pegs: Option<u8>,
    /// A disk that may never be on the middle peg
    #[arg(long, value_name = "DISK")]
    ban: Option<u32>,
    /// The start, sorted or not, such as 3,1/2/ [default: the tower on peg 1]
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    from: Option<String>,
    /// The goal [default: the tower on the last peg]
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    to: Option<String>,
}

impl TaskArgs {
    /// The puzzle and its start.
    pub(super) fn build(self) -> Result<(Hanoi, State)> {
        let parse = |text: Option<String>| match text.map(|text| text.parse()).transpose() {
            Err(error @ hanoi::Error::TooFewPegs(_)) => {
                bail!("{error}; list the empty ones too, as in 3,1,2//")
            }
            state => Ok::<Option<State>, _>(state?),
        };
        let from = parse(self.from).context("--from")?;
        let to = parse(self.to).context("--to")?;
        let given = from.as_ref().or(to.as_ref());
        let disks = self.disks.or(given.map(State::disk_count));
        let pegs = self.pegs.or(given.map(State::peg_count));
        let mut hanoi = Hanoi::new(disks.unwrap_or(0), pegs.unwrap_or(3))?;
        if let Some(goal) = to {
            hanoi.check(&goal).context("--to")?;
            hanoi = Hanoi::with_goal(goal)?;
        }
        if let Some(disk) = self.ban {
            hanoi = hanoi.ban(disk).context("--ban")?;
        }
        let start = from.unwrap_or_else(|| hanoi.start());
        hanoi.check(&start).context("--from")?;
        Ok((hanoi, start))
    }
}
