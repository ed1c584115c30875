//! Drawing a full-HD frame.

use crate::run::{Setup, Task, View};
use crate::table::{Metric, Row, Table};
use crate::workload::{Cells, Workload};

const FRAME_SECONDS: f64 = 0.008;

pub(super) fn tables() -> Vec<Table> {
    let galaxy = Workload::plane(Cells::Golly("HashLife/metapixel-galaxy.mc.gz"));
    let mut rows = Vec::new();
    for (name, workload, engine) in [
        ("1024² soup, Grid", Workload::torus(1024, 1024), Setup::GRID),
        ("4096² soup, Grid", Workload::torus(4096, 4096), Setup::GRID),
        (
            "1024² soup, Plane",
            Workload::plane(Cells::Soup(1024, 1024)),
            Setup::PLANE,
        ),
        ("metapixel-galaxy, HashLife", galaxy, Setup::HASHLIFE),
    ] {
        for (zoom, view) in [
            ("whole", View::Whole),
            ("a cell a pixel", View::CellPerPixel),
        ] {
            rows.push(Row::with_limit(
                format!("{name}, {zoom}"),
                Task::Render(workload, view).by(engine),
                FRAME_SECONDS,
            ));
        }
    }
    vec![Table::new("render", Metric::Time, rows)]
}
