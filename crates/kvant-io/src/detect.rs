//! Format detection: from a signature if there is one, and otherwise from the first line that is not
//! a `#` comment.

use crate::ascii_rows::is_cell;
use crate::input::Input;
use crate::life_lines::parse_version;
use crate::metadata::parse_directive;
use crate::text::{format_excerpt, parse_pair, split_trimmed_lines, strip_prefix_ignore_case};
use crate::{ErrorKind, Format, Limit, Limits, Result, apgcode, plaintext, rle};

/// How many bytes after the leading comments are inspected.
const SAMPLE_BYTES: usize = 512;

/// The allowance for lines among the leading comments that are not metadata, such as `#CXRLE`.
const MAX_DIRECTIVE_BYTES: u64 = 1 << 19;

pub(crate) fn detect_format(input: &mut Input, limits: &Limits) -> Result<Format> {
    let mut requested_length = 2 * SAMPLE_BYTES;
    loop {
        let window = input.peek(requested_length)?;
        // Every line of an MCell file starts with `#`.
        if strip_prefix_ignore_case(window.trim_ascii_start(), "#MCell").is_some() {
            return Ok(Format::MCell);
        }
        let (comments, body) = split_comments(window);
        if window.len() < requested_length || body.len() >= SAMPLE_BYTES {
            let comment_length = comments.len();
            return match classify(comments, &body[..body.len().min(SAMPLE_BYTES)]) {
                Err(cause @ ErrorKind::Unrecognised(_)) => {
                    input.consume(comment_length);
                    Err(input.position().error(cause))
                }
                format => Ok(format?),
            };
        }
        if comments.len() as u64 > limits.text_bytes.saturating_add(MAX_DIRECTIVE_BYTES) {
            return Err(Limit::CommentBytes(limits.text_bytes).into());
        }
        requested_length = window.len() + window.len().min(1 << 22);
    }
}

/// Splits `text` after its leading whitespace and `#` lines.
fn split_comments(text: &[u8]) -> (&[u8], &[u8]) {
    let mut rest = text.trim_ascii_start();
    while rest.starts_with(b"#") {
        rest = rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..].trim_ascii_start();
    }
    text.split_at(text.len() - rest.len())
}

/// Whether `body` consists of rows with one character for each cell, and has no RLE syntax.
fn is_ascii_rows(body: &[u8]) -> bool {
    let mut rows = split_trimmed_lines(body).filter(|row| !matches!(row, [b'!' | b'#', ..]));
    let is_rle_syntax = |byte: &u8| matches!(byte, b'$' | b'!' | b'b' | b'0'..=b'9');
    body.first().is_some_and(is_cell) && !rows.any(|row| row.iter().any(is_rle_syntax))
}

fn classify(comments: &[u8], body: &[u8]) -> Result<Format, ErrorKind> {
    let comments = comments.trim_ascii();
    let first_line = split_trimmed_lines(body).next().unwrap_or_default();
    let has_signature = |signature| strip_prefix_ignore_case(comments, signature).is_some();
    let has_version =
        |version| parse_version(comments).is_some_and(|text| text.starts_with(version));
    let has_directive = |letters: &[u8]| {
        let mut lines = split_trimmed_lines(comments);
        lines.any(|line| (letters.iter()).any(|&letter| parse_directive(line, letter).is_some()))
    };
    Ok(match first_line {
        _ if first_line.starts_with(b"@RULE") => return Err(ErrorKind::RuleAsPattern),
        [b'-', b'-', ..] => return Err(ErrorKind::Unsupported("Lua script")),
        _ if rle::is_header(first_line) => Format::Rle,
        _ if has_version(b"1.06") => Format::Life106,
        _ if has_version(b"1.05") => Format::Life105,
        [] if comments.is_empty() => return Err(ErrorKind::Empty),
        [] => return Err(ErrorKind::OnlyComments),
        [b'[', b'M' | b'm', b'1' | b'2', b']', ..] => Format::Macrocell,
        _ if parse_pair::<i64>(first_line).is_some() => Format::Life106,
        _ if apgcode::has_prefix(first_line) => Format::Apgcode,
        _ if has_signature("#CXRLE") => Format::Rle,
        _ if is_ascii_rows(body) && has_directive(b"PRr") => Format::Life105,
        _ if has_directive(b"r") => Format::Rle,
        [b'!', ..] => Format::Plaintext,
        _ if is_ascii_rows(body) || plaintext::is_dblife_offset(first_line) => Format::Plaintext,
        _ if rle::starts_with_runs(first_line) => Format::Rle,
        _ => return Err(ErrorKind::Unrecognised(format_excerpt(first_line))),
    })
}
