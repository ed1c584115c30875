//! The RLE encoder and alphabet, which `Pattern`'s text form shares with `kvant-io`.
//!
//! A run is a count, which is omitted if it is 1, and a symbol: `b` or `.` for state 0, `o` or `A` for
//! 1, `B` to `X` for 2 to 24, `pA` to `yO` for 25 to 255, and `$` for the end of a row.

mod encoder;
mod header;
mod runs;

pub use encoder::RunEncoder;
pub use header::{format_position_line, format_size_line};
pub use runs::{CellRun, for_each_run};

/// The line length at which Golly and kvant wrap the runs.
pub const MAX_LINE_LENGTH: usize = 70;
/// The number of states that the letters `A` to `X` encode. Each prefix from `p` adds as many.
pub const LETTER_STATE_COUNT: u8 = 24;

/// The state of a `letter` from `A` to `X`, after an optional `prefix` from `p` to `y`. It may exceed 255.
#[inline]
pub fn decode_state(prefix: Option<u8>, letter: u8) -> u16 {
    let offset = prefix.map_or(0, |prefix| (prefix - b'o') * LETTER_STATE_COUNT);
    u16::from(offset) + u16::from(letter - b'A') + 1
}
