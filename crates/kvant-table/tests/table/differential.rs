use kvant_core::strategies::{bounded, multi_state_rule, seeded, soup, strip, table_rule};
use kvant_core::{Engine, Pattern, Rect, Reference, Rule, Topology};
use kvant_kernel::{Compilation, Options, SimdLevel};
use kvant_table::TableEngine;
use proptest::prelude::*;

/// Sizes that are small, or on either side of the 62 cells of a tile.
fn board_size() -> impl Strategy<Value = u64> {
    prop_oneof![2 => 1..8u64, 2 => 8..30u64, 1 => 61..66u64]
}

fn rule_on_board() -> impl Strategy<Value = Rule> {
    let bounded = || bounded((board_size(), board_size()));
    let any_board =
        prop_oneof![2 => Just(Topology::PLANE), 4 => bounded(), 1 => strip(board_size())];
    prop_oneof![8 => (multi_state_rule(), any_board), 1 => (table_rule(false), bounded())]
        .prop_map(|(rule, board)| rule.with_topology(board))
}

/// A soup around the board's first cell, or its last, where tiles or seams meet.
fn corner_soup(rule: &Rule, seed: u64) -> Pattern {
    let board = rule.topology().area().unwrap_or_default();
    let offset = |size: u64, bit: u32| (size * (seed >> bit & 1)) as i64 - 9;
    soup(
        rule,
        Rect::new(
            board.x + offset(board.width, 0),
            board.y + offset(board.height, 1),
            18,
            18,
        ),
        0.6,
        seed,
    )
}

fn assert_same_state(engine: &TableEngine, reference: &Reference) {
    assert_eq!(engine.to_pattern(), reference.to_pattern());
    assert_eq!(
        (engine.population(), engine.bounds()),
        (reference.population(), reference.bounds())
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn steps_and_edits_agree_with_the_reference(
        rule in rule_on_board(),
        simd in prop::sample::select(SimdLevel::available().collect::<Vec<_>>()),
        compilation in prop::sample::select(&[Compilation::Eager, Compilation::Disabled]),
        rounds in prop::collection::vec((any::<u64>(), 1..6u64), 1..4),
    ) {
        let empty = Pattern::new().with_rule(rule.clone());
        let mut engine = TableEngine::with_options(&empty, Options::new().with_simd(simd).with_compilation(compilation))?;
        let mut reference = Reference::new(&empty)?;
        for (seed, generations) in rounds {
            let cells = corner_soup(&rule, seed);
            for engine in [&mut engine as &mut dyn Engine, &mut reference] {
                engine.paste(&cells)?;
                engine.advance(&generations.into(), &Default::default())?;
                for (x, y) in cells.cells()?.step_by(7) {
                    engine.set_state(x, y, (x ^ y) as u8 % 2)?;
                }
                engine.advance(&1.into(), &Default::default())?;
            }
            assert_same_state(&engine, &reference);
            for (x, y) in cells.cells()? {
                prop_assert_eq!(engine.state(x - 1, y + 1), reference.state(x - 1, y + 1));
            }
            let area = cells.bounds().unwrap_or_default();
            prop_assert_eq!(engine.region(&area), reference.region(&area));
        }
    }
}

/// These boards are large enough to be stepped in parallel, and are compared with a small board that
/// tiles them.
#[test]
fn a_large_torus_evolves_as_its_periodic_tile() {
    for (name, side) in [("LifeSuper", 10), ("LifeHistory", 32)] {
        let on_torus = |size: u64| format!("{name}:T{size}").parse::<Rule>().unwrap();
        let tile =
            soup(&on_torus(32), Rect::new(-16, -16, 32, 32), 0.3, 1).map_states(|state| state % 6);
        let repeat = |tile: &Pattern| {
            let offsets = (0..side).map(|index| 32 * index - 16 * (side - 1));
            let row = offsets
                .clone()
                .fold(Pattern::new(), |row, x| row | tile.translated(x, 0));
            offsets.fold(Pattern::new(), |rows, y| rows | row.translated(0, y))
        };
        let mut engine =
            TableEngine::new(&repeat(&tile).with_rule(on_torus(32 * side as u64))).unwrap();
        let mut reference = Reference::new(&tile).unwrap();
        engine.step(12).unwrap();
        reference.step(12).unwrap();
        assert!(
            engine
                .to_pattern()
                .same_cells(&repeat(&reference.to_pattern())),
            "{name}"
        );
    }
}
