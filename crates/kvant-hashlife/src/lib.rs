//! [`HashLife`], Gosper's algorithm, and [`StreamLife`], Goucher's extension of it.
//!
//! The universe is a quadtree in which equal nodes are stored once, and each node memoizes the future of
//! its center. A pattern that repeats in space or time is therefore computed once, and the cost of a step
//! depends on what is new in it and not on its length.
//!
//! Most of the time goes into finding nodes by their children, so each thread does that for a batch of
//! nodes of one level at once, with prefetching. All threads share one store.

mod bit_mask;
mod convert;
mod engine;
mod leaf;
mod platform;
mod query;
mod step;
mod step_scheduler;
mod store;
mod stream_life;
mod sync;
mod tree;

#[cfg(all(test, shuttle))]
mod models;

pub use engine::{HashLife, MemoizingEngine};
pub use stream_life::StreamLife;
