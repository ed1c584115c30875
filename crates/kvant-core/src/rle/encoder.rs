//! From runs of cells to wrapped lines of text.

use super::{CellRun, LETTER_STATE_COUNT, MAX_LINE_LENGTH};
use core::fmt::NumBuffer;

/// Appends runs, in row-major order, to a buffer that the caller may drain between calls.
#[derive(Clone, Debug)]
pub struct RunEncoder {
    has_state_letters: bool,
    max_run_length: u64,
    /// The cell after the last run.
    x: u64,
    y: u64,
    line_length: usize,
}

impl RunEncoder {
    /// Without `has_state_letters` every nonzero state is `o`. A run of live cells that is longer than
    /// `max_run_length` is written in pieces.
    pub fn new(has_state_letters: bool, max_run_length: u64) -> Self {
        Self {
            has_state_letters,
            max_run_length: max_run_length.max(1),
            x: 0,
            y: 0,
            line_length: 0,
        }
    }

    /// Appends the row ends and the dead cells before `run`, and then `run`.
    #[inline(always)]
    pub fn push_run(&mut self, text: &mut Vec<u8>, run: CellRun) {
        if run.y > self.y {
            self.push(text, run.y - self.y, PackedText::from_letter(b'$'));
            (self.x, self.y) = (0, run.y);
        }
        let (gap, dead, live) = (
            run.x - self.x,
            self.encode_state(0),
            self.encode_state(run.state),
        );
        self.x = run.x + run.length;
        // The common case takes one copy for both runs.
        if let (1.., Some(first), Some(second)) =
            (gap, pack_run(gap, dead), pack_run(run.length, live))
            && let length = first.length + second.length
            && self.line_length + length <= MAX_LINE_LENGTH
            && length <= size_of::<u64>()
            && run.length <= self.max_run_length
        {
            self.line_length += length;
            let bytes = first.bytes | second.bytes << (8 * first.length);
            return PackedText { bytes, length }.append_to(text);
        }
        if gap > 0 {
            self.push(text, gap, dead);
        }
        let mut remaining = run.length;
        while remaining > self.max_run_length {
            self.push(text, self.max_run_length, live);
            remaining -= self.max_run_length;
        }
        self.push(text, remaining, live);
    }

    /// Appends the final `!`.
    pub fn finish(mut self, text: &mut Vec<u8>) {
        self.push(text, 1, PackedText::from_letter(b'!'));
    }

    #[inline(always)]
    fn encode_state(&self, state: u8) -> PackedText {
        match state {
            0 => PackedText::from_letter(if self.has_state_letters { b'.' } else { b'b' }),
            _ if !self.has_state_letters => PackedText::from_letter(b'o'),
            1..=LETTER_STATE_COUNT => PackedText::from_letter(b'A' + (state - 1)),
            _ => {
                let (prefix, index) = (
                    (state - 1) / LETTER_STATE_COUNT,
                    (state - 1) % LETTER_STATE_COUNT,
                );
                let bytes = u16::from_le_bytes([b'o' + prefix, b'A' + index]).into();
                PackedText { bytes, length: 2 }
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, text: &mut Vec<u8>, count: u64, symbol: PackedText) {
        let packed = pack_run(count, symbol);
        let length = packed.map_or_else(
            || count.ilog10() as usize + 1 + symbol.length,
            |run| run.length,
        );
        if self.line_length + length > MAX_LINE_LENGTH {
            text.push(b'\n');
            self.line_length = 0;
        }
        self.line_length += length;
        if packed.is_none() {
            text.extend_from_slice(count.format_into(&mut NumBuffer::new()).as_bytes());
        }
        packed.unwrap_or(symbol).append_to(text);
    }
}

/// Up to eight characters, the first in the lowest byte.
#[derive(Clone, Copy)]
struct PackedText {
    bytes: u64,
    length: usize,
}

impl PackedText {
    #[inline(always)]
    fn from_letter(letter: u8) -> Self {
        Self {
            bytes: letter.into(),
            length: 1,
        }
    }

    /// Copying the whole word and truncating avoids a branch on the length.
    #[inline(always)]
    fn append_to(self, text: &mut Vec<u8>) {
        let end = text.len() + self.length;
        text.extend_from_slice(&self.bytes.to_le_bytes());
        text.truncate(end);
    }
}

/// The text of `count` and `symbol`, if [`COUNTS`] has the count.
#[inline(always)]
fn pack_run(count: u64, symbol: PackedText) -> Option<PackedText> {
    let entry = *COUNTS.get(usize::try_from(count).ok()?)?;
    let digit_count = (entry >> 24) as usize;
    Some(PackedText {
        bytes: u64::from(entry & 0xff_ffff) | symbol.bytes << (8 * digit_count),
        length: digit_count + symbol.length,
    })
}

/// The digits of each small count, the first in the lowest byte and none for 1, with their number in
/// the highest byte.
static COUNTS: [u32; 1000] = {
    let mut counts = [0; 1000];
    let mut count = 2;
    while count < counts.len() {
        let mut remaining = count as u32;
        while remaining > 0 {
            counts[count] = counts[count] << 8 | (b'0' as u32 + remaining % 10);
            remaining /= 10;
        }
        counts[count] |= (count.ilog10() + 1) << 24;
        count += 1;
    }
    counts
};
