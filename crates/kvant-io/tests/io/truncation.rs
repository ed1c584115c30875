//! No prefix of a file that kvant writes loads as another pattern.

use kvant_core::{Pattern, Rect};
use kvant_io::{Format, Writer, parse};

fn build_patterns() -> [Pattern; 5] {
    let build_soup =
        |width, height| Pattern::random(Rect::new(-3, 9, width, height), 0.3, 5).unwrap();
    let block_row = crate::parse_pattern("#N Blocks\n2o62b2o62b2o$2o62b2o62b2o!");
    let generations = crate::parse_pattern("#r 345/2/30\nABC$pApE!").with_generation(1234);
    [
        build_soup(30, 30),
        build_soup(300, 3),
        block_row,
        generations,
        Pattern::new(),
    ]
}

#[test]
fn every_prefix_of_a_macrocell_or_rle_file_is_rejected() {
    for pattern in build_patterns() {
        for format in [Format::Macrocell, Format::Rle] {
            for gzip in [false, true] {
                let mut file = Vec::new();
                let writer = Writer::new(format).with_gzip(gzip);
                writer.write_to(&mut file, &pattern).unwrap();
                assert!(parse(&file).unwrap().same_cells(&pattern));
                // A text file is complete without its last line terminator, and empty RLE without its `!`.
                let optional_length = match format {
                    _ if gzip => 0,
                    Format::Rle if pattern.is_empty() => 2,
                    _ => 1,
                };
                for length in 0..file.len() - optional_length {
                    let prefix = &file[..length];
                    assert!(parse(prefix).is_err(), "{}", prefix.escape_ascii());
                }
            }
        }
    }
}

#[test]
fn a_macrocell_file_with_a_missing_line_is_rejected() {
    let text = kvant_io::to_string(&build_patterns()[0], Format::Macrocell).unwrap();
    let mut lines: Vec<_> = text.lines().collect();
    lines.remove(lines.len() - 2);
    crate::assert_error_contains(parse(lines.join("\n")), "the file is truncated");
}
