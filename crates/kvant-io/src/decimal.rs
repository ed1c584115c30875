//! Branch-free decimal conversion of up to eight digits in one word (SWAR).

/// The lowest bit of each byte.
pub(crate) const ONES: u64 = u64::MAX / 255;

const ZEROS: u64 = b'0' as u64 * ONES;

/// The value and the length of the digits, up to eight, that a text starts with.
#[inline(always)]
pub(crate) fn parse_leading_digits(text: &[u8]) -> (u64, usize) {
    let word = match text.first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => (text.iter()).rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    } ^ ZEROS;
    // A byte's top bit is set if it is 10 or more. A carry only corrupts the bytes after such a byte.
    let others = (word.wrapping_add(0x76 * ONES) | word) & (0x80 * ONES);
    let length = others.trailing_zeros() / 8;
    let digits = word.unbounded_shl(64 - 8 * length);
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    let value = (fours & 0xffff) * 10_000 + (fours >> 32);
    (value, length as usize)
}

/// The numbers that [`format_digits`] takes are below this.
pub(crate) const FORMAT_LIMIT: u64 = 100_000_000;

/// A number's digits, the first in the lowest byte, and how many there are.
#[inline(always)]
pub(crate) const fn format_digits(number: u64) -> (u64, usize) {
    // Split into halves, quarters and eighths, which leaves a digit in each byte.
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = tens | (twos - 10 * tens) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    ((digits | ZEROS) >> (8 * zeros), 8 - zeros as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parsing_and_formatting_agree_with_the_standard_library() {
        let near_powers = (1..8).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        let spread = (0..10_000).flat_map(|n| [n, n * 10_001]);
        for (number, next) in spread.chain(near_powers).zip((0..=u8::MAX).cycle()) {
            let (expected, (digits, length)) = (number.to_string(), format_digits(number));
            assert_eq!(&digits.to_le_bytes()[..length], expected.as_bytes());
            assert_eq!(parse_leading_digits(expected.as_bytes()), (number, length));
            if !next.is_ascii_digit() {
                let followed = [expected.as_bytes(), &[next], b"1234567"].concat();
                assert_eq!(parse_leading_digits(&followed), (number, length));
                assert_eq!(parse_leading_digits(&followed[length..]), (0, 0));
            }
        }
        assert_eq!(parse_leading_digits(b"0123456789"), (1_234_567, 8));
    }
}
