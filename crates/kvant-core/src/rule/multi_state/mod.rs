//! Multi-state rules on the 3x3 neighbourhood: rule tables and trees, and the built-in ones.

mod built_in;
mod cell_states;
mod constructor;
mod diagram;
mod markers;
#[cfg(feature = "serde")]
pub(super) mod serde;

pub use cell_states::CellStates;
pub use diagram::{
    DecisionDiagram, DiagramBuilder, DiagramNode, MAX_DIAGRAM_ENTRIES, input_offsets,
};
pub use markers::Markers;

use super::error::truncate;
use super::{Neighbourhood, RuleError, Table};
use built_in::NamedFunction;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

/// What defines a rule's transition function.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Transition {
    /// `MultiStateRule::diagram`, which is initialised.
    Diagram,
    Named(NamedFunction),
    /// Marker states on the table of a two-state rule.
    Marked(Markers, Table),
}

/// A named rule in which the next state is any function of the states of a cell and its neighbours.
///
/// Two rules are equal if their names and definitions are. Colours, state names and source text are
/// not compared.
#[derive(Clone, Debug)]
pub struct MultiStateRule {
    name: String,
    state_count: u16,
    neighbourhood: Neighbourhood,
    transition: Transition,
    diagram: OnceLock<DecisionDiagram>,
    colors: BTreeMap<u8, [u8; 3]>,
    state_names: BTreeMap<u8, String>,
    source: Option<String>,
}

impl MultiStateRule {
    /// The rule called `name` whose transition function is `diagram`.
    ///
    /// # Errors
    /// [`RuleError::InvalidName`] if a pattern file's header could not hold `name`.
    pub fn new(name: impl Into<String>, diagram: DecisionDiagram) -> Result<Self, RuleError> {
        let name = name.into();
        let is_reserved = |character: char| character == ':' || character.is_control();
        if !(1..=255).contains(&name.len()) || name.trim() != name || name.contains(is_reserved) {
            return Err(RuleError::InvalidName(truncate(&name)));
        }
        Ok(Self {
            name,
            state_count: diagram.state_count(),
            neighbourhood: diagram.neighbourhood(),
            transition: Transition::Diagram,
            diagram: diagram.into(),
            colors: BTreeMap::new(),
            state_names: BTreeMap::new(),
            source: None,
        })
    }

    /// Sets the red, green and blue of some states. States that the rule lacks are ignored.
    #[must_use]
    pub fn with_colors(mut self, colors: impl IntoIterator<Item = (u8, [u8; 3])>) -> Self {
        self.colors.extend(
            colors
                .into_iter()
                .filter(|&(state, _)| u16::from(state) < self.state_count),
        );
        self
    }

    /// Sets the names of some states, with a space for each control character. States that the rule
    /// lacks are ignored.
    #[must_use]
    pub fn with_state_names(mut self, names: impl IntoIterator<Item = (u8, String)>) -> Self {
        let names = names
            .into_iter()
            .filter(|&(state, _)| u16::from(state) < self.state_count);
        self.state_names
            .extend(names.map(|(state, name)| (state, name.replace(char::is_control, " "))));
        self
    }

    /// Sets the text of the rule's file, which is embedded in saved patterns.
    #[must_use]
    pub fn with_source(self, source: impl Into<String>) -> Self {
        Self {
            source: Some(source.into()),
            ..self
        }
    }

    /// The name, which is how the rule is displayed.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of states, from 2 to 256.
    pub fn state_count(&self) -> u16 {
        self.state_count
    }

    /// The cells that count as neighbours.
    pub fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    /// The red, green and blue of `state`, if the rule gives them.
    pub fn color(&self, state: u8) -> Option<[u8; 3]> {
        self.colors.get(&state).copied()
    }

    /// The name of `state`, if the rule gives one.
    pub fn state_name(&self, state: u8) -> Option<&str> {
        self.state_names.get(&state).map(String::as_str)
    }

    /// The text of the rule's file, if it came from one.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// Whether the name alone parses as this rule, with no file.
    pub fn is_built_in(&self) -> bool {
        self.transition != Transition::Diagram
    }

    /// The marker states, if this is a History, Super or Investigator rule.
    pub fn markers(&self) -> Option<Markers> {
        match self.transition {
            Transition::Marked(markers, _) => Some(markers),
            _ => None,
        }
    }

    /// The transition function as a diagram. Only rules with [`markers`](Self::markers) have none.
    pub fn diagram(&self) -> Option<&DecisionDiagram> {
        match self.transition {
            Transition::Named(function) => {
                Some(self.diagram.get_or_init(|| function.build_diagram()))
            }
            _ => self.diagram.get(),
        }
    }

    /// The next state of the centre. A built-in rule evaluates its definition, and not its diagram.
    #[inline]
    pub fn next_state(&self, cells: CellStates) -> u8 {
        match &self.transition {
            Transition::Marked(markers, base) => markers.next_state(base, cells),
            Transition::Named(function) => function.next_state(cells),
            Transition::Diagram => {
                let mut inputs = [0; 9];
                for (input, &(dx, dy)) in inputs.iter_mut().zip(input_offsets(self.neighbourhood)) {
                    *input = cells.at(dx, dy);
                }
                self.diagram
                    .get()
                    .map_or(0, |diagram| diagram.next_state(&inputs))
            }
        }
    }

    /// The next state of a cell in empty space. Unless it is 0, the rule runs only on bounded boards.
    pub fn next_empty_state(&self) -> u8 {
        self.next_state(CellStates::from_fn(self.neighbourhood, |_, _| 0))
    }

    /// The table of the base rule, if there are markers.
    pub(super) fn base_table(&self) -> Option<Table> {
        match self.transition {
            Transition::Marked(_, base) => Some(base),
            _ => None,
        }
    }

    /// The rule with its diagram transposed, under a new name if that changes the diagram.
    pub(super) fn transposed(&self) -> Self {
        match self.diagram().map(DecisionDiagram::transposed) {
            Some(diagram) if Some(&diagram) != self.diagram() => Self {
                name: format!("{}-transposed", self.name),
                transition: Transition::Diagram,
                diagram: diagram.into(),
                source: None,
                ..self.clone()
            },
            _ => self.clone(),
        }
    }
}

impl PartialEq for MultiStateRule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
            && self.transition == other.transition
            && (self.is_built_in() || self.diagram == other.diagram)
    }
}

impl Eq for MultiStateRule {}

impl Hash for MultiStateRule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
