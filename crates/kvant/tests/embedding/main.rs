//! The API for programs that embed kvant, on every engine.

mod dense;
mod editing;
mod paste;
mod patterns;

use kvant::prelude::*;
use kvant::{EngineKind, Options};
use kvant_core::strategies::soup;
use proptest::prelude::*;

/// Each engine with rules that it runs, in 2 to 256 states.
const ENGINES_AND_RULES: &[(EngineKind, &str)] = &[
    (EngineKind::Grid, "B3/S23:T150,90"),
    (EngineKind::Grid, "B3/S23:T5,300"),
    (EngineKind::Grid, "345/2/256:T131,77"),
    (EngineKind::Grid, "345/2/20:P2700,9"),
    (EngineKind::Grid, "345/2/4:P200,140"),
    (EngineKind::Plane, "B3/S23"),
    (EngineKind::Plane, "345/2/7"),
    (EngineKind::Plane, "B3/S23:T0,70"),
    (EngineKind::Plane, "345/2/256:P190,0"),
    (EngineKind::Table, "WireWorld"),
    (EngineKind::Table, "LifeSuper"),
    (EngineKind::Range, "R2,C0,S5-9,B7-8"),
    (EngineKind::Range, "R2,C5,S5-12,B7-9,NN:T270,90"),
    (EngineKind::HashLife, "B3/S23"),
    (EngineKind::HashLife, "345/2/40"),
];

/// A pinned universe that holds a soup.
fn any_universe() -> impl Strategy<Value = Universe> {
    (prop::sample::select(ENGINES_AND_RULES), any::<u64>()).prop_map(|((engine, rule), seed)| {
        let rule: Rule = rule.parse().unwrap();
        let cells = soup(&rule, Rect::new(-90, -70, 180, 140), 0.3, seed).with_rule(rule);
        Universe::pinned(&cells.cropped_to_board(), engine, Options::new()).unwrap()
    })
}

fn any_area() -> impl Strategy<Value = Rect> {
    (-140..100i64, -100..70i64, 0..140u64, 0..80u64)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

/// The cells of `area` in row-major order.
fn list_cells(area: Rect) -> impl Iterator<Item = (i64, i64)> {
    (0..area.height as i64)
        .flat_map(move |y| (0..area.width as i64).map(move |x| (area.x + x, area.y + y)))
}

/// The position on the board of a cell of `area`, as `EngineExt` documents it.
fn wrap_cell(rule: &Rule, area: Rect, (x, y): (i64, i64)) -> (i64, i64) {
    use kvant::topology::{Axis, Surface};
    let topology = rule.topology();
    let wrap = |axis, position: i64, length: u64| match topology.range(axis) {
        Some(board)
            if topology.surface() == Surface::Torus && length as i64 <= board.end - board.start =>
        {
            board.start + (position - board.start).rem_euclid(board.end - board.start)
        }
        _ => position,
    };
    (wrap(Axis::X, x, area.width), wrap(Axis::Y, y, area.height))
}

/// The states of `area`, read one cell at a time.
fn read_each_state(engine: &Universe, area: Rect) -> Vec<u8> {
    let cells = list_cells(area).map(|cell| wrap_cell(engine.rule(), area, cell));
    cells.map(|(x, y)| engine.state(x, y)).collect()
}

#[test]
fn engines_are_send_and_sync() {
    fn read_from_two_threads(engine: impl Engine + Sync) -> [Count; 2] {
        std::thread::scope(|scope| {
            [(); 2]
                .map(|()| scope.spawn(|| engine.population()))
                .map(|thread| thread.join().unwrap())
        })
    }
    let glider = kvant::patterns::get("glider").unwrap();
    // `Universe` can hold each of the engines.
    assert_eq!(
        read_from_two_threads(Universe::new(&glider).unwrap()),
        [5, 5].map(Count::from)
    );
}

#[test]
fn a_boxed_engine_steps_and_resets() {
    let glider = kvant::patterns::get("glider").unwrap();
    let mut engine: Box<dyn Engine> = Box::new(Plane::new(&glider).unwrap());
    engine.step(4).unwrap();
    assert!(engine.to_pattern().same_cells(&glider.translated(1, 1)));
    engine.reset().unwrap();
    assert_eq!(engine.to_pattern(), Pattern::new());
}

#[test]
fn a_rect_is_accepted_as_bounds() {
    let area = Rect::new(-3, 4, 50, 20);
    assert_eq!(
        Viewport::fit(area, 640, 480),
        Viewport::fit(Bounds::from(area), 640, 480)
    );
    assert_eq!(Pattern::filled(area, 1).bounds(), area.into());
}
