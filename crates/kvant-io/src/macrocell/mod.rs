//! Macrocell: Golly's shared quadtree, with one node on each line and children before their parents.
//!
//! Nodes are numbered from 1, and 0 is an empty node of any level. The last node is the root.
//!
//! | Line | Node |
//! |---|---|
//! | `.*$..*$***$` | 8x8 two-state cells, level 3, with `$` after each row |
//! | `1 nw ne sw se` | 2x2 cells, level 1, given by their states |
//! | `k nw ne sw se` | a square of side 2^k, given by four nodes of level k - 1 |
//!
//! A [`Pattern`](kvant_core::Pattern) is the same tree with 64x64 leaves. So only the levels below
//! those are unpacked, and nothing is expanded.
//!
//! A prefix of a macrocell file can be a valid file. To make truncation detectable, kvant's first line
//! ends with [`END_ANNOUNCEMENT`] and its last line is `#END n nodes`.

mod bitmap;
mod interner;
mod node;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::{check_level, write};

use kvant_core::{Coord, Count};

const SIGNATURE: &str = "[M2] (kvant)";
const END_ANNOUNCEMENT: &str = "terminated by #END";

/// lifelib's comment that selects its own state numbers or Golly's.
const STATE_NUMBERING_TAG: &str = "#CLL state-numbering";

/// The prefix of each line of an embedded rule file. Other programs ignore such lines.
const RULE_LINE_TAG: &str = "#| ";

fn format_end_line(node_count: u64) -> String {
    format!("#END {node_count} nodes")
}

/// The top left cell of a root. Golly's internal y axis points up, which shifts it down by one row.
fn compute_root_corner(level: u32) -> (Coord, Coord) {
    let left = -Coord::from(Count::power_of_two(level - 1));
    (left.clone(), left + 1)
}
