//! Steps a list of cells by one generation under a range rule or a rule table, which have no kernel.

use super::ListCell;
use kvant_core::{Budget, Engine, Result, Rule};
use kvant_kernel::Options;
use kvant_universe::{DirectStepping, Universe};

#[derive(Debug)]
pub(super) struct EngineStepper {
    rule: Rule,
    options: Options,
    /// The engine of the last step, which keeps the rule's tables.
    universe: Option<Universe>,
}

impl EngineStepper {
    pub(super) fn new(rule: &Rule, options: Options) -> Self {
        Self {
            rule: rule.clone(),
            options,
            universe: None,
        }
    }

    /// Returns the next generation of the sorted list `cells`, whose generation has parity `is_odd`.
    pub(super) fn step<C: ListCell>(
        &mut self,
        cells: &[C],
        is_odd: bool,
        budget: &Budget,
    ) -> Result<Vec<C>> {
        let pattern = (C::build_pattern(cells)?.with_rule(self.rule.clone()))
            .with_generation(u64::from(is_odd));
        let universe = match &mut self.universe {
            Some(universe) => universe.restore(&pattern).map(|()| universe)?,
            none => none.insert(Universe::start_direct(&pattern, self.options, budget)?),
        };
        universe.advance_direct(&1.into(), &budget.clone().with_progress(|_| {}))?;
        C::list(&universe.to_pattern_within(self.options.memory_cap(), budget)?)
    }
}
