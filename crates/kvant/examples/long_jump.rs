//! Monitors a long run from another thread, cancels it, and resumes it.

use kvant::prelude::*;
use kvant::{Error, Stop};
use std::sync::mpsc;
use std::thread;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let soup = Pattern::random(Rect::new(0, 0, 1024, 1024), 0.5, 1)?;
    let mut life = Universe::new(&soup)?;
    let goal: Count = "10^100".parse()?;

    // The run reports its generation through a channel, and drops a report if the channel is full.
    let cancel = Cancel::new();
    let (sender, reports) = mpsc::sync_channel(1);
    let budget = Budget::new()
        .with_cancel(&cancel)
        .with_progress(move |generation| {
            let _ = sender.try_send(generation.clone());
        });

    // This thread cancels the run after the third report.
    thread::spawn(move || {
        for generation in reports.iter().take(3) {
            println!("at generation {generation}");
        }
        cancel.cancel();
    });

    match life.advance(&goal, &budget) {
        Err(Error::Stopped {
            generation,
            reason: Stop::Cancelled,
        }) => {
            println!(
                "cancelled at generation {generation}, with {} cells",
                life.population()
            );
        }
        outcome => outcome?,
    }

    // A stopped universe is consistent at its current generation, so another step resumes the run.
    life.step(goal.checked_sub(life.generation()).unwrap_or_default())?;
    println!("{} cells at generation 10^100", life.population());
    Ok(())
}
