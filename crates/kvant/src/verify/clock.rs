//! Answers to questions about Rubik's Clock.

use super::{Question, Result, count_verified_moves, format_series, join_with_spaces};
use crate::clock::{self, Class, Face, Method, MoveKind, MoveSet, Puzzle, Sequence, State};
use std::fmt;

/// How many random states a method is tried on.
const SAMPLE_COUNT: u64 = 1000;

#[derive(Clone, Copy, Debug)]
pub(super) enum Clock {
    /// How many states all the moves reach.
    States,
    /// How many kinds of move are in each class.
    ClassSizes,
    /// What fraction of the states the WCA's moves reach.
    WcaReach,
    /// The same for classes A and C on both faces, with this class on the back.
    CrossesAnd(Class),
    /// The same for these moves.
    Reach(&'static str),
    /// The longest solution that a method gives for some random states.
    Longest(Method),
    /// The mean optimal length of those, to one decimal place.
    MeanOptimum,
    /// How many states there are at each distance up to this one.
    StatesWithin(usize),
    /// The optimal length for a state.
    Optimum(&'static str),
    /// The two faces after a scramble.
    Scramble(&'static str),
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::States => f.write_str("states that can be reached"),
            Self::ClassSizes => f.write_str("moves in classes A to E"),
            Self::WcaReach => f.write_str("the WCA's moves reach"),
            Self::CrossesAnd(class) => write!(f, "classes A and C, with {class:?} behind, reach"),
            Self::Reach(moves) => write!(f, "{moves} reach"),
            Self::Longest(method) => write!(f, "longest of {SAMPLE_COUNT} solutions by {method:?}"),
            Self::MeanOptimum => write!(f, "mean of {SAMPLE_COUNT} optimal lengths"),
            Self::StatesWithin(max_distance) => {
                write!(f, "states at distances 0 to {max_distance}")
            }
            Self::Optimum(state) => write!(f, "fewest moves for {state}"),
            Self::Scramble(moves) => write!(f, "{moves} gives"),
        }
    }
}

impl Question for Clock {
    fn compute_answer(&self) -> Result<String> {
        Ok(match *self {
            Self::States => MoveSet::from_iter(MoveKind::all())
                .reachable_states()
                .to_string(),
            Self::ClassSizes => {
                let size = |class| {
                    MoveKind::all()
                        .filter(|kind| kind.pins.class() == class)
                        .count()
                };
                join_with_spaces([Class::A, Class::B, Class::C, Class::D, Class::E].map(size))
            }
            Self::WcaReach => format_reachable_fraction(&MoveSet::wca()),
            Self::CrossesAnd(class) => {
                let is_used = |kind: &MoveKind| match kind.pins.class() {
                    Class::A | Class::C => true,
                    other => other == class && kind.face == Face::Back,
                };
                format_reachable_fraction(&MoveKind::all().filter(is_used).collect())
            }
            Self::Reach(moves) => format_reachable_fraction(&moves.parse()?),
            Self::Longest(method) => sample_solution_lengths(method)?
                .into_iter()
                .fold(0, usize::max)
                .to_string(),
            Self::MeanOptimum => {
                let total: usize = sample_solution_lengths(Method::Optimal)?.iter().sum();
                format!("{:.1}", total as f64 / SAMPLE_COUNT as f64)
            }
            Self::StatesWithin(max_distance) => {
                let mut counts = vec![0u64; max_distance + 1];
                // The limit only stops the states beyond these from being queued.
                for found in clock::Clock.explore(&State::SOLVED, 1 << 16) {
                    match counts.get_mut(found?.1) {
                        Some(count) => *count += 1,
                        None => break,
                    }
                }
                join_with_spaces(counts)
            }
            Self::Optimum(state) => solution_length(&state.parse()?, Method::Optimal)?.to_string(),
            Self::Scramble(moves) => {
                let state = moves.parse::<Sequence>()?.apply(State::SOLVED);

                format_series(Face::BOTH, |face| {
                    Ok(format!("[{}]", join_with_spaces(state.face(face))))
                })?
            }
        })
    }
}

fn format_reachable_fraction(moves: &MoveSet) -> String {
    match State::COUNT / moves.reachable_states() {
        1 => "every state".to_owned(),
        denominator => format!("1 state in {denominator}"),
    }
}

fn solution_length(state: &State, method: Method) -> Result<usize> {
    count_verified_moves(&clock::Clock, state, method.solve(state))
}

fn sample_solution_lengths(method: Method) -> Result<Vec<usize>> {
    (0..SAMPLE_COUNT)
        .map(|seed| solution_length(&State::random(seed), method))
        .collect()
}
