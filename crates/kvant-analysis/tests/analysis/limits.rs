//! Limits, interruptions and rejected input.

use crate::*;
use kvant_analysis::{AnalysisError, Analyzer, Cutoff, Fate, Growth, Outcome, lifespan};
use kvant_core::{Budget, Cancel, Count, MemoryCap, Stop};
use kvant_life::Options;
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

#[track_caller]
fn unwrap_undecided(fate: &Fate) -> (Cutoff, Growth) {
    assert!(fate.census().is_empty() && !fate.census().is_available());
    assert_eq!(fate.census().to_string(), "unavailable");
    match fate.outcome() {
        Outcome::Undecided { cutoff, growth } => (*cutoff, growth.clone()),
        _ => panic!("{fate}"),
    }
}

#[test]
fn a_gun_is_undecided_and_its_growth_is_given() {
    let fate = Analyzer::new()
        .with_limit(30_000)
        .lifespan(&parse_life(GOSPER_GUN))
        .unwrap();
    let (cutoff, growth) = unwrap_undecided(&fate);
    assert_eq!(cutoff, Cutoff::Limit(30_000));
    assert_eq!(
        (fate.generation(), fate.population()),
        (30_000.into(), 5036.into())
    );
    assert!((growth.per_generation() - 5.0 / 30.0).abs() < 1e-9);
}

#[test]
fn a_puffer_is_undecided() {
    let fate = Analyzer::new()
        .with_limit(10_000)
        .lifespan(&parse_life(BLOCK_LAYER))
        .unwrap();
    assert_eq!(unwrap_undecided(&fate).1.to, 1183);
}

#[test]
fn the_limit_is_exact() {
    let stable_within = |limit| {
        Analyzer::new()
            .with_limit(limit)
            .lifespan(&parse_life(R_PENTOMINO))
            .unwrap()
    };
    assert_eq!(unwrap_undecided(&stable_within(1102)).1.to, 118);
    assert_eq!(stable_within(1103).generation(), 1103);
    assert!(stable_within(1103).is_stable());
    assert_eq!(stable_within(0).generation(), 0);
    assert!(
        Analyzer::new()
            .with_limit(0)
            .lifespan(&parse_life(BLOCK))
            .unwrap()
            .is_stable()
    );
}

#[test]
fn an_explosion_ends_at_the_population_limit_or_the_memory_cap() {
    let seeds = parse_with_rule("B2/S", R_PENTOMINO) | parse_life("2o$3bo$o2b2o!").translated(5, 5);
    let fate = Analyzer::new()
        .with_population_limit(5000)
        .lifespan(&seeds)
        .unwrap();
    assert_eq!(unwrap_undecided(&fate).0, Cutoff::Population(5000));

    let cap = MemoryCap::from_mib(1);
    let analyzer = Analyzer::new().with_options(Options::new().with_memory_cap(cap));
    let fate = analyzer.lifespan(&seeds).unwrap();
    assert_eq!(
        unwrap_undecided(&fate).0,
        Cutoff::Stopped(Stop::Memory(cap))
    );
}

#[test]
fn a_cancelled_run_reports_its_generation() {
    let cancel = Cancel::new();
    let token = cancel.clone();
    let budget = Budget::new()
        .with_cancel(&cancel)
        .with_progress(move |generation| {
            if *generation >= 500 {
                token.cancel();
            }
        });
    let fate = Analyzer::new()
        .with_budget(budget)
        .lifespan(&parse_life(R_PENTOMINO))
        .unwrap();
    assert_eq!(unwrap_undecided(&fate).0, Cutoff::Stopped(Stop::Cancelled));
    let reached = fate.generation().to_u64().unwrap();
    assert!((500..1103).contains(&reached));
    assert_eq!(
        fate.population(),
        advance_naively(&parse_life(R_PENTOMINO), reached).population()
    );
}

#[test]
fn out_of_range_input_is_rejected() {
    let wide = parse_life(BLOCK) | parse_life(BLOCK).translated(Count::power_of_two(61), 0);
    assert_eq!(
        lifespan(&wide),
        Err(AnalysisError::TooWide(Count::power_of_two(61) + 2))
    );
    let unlimited = Analyzer::new().with_limit(u64::MAX);
    assert_eq!(
        unlimited.lifespan(&parse_life(BLOCK)),
        Err(AnalysisError::Limit(u64::MAX))
    );
}

/// A budget that is cancelled when the reported generation first decreases, which is when a phase
/// after the main run starts.
fn cancel_after_main_run() -> Budget {
    let (cancel, latest) = (Cancel::new(), Mutex::new(Count::ZERO));
    Budget::new()
        .with_cancel(&cancel)
        .with_progress(move |generation| {
            let previous = std::mem::replace(&mut *latest.lock().unwrap(), generation.clone());
            if *generation < previous {
                cancel.cancel();
            }
        })
}

#[test]
fn an_interruption_after_the_proof_keeps_the_period() {
    let row = (0..40).map(|index| parse_life(PENTADECATHLON).translated(0, 12 * index));
    let analyzer = Analyzer::new().with_budget(cancel_after_main_run());
    let identity = analyzer
        .identify(&row.reduce(|a, b| a | b).unwrap())
        .unwrap();
    assert_eq!((identity.period(), identity.apgcode()), (Some(15), None));
    assert!(identity.is_proved());
    assert_eq!(identity.stop(), Some(Stop::Cancelled));
}

#[test]
fn a_cancelled_budget_stops_even_a_proof_at_generation_0() {
    let cancel = Cancel::new();
    cancel.cancel();
    let analyzer = Analyzer::new()
        .with_limit(0)
        .with_budget(Budget::new().with_cancel(&cancel));
    assert_eq!(
        analyzer.lifespan(&parse_life(BLOCK)).unwrap().stop(),
        Some(Stop::Cancelled)
    );
    let identity = analyzer
        .identify_with_period(&parse_life(GLIDER), 4)
        .unwrap();
    assert_eq!(identity.stop(), Some(Stop::Cancelled));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn each_call_of_a_reused_analyzer_has_the_whole_timeout() {
    let timeout = Duration::from_secs(3);
    let analyzer = Analyzer::new().with_budget(Budget::new().with_timeout(timeout));
    assert!(analyzer.lifespan(&parse_life(BLOCK)).unwrap().is_stable());
    std::thread::sleep(timeout);
    assert!(analyzer.lifespan(&parse_life(BLOCK)).unwrap().is_stable());
    assert!(analyzer.identify(&parse_life(BLOCK)).unwrap().is_proved());
}

#[test]
fn a_memory_cap_gives_the_same_fate_or_a_stop() {
    let (relay, mut outcomes) = (parse_life(RELAY), BTreeSet::new());
    let analyzer = Analyzer::new().with_limit(100);
    let expected = analyzer.lifespan(&relay).unwrap();
    for cap in (14..22).map(|exponent| MemoryCap::from_bytes(1 << exponent)) {
        let options = Options::new().with_memory_cap(cap);
        match analyzer.clone().with_options(options).lifespan(&relay) {
            Ok(fate) if fate == expected => outcomes.insert("stable"),
            Ok(fate) if fate.stop() == Some(Stop::Memory(cap)) => outcomes.insert("stopped"),
            Err(AnalysisError::Engine(kvant_core::Error::Memory { .. })) => false,
            other => panic!("{cap}: {other:?}"),
        };
    }
    assert_eq!(outcomes.len(), 2, "{outcomes:?}");
}

#[test]
fn results_survive_serialization() {
    let analyzer = Analyzer::new().with_limit(2000);
    let torus = parse_with_rule("B3/S23:T10,10", GLIDER);
    for pattern in [
        parse_life(GLIDER),
        parse_life(R_PENTOMINO),
        parse_life(GOSPER_GUN),
        parse_life("o!"),
        torus,
    ] {
        let results = (
            analyzer.lifespan(&pattern).unwrap(),
            analyzer.identify(&pattern).unwrap(),
        );
        let json = serde_json::to_string(&results).unwrap();
        assert_eq!(results, serde_json::from_str(&json).unwrap());
    }
    let census = lifespan(&parse_life(BLOCK)).unwrap().census().clone();
    assert_eq!(serde_json::to_string(&census).unwrap(), r#"[["xs4_33",1]]"#);
    assert_eq!(census, serde_json::from_str(r#"[["xs4_33",1]]"#).unwrap());
}
