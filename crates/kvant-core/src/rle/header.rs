//! The lines before the runs.

use crate::Pattern;
use crate::pattern::Anchor;

/// Golly's `#CXRLE` line with its terminator, or nothing if the defaults give the same pattern.
pub fn format_position_line(pattern: &Pattern) -> String {
    let (bounds, generation) = (pattern.bounds().unwrap_or_default(), pattern.generation());
    // With no position a pattern starts at (0, 0) on the plane, but is centred on a board.
    let needs_position = pattern.anchor() == Anchor::Fixed && !pattern.is_empty()
        || bounds.x != 0
        || bounds.y != 0
        || !pattern.rule().topology().is_plane();
    match *generation != 0 {
        true => format!("#CXRLE Pos={},{} Gen={generation}\n", bounds.x, bounds.y),
        false if needs_position => format!("#CXRLE Pos={},{}\n", bounds.x, bounds.y),
        false => String::new(),
    }
}

/// The line with the size and the rule, and its terminator.
pub fn format_size_line(pattern: &Pattern) -> String {
    let (bounds, rule) = (pattern.bounds().unwrap_or_default(), pattern.rule());
    format!(
        "x = {}, y = {}, rule = {rule}\n",
        bounds.width, bounds.height
    )
}
