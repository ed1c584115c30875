//! Computing the next generation of one chunk.

use crate::chunks::{ChunkCoord, ChunkLayout, ChunkRect};
use crate::convert::Generation;
use crate::lane::Lane;
use crate::stencil::{LaneWidth, MARGIN, Stencil};
use crate::sums::{Evaluation, Matches, SumTable};
use crate::trim::{BirthFinder, MIN_REACH_TO_TRIM, find_occupied};
use crate::window::SumWindow;
use kvant_core::tile::{MAX_PLANES, low_bits};
use kvant_kernel::{Decay, SimdLevel};
use std::marker::PhantomData;

/// What every worker needs to know about the rule and the CPU.
#[derive(Debug)]
pub(crate) struct StepPlan {
    pub(crate) stencil: Stencil,
    pub(crate) decay: Option<Decay>,
    pub(crate) simd: SimdLevel,
}

impl StepPlan {
    /// The number of planes on which a sum depends.
    fn input_plane_count(&self, layout: &ChunkLayout) -> usize {
        self.stencil
            .state_weights
            .as_ref()
            .map_or(1, |_| layout.plane_count)
    }

    fn max_window_words(&self, layout: &ChunkLayout) -> usize {
        let [width, height] = self.stencil.window_size(layout.side, layout.side);
        self.input_plane_count(layout) * width.div_ceil(64) * height
    }
}

/// The update of one chunk.
#[derive(Clone, Debug)]
pub(crate) struct ChunkTask {
    pub(crate) index: usize,
    pub(crate) coord: ChunkCoord,
    /// The cells to compute. The worker clears it.
    pub(crate) active: ChunkRect,
    /// The chunk's previous generation, which the worker overwrites with the next.
    pub(crate) output: Box<[u64]>,
    /// The cells of `output` that the worker changed.
    pub(crate) changed: ChunkRect,
}

/// The scratch memory of one thread.
#[derive(Clone, Debug)]
pub(crate) struct ChunkWorker {
    window: SumWindow,
    table: SumTable,
    matches: Matches,
    birth_finder: BirthFinder,
}

impl ChunkWorker {
    pub(crate) fn new(plan: &StepPlan, layout: &ChunkLayout) -> Self {
        Self {
            window: SumWindow::with_capacity(plan.max_window_words(layout)),
            table: SumTable::new(&plan.stencil, layout.side),
            matches: Matches {
                births: vec![0; layout.words_per_plane()],
                survivals: vec![0; layout.words_per_plane()],
            },
            birth_finder: BirthFinder::default(),
        }
    }

    pub(crate) fn memory_bytes(plan: &StepPlan, layout: &ChunkLayout) -> u64 {
        let word_count = plan.max_window_words(layout) + 2 * layout.words_per_plane();
        (word_count * size_of::<u64>() + SumTable::memory_bytes(&plan.stencil, layout.side)) as u64
    }

    pub(crate) fn run(&mut self, plan: &StepPlan, current: Generation<'_>, task: &mut ChunkTask) {
        let (layout, stencil) = (&current.chunks.layout, &plan.stencil);
        let mut rect = std::mem::take(&mut task.active);
        rect.left -= rect.left % 64;
        let input = &current.chunks.cells[usize::from(current.is_odd)][task.index];
        self.gather(plan, current, task.coord, rect);
        if stencil.min_birth_count > 0 && stencil.reach[1] >= MIN_REACH_TO_TRIM {
            let mut trimmed = plan.simd.vectorize(
                #[inline(always)]
                || {
                    let mut trimmed = self.birth_finder.find_births(
                        &self.window,
                        rect,
                        stencil.reach,
                        stencil.min_birth_count,
                    );
                    // The output still holds the previous generation, whose cells must be overwritten.
                    trimmed.include(find_occupied(input, layout, rect));
                    trimmed.include(find_occupied(&task.output, layout, rect));
                    trimmed
                },
            );
            if trimmed.is_empty() {
                return;
            }
            trimmed.left -= trimmed.left % 64;
            if trimmed != rect {
                rect = trimmed;
                self.gather(plan, current, task.coord, rect);
            }
        }
        match stencil.lane_width {
            LaneWidth::U8 => self.evaluate::<u8>(plan, rect, current.is_odd),
            LaneWidth::U16 => self.evaluate::<u16>(plan, rect, current.is_odd),
            LaneWidth::U32 => self.evaluate::<u32>(plan, rect, current.is_odd),
        }
        plan.simd.vectorize(
            #[inline(always)]
            || self.write_next_states(plan.decay, layout, rect, input, task),
        );
    }

    /// Copies the cells around `rect`, in the chunk at `coord`, to the window.
    fn gather(
        &mut self,
        plan: &StepPlan,
        current: Generation<'_>,
        coord: ChunkCoord,
        rect: ChunkRect,
    ) {
        let (layout, stencil) = (&current.chunks.layout, &plan.stencil);
        let [x, y] = layout.corner(coord);
        let window_corner = [
            x + rect.left as i64 - (stencil.reach[0] + MARGIN) as i64,
            y + rect.top as i64 - (stencil.reach[1] + MARGIN) as i64,
        ];
        let window_size = stencil.window_size(rect.right - rect.left, rect.bottom - rect.top);
        plan.simd.vectorize(
            #[inline(always)]
            || {
                self.window.gather(
                    current,
                    window_corner,
                    window_size,
                    plan.input_plane_count(layout),
                )
            },
        );
    }

    fn evaluate<L: Lane>(&mut self, plan: &StepPlan, rect: ChunkRect, is_odd: bool) {
        plan.simd.run(Evaluation {
            stencil: &plan.stencil,
            thresholds: &plan.stencil.thresholds[usize::from(is_odd)],
            window: &self.window,
            column_count: (rect.right - rect.left).div_ceil(64),
            row_count: rect.bottom - rect.top,
            is_first_row_odd: rect.top % 2 == 1,
            table: &mut self.table,
            matches: &mut self.matches,
            lane: PhantomData::<L>,
        });
    }

    /// Combines the current cells with `self.matches` into `task.output`, and records the changes.
    #[inline(always)]
    fn write_next_states(
        &mut self,
        decay: Option<Decay>,
        layout: &ChunkLayout,
        rect: ChunkRect,
        input: &[u64],
        task: &mut ChunkTask,
    ) {
        let row_count = rect.bottom - rect.top;
        for (column, x) in (rect.left..rect.right).step_by(64).enumerate() {
            // The sums to the right of `rect` are undefined.
            let mask = low_bits((rect.right - x) as u64);
            let start = layout.word_index(0, x, rect.top);
            let births = &self.matches.births[column * row_count..][..row_count];
            // Each word is replaced by the cells that changed in its row.
            let survivals = &mut self.matches.survivals[column * row_count..][..row_count];
            let rows = survivals
                .iter_mut()
                .zip(births)
                .zip(&input[start..][..row_count]);
            let update = |output: &mut u64, next: u64| {
                let changes = (*output ^ next) & mask;
                *output ^= changes;
                changes
            };
            match decay {
                None => {
                    for (((survival, birth), live), output) in
                        rows.zip(&mut task.output[start..][..row_count])
                    {
                        *survival = update(output, *survival & live | birth & !live);
                    }
                }
                Some(decay) => {
                    for (row, ((survival, birth), &live)) in rows.enumerate() {
                        let word_index =
                            |plane: usize| start + row + plane * layout.words_per_plane();
                        let mut planes = [0; MAX_PLANES];
                        let planes = &mut planes[..layout.plane_count];
                        for (plane, word) in planes.iter_mut().enumerate() {
                            *word = input[word_index(plane)];
                        }
                        planes[0] = decay.apply_bitwise(
                            live,
                            *survival & live | birth & !live,
                            &mut planes[1..],
                        );
                        *survival = 0;
                        for (plane, &word) in planes.iter().enumerate() {
                            *survival |= update(&mut task.output[word_index(plane)], word);
                        }
                    }
                }
            }
            task.changed
                .include(ChunkRect::from_column([x, rect.top], survivals));
        }
    }
}
