//! `RangeEngine` against `Reference`, and at its limits.

mod differential;
mod limits;

use kvant_core::{Pattern, Rect, Rule, strategies};

const BOSCO_RULE: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// A soup of half density that is centred on the origin.
fn make_soup(rule: &str, side: u64) -> Pattern {
    let rule: Rule = rule.parse().unwrap();
    let area = Rect::new(-(side as i64) / 2, -(side as i64) / 2, side, side);
    strategies::soup(&rule, area, 0.5, side).with_rule(rule)
}
