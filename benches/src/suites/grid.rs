//! Life on dense boards.

use crate::run::{GolEngines, Golly, Lifelib, Setup, Task, Variant};
use crate::table::{Metric, Row, Table};
use crate::workload::{Topology, Workload};

pub(super) const MILLION_CELLS: Task = square_torus(1024, 1000);

/// The nearest torus to a million cells that lifelib's fastest tiles can run, with its name. They are
/// 28x44 with AVX-512 and 28x28 without, and lifelib would round any other size.
fn lifelib_million_cell_torus() -> (String, Workload) {
    let has_tall_tiles = cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx512f"),
        _ => false,
    };
    let height = if has_tall_tiles { 1408 } else { 896 };
    (format!("896x{height}"), Workload::torus(896, height))
}

pub(super) const fn square_torus(side: u64, generations: u64) -> Task {
    Task::Step(Workload::torus(side, side), generations)
}

pub(super) fn tables() -> Vec<Table> {
    let memory = Row::with_limit("32768², per cell", Task::Fill(32768).by(Setup::GRID), 2.5);
    vec![
        Table::new("grid-sizes", Metric::Rate, size_rows()),
        Table::new("grid-limit", Metric::Rate, gate_limit_rows()),
        Table::new("grid-settling", Metric::Rate, settling_rows()),
        Table::new("grid-variants", Metric::Rate, variant_rows()),
        Table::new("grid-threads", Metric::Rate, thread_rows()),
        Table::new("grid-memory", Metric::BitsPerCell, [memory]),
    ]
}

fn size_rows() -> Vec<Row> {
    let (size, workload) = lifelib_million_cell_torus();
    let lifelib = Task::Step(workload, 1000).by(Lifelib::Tiles);
    let row = |name: &str, task: Task| Row::new(name, task.by(Setup::GRID), [lifelib]);
    let others = [
        MILLION_CELLS.by(GolEngines::Torus),
        MILLION_CELLS.by(Lifelib::Leaves),
        MILLION_CELLS.by(Golly::QuickLife),
    ];
    vec![
        Row::new(
            "1024²",
            MILLION_CELLS.by(Setup::GRID),
            others.into_iter().chain([lifelib]),
        )
        .target(5.0),
        row(&size, lifelib.task).target(4.0),
        row("1000²", square_torus(1000, 1000)).target(4.0),
        row("1009x997", Task::Step(Workload::torus(1009, 997), 1000)).target(4.0),
        Row::new("64²", square_torus(64, 1000).by(Setup::GRID), [lifelib]),
        row(
            "3x1,000,000, 100 generations",
            Task::Step(Workload::torus(3, 1_000_000), 100),
        ),
        row("512²", square_torus(512, 1000)).target(4.0),
        row("4096²", square_torus(4096, 1000)).target(4.0),
        row("16384², 100 generations", square_torus(16384, 100)).target(4.0),
        Row::new(
            "1024², AVX2 only",
            MILLION_CELLS.by(Setup::GRID.with(Variant::Avx2)),
            [lifelib],
        )
        .target(2.0),
    ]
}

fn gate_limit_rows() -> [Row; 4] {
    [(512, 1000), (1024, 1000), (4096, 1000), (16384, 100)].map(|(side, generations)| {
        let kvant_run = square_torus(side, generations).by(Setup::GRID);
        Row::new(format!("{side}²"), kvant_run, [Task::Gates.by(Setup::GRID)]).target(0.75)
    })
}

fn settling_rows() -> Vec<Row> {
    let (size, workload) = lifelib_million_cell_torus();
    let mut rows = Vec::new();
    for (name, generations) in [("10,000", 10_000), ("100,000", 100_000)] {
        let (peer_task, kvant_task) = (
            Task::Step(workload, generations),
            square_torus(1024, generations),
        );
        let tiles = peer_task.by(Lifelib::Tiles);
        let baselines = [tiles, kvant_task.by(Lifelib::Leaves)];
        rows.extend([
            Row::new(
                format!("1024², {name} generations, Universe"),
                kvant_task.by(Setup::UNIVERSE),
                baselines,
            )
            .target(2.0),
            Row::new(
                format!("{size}, {name} generations, Universe"),
                peer_task.by(Setup::UNIVERSE),
                [tiles],
            )
            .target(2.0),
            Row::new(
                format!("1024², {name} generations, Grid"),
                kvant_task.by(Setup::GRID),
                baselines,
            ),
        ]);
    }
    rows
}

fn variant_rows() -> Vec<Row> {
    let torus = [MILLION_CELLS.by(Setup::GRID)];
    let single = MILLION_CELLS.by(Setup::GRID.with(Variant::SingleSteps));
    let mut rows = vec![Row::new("`step(1)` in a loop", single, torus).target(0.75)];
    for (name, topology) in [
        ("Walls", "P1024,1024"),
        ("Shifted torus", "T1024+5,1024"),
        ("Klein bottle", "K1024*,1024"),
        ("Klein bottle, sides twisted", "K1024,1024*"),
        ("Cross-surface", "C1024,1024"),
        ("Sphere", "S1024"),
    ] {
        let workload = Workload {
            topology: Topology::Other(topology),
            ..Workload::torus(1024, 1024)
        };
        rows.push(Row::new(name, Task::Step(workload, 1000).by(Setup::GRID), torus).target(0.5));
    }
    rows
}

fn thread_rows() -> [Row; 5] {
    [
        ("64²", square_torus(64, 1000), 1.0),
        ("512²", square_torus(512, 1000), 1.0),
        ("1024²", MILLION_CELLS, 1.0),
        ("4096²", square_torus(4096, 1000), 1.7),
        ("16384², 100 generations", square_torus(16384, 100), 1.7),
    ]
    .map(|(name, task, target)| {
        Row::new(
            name,
            task.by(Setup::GRID.two_threads()),
            [task.by(Setup::GRID)],
        )
        .target(target)
    })
}
