//! The threads of a search. Each takes a chunk of soups, runs it, and adds the result to the totals.

use super::fast_path::{Ash, FastPath};
use super::report::{ReportAccumulator, Settings};
use super::slow_path::{SoupOutcome, read_lifespan, run_soup};
use super::{LongLived, SoupSearch};
use crate::{AnalysisError, Analyzer};
use kvant_core::{Budget, Error, MemoryCap, Pattern, Stop};
use kvant_kernel::Kernel;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// An upper bound on the memory of a worker's grids and caches.
pub(super) const WORKER_BYTES: u64 = 16 << 20;

/// The number of cells in the soups of a worker's first chunk, and in those of its largest.
const MIN_CHUNK_AREA: u64 = 1 << 12;
const MAX_CHUNK_AREA: u64 = 1 << 18;

/// A chunk with more soups than this on the slow path halves the size of the next.
const MAX_SLOW_SOUP_COUNT: usize = 8;

/// The number of cells in the soups that a worker collects as candidates before it ranks them.
const MAX_CANDIDATE_AREA: u64 = 1 << 19;

/// The time after a stop in which a worker may rank its candidates.
const GRACE_PERIOD: Duration = Duration::from_millis(300);

/// The state that the workers share while they run one range of soups.
pub(super) struct Job<'a> {
    settings: &'a Settings,
    kernel: Option<&'a Kernel>,
    budget: &'a Budget,
    /// Runs a soup that the fast path did not prove stable.
    slow_analyzer: Analyzer,
    /// Finds the lifespan of a soup that the fast path proved stable.
    lifespan_analyzer: Analyzer,
    worker_count: u64,
    /// No soup is started after this time, or after a worker has failed.
    pause_time: Option<Instant>,
    has_failed: AtomicBool,
    /// The soups that no worker has taken, with the first range last.
    queue: Mutex<Vec<Range<u64>>>,
    totals: Mutex<&'a mut ReportAccumulator>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Job<'a> {
    pub(super) fn new(
        search: &'a mut SoupSearch,
        numbers: Range<u64>,
        worker_count: u64,
        worker_cap: MemoryCap,
        pause_time: Option<Instant>,
    ) -> Self {
        let mut queue = search.find_missing(numbers);
        queue.reverse();
        let SoupSearch {
            analyzer,
            settings,
            kernel,
            totals,
        } = search;
        let build_analyzer = |memory_cap| {
            Analyzer::new()
                .with_budget(analyzer.budget.clone().with_progress(|_| {}))
                .with_options(analyzer.options.with_memory_cap(memory_cap))
        };
        Self {
            slow_analyzer: build_analyzer(worker_cap)
                .with_limit(settings.limit)
                .with_population_limit(settings.population_limit),
            lifespan_analyzer: build_analyzer(
                worker_cap.max(MemoryCap::from_bytes(WORKER_BYTES / 2)),
            ),
            settings,
            kernel: kernel.as_ref(),
            budget: &analyzer.budget,
            worker_count,
            pause_time,
            has_failed: false.into(),
            queue: queue.into(),
            totals: totals.into(),
        }
    }

    /// Runs until the queue is empty, the budget stops, `pause_time` passes or a worker fails.
    pub(super) fn run(self) -> Result<(), AnalysisError> {
        let run_worker = |_| {
            let result = self.run_worker();
            self.has_failed.fetch_or(result.is_err(), Ordering::Relaxed);
            result
        };
        let workers = 0..self.worker_count as usize;
        cfg_select! {
            feature = "rayon" => {
                use rayon::prelude::*;
                workers.into_par_iter().with_max_len(1).try_for_each(run_worker)
            }
            _ => workers.into_iter().try_for_each(run_worker),
        }
    }

    fn should_pause(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
            || self.pause_time.is_some_and(|time| Instant::now() >= time)
    }

    fn run_worker(&self) -> Result<(), AnalysisError> {
        let mut candidates = Vec::new();
        let result = self.run_chunks(&mut candidates);
        match result.and(self.rank_candidates(candidates)) {
            Err(AnalysisError::SearchStopped(_)) => Ok(()),
            result => result,
        }
    }

    /// Adds soups to the totals, except for those that it leaves in `candidates`.
    fn run_chunks(&self, candidates: &mut Vec<Candidate>) -> Result<(), AnalysisError> {
        let mut fast_path = self.kernel.map(|kernel| {
            FastPath::new(
                self.settings,
                kernel,
                self.slow_analyzer.options,
                self.budget,
            )
        });
        let area = self.settings.soups.area();
        let mut chunk_size = MIN_CHUNK_AREA.div_ceil(area);
        while self.budget.check().is_ok()
            && let Some(numbers) = self.take_chunk(chunk_size)
        {
            let min_lifespan = lock(&self.totals).min_longest_lifespan();
            let (mut results, mut slow_soups) = (SoupResults::default(), Vec::new());
            match &mut fast_path {
                Some(path) => path.run(numbers, |soup, ash| match ash {
                    None => slow_soups.push(soup),
                    Some(ash) if ash.max_lifespan < min_lifespan => results.add_ash(soup, &ash),
                    Some(ash) => candidates.push(Candidate { soup, ash }),
                }),
                None => slow_soups.extend(numbers),
            }
            chunk_size = match slow_soups.len() > MAX_SLOW_SOUP_COUNT {
                true => chunk_size.div_ceil(2),
                false => (2 * chunk_size).min(MAX_CHUNK_AREA.div_ceil(area)),
            };
            slow_soups.sort_unstable();
            let outcome = self.run_slow_soups(&slow_soups, &mut results);
            self.commit(results).and(outcome)?;
            if self.should_pause() {
                break;
            }
            if candidates.len() as u64 * area.max(256) >= MAX_CANDIDATE_AREA {
                self.rank_candidates(std::mem::take(candidates))?;
            }
        }
        Ok(())
    }

    /// Takes at most `max_size` soups, and fewer near the end so that the workers finish together.
    fn take_chunk(&self, max_size: u64) -> Option<Range<u64>> {
        let mut queue = lock(&self.queue);
        let range = queue.last_mut()?;
        let start = range.start;
        range.start += (range.end - start)
            .div_ceil(self.worker_count)
            .min(max_size);
        let chunk = start..range.start;
        queue.pop_if(|range| range.start == range.end);
        Some(chunk)
    }

    fn commit(&self, mut results: SoupResults) -> Result<(), AnalysisError> {
        results.totals.set_searched(results.numbers)?;
        let mut totals = lock(&self.totals);
        totals.merge(results.totals)?;
        self.budget.report(&totals.searched().count().into());
        Ok(())
    }

    /// Adds `candidates` to the totals, with the exact lifespans of those that can still be among the
    /// longest-lived. If the budget stops, that continues for [`GRACE_PERIOD`], and then the candidates
    /// that need a lifespan are dropped.
    fn rank_candidates(&self, mut candidates: Vec<Candidate>) -> Result<(), AnalysisError> {
        candidates.sort_unstable_by_key(|candidate| candidate.bound().sort_key());
        let mut analyzer = self.lifespan_analyzer.clone();
        // WebAssembly without WASI has no clock.
        let mut has_grace_period = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        let (mut results, mut outcome) = (SoupResults::default(), Ok(()));
        for candidate in candidates {
            let bound = candidate.bound();
            if !lock(&self.totals).ranking().would_accept(bound) {
                results.add_ash(bound.soup, &candidate.ash);
                continue;
            }
            if outcome.is_err() {
                continue;
            }
            let find_lifespan = |analyzer: &Analyzer| {
                self.analyze_soup(bound.soup, |pattern| {
                    read_lifespan(&analyzer.lifespan(pattern)?)
                })
            };
            let mut lifespan = find_lifespan(&analyzer);
            if matches!(lifespan, Err(AnalysisError::SearchStopped(_))) && has_grace_period {
                analyzer = analyzer.with_budget(Budget::new().with_timeout(GRACE_PERIOD).start());
                has_grace_period = false;
                lifespan = find_lifespan(&analyzer);
            }
            outcome = lifespan.and_then(|lifespan| {
                // It is committed at once, so that it raises the threshold for every worker.
                let mut ranked = SoupResults::default();
                let generation = lifespan.unwrap_or(bound.generation);
                ranked.totals.add_lifespan(LongLived {
                    generation,
                    ..bound
                });
                ranked.add_ash(bound.soup, &candidate.ash);
                self.commit(ranked)
            });
        }
        self.commit(results).and(outcome)
    }

    fn run_slow_soups(
        &self,
        soups: &[u64],
        results: &mut SoupResults,
    ) -> Result<(), AnalysisError> {
        for &soup in soups {
            let run = |pattern: &_| run_soup(&self.slow_analyzer, pattern, self.settings.limit);
            match self.analyze_soup(soup, run)? {
                SoupOutcome::Stable { lifespan, census } => {
                    results.totals.add_census(&census, soup);
                    results.totals.add_lifespan(LongLived {
                        soup,
                        generation: lifespan,
                    });
                }
                SoupOutcome::Observed(census) => results.totals.add_observed_census(&census, soup),
                SoupOutcome::Undecided => results.totals.add_undecided(soup),
            }
            results.numbers.push(soup..soup + 1);
            if self.should_pause() {
                break;
            }
        }
        Ok(())
    }

    /// Applies `analyze` to a soup, and restates a stop by the budget or the memory cap.
    fn analyze_soup<T>(
        &self,
        soup: u64,
        analyze: impl FnOnce(&Pattern) -> Result<T, AnalysisError>,
    ) -> Result<T, AnalysisError> {
        analyze(&self.settings.soups.get(soup)?).map_err(|error| match error {
            AnalysisError::Engine(Error::Stopped {
                reason: reason @ (Stop::Cancelled | Stop::Deadline),
                ..
            }) => AnalysisError::SearchStopped(reason),
            AnalysisError::Engine(
                Error::Stopped {
                    reason: Stop::Memory(_),
                    ..
                }
                | Error::Memory { .. },
            ) => {
                let memory_cap = self.slow_analyzer.options.memory_cap();
                AnalysisError::SoupMemory { soup, memory_cap }
            }
            error => error,
        })
    }
}

/// A stable soup that may be among the longest-lived. Candidates are collected so that most can be
/// excluded by their bounds, since an exact lifespan costs as much as 50 soups.
struct Candidate {
    soup: u64,
    ash: Ash,
}

impl Candidate {
    fn bound(&self) -> LongLived {
        LongLived {
            soup: self.soup,
            generation: self.ash.max_lifespan,
        }
    }
}

/// Finished soups that are not in the shared totals yet.
#[derive(Default)]
struct SoupResults {
    numbers: Vec<Range<u64>>,
    totals: ReportAccumulator,
}

impl SoupResults {
    fn add_ash(&mut self, soup: u64, ash: &Ash) {
        for apgcode in &ash.objects {
            self.totals.add_objects(apgcode, 1, soup);
        }
        self.totals.add_split(ash.is_finest);
        self.numbers.push(soup..soup + 1);
    }
}
