//! A budget stops reading and writing.

use crate::read_fixture;
use kvant_core::{Budget, Cancel, Stop};
use kvant_io::{ErrorKind, Format, Reader, Writer};
use std::assert_matches;
use std::io::{self, Read, Write};

/// Cancels a budget when it is first used, and counts the bytes that it is given.
struct CancellingStream {
    cancel: Cancel,
    byte_count: usize,
}

impl Write for CancellingStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.cancel.cancel();
        self.byte_count += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for CancellingStream {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.cancel.cancel();
        Ok(0)
    }
}

fn create_cancelling_stream() -> (CancellingStream, Budget) {
    let cancel = Cancel::new();
    let budget = Budget::new().with_cancel(&cancel);
    (
        CancellingStream {
            cancel,
            byte_count: 0,
        },
        budget,
    )
}

#[test]
fn cancelling_stops_an_endless_read() {
    let (stream, budget) = create_cancelling_stream();
    let source = b"x = 0, y = 0\n".chain(stream).chain(io::repeat(b'b'));
    let error = Reader::new().with_budget(budget).read_from(source);
    assert_matches!(
        error.unwrap_err().kind(),
        ErrorKind::Stopped(Stop::Cancelled)
    );
}

#[test]
fn cancelling_stops_a_write_after_one_chunk() {
    let blocks = read_fixture("regressions", "blocks-level-16.mc").unwrap();
    let soup = kvant_core::Pattern::random(kvant_core::Rect::new(0, 0, 2000, 2000), 0.5, 1);
    let soup = soup.unwrap();
    for (pattern, format) in [
        (&blocks.pattern, Format::Rle),
        (&blocks.pattern, Format::Life105),
        (&soup, Format::Plaintext),
        (&soup, Format::Life106),
        (&soup, Format::Macrocell),
    ] {
        let (mut stream, budget) = create_cancelling_stream();
        let error = Writer::new(format).write_to_with_budget(&mut stream, pattern, &budget);
        assert_matches!(
            error.unwrap_err().kind(),
            ErrorKind::Stopped(Stop::Cancelled)
        );
        assert!(stream.byte_count < 1 << 18, "{format}");
    }
}
