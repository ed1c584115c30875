//! `@COLORS` and `@NAMES`. As in Golly, lines that do not parse are ignored.

use super::text::{RuleText, split_fields};
use crate::text::{parse_number, split_while};
use kvant_core::rule::MultiStateRule;
use std::array;

/// Gives `rule` the colours and the state names of the first of `texts` that has each.
pub(super) fn apply_appearance(mut rule: MultiStateRule, texts: &[RuleText]) -> MultiStateRule {
    let list_lines = |tag| {
        let section = texts.iter().find_map(|text| text.find_section(&[tag]));
        section
            .into_iter()
            .flat_map(|(_, section)| section.lines())
            .map(|line| line.text.trim_ascii())
    };
    let last_state = (rule.state_count() - 1) as u8;
    for line in list_lines("@COLORS") {
        let (content, _) = split_while(line, |&byte| byte != b'#');
        let numbers: Vec<u8> = split_fields(content, b"")
            .take(6)
            .map_while(parse_number)
            .collect();
        rule = match numbers[..] {
            [_, _, _, _, _, _] => rule.with_colors(
                (1..=last_state).map(|state| (state, interpolate(&numbers, state, last_state))),
            ),
            [state, red, green, blue, ..] => rule.with_colors([(state, [red, green, blue])]),
            _ => rule,
        };
    }
    let parse_name = |line| {
        let (digits, name) = split_while(line, u8::is_ascii_digit);
        let name = String::from_utf8_lossy(name.trim_ascii()).into_owned();
        Some((parse_number(digits)?, name)).filter(|(_, name)| !name.is_empty())
    };
    rule.with_state_names(list_lines("@NAMES").filter_map(parse_name))
}

/// The colour of `state` in a gradient from `endpoints[..3]` at state 1 to `endpoints[3..]`.
fn interpolate(endpoints: &[u8], state: u8, last_state: u8) -> [u8; 3] {
    let fraction = f64::from(state - 1) / f64::from((last_state - 1).max(1));
    array::from_fn(|channel| {
        let (start, end) = (
            f64::from(endpoints[channel]),
            f64::from(endpoints[channel + 3]),
        );
        (start + fraction * (end - start)).round() as u8
    })
}
