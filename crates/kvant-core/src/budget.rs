//! Cancellation, timeouts and progress reports.

use crate::{Count, Stop};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A cancellation token that stops runs from another thread or a signal handler. Clones share its flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every run whose [`Budget`] holds this token.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A token that is cancelled by setting `flag`, as signal handlers do.
impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}

type ProgressCallback = Arc<dyn Fn(&Count) + Send + Sync>;

/// A cancellation token, a timeout, a deadline and a progress callback. The default has none of them.
///
/// After an interruption the engine is consistent at the generation in
/// [`Error::Stopped`](crate::Error::Stopped), and can be resumed.
///
/// A timeout applies to each call that receives the budget, so the budget can be reused. To share one
/// timeout between several calls, pass them the result of [`start`](Self::start).
///
/// ```
/// # use kvant_core::{Budget, Cancel};
/// # use std::time::Duration;
/// let cancel = Cancel::new();
/// let budget = Budget::new()
///     .with_cancel(&cancel)
///     .with_timeout(Duration::from_secs(60))
///     .with_progress(|generation| eprintln!("at {generation}"));
/// cancel.cancel();
/// assert!(budget.check().is_err());
/// ```
#[derive(Clone, Default)]
pub struct Budget {
    cancel: Option<Cancel>,
    deadline: Option<Instant>,
    timeout: Option<Timeout>,
    progress: Option<ProgressCallback>,
}

#[derive(Clone, Copy, Debug)]
struct Timeout {
    duration: Duration,
    /// The origin from which `Budget::check` measures `duration` if the budget was never started.
    created_at: Instant,
}

impl Budget {
    /// A budget without limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops when `cancel` is cancelled.
    #[must_use]
    pub fn with_cancel(self, cancel: &Cancel) -> Self {
        Self {
            cancel: Some(cancel.clone()),
            ..self
        }
    }

    /// Stops at `deadline`, whenever the call began.
    #[must_use]
    pub fn with_deadline(self, deadline: Instant) -> Self {
        Self {
            deadline: Some(deadline),
            ..self
        }
    }

    /// Stops each call when `timeout` has elapsed since that call began.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self {
            timeout: Some(Timeout {
                duration: timeout,
                created_at: Instant::now(),
            }),
            ..self
        }
    }

    /// Calls `progress` with the generation reached, up to some thousands of times a second.
    #[must_use]
    pub fn with_progress(self, progress: impl Fn(&Count) + Send + Sync + 'static) -> Self {
        Self {
            progress: Some(Arc::new(progress)),
            ..self
        }
    }

    /// A copy whose timeout has become a deadline, measured from now. An earlier deadline is kept.
    ///
    /// Every function that takes a budget calls this first and passes the result to the functions that
    /// it calls, so nested calls share one deadline.
    #[must_use]
    pub fn start(&self) -> Self {
        Self {
            deadline: self.earliest_deadline(|_| Instant::now()),
            timeout: None,
            ..self.clone()
        }
    }

    #[inline]
    fn earliest_deadline(&self, origin: impl FnOnce(Timeout) -> Instant) -> Option<Instant> {
        let expiry =
            (self.timeout).and_then(|timeout| origin(timeout).checked_add(timeout.duration));
        self.deadline.into_iter().chain(expiry).min()
    }

    /// Returns the reason to stop, if there is one. Engines poll it.
    ///
    /// Unless the budget was [started](Self::start), a timeout is measured from
    /// [`with_timeout`](Self::with_timeout).
    #[inline]
    pub fn check(&self) -> Result<(), Stop> {
        if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            return Err(Stop::Cancelled);
        }
        match self.earliest_deadline(|timeout| timeout.created_at) {
            Some(deadline) if Instant::now() >= deadline => Err(Stop::Deadline),
            _ => Ok(()),
        }
    }

    /// Passes `generation` to the progress callback.
    #[inline]
    pub fn report(&self, generation: &Count) {
        if let Some(progress) = &self.progress {
            progress(generation);
        }
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget")
            .field("cancel", &self.cancel)
            .field("deadline", &self.deadline)
            .field("timeout", &self.timeout.map(|timeout| timeout.duration))
            .finish_non_exhaustive()
    }
}
