//! Times gol_engines for `compare`, which describes the protocol in its `measurement` module.
//!
//! ```text
//! gol-engines-driver step ENGINE FILE GENERATIONS [THREADS MEMORY_MIB]
//! gol-engines-driver read FILE
//! gol-engines-driver write FILE OUTPUT
//! ```
//!
//! `ENGINE` is `torus`; `small`, `sync` or `async` for HashLife; or `streamsmall`, `streamsync` or
//! `streamasync`. Only the `async` engines use threads. `GENERATIONS` is a number or `2^N`. A file's
//! extension gives its format.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use gol_engines::{
    BigInt, GoLEngine, HashLifeEngineAsync, HashLifeEngineSmall, HashLifeEngineSync, Pattern,
    SIMDEngine, StreamLifeEngineAsync, StreamLifeEngineSmall, StreamLifeEngineSync, Topology,
    WORKER_THREADS,
};

/// The `sync` engine's table does not grow. This holds all of Golly's patterns, but not the soup.
const DEFAULT_MEMORY_MIB: u32 = 256;
const MIN_DURATION: Duration = Duration::from_millis(200);

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["step", engine, file, generations] => {
            select_engine(engine)?(file, &parse_steps(generations)?, None)
        }
        ["step", engine, file, generations, threads, memory_mib] => {
            WORKER_THREADS.store(threads.parse()?, Ordering::Relaxed);
            select_engine(engine)?(file, &parse_steps(generations)?, Some(memory_mib.parse()?))
        }
        ["read", file] => report(|| {
            let start = Instant::now();
            let pattern = Pattern::from_file(file)?;
            Ok((start.elapsed(), pattern.population()))
        }),
        ["write", file, output] => {
            let pattern = Pattern::from_file(file)?;
            report(|| {
                let start = Instant::now();
                pattern.to_file(output)?;
                Ok((start.elapsed(), pattern.population()))
            })
        }
        _ => bail!("unknown mode: see main.rs"),
    }
}

type StepFunction = fn(&str, &[u32], Option<u32>) -> Result<()>;

fn select_engine(name: &str) -> Result<StepFunction> {
    Ok(match name {
        "torus" => step::<SIMDEngine, true>,
        "small" => step::<HashLifeEngineSmall, false>,
        "sync" => step::<HashLifeEngineSync, false>,
        "async" => step::<HashLifeEngineAsync, false>,
        "streamsmall" => step::<StreamLifeEngineSmall, false>,
        "streamsync" => step::<StreamLifeEngineSync, false>,
        "streamasync" => step::<StreamLifeEngineAsync, false>,
        _ => bail!("unknown engine {name:?}: see main.rs"),
    })
}

/// The exponents of the powers of two that sum to `generations`.
fn parse_steps(generations: &str) -> Result<Vec<u32>> {
    if let Some(exponent) = generations.strip_prefix("2^") {
        return Ok(vec![exponent.parse()?]);
    }
    let generations: u64 = generations.parse()?;
    Ok((0..u64::BITS)
        .filter(|bit| generations >> bit & 1 == 1)
        .collect())
}

fn step<E: GoLEngine, const IS_TORUS: bool>(
    file: &str,
    steps_log2: &[u32],
    memory_mib: Option<u32>,
) -> Result<()> {
    let topology = match IS_TORUS {
        true => Topology::Torus,
        false => Topology::Unbounded,
    };
    let pattern = Pattern::from_file(file)?;
    report(|| {
        // `sync` touches its whole table here. Other engines allocate while they step.
        let start = Instant::now();
        let mut engine = E::new(memory_mib.unwrap_or(DEFAULT_MEMORY_MIB));
        // A table of a given size is usually far larger than necessary, so its allocation is not timed.
        let allocation = memory_mib.map_or(start.elapsed(), |_| Duration::ZERO);
        engine.load_pattern(&pattern, topology)?;
        let start = Instant::now();
        for &log2 in steps_log2 {
            engine.update(log2)?;
        }
        Ok((
            allocation + start.elapsed(),
            engine.current_state().population(),
        ))
    })
}

fn report(mut attempt: impl FnMut() -> Result<(Duration, BigInt)>) -> Result<()> {
    let start = Instant::now();
    let (mut best, count) = attempt()?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let mut words = status.split_whitespace();
    let peak_kib = words.find(|&word| word == "VmHWM:").and(words.next());
    while start.elapsed() < MIN_DURATION {
        best = best.min(attempt()?.0);
    }
    println!(
        "{} {count} {}",
        best.as_secs_f64(),
        peak_kib.context("no peak memory")?
    );
    Ok(())
}
