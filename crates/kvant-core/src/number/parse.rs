//! Parsing of counts and coordinates.

use super::{Coord, Count};
use num_bigint::BigUint;
use std::str::FromStr;

/// The maximum number of decimal digits, so that `9^999999999` is rejected without being computed.
const MAX_DIGITS: u64 = 100_000;
const MAX_BITS: u64 = MAX_DIGITS * 10 / 3;

/// Why a text or an integer is not a [`Count`] or a [`Coord`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NumberError {
    /// It is not written in any of the accepted ways.
    #[error("expected a whole number such as 1103, 1_000_000, 1,000,000, 2^64 or 1e100")]
    Malformed,
    /// It is past the limit of about 100,000 digits.
    #[error("the number is past the limit of {MAX_DIGITS} digits")]
    TooLarge,
    /// A count is negative.
    #[error("the count is {0}: it must be at least 0")]
    Negative(i128),
}

impl FromStr for Count {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        let mut product = BigUint::from(1u8);
        for text in text.split('*') {
            product *= parse_factor(text.trim())?;
            if product.bits() > MAX_BITS {
                return Err(NumberError::TooLarge);
            }
        }
        Ok(Self(product))
    }
}

impl FromStr for Coord {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        let text = text.trim();
        let unsigned = text.trim_prefix(['-', '+']);
        let size = Self::from(unsigned.parse::<Count>()?);
        Ok(if text.starts_with('-') { -size } else { size })
    }
}

fn parse_factor(text: &str) -> Result<BigUint, NumberError> {
    if let Some((base, exponent)) = text.split_once('^') {
        return checked_power(parse_decimal(base)?, parse_decimal(exponent)?);
    }
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else {
        return parse_decimal(text);
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = Count(parse_decimal(exponent.trim_prefix('+'))?);
    let zeros = exponent.checked_sub(fraction.len() as u64);
    let zeros = zeros.ok_or(NumberError::Malformed)?;
    if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NumberError::Malformed);
    }
    Ok(parse_decimal(&format!("{whole}{fraction}"))? * checked_power(10u8.into(), zeros.0)?)
}

fn checked_power(base: BigUint, exponent: BigUint) -> Result<BigUint, NumberError> {
    let exponent = u32::try_from(exponent).map_err(|_| NumberError::TooLarge)?;
    if base.bits().saturating_sub(1) * u64::from(exponent) > MAX_BITS {
        return Err(NumberError::TooLarge);
    }
    Ok(base.pow(exponent))
}

fn parse_decimal(text: &str) -> Result<BigUint, NumberError> {
    // `1,5` is one and a half in much of the world, so commas count only between thousands.
    let has_valid_groups = text.split(',').skip(1).all(|group| group.len() == 3);
    let digits: Vec<u8> = text.bytes().filter(|byte| !b"_,".contains(byte)).collect();
    let starts_with_digit = text.starts_with(|first: char| first.is_ascii_digit());
    if !has_valid_groups || !starts_with_digit || !digits.iter().all(u8::is_ascii_digit) {
        return Err(NumberError::Malformed);
    }
    if digits.len() as u64 > MAX_DIGITS {
        return Err(NumberError::TooLarge);
    }
    BigUint::parse_bytes(&digits, 10).ok_or(NumberError::Malformed)
}
