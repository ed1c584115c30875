//! Unsorted starts.

use kvant_hanoi::{Hanoi, Method, Puzzle, State};

use crate::{list_distances, random_regular, shuffle_disks, solve_and_replay};

/// The game played backwards, so that one search from the goal measures every start: a disk may
/// leave the floor or a larger disk, and land anywhere. A peg is a hexadecimal number, top last.
struct ReversedHanoi;

impl Puzzle for ReversedHanoi {
    type State = [u32; 3];
    type Move = (usize, usize);
    type Illegal = ();
    type Solution = ();

    fn moves(&self, pegs: &[u32; 3]) -> impl Iterator<Item = Self::Move> {
        let free = |peg: u32| peg != 0 && (peg < 16 || peg / 16 % 16 > peg % 16);
        let all = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];
        all.into_iter().filter(move |&(from, _)| free(pegs[from]))
    }
    fn apply(&self, pegs: &mut [u32; 3], (from, to): Self::Move) -> Result<(), ()> {
        pegs[to] = pegs[to] * 16 + pegs[from] % 16;
        pegs[from] /= 16;
        Ok(())
    }
    fn is_solved(&self, _: &[u32; 3]) -> bool {
        false
    }
    fn solve(&self, _: &[u32; 3]) {}
}

/// Every state of so many disks, with its optimal length.
fn list_optima(disks: u32) -> Vec<([u32; 3], usize)> {
    let tower = (1..=disks).rev().fold(0, |peg, disk| peg * 16 + disk);
    list_distances(&ReversedHanoi, &[0, 0, tower]).collect()
}

fn decode_state(pegs: [u32; 3]) -> State {
    let text = pegs.map(|peg| format!("{peg:x}")).join("/");
    text.replace('0', "").parse().unwrap()
}

fn is_on_peg_one((pegs, _): &&([u32; 3], usize)) -> bool {
    pegs[1..] == [0, 0]
}

fn compute_max_and_sum(lengths: impl Iterator<Item = usize>) -> (usize, usize) {
    lengths.fold((0, 0), |(worst, sum), n| (worst.max(n), sum + n))
}

#[test]
fn the_table_of_optima_and_the_solver_agree_with_a_backward_search() {
    let table = [
        ((1, 1), 3, (1, 2)),
        ((3, 5), 12, (4, 26)),
        ((7, 28), 60, (9, 281)),
        ((15, 200), 360, (19, 3287)),
        ((31, 1776), 2520, (39, 43_543)),
        ((63, 19_240), 20_160, (79, 657_875)),
        ((127, 247_924), 181_440, (159, 11_252_083)),
        ((255, 3_718_688), 1_814_400, (319, 215_596_931)),
    ];
    for (disks, (one_peg, states, any_pegs)) in (1..).zip(table) {
        let all = list_optima(disks);
        assert_eq!(all.len(), states);
        assert_eq!(compute_max_and_sum(all.iter().map(|s| s.1)), any_pegs);
        let stacked = all.iter().filter(is_on_peg_one);
        assert_eq!(compute_max_and_sum(stacked.map(|s| s.1)), one_peg);
        // Every state up to five disks, and beyond that a sample which has the hardest.
        let hanoi = Hanoi::new(disks, 3).unwrap();
        let stride = if disks <= 5 { 1 } else { states / 100 };
        for &(pegs, length) in all.iter().rev().step_by(stride) {
            assert_eq!(
                solve_and_replay(&hanoi, &decode_state(pegs), Method::Auto),
                (length, true)
            );
        }
    }
}

#[test]
fn optima_of_each_order_on_peg_one() {
    let table = "123:3 132:4 213:4 231:4 312:6 321:7 \
        1234:4 1243:5 1324:5 1342:5 1423:10 1432:11 2134:5 2143:6 2314:5 2341:5 2413:8 2431:9 \
        3124:7 3142:7 3214:8 3241:9 3412:7 3421:8 4123:11 4132:12 4213:12 4231:12 4312:14 4321:15";
    for (order, length) in table.split(' ').map(|row| row.split_once(':').unwrap()) {
        let hanoi = Hanoi::new(order.len() as u32, 3).unwrap();
        let found = solve_and_replay(&hanoi, &format!("{order}//").parse().unwrap(), Method::Auto);
        assert_eq!(found, (length.parse().unwrap(), true));
    }
}

#[test]
fn the_articles_construction() {
    let worst = [1, 5, 10, 19, 43, 91, 187];
    let sums = [1, 7, 45, 332, 3051, 33_879, 442_772];
    for (disks, expected) in (1..).zip(worst.into_iter().zip(sums)) {
        let (hanoi, all) = (Hanoi::new(disks, 3).unwrap(), list_optima(disks));
        let starts = all
            .iter()
            .filter(is_on_peg_one)
            .map(|&(pegs, _)| decode_state(pegs));
        let lengths = starts.map(|start| solve_and_replay(&hanoi, &start, Method::Pinaev).0);
        assert_eq!(compute_max_and_sum(lengths), expected);
    }
}

#[test]
fn the_construction_for_any_pegs() {
    for (disks, worst) in (1..).zip([1, 4, 9, 20, 41, 84]) {
        let hanoi = Hanoi::new(disks, 3).unwrap();
        let starts = list_optima(disks)
            .into_iter()
            .map(|(pegs, _)| decode_state(pegs));
        let lengths = starts.map(|start| solve_and_replay(&hanoi, &start, Method::Construct).0);
        assert_eq!(lengths.max(), Some(worst));
    }
}

#[test]
fn the_construction_respects_a_ban_and_any_goal() {
    let mut cases = 0;
    for (seed, banned) in (0..1000).zip((1..=7).cycle()) {
        let start: State = shuffle_disks(7, 3, seed).try_into().unwrap();
        let hanoi = Hanoi::with_goal(random_regular(7, 3, !seed)).unwrap();
        if let Some(hanoi) = hanoi.ban(banned).ok().filter(|h| h.check(&start).is_ok()) {
            let (_, optimal) = solve_and_replay(&hanoi, &start, Method::Construct);
            assert_eq!(optimal, start.is_regular());
            cases += 1;
        }
    }
    assert!(cases > 300);
}

#[test]
fn large_starts_stream() {
    let (hanoi, start) = (Hanoi::new(500, 3).unwrap(), shuffle_disks(500, 3, 1));
    let start = start.try_into().unwrap();
    let solution = hanoi.solve(&start).unwrap();
    assert!(!solution.is_optimal() && solution.length().bits() > 400);
    hanoi.replay(&start, solution.moves().take(10_000)).unwrap();

    let upside_down = State::try_from(vec![(1..=500).collect(), vec![], vec![]]).unwrap();
    assert_eq!(solve_and_replay(&hanoi, &upside_down, Method::Auto).0, 500);
}
