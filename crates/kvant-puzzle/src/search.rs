//! Breadth-first search.
//!
//! Only the frontier holds whole states. Every other state found is a link to the state that it
//! came from, and a mark in the visited set: one bit if the puzzle numbers it, or else a copy.

use std::collections::{HashSet, VecDeque};
use std::fmt;
use std::hash::{BuildHasherDefault, Hasher};

use bitvec::{slice::BitSlice, vec::BitVec};

use crate::Puzzle;

/// Why a search found no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SearchError {
    /// There are more states to visit than this limit.
    #[error("the search reached its limit of {0} states")]
    Limit(usize),
    /// Every reachable state was visited.
    #[error("no sequence of moves solves the puzzle")]
    Unsolvable,
}

/// The index of a state's parent and the move from there, or `None` for the start.
pub(crate) type Link<M> = Option<(usize, M)>;

/// The moves from the start that end with `last`.
pub(crate) fn trace_path<M: Copy>(links: &[Link<M>], last: Link<M>) -> Vec<M> {
    let chain = std::iter::successors(last, |&(parent, _)| links[parent]);
    let mut path: Vec<_> = chain.map(|(_, step)| step).collect();
    path.reverse();
    path
}

/// The iterator of [`Puzzle::explore`]: each state with its distance from the start.
///
/// If the limit excluded any state, the last item is [`SearchError::Limit`].
pub struct Explore<'a, P: Puzzle + ?Sized> {
    puzzle: &'a P,
    max_states: usize,
    is_truncated: bool,
    frontier: VecDeque<(P::State, usize)>,
    /// One for each state, in the order found.
    links: Vec<Link<P::Move>>,
    returned_count: usize,
    visited_numbers: BitVec,
    visited_states: HashSet<P::State, BuildHasherDefault<StateHasher>>,
}

impl<'a, P: Puzzle + ?Sized> Explore<'a, P> {
    pub(crate) fn new(puzzle: &'a P, start: &P::State, max_states: usize) -> Self {
        let mut search = Self {
            puzzle,
            max_states,
            is_truncated: false,
            frontier: VecDeque::new(),
            links: Vec::new(),
            returned_count: 0,
            visited_numbers: BitVec::new(),
            visited_states: HashSet::default(),
        };
        search.enqueue(start, 0, None);
        search
    }

    /// A shortest sequence of moves from the start to the state last returned.
    pub fn path(&self) -> Vec<P::Move> {
        let last = self
            .returned_count
            .checked_sub(1)
            .and_then(|i| self.links[i]);
        trace_path(&self.links, last)
    }

    /// Queues `state` if it is new and within `max_states`.
    fn enqueue(&mut self, state: &P::State, distance: usize, link: Link<P::Move>) {
        let number = self.puzzle.number(state).map(|number| number as usize);
        let is_visited = match number.filter(|&number| number < <BitSlice>::MAX_BITS) {
            Some(number) => {
                if number >= self.visited_numbers.len() {
                    self.visited_numbers.resize(number + 1, false);
                }
                self.visited_numbers.replace(number, true)
            }
            None => {
                self.visited_states.contains(state) || !self.visited_states.insert(state.clone())
            }
        };
        self.is_truncated |= !is_visited && self.links.len() == self.max_states;
        if !is_visited && !self.is_truncated {
            self.links.push(link);
            self.frontier.push_back((state.clone(), distance));
        }
    }
}

impl<P: Puzzle + ?Sized> Iterator for Explore<'_, P> {
    type Item = Result<(P::State, usize), SearchError>;

    fn next(&mut self) -> Option<Self::Item> {
        let Some((state, distance)) = self.frontier.pop_front() else {
            let is_truncated = std::mem::take(&mut self.is_truncated);
            return is_truncated.then_some(Err(SearchError::Limit(self.max_states)));
        };
        let (puzzle, mut next) = (self.puzzle, state.clone());
        for step in puzzle.moves(&state) {
            if !self.is_truncated && puzzle.apply(&mut next, step).is_ok() {
                self.enqueue(&next, distance + 1, Some((self.returned_count, step)));
                next.clone_from(&state);
            }
        }
        self.returned_count += 1;
        Some(Ok((state, distance)))
    }
}

impl<P: Puzzle + ?Sized> fmt::Debug for Explore<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explore")
            .field("found", &self.links.len())
            .finish_non_exhaustive()
    }
}

/// Fx, with its well-mixed high bits rotated to the low end, where the table reads them.
#[derive(Default)]
pub(crate) struct StateHasher(fxhash::FxHasher64);

impl Hasher for StateHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.finish().rotate_left(26)
    }
}
