//! The interface for analyses that inspect a universe every few generations.

use crate::Universe;
use crate::any_engine::AnyEngine;
use crate::engine_slot::EngineSlot;
use crate::policy::StepSizeHint;
use crate::suspended::Suspended;
use kvant_core::{Budget, Count, Engine, EngineKind, MemoryCap, Pattern, Result};
use kvant_life::{Options, Plane};

/// Stepping with frequent reads, which are much cheaper on other engines than on HashLife.
///
/// The `kvant` crate does not re-export this trait.
pub trait DirectStepping: Sized {
    /// Like [`Universe::with_budget`], but starts on HashLife only if no other engine can hold the pattern.
    fn start_direct(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self>;

    /// Like [`Engine::advance`], but never starts a HashLife probe.
    fn advance_direct(&mut self, generations: &Count, budget: &Budget) -> Result<()>;

    /// The engine, if it is a [`Plane`].
    fn as_plane(&self) -> Option<&Plane>;

    /// A copy without HashLife's cache, unless it would take more than `max_bytes`.
    fn snapshot(&self, max_bytes: u64) -> Option<Self>;
}

impl DirectStepping for Universe {
    fn start_direct(pattern: &Pattern, options: Options, budget: &Budget) -> Result<Self> {
        Self::start(pattern, StepSizeHint::Short, options, budget)
    }

    fn advance_direct(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        match &mut self.slot.engine {
            AnyEngine::Plane(plane) if plane.rule().topology().is_plane() => (plane
                .advance(generations, budget))
            .map_err(|error| self.slot.restate_memory_error(error)),
            _ => self.advance(generations, budget),
        }
    }

    fn as_plane(&self) -> Option<&Plane> {
        match &self.slot.engine {
            AnyEngine::Plane(plane) => Some(plane),
            _ => None,
        }
    }

    fn snapshot(&self, max_bytes: u64) -> Option<Self> {
        let kind @ (EngineKind::HashLife | EngineKind::StreamLife) = self.engine() else {
            return (self.memory_bytes() <= max_bytes).then(|| self.clone());
        };
        let suspended = Suspended {
            pattern: self
                .to_pattern_within(MemoryCap::from_bytes(max_bytes), &Budget::new())
                .ok()?,
            kinds: [kind; 2],
            memory_cap: self.options().memory_cap(),
        };
        Some(Self {
            slot: EngineSlot::new(AnyEngine::Suspended(suspended.into()), self.options()),
            policy: self.policy.clone(),
        })
    }
}
