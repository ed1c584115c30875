//! `Read` adapters between the caller's stream and [`Input`](crate::input::Input).
//!
//! An adapter reports its own failure as an `io::Error` that wraps an [`ErrorKind`].
//! [`unwrap_read_error`] recovers it.

use crate::{Error, ErrorKind, Limit};
use encoding_rs_io::DecodeReaderBytesBuilder;
use kvant_core::Budget;
use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{self, Read};

/// Ctrl-Z, which DOS editors append to a text file.
const DOS_END_OF_FILE: u8 = 0x1a;

/// The longest padding that is recognised after [`DOS_END_OF_FILE`].
const MAX_DOS_PADDING_BYTES: usize = 4096;

pub(crate) fn wrap_read_error(cause: impl Into<ErrorKind>) -> io::Error {
    io::Error::other(cause.into())
}

pub(crate) fn unwrap_read_error(error: io::Error) -> Error {
    error
        .downcast::<ErrorKind>()
        .map_or_else(Error::from, Error::from)
}

/// Converts UTF-16 with a byte order mark to UTF-8, and removes that mark and a DOS trailer.
pub(crate) fn decode_text(source: &mut dyn Read) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    DosTrailerFilter::new(builder.utf8_passthru(true).strip_bom(true).build(source))
}

/// Counts the bytes of a stream, limits them, and checks the budget before each read.
pub(crate) struct MeteredSource<'a, R> {
    pub(crate) source: R,
    pub(crate) byte_count: &'a Cell<u64>,
    pub(crate) max_bytes: u64,
    pub(crate) budget: &'a Budget,
}

impl<R: Read> Read for MeteredSource<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.budget.check().map_err(wrap_read_error)?;
        let length = self.source.read(buffer)?;
        self.byte_count.set(self.byte_count.get() + length as u64);
        match self.byte_count.get() > self.max_bytes {
            true => Err(wrap_read_error(Limit::FileBytes(self.max_bytes))),
            false => Ok(length),
        }
    }
}

/// Removes a final [`DOS_END_OF_FILE`] and its padding. The byte is kept if text follows it.
struct DosTrailerFilter<R> {
    source: R,
    /// Bytes that are dropped if the stream ends after them.
    withheld: Vec<u8>,
    /// Bytes to return before the source is read again.
    released: VecDeque<u8>,
}

impl<R> DosTrailerFilter<R> {
    fn new(source: R) -> Self {
        Self {
            source,
            withheld: Vec::new(),
            released: VecDeque::new(),
        }
    }
}

/// The offset of the trailer that `text` ends with, or its length if there is none.
fn find_dos_trailer(text: &[u8]) -> usize {
    let is_padding = |byte: &&u8| matches!(**byte, DOS_END_OF_FILE | 0 | b'\r' | b'\n');
    let tail = text.iter().rev().take(MAX_DOS_PADDING_BYTES);
    let start = text.len() - tail.take_while(is_padding).count();
    memchr::memchr(DOS_END_OF_FILE, &text[start..]).map_or(text.len(), |offset| start + offset)
}

impl<R: Read> Read for DosTrailerFilter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.released.is_empty() {
            let length = self.source.read(buffer)?;
            let text = &buffer[..length];
            if length == 0 || self.withheld.is_empty() && find_dos_trailer(text) == length {
                return Ok(length);
            }
            self.withheld.extend_from_slice(text);
            let trailer = find_dos_trailer(&self.withheld);
            self.released.extend(self.withheld.drain(..trailer));
        }
        self.released.read(buffer)
    }
}
