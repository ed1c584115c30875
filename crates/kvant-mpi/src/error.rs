//! The error that all ranks agree on.

use kvant_core::Stop;
use serde::{Deserialize, Serialize};
use std::fmt::Display;

/// Why a collective call failed. Every rank receives the same value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MpiError {
    /// The budget of some rank stopped. The work that was finished is kept.
    #[error("{0}")]
    Stopped(Stop),
    /// A rank failed. If several did, this is one of them.
    #[error("rank {rank}: {message}")]
    Rank {
        /// The rank in the caller's communicator.
        rank: i32,
        /// The text of its error.
        message: String,
    },
}

/// An [`MpiError`] as it is sent between ranks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Failure {
    Cancelled,
    Deadline,
    Rank { rank: i32, message: String },
}

impl Failure {
    pub(crate) fn new(rank: i32, error: impl Display) -> Self {
        let message = error.to_string();
        Self::Rank { rank, message }
    }

    pub(crate) fn from_stop(rank: i32, stop: Stop) -> Self {
        match stop {
            Stop::Cancelled => Self::Cancelled,
            Stop::Deadline => Self::Deadline,
            _ => Self::new(rank, stop),
        }
    }
}

impl From<Failure> for MpiError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Cancelled => Self::Stopped(Stop::Cancelled),
            Failure::Deadline => Self::Stopped(Stop::Deadline),
            Failure::Rank { rank, message } => Self::Rank { rank, message },
        }
    }
}
