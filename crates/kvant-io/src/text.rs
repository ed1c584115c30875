//! Scanning helpers for byte strings.

use crate::limits::MAX_DIGITS;
use kvant_core::{BigInt, BigUint, Coord, Count, Rule};

/// Splits `text` before the first byte that fails `predicate`.
#[inline]
pub(crate) fn split_while(text: &[u8], predicate: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| predicate(byte)).count())
}

/// The first characters of `text`, for an error message.
pub(crate) fn format_excerpt(text: &[u8]) -> String {
    let start = &text[..text.len().min(96)];
    String::from_utf8_lossy(start).chars().take(24).collect()
}

pub(crate) fn strip_prefix_ignore_case<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start
        .eq_ignore_ascii_case(prefix.as_bytes())
        .then_some(rest)
}

/// An integer type that can be read from a file.
pub(crate) trait Decimal: Sized {
    /// Parses an optional sign and decimal digits.
    fn from_digits(digits: &str) -> Option<Self>;
}

macro_rules! impl_decimal {
    ($($target:ty: $parsed:ty),*) => {$(
        impl Decimal for $target {
            fn from_digits(digits: &str) -> Option<Self> {
                digits.parse::<$parsed>().ok().map(Self::from)
            }
        }
    )*};
}

impl_decimal!(u8: u8, u64: u64, i64: i64, Count: BigUint, Coord: BigInt);

/// Parses a decimal integer of at most [`MAX_DIGITS`] digits. Commas may separate thousands.
pub(crate) fn parse_number<T: Decimal>(text: &[u8]) -> Option<T> {
    let text = str::from_utf8(text).ok()?.trim();
    let digits = text.trim_prefix(['+', '-']);
    let is_valid = digits.len() <= MAX_DIGITS
        && digits.starts_with(|first: char| first.is_ascii_digit())
        && (digits.bytes()).all(|byte| matches!(byte, b'0'..=b'9' | b','))
        && digits.split(',').skip(1).all(|group| group.len() == 3);
    match digits.contains(',') {
        _ if !is_valid => None,
        true => T::from_digits(&text.replace(',', "")),
        false => T::from_digits(text),
    }
}

/// Parses two integers that are separated by a comma or whitespace.
pub(crate) fn parse_pair<T: Decimal>(text: &[u8]) -> Option<(T, T)> {
    let is_separator = |byte: &u8| *byte == b',' || byte.is_ascii_whitespace();
    let (first, rest) = split_while(text.trim_ascii(), |byte| !is_separator(byte));
    let (_, second) = split_while(rest, is_separator);
    parse_number(first).zip(parse_number(second))
}

/// The lines of `text` without surrounding whitespace.
pub(crate) fn split_trimmed_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii)
}

/// Whether `text` is the notation or the name of a built-in rule.
pub(crate) fn is_rule(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| text.parse::<Rule>().is_ok())
}
