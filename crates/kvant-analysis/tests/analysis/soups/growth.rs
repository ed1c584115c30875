//! Soups that make puffers and replicators.

use kvant_analysis::{Analyzer, SoupReport, Soups};

#[test]
fn puffer_soup_adds_its_source_and_ash_as_observed() {
    let report = Analyzer::new()
        .search(&Soups::new(0), 58062..58063)
        .unwrap();
    assert_eq!(
        (report.observed_soup_count(), report.undecided()),
        (1, &[][..])
    );
    // Catagolue's name for the block-laying switch engine.
    assert_eq!(
        report
            .census()
            .count("yl144_1_16_afb5f3db909e60548f086e22ee3353ac"),
        1
    );
    assert!(report.census().total() > 1 && report.longest().is_empty());
    for find in report.finds() {
        assert_eq!(report.observed_count(&find.apgcode), find.count);
    }

    // The ash excludes the trail, so it does not depend on when the soup is stopped.
    let stopped_elsewhere = Analyzer::new()
        .with_limit(70_001)
        .search(&Soups::new(0), 58062..58063);
    assert_eq!(stopped_elsewhere.unwrap().census(), report.census());
    let saved = serde_json::to_string(&report).unwrap();
    assert_eq!(serde_json::from_str::<SoupReport>(&saved).unwrap(), report);
}

#[test]
fn replicator_soup_is_observed_and_its_neighbors_are_proved() {
    let soups = Soups::new(0).with_rule("HighLife".parse().unwrap());
    let report = Analyzer::new().search(&soups, 520..530).unwrap();
    let observed: Vec<_> = (report.finds().iter())
        .filter(|find| report.observed_count(&find.apgcode) > 0)
        .map(|find| (find.apgcode.as_str(), find.count, find.soup))
        .collect();
    assert_eq!(observed, [("zz_REPLICATOR", 1, 526)]);
    let fate = Analyzer::new()
        .with_limit(5000)
        .lifespan(&soups.get(526).unwrap());
    assert!(!fate.unwrap().is_stable());
}
