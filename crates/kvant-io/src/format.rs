//! The formats, their names, and what each omits.

use kvant_core::{Notes, Pattern};
use std::fmt;
use std::str::FromStr;

/// A pattern file format. It parses from its name or its extension.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Format {
    /// Runs of cells, with Golly's extensions for position, generation and states.
    #[default]
    Rle,
    /// Golly's shared quadtree, which holds any pattern.
    Macrocell,
    /// Rows of `.` and `O`.
    Plaintext,
    /// Blocks of `.` and `*`, each at a position.
    Life105,
    /// The coordinates of each cell.
    Life106,
    /// Catagolue's name for a periodic object.
    Apgcode,
    /// The runs of Mirek's Cellebration, which kvant reads and does not write.
    MCell,
}

/// Something about a pattern that does not change how it runs, and that some formats leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Detail {
    /// Where the cells are on the plane.
    Position,
    /// The generation.
    Generation,
    /// The name, author and comments.
    Notes,
}

/// The error for a text that names no [`Format`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected rle, macrocell, plaintext, life105, life106 or apgcode")]
#[non_exhaustive]
pub struct UnknownFormat;

impl Format {
    /// Every format that can be written.
    pub const ALL: [Self; 6] = [
        Self::Rle,
        Self::Macrocell,
        Self::Plaintext,
        Self::Life105,
        Self::Life106,
        Self::Apgcode,
    ];

    /// The usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Rle => "rle",
            Self::Macrocell => "mc",
            Self::Plaintext => "cells",
            Self::Life105 | Self::Life106 => "lif",
            Self::Apgcode => "apg",
            Self::MCell => "mcl",
        }
    }

    /// What this pattern has and the format would leave out.
    ///
    /// Anything that would change how the pattern runs is not left out, but
    /// [rejected](crate::Writer::check).
    pub fn omissions(self, pattern: &Pattern) -> Vec<Detail> {
        use Format::{Apgcode, Macrocell, Plaintext, Rle};
        let has_position = || {
            pattern
                .bounds()
                .is_some_and(|bounds| bounds.x != 0 || bounds.y != 0)
        };
        let has_generation = *pattern.generation() != 0;
        let has_notes = *pattern.notes() != Notes::default();
        [
            (matches!(self, Plaintext | Apgcode) && has_position()).then_some(Detail::Position),
            (!matches!(self, Rle | Macrocell) && has_generation).then_some(Detail::Generation),
            (self == Apgcode && has_notes).then_some(Detail::Notes),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(text: &str) -> Result<Self, UnknownFormat> {
        let name = text.to_ascii_lowercase().replace([' ', '.', '-', '_'], "");
        Ok(match name.as_str() {
            "rle" => Self::Rle,
            "macrocell" | "mc" => Self::Macrocell,
            "plaintext" | "cells" | "txt" => Self::Plaintext,
            "life105" | "lif" | "life" => Self::Life105,
            "life106" => Self::Life106,
            "apgcode" | "apg" => Self::Apgcode,
            _ => return Err(UnknownFormat),
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Rle => "RLE",
            Self::Macrocell => "macrocell",
            Self::Plaintext => "plaintext",
            Self::Life105 => "Life 1.05",
            Self::Life106 => "Life 1.06",
            Self::Apgcode => "apgcode",
            Self::MCell => "MCell",
        })
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Position => "position",
            Self::Generation => "generation",
            Self::Notes => "comments",
        })
    }
}
