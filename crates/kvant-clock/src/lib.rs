//! Rubik's Clock: its states, moves and scrambles, and four ways to solve it.
//!
//! A [`State`] is 14 dials modulo 12, and each of the 30 kinds of move adds a fixed vector to it.
//! Moves therefore commute, and a solution is an amount for each kind. [`Clock`] finds one with
//! the fewest moves, which is never more than 12 (Kogler, 2014). [`Method`] adds the two methods
//! from the magazine *Kvant*, and [`MoveSet`] solves over whichever moves you allow.
//!
//! ```
//! use kvant_clock::{Clock, Puzzle, Sequence, State};
//!
//! let scramble = "UR2- DR3+ DL2- UL4- U0+ R5+ D4- L5+ ALL1- y2 U5+ R0+ D3- L1- ALL6+";
//! let state = scramble.parse::<Sequence>()?.apply(State::SOLVED);
//! let moves = Clock.solve(&state);
//! assert!(moves.len() <= 12);
//!
//! // Written out, the solution carries on from where the scramble left off.
//! let both: Sequence = format!("{scramble} {}", Sequence::from(moves)).parse()?;
//! assert_eq!(both.apply(State::SOLVED), State::SOLVED);
//! # Ok::<(), kvant_clock::Error>(())
//! ```

mod linear;
mod methods;
mod moves;
mod notation;
mod optimal;
mod state;

use std::convert::Infallible;

pub use kvant_puzzle::Puzzle;
pub use linear::MoveSet;
pub use methods::Method;
pub use moves::{Class, Face, Move, MoveKind, Pins};
pub use notation::{Notation, Sequence};
pub use state::State;

/// The rules of Rubik's Clock. Every move is legal in every state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clock;

impl Puzzle for Clock {
    type State = State;
    type Move = Move;
    type Illegal = Infallible;
    type Solution = Vec<Move>;

    fn moves(&self, _: &State) -> impl Iterator<Item = Move> {
        MoveKind::all().flat_map(|kind| (1..12).map(move |hours| kind.by(hours)))
    }

    fn apply(&self, state: &mut State, step: Move) -> Result<(), Infallible> {
        *state = state.after(step);
        Ok(())
    }

    fn is_solved(&self, state: &State) -> bool {
        *state == State::SOLVED
    }

    /// A shortest solution. The first call builds a table of 3 MB, which all threads then share.
    fn solve(&self, state: &State) -> Vec<Move> {
        Method::Optimal.solve(state)
    }
}

/// What is wrong with a state, some text or a choice of moves.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A word that is not a move, `y2` or a pin.
    #[error("{0:?} is not a move: write pins, 0 to 6 hours and a sign, as in UR3+ or ALL2-")]
    BadToken(String),
    /// A bare pin name with a move or `y2` after it.
    #[error("\"{0}\" has no amount, and a bare pin name may only come at the end")]
    EarlyPin(Pins),
    /// A word that does not name a kind of move.
    #[error(
        "{0:?} is not a kind of move: write f: or b: and the pins, as in f:UR or b:~DL, or a class, as in C or back:B"
    )]
    BadKind(String),
    /// A dial that is not a number from 0 to 11.
    #[error("dial {number} is {text:?}, out of the range 0 to 11 (twelve o'clock is 0)")]
    BadDial {
        /// Its position in the list, counted from 1.
        number: usize,
        /// What was given for it.
        text: String,
    },
    /// This many dials, which is neither 14 nor 18.
    #[error("a state has 14 dials, or 18 for both faces in full, but this has {0}")]
    DialCount(usize),
    /// Two corner dials that share an axle but do not add up to twelve o'clock.
    #[error(
        "the corners disagree: the front's {corner} shows {front}, so the dial behind it must \
         show {}, not {back}", negate_hours(*.front)
    )]
    Corners {
        /// The corner, as seen from the front.
        corner: Pins,
        /// The front dial.
        front: u8,
        /// The back dial.
        back: u8,
    },
    /// A state that a [`MoveSet`] cannot solve.
    #[error("these moves cannot solve this state: they reach only 1 state in {one_in}")]
    Unreachable {
        /// The number of all states over the number that the moves reach.
        one_in: u64,
    },
}

/// The opposite of a number of hours.
fn negate_hours(hours: u8) -> u8 {
    (12 - hours % 12) % 12
}

/// The words of a list, which spaces, commas or slashes separate.
fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || c == ',' || c == '/');
    words.filter(|word| !word.is_empty())
}
