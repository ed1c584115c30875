//! Compressed solutions.
//!
//! A [`SubtowerMove`] moves a whole sorted subtower from peg to peg, so a list of a few steps for each disk
//! represents exponentially many moves. [`MovePlanner::length`] counts those moves, and
//! [`MovePlanner::expand`] generates them from a stack of pending steps.

use crate::{BigUint, MIDDLE_PEG, Move, find_third_peg};

/// Moves the `count` consecutive disks that end with `largest`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SubtowerMove {
    largest: u32,
    count: u32,
    from: u8,
    to: u8,
    /// One bit for each peg that is unavailable because smaller disks are parked there.
    blocked_pegs: u64,
}

impl SubtowerMove {
    /// Moves disks 1 to `count`.
    pub(crate) fn tower(count: u32, from: u8, to: u8) -> Self {
        Self {
            largest: count,
            count,
            from,
            to,
            blocked_pegs: 0,
        }
    }

    pub(crate) fn single(largest: u32, from: u8, to: u8) -> Self {
        Self {
            largest,
            ..Self::tower(1, from, to)
        }
    }

    pub(crate) fn reversed(self) -> Self {
        self.between(self.to, self.from)
    }

    fn between(self, from: u8, to: u8) -> Self {
        Self { from, to, ..self }
    }
}

/// The parameters that determine the shortest way to move a subtower.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovePlanner {
    pub(crate) pegs: u8,
    pub(crate) banned: Option<u32>,
}

impl MovePlanner {
    /// Whether `disk` must stop on the middle peg, because the banned disk cannot wait there.
    pub(crate) fn must_visit_middle(self, disk: u32, from: u8, to: u8) -> bool {
        self.banned.is_some_and(|banned| disk > banned) && find_third_peg(from, to) == MIDDLE_PEG
    }

    /// The moves that `steps` represent.
    pub(crate) fn expand(self, mut steps: Vec<SubtowerMove>) -> impl Iterator<Item = Move> {
        steps.retain(|step| step.count > 0);
        steps.reverse();
        std::iter::from_fn(move || {
            let mut step = steps.pop()?;
            while step.count > 1 {
                step = self.divide(step, &mut steps);
            }
            let (disk, from, to) = (step.largest, step.from, step.to);
            Some(Move { disk, from, to })
        })
    }

    /// Returns the first part of `step`, and pushes the others, last first.
    ///
    /// Frame and Stewart park the upper disks, move the rest without the parking peg, and bring
    /// the upper disks back. With one spare peg, that is the classic recursion.
    #[inline]
    fn divide(self, step: SubtowerMove, pending: &mut Vec<SubtowerMove>) -> SubtowerMove {
        let SubtowerMove { from, to, .. } = step;
        let bit = |peg: u8| 1u64 << (peg - 1);
        let spare = u64::MAX >> (64 - self.pegs) & !(step.blocked_pegs | bit(from) | bit(to));
        let park = spare.trailing_zeros() as u8 + 1;
        let (mut upper, mut lower) = (step, step);
        upper.count = match spare == bit(park) {
            true => step.count - 1,
            false => count_disks_to_park(step.count, spare.count_ones()),
        };
        lower.count -= upper.count;
        lower.blocked_pegs |= bit(park);
        upper.largest -= lower.count;
        if self.must_visit_middle(step.largest, from, to) {
            let (enter, leave) = (lower.between(from, park), lower.between(park, to));
            pending.extend([upper, leave, upper.reversed(), enter]);
            upper
        } else {
            pending.extend([upper.between(park, to), lower]);
            upper.between(from, park)
        }
    }

    /// The number of moves that `steps` represent.
    ///
    /// The n-th disk of a subtower adds a fixed cost, which is a small multiple of what the disk before
    /// it added. So the total is a numeral in mixed radix, whose n-th digit is the number of subtowers
    /// of at least n disks.
    pub(crate) fn length(self, steps: &[SubtowerMove]) -> BigUint {
        let max_count = steps.iter().map(|step| step.count).max().unwrap_or(0) as usize;
        let mut digits = vec![(0, 1); max_count + 1];
        for step in steps {
            digits[step.count as usize].0 += 1;
        }
        for n in (1..max_count).rev() {
            digits[n].0 += digits[n + 1].0;
        }
        let levels = iter_levels(u32::from(self.pegs) - 2).map(|(_, end)| end);
        for n in levels.take_while(|&end| end < max_count as u64) {
            digits[n as usize].1 = match self.banned.map(u64::from) {
                Some(banned) if n == banned => 4,
                Some(banned) if n > banned => 3,
                _ => 2,
            };
        }
        evaluate_mixed_radix(&digits[1..]).0
    }
}

/// The size of each Frame-Stewart level, and the running total. A disk of level t moves 2^t times.
fn iter_levels(spare_pegs: u32) -> impl Iterator<Item = (u64, u64)> {
    (1..).scan((1, 0), move |(size, end), t| {
        *end += *size;
        let level = (*size, *end);
        *size = *size * (t + u64::from(spare_pegs) - 1) / t;
        Some(level)
    })
}

/// How many of `count` disks to park, so that both parts fill their levels from the cheapest up.
fn count_disks_to_park(count: u32, spare_pegs: u32) -> u32 {
    let count = u64::from(count);
    let full = iter_levels(spare_pegs).take_while(|&(_, end)| end < count);
    let (size, end) = full.last().unwrap_or((1, 1));
    end.min(count - size) as u32
}

/// The value of `(digit, radix)` pairs, least significant first, and the product of the radices.
/// Divide and conquer keeps the cost near that of one long multiplication.
fn evaluate_mixed_radix(digits: &[(u32, u8)]) -> (BigUint, BigUint) {
    if digits.len() <= 32 {
        let horner = |(value, scale): (u128, u128), &(digit, radix): &(u32, u8)| {
            (value + u128::from(digit) * scale, scale * u128::from(radix))
        };
        let (value, scale) = digits.iter().fold((0, 1), horner);
        return (value.into(), scale.into());
    }
    let (low, high) = digits.split_at(digits.len() / 2);
    let ((low, low_scale), (high, high_scale)) =
        (evaluate_mixed_radix(low), evaluate_mixed_radix(high));
    (low + high * &low_scale, low_scale * high_scale)
}
