//! Whether a format can represent a pattern, within the limits that the reader enforces.

use crate::limits::MAX_DIGITS;
use crate::{Error, ErrorKind, Format, Limit, Limits, Unfit, metadata, wechsler};
use kvant_core::{BigInt, Bounds, Coord, Count, Pattern, Rule, tile};

/// The error for `what`, which names another format that can represent `pattern`.
pub(crate) fn incompatibility_error(
    format: Format,
    what: Unfit,
    pattern: &Pattern,
    limits: &Limits,
) -> Error {
    let instead = match format {
        Format::Rle => Format::Macrocell,
        _ if find_incompatibility(Format::Rle, pattern, limits).is_some() => Format::Macrocell,
        _ => Format::Rle,
    };
    ErrorKind::CannotHold {
        format,
        what,
        instead,
    }
    .into()
}

/// Why `pattern` would not read back from `format` with the same cells, states and rule.
pub(crate) fn find_incompatibility(
    format: Format,
    pattern: &Pattern,
    limits: &Limits,
) -> Option<Unfit> {
    let rule = pattern.rule();
    match format {
        Format::Macrocell => return None,
        Format::Rle => {}
        Format::Life105 if pattern.highest_state() > 1 => {
            return Some(Unfit::State(pattern.highest_state()));
        }
        Format::Life105 if rule.is_strobing() && pattern.generation().is_odd() => {
            return Some(Unfit::OddGeneration);
        }
        Format::Life105 => {}
        _ if *rule != Rule::LIFE => return Some(Unfit::Rule(rule.clone())),
        _ => {}
    }
    find_size_incompatibility(format, pattern, limits)
}

/// The part of [`find_incompatibility`] that depends on the number and position of the cells.
pub(crate) fn find_size_incompatibility(
    format: Format,
    pattern: &Pattern,
    limits: &Limits,
) -> Option<Unfit> {
    let bounds = pattern.bounds()?;
    // The bounds in the coordinates that the file uses for its cells.
    let mut file_bounds = bounds.clone();
    if !matches!(format, Format::Life105 | Format::Life106) {
        (file_bounds.x, file_bounds.y) = (Coord::ZERO, Coord::ZERO);
    }
    let is_within_limits = is_text_within_limits(format, pattern, &file_bounds, limits)
        && are_tiles_within_limits(pattern, &bounds, &file_bounds, limits);
    if !is_within_limits {
        return Some(describe_size(pattern));
    }
    file_bounds.to_rect().is_err().then_some(Unfit::Distance)
}

pub(crate) fn describe_size(pattern: &Pattern) -> Unfit {
    let Bounds { width, height, .. } = pattern.bounds().unwrap_or_default();
    Unfit::Size {
        population: pattern.population(),
        width,
        height,
    }
}

/// Whether the tiles that the reader allocates fit `limits.memory`.
fn are_tiles_within_limits(
    pattern: &Pattern,
    bounds: &Bounds,
    file_bounds: &Bounds,
    limits: &Limits,
) -> bool {
    let (tree, ..) = pattern.quadtree();
    let tile_bytes = (tree.planes() * size_of::<tile::Tile>()) as u64;
    let fits = |tile_count: Count| limits.memory.check(tile_count * tile_bytes).is_ok();
    // The reader aligns its tiles with the file's origin, so each stored tile overlaps up to four.
    let stored_tile_count = tree.tile_count();
    if fits(&stored_tile_count * 4) {
        return true;
    }
    fits(stored_tile_count) && {
        let margin = |start: &Coord| {
            i64::try_from(start.as_big() & BigInt::from(tile::SIDE - 1)).unwrap_or(0)
        };
        let (left, top) = (margin(&file_bounds.x), margin(&file_bounds.y));
        let aligned = Bounds {
            x: &bounds.x - left,
            y: &bounds.y - top,
            width: &bounds.width + left as u64,
            height: &bounds.height + top as u64,
        };
        fits(pattern.quadtree_in(&aligned).tile_count())
    }
}

/// Whether the text fits `limits.file_bytes` and `limits.text_bytes`, where that is known before
/// writing. `Output` enforces `file_bytes` for the other formats.
fn is_text_within_limits(
    format: Format,
    pattern: &Pattern,
    bounds: &Bounds,
    limits: &Limits,
) -> bool {
    let Bounds { width, height, .. } = bounds;
    let max_length = |a: &Coord, b: Coord| a.to_string().len().max(b.to_string().len()) as u64;
    match format {
        Format::Plaintext => {
            *width <= limits.text_bytes && (width + 1) * height <= limits.file_bytes
        }
        Format::Life106 => {
            let digit_count =
                max_length(&bounds.x, bounds.right()) + max_length(&bounds.y, bounds.bottom());
            pattern.population() * (digit_count + 2) <= limits.file_bytes
        }
        Format::Apgcode => {
            let strip_count = Count::from(height.as_big() / wechsler::STRIP_ROWS) + 1;
            let gap_length = Count::from(width.as_big() / wechsler::MAX_GAP) * 2;
            let occupied_strip_count = pattern.population().min(strip_count.clone());
            gap_length * occupied_strip_count + strip_count + pattern.population() * 3
                <= limits.text_bytes
        }
        _ => true,
    }
}

/// Rejects comments, a generation or a position that is too long to be read back.
pub(crate) fn check_header_limits(
    format: Format,
    pattern: &Pattern,
    limits: &Limits,
) -> Result<(), Limit> {
    if format != Format::Apgcode && metadata::count_bytes(pattern.notes()) > limits.text_bytes {
        return Err(Limit::CommentBytes(limits.text_bytes));
    }
    let mut numbers = Vec::new();
    if matches!(format, Format::Rle | Format::Macrocell) {
        numbers.push(Coord::from(pattern.generation()));
    }
    if let (Format::Rle, Some(bounds)) = (format, pattern.bounds()) {
        numbers.extend([bounds.x, bounds.y]);
    }
    let is_too_long = |number: &BigInt| number.bits() as f64 * 2f64.log10() > MAX_DIGITS as f64;
    match numbers.iter().map(Coord::as_big).any(is_too_long) {
        true => Err(Limit::Digits(MAX_DIGITS)),
        false => Ok(()),
    }
}
