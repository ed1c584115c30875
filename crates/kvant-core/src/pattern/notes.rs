//! The metadata in a pattern's file.

use std::fmt::{self, Write};

/// A pattern's name, author and comments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Notes {
    /// The name.
    pub name: Option<Text>,
    /// Who found the pattern, and when.
    pub author: Option<Text>,
    /// The comments, in order.
    pub comments: Vec<Text>,
}

/// Text from a file, kept as bytes so that saving leaves it unchanged whatever its encoding.
///
/// It displays as UTF-8, with U+FFFD for each invalid sequence and for each control character but
/// the tab. So it is safe to print on a terminal.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Text(Vec<u8>);

impl Text {
    /// The text as it was given.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl<T: Into<Vec<u8>>> From<T> for Text {
    fn from(bytes: T) -> Self {
        Self(bytes.into())
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        self.0 == other.as_bytes()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(&self.0)
            .chars()
            .try_for_each(|character| {
                let is_printable = character == '\t' || !character.is_control();
                f.write_char(if is_printable {
                    character
                } else {
                    char::REPLACEMENT_CHARACTER
                })
            })
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}
