//! Timeouts, signals, closed and blocked pipes, full disks, and the terminal state after `play`.

use crate::{kvant, kvant_in, read_json, read_stderr, read_stdout};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;
use tempfile::{TempDir, tempdir};

/// A run that would outlast the test in little memory.
pub(crate) const ENDLESS_RUN: &str = "run pentadecathlon -g 1e18 --engine plane";

pub(crate) fn build_command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kvant"));
    command.args(line.split_whitespace());
    command
}

/// Polls `condition`. The limit only keeps a failing test from hanging.
#[track_caller]
pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) {
    for _ in 0..20_000 {
        if condition() {
            return;
        }
        std::thread::sleep(Duration::from_millis(3));
    }
    panic!("the condition did not become true");
}

/// A child process that is killed if the test fails.
pub(crate) struct BackgroundProcess(pub(crate) Child);

impl BackgroundProcess {
    /// Its standard input and output are pipes that the test neither writes nor reads.
    pub(crate) fn start(directory: &TempDir, line: &str) -> Self {
        let mut command = build_command(line);
        command
            .current_dir(directory)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        Self(command.stderr(Stdio::null()).spawn().unwrap())
    }

    pub(crate) fn send_signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    #[track_caller]
    pub(crate) fn wait_for_exit(&mut self) -> ExitStatus {
        wait_until(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap()
    }
}

impl Drop for BackgroundProcess {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

pub(crate) fn list_files(directory: &TempDir) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// A macrocell file with a block in every 8x8 cells of a square whose side is 2^`level`.
pub(crate) fn format_block_field(level: u32) -> String {
    let nodes = (4..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    format!("[M2]\n#R B3/S23\n**$**$\n{}", nodes.collect::<String>())
}

/// `kvant` on a terminal of its own.
struct TerminalProcess {
    child: Child,
    controller: File,
    terminal: File,
}

impl TerminalProcess {
    fn start(directory: &TempDir, line: &str) -> Self {
        let controller = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&controller)
            .and_then(|()| unlockpt(&controller))
            .unwrap();
        let name = ptsname(&controller, Vec::new()).unwrap();
        let terminal = rustix::fs::open(&*name, OFlags::RDWR | OFlags::NOCTTY, Mode::empty());
        let terminal = File::from(terminal.unwrap());
        let size = Winsize {
            ws_row: 24,
            ws_col: 100,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        tcsetwinsize(&terminal, size).unwrap();
        let stream = || terminal.try_clone().unwrap();
        let child = build_command(line)
            .current_dir(directory)
            .env("TERM", "xterm")
            .stdin(stream())
            .stdout(stream())
            .stderr(stream())
            .spawn()
            .unwrap();
        Self {
            child,
            controller: controller.into(),
            terminal,
        }
    }

    /// Reads the screen until `expected` appears. It fails if the program ends without it.
    #[track_caller]
    fn wait_for_text(&mut self, expected: &str) {
        rustix::io::ioctl_fionbio(&self.controller, true).unwrap();
        let mut shown = Vec::new();
        while !shown.ends_with(expected.as_bytes()) {
            let (has_exited, mut byte) = (self.child.try_wait().unwrap().is_some(), [0]);
            match self.controller.read_exact(&mut byte) {
                Ok(()) => shown.extend(byte),
                Err(_) if has_exited => panic!("no {expected:?} in {}", shown.escape_ascii()),
                Err(_) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    fn send_signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    fn is_raw(&self) -> bool {
        !(tcgetattr(&self.terminal).unwrap().local_modes).contains(LocalModes::ICANON)
    }

    fn wait_for_status(&mut self) -> Option<i32> {
        let status = self.child.wait().unwrap();
        status.code().or(status.signal().map(|signal| 128 + signal))
    }
}

impl Drop for TerminalProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

/// Checks that the saved cells are those of an uninterrupted run to the same generation.
fn assert_saved_pattern_is_exact(directory: &TempDir) {
    let saved = fs::read_to_string(directory.path().join("a.rle")).unwrap();
    let report = read_json(&mut kvant_in(directory, "info a.rle"));
    let mut uninterrupted = kvant("run pentadecathlon -o - -g");
    uninterrupted.arg(report["generation"].as_str().unwrap());
    assert_eq!(saved, read_stdout(&mut uninterrupted));
}

#[test]
fn the_timeout_saves_the_generation_reached() {
    let directory = tempdir().unwrap();
    let mut run = kvant_in(&directory, ENDLESS_RUN);
    let message = read_stderr(run.args(["--timeout", "0.1", "-o", "a.rle"]), 124);
    assert!(message.contains("time limit") && message.contains("saved a.rle"));
    assert_saved_pattern_is_exact(&directory);
}

#[test]
fn ctrl_c_ends_the_progress_bar_and_saves_the_generation_reached() {
    let directory = tempdir().unwrap();
    let mut run = TerminalProcess::start(&directory, &format!("{ENDLESS_RUN} -o a.rle"));
    run.wait_for_text("0% generation");
    run.send_signal(Signal::INT);
    run.wait_for_text("cancelled");
    assert_eq!(run.wait_for_status(), Some(130));
    assert_saved_pattern_is_exact(&directory);
}

#[test]
fn ctrl_c_keeps_what_a_soup_search_found() {
    let directory = tempdir().unwrap();
    let mut search = TerminalProcess::start(&directory, "soup --count 1e15 -o a.json");
    search.wait_for_text("0% soup");
    search.send_signal(Signal::INT);
    search.wait_for_text("cancelled");
    search.wait_for_text("Apgcode");
    assert_eq!(search.wait_for_status(), Some(130));
    let report = read_json(&mut kvant_in(&directory, "soup --merge a.json"));
    assert!(report["census"][0]["count"].as_u64() > Some(0));
}

#[test]
fn the_timeout_ends_a_blocked_read_or_write() {
    let directory = tempdir().unwrap();
    let fifo_path = directory.path().join("fifo.rle");
    assert!(
        Command::new("mkfifo")
            .arg(fifo_path)
            .status()
            .unwrap()
            .success()
    );
    let processes = [
        "info -",
        "run - -g 1",
        "lifespan -",
        "run gosper-gun -g 1e6 -o -",
        "plot glider -g 1e6 --step 1",
        "convert glider fifo.rle",
        "run glider -g 1 -o fifo.rle",
    ]
    .map(|line| {
        (
            line,
            BackgroundProcess::start(&directory, &format!("{line} --timeout 0.5")),
        )
    });
    for (line, mut process) in processes {
        assert_eq!(process.wait_for_exit().code(), Some(124), "{line}");
    }
    assert_eq!(list_files(&directory), ["fifo.rle"]);
}

#[test]
fn signals_during_a_save_leave_the_old_file_and_no_temporary_file() {
    for signal_count in [1, 1000] {
        let directory = tempdir().unwrap();
        fs::write(directory.path().join("blocks.mc"), format_block_field(17)).unwrap();
        fs::write(directory.path().join("x.rle"), "old").unwrap();
        let mut run = BackgroundProcess::start(&directory, "run blocks.mc -g 1 -o x.rle");
        let is_saving = |name: &String| {
            let metadata = fs::metadata(directory.path().join(name));
            name.starts_with('.') && metadata.is_ok_and(|metadata| metadata.len() > 0)
        };
        wait_until(|| list_files(&directory).iter().any(is_saving));
        for _ in 0..signal_count {
            if run.0.try_wait().unwrap().is_none() {
                run.send_signal(Signal::INT);
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        assert_eq!(run.wait_for_exit().signal(), Some(Signal::INT.as_raw()));
        assert_eq!(fs::read(directory.path().join("x.rle")).unwrap(), b"old");
        let names = list_files(&directory);
        assert!(!names.iter().any(|name| name.starts_with('.')), "{names:?}");
        assert!(signal_count > 1 || names.contains(&"x.rle.checkpoint".into()));
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    for line in [
        "lifespan glider --expect 5",
        "clock check --scramble U1+ U1+",
        "hanoi check --disks 30000",
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = build_command(line).stdout(closed).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for line in [
        "patterns",
        "completions zsh",
        "run glider -g 1 --json",
        "run gosper-gun -g 1e6 -o -",
        "plot glider -g 10000",
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = build_command(line).stdout(closed).output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{line}: {output:?}"
        );
    }
}

#[test]
fn a_closed_pipe_does_not_hide_that_a_run_was_interrupted() {
    let (_, closed) = std::io::pipe().unwrap();
    let mut run = build_command(&format!("{ENDLESS_RUN} --timeout 0"));
    assert_eq!(
        run.stdout(closed).output().unwrap().status.code(),
        Some(124)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for line in ["patterns", "hanoi solve --disks 20", "convert glider -"] {
        let full = File::create("/dev/full").unwrap();
        let output = build_command(line).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains("standard output: No space"), "{message}");
    }
    assert!(read_stderr(&mut kvant("convert glider /dev/full"), 1).contains("No space"));
}

#[test]
fn play_needs_a_terminal() {
    assert!(read_stderr(&mut kvant("play glider"), 1).contains("needs a terminal"));
}

#[test]
fn play_does_not_overwrite_older_files() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("kvant-1.rle"), "old").unwrap();
    let mut play = TerminalProcess::start(&directory, "play glider --paused");
    play.wait_for_text("paused");
    play.controller.write_all(b"nnnbsq").unwrap();
    play.wait_for_text("\x1b[?1049l");
    assert_eq!((play.wait_for_status(), play.is_raw()), (Some(0), false));
    assert_eq!(
        fs::read(directory.path().join("kvant-1.rle")).unwrap(),
        b"old"
    );
    let saved = read_stdout(&mut kvant_in(&directory, "info kvant-2.rle"));
    assert!(saved.contains("Glider") && saved.contains("Generation  2\n"));
}

#[test]
fn ctrl_c_ends_play_during_a_save() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("blocks.mc"), format_block_field(17)).unwrap();
    let mut play = TerminalProcess::start(&directory, "play blocks.mc --paused -o x.rle.gz");
    play.wait_for_text("  at (");
    play.controller.write_all(b"s").unwrap();
    wait_until(|| list_files(&directory).len() > 1);
    play.controller.write_all(b"\x03").unwrap();
    play.wait_for_text("\x1b[?1049l");
    assert_eq!(play.wait_for_status(), Some(0));
    assert_eq!(list_files(&directory), ["blocks.mc"]);
}

#[test]
fn play_restores_the_terminal_on_a_signal() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT] {
        let mut play = TerminalProcess::start(&tempdir().unwrap(), "play acorn");
        play.wait_for_text("running");
        assert!(play.is_raw());
        play.send_signal(signal);
        play.wait_for_text("\x1b[?1049l\x1b[?25h");
        assert_eq!(
            (play.wait_for_status(), play.is_raw()),
            (Some(128 + signal.as_raw()), false)
        );
    }
}
