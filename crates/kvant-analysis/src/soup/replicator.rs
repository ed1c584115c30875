//! Detects a replicator that has left its soup. Such a soup would otherwise run to a limit.
//!
//! The result is observed and not proved: a spaceship could still overtake the replicator.

use crate::context::{Context, MemoryShare};
use crate::objects::{BoundingBox, Cell, OrbitCache, SearchLimits, find_clusters_within};
use crate::simulation::Simulation;
use crate::{AnalysisError, Analyzer};
use kvant_core::{Pattern, Stop};

/// The generations at which the soup is examined.
const CHECK_GENERATIONS: [u64; 6] = [960, 1440, 2160, 3240, 4860, 7320];

/// The generations between tests of the population, above which the search is abandoned.
const POPULATION_CHECK_INTERVAL: u64 = 60;
const MAX_POPULATION: u64 = 4000;

/// Cells at most this far apart are in one cluster, which keeps the copies in a row together.
const CLUSTER_RADIUS: i64 = 4;
const MAX_CLUSTER_POPULATION: usize = 400;

/// Whether, at one of the [`CHECK_GENERATIONS`] up to `limit`, a replicator is the outermost cluster in
/// some direction, spaceships aside.
pub(super) fn has_escaping_replicator(
    analyzer: &Analyzer,
    soup: &Pattern,
    limit: u64,
) -> Result<bool, AnalysisError> {
    if soup.rule().states() > 2 {
        return Ok(false);
    }
    let context = Context::new(analyzer, soup)?;
    let found =
        Simulation::start(&context)?.and_then(|simulation| run_checks(simulation, &context, limit));
    Ok(found.map_err(|stop| stop.at(0))?)
}

fn run_checks(mut simulation: Simulation, context: &Context, limit: u64) -> Result<bool, Stop> {
    let mut cache = context.build_orbit_cache();
    for generation in CHECK_GENERATIONS
        .into_iter()
        .take_while(|&generation| generation <= limit)
    {
        while simulation.time() < generation {
            simulation.step_to(simulation.time() + POPULATION_CHECK_INTERVAL)?;
            let population = simulation.cell_count();
            if population > MAX_POPULATION || context.check_population(population).is_err() {
                return Ok(false);
            }
        }
        let cells: Vec<Cell> = simulation.list_cells(MemoryShare::Proof)?;
        let mut clusters = find_clusters_within(CLUSTER_RADIUS, &cells);
        for direction in [
            Cell::new(1, 0),
            Cell::new(-1, 0),
            Cell::new(0, 1),
            Cell::new(0, -1),
        ] {
            clusters.sort_by_cached_key(|cluster| {
                cluster
                    .iter()
                    .map(|cell| cell.x * direction.x + cell.y * direction.y)
                    .min()
            });
            if is_first_a_replicator(&clusters, &mut cache)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Whether the first of `clusters` that is not a spaceship is a replicator.
fn is_first_a_replicator(clusters: &[Vec<Cell>], cache: &mut OrbitCache) -> Result<bool, Stop> {
    for cluster in clusters
        .iter()
        .take_while(|cluster| cluster.len() <= MAX_CLUSTER_POPULATION)
    {
        match cache.try_find_orbit(cluster, false, SearchLimits::quick(0))? {
            Some(placed) if placed.orbit.shift != Cell::ZERO => {}
            Some(_) => return Ok(false),
            None => return is_replicator(cluster, cache),
        }
    }
    Ok(false)
}

/// Whether `cells`, run alone from an even generation, become two copies that move in opposite
/// directions, and after as long again two copies twice as far apart.
fn is_replicator(cells: &[Cell], cache: &mut OrbitCache) -> Result<bool, Stop> {
    // The copies separate once each has moved half a side, at a doubling time that may be twice that.
    let max_doubling_time = 8 * BoundingBox::of(cells).side() + 32;
    let (mut current, mut first_doubling) = (cells.to_vec(), None);
    for time in 1.. {
        current = cache.step(&current, time % 2 == 0)?;
        let shift = find_copy_shift(cells, &current);
        match first_doubling {
            Some((first_time, first_shift)) if time == 2 * first_time => {
                return Ok(shift == Some(first_shift * 2));
            }
            None if time > max_doubling_time || current.is_empty() => break,
            None => first_doubling = shift.map(|shift| (time, shift)),
            Some(_) => {}
        }
    }
    Ok(false)
}

/// The shift s for which the sorted list `later` is the union of `cells + s` and `cells - s`.
fn find_copy_shift(cells: &[Cell], later: &[Cell]) -> Option<Cell> {
    let shift = (later.len() == 2 * cells.len()).then(|| later[0] - cells[0])?;
    let mut copies: Vec<_> = cells
        .iter()
        .flat_map(|&cell| [cell + shift, cell - shift])
        .collect();
    copies.sort_unstable();
    (copies == later).then_some(shift)
}
