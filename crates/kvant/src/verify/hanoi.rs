//! Answers to questions about the Towers of Hanoi.

use super::{Question, Result, count_verified_moves, format_series, join_with_spaces};
use crate::hanoi::{self, Method, Puzzle, State, Tower};
use std::fmt;

/// A series runs from one disk up to the number given.
#[derive(Clone, Copy, Debug)]
pub(super) enum Hanoi {
    /// The classic solution for this many disks.
    Moves(u32),
    /// The disks of the first this many moves of a tall tower.
    Ruler(usize),
    /// Whether the three algorithms give the same moves for each tower up to this one.
    AlgorithmsAgree(u32),
    /// The length of the solution for this many disks and pegs.
    Length { disks: u32, pegs: u8 },
    /// The series of those lengths, by a method whose moves are replayed.
    Lengths {
        disks: u32,
        pegs: u8,
        method: Method,
    },
    /// The lengths when each disk in turn is banned from the middle peg.
    Banned { disks: u32, method: Method },
    /// The shortest path from one state to another.
    Path(&'static str, &'static str),
    /// The series of sums of the distances between all ordered pairs of sorted states.
    DistanceSums(u32),
    /// The series of the worst and the total lengths over all orders of the disks on peg 1.
    Unsorted { disks: u32, method: Method },
}

fn describe_method(method: Method) -> &'static str {
    match method {
        Method::Search => "by search",
        Method::Pinaev => "by Pinaev's method",
        _ => "by construction",
    }
}

impl fmt::Display for Hanoi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Moves(disks) => write!(f, "the solution for {disks} disks"),
            Self::Ruler(moves) => write!(f, "the disks of the first {moves} moves"),
            Self::AlgorithmsAgree(disks) => write!(f, "three algorithms agree up to {disks} disks"),
            Self::Length { disks, pegs } => write!(f, "moves for {disks} disks on {pegs} pegs"),
            Self::Lengths {
                disks,
                pegs,
                method,
            } => {
                write!(
                    f,
                    "moves for 1 to {disks} disks on {pegs} pegs, {}",
                    describe_method(method)
                )
            }
            Self::Banned { disks, method } => {
                write!(
                    f,
                    "moves with each of {disks} disks banned from peg 2, {}",
                    describe_method(method)
                )
            }
            Self::Path(from, to) => write!(f, "the shortest path from {from} to {to}"),
            Self::DistanceSums(disks) => write!(f, "sums of all distances, 1 to {disks} disks"),
            Self::Unsorted { disks, method } => {
                write!(
                    f,
                    "worst/total moves for 1 to {disks} unsorted disks, {}",
                    describe_method(method)
                )
            }
        }
    }
}

impl Question for Hanoi {
    fn compute_answer(&self) -> Result<String> {
        Ok(match *self {
            Self::Moves(disks) => join_with_spaces(Tower::new(disks)?.recursive()),
            Self::Ruler(moves) => {
                let moves = Tower::new(64)?.idle_peg().take(moves);
                moves.map(|step| step.disk.to_string()).collect()
            }
            Self::AlgorithmsAgree(max_disk_count) => {
                let mut agree = true;
                for tower in (1..=max_disk_count).map(Tower::new) {
                    let tower = tower?;
                    agree &= tower.recursive().eq(tower.alternating())
                        && tower.recursive().eq(tower.idle_peg());
                }
                agree.to_string()
            }
            Self::Length { disks, pegs } => {
                let puzzle = hanoi::Hanoi::new(disks, pegs)?;
                puzzle.solve(&puzzle.start())?.length().to_string()
            }
            Self::Lengths {
                disks,
                pegs,
                method,
            } => format_series(1..=disks, |disks| {
                let puzzle = hanoi::Hanoi::new(disks, pegs)?;
                solution_length(&puzzle, &puzzle.start(), method)
            })?,
            Self::Banned { disks, method } => format_series(1..=disks, |banned| {
                let puzzle = hanoi::Hanoi::new(disks, 3)?.ban(banned)?;
                solution_length(&puzzle, &puzzle.start(), method)
            })?,
            Self::Path(from, to) => {
                join_with_spaces(hanoi::Hanoi::with_goal(to.parse()?)?.solve(&from.parse()?)?)
            }
            Self::DistanceSums(disks) => format_series(1..=disks, sum_distances)?,
            Self::Unsorted { disks, method } => format_series(1..=disks, |disks| {
                let puzzle = hanoi::Hanoi::new(disks, 3)?;
                let (mut worst, mut total) = (0, 0);
                for order in list_permutations(disks) {
                    let length =
                        solution_length(&puzzle, &vec![order, vec![], vec![]].try_into()?, method)?;
                    (worst, total) = (length.max(worst), total + length);
                }
                Ok(format!("{worst}/{total}"))
            })?,
        })
    }
}

fn solution_length(puzzle: &hanoi::Hanoi, start: &State, method: Method) -> Result<usize> {
    count_verified_moves(puzzle, start, puzzle.solve_with(start, method)?)
}

fn sum_distances(disks: u32) -> Result<usize> {
    let classic = hanoi::Hanoi::new(disks, 3)?;
    let states = classic.explore(&classic.start(), usize::MAX);
    let states: Vec<State> = states.map(|found| Ok(found?.0)).collect::<Result<_>>()?;
    let mut sum = 0;
    for goal in &states {
        let puzzle = hanoi::Hanoi::with_goal(goal.clone())?;
        for start in &states {
            sum += solution_length(&puzzle, start, Method::Construct)?;
        }
    }
    Ok(sum)
}

/// Every permutation of the disks.
fn list_permutations(disks: u32) -> Vec<Vec<u32>> {
    (1..=disks).fold(vec![Vec::new()], |orders, disk| {
        let with_disk = |order: Vec<u32>| {
            (0..=order.len()).map(move |index| [&order[..index], &[disk], &order[index..]].concat())
        };
        orders.into_iter().flat_map(with_disk).collect()
    })
}
