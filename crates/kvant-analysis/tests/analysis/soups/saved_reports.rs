//! Reports that version 0.1.0 saved, and damaged ones.

use kvant_analysis::{Analyzer, SoupReport};
use serde_json::{Value, json};

const LIFE: &str = include_str!("data/version-1-life.json");
const HEXAGONAL: &str = include_str!("data/version-1-hexagonal.json");

#[test]
fn version_1_reports_merge_with_new_ones() {
    for text in [LIFE, HEXAGONAL] {
        let mut merged: SoupReport = serde_json::from_str(text).unwrap();
        let (soups, count) = (merged.soups().clone(), merged.count());
        assert_eq!(merged.total_count(), None);
        merged
            .merge(&Analyzer::new().search(&soups, count..2 * count).unwrap())
            .unwrap();

        let expected = Analyzer::new().search(&soups, 0..2 * count).unwrap();
        assert_eq!(merged.finds(), expected.finds());
        assert_eq!(merged.longest(), expected.longest());
        assert_eq!(merged.searched(), expected.searched());
    }
}

#[test]
fn version_1_undecided_soups_stay_undecided() {
    let report: SoupReport =
        serde_json::from_str(include_str!("data/version-1-puffer.json")).unwrap();
    assert_eq!((report.count(), report.undecided()), (100, &[58062][..]));
}

#[test]
fn inconsistent_reports_are_rejected() {
    let find = json!({"apgcode": "xs4_33", "count": u64::MAX, "soup": 0});
    for (key, value, cause) in [
        ("version", json!(3), "version 3"),
        (
            "searched",
            json!([{"start": 0, "end": 9}, {"start": 5, "end": 20}]),
            "soup 5",
        ),
        ("census", json!([find, find]), "counts of xs4_33"),
    ] {
        let mut object: Value = serde_json::from_str(LIFE).unwrap();
        object[key] = value;
        let message = serde_json::from_value::<SoupReport>(object)
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
}
