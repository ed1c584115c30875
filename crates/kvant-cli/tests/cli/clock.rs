//! `kvant clock`

use crate::{kvant, read_json, read_stderr, read_stdout};

const ANTIPODE: &str = "0,0,0,1,11,1,9,4,9,6,5,7,5,2";

#[test]
fn solve_is_optimal_by_default_and_says_when_it_is_not() {
    let best = read_json(kvant("clock solve --state").arg(ANTIPODE));
    assert_eq!(best["length"], "12");
    assert_eq!(best["optimal"], true);
    assert_eq!(best["moves"].as_array().unwrap().len(), 12);
    let long = read_json(kvant("clock solve --method 26 --state").arg(ANTIPODE));
    assert_eq!(long["optimal"], false);
}

#[test]
fn check_accepts_each_methods_solution_of_a_scramble_in_both_notations() {
    let scramble = read_stdout(&mut kvant("clock scramble --seed 7"));
    for method in ["optimal", "14", "26", "wca"] {
        let found =
            read_json(kvant("clock solve --method").args([method, "--scramble", &scramble]));
        let moves = found["moves"].as_array().unwrap();
        for words in [moves.as_slice(), std::slice::from_ref(&found["solution"])] {
            let words = words.iter().map(|word| word.as_str().unwrap());
            let report = read_json(kvant("clock check --scramble").arg(&scramble).args(words));
            assert_eq!(report["length"], found["length"]);
        }
    }
    kvant("clock check --scramble U1+ U1+").assert().code(1);
}

#[test]
fn scrambles_differ_unless_they_are_seeded() {
    let scramble = |seed| read_stdout(&mut kvant(&format!("clock scramble {seed}")));
    assert_ne!(scramble(""), scramble(""));
    assert_eq!(scramble("--seed 1"), scramble("--seed 1"));
}

#[test]
fn the_state_is_drawn() {
    let expected = "\
╭──── front ────╮ ╭──── back ─────╮
│  0↑   2↗   2↗ │ │ 10↖   0↑   0↑ │
│  0↑   2↗   2↗ │ │  0↑   0↑   0↑ │
│  0↑   0↑   0↑ │ │  0↑   0↑   0↑ │
╰───────────────╯ ╰───────────────╯
Length      1
Optimal     yes
Solution    UR2-
";
    assert_eq!(
        read_stdout(&mut kvant("clock solve --scramble UR2+")),
        expected
    );
}

#[test]
fn bad_input_is_named() {
    for (line, message) in [
        ("--scramble UR9+", "\"UR9+\" is not a move"),
        ("--state 1,2,13,0,0,0,0,0,0,0,0,0,0,0", "dial 3 is \"13\""),
        ("--state 1,0,0,0,0,0,0,0,0/0,0,0,0,0,0,0,0,0", "corners"),
        (
            "--scramble U1+ --using f:D,b:ALL",
            "cannot solve this state",
        ),
    ] {
        let stderr = read_stderr(&mut kvant(&format!("clock solve {line}")), 1);
        assert!(stderr.contains(message), "{stderr}");
    }
    assert!(read_stderr(&mut kvant("clock solve"), 2).contains("--scramble"));
}

#[test]
fn a_solution_is_drawn_move_by_move_in_the_articles_classes() {
    let line = "clock solve --scramble UR2+,y2,~DL1+,y2 --draw --notation classes";
    let text = read_stdout(&mut kvant(line));
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(
        [lines[5], lines[11]],
        [
            "1. E(UR)2- on the front (class E)",
            "2. B(DL)1- on the back (class B)"
        ]
    );
    assert_eq!(lines[12..17].concat().matches("0↑").count(), 18);
    assert_eq!(lines[19], "Solution    E(UR)2- y2 B(DL)1-");
}
