//! The input of a multi-state rule's transition function.

use crate::rule::{Neighbourhood, Surroundings};

/// The states of a cell and of its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellStates {
    /// The 3x3 square in row-major order. Cells outside `neighbourhood` are 0.
    states: [u8; 9],
    neighbourhood: Neighbourhood,
}

const CENTRE_INDEX: usize = 4;

impl CellStates {
    /// The cell and neighbours in which the cell at each offset has the state `state_at(dx, dy)`.
    #[inline]
    pub fn from_fn(neighbourhood: Neighbourhood, mut state_at: impl FnMut(i64, i64) -> u8) -> Self {
        let states = std::array::from_fn(|index| {
            let (dx, dy) = (index as i64 % 3 - 1, index as i64 / 3 - 1);
            match index == CENTRE_INDEX || neighbourhood.contains(dx, dy) {
                true => state_at(dx, dy),
                false => 0,
            }
        });
        Self {
            states,
            neighbourhood,
        }
    }

    /// The state of the cell itself.
    #[inline]
    pub fn centre(self) -> u8 {
        self.states[CENTRE_INDEX]
    }

    /// The state of the cell at this offset from the centre, which is 0 outside the neighbourhood.
    #[inline]
    pub fn at(self, dx: i64, dy: i64) -> u8 {
        match (dx, dy) {
            (-1..=1, -1..=1) => self.states[(3 * dy + dx + 4) as usize],
            _ => 0,
        }
    }

    /// The states of the neighbours, in row-major order.
    #[inline]
    pub fn neighbours(self) -> impl Iterator<Item = u8> {
        let is_neighbour =
            move |index: &i64| self.neighbourhood.contains(index % 3 - 1, index / 3 - 1);
        (0..9)
            .filter(is_neighbour)
            .map(move |index| self.states[index as usize])
    }

    /// The number of neighbours in `state`.
    pub fn count(self, state: u8) -> u32 {
        self.neighbours()
            .filter(|&neighbour| neighbour == state)
            .count() as u32
    }

    /// The 3x3 square in which a cell is live if bit `state` of `live_states` is set.
    #[inline]
    pub(super) fn to_surroundings(self, live_states: u32) -> Surroundings {
        let push = |bits: u16, &state: &u8| {
            bits << 1 | (live_states.unbounded_shr(state.into()) & 1) as u16
        };
        Surroundings(self.states.iter().fold(0, push))
    }

    /// The set of the neighbours' nonzero states below 32, as one bit for each.
    #[inline]
    pub(super) fn to_neighbour_set(mut self) -> u32 {
        self.states[CENTRE_INDEX] = 0;
        (self.states.iter()).fold(0, |set, &state| set | 1u32.unbounded_shl(state.into())) & !1
    }

    pub(super) fn set(&mut self, (dx, dy): (i64, i64), state: u8) {
        self.states[(3 * dy + dx + 4) as usize] = state;
    }
}
