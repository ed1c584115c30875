//! Random event sequences on every engine, rule family and board, compared with `Reference`.
//!
//! For a long run with other seeds:
//!
//! ```sh
//! PROPTEST_CASES=2000 PROPTEST_RNG_SEED=7 cargo test --release -p kvant --test soak -- --include-ignored
//! ```

mod runner;
mod scenario;

use kvant::EngineKind::{Grid, HashLife, Plane, Range, StreamLife, Table};
use kvant_core::strategies::seeded;
use proptest::prelude::*;
use runner::run_scenario;
use scenario::{LARGE, SMALL, any_scenario};

const CPU_ENGINES: &[kvant::EngineKind] = &[Grid, Plane, HashLife, StreamLife, Range, Table];

proptest! {
    #![proptest_config(seeded(100))]

    /// The memory caps are often reached.
    #[test]
    fn small_scenarios_match_reference(scenario in any_scenario(CPU_ENGINES, SMALL)) {
        run_scenario(&scenario)?;
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 200, ..seeded(8) })]

    /// These are large enough for engines to use threads, and for `Universe` to switch between them.
    #[test]
    #[ignore = "takes up to a minute"]
    fn large_scenarios_match_reference(scenario in any_scenario(CPU_ENGINES, LARGE)) {
        run_scenario(&scenario)?;
    }

    #[cfg(feature = "gpu")]
    #[test]
    #[ignore = "needs a Vulkan driver"]
    fn gpu_scenarios_match_reference(
        scenario in any_scenario(&[kvant::EngineKind::Gpu], scenario::GPU),
    ) {
        run_scenario(&scenario)?;
    }
}
