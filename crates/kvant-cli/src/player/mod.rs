//! The terminal viewer.
//!
//! The main thread steps and draws. Another reads keys and cancels the step in progress, so the
//! viewer responds at once however large the step is.

mod camera;
mod controls;
mod history;
mod screen;
mod terminal;

pub(crate) use controls::Player;

use crate::exit_status::ExitStatus;
use crate::shutdown;
use anyhow::Result;
use crossterm::event::{self, Event};
use kvant::{Budget, Cancel, Stop};
use screen::Screen;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};
use terminal::Session;

/// The maximum delay before an idle viewer handles a signal.
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Takes over the terminal until the user quits or a signal arrives.
pub(crate) fn run_viewer(mut player: Player) -> Result<ExitStatus> {
    let interrupt = Arc::<AtomicBool>::default();
    shutdown::catch_termination_signals(&interrupt)?;
    let abort_flag = Arc::<AtomicBool>::default();
    shutdown::catch_termination_signals(&abort_flag)?;
    let abort = Cancel::from(abort_flag);
    player.abort_budget = Budget::new().with_cancel(&abort);
    let budget = Budget::new().with_cancel(&Arc::clone(&interrupt).into());
    let (_session, mut screen) = (Session::start()?, Screen::default());
    let events = read_events(Arc::clone(&interrupt), abort)?;

    let (mut next_frame, mut needs_redraw) = (Instant::now() + player.frame_time(), true);
    loop {
        if std::mem::take(&mut needs_redraw) {
            screen.draw(&mut player)?;
        }
        let wait = match (player.is_behind(), player.is_paused()) {
            (true, _) => Duration::ZERO,
            (false, true) => SIGNAL_POLL_INTERVAL,
            (false, false) => {
                SIGNAL_POLL_INTERVAL.min(next_frame.saturating_duration_since(Instant::now()))
            }
        };
        let first = events.recv_timeout(wait).ok();

        // An event after this store is either handled below or cancels the step.
        interrupt.store(false, Ordering::SeqCst);
        if shutdown::received_signal().is_some() {
            return Ok(ExitStatus::Interrupted(Stop::Cancelled));
        }
        for event in first.into_iter().chain(events.try_iter()) {
            needs_redraw = true;
            match event? {
                Event::Key(key) if key.is_release() => {}
                Event::Key(key) if controls::is_quit_key(key) => return Ok(ExitStatus::Success),
                Event::Key(key) => player.handle_key(key.code),
                _ => screen.invalidate(),
            }
            next_frame = next_frame.min(Instant::now() + player.frame_time());
        }
        if !player.is_paused() && Instant::now() >= next_frame {
            next_frame = (next_frame + player.frame_time()).max(Instant::now());
            player.schedule_next_frame();
        }
        if player.is_behind() {
            if needs_redraw {
                screen.draw(&mut player)?;
            }
            player.advance_to_goal(&budget);
            needs_redraw = true;
        }
    }
}

fn read_events(
    interrupt: Arc<AtomicBool>,
    abort: Cancel,
) -> io::Result<Receiver<io::Result<Event>>> {
    let (sender, events) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut is_running = true;
        while is_running {
            let event = event::read();
            if let Ok(Event::Key(key)) = event
                && controls::is_abort_key(key)
            {
                abort.cancel();
            }
            is_running = event.is_ok() & sender.send(event).is_ok();
            interrupt.store(true, Ordering::SeqCst);
        }
    })?;
    Ok(events)
}
