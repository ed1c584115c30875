use kvant_hanoi::{BigUint, Hanoi, MAX_DISKS, Method, Move, Puzzle, Tower};

use crate::solve_and_replay;

#[test]
fn the_three_algorithms_and_the_direct_formulas_agree() {
    for disks in 0..=14 {
        let (tower, hanoi) = (Tower::new(disks).unwrap(), Hanoi::new(disks, 3).unwrap());
        assert!(tower.recursive().eq(tower.alternating()));
        assert!(tower.recursive().eq(tower.idle_peg()));
        let mut state = hanoi.start();
        for (m, step) in (1u32..).zip(tower.recursive()) {
            assert_eq!(tower.state_after(m - 1).unwrap(), state);
            assert_eq!(tower.move_at(m), Some(step));
            hanoi.apply(&mut state, step).unwrap();
        }
        assert!(hanoi.is_solved(&state));
        assert_eq!(tower.state_after(tower.length()), Some(state));
        assert_eq!(tower.move_at(0u8), None);
        assert_eq!(tower.move_at(tower.length() + 1u8), None);
        assert_eq!(tower.state_after(tower.length() + 1u8), None);
    }
}

#[test]
fn every_optimal_method_gives_the_moves_that_search_finds() {
    use Method::*;
    for disks in 0..=9 {
        let hanoi = Hanoi::new(disks, 3).unwrap();
        let (start, length) = (hanoi.start(), (1 << disks) - 1);
        let shortest = hanoi.search(&start, usize::MAX).unwrap();
        for method in [Auto, Recursive, Alternating, IdlePeg, Construct, Search] {
            assert_eq!(solve_and_replay(&hanoi, &start, method), (length, true));
            let moves = hanoi.solve_with(&start, method).unwrap().moves();
            assert!(moves.eq(shortest.iter().copied()));
        }
    }
}

#[test]
fn known_moves() {
    let moves = |disks| Tower::new(disks).unwrap().recursive();
    let three: Vec<_> = moves(3).map(|step| step.to_string()).collect();
    assert_eq!(three.join(" "), "1:1>3 2:1>2 1:3>2 3:1>3 1:2>1 2:2>3 1:1>3");
    let ruler: String = moves(64).take(25).map(|m| m.disk.to_string()).collect();
    assert_eq!(ruler, "1213121412131215121312141");
}

#[test]
fn huge_towers_are_exact() {
    let sixty_four = Tower::new(64).unwrap().length();
    assert_eq!(sixty_four.to_string(), "18446744073709551615");
    for disks in [64, 129, MAX_DISKS] {
        let (tower, hanoi) = (Tower::new(disks).unwrap(), Hanoi::new(disks, 3).unwrap());
        let half = BigUint::from(1u8) << (disks - 1);
        let (disk, from, to) = (disks, 1, 3);
        assert_eq!(tower.move_at(half.clone()), Some(Move { disk, from, to }));
        let state = tower.state_after(half.clone()).unwrap();
        assert_eq!(state.pegs()[2], [disks]);
        let rest = hanoi.solve(&state).unwrap();
        assert_eq!(rest.length(), &half - 1u8);
        assert_eq!(rest.moves().next(), tower.move_at(half + 1u8));
    }
}
