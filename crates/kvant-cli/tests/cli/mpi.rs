//! `--mpi`, on local ranks.

use crate::{kvant_in, read_json, read_stdout};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;
use tempfile::{TempDir, tempdir};

/// `kvant` on `rank_count` ranks. Each writes its process id to `RANK.pid`.
fn mpirun(directory: &TempDir, rank_count: u32, line: &str) -> Command {
    let mut command = Command::new("mpirun");
    command
        .args(["--allow-run-as-root", "--oversubscribe", "--timeout", "300"])
        .args([
            "--mca",
            "btl",
            "self,vader",
            "--mca",
            "mpi_yield_when_idle",
            "1",
        ])
        .args(["-n", &rank_count.to_string(), "sh", "-c"])
        .arg(r#"echo $$ > $OMPI_COMM_WORLD_RANK.pid; exec "$0" "$@""#)
        .arg(env!("CARGO_BIN_EXE_kvant"))
        .args(line.split_whitespace())
        .args(["--mpi", "--threads", "1"])
        .current_dir(directory)
        .stdin(Stdio::null());
    command
}

fn remove_times(mut report: Value) -> Value {
    report
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !key.contains("second"));
    report
}

#[track_caller]
fn read_report(command: Command) -> Value {
    remove_times(read_json(&mut command.into()))
}

/// Starts `line` on two ranks, and kills rank 1 once `checkpoint_name` exists.
fn kill_rank_after_checkpoint(directory: &TempDir, line: &str, checkpoint_name: &str) {
    let mut command = mpirun(directory, 2, line);
    let mut job = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !directory.path().join(checkpoint_name).exists() {
        assert!(job.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(1));
    }
    let pid = fs::read_to_string(directory.path().join("1.pid")).unwrap();
    kill_process(
        Pid::from_raw(pid.trim().parse().unwrap()).unwrap(),
        Signal::KILL,
    )
    .unwrap();
    assert!(!job.wait().unwrap().success());
}

#[test]
fn reports_equal_those_of_one_process() {
    let directory = tempdir().unwrap();
    for line in [
        "soup -n 500 --seed 4",
        "run acorn -g 301 --rule B3/S23:T90,53",
        "run acorn -g 40 --rule B2/S/C3:P70,47",
        "bench --size 200x101 -g 70 --seed 9",
    ] {
        let mut expected = remove_times(read_json(&mut kvant_in(
            &directory,
            &format!("{line} --threads 1"),
        )));
        for rank_count in [1, 2, 5] {
            let report = read_report(mpirun(&directory, rank_count, line));
            if let Some(engine) = expected.get_mut("engine") {
                *engine = "grid".into();
            }
            assert_eq!(report, expected, "{line} on {rank_count} ranks");
        }
    }
}

#[test]
fn soup_search_with_a_killed_rank_resumes_on_more_ranks() {
    let (directory, search) = (tempdir().unwrap(), "soup -n 10000");
    let line = format!("{search} -o a.json --checkpoint-interval 0");
    kill_rank_after_checkpoint(&directory, &line, "a.json.checkpoint");
    let expected = remove_times(read_json(&mut kvant_in(&directory, search)));
    assert_eq!(read_report(mpirun(&directory, 5, &line)), expected);
    assert!(!directory.path().join("a.json.checkpoint").exists());
}

#[test]
fn board_with_a_killed_rank_resumes_and_saves_the_same_file() {
    let (directory, run) = (
        tempdir().unwrap(),
        "run acorn --rule B3/S23:T300,257 -g 30000",
    );
    kill_rank_after_checkpoint(
        &directory,
        &format!("{run} -o a.rle --checkpoint-interval 0"),
        "a.rle.checkpoint",
    );
    read_report(mpirun(&directory, 1, &format!("{run} -o a.rle")));
    read_stdout(&mut kvant_in(&directory, &format!("{run} -o b.rle")));
    let [actual, expected] =
        ["a.rle", "b.rle"].map(|name| fs::read(directory.path().join(name)).unwrap());
    assert_eq!(actual, expected);
}

#[test]
fn each_rank_saves_and_loads_its_own_band() {
    let (directory, run) = (tempdir().unwrap(), "run acorn --rule B3/S23:T90,53");
    read_report(mpirun(
        &directory,
        5,
        &format!("{run} -g 200 -o band{{rank}}.rle"),
    ));
    read_report(mpirun(
        &directory,
        5,
        "run band{rank}.rle --until 300 -o a.rle",
    ));
    read_stdout(&mut kvant_in(&directory, &format!("{run} -g 300 -o b.rle")));
    assert_eq!(
        read_json(&mut kvant_in(&directory, "compare a.rle b.rle"))["equal"],
        true
    );

    let output = mpirun(&directory, 2, "run band{rank}.rle -g 1")
        .output()
        .unwrap();
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("as many ranks")
    );
}

#[test]
fn error_on_one_rank_is_one_message() {
    let directory = tempdir().unwrap();
    fs::write(
        directory.path().join("a0.rle"),
        "x = 1, y = 1, rule = B3/S23:T8,8\no!",
    )
    .unwrap();
    let output = mpirun(&directory, 2, "run a{rank}.rle -g 1")
        .output()
        .unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        (output.status.code(), message.matches("error: ").count()),
        (Some(1), 1),
        "{message}"
    );
    assert!(
        message.contains("error: rank 1: ") && message.contains("a1.rle"),
        "{message}"
    );
}
