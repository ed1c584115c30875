//! The puzzles, which have no peer.

use crate::puzzles::PuzzleJob;
use crate::run::{Setup, Task};
use crate::table::{Metric, Row, Table};

pub(super) fn tables() -> Vec<Table> {
    let rows = [
        (
            "Clock: shortest solutions of 1,000 random states",
            PuzzleJob::SolveClocks(1000),
            0.1,
        ),
        (
            "Hanoi: the first 1,000,000 moves of 64 disks",
            PuzzleJob::ListHanoiMoves(1_000_000),
            0.01,
        ),
    ];
    let rows = rows.map(|(name, job, seconds)| {
        Row::with_limit(name, Task::Puzzle(job).by(Setup::UNIVERSE), seconds)
    });
    vec![Table::new("puzzles", Metric::Time, rows)]
}
