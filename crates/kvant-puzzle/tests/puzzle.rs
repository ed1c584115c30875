//! The provided methods, on a puzzle small enough to solve by hand.

use kvant_puzzle::{IllegalMove, Puzzle, SearchError};

/// Climb from 0 to the goal in steps of 2 or 3, and never past 10.
struct Stairs {
    goal: u32,
    numbered: bool,
}

impl Puzzle for Stairs {
    type State = u32;
    type Move = u32;
    type Illegal = ();
    type Solution = Result<Vec<u32>, SearchError>;

    fn moves(&self, position: &u32) -> impl Iterator<Item = u32> {
        (2..=3).filter(move |step| position + step <= 10)
    }
    fn apply(&self, position: &mut u32, step: u32) -> Result<(), ()> {
        let step = self
            .moves(position)
            .find(|&legal| legal == step)
            .ok_or(())?;
        *position += step;
        Ok(())
    }
    fn is_solved(&self, position: &u32) -> bool {
        *position == self.goal
    }
    fn solve(&self, position: &u32) -> Self::Solution {
        self.search(position, 100)
    }
    fn number(&self, position: &u32) -> Option<u32> {
        self.numbered.then_some(*position)
    }
}

fn build_variants(goal: u32) -> [Stairs; 2] {
    [false, true].map(|numbered| Stairs { goal, numbered })
}

#[test]
fn search_finds_a_shortest_path_or_says_that_there_is_none() {
    for (goal, expected) in [
        (0, Ok(vec![])),
        (8, Ok(vec![2, 3, 3])),
        (1, Err(SearchError::Unsolvable)),
    ] {
        for puzzle in build_variants(goal) {
            assert_eq!(puzzle.solve(&0), expected);
        }
    }
}

#[test]
fn the_limit_counts_states_exactly() {
    for puzzle in build_variants(10) {
        let all: Vec<_> = puzzle.explore(&0, 10).map(Result::unwrap).collect();
        let (states, distances): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        assert_eq!(states, [0, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
        assert_eq!(distances, [0, 1, 1, 2, 2, 2, 3, 3, 3, 4]);
        for limit in 0..10 {
            assert_eq!(puzzle.explore(&0, limit).count(), limit + 1);
            assert_eq!(puzzle.search(&0, limit), Err(SearchError::Limit(limit)));
        }
    }
}

/// A directed graph whose heuristic is admissible but not consistent.
struct Graph {
    goal: usize,
}

impl Puzzle for Graph {
    type State = usize;
    type Move = usize;
    type Illegal = ();
    type Solution = Result<Vec<usize>, SearchError>;

    fn moves(&self, &node: &usize) -> impl Iterator<Item = usize> {
        let edges = [
            (0, 1),
            (0, 2),
            (1, 4),
            (2, 3),
            (3, 4),
            (4, 5),
            (5, 6),
            (6, 7),
        ];
        edges
            .into_iter()
            .filter(move |edge| edge.0 == node)
            .map(|edge| edge.1)
    }
    fn apply(&self, node: &mut usize, next: usize) -> Result<(), ()> {
        *node = next;
        Ok(())
    }
    fn is_solved(&self, &node: &usize) -> bool {
        node == self.goal
    }
    fn solve(&self, node: &usize) -> Self::Solution {
        self.search(node, 8)
    }
    fn heuristic(&self, &node: &usize) -> Option<usize> {
        Some(if node == 1 { 4 } else { 0 })
    }
}

#[test]
fn a_star_reopens_states_and_respects_its_limit() {
    assert_eq!(Graph { goal: 7 }.solve(&0), Ok(vec![1, 4, 5, 6, 7]));
    assert_eq!(Graph { goal: 8 }.solve(&0), Err(SearchError::Unsolvable));
    for limit in 0..8 {
        assert_eq!(
            Graph { goal: 7 }.search(&0, limit),
            Err(SearchError::Limit(limit))
        );
    }
}

#[test]
fn replay_names_the_first_illegal_move() {
    let [puzzle, _] = build_variants(10);
    assert_eq!(puzzle.replay(&0, [3, 2]), Ok(5));
    let IllegalMove { number, step, .. } = puzzle.replay(&0, [3, 2, 7, 9]).unwrap_err();
    assert_eq!((number, step), (3, 7));
}

#[test]
fn a_scramble_follows_its_seed_and_stops_at_a_dead_end() {
    let [puzzle, _] = build_variants(10);
    let scramble = |count, seed| {
        let mut position = 0;
        let moves = puzzle.scramble(&mut position, count, seed);
        assert_eq!(puzzle.replay(&0, moves.clone()), Ok(position));
        (moves, position)
    };
    assert_eq!(scramble(3, 1).0.len(), 3);
    assert_eq!(scramble(3, 1), scramble(3, 1));
    assert!((2..20).any(|seed| scramble(3, seed) != scramble(3, 1)));
    assert!(scramble(usize::MAX, 1).1 >= 9);
}
