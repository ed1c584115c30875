//! Four and more pegs.

use kvant_hanoi::{Hanoi, MAX_PEGS, Method, Puzzle};
use std::assert_matches;

use crate::{random_regular, shuffle_disks, solve_and_replay};

#[test]
fn frame_stewart_table() {
    let table = [
        "1 3 5 9 13 17 25 33 41 49 65 81 97 113 129 161 193 225 257 289 1025 18433",
        "1 3 5 7 11 15 19 23 27 31 39 47 55 63 71 79 87 95 103 111 271 1535",
        "1 3 5 7 9 13 17 21 25 29 33 37 41 45 49 57 65 73 81 89 169 673",
    ];
    for (pegs, row) in (4..).zip(table) {
        for (disks, length) in (1..=20).chain([30, 64]).zip(row.split(' ')) {
            let (hanoi, length) = (Hanoi::new(disks, pegs).unwrap(), length.parse().unwrap());
            let start = hanoi.start();
            assert_eq!(
                solve_and_replay(&hanoi, &start, Method::Auto),
                (length, pegs == 4)
            );
            if disks + u32::from(pegs) <= 12 {
                assert_eq!(
                    solve_and_replay(&hanoi, &start, Method::Search),
                    (length, true)
                );
            }
        }
    }
}

#[test]
fn the_split_is_as_good_as_the_best_of_all_splits() {
    let mut fewer: Vec<u128> = (0..=100).map(|disks| (1 << disks) - 1).collect();
    for pegs in 4..=MAX_PEGS {
        let mut best = vec![0, 1];
        for disks in 2..=100 {
            let splits = (1..disks).map(|parked| 2 * best[parked] + fewer[disks - parked]);
            best.push(splits.min().unwrap());
            if disks % 7 == 2 {
                let hanoi = Hanoi::new(disks as u32, pegs).unwrap();
                let (length, _) = solve_and_replay(&hanoi, &hanoi.start(), Method::Auto);
                assert_eq!(length as u128, best[disks]);
            }
        }
        fewer = best;
    }
}

#[test]
fn any_start_is_solved_and_optimally_if_it_is_small() {
    for (seed, pegs) in (0..12).zip((4..=6).cycle()) {
        for disks in [5, 30] {
            let hanoi = Hanoi::with_goal(random_regular(disks, pegs, seed + 100)).unwrap();
            let unsorted = shuffle_disks(disks, pegs, seed).try_into().unwrap();
            for start in [random_regular(disks, pegs, seed), unsorted] {
                let (length, optimal) = solve_and_replay(&hanoi, &start, Method::Auto);
                assert_eq!(optimal, disks == 5);
                assert!(length <= solve_and_replay(&hanoi, &start, Method::Construct).0);
                assert!(length < 20_000, "the extra pegs were not used");
            }
        }
    }
}

#[test]
fn a_near_goal_is_found_among_many_disks() {
    for seed in 0..5 {
        let hanoi = Hanoi::with_goal(random_regular(40, 4, seed)).unwrap();
        let mut start = hanoi.goal().clone();
        hanoi.scramble(&mut start, 4, seed);
        assert_matches!(solve_and_replay(&hanoi, &start, Method::Auto), (..=4, true));
    }
}
