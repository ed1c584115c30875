//! When to compile. A rule starts on the portable circuits, and is compiled with more [`Effort`] each time
//! that the work done with it reaches a few times the cost of that effort.

use super::assembler::Target;
use super::executable::CompiledCircuit;
use crate::portable::PortableCircuits;
use crate::synthesis::{Effort, synthesize_table};
use crate::{Compilation, SimdLevel};
use kvant_core::rule::Table;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

/// Each effort, with the total number of gate evaluations on vectors at which it is spent. A core does
/// about 10^10 a second.
const TIERS: &[(Effort, u64)] = cfg_select! {
    // Without optimisation the portable circuits are 1,000 times slower, and the search 50 times.
    debug_assertions => &[(Effort::Quick, 100_000)],
    _ => &[
        (Effort::Quick, 10_000_000),
        (Effort::Medium, 300_000_000),
        (Effort::Thorough, 5_000_000_000),
    ],
};

/// A thread adds to the shared work counter once in this many words, so threads do not contend for it.
const WORK_SAMPLE_WORDS: usize = 1 << 14;

/// The code for steps from an even and from an odd generation.
#[derive(Debug)]
struct Tier {
    even: CompiledCircuit,
    /// `None` if it is the same as `even`.
    odd: Option<CompiledCircuit>,
}

/// The compiled forms of one rule. Code that has been replaced is kept, since a thread may still run it.
#[derive(Debug)]
pub(crate) struct TieredCode {
    tables: [Table; 2],
    level: SimdLevel,
    tiers: [OnceLock<Tier>; TIERS.len()],
    /// The index of the fastest entry in `tiers`, or its length while the portable circuits run.
    current_tier: AtomicUsize,
    /// The gates that each vector costs at present.
    gate_count: AtomicU64,
    /// The gate evaluations so far.
    work: AtomicU64,
    /// The `work` at which to compile again, or `u64::MAX`.
    next_threshold: AtomicU64,
    /// The number of `TIERS` that have been tried. It is locked while a thread compiles.
    attempt_count: Mutex<usize>,
}

impl TieredCode {
    pub(crate) fn new(
        tables: [Table; 2],
        portable: &PortableCircuits,
        level: SimdLevel,
        compilation: Compilation,
    ) -> Self {
        let target = level
            .compiler_target()
            .filter(|_| compilation != Compilation::Disabled);
        let code = Self {
            tables,
            level,
            tiers: Default::default(),
            current_tier: TIERS.len().into(),
            gate_count: target
                .map_or(0, |target| estimate_portable_gates(portable, target))
                .into(),
            work: 0.into(),
            next_threshold: target.map_or(u64::MAX, |_| TIERS[0].1).into(),
            attempt_count: Mutex::new(0),
        };
        if compilation == Compilation::Eager && target.is_some() {
            code.gate_count.store(u64::MAX, Ordering::Relaxed);
            code.compile_for_work(TIERS[0].1);
        }
        code
    }

    pub(crate) fn is_compiled(&self) -> bool {
        self.current_tier.load(Ordering::Acquire) < TIERS.len()
    }

    /// The gates that each vector costs, if the rule is compiled.
    pub(crate) fn gate_count(&self) -> Option<u64> {
        (self.is_compiled()).then(|| self.gate_count.load(Ordering::Relaxed))
    }

    /// The fastest code so far for each parity, if any, for calls that step `word_count` words.
    #[inline(always)]
    pub(crate) fn select(&self, word_count: usize) -> Option<[&CompiledCircuit; 2]> {
        thread_local!(static UNCOUNTED_WORDS: Cell<usize> = const { Cell::new(0) });
        let uncounted = UNCOUNTED_WORDS.get().saturating_add(word_count);
        UNCOUNTED_WORDS.set(if uncounted < WORK_SAMPLE_WORDS {
            uncounted
        } else {
            0
        });
        if uncounted >= WORK_SAMPLE_WORDS {
            self.record_work(uncounted as u64);
        }
        let tier = self
            .tiers
            .get(self.current_tier.load(Ordering::Acquire))?
            .get()?;
        Some([&tier.even, tier.odd.as_ref().unwrap_or(&tier.even)])
    }

    #[cold]
    fn record_work(&self, word_count: u64) {
        if self.next_threshold.load(Ordering::Relaxed) != u64::MAX {
            self.work
                .fetch_add(self.count_gates(word_count), Ordering::Relaxed);
            self.expect_work(0);
        }
    }

    /// Compiles now if `word_count` more words would reach the next threshold.
    pub(crate) fn expect_work(&self, word_count: u64) {
        let work = self
            .work
            .load(Ordering::Relaxed)
            .saturating_add(self.count_gates(word_count));
        if work > self.next_threshold.load(Ordering::Relaxed) {
            // Work that is only expected buys one tier at a time, since `gate_count` is about to change.
            self.compile_for_work(self.next_threshold.load(Ordering::Relaxed));
        }
    }

    fn count_gates(&self, word_count: u64) -> u64 {
        (word_count / self.level.vector_words() as u64)
            .saturating_mul(self.gate_count.load(Ordering::Relaxed))
    }

    /// Tries the tier with this threshold, unless another thread is compiling.
    fn compile_for_work(&self, threshold: u64) {
        let Ok(mut attempt_count) = self.attempt_count.try_lock() else {
            return;
        };
        let index = *attempt_count;
        let Some(&(effort, _)) = TIERS.get(index).filter(|tier| tier.1 == threshold) else {
            return;
        };
        *attempt_count += 1;
        if let Some((tier, gate_count)) = self.compile(effort) {
            self.tiers[index].get_or_init(|| tier);
            self.gate_count.store(gate_count, Ordering::Relaxed);
            self.current_tier.store(index, Ordering::Release);
        }
        // Life's circuit does not depend on the effort.
        let next = TIERS
            .get(index + 1)
            .filter(|_| self.tables != [Table::LIFE; 2]);
        self.next_threshold
            .store(next.map_or(u64::MAX, |tier| tier.1), Ordering::Relaxed);
    }

    /// `None` if the result would have more gates than the present code, or cannot be executed.
    fn compile(&self, effort: Effort) -> Option<(Tier, u64)> {
        let gate_set = self.level.compiler_target()?.gate_set();
        let synthesize = |table| synthesize_table(table, gate_set, effort);
        let even = synthesize(&self.tables[0]);
        let odd = (self.tables[1] != self.tables[0]).then(|| synthesize(&self.tables[1]));
        let gate_count =
            (even.gate_count() + odd.as_ref().unwrap_or(&even).gate_count()) as u64 / 2;
        if gate_count > self.gate_count.load(Ordering::Relaxed) {
            return None;
        }
        let tier = Tier {
            even: CompiledCircuit::new(&even, self.level)?,
            odd: match odd {
                Some(odd) => Some(CompiledCircuit::new(&odd, self.level)?),
                None => None,
            },
        };
        Some((tier, gate_count))
    }
}

/// The size of a compiled circuit that is as fast as the portable one.
fn estimate_portable_gates(circuits: &PortableCircuits, target: Target) -> u64 {
    let [two_input_count, three_input_count] = circuits.equivalent_gate_counts();
    target.select(two_input_count, three_input_count)
}
