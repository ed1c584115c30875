//! kvant's errors as Python's built-in exceptions.

use kvant::Stop;
use kvant::analysis::AnalysisError;
use kvant::io::ErrorKind;
use kvant::render::RenderError;
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyTimeoutError, PyValueError};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A Python exception. The wrapper exists so that `?` can convert kvant's errors.
#[derive(Debug)]
pub(crate) struct Error(PyErr);

impl Error {
    pub(crate) fn invalid_value(message: impl ToString) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }

    fn from_engine_error(error: &kvant::Error, message: String) -> Self {
        use kvant::Error::{Allocation, Memory, OutOfRange, Stopped};
        Self(match error {
            Memory { .. }
            | Allocation { .. }
            | Stopped {
                reason: Stop::Memory(_) | Stop::NodeLimit(_),
                ..
            } => PyMemoryError::new_err(message),
            OutOfRange(_)
            | Stopped {
                reason: Stop::OutOfRange,
                ..
            } => PyOverflowError::new_err(message),
            Stopped {
                reason: Stop::Deadline,
                ..
            } => PyTimeoutError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<kvant::Error> for Error {
    fn from(error: kvant::Error) -> Self {
        Self::from_engine_error(&error, error.to_string())
    }
}

impl From<kvant::io::Error> for Error {
    fn from(error: kvant::io::Error) -> Self {
        let message = error.to_string();
        match error.kind() {
            // The kind selects the subclass of `OSError`, such as `FileNotFoundError`.
            ErrorKind::Io(cause) => Self(std::io::Error::new(cause.kind(), message).into()),
            ErrorKind::Pattern(cause) => Self::from_engine_error(cause, message),
            _ => Self::invalid_value(message),
        }
    }
}

impl From<AnalysisError> for Error {
    fn from(error: AnalysisError) -> Self {
        match error {
            AnalysisError::Engine(cause) => cause.into(),
            AnalysisError::SoupMemory { .. } => Self(PyMemoryError::new_err(error.to_string())),
            _ => Self::invalid_value(error),
        }
    }
}

impl From<RenderError> for Error {
    fn from(error: RenderError) -> Self {
        Self::invalid_value(error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::invalid_value(format!("the pickled state is invalid: {error}"))
    }
}
