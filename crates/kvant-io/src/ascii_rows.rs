//! Rows with one character for each cell, as in plaintext and Life 1.05.

use crate::input::Line;
use crate::row_writer::RowWriter;
use crate::text::{parse_number, split_while};
use crate::{Ambiguity, Limit, Position, Result, Syntax};
use kvant_core::Pattern;

const EXPECTED_CELL: &str = "'.' for a dead cell, or 'O' or '*' for a live one";

pub(crate) fn is_cell(byte: &u8) -> bool {
    matches!(byte, b'.' | b'O' | b'*' | b'o')
}

/// Parses the rows of one block. All must have the same indentation, because Golly reads a space as
/// a dead cell.
#[derive(Default)]
pub(crate) struct RowParser {
    indentation: Option<usize>,
    /// The limit on a run of live cells, if dblife's run counts are allowed.
    max_run_length: Option<u64>,
}

impl RowParser {
    /// A parser that also accepts a count before a cell, as in `2.3O`.
    pub(crate) fn with_run_counts(max_run_length: u64) -> Self {
        Self {
            indentation: None,
            max_run_length: Some(max_run_length),
        }
    }

    /// Writes the cells of `line`, which is not blank.
    pub(crate) fn parse_row(&mut self, line: Line, row_writer: &mut RowWriter) -> Result<()> {
        let row = line.text.trim_ascii();
        let mut rest = row;
        loop {
            let cells;
            (cells, rest) = split_while(rest, is_cell);
            for chunk in cells.chunks(32) {
                let push_bit = |bits, &cell| bits << 1 | u64::from(cell != b'.');
                let written =
                    row_writer.write_bits(chunk.iter().rfold(0, push_bit), chunk.len() as u32);
                written.map_err(|error| line.error(chunk, error))?;
            }
            match (rest.first(), self.max_run_length) {
                (None, _) => break,
                (Some(b'1'..=b'9'), Some(max_length)) => {
                    rest = parse_run(line, rest, max_length, row_writer)?;
                }
                _ if rest.trim_ascii_start().first().is_some_and(is_cell) => {
                    return Err(line.error(rest, Ambiguity::Blanks));
                }
                _ => return Err(line.unexpected_character(rest.trim_ascii_start(), EXPECTED_CELL)),
            }
        }
        match *self.indentation.get_or_insert(line.offset(row)) == line.offset(row) {
            true => Ok(()),
            false => Err(line.error(line.text, Ambiguity::Blanks)),
        }
    }
}

/// Writes the counted run at the start of `text` and returns the rest.
fn parse_run<'a>(
    line: Line,
    text: &'a [u8],
    max_length: u64,
    row_writer: &mut RowWriter,
) -> Result<&'a [u8]> {
    let (digits, rest) = split_while(text, u8::is_ascii_digit);
    let written = match (parse_number::<u64>(digits), rest.first()) {
        (None, _) => Err(Syntax::CountTooLarge.into()),
        // dblife never writes a count of 1, so that digit is more likely meant as a live cell.
        (Some(length @ 2..), Some(b'.')) => row_writer.write_run(length, 0),
        (Some(length @ 2..), Some(b'O' | b'*')) if length <= max_length => {
            row_writer.write_run(length, 1)
        }
        (Some(2..), Some(b'O' | b'*')) => Err(Limit::LiveRun(max_length).into()),
        _ => Err(Syntax::character(text, EXPECTED_CELL).into()),
    };
    written.map_err(|error| line.error(text, error))?;
    Ok(&rest[1..])
}

/// Detects a pattern that is drawn with `#` for live cells, whose rows parse as comments.
#[derive(Default)]
pub(crate) struct HashRowDetector {
    first_row: Option<Position>,
}

impl HashRowDetector {
    /// Inspects a comment line that starts with `#`.
    pub(crate) fn inspect_comment(&mut self, line: Line) {
        if self.first_row.is_none() && line.text.iter().all(|byte| b"#. \t".contains(byte)) {
            self.first_row = Some(line.position(line.text.trim_ascii_start()));
        }
    }

    /// Rejects `cells` if they are empty and a comment looked like a row.
    pub(crate) fn check_cells(&self, cells: &Pattern) -> Result<()> {
        match self.first_row {
            Some(position) if cells.is_empty() => Err(position.error(Ambiguity::HashRow)),
            _ => Ok(()),
        }
    }
}
