//! The two stepping loops, for one rule and one instruction set.

#[cfg(all(feature = "jit", target_arch = "x86_64"))]
use crate::jit::{CompiledCircuit, TieredCode};
use crate::portable::PortableCircuits;
use crate::{Compilation, Decay, Lanes, Options, SimdLevel};
use kvant_core::Rule;
use kvant_core::rule::Table;
use std::sync::{Arc, Mutex, PoisonError};

/// The number of recently used rules whose code is kept for later engines.
const CACHE_CAPACITY: usize = 16;

/// What determines the code: the stepping tables, the instruction set and when to compile.
type CacheKey = ([Table; 2], SimdLevel, Compilation);

/// The loops for one [`CacheKey`], which all its kernels share.
#[derive(Debug)]
struct Loops {
    key: CacheKey,
    portable: PortableCircuits,
    #[cfg(all(feature = "jit", target_arch = "x86_64"))]
    compiled: TieredCode,
}

impl Loops {
    fn new(key: CacheKey) -> Self {
        let portable = PortableCircuits::new(&key.0);
        Self {
            key,
            #[cfg(all(feature = "jit", target_arch = "x86_64"))]
            compiled: TieredCode::new(key.0, &portable, key.1, key.2),
            portable,
        }
    }

    /// Sharing lets many short-lived engines with one rule pay for one compilation together.
    fn find_or_create(key: CacheKey) -> Arc<Self> {
        /// The most recently used entry is last.
        static CACHE: Mutex<Vec<Arc<Loops>>> = Mutex::new(Vec::new());
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        let loops = match cache.iter().rposition(|loops| loops.key == key) {
            Some(index) => cache.remove(index),
            None => Arc::new(Self::new(key)),
        };
        if cache.len() == CACHE_CAPACITY {
            cache.remove(0);
        }
        cache.push(loops.clone());
        loops
    }
}

/// A 3x3 rule, ready to step cells. Making one takes microseconds.
///
/// Both loops are bit-sliced: each bit of a vector is a different cell. They run portable circuits at
/// first, and on x86-64 they switch to code compiled for the rule once enough work has been done to repay
/// it. The cells are the same either way.
///
/// `is_odd` is the parity of the input's generation, which matters under strobing B0 rules. Under a
/// Generations rule, pass the result through [`Decay::apply`].
///
/// ```
/// # use kvant_core::Rule;
/// # use kvant_kernel::{Kernel, SimdLevel};
/// let kernel = Kernel::new(&Rule::LIFE, SimdLevel::best());
/// let vector_words = kernel.level().vector_words();
/// let mut middle_row = vec![0; vector_words];
/// kernel.step_tile_rows(false, &vec![0b010; 3 * vector_words], &mut middle_row);
/// assert_eq!(middle_row[0], 0b111);
/// ```
#[derive(Clone, Debug)]
pub struct Kernel {
    loops: Arc<Loops>,
    level: SimdLevel,
    decay: Option<Decay>,
}

impl Kernel {
    /// Prepares a rule with the default [`Compilation`]. The rule's board is ignored.
    pub fn new(rule: &Rule, level: SimdLevel) -> Self {
        Self::with_options(rule, Options::new().with_simd(level))
    }

    /// Prepares a rule for `options.simd()` and `options.compilation()`.
    pub fn with_options(rule: &Rule, options: Options) -> Self {
        let key = (
            rule.stepping_tables(),
            options.simd(),
            options.compilation(),
        );
        Self {
            loops: Loops::find_or_create(key),
            level: options.simd(),
            decay: Decay::new(rule),
        }
    }

    /// The instruction set.
    #[inline]
    pub fn level(&self) -> SimdLevel {
        self.level
    }

    /// The ageing of dying cells, under a Generations rule.
    #[inline]
    pub fn decay(&self) -> Option<Decay> {
        self.decay
    }

    /// Whether the loops run compiled code at present.
    pub fn is_compiled(&self) -> bool {
        cfg_select! {
            all(feature = "jit", target_arch = "x86_64") => self.loops.compiled.is_compiled(),
            _ => false,
        }
    }

    /// The gates that one vector of cells costs at present. The number falls as the rule is compiled.
    pub fn gate_count(&self) -> u64 {
        #[cfg(all(feature = "jit", target_arch = "x86_64"))]
        if let Some(gate_count) = self.loops.compiled.gate_count() {
            return gate_count;
        }
        let has_three_input_gates = self.level.vector_words() == Lanes::COUNT;
        self.loops.portable.equivalent_gate_counts()[usize::from(has_three_input_gates)]
    }

    /// Announces that about `cell_count` cell updates follow, so that a compilation which they repay is
    /// done before them.
    #[allow(unused_variables, reason = "only the compiler uses it")]
    pub fn expect_work(&self, cell_count: u64) {
        #[cfg(all(feature = "jit", target_arch = "x86_64"))]
        self.loops.compiled.expect_work(cell_count / 64);
    }

    /// The fastest code so far, for calls that will step about `word_count` words in all. Selecting it
    /// once for many calls saves a few nanoseconds on each.
    #[inline(always)]
    #[allow(unused_variables, reason = "only the compiler counts work")]
    pub fn select_code(&self, word_count: usize) -> KernelCode<'_> {
        KernelCode {
            kernel: self,
            #[cfg(all(feature = "jit", target_arch = "x86_64"))]
            compiled: self.loops.compiled.select(word_count),
        }
    }

    /// Selects the code and calls [`KernelCode::step_tile_rows`].
    #[inline(always)]
    pub fn step_tile_rows(&self, is_odd: bool, input: &[u64], output: &mut [u64]) {
        self.select_code(output.len())
            .step_tile_rows(is_odd, input, output);
    }
}

/// A [`Kernel`]'s two loops, in one compiled or portable form.
#[derive(Clone, Copy, Debug)]
pub struct KernelCode<'a> {
    kernel: &'a Kernel,
    /// For steps from an even and from an odd generation.
    #[cfg(all(feature = "jit", target_arch = "x86_64"))]
    compiled: Option<[&'a CompiledCircuit; 2]>,
}

impl KernelCode<'_> {
    /// Steps cells whose neighbours are at the same bit of other vectors. This is the loop for `Grid`.
    ///
    /// The slices are three adjacent columns, from the top. Each vector of `west` but the first and the
    /// last is replaced with the next state of the vector at the same index of `centre`. To step rows
    /// instead, prepare the kernel with [`Rule::transposed`].
    ///
    /// # Panics
    /// If `west` has fewer than 3 vectors, or another slice is shorter than `west`.
    #[inline(always)]
    pub fn step_interleaved_rows(
        &self,
        is_odd: bool,
        west: &mut [Lanes],
        centre: &[Lanes],
        east: &[Lanes],
    ) {
        #[cfg(all(feature = "jit", target_arch = "x86_64"))]
        if let Some(code) = &self.compiled {
            return code[is_odd as usize].step_interleaved_rows(west, centre, east);
        }
        self.kernel.loops.portable.step_interleaved_rows(
            self.kernel.level,
            is_odd,
            west,
            centre,
            east,
        );
    }

    /// Steps a batch of windows. This is the loop for tiles, HashLife's leaves and small patterns.
    ///
    /// A row is one vector: [`SimdLevel::vector_words`] words. Bit x of a word is column x, and its west
    /// and east neighbours are bits x - 1 and x + 1 of the same word; bits beyond the word count as
    /// dead. So each word, or each part of a word that has its own halo, is a row of a different window.
    ///
    /// Row y of `output` becomes the next state of row y + 1 of `input`. Slices that start on a 64-byte
    /// boundary are fastest.
    ///
    /// # Panics
    /// Unless `input` has exactly two rows more than `output`.
    #[inline(always)]
    pub fn step_tile_rows(&self, is_odd: bool, input: &[u64], output: &mut [u64]) {
        #[cfg(all(feature = "jit", target_arch = "x86_64"))]
        if let Some(code) = &self.compiled {
            return code[is_odd as usize].step_tile_rows(input, output);
        }
        self.kernel
            .loops
            .portable
            .step_tile_rows(self.kernel.level, is_odd, input, output);
    }
}
