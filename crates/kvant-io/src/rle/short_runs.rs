//! The fast path for dense two-state runs: eight bytes at a time, with no branch between them.
//!
//! Where no count has more than one digit, what a byte adds depends only on it and the byte before.
//! A table gives those cells for each pair, and flags every other pair for the general parser.

use crate::Result;
use crate::row_writer::RowWriter;

pub(super) const CHUNK_BYTES: usize = 8;

/// The longest run that is parsed here.
pub(super) const MAX_RUN_LENGTH: u64 = 9;

// A byte's class. The digits from 2 to 9 are their own.
const DEAD: u8 = 0;
const LIVE: u8 = 1;
const LINE_BREAK: u8 = 10;
const OTHER: u8 = 11;

static CLASSES: [u8; 256] = {
    let mut classes = [OTHER; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'b' | b'.' => DEAD,
            b'o' | b'A' => LIVE,
            digit @ b'2'..=b'9' => digit - b'0',
            b'\n' => LINE_BREAK,
            _ => OTHER,
        };
        byte += 1;
    }
    classes
};

// An entry has the number of cells in its lowest byte, the flag in the next, and the cells above.
// So a sum of entries has the length of a chunk and the number of flags.
const FALLBACK_FLAG: u32 = 1 << 8;
const CELLS_SHIFT: u32 = 16;

/// The entry for 16 times a byte's class plus the next one's.
static PAIRS: [u32; 256] = {
    let mut pairs = [FALLBACK_FLAG; 256];
    let mut pair = 0;
    while pair < 256 {
        let (before, class) = (pair as u8 / 16, pair as u8 % 16);
        let length = if is_count(before) { before as u32 } else { 1 };
        pairs[pair] = match class {
            DEAD => length,
            LIVE => length | ((1 << length) - 1) << CELLS_SHIFT,
            _ if class == OTHER || is_count(before) => FALLBACK_FLAG,
            _ => 0,
        };
        pair += 1;
    }
    pairs
};

const fn is_count(class: u8) -> bool {
    matches!(class, 2..=9)
}

/// Writes whole runs from the start of `bytes`, up to the first flagged chunk, and returns their length.
pub(super) fn parse_short_runs(bytes: &[u8], row_writer: &mut RowWriter) -> Result<usize> {
    let (mut parsed_length, mut last) = (0, LINE_BREAK);
    for chunk in bytes.as_chunks::<CHUNK_BYTES>().0 {
        let (mut cells, mut sum, mut before) = (0, 0u32, last);
        for &byte in chunk {
            let class = CLASSES[usize::from(byte)];
            let entry = PAIRS[usize::from(before << 4 | class)];
            cells |= u64::from(entry >> CELLS_SHIFT).wrapping_shl(sum);
            sum += entry;
            before = class;
        }
        let length = sum % (1 << CELLS_SHIFT);
        if length >= FALLBACK_FLAG {
            break;
        }
        row_writer.write_bits(cells, length)?;
        (parsed_length, last) = (parsed_length + CHUNK_BYTES, before);
    }
    Ok(parsed_length - usize::from(is_count(last)))
}
