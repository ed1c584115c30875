//! Runs every 4x4 pattern on one reused engine, and prints the most common results up to symmetry.

use kvant::prelude::*;
use std::collections::HashMap;

const GENERATIONS: u64 = 200;

fn main() -> kvant::Result<()> {
    let mut plane = Plane::new(&Pattern::new())?;
    let mut results = HashMap::new();
    for bits in 0..=u16::MAX {
        plane.reset()?;
        for index in (0..16).filter(|index| bits >> index & 1 == 1) {
            plane.set(index % 4, index / 4, true)?;
        }
        plane.step(GENERATIONS)?;
        let result = plane.to_pattern();
        results
            .entry(result.canonical_form())
            .or_insert((0, result))
            .0 += 1;
    }

    let mut results: Vec<(u32, Pattern)> = results.into_values().collect();
    results.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    for (count, result) in &results[..5] {
        println!("{count} patterns become\n{}\n", result.canonicalized());
    }
    Ok(())
}
