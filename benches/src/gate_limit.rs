//! The CPU's upper bound for Life: the circuit's gate count, with no loads, stores or shifts.

use kvant_kernel::{SimdVisitor, select, simd::prelude::*};
use kvant_life::SimdLevel;
use std::hint::black_box;

/// The number of cell updates whose gates [`run_gates`] executes.
pub(crate) const CELL_UPDATE_COUNT: u64 = 1 << 32;

pub(crate) fn run_gates() -> u64 {
    SimdLevel::best().run(Gates)
}

struct Gates;

impl SimdVisitor for Gates {
    type Output = u64;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> u64 {
        // Enough chains that no gate waits for another, and few enough to stay in registers. Without
        // three-input gates a `select` between constants is two gates.
        let (chain_count, gates_in_life, gates_in_select) = match S::u64s::LEN {
            8 => (16, 8, 1),
            _ => (12, 19, 2),
        };
        let vector_count = CELL_UPDATE_COUNT / (64 * S::u64s::LEN as u64);
        let mut chains = black_box([S::u64s::splat(simd, 0); 16]);
        // With three operands that all vary, some CPUs are limited by register file read ports.
        let [set, clear] = black_box([chains[0]; 2]);
        for _ in 0..vector_count * gates_in_life / gates_in_select / chain_count as u64 {
            for chain in &mut chains[..chain_count] {
                *chain = select(*chain, set, clear);
            }
        }
        black_box(chains)[0][0]
    }
}
