//! The dials.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Face, Move, Pins, negate_hours};

/// A face's top, left, centre, right and bottom dials.
pub(crate) const CROSS: [usize; 5] = [1, 3, 4, 5, 7];

/// Each corner's pin and dial on one face, and the dial on the same axle on the other face.
pub(crate) const CORNERS: [(Pins, usize, usize); 4] = [
    (Pins::UL, 0, 2),
    (Pins::UR, 2, 0),
    (Pins::DL, 6, 8),
    (Pins::DR, 8, 6),
];

/// The 14 free dials, each from 0 (twelve o'clock) to 11: the front row by row, and then the
/// back's top, left, centre, right and bottom. A back corner is minus the front corner on its axle.
///
/// As text it is those 14 numbers, or 18 for both faces row by row, with spaces, commas or
/// slashes between them.
///
/// ```
/// use kvant_clock::{Face, State};
///
/// let state: State = "8 10 11 7 7 8 11 2 5 / 1 3 4 6 0 1 7 6 1".parse()?;
/// assert_eq!(state.to_string(), "8 10 11 7 7 8 11 2 5 3 6 0 1 6");
/// assert_eq!(state.face(Face::Back), [1, 3, 4, 6, 0, 1, 7, 6, 1]);
/// # Ok::<(), kvant_clock::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "[u8; 14]", into = "[u8; 14]"))]
pub struct State([u8; 14]);

impl State {
    /// Every dial at twelve o'clock.
    pub const SOLVED: Self = Self([0; 14]);

    /// The number of states, all of which can be reached.
    pub const COUNT: u64 = 12u64.pow(14);

    /// A uniformly random state. A seed gives the same state on every platform.
    pub fn random(seed: u64) -> Self {
        let mut rng = kvant_puzzle::SeededRng::new(seed);
        Self(std::array::from_fn(|_| rng.next_below::<32>(12) as u8))
    }

    /// The state that shows these two faces, each row by row as seen from its own side.
    pub fn from_faces(front: [u8; 9], back: [u8; 9]) -> Result<Self, Error> {
        check_range(&[front, back].concat())?;
        for (corner, near, far) in CORNERS {
            let (front, back) = (front[near], back[far]);
            if back != negate_hours(front) {
                return Err(Error::Corners {
                    corner,
                    front,
                    back,
                });
            }
        }
        Ok(Self::join(front, back))
    }

    fn join(front: [u8; 9], back: [u8; 9]) -> Self {
        Self(std::array::from_fn(|i| match i {
            ..9 => front[i],
            _ => back[CROSS[i - 9]],
        }))
    }

    /// The 14 dials.
    pub fn dials(&self) -> [u8; 14] {
        self.0
    }

    /// The nine dials of a face, row by row as seen from its own side.
    pub fn face(&self, face: Face) -> [u8; 9] {
        let mut dials = std::array::from_fn(|i| self.0[i]);
        if face == Face::Back {
            for (i, &hours) in CROSS.into_iter().zip(&self.0[9..]) {
                dials[i] = hours;
            }
            for (_, front, back) in CORNERS {
                dials[back] = negate_hours(self.0[front]);
            }
        }
        dials
    }

    /// The same puzzle turned over by `y2`.
    #[must_use]
    pub fn flipped(&self) -> Self {
        Self::join(self.face(Face::Back), self.face(Face::Front))
    }

    /// The state that `step` leads to.
    #[must_use]
    pub fn after(self, step: Move) -> Self {
        let (effect, hours) = (step.kind.effect(), step.hours % 12);
        Self(std::array::from_fn(|i| {
            (self.0[i] + effect[i] * hours) % 12
        }))
    }
}

fn build_dial_error(index: usize, text: impl ToString) -> Error {
    let (number, text) = (index + 1, text.to_string());
    Error::BadDial { number, text }
}

fn check_range(dials: &[u8]) -> Result<(), Error> {
    let bad = dials.iter().position(|&hours| hours >= 12);
    bad.map_or(Ok(()), |i| Err(build_dial_error(i, dials[i])))
}

impl TryFrom<[u8; 14]> for State {
    type Error = Error;

    fn try_from(dials: [u8; 14]) -> Result<Self, Error> {
        check_range(&dials).map(|()| Self(dials))
    }
}

impl From<State> for [u8; 14] {
    fn from(state: State) -> Self {
        state.0
    }
}

impl FromStr for State {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let words = crate::split_words(text).enumerate();
        let dials = words.map(|(i, word)| word.parse().map_err(|_| build_dial_error(i, word)));
        let dials: Vec<u8> = dials.collect::<Result<_, _>>()?;
        if let ([front, back], []) = dials.as_chunks() {
            return Self::from_faces(*front, *back);
        }
        let count = Error::DialCount(dials.len());
        <[u8; 14]>::try_from(dials).or(Err(count))?.try_into()
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.map(|hours| hours.to_string()).join(" "))
    }
}
