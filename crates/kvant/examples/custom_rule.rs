//! Makes rules at run time, from text and from a closure. Both run on the SIMD kernel.

use kvant::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let high_life: Rule = "B36/S23".parse()?;

    // Fredkin's rule: a cell is live if an odd number of its neighbours were.
    let parity = Rule::from_fn(|cells| cells.count() % 2 == 1);

    // With more than two states, a cell that dies takes some generations to clear.
    let brians_brain =
        Rule::from_fn(|cells| !cells.centre() && cells.count() == 2).with_states(3)?;

    let start = kvant::patterns::get("r-pentomino")?;
    for rule in [Rule::LIFE, high_life, parity, brians_brain] {
        let mut life = Universe::new(&start.clone().with_rule(rule))?;
        life.step(64)?;
        println!(
            "{}: {} cells after 64 generations",
            life.rule(),
            life.population()
        );
    }
    Ok(())
}
