//! A reused engine allocates nothing. There is one test, since tests in parallel would share the counter.

use kvant_core::random::mix;
use kvant_core::{Engine, Pattern};
use kvant_life::{Compilation, Options, Plane};
use peak_alloc::PeakAlloc;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// Returns the total population of 5x5 patterns after 200 generations.
fn run_candidates(plane: &mut Plane, seeds: std::ops::Range<u64>) -> u64 {
    let run = |seed| {
        plane.reset().unwrap();
        for index in (0..25).filter(|index| mix(seed) >> index & 1 == 1) {
            plane.set(index % 5, index / 5, true).unwrap();
        }
        plane.step(200).unwrap();
        plane.population().to_u64().unwrap()
    };
    seeds.map(run).sum()
}

#[test]
fn small_candidates_run_without_allocating() {
    let options = Options::new().with_compilation(Compilation::Eager);
    let mut plane = Plane::with_options(&Pattern::new(), options).unwrap();
    let expected_population = run_candidates(&mut plane, 0..5000);
    ALLOCATOR.reset_peak_usage();
    let usage = ALLOCATOR.current_usage();
    let population = run_candidates(&mut plane, 0..5000);
    assert_eq!(
        (ALLOCATOR.peak_usage(), population),
        (usage, expected_population)
    );
}
