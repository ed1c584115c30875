//! Small patterns drawn in a report.

use kvant::{Bounds, Pattern};
use std::io::{self, Write};

/// Cells are two characters wide, so this fills 80 columns.
const MAX_SIDE: u64 = 40;

pub(crate) fn fits_preview(bounds: &Bounds) -> bool {
    bounds.width <= MAX_SIDE && bounds.height <= MAX_SIDE
}

/// Draws a pattern after a blank line, or nothing if it is empty or too large.
pub(crate) fn write_preview(out: &mut impl Write, pattern: &Pattern) -> io::Result<()> {
    let Some(bounds) = pattern.bounds().filter(fits_preview) else {
        return Ok(());
    };
    let [width, height] = [bounds.width, bounds.height].map(|side| side.to_u64().unwrap_or(0));
    let pattern = pattern.at_origin();
    writeln!(out)?;
    for y in 0..height as i64 {
        let cells = (0..width as i64).map(|x| match pattern.state(x, y) {
            0 => " ·",
            1 => "██",
            _ => "░░",
        });
        writeln!(out, "{}", cells.collect::<String>())?;
    }
    Ok(())
}
