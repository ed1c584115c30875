use kvant_clock::{Class, Clock, Error, Face, Method, Move, MoveKind, MoveSet};
use kvant_clock::{Puzzle, Sequence, State};

/// Tomas Rokicki's count of the states at each distance.
const STATES_AT: [u64; 13] = [
    1,
    330,
    51_651,
    4_947_912,
    317_141_342,
    14_054_473_232,
    428_862_722_294,
    8_621_633_953_202,
    101_600_180_118_726,
    528_107_928_328_516,
    613_251_601_892_918,
    31_893_880_879_492,
    39_248,
];

/// The number of `moves`, which must solve `state`.
fn length(state: &State, moves: Vec<Move>) -> usize {
    assert_eq!(Clock.replay(state, moves.clone()), Ok(State::SOLVED));
    assert!(moves.iter().all(|step| (1..12).contains(&step.hours)));
    moves.len()
}

#[test]
fn proven_optima_are_met() {
    let mut count = 0;
    for row in crate::list_rows(include_str!("optimal.tsv")) {
        let row: Vec<_> = row.split('\t').collect();
        let (state, optimum): (State, usize) = (row[0].parse().unwrap(), row[1].parse().unwrap());
        let given: Sequence = row[3].parse().unwrap();
        assert_eq!(length(&state, given.moves), optimum);
        for state in [state, state.flipped()] {
            assert_eq!(length(&state, Clock.solve(&state)), optimum, "{state}");
        }
        count += 1;
    }
    assert_eq!(count, 44);
}

#[test]
fn optimal_lengths_fit_the_published_distribution() {
    const SAMPLES: u64 = 100_000;
    assert_eq!(STATES_AT.iter().sum::<u64>(), State::COUNT);
    // Rare lengths are pooled with 6 and with 11.
    let mut bins = [(0.0, 0.0); 6];
    for (distance, states) in STATES_AT.into_iter().enumerate() {
        bins[distance.clamp(6, 11) - 6].0 += states as f64 / State::COUNT as f64 * SAMPLES as f64;
    }
    for state in (0..SAMPLES).map(State::random) {
        let distance = length(&state, Clock.solve(&state));
        assert!(distance <= 12);
        bins[distance.clamp(6, 11) - 6].1 += 1.0;
    }
    let term = |(expected, observed): (f64, f64)| (observed - expected).powi(2) / expected;
    let chi_square: f64 = bins.map(term).iter().sum();
    // The 1% point on 5 degrees of freedom.
    assert!(chi_square < 15.09, "{chi_square} from {bins:?}");
}

#[test]
fn near_states_agree_with_search() {
    let mut counts = [0; 4];
    for (i, found) in Clock
        .explore(&State::SOLVED, 60_000)
        .take(60_000)
        .enumerate()
    {
        let (state, distance) = found.unwrap();
        counts[distance] += 1;
        if distance < 2 || i % 16 == 0 {
            assert_eq!(length(&state, Clock.solve(&state)), distance);
        }
    }
    assert_eq!(counts[..3], STATES_AT[..3]);
    for (seed, count) in (0..3000).zip((3..=9).cycle()) {
        let mut state = State::SOLVED;
        Clock.scramble(&mut state, count, seed);
        assert!(length(&state, Clock.solve(&state)) <= count);
    }
}

/// Classes A and C on both faces, and one more class on the back.
fn build_move_set(class: Class) -> MoveSet {
    let used = |kind: &MoveKind| match kind.pins.class() {
        Class::A | Class::C => true,
        other => other == class && kind.face == Face::Back,
    };
    MoveKind::all().filter(used).collect()
}

#[test]
fn the_articles_methods() {
    let (fourteen, mut longest) = (build_move_set(Class::B), [0, 0]);
    for state in (0..10_000).map(State::random) {
        for (method, longest) in [Method::Fourteen, Method::TwentySix]
            .iter()
            .zip(&mut longest)
        {
            *longest = length(&state, method.solve(&state)).max(*longest);
        }
        let mut both = [
            Method::Fourteen.solve(&state),
            fourteen.solve(&state).unwrap(),
        ];
        both.iter_mut().for_each(|moves| moves.sort());
        assert_eq!(both[0], both[1]);
    }
    assert_eq!(longest, [14, 26]);
    assert_eq!(build_move_set(Class::C).reachable_states(), 12u64.pow(10));
}

#[test]
fn independent_moves_may_reach_only_half_of_the_states() {
    let set = "f:DL f:DR f:L f:U f:UR f:~UL b:D b:L b:R b:UL b:UR+DL b:~DL b:~DR b:~UL";
    let (set, mut reached): (MoveSet, _) = (set.parse().unwrap(), 0);
    assert_eq!(set.reachable_states(), State::COUNT / 2);
    for state in (0..1000).map(State::random) {
        match set.solve(&state) {
            Ok(moves) => reached += usize::from(length(&state, moves) <= 14),
            Err(error) => assert_eq!(error, Error::Unreachable { one_in: 2 }),
        }
    }
    assert!((450..550).contains(&reached), "{reached}");
}

#[test]
fn any_set_solves_whatever_its_own_moves_scramble() {
    for seed in 0..2000 {
        let (mut state, count) = (State::SOLVED, seed as usize % 50);
        let scramble = Clock.scramble(&mut state, count, seed);
        let set: MoveSet = scramble.iter().map(|step| step.kind).collect();
        let moves = set.solve(&state).unwrap();
        assert!(moves.iter().all(|step| set.kinds().contains(&step.kind)));
        assert!(length(&state, moves) <= set.kinds().len());
        if set.kinds().len() < 10 {
            assert!(set.solve(&State::random(!seed)).is_err());
        }
    }
    for set in [MoveSet::wca(), MoveKind::all().collect()] {
        assert_eq!(set.reachable_states(), State::COUNT);
    }
}
