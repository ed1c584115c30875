//! The 30 kinds of move and what each does to the dials.

use crate::negate_hours;
use crate::state::{CORNERS, CROSS};

/// A side of the puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Face {
    /// The side towards you.
    Front,
    /// The other side, as seen after `y2`: a half turn that keeps twelve o'clock on top.
    Back,
}

impl Face {
    /// Front, then back.
    pub const BOTH: [Self; 2] = [Self::Front, Self::Back];

    /// The face behind this one.
    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// The pins that are up on a face, as seen from that face.
// The values have one bit for each pin, in the order UL, UR, DL, DR from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Pins {
    /// `UR`: the upper right pin.
    UR = 0b0010,
    /// `DR`: the lower right pin.
    DR = 0b1000,
    /// `DL`: the lower left pin.
    DL = 0b0100,
    /// `UL`: the upper left pin.
    UL = 0b0001,
    /// `U`: the upper pair.
    U = 0b0011,
    /// `R`: the right pair.
    R = 0b1010,
    /// `D`: the lower pair.
    D = 0b1100,
    /// `L`: the left pair.
    L = 0b0101,
    /// `ALL`: all four.
    All = 0b1111,
    /// `UL+DR`: the falling diagonal.
    UlDr = 0b1001,
    /// `UR+DL`: the rising diagonal.
    UrDl = 0b0110,
    /// `~UL`: all but the upper left.
    NotUL = 0b1110,
    /// `~UR`: all but the upper right.
    NotUR = 0b1101,
    /// `~DL`: all but the lower left.
    NotDL = 0b1011,
    /// `~DR`: all but the lower right.
    NotDR = 0b0111,
}

/// The moves that are alike when the puzzle is rotated or turned over, lettered as in *Kvant*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Class {
    /// Four pins.
    A,
    /// Three pins.
    B,
    /// Two adjacent pins.
    C,
    /// Two opposite pins.
    D,
    /// One pin.
    E,
}

impl Class {
    /// A to E.
    pub const ALL: [Self; 5] = [Self::A, Self::B, Self::C, Self::D, Self::E];
}

impl Pins {
    /// Every setting. The first nine are those that the WCA names, in the order of its scrambles.
    pub const EVERY: [Self; 15] = {
        use Pins::*;
        [
            UR, DR, DL, UL, U, R, D, L, All, UlDr, UrDl, NotUL, NotUR, NotDL, NotDR,
        ]
    };

    /// The class of the moves that have these pins up.
    pub fn class(self) -> Class {
        match (self as u8).count_ones() {
            4 => Class::A,
            3 => Class::B,
            1 => Class::E,
            _ if matches!(self, Self::UlDr | Self::UrDl) => Class::D,
            _ => Class::C,
        }
    }
}

/// One of the 30 kinds of move: a face and the pins that are up on it. Written `f:UR` or `b:~DL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MoveKind {
    /// The face on which the pins are up.
    pub face: Face,
    /// The pins.
    pub pins: Pins,
}

impl MoveKind {
    /// All 30, the front's first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (Face::BOTH.into_iter()).flat_map(|face| Pins::EVERY.map(|pins| Self { face, pins }))
    }

    /// The move of this kind that turns by `hours` clockwise, or anticlockwise if negative.
    pub fn by(self, hours: i32) -> Move {
        let hours = hours.rem_euclid(12) as u8;
        Move { kind: self, hours }
    }

    /// What one hour of this move adds to each of the 14 dials.
    pub fn effect(self) -> [u8; 14] {
        // The pins that each dial of a face touches, row by row.
        const TOUCHED: [u8; 9] = [1, 3, 2, 5, 15, 10, 4, 12, 8];
        let near = TOUCHED.map(|pins| u8::from(pins & self.pins as u8 != 0));
        let mut dials = [0; 14];
        match self.face {
            Face::Front => dials[..9].copy_from_slice(&near),
            Face::Back => {
                dials[9..].copy_from_slice(&CROSS.map(|i| near[i]));
                for (_, front, back) in CORNERS {
                    dials[front] = negate_hours(near[back]);
                }
            }
        }
        dials
    }
}

/// A turn of a wheel beside a pin that is up. Written `f:UR=5` or `b:~DL=11`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Move {
    /// The face and pins.
    pub kind: MoveKind,
    /// How far it turns, clockwise as seen from its own face. Twelve hours make a full circle.
    pub hours: u8,
}
