//! Tiles with one byte per cell, in which only the neighbours of a change are evaluated.

use crate::CellEvaluator;
use crate::tile_format::{Border, CellMask, Changes, TileFormat, iter_bits};
use kvant_core::dense::{pack_states, unpack_states};
use kvant_core::tile::{self, SIDE, Tile};

/// The estimated cost of a step of one tile, in nanoseconds.
pub(crate) fn estimate_cost_ns(evaluation_count: u64) -> u64 {
    40 + 6 * evaluation_count
}

#[derive(Clone)]
pub(crate) struct ByteCells {
    states: [u8; SIDE * SIDE],
    /// The cells that the next step evaluates, and the rows that have any.
    active: Tile,
    active_rows: u64,
}

impl ByteCells {
    /// Activates `columns` of row `y`, and their neighbours.
    #[inline]
    fn activate_around(&mut self, y: usize, columns: u64, includes_diagonals: bool) {
        let widened = columns | columns << 1 | columns >> 1;
        let adjacent = if includes_diagonals { widened } else { columns };
        // An index that wraps lands in the opposite halo row, which is never evaluated.
        self.active[y.wrapping_sub(1) % SIDE] |= adjacent;
        self.active[y % SIDE] |= widened;
        self.active[(y + 1) % SIDE] |= adjacent;
        self.active_rows |= 0b111u64.rotate_right(1).rotate_left(y as u32);
    }
}

/// The index and the new state of each cell that changes in a step.
#[derive(Clone)]
pub(crate) struct Updates(Box<[(u16, u8); SIDE * SIDE]>);

impl Default for Updates {
    fn default() -> Self {
        Self(Box::new([(0, 0); _]))
    }
}

impl TileFormat for CellEvaluator {
    type Cells = ByteCells;
    type Scratch = Updates;

    const EMPTY: ByteCells = ByteCells {
        states: [0; _],
        active: tile::EMPTY,
        active_rows: 0,
    };

    #[inline]
    fn get_state(&self, cells: &ByteCells, x: usize, y: usize) -> u8 {
        cells.states[y * SIDE + x]
    }

    #[inline]
    fn set_state(&self, cells: &mut ByteCells, x: usize, y: usize, state: u8) {
        cells.states[y * SIDE + x] = state;
        cells.activate_around(y, 1 << x, self.reads_diagonals());
    }

    fn occupied_row(&self, cells: &ByteCells, y: usize) -> u64 {
        let groups = cells.states[y * SIDE..][..SIDE].as_chunks().0;
        groups.iter().rev().fold(0, |row, &states| {
            row << 8 | find_nonzero_bytes(u64::from_le_bytes(states))
        })
    }

    fn paste(&self, cells: &mut ByteCells, planes: &[Tile]) {
        let mut states = [0; SIDE * SIDE];
        unpack_states(planes.as_flattened(), &mut states);
        for (old, new) in cells.states.iter_mut().zip(states) {
            *old = if new != 0 { new } else { *old };
        }
        for y in 0..SIDE {
            cells.activate_around(y, tile::occupied(planes, y), self.reads_diagonals());
        }
    }

    fn export(&self, cells: &ByteCells, mask: CellMask, planes: &mut [Tile]) {
        pack_states(&cells.states, planes.as_flattened_mut());
        for plane in planes {
            for (y, row) in plane.iter_mut().enumerate() {
                *row &= mask.columns & (mask.rows >> y & 1).wrapping_neg();
            }
        }
    }

    fn activate_all(&self, cells: &mut ByteCells) {
        (cells.active, cells.active_rows) = ([!0; SIDE], !0);
    }

    fn step(
        &self,
        cells: &mut ByteCells,
        mask: CellMask,
        changes: &mut Changes,
        updates: &mut Updates,
    ) -> u64 {
        let (mut update_count, mut evaluation_count) = (0, 0);
        for y in iter_bits(std::mem::take(&mut cells.active_rows) & mask.rows) {
            let mut changed_columns = 0;
            // The loop has no branch that depends on a state, so the lookups of several cells overlap.
            for x in iter_bits(std::mem::take(&mut cells.active[y]) & mask.columns) {
                let index = y * SIDE + x;
                let state = self.next_state::<SIDE>(&cells.states, index);
                let is_changed = state != cells.states[index];
                updates.0[update_count % (SIDE * SIDE)] = (index as u16, state);
                update_count += usize::from(is_changed);
                changed_columns |= u64::from(is_changed) << x;
                evaluation_count += 1;
            }
            changes.set_row(y, changed_columns);
        }
        for &(index, state) in &updates.0[..update_count] {
            cells.states[usize::from(index) % (SIDE * SIDE)] = state;
        }
        for y in iter_bits(changes.extent.rows) {
            cells.activate_around(y, changes.cells[y], self.reads_diagonals());
        }
        estimate_cost_ns(evaluation_count)
    }

    #[inline]
    fn copy_border(
        &self,
        source: &ByteCells,
        changes: &Changes,
        border: Border,
        target: &mut ByteCells,
    ) {
        changes.iter_within(border.mask).for_each(|(x, y)| {
            let (target_x, target_y) = border.to_neighbour(x, y);
            self.set_state(target, target_x, target_y, self.get_state(source, x, y));
        });
    }
}

/// Eight bits, of which bit `i` is set if byte `i` of `word` is not 0.
#[inline]
fn find_nonzero_bytes(word: u64) -> u64 {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let high_bits = (((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS;
    high_bits.wrapping_mul(0x0002_0408_1020_4081) >> 56
}
