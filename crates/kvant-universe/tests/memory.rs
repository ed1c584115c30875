//! A universe's memory, as measured by the allocator.
#![cfg(not(target_family = "wasm"))]

use kvant_core::{Budget, Engine, EngineKind, Error, MemoryCap, Pattern, Rect, Stop};
use kvant_life::Options;
use kvant_universe::Universe;
use peak_alloc::PeakAlloc;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const CAP_MIB: u32 = 8;
/// The allowance for thread pools and compiled kernels.
const CONSTANT_BYTES: usize = 1 << 20;

/// Runs `start` for `generations` or until the cap stops it. Returns the engines that it used.
fn run_within_cap(start: &Pattern, generations: u64, step_size: u64) -> Vec<EngineKind> {
    let memory_cap = MemoryCap::from_mib(CAP_MIB);
    ALLOCATOR.reset_peak_usage();
    let baseline = ALLOCATOR.current_usage();
    let mut universe =
        Universe::with_options(start, Options::new().with_memory_cap(memory_cap)).unwrap();
    let mut engines = vec![universe.engine()];
    while universe.generation() < generations {
        let outcome = universe.advance(&step_size.into(), &Budget::new());
        engines.push(universe.engine());
        assert!(universe.memory_bytes() <= memory_cap.bytes());
        if let Err(error) = outcome {
            assert_eq!(
                error,
                Error::Stopped {
                    generation: universe.generation(),
                    reason: Stop::Memory(memory_cap)
                }
            );
            break;
        }
    }
    // HashLife maps most of its memory outside the allocator, so that part is checked by `memory_bytes`.
    let peak_bytes = ALLOCATOR.peak_usage() - baseline;
    assert!(
        peak_bytes <= memory_cap.bytes() as usize + CONSTANT_BYTES,
        "{}: {peak_bytes} bytes",
        start.rule()
    );
    engines.dedup();
    engines
}

fn make_soup(rule: &str, side: u64) -> Pattern {
    let area = Rect::new(-(side as i64) / 2, -(side as i64) / 2, side, side);
    Pattern::random(area, 0.4, 1)
        .unwrap()
        .with_rule(rule.parse().unwrap())
}

// The allocator is global, so this file has only one test.
#[test]
fn allocations_are_bounded() {
    assert_transfers_stay_within_the_memory_cap();
    assert_a_reused_universe_does_not_allocate();
}

fn assert_a_reused_universe_does_not_allocate() {
    let mut universe = Universe::new(&Pattern::new()).unwrap();
    let mut run_candidates = || {
        ALLOCATOR.reset_peak_usage();
        let baseline = ALLOCATOR.current_usage();
        for bits in (0..1 << 25).step_by(99_991) {
            universe.reset().unwrap();
            for index in (0..25).filter(|index| bits >> index & 1 == 1) {
                universe.set(index % 5, index / 5, true).unwrap();
            }
            universe.step(100).unwrap();
        }
        ALLOCATOR.peak_usage() - baseline
    };
    // The first runs grow the buffers, and may compile the rule.
    let peak_bytes = [(); 3].map(|()| run_candidates());
    assert!(
        peak_bytes[0] > 0 && peak_bytes.contains(&0),
        "{peak_bytes:?}"
    );
}

fn assert_transfers_stay_within_the_memory_cap() {
    use EngineKind::{Grid, HashLife, Plane, Range};
    let filler = make_soup("B12345678/S012345678", 8);
    assert_eq!(run_within_cap(&filler, 4000, 16)[..2], [Plane, HashLife]);
    // A chaotic pattern leaves Plane only when that is full.
    assert_eq!(
        run_within_cap(&make_soup("B234/S", 2200), 400, 50)[..2],
        [Plane, HashLife]
    );
    assert_eq!(
        run_within_cap(&make_soup("B2/S:T3000,3000", 20), 1800, 300),
        [Plane, Grid]
    );
    assert_eq!(
        run_within_cap(&make_soup("B/S3:T3000,3000", 2400), 3000, 1000),
        [Grid, Plane]
    );
    // This board settles too, but its still lifes do not fit on Plane.
    assert_eq!(
        run_within_cap(&make_soup("B/S23:T3000,3000", 3000), 3000, 1000),
        [Grid]
    );
    assert_eq!(
        run_within_cap(&make_soup("R20,C0,S,B1-99", 8), 1000, 50),
        [Range]
    );
}
