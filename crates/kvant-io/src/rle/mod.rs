//! RLE: comment lines, a header such as `x = 3, y = 3, rule = B3/S23`, and runs up to a `!`. Each
//! may be absent, and whatever follows the `!` is more comment.
//!
//! `kvant_core::rle` has the alphabet of the runs, and their encoder.
//! Golly's `#CXRLE` line gives the position and the generation.

mod header;
mod read;
mod short_runs;
mod write;

pub(crate) use header::{is_header, starts_with_runs};
pub(crate) use read::read;
pub(crate) use write::write;
