//! Counting and replacing the states of a pattern's cells.

use super::Pattern;
use crate::Count;
use std::sync::Arc;

impl Pattern {
    /// Each nonzero state that occurs, in increasing order, with its number of cells.
    pub fn state_counts(&self) -> Vec<(u8, Count)> {
        self.tree.count_states()
    }

    /// The pattern in which each cell with a nonzero `state` has the state `map(state)`.
    #[must_use]
    pub fn map_states(&self, mut map: impl FnMut(u8) -> u8) -> Self {
        let mut new_states = [0; 256];
        for state in 1..=self.highest_state() {
            new_states[usize::from(state)] = map(state);
        }
        Self {
            tree: Arc::new(self.tree.map_states(&new_states)),
            ..self.clone()
        }
    }

    /// The live cells of a History, Super or Investigator pattern, under the
    /// [base rule](crate::Rule::base_rule). They evolve as in this pattern unless it has an
    /// [interacting marker](Self::find_interacting_marker).
    pub fn to_base_rule(&self) -> Option<Self> {
        let (markers, rule) = (self.rule.markers()?, self.rule.base_rule()?);
        Some(Self {
            rule,
            ..self.map_states(|state| markers.is_live(state).into())
        })
    }

    /// The lowest marker state in the pattern that [affects](crate::rule::Markers::affects_live_cells)
    /// the live cells, if there is one.
    pub fn find_interacting_marker(&self) -> Option<u8> {
        let markers = self.rule.markers()?;
        let mut states = self.state_counts().into_iter().map(|(state, _)| state);
        states.find(|&state| markers.affects_live_cells(state))
    }
}
