//! Counts of objects by apgcode.

use crate::Apgcode;
use kvant_core::hash::HashMap;
use std::cmp::Reverse;
use std::fmt;

/// The count of each object, in descending order. Ties are ordered by name.
///
/// ```
/// # use kvant_analysis::lifespan;
/// let fate = lifespan(&kvant_io::parse("3o$obo$obo!")?)?;
/// assert_eq!(fate.census().to_string(), "6 block, 5 blinker, 2 pond");
/// assert_eq!(fate.census().count("pond"), 2);
/// assert_eq!(fate.census().count("xs4_33"), 6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Census {
    entries: Vec<(Apgcode, u64)>,
    status: CensusStatus,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
enum CensusStatus {
    #[default]
    Finest,
    NotProvedFinest,
    Unavailable,
}

impl Census {
    /// The census of a pattern that was not proved to consist of objects.
    pub(crate) const UNAVAILABLE: Self = Self {
        entries: Vec::new(),
        status: CensusStatus::Unavailable,
    };

    pub(crate) fn with_finest(self, is_finest: bool) -> Self {
        let status = match is_finest {
            true => CensusStatus::Finest,
            false => CensusStatus::NotProvedFinest,
        };
        Self { status, ..self }
    }

    /// Whether the objects were counted. They are not for an undecided or cyclic
    /// [`Fate`](crate::Fate), whose census has no entries and displays as `unavailable`.
    pub fn is_available(&self) -> bool {
        self.status != CensusStatus::Unavailable
    }

    /// Whether no split of the cells has more objects. This is false only if the census is
    /// unavailable, or the search reached its work limit on a large, densely packed group of objects.
    pub fn is_finest(&self) -> bool {
        self.status == CensusStatus::Finest
    }

    /// Each apgcode with its count.
    pub fn iter(&self) -> std::slice::Iter<'_, (Apgcode, u64)> {
        self.entries.iter()
    }

    /// The number of objects with this apgcode or common name.
    pub fn count(&self, object: &str) -> u64 {
        let matches = |it: &&(Apgcode, u64)| it.0 == object || it.0.name() == Some(object);
        self.iter().find(matches).map_or(0, |entry| entry.1)
    }

    /// The number of objects.
    pub fn total(&self) -> u64 {
        self.iter().map(|entry| entry.1).sum()
    }

    /// The number of distinct apgcodes.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no entries. The pattern has vanished only if the census also
    /// [is available](Self::is_available).
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

/// Sums the counts of each apgcode.
impl FromIterator<(Apgcode, u64)> for Census {
    fn from_iter<I: IntoIterator<Item = (Apgcode, u64)>>(counts: I) -> Self {
        let mut totals = HashMap::<Apgcode, u64>::default();
        for (apgcode, count) in counts {
            *totals.entry(apgcode).or_default() += count;
        }
        let mut entries: Vec<_> = totals.into_iter().filter(|entry| entry.1 > 0).collect();
        entries.sort_by_cached_key(|(apgcode, count)| {
            let name = apgcode.name();
            (Reverse(*count), name.is_none(), name, apgcode.clone())
        });
        Self {
            entries,
            status: CensusStatus::Finest,
        }
    }
}

impl<'a> IntoIterator for &'a Census {
    type Item = &'a (Apgcode, u64);
    type IntoIter = std::slice::Iter<'a, (Apgcode, u64)>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Census {
    /// Writes `8 block, 6 glider`, with the apgcode where there is no name, or `nothing`, or `unavailable`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_available() {
            return f.write_str("unavailable");
        }
        if self.is_empty() {
            return f.write_str("nothing");
        }
        for (index, (apgcode, count)) in self.iter().enumerate() {
            let separator = if index > 0 { ", " } else { "" };
            write!(f, "{separator}{count} {}", apgcode.label())?;
        }
        if !self.is_finest() {
            f.write_str(" (a finer split may exist)")?;
        }
        Ok(())
    }
}

/// A `Census` alone is serialised as its entries.
#[cfg(feature = "serde")]
mod entries_serde {
    use super::{Apgcode, Census, CensusStatus};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(rename = "Census")]
    struct Entries<T>(T);

    impl Serialize for Census {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Entries(&self.entries).serialize(serializer)
        }
    }

    impl<'de> Deserialize<'de> for Census {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let Entries::<Vec<(Apgcode, u64)>>(entries) = Entries::deserialize(deserializer)?;
            let status = CensusStatus::Finest;
            Ok(Self { entries, status })
        }
    }
}

/// The serde form of a `Census` within a `Fate`, which includes its status.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Census")]
pub(crate) struct CensusWithStatus {
    entries: Vec<(Apgcode, u64)>,
    status: CensusStatus,
}
