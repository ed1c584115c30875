//! The two methods of the *Kvant* article, which a person can follow.

use crate::Pins::{All, D, L, NotDL, NotDR, NotUL, NotUR, R, U};
use crate::{Face, Move, MoveKind, Pins, State, optimal};

const CENTRE: usize = 4;
/// Each edge dial, and the pins that turn all of the cross but that edge.
const EDGES: [(usize, Pins); 4] = [(1, D), (3, R), (5, L), (7, U)];
/// Each corner dial, and the pins that turn all of the face but that corner.
const CORNERS: [(usize, Pins); 4] = [(0, NotUL), (2, NotUR), (6, NotDL), (8, NotDR)];

/// A way to solve any state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Method {
    /// The fewest moves possible: at most 12.
    #[default]
    Optimal,
    /// At most 14 moves: line each dial up with its centre, and then turn the whole face to twelve.
    Fourteen,
    /// At most 26 moves: turn each dial to twelve, by a pair of moves that spares those before it.
    TwentySix,
}

impl Method {
    /// The moves that take `state` to [`State::SOLVED`].
    pub fn solve(self, state: &State) -> Vec<Move> {
        if self == Self::Optimal {
            return optimal::solve(state);
        }
        let (mut state, mut moves) = (*state, Vec::new());
        for face in Face::BOTH {
            let corners = if face == Face::Back {
                &CORNERS[..]
            } else {
                &[]
            };
            // Turns by an amount that is read off the dials, and returns that amount.
            let mut turn = |pins, amount: &dyn Fn([i32; 9]) -> i32| {
                let hours = amount(state.face(face).map(i32::from));
                let step = MoveKind { face, pins }.by(hours);
                state = state.after(step);
                moves.extend(Some(step).filter(|step| step.hours != 0));
                hours
            };
            if self == Self::Fourteen {
                for &(dial, others) in EDGES.iter().chain(corners) {
                    turn(others, &|dials| dials[dial] - dials[CENTRE]);
                }
                turn(All, &|dials| -dials[CENTRE]);
            } else {
                turn(All, &|dials| -dials[CENTRE]);
                for &(dial, others) in EDGES.iter().chain(corners) {
                    let hours = turn(All, &|dials| -dials[dial]);
                    turn(others, &|_| -hours);
                }
            }
        }
        moves
    }
}
