//! kvant-io, through its public interface.

mod atomic;
mod budget;
mod cases;
mod compatibility;
mod golly;
mod limits;
mod reading;
mod regressions;
mod rule_cases;
mod rule_files;
mod rule_tables;
mod runs;
mod truncation;
mod writing;

use kvant_core::pattern::Anchor;
use kvant_core::rule::Family;
use kvant_core::{Engine, Pattern};
use kvant_io::{Loaded, Reader};
use std::io::{self, Read};
use std::path::Path;

/// The R-pentomino at (0, 0).
fn build_r_pentomino() -> Pattern {
    Pattern::from_cells([(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)]).unwrap()
}

#[track_caller]
fn parse_pattern(text: impl AsRef<[u8]>) -> Pattern {
    let text = text.as_ref();
    kvant_io::parse(text).unwrap_or_else(|error| panic!("{error}: {}", text.escape_ascii()))
}

/// Reads `tests/directory/name`.
fn read_fixture(directory: &str, name: &str) -> kvant_io::Result<Loaded> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    Reader::new().read(tests.join(directory).join(name))
}

/// The pattern with a fixed position, for comparisons across formats.
fn without_anchor(pattern: Pattern) -> Pattern {
    pattern.with_anchor(Anchor::Fixed)
}

/// Asserts that the result is an error whose message contains `cause`.
#[track_caller]
fn assert_error_contains<T: std::fmt::Debug>(result: kvant_io::Result<T>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains(cause), "expected {cause:?} in {message:?}");
}

/// An engine that suits the pattern's board and size.
fn create_engine(pattern: &Pattern) -> Box<dyn Engine> {
    if matches!(pattern.rule().family(), Family::Range(_)) {
        Box::new(kvant_range::RangeEngine::new(pattern).unwrap())
    } else if !pattern.rule().is_life_like() && pattern.population() < 1_000_000 {
        Box::new(kvant_table::TableEngine::new(pattern).unwrap())
    } else if pattern.rule().topology().area().is_some() {
        Box::new(kvant_life::Grid::new(pattern).unwrap())
    } else if pattern.quadtree().0.tile_count() > 100_000 || !pattern.rule().is_life_like() {
        Box::new(kvant_hashlife::HashLife::new(pattern).unwrap())
    } else {
        Box::new(kvant_life::Plane::new(pattern).unwrap())
    }
}

/// The pattern some generations later.
fn advance_pattern(pattern: &Pattern, generations: u64) -> Pattern {
    let mut life = create_engine(pattern);
    life.advance(&generations.into(), &Default::default())
        .unwrap();
    life.to_pattern()
}

/// Returns at most this many bytes for each call, as a pipe may.
struct ChunkedReader<'a>(&'a [u8], u64);

impl Read for ChunkedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}
