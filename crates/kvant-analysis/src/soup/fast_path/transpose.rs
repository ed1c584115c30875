//! Transposition of squares of `u32`s.

use kvant_kernel::simd::prelude::*;
use kvant_kernel::simd_scope;

/// The number of `u32` lanes in the widest vector.
pub(super) const MAX_LANE_COUNT: usize = 16;

/// Transposes a square of `V::LEN` vectors, which are `input_stride` apart in `input` and
/// `output_stride` apart in `output`.
#[inline(always)]
pub(super) fn transpose<S: Simd, V: SimdInt<S, Element = u32>>(
    simd: S,
    input: &[u32],
    input_stride: usize,
    output: &mut [u32],
    output_stride: usize,
) {
    #[cfg(target_arch = "x86_64")]
    if V::LEN == 8
        && let Some(token) = simd.level().as_avx2()
    {
        return avx2::transpose(token, input, input_stride, output, output_stride);
    }
    simd_scope!(simd, {
        let mut vectors = [V::splat(simd, 0); MAX_LANE_COUNT];
        for (index, vector) in vectors[..V::LEN].iter_mut().enumerate() {
            *vector = V::from_slice(simd, &input[index * input_stride..][..V::LEN]);
        }
        // Each perfect shuffle rotates the bits of an element's index by one.
        for _ in 0..V::LEN.ilog2() {
            let previous = vectors;
            for index in 0..V::LEN / 2 {
                (vectors[2 * index], vectors[2 * index + 1]) =
                    previous[index].interleave(previous[index + V::LEN / 2]);
            }
        }
        for (index, vector) in vectors[..V::LEN].iter().enumerate() {
            vector.store_slice(&mut output[index * output_stride..][..V::LEN]);
        }
    });
}

/// AVX2 interleaves only within 128-bit halves, so the general method takes 48 shuffles and this one 24.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use kvant_kernel::simd::{kernel, prelude::*, u32x8};
    use std::arch::x86_64::*;

    kernel! {
        #[inline(always)]
        pub(super) fn transpose(token: Avx2, input: &[u32], input_stride: usize, output: &mut [u32], output_stride: usize) {
            let load = |row: usize| -> __m256i {
                u32x8::from_slice(token, &input[row * input_stride..][..8]).into()
            };
            let transpose_halves = |first: usize| {
                let [a, b, c, d] = [load(first), load(first + 1), load(first + 2), load(first + 3)];
                let (low_ab, high_ab) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
                let (low_cd, high_cd) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
                [
                    _mm256_unpacklo_epi64(low_ab, low_cd),
                    _mm256_unpackhi_epi64(low_ab, low_cd),
                    _mm256_unpacklo_epi64(high_ab, high_cd),
                    _mm256_unpackhi_epi64(high_ab, high_cd),
                ]
            };
            let (upper, lower) = (transpose_halves(0), transpose_halves(4));
            let mut store = |row: usize, vector: __m256i| {
                u32x8::simd_from(token, vector).store_slice(&mut output[row * output_stride..][..8]);
            };
            for row in 0..4 {
                store(row, _mm256_permute2x128_si256::<0x20>(upper[row], lower[row]));
                store(row + 4, _mm256_permute2x128_si256::<0x31>(upper[row], lower[row]));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use kvant_kernel::simd::{u32x4, u32x8, u32x16};
    use kvant_kernel::{SimdLevel, SimdVisitor};

    fn assert_transposes<S: Simd, V: SimdInt<S, Element = u32>>(simd: S) {
        let input: Vec<u32> = (0..400).collect();
        let mut output = [0; 400];
        transpose::<S, V>(simd, &input, 20, &mut output, 24);
        for y in 0..V::LEN {
            for x in 0..V::LEN {
                assert_eq!(output[24 * y + x], input[20 * x + y]);
            }
        }
    }

    #[test]
    fn transposes_every_vector_width() {
        struct AllWidths;
        impl SimdVisitor for AllWidths {
            type Output = ();
            fn run<S: Simd>(self, simd: S) {
                assert_transposes::<S, u32x4<S>>(simd);
                assert_transposes::<S, u32x8<S>>(simd);
                assert_transposes::<S, u32x16<S>>(simd);
            }
        }
        SimdLevel::available().for_each(|level| level.run(AllWidths));
    }
}
