//! The list of engines that a universe can hold.

use crate::suspended::Suspended;
use kvant_core::{Budget, Engine, EngineKind, Error, Pattern, Result};
use kvant_hashlife::{HashLife, MemoizingEngine, StreamLife};
use kvant_life::{Grid, Options, Plane};
use kvant_table::TableEngine;

/// Declares [`AnyEngine`] from lines of the form `EngineKind variant(type) = constructor`.
///
/// The constructor takes a pattern, options and a budget. The type implements `Engine`, `Clone` and
/// `Debug`, and has `memory_bytes()`.
macro_rules! declare_engines {
    ($($(#[$attribute:meta])* $kind:ident($engine:ty) = $constructor:expr,)*) => {
        #[derive(Clone, Debug)]
        pub(crate) enum AnyEngine {
            $($(#[$attribute])* $kind(Box<$engine>),)*
            Suspended(Box<Suspended>),
        }

        impl AnyEngine {
            pub(crate) fn build(
                pattern: &Pattern,
                kind: EngineKind,
                options: Options,
                budget: &Budget,
            ) -> Result<Self> {
                match kind {
                    $($(#[$attribute])* EngineKind::$kind => {
                        Ok(Self::$kind(Box::new($constructor(pattern, options, budget)?)))
                    })*
                    #[cfg(not(feature = "gpu"))]
                    EngineKind::Gpu => Err(kvant_core::GpuError::FeatureDisabled.into()),
                    engine => Err(Error::WrongEngine { engine, board: pattern.rule().topology() }),
                }
            }

            pub(crate) fn kind(&self) -> EngineKind {
                match self {
                    $($(#[$attribute])* Self::$kind(_) => EngineKind::$kind,)*
                    Self::Suspended(suspended) => suspended.kinds[0],
                }
            }

            pub(crate) fn memory_bytes(&self) -> u64 {
                match self {
                    $($(#[$attribute])* Self::$kind(engine) => engine.memory_bytes(),)*
                    Self::Suspended(suspended) => suspended.pattern.memory_bytes() as u64,
                }
            }

            #[inline]
            pub(crate) fn as_dyn(&self) -> &dyn Engine {
                match self {
                    $($(#[$attribute])* Self::$kind(engine) => &**engine,)*
                    Self::Suspended(suspended) => &**suspended,
                }
            }

            #[inline]
            pub(crate) fn as_dyn_mut(&mut self) -> &mut dyn Engine {
                match self {
                    $($(#[$attribute])* Self::$kind(engine) => &mut **engine,)*
                    Self::Suspended(suspended) => &mut **suspended,
                }
            }
        }
    };
}

declare_engines! {
    Range(kvant_range::RangeEngine) = kvant_range::RangeEngine::with_budget,
    Grid(Grid) = Grid::with_budget,
    #[cfg(feature = "gpu")]
    Gpu(kvant_gpu::GpuGrid) = kvant_gpu::GpuGrid::with_budget,
    Plane(Plane) = Plane::with_budget,
    Table(TableEngine) = TableEngine::with_budget,
    HashLife(HashLife) = HashLife::with_budget,
    StreamLife(StreamLife) = StreamLife::with_budget,
}

impl AnyEngine {
    /// Whether the engine has no active cells, so that it finishes any step at once.
    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        match self {
            Self::Plane(plane) => plane.awake_tile_count() == 0,
            Self::Table(engine) => engine.active_tile_count() == 0,
            Self::Range(engine) => engine.is_settled(),
            _ => false,
        }
    }

    /// The engine, if it is HashLife or StreamLife.
    pub(crate) fn as_memoizing_mut(&mut self) -> Option<&mut dyn MemoizingEngine> {
        match self {
            Self::HashLife(engine) => Some(&mut **engine),
            Self::StreamLife(engine) => Some(&mut **engine),
            _ => None,
        }
    }
}
