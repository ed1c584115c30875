//! Stepping on a bounded board. A long step skips whole periods of a cycle, on any engine.

use crate::any_engine::AnyEngine;
use crate::board_selector::BoardSelector;
use crate::cycle_skip::CycleSkipper;
use crate::engine_slot::EngineSlot;
use kvant_core::{Budget, Count, Result};

/// The minimum number of generations between samples of the board. It is even, so that all samples
/// under a B0 rule have the same background.
const SAMPLE_INTERVAL: u64 = 256;

#[derive(Clone, Debug, Default)]
pub(crate) struct BoundedSelector {
    pub(crate) board: BoardSelector,
    /// The cycle search of a call that was stopped, with the generation of its next sample. It lets a
    /// series of short budgets find a cycle. Any edit must clear it.
    pub(crate) stopped_search: Option<Box<(CycleSkipper, Option<Count>)>>,
    #[cfg(feature = "gpu")]
    pub(crate) gpu: crate::gpu_selector::GpuSelector,
}

impl BoundedSelector {
    /// Advances by `generations`, to generation `end`.
    pub(crate) fn advance_to(
        &mut self,
        slot: &mut EngineSlot,
        generations: &Count,
        end: &Count,
        budget: &Budget,
    ) -> Result<()> {
        if let Some(generations @ ..=SAMPLE_INTERVAL) = generations.to_u64() {
            return self.run_batches(slot, generations, end, budget);
        }
        let (mut skipper, mut next_sample) = self
            .stopped_search
            .take()
            .map(|search| *search)
            .unwrap_or_default();
        let result = self.advance_and_sample(slot, end, &mut skipper, &mut next_sample, budget);
        self.stopped_search = result.is_err().then(|| Box::new((skipper, next_sample)));
        result
    }

    /// `next_sample` is the end of the interval in progress, if there is one.
    fn advance_and_sample(
        &mut self,
        slot: &mut EngineSlot,
        end: &Count,
        skipper: &mut CycleSkipper,
        next_sample: &mut Option<Count>,
        budget: &Budget,
    ) -> Result<()> {
        let mut interval = SAMPLE_INTERVAL;
        while slot.generation() < *end {
            interval = self.select_interval(slot, interval);
            let mut sample_generation = (slot.generation() + interval).min(end.clone());
            if let Some(generation) = next_sample.take().filter(|generation| {
                (slot.generation()..sample_generation.clone()).contains(generation)
            }) {
                sample_generation = generation;
            }
            *next_sample = Some(sample_generation.clone());
            let generations = slot.generations_until(&sample_generation).to_u64();
            self.run_batches(slot, generations.unwrap_or(interval), end, budget)?;
            *next_sample = None;
            if slot.engine.is_settled() {
                let remaining = slot.generations_until(end);
                return slot.engine.as_dyn_mut().advance(&remaining, budget);
            }
            if sample_generation + SAMPLE_INTERVAL <= *end {
                skipper.skip_periods(slot, end, budget)?;
            }
        }
        Ok(())
    }

    /// The generations until the next sample, as a power of two.
    fn select_interval(&self, slot: &EngineSlot, last_interval: u64) -> u64 {
        match &slot.engine {
            // A sample reads the inactive tiles too.
            AnyEngine::Plane(plane) => {
                let tiles_per_active_tile = plane.tile_count() / (plane.awake_tile_count() + 1);
                (SAMPLE_INTERVAL * (tiles_per_active_tile as u64).next_power_of_two())
                    .min(2 * last_interval)
            }
            #[cfg(feature = "gpu")]
            AnyEngine::Gpu(_) => self.gpu.batch_generations(slot).max(SAMPLE_INTERVAL),
            _ => SAMPLE_INTERVAL,
        }
    }

    /// Advances by `generations`, in a call that ends at generation `end`.
    #[inline]
    fn run_batches(
        &mut self,
        slot: &mut EngineSlot,
        mut generations: u64,
        end: &Count,
        budget: &Budget,
    ) -> Result<()> {
        while generations > 0 {
            #[cfg(feature = "gpu")]
            self.gpu.select_engine(slot, end, budget)?;
            let batch = self.board.start_batch(slot, generations, end, budget)?;
            cfg_select! {
                feature = "gpu" => {
                    let batch_end = slot.generation() + batch;
                    // A GPU that fails leaves the rest of its batch to the CPU.
                    self.gpu.advance(slot, &batch.into(), budget)?;
                    generations += slot.generations_until(&batch_end).to_u64().unwrap_or(0);
                }
                _ => slot.engine.as_dyn_mut().advance(&batch.into(), budget)?,
            }
            generations -= batch;
        }
        Ok(())
    }
}
