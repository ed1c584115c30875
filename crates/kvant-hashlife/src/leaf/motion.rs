//! What StreamLife knows about the movement of a node's cells.
//!
//! A node *moves in a direction* if, after [`PERIOD`] generations, every cell that the node determines
//! equals the original cell at that displacement. By induction this holds for each later period, in
//! the cells that the node still determines. So all those cells stay in their *lanes*, the strips
//! parallel to the direction, and two such nodes with distant lanes evolve independently.

use super::windows::{PLANE_WORDS, WINDOW_SIDE};

/// The number of generations after which a glider or a standard spaceship repeats.
pub(super) const PERIOD: usize = 4;
pub(super) const AXIS_COUNT: usize = 4;
/// The forward displacement per period on each axis. The *line* of cell (x, y) on each is x - y, x + y,
/// x or y, plus a constant.
pub(super) const DISPLACEMENTS: [[i32; 2]; AXIS_COUNT] = [[1, 1], [-1, 1], [0, 2], [2, 0]];
/// The number of lines in a lane. The lines of two cells in one 3x3 neighborhood differ by at most this,
/// so their lanes are equal or adjacent.
const LANE_WIDTH: u32 = 4;

/// For each direction, a mask of the occupied lanes modulo 128, or all ones if the node does not move
/// in that direction. The forward directions come first.
///
/// So the motion of a node is the OR of those of its nine overlapping children, and that of an empty
/// node is zero. It is stored as a leaf.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Motion([u128; 2 * AXIS_COUNT]);

/// Converts a mask of 64 lines to a mask of 16 lanes.
#[inline(always)]
fn group_lines(lines: u64) -> u128 {
    let mut lanes = lines | lines >> 1;
    lanes = (lanes | lanes >> 2) & 0x1111_1111_1111_1111;
    lanes = (lanes | lanes >> 3) & 0x0303_0303_0303_0303;
    lanes = (lanes | lanes >> 6) & 0x000f_000f_000f_000f;
    lanes = (lanes | lanes >> 12) & 0x0000_00ff_0000_00ff;
    ((lanes | lanes >> 24) & 0xffff).into()
}

impl Motion {
    pub(crate) const NONE: Self = Self([!0; 2 * AXIS_COUNT]);

    /// The motion of a window. `get_lines` returns the occupied lines 0 to 63 and 64 to 127 for each
    /// direction in which it moves.
    #[inline(always)]
    pub(super) fn from_lines(get_lines: impl Fn(usize) -> Option<[u64; 2]>) -> Self {
        let mut motion = Self::NONE;
        for (direction, lanes) in motion.0.iter_mut().enumerate() {
            if let Some([low, high]) = get_lines(direction) {
                *lanes = group_lines(low) | group_lines(high) << (u64::BITS / LANE_WIDTH);
            }
        }
        motion
    }

    /// Adds the motion of a child of a node of `height`, at (`x`, `y`) quarters of the node's side.
    #[inline(always)]
    pub(crate) fn merge(&mut self, child: &Self, height: usize, [x, y]: [u32; 2]) {
        // From height 5 on, a quarter of the side is a multiple of 128 lanes.
        let lanes_per_quarter = (WINDOW_SIDE as u32 / 4 / LANE_WIDTH) << height.min(5);
        let offsets = [x.wrapping_sub(y), x + y, x, y];
        for (direction, (lanes, child)) in self.0.iter_mut().zip(child.0).enumerate() {
            *lanes |=
                child.rotate_left(offsets[direction % AXIS_COUNT].wrapping_mul(lanes_per_quarter));
        }
    }

    /// Whether two nodes that are not empty move in opposite directions on lanes that cannot interact.
    #[inline(always)]
    pub(crate) fn is_independent_of(&self, other: &Self) -> bool {
        self.0.iter().enumerate().any(|(direction, lanes)| {
            (lanes | lanes.rotate_left(1) | lanes.rotate_right(1)) & other.0[direction ^ AXIS_COUNT]
                == 0
        })
    }

    #[inline(always)]
    pub(crate) fn from_leaf(words: [u64; PLANE_WORDS]) -> Self {
        Self(bytemuck::cast(words))
    }

    #[inline(always)]
    pub(crate) fn to_leaf(self) -> [u64; PLANE_WORDS] {
        bytemuck::cast(self.0)
    }
}
