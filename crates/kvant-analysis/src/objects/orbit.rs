//! The phases of a periodic shape.

use super::split::Split;
use super::{BoundingBox, Cell, ListCell};
use num_integer::Integer;
use std::cell::OnceCell;
use std::rc::Rc;

/// One generation of an orbit.
#[derive(Debug)]
pub(crate) struct Phase<C> {
    /// The sorted cells, relative to `bounds.min`.
    pub(crate) shape: Rc<[C]>,
    pub(crate) bounds: BoundingBox,
}

impl<C: ListCell> Phase<C> {
    /// `cells` must be sorted and non-empty.
    pub(super) fn new(cells: &[C]) -> Self {
        let bounds = BoundingBox::of(cells);
        let shape = cells.iter().map(|&cell| cell - bounds.min).collect();
        Self { shape, bounds }
    }

    pub(super) fn cells(&self, shift: Cell) -> impl Iterator<Item = C> {
        let corner = self.bounds.min + shift;
        self.shape.iter().map(move |&cell| cell + corner)
    }

    /// An upper bound on the memory of a cached phase with `cell_count` cells.
    pub(super) fn estimate_bytes(cell_count: usize) -> u64 {
        // The constant covers the slot in a growing `Vec`, the `Rc` header and the hash table entry.
        (cell_count * size_of::<C>() + 256) as u64
    }
}

/// A displacement of `shift` in `time` generations, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Velocity {
    pub(super) shift: Cell,
    pub(super) time: i64,
}

/// Cells that, in isolation, recur translated by `shift`. They may be several objects.
#[derive(Debug)]
pub(crate) struct Orbit<C> {
    pub(crate) phases: Vec<Phase<C>>,
    pub(crate) shift: Cell,
    /// Whether the rule is strobing and phase 0 is at an odd generation.
    pub(super) is_odd: bool,
    pub(super) velocity: Velocity,
    /// A box that contains every phase when it moves at `velocity` from the time of phase 0.
    pub(super) envelope: BoundingBox,
    /// The sum of the populations of all phases.
    pub(super) cell_count: usize,
    /// The maximum width or height of any phase.
    pub(super) max_side: i64,
    pub(super) split: OnceCell<Split>,
}

impl<C: ListCell> Orbit<C> {
    pub(super) fn new(phases: Vec<Phase<C>>, shift: Cell, is_odd: bool) -> Self {
        let velocity = Velocity::new(shift, phases.len() as i64);
        let boxes = phases.iter().map(|phase| phase.bounds);
        let max_side = boxes.clone().map(BoundingBox::side).fold(0, i64::max);
        let envelope = (boxes.zip(0i64..))
            .map(|(bounds, time)| velocity.move_box(bounds, -time))
            .fold(phases[0].bounds, BoundingBox::union);
        Self {
            envelope,
            max_side,
            cell_count: phases.iter().map(|phase| phase.shape.len()).sum(),
            split: OnceCell::new(),
            phases,
            shift,
            is_odd,
            velocity,
        }
    }

    pub(crate) fn period(&self) -> i64 {
        self.phases.len() as i64
    }

    /// The cells `time` generations after phase 0, sorted.
    pub(super) fn cells_at(&self, time: usize) -> impl Iterator<Item = C> {
        let period = self.phases.len();
        self.phases[time % period].cells(self.shift * (time / period) as i64)
    }

    pub(super) fn estimate_bytes(&self) -> u64 {
        let phase_bytes = |phase: &Phase<C>| Phase::<C>::estimate_bytes(phase.shape.len());
        size_of::<Self>() as u64 + self.phases.iter().map(phase_bytes).sum::<u64>()
    }
}

impl Velocity {
    pub(crate) fn new(shift: Cell, time: i64) -> Self {
        let divisor = time.gcd(&shift.x).gcd(&shift.y);
        Self {
            shift: Cell::new(shift.x / divisor, shift.y / divisor),
            time: time / divisor,
        }
    }

    /// The displacement in `time` generations, which must be a multiple of the denominator.
    pub(crate) fn shift_after(self, time: i64) -> Cell {
        self.shift * (time / self.time)
    }

    /// The smallest box of whole cells that contains `bounds` after it has moved for `time`.
    pub(super) fn move_box(self, bounds: BoundingBox, time: i64) -> BoundingBox {
        if self.shift == Cell::ZERO {
            return bounds;
        }
        let Cell { x, y } = self.shift * time;
        let floor = |distance: i64| distance.div_euclid(self.time);
        BoundingBox {
            min: bounds.min + Cell::new(floor(x), floor(y)),
            max: bounds.max - Cell::new(floor(-x), floor(-y)),
        }
    }
}
