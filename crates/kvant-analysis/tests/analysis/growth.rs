//! Guns, puffers and rakes.

use crate::*;
use kvant_analysis::{Analyzer, Cutoff, Kind, identify};

#[track_caller]
fn assert_source(pattern: &Pattern, kind: Kind, period: u64) {
    let identity = identify(pattern).unwrap();
    assert_eq!((identity.kind(), identity.period()), (kind, Some(period)));
    assert!(!identity.is_proved());
}

#[test]
fn the_period_is_that_of_the_source_and_not_of_the_population() {
    let pentadecathlon = parse_life(PENTADECATHLON).translated(3000, -7);
    for phase in 0..15 {
        let pattern = parse_life(BLOCK_LAYER) | advance_naively(&pentadecathlon, phase);
        assert_source(&pattern, Kind::Puffer, 288);
    }
    let figure_eight = parse_life("3o$3o$3o$3b3o$3b3o$3b3o!").translated(0, -40);
    assert_source(&(parse_life(GOSPER_GUN) | figure_eight), Kind::Gun, 30);
}

#[test]
fn every_phase_of_a_gun_is_a_gun() {
    for phase in 0..30 {
        assert_source(
            &advance_naively(&parse_life(GOSPER_GUN), phase),
            Kind::Gun,
            30,
        );
    }
}

#[test]
fn sources_with_different_velocities_are_linear_growth() {
    let pattern = parse_life(BLOCK_LAYER) | parse_life(GOSPER_GUN).translated(5000, 0);
    assert_source(&pattern, Kind::LinearGrowth, 720);
}

#[test]
fn a_connected_trail_is_linear_growth() {
    let extend_east = kvant_core::Rule::from_fn(|cells| cells.centre() || cells.at(-1, 0));
    assert_source(
        &parse_life("o!").with_rule(extend_east),
        Kind::LinearGrowth,
        1,
    );
}

#[test]
fn growth_is_found_within_a_low_limit() {
    let analyzer = Analyzer::new().with_limit(300);
    let identity = analyzer.identify(&parse_life(GOSPER_GUN)).unwrap();
    assert_eq!((identity.period(), identity.growth()), (Some(30), Some(5)));
}

#[test]
fn quadratic_growth_is_not_a_puffer() {
    let analyzer = Analyzer::new().with_limit(400);
    let identity = analyzer
        .identify(&parse_with_rule("B12/S012345678", "o!"))
        .unwrap();
    assert_eq!(identity.kind(), Kind::Unknown(Cutoff::Limit(400)));
}

#[test]
#[ignore = "needs Golly's pattern collection"]
fn gollys_guns_puffers_and_rakes_have_their_documented_periods() {
    for (file, kind, period) in [
        ("Guns/gun-p165mwss.rle", Kind::Gun, 165),
        ("Guns/period-52-glider-gun.rle", Kind::Gun, 52),
        ("Guns/pseudo-p34-gun.rle", Kind::Oscillator, 102),
        ("Puffers/puffer-2c5.rle", Kind::Puffer, 10150),
        ("Puffers/puffer-train.rle", Kind::Puffer, 140),
        ("Rakes/2c5-engineless-rake-p185.rle", Kind::Puffer, 185),
        ("Rakes/c2-Cordership-rake.rle", Kind::Puffer, 240),
        ("Rakes/forward-LWSS-rake-p90.rle", Kind::Puffer, 90),
        ("Rakes/spider-rake.rle", Kind::Puffer, 360),
    ] {
        let text = std::fs::read_to_string(format!("/usr/share/golly/Patterns/Life/{file}"));
        let identity = identify(&kvant_io::parse(text.unwrap()).unwrap()).unwrap();
        let actual = (identity.kind(), identity.period());
        assert_eq!(actual, (kind, Some(period)), "{file}");
    }
}
