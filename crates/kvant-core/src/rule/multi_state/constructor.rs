//! Von Neumann's 29-state rule for universal constructors, and Nobili's and Hutton's 32-state variants.
//!
//! State 0 is the ground state and 1 to 8 are sensitized. An *arrow* is a transmission state: ordinary
//! arrows are `9 + direction` and special arrows `17 + direction`, plus 4 if excited. States from 25 up
//! are confluent. A neighbouring arrow is an *input* if it points at the cell, and otherwise an *output*.

use super::CellStates;

/// The offsets of directions 0 to 3: east, north, west and south.
const OFFSETS: [(i64, i64); 4] = [(1, 0), (0, -1), (-1, 0), (0, 1)];
/// Sets of directions, as one bit for each.
const HORIZONTAL: u8 = 0b0101;
const VERTICAL: u8 = 0b1010;

const ORDINARY: u8 = 9;
const SPECIAL: u8 = 17;
const EXCITED: u8 = 4;
const CONFLUENT: u8 = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Constructor {
    JvN29,
    Nobili32,
    Hutton32,
}

/// The role of a neighbour in a cell's transition.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Input {
        is_special: bool,
        is_excited: bool,
    },
    Output,
    /// A confluent state that excites an arrow in this direction.
    ExcitedConfluent,
    Passive,
}

#[inline]
fn find_role(direction: usize, state: u8) -> Role {
    match state {
        ORDINARY..CONFLUENT if usize::from(state - ORDINARY) % 4 == direction ^ 2 => Role::Input {
            is_special: state >= SPECIAL,
            is_excited: (state - ORDINARY) & EXCITED != 0,
        },
        ORDINARY..CONFLUENT => Role::Output,
        27 | 28 | 31 => Role::ExcitedConfluent,
        29 | 30 if usize::from(state - 29) == direction % 2 => Role::ExcitedConfluent,
        _ => Role::Passive,
    }
}

/// The directions in which a cell has neighbours of each role, as one bit for each direction.
#[derive(Default)]
struct Neighbours {
    ordinary_inputs: u8,
    special_inputs: u8,
    excited_ordinary: u8,
    excited_special: u8,
    excited_confluent: u8,
    outputs: u8,
}

impl Neighbours {
    #[inline]
    fn new(cells: CellStates) -> Self {
        let mut neighbours = Self::default();
        for (direction, (dx, dy)) in OFFSETS.into_iter().enumerate() {
            let bit = 1 << direction;
            match find_role(direction, cells.at(dx, dy)) {
                Role::Input {
                    is_special: false,
                    is_excited,
                } => {
                    neighbours.ordinary_inputs |= bit;
                    neighbours.excited_ordinary |= bit * u8::from(is_excited);
                }
                Role::Input {
                    is_special: true,
                    is_excited,
                } => {
                    neighbours.special_inputs |= bit;
                    neighbours.excited_special |= bit * u8::from(is_excited);
                }
                Role::Output => neighbours.outputs |= bit,
                Role::ExcitedConfluent => neighbours.excited_confluent |= bit,
                Role::Passive => {}
            }
        }
        neighbours
    }

    /// Whether an arrow is excited by a neighbour other than its target.
    fn is_fed(&self, direction: u8, is_special: bool) -> bool {
        let inputs = if is_special {
            self.excited_special
        } else {
            self.excited_ordinary
        };
        (inputs | self.excited_confluent) & !(1 << direction) != 0
    }

    /// Whether there is an ordinary input and all of them are excited.
    fn are_all_inputs_excited(&self) -> bool {
        self.excited_ordinary != 0 && self.excited_ordinary == self.ordinary_inputs
    }

    /// The next state of a confluent cell that delays the AND of its inputs by two generations.
    fn next_delay_state(&self, state: u8) -> u8 {
        CONFLUENT + 2 * u8::from(matches!(state, 26 | 28)) + u8::from(self.are_all_inputs_excited())
    }

    /// The next state of a confluent cell at which two signals cross.
    fn next_crossing_state(&self) -> u8 {
        match (
            self.excited_ordinary & HORIZONTAL,
            self.excited_ordinary & VERTICAL,
        ) {
            (0, 0) => CONFLUENT,
            (_, 0) => 29,
            (0, _) => 30,
            _ => 31,
        }
    }
}

impl Constructor {
    pub(super) fn state_count(self) -> u16 {
        if self == Self::JvN29 { 29 } else { 32 }
    }

    /// A value that is equal for two states of the neighbour at `offset` only if they have the same effect.
    pub(super) fn classify(self, offset: (i64, i64), state: u8) -> impl PartialEq + use<> {
        let direction = OFFSETS
            .iter()
            .position(|&other| other == offset)
            .unwrap_or(0);
        let target_class = match state {
            _ if self != Self::Hutton32 => 0,
            1..=3 => 1,
            0..=8 => state,
            17..=20 => SPECIAL,
            _ => ORDINARY,
        };
        (find_role(direction, state), target_class)
    }

    #[inline]
    pub(super) fn next_state(self, cells: CellStates) -> u8 {
        let (state, neighbours) = (cells.centre(), Neighbours::new(cells));
        match state {
            ..ORDINARY if self == Self::Hutton32 => {
                next_hutton_sensitized_state(state, &neighbours)
            }
            ..ORDINARY => match 2 * state
                + u8::from(neighbours.excited_ordinary | neighbours.excited_special != 0)
            {
                sensitized @ ..ORDINARY => sensitized,
                code => [11, 12, 17, 18, 19, 20, 25, 9, 10][usize::from(code - ORDINARY)],
            },
            ORDINARY..CONFLUENT if self == Self::Hutton32 => {
                next_hutton_arrow_state(cells, &neighbours)
            }
            ORDINARY..CONFLUENT => next_arrow_state(state, &neighbours),
            _ if neighbours.excited_special != 0 => 0,
            _ => self.next_confluent_state(state, &neighbours),
        }
    }

    fn next_confluent_state(self, state: u8, neighbours: &Neighbours) -> u8 {
        let (inputs, outputs) = (neighbours.ordinary_inputs, neighbours.outputs);
        let is_crossing = match self {
            Self::JvN29 => false,
            Self::Nobili32 => [HORIZONTAL, VERTICAL]
                .iter()
                .all(|axis| inputs & axis != 0 && outputs & axis != 0),
            Self::Hutton32 => {
                let input_count = (inputs | neighbours.special_inputs).count_ones();
                state >= 29 || state == CONFLUENT && input_count == 2 && outputs.count_ones() == 2
            }
        };
        if is_crossing {
            neighbours.next_crossing_state()
        } else if self == Self::Nobili32 && outputs == 0 && !neighbours.are_all_inputs_excited() {
            if state >= 29 { CONFLUENT } else { state }
        } else {
            neighbours.next_delay_state(state)
        }
    }
}

fn next_arrow_state(state: u8, neighbours: &Neighbours) -> u8 {
    let direction = (state - ORDINARY) % 4;
    let (kind, destroying_inputs) = match state {
        ..SPECIAL => (ORDINARY, neighbours.excited_special),
        _ => (SPECIAL, neighbours.excited_ordinary),
    };
    match destroying_inputs {
        0 => kind + direction + EXCITED * u8::from(neighbours.is_fed(direction, kind == SPECIAL)),
        _ => 0,
    }
}

fn next_hutton_sensitized_state(state: u8, neighbours: &Neighbours) -> u8 {
    let excited_inputs = neighbours.excited_ordinary | neighbours.excited_special;
    // The input in direction `direction ^ 2` points in `direction`.
    let Some(direction) = (0..4).find(|direction| excited_inputs >> (direction ^ 2) & 1 == 1)
    else {
        return [0, 2, 4, 6, 8, 7, 17, 15, 8][usize::from(state)];
    };
    let is_special = neighbours.excited_special >> (direction ^ 2) & 1 == 1;
    let arrow = |kind: u8, quarter_turns: u8| kind + (direction + quarter_turns) % 4;
    match (state, neighbours.excited_ordinary != 0) {
        (0 | 8, false) => arrow(ORDINARY, 0),
        (0..=3, true) => 2 * state + 1,
        (1..=4, false) => 2 * state,
        (4, true) => arrow(ORDINARY, 2),
        (5, true) => arrow(if is_special { CONFLUENT } else { SPECIAL }, 0),
        (5, false) => arrow(ORDINARY, 3),
        (6, true) => arrow(SPECIAL, 2),
        (6, false) => arrow(SPECIAL, 1),
        (7, true) => CONFLUENT,
        (7, false) => arrow(SPECIAL, 3),
        _ => arrow(ORDINARY, 1),
    }
}

fn next_hutton_arrow_state(cells: CellStates, neighbours: &Neighbours) -> u8 {
    let state = cells.centre();
    let (direction, is_excited) = ((state - ORDINARY) % 4, (state - ORDINARY) & EXCITED != 0);
    let (dx, dy) = OFFSETS[usize::from(direction)];
    let target = cells.at(dx, dy);
    let (has_ordinary_signal, has_special_signal) = (
        neighbours.excited_ordinary != 0,
        neighbours.excited_special != 0,
    );
    if state < SPECIAL {
        return match (neighbours.is_fed(direction, false), is_excited, target) {
            _ if has_special_signal => 0,
            (true, _, 8 | 17..=20) | (true, true, 4) | (true, false, 5) | (false, true, 7) => 0,
            (true, true, 7) => 1,
            (true, ..) => ORDINARY + EXCITED + direction,
            (false, true, ..=3) => SPECIAL + EXCITED + direction,
            (false, ..) => ORDINARY + direction,
        };
    }
    match (is_excited, target, neighbours.ordinary_inputs != 0) {
        (true, 1..=4, true) if has_ordinary_signal => ORDINARY + EXCITED + direction,
        (true, 1..=4, true) => state,
        (true, 5..=8, true) if has_ordinary_signal => 0,
        (true, 5..=8, true) => ORDINARY + direction,
        (true, 0, _) if has_special_signal => state,
        (true, 0, _) => SPECIAL + direction,
        _ => next_arrow_state(state, neighbours),
    }
}
