//! Proves that a set of cells is a union of periodic objects that never interact, and names them.
//!
//! Engines do the long runs. Here a pattern is a sorted list of [`ListCell`]s, because it is divided
//! into many small clusters at arbitrary distances.
//!
//! - An [`Orbit`](orbit::Orbit) is every phase of a shape that recurs in isolation. [`OrbitCache`]
//!   memoises orbits by shape, so a repeated shape costs one look-up.
//! - A [`PlacedOrbit`] is an orbit with a position and a phase. It computes its cells at any time.
//! - [`separate()`] partitions a pattern into placed orbits, of which no two with equal velocity
//!   ever come within the interaction radius.
//! - [`interaction`] computes when orbits with different velocities do, and steps them together at
//!   only those times to test whether they interact.
//! - [`split`] partitions an orbit into the maximum number of objects, for the census.

mod bvh;
mod cell;
mod clusters;
mod engine_stepper;
mod geometry;
mod independence;
mod interaction;
mod orbit;
mod orbit_cache;
mod placed_orbit;
mod search_limits;
mod separate;
mod split;
mod stepper;
mod trace;
mod union_find;

pub(crate) use cell::{Cell, ListCell, StateCell, dispatch_cell_type, get_state};
pub(crate) use clusters::find_clusters_within;
pub(crate) use geometry::{BoundingBox, INTERACTION_RADIUS};
pub(crate) use interaction::{MAX_TIME, find_encounters, find_first_interaction};
pub(crate) use orbit::Velocity;
pub(crate) use orbit_cache::OrbitCache;
pub(crate) use placed_orbit::PlacedOrbit;
pub(crate) use search_limits::SearchLimits;
pub(crate) use separate::{ProofFailure, merge_interacting, separate};
pub(crate) use trace::TraceFailure;
