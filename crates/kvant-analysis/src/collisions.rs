//! Enumerates the collisions of two gliders.

use crate::objects::{Cell, OrbitCache, PlacedOrbit, SearchLimits, find_first_interaction};
use crate::{AnalysisError, Fate, lifespan};
use kvant_core::{Pattern, Rule, Symmetry};
use kvant_kernel::Options;
use std::collections::BTreeMap;

/// A glider that moves right and down.
const GLIDER: [Cell; 5] = [
    Cell::new(1, 0),
    Cell::new(2, 1),
    Cell::new(0, 2),
    Cell::new(1, 2),
    Cell::new(2, 2),
];

/// The initial distance of each glider from the collision, along each axis.
const START_DISTANCE: i64 = 20;

/// The maximum offset of the second glider along each axis. Beyond it the gliders do not interact.
const MAX_OFFSET: i64 = 10;

/// The angle between two gliders' paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Approach {
    /// They fly in opposite directions.
    HeadOn,
    /// They fly at right angles.
    RightAngle,
}

/// Two gliders that interact.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Collision {
    /// The angle at which they meet.
    pub approach: Approach,
    /// The two at the last generation at which they are undisturbed, counted as generation 0.
    pub pattern: Pattern,
    /// What they leave.
    pub fate: Fate,
}

/// Computes all the collisions of two gliders in Life, up to symmetry. Those head-on come first.
///
/// ```
/// let collisions = kvant_analysis::two_glider_collisions()?;
/// assert_eq!(collisions.len(), 71);
/// let eaters = collisions.iter().filter(|it| it.fate.census().count("eater") > 0);
/// assert_eq!(eaters.count(), 1);
/// # Ok::<(), kvant_analysis::AnalysisError>(())
/// ```
///
/// # Errors
/// Only if an allocation fails.
pub fn two_glider_collisions() -> Result<Vec<Collision>, AnalysisError> {
    let mut orbit_cache = OrbitCache::new(&Rule::LIFE, Options::new());
    let mut found = BTreeMap::new();
    let first = place_glider(&mut orbit_cache, Symmetry::Identity, 0, Cell::ZERO);
    for (approach, heading) in [
        (Approach::HeadOn, Symmetry::Rotate180),
        (Approach::RightAngle, Symmetry::FlipX),
    ] {
        let side = 2 * MAX_OFFSET + 1;
        for index in 0..side * side {
            let offset = Cell::new(index % side - MAX_OFFSET, index / side - MAX_OFFSET);
            for phase in 0..4 {
                let pair = [
                    first.clone(),
                    place_glider(&mut orbit_cache, heading, phase, offset),
                ];
                let interaction = find_first_interaction(&mut orbit_cache, &pair, false);
                if let Some(encounter) = interaction.expect("the cache has no limits") {
                    let cells = PlacedOrbit::union(&pair, encounter.time);
                    let shapes =
                        Symmetry::ALL.map(|symmetry| Cell::transform_shape(&cells, symmetry));
                    found
                        .entry((approach, shapes.iter().min().cloned()))
                        .or_insert(cells);
                }
            }
        }
    }
    let collision = |((approach, _), cells): (_, Vec<Cell>)| {
        let pattern = Pattern::from_cells(cells.iter().map(|cell| (cell.x, cell.y)))?.at_origin();
        let fate = lifespan(&pattern)?;
        Ok(Collision {
            approach,
            pattern,
            fate,
        })
    };
    found.into_iter().map(collision).collect()
}

/// A glider that is heading for `target`, advanced by `phase` generations.
fn place_glider(
    orbit_cache: &mut OrbitCache,
    heading: Symmetry,
    phase: i64,
    target: Cell,
) -> PlacedOrbit {
    let (dx, dy) = heading.apply(START_DISTANCE, START_DISTANCE);
    let mut cells = Cell::transform_shape(&GLIDER, heading);
    cells
        .iter_mut()
        .for_each(|cell| *cell = *cell + target - Cell::new(dx, dy));
    orbit_cache
        .find_orbit(&cells, false, SearchLimits::quick(5))
        .expect("a glider recurs")
        .advanced(phase)
}
