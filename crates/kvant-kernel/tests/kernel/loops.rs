use kvant_core::Rule;
use kvant_core::rule::{Surroundings, Table};
use kvant_core::strategies::{seeded, two_state_rule};
use kvant_kernel::{Compilation, Kernel, Lanes, Options, SimdLevel};
use proptest::prelude::*;
use std::io::Write;

/// A kernel for each instruction set, portable and compiled.
fn build_kernels(rule: &Rule) -> impl Iterator<Item = Kernel> {
    SimdLevel::available().flat_map(move |level| {
        [Compilation::Disabled, Compilation::Eager].map(|compilation| {
            Kernel::with_options(
                rule,
                Options::new()
                    .with_simd(level)
                    .with_compilation(compilation),
            )
        })
    })
}

/// Looks up each bit in `table`. `word_at(dx, dy)` holds the neighbours at that offset.
fn step_word(table: &Table, word_at: impl Fn(i64, i64) -> u64) -> u64 {
    let next = |bit: u32| {
        table.next(Surroundings::from_fn(|dx, dy| {
            word_at(dx, dy) >> bit & 1 == 1
        }))
    };
    (0..64).fold(0, |word, bit| word | u64::from(next(bit)) << bit)
}

fn can_compile(level: SimdLevel) -> bool {
    cfg!(all(feature = "jit", target_arch = "x86_64")) && level.vector_words() >= 4
}

#[test]
fn eager_kernels_are_compiled_where_the_cpu_allows() {
    for level in SimdLevel::available() {
        for (compilation, is_compiled) in [
            (Compilation::Eager, can_compile(level)),
            (Compilation::Disabled, false),
        ] {
            let options = Options::new()
                .with_simd(level)
                .with_compilation(compilation);
            let kernel = Kernel::with_options(&"B3/S2-i34q".parse().unwrap(), options);
            assert_eq!(
                kernel.is_compiled(),
                is_compiled,
                "{level}, {compilation:?}"
            );
        }
        // Unlike `eprintln!`, the test harness does not capture this.
        let forms = if can_compile(level) {
            "compiled and portable"
        } else {
            "portable"
        };
        writeln!(std::io::stderr(), "ran natively: {level} ({forms})").unwrap();
    }
}

#[test]
fn an_adaptive_kernel_compiles_only_after_enough_work() {
    let level = SimdLevel::best();
    let kernel = Kernel::new(&"B3578/S0248".parse().unwrap(), level);
    let input = vec![0; 66 * level.vector_words()];
    let mut output = vec![0; 64 * level.vector_words()];
    kernel.step_tile_rows(false, &input, &mut output);
    assert!(!kernel.is_compiled());
    (0..20_000).for_each(|_| kernel.step_tile_rows(false, &input, &mut output));
    assert_eq!(kernel.is_compiled(), can_compile(level));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn tile_rows_follow_the_table(rule in two_state_rule(), is_odd: bool, row_count in 0usize..20, seed: u64) {
        let table = rule.stepping_tables()[usize::from(is_odd)];
        let mut random = fastrand::Rng::with_seed(seed);
        for kernel in build_kernels(&rule) {
            let stride = kernel.level().vector_words();
            let input: Vec<u64> = (0..(row_count + 2) * stride).map(|_| random.u64(..)).collect();
            let mut output = vec![0; row_count * stride];
            kernel.step_tile_rows(is_odd, &input, &mut output);
            for (index, &word) in output.iter().enumerate() {
                let expected = step_word(&table, |dx, dy| {
                    let row = input[index + (dy + 1) as usize * stride];
                    [row << 1, row, row >> 1][(dx + 1) as usize]
                });
                prop_assert_eq!(word, expected, "{}, compiled: {}", kernel.level(), kernel.is_compiled());
            }
        }
    }

    #[test]
    fn interleaved_rows_follow_the_table(rule in two_state_rule(), is_odd: bool, length in 3usize..14, seed: u64) {
        let table = rule.stepping_tables()[usize::from(is_odd)];
        let mut random = fastrand::Rng::with_seed(seed);
        let columns = [(); 3].map(|()| (0..length).map(|_| Lanes([(); 8].map(|()| random.u64(..)))).collect::<Vec<_>>());
        let mut expected = columns[0].clone();
        for (index, vector) in expected.iter_mut().enumerate().take(length - 1).skip(1) {
            vector.0 = std::array::from_fn(|lane| {
                step_word(&table, |dx, dy| columns[(dx + 1) as usize][(index as i64 + dy) as usize].0[lane])
            });
        }
        for kernel in build_kernels(&rule) {
            let mut west = columns[0].clone();
            kernel.select_code(0).step_interleaved_rows(is_odd, &mut west, &columns[1], &columns[2]);
            prop_assert_eq!(&west, &expected, "{}, compiled: {}", kernel.level(), kernel.is_compiled());
        }
    }
}
