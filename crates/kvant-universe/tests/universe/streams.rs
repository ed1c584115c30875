//! The selection of StreamLife.

use kvant_core::random::mix;
use kvant_core::{Engine, EngineKind, Pattern, Symmetry};
use kvant_life::Options;
use kvant_universe::Universe;

/// Irregularly spaced gliders that move south-east.
fn create_stream(seed: u64, glider_count: u64) -> Pattern {
    let glider: Vec<_> = crate::glider().cells().unwrap().collect();
    let offsets = (0..glider_count).scan(0, |offset, index| {
        *offset -= 10 + (mix(seed + index) % 41) as i64;
        Some(*offset)
    });
    Pattern::from_cells(
        offsets.flat_map(|offset| glider.iter().map(move |(x, y)| (x + offset, y + offset))),
    )
    .unwrap()
}

#[test]
fn opposed_streams_move_to_streamlife() {
    const PERIOD_COUNT: i64 = 1 << 17;
    let outgoing = create_stream(1, 3000);
    let returning = create_stream(1 << 32, 3000)
        .transformed(Symmetry::Rotate180)
        .translated(0, 30);
    let mut life = Universe::new(&(&outgoing | &returning)).unwrap();
    life.step(4 * PERIOD_COUNT as u64).unwrap();
    assert_eq!(life.engine(), EngineKind::StreamLife);
    let expected = &outgoing.translated(PERIOD_COUNT, PERIOD_COUNT)
        | &returning.translated(-PERIOD_COUNT, -PERIOD_COUNT);
    assert!(life.to_pattern().same_cells(&expected));
}

#[test]
fn streamlife_can_be_pinned() {
    let mut life =
        Universe::pinned(&crate::glider(), EngineKind::StreamLife, Options::new()).unwrap();
    life.step(400).unwrap();
    assert_eq!(life.engine(), EngineKind::StreamLife);
    assert!(
        life.to_pattern()
            .same_cells(&crate::glider().translated(100, 100))
    );
}
