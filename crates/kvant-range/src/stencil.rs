//! Rewriting a neighbourhood's weighted sum as a few look-ups in a table of prefix sums.
//!
//! Let `table` be the prefix sum of `cells` in direction `d`, so `cells[p] = table[p] - table[p - d]`.
//! Then the sum of `weight[q] * cells[p + q]` equals the sum of `(weight[q] - weight[q + d]) * table[p + q]`,
//! and that coefficient is zero wherever the weights are constant along `d`. Prefix sums to the right and
//! down reduce a square to four terms, and two diagonal ones reduce a diamond to eight. Every shape
//! is handled alike: [`Stencil::new`] tries each list in [`CANDIDATES`] and keeps the cheapest.
//!
//! All arithmetic wraps, and the table's initial values cancel. So a lane need only hold a cell's sum.

use kvant_core::rule::RangeRule;
use std::ops::RangeInclusive;

/// The cells by which the terms can extend beyond the neighbourhood: left, right and up.
pub(crate) const MARGIN: usize = 4;

/// The step from one element of a prefix sum to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Direction {
    pub(crate) dx: isize,
    pub(crate) dy: usize,
}

const RIGHT: Direction = Direction { dx: 1, dy: 0 };
const DOWN: Direction = Direction { dx: 0, dy: 1 };
const DOWN_RIGHT: Direction = Direction { dx: 1, dy: 1 };
const DOWN_LEFT: Direction = Direction { dx: -1, dy: 1 };
const RIGHT_BY_TWO: Direction = Direction { dx: 2, dy: 0 };
const DOWN_BY_TWO: Direction = Direction { dx: 0, dy: 2 };

/// The lists of prefix sums that are tried. `RIGHT` and then `DOWN` come first, where they are fused
/// with the expansion of bits to lanes.
const CANDIDATES: &[&[Direction]] = &[
    &[],
    &[DOWN],
    &[RIGHT],
    &[RIGHT, DOWN],
    &[DOWN_RIGHT, DOWN_LEFT],
    &[RIGHT, DOWN, DOWN_RIGHT],
    &[RIGHT, DOWN_RIGHT, DOWN_LEFT],
    &[RIGHT, DOWN, DOWN_RIGHT, DOWN_LEFT],
    &[RIGHT, DOWN, DOWN],
    &[RIGHT, DOWN, RIGHT, DOWN],
    &[DOWN_BY_TWO],
    &[RIGHT_BY_TWO, DOWN_BY_TWO],
];

/// The number of bytes in a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneWidth {
    U8 = 1,
    U16 = 2,
    U32 = 4,
}

/// A table element, counted from the top left of the neighbourhood with its margin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) column: usize,
    pub(crate) row: usize,
    pub(crate) coefficient: i32,
}

/// The terms of one sum, grouped by the instruction that applies the coefficient.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms {
    pub(crate) added: Vec<Term>,
    pub(crate) subtracted: Vec<Term>,
    pub(crate) multiplied: Vec<Term>,
}

/// The sums for which a cell is born and for which it survives.
#[derive(Clone, Debug)]
pub(crate) struct Thresholds {
    pub(crate) birth: Vec<RangeInclusive<i64>>,
    pub(crate) survival: Vec<RangeInclusive<i64>>,
}

/// How the table is computed from the cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PrefixSums {
    /// Whether the first pass takes a prefix sum to the right, and one down.
    pub(crate) fuses_right: bool,
    pub(crate) fuses_down: bool,
    /// The prefix sums that take a pass each.
    pub(crate) later_passes: &'static [Direction],
}

/// A range rule, prepared for evaluation.
#[derive(Clone, Debug)]
pub(crate) struct Stencil {
    /// The largest horizontal and vertical distance to a neighbour.
    pub(crate) reach: [usize; 2],
    pub(crate) lane_width: LaneWidth,
    /// The weight of each state, unless that is 1 for state 1 and 0 for the others.
    pub(crate) state_weights: Option<Vec<i64>>,
    pub(crate) prefix_sums: PrefixSums,
    pub(crate) terms: Terms,
    /// The terms for cells whose `x + y` is odd, on a triangular grid.
    pub(crate) odd_cell_terms: Option<Terms>,
    /// For steps from even generations, and from odd ones.
    pub(crate) thresholds: [Thresholds; 2],
    /// The fewest live neighbours with which a cell can be born, or 0 if that is unknown.
    pub(crate) min_birth_count: u32,
}

impl Stencil {
    pub(crate) fn new(rule: &RangeRule) -> Self {
        let (reach_x, reach_y) = rule.reach();
        let reach = [reach_x as usize, reach_y as usize];
        let state_weights: Vec<i64> = (0..rule.state_count())
            .map(|state| rule.state_weight(state as u8))
            .collect();
        let has_state_weights = (state_weights.iter().enumerate())
            .any(|(state, &weight)| weight != i64::from(state == 1));

        // A hole at the centre would cost extra terms. Filling it adds a constant to the sum of a live
        // cell and nothing to that of a dead one, so the survival thresholds can compensate.
        let centre_weight = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(dx, dy)| rule.weight(dx, dy))
            .into_iter()
            .max()
            .unwrap_or(0);
        let survival_offset = (centre_weight - rule.weight(0, 0)) * state_weights[1];
        let build_weights = |dy_sign: i64| {
            WeightGrid::new(reach, |dx, dy| match (dx, dy) {
                (0, 0) => centre_weight,
                _ => rule.weight(dx, dy_sign * dy),
            })
        };
        let (even_weights, odd_weights) = (
            build_weights(1),
            rule.is_triangular().then(|| build_weights(-1)),
        );

        let sum_range = even_weights.compute_sum_range(&state_weights);
        let lane_width = match sum_range.end() - sum_range.start() {
            ..=0xff => LaneWidth::U8,
            0x100..=0xffff => LaneWidth::U16,
            _ => LaneWidth::U32,
        };
        let estimate_cost = |directions: &&&'static [Direction]| {
            let terms_cost = even_weights.differentiate(directions).estimate_cost();
            PrefixSums::new(directions, has_state_weights).estimate_cost(lane_width)
                + terms_cost * (1 + usize::from(odd_weights.is_some()))
        };
        let directions = *CANDIDATES
            .iter()
            .min_by_key(estimate_cost)
            .unwrap_or(&CANDIDATES[0]);

        let weights = (-i64::from(reach_y)..=reach_y.into()).flat_map(|dy| {
            (-i64::from(reach_x)..=reach_x.into()).map(move |dx| rule.weight(dx, dy))
        });
        let births = [false, true]
            .into_iter()
            .flat_map(|is_odd| &rule.transitions(is_odd).birth);
        let min_birth_count = match births.map(|range| *range.start()).min() {
            _ if has_state_weights => 0,
            None => u32::MAX,
            Some(sum) => u32::try_from(sum / weights.fold(1, i64::max)).unwrap_or(0),
        };

        Self {
            reach,
            min_birth_count,
            lane_width,
            state_weights: has_state_weights.then_some(state_weights),
            prefix_sums: PrefixSums::new(directions, has_state_weights),
            terms: even_weights.differentiate(directions).collect_terms(),
            odd_cell_terms: odd_weights
                .map(|weights| weights.differentiate(directions).collect_terms()),
            thresholds: [false, true].map(|is_odd| Thresholds {
                birth: shift_and_clip(&rule.transitions(is_odd).birth, 0, &sum_range),
                survival: shift_and_clip(
                    &rule.transitions(is_odd).survival,
                    survival_offset,
                    &sum_range,
                ),
            }),
        }
    }

    /// The columns and rows of the window for `width` by `height` cells.
    pub(crate) fn window_size(&self, width: usize, height: usize) -> [usize; 2] {
        [
            width + 2 * (self.reach[0] + MARGIN),
            height + 2 * self.reach[1] + MARGIN,
        ]
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        let term_lists = [&self.terms].into_iter().chain(&self.odd_cell_terms);
        let term_count: usize = term_lists
            .map(|terms| {
                terms.added.capacity() + terms.subtracted.capacity() + terms.multiplied.capacity()
            })
            .sum();
        (term_count * size_of::<Term>()) as u64
    }
}

/// Adds `offset` to each range, and drops the sums outside `limits`, which a lane would alias.
fn shift_and_clip(
    ranges: &[RangeInclusive<i64>],
    offset: i64,
    limits: &RangeInclusive<i64>,
) -> Vec<RangeInclusive<i64>> {
    let clip = |range: &RangeInclusive<i64>| {
        range.start().saturating_add(offset).max(*limits.start())
            ..=range.end().saturating_add(offset).min(*limits.end())
    };
    ranges
        .iter()
        .map(clip)
        .filter(|range| !range.is_empty())
        .collect()
}

impl PrefixSums {
    fn new(mut directions: &'static [Direction], has_state_weights: bool) -> Self {
        let mut fuse = |direction| {
            let can_fuse = !has_state_weights && directions.first() == Some(&direction);
            can_fuse && directions.split_off_first().is_some()
        };
        Self {
            fuses_right: fuse(RIGHT),
            fuses_down: fuse(DOWN),
            later_passes: directions,
        }
    }

    /// The cost for a cell, where one added term costs 1.
    fn estimate_cost(self, lane_width: LaneWidth) -> usize {
        let lane_bytes = lane_width as usize;
        // A later pass along a row is scalar code.
        let pass_cost = |direction: &Direction| {
            if direction.dy == 0 {
                64 / lane_bytes
            } else {
                5
            }
        };
        usize::from(self.fuses_right) * (1 + 6 / lane_bytes)
            + usize::from(self.fuses_down)
            + self.later_passes.iter().map(pass_cost).sum::<usize>()
    }
}

/// The coefficients of a neighbourhood with its margin, in row-major order.
#[derive(Clone)]
struct WeightGrid {
    width: usize,
    weights: Vec<i32>,
}

impl WeightGrid {
    fn new(reach: [usize; 2], weight_at: impl Fn(i64, i64) -> i64) -> Self {
        let [reach_x, reach_y] = reach.map(|reach| reach as i64);
        let dxs = -reach_x - MARGIN as i64..=reach_x + MARGIN as i64;
        let offsets =
            (-reach_y - MARGIN as i64..=reach_y).flat_map(|dy| dxs.clone().map(move |dx| (dx, dy)));
        Self {
            width: 2 * (reach[0] + MARGIN) + 1,
            weights: offsets.map(|(dx, dy)| weight_at(dx, dy) as i32).collect(),
        }
    }

    fn compute_sum_range(&self, state_weights: &[i64]) -> RangeInclusive<i64> {
        let extremes = [state_weights.iter().min(), state_weights.iter().max()]
            .map(|weight| *weight.unwrap_or(&0));
        let (mut min_sum, mut max_sum) = (0, 0);
        for &weight in &self.weights {
            let [a, b] = extremes.map(|state_weight| state_weight * i64::from(weight));
            (min_sum, max_sum) = (min_sum + a.min(b), max_sum + a.max(b));
        }
        min_sum..=max_sum
    }

    /// The coefficients that give the same sum on a table of prefix sums in `directions`.
    fn differentiate(&self, directions: &[Direction]) -> Self {
        let mut result = self.clone();
        for direction in directions {
            // The margins are zero, so nothing leaks from one row into the next.
            let distance = (direction.dy * self.width).wrapping_add_signed(direction.dx);
            for index in distance..result.weights.len() {
                result.weights[index - distance] -= result.weights[index];
            }
        }
        result
    }

    fn estimate_cost(&self) -> usize {
        let term_cost = |weight: &i32| usize::from(*weight != 0) + usize::from(weight.abs() > 1);
        self.weights.iter().map(term_cost).sum()
    }

    fn collect_terms(&self) -> Terms {
        let mut terms = Terms::default();
        for (index, &coefficient) in self.weights.iter().enumerate() {
            let list = match coefficient {
                0 => continue,
                1 => &mut terms.added,
                -1 => &mut terms.subtracted,
                _ => &mut terms.multiplied,
            };
            list.push(Term {
                column: index % self.width,
                row: index / self.width,
                coefficient,
            });
        }
        terms
    }
}
