//! Each engine on all cores, against itself on one thread.

use super::grid::square_torus;
use crate::run::{Setup, Task};
use crate::table::{Metric, Row, Table};
use crate::workload::{Cells, Workload};

pub(super) fn tables() -> Vec<Table> {
    let plane_soup =
        |side, generations| Task::Step(Workload::plane(Cells::Soup(side, side)), generations);
    let galaxy = Workload::plane(Cells::Golly("HashLife/metapixel-galaxy.mc.gz"));
    let rows = [
        (
            "Grid, 1024² torus, 1,000",
            square_torus(1024, 1000),
            Setup::GRID,
        ),
        (
            "Grid, 4096² torus, 1,000",
            square_torus(4096, 1000),
            Setup::GRID,
        ),
        (
            "Grid, 16384² torus, 100",
            square_torus(16384, 100),
            Setup::GRID,
        ),
        (
            "Plane, 2048² soup, 1,000",
            plane_soup(2048, 1000),
            Setup::PLANE,
        ),
        (
            "HashLife, 2048² soup, 2^20",
            plane_soup(2048, 1 << 20),
            Setup::HASHLIFE,
        ),
        (
            "HashLife, metapixel-galaxy, 2^22",
            Task::Step(galaxy, 1 << 22),
            Setup::HASHLIFE,
        ),
        ("20,000 soups", Task::Soups(20_000), Setup::UNIVERSE),
    ];
    let rows = rows
        .map(|(name, task, setup)| Row::new(name, task.by(setup.all_cores()), [task.by(setup)]));
    vec![Table::new("cores", Metric::Time, rows)]
}
