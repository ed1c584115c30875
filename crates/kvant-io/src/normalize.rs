//! Normalises line endings and no-break spaces, in place and one chunk at a time.

use memchr::{memchr, memchr2, memrchr};

const NO_BREAK_SPACE: [u8; 2] = [0xc2, 0xa0];

/// The state that is carried from one chunk to the next.
#[derive(Default)]
pub(crate) struct Normalizer {
    after_carriage_return: bool,
    line_state: LineState,
}

/// The lexical state within a line.
#[derive(Clone, Copy, Default, PartialEq)]
enum LineState {
    #[default]
    Data,
    /// After a `#`, with no ASCII space since: possibly `#P 1 2` copied from a web page.
    Tag,
    Comment,
}

impl LineState {
    fn advance(self, text: &[u8]) -> Self {
        let (state, line) =
            memrchr(b'\n', text).map_or((self, text), |offset| (Self::Data, &text[offset..]));
        match state {
            Self::Data => match memchr2(b'#', b'!', line) {
                Some(offset) if line[offset] == b'#' => Self::Tag.advance(&line[offset..]),
                Some(_) => Self::Comment,
                None => Self::Data,
            },
            Self::Tag if memchr2(b' ', b'\t', line).is_none() => Self::Tag,
            _ => Self::Comment,
        }
    }
}

impl Normalizer {
    /// Normalises `text[start..]` and returns the new length of `text`.
    pub(crate) fn apply(&mut self, text: &mut [u8], start: usize) -> usize {
        let length = start + self.normalize_line_endings(&mut text[start..]);
        self.replace_no_break_spaces(&mut text[..length], start)
    }

    /// Replaces CR and CRLF with LF and returns the new length.
    fn normalize_line_endings(&mut self, bytes: &mut [u8]) -> usize {
        let (mut from, mut to) = (0, 0);
        while from < bytes.len() {
            from += usize::from(self.after_carriage_return && bytes[from] == b'\n');
            let found = memchr(b'\r', &bytes[from..]);
            let length = found.map_or(bytes.len() - from, |offset| offset + 1);
            if from != to {
                bytes.copy_within(from..from + length, to);
            }
            (from, to) = (from + length, to + length);
            self.after_carriage_return = found.is_some();
            if found.is_some() {
                bytes[to - 1] = b'\n';
            }
        }
        to
    }

    /// Replaces no-break spaces outside comments with spaces and returns the new length.
    fn replace_no_break_spaces(&mut self, text: &mut [u8], start: usize) -> usize {
        let [first, second] = NO_BREAK_SPACE;
        let (mut from, mut to) = (start, start);
        loop {
            let found = memchr(second, &text[from..]);
            let length = found.unwrap_or(text.len() - from);
            self.line_state = self.line_state.advance(&text[from..][..length]);
            if from != to {
                text.copy_within(from..from + length, to);
            }
            (from, to) = (from + length + 1, to + length);
            if found.is_none() {
                return to;
            } else if self.line_state != LineState::Comment && text[..to].ends_with(&[first]) {
                text[to - 1] = b' ';
            } else {
                text[to] = second;
                to += 1;
            }
        }
    }
}
