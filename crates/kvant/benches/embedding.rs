//! Times dense reads and writes, and many small patterns on one engine: `cargo bench -p kvant --bench embedding`.

use kvant::prelude::*;
use kvant::{EngineKind, Options, Result};
use kvant_core::random::mix;
use std::hint::black_box;
use std::time::Instant;

const AREA: Rect = Rect::new(-1000, -1000, 2000, 2000);
const ROUND_COUNT: u64 = 20;
const CANDIDATE_COUNT: u64 = 1_000_000;

const ENGINES_AND_RULES: [(EngineKind, &str); 13] = [
    (EngineKind::Grid, "B3/S23:T2000,2000"),
    (EngineKind::Grid, "345/2/4:T2000,2000"),
    (EngineKind::Grid, "345/2/256:T2000,2000"),
    (EngineKind::Plane, "B3/S23"),
    (EngineKind::Plane, "345/2/4"),
    (EngineKind::Plane, "345/2/256"),
    (EngineKind::HashLife, "B3/S23"),
    (EngineKind::HashLife, "345/2/4"),
    (EngineKind::HashLife, "345/2/256"),
    (EngineKind::Range, "R2,C0,S5-9,B7-8"),
    (EngineKind::Range, "R2,C256,S5-9,B7-8"),
    (EngineKind::Table, "WireWorld"),
    (EngineKind::Table, "LifeSuper"),
];

/// The least time of `run`, in milliseconds. It receives the round's number.
fn time_best_round(mut run: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    (0..ROUND_COUNT as usize).try_fold(f64::MAX, |best, round| {
        let start = Instant::now();
        run(round)?;
        Ok(best.min(start.elapsed().as_secs_f64() * 1e3))
    })
}

/// Prints the times to write and to read uniformly random states. Each write replaces different cells.
fn time_dense_access<T>(
    name: &str,
    state_count: u16,
    mut target: T,
    write: impl Fn(&mut T, &[u8]) -> Result<()>,
    read: impl Fn(&T, &mut [u8]) -> Result<()>,
) -> Result<()> {
    let cell_count = AREA.width * AREA.height;
    let inputs = [0, cell_count].map(|first| {
        let states =
            (first..first + cell_count).map(|index| (mix(index) % u64::from(state_count)) as u8);
        states.collect::<Vec<_>>()
    });
    let mut output = vec![0; cell_count as usize];
    let write_time = time_best_round(|round| write(&mut target, &inputs[round % 2]))?;
    let read_time = time_best_round(|_| read(&target, &mut output))?;
    assert!(
        output == inputs[(ROUND_COUNT as usize - 1) % 2],
        "{name} returned other states"
    );
    println!("| {name} | {state_count} | {write_time:.1} | {read_time:.1} |");
    Ok(())
}

/// Prints the time to run random 5x5 patterns for 200 generations each.
fn time_candidates(name: &str, mut engine: impl Engine) -> Result<()> {
    let start = Instant::now();
    for bits in (0..CANDIDATE_COUNT).map(mix) {
        engine.reset()?;
        for index in (0..25).filter(|index| bits >> index & 1 == 1) {
            engine.set(index % 5, index / 5, true)?;
        }
        engine.step(200)?;
        black_box(engine.population());
    }
    println!(
        "{CANDIDATE_COUNT} candidates on {name}: {:.1?}",
        start.elapsed()
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("| Cells | States | Write, ms | Read, ms |\n|---|--:|--:|--:|");
    for state_count in [2, 4, 256] {
        time_dense_access(
            "pattern",
            state_count,
            Pattern::new(),
            |pattern, states| Pattern::from_dense_states(AREA, states).map(|new| *pattern = new),
            |pattern, states| pattern.read_states(AREA, states),
        )?;
    }
    for (engine, rule) in ENGINES_AND_RULES {
        let empty = Pattern::new().with_rule(rule.parse()?);
        time_dense_access(
            &engine.to_string(),
            empty.rule().states(),
            Universe::pinned(&empty, engine, Options::new())?,
            |universe, states| universe.write_states(AREA, states),
            |universe, states| universe.read_states(AREA, states),
        )?;
    }
    time_candidates("Plane", Plane::new(&Pattern::new())?)?;
    Ok(time_candidates(
        "Universe",
        Universe::new(&Pattern::new())?,
    )?)
}
