//! `Universe` against the fastest manually selected engine.

use super::grid::{MILLION_CELLS, square_torus};
use super::{hashlife, plane};
use crate::run::{Setup, Task};
use crate::table::{Metric, Row, Table};

/// Plane is skipped for larger steps, which would take it from seconds to years.
const MAX_PLANE_LOG2: u32 = 16;

pub(super) fn tables() -> Vec<Table> {
    let row = |name: &str, task: Task, engines: &[Setup]| {
        let baselines = engines.iter().map(|&engine| task.by(engine));
        Row::new(name, task.by(Setup::UNIVERSE), baselines).target(1.0 / 1.5)
    };
    let both = [Setup::HASHLIFE, Setup::PLANE];
    let mut rows = vec![
        row("1024² torus, 1000", MILLION_CELLS, &[Setup::GRID]),
        row(
            "1024² torus, 10,000",
            square_torus(1024, 10_000),
            &[Setup::GRID],
        ),
        row(
            "4096² torus, 1000",
            square_torus(4096, 1000),
            &[Setup::GRID],
        ),
        row(
            "16384² torus, 100",
            square_torus(16384, 100),
            &[Setup::GRID],
        ),
    ];
    rows.extend(plane::WORKLOADS.map(|(name, task, _)| row(name, task, &both)));
    rows.extend(hashlife::LONG_STEPS.map(|step| {
        let engines = if step.log2 <= MAX_PLANE_LOG2 {
            &both[..]
        } else {
            &[Setup::HASHLIFE]
        };
        row(&step.name(), step.task(), engines)
    }));
    vec![Table::new("universe", Metric::Time, rows)]
}
