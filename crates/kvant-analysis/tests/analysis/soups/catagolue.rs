//! Catagolue's soups and haul files.

use super::assert_matches_lifespan;
use kvant_analysis::{AnalysisError, Analyzer, SoupSymmetry, Soups};
use std::collections::BTreeSet;

type Cells = BTreeSet<(i64, i64)>;

fn list_cells(soups: &Soups, number: u64) -> Cells {
    soups.get(number).unwrap().cells().unwrap().collect()
}

fn move_to_origin(cells: &Cells) -> Cells {
    let left = cells.iter().map(|cell| cell.0).min().unwrap();
    let top = cells.iter().map(|cell| cell.1).min().unwrap();
    cells.iter().map(|(x, y)| (x - left, y - top)).collect()
}

/// The definition of each symmetry as a union of sets, from the asymmetric soup `square`.
fn build_expected_soup(square: &Cells, root: &str, symmetry: &str) -> Cells {
    let (x_offset, y_offset) = match symmetry.chars().last().unwrap() {
        '2' if symmetry == "D2_+2" => (0, 1),
        '2' => (1, 0),
        '4' => (1, 1),
        _ => (0, 0),
    };
    let transpose = |cells: &Cells| cells.iter().map(|&(x, y)| (y, x)).collect::<Cells>();
    let flip_x = |cells: &Cells| {
        cells
            .iter()
            .map(|&(x, y)| (-x - x_offset, y))
            .collect::<Cells>()
    };
    let flip_y = |cells: &Cells| {
        cells
            .iter()
            .map(|&(x, y)| (x, -y - y_offset))
            .collect::<Cells>()
    };
    let with_half_turn = |cells: &Cells| cells | &flip_x(&flip_y(cells));
    let mirror_triangle = |sign: i64| {
        let triangle: Cells = square
            .iter()
            .copied()
            .filter(|(x, y)| sign * (x - y) >= 0)
            .collect();
        &triangle | &transpose(&triangle)
    };
    let combine = |direct: &Cells, flipped: &Cells| {
        &with_half_turn(direct) | &with_half_turn(&flip_x(flipped))
    };
    let (upper, lower) = (mirror_triangle(1), mirror_triangle(-1));
    match symmetry {
        "C1" => square.clone(),
        "D2_+1" | "D2_+2" => square | &flip_y(square),
        "C2_2" if !root.starts_with("l_") => with_half_turn(&transpose(square)),
        "C2_1" | "C2_2" | "C2_4" => with_half_turn(square),
        "C4_1" | "C4_4" => combine(square, &transpose(square)),
        "D4_+1" | "D4_+2" | "D4_+4" => combine(square, square),
        "D2_x" => upper,
        "D4_x1" | "D4_x4" => combine(&upper, &lower),
        "D8_1" | "D8_4" => combine(&upper, &upper),
        strip => {
            let width: i64 = strip.split_once('x').unwrap().1.parse().unwrap();
            square
                .iter()
                .map(|(x, y)| ((16 * y + x) % width, (16 * y + x) / width))
                .collect()
        }
    }
}

#[test]
fn all_twenty_symmetries_follow_their_definitions() {
    assert_eq!(SoupSymmetry::all_with_strips().len(), 20);
    for root in ["k_kvant", "l_kvant"] {
        let square = list_cells(&Soups::from_root(root), 17);
        for symmetry in SoupSymmetry::all_with_strips() {
            let soups = Soups::from_root(root).with_symmetry(symmetry);
            let expected = build_expected_soup(&square, root, symmetry.name());
            assert_eq!(
                move_to_origin(&list_cells(&soups, 17)),
                move_to_origin(&expected),
                "{symmetry}"
            );
            assert_matches_lifespan(&Analyzer::new(), &soups, 0..4);
        }
    }
}

#[test]
fn first_soup_has_the_bits_of_its_sha256() {
    let expected = crate::parse_life("o3bo2b2ob2o3bo$bo2b5obo2b3o!");
    let mut cells = list_cells(&Soups::from_root("k_kvant"), 0);
    cells.retain(|&(_, y)| y < 2);
    assert_eq!(cells, expected.cells().unwrap().collect());
}

#[test]
fn census_of_10000_soups_is_the_known_one() {
    let report = Analyzer::new()
        .search(&Soups::from_root("k_kvant"), 0..10_000)
        .unwrap();
    let actual = report
        .finds()
        .iter()
        .map(|find| format!("{}\t{}", find.apgcode, find.count));
    let expected = include_str!("data/k_kvant-census.tsv")
        .lines()
        .filter(|line| line.starts_with('x'));
    assert_eq!(
        actual.collect::<BTreeSet<_>>(),
        expected.map(String::from).collect()
    );
}

#[test]
fn haul_has_the_header_census_and_first_ten_soups() {
    let soups = Soups::from_root("abc").with_rule("HighLife".parse().unwrap());
    let report = Analyzer::new().search(&soups, 0..40).unwrap();
    let (haul, census) = (report.to_haul().unwrap(), report.census());
    // The MD5 of "abc" is a test vector of RFC 1321.
    let header = format!(
        "\n@MD5 900150983cd24fb0d6963f7d28e17f72\n@ROOT abc\n@RULE b36s23\n@SYMMETRY C1\n\
         @NUM_SOUPS 40\n@NUM_OBJECTS {}\n\n@CENSUS TABLE\nxs4_33 {}\n",
        census.total(),
        census.count("block")
    );
    assert!(
        haul.starts_with("testing\n@VERSION kvant-") && haul.contains(&header),
        "{haul}"
    );

    let has_block = |&soup: &u64| {
        kvant_analysis::lifespan(&soups.get(soup).unwrap())
            .unwrap()
            .census()
            .count("block")
            > 0
    };
    let samples: Vec<_> = (0..40)
        .filter(has_block)
        .take(10)
        .map(|soup| soup.to_string())
        .collect();
    assert!(
        haul.contains(&format!(
            "\n\n@SAMPLE_SOUPIDS\nxs4_33 {}\n",
            samples.join(" ")
        )),
        "{haul}"
    );
}

#[test]
fn options_that_do_not_apply_are_rejected() {
    let strip = "8x32".parse().unwrap();
    for (soups, cause) in [
        (Soups::from_root("a\n@RULE b"), "printable"),
        (Soups::from_root(""), "printable"),
        (Soups::from_root("a").with_size(20), "size 20"),
        (Soups::new(0).with_symmetry(strip), "8x32"),
    ] {
        assert!(
            soups.get(0).unwrap_err().to_string().contains(cause),
            "{soups:?}"
        );
    }
    let seeded = Analyzer::new().search(&Soups::new(7), 0..0).unwrap();
    assert_eq!(seeded.to_haul(), Err(AnalysisError::HaulSeed(7)));
}
