//! The types that the kvant crates share: [`Rule`], [`Topology`], [`Pattern`], exact numbers,
//! [`Budget`] and the [`Engine`] trait. Most programs depend on `kvant`, which re-exports it.
//!
//! x runs right and y runs down, as in Golly.

mod budget;
mod change_tracker;
pub mod cycle;
#[doc(hidden)]
pub mod dense;
mod engine;
mod engine_ext;
mod error;
mod geometry;
pub mod hash;
mod memory;
mod number;
pub mod pattern;
pub mod quadtree;
pub mod random;
mod reference;
#[doc(hidden)]
pub mod rle;
pub mod rule;
#[cfg(feature = "serde")]
mod serde_text;
#[cfg(feature = "proptest")]
pub mod strategies;
pub mod tile;
pub mod topology;

pub use budget::{Budget, Cancel};
pub use change_tracker::ChangeTracker;
pub use engine::{Engine, EngineKind};
pub use engine_ext::{EngineExt, PasteMode};
pub use error::{Error, GpuError, Result, Stop};
pub use geometry::{Bounds, COORD_LIMIT, Rect, Symmetry, check_coordinates};
pub use memory::MemoryCap;
pub use num_bigint::{BigInt, BigUint};
pub use number::{Coord, Count, NumberError};
pub use pattern::{Notes, Pattern, PatternBuilder};
pub use reference::Reference;
pub use rule::{Rule, RuleError};
pub use topology::{Topology, TopologyError};
