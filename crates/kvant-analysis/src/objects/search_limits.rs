//! The bounds on the orbits that a proof looks for.

/// Bounds on an orbit. They do not bound the work done, so no result depends on what was cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SearchLimits {
    pub(crate) max_period: usize,
    /// The maximum sum of the populations of all phases.
    pub(crate) max_cell_count: usize,
    /// The maximum gap between the clusters of one object, and growth of its bounding box.
    pub(crate) max_growth: i64,
    /// Whether a spaceship and the objects that it is about to hit are tried as one oscillator.
    pub(crate) merges_shuttles: bool,
}

impl SearchLimits {
    /// For a shape that is known to recur.
    pub(crate) const UNLIMITED: Self = Self {
        max_period: usize::MAX,
        max_cell_count: usize::MAX,
        max_growth: i64::MAX / 2,
        merges_shuttles: true,
    };

    /// Sufficient for the common objects, and cheap on failure.
    pub(crate) fn quick(population: u64) -> Self {
        Self {
            max_period: 32,
            max_cell_count: saturate(population.saturating_mul(8).saturating_add(2048)),
            max_growth: 8,
            merges_shuttles: false,
        }
    }

    /// Limits at which a search costs a fraction of running `population` cells for `generations`.
    pub(crate) fn thorough(generations: u64, population: u64) -> Self {
        let max_period = (generations / 64).min(1 << 20);
        let cell_count = population.saturating_mul(max_period).min(1 << 22);
        let cell_count = cell_count.saturating_add(population.saturating_mul(16));
        Self {
            max_period: max_period as usize,
            max_cell_count: saturate(cell_count.saturating_mul(2)),
            max_growth: max_period as i64,
            merges_shuttles: true,
        }
    }
}

fn saturate(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}
