//! The bounds of a pattern without the spaceships that are leaving it.

mod tile_index;

use kvant_core::hash::{HashMap, HashSet};
use kvant_core::topology::Side;
use kvant_core::{Bounds, Engine, Pattern, Topology};
use kvant_life::{Compilation, Options, Plane};
use tile_index::{Position, TileIndex};

/// The spaceships of a larger pattern are not searched for, and all its cells are framed.
pub const MAX_FRAMING_POPULATION: u64 = 500_000;
/// A larger cluster is not tested for being a spaceship.
const MAX_SHIP_POPULATION: usize = 40;
/// A cluster is a spaceship if it recurs, displaced, after this many generations.
const TEST_GENERATIONS: u64 = 12;
/// Cells at most this far apart share a neighbour, and belong to one cluster.
const CLUSTER_RADIUS: i64 = 2;
/// A spaceship within this many cells of the core, such as an escort, stays in the frame.
const MIN_ESCAPE_DISTANCE: i64 = 12;

/// The x, y and state of each cell of a cluster, whose bounds start at the origin.
type ClusterShape = Vec<(i64, i64, u8)>;

/// The bounds of `pattern`, ignoring small spaceships that are clear of the rest and moving away.
///
/// Spaceships are recognised under Life-like rules, up to 40 cells and with a period that divides 12, in
/// patterns of up to [`MAX_FRAMING_POPULATION`] cells and 2^62 across. A pattern of spaceships alone
/// keeps its bounds.
///
/// ```
/// # use kvant_core::Pattern;
/// let block = Pattern::from_cells([(0, 0), (1, 0), (0, 1), (1, 1)])?;
/// let glider = Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
/// let both = &block | &glider.translated(500, 500);
/// assert_eq!(kvant_render::find_core_bounds(&both), block.bounds());
/// # Ok::<(), kvant_core::Error>(())
/// ```
pub fn find_core_bounds(pattern: &Pattern) -> Option<Bounds> {
    let bounds = pattern.bounds()?;
    Some(match find_core_box(pattern) {
        Some(FramingBox { min, max }) => Bounds::new(
            &bounds.x + min[0],
            &bounds.y + min[1],
            max[0].abs_diff(min[0]) + 1,
            max[1].abs_diff(min[1]) + 1,
        ),
        None => bounds,
    })
}

/// As [`find_core_bounds`], without exporting an engine's cells when there are too many.
pub fn find_engine_core_bounds(engine: &(impl Engine + ?Sized)) -> Option<Bounds> {
    match engine.rule().is_life_like() && engine.population() <= MAX_FRAMING_POPULATION {
        true => find_core_bounds(&engine.to_pattern()),
        false => engine.bounds(),
    }
}

/// Inclusive coordinate ranges, indexed by axis.
#[derive(Clone, Copy, PartialEq)]
struct FramingBox {
    min: [i64; 2],
    max: [i64; 2],
}

impl FramingBox {
    fn from_cell((x, y): Position) -> Self {
        Self {
            min: [x, y],
            max: [x, y],
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    /// Whether an object in this box is far from `core` and, moving by `displacement`, receding.
    fn is_escaping(self, displacement: [i64; 2], core: Self) -> bool {
        let core_side = (core.max[0] - core.min[0]).max(core.max[1] - core.min[1]);
        let min_distance = MIN_ESCAPE_DISTANCE.max(core_side / 8);
        (0..2).any(|axis| {
            displacement[axis] > 0 && self.min[axis] - core.max[axis] > min_distance
                || displacement[axis] < 0 && core.min[axis] - self.max[axis] > min_distance
        })
    }
}

/// The core's box relative to the pattern's bounds, or `None` if the whole pattern is to be framed.
fn find_core_box(pattern: &Pattern) -> Option<FramingBox> {
    if !pattern.rule().is_life_like() || pattern.population() > MAX_FRAMING_POPULATION {
        return None;
    }
    let bands: Vec<_> = pattern.at_origin().bands().ok()?.collect();
    let tiles = TileIndex::new(&bands);
    let mut finder = ShipFinder {
        pattern,
        tiles: &tiles,
        ship_cells: HashSet::default(),
        ships: Vec::new(),
        displacements: HashMap::default(),
    };
    // A cell inside the core's box cannot change the result, so the search from each side ends at the
    // first cell that is not in a spaceship.
    let mut find_edge = |side| {
        let mut cells = tiles.iter_cells_from(side);
        cells
            .find(|&cell| !finder.is_in_ship(cell))
            .map(FramingBox::from_cell)
    };
    let mut core = find_edge(Side::Top)?;
    for side in [Side::Bottom, Side::Left, Side::Right] {
        core = core.union(find_edge(side)?);
    }
    let ships = finder.ships.into_iter();
    let retained =
        ships.filter(|&(ship_box, displacement)| !ship_box.is_escaping(displacement, core));
    Some(retained.fold(core, |core, (ship_box, _)| core.union(ship_box)))
}

/// Tests the clusters of a pattern for being spaceships, each shape once.
struct ShipFinder<'a> {
    pattern: &'a Pattern,
    tiles: &'a TileIndex<'a>,
    ship_cells: HashSet<Position>,
    /// The box and the displacement of each spaceship that has been found.
    ships: Vec<(FramingBox, [i64; 2])>,
    displacements: HashMap<ClusterShape, Option<[i64; 2]>>,
}

impl ShipFinder<'_> {
    fn is_in_ship(&mut self, cell: Position) -> bool {
        self.ship_cells.contains(&cell) || self.record_ship(cell).is_some()
    }

    /// Records the cluster of `cell`, if that is a spaceship.
    fn record_ship(&mut self, cell: Position) -> Option<()> {
        let members = self.find_small_cluster(cell)?;
        let boxes = members.iter().copied().map(FramingBox::from_cell);
        let ship_box = boxes.reduce(FramingBox::union)?;
        let [left, top] = ship_box.min;
        let to_shape_cell = |&(x, y): &Position| (x - left, y - top, self.tiles.get_state((x, y)));
        let entry = self
            .displacements
            .entry(members.iter().map(to_shape_cell).collect());
        let displacement =
            (*entry.or_insert_with_key(|shape| find_displacement(shape, self.pattern)))?;
        self.ship_cells.extend(members);
        self.ships.push((ship_box, displacement));
        Some(())
    }

    /// The cells of the cluster of `start`, unless it has more than [`MAX_SHIP_POPULATION`].
    fn find_small_cluster(&self, start: Position) -> Option<Vec<Position>> {
        let (mut members, mut visited_count) = (vec![start], 0);
        while let Some(&(x, y)) = members.get(visited_count) {
            for row in y - CLUSTER_RADIUS..=y + CLUSTER_RADIUS {
                for cell in (x - CLUSTER_RADIUS..=x + CLUSTER_RADIUS).map(|column| (column, row)) {
                    if self.tiles.get_state(cell) != 0 && !members.contains(&cell) {
                        members.push(cell);
                    }
                }
            }
            if members.len() > MAX_SHIP_POPULATION {
                return None;
            }
            visited_count += 1;
        }
        Some(members)
    }
}

/// How far `shape` moves in [`TEST_GENERATIONS`] if it is a spaceship. `source` supplies the rule, and
/// the generation, whose parity matters under a B0 rule.
fn find_displacement(shape: &ClusterShape, source: &Pattern) -> Option<[i64; 2]> {
    let start = Pattern::from_states(shape.iter().copied()).ok()?;
    let rule = source.rule().clone().with_topology(Topology::PLANE);
    let start = start.with_rule(rule).with_generation(source.generation());
    let options = Options::new().with_compilation(Compilation::Disabled);
    let mut engine = Plane::with_options(&start, options).ok()?;
    engine.step(TEST_GENERATIONS).ok()?;
    let (dx, dy) = start.translation_to(&engine.to_pattern())?;
    Some([dx.to_i64()?, dy.to_i64()?]).filter(|&displacement| displacement != [0, 0])
}
