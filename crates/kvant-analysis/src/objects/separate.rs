//! Partitions a pattern into orbits that never interact.

use super::bvh::Bvh;
use super::union_find::UnionFind;
use super::{
    BoundingBox, ListCell, OrbitCache, PlacedOrbit, SearchLimits, TraceFailure,
    find_clusters_within, find_first_interaction,
};
use kvant_core::Stop;
use num_integer::Integer;
use std::mem;

/// The budget is polled once for this many cached clusters.
const POLL_INTERVAL: usize = 1024;

/// Why a pattern was not proved stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProofFailure {
    /// Some cells have no orbit within the search limits.
    Aperiodic,
    /// All cells have orbits, and the first interaction is after this many generations.
    InteractionAt(u64),
    /// The budget or the memory limit interrupted the proof.
    Stopped(Stop),
}

impl From<Stop> for ProofFailure {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// Returns orbits whose union equals the evolution of the sorted list `cells` at every time from 0.
pub(crate) fn separate<C: ListCell>(
    cache: &mut OrbitCache<C>,
    cells: &[C],
    is_odd: bool,
    limits: SearchLimits,
) -> Result<Vec<PlacedOrbit<C>>, ProofFailure> {
    let clusters = find_clusters_within(cache.interaction_radius(), cells);
    merge_interacting(cache, Vec::new(), clusters, is_odd, limits)
}

/// Like [`separate`], for a pattern that is already partitioned into `orbits` and sorted `clusters`.
pub(crate) fn merge_interacting<C: ListCell>(
    cache: &mut OrbitCache<C>,
    mut orbits: Vec<PlacedOrbit<C>>,
    mut clusters: Vec<Vec<C>>,
    is_odd: bool,
    limits: SearchLimits,
) -> Result<Vec<PlacedOrbit<C>>, ProofFailure> {
    // Each iteration returns or merges at least two orbits.
    loop {
        if !clusters.is_empty() {
            let resolved = orbits.into_iter().map(Part::Orbit);
            let unresolved = mem::take(&mut clusters).into_iter().map(Part::Cluster);
            let partition = Partition {
                parts: resolved.chain(unresolved).collect(),
                bvh: None,
            };
            orbits = partition.into_orbits(cache, is_odd, limits)?;
        }
        let mut groups = group_comoving(cache, &orbits, limits)?;
        if groups.set_count() == orbits.len() {
            let Some(encounter) = find_first_interaction(cache, &orbits, is_odd)? else {
                return Ok(orbits);
            };
            if !limits.merges_shuttles || encounter.time > limits.max_period as i64 {
                return Err(ProofFailure::InteractionAt(encounter.time as u64));
            }
            for &index in &encounter.indices {
                groups.union(encounter.indices[0], index);
            }
        }
        for mut group in groups.into_groups(mem::take(&mut orbits)) {
            match group.len() {
                1 => orbits.append(&mut group),
                _ => clusters.push(PlacedOrbit::union(&group, 0)),
            }
        }
    }
}

/// Groups the orbits that have equal velocity and are within the interaction radius in some phase.
fn group_comoving<C: ListCell>(
    cache: &OrbitCache<C>,
    orbits: &[PlacedOrbit<C>],
    limits: SearchLimits,
) -> Result<UnionFind, Stop> {
    let radius = cache.interaction_radius();
    let mut groups = UnionFind::new(orbits.len());
    let bvh = Bvh::new(orbits.iter().map(|orbit| orbit.envelope).zip(0..));
    cache.check_budget()?;
    bvh.try_for_each_pair(radius, &mut |index, other| {
        let (a, b) = (&orbits[index], &orbits[other]);
        if a.velocity() != b.velocity() {
            return Ok(());
        }
        let period = a.orbit.period().lcm(&b.orbit.period());
        for time in 0..period {
            cache.check_budget()?;
            if period > limits.max_cell_count as i64 || a.is_within(radius, b, time) {
                groups.union(index, other);
                break;
            }
        }
        Ok(())
    })?;
    Ok(groups)
}

enum Part<C> {
    Cluster(Vec<C>),
    Orbit(PlacedOrbit<C>),
    /// The cells were moved to the part with this index.
    MergedInto(usize),
}

/// A pattern in which some parts have known orbits.
struct Partition<C> {
    parts: Vec<Part<C>>,
    /// The bounding boxes of `parts` before the first merge.
    bvh: Option<Bvh>,
}

impl<C: ListCell> Partition<C> {
    fn into_orbits(
        mut self,
        cache: &mut OrbitCache<C>,
        is_odd: bool,
        limits: SearchLimits,
    ) -> Result<Vec<PlacedOrbit<C>>, ProofFailure> {
        for index in 0..self.parts.len() {
            if index.is_multiple_of(POLL_INTERVAL) {
                cache.check_budget()?;
            }
            let part = mem::replace(&mut self.parts[index], Part::MergedInto(index));
            self.parts[index] = match part {
                Part::Cluster(cells) => {
                    Part::Orbit(self.resolve_cluster(index, cells, cache, is_odd, limits)?)
                }
                other => other,
            };
        }
        let get_orbit = |part| match part {
            Part::Orbit(orbit) => Some(orbit),
            _ => None,
        };
        Ok(self.parts.into_iter().filter_map(get_orbit).collect())
    }

    /// Finds the orbit of the part `index`, merging nearby parts into `cells` until it recurs. Half a
    /// pentadecathlon, for example, is a cluster with no orbit.
    fn resolve_cluster(
        &mut self,
        index: usize,
        mut cells: Vec<C>,
        cache: &mut OrbitCache<C>,
        is_odd: bool,
        limits: SearchLimits,
    ) -> Result<PlacedOrbit<C>, ProofFailure> {
        let mut gap = cache.interaction_radius();
        let max_gap = limits.max_growth.saturating_mul(gap / 2);
        loop {
            let trace_limits = SearchLimits {
                max_growth: 4 * gap + 8,
                ..limits
            };
            let failure = match cache.find_orbit(&cells, is_odd, trace_limits) {
                Ok(orbit) => return Ok(orbit),
                Err(TraceFailure::Stopped(stop)) => return Err(stop.into()),
                Err(failure) => failure,
            };
            loop {
                gap *= 2;
                if failure == TraceFailure::PeriodExceeded || gap > max_gap {
                    return Err(ProofFailure::Aperiodic);
                }
                let has_merged = self.merge_nearby(index, &mut cells, gap);
                if has_merged || failure == TraceFailure::BoundsExceeded {
                    break;
                }
            }
        }
    }

    /// Moves every part within `gap` of the bounding box of `cells` into them, as the part `target`.
    /// Returns whether there was any.
    fn merge_nearby(&mut self, target: usize, cells: &mut Vec<C>, gap: i64) -> bool {
        let (bounds, old_len) = (BoundingBox::of(cells), cells.len());
        let Self { parts, bvh } = self;
        let get_bounds = |part: &Part<C>| match part {
            Part::Cluster(cells) => BoundingBox::of(cells),
            Part::Orbit(orbit) => orbit.envelope,
            Part::MergedInto(_) => bounds,
        };
        let bvh = bvh.get_or_insert_with(|| Bvh::new(parts.iter().map(get_bounds).zip(0..)));
        bvh.search(&|other| bounds.is_within(gap, other), &mut |mut index| {
            while index != target {
                match mem::replace(&mut parts[index], Part::MergedInto(target)) {
                    Part::Cluster(other) => return cells.extend(other),
                    Part::Orbit(orbit) => return cells.extend(orbit.cells(0)),
                    Part::MergedInto(next) => index = next,
                }
            }
        });
        cells.sort_unstable();
        cells.len() > old_len
    }
}
