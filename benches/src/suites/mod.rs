//! The workloads and their targets.

mod analysis;
mod cores;
mod files;
mod grid;
mod hashlife;
pub(crate) mod large;
mod multi_state;
mod operations;
mod plane;
mod puzzles;
mod range;
mod render;
mod rules;
mod universe;

use crate::run::Run;
use crate::table::Table;
use crate::workload::LIFE;

pub(crate) fn tables() -> Vec<Table> {
    [
        grid::tables(),
        plane::tables(),
        rules::tables(),
        range::tables(),
        multi_state::tables(),
        hashlife::tables(),
        large::tables(),
        cores::tables(),
        universe::tables(),
        files::tables(),
        analysis::tables(),
        render::tables(),
        operations::tables(),
        puzzles::tables(),
    ]
    .concat()
}

/// Every run by kvant, cross-checks included, in a fixed order.
pub(crate) fn kvant_runs() -> Vec<Run> {
    let rows = tables().into_iter().flat_map(|table| table.rows);
    let mut runs: Vec<Run> = rows
        .flat_map(|row| [&[row.kvant_run], row.baselines()].concat())
        .collect();
    let cross_checks: Vec<_> = runs
        .iter()
        .filter_map(|run| run.task.canonical().cross_checks())
        .collect();
    runs.extend(cross_checks.concat());
    runs.retain(|run| !run.program.is_peer());
    runs
}

/// The rules to compile into lifelib. Its driver expects Life first.
pub(crate) fn lifelib_rules() -> Vec<&'static str> {
    [LIFE]
        .iter()
        .chain(&rules::RULES)
        .filter_map(|rule| rule.lifelib)
        .collect()
}
