//! The objects that are undisturbed throughout a window, and the clusters that remain without them.

use crate::context::MemoryShare;
use crate::objects::{
    BoundingBox, Cell, ListCell, OrbitCache, PlacedOrbit, SearchLimits, find_clusters_within,
};
use crate::simulation::Simulation;
use crate::window::Window;
use kvant_core::random::mix;
use kvant_core::{Engine, Stop};

/// Larger groups of cells are not tried as objects. If they are output, they recur with the source.
const MAX_OBJECT_POPULATION: usize = 256;

/// Clusters within this many interaction radii are also tried together, as a pentadecathlon requires.
const REGROUPING_RADII: i64 = 5;

/// A cluster, reduced to a hash of its shape and its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ClusterKey {
    pub(super) shape_hash: u64,
    pub(super) corner: Cell,
}

impl ClusterKey {
    pub(super) fn new<C: ListCell>(cluster: &[C]) -> Self {
        let corner = BoundingBox::of(cluster).min;
        let shape_hash = cluster.iter().fold(0, |hash, &cell| {
            let Cell { x, y } = cell.position() - corner;
            mix(mix(hash ^ x as u64) ^ (y as u64) << 8 ^ u64::from(cell.state()))
        });
        Self { shape_hash, corner }
    }

    /// Whether the sorted list `keys` has this cluster translated by `shift`.
    pub(super) fn recurs_in(self, keys: &[Self], shift: Cell) -> bool {
        let corner = self.corner + shift;
        keys.binary_search(&Self { corner, ..self }).is_ok()
    }
}

pub(super) fn list_clusters<C: ListCell>(
    simulation: &Simulation,
    cache: &OrbitCache<C>,
) -> Result<Vec<Vec<C>>, Stop> {
    let cells = simulation.list_cells(MemoryShare::Sample)?;
    Ok(find_clusters_within(cache.interaction_radius(), &cells))
}

/// The sorted keys of all clusters of `simulation`.
pub(super) fn list_cluster_keys<C: ListCell>(
    simulation: &Simulation,
    cache: &OrbitCache<C>,
) -> Result<Vec<ClusterKey>, Stop> {
    let clusters = list_clusters(simulation, cache)?;
    let mut keys: Vec<_> = clusters.iter().map(|it| ClusterKey::new(it)).collect();
    keys.sort_unstable();
    Ok(keys)
}

/// The objects at the start of a window that are, at its end, where they would be in isolation.
pub(super) struct EscapedObjects<C> {
    /// Time 0 is `start_time`.
    pub(super) orbits: Vec<PlacedOrbit<C>>,
    start_time: u64,
}

impl<C: ListCell> EscapedObjects<C> {
    /// `start` must be at the start of `window`.
    pub(super) fn find(
        window: &Window,
        start: &Simulation,
        cache: &mut OrbitCache<C>,
    ) -> Result<Self, Stop> {
        let mut cells: Vec<C> = start.list_cells(MemoryShare::Sample)?;
        let workspace = (start.context).reserve_cells(MemoryShare::Sample, cells.len() as u64)?;
        cache.reset_workspace(workspace);
        let is_at_end = |it: C| window.end.state(it.position().x, it.position().y) == it.state();
        let mut orbits = Vec::new();
        for radii in [1, REGROUPING_RADII] {
            let groups = find_clusters_within(radii * cache.interaction_radius(), &cells);
            cells.clear();
            for group in groups {
                let limits = SearchLimits::quick(group.len() as u64);
                let orbit = match group.len() {
                    ..=MAX_OBJECT_POPULATION => {
                        cache.try_find_orbit(&group, start.is_odd(), limits)?
                    }
                    _ => None,
                };
                match orbit.filter(|it| it.cells(window.duration() as i64).all(is_at_end)) {
                    Some(orbit) => orbits.push(orbit),
                    None => cells.extend(group),
                }
            }
            cells.sort_unstable();
        }
        let start_time = window.start_time;
        Ok(Self { orbits, start_time })
    }

    /// The sorted cells of the objects at `time` of the run.
    pub(super) fn cells_at(&self, time: u64) -> Vec<C> {
        PlacedOrbit::union(&self.orbits, (time - self.start_time) as i64)
    }

    /// The clusters of `simulation` that do not consist of these objects.
    pub(super) fn list_active_clusters(
        &self,
        simulation: &Simulation,
        cache: &OrbitCache<C>,
    ) -> Result<Vec<Vec<C>>, Stop> {
        let mut clusters = list_clusters(simulation, cache)?;
        let escaped = self.cells_at(simulation.time());
        clusters.retain(|cluster| !is_subset(cluster, &escaped));
        Ok(clusters)
    }
}

/// Whether every one of `cells` is in the sorted list `superset`.
pub(super) fn is_subset<C: ListCell>(cells: &[C], superset: &[C]) -> bool {
    cells.iter().all(|it| superset.binary_search(it).is_ok())
}
