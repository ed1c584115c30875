//! Stepping a [`WindowGroup`] under WireWorld or a History rule.

use super::WindowGroup;
use kvant_kernel::simd::Simd;
use kvant_table::PlaneCircuit;
use std::ops::Range;

impl<S: Simd> WindowGroup<'_, S> {
    /// Steps one generation for each of `margins`, which are as in [`step`](Self::step).
    #[inline(always)]
    pub(crate) fn step_circuit(&mut self, circuit: &PlaneCircuit, margins: Range<usize>) {
        if circuit.is_history() {
            self.encode_history(circuit);
        }
        for margin in margins {
            let words = self.run_kernel(false, margin);
            let (first, rest) = self.ages.split_at_mut(Self::BUFFER_WORDS);
            let (second, last) = rest.split_at_mut(Self::BUFFER_WORDS);
            circuit.update_markers(
                &self.live[words.clone()],
                &mut self.next[words.clone()],
                &mut first[words.clone()],
                &mut second[words.clone()],
                last.get(words).unwrap_or_default(),
            );
            std::mem::swap(&mut self.live, &mut self.next);
        }
        if circuit.is_history() {
            self.map_four_planes(|[live, first, second, _]| circuit.decode([live, first, second]));
        }
    }

    /// Converts History's four planes to the circuit's three, and puts the neighbours of its boundary
    /// cells in the fourth.
    #[inline(always)]
    fn encode_history(&mut self, circuit: &PlaneCircuit) {
        self.map_four_planes(|words| {
            let encoded @ [live, first, second] = circuit.encode(|plane| words[plane]);
            [live, first, second, PlaneCircuit::select_boundary(encoded)]
        });
        let last = &mut self.ages[2 * Self::BUFFER_WORDS..];
        self.next.copy_from_slice(last);
        let words = Self::prepare_rows(self.next, self.band_shift, 1);
        let boundary = &self.next[words.start - Self::LANES..];
        circuit.find_boundary_neighbours(boundary, Self::LANES, &mut last[words]);
    }

    #[inline(always)]
    fn map_four_planes(&mut self, map: impl Fn([u64; 4]) -> [u64; 4]) {
        let (first, rest) = self.ages.split_at_mut(Self::BUFFER_WORDS);
        let (second, third) = rest.split_at_mut(Self::BUFFER_WORDS);
        let words = (self.live.iter_mut().zip(first)).zip(second.iter_mut().zip(third));
        for ((live, first), (second, third)) in words {
            [*live, *first, *second, *third] = map([*live, *first, *second, *third]);
        }
    }
}
