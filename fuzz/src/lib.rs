//! The checks that the fuzz targets share.

use kvant_core::pattern::Anchor;
use kvant_core::{MemoryCap, Pattern};
use kvant_io::{Detail, ErrorKind, Format, Limits, Reader, RuleResolver, Writer};
use std::io::{self, Read};

/// Limits so low that an input which reaches them is still fast.
pub fn build_limits() -> Limits {
    Limits {
        file_bytes: 1 << 18,
        text_bytes: 1 << 16,
        memory: MemoryCap::from_bytes(1 << 17),
        live_run: 1 << 12,
        level: 200,
        ..Limits::default()
    }
}

/// A reader whose results do not depend on the rule files of this machine.
fn build_reader() -> Reader {
    Reader::new().with_rule_resolver(RuleResolver::new().with_system_directories(false))
}

/// Returns one byte for each call, as a slow pipe may.
struct SingleByteReader<'a>(&'a [u8]);

impl Read for SingleByteReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(1).read(buffer)
    }
}

/// Reads `prefix` and `bytes` as one file. The result must not depend on the size of each read, and
/// a pattern must survive a round trip.
pub fn check_file(prefix: &str, bytes: &[u8]) {
    let file = [prefix.as_bytes(), bytes].concat();
    let reader = build_reader().with_limits(build_limits());
    match (
        reader.parse(&file),
        reader.read_from(SingleByteReader(&file)),
    ) {
        (Ok(buffered), Ok(bytewise)) => {
            assert_eq!(buffered, bytewise);
            // Finding an apgcode's period is too slow for every input, and MCell is not written.
            let format = match buffered.format {
                Format::Apgcode | Format::MCell => Format::Rle,
                format => format,
            };
            check_round_trip(&buffered.pattern, format);
        }
        (Err(error), Err(_)) => {
            // A tab in the name of a zip entry is kept, since it cannot control a terminal.
            let message = error.to_string().replace('\t', " ");
            assert!(!message.contains(char::is_control), "{error}");
        }
        (buffered, bytewise) => panic!("{buffered:?}, but one byte at a time {bytewise:?}"),
    }
}

/// Either the writer rejects the pattern, or reading returns everything except the format's declared
/// omissions. A format that the writer suggests instead is checked too.
pub fn check_round_trip(pattern: &Pattern, format: Format) {
    let mut file = Vec::new();
    let writer = Writer::new(format).with_limits(build_limits());
    if let Err(error) = writer.write_to(&mut file, pattern) {
        return match error.kind() {
            // RLE and macrocell may each suggest the other when both exceed these low limits.
            ErrorKind::CannotHold { .. } if format == Format::Macrocell => {}
            ErrorKind::CannotHold { instead, .. } => {
                assert_ne!(*instead, format);
                check_round_trip(pattern, *instead)
            }
            ErrorKind::Limit(_) => {}
            _ => panic!("{error}"),
        };
    }
    let copy = build_reader()
        .parse(&file)
        .unwrap_or_else(|error| panic!("{error}"));
    let mut expected = pattern.clone().with_anchor(Anchor::Fixed);
    for omission in format.omissions(pattern) {
        expected = match omission {
            Detail::Position => expected.at_origin(),
            Detail::Generation => expected.with_generation(0),
            _ => expected.with_notes(Default::default()),
        };
    }
    assert_eq!(copy.pattern.with_anchor(Anchor::Fixed), expected);
}
