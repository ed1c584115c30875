//! `--engine gpu`.

use crate::{kvant, read_json, read_stderr};

#[test]
#[cfg(target_os = "linux")]
fn a_missing_driver_is_one_line_of_error() {
    let mut command = kvant("run acorn -g 5 --rule B3/S23:T70,50 --engine gpu");
    command
        .env("VK_DRIVER_FILES", "missing.json")
        .env("VK_ICD_FILENAMES", "missing.json");
    let message = read_stderr(&mut command, 1);
    assert!(
        message.contains("no GPU") && message.lines().count() == 1,
        "{message}"
    );
}

#[test]
#[ignore = "needs a GPU driver"]
fn run_matches_the_grid() {
    let [gpu, grid] = ["gpu", "grid"].map(|engine| {
        read_json(&mut kvant(&format!(
            "run acorn -g 500 --rule B3/S23:T70,50 --engine {engine}"
        )))
    });
    assert_eq!(gpu["engine"], "gpu");
    assert_eq!(
        (&gpu["population"], &gpu["bounds"]),
        (&grid["population"], &grid["bounds"])
    );
}

#[test]
#[ignore = "needs a GPU driver"]
fn bench_matches_the_grid_and_names_the_device() {
    let [gpu, grid] = ["gpu", "grid"].map(|engine| {
        read_json(&mut kvant(&format!(
            "bench --size 200x100 -g 50 --engine {engine}"
        )))
    });
    assert_eq!(gpu["population"], grid["population"]);
    assert_eq!(grid["device"], "cpu");
    assert!(gpu["device"].as_str().is_some_and(|name| name != "cpu"));
}
