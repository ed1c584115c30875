//! `SoupSearch`: pausing, stopping and resuming.

use super::run_on_threads;
use kvant_analysis::{AnalysisError, Analyzer, SoupReport, Soups};
use kvant_core::{Budget, Cancel, MemoryCap, Stop};
use kvant_life::Options;
use std::time::Duration;

fn search_all(analyzer: &Analyzer, soups: &Soups, count: u64) -> SoupReport {
    let mut search = analyzer.start_search(soups, count).unwrap();
    search.run(0..count).unwrap();
    search.report()
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn search_resumed_after_every_pause_equals_an_unbroken_one() {
    // Under B2/S every soup takes the slow path.
    for (rule, count) in [("B3/S23", 200), ("B2/S", 12)] {
        let analyzer = Analyzer::new().with_limit(2000).with_population_limit(800);
        let soups = Soups::new(1).with_rule(rule.parse().unwrap());
        let mut report = analyzer.start_search(&soups, count).unwrap().report();
        let mut pause_count = 0;
        while !report.missing().is_empty() {
            let mut search = analyzer.start_search(&soups, count).unwrap();
            let saved = serde_json::to_string(&report).unwrap();
            search
                .merge(&serde_json::from_str(&saved).unwrap())
                .unwrap();
            run_on_threads(2, || search.run_for(0..count, Duration::ZERO)).unwrap();
            assert!(search.report().count() > report.count());
            report = search.report();
            pause_count += 1;
        }
        assert!(pause_count > 2);
        assert_eq!(report, search_all(&analyzer, &soups, count));
    }
}

#[test]
fn cancelled_search_resumes_to_the_unbroken_report() {
    let cancel = Cancel::new();
    let budget = Budget::new()
        .with_cancel(&cancel)
        .with_progress(move |_| cancel.cancel());
    let soups = Soups::new(0).with_rule("B3678/S34678".parse().unwrap());
    let mut stopped = Analyzer::new()
        .with_budget(budget)
        .start_search(&soups, 60)
        .unwrap();
    let result = run_on_threads(1, || stopped.run(0..60));
    assert_eq!(result, Err(AnalysisError::SearchStopped(Stop::Cancelled)));
    assert!(stopped.report().count() <= 16);

    let mut resumed = Analyzer::new().start_search(&soups, 60).unwrap();
    resumed.merge(&stopped.report()).unwrap();
    resumed.run(0..60).unwrap();
    assert_eq!(resumed.report(), search_all(&Analyzer::new(), &soups, 60));
}

#[test]
fn missing_last_shard_is_a_gap() {
    let mut search = Analyzer::new().start_search(&Soups::new(2), 30).unwrap();
    search.run(10..20).unwrap();
    assert_eq!(search.report().missing(), [0..10, 20..30]);
}

#[test]
fn memory_cap_is_an_error_and_never_changes_the_census() {
    let soups = Soups::new(3).with_size(300).with_density(0.02);
    let with_cap = |bytes| {
        Analyzer::new().with_options(Options::new().with_memory_cap(MemoryCap::from_bytes(bytes)))
    };
    let expected = Analyzer::new().search(&soups, 0..3).unwrap();
    let mut error_count = 0;
    for bytes in (12..28).map(|exponent| 1 << exponent) {
        match run_on_threads(3, || with_cap(bytes).search(&soups, 0..3)) {
            Ok(report) => assert_eq!(report, expected),
            Err(AnalysisError::SoupMemory { memory_cap, .. }) => {
                assert_eq!(memory_cap.bytes(), bytes);
                error_count += 1;
            }
            Err(error) => panic!("{error}"),
        }
    }
    assert!((1..16).contains(&error_count));
}
