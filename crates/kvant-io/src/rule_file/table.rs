//! `@TABLE`: settings, variables, and transitions of which the first that matches applies.

use super::text::{Section, parse_in_range, split_fields, split_setting, value_error};
use crate::budget_poller::BudgetPoller;
use crate::input::Line;
use crate::text::{format_excerpt, strip_prefix_ignore_case};
use crate::{Position, Result, RuleFileError};
use kvant_core::hash::HashMap;
use kvant_core::rule::Neighbourhood;
use kvant_core::{Budget, MemoryCap};
use std::rc::Rc;

/// An upper bound on the memory for one variable or transition.
const BYTES_PER_LINE: u64 = 384;

/// A value of `neighborhood:`.
pub(super) struct TableNeighborhood {
    name: &'static str,
    pub(super) neighbourhood: Neighbourhood,
    /// The offsets of a transition's inputs after the centre.
    pub(super) ring: &'static [(i64, i64)],
    /// The valid values of `symmetries:`, besides `none` and `permute`.
    symmetry_names: &'static [&'static str],
}

const NEIGHBORHOODS: &[TableNeighborhood] = &[
    TableNeighborhood {
        name: "vonNeumann",
        neighbourhood: Neighbourhood::VonNeumann,
        ring: &[(0, -1), (1, 0), (0, 1), (-1, 0)],
        symmetry_names: &["rotate4", "rotate4reflect", "reflect_horizontal"],
    },
    TableNeighborhood {
        name: "Moore",
        neighbourhood: Neighbourhood::Moore,
        ring: &[
            (0, -1),
            (1, -1),
            (1, 0),
            (1, 1),
            (0, 1),
            (-1, 1),
            (-1, 0),
            (-1, -1),
        ],
        symmetry_names: &[
            "rotate4",
            "rotate4reflect",
            "reflect_horizontal",
            "rotate8",
            "rotate8reflect",
        ],
    },
    TableNeighborhood {
        name: "hexagonal",
        neighbourhood: Neighbourhood::Hexagonal,
        ring: &[(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
        symmetry_names: &["rotate2", "rotate3", "rotate6", "rotate6reflect"],
    },
    TableNeighborhood {
        name: "oneDimensional",
        neighbourhood: Neighbourhood::VonNeumann,
        ring: &[(-1, 0), (1, 0)],
        symmetry_names: &["reflect"],
    },
];

/// The rearrangements of the ring under which a transition also matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TableSymmetry {
    /// `rotation_count` rotations, each also reversed if `has_reflection`.
    Dihedral {
        rotation_count: usize,
        has_reflection: bool,
    },
    Permute,
}

/// The distinct states of a variable in the order of its definition, or one literal state.
pub(super) type StateList = Rc<[u8]>;

pub(super) struct Transition {
    pub(super) position: Position,
    /// The centre, the ring and the output.
    pub(super) fields: Vec<StateList>,
    /// For each bound variable, from the least significant, the indices of its fields as a bit mask.
    pub(super) bound_masks: Vec<u16>,
}

pub(super) struct RuleTable {
    pub(super) state_count: u16,
    pub(super) neighborhood: &'static TableNeighborhood,
    pub(super) symmetry: TableSymmetry,
    pub(super) transitions: Vec<Transition>,
}

#[derive(Default)]
struct TableParser<'a> {
    /// One list for each state, once `n_states` is set.
    literals: Vec<StateList>,
    neighborhood: Option<&'static TableNeighborhood>,
    /// The last value of `symmetries:`, which applies to the whole table.
    symmetry: Option<(Line<'a>, &'a [u8])>,
    variables: HashMap<&'a [u8], StateList>,
    transitions: Vec<Transition>,
}

pub(super) fn parse_table(
    section: Section,
    memory_cap: MemoryCap,
    budget: &Budget,
) -> Result<RuleTable> {
    let (mut parser, mut poller) = (TableParser::default(), BudgetPoller::new(budget));
    let mut position = section.start();
    for ((line, content), line_count) in section.content_lines().zip(1u64..) {
        poller.add_work(content.len() as u64)?;
        memory_cap.check(line_count * BYTES_PER_LINE)?;
        position = line.position(content);
        let parsed = parser.parse_line(line, content);
        parsed.map_err(|error| position.error(error))?;
    }
    let settings = parser.require_settings();
    let (neighborhood, (line, symmetry)) = settings.map_err(|error| position.error(error))?;
    Ok(RuleTable {
        state_count: parser.literals.len() as u16,
        neighborhood,
        symmetry: parse_symmetry(line, symmetry, neighborhood)?,
        transitions: parser.transitions,
    })
}

fn parse_symmetry(
    line: Line,
    value: &[u8],
    neighborhood: &TableNeighborhood,
) -> Result<TableSymmetry> {
    let names = [&["none", "permute"], neighborhood.symmetry_names].concat();
    let Some(&name) = names.iter().find(|name| name.as_bytes() == value) else {
        let expected = format!("one of {} for {}", names.join(", "), neighborhood.name);
        return Err(value_error(line, "symmetries", value, expected));
    };
    let (rotation_count, has_reflection) = match name {
        "permute" => return Ok(TableSymmetry::Permute),
        // Exchanging W and E rotates a ring of two.
        "reflect" => (2, false),
        _ => {
            let digit = name.chars().find_map(|character| character.to_digit(10));
            (digit.unwrap_or(1) as usize, name.contains("reflect"))
        }
    };
    Ok(TableSymmetry::Dihedral {
        rotation_count,
        has_reflection,
    })
}

impl<'a> TableParser<'a> {
    fn parse_line(&mut self, line: Line<'a>, content: &'a [u8]) -> Result<()> {
        let definition = strip_prefix_ignore_case(content, "var");
        match definition.filter(|rest| {
            rest.first().is_some_and(u8::is_ascii_whitespace) && rest.contains(&b'=')
        }) {
            Some(definition) => self.parse_variable(line, definition),
            None => match split_setting(content, b':') {
                // The extra fields of a transition may contain a colon.
                Some((key, value)) if split_fields(&key, b",").count() == 1 => {
                    self.parse_setting(line, content, &key, value)
                }
                _ => self.parse_transition(line, content),
            },
        }
    }

    fn parse_setting(
        &mut self,
        line: Line<'a>,
        content: &[u8],
        key: &[u8],
        value: &'a [u8],
    ) -> Result<()> {
        let is_late = !self.variables.is_empty() || !self.transitions.is_empty();
        match key {
            b"n_states" => {
                let state_count = parse_in_range(line, "n_states", value, 2..=256)? as usize;
                if is_late && state_count != self.literals.len() {
                    return Err(RuleFileError::LateSetting("n_states").into());
                }
                self.literals = (0..state_count).map(|state| [state as u8].into()).collect();
            }
            b"neighborhood" | b"neighbourhood" => {
                let Some(neighborhood) = NEIGHBORHOODS
                    .iter()
                    .find(|known| known.name.as_bytes() == value)
                else {
                    let expected = "vonNeumann, Moore, hexagonal or oneDimensional";
                    return Err(value_error(line, "neighborhood", value, expected));
                };
                let previous = self.neighborhood.replace(neighborhood);
                if is_late && previous.is_none_or(|previous| previous.name != neighborhood.name) {
                    return Err(RuleFileError::LateSetting("neighborhood").into());
                }
            }
            b"symmetries" => self.symmetry = Some((line, value)),
            _ => {
                let expected = "n_states, neighborhood or symmetries";
                return Err(value_error(line, "the setting", content, expected));
            }
        }
        Ok(())
    }

    fn require_settings(&self) -> Result<(&'static TableNeighborhood, (Line<'a>, &'a [u8]))> {
        let missing_setting = match (self.neighborhood, self.symmetry) {
            _ if self.literals.is_empty() => "n_states",
            (None, _) => "neighborhood",
            (_, None) => "symmetries",
            (Some(neighborhood), Some(symmetry)) => return Ok((neighborhood, symmetry)),
        };
        Err(RuleFileError::MissingSetting(missing_setting).into())
    }

    /// The states that `field`, a variable or a number, stands for.
    fn resolve_field(&self, line: Line, field: &[u8]) -> Result<StateList> {
        if let Some(states) = self.variables.get(field) {
            return Ok(states.clone());
        }
        if !field.iter().all(u8::is_ascii_digit) {
            return Err(line.error(field, RuleFileError::UnknownVariable(format_excerpt(field))));
        }
        let state = parse_in_range(line, "the state", field, 0..=self.literals.len() as u64 - 1)?;
        Ok(self.literals[state as usize].clone())
    }

    /// Parses `name = {states}`.
    fn parse_variable(&mut self, line: Line, definition: &'a [u8]) -> Result<()> {
        self.require_settings()?;
        let mut fields = split_fields(definition, b"={,}");
        let name = fields.next().unwrap_or(definition);
        let (mut states, mut is_listed) = (Vec::new(), [false; 256]);
        for field in fields {
            let values = self.resolve_field(line, field)?;
            let is_new =
                |&&state: &&u8| !std::mem::replace(&mut is_listed[usize::from(state)], true);
            states.extend(values.iter().filter(is_new));
        }
        if states.is_empty() {
            let expected = "a name and at least one state, as in a={0,1}";
            return Err(value_error(
                line,
                "the variable",
                definition.trim_ascii(),
                expected,
            ));
        }
        self.variables.insert(name, states.into());
        Ok(())
    }

    fn parse_transition(&mut self, line: Line, content: &[u8]) -> Result<()> {
        let expected = self.require_settings()?.0.ring.len() + 2;
        let is_compact =
            self.literals.len() <= 10 && self.variables.is_empty() && !content.contains(&b',');
        let fields = split_fields(content, b",");
        let names: Vec<&[u8]> = match is_compact {
            true => fields
                .flat_map(|digits| digits.chunks(1))
                .take(expected)
                .collect(),
            false => fields.take(expected).collect(),
        };
        let fields = names.iter().map(|name| self.resolve_field(line, name));
        let fields: Vec<StateList> = fields.collect::<Result<_>>()?;
        if names.len() < expected {
            let count = names.len();
            return Err(RuleFileError::FieldCount { count, expected }.into());
        }

        // The bytewise greatest name is the most significant.
        let mut variable_names: Vec<&[u8]> = (names.iter().zip(&fields))
            .filter_map(|(&name, states)| (states.len() > 1).then_some(name))
            .collect();
        variable_names.sort_unstable();
        let bound_names = variable_names
            .chunk_by(|a, b| a == b)
            .filter(|uses| uses.len() > 1);
        let to_mask = |uses: &[&[u8]]| {
            names
                .iter()
                .rfold(0, |mask, name| mask << 1 | u16::from(*name == uses[0]))
        };
        let bound_masks: Vec<u16> = bound_names.map(to_mask).collect();

        let (output, value_count) = (names[expected - 1], fields[expected - 1].len());
        if value_count > 1 && !names[..expected - 1].contains(&output) {
            let name = format_excerpt(output).escape_debug().to_string();
            return Err(line.error(output, RuleFileError::UnboundOutput { name, value_count }));
        }
        self.transitions.push(Transition {
            position: line.position(content),
            fields,
            bound_masks,
        });
        Ok(())
    }
}
