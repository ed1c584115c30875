//! The settings that every engine takes.

use crate::SimdLevel;
use kvant_core::MemoryCap;

/// How an engine may use the machine. Threads come from the caller's rayon pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    memory_cap: MemoryCap,
    simd: SimdLevel,
    compilation: Compilation,
}

/// When an engine compiles its rule to machine code. The cells are the same in every case.
///
/// Compiling needs the `jit` feature, an x86-64 CPU with AVX2, and a system that allows executable memory.
/// Without them the portable circuits run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compilation {
    /// Once the work done with the rule, in this process, repays it.
    #[default]
    Adaptive,
    /// When the engine is made. That takes about a millisecond.
    Eager,
    /// Never, so that the process maps no executable memory.
    Disabled,
}

impl Options {
    /// The default [`MemoryCap`] and the best instruction set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Limits the engine's memory.
    #[must_use]
    pub fn with_memory_cap(self, memory_cap: MemoryCap) -> Self {
        Self { memory_cap, ..self }
    }

    /// Chooses the instruction set. All give the same cells.
    #[must_use]
    pub fn with_simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    /// Chooses when the rule is compiled to machine code.
    #[must_use]
    pub fn with_compilation(self, compilation: Compilation) -> Self {
        Self {
            compilation,
            ..self
        }
    }

    /// When the rule is compiled to machine code.
    pub fn compilation(self) -> Compilation {
        self.compilation
    }

    /// The limit on the engine's memory.
    pub fn memory_cap(self) -> MemoryCap {
        self.memory_cap
    }

    /// The instruction set.
    pub fn simd(self) -> SimdLevel {
        self.simd
    }
}
