//! [`Universe`], which selects an engine for a pattern and switches engines as it runs.
//!
//! To add an engine, list it in `any_engine.rs`. `Universe::pinned` then accepts it. To have it
//! selected automatically, return it from `Policy::select` in `policy.rs`.

mod activity;
mod advance;
mod any_engine;
mod board_selector;
mod bounded;
mod cost_model;
mod cycle_skip;
mod direct_stepping;
mod engine_slot;
#[cfg(feature = "gpu")]
mod gpu_selector;
mod outlook;
mod padded_grid;
mod policy;
mod selector;
mod stream_selector;
mod structure;
mod suspended;
mod unbounded;
mod universe;

pub use advance::Advance;
pub use direct_stepping::DirectStepping;
pub use universe::Universe;
