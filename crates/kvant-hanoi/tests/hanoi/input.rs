//! Text, limits and errors.

use kvant_hanoi::{Error, Hanoi, Illegal, Method, Move, Puzzle, State, Tower};

fn parse_state(text: &str) -> State {
    text.parse().unwrap()
}

#[test]
fn states_are_read_as_people_type_them() {
    for text in ["3,1//2", "31//2", " 3 1 / - / 2\r\n", "3, 1||2"] {
        assert_eq!(parse_state(text).pegs(), [vec![3, 1], vec![], vec![2]]);
    }
    for (disks, pegs) in [(0, 3), (9, 9), (10, 60), (12, 3)] {
        let start = crate::random_regular(disks, pegs, 5);
        assert_eq!(parse_state(&start.to_string()), start);
    }
}

#[test]
fn a_bad_state_or_move_is_named() {
    for (text, error) in [
        ("3,x,1//", Error::BadDisk("x".into())),
        ("1,0//", Error::BadDisk("0".into())),
        ("1,-2//", Error::BadDisk("-2".into())),
        ("3,2/2/1", Error::RepeatedDisk(2)),
        ("4,2/1/", Error::MissingDisk(3)),
        ("2,1/", Error::TooFewPegs(2)),
        (&"/".repeat(256), Error::TooManyPegs(257)),
    ] {
        assert_eq!(text.parse::<State>(), Err(error));
    }
    for text in ["", "1>3", "1:1-3", "1:1>300"] {
        assert_eq!(text.parse::<Move>(), Err(Error::BadMove(text.into())));
    }
}

#[test]
fn a_bad_task_is_named() {
    let new = |disks, pegs| Hanoi::new(disks, pegs).unwrap();
    let solve = |hanoi: Hanoi, start, method| hanoi.solve_with(&parse_state(start), method).err();
    let (banned, big) = (new(3, 3).ban(2).unwrap(), new(40, 3));
    for (error, message) in [
        (Hanoi::new(3, 0).err(), "too few pegs: 0"),
        (Tower::new(u32::MAX).err(), "too many disks"),
        (
            Hanoi::with_goal(parse_state("12//")).err(),
            "disk 2 lies on",
        ),
        (new(3, 4).ban(1).err(), "only when there are 3 pegs"),
        (new(3, 3).ban(0).err(), "no disk 0"),
        (new(3, 3).ban(4).err(), "no disk 4"),
        (solve(banned, "3/2/1", Method::Auto), "disk 2 is banned"),
        (solve(new(3, 3), "21//", Method::Auto), "disk 3 is missing"),
        (solve(new(1, 3), "21//", Method::Auto), "no disk 2"),
        (solve(new(2, 4), "21//", Method::Auto), "has 3 pegs"),
        (solve(new(2, 3), "12//", Method::IdlePeg), "sorted tower"),
        (solve(new(2, 3), "1/2/", Method::Pinaev), "on peg 1"),
        (big.solve_with(&big.start(), Method::Search).err(), "search"),
    ] {
        let error = error.expect(message).to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn replay_names_the_rule_that_is_broken() {
    let hanoi = Hanoi::new(3, 3).unwrap().ban(2).unwrap();
    for (second, reason) in [
        ("2:1>4", Illegal::NoSuchPeg(4)),
        ("2:0>1", Illegal::NoSuchPeg(0)),
        ("2:1>1", Illegal::SamePeg),
        ("3:1>2", Illegal::NotOnTop(1)),
        ("1:2>1", Illegal::NotOnTop(2)),
        ("2:1>3", Illegal::OnSmaller(1)),
        ("2:1>2", Illegal::Banned),
    ] {
        let moves = ["1:1>3", second].map(|text| text.parse().unwrap());
        let error = hanoi.replay(&hanoi.start(), moves).unwrap_err();
        assert_eq!((error.number, error.reason), (2, reason));
    }
}

#[cfg(feature = "serde")]
#[test]
fn serde_checks_a_state() {
    let json = serde_json::to_string(&parse_state("31//2")).unwrap();
    assert_eq!(json, "[[3,1],[],[2]]");
    assert_eq!(serde_json::from_str(&json).ok(), Some(parse_state("31//2")));
    assert!(serde_json::from_str::<State>("[[1],[1],[]]").is_err());
}

#[test]
fn random_states_are_uniform_and_respect_the_ban() {
    let (free, banned) = (
        Hanoi::new(3, 3).unwrap(),
        Hanoi::new(3, 3).unwrap().ban(2).unwrap(),
    );
    let [sorted, unsorted] = [Hanoi::random_state, Hanoi::random_unsorted_state];
    for (hanoi, generate, state_count) in [
        (&free, sorted, 27),
        (&banned, sorted, 18),
        (&free, unsorted, 60),
        (&banned, unsorted, 40),
    ] {
        let mut counts = std::collections::HashMap::<State, u64>::new();
        (0..400 * state_count)
            .for_each(|seed| *counts.entry(generate(hanoi, seed)).or_default() += 1);
        assert_eq!(counts.len() as u64, state_count);
        assert!(
            counts
                .iter()
                .all(|(state, count)| hanoi.check(state).is_ok() && (310..490).contains(count))
        );
    }
}
