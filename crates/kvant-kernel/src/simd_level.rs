//! Choosing an instruction set at run time.

use fearless_simd::{Fallback, Level, Simd};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

/// An instruction set that this CPU has. The default is the best one.
///
/// It displays as, and parses from, `avx512`, `avx2`, `sse`, `neon`, `wasm` or `scalar`.
///
/// ```
/// # use kvant_kernel::SimdLevel;
/// assert_eq!(SimdLevel::available().next(), Some(SimdLevel::best()));
/// assert_eq!(SimdLevel::available().last(), "scalar".parse().ok());
/// ```
#[derive(Clone, Copy)]
pub struct SimdLevel(Token);

/// Each variant holds a token that proves that the CPU has its instructions.
#[derive(Clone, Copy)]
enum Token {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    Avx512(fearless_simd::Avx512),
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    Avx2(fearless_simd::Avx2),
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    Sse(fearless_simd::Sse4_2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Wasm(fearless_simd::WasmSimd128),
    Scalar(Fallback),
}

/// Code that is compiled once for each instruction set. [`SimdLevel::run`] selects the copy.
pub trait SimdVisitor {
    /// The result.
    type Output;

    /// The code. Mark it `#[inline(always)]`, and everything that it calls with vectors too:
    /// only code that is inlined gets the instruction set.
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

impl SimdLevel {
    /// The fastest instruction set that this CPU has.
    pub fn best() -> Self {
        Self::available()
            .next()
            .unwrap_or(Self(Token::Scalar(Fallback::new())))
    }

    /// Every instruction set that this CPU has, from the fastest down to scalar.
    pub fn available() -> impl Iterator<Item = Self> {
        #[allow(unused_variables, reason = "some targets have nothing but scalar")]
        let level = Level::new();
        let tokens = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            level.as_avx512().map(Token::Avx512),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            level.as_avx2().map(Token::Avx2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            level.as_sse4_2().map(Token::Sse),
            #[cfg(target_arch = "aarch64")]
            level.as_neon().map(Token::Neon),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            level.as_wasm_simd128().map(Token::Wasm),
            Some(Token::Scalar(Fallback::new())),
        ];
        tokens.into_iter().flatten().map(Self)
    }

    /// The number of `u64` words in a native vector, `S::u64s`: 2, 4 or 8.
    #[inline]
    pub fn vector_words(self) -> usize {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Token::Avx512(_) => 8,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Token::Avx2(_) => 4,
            _ => 2,
        }
    }

    #[cfg(all(feature = "jit", target_arch = "x86_64"))]
    pub(crate) fn compiler_target(self) -> Option<crate::jit::Target> {
        match self.0 {
            Token::Avx512(_) => Some(crate::jit::Target::Avx512),
            Token::Avx2(_) => Some(crate::jit::Target::Avx2),
            _ => None,
        }
    }

    /// The name by which it displays and parses.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Token::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Token::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Token::Sse(_) => "sse",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "neon",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Token::Wasm(_) => "wasm",
            Token::Scalar(_) => "scalar",
        }
    }

    /// Runs the copy of a visitor that was compiled for this instruction set.
    #[inline]
    pub fn run<J: SimdVisitor>(self, visitor: J) -> J::Output {
        #[inline(always)]
        fn run_with<S: Simd, J: SimdVisitor>(simd: S, visitor: J) -> J::Output {
            simd.vectorize(
                #[inline(always)]
                move || visitor.run(simd),
            )
        }
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Token::Avx512(simd) => run_with(simd, visitor),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Token::Avx2(simd) => run_with(simd, visitor),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Token::Sse(simd) => run_with(simd, visitor),
            #[cfg(target_arch = "aarch64")]
            Token::Neon(simd) => run_with(simd, visitor),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Token::Wasm(simd) => run_with(simd, visitor),
            Token::Scalar(simd) => run_with(simd, visitor),
        }
    }

    /// Runs scalar code with the instruction set enabled, so that the compiler may vectorise it. Mark
    /// the closure `#[inline(always)]`.
    #[inline]
    pub fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        struct ClosureVisitor<F>(F);
        impl<R, F: FnOnce() -> R> SimdVisitor for ClosureVisitor<F> {
            type Output = R;
            #[inline(always)]
            fn run<S: Simd>(self, _: S) -> R {
                self.0()
            }
        }
        self.run(ClosureVisitor(work))
    }
}

/// A name that is not that of an instruction set that this CPU has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "this CPU has no instruction set {0:?}; it has {names}",
    names = SimdLevel::available().map(SimdLevel::name).collect::<Vec<_>>().join(", ")
)]
pub struct SimdLevelError(String);

impl FromStr for SimdLevel {
    type Err = SimdLevelError;

    fn from_str(name: &str) -> Result<Self, SimdLevelError> {
        let normalized = name.replace('-', "");
        let level = Self::available().find(|level| level.name().eq_ignore_ascii_case(&normalized));
        level.ok_or_else(|| SimdLevelError(name.into()))
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::best()
    }
}

impl PartialEq for SimdLevel {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for SimdLevel {}

impl Hash for SimdLevel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
