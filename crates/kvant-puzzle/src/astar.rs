//! A* search.
//!
//! States are expanded in order of `cost + heuristic`, and among equals the deepest first. A state
//! that is reached again at a lower cost is reopened, so the heuristic need only be admissible.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};
use std::hash::BuildHasherDefault;

use crate::search::{Link, StateHasher, trace_path};
use crate::{Puzzle, SearchError};

/// A shortest solution of `start`, storing at most `max_states` states.
pub(crate) fn find_shortest_path<P: Puzzle + ?Sized>(
    puzzle: &P,
    start: &P::State,
    max_states: usize,
) -> Result<Vec<P::Move>, SearchError> {
    if max_states == 0 {
        return Err(SearchError::Limit(0));
    }
    // The lowest known number of moves to each state.
    let mut costs = HashMap::<_, usize, BuildHasherDefault<StateHasher>>::default();
    costs.insert(start.clone(), 0);
    // `states[i]` is reached by `links[i]`. A reopened state gets a new index.
    let (mut states, mut links) = (vec![start.clone()], Vec::<Link<P::Move>>::from([None]));
    let mut open = BinaryHeap::from([(Reverse(0), 0, 0)]);

    while let Some((_, cost, index)) = open.pop() {
        let state = states[index].clone();
        if costs[&state] < cost {
            continue;
        }
        if puzzle.is_solved(&state) {
            return Ok(trace_path(&links, links[index]));
        }
        for step in puzzle.moves(&state) {
            let (mut next, next_cost) = (state.clone(), cost + 1);
            if puzzle.apply(&mut next, step).is_err() {
                continue;
            }
            let is_full = costs.len() == max_states;
            match costs.entry(next.clone()) {
                Entry::Occupied(known) if *known.get() <= next_cost => continue,
                Entry::Vacant(_) if is_full => return Err(SearchError::Limit(max_states)),
                entry => entry.insert_entry(next_cost),
            };
            let estimate = next_cost.saturating_add(puzzle.heuristic(&next).unwrap_or(0));
            open.push((Reverse(estimate), next_cost, states.len()));
            states.push(next);
            links.push(Some((index, step)));
        }
    }
    Err(SearchError::Unsolvable)
}
