//! The next-state logic that kvant's engines share. Only engines need this crate.
//!
//! A rule goes from a table to a [`circuit`] of gates, and from there to machine code or to a shader. A
//! [`Kernel`] has the only two loops that depend on the rule. Gathering, scheduling and hashing in the
//! engines are therefore compiled once for each instruction set, through [`SimdVisitor`].

pub mod advance;
pub mod circuit;
mod decay;
#[cfg(all(feature = "jit", target_arch = "x86_64"))]
mod jit;
mod kernel;
mod lanes;
mod options;
mod portable;
mod simd_level;
mod synthesis;
pub mod threads;

pub use decay::Decay;
/// The SIMD library whose vectors the kernel takes.
pub use fearless_simd as simd;
pub use kernel::{Kernel, KernelCode};
pub use lanes::Lanes;
pub use options::{Compilation, Options};
pub use portable::{Bits, select};
pub use simd_level::{SimdLevel, SimdLevelError, SimdVisitor};
pub use synthesis::{Effort, GateSet};
