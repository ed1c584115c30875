//! The fast path of a search: several soups at once, each on a small fixed grid.
//!
//! It proves nearly every soup of a two-state rule stable. It never decides that a soup is not: a soup
//! that reaches any limit is left to `lifespan`.

mod component;
mod escaped_ships;
mod group_stepper;
mod soup_grid;
mod soup_run;
mod transpose;

pub(super) use soup_run::Ash;

use super::Soups;
use super::generator::SoupGenerator;
use super::report::Settings;
use crate::objects::OrbitCache;
use component::ComponentCache;
use group_stepper::GroupStepper;
use kvant_core::Budget;
use kvant_kernel::{Kernel, Options};
use soup_run::SoupRun;
use std::ops::{ControlFlow, Range};

/// The largest side of a soup that is started on a grid.
const MAX_SOUP_SIZE: u32 = 256;

/// The number of passes between checks of the budget.
const BUDGET_CHECK_INTERVAL: usize = 16;

const ORBIT_CACHE_BYTES: u64 = 4 << 20;

/// The caches that the soups of one thread share.
struct Caches {
    components: ComponentCache,
    orbits: OrbitCache,
}

pub(super) struct FastPath<'a> {
    settings: &'a Settings,
    budget: &'a Budget,
    generator: SoupGenerator<'a>,
    runs: Vec<SoupRun>,
    stepper: GroupStepper,
    caches: Caches,
}

impl<'a> FastPath<'a> {
    pub(super) fn supports(soups: &Soups) -> bool {
        soups.size() <= MAX_SOUP_SIZE && soups.rule().states() == 2
    }

    /// `kernel` is for the rule in `settings`, whose soups must be [supported](Self::supports).
    pub(super) fn new(
        settings: &'a Settings,
        kernel: &Kernel,
        options: Options,
        budget: &'a Budget,
    ) -> Self {
        let mut orbits = OrbitCache::new(settings.soups.rule(), options);
        orbits.set_capacity(ORBIT_CACHE_BYTES);
        orbits.set_budget(budget.clone());
        Self {
            settings,
            budget,
            generator: SoupGenerator::new(&settings.soups),
            runs: Vec::new(),
            stepper: GroupStepper::new(kernel.clone()),
            caches: Caches {
                components: ComponentCache::default(),
                orbits,
            },
        }
    }

    /// Runs the soups in `numbers`, and calls `on_finish` in no particular order with the number of each
    /// and its ash, or `None` if it was not proved stable. If the budget stops, some soups are omitted.
    pub(super) fn run(
        &mut self,
        mut numbers: Range<u64>,
        mut on_finish: impl FnMut(u64, Option<Ash>),
    ) {
        let Self {
            settings,
            budget,
            generator,
            runs,
            stepper,
            caches,
        } = self;
        let mut run_count = 0;
        for number in numbers.by_ref().take(stepper.batch_size()) {
            if run_count == runs.len() {
                runs.push(SoupRun::new(stepper.level(), run_count));
            }
            runs[run_count].start(generator, number);
            run_count += 1;
        }

        while run_count > 0 && budget.check().is_ok() {
            for _ in 0..BUDGET_CHECK_INTERVAL {
                let mut index = 0;
                while index < run_count {
                    let run = &mut runs[index];
                    let ControlFlow::Break(ash) = run.prepare_pass(settings, caches) else {
                        index += 1;
                        continue;
                    };
                    on_finish(run.number(), ash);
                    if let Some(number) = numbers.next() {
                        run.start(generator, number);
                    } else {
                        run_count -= 1;
                        runs.swap(index, run_count);
                    }
                }
                stepper.step_grids(&mut runs[..run_count]);
            }
        }
    }
}
