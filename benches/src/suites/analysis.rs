//! Lifespans, soups and identification.

use crate::run::{Lifelib, Setup, Task, Variant};
use crate::table::{Metric, Row, Table};
use crate::workload::{Cells, Workload};

const OBJECTS: &[&str] = &[
    "block",
    "beehive",
    "loaf",
    "boat",
    "ship",
    "tub",
    "pond",
    "long-boat",
    "ship-tie",
    "eater",
    "blinker",
    "toad",
    "beacon",
    "clock",
    "pulsar",
    "figure-eight",
    "pentadecathlon",
    "glider",
    "lightweight-spaceship",
    "heavyweight-spaceship",
];

const SOUPS: Task = Task::Soups(100_000);

pub(super) fn tables() -> Vec<Table> {
    let lifespans =
        [("r-pentomino", 1103), ("acorn", 5206), ("lidka-13", 29055)].map(|(name, generations)| {
            let workload = Workload::plane(Cells::Named(name));
            let kvant_run = Task::Lifespan(workload, generations).by(Setup::UNIVERSE);
            let stepping = Task::Step(workload, generations).by(Setup::PLANE);
            Row::new(format!("`lifespan` of {name}"), kvant_run, [stepping]).target(1.0 / 3.0)
        });
    let row =
        |name, task: Task| Row::new(name, task.by(Setup::UNIVERSE), [task.by(Lifelib::Tiles)]);
    let others = [
        row("`identify` on 20 small objects", Task::Identify(OBJECTS)).target(1.0),
        row("100,000 soups", SOUPS).target(3.0),
        Row::new(
            "The same, kvant held to AVX2",
            SOUPS.by(Setup::UNIVERSE.with(Variant::Avx2)),
            [SOUPS.by(Lifelib::Tiles)],
        ),
    ];
    vec![Table::new(
        "analysis",
        Metric::Time,
        lifespans.into_iter().chain(others),
    )]
}
