//! The finest split of an orbit: the most objects that each evolve in isolation as they do together.
//!
//! The search starts from the groups of adjacent cells in one phase, steps them side by side, and
//! merges those that deviate from the orbit. A wrong cell can neighbour three parts, and then any of
//! several merges may correct it, so those choices are searched by branch and bound.

use super::clusters::Adjacency;
use super::independence::find_independent_parts;
use super::orbit::Orbit;
use super::union_find::UnionFind;
use super::{Cell, ListCell, OrbitCache, PlacedOrbit, SearchLimits};
use crate::{Apgcode, Census};
use kvant_core::Stop;

/// The search is exponential at worst. It visits at least `MIN_NODE_LIMIT` nodes, and more until it
/// has stepped `MAX_STEPPED_CELLS`. After that it completes greedily and clears `Split::is_finest`.
const MIN_NODE_LIMIT: usize = 2000;
const MAX_STEPPED_CELLS: usize = 1 << 22;

/// An orbit with more groups of adjacent cells than this is first divided into independent parts.
const MAX_UNDIVIDED_PARTS: usize = 8;

/// An upper bound on the memory for each cell at each level of the search.
const BYTES_PER_CELL: u64 = 96;

/// The objects of an orbit.
#[derive(Debug)]
pub(crate) struct Split {
    /// Sorted. Among the splits with the most objects, this is the lexicographically least.
    pub(crate) objects: Vec<Apgcode>,
    /// False if the search reached its work limit, so that a finer split may exist.
    pub(crate) is_finest: bool,
}

/// Pairs of part indices, of which at least one must be merged.
type Conflict = Vec<(usize, usize)>;

impl<C: ListCell> OrbitCache<C> {
    /// The finest split of `placed`, which is computed once for each orbit.
    pub(crate) fn split_objects<'a>(
        &mut self,
        placed: &'a PlacedOrbit<C>,
    ) -> Result<&'a Split, Stop> {
        if let Some(split) = placed.orbit.split.get() {
            return Ok(split);
        }
        let split = find_finest_split(self, &placed.orbit)?;
        Ok(placed.orbit.split.get_or_init(|| split))
    }

    /// The objects of all `orbits`.
    pub(crate) fn take_census(&mut self, orbits: &[PlacedOrbit<C>]) -> Result<Census, Stop> {
        let splits = orbits.iter().map(|orbit| self.split_objects(orbit));
        let splits = splits.collect::<Result<Vec<_>, _>>()?;
        let objects = splits.iter().flat_map(|split| &split.objects);
        let census: Census = objects.map(|apgcode| (apgcode.clone(), 1)).collect();
        Ok(census.with_finest(splits.iter().all(|split| split.is_finest)))
    }

    fn find_known_orbit(&mut self, cells: &[C], is_odd: bool) -> Result<PlacedOrbit<C>, Stop> {
        let orbit = self.try_find_orbit(cells, is_odd, SearchLimits::UNLIMITED)?;
        Ok(orbit.expect("a part that never deviates from its orbit recurs"))
    }
}

fn find_finest_split<C: ListCell>(
    cache: &mut OrbitCache<C>,
    orbit: &Orbit<C>,
) -> Result<Split, Stop> {
    let adjacency = cache.adjacency();
    for phase in &orbit.phases {
        cache.check_budget()?;
        if adjacency.connect(&phase.shape).set_count() == 1 {
            return Ok(Split {
                objects: vec![cache.build_apgcode(orbit)?],
                is_finest: true,
            });
        }
    }
    // The search starts from the same phase whichever phase the orbit was traced from.
    let is_odd_at = |time: usize| cache.is_odd_at(orbit.is_odd, time as i64);
    let start = (0..orbit.phases.len())
        .min_by_key(|&time| (is_odd_at(time), &orbit.phases[time].shape))
        .unwrap_or(0);
    let is_odd = is_odd_at(start);
    let groups = adjacency.connect(&orbit.phases[start].shape);
    let parts = groups.into_groups(orbit.cells_at(start));
    if let Some(still_lifes) = find_still_lifes(cache, orbit, &parts)? {
        return split_each(cache, &still_lifes);
    }
    if parts.len() > MAX_UNDIVIDED_PARTS && cache.rule().is_life_like() {
        let independent = find_independent_parts(cache, orbit)?;
        if independent.len() > 1 {
            let orbits = (independent.iter())
                .map(|part| cache.find_known_orbit(part, orbit.is_odd))
                .collect::<Result<Vec<_>, _>>()?;
            return split_each(cache, &orbits);
        }
    }
    let mut search = SplitSearch {
        cache,
        orbit,
        start,
        is_odd,
        remaining_nodes: MIN_NODE_LIMIT.max(MAX_STEPPED_CELLS / orbit.cell_count),
        best: Split {
            objects: Vec::new(),
            is_finest: true,
        },
    };
    search.visit(parts, Vec::new(), 1)?;
    Ok(search.best)
}

/// The union of the splits of `orbits`.
fn split_each<C: ListCell>(
    cache: &mut OrbitCache<C>,
    orbits: &[PlacedOrbit<C>],
) -> Result<Split, Stop> {
    let (mut objects, mut is_finest) = (Vec::with_capacity(orbits.len()), true);
    for orbit in orbits {
        let split = cache.split_objects(orbit)?;
        objects.extend_from_slice(&split.objects);
        is_finest &= split.is_finest;
    }
    objects.sort_unstable();
    Ok(Split { objects, is_finest })
}

/// The orbits of `parts` in the common case that needs no search: all of them are still lifes.
fn find_still_lifes<C: ListCell>(
    cache: &mut OrbitCache<C>,
    orbit: &Orbit<C>,
    parts: &[Vec<C>],
) -> Result<Option<Vec<PlacedOrbit<C>>>, Stop> {
    let is_still = |orbit: &Orbit<C>| orbit.period() == 1 && orbit.shift == Cell::ZERO;
    if !is_still(orbit) {
        return Ok(None);
    }
    let limits = SearchLimits {
        max_period: 1,
        ..SearchLimits::UNLIMITED
    };
    let find_still_life = |part: &Vec<C>| {
        let placed = cache.try_find_orbit(part, false, limits)?;
        Ok(placed.filter(|placed| is_still(&placed.orbit)))
    };
    parts.iter().map(find_still_life).collect()
}

struct SplitSearch<'a, C> {
    cache: &'a mut OrbitCache<C>,
    orbit: &'a Orbit<C>,
    /// The phase that is partitioned, and its parity.
    start: usize,
    is_odd: bool,
    remaining_nodes: usize,
    best: Split,
}

impl<C: ListCell> SplitSearch<'_, C> {
    /// Searches the ways of merging `parts`. Earlier branches covered every split in which a pair of
    /// cells in `excluded` shares a part.
    fn visit(
        &mut self,
        mut parts: Vec<Vec<C>>,
        mut excluded: Vec<(C, C)>,
        depth: u64,
    ) -> Result<(), Stop> {
        let population = self.orbit.phases[self.start].shape.len() as u64;
        (self.cache).check_memory(depth * population * BYTES_PER_CELL)?;
        while parts.len() >= self.best.objects.len() {
            if self.remaining_nodes == 0 && !self.best.objects.is_empty() {
                self.best.is_finest = false;
                break;
            }
            self.remaining_nodes = self.remaining_nodes.saturating_sub(1);
            let mut conflicts = self.find_conflicts(&parts)?;
            if conflicts.is_empty() {
                return self.record_split(&parts);
            }
            if !remove_excluded(&mut conflicts, &parts, &excluded)
                || parts.len() - count_disjoint(&conflicts, parts.len()) < self.best.objects.len()
            {
                break;
            }
            let mut merges: Vec<_> = (conflicts.iter().filter(|conflict| conflict.len() == 1))
                .map(|conflict| conflict[0])
                .collect();
            if merges.is_empty() && self.remaining_nodes == 0 {
                self.best.is_finest = false;
                merges.extend(conflicts.iter().map(|conflict| conflict[0]));
            }
            if merges.is_empty() {
                let choices = conflicts.into_iter().min_by_key(Vec::len);
                for (a, b) in choices.unwrap_or_default() {
                    let merged = merge_parts(parts.clone(), &[(a, b)]);
                    self.visit(merged, excluded.clone(), depth + 1)?;
                    excluded.push((parts[a][0], parts[b][0]));
                }
                break;
            }
            parts = merge_parts(parts, &merges);
        }
        Ok(())
    }

    fn record_split(&mut self, parts: &[Vec<C>]) -> Result<(), Stop> {
        let mut objects = Vec::with_capacity(parts.len());
        for part in parts {
            let placed = self.cache.find_known_orbit(part, self.is_odd)?;
            objects.push(self.cache.build_apgcode(&placed.orbit)?);
        }
        objects.sort_unstable();
        if objects.len() > self.best.objects.len() || objects < self.best.objects {
            self.best.objects = objects;
        }
        Ok(())
    }

    /// The conflicts at the first generation at which `initial`, stepped apart, deviate from the orbit.
    fn find_conflicts(&mut self, initial: &[Vec<C>]) -> Result<Vec<Conflict>, Stop> {
        let orbit = self.orbit;
        let mut parts = initial.to_vec();
        let mut before = label_cells(&parts);
        for time in self.start..self.start + orbit.phases.len() {
            let is_odd = self.cache.is_odd_at(orbit.is_odd, time as i64);
            for part in &mut parts {
                *part = self.cache.step(part, is_odd)?;
            }
            let expected: Vec<_> = orbit.cells_at(time + 1).collect();
            let after = label_cells(&parts);
            let conflicts = compare_step(self.cache.adjacency(), &before, &after, &expected);
            if !conflicts.is_empty() {
                return Ok(conflicts);
            }
            before = after;
        }

        // After one period each part must equal an initial part, though not necessarily its own.
        let labels = label_cells(initial);
        let initial_index = |cell: C| get_label(&labels, cell - orbit.shift);
        let has_recurred = |part: &Vec<C>| {
            let cells = part.iter().map(|&cell| cell - orbit.shift);
            (part.first()).is_some_and(|&it| cells.eq(initial[initial_index(it)].iter().copied()))
        };
        if parts.iter().all(has_recurred) {
            return Ok(Vec::new());
        }
        let pairs = before.iter().map(|it| (it.1, initial_index(it.0)));
        Ok(pairs.filter(|(a, b)| a != b).map(|it| vec![it]).collect())
    }
}

/// Removes the choices that would join a pair in `excluded`. Returns whether a solution can remain.
fn remove_excluded<C: ListCell>(
    conflicts: &mut [Conflict],
    parts: &[Vec<C>],
    excluded: &[(C, C)],
) -> bool {
    if excluded.is_empty() {
        return true;
    }
    let labels = label_cells(parts);
    let pairs: Vec<_> = (excluded.iter())
        .map(|&(a, b)| (get_label(&labels, a), get_label(&labels, b)))
        .collect();
    for conflict in conflicts.iter_mut() {
        conflict.retain(|&(a, b)| !pairs.contains(&(a, b)) && !pairs.contains(&(b, a)));
    }
    pairs.iter().all(|(a, b)| a != b) && !conflicts.iter().any(Vec::is_empty)
}

/// The size of a set of `conflicts` with no part in common: a lower bound on the merges required.
fn count_disjoint(conflicts: &[Conflict], part_count: usize) -> usize {
    let mut is_used = vec![false; part_count];
    let mut count = 0;
    for conflict in conflicts {
        let indices = conflict.iter().flat_map(|&(a, b)| [a, b]);
        if !indices.clone().any(|index| is_used[index]) {
            indices.for_each(|index| is_used[index] = true);
            count += 1;
        }
    }
    count
}

/// Each cell with the index of its part, sorted.
fn label_cells<C: ListCell>(parts: &[Vec<C>]) -> Vec<(C, usize)> {
    let mut cells = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        cells.extend(part.iter().map(|&cell| (cell, index)));
    }
    cells.sort_unstable();
    cells
}

/// The part index of `cell`, which must be in `labels`.
fn get_label<C: ListCell>(labels: &[(C, usize)], cell: C) -> usize {
    labels[labels.partition_point(|entry| entry.0 < cell)].1
}

/// The conflicts in a step from `before`, which is correct, to `after`, which should be `expected`.
fn compare_step<C: ListCell>(
    adjacency: Adjacency,
    before: &[(C, usize)],
    after: &[(C, usize)],
    expected: &[C],
) -> Vec<Conflict> {
    let find_adjacent_parts = |cell: C, cells: &[(C, usize)]| {
        let position = cell.position();
        let mut parts: Vec<_> = position
            .iter_neighbours(adjacency.radius(), cells, |entry| entry.0.position())
            .filter(|entry| adjacency.contains(entry.0.position() - position))
            .map(|entry| entry.1)
            .collect();
        parts.sort_unstable();
        parts.dedup();
        parts
    };
    let mut conflicts = Vec::new();
    for &(cell, part) in after {
        if expected.binary_search(&cell).is_err() {
            let others = find_adjacent_parts(cell, before).into_iter();
            let others = others.filter(|&other| other != part);
            conflicts.push(others.map(|other| (part, other)).collect());
        }
    }
    for &cell in expected {
        if after.binary_search_by_key(&cell, |entry| entry.0).is_err() {
            let parts = find_adjacent_parts(cell, before);
            let pairs = (parts.iter().enumerate())
                .flat_map(|(index, &b)| parts[..index].iter().map(move |&a| (a, b)));
            conflicts.push(pairs.collect());
        }
    }
    if conflicts.is_empty() {
        for &(cell, part) in after {
            let others = find_adjacent_parts(cell, after).into_iter();
            conflicts.extend(others.filter(|&it| it > part).map(|it| vec![(part, it)]));
        }
    }
    conflicts
}

fn merge_parts<C: ListCell>(parts: Vec<Vec<C>>, pairs: &[(usize, usize)]) -> Vec<Vec<C>> {
    let mut sets = UnionFind::new(parts.len());
    pairs.iter().for_each(|&(a, b)| sets.union(a, b));
    let groups = sets.into_groups(parts);
    let mut parts: Vec<_> = groups.iter().map(|group| group.concat()).collect();
    parts.iter_mut().for_each(|part| part.sort_unstable());
    parts
}
