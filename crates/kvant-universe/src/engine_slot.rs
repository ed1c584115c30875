//! Building engines and transferring cells between them, within a budget and the memory cap.
//!
//! A transfer exports the cells as a pattern, drops the old engine and then builds the new one. So the
//! peak is one engine plus the pattern. If the budget stops the build, the cells stay [`Suspended`].

use crate::any_engine::AnyEngine;
use crate::policy::engine_memory_limit;
use crate::suspended::Suspended;
use kvant_core::{Budget, Count, EngineKind, Error, MemoryCap, Pattern, Result, Stop};
use kvant_life::{Options, Plane};
use std::time::{Duration, Instant};

/// The time that a transfer gets after a deadline has interrupted it once.
const FIRST_RETRY_TIMEOUT: Duration = Duration::from_millis(200);

/// The engine that holds a universe's cells.
#[derive(Clone, Debug)]
pub(crate) struct EngineSlot {
    pub(crate) engine: AnyEngine,
    /// The universe's options. The engine's own memory cap may be lower.
    pub(crate) options: Options,
    /// Replaces the caller's deadline after an interrupted transfer, and doubles with each further
    /// interruption. Otherwise a series of short budgets would restart the same transfer for ever.
    retry_timeout: Option<Duration>,
}

impl EngineSlot {
    pub(crate) fn new(engine: AnyEngine, options: Options) -> Self {
        Self {
            engine,
            options,
            retry_timeout: None,
        }
    }

    /// Builds the first of `kinds` that can hold `pattern`. If none can, the error is the first one's.
    pub(crate) fn start(
        pattern: &Pattern,
        kinds: &[EngineKind],
        options: Options,
        budget: &Budget,
    ) -> Result<Self> {
        Ok(Self::new(
            build_first(pattern, kinds, options, 0, budget)?,
            options,
        ))
    }

    #[inline]
    pub(crate) fn generation(&self) -> Count {
        self.engine.as_dyn().generation()
    }

    /// The generations from the current one to `end`.
    #[inline]
    pub(crate) fn generations_until(&self, end: &Count) -> Count {
        end.checked_sub(self.generation()).unwrap_or_default()
    }

    /// The part of the memory cap that the engine is not using.
    pub(crate) fn free_bytes(&self) -> u64 {
        (self.options.memory_cap().bytes()).saturating_sub(self.engine.memory_bytes())
    }

    /// The options for a second engine, in the memory that this one and `pattern` leave free.
    pub(crate) fn options_beside(&self, pattern: &Pattern) -> Options {
        let free_bytes = (self.free_bytes()).saturating_sub(pattern.memory_bytes() as u64);
        (self.options).with_memory_cap(MemoryCap::from_bytes(free_bytes))
    }

    /// Copies the cells, unless that takes more than `max_bytes`.
    pub(crate) fn export(&mut self, max_bytes: u64, budget: &Budget) -> Result<Option<Pattern>> {
        let memory_cap = MemoryCap::from_bytes(max_bytes);
        self.run_transfer_phase(budget, |slot, budget| {
            slot.engine.as_dyn().to_pattern_within(memory_cap, budget)
        })
    }

    /// Transfers the cells to an engine of the given kind, and returns whether it could hold them.
    pub(crate) fn switch_to(&mut self, kind: EngineKind, budget: &Budget) -> Result<bool> {
        match self.export(self.free_bytes(), budget)? {
            Some(pattern) => self.replace(pattern, kind, budget),
            None => Ok(false),
        }
    }

    /// Transfers the cells to Grid if they are on a GPU and the memory cap allows it.
    #[inline]
    pub(crate) fn leave_gpu(&mut self, budget: &Budget) -> Result<()> {
        if self.engine.kind() == EngineKind::Gpu {
            self.switch_to(EngineKind::Grid, budget)?;
        }
        Ok(())
    }

    /// Replaces the engine with one of the given kind that holds `pattern`, or failing that with one
    /// of the current kind. Returns whether the given kind could hold it.
    pub(crate) fn replace(
        &mut self,
        pattern: Pattern,
        kind: EngineKind,
        budget: &Budget,
    ) -> Result<bool> {
        self.suspend(pattern, kind);
        self.resume(budget)?;
        Ok(self.engine.kind() == kind)
    }

    /// Drops the engine. [`resume`](Self::resume) builds one of the given kind from `pattern`.
    pub(crate) fn suspend(&mut self, pattern: Pattern, kind: EngineKind) {
        self.engine = AnyEngine::Suspended(Box::new(Suspended {
            pattern,
            kinds: [kind, self.engine.kind()],
            memory_cap: self.options.memory_cap(),
        }));
    }

    /// Builds an engine if the cells are suspended.
    #[inline]
    pub(crate) fn resume(&mut self, budget: &Budget) -> Result<()> {
        let AnyEngine::Suspended(suspended) = &self.engine else {
            return Ok(());
        };
        let Suspended { pattern, kinds, .. } = (**suspended).clone();
        let engine = self.run_transfer_phase(budget, |slot, budget| {
            build_first(
                &pattern,
                &kinds,
                slot.options,
                slot.engine.memory_bytes(),
                budget,
            )
        })?;
        let out_of_memory = || Stop::Memory(self.options.memory_cap()).at(pattern.generation());
        self.engine = engine.ok_or_else(out_of_memory)?;
        Ok(())
    }

    /// Runs an export or a build. A stop is returned as an error, and any other failure as `None`.
    pub(crate) fn run_transfer_phase<T>(
        &mut self,
        budget: &Budget,
        phase: impl Fn(&Self, &Budget) -> Result<T>,
    ) -> Result<Option<T>> {
        loop {
            let extended = self
                .retry_timeout
                .map(|timeout| budget.clone().with_deadline(Instant::now() + timeout));
            match phase(self, extended.as_ref().unwrap_or(budget)) {
                Err(Error::Stopped {
                    reason: Stop::Deadline,
                    ..
                }) => {
                    self.retry_timeout = Some(
                        self.retry_timeout
                            .map_or(FIRST_RETRY_TIMEOUT, |timeout| 2 * timeout),
                    );
                    budget.check().map_err(|stop| stop.at(self.generation()))?;
                }
                Err(error) if is_interruption(&error) => return Err(error),
                outcome => {
                    self.retry_timeout = None;
                    return Ok(outcome.ok());
                }
            }
        }
    }

    /// Restates a memory error in terms of the universe's cap, of which the engine has only a part.
    pub(crate) fn restate_memory_error(&self, mut error: Error) -> Error {
        let universe_cap = self.options.memory_cap();
        match &mut error {
            Error::Stopped {
                reason: Stop::Memory(cap),
                ..
            } => *cap = universe_cap,
            Error::Memory {
                needed_bytes,
                is_sufficient,
                cap,
            } if *cap < universe_cap => {
                *needed_bytes += universe_cap.bytes() - cap.bytes();
                (*is_sufficient, *cap) = (false, universe_cap);
            }
            _ => {}
        }
        error
    }
}

/// Whether `error` is a stop by the budget.
pub(crate) fn is_interruption(error: &Error) -> bool {
    matches!(
        error,
        Error::Stopped {
            reason: Stop::Cancelled | Stop::Deadline,
            ..
        }
    )
}

/// Whether `error` ended a step at a limit of the engine, which another engine may not have.
pub(crate) fn is_engine_limit(error: &Error) -> bool {
    matches!(
        error,
        Error::Stopped {
            reason: Stop::Memory(_) | Stop::NodeLimit(_) | Stop::OutOfRange,
            ..
        }
    )
}

/// Builds the first of `kinds` that can hold `pattern` beside `reserved_bytes` of other allocations.
///
/// Each is tried with its share of the memory cap, which leaves room for a later export, and only
/// then with all of it.
fn build_first(
    pattern: &Pattern,
    kinds: &[EngineKind],
    options: Options,
    reserved_bytes: u64,
    budget: &Budget,
) -> Result<AnyEngine> {
    let total_bytes = options.memory_cap().bytes();
    let available_bytes = total_bytes.saturating_sub(reserved_bytes);
    let share = |kind| engine_memory_limit(kind, pattern.rule(), total_bytes).min(available_bytes);
    let with_share = kinds.iter().map(|&kind| (kind, share(kind)));
    let with_all = (kinds.iter().filter(|&&kind| share(kind) < available_bytes))
        .map(|&kind| (kind, available_bytes));

    let mut first_error = None;
    for (kind, max_bytes) in with_share.chain(with_all) {
        let options = options.with_memory_cap(MemoryCap::from_bytes(max_bytes));
        let engine = match kind {
            EngineKind::Plane => Plane::on_board_with_budget(pattern, options, budget)
                .map(|plane| AnyEngine::Plane(plane.into())),
            _ => AnyEngine::build(pattern, kind, options, budget),
        };
        match engine {
            Err(error) if is_interruption(&error) => return Err(error),
            Err(error) if kind == kinds[0] => first_error = Some(error),
            Err(_) => {}
            engine => return engine,
        }
    }
    Err(first_error.expect("every policy names an engine"))
}
