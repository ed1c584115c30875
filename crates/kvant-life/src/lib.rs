//! The engines that step every cell: [`Grid`] for bounded boards and [`Plane`] for unbounded ones,
//! both on one bit-sliced SIMD kernel, [`kvant_kernel`].

mod export;
mod grid;
mod plane;

pub use bitvec;
pub use grid::Grid;
pub use kvant_kernel::{Compilation, Options, SimdLevel, SimdLevelError};
pub use plane::{Block, Plane, PlaneWork};
