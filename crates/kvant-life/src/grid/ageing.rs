//! The ageing of a stored row under a Generations rule.

use fearless_simd::prelude::*;
use kvant_core::tile::MAX_PLANES;
use kvant_kernel::{Decay, Lanes, simd_scope};

/// Completes `new`, whose first plane holds the kernel's result for the row `old`.
#[inline(always)]
pub(super) fn age_row<S: Simd>(
    simd: S,
    decay: Decay,
    word_count: usize,
    new: &mut [Lanes],
    old: &[Lanes],
) {
    simd_scope!(
        simd,
        match decay.age_planes() {
            1 => age_planes(simd, decay, 1, word_count, new, old),
            2 => age_planes(simd, decay, 2, word_count, new, old),
            3 => age_planes(simd, decay, 3, word_count, new, old),
            plane_count => age_planes(simd, decay, plane_count, word_count, new, old),
        }
    );
}

/// With a constant `plane_count`, the ages stay in registers.
#[inline(always)]
fn age_planes<S: Simd>(
    simd: S,
    decay: Decay,
    plane_count: usize,
    word_count: usize,
    new: &mut [Lanes],
    old: &[Lanes],
) {
    let length = (plane_count + 1) * word_count + 2;
    let (new, old) = (&mut new[..length], &old[..length]);
    let mut ages: [S::u64s; MAX_PLANES - 1] = [old[0].load_part(simd, 0); MAX_PLANES - 1];
    let ages = &mut ages[..plane_count];
    for word in 1..word_count + 1 {
        let age_index = |plane: usize| (plane + 1) * word_count + word + 1;
        for part in 0..Lanes::COUNT / S::u64s::LEN {
            for (plane, age) in ages.iter_mut().enumerate() {
                *age = old[age_index(plane)].load_part(simd, part);
            }
            let (live, next) = (
                old[word].load_part(simd, part),
                new[word].load_part(simd, part),
            );
            new[word].store_part(part, decay.apply(live, next, ages));
            for (plane, &age) in ages.iter().enumerate() {
                new[age_index(plane)].store_part(part, age);
            }
        }
    }
}
