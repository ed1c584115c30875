//! The lines that Life 1.05 and Life 1.06 share: `#` lines and coordinate pairs.

use crate::input::Line;
use crate::metadata::{parse_directive, parse_tag};
use crate::output::Output;
use crate::parse_context::ParseContext;
use crate::text::{format_excerpt, parse_pair, strip_prefix_ignore_case};
use crate::{Ambiguity, Result, Syntax};
use kvant_core::{Coord, Rule, check_coordinates};

/// The text from `1.0` on, if `line` is a signature such as `#Life 1.05`.
pub(crate) fn parse_version(line: &[u8]) -> Option<&[u8]> {
    let version = strip_prefix_ignore_case(line, "#Life")?.trim_ascii_start();
    version.starts_with(b"1.0").then_some(version)
}

/// Reads a line that starts with `#`, other than `#P`.
pub(crate) fn read_hash_line(line: Line, context: &mut ParseContext) -> Result<()> {
    let text = line.text.trim_ascii();
    let rule = parse_directive(text, b'R').or(parse_directive(text, b'r'));
    match (rule, parse_tag(line.text)) {
        _ if parse_version(text).is_some() => Ok(()),
        // `#N` selects Life, which is the default.
        _ if text == b"#N" => match context.rule_text() {
            Some(rule) if !context.has_rule_override() && rule.parse() != Ok(Rule::LIFE) => {
                let rule = format_excerpt(rule.as_bytes());
                Err(line.error(text, Syntax::ConflictingRules(rule)))
            }
            _ => Ok(()),
        },
        // In Xlife a bare `#R` introduces relative coordinates.
        (Some([]), _) => Ok(()),
        (Some(rule), _) => context.set_rule_text(line, rule),
        (_, Some((b'I', _))) => Err(line.error(text, Ambiguity::XlifeInclude)),
        (_, Some((b'D', text))) => context.metadata.add_labeled_line(line, text),
        _ => context.metadata.add_tagged_line(line),
    }
}

/// Parses `text`, a part of `line`, as x and y.
pub(crate) fn parse_coordinates(line: Line, text: &[u8]) -> Result<(i64, i64)> {
    let text = text.trim_ascii();
    let Some((x, y)) = parse_pair(text) else {
        let mut coordinates = parse_pair::<Coord>(text)
            .into_iter()
            .flat_map(<[_; 2]>::from);
        return Err(match coordinates.find(|value| value.to_i64().is_none()) {
            Some(value) => line.error(text, kvant_core::Error::OutOfRange(value)),
            None => line.error(text, Syntax::Expected("two integers, x and y")),
        });
    };
    check_coordinates(x, y).map_err(|error| line.error(text, error))?;
    Ok((x, y))
}

/// Writes `x y` and a line terminator.
pub(crate) fn write_coordinates(out: &mut Output, x: i64, y: i64) {
    for (value, separator) in [(x, b" "), (y, b"\n")] {
        if value < 0 {
            out.push(b"-");
        }
        out.push_decimal(value.unsigned_abs());
        out.push(separator);
    }
}
