//! Tests whether orbits with different velocities interact at any time.
//!
//! Two envelopes that move at different velocities are within the interaction radius during one
//! interval of time, which is computed by division however distant it is. Only the generations in
//! that interval are examined cell by cell.

use super::bvh::Bvh;
use super::orbit::Velocity;
use super::{BoundingBox, Cell, ListCell, OrbitCache, PlacedOrbit};
use kvant_core::Stop;
use num_integer::Integer;
use std::cmp::Reverse;
use std::ops::Range;

/// The bound on times and coordinates, which keeps sums of a few from overflowing.
pub(crate) const MAX_TIME: i64 = 1 << 60;

/// An upper bound on the memory for one entry of `find_contacts` and its part of an [`Encounter`].
const BYTES_PER_CONTACT: u64 = 80;

/// A generation at which orbits with different velocities are within the interaction radius.
#[derive(Debug)]
pub(crate) struct Encounter {
    pub(crate) time: i64,
    /// The sorted indices of all the orbits that are then within that radius of another.
    pub(super) indices: Vec<usize>,
}

impl Encounter {
    /// Whether stepping the orbits together differs from stepping each in isolation. All are stepped
    /// at once, since a cell can neighbour three. An encounter at [`MAX_TIME`] counts as interacting.
    pub(crate) fn interacts<C: ListCell>(
        &self,
        cache: &mut OrbitCache<C>,
        orbits: &[PlacedOrbit<C>],
        is_odd: bool,
    ) -> Result<bool, Stop> {
        let union = |time| PlacedOrbit::union(self.indices.iter().map(|&i| &orbits[i]), time);
        let (time, is_odd) = (self.time, cache.is_odd_at(is_odd, self.time));
        Ok(time == MAX_TIME || cache.step(&union(time), is_odd)? != union(time + 1))
    }
}

/// The encounters during `times`, in order. Pairs with equal velocity are ignored.
pub(crate) fn find_encounters<C: ListCell>(
    cache: &OrbitCache<C>,
    orbits: &[PlacedOrbit<C>],
    times: Range<i64>,
) -> Result<Vec<Encounter>, Stop> {
    let mut contacts = find_contacts(cache, orbits, times)?;
    contacts.sort_unstable();
    contacts.dedup();
    let build_encounter = |contacts: &[(i64, usize)]| Encounter {
        time: contacts[0].0,
        indices: contacts.iter().map(|contact| contact.1).collect(),
    };
    let groups = contacts.chunk_by(|a, b| a.0 == b.0);
    Ok(groups.map(build_encounter).collect())
}

/// The first encounter from time 0 on at which `orbits` interact.
pub(crate) fn find_first_interaction<C: ListCell>(
    cache: &mut OrbitCache<C>,
    orbits: &[PlacedOrbit<C>],
    is_odd: bool,
) -> Result<Option<Encounter>, Stop> {
    for encounter in find_encounters(cache, orbits, 0..i64::MAX)? {
        if encounter.interacts(cache, orbits, is_odd)? {
            return Ok(Some(encounter));
        }
    }
    Ok(None)
}

/// Each time at which an orbit is within the interaction radius of one with another velocity, paired
/// with the orbit's index.
fn find_contacts<C: ListCell>(
    cache: &OrbitCache<C>,
    orbits: &[PlacedOrbit<C>],
    times: Range<i64>,
) -> Result<Vec<(i64, usize)>, Stop> {
    let radius = cache.interaction_radius();
    let mut indices: Vec<usize> = (0..orbits.len()).collect();
    indices.sort_unstable_by_key(|&index| orbits[index].velocity());
    let mut velocity_groups: Vec<&[usize]> = indices
        .chunk_by(|&a, &b| orbits[a].velocity() == orbits[b].velocity())
        .collect();
    velocity_groups.sort_unstable_by_key(|group| Reverse(group.len()));

    let (mut contacts, mut candidates) = (Vec::new(), Vec::new());
    for (rank, &group) in velocity_groups.iter().enumerate() {
        let first = &orbits[group[0]];
        let envelopes = group.iter().map(|&index| (orbits[index].envelope, index));
        let group_envelope =
            (envelopes.clone()).fold(first.envelope, |union, entry| union.union(entry.0));
        let mut bvh = None;
        for &a in velocity_groups[rank + 1..].iter().copied().flatten() {
            let overlap = |envelope| {
                let moving = (orbits[a].envelope, orbits[a].velocity());
                find_overlap_times(moving, (envelope, first.velocity()), radius, &times)
            };
            if overlap(group_envelope).is_empty() {
                continue;
            }
            cache.check_budget()?;
            let bvh = bvh.get_or_insert_with(|| Bvh::new(envelopes.clone()));
            bvh.search(&|envelope| !overlap(envelope).is_empty(), &mut |index| {
                candidates.push(index)
            });
            for b in candidates.drain(..) {
                for time in overlap(orbits[b].envelope) {
                    cache.check_budget()?;
                    if time == MAX_TIME || orbits[a].is_within(radius, &orbits[b], time) {
                        cache.check_memory(contacts.len() as u64 * BYTES_PER_CONTACT)?;
                        contacts.extend([(time, a), (time, b)]);
                    }
                }
            }
        }
    }
    Ok(contacts)
}

/// The part of `times` in which two boxes with different velocities are within `radius`.
/// Times after [`MAX_TIME`] are clamped to it.
fn find_overlap_times(
    (a, a_velocity): (BoundingBox, Velocity),
    (b, b_velocity): (BoundingBox, Velocity),
    radius: i64,
    times: &Range<i64>,
) -> Range<i64> {
    // `a` moves by `gain` relative to `b` in `interval` generations.
    let gain = a_velocity.shift * b_velocity.time - b_velocity.shift * a_velocity.time;
    let interval = i128::from(a_velocity.time * b_velocity.time);
    let margin = Cell::new(radius, radius);
    let (min, max) = (b.min - a.max - margin, b.max - a.min + margin);

    let (mut first, mut last) = (i128::from(times.start), i128::MAX);
    if times.end <= MAX_TIME {
        last = i128::from(times.end) - 1;
    }
    for (gain, min, max) in [(gain.x, min.x, max.x), (gain.y, min.y, max.y)] {
        let (min, max) = if gain < 0 { (-max, -min) } else { (min, max) };
        let gain = i128::from(gain.abs());
        // Most spaceships have already passed, and this test needs no division.
        if gain != 0 && i128::from(max) * interval < i128::from(times.start) * gain {
            return 0..0;
        }
        if gain != 0 {
            first = first.max(Integer::div_ceil(&(i128::from(min) * interval), &gain));
            last = last.min(Integer::div_floor(&(i128::from(max) * interval), &gain));
        }
        if first > last || gain == 0 && (min > 0 || max < 0) {
            return 0..0;
        }
    }
    let clamp = |time: i128| time.min(MAX_TIME.into()) as i64;
    clamp(first)..clamp(last) + 1
}
