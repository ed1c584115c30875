//! Catagolue's soups, as apgsearch defines them.
//!
//! The 256 bits of the SHA-256 of a soup's id fill a rectangle row by row. A symmetric soup is the union
//! of that 16x16 square with its reflections, so it is about twice as wide.

use super::symmetry::{Shape, SoupSymmetry};
use crate::objects::Cell;
use sha2::{Digest, Sha256};

const BIT_COUNT: i64 = 256;

/// The side of the square that symmetric soups are made from.
const SIDE: i64 = 16;

/// Whether a symmetry reflects the square's columns and its rows, and the width of each axis of reflection:
/// x maps to `-x - offsets.x`, and y to `-y - offsets.y`.
struct Reflections {
    is_reflected: [bool; 2],
    offsets: Cell,
}

impl Reflections {
    fn new(symmetry: SoupSymmetry) -> Self {
        let is_reflected = match symmetry.shape() {
            Shape::Asymmetric | Shape::Strip { .. } | Shape::Diagonal => [false, false],
            Shape::Mirror => [false, true],
            _ => [true, true],
        };
        let offsets = match (symmetry.shape(), symmetry.center_cell_count()) {
            (Shape::Mirror, 2) => Cell::new(0, 1),
            (_, 2) => Cell::new(1, 0),
            (_, 4) => Cell::new(1, 1),
            _ => Cell::ZERO,
        };
        Self {
            is_reflected,
            offsets,
        }
    }

    /// The position of the square's top left cell, counted from the soup's.
    fn origin(&self) -> Cell {
        let [x, y] = self.is_reflected.map(i64::from);
        Cell::new(
            x * (SIDE - 1 + self.offsets.x),
            y * (SIDE - 1 + self.offsets.y),
        )
    }
}

/// The width of the rectangle that the hash fills.
fn hash_width(symmetry: SoupSymmetry) -> i64 {
    match symmetry.shape() {
        Shape::Strip { width } => width,
        _ => SIDE,
    }
}

/// The width and height of a soup.
pub(super) fn dimensions(symmetry: SoupSymmetry) -> Cell {
    let width = hash_width(symmetry);
    Reflections::new(symmetry).origin() + Cell::new(width, BIT_COUNT / width)
}

/// Calls `add_word` with disjoint words of the soup's live cells, each with the position of its lowest bit.
pub(super) fn generate(
    root: &str,
    number: u64,
    symmetry: SoupSymmetry,
    mut add_word: impl FnMut(Cell, u64),
) {
    let hash = Sha256::new()
        .chain_update(root)
        .chain_update(number.to_string())
        .finalize();
    let (reflections, width) = (Reflections::new(symmetry), hash_width(symmetry));
    let (origin, offsets) = (reflections.origin(), reflections.offsets);
    // Catagolue transposes these soups, except under the roots that start with `l_`.
    let is_transposed = symmetry.name() == "C2_2" && !root.starts_with("l_");

    let mut rows = [[0u64; BIT_COUNT as usize / 64]; 2 * SIDE as usize];
    let mut set = |x: i64, y: i64, [flips_x, flips_y]: [bool; 2]| {
        let x = (origin.x + if flips_x { -x - offsets.x } else { x }) as usize;
        let y = (origin.y + if flips_y { -y - offsets.y } else { y }) as usize;
        rows[y][x / 64] |= 1 << (x % 64);
    };
    const SAME: [bool; 2] = [false, false];
    const FLIP_X: [bool; 2] = [true, false];
    const FLIP_Y: [bool; 2] = [false, true];
    const FLIP_BOTH: [bool; 2] = [true, true];
    const ALL: &[[bool; 2]] = &[SAME, FLIP_X, FLIP_Y, FLIP_BOTH];

    for index in (0..BIT_COUNT).filter(|index| hash[*index as usize / 8] << (index % 8) & 0x80 != 0)
    {
        let (x, y) = (index % width, index / width);
        // The images of the cell itself, and those of its transpose.
        let (direct, transposed): (&[_], &[_]) = match symmetry.shape() {
            Shape::Asymmetric | Shape::Strip { .. } => (&[SAME], &[]),
            Shape::Mirror => (&[SAME, FLIP_Y], &[]),
            Shape::HalfTurn if is_transposed => (&[], &[SAME, FLIP_BOTH]),
            Shape::HalfTurn => (&[SAME, FLIP_BOTH], &[]),
            Shape::QuarterTurn => (&[SAME, FLIP_BOTH], &[FLIP_X, FLIP_Y]),
            Shape::TwoMirrors => (ALL, &[]),
            Shape::Diagonal | Shape::Full if x < y => (&[], &[]),
            Shape::Diagonal => (&[SAME], &[SAME]),
            Shape::TwoDiagonals if x > y => (&[SAME, FLIP_BOTH], &[SAME, FLIP_BOTH]),
            Shape::TwoDiagonals if x < y => (&[FLIP_X, FLIP_Y], &[FLIP_X, FLIP_Y]),
            Shape::TwoDiagonals | Shape::Full => (ALL, ALL),
        };
        direct.iter().for_each(|&flips| set(x, y, flips));
        transposed.iter().for_each(|&flips| set(y, x, flips));
    }
    for (row, y) in rows.iter().zip(0..) {
        for (&word, x) in row
            .iter()
            .zip((0..).step_by(64))
            .filter(|&(&word, _)| word != 0)
        {
            add_word(Cell::new(x, y), word);
        }
    }
}
