//! Plaintext: `!` comments, then rows of `.` and `O`. An empty line is a dead row.
//!
//! The reader also accepts dblife, which adds run counts (`2.3O`) and an offset line (`2k1h@!`).

use crate::ascii_rows::{HashRowDetector, RowParser};
use crate::input::Input;
use crate::output::Output;
use crate::parse_context::ParseContext;
use crate::{Ambiguity, ErrorKind, Result, metadata};
use kvant_core::Pattern;
use kvant_core::pattern::Anchor;

/// Whether `line` is a dblife offset: cursor movements followed by `@!`.
pub(crate) fn is_dblife_offset(line: &[u8]) -> bool {
    let is_movement = |byte: &u8| byte.is_ascii_digit() || b"hjkl- ".contains(byte);
    let movements = line.trim_ascii().strip_suffix(b"@!");
    movements.is_some_and(|movements| movements.iter().all(is_movement))
}

pub(crate) fn read(input: &mut Input, context: &mut ParseContext) -> Result<Pattern> {
    let mut row_writer = context.create_row_writer();
    let mut parser = RowParser::with_run_counts(context.limits.live_run);
    let mut hash_rows = HashRowDetector::default();
    let starts_with_name = input.window().starts_with(b"!Name: ");
    let (mut y, mut height) = (0, 0);
    while let Some(line) = input.next_line()? {
        match line.text.trim_ascii_start() {
            [b'!', text @ ..] => context.metadata.add_labeled_line(line, text)?,
            [b'#', ..] => {
                hash_rows.inspect_comment(line);
                context.metadata.add_tagged_line(line)?;
            }
            [] => {
                y += 1;
                continue;
            }
            text if is_dblife_offset(text) => {
                if height > 0 {
                    return Err(line.error(text, Ambiguity::LateOffset));
                }
            }
            _ => {
                row_writer.move_to(0, y)?;
                parser.parse_row(line, &mut row_writer)?;
                y += 1;
                height = y as u64;
            }
        }
        // Empty lines before the last leading comment are not rows.
        if height == 0 {
            y = 0;
        }
    }
    // Version 0.1.0 saves an empty pattern that has a name as complete comment lines with no row.
    let is_named_empty_pattern = starts_with_name && input.last_terminated_line_length().is_some();
    if height == 0 && !is_named_empty_pattern {
        return Err(ErrorKind::OnlyComments.into());
    }
    let width = row_writer.max_row_length();
    let cells = row_writer.finish()?;
    hash_rows.check_cells(&cells)?;
    Ok(cells.with_anchor(Anchor::Loose { width, height }))
}

pub(crate) fn write(out: &mut Output, pattern: &Pattern) -> Result<()> {
    metadata::write_labeled(out, pattern.notes(), "!");
    // An empty pattern is one dead cell, since a file without rows is rejected.
    let width = pattern
        .bounds()
        .map_or(Some(1), |bounds| bounds.width.to_u64());
    let width = width.and_then(|width| width.try_into().ok());
    let mut row = vec![b'.'; width.expect("Writer::check limits the width")];
    let mut y = 0;
    out.write_runs(pattern, |out, run| {
        while y < run.y {
            out.push_line(&row);
            out.flush_if_full()?;
            row.fill(b'.');
            y += 1;
        }
        row[run.x as usize..][..run.length as usize].fill(b'O');
        Ok(())
    })?;
    out.push_line(&row);
    Ok(())
}
