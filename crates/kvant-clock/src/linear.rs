//! Linear algebra modulo 12.
//!
//! Twelve is not prime, so elimination cannot divide. Euclid's algorithm on whole rows replaces
//! division, and keeps a triangular basis of the states that the moves reach. Row i starts as 12 on
//! dial i, which is 0 modulo 12, and its pivot falls to a divisor of 12 as moves are added.

use std::str::FromStr;

use crate::{Class, Error, Face, Move, MoveKind, Pins, State, negate_hours};

/// An effect on the 14 dials, and then the amount of each chosen move that produces it.
type BasisRow = [u8; 14 + 30];

/// A choice of the kinds of move that a solution may use.
///
/// ```
/// use kvant_clock::{MoveKind, MoveSet, State};
///
/// let state = State::random(1);
/// assert!(MoveSet::wca().solve(&state)?.len() <= 14);
///
/// let front: MoveSet = MoveKind::all().take(15).collect();
/// assert_eq!(front.reachable_states(), 12u64.pow(9));
/// assert!(front.solve(&state).is_err());
/// # Ok::<(), kvant_clock::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MoveSet {
    kinds: Vec<MoveKind>,
    basis: [BasisRow; 14],
}

impl MoveSet {
    /// The 14 moves of a WCA scramble, which solve each state in exactly one way.
    pub fn wca() -> Self {
        let used = |kind: &MoveKind| match kind.face {
            Face::Front => Pins::EVERY[..9].contains(&kind.pins),
            Face::Back => Pins::EVERY[4..9].contains(&kind.pins),
        };
        MoveKind::all().filter(used).collect()
    }

    /// The moves, in the order given and without repeats.
    pub fn kinds(&self) -> &[MoveKind] {
        &self.kinds
    }

    /// How many of the [`State::COUNT`] states these moves solve.
    pub fn reachable_states(&self) -> u64 {
        (0..14).map(|i| u64::from(12 / self.basis[i][i])).product()
    }

    /// A solution that uses each kind at most once, or [`Error::Unreachable`] if there is none.
    ///
    /// It need not be the shortest: a kind is used only if those before it cannot do its work.
    pub fn solve(&self, state: &State) -> Result<Vec<Move>, Error> {
        match self.solve_amounts(state.dials().map(negate_hours)) {
            (moves, true) => Ok(moves.filter(|step| step.hours != 0).collect()),
            (_, false) => Err(Error::Unreachable {
                one_in: State::COUNT / self.reachable_states(),
            }),
        }
    }

    /// One move of each kind, and whether together they add `effect` to the dials.
    pub(crate) fn solve_amounts(&self, effect: [u8; 14]) -> (impl Iterator<Item = Move>, bool) {
        let mut rest = build_row(effect);
        for (i, pivot) in self.basis.iter().enumerate() {
            reduce(&mut rest, pivot, i);
        }
        let moves =
            (self.kinds.iter().zip(14..)).map(move |(kind, i)| kind.by(-i32::from(rest[i])));
        (moves, rest[..14] == [0; 14])
    }

    fn add(&mut self, kind: MoveKind) {
        let mut new = build_row(kind.effect());
        new[14 + self.kinds.len()] = 1;
        self.kinds.push(kind);
        for (i, pivot) in self.basis.iter_mut().enumerate() {
            reduce(&mut new, pivot, i);
            while new[i] != 0 {
                std::mem::swap(&mut new, pivot);
                reduce(&mut new, pivot, i);
            }
        }
    }
}

fn build_row(effect: [u8; 14]) -> BasisRow {
    std::array::from_fn(|i| effect.get(i).copied().unwrap_or(0))
}

/// Subtracts `pivot` from `row` as often as it fits in `column`.
fn reduce(row: &mut BasisRow, pivot: &BasisRow, column: usize) {
    let times = negate_hours(row[column] / pivot[column]);
    for (entry, step) in row.iter_mut().zip(pivot) {
        *entry = (*entry + times * step) % 12;
    }
}

impl FromIterator<MoveKind> for MoveSet {
    fn from_iter<I: IntoIterator<Item = MoveKind>>(kinds: I) -> Self {
        let initial_row = |i| std::array::from_fn(|j| if i == j { 12 } else { 0 });
        let mut set = Self {
            kinds: Vec::new(),
            basis: std::array::from_fn(initial_row),
        };
        for kind in kinds {
            if !set.kinds.contains(&kind) {
                set.add(kind);
            }
        }
        set
    }
}

impl FromStr for MoveSet {
    type Err = Error;

    /// Reads kinds such as `f:UR b:~DL`, with spaces or commas between them. A [`Class`] letter stands
    /// for all its kinds: `B` on both faces, and `front:B` or `back:B` on one.
    fn from_str(text: &str) -> Result<Self, Error> {
        let mut kinds = Vec::new();
        for word in crate::split_words(text) {
            let (faces, letter) = match word.split_once(':') {
                Some(("front", letter)) => (&Face::BOTH[..1], letter),
                Some(("back", letter)) => (&Face::BOTH[1..], letter),
                _ => (&Face::BOTH[..], word),
            };
            match Class::ALL
                .into_iter()
                .find(|class| class.to_string() == letter)
            {
                Some(class) => kinds.extend(
                    MoveKind::all()
                        .filter(|kind| faces.contains(&kind.face) && kind.pins.class() == class),
                ),
                None => kinds.push(word.parse()?),
            }
        }
        Ok(kinds.into_iter().collect())
    }
}
