//! Signals and `--timeout`.
//!
//! The first signal, or the deadline, stops the command's [`Budget`], and the command reports and
//! saves what it has. A watchdog thread covers the phases that do not poll the budget, such as a
//! blocked read or write: it ends the process [`GRACE_TICKS`] later unless an [`ExitDeferral`] is
//! alive. A second signal ends the process in every case.

use crate::exit_status::ExitStatus;
use crate::output::print_warning;
use kvant::{Budget, Stop};
#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGQUIT};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use std::ffi::c_int;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

/// The watchdog's polling interval.
pub(crate) const TICK: Duration = Duration::from_millis(20);
/// Ticks from a stop to the forced exit. Ticks, unlike a clock, pause while the process is suspended.
const GRACE_TICKS: u32 = 30;
/// Signals this close together count as one: `timeout` signals both its child and the process group.
const DEBOUNCE_TICKS: u32 = 3;

/// The last signal received, or 0.
static RECEIVED_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static DEADLINE: OnceLock<Instant> = OnceLock::new();
static DEFERRAL_COUNT: AtomicUsize = AtomicUsize::new(0);
static HAS_PROGRESSED: AtomicBool = AtomicBool::new(false);

/// The temporary file of the save in progress, which a forced exit removes.
pub(crate) static TEMPORARY_FILE: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Installs the signal handlers and starts the watchdog. The budget stops on a signal or `timeout`.
pub(crate) fn start_watchdog(timeout: Option<Duration>) -> io::Result<Budget> {
    let (cancel_flag, force_flag) = (Arc::default(), Arc::default());
    register_flag(&[SIGINT, SIGTERM], &force_flag)?;
    register_flag(&[SIGINT, SIGTERM], &cancel_flag)?;
    // A closing terminal sends SIGHUP more than once, so it never counts as the second signal.
    #[cfg(unix)]
    if !is_ignored(SIGHUP) {
        register_flag(&[SIGHUP], &cancel_flag)?;
    }
    let mut budget = Budget::new().with_cancel(&cancel_flag.into());
    if let Some(deadline) = timeout.and_then(|timeout| Instant::now().checked_add(timeout)) {
        budget = budget.with_deadline(*DEADLINE.get_or_init(|| deadline));
    }
    let monitored = budget.clone();
    thread::Builder::new().spawn(move || run_watchdog(&monitored, &force_flag))?;
    Ok(budget)
}

/// Makes every termination signal set `flag` instead of ending the process. No watchdog runs.
pub(crate) fn catch_termination_signals(flag: &Arc<AtomicBool>) -> io::Result<()> {
    #[cfg(unix)]
    register_flag(&[SIGHUP, SIGQUIT], flag)?;
    register_flag(&[SIGINT, SIGTERM], flag)
}

fn register_flag(signals: &[c_int], flag: &Arc<AtomicBool>) -> io::Result<()> {
    for &signal in signals {
        flag::register_usize(signal, Arc::clone(&RECEIVED_SIGNAL), signal as usize)?;
        flag::register(signal, Arc::clone(flag))?;
    }
    Ok(())
}

/// Whether the parent process set `signal` to be ignored, as `nohup` does with SIGHUP.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe API reads a signal's disposition")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all-zero bytes are a valid `sigaction`. With a null second argument the call changes
    // no disposition and writes only to `current`.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// The last signal that was caught.
pub(crate) fn received_signal() -> Option<u8> {
    Some(RECEIVED_SIGNAL.load(SeqCst) as u8).filter(|&signal| signal != 0)
}

/// When `--timeout` expires.
pub(crate) fn deadline() -> Option<Instant> {
    DEADLINE.get().copied()
}

/// Ends the process by the signal that was caught, if any, so that a shell loop around it stops too.
pub(crate) fn reraise_signal() {
    // The default action of SIGQUIT would dump core after an orderly exit.
    #[cfg(unix)]
    if let Some(signal) = received_signal().filter(|&signal| c_int::from(signal) != SIGQUIT) {
        // On failure the caller exits with status 128 + signal.
        let _ = low_level::emulate_default_handler(signal.into());
    }
}

/// While this is alive, only a second signal forces an exit.
#[derive(Debug)]
#[must_use = "the deferral ends when it is dropped"]
pub(crate) struct ExitDeferral(());

/// Protects unsaved work from the watchdog. The protected code must poll its budget and must not
/// block on a pipe.
pub(crate) fn defer_exit() -> ExitDeferral {
    DEFERRAL_COUNT.fetch_add(1, SeqCst);
    ExitDeferral(())
}

impl Drop for ExitDeferral {
    fn drop(&mut self) {
        record_progress();
        DEFERRAL_COUNT.fetch_sub(1, SeqCst);
    }
}

/// Restarts the grace period, so that a slow write is not mistaken for a blocked one.
pub(crate) fn record_progress() {
    HAS_PROGRESSED.store(true, SeqCst);
}

fn run_watchdog(budget: &Budget, force_flag: &AtomicBool) -> ! {
    let (mut ticks_since_signal, mut stalled_ticks) = (0u32, 0);
    loop {
        thread::sleep(TICK);
        let Err(stop) = budget.check() else { continue };
        if received_signal().is_some() {
            ticks_since_signal = ticks_since_signal.saturating_add(1);
        }
        let is_second_signal =
            force_flag.swap(false, SeqCst) && ticks_since_signal > DEBOUNCE_TICKS;
        let is_active = DEFERRAL_COUNT.load(SeqCst) > 0 || HAS_PROGRESSED.swap(false, SeqCst);
        stalled_ticks = if is_active { 0 } else { stalled_ticks + 1 };
        if is_second_signal || stalled_ticks >= GRACE_TICKS {
            force_exit(stop);
        }
    }
}

fn force_exit(stop: Stop) -> ! {
    // Standard error may be the blocked pipe, so another thread writes the message.
    let _ = thread::Builder::new().spawn(move || print_warning(format_args!("error: {stop}")));
    // The lock is held while a file is opened, which blocks on a FIFO that has no reader.
    let temporary_file = (0..5).find_map(|_| {
        thread::sleep(TICK);
        TEMPORARY_FILE.try_lock().ok()
    });
    if let Some(Some(path)) = temporary_file.as_deref() {
        let _ = fs::remove_file(path);
    }
    reraise_signal();
    // Unlike `process::exit`, this does not flush standard output, which could block.
    low_level::exit(ExitStatus::Interrupted(stop).code().into())
}
