//! MAP rules: the whole table, written in base64.

use super::error::parse_state_count;
use super::table::{CENTRE, E, N, NE, NW, S, SE, SW, W};
use super::{Flaw, Neighbourhood, Rule, RuleError, Surroundings, Table};

const ALPHABET: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The cells that make up the index of a bit, most significant first.
fn input_masks(neighbourhood: Neighbourhood, states: u16) -> &'static [u16] {
    match neighbourhood {
        Neighbourhood::Moore => &[NW, N, NE, W, CENTRE, E, SW, S, SE],
        Neighbourhood::VonNeumann => &[N, W, CENTRE, E, S],
        // Golly's two-state and Generations engines disagree here, and files follow each.
        Neighbourhood::Hexagonal if states == 2 => &[S, SE, W, CENTRE, E, NW, N],
        Neighbourhood::Hexagonal => &[NW, N, W, CENTRE, E, S, SE],
    }
}

fn bit_index(input_masks: &[u16], cells: Surroundings) -> usize {
    input_masks.iter().fold(0, |index, mask| {
        index << 1 | usize::from(cells.0 & mask != 0)
    })
}

/// The number of characters.
fn digit_count(neighbourhood: Neighbourhood) -> usize {
    (2usize << neighbourhood.size()).div_ceil(6)
}

/// Reads `rule`, which starts with `MAP`.
pub(super) fn parse(rule: &str) -> Result<Rule, RuleError> {
    let text = &rule[3..];
    // A slash is also a base64 digit, so only the length tells where the number of states starts.
    let neighbourhoods = [
        Neighbourhood::Moore,
        Neighbourhood::Hexagonal,
        Neighbourhood::VonNeumann,
    ];
    let split = neighbourhoods.into_iter().find_map(|neighbourhood| {
        let (digits, rest) = text.split_at_checked(digit_count(neighbourhood))?;
        let rest = rest.trim_prefix("==");
        let states = if rest.is_empty() {
            "2"
        } else {
            rest.strip_prefix('/')?
        };
        let is_number = !states.is_empty() && states.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then_some((neighbourhood, digits, states))
    });
    let found = text.trim_end_matches('=').chars().count();
    let (neighbourhood, digits, states) = split.ok_or(RuleError::MapLength(found))?;
    let states = parse_state_count(states)?;

    let value = |(at, digit): (usize, char)| {
        let value = ALPHABET
            .iter()
            .position(|&known| char::from(known) == digit);
        value.ok_or_else(|| RuleError::at(rule, 3 + at, Flaw::NotBase64))
    };
    let values = digits
        .char_indices()
        .map(value)
        .collect::<Result<Vec<_>, _>>()?;
    let table = Table::from_fn(|cells| {
        let bit = bit_index(input_masks(neighbourhood, states), cells);
        values[bit / 6] >> (5 - bit % 6) & 1 == 1
    });
    Rule::two_state(table, neighbourhood).with_states(states)
}

/// Formats `MAP` and the table.
pub(super) fn format(rule: &Rule) -> String {
    let mut values = vec![0; digit_count(rule.neighbourhood)];
    for cells in Surroundings::all().filter(|&cells| rule.table.next(cells)) {
        let bit = bit_index(input_masks(rule.neighbourhood, rule.states), cells);
        values[bit / 6] |= 1 << (5 - bit % 6);
    }
    let digits = values
        .into_iter()
        .map(|value: usize| char::from(ALPHABET[value]));
    "MAP".chars().chain(digits).collect()
}
