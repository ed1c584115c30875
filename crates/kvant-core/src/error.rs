//! The errors of patterns and engines.

use crate::memory::{format_bytes, format_memory_error};
use crate::{
    Bounds, Coord, Count, EngineKind, MemoryCap, Rule, RuleError, Topology, TopologyError,
};

/// A result whose error is [`Error`] unless another is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call on a pattern or an engine failed.
///
/// The engine stays valid. After [`Error::Stopped`] it is at the generation in the error;
/// after any other error it is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A run was interrupted before its target generation. It can be resumed.
    #[error("stopped at generation {generation}: {reason}")]
    Stopped {
        /// The engine's current generation.
        generation: Count,
        /// What ended the run.
        reason: Stop,
    },
    /// The cells need more memory than is allowed.
    #[error("{}", format_memory_error(.needed_bytes, *.is_sufficient, *.cap))]
    Memory {
        /// A lower bound on the required memory.
        needed_bytes: Count,
        /// Whether a cap of `needed_bytes` is known to be enough for the call to succeed.
        is_sufficient: bool,
        /// The cap in force.
        cap: MemoryCap,
    },
    /// An allocation within the cap failed.
    #[error("the system could not allocate {} of memory", format_bytes(&(*.bytes).into()))]
    Allocation {
        /// The requested size.
        bytes: u64,
    },
    /// A coordinate is beyond [`COORD_LIMIT`](crate::COORD_LIMIT).
    #[error("the coordinate {0} is out of range: it must be less than 2^62 from the origin")]
    OutOfRange(Coord),
    /// A cell is not on the bounded board.
    #[error("the cell ({x}, {y}) is not on the {}", .board.describe())]
    OffBoard {
        /// The cell's column.
        x: i64,
        /// The cell's row.
        y: i64,
        /// The board.
        board: Topology,
    },
    /// A pattern has cells outside its bounded board.
    #[error(
        "the {}x{} pattern at ({}, {}) does not fit the {}",
        .pattern.width, .pattern.height, .pattern.x, .pattern.y, .board.describe()
    )]
    DoesNotFit {
        /// The pattern's bounds.
        pattern: Box<Bounds>,
        /// The board.
        board: Topology,
    },
    /// A cell has a state that the rule lacks.
    #[error("state {state} does not exist in a rule with {states} states: it must be from 0 to {}", .states.saturating_sub(1))]
    State {
        /// The cell's state.
        state: u8,
        /// How many states the rule has.
        states: u16,
    },
    /// The engine does not run this kind of board.
    #[error("the {engine} engine cannot run the {}", .board.describe())]
    WrongEngine {
        /// The requested engine.
        engine: EngineKind,
        /// The rule's board.
        board: Topology,
    },
    /// The engine does not run this [family](crate::rule::Family) of rules.
    #[error("the {engine} engine cannot run the rule {rule:.120}")]
    UnsupportedRule {
        /// The requested engine.
        engine: EngineKind,
        /// The rule.
        rule: Box<Rule>,
    },
    /// A row of cells is not as long as the board is wide.
    #[error("the row has {length} cells, and the board is {width} wide")]
    RowLength {
        /// The row's length.
        length: usize,
        /// The board's width.
        width: u64,
    },
    /// A dense buffer's length does not match its rectangle.
    #[error("the buffer has {length} elements, and the {}x{} area needs {expected}", .area.width, .area.height)]
    BufferLength {
        /// The buffer's length.
        length: usize,
        /// The length that the rectangle needs.
        expected: Count,
        /// The rectangle.
        area: crate::Rect,
    },
    /// More bit planes were requested than 256 states take.
    #[error("the plane count is {0}: it must be at most {max}", max = crate::tile::MAX_PLANES)]
    PlaneCount(usize),
    /// A density is not between 0 and 1.
    #[error("the density {0} is not between 0 and 1")]
    Density(f64),
    /// A rule is invalid or not supported.
    #[error(transparent)]
    Rule(#[from] RuleError),
    /// A board is invalid.
    #[error(transparent)]
    Topology(#[from] TopologyError),
    /// The GPU engine has no device, or its device failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

/// Why the GPU engine could not do its work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The `gpu` feature is off.
    #[error("this program was built without the `gpu` feature")]
    FeatureDisabled,
    /// No suitable device was found.
    #[error("no GPU with a Vulkan, Metal or DX12 driver was found")]
    NoAdapter,
    /// A buffer could not be allocated.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The device was reset or removed. The text is the driver's reason.
    #[error("the GPU was lost: {0}")]
    DeviceLost(String),
    /// The driver rejected a call, with this message.
    #[error("the GPU driver reported an error: {0}")]
    Driver(String),
    /// A shader computed other cells than the CPU did.
    #[error(
        "the GPU {device:?} failed its self-check under {rule}: its cells differ from the CPU's"
    )]
    SelfCheck {
        /// The adapter's name.
        device: String,
        /// The rule of the shader.
        rule: String,
    },
    /// The board's rows are too long for the device's buffers.
    #[error("the board's width is {width}: on this GPU it must be at most {max_width}")]
    BoardTooWide {
        /// The board's width.
        width: u64,
        /// The limit under this rule.
        max_width: u64,
    },
}

/// The reason for an interruption.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Stop {
    /// The budget's [`Cancel`](crate::Cancel) was cancelled.
    #[error("cancelled")]
    Cancelled,
    /// The budget's timeout elapsed or its deadline passed.
    #[error("the time limit passed")]
    Deadline,
    /// The next generation does not fit in memory.
    #[error(
        "the pattern exceeded the memory cap of {0}; the amount that would be enough is unknown"
    )]
    Memory(MemoryCap),
    /// The pattern is about to pass [`COORD_LIMIT`](crate::COORD_LIMIT).
    #[error("the pattern reached the engine's coordinate limit, 2^62 from the origin")]
    OutOfRange,
    /// The next generation needs more distinct nodes, or leaves, than HashLife's ids can address. The
    /// value is the number of ids. A larger memory cap does not help.
    #[error("the pattern needs more quadtree nodes than the engine's limit of {0} ids allows")]
    NodeLimit(u64),
}

impl Stop {
    /// The error for a run that was interrupted at `generation`.
    pub fn at(self, generation: impl Into<Count>) -> Error {
        Error::Stopped {
            generation: generation.into(),
            reason: self,
        }
    }
}

impl From<std::convert::Infallible> for Error {
    fn from(never: std::convert::Infallible) -> Self {
        match never {}
    }
}
