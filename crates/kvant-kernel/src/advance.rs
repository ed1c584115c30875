//! The loop that advances an engine in short batches of generations, within a budget.

use kvant_core::{Budget, Count, Result, Stop};

/// The result of one batch.
#[derive(Clone, Copy, Debug)]
pub enum BatchOutcome {
    /// The batch stepped this many generations.
    Stepped(u64),
    /// The batch stepped this many generations, and the next one cannot be computed.
    Stopped(u64, Stop),
    /// The batch stepped this many generations, and the call returns without an error.
    Paused(u64),
    /// The engine's cells are already correct for every later generation.
    Settled,
}

/// Adds `generations` to `generation`, calling `run_batch(is_odd, max_generations)` until none remain.
///
/// `run_batch` should return within a few milliseconds, since `budget` is checked only between calls.
pub fn advance_in_batches(
    generation: &mut Count,
    generations: &Count,
    budget: &Budget,
    mut run_batch: impl FnMut(bool, u64) -> BatchOutcome,
) -> Result<()> {
    let budget = budget.start();
    let mut remaining = generations.clone();
    while remaining != 0 {
        budget.check().map_err(|stop| stop.at(&*generation))?;
        let max_generations = remaining.to_u64().unwrap_or(u64::MAX);
        let outcome = run_batch(generation.is_odd(), max_generations);
        let stepped: Count = match outcome {
            BatchOutcome::Stepped(count)
            | BatchOutcome::Stopped(count, _)
            | BatchOutcome::Paused(count) => count.into(),
            BatchOutcome::Settled => remaining.clone(),
        };
        *generation += &stepped;
        remaining = remaining.checked_sub(stepped).unwrap_or_default();
        budget.report(generation);
        match outcome {
            BatchOutcome::Stopped(_, stop) => return Err(stop.at(&*generation)),
            BatchOutcome::Paused(_) => break,
            _ => {}
        }
    }
    Ok(())
}
