//! Life 1.06: one line, `x y`, for each live cell.

use crate::budget_poller::BudgetPoller;
use crate::input::Input;
use crate::life_lines::{parse_coordinates, read_hash_line, write_coordinates};
use crate::output::Output;
use crate::parse_context::ParseContext;
use crate::{Result, decimal, metadata};
use kvant_core::{Pattern, PatternBuilder};

pub(crate) fn read(input: &mut Input, context: &mut ParseContext) -> Result<Pattern> {
    let mut builder = PatternBuilder::with_memory_cap(context.limits.memory);
    let mut poller = BudgetPoller::new(context.budget);
    loop {
        poller.add_work(1)?;
        if let Some((x, y, length)) = try_parse_line(input.window()) {
            let added = builder.add_word(x, y, 0, 1);
            added.map_err(|error| input.position().error(error))?;
            input.skip_line(length);
            continue;
        }
        let Some(line) = input.next_line()? else {
            break;
        };
        match line.text.trim_ascii() {
            [] => {}
            [b'#', ..] => read_hash_line(line, context)?,
            text => {
                let (x, y) = parse_coordinates(line, text)?;
                let added = builder.add_word(x, y, 0, 1);
                added.map_err(|error| line.error(text, error))?;
            }
        }
    }
    Ok(builder.build())
}

/// Fast path for a line of two integers of at most 8 digits, separated by one space. Returns x, y
/// and the length of the line with its terminator.
#[inline]
fn try_parse_line(text: &[u8]) -> Option<(i64, i64, usize)> {
    let parse_integer = |start: usize, terminator: u8| {
        let is_negative = *text.get(start)? == b'-';
        let start = start + usize::from(is_negative);
        let (magnitude, digit_count) = decimal::parse_leading_digits(&text[start..]);
        let value = magnitude as i64 * if is_negative { -1 } else { 1 };
        let end = start + digit_count;
        (digit_count > 0 && *text.get(end)? == terminator).then_some((value, end + 1))
    };
    let (x, y_start) = parse_integer(0, b' ')?;
    let (y, length) = parse_integer(y_start, b'\n')?;
    Some((x, y, length))
}

pub(crate) fn write(out: &mut Output, pattern: &Pattern) -> Result<()> {
    out.push_line("#Life 1.06");
    metadata::write_labeled(out, pattern.notes(), "#D ");
    // A comment must not be the last line: a final Ctrl-Z in it would read as a DOS end of file.
    if pattern.is_empty() {
        out.push_line("#N");
    }
    for (x, y) in pattern.cells()? {
        write_coordinates(out, x, y);
        out.flush_if_full()?;
    }
    Ok(())
}
