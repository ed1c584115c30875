//! StreamLife's operations on the windows of a two-state rule.

use super::motion::{AXIS_COUNT, DISPLACEMENTS, Motion, PERIOD};
use super::windows::{MARGIN, PLANE_WORDS, WINDOW_SIDE, WindowGroup, load_vector, pack_center};
use kvant_core::Rule;
use kvant_kernel::simd::prelude::*;
use kvant_kernel::{Kernel, Options, SimdVisitor, simd_scope};

const WINDOW_WORDS: usize = 4 * PLANE_WORDS;
/// A cell counts as moving if all cells within this distance move with it.
const ISOLATION_RADIUS: usize = 2;

pub(crate) struct StreamStepper {
    kernel: Kernel,
}

impl StreamStepper {
    pub(crate) fn new(rule: &Rule, options: Options) -> Self {
        Self {
            kernel: Kernel::with_options(rule, options),
        }
    }

    /// Steps each window 16 generations, and writes two leaves that partition its center. The second
    /// has the cells that move in a forward direction. Any partition is correct; this one separates
    /// opposed streams.
    pub(crate) fn step_and_split(
        &self,
        windows: &[u64],
        leaves: &mut [u64],
        scratch: &mut Vec<u64>,
    ) {
        self.run(Operation::StepAndSplit, windows, leaves, scratch);
    }

    /// Writes the [`Motion`] of each window as a leaf.
    pub(crate) fn compute_motions(
        &self,
        windows: &[u64],
        leaves: &mut [u64],
        scratch: &mut Vec<u64>,
    ) {
        self.run(Operation::ComputeMotion, windows, leaves, scratch);
    }

    fn run(
        &self,
        operation: Operation,
        windows: &[u64],
        leaves: &mut [u64],
        scratch: &mut Vec<u64>,
    ) {
        self.kernel.level().run(ProcessWindows {
            kernel: &self.kernel,
            operation,
            windows,
            leaves,
            scratch,
        });
    }
}

#[derive(Clone, Copy)]
enum Operation {
    StepAndSplit,
    ComputeMotion,
}

struct ProcessWindows<'a> {
    kernel: &'a Kernel,
    operation: Operation,
    windows: &'a [u64],
    leaves: &'a mut [u64],
    scratch: &'a mut Vec<u64>,
}

/// One vector for each row of a window.
type Rows<S> = [<S as Simd>::u64s; WINDOW_SIDE];

impl SimdVisitor for ProcessWindows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let mut group = WindowGroup::new(simd, self.kernel, 1, self.scratch);
        let mut buffers = [[simd_scope!(simd, S::u64s::splat(simd, 0)); WINDOW_SIDE]; 3];
        let mut leaves = self.leaves.as_chunks_mut::<PLANE_WORDS>().0;
        for windows in self.windows.chunks(WindowGroup::<S>::LANES * WINDOW_WORDS) {
            group.load_bands(windows, 0);
            let (window_count, output) =
                (windows.len() / WINDOW_WORDS, std::mem::take(&mut leaves));
            leaves = match self.operation {
                Operation::StepAndSplit => {
                    let (output, rest) = output.split_at_mut(2 * window_count);
                    step_and_split(simd, &mut group, &mut buffers, output);
                    rest
                }
                Operation::ComputeMotion => {
                    let (output, rest) = output.split_at_mut(window_count);
                    compute_motions(simd, &mut group, &mut buffers, output);
                    rest
                }
            };
        }
    }
}

/// Moves the cells of `rows` right by `dx`.
#[inline(always)]
fn shift_columns<S: Simd>(rows: S::u64s, dx: i32) -> S::u64s {
    simd_scope!(
        rows.token(),
        if dx >= 0 {
            rows << dx as u32
        } else {
            rows >> dx.unsigned_abs()
        }
    )
}

#[inline(always)]
fn step_and_split<S: Simd>(
    simd: S,
    group: &mut WindowGroup<'_, S>,
    [earlier, later, moving]: &mut [Rows<S>; 3],
    leaves: &mut [[u64; PLANE_WORDS]],
) {
    // The last period in which a cell and its surroundings are still determined by the window.
    const START: usize = MARGIN - 2 * PERIOD;
    const END: usize = MARGIN - PERIOD;
    for generation in 1..=MARGIN {
        group.step(generation.is_multiple_of(2), generation);
        if generation == START || generation == END {
            let copy = if generation == START {
                &mut *earlier
            } else {
                &mut *later
            };
            for (y, row) in (generation..WINDOW_SIDE - generation).zip(&mut copy[generation..]) {
                *row = load_vector(simd, group.row(y));
            }
        }
    }
    simd_scope!(simd, {
        let zero = S::u64s::splat(simd, 0);
        moving[MARGIN..WINDOW_SIDE - MARGIN].fill(zero);
        for [dx, dy] in DISPLACEMENTS {
            let dy = dy as usize;
            // The mismatches of the last rows, each dilated horizontally.
            let mut recent = [zero; 2 * ISOLATION_RADIUS + 1];
            let first_row = MARGIN - dy - ISOLATION_RADIUS;
            for y in first_row..WINDOW_SIDE - MARGIN - dy + ISOLATION_RADIUS {
                let mismatch = later[y] ^ shift_columns::<S>(earlier[y - dy], dx);
                let adjacent = mismatch << 1 | mismatch >> 1;
                let dilated = mismatch | adjacent | adjacent << 1 | adjacent >> 1;
                recent = [recent[1], recent[2], recent[3], recent[4], dilated];
                if y >= first_row + 2 * ISOLATION_RADIUS {
                    let excluded = recent[0] | recent[1] | recent[2] | recent[3] | recent[4];
                    let source = y - ISOLATION_RADIUS;
                    moving[source + dy] |= shift_columns::<S>(later[source] & !excluded, dx);
                }
            }
        }
    });
    for word in 0..PLANE_WORDS {
        let y = MARGIN + 2 * word;
        let (even, odd) = (group.row(y), group.row(y + 1));
        let (moving_even, moving_odd) = (moving[y].as_slice(), moving[y + 1].as_slice());
        for (lane, [first, second]) in leaves.as_chunks_mut().0.iter_mut().enumerate() {
            let cells = pack_center(even[lane], odd[lane]);
            second[word] = cells & pack_center(moving_even[lane], moving_odd[lane]);
            first[word] = cells ^ second[word];
        }
    }
}

#[inline(always)]
fn compute_motions<S: Simd>(
    simd: S,
    group: &mut WindowGroup<'_, S>,
    [initial, occupied, _]: &mut [Rows<S>; 3],
    leaves: &mut [[u64; PLANE_WORDS]],
) {
    let mask_columns = |margin: usize| !0u64 << margin & !0 >> margin;
    for y in 0..WINDOW_SIDE {
        initial[y] = load_vector(simd, group.row(y));
        occupied[y] = initial[y];
    }
    for generation in 1..=PERIOD {
        group.step(generation.is_multiple_of(2), generation);
        if generation < PERIOD {
            simd_scope!(simd, {
                let rows = (generation..WINDOW_SIDE - generation).zip(&mut occupied[generation..]);
                for (y, row) in rows {
                    *row |= load_vector(simd, group.row(y)) & mask_columns(generation);
                }
            });
        }
    }
    let (lines, mismatches) = simd_scope!(simd, {
        let zero = S::u64s::splat(simd, 0);
        // Each mask has 128 bits, in two words. Horner's scheme shifts the rows.
        let mut lines = [[zero; 2]; AXIS_COUNT];
        for (&from_top, &from_bottom) in occupied.iter().zip(occupied.iter().rev()) {
            for (axis, row) in [(0, from_top), (1, from_bottom)] {
                let [low, high] = lines[axis];
                lines[axis] = [low << 1 | row, high << 1 | low >> 63];
            }
            lines[2][0] |= from_top;
            lines[3][0] = lines[3][0] << 1 | (from_bottom | (zero - from_bottom)) >> 63;
        }
        let mut mismatches = [zero; 2 * AXIS_COUNT];
        for y in PERIOD..WINDOW_SIDE - PERIOD {
            let row = load_vector(simd, group.row(y));
            for (axis, [dx, dy]) in DISPLACEMENTS.into_iter().enumerate() {
                mismatches[axis] |= row ^ shift_columns::<S>(initial[y - dy as usize], dx);
                mismatches[AXIS_COUNT + axis] |=
                    row ^ shift_columns::<S>(initial[y + dy as usize], -dx);
            }
        }
        (lines, mismatches)
    });
    for (lane, leaf) in leaves.iter_mut().enumerate() {
        let motion = Motion::from_lines(|direction| {
            let [low, high] = &lines[direction % AXIS_COUNT];
            let mismatch = mismatches[direction].as_slice()[lane] & mask_columns(PERIOD);
            (mismatch == 0).then(|| [low.as_slice()[lane], high.as_slice()[lane]])
        });
        *leaf = motion.to_leaf();
    }
}
