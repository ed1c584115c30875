//! A buffered window on a text stream, with line endings normalised to LF.

use crate::limits::UNCHECKED_EXPANSION_BYTES;
use crate::normalize::Normalizer;
use crate::source::unwrap_read_error;
use crate::{Error, Limit, Limits, Position, Result, Syntax};
use std::cell::Cell;
use std::io::{self, Read};

/// The buffer starts small, for small files, and grows to a size that fits the L2 cache.
pub(crate) const INITIAL_BUFFER_BYTES: usize = 1 << 10;
const TARGET_BUFFER_BYTES: usize = 1 << 17;

/// Replaces [`UNCHECKED_EXPANSION_BYTES`] for plaintext, which spends a byte on each dead cell and
/// so legitimately compresses a thousandfold.
const UNCHECKED_PLAINTEXT_BYTES: u64 = 1 << 30;

pub(crate) struct Input<'a> {
    source: &'a mut dyn Read,
    /// The bytes that the decompressor has consumed, if `source` is one.
    compressed_bytes: Option<&'a Cell<u64>>,
    /// `Limits::gzip_ratio` applies once `bytes_read` exceeds this.
    unchecked_bytes: u64,
    limits: Limits,
    /// `buffer[start..end]` is the window: read and not yet consumed.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// The position of `start`.
    position: Position,
    bytes_read: u64,
    normalizer: Normalizer,
    is_exhausted: bool,
    /// The length of the last line read that is not empty, and whether LF follows it.
    last_line: (usize, bool),
}

/// A line, or the rest of one, without its terminator.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(crate) text: &'a [u8],
    start: Position,
}

impl<'a> Input<'a> {
    pub(crate) fn new(
        source: &'a mut dyn Read,
        compressed_bytes: Option<&'a Cell<u64>>,
        limits: Limits,
    ) -> Self {
        Self {
            source,
            compressed_bytes,
            unchecked_bytes: UNCHECKED_EXPANSION_BYTES,
            limits,
            buffer: vec![0; INITIAL_BUFFER_BYTES],
            start: 0,
            end: 0,
            position: Position::START,
            bytes_read: 0,
            normalizer: Normalizer::default(),
            is_exhausted: false,
            last_line: (0, false),
        }
    }

    /// Buffers the start of a compressed stream, so that a decompression bomb is rejected before
    /// its text is converted to cells, which take far more memory.
    pub(crate) fn check_compression_ratio(&mut self) -> Result<()> {
        let fits_memory = self.unchecked_bytes <= self.limits.memory.bytes() / 16;
        if self.compressed_bytes.is_some() && fits_memory {
            while self.bytes_read <= self.unchecked_bytes && self.refill()? {}
        }
        Ok(())
    }

    pub(crate) fn allow_plaintext_compression_ratio(&mut self) {
        self.unchecked_bytes = UNCHECKED_PLAINTEXT_BYTES;
    }

    /// The bytes that have been read and not yet consumed.
    #[inline]
    pub(crate) fn window(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Fills the window to at least `min_length` bytes, or to the end of the stream, and returns it.
    #[inline]
    pub(crate) fn peek(&mut self, min_length: usize) -> Result<&[u8]> {
        while self.window().len() < min_length && self.refill()? {}
        Ok(self.window())
    }

    /// The position of the window's first byte.
    pub(crate) fn position(&self) -> Position {
        self.position
    }

    /// The length of the last line that is not empty, if it is terminated. Valid once the whole
    /// stream has been read.
    pub(crate) fn last_terminated_line_length(&self) -> Option<usize> {
        let (length, is_terminated) = self.last_line;
        is_terminated.then_some(length)
    }

    pub(crate) fn consume(&mut self, length: usize) {
        let consumed = &self.buffer[self.start..][..length];
        self.position.line += memchr::memchr_iter(b'\n', consumed).count() as u64;
        self.position.column = match memchr::memrchr(b'\n', consumed) {
            Some(last) => (length - last) as u64,
            None => self.position.column + length as u64,
        };
        self.start += length;
    }

    /// Returns the next line without consuming it.
    pub(crate) fn peek_line(&mut self) -> Result<Option<Line<'_>>> {
        Ok(self.find_line_length()?.map(|length| Line {
            text: &self.window()[..length],
            start: self.position,
        }))
    }

    #[inline]
    pub(crate) fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        Ok(self.find_line_length()?.map(|length| {
            let line = Line {
                text: &self.buffer[self.start..][..length],
                start: self.position,
            };
            self.start = self.end.min(self.start + length + 1);
            self.position.line += 1;
            self.position.column = 1;
            line
        }))
    }

    /// Consumes `length` bytes, which must be one whole line with its terminator.
    #[inline]
    pub(crate) fn skip_line(&mut self, length: usize) {
        self.start += length;
        self.position.line += 1;
    }

    #[inline]
    fn find_line_length(&mut self) -> Result<Option<usize>> {
        let mut length = 0;
        loop {
            let window = self.window();
            let terminator = memchr::memchr(b'\n', &window[length..]);
            length = terminator.map_or(window.len(), |offset| length + offset);
            if length as u64 > self.limits.text_bytes {
                let limit = Limit::LineBytes(self.limits.text_bytes);
                return Err(self.position.error(limit));
            }
            if terminator.is_some() {
                return Ok(Some(length));
            }
            if !self.refill()? {
                return Ok((length > 0).then_some(length));
            }
        }
    }

    /// Extends the window. Returns `false` at the end of the stream.
    fn refill(&mut self) -> Result<bool> {
        if self.is_exhausted {
            return Ok(false);
        }
        let capacity = self.buffer.len();
        if self.end == capacity {
            self.buffer.copy_within(self.start.., 0);
            (self.start, self.end) = (0, capacity - self.start);
            if capacity < TARGET_BUFFER_BYTES || self.end > capacity / 2 {
                self.buffer.resize(capacity + capacity.min(1 << 22), 0);
            }
        }
        let length = loop {
            match self.source.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result.map_err(unwrap_read_error)?,
            }
        };
        self.bytes_read += length as u64;
        self.check_size()?;
        let old_end = self.end;
        let window = &mut self.buffer[self.start..old_end + length];
        self.end = self.start + self.normalizer.apply(window, old_end - self.start);
        self.update_last_line(old_end);
        self.is_exhausted = length == 0;
        Ok(!self.is_exhausted)
    }

    /// Updates `last_line` for the new bytes, `buffer[old_end..end]`.
    fn update_last_line(&mut self, old_end: usize) {
        let (length, is_terminated) = &mut self.last_line;
        let new_text = &self.buffer[old_end..self.end];
        let terminators = new_text.iter().rev().take_while(|&&byte| byte == b'\n');
        let (text, terminators) = new_text.split_at(new_text.len() - terminators.count());
        if !text.is_empty() {
            *length = match memchr::memrchr(b'\n', text) {
                Some(offset) => text.len() - offset - 1,
                None if *is_terminated => text.len(),
                None => length.saturating_add(text.len()),
            };
            *is_terminated = false;
        }
        *is_terminated |= !terminators.is_empty();
    }

    fn check_size(&self) -> Result<(), Limit> {
        let Limits {
            file_bytes,
            gzip_ratio,
            ..
        } = self.limits;
        let max_bytes = |compressed: &Cell<u64>| compressed.get().saturating_mul(gzip_ratio);
        match self.compressed_bytes.map(max_bytes) {
            _ if self.bytes_read > file_bytes => Err(Limit::FileBytes(file_bytes)),
            Some(max_bytes) if self.bytes_read > max_bytes.max(self.unchecked_bytes) => {
                Err(Limit::GzipRatio(gzip_ratio))
            }
            _ => Ok(()),
        }
    }
}

/// In these methods `part` is a subslice of `text`.
impl<'a> Line<'a> {
    pub(crate) fn new(text: &'a [u8], start: Position) -> Self {
        Self { text, start }
    }

    pub(crate) fn position(&self, part: &[u8]) -> Position {
        Position {
            column: self.start.column + self.offset(part) as u64,
            ..self.start
        }
    }

    pub(crate) fn offset(&self, part: &[u8]) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// An error at the start of `part`.
    pub(crate) fn error(&self, part: &[u8], cause: impl Into<Error>) -> Error {
        self.position(part).error(cause)
    }

    /// The error for the first character of `part`.
    pub(crate) fn unexpected_character(&self, part: &[u8], expected: &'static str) -> Error {
        self.error(part, Syntax::character(part, expected))
    }
}
