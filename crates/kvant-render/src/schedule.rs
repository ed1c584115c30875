//! The generations at which a run is sampled.

use crate::{RenderError, find_engine_core_bounds};
use kvant_core::{Bounds, Budget, Count, Engine};

/// The generations at which an animation or a plot samples a run: its start, each multiple of a step,
/// and its end.
///
/// ```
/// # use kvant_render::Schedule;
/// let schedule = Schedule::every(4, 10)?;
/// assert_eq!(schedule.steps().collect::<Vec<_>>(), [0, 4, 4, 2]);
/// # Ok::<(), kvant_render::RenderError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Schedule {
    step: Count,
    generations: Count,
}

impl Schedule {
    /// The maximum number of samples after the first.
    pub const MAX_SAMPLES: u64 = 10_000_000;

    /// A sample every `step` generations for `generations`.
    ///
    /// # Errors
    /// If the step is 0 or gives more than [`MAX_SAMPLES`](Self::MAX_SAMPLES).
    pub fn every(
        step: impl Into<Count>,
        generations: impl Into<Count>,
    ) -> Result<Self, RenderError> {
        let (step, generations) = (step.into(), generations.into());
        match step > 0 && generations <= &step * Self::MAX_SAMPLES {
            true => Ok(Self { step, generations }),
            false => Err(RenderError::Step { step, generations }),
        }
    }

    /// At most `samples` after the first, or one if that is 0. The step is a power of two, which is
    /// fastest on HashLife.
    pub fn at_most(samples: u16, generations: impl Into<Count>) -> Self {
        let generations = generations.into();
        let last_offset = generations.checked_sub(1).unwrap_or_default();
        let step = Count::power_of_two((last_offset.as_big() / samples.max(1)).bits() as u32);
        Self { step, generations }
    }

    /// The number of samples, including the first.
    pub fn sample_count(&self) -> u64 {
        let step_count =
            (self.generations.as_big() + self.step.as_big() - 1u8) / self.step.as_big();
        u64::try_from(step_count).expect("the constructors limit the number of samples") + 1
    }

    /// How far to advance before each sample. The first is 0.
    pub fn steps(&self) -> impl Iterator<Item = Count> + use<> {
        let (step, mut remaining) = (self.step.clone(), self.generations.clone());
        let later = std::iter::from_fn(move || {
            let next = (&step).min(&remaining).clone();
            remaining = remaining.checked_sub(&next)?;
            (next > 0).then_some(next)
        });
        [Count::ZERO].into_iter().chain(later)
    }

    /// Runs the engine through the schedule, and returns the bounds of every sample's cells.
    ///
    /// # Errors
    /// As [`Engine::advance`].
    pub fn extent(
        &self,
        engine: &mut (impl Engine + ?Sized),
        budget: &Budget,
    ) -> kvant_core::Result<Option<Bounds>> {
        self.accumulate_bounds(engine, budget, Engine::bounds)
    }

    /// As [`extent`](Self::extent), ignoring escaping spaceships as [`find_core_bounds`] does.
    ///
    /// [`find_core_bounds`]: crate::find_core_bounds
    pub fn core_extent(
        &self,
        engine: &mut (impl Engine + ?Sized),
        budget: &Budget,
    ) -> kvant_core::Result<Option<Bounds>> {
        self.accumulate_bounds(engine, budget, find_engine_core_bounds)
    }

    fn accumulate_bounds<E: Engine + ?Sized>(
        &self,
        engine: &mut E,
        budget: &Budget,
        measure: impl Fn(&E) -> Option<Bounds>,
    ) -> kvant_core::Result<Option<Bounds>> {
        let budget = &budget.start();
        self.steps().try_fold(None::<Bounds>, |extent, step| {
            engine.advance(&step, budget)?;
            // `measure` gives at most the bounds, so a sample inside the extent need not be measured.
            if let Some((extent, bounds)) = extent.as_ref().zip(engine.bounds())
                && bounds.union(extent) == *extent
            {
                return Ok(Some(extent.clone()));
            }
            let both = [extent, measure(engine)].into_iter().flatten();
            Ok(both.reduce(|a: Bounds, b| a.union(&b)))
        })
    }
}
