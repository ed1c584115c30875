//! `run --until`, and resuming a run from its checkpoint.

use crate::termination::{BackgroundProcess, ENDLESS_RUN, list_files, wait_until};
use crate::{kvant, kvant_in, read_json, read_stderr, read_stdout};
use rustix::process::Signal;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use tempfile::{TempDir, tempdir};

/// The generation in `a.rle.checkpoint`, or 0 if there is no such file.
fn read_checkpoint_generation(directory: &TempDir) -> u64 {
    let checkpoint = kvant::io::read(directory.path().join("a.rle.checkpoint"));
    checkpoint.map_or(0, |pattern| pattern.generation().to_u64().unwrap())
}

#[test]
fn until_is_an_absolute_generation() {
    let start = read_stdout(&mut kvant("run glider -g 100 -o -"));
    let report = read_json(kvant("run - --until 104").write_stdin(start.clone()));
    assert_eq!(
        [&report["generation"], &report["bounds"]["x"]],
        ["104", "26"]
    );
    let message = read_stderr(kvant("run - --until 99").write_stdin(start), 2);
    assert!(message.contains("--until 99 is before the pattern's generation, 100"));
}

#[test]
fn a_run_that_is_killed_repeatedly_ends_as_an_uninterrupted_one() {
    for options in [
        "acorn --engine plane",
        "acorn -r B36/S237:K300*,200",
        "acorn -r 345/2/4:T256,256",
        "glider -r B0124/S0:P99,99",
        "acorn -r LifeHistory:T200,200",
        "acorn -r R2,C0,M1,S5..9,B6..7,NM:T64,64",
    ] {
        let (directory, line) = (tempdir().unwrap(), format!("run {options} -g 3001 -o"));
        let resumable = format!("{line} a.rle --checkpoint-interval 0");
        for _ in 0..3 {
            let reached = read_checkpoint_generation(&directory);
            let mut run = BackgroundProcess::start(&directory, &resumable);
            wait_until(|| {
                read_checkpoint_generation(&directory) > reached
                    || run.0.try_wait().unwrap().is_some()
            });
            run.0.kill().unwrap();
            run.wait_for_exit();
        }
        read_stdout(&mut kvant_in(&directory, &resumable));
        let actual = fs::read_to_string(directory.path().join("a.rle")).unwrap();
        assert_eq!(actual, read_stdout(kvant(&line).arg("-")), "{options}");
        assert!(!directory.path().join("a.rle.checkpoint").exists());
    }
}

#[test]
fn each_signal_saves_the_run_and_is_raised_again() {
    let directory = tempdir().unwrap();
    for signal in [Signal::KILL, Signal::HUP, Signal::TERM, Signal::INT] {
        let reached = read_checkpoint_generation(&directory);
        let line = format!("{ENDLESS_RUN} -o a.rle --checkpoint-interval 0.02");
        let mut run = BackgroundProcess::start(&directory, &line);
        wait_until(|| read_checkpoint_generation(&directory) > reached);
        run.send_signal(signal);
        assert_eq!(run.wait_for_exit().signal(), Some(signal.as_raw()));
        if signal != Signal::KILL {
            let saved = kvant::io::read(directory.path().join("a.rle")).unwrap();
            assert_eq!(*saved.generation(), read_checkpoint_generation(&directory));
            fs::remove_file(directory.path().join("a.rle")).unwrap();
        }
        let message = read_stderr(kvant_in(&directory, &line).args(["--timeout", "0"]), 124);
        assert!(
            message.starts_with("resuming from a.rle.checkpoint at generation"),
            "{message}"
        );
        assert!(read_checkpoint_generation(&directory) > reached);
    }
}

#[test]
fn a_hangup_is_ignored_under_nohup() {
    let directory = tempdir().unwrap();
    let mut command = Command::new("nohup");
    command
        .arg(env!("CARGO_BIN_EXE_kvant"))
        .args(ENDLESS_RUN.split(' '));
    command.args(["-o", "a.rle", "--checkpoint-interval", "0.02"]);
    command
        .current_dir(&directory)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let run = BackgroundProcess(command.spawn().unwrap());
    for _ in 0..4 {
        let reached = read_checkpoint_generation(&directory);
        wait_until(|| read_checkpoint_generation(&directory) > reached);
        run.send_signal(Signal::HUP);
    }
    assert!(!directory.path().join("a.rle").exists());
}

#[test]
fn the_checkpoint_of_another_job_is_rejected_and_kept() {
    let directory = tempdir().unwrap();
    read_stderr(
        &mut kvant_in(&directory, "run bo$2bo$3o! -g 1000 -o a.rle --timeout 0"),
        124,
    );
    let path = directory.path().join("a.rle.checkpoint");
    let checkpoint = fs::read_to_string(&path).unwrap();
    for (line, cause) in [
        ("run 3o$2bo$bo! -g 1000", "a different input pattern"),
        (
            "run bo$2bo$3o! -g 1000 -r HighLife",
            "its rule is B3/S23, but this command's is B36/S23",
        ),
        (
            "run bo$2bo$3o! -g 999",
            "its final generation is 1000, but this command's is 999",
        ),
    ] {
        let message = read_stderr(kvant_in(&directory, line).args(["-o", "a.rle"]), 1);
        assert!(
            message.contains(cause) && message.contains("delete it"),
            "{message}"
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), checkpoint);
    }
    let same_job = "run bo$2bo$3o! --until 1000 -o a.rle";
    for damaged in ["3o!", &checkpoint[..checkpoint.len() - 6]] {
        fs::write(&path, damaged).unwrap();
        assert!(read_stderr(&mut kvant_in(&directory, same_job), 1).contains("cannot resume"));
    }
    fs::write(&path, checkpoint).unwrap();
    assert_eq!(
        read_json(&mut kvant_in(&directory, same_job))["generation"],
        "1000"
    );
    assert_eq!(list_files(&directory), ["a.rle"]);
}

#[test]
fn a_partial_result_can_be_run_in_place() {
    let directory = tempdir().unwrap();
    for (goal, is_same_command) in [("-g 1e18", true), ("-g 8", false)] {
        read_stdout(&mut kvant_in(&directory, "convert pentadecathlon a.rle"));
        let line = "run a.rle -o a.rle -g 1e18 --engine plane --checkpoint-interval 0.02";
        let mut run = BackgroundProcess::start(&directory, line);
        wait_until(|| read_checkpoint_generation(&directory) > 0);
        run.send_signal(Signal::TERM);
        run.wait_for_exit();
        let expected = if is_same_command {
            10u64.pow(18)
        } else {
            read_checkpoint_generation(&directory) + 8
        };
        let report = read_json(&mut kvant_in(
            &directory,
            &format!("run a.rle -o a.rle {goal}"),
        ));
        assert_eq!(report["generation"], expected.to_string());
        assert_eq!(list_files(&directory), ["a.rle"]);
    }
}

#[test]
fn a_checkpoint_resumes_only_under_the_same_rule_file() {
    let directory = tempdir().unwrap();
    let write_rule = |next_state: u8| {
        let header = "@RULE Flip\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none";
        let text = format!("{header}\n1,0,0,0,0,{next_state}\n");
        fs::write(directory.path().join("Flip.rule"), text).unwrap();
    };
    let line = "run A! -r Flip --rules-dir . -g 5 -o a.rle";
    write_rule(2);
    read_stderr(kvant_in(&directory, line).args(["--timeout", "0"]), 124);
    write_rule(0);
    assert!(read_stderr(&mut kvant_in(&directory, line), 1).contains("Flip has changed"));
    write_rule(2);
    assert!(read_stderr(&mut kvant_in(&directory, line), 0).starts_with("resuming"));
    let saved = fs::read_to_string(directory.path().join("a.rle")).unwrap();
    assert!(saved.contains("\nB!"), "{saved}");
}

#[test]
fn a_job_longer_than_a_comment_line_resumes() {
    let directory = tempdir().unwrap();
    let line = "run glider --engine plane -g 1e5000 -o a.mc --timeout 0";
    read_stderr(&mut kvant_in(&directory, line), 124);
    assert!(read_stderr(&mut kvant_in(&directory, line), 124).starts_with("resuming from"));
}

#[test]
fn a_partial_result_does_not_replace_an_input_that_has_no_generation() {
    let directory = tempdir().unwrap();
    read_stdout(&mut kvant_in(&directory, "convert glider a.lif"));
    let original = fs::read(directory.path().join("a.lif")).unwrap();
    let line = "run a.lif --engine plane -g 1e30 -o a.lif --timeout 0.2";
    read_stderr(&mut kvant_in(&directory, line), 124);
    assert_eq!(fs::read(directory.path().join("a.lif")).unwrap(), original);
    assert!(read_stderr(&mut kvant_in(&directory, line), 124).starts_with("resuming from"));
}
