//! The random number generator of scrambles.

/// Wang Yi's wyrand. A stored seed must reproduce its scramble, so the stream is defined here and not
/// by a dependency that may change it.
#[derive(Clone, Debug)]
pub struct SeededRng {
    state: u64,
}

impl SeededRng {
    /// The generator for `seed`.
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    fn next_word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x2d35_8dcc_aa6c_78a5);
        let product = u128::from(self.state) * u128::from(self.state ^ 0x8bb8_4b93_962e_acc9);
        product as u64 ^ (product >> 64) as u64
    }

    /// A uniform integer below `bound`, or 0 if `bound` is 0, from the low `BITS` bits of each word.
    /// This is Lemire's multiplication with rejection.
    pub fn next_below<const BITS: u32>(&mut self, bound: u64) -> u64 {
        let (modulus, bound) = (1u128 << BITS, u128::from(bound));
        let min_fraction = modulus.checked_rem(bound).unwrap_or(0);
        loop {
            let product = u128::from(self.next_word()) % modulus * bound;
            if product % modulus >= min_fraction {
                return (product / modulus) as u64;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_stream_of_version_0_1() {
        let mut rng = SeededRng::new(1103);
        assert_eq!(
            [12; 6].map(|bound| rng.next_below::<32>(bound)),
            [1, 10, 4, 4, 2, 2]
        );
        assert_eq!(
            [1, 3, 1000, 1 << 40].map(|bound| rng.next_below::<64>(bound)),
            [0, 1, 455, 388801924406]
        );
    }
}
