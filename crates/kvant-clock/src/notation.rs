//! Moves as text: the WCA's notation, extended to all 30 kinds, and the class letters of *Kvant*.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use crate::{Class, Error, Face, Move, MoveKind, MoveSet, Pins, State, negate_hours};

/// The names of [`Pins::EVERY`].
const NAMES: [&str; 15] = [
    "UR", "DR", "DL", "UL", "U", "R", "D", "L", "ALL", "UL+DR", "UR+DL", "~UL", "~UR", "~DL", "~DR",
];

/// The same in [`Notation::Classes`].
const CLASS_NAMES: [&str; 15] = [
    "E(UR)", "E(DR)", "E(DL)", "E(UL)", "C(U)", "C(R)", "C(D)", "C(L)", "A", "D(UL)", "D(UR)",
    "B(UL)", "B(UR)", "B(DL)", "B(DR)",
];

/// How the pins of a move are written. Parsing accepts both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Notation {
    /// The pins that are up: `UR3+`, `~DL2-`.
    #[default]
    Wca,
    /// The [`Class`] and, in parentheses, its orientation: the pin that is down for B, the pair for C,
    /// the upper pin for D and the pin for E. `A1+`, `B(DL)2-`, `C(U)6+`, `D(UL)1-`, `E(UR)3+`.
    Classes,
}

impl Notation {
    fn name(self, pins: Pins) -> &'static str {
        let index = Pins::EVERY
            .iter()
            .take_while(|&&known| known != pins)
            .count();
        match self {
            Self::Wca => NAMES[index],
            Self::Classes => CLASS_NAMES[index],
        }
    }

    /// A move as seen from its own face, such as `UR3+`.
    pub fn format_turn(self, step: Move) -> String {
        let name = self.name(step.kind.pins);
        match step.hours % 12 {
            hours @ ..=6 => format!("{name}{hours}+"),
            hours => format!("{name}{}-", negate_hours(hours)),
        }
    }
}

fn parse_pins(name: &str) -> Option<Pins> {
    let has_name = |&pins: &Pins| {
        [Notation::Wca, Notation::Classes]
            .iter()
            .any(|notation| notation.name(pins) == name)
    };
    Pins::EVERY.into_iter().find(has_name)
}

/// A scramble or a solution, as one would perform it.
///
/// | Word | Meaning |
/// |---|---|
/// | `UR3+`, `ALL2-` | With those pins up, turn the face now in front by 0 to 6 hours, clockwise for `+` |
/// | `UL+DR3+`, `~UL2-` | The same, for the [`Pins`] that the WCA does not name |
/// | `A1+`, `B(DL)2-` | The same, in [`Notation::Classes`] |
/// | `y2` | Turn the puzzle over |
/// | `UR`, at the end | Leave that pin up, as WCA scrambles did until 2024 |
/// | `f:UR=5`, `b:~DL=11` | A [`Move`] as it prints by itself; `f` is the face now in front |
///
/// ```
/// use kvant_clock::{Sequence, State};
///
/// let state = State::random(7);
/// let text = Sequence::wca(&state).to_string();
/// assert_eq!(text.parse::<Sequence>()?.apply(State::SOLVED), state);
///
/// assert_eq!("f:U=8 b:~UR=1".parse::<Sequence>()?.to_string(), "U4- y2 ~UR1+ y2");
/// # Ok::<(), kvant_clock::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sequence {
    /// The moves, with faces named as the puzzle is held at the start. `U0+` is one of zero hours.
    pub moves: Vec<Move>,
    /// Whether the puzzle ends up turned over.
    pub flipped: bool,
    /// The pins left up at the end, on the face then in front. They move no dial.
    pub pins_up: Option<Pins>,
}

impl Sequence {
    /// The one WCA scramble that leaves a solved puzzle showing `state`.
    pub fn wca(state: &State) -> Self {
        static WCA: LazyLock<MoveSet> = LazyLock::new(MoveSet::wca);
        let (amounts, _) = WCA.solve_amounts(state.flipped().dials());
        Self {
            moves: amounts.collect(),
            flipped: true,
            pins_up: None,
        }
    }

    /// Performs the sequence on `state`, and returns the puzzle as it is then held.
    pub fn apply(&self, state: State) -> State {
        let state = self.moves.iter().copied().fold(state, State::after);
        if self.flipped { state.flipped() } else { state }
    }

    /// The number of moves that turn something.
    pub fn length(&self) -> usize {
        self.moves.iter().filter(|m| m.hours % 12 != 0).count()
    }
}

impl From<Vec<Move>> for Sequence {
    /// Leaves the puzzle held as it was for the last move.
    fn from(moves: Vec<Move>) -> Self {
        Self {
            flipped: moves.last().is_some_and(|m| m.kind.face == Face::Back),
            moves,
            pins_up: None,
        }
    }
}

impl FromStr for Sequence {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (mut sequence, mut last_pin) = (Self::default(), None);
        for word in crate::split_words(text) {
            if let Some(pin) = parse_pins(word).filter(|pins| pins.class() == Class::E) {
                let up = pin as u8 | sequence.pins_up.map_or(0, |pins| pins as u8);
                sequence.pins_up = Pins::EVERY.into_iter().find(|&pins| pins as u8 == up);
                last_pin = Some(pin);
            } else if let Some(pin) = last_pin {
                return Err(Error::EarlyPin(pin));
            } else if word == "y2" {
                sequence.flipped ^= true;
            } else {
                let mut step: Move = word.parse()?;
                if sequence.flipped {
                    step.kind.face = step.kind.face.other();
                }
                sequence.moves.push(step);
            }
        }
        Ok(sequence)
    }
}

impl Sequence {
    /// The sequence as text. `Display` uses [`Notation::Wca`].
    pub fn format(&self, notation: Notation) -> String {
        let (mut words, mut front) = (Vec::new(), Face::Front);
        for &step @ Move { kind, .. } in &self.moves {
            if std::mem::replace(&mut front, kind.face) != kind.face {
                words.push("y2".into());
            }
            words.push(notation.format_turn(step));
        }
        if self.flipped != (front == Face::Back) {
            words.push("y2".into());
        }
        let up = self.pins_up.map_or(0, |pins| pins as u8);
        let pins = Pins::EVERY[..4].iter().filter(|&&pin| pin as u8 & up != 0);
        words.extend(pins.map(Pins::to_string));
        words.join(" ")
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.format(Notation::Wca))
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["A", "B", "C", "D", "E"][*self as usize])
    }
}

impl fmt::Display for Pins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Notation::Wca.name(*self))
    }
}

impl fmt::Display for MoveKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", ["f", "b"][self.face as usize], self.pins)
    }
}

impl FromStr for MoveKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (face, pins) = match text.split_once(':') {
            Some(("f", name)) => (Face::Front, parse_pins(name)),
            Some(("b", name)) => (Face::Back, parse_pins(name)),
            _ => (Face::Front, None),
        };
        let pins = pins.ok_or_else(|| Error::BadKind(text.into()))?;
        Ok(Self { face, pins })
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.kind, self.hours % 12)
    }
}

impl FromStr for Move {
    type Err = Error;

    /// Reads `b:UR=5`, or a move of the front such as `UR5+`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            if let Some((kind, hours)) = text.split_once('=') {
                let hours = hours.parse().ok().filter(|&hours| hours < 12)?;
                return Some(Self {
                    kind: kind.parse().ok()?,
                    hours,
                });
            }
            let mut rest = text.chars();
            let sign = match rest.next_back()? {
                '+' => 1,
                '-' | '−' | '–' => -1,
                _ => return None,
            };
            let hours = rest.next_back()?.to_digit(7)? as i32;
            let (face, pins) = (Face::Front, parse_pins(rest.as_str())?);
            Some(MoveKind { face, pins }.by(sign * hours))
        };
        parse().ok_or_else(|| Error::BadToken(text.into()))
    }
}
