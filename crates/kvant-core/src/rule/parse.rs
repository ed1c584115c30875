//! Parsing of rule notation.
//!
//! Apart from names, MAP and Wolfram's, a Life-like rule is up to three parts: birth, survival and the number of states.
//! A part starts after a slash or with its letter. Parts without a letter take the roles that
//! remain, in the order survival, birth, states.

use super::error::{parse_state_count, truncate};
use super::{
    Family, Flaw, Markers, MultiStateRule, Neighbourhood, RangeRule, Rule, RuleError, Table,
};
use super::{hensel, map, names, range, wolfram};
use crate::Topology;
use crate::topology::Surface;
use std::str::FromStr;

impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let (text, board_text) = text.split_once(':').unwrap_or((text, ""));
        let rule = parse_without_board(text.trim())?;
        let mut board: Topology = board_text.parse()?;
        if let Family::Range(range_rule) = rule.family() {
            if !RangeRule::supports(board.surface()) {
                return Err(RuleError::UnsupportedBoard(board));
            }
            // `T0,0` and `P0,0` parse as the plane, but a range rule raises their sizes as any others.
            match board_text.trim_start().chars().next() {
                Some('T' | 't') => board = range_rule.enlarge_board(Surface::Torus, board),
                Some('P' | 'p') => board = range_rule.enlarge_board(Surface::Walled, board),
                _ => {}
            }
        }
        Ok(rule.with_topology(board))
    }
}

fn parse_without_board(text: &str) -> Result<Rule, RuleError> {
    if let Some(rule) = MultiStateRule::find_built_in(text) {
        return Ok(Rule::from_multi_state(rule));
    }
    let text = names::find_notation(text).unwrap_or(text);
    let Some((base, markers)) = split_marker_suffix(text) else {
        return parse_notation(text);
    };
    let base = match &*base.to_ascii_lowercase() {
        "life" => "B3/S23",
        "lifeh" => "B3/S23H",
        "lifev" => "B3/S23V",
        _ => base,
    };
    match parse_notation(base) {
        Ok(base) => base.with_markers(markers),
        // The suffix may be the end of a rule file's name, or of the digits of a MAP rule.
        Err(RuleError::UnknownName(_) | RuleError::MapLength(_) | RuleError::Empty) => {
            parse_notation(text)
        }
        Err(error) => Err(error),
    }
}

fn split_marker_suffix(text: &str) -> Option<(&str, Markers)> {
    Markers::ALL.into_iter().find_map(|markers| {
        let (base, suffix) =
            text.split_at_checked(text.len().checked_sub(markers.suffix().len())?)?;
        suffix
            .eq_ignore_ascii_case(markers.suffix())
            .then_some((base, markers))
    })
}

fn parse_notation(text: &str) -> Result<Rule, RuleError> {
    match text.to_ascii_lowercase().as_bytes() {
        [] => Err(RuleError::Empty),
        b"b3/s23" => Ok(Rule::LIFE),
        [b'm', b'a', b'p', ..] => map::parse(text),
        [b'w', number @ ..] if !number.is_empty() && number.iter().all(u8::is_ascii_digit) => {
            match text[1..].parse::<u8>() {
                Ok(number) if number % 2 == 0 => Ok(Rule::two_state(
                    wolfram::to_table(number),
                    Neighbourhood::Moore,
                )),
                _ => Err(RuleError::WolframNumber(truncate(&text[1..]))),
            }
        }
        [b'r', b'0'..=b'9', ..] if text.contains(',') => range::parse(text).map(Rule::from),
        [b'0'..=b'9', ..] if text.matches(',').count() >= 2 => range::parse(text).map(Rule::from),
        [b'b', b's', ..] | [b's', b'b', ..] | [b'g', b'0'..=b'9', ..] => parse_parts(text),
        [b'b' | b's', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_alphabetic) => {
            parse_parts(text)
        }
        [b'a'..=b'z', ..] => Err(RuleError::UnknownName(truncate(text))),
        _ => parse_parts(text),
    }
}

/// A character in lower case, with its byte offset in the rule.
type IndexedChar = (usize, char);

/// What a part is for, in the order in which parts without a letter are read.
#[derive(Clone, Copy)]
enum Role {
    Survival,
    Birth,
    States,
}

#[derive(Default)]
struct Part {
    /// The offset of its letter or slash.
    start: usize,
    role: Option<Role>,
    characters: Vec<IndexedChar>,
}

fn parse_parts(text: &str) -> Result<Rule, RuleError> {
    let (parts, neighbourhood) = split_parts(text)?;
    if let [
        Part {
            role: None,
            characters,
            ..
        },
    ] = &parts[..]
    {
        parse_arrangements(text, characters, neighbourhood)?;
        return Err(RuleError::Unlabelled);
    }
    let mut by_role: [Option<&[IndexedChar]>; 3] = [None; 3];
    let (labelled, unlabelled): (Vec<_>, Vec<_>) =
        parts.iter().partition(|part| part.role.is_some());
    for part in labelled.into_iter().chain(unlabelled) {
        let slot = match part.role {
            Some(role) => Some(&mut by_role[role as usize]).filter(|slot| slot.is_none()),
            None => by_role.iter_mut().find(|slot| slot.is_none()),
        };
        *slot.ok_or_else(|| RuleError::at(text, part.start, Flaw::Repeated))? =
            Some(&part.characters);
    }

    let [survival, birth, states] = by_role;
    let birth = parse_arrangements(text, birth.unwrap_or_default(), neighbourhood)?;
    let survival = parse_arrangements(text, survival.unwrap_or_default(), neighbourhood)?;
    let table = Table::from_fn(|cells| {
        let letters = if cells.centre() { &survival } else { &birth };
        letters[neighbourhood.count(cells) as usize] >> hensel::letter_index(cells) & 1 == 1
    });
    let states = states.unwrap_or(&[(0, '2')]);
    if let Some(&(at, _)) = states.iter().find(|(_, digit)| !digit.is_ascii_digit()) {
        return Err(RuleError::at(text, at, Flaw::ExpectedDigit));
    }
    let states: String = states.iter().map(|&(_, digit)| digit).collect();
    Rule::two_state(table, neighbourhood).with_states(parse_state_count(&states)?)
}

/// Splits a rule into its parts, and removes the letter for the neighbourhood.
fn split_parts(text: &str) -> Result<(Vec<Part>, Neighbourhood), RuleError> {
    let mut parts = Vec::new();
    let mut part = Part::default();
    let mut neighbourhood = Neighbourhood::Moore;
    let visible = text
        .char_indices()
        .filter(|(_, character)| !character.is_whitespace());
    let mut characters = visible
        .map(|(at, found)| (at, found.to_ascii_lowercase()))
        .peekable();
    while let Some((at, character)) = characters.next() {
        let is_part_empty = part.role.is_none() && part.characters.is_empty();
        let is_last = characters.peek().is_none_or(|&(_, next)| next == '/');
        let role = match character {
            '/' | '_' => None,
            'b' => Some(Role::Birth),
            's' => Some(Role::Survival),
            'c' | 'g' if is_part_empty => Some(Role::States),
            'h' | 'v' if is_last && neighbourhood == Neighbourhood::Moore => {
                let hexagonal = character == 'h';
                neighbourhood = if hexagonal {
                    Neighbourhood::Hexagonal
                } else {
                    Neighbourhood::VonNeumann
                };
                continue;
            }
            _ => {
                part.characters.push((at, character));
                continue;
            }
        };
        let finished = std::mem::replace(
            &mut part,
            Part {
                start: at,
                role,
                characters: Vec::new(),
            },
        );
        if role.is_none() || !is_part_empty {
            parts.push(finished);
        }
        if parts.len() == 3 {
            return Err(RuleError::at(text, at, Flaw::Repeated));
        }
    }
    parts.push(part);
    Ok((parts, neighbourhood))
}

/// For each count, the arrangements that a part lists: bit i stands for that count's i-th letter.
fn parse_arrangements(
    text: &str,
    characters: &[IndexedChar],
    neighbourhood: Neighbourhood,
) -> Result<[u16; 9], RuleError> {
    let error_at = |at, flaw| RuleError::at(text, at, flaw);
    let mut listed = [0; 9];
    for term in characters.chunk_by(|_, (_, next)| !next.is_ascii_digit()) {
        let (at, digit) = term[0];
        let count = digit
            .to_digit(10)
            .ok_or_else(|| error_at(at, Flaw::ExpectedDigit))?;
        let neighbours = neighbourhood.size();
        if count > neighbours {
            return Err(error_at(at, Flaw::CountTooHigh { count, neighbours }));
        }
        let (negated, letters) = match term[1..] {
            [(at, '-')] => return Err(error_at(at, Flaw::StrayMinus)),
            [(_, '-'), ref letters @ ..] => (true, letters),
            ref letters => (letters.is_empty(), letters),
        };
        let mut named = 0u16;
        for &(at, letter) in letters {
            let index = hensel::letters(count).position(|(known, _)| known == letter);
            named |= match (index, letter) {
                (Some(index), _) if neighbourhood == Neighbourhood::Moore => Ok(1 << index),
                (_, 'a'..='z') if neighbourhood != Neighbourhood::Moore => {
                    Err(Flaw::LetterOutsideMoore)
                }
                (_, 'a'..='z') => Err(Flaw::WrongLetter { letter, count }),
                (_, '-') => Err(Flaw::StrayMinus),
                _ => Err(Flaw::ExpectedDigit),
            }
            .map_err(|flaw| error_at(at, flaw))?;
        }
        listed[count as usize] |= if negated { !named } else { named };
    }
    Ok(listed)
}
