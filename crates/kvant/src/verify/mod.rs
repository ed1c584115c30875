//! The classic results on Life, the Towers of Hanoi and Rubik's Clock, each with a way to recompute it.
//!
//! The claims are data, in `claims.rs`: a question, and the answer that is on record. The code that
//! answers a question never sees that answer.
//!
//! ```
//! let claim = kvant::verify::claims().find(|claim| claim.subject() == "r-pentomino becomes").unwrap();
//! assert!(claim.claimed().contains("at 1103"));
//! assert_eq!(claim.compute()?, claim.claimed());
//! # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
//! ```

mod claims;
mod clock;
mod hanoi;
mod life;

use std::error::Error;
use std::fmt::{self, Debug, Display};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Something that can be computed. It displays as the subject of a claim.
trait Question: Debug + Display + Sync {
    fn compute_answer(&self) -> Result<String>;
}

/// What a claim is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topic {
    /// Conway's Life.
    Life,
    /// The Towers of Hanoi.
    Hanoi,
    /// Rubik's Clock.
    Clock,
}

impl Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Life => "Life",
            Self::Hanoi => "Hanoi",
            Self::Clock => "Clock",
        })
    }
}

/// A result that is on record. It holds if [`compute`](Self::compute) gives the same text as
/// [`claimed`](Self::claimed).
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    topic: Topic,
    question: &'static dyn Question,
    claimed: &'static str,
}

impl Claim {
    /// What it is about.
    pub fn topic(&self) -> Topic {
        self.topic
    }

    /// The question that it answers, such as `acorn becomes`.
    pub fn subject(&self) -> String {
        self.question.to_string()
    }

    /// The answer on record.
    pub fn claimed(&self) -> &'static str {
        self.claimed
    }

    /// Computes the answer.
    ///
    /// # Errors
    /// If an allocation fails, or a solver's moves do not replay to the goal.
    pub fn compute(&self) -> std::result::Result<String, Box<dyn Error + Send + Sync>> {
        self.question.compute_answer()
    }
}

/// Every claim, topic by topic.
pub fn claims() -> impl Iterator<Item = Claim> {
    fn build_claims<Q: Question>(
        topic: Topic,
        table: &'static [(Q, &'static str)],
    ) -> impl Iterator<Item = Claim> {
        table.iter().map(move |(question, claimed)| Claim {
            topic,
            question,
            claimed,
        })
    }
    build_claims(Topic::Life, claims::LIFE)
        .chain(build_claims(Topic::Hanoi, claims::HANOI))
        .chain(build_claims(Topic::Clock, claims::CLOCK))
}

/// Values with spaces between them.
fn join_with_spaces(values: impl IntoIterator<Item = impl Display>) -> String {
    let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
    values.join(" ")
}

/// The value for each input, with spaces between them.
fn format_series<I, T: Display>(
    inputs: impl IntoIterator<Item = I>,
    compute: impl FnMut(I) -> Result<T>,
) -> Result<String> {
    let values: Result<Vec<T>> = inputs.into_iter().map(compute).collect();
    values.map(join_with_spaces)
}

/// The number of moves in a solution, once they have been count_verified_moves to the goal.
fn count_verified_moves<P: crate::puzzle::Puzzle>(
    puzzle: &P,
    start: &P::State,
    moves: impl IntoIterator<Item = P::Move>,
) -> Result<usize> {
    let mut length = 0;
    let end = puzzle.replay(start, moves.into_iter().inspect(|_| length += 1));
    match end.is_ok_and(|end| puzzle.is_solved(&end)) {
        true => Ok(length),
        false => Err(format!("the solution of {length} moves does not reach the goal").into()),
    }
}
