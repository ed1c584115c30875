//! HashLife against the reference, against Plane, and against what is known of famous patterns.

mod differential;
mod limits;
mod multi_state;
mod regressions;
mod stream_life;
#[cfg(feature = "rayon")]
mod threads;

use kvant_core::{Count, Engine, MemoryCap, Pattern, Rect};
use kvant_hashlife::HashLife;
use kvant_life::{Options, Plane};

fn create_options(kibibytes: u64) -> Options {
    Options::new().with_memory_cap(MemoryCap::from_bytes(kibibytes << 10))
}

fn load_pattern(name: &str) -> Pattern {
    kvant_patterns::get(name).unwrap()
}

fn create_glider() -> Pattern {
    Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]).unwrap()
}

fn create_soup(side: u64) -> Pattern {
    Pattern::random(Rect::new(0, 0, side, side), 0.4, 1103).unwrap()
}

fn parse_count(text: &str) -> Count {
    text.parse().unwrap()
}

fn create_with_cap(pattern: &Pattern, kibibytes: u64) -> kvant_core::Result<HashLife> {
    HashLife::with_options(pattern, create_options(kibibytes))
}

/// The pattern at a later `generation`, computed by `Plane`.
fn run_on_plane(pattern: &Pattern, generation: &Count) -> Pattern {
    let mut plane = Plane::new(pattern).unwrap();
    let steps = generation.checked_sub(pattern.generation()).unwrap();
    plane.step(steps).unwrap();
    plane.to_pattern()
}
