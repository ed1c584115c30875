//! Exit statuses, and the report of a command's error.

use crate::output::{escape_controls, print_warning};
use crate::shutdown;
use kvant::Stop;
use std::fmt::Display;
use std::process::ExitCode;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExitStatus {
    Success,
    /// An error, or a negative answer such as a false `--expect`.
    Failure,
    /// The arguments are inconsistent. clap uses the same status.
    UsageError,
    /// The result is partial.
    Interrupted(Stop),
}

impl ExitStatus {
    /// The status of a run. An interrupted run still has a result, so its cause is only a warning.
    pub(crate) fn from_run_result(result: kvant::Result<()>) -> kvant::Result<Self> {
        match result {
            Err(error @ kvant::Error::Stopped { reason, .. }) => {
                print_warning(error);
                Ok(Self::Interrupted(reason))
            }
            result => result.map(|()| Self::Success),
        }
    }

    pub(crate) fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::UsageError => 2,
            // These two match `timeout` and the shells.
            Self::Interrupted(Stop::Deadline) => 124,
            Self::Interrupted(Stop::Cancelled) => 128 + shutdown::received_signal().unwrap_or(0),
            Self::Failure | Self::Interrupted(_) => 1,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

/// An error that ends the program with [`ExitStatus::UsageError`].
pub(crate) fn usage_error(message: impl Display) -> anyhow::Error {
    UsageError(message.to_string()).into()
}

/// Prints the error, if any, and returns the exit code. After a signal it re-raises that instead.
pub(crate) fn report_result(result: anyhow::Result<ExitStatus>) -> ExitCode {
    let status = result.unwrap_or_else(|error| {
        let message = escape_controls(format_error_chain(&error));
        print_warning(format_args!("error: {message}"));
        match find_stop(&error) {
            Some(stop) => ExitStatus::Interrupted(stop),
            None if error.is::<UsageError>() => ExitStatus::UsageError,
            None => ExitStatus::Failure,
        }
    });
    shutdown::reraise_signal();
    status.code().into()
}

/// The stop that caused `error`, if one did.
pub(crate) fn find_stop(error: &anyhow::Error) -> Option<Stop> {
    error.chain().find_map(|cause| match cause.downcast_ref() {
        Some(kvant::Error::Stopped { reason, .. }) => Some(*reason),
        _ => cause.downcast_ref().copied(),
    })
}

/// The error and its causes, without those that an outer message already quotes.
pub(crate) fn format_error_chain(error: &anyhow::Error) -> String {
    let mut text = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
