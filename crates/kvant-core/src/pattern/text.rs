//! `Display` and `FromStr` for patterns, as standard RLE.
//!
//! These serve source code, tests and logs. Files go through `kvant-io`, which streams them and
//! accepts RLE's dialects.

use super::{Anchor, Notes, Pattern, PatternBuilder};
use crate::rle::{self, RunEncoder};
use crate::{Coord, Count, Rule};
use std::fmt;
use std::str::FromStr;

/// The number of bytes of runs that are passed to the formatter at a time.
const CHUNK_BYTES: usize = 1 << 12;

/// Why a string is not a pattern in standard RLE.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid RLE at line {line}: {cause}")]
pub struct ParsePatternError {
    line: usize,
    cause: String,
}

/// Writes the cells, position, rule, generation and notes as RLE.
///
/// A pattern that is too large for [`Pattern::cells`] is described by a comment instead of its runs.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&rle::format_position_line(self))?;
        let Notes {
            name,
            author,
            comments,
        } = &*self.notes;
        name.iter().try_for_each(|name| writeln!(f, "#N {name}"))?;
        author
            .iter()
            .try_for_each(|author| writeln!(f, "#O {author}"))?;
        comments
            .iter()
            .try_for_each(|comment| writeln!(f, "#C {comment}"))?;
        f.write_str(&rle::format_size_line(self))?;

        let Ok(bands) = self.at_origin().bands() else {
            return write!(
                f,
                "#C {} cells, which are too many or too far apart for RLE",
                self.population()
            );
        };
        let has_state_letters = self.rule.states() > 2 || self.highest_state() > 1;
        let (mut encoder, mut text) = (RunEncoder::new(has_state_letters, u64::MAX), Vec::new());
        let write_run = |run| {
            encoder.push_run(&mut text, run);
            if text.len() >= CHUNK_BYTES {
                f.write_str(&String::from_utf8_lossy(&text))?;
                text.clear();
            }
            Ok(())
        };
        rle::for_each_run(bands, |_| Ok(()), write_run)?;
        encoder.finish(&mut text);
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

/// Parses standard RLE, whose header is optional. `kvant::io::parse` reads all other formats and
/// dialects, and rules that are defined in files.
///
/// ```
/// # use kvant_core::Pattern;
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// assert_eq!(glider.to_string(), "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!");
/// # Ok::<(), kvant_core::pattern::ParsePatternError>(())
/// ```
impl FromStr for Pattern {
    type Err = ParsePatternError;

    fn from_str(text: &str) -> Result<Self, ParsePatternError> {
        let mut parser = RleParser::default();
        let mut line_number = 1;
        let mut parse_lines = || {
            for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
                line_number = number;
                if parser.parse_line(line.trim())? {
                    return std::mem::take(&mut parser).finish();
                }
            }
            Err("the text ends before the final '!'".into())
        };
        parse_lines().map_err(|cause| ParsePatternError {
            line: line_number,
            cause: cause.to_string(),
        })
    }
}

type ParseResult<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct RleParser {
    builder: PatternBuilder,
    notes: Notes,
    rule: Rule,
    generation: Count,
    position: Option<(Coord, Coord)>,
    declared_size: [u64; 2],
    has_runs: bool,
    cursor: [i64; 2],
    count: Option<i64>,
    /// One of `p` to `y`, whose letter has not been read.
    prefix: Option<u8>,
}

impl RleParser {
    /// Returns whether the line ends the pattern.
    fn parse_line(&mut self, line: &str) -> ParseResult<bool> {
        if line.starts_with('#') {
            self.parse_comment(line)?;
        } else if !self.has_runs && line.starts_with('x') && line.contains('=') {
            self.parse_header(line)?;
        } else {
            for character in line.chars().filter(|character| !character.is_whitespace()) {
                self.has_runs = true;
                if character == '!' && self.prefix.is_none() {
                    return Ok(true);
                }
                self.parse_run_character(character)?;
            }
        }
        Ok(false)
    }

    fn parse_comment(&mut self, line: &str) -> ParseResult<()> {
        let (tag, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match tag {
            "#N" => self.notes.name = Some(text.into()),
            "#O" => self.notes.author = Some(text.into()),
            "#" | "#C" | "#c" => self.notes.comments.push(text.into()),
            "#CXRLE" => {
                for field in text.split_whitespace() {
                    match field.split_once('=') {
                        Some(("Gen", generation)) => self.generation = generation.parse()?,
                        Some(("Pos", position)) if let Some((x, y)) = position.split_once(',') => {
                            self.position = Some((x.parse()?, y.parse()?));
                        }
                        _ => {
                            return Err(
                                format!("expected Pos=X,Y or Gen=N, found {field:?}").into()
                            );
                        }
                    }
                }
            }
            _ => {
                return Err(format!(
                    "the tag {tag:?} is not #N, #O, #C or #CXRLE; kvant::io::parse reads more"
                )
                .into());
            }
        }
        Ok(())
    }

    fn parse_header(&mut self, line: &str) -> ParseResult<()> {
        // The rule comes last, and may contain commas.
        for field in line.splitn(3, ',') {
            let parse_size = |size: &str| {
                size.parse()
                    .map_err(|error| format!("{:?}: {error}", field.trim()))
            };
            match field
                .split_once('=')
                .map(|(key, value)| (key.trim(), value.trim()))
            {
                Some(("x", width)) => self.declared_size[0] = parse_size(width)?,
                Some(("y", height)) => self.declared_size[1] = parse_size(height)?,
                Some(("rule", rule)) => self.rule = rule.parse()?,
                _ => {
                    return Err(
                        format!("expected x, y or rule in the header, found {field:?}").into(),
                    );
                }
            }
        }
        Ok(())
    }

    fn parse_run_character(&mut self, character: char) -> ParseResult<()> {
        const OVERFLOW: &str = "a run count or a coordinate exceeds 2^63 - 1";
        let [x, y] = self.cursor;
        let length = self.count.unwrap_or(1);
        if length == 0 && !character.is_ascii_digit() {
            return Err("a run count of 0 could mean no cells or, as in Golly, one".into());
        }
        let state = match (character, self.prefix.take()) {
            ('0'..='9', None) => {
                let digit = i64::from(character as u8 - b'0');
                let count = self
                    .count
                    .unwrap_or(0)
                    .checked_mul(10)
                    .and_then(|count| count.checked_add(digit));
                self.count = Some(count.ok_or(OVERFLOW)?);
                return Ok(());
            }
            ('p'..='y', None) => {
                self.prefix = Some(character as u8);
                return Ok(());
            }
            ('$', None) => {
                (self.cursor, self.count) = ([0, y.checked_add(length).ok_or(OVERFLOW)?], None);
                return Ok(());
            }
            ('b' | '.', None) => 0,
            ('o', None) => 1,
            ('A'..='X', prefix) => rle::decode_state(prefix, character as u8),
            _ => return Err(format!("unexpected character {character:?}").into()),
        };
        if state != 0 {
            let state = u8::try_from(state).map_err(|_| format!("state {state} exceeds 255"))?;
            self.builder.add_run(x, y, length as u64, state)?;
        }
        (self.cursor[0], self.count) = (x.checked_add(length).ok_or(OVERFLOW)?, None);
        Ok(())
    }

    fn finish(self) -> ParseResult<Pattern> {
        let cells = self.builder.build();
        let [width, height] = self.declared_size;
        let pattern = match self.position {
            Some((x, y)) => cells.translated(x, y),
            None => cells.with_anchor(Anchor::Loose { width, height }),
        };
        let pattern = pattern
            .with_rule(self.rule)
            .with_generation(self.generation)
            .with_notes(self.notes);
        pattern.check()?;
        Ok(pattern)
    }
}
