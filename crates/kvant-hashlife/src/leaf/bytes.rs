//! Small leaves with one byte per cell in row-major order, for multi-state rules that have no circuit.
//!
//! These rules are evaluated one cell at a time, and their patterns repeat at a scale of a few cells. So
//! a lookup in the node table is cheaper than stepping a larger leaf.

use super::{LeafStepper, LeafSteps};
use bytemuck::{cast_slice, cast_slice_mut};
use kvant_core::tile::{self, Tile};
use kvant_table::CellEvaluator;

const LEVEL: u32 = 2;
const SIDE: usize = 1 << LEVEL;
const WORD_COUNT: usize = SIDE * SIDE / 8;
const WINDOW_SIDE: usize = 2 * SIDE;
/// The rows and columns between a window's edge and its central leaf.
const MARGIN: usize = SIDE / 2;

type Window = [[u8; WINDOW_SIDE]; WINDOW_SIDE];

pub(super) struct ByteStepper(pub(super) CellEvaluator);

#[inline(always)]
fn as_rows(leaves: &[u64]) -> &[[u8; SIDE]] {
    cast_slice::<u64, u8>(leaves).as_chunks().0
}

#[inline(always)]
fn as_rows_mut(leaves: &mut [u64]) -> &mut [[u8; SIDE]] {
    cast_slice_mut::<u64, u8>(leaves).as_chunks_mut().0
}

#[inline(always)]
fn join_leaves(leaves: &[u64]) -> Window {
    let rows = &as_rows(leaves)[..4 * SIDE];
    let mut window = [[0; WINDOW_SIDE]; WINDOW_SIDE];
    for (y, row) in window.iter_mut().enumerate() {
        let west = y / SIDE * 2 * SIDE + y % SIDE;
        row[..SIDE].copy_from_slice(&rows[west]);
        row[SIDE..].copy_from_slice(&rows[west + SIDE]);
    }
    window
}

#[inline(always)]
fn store_center(window: &Window, leaf: &mut [u64]) {
    for (target, row) in as_rows_mut(leaf).iter_mut().zip(&window[MARGIN..]) {
        target.copy_from_slice(&row[MARGIN..][..SIDE]);
    }
}

impl LeafStepper for ByteStepper {
    fn level(&self) -> u32 {
        LEVEL
    }

    fn word_count(&self) -> usize {
        WORD_COUNT
    }

    fn step(&self, windows: &[u64], steps: LeafSteps, leaves: &mut [u64], _: &mut Vec<u64>) {
        let inputs = windows.as_chunks::<{ 4 * WORD_COUNT }>().0;
        for (window, leaf) in inputs.iter().zip(leaves.as_chunks_mut::<WORD_COUNT>().0) {
            let mut window = join_leaves(window);
            self.0.step_center(&mut window, steps.count);
            store_center(&window, leaf);
        }
    }

    fn extract_center(&self, window: &[u64], leaf: &mut [u64]) {
        store_center(&join_leaves(window), leaf);
    }

    fn read_tile(&self, planes: &[Tile], x: usize, y: usize, leaf: &mut [u64]) {
        for (row, y) in as_rows_mut(leaf).iter_mut().zip(y..) {
            if tile::occupied(planes, y) >> x & tile::low_bits(SIDE as u64) != 0 {
                *row = std::array::from_fn(|dx| {
                    tile::state_at(planes.iter().map(|plane| plane[y]), (x + dx) as u32)
                });
            }
        }
    }

    fn write_tile(&self, leaf: &[u64], x: usize, y: usize, planes: &mut [Tile]) {
        for (row, y) in as_rows(leaf).iter().zip(y..) {
            let cells = row.map(tile::state_to_bits);
            for (index, plane) in planes.iter_mut().enumerate() {
                plane[y] |= cells
                    .iter()
                    .rev()
                    .fold(0, |word, bits| word << 1 | u64::from(bits >> index & 1))
                    << x;
            }
        }
    }

    fn state(&self, leaf: &[u64], x: usize, y: usize) -> u8 {
        as_rows(leaf)[y][x]
    }

    fn set_state(&self, leaf: &mut [u64], x: usize, y: usize, state: u8) {
        as_rows_mut(leaf)[y][x] = state;
    }

    fn occupied_row(&self, leaf: &[u64], y: usize) -> u64 {
        as_rows(leaf)[y]
            .iter()
            .rev()
            .fold(0, |row, &state| row << 1 | u64::from(state != 0))
    }
}
