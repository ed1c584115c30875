//! An orbit with a position and a phase.

use super::orbit::{Orbit, Phase, Velocity};
use super::{BoundingBox, Cell, ListCell};
use std::rc::Rc;

/// A periodic shape as it evolves in isolation. Time 0 is the generation at which it was found.
#[derive(Clone, Debug)]
pub(crate) struct PlacedOrbit<C = Cell> {
    pub(crate) orbit: Rc<Orbit<C>>,
    /// The phase index at time 0.
    phase: i64,
    /// The translation from the orbit's coordinates to the pattern's.
    origin: Cell,
    /// A box that contains the cells at all times when it moves at their velocity.
    pub(super) envelope: BoundingBox,
}

impl<C: ListCell> PlacedOrbit<C> {
    /// Places `orbit` so that at time 0 it is in `phase`, with its top left at `corner`.
    pub(super) fn new(orbit: Rc<Orbit<C>>, phase: usize, corner: Cell) -> Self {
        let origin = corner - orbit.phases[phase].bounds.min;
        let phase = phase as i64;
        let envelope = orbit.velocity.move_box(orbit.envelope, phase);
        Self {
            envelope: envelope.translated(origin),
            orbit,
            phase,
            origin,
        }
    }

    pub(crate) fn translated(&self, shift: Cell) -> Self {
        Self {
            origin: self.origin + shift,
            envelope: self.envelope.translated(shift),
            ..self.clone()
        }
    }

    /// The same cells, with `time` as time 0.
    pub(crate) fn advanced(&self, time: i64) -> Self {
        let (phase, shift) = self.phase_at(time);
        let index = (self.phase + time).rem_euclid(self.orbit.period()) as usize;
        Self::new(Rc::clone(&self.orbit), index, phase.bounds.min + shift)
    }

    pub(crate) fn velocity(&self) -> Velocity {
        self.orbit.velocity
    }

    pub(crate) fn has_same_y_velocity(&self, other: &Self) -> bool {
        let (own, other) = (self.velocity(), other.velocity());
        own.shift.y * other.time == other.shift.y * own.time
    }

    pub(crate) fn envelope_at(&self, time: i64) -> BoundingBox {
        self.velocity().move_box(self.envelope, time)
    }

    /// The phase at `time`, and its translation.
    fn phase_at(&self, time: i64) -> (&Phase<C>, Cell) {
        let (time, period) = (self.phase + time, self.orbit.period());
        let phase = &self.orbit.phases[time.rem_euclid(period) as usize];
        let shift = self.origin + self.orbit.shift * time.div_euclid(period);
        (phase, shift)
    }

    pub(crate) fn population(&self, time: i64) -> usize {
        self.phase_at(time).0.shape.len()
    }

    /// The cells at `time`, sorted.
    pub(crate) fn cells(&self, time: i64) -> impl Iterator<Item = C> {
        let (phase, shift) = self.phase_at(time);
        phase.cells(shift)
    }

    /// Whether at `time` some cell is within Chebyshev distance `radius` of a cell of `other`.
    pub(super) fn is_within(&self, radius: i64, other: &Self, time: i64) -> bool {
        let (own, own_shift) = self.phase_at(time);
        let (other, other_shift) = other.phase_at(time);
        let other_bounds = other.bounds.translated(other_shift);
        // A linear scan of a small shape is faster than a binary search for each row.
        let has_neighbour = |cell: Cell| match other.shape.len() {
            ..=16 => (other.shape.iter()).any(|other| cell.distance(other.position()) <= radius),
            _ => (cell.iter_neighbours(radius, &other.shape, |other| other.position()))
                .next()
                .is_some(),
        };
        (own.bounds.translated(own_shift)).is_within(radius, other_bounds)
            && (own.cells(own_shift - other_bounds.min)).any(|cell| has_neighbour(cell.position()))
    }

    /// The cells of all `orbits` at `time`, sorted.
    pub(crate) fn union<'a>(orbits: impl IntoIterator<Item = &'a Self>, time: i64) -> Vec<C>
    where
        C: 'a,
    {
        let mut cells = Vec::new();
        for orbit in orbits {
            cells.extend(orbit.cells(time));
        }
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}
