//! The optimal solver.
//!
//! Seven moves of each face (classes A, B and D) turn its whole cross, so they differ only in the
//! corners. A table holds the fewest of those 14 *cross moves* for each of the 12^6 effects on the
//! two crosses and the four corners. The other eight moves of a face must level its cross, and the
//! amounts of the four single pins force those of the four pairs. That leaves 12^4 *choices* a face.
//!
//! A choice's *weight* is its number of moves, plus one if the cross still has to turn. The weights
//! of a front and a back choice add up to a lower bound on any solution that uses both. Light
//! choices are rare, so trying pairs by rising weight ends after about a thousand look-ups.
//!
//! The table is the idea of OptClock (Gottlieb and Whitmore), and the choices that of cuberoot.me.

use std::array::from_fn;
use std::sync::LazyLock;

use crate::Pins::{All, D, DL, DR, L, NotDL, NotDR, NotUL, NotUR, R, U, UL, UR, UlDr, UrDl};
use crate::state::CORNERS;
use crate::{Face, Move, MoveKind, Pins, State, negate_hours};

const CROSS_MOVES: [Pins; 7] = [All, UlDr, UrDl, NotUL, NotUR, NotDL, NotDR];
const CHOICE_MOVES: [Pins; 8] = [UL, UR, DL, DR, U, D, L, R];
const MAX_WEIGHT: usize = 9;

/// Hours on the front's UL, UR, DL and DR dials.
type Corners = [u8; 4];

fn add_corners(a: Corners, b: Corners) -> Corners {
    from_fn(|i| (a[i] + b[i]).min((a[i] + b[i]).wrapping_sub(12)))
}

/// Numbers the 12^4 corners or choices.
fn encode_index(digits: [u8; 4]) -> usize {
    (digits.iter()).fold(0, |index, &digit| index * 12 + usize::from(digit))
}

fn decode_index(index: usize) -> [u8; 4] {
    [1728, 144, 12, 1].map(|unit| (index / unit % 12) as u8)
}

fn extract_corners(dials: [u8; 14]) -> Corners {
    CORNERS.map(|(_, dial, _)| dials[dial])
}

/// The fewest cross moves, by their effect on the corners, the front's cross and the back's.
static TABLE: LazyLock<Vec<[[u8; 12]; 12]>> = LazyLock::new(|| {
    const UNREACHED: u8 = 100;
    let mut back = vec![[[UNREACHED]; 12]; 12usize.pow(4)];
    back[0][0] = [0];
    relax_cross_moves(&mut back, Face::Back);
    let with_front_at_zero = |costs: &[[u8; 1]; 12]| {
        from_fn(|front| costs.map(|[cost]| if front == 0 { cost } else { UNREACHED }))
    };
    let mut table: Vec<_> = back.iter().map(with_front_at_zero).collect();
    relax_cross_moves(&mut table, Face::Front);
    table
});

/// For each cross move of `face`, lowers every cost to one more than the minimum on its 12-cycle.
fn relax_cross_moves<const N: usize>(table: &mut [[[u8; N]; 12]], face: Face) {
    for pins in CROSS_MOVES {
        let step = extract_corners(MoveKind { face, pins }.effect());
        let next: Vec<_> = (0..table.len())
            .map(|i| encode_index(add_corners(decode_index(i), step)))
            .collect();
        for mut entry in 0..table.len() {
            let mut min_costs = [u8::MAX; N];
            let cycle: [usize; 12] = from_fn(|cross| {
                min_costs = from_fn(|i| min_costs[i].min(table[entry][cross][i] + 1));
                let following = next[entry];
                std::mem::replace(&mut entry, following)
            });
            for (cross, entry) in cycle.into_iter().enumerate() {
                let costs = &mut table[entry][cross];
                *costs = from_fn(|i| costs[i].min(min_costs[i]));
            }
        }
    }
}

fn look_up_cost(corners: Corners, [front, back]: [u8; 2], table: &[[[u8; 12]; 12]]) -> u8 {
    table[encode_index(corners)][usize::from(front)][usize::from(back)]
}

/// Amounts for [`CHOICE_MOVES`], and what they leave to the cross moves.
#[derive(Clone, Copy, Default)]
struct Choice {
    amounts: [u8; 8],
    moves: u8,
    cross: u8,
    /// The front's share and the back's add up to what the corners still need.
    corners: Corners,
}

/// The choices of one face. All are weighed at once, and listed only when they are needed.
struct Choices {
    face: Face,
    /// What U, D, L and R must each add up to with their two single pins.
    pairs: [u8; 4],
    /// What the cross needs, apart from the sum of the single pins.
    cross: u8,
    corners: Corners,
    weights: Vec<[u8; 144]>,
    by_weight: Vec<Vec<Choice>>,
}

impl Choices {
    fn new(state: &State, face: Face) -> Self {
        let [_, top, _, left, centre, right, _, bottom, _] = state.face(face).map(negate_hours);
        let pairs = [bottom, top, right, left].map(|edge| (centre + 12 - edge) % 12);
        let cross = (top + left + right + bottom + 3 * negate_hours(centre)) % 12;
        let [up, down, left, right] = pairs;

        // Rows are the amounts p and q of UL and UR, and columns the amounts r and s of DL and DR.
        // The loop along a row is all byte comparisons, which the compiler turns into vectors.
        let first: [u8; 144] = from_fn(|i| i as u8 / 12);
        let second: [u8; 144] = from_fn(|i| i as u8 % 12);
        let sum: [u8; 144] = from_fn(|i| (first[i] + second[i]) % 12);
        let half = |i: usize, pair| {
            u8::from(first[i] != 0) + u8::from(second[i] != 0) + u8::from(sum[i] != pair)
        };
        let mut weights = vec![from_fn(|i| half(i, down)); 144];
        for (row, weights) in weights.iter_mut().enumerate() {
            let upper = half(row, up);
            // The r, s and r + s at which L, R and the cross need no turn.
            let (r, s) = (
                negate_hours(12 + first[row] - left),
                negate_hours(12 + second[row] - right),
            );
            let total = negate_hours(cross + sum[row]);
            for (i, weight) in weights.iter_mut().enumerate() {
                let sides = u8::from(first[i] != r) + u8::from(second[i] != s);
                let rest = upper.wrapping_add(sides + u8::from(sum[i] != total));
                *weight = weight.wrapping_add(rest);
            }
        }
        Self {
            face,
            pairs,
            cross,
            corners: extract_corners(state.dials()),
            weights,
            by_weight: Vec::new(),
        }
    }

    fn build_choice(&self, [p, q, r, s]: [u8; 4]) -> Choice {
        let singles = [p + q, r + s, p + r, q + s];
        let [u, d, left, right] = from_fn(|i| (self.pairs[i] + 24 - singles[i]) % 12);
        let amounts = [p, q, r, s, u, d, left, right];
        let [ul, ur, dl, dr] = [p + u + left, q + u + right, r + d + left, s + d + right];
        Choice {
            amounts,
            moves: amounts.iter().map(|&hours| u8::from(hours != 0)).sum(),
            cross: (self.cross + p + q + r + s) % 12,
            corners: match self.face {
                Face::Front => from_fn(|i| negate_hours([ul, ur, dl, dr][i] + self.corners[i])),
                Face::Back => [ur, ul, dr, dl].map(|hours| hours % 12),
            },
        }
    }

    /// The choices of one weight. Those up to 5 are few, and are listed in a single pass.
    fn list_by_weight(&mut self, weight: usize) -> &[Choice] {
        if weight >= self.by_weight.len() {
            let (low, end) = (self.by_weight.len(), weight.max(5) + 1);
            self.by_weight.resize(end, Vec::new());
            let (weights, ones) = (self.weights.as_flattened(), u64::MAX / 255);
            for (word, bytes) in weights.as_chunks().0.iter().enumerate() {
                // Tests eight weights at once: a byte's top bit is set if it is at least `n`.
                let at_least = |n| u64::from_le_bytes(*bytes) + (128 - n as u64) * ones;
                let mut found = at_least(low) & !at_least(end) & (128 * ones);
                while found != 0 {
                    let i = word * 8 + found.trailing_zeros() as usize / 8;
                    let choice = self.build_choice(decode_index(i));
                    self.by_weight[usize::from(weights[i])].push(choice);
                    found &= found - 1;
                }
            }
        }
        &self.by_weight[weight]
    }
}

/// The front and back choices of a shortest solution.
fn find_best_choices(state: &State, table: &[[[u8; 12]; 12]]) -> [Choice; 2] {
    let [mut front, mut back] = Face::BOTH.map(|face| Choices::new(state, face));
    let (mut best, mut shortest) = (Default::default(), usize::MAX);
    for bound in 0..=2 * MAX_WEIGHT {
        for weight in bound.saturating_sub(MAX_WEIGHT)..=bound.min(MAX_WEIGHT) {
            if shortest <= bound {
                return best;
            }
            // If the lighter side has no choice, the heavier side need not be listed.
            let other = bound - weight;
            let lighter = if weight < other {
                &mut front
            } else {
                &mut back
            };
            if lighter.list_by_weight(weight.min(other)).is_empty() {
                continue;
            }
            let backs = back.list_by_weight(other);
            for f in front.list_by_weight(weight) {
                for b in backs {
                    let rest =
                        look_up_cost(add_corners(f.corners, b.corners), [f.cross, b.cross], table);
                    let length = usize::from(f.moves + b.moves + rest);
                    if length < shortest {
                        (best, shortest) = ([*f, *b], length);
                    }
                }
                if shortest <= bound {
                    return best;
                }
            }
        }
    }
    best
}

pub(crate) fn solve(state: &State) -> Vec<Move> {
    let table = TABLE.as_slice();
    let [front, back] = find_best_choices(state, table);
    let (mut remaining, mut crosses) = (
        add_corners(front.corners, back.corners),
        [front.cross, back.cross],
    );
    let mut moves = Vec::new();
    for (face, choice) in Face::BOTH.into_iter().zip([front, back]) {
        let amounts = CHOICE_MOVES.into_iter().zip(choice.amounts);
        moves.extend(amounts.map(|(pins, hours)| MoveKind { face, pins }.by(hours.into())));
        // Descend the table. One pass is enough: a move that helps later would also help now.
        for pins in CROSS_MOVES {
            let (kind, before) = (
                MoveKind { face, pins },
                look_up_cost(remaining, crosses, table),
            );
            let undo = extract_corners(kind.effect()).map(negate_hours);
            // Twelve hours, if no amount helps, lead back to the same entry.
            for hours in 1..=12 {
                remaining = add_corners(remaining, undo);
                crosses[face as usize] = (crosses[face as usize] + 11) % 12;
                if look_up_cost(remaining, crosses, table) < before {
                    moves.push(kind.by(hours));
                    break;
                }
            }
        }
    }
    moves.retain(|step| step.hours != 0);
    moves
}

#[test]
fn the_table_has_the_known_counts() {
    let mut counts = [0; 7];
    for &cost in TABLE.as_flattened().as_flattened() {
        counts[usize::from(cost)] += 1;
    }
    assert_eq!(counts, [1, 154, 10_291, 266_136, 1_858_614, 850_068, 720]);
}
