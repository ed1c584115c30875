use kvant_core::strategies::{bounded, seeded};
use kvant_core::{Topology, TopologyError};
use proptest::prelude::*;

#[test]
fn boards_print_canonically() {
    for (text, canonical) in [
        ("t30", "T30,30"),
        (":P30, 20", "P30,20"),
        ("T30+35,20", "T30+5,20"),
        ("T30,20-22", "T30,20-2"),
        ("T30+30,20", "T30,20"),
        ("K30,20", "K30,20*"),
        ("K30*-3,20", "K30*+1,20"),
        ("K31*+1,20", "K31*,20"),
        ("K6*+6,6", "K6*,6"),
        ("K6,4*-8", "K6,4*"),
        ("K6,4*+6", "K6,4*+1"),
        ("c30,20", "C30,20"),
        ("S30", "S30"),
        ("T0,20", "T0,20"),
        ("T0,0", "P0,0"),
        (":", "P0,0"),
    ] {
        assert_eq!(text.parse::<Topology>().unwrap().to_string(), canonical);
    }
}

#[test]
fn invalid_boards_name_the_cause() {
    use TopologyError::*;
    let too_large = |value: &str| TooLarge {
        value: value.into(),
    };
    for (text, error) in [
        ("T8+1,8+1", TwoShifts),
        ("T0+1,8", MisplacedShift),
        ("P8+1,8", MisplacedShift),
        ("K8*,8+1", MisplacedShift),
        ("K8*,8*", MisplacedTwist),
        ("T8*,8", MisplacedTwist),
        ("K0,8", ZeroSize),
        (
            "S8,9",
            OblongSphere {
                width: 8,
                height: 9,
            },
        ),
        ("T2000000001,1", too_large("2000000001")),
        ("T99999999999999999999,1", too_large("99999999999999999999")),
    ] {
        assert_eq!(text.parse::<Topology>(), Err(error), "{text}");
    }
    for (text, found) in [
        ("Q8", "'Q'"),
        ("T8x8", "'x'"),
        ("T8,", "end"),
        ("Té", "'é'"),
    ] {
        let message = text.parse::<Topology>().unwrap_err().to_string();
        assert!(message.contains(found), "{message}");
    }
}

#[test]
fn edges_are_joined_as_in_golly() {
    // Counted from the top left cell.
    for (board, position, expected) in [
        ("P30,20", (3, -1), None),
        ("T30,20", (-1, -1), Some((29, 19))),
        ("T30+5,20", (3, 20), Some((8, 0))),
        ("T30+5,20", (3, -1), Some((28, 19))),
        ("T30,20-2", (30, 1), Some((0, 19))),
        ("K30*,20", (3, -1), Some((26, 19))),
        ("K30*,20", (-1, -1), Some((0, 19))),
        ("K30,20*", (-1, 3), Some((29, 16))),
        ("K30*+1,20", (3, -1), Some((25, 19))),
        ("C30,20", (30, 3), Some((0, 16))),
        ("C30,20", (30, -1), Some((29, 0))),
        ("S30", (3, -1), Some((0, 3))),
        ("S30", (30, 3), Some((3, 29))),
    ] {
        let board: Topology = board.parse().unwrap();
        let area = board.area().unwrap();
        let found = board.cell_seen_at(area.x + position.0, area.y + position.1);
        assert_eq!(
            found.map(|(x, y)| (x - area.x, y - area.y)),
            expected,
            "{board} at {position:?}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn transposing_a_board_transposes_its_edge_mapping(board in bounded((1..9u64, 1..9u64))) {
        prop_assert_eq!(board.to_string().parse(), Ok(board));
        let area = board.area().unwrap();
        for x in area.x - 1..=area.x + area.width as i64 {
            for y in area.y - 1..=area.y + area.height as i64 {
                let transposed = board.transposed().cell_seen_at(y, x).map(|(y, x)| (x, y));
                prop_assert_eq!(board.cell_seen_at(x, y), transposed);
            }
        }
    }
}
