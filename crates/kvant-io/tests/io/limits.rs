//! Input above a limit is rejected, the caller can change the limits, and written files respect them.

use crate::{assert_error_contains, parse_pattern};
use flate2::{Compression, write::GzEncoder};
use kvant_core::{Count, MemoryCap, Pattern, Rect};
use kvant_io::{Format, Limits, Reader, Writer, parse, read_from, to_string};
use std::io::{self, Read, Write};

/// A square of this level that is full of blocks.
fn build_blocks_macrocell(level: u32) -> String {
    let branch = |level: u32| format!("{level}{}\n", format!(" {}", level - 3).repeat(4));
    (4..=level)
        .map(branch)
        .fold("[M2]\n$.**$.**$\n".to_string(), |text, line| text + &line)
}

#[test]
fn a_gzip_bomb_is_rejected_before_it_is_all_read() {
    let mut member = GzEncoder::new(Vec::new(), Compression::best());
    member.write_all(&[b'b'; 1 << 20]).unwrap();
    let bomb = member.finish().unwrap().repeat(1000);
    let mut unread = &bomb[..];
    assert_error_contains(
        read_from(&mut unread),
        "the gzip stream expands past the limit of 200 times",
    );
    assert!(unread.len() > bomb.len() / 2);
}

#[test]
fn absurd_runs_are_rejected_and_wide_gaps_are_not() {
    assert_error_contains(parse("2000000000o!"), "the limit is 16777216 live cells");
    assert_error_contains(parse("o4611686018427387904bo!"), "run count too large");
    assert_error_contains(parse("o18446744073709551615$o!"), "run count too large");
    assert_error_contains(parse("4611686018427387904b2o!"), "would pass 2^62");
    assert_eq!(
        parse_pattern("o4000000000000000000$4000000000000000000bo!").population(),
        2
    );
}

#[test]
fn a_deep_macrocell_is_never_expanded_and_a_deeper_one_is_rejected() {
    let deepest = parse_pattern(build_blocks_macrocell(50_000));
    assert_eq!(deepest.population(), Count::power_of_two(2 * 49_997 + 2));
    assert_eq!(
        parse_pattern(to_string(&deepest, Format::Macrocell).unwrap()),
        deepest
    );
    let limits = Limits {
        level: 49_999,
        ..Limits::default()
    };
    let writer = Writer::new(Format::Macrocell).with_limits(limits);
    assert_error_contains(writer.check(&deepest), "the limit is level 49999");
    assert_error_contains(parse("[M2]\n400001 0 0 0 0"), "the limit is level 400000");
    assert_error_contains(parse("[M2]\n4294967299 0 0 0 0"), "too deep");
}

#[test]
fn too_many_cells_to_list_are_rejected_with_the_format_that_holds_them() {
    let pattern = parse_pattern(build_blocks_macrocell(35));
    for format in Format::ALL
        .into_iter()
        .filter(|&format| format != Format::Macrocell)
    {
        assert_error_contains(to_string(&pattern, format), "73786976294838206464 cells");
        assert_error_contains(to_string(&pattern, format), "use macrocell (.mc)");
    }
}

#[test]
fn a_run_above_the_limit_is_written_in_pieces() {
    let limits = Limits {
        live_run: 4,
        ..Limits::default()
    };
    let mut file = Vec::new();
    Writer::new(Format::Rle)
        .with_limits(limits)
        .write_to(&mut file, &parse_pattern("9o9b8o!"))
        .unwrap();
    assert!(file.ends_with(b"\n4o4oo9b4o4o!\n"));
    let reader = Reader::new().with_limits(limits);
    assert_eq!(reader.parse(file).unwrap().pattern.population(), 17);
    assert_error_contains(reader.parse("bobo5obobobo!"), "the limit is 4 live cells");
}

#[test]
fn endless_streams_end() {
    let limits = Limits {
        file_bytes: 1 << 20,
        text_bytes: 1 << 16,
        ..Limits::default()
    };
    for (start, byte, cause) in [
        (
            "x = 0, y = 0\n",
            b' ',
            "the file is past the limit of 1048576 bytes",
        ),
        ("[M2]\n", b'\n', "the file is past"),
        ("", b'#', "the comments are past the limit of 65536 bytes"),
        ("o!", b'x', "the line is past the limit of 65536 bytes"),
        ("", 0, "not a recognised"),
    ] {
        let stream = start.as_bytes().chain(io::repeat(byte));
        assert_error_contains(Reader::new().with_limits(limits).read_from(stream), cause);
    }
    let comments = Reader::new()
        .with_limits(limits)
        .parse("!\n".repeat(10_000));
    assert_error_contains(comments, "the comments are past");
}

#[test]
fn the_memory_cap_holds_in_every_format() {
    let limits = Limits {
        memory: MemoryCap::from_bytes(4096),
        ..Limits::default()
    };
    let soup = Pattern::random(Rect::new(0, 0, 256, 256), 0.1, 1).unwrap();
    for format in Format::ALL {
        let text = match format {
            Format::Apgcode => format!("xp2_{}", kvant_io::apgcode::body(&soup).unwrap()),
            _ => to_string(&soup, format).unwrap(),
        };
        assert!(parse_pattern(&text).same_cells(&soup));
        assert_error_contains(
            Reader::new().with_limits(limits).parse(text),
            "the memory cap is 4 KiB",
        );
    }
}

fn write_and_read(writer: Writer, pattern: &Pattern) -> Pattern {
    let mut file = Vec::new();
    writer.write_to(&mut file, pattern).unwrap();
    parse_pattern(file)
}

#[test]
fn highly_compressible_files_are_read_back() {
    let corners = parse_pattern("o6000$6000bo!");
    let writer = Writer::new(Format::Plaintext).with_gzip(true);
    assert!(write_and_read(writer, &corners).same_cells(&corners));
    // 44 MB of text, which deflate alone compresses by more than `gzip_ratio`.
    let solid = parse_pattern("6400o$".repeat(6400));
    let writer = Writer::new(Format::Life105).with_gzip(true);
    assert!(write_and_read(writer, &solid).same_cells(&solid));
}

#[test]
fn unpadded_plaintext_is_read_at_any_compression_ratio() {
    let mut member = GzEncoder::new(Vec::new(), Compression::best());
    writeln!(member, "{}O", ".".repeat(1 << 20)).unwrap();
    let file = member.finish().unwrap().repeat(40);
    assert_eq!(parse_pattern(file).population(), 40);
}

#[test]
fn the_largest_generations_are_read_back() {
    let generation: Count = "10^100000".parse().unwrap();
    let pattern = parse_pattern("3o!").with_generation(&generation);
    for format in [Format::Rle, Format::Macrocell] {
        assert_eq!(
            *write_and_read(Writer::new(format), &pattern).generation(),
            generation
        );
    }
    let pattern = pattern.with_generation(Count::power_of_two(400_000));
    assert_error_contains(to_string(&pattern, Format::Rle), "120000 digits");
}

#[test]
fn a_file_that_would_exceed_the_limits_is_not_written() {
    let soup = Pattern::random(Rect::new(0, 0, 256, 256), 0.5, 1).unwrap();
    let write = |format, limits, pattern: &Pattern| {
        Writer::new(format)
            .with_limits(limits)
            .write_to(io::sink(), pattern)
    };
    let limits = Limits {
        file_bytes: 1000,
        text_bytes: 100,
        ..Limits::default()
    };
    assert_error_contains(write(Format::Rle, limits, &soup), "RLE cannot hold");
    assert_error_contains(write(Format::Macrocell, limits, &soup), "file_bytes");
    let commented = parse_pattern("#C\n".repeat(10) + "o!");
    assert_error_contains(
        write(Format::Rle, limits, &commented),
        "the comments are past",
    );

    let limits = Limits {
        memory: MemoryCap::from_bytes(16 * 512),
        ..Limits::default()
    };
    write(Format::Life106, limits, &soup).unwrap();
    // The reader would need 5 x 5 tiles.
    assert_error_contains(
        write(Format::Life106, limits, &soup.translated(1, 1)),
        "cannot hold",
    );
    assert_error_contains(write(Format::Macrocell, limits, &soup), "use RLE");
}
