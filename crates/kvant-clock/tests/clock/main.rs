//! The Clock against tables of known answers, breadth-first search and replay.

mod notation;
mod solvers;

use kvant_clock::{Class, Clock, Face, MoveKind, Puzzle, State};

fn list_rows(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.starts_with('#'))
}

#[test]
fn the_thirty_moves_and_their_classes() {
    let mut listed = Vec::new();
    for row in list_rows(include_str!("effects.txt")) {
        let row: Vec<_> = row.split_whitespace().collect();
        for (face, effect) in [("f", &row[2..4]), ("b", &row[4..6])] {
            let kind: MoveKind = format!("{face}:{}", row[0]).parse().unwrap();
            let found = kind
                .effect()
                .map(|hours| hours.to_string().replace("11", "-"));
            assert_eq!(found.concat(), effect.concat(), "{kind}");
            assert_eq!(format!("{:?}", kind.pins.class()), row[1]);
            listed.push(kind);
        }
    }
    listed.sort_by_key(|kind| kind.face);
    assert!(MoveKind::all().eq(listed));
    let size = |class| MoveKind::all().filter(|k| k.pins.class() == class).count();
    let sizes = [Class::A, Class::B, Class::C, Class::D, Class::E].map(size);
    assert_eq!(sizes, [2, 8, 8, 4, 8]);
}

#[test]
fn turning_over_exchanges_the_faces_moves() {
    for (seed, step) in (0..).zip(Clock.moves(&State::SOLVED)) {
        let (state, mut mirrored) = (State::random(seed), step);
        mirrored.kind.face = step.kind.face.other();
        assert_eq!(state.flipped().after(mirrored).flipped(), state.after(step));
        let [front, back] = Face::BOTH.map(|face| state.face(face));
        assert_eq!(State::from_faces(front, back), Ok(state));
    }
}

#[test]
fn random_dials_are_uniform_and_independent() {
    let mut counts = [[0.0f64; 144]; 14];
    for seed in 0..28_800 {
        let dials = State::random(seed).dials();
        for (i, counts) in counts.iter_mut().enumerate() {
            counts[usize::from(dials[i] * 12 + dials[(i + 1) % 14])] += 1.0;
        }
    }
    for counts in counts {
        let chi_square: f64 = counts.iter().map(|n| (n - 200.0).powi(2) / 200.0).sum();
        assert!(chi_square < 215.0, "{chi_square} on 143 degrees of freedom");
    }
}
