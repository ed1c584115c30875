//! One small trait for single-player puzzles.
//!
//! A [`Puzzle`] is a set of rules. It names its states and moves and supplies four methods, and
//! in return gets [replay](Puzzle::replay), [scrambling](Puzzle::scramble) and
//! [search](Puzzle::search): breadth-first, or A* if it has a [heuristic](Puzzle::heuristic).
//!
//! ```
//! use kvant_puzzle::{Puzzle, SearchError};
//!
//! /// Get down to 1 by dividing by 2 or 3, or by subtracting 1.
//! struct Countdown;
//!
//! impl Puzzle for Countdown {
//!     type State = u32;
//!     type Move = u32; // the next number
//!     type Illegal = &'static str;
//!     type Solution = Result<Vec<u32>, SearchError>;
//!
//!     fn moves(&self, &n: &u32) -> impl Iterator<Item = u32> {
//!         (1..n).filter(move |&m| m + 1 == n || m * 2 == n || m * 3 == n)
//!     }
//!     fn apply(&self, n: &mut u32, next: u32) -> Result<(), &'static str> {
//!         let legal = self.moves(n).find(|&m| m == next);
//!         *n = legal.ok_or("it is out of reach")?;
//!         Ok(())
//!     }
//!     fn is_solved(&self, &n: &u32) -> bool {
//!         n == 1
//!     }
//!     fn solve(&self, n: &u32) -> Self::Solution {
//!         self.search(n, 1000)
//!     }
//! }
//!
//! assert_eq!(Countdown.solve(&10), Ok(vec![9, 3, 1]));
//! let error = Countdown.replay(&10, [5, 2, 1]).unwrap_err();
//! assert_eq!(error.to_string(), "move 2 (2) is illegal: it is out of reach");
//! ```

mod astar;
mod random;
mod search;

use std::hash::Hash;

#[doc(hidden)]
pub use random::SeededRng;
pub use search::{Explore, SearchError};

/// The rules of a puzzle, apart from any one position.
pub trait Puzzle {
    /// A position.
    type State: Clone + Eq + Hash;
    /// One step from a position to the next.
    type Move: Copy;
    /// Why a move cannot be made.
    type Illegal;
    /// What [`solve`](Self::solve) returns: a `Result` where solving can fail.
    type Solution;

    /// The legal moves in `state`, always in the same order.
    fn moves(&self, state: &Self::State) -> impl Iterator<Item = Self::Move>;

    /// Makes a move. An illegal one leaves `state` as it was.
    fn apply(&self, state: &mut Self::State, step: Self::Move) -> Result<(), Self::Illegal>;

    /// Whether `state` is a goal.
    fn is_solved(&self, state: &Self::State) -> bool;

    /// Solves `state` in the best way that the puzzle knows.
    fn solve(&self, state: &Self::State) -> Self::Solution;

    /// A small number for `state`, which lets a breadth-first search store it as one bit.
    ///
    /// Two states that can be reached from the same start must not share a number.
    fn number(&self, _state: &Self::State) -> Option<u32> {
        None
    }

    /// A lower bound on the moves that solve `state`. With one, [`search`](Self::search) uses A*.
    ///
    /// If it ever exceeds the true number, a solution may not be a shortest one.
    fn heuristic(&self, _state: &Self::State) -> Option<usize> {
        None
    }

    /// Plays `moves` from `start` and returns the state reached, or the first illegal move.
    fn replay(
        &self,
        start: &Self::State,
        moves: impl IntoIterator<Item = Self::Move>,
    ) -> Result<Self::State, IllegalMove<Self::Move, Self::Illegal>> {
        let mut state = start.clone();
        for (number, step) in (1..).zip(moves) {
            self.apply(&mut state, step).map_err(|reason| IllegalMove {
                number,
                step,
                reason,
            })?;
        }
        Ok(state)
    }

    /// Makes `count` random legal moves, and returns them. No move undoes the one before it, so
    /// there are fewer if no other move is legal.
    ///
    /// A seed gives the same moves on every platform.
    fn scramble(&self, state: &mut Self::State, count: usize, seed: u64) -> Vec<Self::Move> {
        let mut rng = SeededRng::new(seed);
        let mut previous = None;
        let random_move = |_| {
            let mut candidates: Vec<_> = self.moves(state).collect();
            while !candidates.is_empty() {
                let step =
                    candidates.swap_remove(rng.next_below::<64>(candidates.len() as u64) as usize);
                let mut next = state.clone();
                if self.apply(&mut next, step).is_ok() && previous.as_ref() != Some(&next) {
                    previous = Some(std::mem::replace(state, next));
                    return Some(step);
                }
            }
            None
        };
        (0..count).map_while(random_move).collect()
    }

    /// Visits the states that can be reached from `start`, nearest first, up to `max_states`.
    fn explore(&self, start: &Self::State, max_states: usize) -> Explore<'_, Self> {
        Explore::new(self, start, max_states)
    }

    /// Finds a shortest solution among at most `max_states` states: by A* if `start` has a
    /// [`heuristic`](Self::heuristic), and otherwise by breadth-first search.
    fn search(
        &self,
        start: &Self::State,
        max_states: usize,
    ) -> Result<Vec<Self::Move>, SearchError> {
        if self.heuristic(start).is_some() {
            return astar::find_shortest_path(self, start, max_states);
        }
        let mut states = self.explore(start, max_states);
        while let Some((state, _)) = states.next().transpose()? {
            if self.is_solved(&state) {
                return Ok(states.path());
            }
        }
        Err(SearchError::Unsolvable)
    }
}

/// The first move of a [replay](Puzzle::replay) that is illegal.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("move {number} ({step}) is illegal: {reason}")]
pub struct IllegalMove<M, R> {
    /// Its position in the sequence, counted from 1.
    pub number: u64,
    /// The move.
    pub step: M,
    /// Why it is illegal.
    pub reason: R,
}
