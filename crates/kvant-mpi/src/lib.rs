//! Soup searches and bounded boards across the ranks of an MPI job.
//!
//! - [`search_soups`] hands out ranges of soups to the ranks as they finish.
//! - [`DistributedGrid`] splits a torus or a walled plane into bands of rows.
//!
//! Both take the caller's communicator, and send their messages on a duplicate of it. Every function is
//! *collective* unless it says otherwise: all ranks must call it, in the same order, from the thread that
//! initialized MPI. A failure on one rank is then the same [`MpiError`] on all of them.

#![cfg(feature = "mpi")]

mod collective;
mod error;
mod grid;
mod soups;

pub use collective::{check_budget, share_result};
pub use error::MpiError;
pub use grid::DistributedGrid;
/// The MPI bindings whose communicators this crate takes.
pub use mpi as rsmpi;
pub use soups::search_soups;
