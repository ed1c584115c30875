//! Vector instructions with their registers, independent of the encoding.

use super::schedule::{Address, Shift};
use crate::circuit::Gate;

/// The number of a vector register.
pub(super) type Register = usize;

#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Register(Register),
    Memory(Address),
}

/// The destination comes first, and the operands follow in x86 order.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Move(Register, Operand),
    Store(Address, Register),
    Shift(Shift, Register, Register),
    /// For [`Gate::AndNot`] the first operand is the inverted one.
    Binary(Gate<()>, Register, Register, Operand),
    /// The destination is also the first input of the truth table.
    Ternary(u8, Register, Register, Operand),
    /// Leaves the loop if all outputs have been stored.
    EndIteration,
}

/// One loop.
#[derive(Debug)]
pub(super) struct LoopProgram {
    pub(super) prologue: Vec<Instruction>,
    /// After it, the pointers advance by [`UNROLL`](super::schedule::UNROLL) rows and it repeats.
    pub(super) body: Vec<Instruction>,
    pub(super) spill_slot_count: usize,
}
