//! Tiles of bit planes, which a circuit steps whole.

use crate::tile_format::{Border, CellMask, Changes, INTERIOR_SIDE, TileFormat, iter_bits};
use crate::{CIRCUIT_PLANE_COUNT, CircuitPlanes, PlaneCircuit};
use kvant_core::tile::{self, SIDE, Tile};

/// The estimated cost of one generation of a tile, in nanoseconds.
pub(crate) const TILE_COST_NS: u64 = 500;

fn get_row(cells: &CircuitPlanes, y: usize) -> [u64; CIRCUIT_PLANE_COUNT] {
    cells.each_ref().map(|plane| plane[y])
}

/// Replaces `columns` of row `y` by those of `words`.
fn merge_row(cells: &mut CircuitPlanes, y: usize, columns: u64, words: [u64; CIRCUIT_PLANE_COUNT]) {
    for (plane, word) in cells.iter_mut().zip(words) {
        plane[y] ^= (plane[y] ^ word) & columns;
    }
}

impl TileFormat for PlaneCircuit {
    type Cells = CircuitPlanes;
    type Scratch = ();

    const EMPTY: CircuitPlanes = [tile::EMPTY; _];

    fn get_state(&self, cells: &CircuitPlanes, x: usize, y: usize) -> u8 {
        self.get_state(get_row(cells, y), x)
    }

    fn set_state(&self, cells: &mut CircuitPlanes, x: usize, y: usize, state: u8) {
        merge_row(cells, y, !0, self.with_state(get_row(cells, y), x, state));
    }

    fn occupied_row(&self, cells: &CircuitPlanes, y: usize) -> u64 {
        tile::occupied(cells, y)
    }

    fn paste(&self, cells: &mut CircuitPlanes, planes: &[Tile]) {
        for y in 0..SIDE {
            let words = self.encode(|index| planes.get(index).map_or(0, |plane| plane[y]));
            merge_row(cells, y, tile::occupied(planes, y), words);
        }
    }

    fn export(&self, cells: &CircuitPlanes, mask: CellMask, planes: &mut [Tile]) {
        for y in iter_bits(mask.rows) {
            for (plane, word) in planes.iter_mut().zip(self.decode(get_row(cells, y))) {
                plane[y] = word & mask.columns;
            }
        }
    }

    fn activate_all(&self, _: &mut CircuitPlanes) {}

    fn step(
        &self,
        cells: &mut CircuitPlanes,
        mask: CellMask,
        changes: &mut Changes,
        (): &mut (),
    ) -> u64 {
        let mut next = *cells;
        self.step(&mut next, 1);
        for y in 0..SIDE {
            let mut changed_columns = 0;
            for (plane, next) in cells.iter_mut().zip(&next) {
                let difference = (plane[y] ^ next[y]) & mask.row(y);
                plane[y] ^= difference;
                changed_columns |= difference;
            }
            changes.set_row(y, changed_columns);
        }
        TILE_COST_NS
    }

    fn copy_border(
        &self,
        source: &CircuitPlanes,
        changes: &Changes,
        border: Border,
        target: &mut CircuitPlanes,
    ) {
        let shift = border.offset.0 * INTERIOR_SIDE as i64;
        let to_target = |word: u64| word.rotate_right(shift.rem_euclid(SIDE as i64) as u32);
        for y in iter_bits(changes.extent.rows & border.mask.rows) {
            let (_, target_y) = border.to_neighbour(0, y);
            merge_row(
                target,
                target_y,
                to_target(border.mask.columns),
                get_row(source, y).map(to_target),
            );
        }
    }
}
