//! The ageing of dying cells under a Generations rule.

use crate::Bits;
use crate::circuit::Bitwise;
use fearless_simd::Simd;
use kvant_core::Rule;

/// What a Generations rule adds to birth and survival. It works on the age planes that
/// [`kvant_core::tile`] describes.
#[derive(Clone, Copy, Debug)]
pub struct Decay {
    /// The age after which a cell is dead.
    max_age: u8,
}

impl Decay {
    /// `None` unless `rule` has more than two states.
    pub fn new(rule: &Rule) -> Option<Self> {
        (rule.states() > 2).then(|| Self {
            max_age: (rule.states() - 2) as u8,
        })
    }

    /// How many planes the ages take, from 1 to 8.
    #[inline(always)]
    pub fn age_planes(self) -> usize {
        self.max_age.ilog2() as usize + 1
    }

    /// Moves `ages` on by a generation and returns the cells that are live next.
    ///
    /// `live` is the cells that are live now, and `next` is what the circuit made of them. `ages` has
    /// the [`age_planes`](Self::age_planes), lowest first, and may have empty ones after them.
    #[inline(always)]
    pub fn apply<S: Simd, V: Bits<S>>(self, live: V, next: V, ages: &mut [V]) -> V {
        crate::simd_scope!(live.token(), self.apply_bitwise(live, next, ages))
    }

    /// Like [`apply`](Self::apply), on any values that have bitwise operators.
    #[inline(always)]
    pub fn apply_bitwise<V: Bitwise>(self, live: V, next: V, ages: &mut [V]) -> V {
        let mut dying = ages[0];
        // No age exceeds `max_age`, so an age that has all the bits of `max_age` equals it.
        let mut expired = live | !live;
        for (plane, &age) in ages.iter().enumerate() {
            dying = dying | age;
            if self.max_age >> plane & 1 == 1 {
                expired = expired & age;
            }
        }
        let mut carry = dying | live & !next;
        for age in ages {
            (*age, carry) = ((*age ^ carry) & !expired, *age & carry);
        }
        next & !dying
    }
}
