//! The timed work on the puzzles.

use crate::measurement::{Measurement, timed};
use anyhow::Result;
use kvant::clock::{Clock, Puzzle, State};
use kvant::hanoi::Tower;
use std::hint::black_box;

/// Each job's result is its number of moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PuzzleJob {
    /// Solves this many random states optimally.
    SolveClocks(u64),
    /// Lists this many moves of a tower of 64 disks.
    ListHanoiMoves(usize),
}

pub(crate) fn measure(job: PuzzleJob) -> Result<Measurement> {
    Measurement::take(|| {
        timed(|| {
            let move_count = match job {
                PuzzleJob::SolveClocks(count) => (0..count)
                    .map(|seed| Clock.solve(&State::random(seed)).len())
                    .sum(),
                PuzzleJob::ListHanoiMoves(count) => Tower::new(64)?
                    .recursive()
                    .take(count)
                    .map(black_box)
                    .count(),
            };
            Ok(move_count as u64)
        })
    })
}
