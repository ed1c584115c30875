//! Finds the periods and shifts with which the active clusters of a growing pattern recur.
//!
//! In the frame of a source, everything that it has produced recurs with the source's period, since
//! each piece of output takes the position of its predecessor. The search is baby-step giant-step: the
//! active clusters of `n` consecutive generations are looked up in every `n`th generation.

use super::escaped::{ClusterKey, EscapedObjects, is_subset, list_cluster_keys, list_clusters};
use crate::context::MemoryShare;
use crate::objects::{
    BoundingBox, Cell, ListCell, OrbitCache, find_clusters_within, find_first_interaction,
};
use crate::recurrence::Recurrence;
use crate::simulation::Simulation;
use crate::window::Window;
use kvant_core::{Engine, Stop};
use std::cmp::Reverse;

const MAX_BABY_STEPS: u64 = 512;

/// The most regions that are matched separately. A soup of the highest symmetry has eight sources.
const MAX_SOURCE_COUNT: usize = 8;

/// The most candidates that are verified in one search, each at the cost of a replay.
const MAX_CANDIDATE_COUNT: usize = 8;

/// A shorter window gets one search, since a later window costs little more than a second search.
const MIN_STEPS_TO_RETRY: u64 = 1 << 12;

/// The number of largest clusters among which the rarest is chosen to propose shifts.
const ANCHOR_COUNT: usize = 16;

/// Sources that account for every cell of a window except a fixed set of escaped objects.
pub(super) struct VerifiedSources<C> {
    pub(super) attribution: Attribution<C>,
    pub(super) escaped: EscapedObjects<C>,
    /// The generations from the start of the window to the first interaction of escaped objects.
    pub(super) next_interaction: Option<u64>,
}

/// The clusters of one generation, each with the sources with which it recurs.
pub(super) struct Attribution<C> {
    pub(super) sources: Vec<Recurrence>,
    pub(super) time: u64,
    /// Bit `i` of the mask is set if the cluster recurs with `sources[i]`.
    pub(super) clusters: Vec<(Vec<C>, u8)>,
}

enum SearchOutcome<C> {
    Found(Attribution<C>),
    NotFound,
    TooManyCandidates,
}

/// The active clusters of one generation, largest first.
struct BabyStep {
    time: u64,
    all: Vec<ClusterKey>,
    /// The same clusters by region, if there are several regions.
    by_region: Vec<Vec<ClusterKey>>,
}

pub(super) fn find_sources<C: ListCell>(
    window: &Window,
    cache: &mut OrbitCache<C>,
) -> Result<Option<VerifiedSources<C>>, Stop> {
    let interval = window.end.rule().background_period();
    let step_count = window.duration() / interval;
    let stride = step_count.isqrt().min(MAX_BABY_STEPS) * interval;
    if stride == 0 {
        return Ok(None);
    }
    let mut replay = window.replay()?;
    let is_odd = replay.is_odd();
    let escaped = EscapedObjects::find(window, &replay, cache)?;
    // If only spaceships are active at first, they recur with any period and use up the candidates. Later
    // baby steps also have new output, which recurs only with the source.
    let mut outcome = search_sources(window, replay, stride, &escaped, cache)?;
    if matches!(outcome, SearchOutcome::TooManyCandidates) && step_count >= MIN_STEPS_TO_RETRY {
        replay = window.replay()?;
        replay.jump_to(window.start_time + step_count / 4 * interval)?;
        outcome = search_sources(window, replay, stride, &escaped, cache)?;
    }
    let SearchOutcome::Found(attribution) = outcome else {
        return Ok(None);
    };
    let interaction = find_first_interaction(cache, &escaped.orbits, is_odd)?;
    Ok(Some(VerifiedSources {
        attribution,
        next_interaction: interaction.map(|encounter| encounter.time as u64),
        escaped,
    }))
}

/// Takes baby steps from the time of `replay`, and then giant steps of `stride` to the end of `window`.
fn search_sources<'a, C: ListCell>(
    window: &'a Window,
    mut replay: Simulation<'a>,
    stride: u64,
    escaped: &EscapedObjects<C>,
    cache: &OrbitCache<C>,
) -> Result<SearchOutcome<C>, Stop> {
    let (mut time, mut candidate_count) = (replay.time(), 0);
    let baby_steps = take_baby_steps(&mut replay, stride, escaped, cache)?;
    let end_time = window.end.time() - window.duration() % replay.rule().background_period();
    let mut region_sources = vec![None; baby_steps[0].by_region.len()];
    while time < end_time {
        time = end_time.min(time + stride);
        replay.jump_to(time)?;
        let keys = list_cluster_keys(&replay, cache)?;
        for sources in propose_sources(&baby_steps, time, &keys, &mut region_sources) {
            drop(replay);
            if let Some(attribution) = verify_sources(window, sources, escaped, cache)? {
                return Ok(SearchOutcome::Found(attribution));
            }
            candidate_count += 1;
            if candidate_count == MAX_CANDIDATE_COUNT {
                return Ok(SearchOutcome::TooManyCandidates);
            }
            replay = window.replay()?;
        }
    }
    Ok(SearchOutcome::NotFound)
}

/// Records every comparable generation among the next `stride` of `replay`.
fn take_baby_steps<C: ListCell>(
    replay: &mut Simulation,
    stride: u64,
    escaped: &EscapedObjects<C>,
    cache: &OrbitCache<C>,
) -> Result<Vec<BabyStep>, Stop> {
    let cap = replay.context.memory_cap(MemoryShare::Checkpoint);
    let interval = replay.rule().background_period() as usize;
    let (mut baby_steps, mut regions, mut key_count) = (Vec::new(), None, 0);
    for time in (replay.time()..replay.time() + stride).step_by(interval) {
        replay.step_to(time)?;
        let mut clusters = escaped.list_active_clusters(replay, cache)?;
        clusters.sort_by_key(|cluster| Reverse(cluster.len()));
        let all: Vec<_> = clusters.iter().map(|it| ClusterKey::new(it)).collect();
        key_count += 2 * all.len();
        if (key_count * size_of::<ClusterKey>()) as u64 > cap.bytes() {
            return Err(Stop::Memory(cap));
        }
        // No cell travels farther than this during the baby steps.
        let margin = stride as i64 * cache.interaction_radius() / 2;
        let regions = regions.get_or_insert_with(|| find_regions(&all, 2 * margin));
        let filter_region = |region: &BoundingBox| {
            let is_inside = |key: &&ClusterKey| {
                let (min, max) = (key.corner, key.corner);
                region.is_within(margin, BoundingBox { min, max })
            };
            all.iter().filter(is_inside).copied().collect()
        };
        let by_region = regions.iter().map(filter_region).collect();
        baby_steps.push(BabyStep {
            time,
            all,
            by_region,
        });
    }
    Ok(baby_steps)
}

/// The bounding boxes of the groups of `keys` that are more than `gap` apart, if they could be several
/// sources. Otherwise none.
fn find_regions(keys: &[ClusterKey], gap: i64) -> Vec<BoundingBox> {
    let mut corners: Vec<Cell> = keys.iter().map(|key| key.corner).collect();
    corners.sort_unstable();
    corners.dedup();
    let groups = find_clusters_within(gap, &corners);
    match groups.len() {
        2..=MAX_SOURCE_COUNT => groups.iter().map(|it| BoundingBox::of(it)).collect(),
        _ => Vec::new(),
    }
}

/// The candidates that `keys`, the clusters at `time`, give in ascending period: each single source
/// with which all active clusters recur, and then `region_sources` if they have just become complete.
fn propose_sources(
    baby_steps: &[BabyStep],
    time: u64,
    keys: &[ClusterKey],
    region_sources: &mut [Option<Recurrence>],
) -> Vec<Vec<Recurrence>> {
    let was_complete = region_sources.iter().all(Option::is_some);
    let mut candidates = Vec::new();
    for step in baby_steps.iter().rev() {
        let period = time - step.time;
        let find_source =
            |active| find_shift(active, keys).map(|shift| Recurrence { period, shift });
        candidates.extend(find_source(&step.all).map(|source| vec![source]));
        for (source, active) in region_sources.iter_mut().zip(&step.by_region) {
            *source = source.or_else(|| find_source(active));
        }
    }
    if !was_complete {
        candidates.extend(region_sources.iter().copied().collect::<Option<_>>());
    }
    candidates
}

/// A shift that takes every cluster of `active` to one of the sorted list `keys`.
fn find_shift(active: &[ClusterKey], keys: &[ClusterKey]) -> Option<Cell> {
    let find_same_shape = |anchor: &ClusterKey| {
        let start = keys.partition_point(|key| key.shape_hash < anchor.shape_hash);
        let end = keys.partition_point(|key| key.shape_hash <= anchor.shape_hash);
        (anchor.corner, &keys[start..end])
    };
    let anchors = active.iter().take(ANCHOR_COUNT).map(find_same_shape);
    let (corner, matches) = anchors.min_by_key(|(_, matches)| matches.len())?;
    let mut shifts = matches.iter().map(|key| key.corner - corner);
    shifts.find(|&shift| active.iter().all(|key| key.recurs_in(keys, shift)))
}

/// Checks that each cluster, as late as the window allows, recurs with one of `sources` or consists of
/// `escaped` objects. A divisor of the true period fails, because the latest output does neither.
fn verify_sources<C: ListCell>(
    window: &Window,
    sources: Vec<Recurrence>,
    escaped: &EscapedObjects<C>,
    cache: &OrbitCache<C>,
) -> Result<Option<Attribution<C>>, Stop> {
    let time = window.end.time() - sources.iter().fold(0, |max, it| it.period.max(max));
    let mut replay = window.replay()?;
    replay.jump_to(time)?;
    let clusters = list_clusters(&replay, cache)?;
    let mut clusters: Vec<_> = clusters.into_iter().map(|cluster| (cluster, 0)).collect();
    let mut indices: Vec<usize> = (0..sources.len()).collect();
    indices.sort_by_key(|&index| sources[index].period);
    for index in indices {
        let Recurrence { period, shift } = sources[index];
        replay.jump_to(time + period)?;
        let mut later: Vec<C> = replay.list_cells(MemoryShare::Sample)?;
        later.iter_mut().for_each(|cell| *cell = *cell - shift);
        for (cluster, mask) in &mut clusters {
            *mask |= u8::from(is_subset(cluster, &later)) << index;
        }
    }
    let escaped = escaped.cells_at(time);
    let is_explained = |(cluster, mask): &(Vec<C>, u8)| *mask != 0 || is_subset(cluster, &escaped);
    Ok((clusters.iter().all(is_explained)).then_some(Attribution {
        sources,
        time,
        clusters,
    }))
}
