//! Patterns, tested against a map of cells.

use kvant_core::pattern::{Anchor, Text};
use kvant_core::quadtree::Quadtree;
use kvant_core::strategies::seeded;
use kvant_core::{
    Bounds, COORD_LIMIT, Coord, Count, Error, MemoryCap, Pattern, PatternBuilder, Rect, Symmetry,
    tile,
};
use proptest::prelude::*;
use std::assert_matches;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

/// States by y and then x, which is reading order.
type Model = BTreeMap<(i64, i64), u8>;

fn model(pattern: &Pattern) -> Model {
    pattern
        .cells()
        .unwrap()
        .with_states()
        .map(|(x, y, state)| ((y, x), state))
        .collect()
}

/// Overlapping runs, some dead and some far off, in a tree that is not aligned with the origin.
fn sample() -> impl Strategy<Value = (Pattern, Model)> {
    let coordinate = || prop_oneof![8 => -140..140i64, 1 => -3_000_000..3_000_000i64];
    let state = prop_oneof![5 => Just(1u8), 2 => 0..4u8, 1 => any::<u8>()];
    let runs = prop::collection::vec(
        (
            coordinate(),
            prop_oneof![-3..3i64, coordinate()],
            0..150u64,
            state,
        ),
        0..25,
    );
    (runs, -70..70i64, -70..70i64).prop_map(|(runs, dx, dy)| {
        let (mut builder, mut cells) = (PatternBuilder::new(), Model::new());
        for (x, y, length, state) in runs {
            builder.add_run(x - dx, y - dy, length, state).unwrap();
            cells.extend((x..x + length as i64).map(|x| ((y, x), state)));
        }
        cells.retain(|_, state| *state != 0);
        (builder.build().translated(dx, dy), cells)
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_pattern_reports_its_cells((pattern, cells) in sample()) {
        prop_assert_eq!(&model(&pattern), &cells);
        prop_assert!(pattern.cells()?.map(|(x, y)| (y, x)).eq(cells.keys().copied()));
        prop_assert_eq!(pattern.population(), cells.len() as u64);
        prop_assert_eq!(pattern.highest_state(), cells.values().copied().max().unwrap_or(0));
        let bounds = cells.keys().map(|&(y, x)| Bounds::new(x, y, 1, 1)).reduce(|a, b| a.union(&b));
        prop_assert_eq!(pattern.bounds(), bounds);
        for &(y, x) in cells.keys().step_by(7) {
            prop_assert_eq!(pattern.state(x + 1, y), cells.get(&(y, x + 1)).copied().unwrap_or(0));
        }
    }

    #[test]
    fn equality_and_hashing_ignore_the_storage((pattern, cells) in sample()) {
        let rebuilt = Pattern::from_states(cells.iter().map(|(&(y, x), &state)| (x, y, state)))?;
        let hasher = RandomState::new();
        prop_assert_eq!(&pattern, &rebuilt);
        prop_assert_eq!(hasher.hash_one(&pattern), hasher.hash_one(&rebuilt));
        prop_assert_eq!(&serde_json::from_str::<Pattern>(&serde_json::to_string(&pattern)?)?, &pattern);
        prop_assert_ne!(&pattern, &rebuilt.with_generation(1));
        if let Some((&(y, x), &state)) = cells.iter().nth(cells.len() / 2) {
            let other_state = if state == 1 { 2 } else { 1 };
            prop_assert_ne!(&pattern, &(&Pattern::from_states([(x, y, other_state)])? | &pattern));
        }
    }

    #[test]
    fn set_operations((a, in_a) in sample(), (b, in_b) in sample()) {
        let only = |first: &Model, second: &Model, shared: bool| -> Model {
            first.iter().filter(|(at, _)| second.contains_key(at) == shared).map(|(&at, &state)| (at, state)).collect()
        };
        let (just_a, just_b) = (only(&in_a, &in_b, false), only(&in_b, &in_a, false));
        prop_assert_eq!(model(&(&a & &b)), only(&in_a, &in_b, true));
        prop_assert_eq!(&model(&(&a - &b)), &just_a);
        prop_assert_eq!(model(&(&a ^ &b)), just_a.into_iter().chain(just_b.clone()).collect::<Model>());
        prop_assert_eq!(model(&(a | b)), in_a.into_iter().chain(just_b).collect::<Model>());
    }

    #[test]
    fn cropping((pattern, mut cells) in sample(), (x, y) in (-150..50i64, -150..50i64), (width, height) in (0..300u64, 0..300u64)) {
        let area = Rect::new(x, y, width, height);
        cells.retain(|&(y, x), _| area.contains(x, y));
        prop_assert_eq!(&model(&pattern.cropped(area)), &cells);
        let tree = Quadtree::clone(&pattern.quadtree_in(&area.into()));
        prop_assert_eq!(model(&Pattern::from_quadtree(tree, x, y)), cells);
    }

    #[test]
    fn symmetries((pattern, cells) in sample(), symmetry in prop::sample::select(&Symmetry::ALL)) {
        let transformed = pattern.transformed(symmetry);
        let expected = cells.iter().map(|(&(y, x), &state)| (symmetry.apply(x, y), state));
        prop_assert_eq!(model(&transformed), expected.map(|((x, y), state)| ((y, x), state)).collect::<Model>());
        prop_assert!(transformed.translated(5, -9).same_up_to_symmetry(&pattern));
    }

    #[test]
    fn rows_are_words(x in -70..70i64, y in -70..70i64, rows in prop::collection::vec(any::<u64>(), 0..140)) {
        let (mut by_rows, mut by_words) = (PatternBuilder::new(), PatternBuilder::new());
        by_rows.add_rows(x, y, 0, &rows)?;
        let mut cells = Model::new();
        for (&row, y) in rows.iter().zip(y..) {
            by_words.add_word(x, y, 0, row)?;
            cells.extend((0..64).filter(|bit| row >> bit & 1 == 1).map(|bit| ((y, x + bit), 1)));
        }
        prop_assert_eq!(&model(&by_rows.build()), &cells);
        prop_assert_eq!(model(&by_words.build()), cells);
    }
}

/// A cell in every other column of every other row of a square of side 2^`level`.
fn lattice(level: u32) -> Pattern {
    let fill_leaf = |(): &(), leaf: &mut [tile::Tile]| {
        leaf[0]
            .iter_mut()
            .step_by(2)
            .for_each(|row| *row = u64::MAX / 3)
    };
    Pattern::from_quadtree(
        Quadtree::build((), level, 1, |(), _| [Some(()); 4], fill_leaf),
        0,
        0,
    )
}

#[test]
fn a_huge_and_deep_pattern_is_never_expanded() {
    let level = 5000;
    let (pattern, cells) = (lattice(level), Count::power_of_two(2 * level - 2));
    assert_eq!(pattern.population(), cells);
    assert_eq!(
        pattern.bounds().unwrap().right(),
        Coord::from(Count::power_of_two(level)) - 2
    );
    assert_eq!(
        (&pattern | &pattern.translated(1, 1)).population(),
        &cells * 2
    );
    assert_eq!(
        (&pattern - &pattern.translated(2, 0)).population(),
        Count::power_of_two(level - 1)
    );
    assert!(
        pattern
            .transformed(Symmetry::Rotate90)
            .same_up_to_position(&pattern)
    );
    assert_matches!(pattern.cells(), Err(Error::OutOfRange(_)));
    assert_matches!(lattice(40).cells(), Err(Error::Memory { .. }));
}

#[test]
fn a_small_pattern_in_a_vast_tree_lists_its_cells() {
    let near = Pattern::from_cells([(-3, 7), (COORD_LIMIT, -COORD_LIMIT)]).unwrap();
    let far = near.translated(
        -Coord::from(Count::power_of_two(200)),
        Count::power_of_two(100),
    );
    assert_eq!(model(&(&(&near | &far) - &far)), model(&near));
}

#[test]
fn the_builder_rejects_cells_beyond_its_limits() {
    let mut builder = PatternBuilder::with_memory_cap(MemoryCap::from_mib(1));
    assert_matches!(builder.add_run(0, 0, 1 << 40, 1), Err(Error::Memory { .. }));
    assert_matches!(
        builder.add_run(5, 0, u64::MAX, 1),
        Err(Error::OutOfRange(_))
    );
    assert_matches!(
        builder.add_word(COORD_LIMIT, 0, 0, 2),
        Err(Error::OutOfRange(_))
    );
    assert_eq!(
        builder.add(0, i64::MIN, 1),
        Err(Error::OutOfRange(i64::MIN.into()))
    );
    builder.add_run(0, 0, 1 << 60, 0).unwrap();
    assert!(builder.build().is_empty());
}

#[test]
fn a_pattern_without_a_position_is_placed_as_in_golly() {
    let row = Pattern::from_cells([(0, 0), (2, 1)]).unwrap();
    let placed = |width, height, rule: &str| {
        let pattern = row
            .clone()
            .with_anchor(Anchor::Loose { width, height })
            .with_rule(rule.parse().unwrap());
        pattern.cells().unwrap().next().unwrap()
    };
    assert_eq!(placed(3, 2, "Life"), (0, 0));
    assert_eq!(placed(3, 2, "Life:T9,6"), (-1, -1));
    assert_eq!(placed(0, 0, "Life:T9,6"), (-4, -3));
    assert_eq!(placed(30, 2, "Life:T9,0"), (-4, 0));

    let fixed = row.with_rule("Life:P3,3".parse().unwrap());
    assert_matches!(fixed.check(), Err(Error::DoesNotFit { .. }));
    assert_eq!(fixed.cropped_to_board().population(), 1);
}

#[test]
fn patterns_that_with_rule_positions_differently_are_unequal() {
    let fixed = Pattern::from_cells([(0, 0), (2, 1)]).unwrap();
    let loose = fixed.clone().with_anchor(Anchor::Loose {
        width: 3,
        height: 2,
    });
    assert!(fixed != loose && fixed.same_cells(&loose));
    let json = serde_json::to_string(&loose).unwrap();
    assert_eq!(serde_json::from_str::<Pattern>(&json).unwrap(), loose);
}

#[test]
fn a_pattern_serialized_by_version_0_1_deserializes() {
    let json = r#"{"rule":"B3/S23","generation":"5","notes":{"name":null,"author":null,"comments":[]},
        "x":"0","y":"0","leaves":[[[1,4]]],"branches":[]}"#;
    let expected = Pattern::from_cells([(0, 0), (2, 1)])
        .unwrap()
        .with_generation(5);
    assert_eq!(serde_json::from_str::<Pattern>(json).unwrap(), expected);
}

#[test]
fn a_memory_error_says_whether_the_amount_is_sufficient() {
    let cap = MemoryCap::from_bytes(4096);
    let message = cap.check_total(4097).unwrap_err().to_string();
    assert_eq!(
        message,
        "the memory cap is 4 KiB, and 4.1 KiB would be enough"
    );
    assert!(
        cap.check(4097)
            .unwrap_err()
            .to_string()
            .ends_with("is unknown")
    );
}

#[test]
fn text_displays_no_control_characters() {
    let text = Text::from(&b"a\x1b[2J\t\xc2\x9b\xe9"[..]);
    assert_eq!(text.to_string(), "a\u{fffd}[2J\t\u{fffd}\u{fffd}");
}

#[test]
fn a_corrupt_serialized_pattern_is_rejected() {
    let json = serde_json::to_value(Pattern::from_cells([(0, 0), (64, 0)]).unwrap()).unwrap();
    for (key, damaged) in [
        ("branches", serde_json::json!([[[1, 2, 0, 0]]])),
        (
            "branches",
            serde_json::json!([[[1, 0, 0, 0], [0, 1, 0, 0]]]),
        ),
        ("leaves", serde_json::json!([[[1], [1]]])),
        ("leaves", serde_json::json!([[vec![1; 65]]])),
    ] {
        let mut json = json.clone();
        json[key] = damaged;
        assert!(serde_json::from_value::<Pattern>(json).is_err());
    }
}
