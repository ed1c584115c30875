//! Soup searches, validated repeatedst `lifespan`.

mod catagolue;
mod growth;
mod resume;
mod saved_reports;

use kvant_analysis::{AnalysisError, Analyzer, Census, Shard, SoupReport, SoupSymmetry, Soups};
use kvant_core::{Budget, Cancel, MemoryCap, Symmetry};
use kvant_kernel::Compilation;
use kvant_life::{Options, SimdLevel};
use std::cmp::Reverse;
use std::ops::Range;

fn run_on_threads<T: Send>(thread_count: usize, job: impl FnOnce() -> T + Send) -> T {
    if cfg!(target_family = "wasm") {
        return job();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count);
    pool.build().unwrap().install(job)
}

/// Checks every part of a report repeatedst the fates of its soups, one by one.
#[track_caller]
fn assert_matches_lifespan(analyzer: &Analyzer, soups: &Soups, numbers: Range<u64>) -> SoupReport {
    let report = analyzer.search(soups, numbers.clone()).unwrap();
    let fate = |soup| (soup, analyzer.lifespan(&soups.get(soup).unwrap()).unwrap());
    let (stable, undecided): (Vec<_>, Vec<_>) =
        numbers.map(fate).partition(|entry| entry.1.is_stable());

    let census: Census = stable
        .iter()
        .flat_map(|entry| entry.1.census())
        .cloned()
        .collect();
    assert_eq!(report.census(), census, "{soups:?}");
    assert!(
        report
            .undecided()
            .iter()
            .eq(undecided.iter().map(|entry| &entry.0)),
        "{soups:?}"
    );
    for find in report.finds() {
        let first = stable
            .iter()
            .find(|entry| entry.1.census().count(find.apgcode.as_str()) > 0);
        assert_eq!(find.soup, first.unwrap().0);
    }
    let mut lifespans: Vec<_> = stable
        .iter()
        .map(|entry| (Reverse(entry.1.generation()), entry.0))
        .collect();
    lifespans.sort();
    lifespans.truncate(10);
    let longest = report
        .longest()
        .iter()
        .map(|entry| (Reverse(entry.generation.into()), entry.soup));
    assert_eq!(longest.collect::<Vec<_>>(), lifespans);
    report
}

#[test]
fn census_is_the_sum_of_the_lifespan_censuses() {
    let report = assert_matches_lifespan(&Analyzer::new(), &Soups::new(1), 0..1500);
    assert_eq!(report.count(), 1500);
    assert!(report.census().count("pulsar") > 0);
}

#[test]
fn the_commonest_objects_are_the_known_ones() {
    let report = Analyzer::new().search(&Soups::new(0), 0..10_000).unwrap();
    let names: Vec<_> = report.finds()[..4]
        .iter()
        .map(|find| find.apgcode.label())
        .collect();
    assert_eq!(names, ["block", "blinker", "beehive", "glider"]);
}

#[test]
fn other_rules_sizes_and_densities() {
    let analyzer = Analyzer::new().with_limit(6000).with_population_limit(5000);
    for rule in [
        "B36/S23",
        "B3678/S34678",
        "B368/S245",
        "B3/S2-i34q",
        "B2/S34H",
        "B017/S01",
        "B2/S",
    ] {
        assert_matches_lifespan(
            &analyzer,
            &Soups::new(2).with_rule(rule.parse().unwrap()),
            0..60,
        );
    }
    for (size, density) in [(1, 1.0), (5, 0.0), (57, 0.3), (130, 0.1), (300, 0.02)] {
        assert_matches_lifespan(
            &analyzer,
            &Soups::new(3).with_size(size).with_density(density),
            0..6,
        );
    }
}

#[test]
fn symmetric_soups_have_just_their_symmetry() {
    for symmetry in SoupSymmetry::all() {
        let soups = Soups::new(4).with_symmetry(symmetry);
        let soup = soups.get(0).unwrap();
        let is_invariant =
            |transform: &&Symmetry| soup.transformed(**transform).same_up_to_position(&soup);
        let order = Symmetry::ALL.iter().filter(is_invariant).count();
        assert_eq!(order.to_string(), symmetry.name()[1..2], "{symmetry}");
        assert_eq!(symmetry.to_string().parse(), Ok(symmetry));
        assert_matches_lifespan(&Analyzer::new(), &soups, 0..15);
    }
}

#[test]
fn a_seed_always_gives_the_same_soups() {
    let soup = Soups::new(42).get(7).unwrap();
    assert_eq!(
        kvant_io::apgcode::body(&soup).unwrap(),
        "n4v7k31o8sr2t3tnzus7g15bq91nuosedz3mlo19386ej9eq68z111111x1y011"
    );
    assert_ne!(soup, Soups::new(43).get(6).unwrap());
}

#[test]
fn threads_instruction_sets_and_shards_change_nothing() {
    let (soups, count) = (Soups::new(5), 250);
    let expected = Analyzer::new().search(&soups, 0..count).unwrap();
    for (simd, thread_count) in SimdLevel::available().zip(1..) {
        for compilation in [Compilation::Eager, Compilation::Disabled] {
            let options = Options::new().with_simd(simd).with_compilation(compilation);
            let search = || {
                Analyzer::new()
                    .with_options(options)
                    .search(&soups, 0..count)
            };
            assert_eq!(run_on_threads(thread_count, search).unwrap(), expected);
        }
    }

    let mut merged = Analyzer::new().search(&soups, 0..0).unwrap();
    for part in [3, 1, 4, 2] {
        let shard = Analyzer::new().search(&soups, Shard::new(part, 4).unwrap().of(count));
        let saved = serde_json::to_string(&shard.unwrap()).unwrap();
        merged
            .merge(&serde_json::from_str(&saved).unwrap())
            .unwrap();
    }
    assert_eq!(merged, expected);
}

#[test]
fn only_parts_of_one_search_merge() {
    let search = |seed, numbers| Analyzer::new().search(&Soups::new(seed), numbers).unwrap();
    let mut report = search(1, 0..10);
    assert_eq!(
        report.merge(&search(1, 9..12)),
        Err(AnalysisError::Overlap(9))
    );
    assert_eq!(
        report.merge(&search(2, 10..12)),
        Err(AnalysisError::DifferentSearches("seeds"))
    );
    assert_eq!(report, search(1, 0..10));
}

#[test]
fn a_cancelled_search_keeps_what_it_found() {
    let cancel = Cancel::new();
    let budget = Budget::new()
        .with_cancel(&cancel)
        .with_progress(move |done| {
            if *done >= 100 {
                cancel.cancel();
            }
        });
    let soups = Soups::new(6);
    let report = Analyzer::new()
        .with_budget(budget)
        .search(&soups, 0..u64::MAX)
        .unwrap();
    assert!(report.count() >= 100);
    let mut repeated = Analyzer::new().search(&soups, 0..0).unwrap();
    for numbers in report.searched() {
        repeated
            .merge(&Analyzer::new().search(&soups, numbers.clone()).unwrap())
            .unwrap();
    }
    assert_eq!(report, repeated);
}

#[test]
fn soups_that_do_not_settle_are_listed() {
    let report = assert_matches_lifespan(&Analyzer::new().with_limit(150), &Soups::new(7), 0..40);
    assert!((10..40).contains(&report.undecided().len()));
}

#[test]
fn a_tight_memory_cap_does_not_lose_the_search() {
    let options = Options::new().with_memory_cap(MemoryCap::from_bytes(20_000));
    let report = Analyzer::new()
        .with_options(options)
        .search(&Soups::new(8), 0..50);
    assert_eq!(report, Analyzer::new().search(&Soups::new(8), 0..50));
}

#[test]
fn generations_soups_have_multi_state_apgcodes() {
    let analyzer = Analyzer::new().with_limit(1000).with_population_limit(1000);
    for rule in ["B3/S23/C3", "B2/S/C3"] {
        let soups = Soups::new(1).with_rule(rule.parse().unwrap()).with_size(6);
        let report = assert_matches_lifespan(&analyzer, &soups, 0..30);
        for find in report.finds() {
            let object = find.apgcode.to_pattern_with_rule(soups.rule()).unwrap();
            assert_eq!(
                kvant_analysis::identify(&object).unwrap().apgcode(),
                Some(&find.apgcode)
            );
        }
        assert!(!report.finds().is_empty());
    }
}

#[test]
fn population_limit_applies_to_every_soup() {
    for population_limit in [30, 150, 400] {
        let analyzer = Analyzer::new().with_population_limit(population_limit);
        let report = assert_matches_lifespan(&analyzer, &Soups::new(9), 0..200);
        assert!((1..200).contains(&report.undecided().len()));
    }
}

#[test]
fn long_periods_and_horizontal_ships_are_counted() {
    let soups = Soups::new(0).with_rule("B3/S2-i34q".parse().unwrap());
    let census = assert_matches_lifespan(&Analyzer::new(), &soups, 0..150).census();
    assert!(census.count("xp160_3v") > 0 && census.count("xq5_27") > 0);
}

#[test]
fn bad_settings_are_rejected() {
    let format_error = |soups: Soups| {
        Analyzer::new()
            .search(&soups, 0..1)
            .unwrap_err()
            .to_string()
    };
    let soups = || Soups::new(0);
    assert!(format_error(soups().with_size(0)).contains("size"));
    assert!(format_error(soups().with_density(f64::NAN)).contains("density"));
    assert!(format_error(soups().with_rule("B3/S23:T20,20".parse().unwrap())).contains("board"));
    assert!(format_error(soups().with_rule("WireWorld".parse().unwrap())).contains("WireWorld"));
    for shard in ["0/4", "5/4", "1/0", "1", "a/b"] {
        assert_eq!(
            shard.parse::<Shard>(),
            Err(AnalysisError::Shard(shard.into()))
        );
    }
}
