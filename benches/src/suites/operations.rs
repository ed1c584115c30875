//! Everything but stepping, on soups of prime sizes.

use crate::operations::Operation;
use crate::run::{Run, Setup, Task};
use crate::table::{Metric, Row, Table};
use crate::workload::{Cells, Workload};

/// About a million cells, and ten times that.
const SMALL: (u64, u64) = (1009, 997);
const LARGE: (u64, u64) = (3203, 3191);

fn operation_run(setup: Setup, operation: Operation, (width, height): (u64, u64)) -> Run {
    let workload = match setup {
        Setup::GRID => Workload::torus(width, height),
        _ => Workload::plane(Cells::Soup(width, height)),
    };
    Task::Operate(workload, operation).by(setup)
}

fn calls() -> Vec<(String, Setup, Operation)> {
    let mut calls = Vec::new();
    let mut add = |owner: &str, setup, operations: &[(&str, Operation)]| {
        let named = operations
            .iter()
            .map(|&(name, operation)| (format!("`{owner}::{name}`"), setup, operation));
        calls.extend(named);
    };
    let on_engines = [
        ("new", Operation::Build),
        ("population", Operation::Population),
        ("bounds", Operation::Bounds),
        ("to_pattern", Operation::ToPattern),
        ("paste", Operation::Paste),
    ];
    add("Grid", Setup::GRID, &on_engines);
    add(
        "Grid",
        Setup::GRID,
        &[
            ("randomize", Operation::Randomize),
            ("row", Operation::Rows),
        ],
    );
    add("Plane", Setup::PLANE, &on_engines);
    add("HashLife", Setup::HASHLIFE, &on_engines);
    add(
        "Pattern",
        Setup::UNIVERSE,
        &[
            ("random", Operation::Random),
            ("transformed", Operation::Transpose),
            ("union", Operation::Union),
            ("eq", Operation::Compare),
            ("cells", Operation::ListCells),
        ],
    );
    calls
}

pub(super) fn tables() -> Vec<Table> {
    let copy = operation_run(Setup::UNIVERSE, Operation::Copy, LARGE);
    let table = |id, metric, baseline: &dyn Fn(Setup, Operation) -> Run| {
        let row = |(name, setup, operation)| {
            Row::new(
                name,
                operation_run(setup, operation, LARGE),
                [baseline(setup, operation)],
            )
        };
        Table::new(id, metric, calls().into_iter().map(row))
    };
    vec![
        table("operations-bound", Metric::Time, &|_, _| copy),
        table("operations-growth", Metric::Rate, &|setup, operation| {
            operation_run(setup, operation, SMALL)
        }),
    ]
}
