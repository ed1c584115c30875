//! lifelib's state numbers, which its macrocell files and Catagolue's multi-state apgcodes use.

use kvant_core::Rule;
use kvant_core::rule::Markers;

/// The numbers of History's states. Their bits mean: live, has been live, start cell, and marked.
const HISTORY_NUMBERS: [u16; 6] = [0, 3, 2, 11, 10, 15];

/// lifelib has no state 6. Its number here is one that lifelib does not produce.
const HISTORY_BOUNDARY_NUMBER: u16 = 16;

#[derive(Clone, Copy)]
pub(crate) enum StateNumbering {
    Identity,
    /// A dying cell has the number `4 * (state_count - state) - 2`.
    Generations {
        state_count: u16,
    },
    History,
}

impl StateNumbering {
    pub(crate) fn for_rule(rule: &Rule) -> Self {
        match rule.markers() {
            Some(Markers::History) => Self::History,
            _ if rule.as_multi_state().is_some() => Self::Identity,
            _ => Self::Generations {
                state_count: rule.states(),
            },
        }
    }

    pub(crate) fn encode(self, state: u8) -> u16 {
        match self {
            Self::Generations { state_count } if state >= 2 => {
                4 * state_count.saturating_sub(state.into()).max(1) - 2
            }
            Self::History => {
                let number = HISTORY_NUMBERS.get(usize::from(state));
                number.copied().unwrap_or(HISTORY_BOUNDARY_NUMBER)
            }
            _ => state.into(),
        }
    }

    /// The state with this number, if there is one.
    pub(crate) fn decode(self, number: u64) -> Option<u8> {
        match (self, number) {
            (Self::Identity, _) | (_, 0 | 1) => number.try_into().ok(),
            (Self::Generations { state_count }, _) => {
                let state = u64::from(state_count).checked_sub(number / 4 + 1)?;
                (number % 4 == 2 && state >= 2).then_some(state as u8)
            }
            (Self::History, 2) => Some(2),
            (Self::History, 3) => Some(1),
            (Self::History, 16..) => (number == HISTORY_BOUNDARY_NUMBER.into()).then_some(6),
            (Self::History, _) if number & 1 == 0 => Some(4),
            (Self::History, _) => Some(if number & 4 == 0 { 3 } else { 5 }),
        }
    }
}
