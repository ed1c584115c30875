//! Reading and writing patterns.

use crate::run::{GolEngines, Golly, Lifelib, Run, Setup, Task};
use crate::table::{Metric, Row, Table};
use crate::workload::{Cells, Workload};
use kvant::io::Format::{Macrocell, Rle};

const SOUP: Workload = Workload::plane(Cells::Soup(8192, 8192));
/// A real pattern: sparse, with multi-digit run counts and many repeated subtrees.
const GALAXY: Workload = Workload::plane(Cells::Golly("HashLife/metapixel-galaxy.mc.gz"));

pub(super) fn tables() -> Vec<Table> {
    let row = |name, task: Task| Row::new(name, task.by(Setup::UNIVERSE), baselines(task));
    let load = |name, format, engine| {
        Row::new(
            name,
            Task::Load(SOUP, format).by(engine),
            baselines(Task::Read(SOUP, format)),
        )
    };
    let rows = [
        row("Read RLE", Task::Read(SOUP, Rle)).target(5.0),
        row("Write RLE", Task::Write(SOUP, Rle)).target(5.0),
        row("Read macrocell", Task::Read(SOUP, Macrocell)).target(3.0),
        row("Write macrocell", Task::Write(SOUP, Macrocell)).target(3.0),
        load("Read RLE into Plane", Rle, Setup::PLANE),
        load("Read macrocell into HashLife", Macrocell, Setup::HASHLIFE),
        row("Read metapixel-galaxy as RLE", Task::Read(GALAXY, Rle)),
        row("Write metapixel-galaxy as RLE", Task::Write(GALAXY, Rle)),
        row(
            "Read metapixel-galaxy as macrocell",
            Task::Read(GALAXY, Macrocell),
        ),
        row(
            "Read the Gosper gun's RLE",
            Task::Read(Workload::plane(Cells::Named("gosper-gun")), Rle),
        ),
    ];
    vec![Table::new("files", Metric::Time, rows)]
}

fn baselines(task: Task) -> Vec<Run> {
    let gol_engines = task.by(GolEngines::Small);
    match task {
        // lifelib takes ten times as long as either.
        Task::Write(_, Rle) => vec![gol_engines, task.by(Golly::QuickLife)],
        Task::Read(_, Rle) => vec![
            gol_engines,
            task.by(Golly::QuickLife),
            task.by(Lifelib::HashLife),
        ],
        _ => vec![
            gol_engines,
            task.by(Golly::HashLife),
            task.by(Lifelib::HashLife),
        ],
    }
}
