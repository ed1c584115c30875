//! `kvant hanoi`

use crate::{kvant, read_json, read_stderr, read_stdout};
use serde_json::json;
use std::io::Read;
use std::process::{Command, Stdio};

#[test]
fn solve_gives_the_fixed_keys() {
    assert_eq!(
        read_json(&mut kvant("hanoi solve --disks 2")),
        json!({ "length": "3", "optimal": true, "moves": ["1:1>2", "2:1>3", "1:2>3"] })
    );
    for (task, length, optimal) in [
        ("--disks 64", "18446744073709551615", true),
        ("--disks 64 --pegs 4", "18433", true),
        ("--disks 64 --pegs 5", "1535", false),
        ("--disks 5 --pegs 5 --method search", "11", true),
        ("--disks 9 --ban 4", "3887", true),
        ("--from 2,1/3/ --to 3/2,1/", "5", true),
        ("--disks 4 --from 1423//", "10", true),
    ] {
        let found = read_json(&mut kvant(&format!("hanoi solve --count {task}")));
        assert_eq!(found, json!({ "length": length, "optimal": optimal }));
    }
}

#[test]
fn check_accepts_what_each_method_prints() {
    for method in "auto recursive alternating idle-peg construct pinaev search".split(' ') {
        let moves = read_stdout(kvant("hanoi solve --disks 4 --draw --method").arg(method));
        let report = read_json(kvant("hanoi check --disks 4").write_stdin(moves));
        assert_eq!(report["state"], "//4,3,2,1");
    }
}

#[test]
fn check_reads_files_as_editors_save_them() {
    let moves = "\u{feff}1:1>2, 2:1>3 # halfway\r\n1:2>3";
    let utf16 = moves.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in [moves.as_bytes().to_vec(), utf16] {
        std::fs::write(&file, bytes).unwrap();
        let report = read_json(kvant("hanoi check --disks 2").arg(file.path()));
        assert_eq!(report["length"], "3");
    }
}

#[test]
fn check_fails_on_a_wrong_solution() {
    let check = |moves| read_stderr(kvant("hanoi check --disks 2").write_stdin(moves), 1);
    let illegal = check("1:1>2\n\n2:1>2\n");
    assert!(illegal.contains("line 3: move 2 (2:1>2) is illegal: it lands on"));
    assert!(check("1-3").contains("\"1-3\" is not a move"));
    assert_eq!(check("1:1>2"), "");
}

#[test]
fn at_jumps_to_a_move_and_draws_it() {
    let half = read_json(&mut kvant("hanoi at 2^63 --disks 64"));
    assert_eq!(half["move"], "64:1>3");
    let expected = "\
Move        1:3>2
State       3/2,1/
    |        |        |
    |       =1=       |
 ===3===   ==2==      |
---------------------------
";
    assert_eq!(read_stdout(&mut kvant("hanoi at 3 --disks 3")), expected);
}

#[test]
fn bad_tasks_are_named() {
    for (line, message) in [
        ("solve --disks 3 --pegs 2", "too few pegs"),
        ("solve --from 3,1,2", "list the empty ones too"),
        ("solve --from 3,2,2//", "--from: disk 2 is repeated"),
        ("solve --disks 3 --to //2,1", "--to: disk 3 is missing"),
        ("solve --disks 3 --ban 4", "--ban: there is no disk 4"),
        ("solve --disks 99 --draw", "at most 32"),
        ("at 8 --disks 3", "ends at move 2^3 - 1"),
    ] {
        let stderr = read_stderr(&mut kvant(&format!("hanoi {line}")), 1);
        assert!(stderr.contains(message), "{stderr}");
    }
    assert!(read_stderr(&mut kvant("hanoi solve"), 2).contains("--disks"));
}

#[test]
fn an_endless_solution_streams_and_ends_quietly_with_its_pipe() {
    for format in [None, Some("--json")] {
        let mut child = Command::new(env!("CARGO_BIN_EXE_kvant"))
            .args(
                ["hanoi", "solve", "--disks", "64"]
                    .into_iter()
                    .chain(format),
            )
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut head = [0; 1000];
        child.stdout.take().unwrap().read_exact(&mut head).unwrap();
        let end = child.wait_with_output().unwrap();
        assert!(end.status.success() && end.stderr.is_empty(), "{end:?}");
    }
}

#[test]
fn the_idle_peg_is_shown_with_its_method() {
    let line = "hanoi solve --disks 2 --method idle-peg";
    assert!(
        read_stdout(&mut kvant(line))
            .ends_with("1:1>2 # idle peg 3\n2:1>3 # idle peg 2\n1:2>3 # idle peg 1\n")
    );
    assert_eq!(read_json(&mut kvant(line))["idle_pegs"], json!([3, 2, 1]));
}

#[test]
fn a_scramble_follows_its_seed_and_can_be_solved() {
    for options in ["--disks 12", "--disks 6 --unsorted", "--disks 5 --pegs 4"] {
        let scramble = |seed| {
            read_stdout(&mut kvant(&format!(
                "hanoi scramble {options} --seed {seed}"
            )))
        };
        assert!(scramble(1) == scramble(1) && scramble(1) != scramble(2));
        assert_eq!(
            read_json(kvant("hanoi solve --count --from").arg(scramble(1)))["optimal"],
            true
        );
    }
}
