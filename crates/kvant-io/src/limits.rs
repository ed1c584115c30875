//! Resource limits for reading and writing.

use kvant_core::MemoryCap;

/// The maximum number of decimal digits of a generation or a position in a file.
pub(crate) const MAX_DIGITS: usize = 120_000;

/// [`Limits::gzip_ratio`] applies once a stream has expanded to more than this.
pub(crate) const UNCHECKED_EXPANSION_BYTES: u64 = 32 << 20;

/// The limits on reading and writing. The defaults are well above any real file.
///
/// ```
/// use kvant_io::{Limits, Reader};
///
/// let limits = Limits { live_run: 100, ..Limits::default() };
/// assert!(Reader::new().with_limits(limits).parse("101o!").is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Limits {
    /// The length of a file after decompression: 8 GiB.
    pub file_bytes: u64,
    /// The length of all the comments together, and of any line but those of RLE data: 16 MiB.
    pub text_bytes: u64,
    /// The memory for the cells, as 64x64 tiles of 512 bytes for each bit plane: the default
    /// [`MemoryCap`]. Only macrocell, which shares equal tiles, is written with more than that.
    pub memory: MemoryCap,
    /// The length of one run of live cells in RLE: 2^24. A longer one is written in pieces.
    pub live_run: u64,
    /// The level of a macrocell node, whose side is 2 to that power: 400,000, or about 10^120000.
    pub level: u32,
    /// The expansion ratio of a compressed stream beyond its first 32 MiB, or 1 GiB of plaintext:
    /// 200. A stream that would compress further is written with padding.
    pub gzip_ratio: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 8 << 30,
            text_bytes: 16 << 20,
            memory: MemoryCap::default(),
            live_run: 1 << 24,
            level: 400_000,
            gzip_ratio: 200,
        }
    }
}

/// Which of the [`Limits`] a file exceeds, with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::file_bytes`].
    #[error("the file is past the limit of {0} bytes (file_bytes)")]
    FileBytes(u64),
    /// [`Limits::text_bytes`], in one line.
    #[error("the line is past the limit of {0} bytes (text_bytes)")]
    LineBytes(u64),
    /// [`Limits::text_bytes`], in the comments.
    #[error("the comments are past the limit of {0} bytes (text_bytes)")]
    CommentBytes(u64),
    /// [`Limits::live_run`].
    #[error("run count too large: the limit is {0} live cells in one run (live_run)")]
    LiveRun(u64),
    /// [`Limits::level`].
    #[error("the tree is too deep: the limit is level {0}")]
    Level(u32),
    /// Macrocell nodes are numbered in 32 bits, which no setting changes.
    #[error("the tree is past the limit of 2^32 nodes")]
    Nodes,
    /// The decimal digits of a generation or a position, which no setting changes.
    #[error("the generation or the position is past the limit of {0} digits")]
    Digits(usize),
    /// The size of a rule file, which no setting changes.
    #[error("the rule file is past the limit of {0} bytes")]
    RuleBytes(u64),
    /// The transitions of a rule table after its bound variables, rotations and reflections are
    /// expanded, which no setting changes.
    #[error("the table expands past the limit of {0} transitions; use fewer bound variables")]
    TableTransitions(u64),
    /// The steps that compiling a rule table takes, which no setting changes.
    #[error("the table is too complex: compiling it is past the limit of {0} steps")]
    TableWork(u64),
    /// [`Limits::gzip_ratio`], for an entry of a zip archive.
    #[error(
        "the zip entry expands past the limit of {0} times (gzip_ratio); \
         extract it first if it is genuine"
    )]
    ZipRatio(u64),
    /// [`Limits::gzip_ratio`].
    #[error(
        "the gzip stream expands past the limit of {0} times (gzip_ratio); \
         decompress it first if it is genuine"
    )]
    GzipRatio(u64),
}
