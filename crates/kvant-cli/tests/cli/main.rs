//! The `kvant` binary, run as a user runs it.

mod analysis;
#[cfg(unix)]
mod checkpoints;
mod clock;
mod edit;
mod fault_cases;
mod files;
#[cfg(feature = "gpu")]
mod gpu;
mod hanoi;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(all(unix, feature = "mpi"))]
mod mpi;
mod render;
mod rule_files;
mod run;
mod soup;
#[cfg(unix)]
mod termination;
mod usage;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// `kvant` with the arguments in `line`, which are split at spaces.
fn kvant(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kvant"));
    command.args(line.split_whitespace());
    command
}

/// As [`kvant`], in a directory.
fn kvant_in(directory: &TempDir, line: &str) -> Command {
    let mut command = kvant(line);
    command.current_dir(directory);
    command
}

/// The standard output of a command that must succeed.
#[track_caller]
fn read_stdout(command: &mut Command) -> String {
    let output = command.assert().success().get_output().stdout.clone();
    String::from_utf8(output).unwrap()
}

/// The object that a command prints with `--json`.
#[track_caller]
fn read_json(command: &mut Command) -> Value {
    serde_json::from_str(&read_stdout(command.arg("--json"))).unwrap()
}

/// The standard error of a command that must exit with `status`.
#[track_caller]
fn read_stderr(command: &mut Command, status: i32) -> String {
    let output = command.assert().code(status).get_output().stderr.clone();
    String::from_utf8(output).unwrap()
}
