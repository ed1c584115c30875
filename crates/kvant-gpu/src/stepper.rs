//! Divides a run into passes, and the passes into submissions of a few milliseconds.

use crate::commands::{Commands, Inputs};
use crate::device::GpuResult;
use crate::program::Program;
use crate::shader::{STRIP_WORKGROUP_SIZE, WORKGROUP_SIZE};
use crate::storage::GpuStorage;
use kvant_core::{Budget, Count, Result};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The target duration of a submission. Two are in flight, so a cancellation takes about twice this.
const SUBMISSION_TIME: Duration = Duration::from_millis(10);

/// The blocks in the first submission, before any has been timed. A slow device must finish them quickly.
const INITIAL_BLOCK_QUOTA: u64 = 1 << 16;

/// A dispatch is charged at least this many blocks, for its fixed cost on the host and on the device.
const MIN_DISPATCH_BLOCKS: u64 = 1 << 12;

/// The limit on the ratio of a submission's size to that of the last one timed.
const MAX_QUOTA_GROWTH: f64 = 4.0;

/// Strips overlap by two rows for each stage, so shorter ones would mostly repeat work.
const MIN_STRIP_HEIGHT: u32 = 16;

/// The threads among which a dispatch of strips is divided. At 255 registers each, they fill a GPU of
/// 128 to 132 multiprocessors once, with the tallest strips that can. A smaller GPU runs them in waves.
const STRIP_THREAD_COUNT: u32 = 1 << 15;

#[derive(Clone, Debug)]
pub(crate) struct GpuStepper {
    program: Arc<Program>,
    /// The blocks that one submission may step by a full pass.
    block_quota: u64,
}

/// The shader of a pass, and its generations.
#[derive(Clone, Copy, Debug)]
struct Pass {
    uses_strips: bool,
    generation_count: u32,
    is_odd: bool,
}

/// The progress of a run.
#[derive(Debug)]
struct Cursor {
    generation: Count,
    remaining: Count,
    /// Where the current pass continues: the slab, and the number of its rows that are done.
    slab_index: usize,
    row_offset: u32,
}

impl GpuStepper {
    pub(crate) fn new(program: Arc<Program>) -> Self {
        Self {
            program,
            block_quota: INITIAL_BLOCK_QUOTA,
        }
    }

    /// Steps `storage` by `generations` and adds them to `generation`. After an interruption both are at
    /// the end of the last complete pass. After a GPU error the cells are undefined.
    pub(crate) fn advance(
        &mut self,
        storage: &mut GpuStorage,
        generation: &mut Count,
        generations: &Count,
        budget: &Budget,
    ) -> Result<()> {
        let device = storage.device.clone();
        let mut cursor = Cursor {
            generation: generation.clone(),
            remaining: generations.clone(),
            slab_index: 0,
            row_offset: 0,
        };
        let mut in_flight = None;
        let mut start = Instant::now();
        loop {
            // The next submission is queued before the wait, so that the device is never idle.
            let stop = budget.check().err();
            let mut next = None;
            if cursor.remaining != 0 && stop.is_none() {
                let mut commands = Commands::new(&device);
                let block_count = self.record_passes(&mut commands, storage, &mut cursor)?;
                next = Some((commands.submit()?, block_count, cursor.generation.clone()));
            }
            if let Some((submission, block_count, end_generation)) = in_flight {
                device.wait(submission)?;
                self.update_quota(block_count, start.elapsed());
                *generation = end_generation;
                budget.report(generation);
            }
            if next.is_none() {
                return stop
                    .filter(|_| cursor.remaining != 0)
                    .map_or(Ok(()), |stop| Err(stop.at(&*generation)));
            }
            (in_flight, start) = (next, Instant::now());
        }
    }

    fn update_quota(&mut self, block_count: u64, duration: Duration) {
        let ratio = SUBMISSION_TIME
            .div_duration_f64(duration)
            .min(MAX_QUOTA_GROWTH);
        let quota = ((block_count as f64 * ratio) as u64).max(MIN_DISPATCH_BLOCKS);
        // The last submission of a run may be small, which says nothing against a larger quota.
        self.block_quota = if ratio < 1.0 {
            quota
        } else {
            quota.max(self.block_quota)
        };
    }

    /// Records passes until the quota is used or the run ends, and returns the blocks charged for them.
    fn record_passes(
        &self,
        commands: &mut Commands<'_>,
        storage: &mut GpuStorage,
        cursor: &mut Cursor,
    ) -> GpuResult<u64> {
        let halo = storage.layout.halo;
        let blocks_per_row = u64::from(storage.layout.block_count);
        let mut block_total = 0;
        let row_quota = self.block_quota.div_ceil(blocks_per_row);
        while cursor.remaining != 0 {
            // The outermost `halo` rows are invalid after any pass, so they are not written.
            let end_row = storage.slabs[cursor.slab_index].row_count - halo;
            let first_row = halo + cursor.row_offset;
            let row_count = u64::from(end_row - first_row).min(row_quota);
            let block_count = MIN_DISPATCH_BLOCKS.max(row_count * blocks_per_row);
            if block_total > 0 && block_total + block_count > self.block_quota {
                break;
            }
            block_total += block_count;
            storage.begin_pass(commands)?;
            let (pass, rows) = (
                self.plan_pass(cursor),
                first_row..first_row + row_count as u32,
            );
            self.record_rows(commands, storage, cursor.slab_index, pass, rows.clone());

            cursor.row_offset = rows.end - halo;
            if rows.end == end_row {
                (cursor.slab_index, cursor.row_offset) =
                    ((cursor.slab_index + 1) % storage.slabs.len(), 0);
                if cursor.slab_index == 0 {
                    storage.finish_pass();
                    cursor.generation += u64::from(pass.generation_count);
                    cursor.remaining = cursor
                        .remaining
                        .checked_sub(u64::from(pass.generation_count))
                        .unwrap_or_default();
                }
            }
        }
        Ok(block_total)
    }

    fn plan_pass(&self, cursor: &Cursor) -> Pass {
        let program = &self.program;
        let is_odd = cursor.generation.is_odd();
        let remaining = cursor
            .remaining
            .to_u64()
            .unwrap_or(u64::MAX)
            .min(program.halo.into()) as u32;
        let (uses_strips, generation_count) = match &program.strips {
            Some(_) if is_odd && program.is_strobing => (false, 1),
            Some(strips) if remaining >= strips.stage_count => (true, strips.stage_count),
            _ => (false, remaining),
        };
        Pass {
            uses_strips,
            generation_count,
            is_odd,
        }
    }

    fn record_rows(
        &self,
        commands: &mut Commands<'_>,
        storage: &GpuStorage,
        slab_index: usize,
        pass: Pass,
        rows: Range<u32>,
    ) {
        let slab = &storage.slabs[slab_index];
        let (block_count, row_count) = (storage.layout.block_count, rows.len() as u32);
        let inputs = Inputs {
            buffers: storage.pass_buffers(slab),
            geometry: slab.geometry,
            arguments: &[],
        };
        if let Some(strips) = self.program.strips.as_ref().filter(|_| pass.uses_strips) {
            let strip_height = row_count
                .div_ceil((STRIP_THREAD_COUNT / block_count).max(1))
                .max(MIN_STRIP_HEIGHT);
            let thread_count = row_count.div_ceil(strip_height) * block_count;
            let arguments = &[rows.start, rows.end, strip_height];
            commands.dispatch(
                &strips.pipeline,
                Inputs {
                    arguments,
                    ..inputs
                },
                thread_count.div_ceil(STRIP_WORKGROUP_SIZE),
            );
        } else {
            let tile_width = self.program.tile_width;
            let valid_row_count = WORKGROUP_SIZE / tile_width - 2 * pass.generation_count;
            let tile_count = row_count.div_ceil(valid_row_count) * block_count.div_ceil(tile_width);
            let arguments = &[
                rows.start,
                rows.end,
                pass.generation_count,
                pass.is_odd.into(),
            ];
            commands.dispatch(
                &self.program.tiles,
                Inputs {
                    arguments,
                    ..inputs
                },
                tile_count,
            );
        }
    }
}
