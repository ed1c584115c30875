//! Rows that compare kvant with baselines, and their Markdown.

use crate::comparison::{Comparison, compute_mean_ratio, format_rounded};
use crate::measurement::Measurement;
use crate::run::{Run, Task};
use crate::workload::{Cells, Workload};
use std::collections::HashMap;

pub(crate) type Measurements = HashMap<Run, Measurement>;

/// What a row compares.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Metric {
    Time,
    /// Cell updates a second, so that boards of different sizes compare.
    Rate,
    PeakMemory,
    BitsPerCell,
}

#[derive(Clone, Debug)]
pub(crate) enum Baseline {
    BestOf(Vec<Run>),
    /// A fixed cost, in the metric's own unit.
    Limit(f64),
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) kvant_run: Run,
    pub(crate) baseline: Baseline,
    /// The minimum ratio that meets the target.
    pub(crate) target: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// The table's name. The prefix before any `-` names the suite.
    pub(crate) id: &'static str,
    pub(crate) metric: Metric,
    pub(crate) rows: Vec<Row>,
    pub(crate) mean: Mean,
}

/// Whether a table ends with the geometric mean of its ratios.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mean {
    Hidden,
    Shown { target: Option<f64> },
}

impl Metric {
    /// The cost of `task`: lower is better.
    fn cost(self, task: Task, measurement: Measurement) -> f64 {
        let peak_bytes = measurement
            .peak_kib
            .map_or(f64::NAN, |kib| kib as f64 * 1024.0);
        match (self, task) {
            (Self::Time, _) => measurement.seconds,
            (
                Self::Rate,
                Task::Step(
                    Workload {
                        cells: Cells::Soup(width, height),
                        ..
                    },
                    generations,
                ),
            ) => measurement.seconds / (width * height * generations) as f64,
            (
                Self::Rate,
                Task::Operate(
                    Workload {
                        cells: Cells::Soup(width, height),
                        ..
                    },
                    _,
                ),
            ) => measurement.seconds / (width * height) as f64,
            (Self::Rate, Task::Gates) => {
                measurement.seconds / crate::gate_limit::CELL_UPDATE_COUNT as f64
            }
            (Self::PeakMemory, _) => peak_bytes,
            (Self::BitsPerCell, Task::Fill(side)) => peak_bytes * 8.0 / (side * side) as f64,
            _ => unreachable!("{task:?} has no {self:?}"),
        }
    }

    fn format_cost(self, cost: f64) -> String {
        let (value, unit) = match self {
            Self::Time if cost < 1e-3 => (cost * 1e6, "µs"),
            Self::Time if cost < 1.0 => (cost * 1e3, "ms"),
            Self::Time => (cost, "s"),
            Self::Rate => (1e-9 / cost, "G/s"),
            Self::PeakMemory => (cost / f64::from(1 << 20), "MiB"),
            Self::BitsPerCell => (cost, "bits"),
        };
        format!("{} {unit}", format_rounded(value))
    }
}

impl Row {
    pub(crate) fn new(
        name: impl Into<String>,
        kvant_run: Run,
        baselines: impl IntoIterator<Item = Run>,
    ) -> Self {
        let baseline = Baseline::BestOf(baselines.into_iter().collect());
        Self {
            name: name.into(),
            kvant_run,
            baseline,
            target: None,
        }
    }

    pub(crate) fn with_limit(name: impl Into<String>, kvant_run: Run, limit: f64) -> Self {
        Self {
            name: name.into(),
            kvant_run,
            baseline: Baseline::Limit(limit),
            target: Some(1.0),
        }
    }

    pub(crate) fn target(self, ratio: f64) -> Self {
        Self {
            target: Some(ratio),
            ..self
        }
    }

    pub(crate) fn baselines(&self) -> &[Run] {
        match &self.baseline {
            Baseline::BestOf(baselines) => baselines,
            Baseline::Limit(_) => &[],
        }
    }
}

impl Table {
    pub(crate) fn new(
        id: &'static str,
        metric: Metric,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        Self {
            id,
            metric,
            rows: rows.into_iter().collect(),
            mean: Mean::Hidden,
        }
    }

    pub(crate) fn with_mean(self, target: Option<f64>) -> Self {
        Self {
            mean: Mean::Shown { target },
            ..self
        }
    }

    pub(crate) fn suite(&self) -> &'static str {
        self.id.split_once('-').map_or(self.id, |(suite, _)| suite)
    }

    /// The runs of each row, except baselines measured at over `margin` times the lowest cost.
    pub(crate) fn pending_runs(&self, measurements: &Measurements, margin: f64) -> Vec<Run> {
        let mut runs = Vec::new();
        for row in &self.rows {
            let limit = self
                .best_baseline(row, measurements)
                .map_or(f64::INFINITY, |(_, cost)| cost * margin);
            let is_within_margin = |&&run: &&Run| {
                self.cost(run, measurements)
                    .is_none_or(|cost| cost <= limit)
            };
            runs.push(row.kvant_run);
            runs.extend(row.baselines().iter().filter(is_within_margin));
        }
        runs
    }

    /// The result of each row, given a measurement for each of the table's runs.
    pub(crate) fn compare(&self, measurements: &Measurements) -> impl Iterator<Item = Comparison> {
        self.rows.iter().map(|row| {
            let kvant_cost = self
                .metric
                .cost(row.kvant_run.task, measurements[&row.kvant_run]);
            let (baseline, baseline_cost) =
                match (&row.baseline, self.best_baseline(row, measurements)) {
                    (_, Some((run, cost))) => (run.to_string(), cost),
                    (Baseline::Limit(limit), _) => ("limit".to_owned(), *limit),
                    _ => unreachable!("{} has no baseline", row.name),
                };
            Comparison {
                name: row.name.clone(),
                kvant_figure: self.metric.format_cost(kvant_cost),
                baseline,
                baseline_figure: self.metric.format_cost(baseline_cost),
                ratio: baseline_cost / kvant_cost,
                target: row.target,
            }
        })
    }

    /// Every row, with its target.
    pub(crate) fn to_markdown(&self, measurements: &Measurements) -> String {
        let mut text = "| Workload | kvant | Against | Its figure | Ratio | Target |\n|---|--:|---|--:|--:|--:|\n".to_owned();
        let rows: Vec<_> = self.compare(measurements).collect();
        for row in &rows {
            text += &format!(
                "| {} | {} | {} | {} | {} |\n",
                row.name,
                row.kvant_figure,
                row.baseline,
                row.baseline_figure,
                format_ratio_columns(row.ratio, row.target)
            );
        }
        if let Mean::Shown { target } = self.mean {
            let columns = format_ratio_columns(compute_mean_ratio(&rows), target);
            text += &format!("| Geometric mean | | | | {columns} |\n");
        }
        text
    }

    fn cost(&self, run: Run, measurements: &Measurements) -> Option<f64> {
        Some(self.metric.cost(run.task, *measurements.get(&run)?))
    }

    fn best_baseline(&self, row: &Row, measurements: &Measurements) -> Option<(Run, f64)> {
        let costs = row
            .baselines()
            .iter()
            .filter_map(|&run| Some((run, self.cost(run, measurements)?)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// The Ratio and Target columns.
fn format_ratio_columns(ratio: f64, target: Option<f64>) -> String {
    let formatted = format_rounded(ratio);
    let Some(target) = target else {
        return format!("{formatted} |");
    };
    let missed = if ratio < target { ", **missed**" } else { "" };
    format!("{formatted} | {}{missed}", (target * 100.0).round() / 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::{Golly, Lifelib, Setup};

    #[test]
    fn a_ratio_is_per_cell_and_against_the_best_baseline() {
        let kvant_run = Task::Step(Workload::torus(1000, 1000), 1000).by(Setup::GRID);
        let large = Task::Step(Workload::torus(4000, 1000), 1000).by(Lifelib::Tiles);
        let slow = kvant_run.task.by(Golly::QuickLife);
        let measurement = |seconds| Measurement {
            seconds,
            result: 0,
            peak_kib: None,
        };
        let measurements = Measurements::from([
            (kvant_run, measurement(0.01)),
            (large, measurement(0.16)),
            (slow, measurement(0.1)),
        ]);
        let table = Table::new(
            "grid",
            Metric::Rate,
            [Row::new("soup", kvant_run, [slow, large]).target(5.0)],
        );

        let line = "| soup | 100 G/s | lifelib Tiles | 25.0 G/s | 4.00 | 5, **missed** |";
        assert_eq!(table.to_markdown(&measurements).lines().last(), Some(line));
        assert_eq!(
            table.pending_runs(&Measurements::new(), 1.5),
            [kvant_run, slow, large]
        );
        assert_eq!(table.pending_runs(&measurements, 1.5), [kvant_run, large]);
    }
}
