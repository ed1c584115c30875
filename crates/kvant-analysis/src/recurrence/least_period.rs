//! Reduces a multiple of a period to the least period.

use super::Recurrence;
use crate::Analyzer;
use crate::objects::Cell;
use kvant_core::{Budget, Stop};
use num_integer::Integer;

/// The budget is polled once for this many trial divisors.
const POLL_INTERVAL: u64 = 1 << 20;

/// The least common multiple of `periods`, unless it exceeds [`Analyzer::MAX_LIMIT`].
pub(crate) fn find_common_period(mut periods: impl Iterator<Item = u64>) -> Option<u64> {
    periods.try_fold(1u64, |common, period| {
        let common = common.checked_mul(period / common.gcd(&period))?;
        (common <= Analyzer::MAX_LIMIT).then_some(common)
    })
}

/// Finds the least divisor of `period` at which `find_shift` reports a recurrence, among the multiples
/// of `interval`. `least` holds the best so far, also after an error.
///
/// Times are tested in ascending order, except after a recurrence at a proper divisor. A run from time 0
/// therefore takes less than twice `period` generations in total.
pub(crate) fn find_least_period(
    mut period: u64,
    interval: u64,
    budget: &Budget,
    least: &mut Option<Recurrence>,
    mut find_shift: impl FnMut(u64) -> Result<Option<Cell>, Stop>,
) -> Result<(), Stop> {
    if !period.is_multiple_of(interval) {
        return Ok(());
    }
    let primes = find_prime_factors(period / interval, budget)?;
    'reduction: loop {
        let factors = (primes.iter().rev()).filter(|&&it| (period / interval).is_multiple_of(it));
        for &factor in factors.chain(least.is_none().then_some(&1)) {
            if let Some(shift) = find_shift(period / factor)? {
                period /= factor;
                *least = Some(Recurrence { period, shift });
                if factor > 1 {
                    continue 'reduction;
                }
                break;
            }
        }
        return Ok(());
    }
}

/// The distinct prime factors of `number` in ascending order, by trial division.
fn find_prime_factors(mut number: u64, budget: &Budget) -> Result<Vec<u64>, Stop> {
    let (mut primes, mut divisor) = (Vec::new(), 2);
    while divisor * divisor <= number {
        if divisor % POLL_INTERVAL == 1 {
            budget.check()?;
        }
        if number.is_multiple_of(divisor) {
            primes.push(divisor);
            while number.is_multiple_of(divisor) {
                number /= divisor;
            }
        }
        divisor += 1 + divisor % 2;
    }
    primes.extend((number > 1).then_some(number));
    Ok(primes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_testing_every_divisor() {
        for (claimed, actual) in (1..200u64).flat_map(|a| (1..40).map(move |b| (a, b))) {
            let mut least = None;
            let find_shift = |time: u64| Ok(time.is_multiple_of(actual).then_some(Cell::ZERO));
            find_least_period(claimed, 1, &Budget::new(), &mut least, find_shift).unwrap();
            let expected = claimed.is_multiple_of(actual).then_some(actual);
            assert_eq!(least.map(|it| it.period), expected, "{claimed}");
        }
    }
}
