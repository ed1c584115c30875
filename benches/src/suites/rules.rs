//! Rules other than Life.

use super::grid::square_torus;
use crate::run::{Golly, Lifelib, Run, Setup, Task, Variant};
use crate::table::{Metric, Row, Table};
use crate::workload::{Family, Rule, Topology, Workload};

/// Short enough that every soup is still active at the end.
const GENERATIONS: u64 = 100;

const INTRICATE_NAME: &str = "Intricate isotropic";

const fn rule(
    name: &'static str,
    family: Family,
    text: &'static str,
    lifelib: &'static str,
) -> Rule {
    Rule {
        name,
        family,
        text,
        lifelib: Some(lifelib),
    }
}

pub(super) const RULES: [Rule; 10] = [
    rule("HighLife", Family::Totalistic, "B36/S23", "b36s23"),
    rule(
        "Day & Night",
        Family::Totalistic,
        "B3678/S34678",
        "b3678s34678",
    ),
    rule("Morley", Family::Totalistic, "B368/S245", "b368s245"),
    rule("Brian's Brain", Family::Generations, "/2/3", "g3b2s"),
    rule("Star Wars", Family::Generations, "345/2/4", "g4b2s345"),
    rule(
        "234/34678/8",
        Family::Generations,
        "234/34678/8",
        "g8b34678s234",
    ),
    rule("tlife", Family::Isotropic, "B3/S2-i34q", "b3s2-i34q"),
    rule("Just Friends", Family::Isotropic, "B2-a/S12", "b2-as12"),
    rule(
        INTRICATE_NAME,
        Family::Isotropic,
        "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e",
        "b2ci3ai4c8s02ae3eijkq4iz5ar6i7e",
    ),
    Rule {
        name: "Random MAP",
        family: Family::Map,
        text: "MAPAAAEFBYrMiEXViUrUZFk+RFCSFQB4cgoRQRAQIBkv6UXNQmCZLRMpFOgrJhAbRIzCFGt8UaCnS0rMXcAfEH36g",
        lifelib: None,
    },
];

pub(super) fn tables() -> Vec<Table> {
    vec![
        Table::new("rules-share", Metric::Rate, RULES.map(share_of_life)),
        Table::new("rules-grid", Metric::Rate, RULES.map(on_grid)),
        Table::new("rules-plane", Metric::Time, RULES.map(on_plane)),
        Table::new("rules-startup", Metric::Time, startup_rows()),
    ]
}

/// Compiling must not cost more than it gains when each rule is used briefly.
fn startup_rows() -> [Row; 2] {
    [
        ("Outer-totalistic", Family::Totalistic),
        ("Isotropic", Family::Isotropic),
    ]
    .map(|(name, family)| {
        let task = Task::ManyRules(family, 1000);
        let portable = task.by(Setup::GRID.with(Variant::Portable));
        Row::new(name, task.by(Setup::GRID), [portable]).target(1.0)
    })
}

fn torus(rule: Rule, side: u64) -> Task {
    Task::Step(
        Workload {
            rule,
            ..Workload::torus(side, side)
        },
        GENERATIONS,
    )
}

fn share_of_life(rule: Rule) -> Row {
    let target = match rule.family {
        Family::Totalistic => Some(0.7),
        Family::Generations => Some(0.15),
        Family::Isotropic if rule.name == INTRICATE_NAME => Some(0.18),
        Family::Isotropic => Some(0.45),
        _ => None,
    };
    let life = square_torus(1024, GENERATIONS).by(Setup::GRID);
    Row {
        target,
        ..Row::new(rule.name, torus(rule, 1024).by(Setup::GRID), [life])
    }
}

fn on_grid(rule: Rule) -> Row {
    let task = torus(rule, 1024);
    // The side of a torus of lifelib's tiles is 28 times a power of two.
    Row::new(
        rule.name,
        task.by(Setup::GRID),
        baselines(rule, task, torus(rule, 896)),
    )
    .target(2.0)
}

fn on_plane(rule: Rule) -> Row {
    let task = Task::Step(
        Workload {
            rule,
            topology: Topology::Plane,
            ..Workload::torus(1024, 1024)
        },
        GENERATIONS,
    );
    Row::new(
        rule.name,
        task.by(Setup::PLANE),
        baselines(rule, task, task),
    )
    .target(if rule.family == Family::Isotropic {
        3.0
    } else {
        2.0
    })
}

fn baselines(rule: Rule, task: Task, for_tiles: Task) -> Vec<Run> {
    let (golly, leaves) = (
        task.by(Golly::for_family(rule.family)),
        task.by(Lifelib::Leaves),
    );
    match rule.family {
        Family::Totalistic => vec![golly, leaves, for_tiles.by(Lifelib::Tiles)],
        // Golly hashes these, and takes seconds where lifelib takes milliseconds.
        Family::Generations => vec![leaves],
        Family::Isotropic => vec![golly, leaves],
        _ => vec![golly],
    }
}
