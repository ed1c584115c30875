//! The gates from which the circuits are built.
//!
//! AVX-512 does any function of three bits in one instruction, but the compiler does not reliably find
//! it from `&`, `|` and `^`. So each gate asks for it by truth table, and falls back on a formula.

use fearless_simd::prelude::*;

/// Runs a few vector operations as a function of their own, which the compiler optimises and only
/// then inlines.
///
/// Every operator on a vector is layers of `#[inline(always)]` code. Inlined directly into a large loop, they come
/// to hundreds of thousands of instructions, and minutes of compile time. So put the operators in small
/// functions that are generic over the vector alone, and wrap each body in this.
#[macro_export]
#[doc(hidden)]
macro_rules! simd_scope {
    ($simd:expr, $body:expr) => {
        $crate::simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}

/// A vector of `u64`s, of any width, in which each bit is a cell.
pub trait Bits<S: Simd>: SimdInt<S, Element = u64> {}

impl<S: Simd, V: SimdInt<S, Element = u64>> Bits<S> for V {}

/// The columns of a truth table: a formula applied to these gives the table of that formula.
const A: i32 = 0xf0;
const B: i32 = 0xcc;
const C: i32 = 0xaa;

/// Bit `4a + 2b + c` of `TABLE`, if one instruction can do that.
#[inline(always)]
#[cfg_attr(
    not(target_arch = "x86_64"),
    allow(unused_variables, reason = "only x86 has one")
)]
pub(super) fn ternary<const TABLE: i32, S: Simd, V: Bits<S>>(a: V, b: V, c: V) -> Option<V> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = avx512::token(a) {
        let result = avx512::ternary::<TABLE>(
            avx512,
            avx512::to_words(a),
            avx512::to_words(b),
            avx512::to_words(c),
        );
        return Some(V::from_slice(a.token(), &result));
    }
    None
}

/// The ones and the twos of the sum of three bits.
#[inline(always)]
pub(super) fn add<S: Simd, V: Bits<S>>(a: V, b: V, c: V) -> (V, V) {
    crate::simd_scope!(a.token(), {
        let twos = match ternary::<{ A & B | (A ^ B) & C }, S, V>(a, b, c) {
            Some(result) => result,
            None => a & b | (a ^ b) & c,
        };
        match ternary::<{ A ^ B ^ C }, S, V>(a, b, c) {
            Some(ones) => (ones, twos),
            None => (a ^ b ^ c, twos),
        }
    })
}

/// The bits of `set` where `mask` has a 1, and those of `clear` elsewhere.
#[inline(always)]
pub fn select<S: Simd, V: Bits<S>>(mask: V, set: V, clear: V) -> V {
    crate::simd_scope!(mask.token(), {
        match ternary::<{ B & A | !B & C }, S, V>(set, mask, clear) {
            Some(result) => result,
            None => (set ^ clear) & mask ^ clear,
        }
    })
}

/// `a * b + c`, modulo 2. Without three-input gates it is a third cheaper than [`select`].
#[inline(always)]
pub(super) fn multiply_add<S: Simd, V: Bits<S>>(a: V, b: V, c: V) -> V {
    crate::simd_scope!(a.token(), {
        match ternary::<{ A & B ^ C }, S, V>(b, a, c) {
            Some(result) => result,
            None => a & b ^ c,
        }
    })
}

/// A vector with `word` in every lane, of the same kind as `prototype`.
#[inline(always)]
pub(super) fn splat<S: Simd, V: Bits<S>>(prototype: V, word: u64) -> V {
    let simd = prototype.token();
    crate::simd_scope!(simd, V::splat(simd, word))
}

/// A word of ones or of zeros.
pub(super) const fn fill_word(bit: bool) -> u64 {
    if bit { !0 } else { 0 }
}

#[cfg(target_arch = "x86_64")]
pub(super) mod avx512 {
    use super::Bits;
    use fearless_simd::{Avx512, kernel, prelude::*, u64x8};
    use std::arch::x86_64::{__m512i, _mm512_permutexvar_epi8, _mm512_ternarylogic_epi64};

    /// The AVX-512 token, if this is one of its vectors. That is known when compiling.
    #[inline(always)]
    pub(in crate::portable) fn token<S: Simd, V: Bits<S>>(vector: V) -> Option<Avx512> {
        if V::LEN == 8 {
            vector.token().level().as_avx512()
        } else {
            None
        }
    }

    #[inline(always)]
    pub(in crate::portable) fn to_words<S: Simd, V: Bits<S>>(vector: V) -> [u64; 8] {
        let mut words = [0; 8];
        vector.store_slice(&mut words);
        words
    }

    #[inline(always)]
    fn to_register(token: Avx512, words: [u64; 8]) -> __m512i {
        u64x8::simd_from(token, words).into()
    }

    kernel! {
        #[inline(always)]
        pub(super) fn ternary<const TABLE: i32>(token: Avx512, a: [u64; 8], b: [u64; 8], c: [u64; 8]) -> [u64; 8] {
            let (a, b, c) = (to_register(token, a), to_register(token, b), to_register(token, c));
            *u64x8::simd_from(token, _mm512_ternarylogic_epi64::<TABLE>(a, b, c))
        }
    }

    kernel! {
        /// For each byte of `indices`, the byte of `table` that its low six bits name.
        #[inline(always)]
        pub(in crate::portable) fn look_up(token: Avx512, table: [u64; 8], indices: [u64; 8]) -> [u64; 8] {
            let (table, indices) = (to_register(token, table), to_register(token, indices));
            *u64x8::simd_from(token, _mm512_permutexvar_epi8(indices, table))
        }
    }
}
