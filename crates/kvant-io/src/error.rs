//! Errors, with their file and position.

use crate::{Format, Limit, RuleFileError, UnknownRule};
use kvant_core::{Count, Rule, RuleError, Stop};
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A result whose error is [`Error`] unless another is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a pattern could not be read or written. It displays the file, the position and the cause.
///
/// ```
/// let error = kvant_io::parse("x = 3, y = 3\nb2o$2?o$bo!").unwrap_err();
/// assert!(error.to_string().starts_with("line 2, column 6: unexpected character '?'"));
/// ```
#[derive(Debug)]
pub struct Error(Box<ErrorDetails>);

#[derive(Debug)]
struct ErrorDetails {
    kind: ErrorKind,
    path: Option<PathBuf>,
    position: Option<Position>,
}

/// A position in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Position {
    /// The line, counted from 1.
    pub line: u64,
    /// The byte within the line, counted from 1.
    pub column: u64,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not open, read or write.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The input contains only whitespace.
    #[error("empty input: there is no pattern in it")]
    Empty,
    /// The input contains only comment lines.
    #[error(
        "no cells: every line is a comment, so the file is truncated, its lines were joined, \
         or it uses '#' for live cells (use 'O')"
    )]
    OnlyComments,
    /// The text ends before the pattern does.
    #[error("the file is truncated: {0}")]
    Truncated(#[from] Truncation),
    /// The [`Budget`](kvant_core::Budget) was cancelled, or its deadline passed.
    #[error("stopped: {0}")]
    Stopped(#[from] Stop),
    /// The content, which starts with this, is in no format that kvant knows.
    #[error(
        "not a recognised pattern format: {0:?} does not start RLE, macrocell, plaintext, \
         Life 1.05, Life 1.06, MCell or an apgcode"
    )]
    Unrecognised(String),
    /// The content is in this format, which kvant knows and does not read.
    #[error("the {0} format is not supported")]
    Unsupported(&'static str),
    /// A gzip stream ends early.
    #[error("the gzip stream is truncated")]
    GzipTruncated,
    /// A gzip stream does not decode, or fails its checksum.
    #[error("the gzip stream is corrupt")]
    GzipCorrupt,
    /// The text is malformed.
    #[error(transparent)]
    Syntax(#[from] Syntax),
    /// The text could mean two things.
    #[error("ambiguous: {0}")]
    Ambiguous(#[from] Ambiguity),
    /// The file's rule is invalid or not supported.
    #[error(transparent)]
    Rule(#[from] RuleError),
    /// The rule's name is not built in, and no rule file has it.
    #[error(transparent)]
    UnknownRule(#[from] UnknownRule),
    /// A rule file was given where a pattern is expected.
    #[error("this is a rule file, not a pattern")]
    RuleAsPattern,
    /// A rule file is malformed.
    #[error(transparent)]
    RuleFile(#[from] RuleFileError),
    /// A zip archive does not yield one pattern.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    /// A LifeHistory or LifeSuper pattern that is to be reduced to two states has a cell in state 6,
    /// which kills its neighbours.
    #[error(
        "state 6 has no two-state equivalent, so the pattern must keep its History or Super rule"
    )]
    BoundaryState,
    /// The cells do not suit the rule or its board, are out of range, or exceed the memory cap.
    #[error(transparent)]
    Pattern(#[from] kvant_core::Error),
    /// The file or the pattern exceeds one of the [`Limits`](crate::Limits).
    #[error(transparent)]
    Limit(#[from] Limit),
    /// The chosen format cannot hold the pattern.
    #[error("{format} cannot hold {what}; use {} (.{})", .instead, .instead.extension())]
    CannotHold {
        /// The chosen format.
        format: Format,
        /// What it cannot hold.
        what: Unfit,
        /// A format that can.
        instead: Format,
    },
    /// A file to be written has an extension that names no format.
    #[error(
        "the name gives no format: end it in .rle, .mc, .cells, .lif or .apg, and .gz to compress"
    )]
    Extension,
}

/// Why a zip archive does not yield one pattern.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ArchiveError {
    /// The archive is damaged, encrypted or compressed with a method other than deflate.
    #[error("cannot read the zip archive: {0}")]
    Unreadable(String),
    /// No entry has the extension of a pattern file.
    #[error("the zip archive has no pattern file (.rle, .mc, .cells, .lif, .mcl or .apg)")]
    NoPattern,
    /// More than one entry has the extension of a pattern file.
    #[error(
        "the zip archive has {count} pattern files, starting with {first_names:?}; extract one"
    )]
    SeveralPatterns {
        /// The number of pattern files.
        count: usize,
        /// The names of the first few.
        first_names: Vec<PathBuf>,
    },
}

/// The evidence that a file is incomplete.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Truncation {
    /// RLE has no `!`, and its runs do not fill the size in its header.
    #[error(
        "there is no final '!', and the runs cover {found_width}x{found_height} of the header's \
         {width}x{height} cells"
    )]
    RleSize {
        /// The header's x.
        width: u64,
        /// The header's y.
        height: u64,
        /// The length of the longest row.
        found_width: u64,
        /// The number of rows.
        found_height: u64,
    },
    /// RLE has a header but no `!`, and ends within a line or after a wrapped line.
    #[error("there is no final '!', and the last line or row is incomplete")]
    RleLastLine,
    /// A macrocell file ends within its header.
    #[error("it has no nodes, and its last line is incomplete")]
    MacrocellHeader,
    /// The last node of a macrocell file, which is its root, does not contain this node.
    #[error("node {0} is not reachable from the last node")]
    UnreachableNode(u64),
    /// A macrocell file announces an `#END` line, and no such line has this number of nodes.
    #[error("it has {0} nodes and does not end with '#END {0} nodes', as its first line requires")]
    MacrocellEnd(u64),
}

/// A syntax error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Syntax {
    /// A character has no meaning at its position.
    #[error("unexpected character {found:?}: expected {expected}")]
    Character {
        /// The character.
        found: char,
        /// The characters that are valid there.
        expected: &'static str,
    },
    /// A required token is missing.
    #[error("expected {0}")]
    Expected(&'static str),
    /// A size in an RLE header is not a number.
    #[error("the header value for {0} is not a number")]
    HeaderValue(char),
    /// An RLE header has a key that may be a misspelt `rule`.
    #[error("the header key {0:?} is not x, y or rule")]
    HeaderKey(String),
    /// A run reaches beyond the range of coordinates.
    #[error("run count too large: the run would pass 2^62")]
    CountTooLarge,
    /// The text ends between a count and its symbol.
    #[error("the data is truncated: it ends just after a run count")]
    EndsAfterCount,
    /// A pair of letters encodes a state above 255.
    #[error("state {0} is above the highest, 255")]
    StateTooHigh(u64),
    /// A state in lifelib's numbering corresponds to no state of the rule.
    #[error("{number} is not lifelib's number for a state of a rule with {state_count} states")]
    LifelibState {
        /// The number in the file.
        number: u64,
        /// The rule's number of states.
        state_count: u16,
    },
    /// In Life 1.05, `#N` follows an `#R` line with this other rule.
    #[error("'#N' selects Life, but an earlier '#R' line selects {0:?}; remove one of them")]
    ConflictingRules(String),
    /// The layers of a multi-state apgcode encode a state that the rule lacks.
    #[error(
        "the layers of this apgcode do not encode states of a rule with {state_count} states; \
         specify its rule"
    )]
    ApgcodeLayers {
        /// The rule's number of states.
        state_count: u16,
    },
    /// A macrocell node refers to one that is not defined before it.
    #[error("node {0} is not defined")]
    UndefinedNode(u64),
    /// A macrocell node has a child of the wrong size.
    #[error("node {node} has level {level}, and a child of this node needs level {needed}")]
    ChildLevel {
        /// The child.
        node: u64,
        /// Its level.
        level: u32,
        /// One less than its parent's level.
        needed: u32,
    },
    /// A macrocell leaf is too wide.
    #[error("a leaf row is longer than 8 cells")]
    LeafTooWide,
    /// A macrocell leaf is too tall.
    #[error("a leaf has more than 8 rows")]
    LeafTooTall,
    /// An apgcode with this prefix only names an object.
    #[error("a {0} code does not encode cells: only xs, xp and xq codes do")]
    NoCells(String),
    /// A still life's apgcode states one population and encodes another.
    #[error("the apgcode states {stated} cells and encodes {found}")]
    Population {
        /// The number in the prefix.
        stated: u64,
        /// The number in the body.
        found: Count,
    },
}

/// Why a text could mean two things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Ambiguity {
    /// A plaintext or Life 1.05 block has whitespace within a row, or rows that are indented differently.
    #[error("this whitespace could be dead cells or layout; write each dead cell as '.'")]
    Blanks,
    /// A run has the count 0.
    #[error("a run count of 0 could mean no cells or, as in Golly, one")]
    ZeroCount,
    /// An RLE file gives its only rule after `#R`.
    #[error("in RLE '#R' gives a position, but this looks like a rule; put it in the header")]
    RuleAsPosition,
    /// An RLE header ends with words that have no `$` or `!`, but could be runs.
    #[error(
        "this could be runs or a remark; start a new line for runs, or put '#C' before a remark"
    )]
    AfterHeader,
    /// A rule comes after cells that were read under another.
    #[error("this rule comes after cells; put it before them")]
    LateRule,
    /// The last node of a macrocell file is smaller than an earlier one.
    #[error("the last node is the root, but an earlier one is larger; the file may be truncated")]
    SmallRoot,
    /// A line of `#` and `.` is a comment, and no other row has a live cell.
    #[error("this line is a comment, but '#' may be meant as a live cell; use 'O' or '*'")]
    HashRow,
    /// A dblife offset line follows rows.
    #[error("this dblife offset follows rows, and programs disagree on whether it moves the rest")]
    LateOffset,
    /// An `#I` line is a comment in Life 1.05 and includes another pattern in Xlife.
    #[error(
        "'#I' includes another pattern in Xlife, which is not supported; use '#D' for a comment"
    )]
    XlifeInclude,
}

/// What a format cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unfit {
    /// The format implies Life on the plane.
    #[error("the rule {0}")]
    Rule(Rule),
    /// The format has two states.
    #[error("cells in state {0}")]
    State(u8),
    /// The format has no generation, and the background of this B0 rule alternates.
    #[error("an odd generation, which matters under this B0 rule")]
    OddGeneration,
    /// The cells are too far from each other, or from the origin.
    #[error("cells that are 2^62 or more apart or from the origin")]
    Distance,
    /// The format lists the cells, and the list would exceed the [`Limits`](crate::Limits).
    #[error("{population} cells across {width}x{height} within the limits")]
    Size {
        /// The number of cells.
        population: Count,
        /// The width of their bounds.
        width: Count,
        /// The height of their bounds.
        height: Count,
    },
    /// An apgcode states a period, and none was found in this many generations.
    #[error("a pattern that does not repeat (none of the next {0} generations has its shape)")]
    Aperiodic(u64),
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The cause, by value.
    pub fn into_kind(self) -> ErrorKind {
        self.0.kind
    }

    /// The file, if one was named.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The position in the text, if the cause has one.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// Whether the file may be right, but has a format or a rule that kvant does not support.
    pub fn is_unsupported(&self) -> bool {
        match self.kind() {
            ErrorKind::Rule(error) => error.is_unsupported(),
            kind => matches!(
                kind,
                ErrorKind::Unsupported(_)
                    | ErrorKind::UnknownRule(_)
                    | ErrorKind::BoundaryState
                    | ErrorKind::Archive(
                        ArchiveError::NoPattern | ArchiveError::SeveralPatterns { .. }
                    )
            ),
        }
    }

    /// Sets the path, unless the error is in another file, such as a rule file.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.path.get_or_insert_with(|| path.into());
        self
    }
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// An error at this position, unless `cause` has its own position or file.
    #[cold]
    pub(crate) fn error(self, cause: impl Into<Error>) -> Error {
        let mut error = cause.into();
        if error.0.path.is_none() && !matches!(error.kind(), ErrorKind::Stopped(_)) {
            error.0.position.get_or_insert(self);
        }
        error
    }
}

impl Syntax {
    /// The error for the character that `text` starts with.
    #[cold]
    pub(crate) fn character(text: &[u8], expected: &'static str) -> Self {
        let start = String::from_utf8_lossy(&text[..text.len().min(4)]);
        match start.chars().next() {
            Some(found) => Self::Character { found, expected },
            None => Self::Expected(expected),
        }
    }
}

impl<T: Into<ErrorKind>> From<T> for Error {
    #[cold]
    fn from(kind: T) -> Self {
        Self(Box::new(ErrorDetails {
            kind: kind.into(),
            path: None,
            position: None,
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            let name = kvant_core::pattern::Text::from(path.as_os_str().as_encoded_bytes());
            write!(f, "{name}: ")?;
        }
        if let Some(position) = self.position() {
            write!(f, "{position}: ")?;
        }
        self.kind().fmt(f)
    }
}

/// The source is the error of the system or of `kvant-core` that caused this one, if any. Its text
/// is also the end of this error's message.
impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self.kind() {
            ErrorKind::Io(source) => Some(source),
            ErrorKind::Rule(source) => Some(source),
            ErrorKind::Pattern(source) => Some(source),
            ErrorKind::Stopped(source) => Some(source),
            _ => None,
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}
