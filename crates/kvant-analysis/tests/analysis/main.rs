//! Tests of kvant-analysis through its public API.

mod boards;
mod collisions;
mod growth;
mod hard_cases;
mod identify;
mod known_results;
mod limits;
mod occurrences;
mod oracle;
mod periods;
mod rule_families;
mod soups;
mod statistics;

use kvant_core::{Engine, Pattern};

/// The pattern with this RLE body, under Life.
fn parse_life(body: &str) -> Pattern {
    kvant_io::parse(body).unwrap()
}

/// The pattern with this RLE body under a rule.
fn parse_with_rule(rule: &str, body: &str) -> Pattern {
    parse_life(body).with_rule(rule.parse().unwrap())
}

/// A pattern some generations later, by the naive engine.
fn advance_naively(pattern: &Pattern, generations: u64) -> Pattern {
    let mut reference = kvant_core::Reference::new(pattern).unwrap();
    reference.step(generations).unwrap();
    reference.to_pattern()
}

const GLIDER: &str = "bo$2bo$3o!";
const BLOCK: &str = "2o$2o!";
const R_PENTOMINO: &str = "b2o$2o$bo!";
const PENTADECATHLON: &str = "2bo4bo$2ob4ob2o$2bo4bo!";
const LIGHTWEIGHT_SHIP: &str = "bo2bo$o$o3bo$4o!";
const ESCORTED_SHIP: &str =
    "4b4o$3b6o$2b2ob4o$3b2o2$11b2o$bo12bo$o$o13bo$14o3$4b4o$3b6o$2b2ob4o$3b2o!";
const GOSPER_GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
    2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";
const RELAY: &str = "8o$ob4obo$8o$16bo$17bo7b8o$15b3o7bob4obo$25b8o!";
const BLOCK_LAYER: &str = "6bo$4bob2o$4bobo$4bo$2bo$obo!";
