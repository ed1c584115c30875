//! Names, authors and comments as lines of a file.
//!
//! RLE and macrocell tag each line: `#N`, `#O` or `#C`. The other formats have one kind of comment
//! line, in which `Name:` and `Author:` are labels. There, a comment that starts like a label is
//! written with one extra leading space, which the reader removes.

use crate::input::Line;
use crate::output::Output;
use crate::text::{is_rule, strip_prefix_ignore_case};
use crate::{Limit, Result};
use kvant_core::Notes;
use kvant_core::pattern::Text;

/// Golly splits a line after 10,000 bytes and would parse the rest as cells.
const MAX_LINE_BYTES: usize = 8000;

/// Counted for each comment in addition to its text, so that empty comments reach the limit too.
const OVERHEAD_BYTES: u64 = 16;

const NAME: &str = "Name:";
const AUTHOR: &str = "Author:";

/// The letter and the text of a line such as `#N Glider`.
pub(crate) fn parse_tag(line: &[u8]) -> Option<(u8, &[u8])> {
    match line.trim_ascii_start() {
        [b'#', letter, text @ ..] if text.first().is_none_or(u8::is_ascii_whitespace) => {
            Some((*letter, strip_one_space(text)))
        }
        _ => None,
    }
}

/// The value after `#` and `letter`, with or without a space between. A word such as `#Rabbits` is
/// a comment and has no value.
pub(crate) fn parse_directive(line: &[u8], letter: u8) -> Option<&[u8]> {
    let value = line.trim_ascii().strip_prefix(&[b'#', letter])?;
    let is_word = value.first().is_some_and(u8::is_ascii_alphabetic)
        && !value.get(1).is_some_and(u8::is_ascii_digit);
    (!is_word || is_rule(value)).then(|| value.trim_ascii())
}

fn strip_one_space(text: &[u8]) -> &[u8] {
    match text {
        [b' ' | b'\t', rest @ ..] => rest,
        _ => text,
    }
}

fn starts_like_label(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    strip_prefix_ignore_case(text, NAME)
        .or(strip_prefix_ignore_case(text, AUTHOR))
        .is_some()
}

/// Collects metadata up to `max_bytes`. A second name or author is kept as a comment.
pub(crate) struct MetadataCollector {
    pub(crate) notes: Notes,
    byte_count: u64,
    max_bytes: u64,
}

impl MetadataCollector {
    pub(crate) fn new(max_bytes: u64) -> Self {
        Self {
            notes: Notes::default(),
            byte_count: 0,
            max_bytes,
        }
    }

    /// Adds a line that starts with `#`.
    pub(crate) fn add_tagged_line(&mut self, line: Line) -> Result<()> {
        match parse_tag(line.text) {
            Some((b'N', name)) if self.notes.name.is_none() => self.notes.name = Some(name.into()),
            Some((b'O', author)) if self.notes.author.is_none() => {
                self.notes.author = Some(author.into())
            }
            Some((b'C' | b'c' | b'D' | b'N' | b'O', text)) => self.add_comment(line, text)?,
            _ => self.add_comment(line, strip_one_space(&line.text.trim_ascii_start()[1..]))?,
        }
        Ok(())
    }

    /// Adds `text`, a part of `line` that may start with a label.
    pub(crate) fn add_labeled_line(&mut self, line: Line, text: &[u8]) -> Result<()> {
        let Notes { name, author, .. } = &mut self.notes;
        for (label, slot) in [(NAME, name), (AUTHOR, author)] {
            if let (Some(value), None) = (strip_prefix_ignore_case(text, label), &slot) {
                *slot = Some(strip_one_space(value).into());
                return Ok(());
            }
        }
        match starts_like_label(text) {
            true => self.add_comment(line, strip_one_space(text)),
            false => self.add_comment(line, text),
        }
    }

    /// Adds `text`, a part of `line`, unchanged.
    pub(crate) fn add_comment(&mut self, line: Line, text: &[u8]) -> Result<()> {
        self.byte_count += text.len() as u64 + OVERHEAD_BYTES;
        if self.byte_count > self.max_bytes {
            return Err(line.error(text, Limit::CommentBytes(self.max_bytes)));
        }
        self.notes.comments.push(text.into());
        Ok(())
    }
}

/// An upper bound on the bytes that [`MetadataCollector`] counts when `notes` are read back.
pub(crate) fn count_bytes(notes: &Notes) -> u64 {
    let lines = list_lines(notes, [NAME, AUTHOR]);
    lines
        .map(|(_, text)| text.len() as u64 + OVERHEAD_BYTES)
        .sum()
}

/// Writes `#N`, `#O` and `#C` lines.
pub(crate) fn write_tagged(out: &mut Output, notes: &Notes) {
    for (tag, text) in list_lines(notes, ["#N", "#O"]) {
        out.push(tag.unwrap_or("#C"));
        out.push(if text.is_empty() { "" } else { " " });
        out.push_line(text);
    }
}

/// Writes lines that start with `marker`.
pub(crate) fn write_labeled(out: &mut Output, notes: &Notes, marker: &str) {
    for (label, text) in list_lines(notes, [NAME, AUTHOR]) {
        out.push(marker);
        if label.is_some() || starts_like_label(text) {
            out.push(label.unwrap_or_default());
            out.push(" ");
        }
        out.push_line(text);
    }
}

/// The notes as lines. The first line of the name and of the author has its tag; the rest are
/// comments.
fn list_lines<'a>(
    notes: &'a Notes,
    [name, author]: [&'static str; 2],
) -> impl Iterator<Item = (Option<&'static str>, &'a [u8])> {
    let marked = [(name, &notes.name), (author, &notes.author)].into_iter();
    let marked = marked.filter_map(|(mark, text)| Some((Some(mark), text.as_ref()?)));
    let all = marked.chain(notes.comments.iter().map(|text| (None, text)));
    all.flat_map(|(mut mark, text)| split_into_lines(text).map(move |line| (mark.take(), line)))
}

/// Splits a text at its line breaks, and between characters wherever a line would be too long.
fn split_into_lines(text: &Text) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(text.as_bytes());
    std::iter::from_fn(move || {
        let text = rest?;
        let prefix = &text[..text.len().min(MAX_LINE_BYTES)];
        let (end, ending) = match memchr::memchr2(b'\r', b'\n', prefix) {
            Some(end) => (end, 1 + usize::from(text[end..].starts_with(b"\r\n"))),
            None if prefix.len() == text.len() => return rest.take(),
            None => {
                let mut ends = (MAX_LINE_BYTES - 3..=MAX_LINE_BYTES).rev();
                let between_characters = ends.find(|&end| text[end] & 0xc0 != 0x80);
                (between_characters.unwrap_or(MAX_LINE_BYTES), 0)
            }
        };
        rest = Some(&text[end + ending..]);
        Some(&text[..end])
    })
}
