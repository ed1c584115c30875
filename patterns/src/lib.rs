//! Well-known Life patterns by name. Each is an RLE file that is built into the program.
//!
//! ```
//! let r = kvant_patterns::get("r-pentomino")?;
//! assert_eq!(r.population(), 5);
//! assert_eq!(kvant_patterns::get("R pentomino")?, r);
//!
//! let error = kvant_patterns::get("gilder").unwrap_err();
//! assert_eq!(error.suggestion(), Some("glider"));
//! # Ok::<(), kvant_patterns::UnknownPattern>(())
//! ```

mod catalogue;

use kvant_core::Pattern;
use std::fmt;

/// The pattern with this name, in any case and with any spacing or punctuation.
///
/// # Errors
/// If there is none. The error suggests the nearest name.
pub fn get(name: &str) -> Result<Pattern, UnknownPattern> {
    find(name).map(Entry::pattern)
}

/// The entry with this name. It matches and fails as [`get`] does.
pub fn find(name: &str) -> Result<&'static Entry, UnknownPattern> {
    let matches = |known| normalize_name(known).eq(normalize_name(name));
    let found = all().find(|entry| entry.names().any(matches));
    found.ok_or_else(|| UnknownPattern::new(name))
}

/// Every pattern: still lifes, oscillators, spaceships, growing patterns, then seeds of all sizes.
pub fn all() -> impl ExactSizeIterator<Item = &'static Entry> + Clone {
    catalogue::ENTRIES.iter()
}

/// The alphanumeric characters of `name` in lower case, by which names are compared.
fn normalize_name(name: &str) -> impl Iterator<Item = char> {
    let letters = name.chars().filter(|letter| letter.is_alphanumeric());
    letters.map(|letter| letter.to_ascii_lowercase())
}

/// A built-in pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    name: &'static str,
    aliases: &'static [&'static str],
    rle: &'static str,
}

impl Entry {
    /// The name to type, such as `gosper-gun`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// That name, then the others that [`get`] accepts.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// The name to show, such as `Gosper glider gun`.
    pub fn title(&self) -> &'static str {
        self.find_tagged_line("#N ")
    }

    /// What the pattern is or does, in one line.
    pub fn description(&self) -> &'static str {
        self.find_tagged_line("#C ")
    }

    /// The pattern, counted from (0, 0), with its title and description as its notes.
    pub fn pattern(&self) -> Pattern {
        kvant_io::parse(self.rle).expect("every built-in file is tested")
    }

    fn find_tagged_line(&self, tag: &str) -> &'static str {
        let mut lines = self.rle.lines();
        lines
            .find_map(|line| line.strip_prefix(tag))
            .unwrap_or_default()
    }
}

/// The error for a name that no built-in pattern has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownPattern {
    name: String,
    suggestion: Option<&'static str>,
}

impl UnknownPattern {
    /// A longer name is truncated in the message.
    const MAX_NAME_LENGTH: usize = 120;

    fn new(name: &str) -> Self {
        let name: String = name.chars().take(Self::MAX_NAME_LENGTH).collect();
        let typed: String = normalize_name(&name).collect();
        // Prefer an edit distance of up to a third of the length, then a substring of a longer name.
        let rank_candidate = |name: &'static str| {
            let known: String = normalize_name(name).collect();
            let edits = strsim::damerau_levenshtein(&typed, &known);
            let is_typo = 3 * edits <= typed.len().max(known.len());
            let is_substring = typed.len() >= 3 && known.contains(&typed);
            (is_typo || is_substring).then_some((!is_typo, edits, name))
        };
        let candidates = all().flat_map(Entry::names).filter_map(rank_candidate);
        let nearest =
            candidates.min_by_key(|&(is_only_substring, edits, _)| (is_only_substring, edits));
        let suggestion = nearest.map(|(.., name)| name);
        Self { name, suggestion }
    }

    /// The nearest name, if any is near.
    pub fn suggestion(&self) -> Option<&'static str> {
        self.suggestion
    }
}

impl fmt::Display for UnknownPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no built-in pattern is called {:?}", self.name)?;
        match self.suggestion {
            Some(name) => write!(f, "; did you mean {name:?}?"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for UnknownPattern {}
