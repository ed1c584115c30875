//! Arbitrary-precision counts and coordinates.

mod parse;

pub use parse::NumberError;

use num_bigint::{BigInt, BigUint};
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

/// An exact generation, population or length.
///
/// It converts from and compares with `u64`, and parses `1103`, `1_000_000`, `1,000,000`, `2^64`,
/// `1e100` and `30*10^100`. [`Count::new`] takes every unsigned integer type, and `try_from` every
/// signed one.
///
/// ```
/// # use kvant_core::Count;
/// let count: Count = "2^64".parse()?;
/// assert!(count > u64::MAX);
/// assert_eq!(count.to_u64(), None);
/// assert_eq!(Count::from(1103), 1103);
/// # Ok::<(), kvant_core::NumberError>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(BigUint);

/// An exact coordinate. It converts from and compares with `i64`.
///
/// [`Coord::new`] takes every integer type.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coord(BigInt);

/// Implements the items that `Count` and `Coord` share. `From` is implemented for `$small` only: with a
/// second primitive an unsuffixed literal would default to `i32`, and `step(1 << 40)` would not compile.
macro_rules! exact_number {
    ($name:ident, $big:ident, $small:ident, $to_small:ident) => {
        impl $name {
            /// Zero.
            pub const ZERO: Self = Self($big::ZERO);

            #[doc = concat!("Converts from any integer type that `", stringify!($big), "` converts from.")]
            pub fn new(value: impl Into<$big>) -> Self {
                Self(value.into())
            }

            #[doc = concat!("The value as `", stringify!($small), "`, if it fits.")]
            #[inline]
            pub fn $to_small(&self) -> Option<$small> {
                $small::try_from(&self.0).ok()
            }

            /// The value as a big integer, for further arithmetic.
            pub fn as_big(&self) -> &$big {
                &self.0
            }
        }

        impl From<$small> for $name {
            #[inline]
            fn from(value: $small) -> Self {
                Self(value.into())
            }
        }

        impl From<$big> for $name {
            fn from(value: $big) -> Self {
                Self(value)
            }
        }

        impl From<&$name> for $name {
            fn from(value: &$name) -> Self {
                value.clone()
            }
        }

        impl From<$name> for $big {
            fn from(value: $name) -> Self {
                value.0
            }
        }

        impl PartialEq<$small> for $name {
            fn eq(&self, other: &$small) -> bool {
                self.$to_small() == Some(*other)
            }
        }

        impl PartialOrd<$small> for $name {
            fn partial_cmp(&self, other: &$small) -> Option<Ordering> {
                Some(self.0.cmp(&$big::from(*other)))
            }
        }

        impl<T: Into<$name>> AddAssign<T> for $name {
            #[inline]
            fn add_assign(&mut self, other: T) {
                self.0 += other.into().0;
            }
        }

        exact_number!(@operator $name, Add, add);
        exact_number!(@operator $name, Mul, mul);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
    (@operator $name:ident, $operator:ident, $method:ident) => {
        impl<T: Into<$name>> $operator<T> for $name {
            type Output = $name;
            fn $method(self, other: T) -> $name {
                $name(self.0.$method(other.into().0))
            }
        }

        impl<T: Into<$name>> $operator<T> for &$name {
            type Output = $name;
            fn $method(self, other: T) -> $name {
                self.clone().$method(other)
            }
        }
    };
}

exact_number!(Count, BigUint, u64, to_u64);
exact_number!(Coord, BigInt, i64, to_i64);
exact_number!(@operator Coord, Sub, sub);

macro_rules! count_from_signed {
    ($($signed:ty),*) => {$(
        impl TryFrom<$signed> for Count {
            type Error = NumberError;

            fn try_from(value: $signed) -> Result<Self, NumberError> {
                let count = BigUint::try_from(value).map(Self);
                count.map_err(|_| NumberError::Negative(value as i128))
            }
        }
    )*};
}

count_from_signed!(i8, i16, i32, i64, i128, isize);

impl Count {
    /// 2 to the power of `exponent`.
    pub fn power_of_two(exponent: u32) -> Self {
        Self(BigUint::from(1u8) << exponent)
    }

    /// The difference, or `None` if `other` is the larger.
    pub fn checked_sub(&self, other: impl Into<Self>) -> Option<Self> {
        let other = other.into();
        (*self >= other).then(|| Self(&self.0 - other.0))
    }

    /// Whether the lowest bit is set.
    pub fn is_odd(&self) -> bool {
        self.0.bit(0)
    }

    /// The value as a float, for display. Beyond the range of `f64` it is infinite.
    pub fn to_f64(&self) -> f64 {
        let digits = self.0.iter_u32_digits().rev();
        digits.fold(0.0, |sum, digit| sum * 4_294_967_296.0 + f64::from(digit))
    }
}

impl std::iter::Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        Self(counts.map(|count| count.0).sum())
    }
}

impl Coord {
    /// The absolute difference from `other`.
    pub fn distance(&self, other: &Self) -> Count {
        Count((&self.0 - &other.0).into_parts().1)
    }

    /// The value modulo 2^64, in two's complement.
    pub(crate) fn to_wrapping_i64(&self) -> i64 {
        let low = self.0.iter_u64_digits().next().unwrap_or(0) as i64;
        if *self < 0 { low.wrapping_neg() } else { low }
    }
}

/// Fails with [`Error::OutOfRange`](crate::Error::OutOfRange), where [`Coord::to_i64`] gives `None`.
impl TryFrom<Coord> for i64 {
    type Error = crate::Error;

    fn try_from(at: Coord) -> crate::Result<Self> {
        at.to_i64().ok_or(crate::Error::OutOfRange(at))
    }
}

impl From<Count> for Coord {
    fn from(count: Count) -> Self {
        Self(count.0.into())
    }
}

impl From<&Count> for Coord {
    fn from(count: &Count) -> Self {
        count.clone().into()
    }
}

impl Neg for Coord {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}
