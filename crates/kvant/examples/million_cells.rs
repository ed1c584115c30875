//! Times a torus of a million cells on each instruction set that this CPU has. Run it with `--release`.

use kvant::prelude::*;
use kvant::{Options, SimdLevel};
use std::time::Instant;

const SIDE: u64 = 1024;
const GENERATIONS: u64 = 1000;

fn main() -> kvant::Result<()> {
    let rule = Rule::LIFE.with_topology(Topology::torus(SIDE, SIDE)?);
    for level in SimdLevel::available() {
        let mut grid = Grid::empty(rule.clone(), Options::new().with_simd(level))?;
        grid.randomize(0.5, 42)?;

        let start = Instant::now();
        grid.step(GENERATIONS)?;
        let seconds = start.elapsed().as_secs_f64();

        let billions = (SIDE * SIDE * GENERATIONS) as f64 / seconds / 1e9;
        let population = grid.population();
        println!(
            "{level:>6}: {billions:6.1} billion cell updates a second, {population} cells left"
        );
    }
    Ok(())
}
