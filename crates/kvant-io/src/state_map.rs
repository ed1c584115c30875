//! The meaning of the state numbers in a pattern file.

use crate::lifelib::StateNumbering;
use crate::{ErrorKind, Result, Syntax};
use kvant_core::Rule;
use kvant_core::rule::Markers;

/// Maps the states in a file to those of the pattern.
#[derive(Clone, Copy)]
pub(crate) struct StateMap {
    /// The number of states that the file may use.
    pub(crate) state_count: u16,
    /// The file's marker states, if they are reduced to live and dead.
    pub(crate) reduced_markers: Option<Markers>,
    lifelib_numbering: StateNumbering,
}

impl StateMap {
    /// For a file whose states are those of `rule`.
    pub(crate) fn new(rule: &Rule) -> Self {
        Self {
            state_count: rule.states(),
            reduced_markers: None,
            lifelib_numbering: StateNumbering::for_rule(rule),
        }
    }

    /// For cells that precede the definition of their rule. `Pattern::check` validates them later.
    pub(crate) const UNRESTRICTED: Self = Self {
        state_count: 256,
        reduced_markers: None,
        lifelib_numbering: StateNumbering::Identity,
    };

    /// For a file under `file_rule` that is read under `rule`. Marker states are reduced unless
    /// `rule` is a multi-state rule, which gives them its own meaning.
    pub(crate) fn for_override(file_rule: &Rule, rule: &Rule) -> Self {
        match file_rule
            .markers()
            .filter(|_| rule.as_multi_state().is_none())
        {
            reduced_markers @ Some(_) => Self {
                reduced_markers,
                ..Self::new(file_rule)
            },
            None => Self {
                lifelib_numbering: StateNumbering::for_rule(file_rule),
                ..Self::new(rule)
            },
        }
    }

    #[inline]
    pub(crate) fn map_state(self, state: u64) -> Result<u8> {
        let state = u8::try_from(state).map_err(|_| Syntax::StateTooHigh(state))?;
        let states = self.state_count;
        match self.reduced_markers {
            _ if u16::from(state) >= states => {
                Err(kvant_core::Error::State { state, states }.into())
            }
            None => Ok(state),
            Some(markers) if !markers.affects_live_cells(state) => {
                Ok(markers.is_live(state).into())
            }
            Some(Markers::History | Markers::Super) => Err(ErrorKind::BoundaryState.into()),
            Some(_) => Err(kvant_core::Error::State { state, states: 2 }.into()),
        }
    }

    /// Like [`map_state`](Self::map_state), for a number in lifelib's numbering.
    pub(crate) fn map_lifelib_state(self, number: u64) -> Result<u8> {
        let state_count = self.state_count;
        let state = self.lifelib_numbering.decode(number);
        self.map_state(
            state
                .ok_or(Syntax::LifelibState {
                    number,
                    state_count,
                })?
                .into(),
        )
    }
}
