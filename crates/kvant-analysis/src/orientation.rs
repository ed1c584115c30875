//! The rotations and reflections under which a rule is invariant.

use crate::objects::Cell;
use kvant_core::rule::{CellStates, Family, MultiStateRule, Neighbourhood, Surroundings};
use kvant_core::{Rule, Symmetry};

/// A symmetry of the square or the hexagonal lattice, as the images of the two unit vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Orientation {
    x_axis: Cell,
    y_axis: Cell,
}

/// The most inputs of a rule table that are tested: 4 states on 9 cells, or 12 states on 5.
const MAX_INPUT_COUNT: u64 = 1 << 18;

/// The six neighbours on the hexagonal lattice, clockwise from east.
const HEXAGONAL_DIRECTIONS: [Cell; 6] = [
    Cell::new(1, 0),
    Cell::new(1, 1),
    Cell::new(0, 1),
    Cell::new(-1, 0),
    Cell::new(-1, -1),
    Cell::new(0, -1),
];

impl Orientation {
    /// The 12 symmetries of the hexagonal lattice. Each keeps the axes 120 degrees apart.
    fn iter_hexagonal() -> impl Iterator<Item = Self> {
        (0..6).flat_map(|index| {
            [2, 4].map(|offset| Self {
                x_axis: HEXAGONAL_DIRECTIONS[index],
                y_axis: HEXAGONAL_DIRECTIONS[(index + offset) % 6],
            })
        })
    }

    #[inline]
    pub(crate) fn apply(self, position: Cell) -> Cell {
        self.x_axis * position.x + self.y_axis * position.y
    }

    /// The neighbourhood that has, at each offset, the cell of `cells` at the image of that offset.
    pub(crate) fn permute(self, cells: Surroundings) -> Surroundings {
        Surroundings::from_fn(|dx, dy| {
            let source = self.apply(Cell::new(dx, dy));
            cells.at(source.x, source.y)
        })
    }

    /// Whether `rule` commutes with this orientation, which must be of the rule's lattice.
    pub(crate) fn preserves(self, rule: &Rule) -> bool {
        match rule.family() {
            Family::Range(range) => {
                let offsets = -i64::from(rule.radius())..=i64::from(rule.radius());
                let is_preserved = |dx, dy| {
                    let image = self.apply(Cell::new(dx, dy));
                    range.weight(dx, dy) == range.weight(image.x, image.y)
                };
                (offsets.clone()).all(|dx| offsets.clone().all(|dy| is_preserved(dx, dy)))
            }
            Family::MultiState(table) if table.markers().is_none() => self.preserves_table(table),
            // Marker states are as symmetric as their base rule, which is in `table`.
            _ => Surroundings::all()
                .all(|cells| rule.table().next(cells) == rule.table().next(self.permute(cells))),
        }
    }

    /// Compares all inputs. A table with more than `MAX_INPUT_COUNT` is taken to have no symmetry.
    fn preserves_table(self, table: &MultiStateRule) -> bool {
        if self == Symmetry::Identity.into() {
            return true;
        }
        let neighbourhood = table.neighbourhood();
        let offsets: Vec<Cell> = (Cell::ZERO.iter_3x3())
            .filter(|&offset| {
                let cells = Surroundings::from_fn(|dx, dy| Cell::new(dx, dy) == offset);
                cells.centre() || neighbourhood.count(cells) == 1
            })
            .collect();
        let state_count = u64::from(table.state_count());
        let input_count = state_count.saturating_pow(offsets.len() as u32);
        let get_index = |offset: Cell| (3 * offset.y + offset.x + 4) as usize;
        let is_preserved = |mut input: u64| {
            let (mut states, mut permuted) = ([0; 9], [0; 9]);
            for &offset in &offsets {
                let state = (input % state_count) as u8;
                input /= state_count;
                states[get_index(offset)] = state;
                permuted[get_index(self.apply(offset))] = state;
            }
            let [a, b] = [states, permuted].map(|states| {
                let get_state = |dx, dy| states[get_index(Cell::new(dx, dy))];
                table.next_state(CellStates::from_fn(neighbourhood, get_state))
            });
            a == b
        };
        input_count <= MAX_INPUT_COUNT && (0..input_count).all(is_preserved)
    }
}

impl From<Symmetry> for Orientation {
    fn from(symmetry: Symmetry) -> Self {
        let [x_axis, y_axis] = [(1, 0), (0, 1)].map(|(x, y)| {
            let (x, y) = symmetry.apply(x, y);
            Cell::new(x, y)
        });
        Self { x_axis, y_axis }
    }
}

/// The symmetry group of `rule` on its lattice.
pub(crate) fn find_orientations(rule: &Rule) -> Vec<Orientation> {
    let mut orientations: Vec<_> = match rule.neighbourhood() {
        Neighbourhood::Hexagonal => Orientation::iter_hexagonal().collect(),
        _ => Symmetry::ALL.map(Orientation::from).into(),
    };
    if *rule != Rule::LIFE {
        orientations.retain(|orientation| orientation.preserves(rule));
    }
    orientations
}
