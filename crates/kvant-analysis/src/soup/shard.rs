//! Dividing a search among machines.

use crate::AnalysisError;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// One of several equal parts of a search. It parses from and displays as `1/4` to `4/4`.
///
/// ```
/// # use kvant_analysis::Shard;
/// assert_eq!("2/4".parse::<Shard>()?.of(1000), 250..500);
/// # Ok::<(), kvant_analysis::AnalysisError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    part: u64,
    parts: u64,
}

impl Shard {
    /// Part number `part` of `parts`.
    ///
    /// # Errors
    /// Unless `part` is from 1 to `parts`.
    pub fn new(part: u64, parts: u64) -> Result<Self, AnalysisError> {
        let valid = (1..=parts).contains(&part);
        valid
            .then_some(Self { part, parts })
            .ok_or_else(|| AnalysisError::Shard(format!("{part}/{parts}")))
    }

    /// The numbers of this part's soups, among the first `count`.
    pub fn of(self, count: u64) -> Range<u64> {
        let end =
            |part: u64| (u128::from(count) * u128::from(part) / u128::from(self.parts)) as u64;
        end(self.part - 1)..end(self.part)
    }
}

/// The whole search, `1/1`.
impl Default for Shard {
    fn default() -> Self {
        Self { part: 1, parts: 1 }
    }
}

impl FromStr for Shard {
    type Err = AnalysisError;

    fn from_str(text: &str) -> Result<Self, AnalysisError> {
        let error = || AnalysisError::Shard(text.into());
        let (part, parts) = text.split_once('/').ok_or_else(error)?;
        let number = |text: &str| text.trim().parse().map_err(|_| error());
        Self::new(number(part)?, number(parts)?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.part, self.parts)
    }
}
