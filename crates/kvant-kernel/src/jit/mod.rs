//! The x86-64 compiler, for AVX2 and AVX-512.
//!
//! A rule's circuit is [`schedule`]d as a loop, given [`registers`], encoded by the [`assembler`] and
//! mapped as [`executable`] memory. [`tiers`] decides when that is worth the time.

mod assembler;
#[cfg(test)]
mod emulator;
mod executable;
mod instruction;
mod registers;
mod schedule;
mod tiers;

pub(crate) use assembler::Target;
pub(crate) use executable::CompiledCircuit;
pub(crate) use tiers::TieredCode;
