//! Memoises orbits by shape, and holds the rule and the limits for work on cell lists.

use super::clusters::Adjacency;
use super::engine_stepper::EngineStepper;
use super::orbit::{Orbit, Phase};
use super::stepper::CellListStepper;
use super::trace::{TraceFailure, trace_orbit};
use super::{BoundingBox, Cell, ListCell, PlacedOrbit, SearchLimits};
use crate::Apgcode;
use crate::apgcode::Canonicalizer;
use crate::context::to_stop;
use kvant_core::hash::HashMap;
use kvant_core::rule::{Family, Neighbourhood};
use kvant_core::{Budget, MemoryCap, Rule, Stop};
use kvant_kernel::Options;
use std::rc::Rc;

/// The default and maximum size of the cached orbits, in bytes.
const MAX_CAPACITY: u64 = 64 << 20;

/// Failures are cached for shapes up to this population, and under this many different limits.
const MAX_FAILED_POPULATION: usize = 1 << 10;
const MAX_FAILURES_PER_SHAPE: usize = 8;

/// A trace that found no orbit.
#[derive(Debug)]
struct FailedTrace {
    is_odd: bool,
    limits: SearchLimits,
    failure: TraceFailure,
}

/// Maps a shape to its orbit and phase index.
type ShapeTable<C> = HashMap<Rc<[C]>, (Rc<Orbit<C>>, usize)>;

#[derive(Debug)]
enum AnyStepper {
    Kernel(CellListStepper),
    Engine(Box<EngineStepper>),
}

/// The orbits that have been traced under one rule.
#[derive(Debug)]
pub(crate) struct OrbitCache<C = Cell> {
    rule: Rule,
    is_strobing: bool,
    adjacency: Adjacency,
    stepper: AnyStepper,
    canonicalizer: Canonicalizer,
    /// The shapes at even and at odd generations. Only a strobing rule uses the second table.
    tables: [ShapeTable<C>; 2],
    failures: HashMap<Box<[C]>, Vec<FailedTrace>>,
    key: Vec<C>,
    /// The tables are cleared when `cached_bytes` would exceed `capacity`.
    cached_bytes: u64,
    capacity: u64,
    budget: Budget,
    /// The limit on `traced_bytes` plus any temporary allocation.
    workspace: MemoryCap,
    /// The size of the orbits traced since the last call of `reset_workspace`.
    traced_bytes: u64,
}

impl<C: ListCell> OrbitCache<C> {
    /// A cache with no budget and an unlimited workspace.
    pub(crate) fn new(rule: &Rule, options: Options) -> Self {
        Self {
            rule: rule.clone(),
            is_strobing: rule.is_strobing(),
            adjacency: match rule.neighbourhood() {
                Neighbourhood::Hexagonal if !matches!(rule.family(), Family::Range(_)) => {
                    Adjacency::Hexagonal
                }
                _ => Adjacency::Square(rule.radius().into()),
            },
            stepper: match rule.is_life_like() {
                true => AnyStepper::Kernel(CellListStepper::new(rule, options)),
                false => AnyStepper::Engine(EngineStepper::new(rule, options).into()),
            },
            canonicalizer: Canonicalizer::new(rule),
            tables: Default::default(),
            failures: HashMap::default(),
            key: Vec::new(),
            cached_bytes: 0,
            capacity: MAX_CAPACITY,
            budget: Budget::new(),
            workspace: MemoryCap::UNLIMITED,
            traced_bytes: 0,
        }
    }

    /// Makes all later work poll `budget`.
    pub(crate) fn set_budget(&mut self, budget: Budget) {
        self.budget = budget;
    }

    /// Limits the orbits that stay cached to `bytes`.
    pub(crate) fn set_capacity(&mut self, bytes: u64) {
        self.capacity = bytes.min(MAX_CAPACITY);
    }

    /// Limits the orbits traced from now on, together with temporary buffers, to `workspace`.
    pub(crate) fn reset_workspace(&mut self, workspace: MemoryCap) {
        (self.workspace, self.traced_bytes) = (workspace, 0);
    }

    pub(crate) fn check_budget(&self) -> Result<(), Stop> {
        self.budget.check()
    }

    /// Fails unless a temporary allocation of `bytes` fits in the workspace.
    pub(super) fn check_memory(&self, bytes: u64) -> Result<(), Stop> {
        match self.traced_bytes.saturating_add(bytes) <= self.workspace.bytes() {
            true => Ok(()),
            false => Err(Stop::Memory(self.workspace)),
        }
    }

    pub(super) fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The offsets at which two cells always belong to the same object.
    pub(super) fn adjacency(&self) -> Adjacency {
        self.adjacency
    }

    /// The maximum Chebyshev distance at which two cells have a common neighbour.
    pub(crate) fn interaction_radius(&self) -> i64 {
        2 * self.adjacency().radius()
    }

    /// Whether the rule is strobing and the generation `time` after one of parity `is_odd` is odd.
    pub(super) fn is_odd_at(&self, is_odd: bool, time: i64) -> bool {
        self.is_strobing && is_odd != (time % 2 != 0)
    }

    /// The next generation of the sorted list `cells`.
    pub(crate) fn step(&mut self, cells: &[C], is_odd: bool) -> Result<Vec<C>, Stop> {
        self.check_budget()?;
        match &mut self.stepper {
            AnyStepper::Kernel(stepper) => Ok(stepper.step(cells, is_odd)),
            AnyStepper::Engine(stepper) => {
                stepper.step(cells, is_odd, &self.budget).map_err(to_stop)
            }
        }
    }

    /// The orbit of the sorted, non-empty list `cells` in isolation.
    pub(crate) fn find_orbit(
        &mut self,
        cells: &[C],
        is_odd: bool,
        limits: SearchLimits,
    ) -> Result<PlacedOrbit<C>, TraceFailure> {
        let (bounds, is_odd) = (BoundingBox::of(cells), self.is_odd_at(is_odd, 0));
        self.key.clear();
        self.key.extend(cells.iter().map(|&cell| cell - bounds.min));
        if let Some((orbit, phase)) = self.tables[usize::from(is_odd)].get(&self.key[..])
            && orbit.phases.len() <= limits.max_period
            && orbit.cell_count <= limits.max_cell_count
            && orbit.max_side <= bounds.side() + limits.max_growth
        {
            return Ok(PlacedOrbit::new(Rc::clone(orbit), *phase, bounds.min));
        }
        let mut failures = self.failures.get(&self.key[..]).into_iter().flatten();
        if let Some(failed) = failures.find(|it| (it.is_odd, it.limits) == (is_odd, limits)) {
            return Err(failed.failure);
        }
        let orbit =
            trace_orbit(self, self.key.clone(), is_odd, limits).inspect_err(|&failure| {
                self.insert_failure(FailedTrace {
                    is_odd,
                    limits,
                    failure,
                })
            })?;
        let orbit = Rc::new(orbit);
        self.insert_orbit(&orbit);
        Ok(PlacedOrbit::new(orbit, 0, bounds.min))
    }

    /// Like [`find_orbit`](Self::find_orbit), for callers that do not need the kind of failure.
    pub(crate) fn try_find_orbit(
        &mut self,
        cells: &[C],
        is_odd: bool,
        limits: SearchLimits,
    ) -> Result<Option<PlacedOrbit<C>>, Stop> {
        match self.find_orbit(cells, is_odd, limits) {
            Err(TraceFailure::Stopped(stop)) => Err(stop),
            result => Ok(result.ok()),
        }
    }

    /// Counts `bytes` more as cached, after clearing the tables if necessary. Returns whether they fit.
    fn reserve_bytes(&mut self, bytes: u64) -> bool {
        if bytes > self.capacity {
            return false;
        }
        self.cached_bytes += bytes;
        if self.cached_bytes > self.capacity {
            (self.tables, self.failures) = Default::default();
            self.cached_bytes = bytes;
        }
        true
    }

    /// Caches a failure for the shape in `key`. The pieces of a large oscillator fail in many soups.
    fn insert_failure(&mut self, failed: FailedTrace) {
        if !matches!(failed.failure, TraceFailure::Stopped(_))
            && self.key.len() <= MAX_FAILED_POPULATION
            && self.reserve_bytes(Phase::<C>::estimate_bytes(self.key.len()))
        {
            let failures = self.failures.entry(self.key[..].into());
            let failures = failures.or_insert_with(|| Vec::with_capacity(1));
            failures.truncate(MAX_FAILURES_PER_SHAPE - 1);
            failures.insert(0, failed);
        }
    }

    fn insert_orbit(&mut self, orbit: &Rc<Orbit<C>>) {
        let bytes = orbit.estimate_bytes();
        self.traced_bytes += bytes;
        if !self.reserve_bytes(bytes) {
            return;
        }
        for (index, phase) in orbit.phases.iter().enumerate() {
            self.tables[usize::from(self.is_odd_at(orbit.is_odd, index as i64))]
                .insert(Rc::clone(&phase.shape), (Rc::clone(orbit), index));
        }
    }

    /// The apgcode of `orbit` as one object, which is an `ov_` code if the object is too large.
    pub(crate) fn build_apgcode(&mut self, orbit: &Orbit<C>) -> Result<Apgcode, Stop> {
        self.canonicalizer.clear();
        for (phase, time) in orbit.phases.iter().zip(0..) {
            if !self.is_odd_at(orbit.is_odd, time) {
                self.check_budget()?;
                self.canonicalizer.add_phase(&phase.shape);
            }
        }
        Ok((self.canonicalizer).build_apgcode(orbit.period() as u64, orbit.shift))
    }
}
