//! The canonical names of objects.

mod canonicalizer;
#[cfg(feature = "serde")]
mod migrate;
mod names;

pub(crate) use canonicalizer::Canonicalizer;
#[cfg(feature = "serde")]
pub(crate) use migrate::migrate_apgcode;

use crate::AnalysisError;
use kvant_core::{Pattern, Rule};
use std::fmt;
use std::sync::Arc;

/// The code by which Catagolue knows an object, such as `xs4_33` for the block.
///
/// It is the same for every position and phase of the object, and for every rotation and reflection
/// under which the rule is invariant: up to 8, or up to 12 under a hexagonal rule.
///
/// An object above [`MAX_POPULATION`](Self::MAX_POPULATION) or [`MAX_SIDE`](Self::MAX_SIDE) in every
/// phase has one of Catagolue's codes for oversized objects, such as `ov_p30`, which encode no cells.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "String"))]
pub struct Apgcode(Arc<str>);

/// Accepts a saved code. It validates the syntax, and not that the code is canonical.
impl TryFrom<String> for Apgcode {
    type Error = AnalysisError;

    fn try_from(code: String) -> Result<Self, AnalysisError> {
        let is_alphanumeric = code
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match is_alphanumeric && kvant_io::apgcode::is_code(&code) {
            true => Ok(Self(code.into())),
            false => Err(AnalysisError::Apgcode(code.chars().take(80).collect())),
        }
    }
}

impl Apgcode {
    /// The maximum population of a phase that is encoded.
    pub const MAX_POPULATION: u64 = 1 << 16;

    /// The maximum width and height of a phase that is encoded.
    pub const MAX_SIDE: u64 = 1 << 13;

    /// Whether the code names a class of objects that are too large to encode.
    pub(crate) fn is_oversized(&self) -> bool {
        self.0.starts_with("ov_")
    }

    /// The code as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The common name, such as `block`, if the object has one.
    pub fn name(&self) -> Option<&'static str> {
        names::get_name(&self.0)
    }

    /// The common name or, failing that, the code.
    pub fn label(&self) -> &str {
        self.name().unwrap_or(&self.0)
    }

    /// The object's cells, in the phase and orientation that the code encodes, under Life.
    ///
    /// # Errors
    /// If the code encodes no cells, is malformed, or is a multi-state code, which needs
    /// [`to_pattern_with_rule`](Self::to_pattern_with_rule).
    pub fn to_pattern(&self) -> kvant_io::Result<Pattern> {
        kvant_io::apgcode::decode(&self.0)
    }

    /// The object's cells under `rule`, which determines the states of a multi-state code.
    ///
    /// # Errors
    /// If the code encodes no cells, is malformed, or has a state that `rule` lacks.
    pub fn to_pattern_with_rule(&self, rule: &Rule) -> kvant_io::Result<Pattern> {
        kvant_io::apgcode::decode_with_rule(&self.0, rule)
    }
}

impl fmt::Display for Apgcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Debug for Apgcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl AsRef<str> for Apgcode {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<str> for Apgcode {
    fn eq(&self, other: &str) -> bool {
        *self.0 == *other
    }
}

impl PartialEq<&str> for Apgcode {
    fn eq(&self, other: &&str) -> bool {
        *self.0 == **other
    }
}
