//! The circuits for outer-totalistic rules.
//!
//! They add up the live cells, the centre included. The next state is then a polynomial, modulo 2, in
//! the centre and the bits of that total. Its coefficients are data, so no rule is compiled in.

use super::gates::{Bits, add, fill_word, multiply_add, splat};
use super::{PortableCircuit, RowSums};
use fearless_simd::Simd;
use kvant_core::rule::{Neighbourhood, Totals};

/// Five polynomials in the centre and the lowest bit of the total. If `h[n]` is the next state when half
/// the total is n, they are `h[0]`, `h[0] + h[1]`, `h[0] + h[2]`, `h[0] + ... + h[3]` and `h[0] + h[4]`.
///
/// Each has the coefficients of 1, the centre, the lowest bit, and both. They are whole vectors of ones or
/// zeros, so that a gate can take one straight from memory.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Coefficients([[[u64; 8]; 4]; 5]);

impl Coefficients {
    fn new(Totals { birth, survival }: Totals) -> Self {
        let half = |half: usize| {
            let [dead, live] = [birth, survival << 1].map(|set| set >> (2 * half));
            let by_centre = dead ^ live;
            [
                dead,
                by_centre,
                dead ^ dead >> 1,
                by_centre ^ by_centre >> 1,
            ]
        };
        let sum = |halves: &[usize]| -> [bool; 4] {
            std::array::from_fn(|term| {
                halves.iter().fold(0, |sum, &n| sum ^ half(n)[term]) & 1 == 1
            })
        };
        let mut terms = [&[0][..], &[0, 1], &[0, 2], &[0, 1, 2, 3], &[0, 4]].map(sum);
        // A total of 9 has a live centre, so the last two products are the same there.
        terms[4][2] ^= terms[4][3];
        Self(terms.map(|term| term.map(|bit| [fill_word(bit); 8])))
    }

    #[inline(always)]
    fn coefficient<S: Simd, V: Bits<S>>(&self, term: usize, power: usize, prototype: V) -> V {
        let (words, simd) = (&self.0[term][power], prototype.token());
        crate::simd_scope!(simd, V::from_slice(simd, &words[..V::LEN]))
    }

    #[inline(always)]
    fn evaluate_term<S: Simd, V: Bits<S>>(&self, term: usize, ones: V, centre: V) -> V {
        let even = match term {
            // Nothing is born in empty space.
            0 => splat(centre, 0),
            _ => multiply_add(
                centre,
                self.coefficient(term, 1, centre),
                self.coefficient(term, 0, centre),
            ),
        };
        let odd = match term {
            4 => self.coefficient(term, 2, centre),
            _ => multiply_add(
                centre,
                self.coefficient(term, 3, centre),
                self.coefficient(term, 2, centre),
            ),
        };
        multiply_add(ones, odd, even)
    }

    #[inline(always)]
    fn evaluate<S: Simd, V: Bits<S>>(&self, ones: V, centre: V) -> [V; 5] {
        [
            self.evaluate_term(0, ones, centre),
            self.evaluate_term(1, ones, centre),
            self.evaluate_term(2, ones, centre),
            self.evaluate_term(3, ones, centre),
            self.evaluate_term(4, ones, centre),
        ]
    }
}

/// Any rule that counts all eight neighbours.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TotalisticCircuit(Coefficients);

impl TotalisticCircuit {
    pub(super) fn new(totals: Totals) -> Self {
        Self(Coefficients::new(totals))
    }
}

impl PortableCircuit for TotalisticCircuit {
    #[inline(always)]
    fn sum_row<S: Simd, V: Bits<S>>(&self, west: V, centre: V, east: V) -> RowSums<V> {
        let (ones, twos) = add(west, east, centre);
        RowSums([ones, twos, centre, centre, centre, centre])
    }

    #[inline(always)]
    fn next_state<S: Simd, V: Bits<S>>(
        &self,
        above: &RowSums<V>,
        middle: &RowSums<V>,
        below: &RowSums<V>,
    ) -> V {
        let (ones, carry) = add(above.0[0], middle.0[0], below.0[0]);
        let (twos, fours) = add(above.0[1], middle.0[1], below.0[1]);
        // Half the total is carry + twos + 2 * fours.
        let terms = self.0.evaluate(ones, middle.0[2]);
        let neither = multiply_add(fours, terms[2], terms[0]);
        let each = multiply_add(fours, terms[3], terms[1]);
        let both = multiply_add(fours, terms[4], terms[2]);
        multiply_add(
            carry,
            multiply_add(twos, both, each),
            multiply_add(twos, each, neither),
        )
    }
}

/// Any hexagonal or von Neumann rule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HexOrVonNeumannCircuit {
    terms: Coefficients,
    /// All ones if the north-west and the south-east count.
    diagonal: u64,
}

impl HexOrVonNeumannCircuit {
    pub(super) fn new(totals: Totals, neighbourhood: Neighbourhood) -> Self {
        let diagonal = fill_word(neighbourhood == Neighbourhood::Hexagonal);
        Self {
            terms: Coefficients::new(totals),
            diagonal,
        }
    }

    #[inline(always)]
    fn add<S: Simd, V: Bits<S>>(&self, corner: V, a: V, b: V) -> (V, V) {
        add(crate::simd_scope!(a.token(), corner & self.diagonal), a, b)
    }
}

impl PortableCircuit for HexOrVonNeumannCircuit {
    #[inline(always)]
    fn sum_row<S: Simd, V: Bits<S>>(&self, west: V, centre: V, east: V) -> RowSums<V> {
        RowSums([west, centre, east, centre, centre, centre])
    }

    #[inline(always)]
    fn next_state<S: Simd, V: Bits<S>>(
        &self,
        above: &RowSums<V>,
        middle: &RowSums<V>,
        below: &RowSums<V>,
    ) -> V {
        let ([north_west, north, ..], [_, south, south_east, ..]) = (above.0, below.0);
        let [west, centre, east, ..] = middle.0;
        let (upper_ones, upper_twos) = self.add(north_west, north, west);
        let (lower_ones, lower_twos) = self.add(south_east, south, east);
        let (ones, carry) = add(upper_ones, lower_ones, centre);
        let (twos, fours) = add(upper_twos, lower_twos, carry);
        let terms = self.terms.evaluate(ones, centre);
        multiply_add(
            fours,
            multiply_add(twos, terms[3], terms[2]),
            multiply_add(twos, terms[1], terms[0]),
        )
    }
}
