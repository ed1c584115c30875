//! History, Super and Investigator: a two-state rule extended with marker states.

use super::CellStates;
use crate::rule::Table;

/// A set of marker states that extends a two-state rule. Its name is the suffix in the rule's notation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Markers {
    /// 7 states, which record where cells have been live. They are states 0 to 6 of `Super`.
    History,
    /// 26 states, with labels. Odd states are live.
    Super,
    /// 21 states, of which those above 1 are constant or alternate, and influence their neighbours.
    Investigator,
}

/// The set of `states`, as one bit for each.
const fn to_set(states: &[u8]) -> u32 {
    match states {
        [] => 0,
        [first, rest @ ..] => 1 << *first | to_set(rest),
    }
}

const ODD_STATES: u32 = 0xaaaa_aaaa;

/// The state of History and Super that is never born, and that kills its live neighbours.
const BOUNDARY: u8 = 6;

impl Markers {
    pub(in crate::rule) const ALL: [Self; 3] = [Self::History, Self::Super, Self::Investigator];

    pub(in crate::rule) fn suffix(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
            Self::Investigator => "Investigator",
        }
    }

    pub(super) fn state_count(self) -> u16 {
        match self {
            Self::History => 7,
            Self::Super => 26,
            Self::Investigator => 21,
        }
    }

    /// Whether `state` is a live cell of the base rule.
    pub fn is_live(self, state: u8) -> bool {
        match self {
            Self::History | Self::Super => state % 2 == 1,
            Self::Investigator => state == 1,
        }
    }

    /// Whether a cell in `state` makes the live cells evolve differently than under the base rule.
    pub fn affects_live_cells(self, state: u8) -> bool {
        match self {
            Self::History | Self::Super => state == BOUNDARY,
            Self::Investigator => state > 1,
        }
    }

    #[inline]
    pub(super) fn next_state(self, base: &Table, cells: CellStates) -> u8 {
        match self {
            Self::History | Self::Super => next_super_state(base, cells),
            Self::Investigator => next_investigator_state(base, cells),
        }
    }
}

#[inline]
fn next_super_state(base: &Table, cells: CellStates) -> u8 {
    let (state, neighbours) = (cells.centre(), cells.to_neighbour_set());
    let has_neighbour = |states: u32| neighbours & states != 0;
    let is_live_next = base.next(cells.to_surroundings(ODD_STATES));
    let is_next_to_boundary = has_neighbour(1 << BOUNDARY);
    match state {
        7 | 8 | 13.. if is_next_to_boundary => 0,
        _ if state % 2 == 1 => match state {
            _ if is_live_next && !is_next_to_boundary => state,
            5 => 4,
            13.. => 0,
            _ => state + 1,
        },
        BOUNDARY => BOUNDARY,
        4 | 8 if is_live_next => state - 1,
        _ if is_live_next => select_birth_state(neighbours & ODD_STATES),
        14 => 0,
        16 if has_neighbour(ODD_STATES | 1 << 14) => 14,
        24 if has_neighbour(ODD_STATES | 1 << 14 | 1 << 18) => 18,
        18 if has_neighbour(1 << 22) => 22,
        20 | 22 if has_neighbour(1 << (state - 2)) => state - 2,
        _ => state,
    }
}

/// The state of a newborn cell of Super, given the set of its live neighbours' states.
#[inline]
fn select_birth_state(parents: u32) -> u8 {
    let Some(highest) = parents.checked_ilog2() else {
        return 1;
    };
    let others = parents ^ 1 << highest;
    match highest {
        9 | 11 if others & !(1 << 7) == 0 => highest as u8,
        13.. if others & !(1 << 3) == 0 => highest as u8,
        _ if parents & const { to_set(&[1, 3, 5, 9, 11]) } == 0 => 13,
        _ => 1,
    }
}

#[inline]
fn next_investigator_state(base: &Table, cells: CellStates) -> u8 {
    const LIVE: u32 = to_set(&[1, 2, 4, 6, 8, 10, 12, 15, 16]);
    const KILLING: u32 = to_set(&[2, 3, 6, 7, 14, 16]);
    const SPAWNING: u32 = to_set(&[8, 9, 12, 13, 14]);
    const NEEDING_STATE_1: u32 = to_set(&[15, 16]);
    let neighbours = cells.to_neighbour_set();
    let has_neighbour = |states: u32| neighbours & states != 0;
    let apply_base = |extra_live: u32| base.next(cells.to_surroundings(LIVE | extra_live)).into();
    match cells.centre() {
        0 if has_neighbour(SPAWNING) => 1,
        0 if has_neighbour(NEEDING_STATE_1) && !has_neighbour(1 << 1) => 0,
        0 => apply_base(1 << 17 | 1 << 19),
        1 if has_neighbour(KILLING) => 0,
        1 => apply_base(1 << 18 | 1 << 20),
        state @ (6 | 10 | 12 | 19) => state + 1,
        state @ (7 | 11 | 13 | 20) => state - 1,
        state => state,
    }
}
