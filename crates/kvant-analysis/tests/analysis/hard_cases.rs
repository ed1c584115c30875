//! Patterns that are constructed to defeat a heuristic.

use crate::oracle::assert_matches_oracle;
use crate::*;
use kvant_analysis::{Analyzer, lifespan};
use kvant_core::{Count, Rule, Symmetry};

#[track_caller]
fn assert_stable(pattern: &Pattern, generation: u64, census: &str) {
    let fate = lifespan(pattern).unwrap();
    assert!(fate.is_stable(), "{fate}");
    assert_eq!(fate.generation(), generation);
    assert_eq!(fate.census().to_string(), census);
}

#[test]
fn nothing_is_stable_at_once() {
    assert_stable(&Pattern::new(), 0, "nothing");
}

#[test]
fn neighbours_that_need_nothing_of_each_other_are_counted_apart() {
    assert_stable(&parse_life("2ob2o$2ob2o!"), 0, "2 block");
    assert_stable(&parse_life("2ob2o$2ob2o2$2ob2o$2ob2o!"), 0, "4 block");
}

#[test]
fn pieces_that_need_each_other_are_one_object() {
    assert_stable(&parse_life("2o$o2bo$2b2o!"), 0, "1 aircraft carrier");
    assert_stable(&parse_life("o2bo$4o2$4o$o2bo!"), 0, "1 table on table");
    assert_stable(&parse_life("2o$o$3bo$2b2o!"), 0, "1 beacon");
    assert_eq!(
        lifespan(&parse_life(ESCORTED_SHIP))
            .unwrap()
            .census()
            .total(),
        1
    );
}

#[test]
fn objects_are_whole_in_every_phase() {
    let pulsar = advance_naively(&parse_life("5ob5o!"), 21).with_generation(0);
    for (object, census) in [
        (parse_life(PENTADECATHLON), "1 pentadecathlon"),
        (pulsar, "1 pulsar"),
        (parse_life("3o$3o$3o$3b3o$3b3o$3b3o!"), "1 figure eight"),
        (
            parse_life("3b2o$bo4bo$o$o5bo$6o!"),
            "1 heavyweight spaceship",
        ),
    ] {
        for phase in 0..15 {
            assert_stable(&advance_naively(&object, phase), phase, census);
        }
    }
}

#[test]
fn a_dead_cell_may_neighbour_three_objects() {
    // Lone cells are still lifes here. No two of these give a birth, and the three do.
    let trio = parse_with_rule("B3/S0", "obo2$bo!");
    let fate = lifespan(&trio).unwrap();
    assert!(fate.generation() > 0);
    assert_matches_oracle(&trio, &fate);
    // Any three of these four give a birth, and the four do not.
    assert_stable(&parse_with_rule("B3/S0", "obo2$obo!"), 0, "4 xs1_1");
}

#[test]
fn a_ship_may_pass_two_objects_that_only_together_disturb_it() {
    // A lone cell flies right, an upright domino stays, and any three neighbours give a birth.
    let rule = Rule::from_fn(|cells| match (cells.centre(), cells.count()) {
        (true, 1) => cells.at(0, 1) || cells.at(0, -1),
        (false, 1) => cells.at(-1, 0),
        (live, count) => !live && count == 3,
    });
    let ship = parse_life("o!").translated(-500, -2).with_rule(rule);
    assert_stable(&(&ship | &parse_life("o$o!")), 0, "1 xq1_1, 1 xs2_3");
    let both = ship | parse_life("obo$obo!");
    let fate = lifespan(&both).unwrap();
    assert!(fate.generation() > 500);
    assert_matches_oracle(&both, &fate);
}

#[test]
fn ships_may_fly_in_formation() {
    let glider = parse_life(GLIDER);
    for (dx, dy, phase) in [(5, 0, 0), (4, 4, 2), (0, 6, 1), (1000, 1000, 3)] {
        let pair = &glider | &advance_naively(&glider, phase).translated(dx, dy);
        assert_matches_oracle(&pair, &lifespan(&pair).unwrap());
    }
    assert_stable(&(&glider | &glider.translated(6, 0)), 0, "2 glider");
}

#[test]
fn a_fast_ship_may_catch_a_slow_one() {
    let ship = parse_life(LIGHTWEIGHT_SHIP).transformed(Symmetry::FlipX);
    let start = parse_life(GLIDER) | ship.translated(-500, 500);
    let fate = lifespan(&start).unwrap();
    assert!(fate.generation() > 1950);
    assert_matches_oracle(&start, &fate);
}

#[test]
fn a_glider_between_two_reflectors_is_one_oscillator() {
    let fate = lifespan(&parse_life(RELAY)).unwrap();
    assert!(fate.is_stable());
    assert_eq!((fate.generation(), fate.census().total()), (0.into(), 1));
    assert!(fate.census().to_string().starts_with("1 xp60_"));
}

#[test]
fn a_very_long_wait_is_jumped_over() {
    let distance = 1_000_000_000_000;
    let start = parse_life(GLIDER) | parse_life(BLOCK).translated(distance, distance);
    let fate = Analyzer::new()
        .with_limit(1 << 50)
        .lifespan(&start)
        .unwrap();
    assert!(fate.is_stable());
    assert_eq!(
        (fate.generation(), fate.population()),
        ((4 * distance as u64 - 10).into(), 0.into())
    );
}

#[test]
fn a_pattern_may_be_anywhere() {
    let far = parse_life(R_PENTOMINO).translated(Count::power_of_two(200), -7);
    assert_eq!(lifespan(&far), lifespan(&parse_life(R_PENTOMINO)));
}

#[test]
fn a_collision_after_the_limit_is_not_stability() {
    for distance in [10_000, 1 << 40, (1 << 60) - 10] {
        let start = parse_life(GLIDER) | parse_life(BLOCK).translated(distance, distance);
        assert!(
            !Analyzer::new()
                .with_limit(20_000)
                .lifespan(&start)
                .unwrap()
                .is_stable()
        );
        let miss = parse_life(GLIDER) | parse_life(BLOCK).translated(distance - 20, distance);
        assert_stable(&miss, 0, "1 block, 1 glider");
    }
}
