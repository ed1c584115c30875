//! `kvant hanoi solve`

use super::draw::{check_drawable, draw_pegs};
use super::task::TaskArgs;
use crate::exit_status::ExitStatus;
use crate::output::{Output, format_grouped};
use anyhow::Result;
use kvant::hanoi::{self, Hanoi, Move, Puzzle, Solution, State};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::io::Write;

/// Print a solution, one move a line; a shortest one wherever that is possible
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant hanoi solve --disks 3 --draw
  kvant hanoi solve --disks 64 --method idle-peg | head
  kvant hanoi solve --from 2,4,1/3/ --to /4,3,2,1/ --count")]
pub(super) struct Args {
    #[command(flatten)]
    task: TaskArgs,

    /// How to find the solution
    #[arg(long, default_value = "auto")]
    method: HanoiMethodArg,

    /// Give the number of moves and omit the moves
    #[arg(long)]
    count: bool,

    /// Draw the pegs at the start and after each move
    #[arg(long, conflicts_with_all = ["count", "json"])]
    draw: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum HanoiMethodArg {
    /// A shortest solution where one can be had quickly, and otherwise `construct`
    Auto,
    /// The classic recursion
    Recursive,
    /// Disk 1 steps around the pegs on every other move
    Alternating,
    /// Fedorov's rule: the untouched peg steps around the pegs
    IdlePeg,
    /// A construction for any task of any size; Frame-Stewart on more than three pegs
    Construct,
    /// Pinaev's construction, for disks in any order on peg 1
    Pinaev,
    /// Breadth-first search, for small puzzles
    Search,
}

impl From<HanoiMethodArg> for hanoi::Method {
    fn from(method: HanoiMethodArg) -> Self {
        match method {
            HanoiMethodArg::Auto => Self::Auto,
            HanoiMethodArg::Recursive => Self::Recursive,
            HanoiMethodArg::Alternating => Self::Alternating,
            HanoiMethodArg::IdlePeg => Self::IdlePeg,
            HanoiMethodArg::Construct => Self::Construct,
            HanoiMethodArg::Pinaev => Self::Pinaev,
            HanoiMethodArg::Search => Self::Search,
        }
    }
}

impl Args {
    pub(super) fn run(self, out: &mut Output, json: bool) -> Result<ExitStatus> {
        let (hanoi, start) = self.task.build()?;
        if self.draw {
            check_drawable(start.disk_count())?;
        }
        let shows_idle_peg = matches!(self.method, HanoiMethodArg::IdlePeg);
        let solution = hanoi.solve_with(&start, self.method.into())?;
        if json {
            let count = self.count;
            out.write_stream(|out| {
                Ok(out.write_json(&SolutionJson {
                    solution,
                    count,
                    shows_idle_peg,
                })?)
            })?;
            return Ok(ExitStatus::Success);
        }
        let length = format_grouped(solution.length());
        let optimal = if solution.is_optimal() {
            "yes"
        } else {
            "not proved"
        };
        if self.count {
            out.write_field("Length", length)?;
            out.write_field("Optimal", optimal)?;
        } else {
            // Everything but the moves is a comment, so that `check` can read the output.
            writeln!(out, "# length {length}; optimal: {optimal}")?;
            out.write_stream(|out| {
                write_moves(
                    out,
                    &hanoi,
                    solution,
                    self.draw.then_some(start),
                    shows_idle_peg,
                )
            })?;
        }
        Ok(ExitStatus::Success)
    }
}

fn write_moves(
    out: &mut Output,
    hanoi: &Hanoi,
    solution: Solution,
    mut drawn: Option<State>,
    shows_idle_peg: bool,
) -> Result<()> {
    if let Some(state) = &drawn {
        draw_pegs(out, "# ", state)?;
    }
    for step in solution {
        match shows_idle_peg {
            true => writeln!(out, "{step} # idle peg {}", step.idle_peg())?,
            false => writeln!(out, "{step}")?,
        }
        if let Some(state) = &mut drawn {
            hanoi.apply(state, step)?;
            draw_pegs(out, "# ", state)?;
        }
    }
    Ok(())
}

/// The JSON of `solve`, whose moves are written as they are made.
struct SolutionJson {
    solution: Solution,
    count: bool,
    shows_idle_peg: bool,
}

impl Serialize for SolutionJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("length", &self.solution.length().to_string())?;
        object.serialize_entry("optimal", &self.solution.is_optimal())?;
        if !self.count {
            object.serialize_entry(
                "moves",
                &MappedMoves(&self.solution, |step| step.to_string()),
            )?;
            if self.shows_idle_peg {
                object
                    .serialize_entry("idle_pegs", &MappedMoves(&self.solution, Move::idle_peg))?;
            }
        }
        object.end()
    }
}

/// An array with one element for each move.
struct MappedMoves<'a, T>(&'a Solution, fn(Move) -> T);

impl<T: Serialize> Serialize for MappedMoves<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.moves().map(self.1))
    }
}
