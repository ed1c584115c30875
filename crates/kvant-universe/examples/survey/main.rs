//! Times `Universe` against each engine on random jobs, and prints the worst ratios.
//!
//! ```sh
//! cargo run --release -p kvant-universe --example survey -- [FIRST_SEED] [JOB_COUNT] [THREAD_COUNT]
//! ```

mod job;
mod timing;

use job::Job;
use std::time::Duration;
use timing::{Comparison, compare_engines};

/// A job is shortened until its best engine finishes within this time.
const TIMEOUT: Duration = Duration::from_millis(60);
const WORST_JOB_COUNT: usize = 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let parse_argument = |index, default| {
        (std::env::args().nth(index)).map_or(Ok(default), |text| text.parse::<u64>())
    };
    let first_seed = parse_argument(1, 0)?;
    let seeds = first_seed..first_seed + parse_argument(2, 200)?.max(1);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(parse_argument(3, 1)? as usize)
        .build()?;

    let run_job = |seed| {
        let mut job = Job::from_seed(seed);
        let comparison = pool.install(|| compare_engines(&mut job, TIMEOUT));
        let line = format!("{} | seed {seed}: {job}", format_comparison(&comparison));
        eprintln!("{line}");
        (comparison.ratio(), line)
    };
    let mut results: Vec<_> = seeds.map(run_job).collect();
    results.sort_by(|left, right| left.0.total_cmp(&right.0));

    println!("The time of Universe divided by that of the best engine:");
    for (_, line) in results.iter().rev().take(WORST_JOB_COUNT) {
        println!("{line}");
    }
    for percentile in [10, 50, 90, 99, 100] {
        let (ratio, _) = results[(results.len() * percentile).div_ceil(100) - 1];
        println!("percentile {percentile}: {ratio:.2}");
    }
    for limit in [1.5, 3.0] {
        let count = results.iter().filter(|(ratio, _)| *ratio > limit).count();
        println!("above {limit}: {count} of {}", results.len());
    }
    Ok(())
}

fn format_comparison(comparison: &Comparison) -> String {
    let engines =
        (comparison.engine_times.iter()).map(|(time, kind)| format!(", {kind} {time:.1?}"));
    format!(
        "{:5.2} | universe {:.1?}{}",
        comparison.ratio(),
        comparison.universe_time,
        engines.collect::<String>()
    )
}
