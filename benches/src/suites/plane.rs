//! Life in sparse tiles.

use crate::run::{Golly, Lifelib, Setup, Task};
use crate::table::{Metric, Row, Table};
use crate::workload::{Cells, Workload};

const fn step(cells: Cells, generations: u64) -> Task {
    Task::Step(Workload::plane(cells), generations)
}

/// Each with its target. The counts are even, because lifelib's tiles run two generations at a time.
pub(super) const WORKLOADS: [(&str, Task, Option<f64>); 5] = [
    (
        "R-pentomino, 1104",
        step(Cells::Named("r-pentomino"), 1104),
        Some(1.6),
    ),
    ("Acorn, 5206", step(Cells::Named("acorn"), 5206), Some(1.6)),
    (
        "Lidka, 29056",
        step(Cells::Named("lidka-13"), 29056),
        Some(1.6),
    ),
    (
        "1024² soup, 10,000",
        step(Cells::Soup(1024, 1024), 10_000),
        Some(1.6),
    ),
    (
        "Breeder, 10,000",
        step(Cells::Golly("Life/Breeders/breeder.lif"), 10_000),
        Some(1.6),
    ),
];

pub(super) fn tables() -> Vec<Table> {
    let rows = WORKLOADS.map(|(name, task, target)| {
        let baselines = [
            task.by(Lifelib::Tiles),
            task.by(Lifelib::Leaves),
            task.by(Golly::QuickLife),
        ];
        Row {
            target,
            ..Row::new(name, task.by(Setup::PLANE), baselines)
        }
    });
    vec![Table::new("plane", Metric::Time, rows).with_mean(Some(2.0))]
}
