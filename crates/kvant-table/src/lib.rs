//! [`TableEngine`], which runs multi-state rules on every board.
//!
//! Cells are stored in sparse 64x64 tiles, each with 62x62 cells of its own inside a one-cell halo that
//! copies its neighbours'. A generation steps every active tile independently, then copies the changed
//! border cells into the adjacent halos, which activates those tiles. A tile has one of two formats:
//!
//! - WireWorld and History use three bit planes, stepped by a [`PlaneCircuit`].
//! - Every other rule uses one byte per cell. Only the cells next to a change are evaluated, by a
//!   [`CellEvaluator`].
//!
//! HashLife's leaves use the same two transition functions.

mod bit_tile;
mod byte_tile;
mod circuit;
mod engine;
mod evaluator;
mod tile_format;
mod tile_map;

pub use circuit::{CIRCUIT_PLANE_COUNT, CircuitPlanes, PlaneCircuit};
pub use engine::TableEngine;
pub use evaluator::CellEvaluator;
