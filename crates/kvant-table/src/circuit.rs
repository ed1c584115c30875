//! WireWorld and History as bit-sliced circuits.
//!
//! Each is a two-state rule on plane 0, which the shared [`Kernel`] steps, followed by a few gates on two
//! more planes. The states are encoded as follows.
//!
//! | Rule | Plane 0 | Plane 1 | Plane 2 | Two-state rule |
//! |---|---|---|---|---|
//! | WireWorld | 1 (head) | 2 (tail) | 3 (conductor) | B12/S |
//! | History | 1, 3, 5 (live) | 1, 2, 5, 6 | 3, 4, 5, 6 | The base rule |

use kvant_core::Rule;
use kvant_core::rule::{Markers, Neighbourhood};
use kvant_core::tile::{self, SIDE, Tile};
use kvant_kernel::simd::Simd;
use kvant_kernel::{Kernel, Options, SimdLevel, SimdVisitor};
use std::array;

/// The number of bit planes in a circuit's encoding.
pub const CIRCUIT_PLANE_COUNT: usize = 3;

/// 64x64 cells in a circuit's encoding.
pub type CircuitPlanes = [Tile; CIRCUIT_PLANE_COUNT];

/// The maximum number of words in a vector.
const MAX_LANES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CircuitKind {
    WireWorld,
    History(Neighbourhood),
}

/// The transition function of WireWorld or of a History rule, on bit planes.
#[derive(Clone, Debug)]
pub struct PlaneCircuit {
    kind: CircuitKind,
    kernel: Kernel,
    simd: SimdLevel,
}

impl PlaneCircuit {
    /// Whether `rule` is a History rule, or has WireWorld's transition function under any name.
    pub fn supports(rule: &Rule) -> bool {
        rule.markers() == Some(Markers::History) || is_wireworld(rule)
    }

    /// The circuit of `rule`, if that is [supported](Self::supports).
    pub fn new(rule: &Rule, options: Options) -> Option<Self> {
        let (kind, two_state_rule) = if rule.markers() == Some(Markers::History) {
            (
                CircuitKind::History(rule.neighbourhood()),
                rule.base_rule()?,
            )
        } else if is_wireworld(rule) {
            (
                CircuitKind::WireWorld,
                Rule::from_fn(|cells| !cells.centre() && matches!(cells.count(), 1 | 2)),
            )
        } else {
            return None;
        };
        Some(Self {
            kind,
            kernel: Kernel::with_options(&two_state_rule, options),
            simd: options.simd(),
        })
    }

    /// Converts one word from each [standard plane](kvant_core::tile) to the circuit's encoding.
    #[inline]
    pub fn encode(&self, word_of_plane: impl Fn(usize) -> u64) -> [u64; CIRCUIT_PLANE_COUNT] {
        let [state_1, age_1, age_2, age_4] = array::from_fn(word_of_plane);
        match self.kind {
            CircuitKind::WireWorld => [state_1, age_1, age_2],
            CircuitKind::History(_) => [
                state_1 | (age_2 | age_4) & !age_1,
                state_1 | age_1 & !age_2 | age_4,
                age_2 | age_4,
            ],
        }
    }

    /// The inverse of [`encode`](Self::encode).
    #[inline]
    pub fn decode(&self, [live, first, second]: [u64; CIRCUIT_PLANE_COUNT]) -> [u64; 4] {
        match self.kind {
            CircuitKind::WireWorld => [live, first, second, 0],
            CircuitKind::History(_) => [
                live & !second,
                !live & (first | second),
                second & !first,
                second & first,
            ],
        }
    }

    /// The state of the cell at bit `column` of `words`.
    pub fn get_state(&self, words: [u64; CIRCUIT_PLANE_COUNT], column: usize) -> u8 {
        tile::state_at(self.decode(words), column as u32)
    }

    /// `words` with the cell at bit `column` set to `state`.
    pub fn with_state(
        &self,
        words: [u64; CIRCUIT_PLANE_COUNT],
        column: usize,
        state: u8,
    ) -> [u64; CIRCUIT_PLANE_COUNT] {
        let bits = self.encode(|plane| u64::from(tile::state_to_bits(state) >> plane & 1));
        array::from_fn(|plane| words[plane] & !(1 << column) | bits[plane] << column)
    }

    /// The two-state rule of plane 0.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// Whether this is a History rule. If not, the encoding is that of the standard planes, and no cell
    /// is in a boundary state.
    pub fn is_history(&self) -> bool {
        self.kind != CircuitKind::WireWorld
    }

    /// The cells of encoded words that are in History's boundary state, 6. No generation changes them.
    #[inline(always)]
    pub fn select_boundary([live, first, second]: [u64; CIRCUIT_PLANE_COUNT]) -> u64 {
        !live & first & second
    }

    /// Sets `neighbours` to the cells next to one of `boundary`. Both are rows of `lane_count` words, and
    /// `boundary` has one more row at each end.
    #[inline(always)]
    pub fn find_boundary_neighbours(
        &self,
        boundary: &[u64],
        lane_count: usize,
        neighbours: &mut [u64],
    ) {
        let CircuitKind::History(neighbourhood) = self.kind else {
            return;
        };
        neighbours.fill(0);
        for (row_index, dy) in [-1, 0, 1].into_iter().enumerate() {
            let [west, east] =
                [-1, 1].map(|dx| u64::from(neighbourhood.contains(dx, dy)).wrapping_neg());
            for (target, row) in neighbours
                .iter_mut()
                .zip(&boundary[row_index * lane_count..])
            {
                *target |= row << 1 & west | row | row >> 1 & east;
            }
        }
    }

    /// Completes a generation. `next` is the [kernel](Self::kernel)'s result for `live`, and becomes the new
    /// plane 0. `first` and `second` are planes 1 and 2. Only History reads `boundary_neighbours`.
    #[inline(always)]
    pub fn update_markers(
        &self,
        live: &[u64],
        next: &mut [u64],
        first: &mut [u64],
        second: &mut [u64],
        boundary_neighbours: &[u64],
    ) {
        let words = live.iter().zip(next).zip(first.iter_mut().zip(second));
        match self.kind {
            CircuitKind::WireWorld => {
                for ((&head, next), (tail, conductor)) in words {
                    *next &= *conductor;
                    (*tail, *conductor) = (head, *conductor ^ *next | *tail);
                }
            }
            CircuitKind::History(_) => {
                for (((&live, next), (first, &mut marked)), killed) in
                    words.zip(boundary_neighbours)
                {
                    let start_or_boundary = *first & marked;
                    *next &= !(live & killed | !live & start_or_boundary);
                    *first = *first ^ (start_or_boundary & live & !*next) | *next & !marked;
                }
            }
        }
    }

    /// Steps `planes` in place. Afterwards the cells within `generations` of an edge are undefined.
    pub fn step(&self, planes: &mut CircuitPlanes, generations: usize) {
        self.simd.run(StepVisitor {
            circuit: self,
            planes,
            generations,
        });
    }
}

fn is_wireworld(rule: &Rule) -> bool {
    let Some(rule) = rule.as_multi_state().filter(|rule| rule.state_count() == 4) else {
        return false;
    };
    let wireworld = "WireWorld".parse::<Rule>().expect("WireWorld is built in");
    wireworld
        .as_multi_state()
        .is_some_and(|wireworld| wireworld.diagram() == rule.diagram())
}

/// A plane in the layout of [`Kernel::step_tile_rows`]: lane `i` holds the `i`th horizontal band of the
/// tile, and one halo vector precedes and follows the rows.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct RowBands([u64; SIDE + 2 * MAX_LANES]);

impl RowBands {
    #[inline(always)]
    fn from_tile(tile: &Tile, lanes: usize) -> Self {
        let mut bands = Self([0; _]);
        for (index, word) in bands.rows_mut().iter_mut().enumerate() {
            *word = tile[index % lanes * (SIDE / lanes) + index / lanes];
        }
        bands
    }

    #[inline(always)]
    fn write_tile(&mut self, tile: &mut Tile, lanes: usize) {
        for (index, word) in self.rows_mut().iter().enumerate() {
            tile[index % lanes * (SIDE / lanes) + index / lanes] = *word;
        }
    }

    #[inline(always)]
    fn rows_mut(&mut self) -> &mut [u64] {
        &mut self.0[MAX_LANES..][..SIDE]
    }

    /// Fills each band's halo from the adjacent bands, and returns the rows with their halos.
    #[inline(always)]
    fn exchange_halos(&mut self, lanes: usize) -> &[u64] {
        let (start, end) = (MAX_LANES, MAX_LANES + SIDE);
        self.0.copy_within(end - lanes - 1..end - 1, start - lanes);
        self.0.copy_within(start + 1..start + lanes + 1, end);
        &self.0[start - lanes..end + lanes]
    }
}

struct StepVisitor<'a> {
    circuit: &'a PlaneCircuit,
    planes: &'a mut CircuitPlanes,
    generations: usize,
}

impl SimdVisitor for StepVisitor<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        use kvant_kernel::simd::prelude::*;
        let (
            Self {
                circuit,
                planes,
                generations,
            },
            lanes,
        ) = (self, S::u64s::LEN);
        let mut live = RowBands::from_tile(&planes[0], lanes);
        let mut first = RowBands::from_tile(&planes[1], lanes);
        let mut second = RowBands::from_tile(&planes[2], lanes);
        let (mut next, mut killed) = (RowBands([0; _]), RowBands([0; _]));
        if circuit.is_history() {
            let boundary = array::from_fn(|y| {
                PlaneCircuit::select_boundary(planes.each_ref().map(|plane| plane[y]))
            });
            let mut boundary = RowBands::from_tile(&boundary, lanes);
            circuit.find_boundary_neighbours(
                boundary.exchange_halos(lanes),
                lanes,
                killed.rows_mut(),
            );
        }
        let (mut live, mut next) = (&mut live, &mut next);
        for _ in 0..generations {
            (circuit.kernel).step_tile_rows(false, live.exchange_halos(lanes), next.rows_mut());
            circuit.update_markers(
                live.rows_mut(),
                next.rows_mut(),
                first.rows_mut(),
                second.rows_mut(),
                killed.rows_mut(),
            );
            std::mem::swap(&mut live, &mut next);
        }
        live.write_tile(&mut planes[0], lanes);
        first.write_tile(&mut planes[1], lanes);
        second.write_tile(&mut planes[2], lanes);
    }
}
