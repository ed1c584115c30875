//! Range rules: Larger than Life and higher-range outer-totalistic (HROT) rules.

mod display;
mod parse;
mod shape;

pub(super) use parse::parse;
pub use shape::RangeShape;

use super::{Neighbourhood, RuleError};
use crate::Topology;
use crate::topology::{Axis, Surface};
use shape::{Lattice, Stencil};
use std::ops::RangeInclusive;

/// Sorted, disjoint and non-adjacent intervals of sums.
type Intervals = Vec<RangeInclusive<i64>>;

/// The sums at which cells are born and survive. Each list is sorted and disjoint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RangeTransitions {
    /// The sums at which state 0 becomes state 1.
    pub birth: Vec<RangeInclusive<i64>>,
    /// The sums at which state 1 stays state 1.
    pub survival: Vec<RangeInclusive<i64>>,
}

/// The notation in which a rule is displayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Syntax {
    /// `R5,C0,M1,S34..58,B34..45,NM`, with one interval each for birth and survival.
    Interval { counts_centre: bool },
    /// `R2,C0,S6-9,12,B7-8`.
    Hrot,
}

/// A range rule as its notation states it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Parameters {
    syntax: Syntax,
    state_count: u16,
    stencil: Stencil,
    /// One weight for each state. If it is empty, state 1 weighs 1 and the others 0.
    state_weights: Vec<u8>,
    transitions: RangeTransitions,
}

impl Parameters {
    fn counts_centre(&self) -> bool {
        self.syntax
            == Syntax::Interval {
                counts_centre: true,
            }
    }

    fn state_weight(&self, state: u8) -> i64 {
        match self.state_weights.get(usize::from(state)) {
            Some(&weight) => weight.into(),
            None => (state == 1).into(),
        }
    }

    fn cell_weight(&self, dx: i64, dy: i64) -> i64 {
        let is_counted_centre = (dx, dy) == (0, 0)
            && self.counts_centre()
            && self.stencil.shape != RangeShape::Weighted;
        self.stencil.weight(dx, dy) + i64::from(is_counted_centre)
    }
}

/// A rule in which a cell's next state depends on a weighted sum over a large neighbourhood.
///
/// A cell's *sum* is the total of [`weight`](Self::weight) times [`state_weight`](Self::state_weight)
/// over all offsets, the centre included. States are those that a pattern stores, so under a B0 rule
/// they are relative to the background, and the sum of an empty neighbourhood is always 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RangeRule {
    parameters: Parameters,
    /// Indexed by the parity of the generation, as is `transitions`.
    is_background_live: [bool; 2],
    transitions: [RangeTransitions; 2],
    sum_range: RangeInclusive<i64>,
}

impl RangeRule {
    fn new(mut parameters: Parameters) -> Result<Self, RuleError> {
        let (mut positive_total, mut negative_total) = (0, 0);
        for (dx, dy) in parameters.stencil.offsets() {
            let weight = parameters.cell_weight(dx, dy);
            positive_total += weight.max(0);
            negative_total += weight.min(0);
        }
        let state_weights =
            || (0..parameters.state_count).map(|state| parameters.state_weight(state as u8));
        let min_weight = state_weights().min().unwrap_or(0);
        let max_weight = state_weights().max().unwrap_or(0);
        let is_weighted = parameters.stencil.shape == RangeShape::Weighted;
        let max_count =
            positive_total * max_weight + i64::from(is_weighted && parameters.counts_centre());
        let stated = &mut parameters.transitions;
        normalize_intervals(&mut stated.survival, ["S minimum", "S maximum"], max_count)?;
        normalize_intervals(&mut stated.birth, ["B minimum", "B maximum"], max_count)?;

        let stated = &parameters.transitions;
        let [dead_weight, live_weight] = [0, 1].map(|state| parameters.state_weight(state));
        let total_weight = positive_total + negative_total;
        let (empty_count, full_count) = (total_weight * dead_weight, total_weight * live_weight);
        let has_b0 = contains(&stated.birth, empty_count);
        if has_b0 && parameters.state_count > 2 {
            return Err(RuleError::B0WithGenerations);
        }
        let is_background_live = [has_b0 && contains(&stated.survival, full_count), has_b0];
        let (low, high) = (min_weight - dead_weight, max_weight - dead_weight);
        let sum_range = positive_total * low + negative_total * high
            ..=positive_total * high + negative_total * low;

        let transitions = [0, 1].map(|parity| {
            let inverts_input = is_background_live[parity];
            let inverts_output = is_background_live[1 - parity];
            let to_sums = |counts: &Intervals| {
                let mut sums: Intervals = (counts.iter())
                    .map(|counts| match inverts_input {
                        true => full_count - counts.end()..=full_count - counts.start(),
                        false => counts.start() - empty_count..=counts.end() - empty_count,
                    })
                    .map(|sums| {
                        *sums.start().max(sum_range.start())..=*sums.end().min(sum_range.end())
                    })
                    .filter(|sums| !sums.is_empty())
                    .collect();
                sums.sort_by_key(|sums| *sums.start());
                if inverts_output {
                    complement(&sums, &sum_range)
                } else {
                    sums
                }
            };
            let (birth, survival) = (to_sums(&stated.birth), to_sums(&stated.survival));
            match inverts_input {
                true => RangeTransitions {
                    birth: survival,
                    survival: birth,
                },
                false => RangeTransitions { birth, survival },
            }
        });
        Ok(Self {
            parameters,
            is_background_live,
            transitions,
            sum_range,
        })
    }

    /// The range, from 1 to 500.
    pub fn radius(&self) -> u32 {
        self.parameters.stencil.radius
    }

    /// The maximum `|dx|` and `|dy|` of a neighbour. Both equal the radius, except that `dx` reaches
    /// twice as far in [`RangeShape::Triangular`].
    pub fn reach(&self) -> (u32, u32) {
        self.parameters.stencil.reach()
    }

    /// The number of states, from 2 to 256.
    pub fn state_count(&self) -> u16 {
        self.parameters.state_count
    }

    /// The shape of the neighbourhood.
    pub fn shape(&self) -> RangeShape {
        self.parameters.stencil.shape
    }

    /// The weight of the cell at this offset, which is 0 outside the neighbourhood.
    pub fn weight(&self, dx: i64, dy: i64) -> i64 {
        self.parameters.cell_weight(dx, dy)
    }

    /// Whether a cell with an odd `x + y` negates `dy` in [`weight`](Self::weight). On a bounded board
    /// `x` and `y` are measured from the top left cell.
    pub fn is_triangular(&self) -> bool {
        self.parameters.stencil.lattice == Lattice::Triangular
    }

    /// The weight of a state, relative to that of state 0.
    pub fn state_weight(&self, state: u8) -> i64 {
        self.parameters.state_weight(state) - self.parameters.state_weight(0)
    }

    /// The minimum and the maximum sum.
    pub fn sum_range(&self) -> RangeInclusive<i64> {
        self.sum_range.clone()
    }

    /// The transitions from an odd or an even generation. They differ only if the rule strobes, and
    /// `birth` never contains 0.
    pub fn transitions(&self, odd_generation: bool) -> &RangeTransitions {
        &self.transitions[usize::from(odd_generation)]
    }

    /// The next state of a cell that has this `state` and `sum`.
    pub fn next_state(&self, state: u8, sum: i64, odd_generation: bool) -> u8 {
        let transitions = self.transitions(odd_generation);
        match state {
            0 => contains(&transitions.birth, sum).into(),
            1 if contains(&transitions.survival, sum) => 1,
            _ => ((u16::from(state) + 1) % self.state_count()) as u8,
        }
    }

    pub(super) fn is_background_live(&self, odd_generation: bool) -> bool {
        self.is_background_live[usize::from(odd_generation)]
    }

    pub(super) fn neighbourhood(&self) -> Neighbourhood {
        match (self.parameters.stencil.lattice, self.shape()) {
            (Lattice::Hexagonal, _) => Neighbourhood::Hexagonal,
            (_, RangeShape::VonNeumann) => Neighbourhood::VonNeumann,
            _ => Neighbourhood::Moore,
        }
    }

    /// The rule with `state_count` states, of which any new ones weigh 0.
    pub(super) fn with_state_count(&self, state_count: u16) -> Result<Self, RuleError> {
        let mut parameters = Parameters {
            state_count,
            ..self.parameters.clone()
        };
        if !parameters.state_weights.is_empty() {
            parameters.state_weights.resize(state_count.into(), 0);
        }
        Self::new(parameters)
    }

    pub(super) fn transposed(&self) -> Self {
        let mut rule = self.clone();
        rule.parameters.stencil.transpose();
        rule
    }

    /// `board` with each size raised to the minimum that Golly allows: an unbounded axis counts as 0.
    /// Surfaces on which range rules do not run are returned unchanged.
    pub(super) fn enlarge_board(&self, surface: Surface, board: Topology) -> Topology {
        let min_size = 2 * u64::from(self.reach().0);
        let [width, height] =
            [Axis::X, Axis::Y].map(|axis| board.size(axis).unwrap_or(0).max(min_size));
        let enlarged = Self::supports(surface).then(|| Topology::new(surface, width, height).ok());
        enlarged.flatten().unwrap_or(board)
    }

    pub(super) fn supports(surface: Surface) -> bool {
        matches!(surface, Surface::Walled | Surface::Torus)
    }
}

fn contains(intervals: &Intervals, sum: i64) -> bool {
    intervals.iter().any(|interval| interval.contains(&sum))
}

/// Checks that each interval is within `0..=max_count`, then sorts and merges them.
fn normalize_intervals(
    intervals: &mut Intervals,
    [start_name, end_name]: [&'static str; 2],
    max_count: i64,
) -> Result<(), RuleError> {
    for interval in &*intervals {
        RuleError::check_parameter(start_name, *interval.start(), 0..=max_count)?;
        RuleError::check_parameter(end_name, *interval.end(), *interval.start()..=max_count)?;
    }
    intervals.sort_by_key(|interval| *interval.start());
    intervals.dedup_by(|next, merged| {
        let is_adjacent = *next.start() <= merged.end() + 1;
        if is_adjacent {
            *merged = *merged.start()..=*merged.end().max(next.end());
        }
        is_adjacent
    });
    Ok(())
}

/// The sums in `domain` that are in none of `intervals`.
fn complement(intervals: &Intervals, domain: &RangeInclusive<i64>) -> Intervals {
    let starts = [*domain.start()]
        .into_iter()
        .chain(intervals.iter().map(|sums| sums.end() + 1));
    let ends = intervals
        .iter()
        .map(|sums| sums.start() - 1)
        .chain([*domain.end()]);
    starts
        .zip(ends)
        .map(|(start, end)| start..=end)
        .filter(|gap| !gap.is_empty())
        .collect()
}
