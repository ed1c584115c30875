//! `soup`, with its shards.

use crate::{kvant, kvant_in, read_json, read_stderr, read_stdout};
use serde_json::{Value, json};
use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;
use tempfile::tempdir;

fn remove_seconds(mut report: Value) -> Value {
    assert!(report["seconds"].take().is_number());
    report
}

#[test]
fn the_soups_that_a_report_names_do_what_it_says() {
    let report = read_json(&mut kvant("soup --count 300 --seed 5"));
    assert_eq!([&report["soups"], &report["undecided"]], [300, 0]);
    let fate_of = |entry: &Value| {
        let soup = read_stdout(kvant("soup --seed 5 --show").arg(entry["soup"].to_string()));
        read_json(kvant("lifespan -").write_stdin(soup))
    };
    let longest = &report["longest"][0];
    assert_eq!(fate_of(longest)["generation"], longest["generation"]);

    let census = report["census"].as_array().unwrap();
    assert!(census.iter().any(|find| find["name"] == "block"));
    let rarest = census.last().unwrap();
    let objects = fate_of(rarest)["census"].as_array().unwrap().clone();
    assert!(
        objects
            .iter()
            .any(|object| object["apgcode"] == rarest["apgcode"])
    );
}

#[test]
fn shards_merge_to_the_whole() {
    let directory = tempdir().unwrap();
    let search =
        "soup --count 100 --seed 18446744073709551615 --density 0.3333333333333333 --limit 500";
    for part in 1..=3 {
        let line = format!("{search} --shard {part}/3 --threads {part} -o {part}.json");
        assert!(read_stdout(&mut kvant_in(&directory, &line)).contains("blinker"));
    }
    // As PowerShell saves what a program prints.
    let third = directory.path().join("3.json");
    let with_bom = format!("\u{feff}{}", fs::read_to_string(&third).unwrap());
    fs::write(
        third,
        Vec::from_iter(with_bom.encode_utf16().flat_map(u16::to_le_bytes)),
    )
    .unwrap();

    let merged = read_json(&mut kvant_in(
        &directory,
        "soup --merge 3.json 1.json 2.json",
    ));
    assert!(merged["undecided"].as_u64() > Some(0));
    assert_eq!(
        remove_seconds(merged),
        remove_seconds(read_json(&mut kvant(search)))
    );
    let gap = read_stdout(&mut kvant_in(&directory, "soup --merge 1.json 3.json"));
    assert!(gap.contains("numbered 0 to 32, 66 to 99"), "{gap}");
}

#[test]
fn only_parts_of_one_search_merge() {
    let directory = tempdir().unwrap();
    read_stdout(&mut kvant_in(
        &directory,
        "soup --count 4 --shard 1/2 -o a.json",
    ));
    read_stdout(&mut kvant_in(
        &directory,
        "soup --count 4 --shard 2/2 --seed 1 -o b.json",
    ));
    fs::write(directory.path().join("c.json"), "{}").unwrap();
    for (file, cause) in [
        ("a.json", "counted twice"),
        ("b.json", "different seeds"),
        ("c.json", "not a report"),
        ("d.json", "cannot read"),
    ] {
        let message = read_stderr(kvant_in(&directory, "soup --merge a.json").arg(file), 1);
        assert!(
            message.contains(file) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn wrong_usage_is_rejected() {
    for (line, cause) in [
        ("soup", "--count"),
        ("soup --count 5 --shard 0/4", "1/4 to 4/4"),
        ("soup --count 5 --symmetry C3", "D8_4"),
        ("soup --merge a.json --seed 3", "--seed"),
        ("soup --count 5 --root k_a --size 20", "--size"),
        ("soup --count 5 --root k_a -o a --haul a", "both"),
        ("soup --count 5 --root k_a -o a --haul src/../a", "both"),
    ] {
        assert!(read_stderr(&mut kvant(line), 2).contains(cause), "{line}");
    }
}

#[test]
fn merge_shows_a_missing_last_shard() {
    let directory = tempdir().unwrap();
    for part in 1..=2 {
        read_stdout(&mut kvant_in(
            &directory,
            &format!("soup -n 30 --shard {part}/3 -o {part}.json"),
        ));
    }
    let merge = || kvant_in(&directory, "soup --merge 1.json 2.json");
    assert!(read_stdout(&mut merge()).contains("Missing     10: 20 to 29"));
    assert!(read_stderr(&mut merge(), 0).contains("20 to 29"));
    assert_eq!(
        read_json(&mut merge())["missing"],
        json!([{"start": 20, "end": 30}])
    );
}

#[test]
fn undecided_soups_are_printed_as_ranges() {
    let text = read_stdout(&mut kvant(
        "soup -n 500 --max-population 0 --size 8 --density 1 -r B3/S012345678",
    ));
    assert!(text.contains("Undecided   500: 0 to 499\n"), "{text}");
}

#[test]
fn search_killed_at_random_moments_resumes_to_the_unbroken_report() {
    let directory = tempdir().unwrap();
    let search = "soup --count 6000 --seed 11 --shard 2/2";
    let line = format!("{search} -o a.json --checkpoint-interval 0");
    let checkpoint = directory.path().join("a.json.checkpoint");
    for seed in 0..6 {
        let previous = fs::read(&checkpoint).ok();
        let mut command = Command::new(env!("CARGO_BIN_EXE_kvant"));
        command
            .args(line.split(' '))
            .args(["--threads", "2"])
            .current_dir(&directory);
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while fs::read(&checkpoint).ok() == previous && child.try_wait().unwrap().is_none() {
            sleep(Duration::from_millis(1));
        }
        sleep(Duration::from_micros(seed * 7919 % 9973));
        child.kill().unwrap();
        let status = child.wait().unwrap();
        assert!(
            status.success() || checkpoint.exists() || directory.path().join("a.json").exists()
        );
    }
    let resumed = read_json(&mut kvant_in(&directory, &line));
    assert_eq!(
        remove_seconds(resumed),
        remove_seconds(read_json(&mut kvant(search)))
    );
    assert!(!checkpoint.exists());
}

#[test]
fn checkpoint_of_another_search_is_rejected_and_kept() {
    let directory = tempdir().unwrap();
    let run = |options: &str, status| {
        read_stderr(
            &mut kvant_in(&directory, &format!("soup -o a.json {options}")),
            status,
        )
    };
    run("-n 1e12 --timeout 0.1", 124);
    let checkpoint = directory.path().join("a.json.checkpoint");
    let saved = fs::read(&checkpoint).unwrap();
    for (options, cause) in [
        ("-n 5", "--count"),
        ("-n 1e12 --shard 1/2", "--shard"),
        ("-n 1e12 --seed 1", "--seed 1"),
        ("-n 1e12 --root k_a", "--root k_a"),
        ("-n 1e12 --rule HighLife", "B36/S23"),
        ("-n 1e12 --limit 9", "--limit 9"),
    ] {
        let message = run(options, 1);
        assert!(
            message.contains("a.json.checkpoint") && message.contains(cause),
            "{message}"
        );
    }
    assert_eq!(fs::read(&checkpoint).unwrap(), saved);
    assert!(run("-n 1e12 --timeout 0.1", 124).contains("resuming"));
}

#[test]
fn resume_completes_a_report_that_has_no_checkpoint() {
    let directory = tempdir().unwrap();
    read_stdout(&mut kvant_in(
        &directory,
        "soup -n 90 --shard 2/3 -o a.json",
    ));
    let resumed = read_json(&mut kvant_in(
        &directory,
        "soup -n 90 --resume a.json -o a.json",
    ));
    assert_eq!(
        remove_seconds(resumed),
        remove_seconds(read_json(&mut kvant("soup -n 90")))
    );
    let message = read_stderr(
        &mut kvant_in(&directory, "soup -n 90 --seed 1 --resume a.json"),
        1,
    );
    assert!(message.contains("--seed 1"), "{message}");
}

#[test]
fn merged_shards_give_the_haul_of_the_whole_search() {
    let directory = tempdir().unwrap();
    let search = "soup -n 60 --root k_kvant --symmetry 8x32";
    for part in 1..=2 {
        read_stdout(&mut kvant_in(
            &directory,
            &format!("{search} --shard {part}/2 -o {part}.json"),
        ));
    }
    read_stdout(&mut kvant_in(
        &directory,
        "soup --merge 2.json 1.json --haul haul.txt",
    ));
    let haul = fs::read_to_string(directory.path().join("haul.txt")).unwrap();
    assert!(haul.contains("@SYMMETRY 8x32\n@NUM_SOUPS 60\n"), "{haul}");
    assert_eq!(haul, read_stdout(&mut kvant(&format!("{search} --haul -"))));
    assert!(read_stderr(&mut kvant("soup -n 1e12 --haul -"), 1).contains("root"));
}

#[test]
#[cfg(not(feature = "mpi"))]
fn mpi_option_explains_how_to_build_with_it() {
    for line in ["soup -n 1 --mpi", "run glider -g 1 --mpi", "bench --mpi"] {
        assert!(
            read_stderr(&mut kvant(line), 2).contains("--features mpi"),
            "{line}"
        );
    }
}
