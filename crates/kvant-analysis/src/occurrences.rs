//! Finds one pattern in another.

use crate::AnalysisError;
use crate::context::prepare_pattern;
use crate::objects::{BoundingBox, Cell, ListCell, OrbitCache, SearchLimits};
use crate::orientation::Orientation;
use kvant_core::hash::{HashMap, HashSet};
use kvant_core::tile::Tile;
use kvant_core::{MemoryCap, Pattern, Rect, Symmetry, Topology};
use kvant_kernel::Options;

/// A position at which a pattern was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Occurrence {
    /// The bounding box of the cells that were found.
    pub area: Rect,
    /// The generations by which the pattern was advanced to match them.
    pub phase: u64,
    /// The symmetry that was then applied.
    pub symmetry: Symmetry,
}

/// Finds every copy of `needle` in `haystack` that no other live cell touches, in reading order.
///
/// It looks for every orientation that the haystack's rule allows and, if the needle recurs under that
/// rule within 4,096 generations, for every phase. A copy that lies across the seam of a bounded
/// board is not found.
///
/// ```
/// # use kvant_analysis::occurrences;
/// # use kvant_core::Engine;
/// let mut plane = kvant_life::Plane::new(&kvant_patterns::get("r-pentomino")?)?;
/// plane.step(1103)?;
/// let gliders = occurrences(&plane.to_pattern(), &kvant_patterns::get("glider")?)?;
/// assert_eq!(gliders.len(), 6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the needle is empty, the rule is not a two-state 3x3 rule, or either is too large to list.
pub fn occurrences(haystack: &Pattern, needle: &Pattern) -> Result<Vec<Occurrence>, AnalysisError> {
    let live_cells = haystack.to_base_rule();
    let haystack = live_cells.as_ref().unwrap_or(haystack);
    let needle = needle.to_base_rule().unwrap_or_else(|| needle.clone());
    let rule = haystack.rule().clone().with_topology(Topology::PLANE);
    if !rule.is_life_like() {
        return Err(AnalysisError::RuleFamily(rule.to_string()));
    }
    if rule.states() > 2 {
        return Err(AnalysisError::States(rule.states()));
    }
    let needle = prepare_pattern(&needle.with_rule(rule))?;
    haystack.rule().check_state(haystack.highest_state())?;
    if needle.is_empty() {
        return Err(AnalysisError::EmptyNeedle);
    }
    let cap = MemoryCap::default();
    cap.check(needle.population() * 512)?;
    cap.check(haystack.quadtree().0.tile_count() * 64)?;

    let bands: Vec<_> = haystack.bands()?.collect();
    let tiles = bands.iter().flat_map(|band| {
        band.tiles()
            .map(|(x, planes)| (Cell::new(x, band.y()), &planes[0]))
    });
    let tile_map = OccupiedTiles(tiles.collect());
    let mut found = Vec::new();
    for (cells, phase, symmetry) in enumerate_variants(&needle, haystack.generation().is_odd())? {
        let Cell { x, y } = BoundingBox::of(&cells).max;
        tile_map.search(&cells, |corner| {
            let area = Rect::new(corner.x, corner.y, x as u64 + 1, y as u64 + 1);
            found.push(Occurrence {
                area,
                phase,
                symmetry,
            });
        });
    }
    found.sort_unstable_by_key(|at| (at.area.y, at.area.x, at.phase, at.symmetry));
    Ok(found)
}

/// The distinct shapes, relative to their bounding boxes, that a needle can have at an odd or even generation.
fn enumerate_variants(
    needle: &Pattern,
    is_odd: bool,
) -> kvant_core::Result<Vec<(Vec<Cell>, u64, Symmetry)>> {
    let (cells, is_needle_odd) = (Cell::list(needle)?, needle.generation().is_odd());
    let limits = SearchLimits::thorough(1 << 18, cells.len() as u64);
    let interval = needle.rule().background_period();
    let mut orbit_cache = OrbitCache::new(needle.rule(), Options::new());
    let phases: Vec<(Vec<Cell>, u64)> = match orbit_cache.find_orbit(&cells, is_needle_odd, limits)
    {
        Ok(placed) => (u64::from(is_odd != is_needle_odd) % interval..placed.orbit.period() as u64)
            .step_by(interval as usize)
            .map(|time| (placed.cells(time as i64).collect(), time))
            .collect(),
        Err(_) => vec![(cells, 0)],
    };

    let (mut seen, mut variants) = (HashSet::default(), Vec::new());
    let mut symmetries = Symmetry::ALL.to_vec();
    symmetries.retain(|&symmetry| Orientation::from(symmetry).preserves(needle.rule()));
    for (cells, phase) in phases {
        for &symmetry in &symmetries {
            let shape = Cell::transform_shape(&cells, symmetry);
            if seen.insert(shape.clone()) {
                variants.push((shape, phase, symmetry));
            }
        }
    }
    Ok(variants)
}

/// A haystack's tiles by their top left cells.
struct OccupiedTiles<'a>(HashMap<Cell, &'a Tile>);

impl OccupiedTiles<'_> {
    /// The 64 cells rightwards from `offset` past the corner of a tile.
    fn read_word(&self, corner: Cell, tile: &Tile, offset: Cell) -> u64 {
        let row = |step: Cell| match step {
            Cell::ZERO => tile[offset.y as usize % 64],
            _ => self
                .0
                .get(&(corner + step))
                .map_or(0, |tile| tile[offset.y as usize % 64]),
        };
        let west = Cell::new(offset.x & !63, offset.y & !63);
        match offset.x & 63 {
            0 => row(west),
            skip => row(west) >> skip | row(west + Cell::new(64, 0)) << (64 - skip),
        }
    }

    /// Visits the top left of each copy of `shape`, testing 64 positions of its first cell at once.
    fn search(&self, shape: &[Cell], mut visit: impl FnMut(Cell)) {
        let mut window: Vec<Cell> = shape.iter().copied().flat_map(Cell::iter_3x3).collect();
        window.sort_unstable();
        window.dedup();
        let get_inversion = |cell: &Cell| {
            if shape.binary_search(cell).is_ok() {
                0
            } else {
                !0
            }
        };
        let mut tests: Vec<(Cell, u64)> = window
            .iter()
            .map(|at| (*at - shape[0], get_inversion(at)))
            .collect();
        // Live cells are rarer, so testing them first rejects positions sooner.
        tests.sort_by_key(|test| test.1);

        for (&corner, &tile) in &self.0 {
            for (&row, y) in tile.iter().zip(0..).filter(|(row, _)| **row != 0) {
                let start = Cell::new(0, y);
                let candidates = tests
                    .iter()
                    .try_fold(row, |candidates, &(offset, inversion)| {
                        Some(
                            candidates & (self.read_word(corner, tile, start + offset) ^ inversion),
                        )
                        .filter(|&remaining| remaining != 0)
                    });
                Cell::iter_word(candidates.unwrap_or(0), corner + start - shape[0])
                    .for_each(&mut visit);
            }
        }
    }
}
