//! Leaves of 32x32 cells in [bit planes](kvant_core::tile), for Life-like rules, WireWorld and History.

use super::windows::{MARGIN, PLANE_WORDS, WindowGroup};
use super::{LeafStepper, LeafSteps};
use kvant_core::Rule;
use kvant_core::tile::{self, Tile};
use kvant_kernel::simd::Simd;
use kvant_kernel::{Kernel, Options, SimdVisitor};
use kvant_table::PlaneCircuit;

const LEVEL: u32 = 5;
const SIDE: usize = 1 << LEVEL;
const ROW_MASK: u64 = u32::MAX as u64;

enum Transition {
    LifeLike(Kernel),
    MultiState(PlaneCircuit),
}

impl Transition {
    #[inline(always)]
    fn kernel(&self) -> &Kernel {
        match self {
            Self::LifeLike(kernel) => kernel,
            Self::MultiState(circuit) => circuit.kernel(),
        }
    }
}

pub(super) struct BitPlaneStepper {
    transition: Transition,
    plane_count: usize,
}

impl BitPlaneStepper {
    pub(super) fn new(rule: &Rule, options: Options) -> Self {
        Self {
            transition: Transition::LifeLike(Kernel::with_options(rule, options)),
            plane_count: rule.planes(),
        }
    }

    pub(super) fn from_circuit(circuit: PlaneCircuit, rule: &Rule) -> Self {
        Self {
            transition: Transition::MultiState(circuit),
            plane_count: rule.planes(),
        }
    }
}

/// Row `y` of each plane of `leaf`.
fn iter_plane_rows(leaf: &[u64], y: usize) -> impl Iterator<Item = u64> {
    let planes = leaf.as_chunks::<PLANE_WORDS>().0.iter();
    planes.map(move |plane| plane[y / 2] >> (y % 2 * SIDE) & ROW_MASK)
}

impl LeafStepper for BitPlaneStepper {
    fn level(&self) -> u32 {
        LEVEL
    }

    fn word_count(&self) -> usize {
        self.plane_count * PLANE_WORDS
    }

    fn step(&self, windows: &[u64], steps: LeafSteps, leaves: &mut [u64], scratch: &mut Vec<u64>) {
        self.transition.kernel().level().run(StepWindows {
            stepper: self,
            windows,
            steps,
            leaves,
            scratch,
        });
    }

    fn extract_center(&self, window: &[u64], leaf: &mut [u64]) {
        const WEST_HALVES: u64 = 0x0000_ffff_0000_ffff;
        const HALF: usize = PLANE_WORDS / 2;
        let window = window.as_chunks::<HALF>().0;
        for (index, words) in leaf.as_chunks_mut::<HALF>().0.iter_mut().enumerate() {
            // The upper half of a plane comes from the lower half of the northern leaves.
            let west = index % 2 * 4 * self.plane_count + (index ^ 1);
            let (west, east) = (window[west], window[west + 2 * self.plane_count]);
            *words = std::array::from_fn(|word| {
                west[word] >> MARGIN & WEST_HALVES | east[word] << MARGIN & !WEST_HALVES
            });
        }
    }

    fn read_tile(&self, planes: &[Tile], x: usize, y: usize, leaf: &mut [u64]) {
        for (words, tile) in leaf.as_chunks_mut::<PLANE_WORDS>().0.iter_mut().zip(planes) {
            for (word, rows) in words.iter_mut().zip(tile[y..].as_chunks::<2>().0) {
                *word = rows[0] >> x & ROW_MASK | rows[1] >> x << SIDE;
            }
        }
    }

    fn write_tile(&self, leaf: &[u64], x: usize, y: usize, planes: &mut [Tile]) {
        for (words, tile) in leaf.as_chunks::<PLANE_WORDS>().0.iter().zip(planes) {
            for (word, rows) in words.iter().zip(tile[y..].as_chunks_mut::<2>().0) {
                rows[0] |= (word & ROW_MASK) << x;
                rows[1] |= word >> SIDE << x;
            }
        }
    }

    fn state(&self, leaf: &[u64], x: usize, y: usize) -> u8 {
        tile::state_at(iter_plane_rows(leaf, y), x as u32)
    }

    fn set_state(&self, leaf: &mut [u64], x: usize, y: usize, state: u8) {
        let bit = y % 2 * SIDE + x;
        for (plane, words) in leaf.as_chunks_mut::<PLANE_WORDS>().0.iter_mut().enumerate() {
            let value = u64::from(tile::state_to_bits(state) >> plane & 1);
            words[y / 2] = words[y / 2] & !(1 << bit) | value << bit;
        }
    }

    fn occupied_row(&self, leaf: &[u64], y: usize) -> u64 {
        iter_plane_rows(leaf, y).fold(0, |union, row| union | row)
    }
}

struct StepWindows<'a> {
    stepper: &'a BitPlaneStepper,
    windows: &'a [u64],
    steps: LeafSteps,
    leaves: &'a mut [u64],
    scratch: &'a mut Vec<u64>,
}

impl SimdVisitor for StepWindows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (transition, plane_count) = (&self.stepper.transition, self.stepper.plane_count);
        let mut group = WindowGroup::new(simd, transition.kernel(), plane_count, self.scratch);
        let group_words = WindowGroup::<S>::LANES * plane_count * PLANE_WORDS;
        let inputs = self.windows.chunks(4 * group_words);
        for (windows, leaves) in inputs.zip(self.leaves.chunks_mut(group_words)) {
            group.load(windows);
            let margins = MARGIN + 1 - self.steps.count..MARGIN + 1;
            if let Transition::MultiState(circuit) = transition {
                group.step_circuit(circuit, margins);
            } else {
                for (generation, margin) in margins.enumerate() {
                    group.step(self.steps.from_odd != (generation % 2 == 1), margin);
                }
            }
            group.store_centers(leaves);
        }
    }
}
