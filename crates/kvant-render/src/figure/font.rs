//! A 3x5 bitmap font for integers.

use crate::Image;

/// Each octal digit is a row of three pixels, top row first.
const DIGITS: [u16; 10] = [
    0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717,
];
const MINUS: u16 = 0o00700;
const EXPONENT_MARK: u16 = 0o74647;
/// A longer integer is written with an exponent, if that is shorter.
const MAX_PLAIN_LENGTH: usize = 7;
const SCALE: u32 = 2;

/// The distance in pixels from one character to the next.
pub(super) const CHARACTER_PITCH: u32 = 4 * SCALE;
pub(super) const TEXT_HEIGHT: u32 = 5 * SCALE;

/// The exact text of an integer, such as `-1200`, or `25E98` if it is long and ends in zeros.
pub(super) fn format_integer(value: &impl ToString) -> String {
    let text = value.to_string();
    let mantissa = text.trim_end_matches('0');
    match text.len() - mantissa.len() {
        exponent @ 3.. if text.len() > MAX_PLAIN_LENGTH => format!("{mantissa}E{exponent}"),
        _ => text,
    }
}

/// Draws the result of [`format_integer`] with its top left pixel at `left`, `top`, behind any cells.
pub(super) fn draw_integer(image: &mut Image, text: &str, left: u32, top: u32, color_index: u8) {
    for (character, left) in text.chars().zip((left..).step_by(CHARACTER_PITCH as usize)) {
        let glyph = match character.to_digit(10) {
            Some(digit) => DIGITS[digit as usize],
            None if character == '-' => MINUS,
            None => EXPONENT_MARK,
        };
        for (x, y) in (0..TEXT_HEIGHT).flat_map(|y| (0..3 * SCALE).map(move |x| (x, y))) {
            if glyph >> (14 - 3 * (y / SCALE) - x / SCALE) & 1 != 0 {
                image.draw_behind(left + x, top + y, color_index);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::format_integer;

    #[test]
    fn only_long_integers_that_end_in_zeros_get_an_exponent() {
        let values = [0, -500_000, 5_000_000, 12_345_600, 25_000_000, -5_000_000];
        let expected = ["0", "-500000", "5000000", "12345600", "25E6", "-5E6"];
        assert_eq!(values.each_ref().map(format_integer), expected);
    }
}
