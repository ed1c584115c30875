//! Properties of a saved file that kvant reads back correctly but another program may not.

use crate::Format;
use crate::rule_file::find_custom_rule;
use kvant_core::rule::Family;
use kvant_core::{Coord, Count, Pattern};

/// Golly splits a longer plaintext line into two rows.
const GOLLY_MAX_ROW_LENGTH: u64 = 20_000;

/// Why another program would misread or reject a file. See
/// [`Writer::warnings`](crate::Writer::warnings).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// Plaintext rows have this many cells, which is more than Golly's line buffer holds.
    #[error(
        "Golly misreads plaintext rows of {GOLLY_MAX_ROW_LENGTH} cells or more, and these have {0}; \
         use RLE (.rle) for Golly"
    )]
    RowTooLongForGolly(Count),
    /// A coordinate or a size needs this many bits. Golly uses 32 outside macrocell files.
    #[error(
        "Golly misreads coordinates beyond 32 bits, and this pattern needs {0} bits; \
         use macrocell (.mc) for Golly"
    )]
    CoordinateTooLargeForGolly(u64),
    /// Golly loads a macrocell file only into an algorithm that cannot run this rule.
    #[error("Golly cannot open a macrocell file under the rule {0}; use RLE (.rle) for Golly")]
    MacrocellRuleUnsupportedByGolly(String),
    /// The file embeds the rule with this name in a form that only kvant reads.
    #[error(
        "the rule {0} is not built in: to open the file, Golly needs {0}.rule; \
         uncompressed RLE (.rle) includes the rule"
    )]
    RuleFileNeededByGolly(String),
    /// The file has only the name of its rule.
    #[error(
        "the rule {0} is not built in, and this format stores only its name: keep {0}.rule \
         with the file, or use RLE (.rle)"
    )]
    RuleNotEmbedded(String),
}

pub(crate) fn find_warnings(format: Format, is_gzipped: bool, pattern: &Pattern) -> Vec<Warning> {
    let rule = pattern.rule();
    let bounds = pattern.bounds().unwrap_or_default();
    let mut warnings = Vec::new();
    match format {
        Format::Plaintext if bounds.width >= GOLLY_MAX_ROW_LENGTH => {
            warnings.push(Warning::RowTooLongForGolly(bounds.width));
        }
        Format::Rle | Format::Life105 | Format::Life106 => {
            let mut coordinates = vec![bounds.right(), bounds.bottom(), bounds.x, bounds.y];
            if format == Format::Rle {
                coordinates.extend([bounds.width, bounds.height].map(Coord::from));
            }
            let overflows = |value: &Coord| i32::try_from(value.as_big()).is_err();
            let too_large = coordinates.into_iter().find(overflows);
            let bit_count = too_large.map(|value| value.as_big().bits() + 1);
            warnings.extend(bit_count.map(Warning::CoordinateTooLargeForGolly));
        }
        Format::Macrocell if rule.is_strobing() || matches!(rule.family(), Family::Range(_)) => {
            warnings.push(Warning::MacrocellRuleUnsupportedByGolly(rule.to_string()));
        }
        _ => {}
    }
    if let Some(name) = find_custom_rule(rule).map(|rule| rule.name().to_owned()) {
        match format {
            Format::Rle if !is_gzipped => {}
            Format::Rle | Format::Macrocell => warnings.push(Warning::RuleFileNeededByGolly(name)),
            _ => warnings.push(Warning::RuleNotEmbedded(name)),
        }
    }
    warnings
}
