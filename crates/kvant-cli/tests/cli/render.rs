//! `kvant render` and `kvant plot`.

use crate::{kvant, kvant_in, read_json, read_stderr, read_stdout};
use std::fs;
use tempfile::tempdir;

fn render_file(line: &str, name: &str) -> Vec<u8> {
    let directory = tempdir().unwrap();
    read_stdout(kvant_in(&directory, line).args(["-o", name]));
    fs::read(directory.path().join(name)).unwrap()
}

#[test]
fn an_image_is_framed_by_default() {
    for (line, size) in [
        ("render glider", [224, 224]),
        ("render glider --zoom 2", [14, 14]),
        ("render glider --size 320x200", [320, 200]),
        ("render glider --rule B3/S23:T700,100", [1400, 200]),
        ("render glider --region -8,-8,64,16 --zoom 1/4", [16, 4]),
        ("render diehard -g 130", [128, 128]),
    ] {
        let png = render_file(line, "a.PNG");
        assert_eq!(
            png[16..24],
            *size.map(u32::to_be_bytes).as_flattened(),
            "{line}"
        );
    }
}

#[test]
fn an_image_shows_the_requested_generation() {
    let render_at = |generation| render_file(&format!("render glider -g {generation}"), "a.png");
    assert!(render_at("0") != render_at("1"));
    assert!(render_at("0") == render_at("10^100"));
}

#[test]
fn an_animation_frames_the_whole_run() {
    let gif = render_file("render glider -g 40 --zoom 1", "a.gif");
    assert_eq!(gif[..10], *b"GIF89a\x11\0\x11\0");
    let frame_headers = gif.windows(3).filter(|bytes| bytes == b"\x21\xf9\x04");
    assert_eq!(frame_headers.count(), 41);
}

#[test]
fn the_report_gives_the_region_which_omits_escaping_gliders_by_default() {
    let directory = tempdir().unwrap();
    let render = |options| {
        read_json(&mut kvant_in(
            &directory,
            &format!("render r-pentomino -g 1103 -o a.png {options}"),
        ))
    };
    // The ash is 109x51, and the bounds with the six gliders 501x525. The margin is 2 + 1/64.
    let report = render("--grid");
    assert_eq!(
        [&report["region"]["width"], &report["region"]["height"]],
        ["115", "57"]
    );
    assert_eq!(
        [
            &report["generation"],
            &report["zoom"],
            &report["grid_spacing"]
        ],
        ["1103", "12", "5"]
    );
    assert_eq!(render("--frame-all")["region"]["width"], "521");
}

#[test]
fn a_strip_has_a_panel_for_each_step() {
    let png = render_file(
        "render blinker -g 6 --step 2 --strip --size 100x50",
        "a.png",
    );
    let expected = [8 + 4 * 108, 8 + 72].map(u32::to_be_bytes);
    assert_eq!(png[16..24], *expected.as_flattened());
}

#[test]
fn every_rule_family_is_drawn_and_plotted() {
    for pattern in [
        "BA5C! -r WireWorld",
        "glider -r LifeHistory",
        "o! -r W90",
        "acorn -r R2,C0,M1,S5..9,B6..7,NM",
    ] {
        let csv = read_stdout(&mut kvant(&format!("plot {pattern} -g 4")));
        let report = read_json(&mut kvant(&format!("run {pattern} -g 4")));
        assert!(
            csv.ends_with(&format!("4,{}\n", report["population"].as_str().unwrap())),
            "{pattern}"
        );
        assert!(render_file(&format!("render {pattern} -g 4"), "a.gif").starts_with(b"GIF89a"));
    }
    let rule: kvant::Rule = "WireWorld".parse().unwrap();
    let colors: Vec<u8> = (0..4)
        .flat_map(|state| rule.color(state).unwrap())
        .collect();
    let png = render_file("render BA5C! -r WireWorld", "a.png");
    assert!(png.windows(colors.len()).any(|bytes| bytes == colors));
}

#[test]
fn a_plot_lists_or_charts_the_population() {
    let csv = read_stdout(&mut kvant("plot r-pentomino -g 1103 --step 1000"));
    assert_eq!(csv, "generation,population\n0,5\n1000,156\n1103,116\n");
    let svg = String::from_utf8(render_file("plot r-pentomino -g 1103", "a.svg")).unwrap();
    assert!(svg.contains("R-pentomino") && svg.contains("<polyline"));
}

#[test]
fn an_image_that_is_rejected_leaves_no_file() {
    let directory = tempdir().unwrap();
    for (line, status, cause) in [
        ("render glider -o a.jpg", 2, ".png or .gif"),
        (
            "render glider --size 60000x60000 -o a.png",
            1,
            "60000x60000",
        ),
        (
            "render gosper-gun -g 1e20 --zoom 1 -o a.png",
            1,
            "an image cannot be",
        ),
        ("render glider --zoom 1/3 -o a.png", 2, "power of two"),
        (
            "render glider --step 2 -o a.png",
            2,
            "--step does not apply",
        ),
        ("render glider --fps 2 -o a.png", 2, "--fps does not apply"),
        (
            "render glider --strip -o a.gif",
            2,
            "--strip does not apply",
        ),
        (
            "render glider --size 9000x9000 --memory 32M -o a.png",
            1,
            "77.2 MiB",
        ),
        ("render missing.rle --fps 0 -o a.gif", 1, "rate"),
        ("render glider --timeout 0 -o a.gif", 124, "time limit"),
        ("render glider -o missing/a.png", 1, "cannot write"),
        ("plot glider -g 5 -o a.png", 2, ".svg or .csv"),
        ("plot glider -g 1e9 --step 1 -o a.csv", 2, "samples"),
    ] {
        let message = read_stderr(&mut kvant_in(&directory, line), status);
        assert!(message.contains(cause), "{line}: {message}");
    }
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 0);
}
