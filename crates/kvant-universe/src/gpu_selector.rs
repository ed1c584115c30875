//! Moving a large bounded board between the CPU and a GPU.
//!
//! GPUs differ in speed by a factor of 100, so this selector measures time where the others count
//! operations.

use crate::any_engine::AnyEngine;
use crate::engine_slot::EngineSlot;
use kvant_core::{Budget, Count, EngineKind, Error, Result};
use kvant_gpu::{GpuDevice, GpuGrid};
use std::time::{Duration, Instant};

/// A smaller board stays on the CPU, where a round trip to the device would cost many generations.
const MIN_CELL_COUNT: u64 = 1 << 22;

/// The memory cap must be this many times the board's bitmap: for the CPU's engine, a pattern and the
/// device's two buffers.
const MIN_MEMORY_FACTOR: u64 = 5;

/// The estimated time to open a device and to compile and check the shaders.
const STARTUP_SECONDS: f64 = 1.0;
/// The estimated time of a transfer to the device and back: fixed, and for each byte of the bitmap.
const MIN_ROUND_TRIP_SECONDS: f64 = 0.02;
const ROUND_TRIP_SECONDS_PER_BYTE: f64 = 4e-9;
/// The cell updates a second that are assumed of a GPU until it has been timed.
const ASSUMED_CELL_RATE: f64 = 5e12;

/// The cells move once the CPU has lost this fraction of the cost of moving them.
const DEFICIT_FRACTION: f64 = 0.25;
/// The rest of the call must save this many times that cost.
const MIN_SAVING_FACTOR: f64 = 2.0;
/// The board may settle, and Plane then be faster. So the cells return after this many times the cost of
/// a round trip, which doubles with each visit.
const FIRST_VISIT_FACTOR: f64 = 32.0;

#[derive(Clone, Debug, Default)]
enum DeviceState {
    #[default]
    Unopened,
    Open(GpuDevice),
    /// There is no hardware GPU, or it has failed.
    Unavailable,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct GpuSelector {
    device: DeviceState,
    /// The time of one generation in the latest batch on each processor.
    cpu_step_seconds: f64,
    gpu_step_seconds: Option<f64>,
    /// The time lost to the other processor, since that difference was last negative.
    deficit_seconds: f64,
    /// The stepping time since the cells last moved to the GPU.
    visit_seconds: f64,
    visit_count: i32,
}

/// The size of a board that may move to a GPU.
#[derive(Clone, Copy)]
struct BoardSize {
    cell_count: f64,
    round_trip_seconds: f64,
}

impl GpuSelector {
    fn measure_board(&self, slot: &EngineSlot) -> Option<BoardSize> {
        let rule = slot.engine.as_dyn().rule();
        let area = rule.topology().area()?;
        let cell_count = area.width * area.height;
        let byte_count = (cell_count / 8).saturating_mul(rule.planes() as u64);
        let is_eligible = cell_count >= MIN_CELL_COUNT
            && byte_count <= slot.options.memory_cap().bytes() / MIN_MEMORY_FACTOR
            && !matches!(self.device, DeviceState::Unavailable)
            && GpuGrid::check_rule(rule).is_ok();
        is_eligible.then_some(BoardSize {
            cell_count: cell_count as f64,
            round_trip_seconds: MIN_ROUND_TRIP_SECONDS
                + byte_count as f64 * ROUND_TRIP_SECONDS_PER_BYTE,
        })
    }

    fn estimate_gpu_step_seconds(&self, size: BoardSize) -> f64 {
        self.gpu_step_seconds
            .unwrap_or(size.cell_count / ASSUMED_CELL_RATE)
    }

    /// Moves the cells to the GPU or back, if that is due in a call that runs to generation `end`.
    pub(crate) fn select_engine(
        &mut self,
        slot: &mut EngineSlot,
        end: &Count,
        budget: &Budget,
    ) -> Result<()> {
        let Some(size) = self.measure_board(slot) else {
            return slot.leave_gpu(budget);
        };
        if slot.engine.kind() == EngineKind::Gpu {
            let max_visit_seconds =
                FIRST_VISIT_FACTOR * 2f64.powi(self.visit_count - 1) * size.round_trip_seconds;
            if self.deficit_seconds > size.round_trip_seconds
                || self.visit_seconds > max_visit_seconds
            {
                slot.leave_gpu(budget)?;
                (self.deficit_seconds, self.visit_seconds) = (0.0, 0.0);
            }
            return Ok(());
        }
        let cost = size.round_trip_seconds
            + if matches!(self.device, DeviceState::Unopened) {
                STARTUP_SECONDS
            } else {
                0.0
            };
        let saving = (self.cpu_step_seconds - self.estimate_gpu_step_seconds(size))
            * slot.generations_until(end).to_f64();
        if self.deficit_seconds > DEFICIT_FRACTION * cost && saving > MIN_SAVING_FACTOR * cost {
            self.move_to_gpu(slot, budget)?;
        }
        Ok(())
    }

    /// After any failure but an interruption, the cells stay on the CPU for good.
    fn move_to_gpu(&mut self, slot: &mut EngineSlot, budget: &Budget) -> Result<()> {
        if matches!(self.device, DeviceState::Unopened) {
            self.device =
                GpuDevice::open_hardware().map_or(DeviceState::Unavailable, DeviceState::Open);
        }
        let DeviceState::Open(device) = &self.device else {
            return Ok(());
        };
        let Some(pattern) = slot.export(slot.free_bytes(), budget)? else {
            self.device = DeviceState::Unavailable;
            return Ok(());
        };
        let upload = |slot: &EngineSlot, budget: &Budget| {
            GpuGrid::with_device(device, &pattern, slot.options, budget)
        };
        match slot.run_transfer_phase(budget, upload)? {
            Some(grid) => slot.engine = AnyEngine::Gpu(grid.into()),
            None => self.device = DeviceState::Unavailable,
        }
        (self.deficit_seconds, self.visit_seconds) = (0.0, 0.0);
        self.visit_count += 1;
        Ok(())
    }

    /// The generations between samples of a board on the GPU, as a power of two. A sample may download
    /// the board, so a batch takes at least as long as that.
    pub(crate) fn batch_generations(&self, slot: &EngineSlot) -> u64 {
        let timing = self.measure_board(slot).zip(self.gpu_step_seconds);
        let generations = timing.map_or(0.0, |(size, step_seconds)| {
            size.round_trip_seconds / step_seconds
        });
        u64::from(generations as u32).next_power_of_two()
    }

    /// Advances the current engine and times it. If the GPU fails, the CPU takes over.
    pub(crate) fn advance(
        &mut self,
        slot: &mut EngineSlot,
        generations: &Count,
        budget: &Budget,
    ) -> Result<()> {
        let Some(size) = self.measure_board(slot) else {
            return slot.engine.as_dyn_mut().advance(generations, budget);
        };
        let (start, start_generation) = (Instant::now(), slot.generation());
        let result = slot.engine.as_dyn_mut().advance(generations, budget);
        if let Err(Error::Gpu(_)) = result {
            self.device = DeviceState::Unavailable;
            return slot.leave_gpu(budget);
        }
        let generation_count = slot
            .generation()
            .checked_sub(start_generation)
            .unwrap_or_default()
            .to_f64();
        if generation_count > 0.0 {
            self.record_batch(slot.engine.kind(), size, generation_count, start.elapsed());
        }
        result
    }

    fn record_batch(
        &mut self,
        engine: EngineKind,
        size: BoardSize,
        generation_count: f64,
        duration: Duration,
    ) {
        let seconds = duration.as_secs_f64();
        let other_step_seconds = if engine == EngineKind::Gpu {
            self.gpu_step_seconds = Some(seconds / generation_count);
            self.visit_seconds += seconds;
            self.cpu_step_seconds
        } else {
            self.cpu_step_seconds = seconds / generation_count;
            self.estimate_gpu_step_seconds(size)
        };
        self.deficit_seconds =
            (self.deficit_seconds + seconds - other_step_seconds * generation_count).max(0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Universe;
    use crate::bounded::BoundedSelector;
    use crate::policy::Policy;
    use kvant_core::Engine;
    use kvant_life::Grid;

    /// A universe on which the CPU appears so slow that its next step moves to `device`.
    fn create_slow_universe(device: DeviceState) -> (Universe, Grid) {
        let mut grid = Grid::torus(2048, 2048).unwrap();
        grid.randomize(0.5, 1).unwrap();
        let mut universe = Universe::new(&grid.to_pattern()).unwrap();
        let gpu = GpuSelector {
            device,
            cpu_step_seconds: 1e6,
            deficit_seconds: 1e6,
            ..Default::default()
        };
        universe.policy = Policy::Bounded(BoundedSelector {
            gpu,
            ..Default::default()
        });
        (universe, grid)
    }

    #[track_caller]
    fn assert_step(universe: &mut Universe, expected: &mut Grid, engine: EngineKind) {
        universe.step(5).unwrap();
        expected.step(5).unwrap();
        assert_eq!(universe.engine(), engine);
        assert!(universe.to_pattern() == expected.to_pattern());
    }

    #[test]
    #[ignore = "needs a GPU driver"]
    fn the_cpu_takes_over_when_the_gpu_fails() {
        let device = GpuDevice::open().unwrap();
        let (mut universe, mut expected) = create_slow_universe(DeviceState::Open(device.clone()));
        assert_step(&mut universe, &mut expected, EngineKind::Gpu);
        // Keeps the visit from ending by itself on a loaded machine.
        if let Policy::Bounded(selector) = &mut universe.policy {
            selector.gpu.visit_seconds = 0.0;
        }
        device.close();
        assert_step(&mut universe, &mut expected, EngineKind::Grid);
    }

    #[test]
    #[ignore = "needs a GPU driver"]
    fn an_edit_moves_the_cells_to_the_cpu() {
        let (mut universe, mut expected) =
            create_slow_universe(DeviceState::Open(GpuDevice::open().unwrap()));
        assert_step(&mut universe, &mut expected, EngineKind::Gpu);
        universe.set(1, 2, true).unwrap();
        expected.set(1, 2, true).unwrap();
        assert_step(&mut universe, &mut expected, EngineKind::Grid);
    }

    #[test]
    #[ignore = "needs a GPU driver"]
    fn only_a_hardware_gpu_is_selected() {
        let (mut universe, mut expected) = create_slow_universe(DeviceState::Unopened);
        let is_software = GpuDevice::open().unwrap().name().contains("llvmpipe");
        assert_step(
            &mut universe,
            &mut expected,
            if is_software {
                EngineKind::Grid
            } else {
                EngineKind::Gpu
            },
        );
    }
}
