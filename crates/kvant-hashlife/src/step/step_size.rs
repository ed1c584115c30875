//! The decomposition of a step by level.
//!
//! A node's *full* step is a quarter of its side, in two halves. A shorter, *partial* step also has two
//! halves: the first is full or zero, as one bit of the step size says, and the second is what the
//! lower bits leave. So one descent advances the root by any number of generations.

use crate::leaf::LeafSteps;
use crate::store::{Id, Key, partial_result_key};
use kvant_core::BigUint;
use kvant_core::tile::low_bits;

/// The `variant` of a [`partial_result_key`] that has a serial number in place of the step size.
const SERIAL_VARIANT: u8 = 2;

/// A number of generations, prepared for a descent.
pub(crate) struct StepSize<'a> {
    generations: &'a BigUint,
    low_word: u64,
    /// The partial step of every level up to this one is zero.
    max_zero_level: u64,
    /// Distinguishes this step size from all others of more than 64 bits.
    serial_number: u64,
    from_odd: bool,
}

impl<'a> StepSize<'a> {
    /// Only a single generation may start `from_odd`, since full results start from even generations.
    pub(crate) fn new(generations: &'a BigUint, serial_number: u64, from_odd: bool) -> Self {
        Self {
            generations,
            low_word: generations.iter_u64_digits().next().unwrap_or(0),
            max_zero_level: generations.trailing_zeros().unwrap_or(0) + 2,
            serial_number,
            from_odd,
        }
    }

    /// A function from a node of `level` to the key of its partial result.
    #[inline(always)]
    pub(super) fn partial_key_builder(&self, level: u32) -> impl Fn(Id) -> Key + use<> {
        let bit_count = u64::from(level - 2);
        let (step, variant) = match bit_count.min(self.generations.bits()) {
            ..=64 => (self.low_word & low_bits(bit_count), self.from_odd.into()),
            _ => (self.serial_number, SERIAL_VARIANT),
        };
        move |node| partial_result_key(node, step, variant)
    }

    /// The partial step of a window of `level`.
    pub(super) fn partial_leaf_steps(&self, level: u32) -> LeafSteps {
        LeafSteps {
            count: (self.low_word & low_bits((level - 2).into())) as usize,
            from_odd: self.from_odd,
        }
    }

    /// Whether the first half of the partial step at `level` is full. If not, it is zero.
    pub(super) fn is_first_half_full(&self, level: u32) -> bool {
        self.generations.bit((level - 3).into())
    }

    /// Whether the second half of the partial step at `level` is zero. If not, it is partial.
    pub(super) fn is_second_half_zero(&self, level: u32) -> bool {
        u64::from(level - 1) <= self.max_zero_level
    }
}
