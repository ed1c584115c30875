//! Boolean functions of the nine cells of a neighbourhood.

use kvant_core::rule::{Surroundings, Table};
use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A function's value on each of the 512 neighbourhoods, in the order of [`Surroundings::all`].
/// It also serves as a set of neighbourhoods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TruthTable(pub(crate) [u64; 8]);

impl TruthTable {
    pub(crate) const ZERO: Self = Self([0; 8]);

    /// The set that holds only the neighbourhood with no live cell.
    pub(crate) const EMPTY_NEIGHBOURHOOD: Self = Self([1, 0, 0, 0, 0, 0, 0, 0]);

    /// The nine cells, by row from the top and then by column from the west.
    pub(crate) const CELLS: [[Self; 3]; 3] = {
        let mut cells = [[Self::ZERO; 3]; 3];
        let mut index = 0;
        while index < 9 * 512 {
            let (cell, neighbourhood) = (index / 512, index % 512);
            cells[cell / 3][cell % 3].0[neighbourhood / 64] |=
                (neighbourhood as u64 >> (8 - cell) & 1) << (neighbourhood % 64);
            index += 1;
        }
        cells
    };

    #[inline(always)]
    pub(crate) fn count_ones(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub(crate) fn is_zero(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// A hash that is linear: `(a ^ b).linear_hash() == a.linear_hash() ^ b.linear_hash()`.
    #[inline(always)]
    pub(crate) fn linear_hash(self) -> u64 {
        let mix = |hash: u64, word| hash.rotate_left(23) ^ hash << 7 ^ word;
        self.0.into_iter().fold(0, mix)
    }
}

impl From<&Table> for TruthTable {
    fn from(table: &Table) -> Self {
        let mut words = [0; 8];
        for (index, cells) in Surroundings::all().enumerate() {
            words[index / 64] |= u64::from(table.next(cells)) << (index % 64);
        }
        Self(words)
    }
}

macro_rules! implement_operator {
    ($operator:ident, $method:ident) => {
        impl $operator for TruthTable {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    };
}

implement_operator!(BitAnd, bitand);
implement_operator!(BitOr, bitor);
implement_operator!(BitXor, bitxor);

impl Not for TruthTable {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self([!0; 8])
    }
}
