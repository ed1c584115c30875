//! Why a text is not a rule that kvant runs.

use super::MAX_DIAGRAM_ENTRIES;
use crate::{Topology, TopologyError};
use std::ops::RangeInclusive;

/// Why a rule is invalid or not supported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleError {
    /// One character is wrong.
    #[error("{found:?}, character {position} of the rule {rule:?}: {flaw}")]
    Character {
        /// The rule, or the start of a very long one.
        rule: String,
        /// The character's position in it, counted from 1.
        position: usize,
        /// The character.
        found: char,
        /// What is wrong with it.
        flaw: Flaw,
    },
    /// There is no text.
    #[error("the rule is empty")]
    Empty,
    /// There is one group of digits, and nothing says what it is for.
    #[error("the rule does not say whether its digits are for birth or survival, as B3/S23 does")]
    Unlabelled,
    /// A MAP rule has this many characters, which fits no neighbourhood.
    #[error("MAP needs 6, 22 or 86 characters, and this rule has {0}")]
    MapLength(usize),
    /// The number of states is missing or out of range.
    #[error("the state count is {value:?}: a rule has 2 to 256 states")]
    StateCount {
        /// The state count as it was given.
        value: String,
    },
    /// A Generations rule has birth on no neighbours.
    #[error("B0 is not supported in a Generations rule")]
    B0WithGenerations,
    /// The text ends before the rule is complete.
    #[error("the rule {rule:?} is incomplete: {flaw}")]
    Incomplete {
        /// The rule, or the start of a very long one.
        rule: String,
        /// What is missing.
        flaw: Flaw,
    },
    /// A number in the rule's definition is out of range.
    #[error("the rule's {parameter} is {value}: it must be {}", format_range(.range))]
    Parameter {
        /// The name of the number.
        parameter: &'static str,
        /// Its value.
        value: i64,
        /// The allowed values.
        range: RangeInclusive<i64>,
    },
    /// A range rule's mask or list of weights has the wrong length.
    #[error("{parameter} has {count} hexadecimal digits: it must have {}", format_alternatives(.expected))]
    DigitCount {
        /// The name of the list.
        parameter: &'static str,
        /// Its length.
        count: usize,
        /// The allowed lengths.
        expected: Vec<usize>,
    },
    /// The number of one of Wolfram's rules is odd or above 254.
    #[error("the Wolfram rule number is {0}: it must be even, from 0 to 254")]
    WolframNumber(String),
    /// This rule cannot be the base of a History, Super or Investigator rule.
    #[error(
        "History, Super and Investigator need a two-state 3x3 rule that has S8 if it has B0, and {0} is not one"
    )]
    InvalidBase(String),
    /// A range rule is on a board other than the plane, a torus or a walled rectangle.
    #[error(
        "the board is {0}: a Larger than Life rule runs only on the plane, a torus (:T30,20) or a walled board (:P30,20)"
    )]
    UnsupportedBoard(Topology),
    /// A multi-state rule would fill an unbounded board in one generation.
    #[error(
        "the rule {rule} changes empty space to state {state}, so it needs a bounded board, as in {rule}:T100,100"
    )]
    BirthInEmptySpace {
        /// The rule's name.
        rule: String,
        /// The next state of a cell in empty space.
        state: u8,
    },
    /// A decision diagram exceeds [`MAX_DIAGRAM_ENTRIES`].
    #[error(
        "the rule's decision diagram exceeds the limit of {MAX_DIAGRAM_ENTRIES} entries (nodes times states)"
    )]
    DiagramTooLarge,
    /// A multi-state rule was given a name that a pattern file's header cannot hold.
    #[error(
        "the rule name is {0:?}: it must have 1 to 255 bytes, and no colon, control character or surrounding whitespace"
    )]
    InvalidName(String),
    /// A name that is not built in. `kvant::io` can search for a rule file with that name.
    #[error("unknown rule {0:?}: no built-in rule has that name")]
    UnknownName(String),
    /// The board after the colon is invalid.
    #[error(transparent)]
    Topology(#[from] TopologyError),
}

/// What is wrong with a character of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// A digit is above the size of the neighbourhood.
    #[error("neighbour count {count} is more than the {neighbours} that a cell has")]
    CountTooHigh {
        /// The digit.
        count: u32,
        /// The size of the neighbourhood.
        neighbours: u32,
    },
    /// A letter names no arrangement of that many neighbours.
    #[error("letter {letter} is not valid for count {count}")]
    WrongLetter {
        /// The letter.
        letter: char,
        /// The digit before it.
        count: u32,
    },
    /// A letter is in a hexagonal or von Neumann rule.
    #[error("letters for arrangements are not supported together with H or V")]
    LetterOutsideMoore,
    /// A minus is not between a digit and a letter.
    #[error("a minus goes between a digit and the letters to leave out")]
    StrayMinus,
    /// Birth, survival or the number of states is given again.
    #[error("this part of the rule has been given already")]
    Repeated,
    /// A character of a MAP rule is not a base64 digit.
    #[error("a MAP rule is written with A-Z, a-z, 0-9, + and /")]
    NotBase64,
    /// A digit is needed.
    #[error("expected a digit")]
    ExpectedDigit,
    /// This text is needed.
    #[error("expected {0:?}")]
    ExpectedToken(&'static str),
    /// The letter of a range rule's neighbourhood is needed.
    #[error("expected a neighbourhood: one of M N C 2 + X * # B D H A 3 L @ W G")]
    ExpectedShape,
    /// The rule is complete before this character.
    #[error("expected the end of the rule")]
    ExpectedEnd,
}

impl RuleError {
    /// Whether the rule may be right, but is of a kind that kvant does not run.
    pub fn is_unsupported(&self) -> bool {
        matches!(
            self,
            Self::B0WithGenerations
                | Self::UnknownName(_)
                | Self::Character {
                    flaw: Flaw::LetterOutsideMoore,
                    ..
                }
        )
    }

    pub(super) fn state_count(value: &str) -> Self {
        Self::StateCount {
            value: truncate(value),
        }
    }

    /// Returns [`Parameter`](Self::Parameter) unless `range` contains `value`.
    #[inline]
    pub(super) fn check_parameter(
        parameter: &'static str,
        value: i64,
        range: RangeInclusive<i64>,
    ) -> Result<(), Self> {
        match range.contains(&value) {
            true => Ok(()),
            false => Err(Self::Parameter {
                parameter,
                value,
                range,
            }),
        }
    }

    /// The error for the character at byte `offset` of `rule`.
    pub(super) fn at(rule: &str, offset: usize, flaw: Flaw) -> Self {
        let (before, rest) = rule.split_at(offset);
        let Some(found) = rest.chars().next() else {
            return Self::Incomplete {
                rule: truncate(rule),
                flaw,
            };
        };
        Self::Character {
            rule: truncate(rule),
            position: before.chars().count() + 1,
            found,
            flaw,
        }
    }
}

fn format_range(range: &RangeInclusive<i64>) -> String {
    match (range.start(), range.end()) {
        (start, end) if start == end => start.to_string(),
        (start, end) => format!("from {start} to {end}"),
    }
}

fn format_alternatives(values: &[usize]) -> String {
    values
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join(" or ")
}

/// Parses a state count, whose range the caller checks.
pub(super) fn parse_state_count(digits: &str) -> Result<u16, RuleError> {
    digits.parse().map_err(|_| RuleError::state_count(digits))
}

/// The prefix of `text` that an error message quotes.
pub(super) fn truncate(text: &str) -> String {
    text.chars().take(120).collect()
}
