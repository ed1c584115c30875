//! One logic gate.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A gate whose inputs are of type `I`. Every gate in a circuit maps all-zero inputs to 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate<I> {
    /// `a & b`.
    And([I; 2]),
    /// `a | b`.
    Or([I; 2]),
    /// `a ^ b`.
    Xor([I; 2]),
    /// `a & !b`.
    AndNot([I; 2]),
    /// Bit `4 * a + 2 * b + c` of the truth table.
    Ternary(u8, [I; 3]),
}

/// A value on which gates act bit by bit.
pub trait Bitwise:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T> Bitwise for T where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>
{
}

/// The truth tables of the three inputs of a [`Gate::Ternary`]. A formula applied to them yields the
/// truth table of that formula.
pub const TERNARY_INPUTS: [u8; 3] = [0xf0, 0xcc, 0xaa];

impl<I: Copy> Gate<I> {
    /// The two or three inputs.
    #[inline]
    pub fn inputs(&self) -> &[I] {
        match self {
            Self::And(inputs) | Self::Or(inputs) | Self::Xor(inputs) | Self::AndNot(inputs) => {
                inputs
            }
            Self::Ternary(_, inputs) => inputs,
        }
    }

    /// The same function of other inputs.
    #[inline]
    pub fn map<J>(self, convert: impl FnMut(I) -> J) -> Gate<J> {
        match self {
            Self::And(inputs) => Gate::And(inputs.map(convert)),
            Self::Or(inputs) => Gate::Or(inputs.map(convert)),
            Self::Xor(inputs) => Gate::Xor(inputs.map(convert)),
            Self::AndNot(inputs) => Gate::AndNot(inputs.map(convert)),
            Self::Ternary(table, inputs) => Gate::Ternary(table, inputs.map(convert)),
        }
    }
}

impl<V: Bitwise> Gate<V> {
    /// The output of a gate whose inputs are values.
    #[inline]
    pub fn evaluate(self) -> V {
        match self {
            Self::And([a, b]) => a & b,
            Self::Or([a, b]) => a | b,
            Self::Xor([a, b]) => a ^ b,
            Self::AndNot([a, b]) => a & !b,
            Self::Ternary(table, [a, b, c]) => {
                let zero = a & !a;
                let by_c = [zero, !c, c, !zero];
                let cofactor = |index: u8| by_c[usize::from(table >> (2 * index) & 3)];
                let select = |mask: V, set: V, clear: V| (set ^ clear) & mask ^ clear;
                select(
                    a,
                    select(b, cofactor(3), cofactor(2)),
                    select(b, cofactor(1), cofactor(0)),
                )
            }
        }
    }
}
