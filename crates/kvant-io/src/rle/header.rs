//! The lines before the runs.

use crate::input::{Input, Line};
use crate::metadata::parse_directive;
use crate::parse_context::ParseContext;
use crate::text::{
    format_excerpt, is_rule, parse_number, parse_pair, split_while, strip_prefix_ignore_case,
};
use crate::{Ambiguity, Position, Result, Syntax, Truncation};
use kvant_core::pattern::Anchor;
use kvant_core::{Coord, Pattern};

/// The length of a line's prefix that decides whether it is a header.
const HEADER_PREFIX_BYTES: usize = 256;

/// The position and size that those lines declare.
#[derive(Default)]
pub(super) struct Header {
    /// From `#CXRLE`.
    corner: Option<(Coord, Coord)>,
    /// From `#P` or `#R`, which Golly ignores.
    offset: Option<(Coord, Coord)>,
    /// Whether there is a line such as `x = 3, y = 3`.
    pub(super) has_size_line: bool,
    /// 0 if it is missing, negative or too large for 64 bits.
    pub(super) width: u64,
    pub(super) height: u64,
}

impl Header {
    pub(super) fn position_cells(self, cells: Pattern, is_on_plane: bool) -> Pattern {
        let Self { width, height, .. } = self;
        match self.corner.or(self.offset.filter(|_| is_on_plane)) {
            Some((x, y)) => cells.translated(x, y),
            None => cells.with_anchor(Anchor::Loose { width, height }),
        }
    }
}

/// Whether a line is the header. A line of runs can start with `x` too.
pub(crate) fn is_header(line: &[u8]) -> bool {
    match (line, split_field(line)) {
        ([b'x', b' ' | b'\t', ..], _) => true,
        (_, Some((key, _))) => [&b"x"[..], b"y", b"rule"].contains(&&*key.to_ascii_lowercase()),
        _ => false,
    }
}

/// Whether a line starts with runs, and not with words.
pub(crate) fn starts_with_runs(line: &[u8]) -> bool {
    let is_run_byte = |byte: &u8| matches!(byte, b'0'..=b'9' | b'A'..=b'X' | b'o'..=b'y' | b'b' | b'.' | b' ' | b'\t');
    match line.iter().find(|byte| !is_run_byte(byte)) {
        None | Some(b'$' | b'!') => true,
        Some(_) => {
            !line.iter().any(|byte| matches!(byte, b'a' | b'e' | b'i')) && line.contains(&b'$')
        }
    }
}

/// Consumes everything before the first run.
pub(super) fn read(input: &mut Input, context: &mut ParseContext) -> Result<Header> {
    let mut header = Header::default();
    let mut rule_as_position: Option<Position> = None;
    let mut allows_extension = true;
    loop {
        let prefix = input.peek(HEADER_PREFIX_BYTES)?;
        let whitespace_length = prefix.len() - prefix.trim_ascii_start().len();
        if whitespace_length > 0 {
            input.consume(whitespace_length);
        } else if prefix.starts_with(b"#") {
            let Some(line) = input.next_line()? else {
                break;
            };
            let extension = strip_prefix_ignore_case(line.text, "#CXRLE");
            let extension = extension.filter(|_| allows_extension);
            allows_extension = extension.is_some();
            let offset = parse_directive(line.text, b'R').or(parse_directive(line.text, b'P'));
            let rule = parse_directive(line.text, b'r').filter(|_| context.rule_text().is_none());
            if let Some(fields) = extension {
                read_extension(line, fields, context, &mut header)?;
            } else if let Some(rule) = rule {
                context.set_rule_text(line, rule)?;
            } else if let Some(corner) = offset.and_then(parse_pair) {
                header.offset = Some(corner);
            } else {
                if offset.is_some_and(is_rule) {
                    rule_as_position = Some(line.position(line.text));
                }
                context.metadata.add_tagged_line(line)?;
            }
        } else if prefix == b"x" {
            // The first byte of a header, which would otherwise parse as a live cell.
            return Err(input.position().error(Truncation::RleLastLine));
        } else if is_header(prefix) {
            let Some(line) = input.peek_line()? else {
                break;
            };
            let length = read_fields(line, context, &mut header)?;
            input.consume(length);
            (allows_extension, header.has_size_line) = (false, true);
        } else {
            break;
        }
    }
    match rule_as_position {
        Some(position) if !context.has_rule() => Err(position.error(Ambiguity::RuleAsPosition)),
        _ => Ok(header),
    }
}

/// If `text` starts with `key =`, the key and everything after the `=`.
fn split_field(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, rest) = split_while(text, |byte| byte.is_ascii_alphabetic() || *byte == b'_');
    let rest = (!key.is_empty()).then_some(rest)?.trim_ascii_start();
    Some((key, rest.strip_prefix(b"=")?.trim_ascii_start()))
}

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b',' | b';') || byte.is_ascii_whitespace()
}

/// Splits `text` into a value and the rest, which is empty or starts with the next key.
fn split_value(text: &[u8]) -> (&[u8], &[u8]) {
    let starts_field = |&index: &usize| {
        match index {
            // A value can be missing, or resemble a key, as a MAP rule that ends in `==` does.
            0 => split_field(text).is_some() && is_header(text),
            _ => is_separator(&text[index - 1]) && split_field(&text[index..]).is_some(),
        }
    };
    let (value, rest) = text.split_at((0..text.len()).find(starts_field).unwrap_or(text.len()));
    let separators = value.iter().rev().take_while(|byte| is_separator(byte));
    (&value[..value.len() - separators.count()], rest)
}

/// Reads the `Pos` and `Gen` of a `#CXRLE` line.
fn read_extension(
    line: Line,
    fields: &[u8],
    context: &mut ParseContext,
    header: &mut Header,
) -> Result<()> {
    let mut rest = fields.trim_ascii();
    while !rest.is_empty() {
        let field = split_field(rest);
        let (key, text) =
            field.ok_or_else(|| line.unexpected_character(rest, "Pos=x,y or Gen=n"))?;
        let value;
        (value, rest) = split_value(text);
        if key.eq_ignore_ascii_case(b"Pos") {
            let malformed = || line.error(value, Syntax::Expected("two integers, as in Pos=-7,12"));
            header.corner = Some(parse_pair(value).ok_or_else(malformed)?);
        } else if key.eq_ignore_ascii_case(b"Gen") {
            context.set_generation_text(line, value)?;
        }
    }
    Ok(())
}

/// Reads the header line and returns the length of its fields. In pasted text, runs can follow them.
fn read_fields(line: Line, context: &mut ParseContext, header: &mut Header) -> Result<usize> {
    let mut rest = line.text;
    if split_field(rest).is_none() {
        let found = rest[1..].trim_ascii_start();
        return Err(line.unexpected_character(found, "'=' after the header's x"));
    }
    while let Some((key, text)) = split_field(rest) {
        let (whole_value, next_field) = split_value(text);
        let (word, _) = split_while(whole_value, |byte| !is_separator(byte));
        let value = match &*key.to_ascii_lowercase() {
            b"rule" => {
                let rule = extract_rule(text);
                if !rule.is_empty() {
                    context.set_rule_text(line, rule)?;
                }
                rule
            }
            &[axis @ (b'x' | b'y')] => {
                if !word.trim_prefix(b"-").iter().all(u8::is_ascii_digit) {
                    return Err(line.error(word, Syntax::HeaderValue(axis.into())));
                }
                let size = parse_number(word).unwrap_or(0);
                match axis {
                    b'x' => header.width = size,
                    _ => header.height = size,
                }
                word
            }
            _ if context.rule_text().is_none() && may_be_rule_field(key, word) => {
                return Err(line.error(key, Syntax::HeaderKey(format_excerpt(key))));
            }
            // Other programs add fields for their viewers.
            _ if next_field.is_empty() && whole_value.iter().any(|byte| b"$!".contains(byte)) => {
                word
            }
            _ => whole_value,
        };
        (_, rest) = split_while(&text[value.len()..], is_separator);
    }
    if rest.is_empty() || rest[0] == b'#' {
        return Ok(line.offset(rest));
    }
    if starts_with_runs(rest) {
        return match memchr::memchr2(b'$', b'!', rest) {
            Some(_) => Ok(line.offset(rest)),
            None => Err(line.error(rest, Ambiguity::AfterHeader)),
        };
    }
    // Golly ignores words after the rule. With no rule before them they may be a mistyped one.
    if !context.has_rule() {
        return Err(line.unexpected_character(rest, "'rule = ' or the end of the header"));
    }
    context.metadata.add_comment(line, rest)?;
    Ok(line.text.len())
}

/// Whether an unknown field may be a misspelt `rule`, so that ignoring it would run the wrong rule.
fn may_be_rule_field(key: &[u8], value: &[u8]) -> bool {
    let key = format_excerpt(key).to_ascii_lowercase();
    let resembles_rule = key.starts_with("rule") || strsim::damerau_levenshtein(&key, "rule") <= 1;
    resembles_rule || value.iter().any(u8::is_ascii_digit) && is_rule(value)
}

/// The rule that `text` starts with. It ends at the first whitespace, unless that is clearly inside
/// it, as in `Day & Night` or `B3/S23 :T20, 10`.
fn extract_rule(text: &[u8]) -> &[u8] {
    let (mut value, _) = split_value(text);
    // Runs or a comment may follow on the same line.
    let delimiter = value.iter().position(|byte| b"$!#(".contains(byte));
    let find_space = |end: usize| value[..end].iter().rposition(u8::is_ascii_whitespace);
    if let Some(space) = delimiter.and_then(find_space) {
        (value, _) = split_value(&value[..space]);
    }
    let (first_word, rest) = split_while(value, |byte| !byte.is_ascii_whitespace());
    let first_word = first_word.trim_suffix(b",");
    let continues_rule = |next: &u8| matches!(next, b':' | b'/' | b',' | b'0'..=b'9');
    let is_one_rule = rest.trim_ascii_start().first().is_some_and(continues_rule)
        || !rest.is_empty() && (is_rule(value) || !first_word.contains(&b'/'));
    if is_one_rule { value } else { first_word }
}
