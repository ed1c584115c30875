use kvant_clock::{Clock, Error, MoveKind, MoveSet, Notation, Pins, Puzzle, Sequence, State};

#[test]
fn wca_scrambles_are_read_and_written() {
    let mut count = 0;
    for row in crate::list_rows(include_str!("scrambles.txt")) {
        let (text, faces) = row.split_once(" => ").unwrap();
        let (scramble, state): (Sequence, State) = (text.parse().unwrap(), faces.parse().unwrap());
        assert_eq!(scramble.apply(State::SOLVED), state);
        assert_eq!(scramble.to_string(), text);
        let mut rebuilt = Sequence::wca(&state);
        rebuilt.pins_up = scramble.pins_up;
        assert_eq!(rebuilt, scramble);
        count += 1;
    }
    assert_eq!(count, 10);
}

#[test]
fn any_moves_survive_being_written_either_way() {
    for seed in 0..200 {
        let mut state = State::SOLVED;
        let moves = Clock.scramble(&mut state, seed as usize % 20, seed);
        let plain: String = moves.iter().map(|step| format!("{step}\r\n")).collect();
        assert_eq!(
            plain.parse::<Sequence>().unwrap().apply(State::SOLVED),
            state
        );
        let sequence = Sequence::from(moves);
        assert_eq!(
            sequence.format(Notation::Classes).parse().as_ref(),
            Ok(&sequence)
        );
        assert_eq!(sequence.to_string().parse(), Ok(sequence));
    }
    assert_eq!("U6-, R1−".parse::<Sequence>(), "U6+ R1-".parse());
}

#[test]
fn class_letters_name_moves_and_move_sets() {
    for kind in MoveKind::all() {
        let text = Notation::Classes.format_turn(kind.by(1));
        assert!(text.starts_with(&kind.pins.class().to_string()), "{text}");
    }
    assert_eq!(
        "A1+ B(DL)2- y2 D(UR)6+ C(D)1-".parse::<Sequence>(),
        "ALL1+ ~DL2- y2 UR+DL6+ D1-".parse()
    );
    let fourteen: MoveSet = "A C back:B".parse().unwrap();
    assert_eq!(
        (fourteen.kinds().len(), fourteen.reachable_states()),
        (14, State::COUNT)
    );
    assert_eq!("front:D".parse::<MoveSet>(), "f:UL+DR f:UR+DL".parse());
}

#[test]
fn bad_text_is_named() {
    for token in [
        "UR7+", "UR3", "U", "X1+", "+", "1+", "é", "y", "f:U=12", "U11+",
    ] {
        let error = format!("U1+ {token} y2").parse::<Sequence>();
        assert_eq!(error, Err(Error::BadToken(token.into())));
    }
    let early = "UR DR U1+".parse::<Sequence>();
    assert_eq!(early, Err(Error::EarlyPin(Pins::DR)));
    assert_eq!("f:U R".parse::<MoveSet>(), Err(Error::BadKind("R".into())));
    for (text, message) in [
        ("1 2 3", "this has 3"),
        ("0 0 12 0 0 0 0 0 0 0 0 0 0 0", "dial 3 is \"12\""),
        ("0 -1", "dial 2 is \"-1\""),
        ("0 0 0 0 0 0 0 0 0 / 0 0 0 0 0 0 0 0 99", "dial 18"),
        (
            "0 0 5 0 0 0 0 0 0 / 5 0 0 0 0 0 0 0 0",
            "front's UR shows 5, so the dial behind it must show 7, not 5",
        ),
    ] {
        let error = text.parse::<State>().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn serde_checks_a_state() {
    let json = serde_json::to_string(&State::random(1)).unwrap();
    assert_eq!(serde_json::from_str(&json).ok(), Some(State::random(1)));
    assert!(serde_json::from_str::<State>("[12,0,0,0,0,0,0,0,0,0,0,0,0,0]").is_err());
}
