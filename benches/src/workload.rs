//! The input of a benchmark: cells, a rule and a topology.

use crate::install::Peers;
use anyhow::Result;
use kvant::io::{Reader, RuleResolver};
use kvant::{Pattern, Rect};

const SOUP_SEED: u64 = 1;

/// The source of a workload's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cells {
    /// A 50% soup of this width and height.
    Soup(u64, u64),
    /// A square soup of this side, with this many live cells in a thousand.
    SparseSoup(u64, u32),
    /// One of kvant's built-in patterns.
    Named(&'static str),
    /// A file under Golly's `Patterns` directory.
    Golly(&'static str),
}

/// A rule, in each program's notation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rule {
    pub(crate) name: &'static str,
    pub(crate) family: Family,
    /// For kvant and Golly.
    pub(crate) text: &'static str,
    /// `None` if lifelib cannot run it.
    pub(crate) lifelib: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Totalistic,
    Generations,
    Isotropic,
    Map,
    Range,
    /// A multi-state rule that Golly reads from a file.
    Table,
    /// JvN29, Nobili32 or Hutton32.
    Constructor,
}

pub(crate) const LIFE: Rule = Rule {
    name: "Life",
    family: Family::Totalistic,
    text: "B3/S23",
    lifelib: Some("b3s23"),
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topology {
    Plane,
    Torus(u64, u64),
    /// Another bounded topology, as the suffix after the colon in a rule string.
    Other(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Workload {
    pub(crate) cells: Cells,
    pub(crate) rule: Rule,
    pub(crate) topology: Topology,
}

impl Workload {
    /// Life on the plane.
    pub(crate) const fn plane(cells: Cells) -> Self {
        Self {
            cells,
            rule: LIFE,
            topology: Topology::Plane,
        }
    }

    /// Life on a torus full of soup.
    pub(crate) const fn torus(width: u64, height: u64) -> Self {
        Self {
            cells: Cells::Soup(width, height),
            rule: LIFE,
            topology: Topology::Torus(width, height),
        }
    }

    pub(crate) fn pattern(&self, peers: &Peers) -> Result<Pattern> {
        let make_soup = |width, height, density| {
            // Bounded boards are centred on the origin.
            let start = |size: u64| match self.topology {
                Topology::Plane => 0,
                _ => -(size as i64 / 2),
            };
            let area = Rect::new(start(width), start(height), width, height);
            Pattern::random(area, density, SOUP_SEED)
        };
        let resolver = RuleResolver::new().with_directory(peers.golly_rules());
        let pattern = match self.cells {
            Cells::Soup(width, height) => make_soup(width, height, 0.5)?,
            Cells::SparseSoup(side, per_mille) => {
                make_soup(side, side, f64::from(per_mille) / 1000.0)?
            }
            Cells::Named(name) => kvant::patterns::get(name)?,
            Cells::Golly(file) => {
                let reader = Reader::new().with_rule_resolver(resolver.clone());
                reader.read(peers.golly_pattern(file))?.pattern
            }
        };
        let rule = self.rule.text;
        let rule = match self.topology {
            Topology::Plane => rule.to_owned(),
            Topology::Torus(width, height) => format!("{rule}:T{width},{height}"),
            Topology::Other(topology) => format!("{rule}:{topology}"),
        };
        Ok(pattern.with_rule(resolver.resolve(&rule)?))
    }
}
