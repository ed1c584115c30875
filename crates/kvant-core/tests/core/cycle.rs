use kvant_core::cycle::CycleDetector;

#[test]
fn the_minimal_period_is_found_within_the_stated_number_of_samples() {
    for (start, period) in (0..40u64).flat_map(|start| (1..40).map(move |period| (start, period))) {
        let sample = |index: u64| {
            index
                .checked_sub(start)
                .map_or(index, |age| start + age % period)
        };
        let mut detector = CycleDetector::new();
        let mut indices = 0..=3 * period.max(start + 1);
        let found = indices.find_map(|index| detector.observe(sample(index), u64::eq));
        assert_eq!(found, Some(period), "from sample {start}");
    }
}
