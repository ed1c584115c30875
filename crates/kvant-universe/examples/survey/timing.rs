//! Timing one job on `Universe` and on each engine that can run it.

use crate::job::Job;
use kvant_core::{Budget, Cancel, Count, Engine, EngineKind, Pattern, Result};
use kvant_hashlife::{HashLife, StreamLife};
use kvant_life::{Grid, Options, Plane};
use kvant_range::RangeEngine;
use kvant_table::TableEngine;
use kvant_universe::Universe;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

type Constructor = fn(&Pattern) -> Result<Box<dyn Engine>>;

const ENGINES: [(EngineKind, Constructor); 6] = [
    (EngineKind::Grid, |start| Ok(Box::new(Grid::new(start)?))),
    (EngineKind::Plane, |start| {
        Ok(Box::new(Plane::on_board(start, Options::new())?))
    }),
    (EngineKind::Table, |start| {
        Ok(Box::new(TableEngine::new(start)?))
    }),
    (EngineKind::Range, |start| {
        Ok(Box::new(RangeEngine::new(start)?))
    }),
    (EngineKind::HashLife, |start| {
        Ok(Box::new(HashLife::new(start)?))
    }),
    (EngineKind::StreamLife, |start| {
        Ok(Box::new(StreamLife::new(start)?))
    }),
];
const UNIVERSE: Constructor = |start| Ok(Box::new(Universe::new(start)?));

/// Each time is the minimum of this many runs, so none includes compiling the rule.
const RUN_COUNT: usize = 3;
/// `Universe` is stopped at this multiple of the timeout.
const UNIVERSE_TIMEOUT_FACTOR: u32 = 50;

pub(crate) struct Comparison {
    pub(crate) universe_time: Duration,
    /// The engines that finished, fastest first.
    pub(crate) engine_times: Vec<(Duration, EngineKind)>,
}

impl Comparison {
    pub(crate) fn ratio(&self) -> f64 {
        self.universe_time.div_duration_f64(self.engine_times[0].0)
    }
}

/// Times `job`, after shortening it until some engine finishes within `timeout`.
pub(crate) fn compare_engines(job: &mut Job, mut timeout: Duration) -> Comparison {
    let mut finishers = find_finishers(job, timeout);
    while finishers.is_empty() {
        timeout += timeout / 4;
        finishers = find_finishers(job, timeout);
    }
    let mut universe_time = Duration::MAX;
    for _ in 0..RUN_COUNT {
        let run = run_job(job, UNIVERSE, UNIVERSE_TIMEOUT_FACTOR * timeout);
        let run = run.expect("Universe accepts every job");
        universe_time = universe_time.min(run.time);
        let best_time = finishers[0].0.time;
        for (best_run, _, constructor) in &mut finishers {
            let is_finished = run.generation == job.generations;
            assert!(
                !is_finished || best_run.population == run.population,
                "{job}"
            );
            if best_run.time <= 2 * best_time
                && let Ok(run) = run_job(job, *constructor, UNIVERSE_TIMEOUT_FACTOR * timeout)
            {
                best_run.time = best_run.time.min(run.time);
            }
        }
        finishers.sort_by_key(|(run, ..)| run.time);
    }
    Comparison {
        universe_time,
        engine_times: (finishers.iter().map(|(run, kind, _)| (run.time, *kind))).collect(),
    }
}

/// The engines that finish `job`, fastest first. If none does, `job` is cut to what the best one reached.
fn find_finishers(job: &mut Job, timeout: Duration) -> Vec<(Run, EngineKind, Constructor)> {
    let mut runs: Vec<_> = (ENGINES.into_iter())
        .filter_map(|(kind, new)| Some((run_job(job, new, timeout).ok()?, kind, new)))
        .collect();
    let reached = (runs.iter().map(|(run, ..)| run.generation)).max();
    runs.retain(|(run, ..)| run.generation == job.generations);
    runs.sort_by_key(|(run, ..)| run.time);
    while runs.is_empty() && job.generations > reached.unwrap_or(0).max(1) {
        job.generations = job.generations.div_ceil(4);
    }
    runs
}

struct Run {
    time: Duration,
    generation: u64,
    population: Count,
}

/// Times building an engine and stepping it.
fn run_job(job: &Job, constructor: Constructor, timeout: Duration) -> Result<Run> {
    // A deadline would add a reading of the clock to each short step.
    let cancel = Cancel::new();
    let budget = Budget::new().with_cancel(&cancel);
    let (_completion_sender, completion) = channel::<()>();
    std::thread::spawn(move || {
        if completion.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
            cancel.cancel();
        }
    });
    let start = read_clock();
    let mut engine = constructor(&job.pattern)?;
    let mut remaining = job.generations;
    while remaining > 0 {
        let step_size = job.step_size.min(remaining);
        if engine.advance(&step_size.into(), &budget).is_err() {
            break;
        }
        remaining -= step_size;
    }
    Ok(Run {
        time: read_clock() - start,
        generation: engine.generation().to_u64().unwrap_or(u64::MAX),
        population: engine.population(),
    })
}

/// With one thread this is its CPU time, which other processes affect little. Otherwise it is wall time.
fn read_clock() -> Duration {
    #[cfg(unix)]
    if rayon::current_num_threads() == 1 {
        let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
        return time.try_into().expect("CPU time is positive");
    }
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}
