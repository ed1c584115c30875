//! Checks a [`Budget`] at intervals, so that inner loops do not read the clock.

use crate::Result;
use kvant_core::Budget;

/// Units of work between two checks. A unit is about one tile access.
const POLL_INTERVAL: u64 = 1 << 12;

pub(crate) struct BudgetPoller<'a> {
    budget: &'a Budget,
    work_since_check: u64,
}

impl<'a> BudgetPoller<'a> {
    pub(crate) fn new(budget: &'a Budget) -> Self {
        Self {
            budget,
            work_since_check: 0,
        }
    }

    /// Counts `work` units and checks the budget once `POLL_INTERVAL` have accumulated.
    #[inline]
    pub(crate) fn add_work(&mut self, work: u64) -> Result<()> {
        self.work_since_check += work;
        if self.work_since_check >= POLL_INTERVAL {
            self.work_since_check = 0;
            self.budget.check()?;
        }
        Ok(())
    }
}
