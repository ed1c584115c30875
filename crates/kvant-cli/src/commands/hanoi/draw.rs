//! States drawn in the terminal.

use crate::output::Output;
use kvant::hanoi::State;
use std::io::{self, Write};

const MAX_DRAWN_DISKS: u32 = 32;

/// Rejects `--draw` for too many disks.
pub(super) fn check_drawable(disk_count: u32) -> anyhow::Result<()> {
    anyhow::ensure!(
        disk_count <= MAX_DRAWN_DISKS,
        "--draw takes at most {MAX_DRAWN_DISKS} disks, and there are {disk_count}"
    );
    Ok(())
}

/// Prints the state as a field of a report, and draws it if it is small enough.
pub(super) fn write_state(out: &mut Output, state: &State) -> io::Result<()> {
    out.write_field("State", state)?;
    match state.disk_count() {
        ..=MAX_DRAWN_DISKS => draw_pegs(out, "", state),
        _ => Ok(()),
    }
}

/// Draws the pegs side by side, each disk as a bar with its number in the middle.
pub(super) fn draw_pegs(out: &mut Output, prefix: &str, state: &State) -> io::Result<()> {
    let disks = state.disk_count() as usize;
    let width = 2 * disks + 3;
    for level in (0..disks).rev() {
        let mut row = String::from(prefix);
        for peg in state.pegs() {
            let bar = |&disk: &u32| format!("{disk:=^0$}", 2 * disk as usize + 1);
            row += &format!("{:^width$}", peg.get(level).map_or("|".into(), bar));
        }
        writeln!(out, "{}", row.trim_end())?;
    }
    writeln!(out, "{prefix}{}", "-".repeat(width * state.pegs().len()))
}
