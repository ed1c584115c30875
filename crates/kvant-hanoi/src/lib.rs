//! The Towers of Hanoi, and the variants from the magazine *Kvant*.
//!
//! Disks are numbered from 1, the smallest, and pegs from 1. [`Tower`] is the classic task with
//! its three algorithms. [`Hanoi`] is the general one: any start, sorted or not, any sorted goal,
//! more pegs, or a disk that is banned from the middle peg. Solutions are lazy, and their lengths
//! exact.
//!
//! ```
//! use kvant_hanoi::{Hanoi, Puzzle};
//!
//! let hanoi = Hanoi::new(4, 3)?;
//! let start = "2,4,1,3//".parse()?; // unsorted, bottom to top, all on peg 1
//! let solution = hanoi.solve(&start)?;
//! assert_eq!(solution.length(), 8u32.into());
//! assert!(solution.is_optimal());
//! assert!(hanoi.is_solved(&hanoi.replay(&start, solution)?));
//!
//! let four_pegs = Hanoi::new(64, 4)?;
//! assert_eq!(four_pegs.solve(&four_pegs.start())?.length(), 18_433u32.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod route;
mod rules;
mod solve;
mod state;
mod subtower_move;
mod tower;
mod unsorted;

pub use error::{Error, Illegal};
pub use kvant_puzzle::Puzzle;
pub use num_bigint::BigUint;
pub use rules::Hanoi;
pub use solve::{Method, Solution};
pub use state::{Move, State};
pub use tower::Tower;

/// The maximum number of disks that a puzzle may have.
pub const MAX_DISKS: u32 = 1_000_000;

/// The maximum number of pegs that a puzzle may have.
pub const MAX_PEGS: u8 = 64;

/// The peg that a banned disk may not touch.
const MIDDLE_PEG: u8 = 2;

/// The first peg that is neither `a` nor `b`.
fn find_third_peg(a: u8, b: u8) -> u8 {
    (1..3).find(|&peg| peg != a && peg != b).unwrap_or(3)
}
