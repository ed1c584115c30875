//! The circuit for B3/S23 alone.

use super::gates::{Bits, add, ternary};
use super::{PortableCircuit, RowSums};
use crate::circuit::LIFE_TERNARY_TABLES as TABLES;
use fearless_simd::Simd;

/// Life in 8 three-input gates for each vector, or 19 two-input gates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Life;

impl PortableCircuit for Life {
    #[inline(always)]
    fn sum_row<S: Simd, V: Bits<S>>(&self, west: V, centre: V, east: V) -> RowSums<V> {
        let (ones, twos) = add(west, east, centre);
        RowSums([ones, twos, west, centre, east, centre])
    }

    #[inline(always)]
    fn next_state<S: Simd, V: Bits<S>>(
        &self,
        above: &RowSums<V>,
        middle: &RowSums<V>,
        below: &RowSums<V>,
    ) -> V {
        crate::simd_scope!(middle.0[0].token(), {
            let [above_ones, above_twos, ..] = above.0;
            let [below_ones, below_twos, ..] = below.0;
            let [_, _, west, centre, east, _] = middle.0;

            // The neighbours number ones + below_ones + 2 * (carry + above_twos + below_twos).
            let (ones, carry) = add(west, east, above_ones);
            if let Some(first) = ternary::<{ TABLES[0] as i32 }, S, V>(ones, below_ones, centre)
                && let Some(second) = ternary::<{ TABLES[1] as i32 }, S, V>(first, centre, carry)
                && let Some(third) =
                    ternary::<{ TABLES[2] as i32 }, S, V>(second, above_twos, below_twos)
                && let Some(live) = ternary::<{ TABLES[3] as i32 }, S, V>(first, second, third)
            {
                return live;
            }

            // A cell lives if just one of the four twos is set, and either the ones or the cell itself.
            let (ones, carry) = add(above_ones, below_ones, west ^ east);
            let side_twos = west & east;
            let odd = (above_twos ^ below_twos) ^ (side_twos ^ carry);
            let one_pair_only = (above_twos | below_twos) ^ (side_twos | carry);
            odd & one_pair_only & (ones | centre)
        })
    }
}
