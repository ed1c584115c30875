//! Chooses how a board is stepped, and the size of each batch of generations.

use super::column_stepper::ColumnStepper;
use super::layout::GridLayout;
use super::row_stepper::RowStepper;
use super::storage::GridStorage;
use kvant_core::Rule;
use kvant_kernel::advance::BatchOutcome;
use kvant_kernel::{Kernel, Options};

/// The vectors that are stepped between two checks of the budget, which take a few milliseconds.
const VECTORS_PER_BATCH: usize = 1 << 21;

#[derive(Clone, Debug)]
enum Traversal {
    Rows(Box<RowStepper>),
    Columns(ColumnStepper),
}

#[derive(Clone, Debug)]
pub(super) struct GridStepper {
    kernel: Kernel,
    traversal: Traversal,
    /// The maximum generations in a batch, which is a whole number of passes.
    batch_generations: u64,
}

impl GridStepper {
    pub(super) fn new(rule: &Rule, options: Options, layout: &GridLayout) -> Self {
        let traversal = ColumnStepper::new(layout).map_or_else(
            || Traversal::Rows(RowStepper::new(layout).into()),
            Traversal::Columns,
        );
        // The kernel steps columns, so stepping rows is one more transposition.
        let kernel = match layout.is_transposed == matches!(traversal, Traversal::Rows(_)) {
            true => Kernel::with_options(rule, options),
            false => Kernel::with_options(&rule.transposed(), options),
        };
        let pass_count = VECTORS_PER_BATCH / (layout.halo_depth * layout.vector_count()) + 1;
        let batch_generations = (layout.halo_depth * pass_count) as u64;
        Self {
            kernel,
            traversal,
            batch_generations,
        }
    }

    /// Steps by up to `max_generations`.
    pub(super) fn run_batch(
        &mut self,
        storage: &mut GridStorage,
        is_odd: bool,
        max_generations: u64,
    ) -> BatchOutcome {
        let generations = max_generations.min(self.batch_generations);
        self.kernel
            .expect_work(generations * storage.layout.width as u64 * storage.layout.height as u64);
        match &mut self.traversal {
            Traversal::Rows(stepper) => stepper.step(&self.kernel, storage, is_odd, generations),
            Traversal::Columns(stepper) => stepper.step(&self.kernel, storage, is_odd, generations),
        }
        BatchOutcome::Stepped(generations)
    }
}
