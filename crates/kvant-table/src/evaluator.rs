//! The next state of one cell in an array of bytes.

use kvant_core::Rule;
use kvant_core::rule::{CellStates, DecisionDiagram, Neighbourhood, input_offsets};
use std::sync::Arc;

/// A multi-state rule's transition function, on cells stored as bytes in row-major order.
#[derive(Clone, Debug)]
pub struct CellEvaluator {
    rule: Rule,
    /// The rule's decision diagram, in which each child is the index of its first entry and the root is
    /// first. It is empty for Super and Investigator, whose diagrams would not fit the cache.
    entries: Arc<[u32]>,
}

impl CellEvaluator {
    /// The evaluator of `rule`, if that is a multi-state rule.
    pub fn new(rule: &Rule) -> Option<Self> {
        let diagram = rule.as_multi_state()?.diagram();
        Some(Self {
            rule: rule.clone(),
            entries: diagram.map(flatten).unwrap_or_default().into(),
        })
    }

    /// Whether diagonal neighbours can affect a cell.
    #[inline]
    pub fn reads_diagonals(&self) -> bool {
        self.rule.neighbourhood() != Neighbourhood::VonNeumann
    }

    /// The next state of `cells[index]`, where rows are `STRIDE` cells apart.
    ///
    /// # Panics
    /// If the cell is at the top or bottom edge of `cells`. It may panic if a state is not the rule's.
    #[inline(always)]
    pub fn next_state<const STRIDE: usize>(&self, cells: &[u8], index: usize) -> u8 {
        let square = &cells[index - STRIDE - 1..][..2 * STRIDE + 3];
        let state_at = |dx: i64, dy: i64| square[(dy + 1) as usize * STRIDE + (dx + 1) as usize];
        let follow = |node: u32, &(dx, dy): &(i64, i64)| {
            self.entries[node as usize + usize::from(state_at(dx, dy))]
        };
        if self.entries.is_empty() {
            self.evaluate_definition(CellStates::from_fn(self.rule.neighbourhood(), state_at))
        } else if self.reads_diagonals() {
            const { input_offsets(Neighbourhood::Moore) }
                .iter()
                .fold(0, follow) as u8
        } else {
            const { input_offsets(Neighbourhood::VonNeumann) }
                .iter()
                .fold(0, follow) as u8
        }
    }

    /// Steps the central half of `window`, by at most a quarter of its side. The other cells are
    /// undefined afterwards.
    #[inline]
    pub fn step_center<const SIDE: usize>(
        &self,
        window: &mut [[u8; SIDE]; SIDE],
        generations: usize,
    ) {
        for margin in SIDE / 4 + 1 - generations..SIDE / 4 + 1 {
            let previous = *window;
            for start in (margin..SIDE - margin).map(|y| y * SIDE) {
                for index in start + margin..start + SIDE - margin {
                    window.as_flattened_mut()[index] =
                        self.next_state::<SIDE>(previous.as_flattened(), index);
                }
            }
        }
    }

    #[inline(never)]
    fn evaluate_definition(&self, cells: CellStates) -> u8 {
        self.rule
            .as_multi_state()
            .map_or(0, |rule| rule.next_state(cells))
    }
}

/// The entries of `diagram` with its nodes in reverse order, and node indices converted to entry indices.
fn flatten(diagram: &DecisionDiagram) -> Vec<u32> {
    let (root, state_count) = (
        diagram.nodes().len() as u32 - 1,
        u32::from(diagram.state_count()),
    );
    let nodes: Vec<_> = diagram.nodes().collect();
    let flatten_node = |&(level, entries): &(u32, &[u32])| {
        entries
            .iter()
            .map(|&entry| {
                if level == 1 {
                    entry
                } else {
                    (root - entry) * state_count
                }
            })
            .collect::<Vec<_>>()
    };
    nodes.iter().rev().flat_map(flatten_node).collect()
}
