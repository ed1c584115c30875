//! The kernel's two loops, for any portable circuit and instruction set.

use super::{CircuitVisitor, PortableCircuit, RowSums};
use crate::{Lanes, simd_scope};
use fearless_simd::prelude::*;

pub(super) struct TileRows<'a> {
    pub(super) is_odd: bool,
    pub(super) input: &'a [u64],
    pub(super) output: &'a mut [u64],
}

impl CircuitVisitor for TileRows<'_> {
    #[inline(always)]
    fn run<S: Simd, C: PortableCircuit>(self, simd: S, circuits: &[C; 2]) {
        #[inline(always)]
        fn sum_row<S: Simd, C: PortableCircuit>(
            simd: S,
            circuit: &C,
            words: &[u64],
        ) -> RowSums<S::u64s> {
            let [west, centre, east] = simd_scope!(simd, {
                let row = S::u64s::from_slice(simd, words);
                [row << 1, row, row >> 1]
            });
            circuit.sum_row(west, centre, east)
        }
        let Self {
            is_odd,
            input,
            output,
        } = self;
        let (circuit, length) = (&circuits[usize::from(is_odd)], S::u64s::LEN);
        assert_eq!(input.len(), output.len() + 2 * length);
        let mut above = sum_row(simd, circuit, &input[..length]);
        let mut middle = sum_row(simd, circuit, &input[length..2 * length]);
        let inputs = input[2 * length..].chunks_exact(length);
        let mut rows = inputs.zip(output.chunks_exact_mut(length));
        // With two rows in each iteration, the sums change roles without being copied.
        while let Some((input, output)) = rows.next() {
            let third = sum_row(simd, circuit, input);
            circuit
                .next_state(&above, &middle, &third)
                .store_slice(output);
            let Some((input, output)) = rows.next() else {
                break;
            };
            let fourth = sum_row(simd, circuit, input);
            circuit
                .next_state(&middle, &third, &fourth)
                .store_slice(output);
            (above, middle) = (third, fourth);
        }
    }
}

pub(super) struct InterleavedRows<'a> {
    pub(super) is_odd: bool,
    pub(super) west: &'a mut [Lanes],
    pub(super) centre: &'a [Lanes],
    pub(super) east: &'a [Lanes],
}

impl CircuitVisitor for InterleavedRows<'_> {
    #[inline(always)]
    fn run<S: Simd, C: PortableCircuit>(self, simd: S, circuits: &[C; 2]) {
        #[inline(always)]
        fn sum_row<S: Simd, C: PortableCircuit>(
            simd: S,
            circuit: &C,
            part: usize,
            cells: [&Lanes; 3],
        ) -> RowSums<S::u64s> {
            let [west, centre, east] = cells;
            circuit.sum_row(
                west.load_part(simd, part),
                centre.load_part(simd, part),
                east.load_part(simd, part),
            )
        }
        let Self {
            is_odd,
            west,
            centre,
            east,
        } = self;
        let circuit = &circuits[usize::from(is_odd)];
        let (centre, east) = (&centre[..west.len()], &east[..west.len()]);
        for part in 0..Lanes::COUNT / S::u64s::LEN {
            let mut above = sum_row(simd, circuit, part, [&west[0], &centre[0], &east[0]]);
            let mut middle = sum_row(simd, circuit, part, [&west[1], &centre[1], &east[1]]);
            let mut indices = 2..west.len();
            while let Some(index) = indices.next() {
                let third = sum_row(
                    simd,
                    circuit,
                    part,
                    [&west[index], &centre[index], &east[index]],
                );
                west[index - 1].store_part(part, circuit.next_state(&above, &middle, &third));
                let Some(index) = indices.next() else { break };
                let fourth = sum_row(
                    simd,
                    circuit,
                    part,
                    [&west[index], &centre[index], &east[index]],
                );
                west[index - 1].store_part(part, circuit.next_state(&middle, &third, &fourth));
                (above, middle) = (third, fourth);
            }
        }
    }
}
