//! Fast, exact cellular automata: Life and its relatives on a SIMD kernel and on HashLife, with
//! pattern files, analysis and pictures.
//!
#![cfg_attr(feature = "default", doc = "```")]
#![cfg_attr(not(feature = "default"), doc = "```ignore")]
//! use kvant::prelude::*;
//!
//! let r = kvant::patterns::get("r-pentomino")?;
//! let fate = kvant::lifespan(&r)?;
//! assert_eq!(fate.generation(), 1103);
//! println!("{}", fate.census()); // 8 block, 6 glider, 4 beehive, ...
//!
//! // A universe needs no size and no choice of algorithm.
//! let mut life = Universe::new(&kvant::io::parse("bo$2bo$3o!")?)?;
//! life.step(1_000_000)?;
//! life.set(10, -3, true)?;
//! life.paste(&r.translated(-20, 0))?;
//! assert_eq!(life.population(), 11);
//!
//! let viewport = Viewport::fit(life.bounds(), 640, 480);
//! let mut pixels = vec![0u32; 640 * 480];
//! life.render(&viewport, &mut pixels)?;
//!
//! let mut board = Grid::torus(1000, 1000)?;
//! board.randomize(0.5, 42)?;
//! board.step(100)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Pattern`] is a value: cells at a position, with a [`Rule`]. An [`Engine`] runs one. x runs right
//! and y runs down, and generations and populations are exact [`Count`]s of any size.
//!
//! # Features
//!
//! [`Grid`], for bounded boards, and [`Plane`] are always there. All of these but the last three rows are on
//! by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `rayon` | Threads, from the caller's pool |
//! | `jit` | Compiling each rule to AVX2 or AVX-512 code, on x86-64 |
//! | `universe` | `HashLife`, `StreamLife`, `RangeEngine`, `TableEngine`, and `Universe`, which selects an engine |
//! | `io`, `patterns` | Pattern files; the built-in patterns by name |
//! | `analysis` | `lifespan`, `identify`, soup searches and more |
//! | `puzzles` | The Towers of Hanoi and Rubik's Clock |
//! | `verify` | The classic results, and the means to recompute them |
//! | `render`, `png` | Drawing into pixel buffers; PNG files |
//! | `gif`, `plot`, `serde` | Animations; population plots; serde for values |
//! | `gpu` | `GpuGrid`, for large tori and walled planes; `Universe` then uses a GPU where that is faster |
//! | `mpi` | `mpi`, for soup searches and boards across the ranks of an MPI job. It needs an MPI library and libclang |

#[cfg(feature = "verify")]
pub mod verify;

pub use kvant_core::quadtree::{NodeId, Quadtree};
pub use kvant_core::tile::Tile;
pub use kvant_core::{
    BigInt, BigUint, Bounds, Budget, COORD_LIMIT, Cancel, ChangeTracker, Coord, Count, Engine,
    EngineExt, EngineKind, Error, GpuError, MemoryCap, Notes, NumberError, PasteMode, Pattern,
    PatternBuilder, Rect, Result, Rule, RuleError, Stop, Symmetry, Topology, TopologyError,
    pattern, rule, topology,
};
pub use kvant_kernel::Compilation;
pub use kvant_life::{Block, Grid, Options, Plane, SimdLevel, SimdLevelError, bitvec};

#[cfg(feature = "analysis")]
#[doc(inline)]
pub use kvant_analysis::{self as analysis, Analyzer, Census, Fate, Identity, identify, lifespan};
#[cfg(feature = "gpu")]
pub use kvant_gpu::{GpuDevice, GpuGrid};
#[cfg(feature = "io")]
#[doc(inline)]
pub use kvant_io as io;
#[cfg(feature = "mpi")]
pub use kvant_mpi as mpi;
#[cfg(feature = "patterns")]
#[doc(inline)]
pub use kvant_patterns as patterns;
#[cfg(feature = "render")]
#[doc(inline)]
pub use kvant_render as render;
#[cfg(feature = "puzzles")]
#[doc(inline)]
pub use {kvant_clock as clock, kvant_hanoi as hanoi, kvant_puzzle as puzzle};
#[cfg(feature = "universe")]
pub use {
    kvant_hashlife::{HashLife, StreamLife},
    kvant_range::RangeEngine,
    kvant_table::TableEngine,
    kvant_universe::{Advance, Universe},
};

/// The traits and types that most programs need: `use kvant::prelude::*`.
pub mod prelude {
    #[cfg(feature = "render")]
    pub use crate::render::{Palette, Render, Viewport, Zoom};
    #[cfg(feature = "universe")]
    pub use crate::{Advance, Universe};
    pub use crate::{
        Bounds, Budget, Cancel, Count, Engine, EngineExt, Grid, PasteMode, Pattern, Plane, Rect,
        Rule, Symmetry, Topology,
    };
}

/// Runs the manual's code as doctests.
#[cfg(all(doctest, feature = "default"))]
mod manual {
    #[doc = include_str!("../../../README.md")]
    struct Readme;
    #[doc = include_str!("../../../docs/getting-started.md")]
    struct GettingStarted;
    #[doc = include_str!("../../../docs/rules.md")]
    struct Rules;
    #[doc = include_str!("../../../docs/engines.md")]
    struct Engines;
    #[doc = include_str!("../../../docs/analysis.md")]
    struct Analysis;
    #[doc = include_str!("../../../docs/soups.md")]
    struct Soups;
    #[cfg(feature = "mpi")]
    #[doc = include_str!("../../../docs/mpi.md")]
    struct Mpi;
    #[cfg(feature = "gpu")]
    #[doc = include_str!("../../../docs/gpu.md")]
    struct Gpu;
}
