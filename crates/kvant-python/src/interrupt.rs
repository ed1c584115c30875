//! Long calls that release the GIL and stop on Ctrl-C.
//!
//! Python runs signal handlers only on the main thread, when it is asked to. So the calling thread must
//! keep asking, and cancel the work when a handler raises an exception.

use crate::error::Result;
use kvant::{Budget, Cancel};
use pyo3::prelude::*;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// The time between checks for signals.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs `work` on a new thread while this one polls. Starting it costs some tens of microseconds.
pub(crate) fn run_on_worker<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(Budget) -> T + Send,
) -> Result<T> {
    let cancel = Cancel::new();
    let budget = Budget::new().with_cancel(&cancel);
    py.detach(|| {
        thread::scope(|scope| {
            // The channel disconnects when the worker ends.
            let (sender, receiver) = mpsc::channel::<()>();
            let run = move || {
                let _sender = sender;
                work(budget)
            };
            let worker = thread::Builder::new()
                .spawn_scoped(scope, run)
                .map_err(PyErr::from)?;
            while receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| cancel.cancel())?;
            }
            Ok(worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}

/// Runs `work` on this thread unless it `is_long`.
pub(crate) fn run_by_size<T: Send>(
    py: Python<'_>,
    is_long: bool,
    work: impl FnOnce(Budget) -> T + Send,
) -> Result<T> {
    if is_long {
        run_on_worker(py, work)
    } else {
        Ok(py.detach(|| work(Budget::new())))
    }
}

/// Runs `work` on this thread, and polls from its progress callback. It suits work that is often short,
/// cannot be resumed, and reports progress frequently.
pub(crate) fn run_with_progress<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(Budget) -> T + Send,
) -> Result<T> {
    let cancel = Cancel::new();
    // The time of the last poll, and the exception that a handler raised.
    let state = Arc::new(Mutex::new((Instant::now(), None)));
    let shared_state = Arc::clone(&state);
    let budget = Budget::new().with_cancel(&cancel).with_progress(move |_| {
        let (last_poll, exception) =
            &mut *shared_state.lock().unwrap_or_else(PoisonError::into_inner);
        if last_poll.elapsed() >= POLL_INTERVAL && exception.is_none() {
            *exception = Python::attach(|py| py.check_signals())
                .err()
                .inspect(|_| cancel.cancel());
            *last_poll = Instant::now();
        }
    });
    let result = py.detach(|| work(budget));
    let exception = state
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .1
        .take();
    exception.map_or(Ok(result), |exception| Err(exception.into()))
}
