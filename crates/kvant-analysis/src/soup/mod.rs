//! Soup searches: running many random patterns until they are stable, and counting their objects.

mod catagolue;
#[cfg(feature = "serde")]
mod decimal;
mod fast_path;
mod generator;
mod haul;
mod range_set;
mod replicator;
mod report;
mod search;
mod shard;
mod slow_path;
mod source_name;
mod symmetry;
mod worker;

pub use generator::Soups;
pub use report::{Find, LongLived, SoupReport};
pub use search::SoupSearch;
pub use shard::Shard;
pub use symmetry::SoupSymmetry;
