//! Random jobs: a rule, a board, a pattern, a run length and a step size.

use kvant_core::strategies::{bounded, multi_state_rule, range_rule, rule, soup, strip};
use kvant_core::{Pattern, Rect, Rule, Topology};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use std::fmt;
use std::ops::Range;

/// Most random rules explode, so well-known ones with other behavior are drawn too.
const KNOWN_RULES: &[&str] = &[
    "B36/S23",
    "B3678/S34678",
    "B368/S245",
    "B3/S012345678",
    "B36/S125",
    "B1357/S1357",
    "B3/S2-i34q",
    "B2-a/S12",
    "B2/S34H",
    "/2/3",
    "345/2/4",
    "LifeHistory",
    "R5,C0,M1,S34..58,B34..45,NM",
];

const LIFE_PATTERNS: &[&str] = &[
    "acorn",
    "block-laying-switch-engine",
    "glider",
    "gosper-gun",
    "lidka",
    "pulsar",
    "r-pentomino",
    "rabbits",
];

#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) name: String,
    pub(crate) pattern: Pattern,
    pub(crate) generations: u64,
    /// The generations in each call.
    pub(crate) step_size: u64,
}

impl Job {
    pub(crate) fn from_seed(seed: u64) -> Self {
        let mut runner = TestRunner::new(ProptestConfig {
            rng_seed: RngSeed::Fixed(seed),
            ..ProptestConfig::default()
        });
        let tree = any_job().new_tree(&mut runner);
        tree.expect("few jobs are rejected").current()
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = self.pattern.rule();
        let board = rule.topology();
        let rule = rule.clone().with_topology(Topology::PLANE).to_string();
        write!(f, "{}, {rule:.24}", self.name)?;
        if !board.is_plane() {
            write!(f, " on {board}")?;
        }
        write!(f, ", {} generations", self.generations)?;
        if self.step_size < self.generations {
            write!(f, " in steps of {}", self.step_size)?;
        }
        Ok(())
    }
}

/// A number whose base-2 logarithm is uniform in `log2`.
fn log_uniform(log2: Range<f64>) -> impl Strategy<Value = u64> {
    log2.prop_map(|log2| log2.exp2() as u64)
}

fn any_rule() -> impl Strategy<Value = Rule> {
    let size = || log_uniform(5.0..13.0);
    let rule = prop_oneof![
        5 => Just(Rule::LIFE),
        6 => select(KNOWN_RULES).prop_map(|text| text.parse().expect("the rule is valid")),
        6 => rule(),
        3 => multi_state_rule(),
        1 => range_rule(8),
    ];
    let board = prop_oneof![
        12 => Just(Topology::PLANE),
        3 => size().prop_map(|side| Topology::torus(side, side).expect("the side is in range")),
        3 => bounded((size(), size())),
        1 => strip(size()),
    ];
    (rule, board).prop_map(|(rule, board)| rule.with_topology(board))
}

fn any_cells(rule: Rule) -> impl Strategy<Value = (String, Pattern)> {
    let soups = (log_uniform(2.0..10.0), 0.1..0.6, any::<u64>());
    let soups = soups.prop_map(move |(side, density, seed)| {
        let corner = -(side as i64) / 2;
        let area = Rect::new(corner, corner, side, side);
        (format!("{side}² soup"), soup(&rule, area, density, seed))
    });
    let named = select(LIFE_PATTERNS).prop_map(|name| {
        let pattern = kvant_patterns::get(name).expect("the pattern is built in");
        (name.to_owned(), pattern)
    });
    let copy_count_log2 = prop_oneof![3 => Just(0), 1 => 1..6u32];
    let gap = log_uniform(3.0..9.0);
    (prop_oneof![3 => soups, 2 => named], copy_count_log2, gap).prop_map(
        |((name, cell), copy_count_log2, gap)| {
            let area = cell.bounds().unwrap_or_default().to_rect();
            let pitch = area.map_or(0, |area| area.width.max(area.height)) + gap;
            let copy_count_log2 = copy_count_log2.min((4096 / pitch).ilog2());
            let lattice = (0..copy_count_log2).fold(cell, |lattice, level| {
                let offset = (pitch << level) as i64;
                let pair = &lattice | &lattice.translated(offset, 0);
                &pair | &pair.translated(0, offset)
            });
            match 1 << copy_count_log2 {
                1 => (name, lattice),
                count => (format!("{count}x{count} of {name} every {pitch}"), lattice),
            }
        },
    )
}

fn any_job() -> impl Strategy<Value = Job> {
    let start = any_rule().prop_flat_map(|rule| (Just(rule.clone()), any_cells(rule)));
    let generations = prop_oneof![4 => log_uniform(4.0..20.0), 1 => log_uniform(20.0..40.0)];
    let step_size = prop_oneof![4 => Just(u64::MAX), 1 => Just(1), 3 => log_uniform(1.0..12.0)];
    (start, generations, step_size)
        .prop_map(|((rule, (name, cells)), generations, step_size)| Job {
            name,
            pattern: cells.with_rule(rule).cropped_to_board(),
            generations,
            step_size,
        })
        .prop_filter("no engine runs the rule on the board", |job| {
            kvant_universe::Universe::new(&job.pattern).is_ok()
        })
}
