//! Entering and leaving raw mode and the alternate screen.

use anyhow::{Context, Result};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::terminal::{DisableLineWrap, EnableLineWrap};
use crossterm::{cursor, execute, style};
use std::{io, panic, process};

/// The status with which Rust ends a program that panics.
const PANIC_EXIT_CODE: i32 = 101;

/// The terminal is in raw mode on its alternate screen until this is dropped or any thread panics.
#[derive(Debug)]
pub(super) struct Session(());

impl Session {
    pub(super) fn start() -> Result<Self> {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            process::exit(PANIC_EXIT_CODE);
        }));
        terminal::enable_raw_mode().context("cannot set up the terminal")?;
        let session = Self(());
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            DisableLineWrap,
            cursor::Hide
        )?;
        Ok(session)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        restore();
    }
}

/// Errors are ignored: they mean that the terminal is closed.
fn restore() {
    let _ = terminal::disable_raw_mode();
    let _ = execute!(
        io::stdout(),
        style::ResetColor,
        EnableLineWrap,
        LeaveAlternateScreen,
        cursor::Show
    );
}
