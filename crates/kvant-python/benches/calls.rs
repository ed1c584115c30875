//! Prints the name and the seconds of each call that `compare.py` also times from Python.

use kvant::prelude::*;
use std::hint::black_box;
use std::time::Instant;

const CALL_COUNT: u32 = 10_000;
const ROUND_COUNT: usize = 10;

fn time_call<T>(name: &str, mut call: impl FnMut() -> T) {
    let time_round = |_| {
        let start = Instant::now();
        (0..CALL_COUNT).for_each(|_| drop(black_box(call())));
        start.elapsed().as_secs_f64() / f64::from(CALL_COUNT)
    };
    let seconds = (0..ROUND_COUNT).map(time_round).fold(f64::MAX, f64::min);
    println!("{name}\t{seconds}");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pattern = kvant::patterns::get("glider")?;
    let other = pattern.translated(5, 0);
    let mut universe = Universe::new(&pattern)?;
    let area = Rect::new(0, 0, 8, 8);
    let mut states = [0; 64];
    pattern.read_states(area, &mut states)?;

    time_call("universe[1, 0]", || universe.state(black_box(1), 0));
    time_call("universe.population", || universe.population());
    time_call("universe.write_numpy(array)", || {
        universe.write_states(area, &states)
    });
    time_call("universe.to_numpy(region)", || {
        universe.read_states(area, &mut states)
    });
    time_call("universe.step()", || universe.step(1));
    time_call("pattern.to_numpy(region)", || {
        pattern.read_states(area, &mut states)
    });
    time_call("pattern.translated(1, 1)", || pattern.translated(1, 1));
    time_call("pattern ^ other", || &pattern ^ &other);
    time_call("pattern.advanced(4)", || pattern.advanced(4));
    Ok(())
}
