//! `kvant clock`

use crate::exit_status::ExitStatus;
use crate::output::Output;
use crate::report::Replay;
use crate::value_parsers::resolve_seed;
use anyhow::{Context, Result};
use kvant::clock::{self, Clock, Face, MoveSet, Puzzle, Sequence, State};
use serde_json::json;
use std::io::{self, Write};

/// Solve and scramble Rubik's Clock
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Moves are in WCA notation. UL+DR and UR+DL are the diagonals, and ~UL is every pin but UL.
The Kvant article's classes are read too: A, B(UL), C(U), D(UL) and E(UL), as in B(UL)3+.

Examples:
  kvant clock solve --scramble \"UR2- DR3+ DL2- UL4- U0+ R5+ D4- L5+ ALL1- y2 U5+ R0+ D3- L1- ALL6+\"
  kvant clock solve --state \"7 4 7 1 7 5 2 3 2 2 7 11 11 3\" --method 14 --draw --notation classes
  kvant clock check --scramble \"UR2- y2 ALL1+\" \"ALL1- y2 UR2+\"
  kvant clock scramble --draw")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: ClockAction,

    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum ClockAction {
    /// Print a solution, by default a shortest one
    Solve {
        #[command(flatten)]
        start: StartArgs,
        /// How to find the solution
        #[arg(long, default_value = "optimal")]
        method: ClockMethodArg,
        /// Solve modulo 12 with these kinds of move alone, such as "f:UR f:ALL b:~DL", or classes, such as "A C back:B"
        #[arg(long, value_name = "KINDS", conflicts_with = "method")]
        using: Option<String>,
        /// How to write the solution
        #[arg(long, default_value = "wca")]
        notation: NotationArg,
        /// Draw the puzzle after each move
        #[arg(long, conflicts_with = "json")]
        draw: bool,
    },
    /// Replay a solution
    Check {
        #[command(flatten)]
        start: StartArgs,
        /// The moves, such as "UR2+ y2 ALL1-"
        #[arg(required = true)]
        solution: Vec<String>,
    },
    /// Print the WCA scramble of a uniformly random state
    Scramble {
        /// The same seed gives the same scramble [default: random]
        #[arg(long, value_name = "S")]
        seed: Option<u64>,
        /// Draw the scrambled puzzle as well
        #[arg(long, conflicts_with = "json")]
        draw: bool,
    },
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
struct StartArgs {
    /// The moves that scrambled the puzzle; keep holding it as they leave it
    #[arg(long, value_name = "TEXT")]
    scramble: Option<String>,
    /// 14 dials from 0 (twelve o'clock) to 11: the front row by row, then the back's top, left,
    /// centre, right and bottom. Or 18: both faces row by row
    #[arg(long, value_name = "DIALS", allow_hyphen_values = true)]
    state: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum ClockMethodArg {
    /// The fewest moves: at most 12
    Optimal,
    /// Line each dial up with its centre: at most 14 moves
    #[value(name = "14")]
    Fourteen,
    /// Turn each dial to twelve: at most 26 moves
    #[value(name = "26")]
    TwentySix,
    /// Use only the 14 kinds of move in a WCA scramble
    Wca,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum NotationArg {
    /// The pins that are up, as in UR3+
    Wca,
    /// The Kvant article's classes A to E with their orientation, as in E(UR)3+
    Classes,
}

impl StartArgs {
    fn parse_state(self) -> Result<State> {
        if let Some(dials) = self.state {
            return dials.parse().context("--state");
        }
        let scramble = self.scramble.unwrap_or_default().parse::<Sequence>();
        Ok(scramble.context("--scramble")?.apply(State::SOLVED))
    }
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        match self.action {
            ClockAction::Solve {
                start,
                method,
                using,
                notation,
                draw,
            } => {
                let state = start.parse_state()?;
                let moves = match (using, method) {
                    (Some(kinds), _) => {
                        kinds.parse::<MoveSet>().context("--using")?.solve(&state)?
                    }
                    (None, ClockMethodArg::Optimal) => Clock.solve(&state),
                    (None, ClockMethodArg::Fourteen) => clock::Method::Fourteen.solve(&state),
                    (None, ClockMethodArg::TwentySix) => clock::Method::TwentySix.solve(&state),
                    (None, ClockMethodArg::Wca) => MoveSet::wca().solve(&state)?,
                };
                let notation = match notation {
                    NotationArg::Wca => clock::Notation::Wca,
                    NotationArg::Classes => clock::Notation::Classes,
                };
                let solution = Sequence::from(moves);
                if !self.json {
                    draw_faces(out, &state)?;
                }
                if draw {
                    draw_moves(out, state, &solution, notation)?;
                }
                write_solution(out, &state, &solution, notation, self.json)?;
            }
            ClockAction::Check { start, solution } => {
                let solution: Sequence = solution.join(" ").parse().context("the solution")?;
                let state = solution.apply(start.parse_state()?);
                let (solved, length) = (Clock.is_solved(&state), solution.length() as u64);
                return Ok(Replay {
                    solved,
                    length,
                    state,
                }
                .write_report(out, self.json, draw_faces)?);
            }
            ClockAction::Scramble { seed, draw } => {
                let state = State::random(resolve_seed(seed));
                let scramble = Sequence::wca(&state).to_string();
                if self.json {
                    out.write_json(&json!({ "scramble": scramble, "state": state.to_string() }))?;
                } else {
                    writeln!(out, "{scramble}")?;
                    if draw {
                        draw_faces(out, &state)?;
                    }
                }
            }
        }
        Ok(ExitStatus::Success)
    }
}

/// Draws the state after each move. The faces keep their sides, whichever the move turns.
fn draw_moves(
    out: &mut Output,
    mut state: State,
    solution: &Sequence,
    notation: clock::Notation,
) -> io::Result<()> {
    for (&step, number) in solution.moves.iter().zip(1..) {
        let face = if step.kind.face == Face::Front {
            "front"
        } else {
            "back"
        };
        let (turn, class) = (notation.format_turn(step), step.kind.pins.class());
        writeln!(out, "{number}. {turn} on the {face} (class {class})")?;
        state = state.after(step);
        draw_faces(out, &state)?;
    }
    Ok(())
}

fn write_solution(
    out: &mut Output,
    state: &State,
    solution: &Sequence,
    notation: clock::Notation,
    json: bool,
) -> io::Result<()> {
    let (length, shortest) = (solution.length(), Clock.solve(state).len());
    if json {
        return out.write_json(&json!({
            "length": length.to_string(),
            "optimal": length == shortest,
            "moves": Vec::from_iter(solution.moves.iter().map(ToString::to_string)),
            "solution": solution.format(notation),
            "state": state.to_string(),
        }));
    }
    out.write_field("Length", length)?;
    match length == shortest {
        true => out.write_field("Optimal", "yes")?,
        false => out.write_field("Optimal", format_args!("no; the shortest has {shortest}"))?,
    }
    out.write_field("Solution", solution.format(notation))
}

/// Draws both faces, each dial as its hour and roughly where its hand points.
fn draw_faces(out: &mut Output, state: &State) -> io::Result<()> {
    const HANDS: [char; 12] = ['↑', '↗', '↗', '→', '↘', '↘', '↓', '↙', '↙', '←', '↖', '↖'];
    writeln!(out, "╭──── front ────╮ ╭──── back ─────╮")?;
    for row in [0..3, 3..6, 6..9] {
        let [front, back] = Face::BOTH.map(|face| {
            let dial = |&hours: &u8| format!("{hours:>2}{} ", HANDS[usize::from(hours)]);
            Vec::from_iter(state.face(face)[row.clone()].iter().map(dial)).join(" ")
        });
        writeln!(out, "│ {front}│ │ {back}│")?;
    }
    writeln!(out, "╰───────────────╯ ╰───────────────╯")
}
