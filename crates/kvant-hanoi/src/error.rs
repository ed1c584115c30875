//! Invalid puzzles, states and moves.

use crate::{MAX_DISKS, MAX_PEGS};

/// What is wrong with a puzzle, a state, or the text of a state or move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Fewer than three pegs.
    #[error("too few pegs: {0}, where at least 3 are needed")]
    TooFewPegs(usize),
    /// More than [`MAX_PEGS`].
    #[error("too many pegs: {0}, where the limit is {MAX_PEGS}")]
    TooManyPegs(usize),
    /// More than [`MAX_DISKS`].
    #[error("too many disks: {0}, where the limit is {MAX_DISKS}")]
    TooManyDisks(usize),
    /// Text that is not a disk's number.
    #[error("{0:?} is not a disk: disks are numbered from 1, and a state looks like 3,2/1/")]
    BadDisk(String),
    /// Text that is not a move.
    #[error("{0:?} is not a move: write disk:from>to, as in 1:1>3")]
    BadMove(String),
    /// A disk that a state lists twice.
    #[error("disk {0} is repeated")]
    RepeatedDisk(u32),
    /// A disk that a state omits.
    #[error("disk {0} is missing")]
    MissingDisk(u32),
    /// A disk that the puzzle does not have.
    #[error("there is no disk {disk} in a puzzle of {disks} disks")]
    NoSuchDisk {
        /// The disk named.
        disk: u32,
        /// How many there are.
        disks: u32,
    },
    /// A state with another number of pegs than the puzzle.
    #[error("the state has {found} pegs, but the puzzle has {expected}")]
    PegCount {
        /// The state's pegs.
        found: u8,
        /// The puzzle's pegs.
        expected: u8,
    },
    /// A goal in which this disk lies on a smaller one.
    #[error("the goal must be sorted, but disk {0} lies on a smaller disk")]
    UnsortedGoal(u32),
    /// A ban on more than three pegs, where no peg is the middle one.
    #[error("a disk can be banned from the middle peg only when there are 3 pegs")]
    BanNeedsThreePegs,
    /// A start or goal that has this disk on the peg that it is banned from.
    #[error("disk {0} is banned from peg 2, so it cannot start or end there")]
    BannedDiskOnMiddle(u32),
    /// A classic method, asked for another task.
    #[error("this method only moves a sorted tower from peg 1 to peg 3 of three, with no ban")]
    NotClassic,
    /// Pinaev's method, asked for another task.
    #[error("Pinaev's method needs three pegs, no ban, and every disk on peg 1 at the start")]
    NotPinaev,
    /// A search with too many states.
    #[error("the puzzle has too many states to search")]
    TooLargeToSearch,
}

/// Why a move breaks the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Illegal {
    /// The move names this peg, which does not exist.
    #[error("there is no peg {0}")]
    NoSuchPeg(u8),
    /// The move ends where it starts.
    #[error("its source and destination are the same peg")]
    SamePeg,
    /// The disk is not on top of the peg that it is to leave.
    #[error("that disk is not on top of peg {0}")]
    NotOnTop(u8),
    /// The disk would land on this smaller one.
    #[error("it lands on the smaller disk {0}")]
    OnSmaller(u32),
    /// The banned disk would land on the middle peg.
    #[error("that disk is banned from peg 2")]
    Banned,
}
