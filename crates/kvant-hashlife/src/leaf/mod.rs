//! Leaves: their format, and stepping a *window* of four leaves to get its central leaf.
//!
//! This is the only part of the engine that depends on the rule. The rest treats a leaf as an opaque
//! array of words, in which all zeros means empty.

mod bit_planes;
mod bytes;

mod motion;
mod stream;
mod windows;

pub(crate) use motion::Motion;
pub(crate) use stream::StreamStepper;

use bit_planes::BitPlaneStepper;
use bytes::ByteStepper;
use kvant_core::tile::{MAX_PLANES, Tile};
use kvant_core::{EngineKind, Result, Rule};
use kvant_kernel::Options;
use kvant_table::{CellEvaluator, PlaneCircuit};
use std::sync::Arc;

/// The maximum of [`LeafStepper::word_count`].
pub(crate) const MAX_LEAF_WORDS: usize = MAX_PLANES * windows::PLANE_WORDS;

/// How far to step a window.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LeafSteps {
    /// The number of generations, from 1 to half the side of a leaf.
    pub(crate) count: usize,
    /// Whether the first generation is odd, which matters under B0 rules.
    pub(crate) from_odd: bool,
}

/// A leaf format and the rule that steps it. A window is four consecutive leaves: north-west,
/// north-east, south-west, south-east.
pub(crate) trait LeafStepper: Send + Sync {
    /// The base-2 logarithm of a leaf's side, from 2 to 5.
    fn level(&self) -> u32;

    /// The number of words in a leaf, at most [`MAX_LEAF_WORDS`].
    fn word_count(&self) -> usize;

    /// Steps each of the consecutive `windows`, and overwrites `leaves` with their central leaves.
    /// `scratch` belongs to the calling thread, and keeps its contents between calls.
    fn step(&self, windows: &[u64], steps: LeafSteps, leaves: &mut [u64], scratch: &mut Vec<u64>);

    /// Overwrites `leaf` with the center of one window.
    fn extract_center(&self, window: &[u64], leaf: &mut [u64]);

    /// Fills a zeroed `leaf` from the cells at (`x`, `y`) in a tile. Missing `planes` are empty.
    fn read_tile(&self, planes: &[Tile], x: usize, y: usize, leaf: &mut [u64]);

    /// Writes `leaf` to the empty cells at (`x`, `y`) in a tile.
    fn write_tile(&self, leaf: &[u64], x: usize, y: usize, planes: &mut [Tile]);

    fn state(&self, leaf: &[u64], x: usize, y: usize) -> u8;

    fn set_state(&self, leaf: &mut [u64], x: usize, y: usize, state: u8);

    /// A mask whose bit `x` is set if the state of cell (`x`, `y`) is not 0.
    fn occupied_row(&self, leaf: &[u64], y: usize) -> u64;

    /// The number of cells whose state is not 0.
    fn population(&self, leaf: &[u64]) -> u32 {
        (0..1 << self.level())
            .map(|y| self.occupied_row(leaf, y).count_ones())
            .sum()
    }

    /// Masks of the columns and of the rows that have a cell whose state is not 0.
    fn occupied_lines(&self, leaf: &[u64]) -> [u64; 2] {
        (0..1 << self.level()).fold([0; 2], |[columns, rows], y| {
            let row = self.occupied_row(leaf, y);
            [columns | row, rows | u64::from(row != 0) << y]
        })
    }
}

/// Selects the leaf format for `rule`.
pub(crate) fn create_stepper(rule: &Rule, options: Options) -> Result<Arc<dyn LeafStepper>> {
    if let Some(circuit) = PlaneCircuit::new(rule, options) {
        return Ok(Arc::new(BitPlaneStepper::from_circuit(circuit, rule)));
    }
    if let Some(evaluator) = CellEvaluator::new(rule) {
        return Ok(Arc::new(ByteStepper(evaluator)));
    }
    rule.check_life_like(EngineKind::HashLife)?;
    Ok(Arc::new(BitPlaneStepper::new(rule, options)))
}
