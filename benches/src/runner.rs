//! Measures a suite: interleaves the runs, keeps each one's best time, and cross-checks the results.

use crate::inputs::Inputs;
use crate::install::capture_stdout;
use crate::measurement::Measurement;
use crate::run::{Program, Run, Task};
use crate::table::{Measurements, Table};
use crate::{peer_drivers, suites};
use anyhow::{Context, Result, ensure};
use std::collections::{HashMap, HashSet};
use std::process::Command;

/// A baseline this many times slower than the fastest of its row is not run again.
const MAX_RERUN_SLOWDOWN: f64 = 1.5;

#[derive(Debug)]
pub(crate) struct Runner<'a> {
    inputs: Inputs<'a>,
    results: ResultLog,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(inputs: Inputs<'a>) -> Self {
        Self {
            inputs,
            results: ResultLog::default(),
        }
    }

    pub(crate) fn measure(&mut self, tables: &[Table], rounds: u32) -> Result<Measurements> {
        let mut measurements = Measurements::new();
        for _ in 0..rounds {
            let mut done = HashSet::new();
            for table in tables {
                for run in table.pending_runs(&measurements, MAX_RERUN_SLOWDOWN) {
                    if done.insert(run) {
                        let measurement = self.run(run)?;
                        let best = measurements.entry(run).or_insert(measurement);
                        best.seconds = best.seconds.min(measurement.seconds);
                    }
                }
            }
        }
        // A result computed only by kvant must be confirmed by a peer, and vice versa.
        for cross_check in measurements
            .keys()
            .filter_map(|run| run.task.canonical().cross_checks())
            .flatten()
        {
            if !self.results.has_result_from_side(cross_check) {
                self.run(cross_check)?;
            }
        }
        Ok(measurements)
    }

    fn run(&mut self, run: Run) -> Result<Measurement> {
        let Run { program, task } = run;
        let measurement = match program {
            Program::Kvant(setup) => self.run_kvant(run, setup.threads),
            Program::Lifelib(engine) => peer_drivers::run_lifelib(engine, task, &self.inputs),
            Program::GolEngines(engine) => {
                peer_drivers::run_gol_engines(engine, task, &self.inputs)
            }
            Program::Golly(algorithm) => peer_drivers::run_golly(algorithm, task, &self.inputs),
        };
        let measurement = measurement.with_context(|| format!("{run:?} failed"))?;
        self.results.record(run, measurement.result)?;
        Ok(measurement)
    }

    /// Re-executes this program, so that kvant too has a new process and its own peak memory.
    fn run_kvant(&self, run: Run, threads: usize) -> Result<Measurement> {
        let index = suites::kvant_runs().iter().position(|&other| other == run);
        capture_stdout(
            Command::new(std::env::current_exe()?)
                .args([
                    "--run",
                    &index
                        .with_context(|| format!("{run:?} is not in any suite"))?
                        .to_string(),
                    "--inputs",
                ])
                .arg(self.inputs.directory)
                .args(
                    self.inputs
                        .large_patterns
                        .iter()
                        .flat_map(|path| ["--large-patterns".as_ref(), *path]),
                )
                .env("RAYON_NUM_THREADS", threads.to_string()),
        )?
        .parse()
    }
}

/// The runs of each canonical task, with their results.
#[derive(Debug, Default)]
struct ResultLog(HashMap<Task, Vec<(Run, u64)>>);

impl ResultLog {
    fn record(&mut self, run: Run, result: u64) -> Result<()> {
        let recorded = self.0.entry(run.task.canonical()).or_default();
        if let Some((other, expected)) = recorded.first() {
            ensure!(
                result == *expected,
                "{run} returned {result} and {other} returned {expected} for {:?}",
                run.task
            );
        }
        recorded.push((run, result));
        Ok(())
    }

    /// Whether the task of `run` has a result from the same side: kvant, or any peer.
    fn has_result_from_side(&self, run: Run) -> bool {
        let mut recorded = self.0.get(&run.task.canonical()).into_iter().flatten();
        recorded.any(|(other, _)| other.program.is_peer() == run.program.is_peer())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::{Lifelib, Setup};
    use crate::workload::{Cells, Workload};

    #[test]
    fn populations_must_agree_across_programs() {
        let workload = Workload::plane(Cells::Named("r-pentomino"));
        let peer = Task::Step(workload, 1103).by(Lifelib::HashLife);
        let mut results = ResultLog::default();
        results
            .record(Task::Lifespan(workload, 1103).by(Setup::UNIVERSE), 116)
            .unwrap();
        assert!(!results.has_result_from_side(peer));
        assert!(results.record(peer, 115).is_err());
        results.record(peer, 116).unwrap();
        assert!(results.has_result_from_side(peer));
    }
}
