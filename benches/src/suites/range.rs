//! Larger than Life.

use crate::run::{Golly, Setup, Task};
use crate::table::{Metric, Row, Table};
use crate::workload::{Cells, Family, Rule, Topology, Workload};

const SIDE: u64 = 1024;
const SOUP: Cells = Cells::Soup(SIDE, SIDE);
const TORUS: Topology = Topology::Torus(SIDE, SIDE);

/// Each row's name, rule, cells, topology and generations.
#[rustfmt::skip]
const WORKLOADS: [(&str, &str, Cells, Topology, u64); 8] = [
    ("Square, range 2, 400", "R2,C0,M1,S7..10,B7..8,NM", SOUP, TORUS, 400),
    ("Square, range 5, 300", "R5,C0,M1,S34..58,B34..45,NM", SOUP, TORUS, 300),
    ("Square, range 10, 400", "R10,C0,M1,S123..212,B123..170,NM", SOUP, TORUS, 400),
    ("Square, range 50, 250", "R50,C0,M1,S2700..4900,B2700..3900,NM", Cells::SparseSoup(SIDE, 260), TORUS, 250),
    ("Circle, range 10, 30", "R10,C0,M1,S97..168,B97..135,NC", SOUP, TORUS, 30),
    ("Diamond, range 10, 30", "R10,C0,M1,S60..105,B60..85,NN", Cells::SparseSoup(SIDE, 400), TORUS, 30),
    ("Bug guns, range 5, 1000", "R5,C0,M1,S34..58,B34..45,NM", Cells::Golly("Larger-than-Life/GunCollection.rle"), Topology::Other("P700,700"), 1000),
    ("One bug, range 100, 1000", "R100,C0,M1,S10350..15740,B9350..12360,NM", Cells::Golly("Larger-than-Life/R100-alien-bug.rle"), Topology::Plane, 1000),
];

pub(super) fn tables() -> Vec<Table> {
    let rows = WORKLOADS.map(|(name, text, cells, topology, generations)| {
        let rule = Rule {
            name,
            family: Family::Range,
            text,
            lifelib: None,
        };
        let task = Task::Step(
            Workload {
                cells,
                rule,
                topology,
            },
            generations,
        );
        Row::new(
            name,
            task.by(Setup::UNIVERSE),
            [task.by(Golly::LargerThanLife)],
        )
        .target(4.0)
    });
    vec![Table::new("range", Metric::Time, rows)]
}
