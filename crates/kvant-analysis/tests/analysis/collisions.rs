//! The two-glider collisions.

use kvant_analysis::{Approach, two_glider_collisions};
use std::collections::BTreeMap;

#[test]
fn there_are_71_with_the_known_outcomes() {
    let collisions = two_glider_collisions().unwrap();
    let head_on = collisions
        .iter()
        .filter(|it| it.approach == Approach::HeadOn);
    assert_eq!((collisions.len(), head_on.count()), (71, 33));

    let mut outcomes = BTreeMap::new();
    for collision in &collisions {
        assert_eq!(collision.pattern.population(), 10);
        *outcomes
            .entry(collision.fate.census().to_string())
            .or_insert(0) += 1;
    }
    let expected = [
        ("nothing", 28),
        ("1 block", 6),
        ("4 beehive", 5),
        ("1 blinker", 3),
        ("4 blinker", 3),
        ("6 block, 5 blinker, 2 pond", 3),
        ("3 block, 2 glider, 1 ship", 3),
        ("1 glider", 2),
        ("1 pond", 2),
        ("2 block", 2),
        ("4 block", 2),
        ("1 blinker, 1 loaf", 2),
        ("1 beehive", 1),
        ("1 boat", 1),
        ("1 loaf", 1),
        ("1 eater", 1),
        ("2 beehive", 1),
        ("6 blinker", 1),
        ("4 blinker, 1 glider", 1),
        ("1 blinker, 1 block, 1 loaf, 1 tub", 1),
        ("8 blinker, 4 beehive", 1),
        ("8 blinker, 4 block, 4 glider, 1 beehive, 1 ship", 1),
    ];
    assert_eq!(
        outcomes,
        expected
            .map(|(census, count)| (census.to_owned(), count))
            .into()
    );
}
