//! The 8x8 leaves of a two-state file, as words: byte y is row y, and its bit x is column x.

use crate::decimal::ONES;
use crate::input::Line;
use crate::output::Output;
use crate::{Result, Syntax};

pub(super) const LEVEL: u32 = 3;

/// Reads a line of `.`, `*` and `$`.
#[inline]
pub(super) fn parse(line: Line) -> Result<u64> {
    let text = line.text.trim_ascii();
    let (mut bitmap, mut x, mut y) = (0, 0, 0);
    for (offset, &byte) in text.iter().enumerate() {
        match byte {
            b'.' | b'*' | b'$' if y == 8 => {
                return Err(line.error(&text[offset..], Syntax::LeafTooTall));
            }
            b'.' | b'*' if x == 8 => return Err(line.error(&text[offset..], Syntax::LeafTooWide)),
            b'.' | b'*' => {
                bitmap |= u64::from(byte == b'*') << (8 * y + x);
                x += 1;
            }
            b'$' => (x, y) = (0, y + 1),
            _ => {
                return Err(line.unexpected_character(&text[offset..], "'.', '*' or '$' in a leaf"));
            }
        }
    }
    Ok(bitmap)
}

/// Enough for the longest leaf and its line ending, and for a word to be read at any offset in them.
pub(super) const LOOKAHEAD: usize = 144;

/// Reads a well-formed leaf and its line ending a row at a time, and also returns their length.
#[inline]
pub(super) fn try_parse_line(text: &[u8; LOOKAHEAD]) -> Option<(u64, usize)> {
    let (mut bitmap, mut offset) = (0, 0);
    for y in 0..8 {
        let word = u64::from_le_bytes(*text[offset % 128..].first_chunk()?);
        if word as u8 == b'\n' {
            break;
        }
        // `.` and `*` have bit 3 set and `$` has not. Bit 2 distinguishes the first two.
        let ends = !word >> 3 & ONES;
        let row = !ends & ends.wrapping_sub(1);
        offset += ends.trailing_zeros() as usize / 8 + 1;
        if ((word | (4 * ONES)) ^ (u64::from(b'.') * ONES)) & row != 0
            || text[(offset - 1) % 128] != b'$'
        {
            return None;
        }
        let live = !word >> 2 & ONES & row;
        bitmap |= (live.wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * y);
    }
    (offset > 0 && text[offset % 128] == b'\n').then_some((bitmap, offset + 1))
}

/// For each row, its text up to the last live cell with a `$`, and in the last byte that length.
static ROWS: [[u8; 16]; 256] = {
    let mut rows = [[0; 16]; 256];
    let mut row = 0;
    while row < 256 {
        let mut x = 0;
        while row >> x != 0 {
            rows[row][x] = if row >> x & 1 == 1 { b'*' } else { b'.' };
            x += 1;
        }
        (rows[row][x], rows[row][15]) = (b'$', x as u8 + 1);
        row += 1;
    }
    rows
};

/// Writes the line for a leaf that has a live cell.
#[inline]
pub(super) fn write(out: &mut Output, mut bitmap: u64) {
    while bitmap != 0 {
        let text = &ROWS[usize::from(bitmap as u8)];
        out.push_prefix(text, text[15].into());
        bitmap >>= 8;
    }
    out.push(b"\n");
}
