//! Three pegs and sorted states, with and without Tarasenko's ban.

use kvant_hanoi::{BigUint, Hanoi, Method, Puzzle};

use crate::{list_distances, random_regular, solve_and_replay};

#[test]
fn every_pair_of_states_gets_a_shortest_path() {
    // The sum of the distances, the pairs where moving the largest disk twice is shorter, and ties.
    let table = [
        (6, 0, 0),
        (144, 0, 6),
        (2838, 18, 48),
        (53_160, 294, 282),
        (975_678, 3372, 1476),
        (17_734_176, 33_972, 7302),
    ];
    for (disks, expected) in (1..).zip(table) {
        let rules = Hanoi::new(disks, 3).unwrap();
        let (mut sum, mut twice, mut ties) = (0, 0, 0);
        // Renaming the pegs shows that a third of the goals stand for all.
        let goals = list_distances(&rules, rules.goal());
        for (goal, _) in goals.filter(|(goal, _)| goal.pegs()[0].contains(&disks)) {
            let hanoi = Hanoi::with_goal(goal.clone()).unwrap();
            let mut paths = std::collections::HashMap::new();
            for (start, distance) in list_distances(&hanoi, &goal) {
                let solution = hanoi.solve(&start).unwrap();
                assert_eq!(solution.length(), distance.into());
                if disks < 6 {
                    assert_eq!(
                        solve_and_replay(&hanoi, &start, Method::Auto),
                        (distance, true)
                    );
                }
                let largest = solution.moves().map(|step| step.disk).max();
                let crossings = solution.moves().filter(|step| Some(step.disk) == largest);
                let nearer = hanoi.moves(&start).filter_map(|step| {
                    let (d, count) = paths.get(&hanoi.replay(&start, [step]).unwrap())?;
                    (d + 1 == distance).then_some(count)
                });
                let count = nearer.sum::<usize>().max(1);
                paths.insert(start, (distance, count));
                sum += 3 * distance;
                twice += 3 * (crossings.count().max(1) - 1);
                ties += 3 * (count - 1);
            }
        }
        assert_eq!((sum, twice, ties), expected);
    }
}

#[test]
fn tarasenkos_table() {
    let table: [&[usize]; 9] = [
        &[1],
        &[5, 3],
        &[17, 11, 7],
        &[53, 35, 23, 15],
        &[161, 107, 71, 47, 31],
        &[485, 323, 215, 143, 95, 63],
        &[1457, 971, 647, 431, 287, 191, 127],
        &[4373, 2915, 1943, 1295, 863, 575, 383, 255],
        &[13121, 8747, 5831, 3887, 2591, 1727, 1151, 767, 511],
    ];
    for (disks, row) in (1..).zip(table) {
        for (banned, &length) in (1..).zip(row) {
            let hanoi = Hanoi::new(disks, 3).unwrap().ban(banned).unwrap();
            for method in [Method::Auto, Method::Search] {
                assert_eq!(
                    solve_and_replay(&hanoi, &hanoi.start(), method),
                    (length, true)
                );
            }
        }
    }
    let hanoi = Hanoi::new(1000, 3).unwrap().ban(300).unwrap();
    let length = hanoi.solve(&hanoi.start()).unwrap().length();
    assert_eq!(length, (BigUint::from(3u8).pow(700) << 300) - 1u8);
}

#[test]
fn a_ban_works_between_any_states() {
    let mut pairs = 0;
    for (seed, banned) in (0..60).zip((1..=5).cycle()) {
        let goal = random_regular(5, 3, seed);
        if let Ok(hanoi) = Hanoi::with_goal(goal).unwrap().ban(banned) {
            for (start, distance) in list_distances(&hanoi, hanoi.goal()) {
                assert_eq!(
                    solve_and_replay(&hanoi, &start, Method::Auto),
                    (distance, true)
                );
                pairs += 1;
            }
        }
    }
    assert!(pairs > 4000);
}
