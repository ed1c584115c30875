//! Every solver is validated by replay, by breadth-first search and by tables of known answers.

mod classic;
mod input;
mod pegs;
mod pinaev;
mod regular;

use kvant_hanoi::{Hanoi, Method, Puzzle, State};

/// The solution's length and whether it claims to be optimal, once it has replayed to the goal.
fn solve_and_replay(hanoi: &Hanoi, start: &State, method: Method) -> (usize, bool) {
    let solution = hanoi.solve_with(start, method).unwrap();
    let mut move_count = 0;
    let end = hanoi.replay(start, solution.moves().inspect(|_| move_count += 1));
    assert_eq!(end.as_ref(), Ok(hanoi.goal()), "from {start}");
    assert_eq!(solution.length(), move_count.into(), "from {start}");
    (move_count, solution.is_optimal())
}

/// Every state that can be reached from `start`, with its distance.
fn list_distances<P: Puzzle>(
    puzzle: &P,
    start: &P::State,
) -> impl Iterator<Item = (P::State, usize)> {
    puzzle.explore(start, usize::MAX).map(Result::unwrap)
}

/// The disks distributed at random over the pegs.
fn shuffle_disks(disks: u32, pegs: u8, seed: u64) -> Vec<Vec<u32>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (mut order, mut state) = (Vec::from_iter(1..=disks), vec![vec![]; pegs.into()]);
    rng.shuffle(&mut order);
    for disk in order {
        state[usize::from(rng.u8(..pegs))].push(disk);
    }
    state
}

fn random_regular(disks: u32, pegs: u8, seed: u64) -> State {
    let mut state = shuffle_disks(disks, pegs, seed);
    state
        .iter_mut()
        .for_each(|peg| peg.sort_by(|a, b| b.cmp(a)));
    state.try_into().unwrap()
}
