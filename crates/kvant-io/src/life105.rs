//! Life 1.05, and Xlife, from which it derives: blocks of `.` and `*`, each after a `#P x y` line.

use crate::Result;
use crate::ascii_rows::{HashRowDetector, RowParser};
use crate::input::Input;
use crate::life_lines::{parse_coordinates, read_hash_line, write_coordinates};
use crate::metadata::{self, parse_directive};
use crate::output::Output;
use crate::parse_context::ParseContext;
use kvant_core::{Pattern, Rule};

pub(crate) fn read(input: &mut Input, context: &mut ParseContext) -> Result<Pattern> {
    let (mut row_writer, mut parser) = (context.create_row_writer(), RowParser::default());
    let mut hash_rows = HashRowDetector::default();
    let mut block_x = 0;
    while let Some(line) = input.next_line()? {
        match (line.text.trim_ascii(), parse_directive(line.text, b'P')) {
            ([], _) => {}
            (_, Some(text)) => {
                let (x, y) = match text {
                    [] => (0, 0),
                    _ => parse_coordinates(line, text)?,
                };
                let moved = row_writer.move_to(x, y);
                moved.map_err(|error| line.error(text, error))?;
                (block_x, parser) = (x, RowParser::default());
            }
            ([b'#', ..], _) => {
                hash_rows.inspect_comment(line);
                read_hash_line(line, context)?;
            }
            (row, _) => {
                parser.parse_row(line, &mut row_writer)?;
                let moved = row_writer.move_down(1, block_x);
                moved.map_err(|error| line.error(row, error))?;
            }
        }
    }
    let cells = row_writer.finish()?;
    hash_rows.check_cells(&cells)?;
    Ok(cells)
}

/// Spells an outer-totalistic rule as survival/birth, which is the format's only notation. Other
/// rules keep their canonical form.
fn format_rule(rule: &Rule) -> String {
    let canonical = rule.to_string();
    let is_digit = |character: char| character.is_ascii_digit();
    let reorder = || {
        let (birth, rest) = canonical.strip_prefix('B')?.split_once("/S")?;
        let suffix = rest.trim_start_matches(is_digit);
        let survival = &rest[..rest.len() - suffix.len()];
        let is_totalistic =
            birth.chars().all(is_digit) && matches!(suffix.split(':').next(), Some("" | "H" | "V"));
        is_totalistic.then(|| format!("{survival}/{birth}{suffix}"))
    };
    reorder().unwrap_or(canonical)
}

/// Writes one block for each tile, so lines are short and empty regions cost nothing.
pub(crate) fn write(out: &mut Output, pattern: &Pattern) -> Result<()> {
    out.push_line("#Life 1.05");
    metadata::write_labeled(out, pattern.notes(), "#D ");
    match pattern.rule() {
        rule if *rule == Rule::LIFE => out.push_line("#N"),
        rule => out.push_line(format!("#R {}", format_rule(rule))),
    }
    for band in pattern.bands()? {
        for (tile_x, planes) in band.tiles() {
            let rows = &planes[0];
            let top_margin = rows.iter().take_while(|&&row| row == 0).count();
            let bottom_margin = rows.iter().rev().take_while(|&&row| row == 0).count();
            let left_margin = rows.iter().fold(0, |any, row| any | row).trailing_zeros();
            out.push("#P ");
            write_coordinates(
                out,
                tile_x + i64::from(left_margin),
                band.y() + top_margin as i64,
            );
            for row in &rows[top_margin..rows.len() - bottom_margin] {
                let row = row >> left_margin;
                let cells: [u8; 64] = std::array::from_fn(|x| b".*"[(row >> x & 1) as usize]);
                out.push_line(&cells[..=(row | 1).ilog2() as usize]);
            }
            out.flush_if_full()?;
        }
    }
    Ok(())
}
