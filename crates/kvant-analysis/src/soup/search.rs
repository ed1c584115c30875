//! Distributing the soups of a search over threads, within one memory cap.

use super::fast_path::FastPath;
use super::report::{ReportAccumulator, Settings};
use super::worker::{Job, WORKER_BYTES};
use super::{SoupReport, Soups};
use crate::{AnalysisError, Analyzer};
use kvant_core::MemoryCap;
use kvant_kernel::Kernel;
use std::ops::Range;
use std::time::{Duration, Instant};

const DEFAULT_LIMIT: u64 = 200_000;
const DEFAULT_POPULATION_LIMIT: u64 = 50_000;

impl Analyzer {
    /// Runs the soups with these numbers until each is proved stable, on all the pool's threads.
    ///
    /// The report depends on neither the threads, the CPU nor the memory cap, which is for the whole
    /// search. A stable soup adds what [`lifespan`](crate::lifespan) gives for it, and one that makes a
    /// puffer or a gun is [observed](SoupReport::observed_soup_count). By default a soup is
    ///
    /// undecided after 200,000 generations, or with more than 50,000 cells or twice its own area.
    ///
    /// The budget receives the number of finished soups. If it stops the search, the report holds those.
    /// [`start_search`](Self::start_search) gives a search that can be saved and resumed.
    ///
    /// ```
    /// # use kvant_analysis::{Analyzer, Soups};
    /// let soups = Soups::new(42);
    /// let mut report = Analyzer::new().search(&soups, 0..300)?;
    /// report.merge(&Analyzer::new().search(&soups, 300..1000)?)?;
    /// assert_eq!(report, Analyzer::new().search(&soups, 0..1000)?);
    /// assert_eq!(report.finds()[0].apgcode.name(), Some("block"));
    /// # Ok::<(), kvant_analysis::AnalysisError>(())
    /// ```
    ///
    /// # Errors
    /// If the soups are [not valid](Soups::get), or one needs more than the memory cap.
    pub fn search(&self, soups: &Soups, numbers: Range<u64>) -> Result<SoupReport, AnalysisError> {
        let mut search = self.start_search(soups, 0)?;
        match search.run(numbers) {
            Ok(()) | Err(AnalysisError::SearchStopped(_)) => Ok(search.report()),
            Err(error) => Err(error),
        }
    }

    /// Prepares a search that runs in parts. The whole search, on all machines, is the soups
    /// `0..total_count`: reports list those that they lack as [missing](SoupReport::missing).
    /// The budget's timeout starts now.
    ///
    /// # Errors
    /// If the soups are [not valid](Soups::get).
    pub fn start_search(
        &self,
        soups: &Soups,
        total_count: u64,
    ) -> Result<SoupSearch, AnalysisError> {
        soups.validate()?;
        let settings = Settings {
            soups: soups.clone(),
            limit: self.limit_or(DEFAULT_LIMIT)?,
            population_limit: self
                .population_limit_or(DEFAULT_POPULATION_LIMIT.max(2 * soups.area())),
        };
        Ok(SoupSearch {
            analyzer: self.clone().with_budget(self.budget.start()),
            kernel: FastPath::supports(soups)
                .then(|| Kernel::with_options(soups.rule(), self.options)),
            settings,
            totals: ReportAccumulator::new(total_count),
        })
    }
}

/// A soup search in progress. It keeps every finished soup, even after an error, and never runs one twice.
///
/// ```
/// # use kvant_analysis::{Analyzer, Soups};
/// let soups = Soups::new(42);
/// let mut search = Analyzer::new().start_search(&soups, 500)?;
/// search.run(0..200)?;
/// let checkpoint = search.report();
/// assert_eq!(checkpoint.missing(), [200..500]);
///
/// let mut resumed = Analyzer::new().start_search(&soups, 500)?;
/// resumed.merge(&checkpoint)?;
/// resumed.run(0..500)?;
/// assert_eq!(resumed.report().census(), Analyzer::new().search(&soups, 0..500)?.census());
/// # Ok::<(), kvant_analysis::AnalysisError>(())
/// ```
#[derive(Clone, Debug)]
pub struct SoupSearch {
    pub(super) analyzer: Analyzer,
    pub(super) settings: Settings,
    /// The fast path's kernel, if that supports the soups. It is kept so that it compiles only once.
    pub(super) kernel: Option<Kernel>,
    pub(super) totals: ReportAccumulator,
}

impl SoupSearch {
    /// Runs the soups in `numbers` that are not finished yet, as [`Analyzer::search`] does.
    ///
    /// # Errors
    /// [`AnalysisError::SearchStopped`] if the budget stops first, or [`AnalysisError::SoupMemory`] if a
    /// soup needs more than the memory cap.
    pub fn run(&mut self, numbers: Range<u64>) -> Result<(), AnalysisError> {
        self.run_until(numbers, None)
    }

    /// Like [`run`](Self::run), but starts no more soups after `duration`, so that the caller can save a
    /// [`report`](Self::report). Every call finishes at least one soup, if any is missing.
    pub fn run_for(
        &mut self,
        numbers: Range<u64>,
        duration: Duration,
    ) -> Result<(), AnalysisError> {
        self.run_until(numbers, Instant::now().checked_add(duration))
    }

    /// The parts of `numbers` that are not finished.
    pub fn find_missing(&self, numbers: Range<u64>) -> Vec<Range<u64>> {
        self.totals.searched().find_gaps(numbers)
    }

    /// Adds the report of another part of the same search, such as a checkpoint.
    ///
    /// # Errors
    /// As for [`SoupReport::merge`]. The search is then unchanged.
    pub fn merge(&mut self, report: &SoupReport) -> Result<(), AnalysisError> {
        self.settings.check_same(report.settings())?;
        self.totals.merge(report.to_accumulator())
    }

    /// The report of the finished soups.
    pub fn report(&self) -> SoupReport {
        SoupReport::new(self.settings.clone(), &self.totals)
    }

    /// A search with the same options and no finished soups, for another rank of kvant-mpi.
    #[doc(hidden)]
    pub fn fork(&self) -> Self {
        let mut fork = self.clone();
        fork.totals.take();
        fork
    }

    /// Removes the finished soups and returns their report, whose longest-lived soups may include those of
    /// earlier calls. It is only for merging into the search that this was forked from.
    #[doc(hidden)]
    pub fn take_report(&mut self) -> SoupReport {
        SoupReport::new(self.settings.clone(), &self.totals.take())
    }

    fn run_until(
        &mut self,
        numbers: Range<u64>,
        pause_time: Option<Instant>,
    ) -> Result<(), AnalysisError> {
        let memory_cap = self.analyzer.options.memory_cap();
        let (worker_count, worker_cap) = divide_memory(memory_cap);
        loop {
            let job = Job::new(self, numbers.clone(), worker_count, worker_cap, pause_time);
            match job.run() {
                // The soup exceeded its share of the cap, so it runs alone before the others continue.
                Err(AnalysisError::SoupMemory { soup, .. }) if worker_count > 1 => {
                    Job::new(self, soup..soup + 1, 1, memory_cap, None).run()?;
                }
                result => result?,
            }
            if self.find_missing(numbers.clone()).is_empty() {
                return Ok(());
            }
            self.analyzer
                .budget
                .check()
                .map_err(AnalysisError::SearchStopped)?;
            if pause_time.is_some_and(|time| Instant::now() >= time) {
                return Ok(());
            }
        }
    }
}

/// The number of workers that `memory_cap` allows, and the cap for the engine of each. A single worker's
/// own [`WORKER_BYTES`] are not counted, so that any cap allows one.
fn divide_memory(memory_cap: MemoryCap) -> (u64, MemoryCap) {
    let thread_count = cfg_select! {
        feature = "rayon" => rayon::current_num_threads() as u64,
        _ => 1,
    };
    match thread_count.min(memory_cap.bytes() / (2 * WORKER_BYTES)) {
        0 | 1 => (1, memory_cap),
        count => (
            count,
            MemoryCap::from_bytes(memory_cap.bytes() / count - WORKER_BYTES),
        ),
    }
}
