//! `--memory` against the peak resident size of the whole process, as the kernel reports it.

use crate::termination::{BackgroundProcess, wait_until};
use crate::{kvant, read_stderr};
use kvant::{Pattern, Rect};
use std::fs;
use tempfile::{TempDir, tempdir};

/// The stated bound is twice `--memory` plus this.
const OVERHEAD_MIB: u64 = 32;

/// The last high-water mark that the process showed before it exited.
fn measure_peak_mib(directory: &TempDir, line: &str) -> u64 {
    let mut process = BackgroundProcess::start(directory, line);
    let (path, mut peak_kib) = (format!("/proc/{}/status", process.0.id()), 0);
    wait_until(|| {
        let status = fs::read_to_string(&path).unwrap_or_default();
        let field = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak_kib = field.map_or(peak_kib, |field| {
            field.trim_end_matches("kB").trim().parse().unwrap()
        });
        process.0.try_wait().unwrap().is_some()
    });
    assert!(process.wait_for_exit().success() && peak_kib > 0, "{line}");
    peak_kib >> 10
}

#[test]
fn the_process_stays_within_the_stated_bound() {
    let directory = tempdir().unwrap();
    let soup = Pattern::random(Rect::new(-3000, -3000, 6000, 6000), 0.5, 1).unwrap();
    let soup = soup.with_rule("B3/S23:T6000,6000".parse().unwrap());
    kvant::io::write(directory.path().join("soup.rle"), &soup).unwrap();
    let memory_mib = 12;
    for line in [
        "plot block -g 1e6 --step 1 -o a.csv",
        "plot block -g 1e6 --step 1 -o a.svg",
        "render soup.rle -g 1 --zoom 1/2 -o a.png",
        "run soup.rle -g 1 -o a.mc",
    ] {
        let peak_mib = measure_peak_mib(
            &directory,
            &format!("{line} --memory {memory_mib}M --threads 2"),
        );
        assert!(
            peak_mib <= 2 * memory_mib + OVERHEAD_MIB,
            "{line}: {peak_mib} MiB"
        );
    }
}

#[test]
fn the_default_is_at_most_half_of_the_physical_memory() {
    let meminfo = fs::read_to_string("/proc/meminfo").unwrap();
    let total_kib: f64 = meminfo.split_whitespace().nth(1).unwrap().parse().unwrap();
    let message = read_stderr(&mut kvant("bench --size 1000000000x1000000000"), 1);
    let mut words = message.split_once("cap is ").unwrap().1.split([' ', ',']);
    let amount: f64 = words.next().unwrap().parse().unwrap();
    let unit_kib = match words.next() {
        Some("TiB") => 1 << 30,
        Some("GiB") => 1 << 20,
        Some("MiB") => 1 << 10,
        _ => panic!("no unit in {message}"),
    };
    let limit_kib = amount * f64::from(unit_kib);
    assert!(limit_kib < 0.55 * total_kib, "{message}");
}
