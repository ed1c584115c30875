//! Rules, as run-time values.

mod display;
mod error;
mod hensel;
mod map;
mod multi_state;
mod names;
mod parse;
mod range;
#[cfg(feature = "serde")]
mod serde;
mod table;
mod wolfram;

pub use error::{Flaw, RuleError};
pub use multi_state::{
    CellStates, DecisionDiagram, DiagramBuilder, DiagramNode, MAX_DIAGRAM_ENTRIES, Markers,
    MultiStateRule, input_offsets,
};
pub use range::{RangeRule, RangeShape, RangeTransitions};
pub use table::{Neighbourhood, Surroundings, Table, Totals};

use crate::{EngineKind, Error, Result, Symmetry, Topology, tile};
use std::sync::Arc;

/// A transition function, and the board on which it runs. The default is Life on the plane.
///
/// It parses from Golly's notation, Catagolue's and common names, and displays in Golly's canonical
/// form. Each rule belongs to one [`Family`]. Rule files are read by `kvant::io`.
///
/// ```
/// # use kvant_core::Rule;
/// let high_life: Rule = "23/36".parse()?;
/// assert_eq!(high_life.to_string(), "B36/S23");
/// assert_eq!("HighLife".parse::<Rule>()?, high_life);
///
/// let life = Rule::from_fn(|cells| cells.count() == 3 || cells.centre() && cells.count() == 2);
/// assert_eq!(life, Rule::LIFE);
/// # Ok::<(), kvant_core::RuleError>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    table: Table,
    neighbourhood: Neighbourhood,
    states: u16,
    topology: Topology,
    definition: Definition,
}

/// The owned form of [`Family`].
#[derive(Clone, PartialEq, Eq, Hash)]
enum Definition {
    LifeLike,
    Range(Arc<RangeRule>),
    MultiState(Arc<MultiStateRule>),
}

/// The kind of a [`Rule`]'s transition function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family<'a> {
    /// [`Rule::table`] on the live cells of a 3x3 square: outer-totalistic, isotropic, MAP, Wolfram's
    /// and Generations rules.
    LifeLike,
    /// Larger than Life and HROT.
    Range(&'a RangeRule),
    /// Rule tables and trees, WireWorld, JvN29, Nobili32, Hutton32, History, Super and Investigator.
    MultiState(&'a MultiStateRule),
}

impl Rule {
    /// Conway's Life, B3/S23, on the unbounded plane.
    pub const LIFE: Self = Self::two_state(Table::LIFE, Neighbourhood::Moore);

    const fn two_state(table: Table, neighbourhood: Neighbourhood) -> Self {
        Self {
            table,
            neighbourhood,
            states: 2,
            topology: Topology::PLANE,
            definition: Definition::LifeLike,
        }
    }

    /// The two-state rule in which a cell is live next if `next` says so.
    pub fn from_fn(next: impl FnMut(Surroundings) -> bool) -> Self {
        Self::two_state(Table::from_fn(next), Neighbourhood::Moore)
    }

    /// The multi-state rule called `name` in which `next_state` returns a cell's next state.
    ///
    /// ```
    /// # use kvant_core::{Rule, rule::Neighbourhood};
    /// let cyclic = Rule::from_state_fn("Cyclic12", 12, Neighbourhood::VonNeumann, |cells| {
    ///     let successor = (cells.centre() + 1) % 12;
    ///     if cells.count(successor) > 0 { successor } else { cells.centre() }
    /// })?;
    /// assert_eq!(cyclic.states(), 12);
    /// # Ok::<(), kvant_core::RuleError>(())
    /// ```
    ///
    /// # Errors
    /// As [`DecisionDiagram::from_fn`] and [`MultiStateRule::new`].
    pub fn from_state_fn(
        name: &str,
        state_count: u16,
        neighbourhood: Neighbourhood,
        next_state: impl FnMut(CellStates) -> u8,
    ) -> Result<Self, RuleError> {
        let diagram = DecisionDiagram::from_fn(state_count, neighbourhood, next_state)?;
        MultiStateRule::new(name, diagram).map(Self::from)
    }

    fn from_multi_state(rule: Arc<MultiStateRule>) -> Self {
        Self {
            table: rule.base_table().unwrap_or(Table::EMPTY),
            neighbourhood: rule.neighbourhood(),
            states: rule.state_count(),
            topology: Topology::PLANE,
            definition: Definition::MultiState(rule),
        }
    }

    /// The Generations rule in which a cell that fails to survive ages through states 2 and up, and
    /// can be born again only once it is back at 0. With 2 states it simply dies.
    ///
    /// # Errors
    /// Unless there are 2 to 256 states, if a B0 rule is given more than 2, and if a
    /// [multi-state rule](Family::MultiState) is given any count but its own.
    pub fn with_states(self, states: u16) -> Result<Self, RuleError> {
        match (states, self.family()) {
            (0 | 1 | 257.., _) => Err(RuleError::state_count(&states.to_string())),
            (3.., _) if self.has_b0() => Err(RuleError::B0WithGenerations),
            (_, Family::LifeLike) => Ok(Self { states, ..self }),
            (_, Family::Range(rule)) => {
                Ok(Self::from(rule.with_state_count(states)?).with_topology(self.topology))
            }
            (_, Family::MultiState(_)) => {
                let expected = i64::from(self.states);
                RuleError::check_parameter("state count", states.into(), expected..=expected)
                    .map(|()| self)
            }
        }
    }

    /// The History, Super or Investigator rule whose base is this one. As in Golly, a B0 rule is replaced
    /// by its black/white reversal.
    ///
    /// # Errors
    /// [`RuleError::InvalidBase`] unless this is a two-state 3x3 rule that does not strobe.
    pub fn with_markers(self, markers: Markers) -> Result<Self, RuleError> {
        if !self.is_life_like() || self.states > 2 || self.is_strobing() {
            return Err(RuleError::InvalidBase(error::truncate(&self.to_string())));
        }
        let base = Self::two_state(self.stepping_tables()[0], self.neighbourhood);
        let rule = MultiStateRule::new_marked(
            markers,
            &base.format_as_base(),
            base.table,
            base.neighbourhood,
        );
        Ok(Self::from(rule).with_topology(self.topology))
    }

    /// The same rule on another board. As in Golly, a range rule raises a size below twice its
    /// horizontal [reach](RangeRule::reach) to that value, so a strip becomes bounded.
    #[must_use]
    pub fn with_topology(self, topology: Topology) -> Self {
        let topology = match self.family() {
            Family::Range(rule) if !topology.is_plane() => {
                rule.enlarge_board(topology.surface(), topology)
            }
            _ => topology,
        };
        Self { topology, ..self }
    }

    /// The kind of transition function, with its definition.
    #[inline]
    pub fn family(&self) -> Family<'_> {
        match &self.definition {
            Definition::LifeLike => Family::LifeLike,
            Definition::Range(rule) => Family::Range(rule),
            Definition::MultiState(rule) => Family::MultiState(rule),
        }
    }

    /// Whether the family is [`Family::LifeLike`].
    #[inline]
    pub fn is_life_like(&self) -> bool {
        matches!(self.definition, Definition::LifeLike)
    }

    /// The definition, if the family is [`Family::MultiState`].
    pub fn as_multi_state(&self) -> Option<&MultiStateRule> {
        match self.family() {
            Family::MultiState(rule) => Some(rule),
            _ => None,
        }
    }

    /// The marker states of a History, Super or Investigator rule.
    pub fn markers(&self) -> Option<Markers> {
        self.as_multi_state()?.markers()
    }

    /// The two-state rule, on the same board, that a History, Super or Investigator rule extends.
    pub fn base_rule(&self) -> Option<Self> {
        self.markers()?;
        Some(Self::two_state(self.table, self.neighbourhood).with_topology(self.topology))
    }

    /// The maximum distance along either axis at which a cell affects another in one generation.
    pub fn radius(&self) -> u32 {
        match self.family() {
            Family::Range(rule) => rule.reach().0,
            _ => 1,
        }
    }

    /// The board.
    #[inline]
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The number of states, from 2 to 256.
    #[inline]
    pub fn states(&self) -> u16 {
        self.states
    }

    /// The red, green and blue of `state`, if the rule gives them.
    pub fn color(&self, state: u8) -> Option<[u8; 3]> {
        self.as_multi_state()?.color(state)
    }

    /// The name of `state`, if the rule gives one.
    pub fn state_name(&self, state: u8) -> Option<&str> {
        self.as_multi_state()?.state_name(state)
    }

    /// How many [bit planes](crate::tile) the states take.
    #[inline]
    pub fn planes(&self) -> usize {
        tile::planes_for((self.states - 1) as u8)
    }

    /// The cells that count as neighbours. For a range rule it is the most similar neighbourhood of
    /// radius 1: see [`RangeRule::shape`].
    pub fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    /// Birth and survival, as a [Life-like](Family::LifeLike) rule or a [base rule](Self::base_rule)
    /// states them. Any other rule has a table in which no cell is live.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Whether a cell with no neighbours is born, in a rule whose background is then emulated. For
    /// a multi-state rule it is false: see [`MultiStateRule::next_empty_state`].
    pub fn has_b0(&self) -> bool {
        self.background_is_live(true)
    }

    /// Whether the infinite background is live, which it can be only under a B0 rule.
    pub fn background_is_live(&self, odd_generation: bool) -> bool {
        match self.family() {
            Family::Range(rule) => rule.is_background_live(odd_generation),
            _ => {
                self.table.next(Surroundings::EMPTY)
                    && (odd_generation || self.table.next(Surroundings::FULL))
            }
        }
    }

    /// Whether the background alternates between dead and live, as under a B0 rule without S8.
    pub fn is_strobing(&self) -> bool {
        self.background_is_live(false) != self.background_is_live(true)
    }

    /// The period of the background: 2 if the rule [strobes](Self::is_strobing), and otherwise 1. Equal
    /// cells have equal futures only if their generations differ by a multiple of it.
    pub fn background_period(&self) -> u64 {
        1 + u64::from(self.is_strobing())
    }

    /// The tables that engines apply, at even and at odd generations, to the cells that differ from
    /// the background. Neither has B0, and without B0 both are [`table`](Self::table).
    pub fn stepping_tables(&self) -> [Table; 2] {
        [false, true].map(|odd| match self.family() {
            Family::LifeLike => self
                .table
                .inverted(self.background_is_live(odd), self.background_is_live(!odd)),
            _ => self.table,
        })
    }

    /// Rejects a state that the rule lacks.
    #[inline]
    pub fn check_state(&self, state: u8) -> Result<()> {
        match u16::from(state) < self.states {
            true => Ok(()),
            false => Err(Error::State {
                state,
                states: self.states,
            }),
        }
    }

    /// Rejects a rule that cannot run on its own board.
    ///
    /// # Errors
    /// [`RuleError::UnsupportedBoard`] or [`RuleError::BirthInEmptySpace`].
    pub fn check_topology(&self) -> Result<(), RuleError> {
        match self.family() {
            Family::Range(_) if !RangeRule::supports(self.topology.surface()) => {
                Err(RuleError::UnsupportedBoard(self.topology))
            }
            Family::MultiState(rule)
                if self.topology.area().is_none() && rule.next_empty_state() != 0 =>
            {
                Err(RuleError::BirthInEmptySpace {
                    rule: rule.name().into(),
                    state: rule.next_empty_state(),
                })
            }
            _ => Ok(()),
        }
    }

    /// Returns [`Error::UnsupportedRule`] for `engine` unless the rule [is Life-like](Self::is_life_like).
    pub fn check_life_like(&self, engine: EngineKind) -> Result<()> {
        match self.is_life_like() {
            true => Ok(()),
            false => Err(Error::UnsupportedRule {
                engine,
                rule: Box::new(self.clone()),
            }),
        }
    }

    /// The rule, with its board, that does to a transposed pattern what this one does to the original.
    ///
    /// No notation expresses the transpose of a [triangular](RangeRule::is_triangular) range rule, so the
    /// result does not have this property for one.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let table = self.table.transformed(Symmetry::Transpose);
        let rule = match (self.family(), self.markers()) {
            (Family::LifeLike, _) => Self {
                table,
                ..self.clone()
            },
            (Family::Range(rule), _) => rule.transposed().into(),
            (Family::MultiState(rule), None) => rule.transposed().into(),
            (Family::MultiState(_), Some(markers)) => {
                let base_name = Self::two_state(table, self.neighbourhood).format_as_base();
                MultiStateRule::new_marked(markers, &base_name, table, self.neighbourhood).into()
            }
        };
        rule.with_topology(self.topology.transposed())
    }
}

impl From<RangeRule> for Rule {
    fn from(rule: RangeRule) -> Self {
        Self {
            table: Table::EMPTY,
            neighbourhood: rule.neighbourhood(),
            states: rule.state_count(),
            topology: Topology::PLANE,
            definition: Definition::Range(Arc::new(rule)),
        }
    }
}

impl From<MultiStateRule> for Rule {
    fn from(rule: MultiStateRule) -> Self {
        Self::from_multi_state(Arc::new(rule))
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}
