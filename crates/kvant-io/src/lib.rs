//! Reads and writes pattern files: RLE, macrocell, plaintext, Life 1.05, Life 1.06 and apgcodes,
//! plain or gzipped. It also reads MCell files, zip archives and Golly's rule files.
//!
//! ```
//! use kvant_io::Format;
//!
//! let glider = kvant_io::parse("#N Glider\nx = 3, y = 3\nbo$2bo$3o!")?;
//! assert_eq!(glider.population(), 5);
//!
//! let text = kvant_io::to_string(&glider, Format::Plaintext)?;
//! assert_eq!(text, "!Name: Glider\n.O.\n..O\nOOO\n");
//! # Ok::<(), kvant_io::Error>(())
//! ```
//!
//! Reading detects the format from the content. [`Reader`] and [`Writer`] have the options: a
//! replacement rule, other [`Limits`], a budget, and an explicit output format.
//!
//! A rule that is not built in is found by a [`RuleResolver`], or parsed by [`parse_rule`].
//!
//! Gzip and zip need the feature `compression`, which is on by default.

pub mod apgcode;
#[cfg(feature = "compression")]
mod archive;
mod ascii_rows;
mod atomic;
mod budget_poller;
mod compatibility;
mod decimal;
mod detect;
mod error;
mod format;
#[cfg(feature = "compression")]
mod gzip;
mod input;
mod life105;
mod life106;
mod life_lines;
mod lifelib;
mod limits;
mod macrocell;
mod mcell;
mod metadata;
mod normalize;
mod output;
mod parse_context;
mod plaintext;
mod reader;
mod rle;
mod row_writer;
mod rule_file;
mod rule_file_error;
mod source;
mod state_map;
mod text;
mod warning;
mod wechsler;
mod writer;

pub use atomic::AtomicFile;
pub use error::{
    Ambiguity, ArchiveError, Error, ErrorKind, Position, Result, Syntax, Truncation, Unfit,
};
pub use format::{Detail, Format, UnknownFormat};
pub use limits::{Limit, Limits};
pub use reader::{Loaded, Reader};
pub use rule_file::{RuleResolver, parse_rule, read_rule, rule_to_string};
pub use rule_file_error::{RuleFileError, UnknownRule};
pub use warning::Warning;
pub use writer::Writer;

use kvant_core::Pattern;
use std::io::{Read, Write};
use std::path::Path;

/// Reads a file in any format. It fails as [`Reader::read_from`] does.
pub fn read(path: impl AsRef<Path>) -> Result<Pattern> {
    Ok(Reader::new().read(path)?.pattern)
}

/// Reads a stream in any format, to its end. It fails as [`Reader::read_from`] does.
pub fn read_from(source: impl Read) -> Result<Pattern> {
    Ok(Reader::new().read_from(source)?.pattern)
}

/// Reads a string, or bytes, in any format. It fails as [`Reader::read_from`] does.
///
/// ```
/// let block = kvant_io::parse("2o$2o!")?;
/// assert!(kvant_io::parse("OO\nOO")?.same_cells(&block));
/// assert!(kvant_io::parse("xs4_33")?.same_cells(&block));
/// # Ok::<(), kvant_io::Error>(())
/// ```
pub fn parse(text: impl AsRef<[u8]>) -> Result<Pattern> {
    read_from(text.as_ref())
}

/// Saves a pattern, [atomically](AtomicFile), in the format that the [name](Writer::for_path) gives.
///
/// # Errors
/// If the name gives no format, [`Writer::check`] rejects the pattern, or the file cannot be written.
pub fn write(path: impl AsRef<Path>, pattern: &Pattern) -> Result<()> {
    Writer::for_path(&path)?.write(&path, pattern)
}

/// Writes a pattern to a stream, which needs no buffer. It fails as [`Writer::write_to`] does.
pub fn write_to(sink: impl Write, pattern: &Pattern, format: Format) -> Result<()> {
    Writer::new(format).write_to(sink, pattern)
}

/// The text of a pattern's file. It fails as [`Writer::check`] does.
///
/// Bytes of a comment that are not UTF-8 become U+FFFD. [`write_to`] keeps them.
pub fn to_string(pattern: &Pattern, format: Format) -> Result<String> {
    let mut bytes = Vec::new();
    write_to(&mut bytes, pattern, format)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
