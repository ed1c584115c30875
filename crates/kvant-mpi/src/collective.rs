//! Small values that all ranks exchange, as JSON.

use crate::MpiError;
use crate::error::Failure;
use kvant_core::Budget;
use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::traits::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("messages have only string keys")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    serde_json::from_slice(bytes).expect("all ranks must run the same version of kvant")
}

/// The `value` of every rank, in order of rank.
pub(crate) fn gather_all<T: Serialize + DeserializeOwned>(
    communicator: &impl Communicator,
    value: &T,
) -> Vec<T> {
    let bytes = encode(value);
    let mut lengths = vec![0; communicator.size() as usize];
    communicator.all_gather_into(&(bytes.len() as i32), &mut lengths[..]);
    let advance =
        |offset: &mut i32, length: &i32| Some(std::mem::replace(offset, *offset + length));
    let offsets: Vec<i32> = lengths.iter().scan(0, advance).collect();
    let mut buffer = vec![0u8; lengths.iter().sum::<i32>() as usize];
    communicator.all_gather_varcount_into(
        &bytes[..],
        &mut PartitionMut::new(&mut buffer[..], &lengths[..], &offsets[..]),
    );
    let decode_part =
        |(&offset, &length): (&i32, &i32)| decode(&buffer[offset as usize..][..length as usize]);
    offsets.iter().zip(&lengths).map(decode_part).collect()
}

/// Succeeds if every rank's `result` is `Ok`, and otherwise gives all ranks the failure of the lowest.
pub(crate) fn share_failure<T>(
    communicator: &impl Communicator,
    result: Result<T, Failure>,
) -> Result<T, MpiError> {
    let mut has_failed = 0u8;
    communicator.all_reduce_into(
        &u8::from(result.is_err()),
        &mut has_failed,
        SystemOperation::max(),
    );
    match result {
        Ok(value) if has_failed == 0 => Ok(value),
        result => {
            let mut failures = gather_all(communicator, &result.err())
                .into_iter()
                .flatten();
            Err(failures.next().expect("some rank has failed").into())
        }
    }
}

/// Turns the result of each rank's own work, such as reading a file, into one that all ranks agree on, so
/// that none waits for a rank that has failed.
///
/// # Errors
/// [`MpiError::Rank`] for the lowest rank whose `result` is an error.
pub fn share_result<T>(
    communicator: &impl Communicator,
    result: Result<T, impl Display>,
) -> Result<T, MpiError> {
    share_failure(
        communicator,
        result.map_err(|error| Failure::new(communicator.rank(), error)),
    )
}

/// Checks every rank's own `budget`, so that all ranks reach the same decision.
///
/// # Errors
/// [`MpiError::Stopped`] if any has stopped.
pub fn check_budget(communicator: &impl Communicator, budget: &Budget) -> Result<(), MpiError> {
    share_failure(
        communicator,
        budget
            .check()
            .map_err(|stop| Failure::from_stop(communicator.rank(), stop)),
    )
}
