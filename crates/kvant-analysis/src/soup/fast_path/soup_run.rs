//! The state of one soup on the fast path, and when to try to prove it stable.

use super::Caches;
use super::component::ComponentBitmap;
use super::escaped_ships::{Edge, EscapedShips};
use super::soup_grid::{CENTER, PASS, SoupGrid};
use crate::Apgcode;
use crate::objects::{
    Cell, INTERACTION_RADIUS, OrbitCache, PlacedOrbit, ProofFailure, SearchLimits,
    find_clusters_within, merge_interacting,
};
use crate::soup::generator::SoupGenerator;
use crate::soup::report::Settings;
use kvant_core::Stop;
use kvant_kernel::SimdLevel;
use std::ops::ControlFlow::{self, Break, Continue};

/// The number of generations after which a soup is left to `lifespan`.
const MAX_GENERATION: u64 = 1 << 15;

/// The number of generations between samples of the population. `lifespan` tests the population limit
/// only at multiples of it.
const SAMPLE_INTERVAL: i64 = crate::lifespan::SAMPLE_INTERVAL as i64;

/// The longest period of the population that is detected, in samples.
const MAX_SAMPLE_PERIOD: usize = 64;

/// No proof is attempted with more active groups than this.
const MAX_ACTIVE_GROUP_COUNT: u32 = 256;

/// The limits of a proof for a soup whose population is periodic.
const LONG_PERIOD_LIMITS: SearchLimits = SearchLimits {
    max_period: 256,
    max_cell_count: 1 << 14,
    max_growth: 32,
    merges_shuttles: true,
};

/// The least generation limit at which `lifespan` too searches as far as [`LONG_PERIOD_LIMITS`].
const MIN_LIMIT_FOR_LONG_PERIODS: u64 = 1 << 17;

/// A soup that was proved stable.
pub(in crate::soup) struct Ash {
    /// An upper bound on its lifespan.
    pub(in crate::soup) max_lifespan: u64,
    pub(in crate::soup) objects: Vec<Apgcode>,
    /// As [`Census::is_finest`](crate::Census::is_finest).
    pub(in crate::soup) is_finest: bool,
}

impl Ash {
    fn new(
        max_lifespan: u64,
        orbits: &[PlacedOrbit],
        cache: &mut OrbitCache,
    ) -> Result<Self, Stop> {
        let (mut objects, mut is_finest) = (Vec::with_capacity(orbits.len() + 4), true);
        for orbit in orbits {
            let split = cache.split_objects(orbit)?;
            objects.extend_from_slice(&split.objects);
            is_finest &= split.is_finest;
        }
        Ok(Self {
            max_lifespan,
            objects,
            is_finest,
        })
    }
}

pub(super) struct SoupRun {
    number: u64,
    generation: i64,
    grid: SoupGrid,
    escaped_ships: [EscapedShips; 2],
    /// The population at each multiple of [`SAMPLE_INTERVAL`].
    populations: Vec<u64>,
    /// After a failed proof, the first generation at which to try again.
    next_proof_generation: i64,
    components: Vec<(Cell, ComponentBitmap)>,
}

impl AsMut<SoupGrid> for SoupRun {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut SoupGrid {
        &mut self.grid
    }
}

impl SoupRun {
    pub(super) fn new(level: SimdLevel, batch_index: usize) -> Self {
        Self {
            number: 0,
            generation: 0,
            grid: SoupGrid::new(level, batch_index),
            escaped_ships: [Edge::Top, Edge::Bottom].map(EscapedShips::new),
            populations: Vec::new(),
            next_proof_generation: 0,
            components: Vec::new(),
        }
    }

    pub(super) fn number(&self) -> u64 {
        self.number
    }

    pub(super) fn start(&mut self, generator: &SoupGenerator, number: u64) {
        self.grid.clear();
        self.escaped_ships.iter_mut().for_each(EscapedShips::clear);
        self.populations.clear();
        (self.number, self.generation, self.next_proof_generation) = (number, 0, 0);
        let size = generator.dimensions();
        let corner = CENTER - Cell::new(size.x / 2, size.y / 2);
        generator.generate(number, |start, word| self.grid.toggle(corner + start, word));
    }

    /// Ends the run, without ash if it reached a limit, or else counts a pass that the caller must step.
    #[inline]
    pub(super) fn prepare_pass(
        &mut self,
        settings: &Settings,
        caches: &mut Caches,
    ) -> ControlFlow<Option<Ash>> {
        for ships in &mut self.escaped_ships {
            if ships
                .restore_threatened(&mut self.grid, self.generation)
                .is_none()
            {
                return Break(None);
            }
        }
        if self.generation % SAMPLE_INTERVAL == 0 {
            self.sample_population(settings, caches)?;
        }
        let is_at_limit = (self.generation + PASS) as u64 > settings.limit.min(MAX_GENERATION);
        if self.grid.active_groups() == 0 || is_at_limit || !self.grid.is_within_bounds() {
            return Break(self.prove_stable(settings, caches, false).ok());
        }
        for ships in &mut self.escaped_ships {
            ships.remove_outgoing(&mut self.grid, &mut caches.orbits, self.generation);
        }
        if !self.grid.is_within_bounds() {
            return Break(None);
        }
        self.generation += PASS;
        Continue(())
    }

    /// Tests the population limit, and tries a proof if the population has become periodic. That finds
    /// the objects that keep a grid active: ships that move along a row, and periods other than 2 and 4.
    fn sample_population(
        &mut self,
        settings: &Settings,
        caches: &mut Caches,
    ) -> ControlFlow<Option<Ash>> {
        let escaped = self
            .escaped_ships
            .iter()
            .map(|ships| ships.count_cells(self.generation));
        let population = self.grid.count_cells() + escaped.sum::<u64>();
        if population > settings.population_limit {
            return Break(None);
        }
        self.populations.push(population);
        if self.generation >= self.next_proof_generation && self.is_population_periodic() {
            let has_long_periods = settings.limit >= MIN_LIMIT_FOR_LONG_PERIODS;
            let delay = match self.prove_stable(settings, caches, has_long_periods) {
                Ok(ash) => return Break(Some(ash)),
                Err(delay) => delay.min(MAX_GENERATION) as i64,
            };
            self.next_proof_generation = self.generation + delay.max(self.generation / 8);
        }
        Continue(())
    }

    /// Whether the last samples repeat earlier ones. A period of one sample needs two matches and any
    /// other three, which keeps false alarms rare.
    fn is_population_periodic(&self) -> bool {
        let samples = &self.populations;
        let matches = |period: usize| {
            let match_count = if period == 1 { 2 } else { 3 };
            let pairs = samples.iter().rev().zip(samples.iter().rev().skip(period));
            pairs
                .take(match_count)
                .take_while(|(later, earlier)| later == earlier)
                .count()
                == match_count
        };
        (1..samples.len().min(MAX_SAMPLE_PERIOD + 1)).any(matches)
    }

    /// Tries to prove the grid and the escaped ships stable together. On success the grid is empty.
    /// The error is a number of generations within which another attempt would fail too.
    fn prove_stable(
        &mut self,
        settings: &Settings,
        caches: &mut Caches,
        has_long_periods: bool,
    ) -> Result<Ash, u64> {
        if self.grid.count_active_groups() > MAX_ACTIVE_GROUP_COUNT {
            return Err(0);
        }
        self.components.clear();
        self.grid.take_components(&mut self.components);
        let mut orbits = Vec::with_capacity(self.components.len() + 8);
        let mut fragments = Vec::new();
        for &(corner, component) in &self.components {
            match caches
                .components
                .find_orbit(component, corner, &mut caches.orbits)
            {
                Some(orbit) => orbits.push(orbit),
                None => fragments.push(component.list_cells(corner)),
            }
        }
        // A window may have cut a large oscillator, and merging its pieces by distance can fail where
        // tracing whole clusters succeeds.
        if !fragments.is_empty() && self.grid.active_groups() != 0 {
            let mut cells = fragments.concat();
            cells.extend(orbits.iter().flat_map(|orbit| orbit.cells(0)));
            cells.sort_unstable();
            fragments = find_clusters_within(INTERACTION_RADIUS, &cells);
            orbits.clear();
        }
        orbits.extend(
            self.escaped_ships
                .iter()
                .flat_map(|ships| ships.orbits_at(self.generation)),
        );

        let limits = match has_long_periods {
            true => LONG_PERIOD_LIMITS,
            false => SearchLimits::quick(fragments.iter().map(Vec::len).sum::<usize>() as u64),
        };
        let delay = match merge_interacting(&mut caches.orbits, orbits, fragments, false, limits) {
            Ok(orbits) if count_max_cells(&orbits) <= settings.population_limit => {
                match Ash::new(self.generation as u64, &orbits, &mut caches.orbits) {
                    Ok(ash) => return Ok(ash),
                    Err(_) => 0,
                }
            }
            Err(ProofFailure::InteractionAt(generations)) => generations,
            _ => 0,
        };
        self.grid.restore_components(&self.components);
        Err(delay)
    }
}

/// An upper bound on the population of `orbits` at any generation.
fn count_max_cells(orbits: &[PlacedOrbit]) -> u64 {
    let count = |placed: &PlacedOrbit| {
        placed
            .orbit
            .phases
            .iter()
            .map(|phase| phase.shape.len())
            .max()
    };
    orbits.iter().filter_map(count).sum::<usize>() as u64
}
