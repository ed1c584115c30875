//! Compares a running engine with a stored pattern, without copying all its cells at once.

use crate::context::{MemoryShare, is_triangular, to_stop};
use crate::objects::Cell;
use crate::simulation::Simulation;
use kvant_core::topology::{Axis, Surface};
use kvant_core::{Bounds, Count, Engine, Pattern, Rect, Rule, Stop};

/// The amount of engine memory that is compared between two polls of the budget.
const BYTES_PER_BAND: u64 = 4 << 20;
const MAX_BAND_COUNT: u64 = 256;

/// A mismatch adds up to `NEW_WITNESS_COUNT` missing cells and as many extra cells as witnesses.
const NEW_WITNESS_COUNT: usize = 16;
const MAX_WITNESS_COUNT: usize = 1024;

/// Whether a translated copy of the pattern matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Translation {
    Forbidden,
    /// Along the axes on which the topology is translation invariant.
    Allowed,
}

/// What two matching states have in common and is cheap to read from an engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Fingerprint {
    population: Count,
    /// Moved to the origin if translation is allowed, and empty if that could wrap around a torus.
    bounds: Bounds,
}

pub(crate) struct Target {
    pattern: Pattern,
    translation: Translation,
    fingerprint: Fingerprint,
    /// Positions and states in `pattern` that revealed earlier mismatches, most recent first.
    witnesses: Vec<(Cell, u8)>,
}

impl Fingerprint {
    fn new(
        population: Count,
        bounds: Option<Bounds>,
        rule: &Rule,
        translation: Translation,
    ) -> Self {
        let bounds = bounds.unwrap_or_default();
        let bounds = match translation {
            Translation::Forbidden => bounds,
            _ if rule.topology().is_plane() => Bounds::new(0, 0, bounds.width, bounds.height),
            _ => Bounds::default(),
        };
        Self { population, bounds }
    }
}

impl Target {
    pub(crate) fn new(pattern: Pattern, translation: Translation) -> Self {
        Self {
            fingerprint: Fingerprint::new(
                pattern.population(),
                pattern.bounds(),
                pattern.rule(),
                translation,
            ),
            pattern,
            translation,
            witnesses: Vec::new(),
        }
    }

    pub(crate) fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    pub(super) fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
    }

    pub(super) fn take_fingerprint(&self, simulation: &Simulation) -> Fingerprint {
        Fingerprint::new(
            simulation.population(),
            simulation.bounds(),
            self.pattern.rule(),
            self.translation,
        )
    }

    /// The translation that takes the pattern to the cells of `simulation`, if there is a valid one.
    pub(crate) fn find_shift(&mut self, simulation: &Simulation) -> Result<Option<Cell>, Stop> {
        if self.translation == Translation::Forbidden
            && self.has_mismatched_witness(simulation, Cell::ZERO)
            || simulation.population() != self.fingerprint.population
        {
            return Ok(None);
        }
        let (Some(initial), Some(current)) = (self.pattern.bounds(), simulation.bounds()) else {
            return Ok(Some(Cell::ZERO));
        };
        let [initial, current] = [initial, current].map(|it| it.to_rect().map_err(to_stop));
        let (initial, current) = (initial?, current?);
        let shift = Cell::new(current.x - initial.x, current.y - initial.y);
        if (initial.width, initial.height) != (current.width, current.height)
            || !self.is_valid_shift(shift)
            || self.has_mismatched_witness(simulation, shift)
        {
            return Ok(None);
        }
        let size = (simulation.memory_bytes()).max(self.pattern.memory_bytes() as u64);
        // A band is held a few times over, so it takes a fraction of the share.
        let share = simulation.context.memory_cap(MemoryShare::Sample).bytes();
        let band_count = size.div_ceil(BYTES_PER_BAND.min(share / 8).max(1));
        for band in split_into_bands(current, band_count.clamp(1, MAX_BAND_COUNT)) {
            simulation.context.budget.check()?;
            let actual = (simulation.region(&band.into())).translated(-shift.x, -shift.y);
            let (x, y) = (band.x - shift.x, band.y - shift.y);
            let expected = (self.pattern).cropped(Rect::new(x, y, band.width, band.height));
            if !actual.same_cells(&expected) {
                self.add_witnesses(&actual, &expected);
                return Ok(None);
            }
        }
        Ok(Some(shift))
    }

    fn is_valid_shift(&self, shift: Cell) -> bool {
        let topology = self.pattern.rule().topology();
        let is_invariant = |axis| {
            self.translation == Translation::Allowed
                && (topology.size(axis).is_none() || topology.surface() == Surface::Torus)
        };
        (shift.x == 0 || is_invariant(Axis::X))
            && (shift.y == 0 || is_invariant(Axis::Y))
            && !(is_triangular(self.pattern.rule()) && (shift.x ^ shift.y) & 1 == 1)
    }

    fn has_mismatched_witness(&mut self, simulation: &Simulation, shift: Cell) -> bool {
        let is_mismatched = |&(position, state): &(Cell, u8)| {
            simulation.state(position.x + shift.x, position.y + shift.y) != state
        };
        let index = self.witnesses.iter().position(is_mismatched);
        index.map(|index| self.witnesses.swap(0, index)).is_some()
    }

    fn add_witnesses(&mut self, actual: &Pattern, expected: &Pattern) {
        // Missing cells go first: a passing spaceship leaves them dead for longest.
        for difference in [actual - expected, expected - actual] {
            let cells = difference.cells().into_iter().flatten();
            let witnesses = cells.map(|(x, y)| (Cell::new(x, y), expected.state(x, y)));
            (self.witnesses).splice(..0, witnesses.take(NEW_WITNESS_COUNT));
        }
        self.witnesses.truncate(MAX_WITNESS_COUNT);
    }
}

/// Divides `area` along its longer axis into at most `count` rectangles.
fn split_into_bands(area: Rect, count: u64) -> impl Iterator<Item = Rect> {
    let length = area.width.max(area.height);
    let thickness = length.div_ceil(count);
    (0..length.div_ceil(thickness)).map(move |index| {
        let offset = index * thickness;
        let thickness = thickness.min(length - offset);
        match area.width > area.height {
            true => Rect::new(area.x + offset as i64, area.y, thickness, area.height),
            false => Rect::new(area.x, area.y + offset as i64, area.width, thickness),
        }
    })
}
