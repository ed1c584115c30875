//! Multi-state rules against Golly.

use crate::run::{Golly, Setup, Task};
use crate::table::{Metric, Row, Table};
use crate::workload::{Cells, Family, Rule, Workload};

/// The target ratio for rules that are stepped one cell at a time, and for those that are circuits.
const TABLE_TARGET: f64 = 2.0;
const CIRCUIT_TARGET: f64 = 10.0;

fn build_row(name: &str, cells: Cells, (family, text): (Family, &'static str), log2: u32) -> Row {
    let rule = Rule {
        name: text,
        family,
        text,
        lifelib: None,
    };
    let task = Task::Step(
        Workload {
            rule,
            ..Workload::plane(cells)
        },
        1 << log2,
    );
    Row::new(
        format!("{name}, 2^{log2}"),
        task.by(Setup::UNIVERSE),
        [task.by(Golly::for_family(family))],
    )
}

pub(super) fn tables() -> Vec<Table> {
    let table = |name| (Family::Table, name);
    let circuits = [
        build_row(
            "WireWorld primes",
            Cells::Golly("WireWorld/primes.mc"),
            table("WireWorld"),
            19,
        ),
        build_row(
            "256x256 LifeHistory soup",
            Cells::Soup(256, 256),
            table("LifeHistory"),
            10,
        ),
    ];
    let others = [
        build_row(
            "Langton's loops",
            Cells::Golly("Loops/Langtons-Loops.rle"),
            table("Langtons-Loops"),
            22,
        ),
        build_row(
            "Goucher's replicator",
            Cells::Golly("Self-Rep/Codd/Goucher-replicator.mc.gz"),
            table("Codd2"),
            20,
        ),
        build_row(
            "Hutton's replicator",
            Cells::Golly("Self-Rep/JvN/Hutton-replicator.rle"),
            (Family::Constructor, "Hutton32"),
            14,
        ),
        build_row(
            "Langton's ant LLRR",
            Cells::Golly("Turmites/LangtonsAnt_LLRR.rle"),
            table("LangtonsAnt_LLRR"),
            18,
        ),
    ];
    let rows = (circuits.map(|row| row.target(CIRCUIT_TARGET)).into_iter())
        .chain(others.map(|row| row.target(TABLE_TARGET)));
    vec![Table::new("multi-state", Metric::Time, rows)]
}
