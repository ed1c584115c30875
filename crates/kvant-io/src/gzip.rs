//! Gzip streams: a decoder that accepts zero padding, and an encoder that limits its own ratio.

use crate::limits::UNCHECKED_EXPANSION_BYTES;
use crate::source::wrap_read_error;
use crate::{ErrorKind, Result};
use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};
use std::io::{self, BufRead, Read, Write};

/// The default level, 6, takes three times as long on pattern files and saves about 6%.
const LEVEL: Compression = Compression::new(4);

/// A deflate block that is byte-aligned and encodes no data.
const EMPTY_STORED_BLOCK: [u8; 5] = [0, 0, 0, 0xff, 0xff];

/// Bytes of text that one round of padding provides for.
const PADDING_INTERVAL_BYTES: usize = 1 << 22;

/// Decodes consecutive gzip members. Zero bytes after a member are skipped, as `gunzip` does.
pub(crate) struct Decoder<R> {
    /// `None` after the last member.
    member: Option<GzDecoder<R>>,
}

impl<R: BufRead> Decoder<R> {
    pub(crate) fn new(source: R) -> Self {
        let member = Some(GzDecoder::new(source));
        Self { member }
    }
}

impl<R: BufRead> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let length = member.read(buffer).map_err(classify_error)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let has_next_member = skip_zeros(member.get_mut())?;
            let finished = self.member.take().filter(|_| has_next_member);
            self.member = finished.map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

fn classify_error(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => wrap_read_error(ErrorKind::GzipTruncated),
        io::ErrorKind::InvalidInput => wrap_read_error(ErrorKind::GzipCorrupt),
        _ => error,
    }
}

/// Consumes zero bytes and returns whether another byte follows.
fn skip_zeros(source: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffer = source.fill_buf()?;
        let zero_count = buffer.iter().take_while(|&&byte| byte == 0).count();
        if zero_count == 0 {
            return Ok(!buffer.is_empty());
        }
        source.consume(zero_count);
    }
}

/// Compresses by at most `max_ratio`, so that a reader with that `Limits::gzip_ratio` accepts the
/// stream. Where the text would compress further, empty deflate blocks pad the stream.
pub(crate) struct Encoder<'a> {
    encoder: GzEncoder<CountingSink<'a>>,
    text_bytes: u64,
    max_ratio: u64,
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(sink: &'a mut dyn Write, max_ratio: u64) -> Self {
        let sink = CountingSink {
            sink,
            byte_count: 0,
        };
        Self {
            encoder: GzEncoder::new(sink, LEVEL),
            text_bytes: 0,
            max_ratio: max_ratio.max(1),
        }
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.encoder.finish()?;
        Ok(())
    }

    /// Whether the bytes written so far may expand to `text_bytes`.
    fn permits_expansion_to(&self, text_bytes: u64) -> bool {
        let compressed_bytes = self.encoder.get_ref().byte_count;
        text_bytes <= UNCHECKED_EXPANSION_BYTES.max(compressed_bytes.saturating_mul(self.max_ratio))
    }
}

impl Write for Encoder<'_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let text = &text[..text.len().min(PADDING_INTERVAL_BYTES)];
        if !self.permits_expansion_to(self.text_bytes + text.len() as u64) {
            // A sync flush ends the current block on a byte boundary.
            self.encoder.flush()?;
            while !self.permits_expansion_to(self.text_bytes + PADDING_INTERVAL_BYTES as u64) {
                let padding = [EMPTY_STORED_BLOCK; 256];
                self.encoder.get_mut().write_all(padding.as_flattened())?;
            }
        }
        let length = self.encoder.write(text)?;
        self.text_bytes += length as u64;
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.encoder.flush()
    }
}

struct CountingSink<'a> {
    sink: &'a mut dyn Write,
    byte_count: u64,
}

impl Write for CountingSink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.sink.write(bytes)?;
        self.byte_count += length as u64;
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
