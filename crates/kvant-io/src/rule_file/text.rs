//! The text of a rule file, and its sections.

use crate::input::{Input, Line};
use crate::source::{MeteredSource, decode_text};
use crate::text::{format_excerpt, parse_number, split_while};
use crate::{Error, Limit, Limits, Position, Result, RuleFileError};
use kvant_core::Budget;
use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// The size limit of a rule file. The `@TREE` of the largest decision diagram is smaller.
const MAX_RULE_BYTES: u64 = 256 << 20;

/// What a file contains, as its extension indicates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RuleTextKind {
    Sections,
    /// Only the body of a `@TABLE`.
    LegacyTable,
    /// Only the body of a `@TREE`.
    LegacyTree,
}

impl RuleTextKind {
    /// In the order in which they are searched.
    pub(crate) const EXTENSIONS: [(&str, Self); 3] = [
        ("rule", Self::Sections),
        ("table", Self::LegacyTable),
        ("tree", Self::LegacyTree),
    ];

    pub(crate) fn for_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let mut kinds = Self::EXTENSIONS.into_iter();
        kinds.find_map(|(known, kind)| extension.eq_ignore_ascii_case(known).then_some(kind))
    }

    /// The tag of the section whose body is the whole file.
    pub(super) fn implied_tag(self) -> Option<&'static str> {
        match self {
            Self::Sections => None,
            Self::LegacyTable => Some("@TABLE"),
            Self::LegacyTree => Some("@TREE"),
        }
    }
}

/// The lines of a rule file, each terminated by LF.
pub(crate) struct RuleText {
    pub(super) bytes: Vec<u8>,
    pub(super) kind: RuleTextKind,
    /// The number of the first line within its file, which may be a pattern file.
    first_line: u64,
    pub(crate) path: Option<PathBuf>,
}

/// The lines of one section, after its tag.
#[derive(Clone, Copy)]
pub(super) struct Section<'a> {
    bytes: &'a [u8],
    first_line: u64,
}

impl RuleText {
    pub(crate) fn new(kind: RuleTextKind, first_line: u64) -> Self {
        Self {
            bytes: Vec::new(),
            kind,
            first_line,
            path: None,
        }
    }

    pub(crate) fn read_file(
        path: &Path,
        kind: RuleTextKind,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Self> {
        let file = File::open(path).map_err(Error::from);
        let text = file.and_then(|mut file| Self::read(&mut file, kind, limits, budget));
        Ok(Self {
            path: Some(path.into()),
            ..text.map_err(|error| error.in_file(path))?
        })
    }

    pub(crate) fn read(
        source: &mut dyn Read,
        kind: RuleTextKind,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Self> {
        let source = &mut MeteredSource {
            source,
            byte_count: &Cell::new(0),
            max_bytes: limits.file_bytes,
            budget,
        };
        let mut decoded = decode_text(source);
        let mut text = Self::new(kind, 1);
        text.push_remaining_lines(&mut Input::new(&mut decoded, None, *limits), limits)?;
        Ok(text)
    }

    pub(crate) fn push_remaining_lines(
        &mut self,
        input: &mut Input,
        limits: &Limits,
    ) -> Result<()> {
        while let Some(line) = input.next_line()? {
            self.push_line(line.text, limits)?;
        }
        Ok(())
    }

    pub(crate) fn push_line(&mut self, line: &[u8], limits: &Limits) -> Result<()> {
        let length = (self.bytes.len() + line.len() + 1) as u64;
        if length > MAX_RULE_BYTES {
            return Err(Limit::RuleBytes(MAX_RULE_BYTES).into());
        }
        // The rule keeps a second copy as its source.
        limits.memory.check(2 * length)?;
        self.bytes.extend_from_slice(line);
        self.bytes.push(b'\n');
        Ok(())
    }

    /// The name in `line`, if it is a `@RULE` line.
    pub(crate) fn parse_name_line(line: &[u8]) -> Option<&[u8]> {
        let (tag, name) = split_while(line.trim_ascii(), |byte| !byte.is_ascii_whitespace());
        (tag == b"@RULE").then(|| name.trim_ascii())
    }

    /// The name after the first `@RULE`.
    pub(super) fn find_name(&self) -> Option<&[u8]> {
        let mut lines = self.as_section().lines();
        lines.find_map(|line| Self::parse_name_line(line.text))
    }

    fn as_section(&self) -> Section<'_> {
        Section {
            bytes: &self.bytes,
            first_line: self.first_line,
        }
    }

    /// The first section that has one of `tags`, with that tag.
    pub(super) fn find_section(
        &self,
        tags: &[&'static str],
    ) -> Option<(&'static str, Section<'_>)> {
        if let Some(tag) = self.kind.implied_tag() {
            return tags.contains(&tag).then(|| (tag, self.as_section()));
        }
        let lines = self.as_section().lines();
        let mut tag_lines = lines.filter(|line| line.text.trim_ascii_start().starts_with(b"@"));
        let (tag, tag_line) = tag_lines.find_map(|line| {
            let (word, _) = split_while(line.text.trim_ascii(), |byte| !byte.is_ascii_whitespace());
            Some((*tags.iter().find(|tag| tag.as_bytes() == word)?, line))
        })?;
        let find_offset = |line: Line| line.text.as_ptr().addr() - self.bytes.as_ptr().addr();
        let start = find_offset(tag_line) + tag_line.text.len() + 1;
        let end = tag_lines.next().map_or(self.bytes.len(), find_offset);
        let section = Section {
            bytes: &self.bytes[start..end],
            first_line: tag_line.position(tag_line.text).line + 1,
        };
        Some((tag, section))
    }

    /// Adds the path of the rule file, if it has its own, to `error`.
    pub(super) fn locate_error(&self, error: Error) -> Error {
        match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}

impl<'a> Section<'a> {
    pub(super) fn lines(self) -> impl Iterator<Item = Line<'a>> {
        let lines = self
            .bytes
            .split(|&byte| byte == b'\n')
            .zip(self.first_line..);
        lines.map(|(text, line)| Line::new(text, Position { line, column: 1 }))
    }

    /// Each line that has text before any `#`, with that text trimmed.
    pub(super) fn content_lines(self) -> impl Iterator<Item = (Line<'a>, &'a [u8])> {
        self.lines().filter_map(|line| {
            let content = split_while(line.text, |&byte| byte != b'#').0.trim_ascii();
            (!content.is_empty()).then_some((line, content))
        })
    }

    /// The position for an error that concerns the whole section.
    pub(super) fn start(self) -> Position {
        Position {
            line: self.first_line,
            column: 1,
        }
    }
}

/// The fields of `text` between whitespace and `separators`.
pub(super) fn split_fields<'a>(
    text: &'a [u8],
    separators: &[u8],
) -> impl Iterator<Item = &'a [u8]> {
    let fields = text.split(|byte| byte.is_ascii_whitespace() || separators.contains(byte));
    fields.filter(|field| !field.is_empty())
}

/// Splits `key: value` or `key = value`, and converts the key to lower case.
pub(super) fn split_setting(content: &[u8], separator: u8) -> Option<(Vec<u8>, &[u8])> {
    let (key, value) = content.split_at(memchr::memchr(separator, content)?);
    Some((
        key.trim_ascii().to_ascii_lowercase(),
        value[1..].trim_ascii(),
    ))
}

/// The error for `value`, a part of `line`.
pub(super) fn value_error(
    line: Line,
    parameter: &'static str,
    value: &[u8],
    expected: impl Into<String>,
) -> Error {
    let cause = RuleFileError::Value {
        parameter,
        value: format_excerpt(value),
        expected: expected.into(),
    };
    line.error(value, cause)
}

/// Parses `value`, a part of `line`, as an integer in `range`.
pub(super) fn parse_in_range(
    line: Line,
    parameter: &'static str,
    value: &[u8],
    range: RangeInclusive<u64>,
) -> Result<u64> {
    let number = parse_number(value).filter(|number| range.contains(number));
    number.ok_or_else(|| {
        let expected = format!("an integer from {} to {}", range.start(), range.end());
        value_error(line, parameter, value, expected)
    })
}
