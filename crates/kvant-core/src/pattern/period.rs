//! The period of a small pattern, which the prefix of an apgcode states.

use super::Pattern;
use crate::cycle::CycleDetector;
use crate::{Budget, Count, Engine, Reference, Result};

/// The result of [`Pattern::find_period`].
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Periodicity {
    /// The pattern recurs in place with this period.
    Stationary(u64),
    /// The pattern recurs with this period at another position.
    Moving(u64),
    /// The pattern does not recur within this many generations.
    NotFound(u64),
}

impl Pattern {
    /// Steps the pattern until it recurs, it enters a cycle that does not contain it, or the
    /// populations of its generations add up to `max_cell_count`.
    #[doc(hidden)]
    pub fn find_period(&self, max_cell_count: u64, budget: &Budget) -> Result<Periodicity> {
        let is_same_shape =
            |a: &Self, b: &Self| a.population() == b.population() && a.same_up_to_position(b);
        let (mut engine, mut detector) = (Reference::new(self)?, CycleDetector::new());
        let (mut period, mut cell_count) = (0, Count::ZERO);
        while cell_count < max_cell_count {
            cell_count += engine.population();
            engine.advance(&1.into(), budget)?;
            period += 1;
            let phase = engine.to_pattern();
            if is_same_shape(&phase, self) {
                return Ok(match phase.bounds() == self.bounds() {
                    true => Periodicity::Stationary(period),
                    false => Periodicity::Moving(period),
                });
            }
            if detector.observe(phase, is_same_shape).is_some() {
                break;
            }
        }
        Ok(Periodicity::NotFound(period))
    }
}
