//! Executes each task with a peer: builds its command line and parses its output.

use crate::inputs::{Inputs, LARGE_MEMORY_MIB};
use crate::install::capture_stdout;
use crate::kvant_driver;
use crate::measurement::Measurement;
use crate::run::{GolEngines, Golly, Lifelib, Task};
use crate::workload::{Topology, Workload};
use anyhow::{Context, Result, bail};
use kvant::io::Format;
use std::time::Instant;

pub(crate) fn run_lifelib(engine: Lifelib, task: Task, inputs: &Inputs) -> Result<Measurement> {
    let mut driver = inputs.peers.lifelib();
    match task {
        Task::Step(workload, generations) => {
            driver
                .args(["step", &format!("{engine:?}").to_lowercase()])
                .arg(inputs.step_file(Workload::plane(workload.cells))?)
                .arg(generations.to_string())
                .arg(workload.rule.lifelib.with_context(|| {
                    format!("lifelib does not support the rule {}", workload.rule.text)
                })?);
            match workload.topology {
                Topology::Plane => &mut driver,
                Topology::Torus(width, height) => {
                    driver.args([width, height].map(|n| n.to_string()))
                }
                Topology::Other(topology) => {
                    bail!("lifelib does not support the topology {topology}")
                }
            }
        }
        Task::LargeStep(name, log2) => driver
            .args(["step", &format!("{engine:?}").to_lowercase()])
            .arg(inputs.large_pattern_file(name)?)
            .args([&format!("2^{log2}"), "b3s23"]),
        Task::Read(workload, format) => driver
            .arg("read")
            .arg(inputs.pattern_file(workload, format)?),
        Task::Write(workload, format) => driver
            .arg("write")
            .arg(inputs.pattern_file(workload, Format::Macrocell)?)
            .arg(inputs.output_path(format)?),
        Task::Identify(names) => driver
            .arg("identify")
            .arg(inputs.rle_bodies_file(task, &kvant_driver::load_builtins(names)?)?),
        Task::Soups(count) => {
            let soups: Result<Vec<_>, _> = (0..count)
                .map(|soup| kvant_driver::soups().get(soup))
                .collect();
            driver
                .arg("soups")
                .arg(inputs.rle_bodies_file(task, &soups?)?)
        }
        _ => bail!("the lifelib driver does not support {task:?}"),
    };
    capture_stdout(&mut driver)?.parse()
}

pub(crate) fn run_gol_engines(
    engine: GolEngines,
    task: Task,
    inputs: &Inputs,
) -> Result<Measurement> {
    let mut driver = inputs.peers.gol_engines();
    match task {
        Task::LargeStep(name, log2) => driver
            .args(["step", &engine.name().to_lowercase()])
            .arg(inputs.large_pattern_file(name)?)
            .arg(format!("2^{log2}"))
            .args([
                engine.thread_count().to_string(),
                LARGE_MEMORY_MIB.to_string(),
            ]),
        Task::Step(workload, generations) => driver
            .args(["step", &engine.name().to_lowercase()])
            .arg(inputs.step_file(Workload::plane(workload.cells))?)
            .arg(generations.to_string()),
        Task::Read(workload, format) => driver
            .arg("read")
            .arg(inputs.pattern_file(workload, format)?),
        Task::Write(workload, format) => driver
            .arg("write")
            .arg(inputs.pattern_file(workload, Format::Macrocell)?)
            .arg(inputs.output_path(format)?),
        _ => bail!("the gol_engines driver does not support {task:?}"),
    };
    capture_stdout(&mut driver)?.parse()
}

pub(crate) fn run_golly(algorithm: Golly, task: Task, inputs: &Inputs) -> Result<Measurement> {
    let mut bgolly = inputs.peers.golly();
    bgolly.arg("-s").arg(inputs.peers.golly_rules());
    bgolly.args(["-a", &algorithm.algorithm_name(), "-M", "4096", "-b", "-m"]);
    match task {
        Task::Step(workload, generations) => {
            let generations = generations.to_string();
            bgolly
                .args([&generations, "-i", &generations])
                .arg(inputs.step_file(workload)?)
        }
        Task::Read(workload, format) => bgolly.arg("0").arg(inputs.pattern_file(workload, format)?),
        Task::Write(workload, format) => bgolly
            .args(["0", "-o"])
            .arg(inputs.output_path(format)?)
            .arg(inputs.pattern_file(workload, format)?),
        _ => bail!("bgolly does not support {task:?}"),
    };
    let start = Instant::now();
    let text = capture_stdout(&mut bgolly)?;
    let wall_seconds = start.elapsed().as_secs_f64();
    let log =
        GollyLog::parse(&text).with_context(|| format!("cannot parse bgolly's output:\n{text}"))?;
    let seconds = match task {
        Task::Step(..) => log.step_seconds,
        Task::Read(..) => log.load_seconds,
        _ => wall_seconds - log.total_seconds,
    };
    Ok(Measurement {
        seconds,
        result: log.population,
        peak_kib: None,
    })
}

/// After loading and after each step, `bgolly -b` prints `TIME GENERATION`, counts the cells, and
/// prints `TIME pop COUNT`. A bounded board forces steps of one generation. Counting is not timed.
#[derive(Debug, PartialEq)]
struct GollyLog {
    load_seconds: f64,
    step_seconds: f64,
    total_seconds: f64,
    population: u64,
}

impl GollyLog {
    fn parse(text: &str) -> Option<Self> {
        let timestamps: Vec<(f64, &str)> = text
            .lines()
            .filter_map(|line| line.split_once(' '))
            .filter_map(|(time, rest)| Some((time.parse().ok()?, rest)))
            .collect();
        let &(total_seconds, last) = timestamps.last()?;
        Some(Self {
            load_seconds: timestamps[0].0,
            step_seconds: timestamps[1..]
                .as_chunks::<2>()
                .0
                .iter()
                .map(|step| step[1].0 - step[0].0)
                .sum(),
            total_seconds,
            population: last.strip_prefix("pop ")?.replace(',', "").parse().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn step_time_excludes_loading_and_counting() {
        let text = "This is bgolly\nWarning: Step size must be 1\n\
                    1 0\n3 pop 7\n3.5 1\n6 pop 8\n6.25 2\n9 pop 1,024\n";
        let log = GollyLog {
            load_seconds: 1.0,
            step_seconds: 0.75,
            total_seconds: 9.0,
            population: 1024,
        };
        assert_eq!(GollyLog::parse(text), Some(log));
    }

    #[test]
    fn golly_error_output_does_not_parse() {
        assert_eq!(
            GollyLog::parse("This is bgolly\nFatal error: bad rule\n"),
            None
        );
    }
}
