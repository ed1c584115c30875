//! Classifies patterns, and proves what they evolve into.
//!
//! - [`lifespan`] proves when a pattern stabilises, and takes a [`Census`] of what is left.
//! - [`identify`] recognises still lifes, oscillators, spaceships, guns and puffers.
//! - [`Analyzer::compute_statistics`] measures an oscillator's heat, volatility and range of rules.
//! - [`occurrences`] finds one pattern in another.
//! - [`Analyzer::search`] runs random [`Soups`] on all cores, and counts what they leave.
//! - [`two_glider_collisions`] lists what two gliders can make.
//!
//! An [`Analyzer`] runs the same analyses within other limits. Most programs depend on `kvant`, which re-exports this crate.

mod analyzer;
mod apgcode;
mod census;
mod collisions;
mod context;
mod error;
mod growth;
mod identify;
mod lifespan;
mod objects;
mod occurrences;
mod orientation;
mod recurrence;
mod simulation;
mod soup;
mod statistics;
mod window;

pub use analyzer::Analyzer;
pub use apgcode::Apgcode;
pub use census::Census;
pub use collisions::{Approach, Collision, two_glider_collisions};
pub use error::AnalysisError;
pub use identify::{Identity, Kind, Speed, identify};
pub use lifespan::{Cutoff, Fate, Growth, Outcome, lifespan};
pub use occurrences::{Occurrence, occurrences};
pub use soup::{Find, LongLived, Shard, SoupReport, SoupSearch, SoupSymmetry, Soups};
pub use statistics::{RuleRange, Statistics};
