//! The naive engine against which the others are tested.

use crate::hash::{HashMap, HashSet};
use crate::rule::{CellStates, Family, RangeRule, Surroundings};
use crate::topology::Surface;
use crate::{
    Bounds, Budget, Count, Engine, MemoryCap, Pattern, PatternBuilder, Result, Rule, Stop,
};

type Cell = (i64, i64);

/// A set of cells that is stepped one cell at a time, straight from the definition of the rule.
///
/// It is thousands of times slower than the real engines, and is the oracle of their tests.
#[derive(Clone, Debug, Default)]
pub struct Reference {
    /// The cells whose state is not 0.
    cells: HashMap<Cell, u8>,
    rule: Rule,
    generation: Count,
}

impl Reference {
    /// Starts from a pattern, with its rule and generation.
    ///
    /// # Errors
    /// As [`Pattern::check`] and [`Pattern::cells`].
    pub fn new(pattern: &Pattern) -> Result<Self> {
        pattern.check()?;
        let cells = pattern
            .cells()?
            .with_states()
            .map(|(x, y, state)| ((x, y), state))
            .collect();
        Ok(Self {
            cells,
            rule: pattern.rule().clone(),
            generation: pattern.generation().clone(),
        })
    }

    /// The cell of the board at an offset from `cell`, or `None` beyond a wall.
    fn find_neighbour(&self, (x, y): Cell, (dx, dy): Cell) -> Option<Cell> {
        let board = self.rule.topology();
        match board.area() {
            Some(area) if board.surface() == Surface::Torus => Some((
                area.x + (x + dx - area.x).rem_euclid(area.width as i64),
                area.y + (y + dy - area.y).rem_euclid(area.height as i64),
            )),
            _ => board.cell_seen_at(x + dx, y + dy),
        }
    }

    fn neighbour_state(&self, cell: Cell, offset: Cell) -> u8 {
        self.find_neighbour(cell, offset)
            .map_or(0, |(x, y)| self.state(x, y))
    }

    /// The offsets within the rule's radius, the centre included.
    fn offsets(&self) -> impl Iterator<Item = Cell> + use<> {
        let radius = i64::from(self.rule.radius());
        (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| (dx, dy)))
    }

    /// The cells that may be nonzero in the next generation.
    fn find_candidates(&self) -> HashSet<Cell> {
        if let (Some(rule), Some(area)) = (self.rule.as_multi_state(), self.rule.topology().area())
            && rule.next_empty_state() != 0
        {
            let row = |y| (area.x..area.x + area.width as i64).map(move |x| (x, y));
            return (area.y..area.y + area.height as i64)
                .flat_map(row)
                .collect();
        }
        let neighbours = |&cell| {
            self.offsets()
                .filter_map(move |offset| self.find_neighbour(cell, offset))
        };
        self.cells.keys().flat_map(neighbours).collect()
    }

    fn next_state(&self, cell: Cell) -> u8 {
        match self.rule.family() {
            Family::LifeLike => self.next_life_like_state(cell),
            Family::Range(rule) => self.next_range_state(rule, cell),
            Family::MultiState(rule) => {
                let state_at = |dx, dy| self.neighbour_state(cell, (dx, dy));
                rule.next_state(CellStates::from_fn(rule.neighbourhood(), state_at))
            }
        }
    }

    fn next_life_like_state(&self, (x, y): Cell) -> u8 {
        let odd = self.generation.is_odd();
        let surroundings = Surroundings::from_fn(|dx, dy| {
            (self.neighbour_state((x, y), (dx, dy)) == 1) != self.rule.background_is_live(odd)
        });
        let live = self.rule.table().next(surroundings) != self.rule.background_is_live(!odd);
        match self.state(x, y) {
            0 => live.into(),
            1 if live => 1,
            state => ((u16::from(state) + 1) % self.rule.states()) as u8,
        }
    }

    fn next_range_state(&self, rule: &RangeRule, (x, y): Cell) -> u8 {
        let origin = self.rule.topology().area().unwrap_or_default();
        let is_flipped = rule.is_triangular() && ((x - origin.x) ^ (y - origin.y)) & 1 == 1;
        let term = |(dx, dy): Cell| match rule.weight(dx, if is_flipped { -dy } else { dy }) {
            0 => 0,
            weight => weight * rule.state_weight(self.neighbour_state((x, y), (dx, dy))),
        };
        rule.next_state(
            self.state(x, y),
            self.offsets().map(term).sum(),
            self.generation.is_odd(),
        )
    }
}

impl Engine for Reference {
    fn rule(&self) -> &Rule {
        &self.rule
    }

    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        *self = Self::new(pattern)?;
        Ok(())
    }

    fn generation(&self) -> Count {
        self.generation.clone()
    }

    fn population(&self) -> Count {
        (self.cells.len() as u64).into()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.cells
            .keys()
            .map(|&(x, y)| Bounds::new(x, y, 1, 1))
            .reduce(|a, b| a.union(&b))
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        self.cells.get(&(x, y)).copied().unwrap_or(0)
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.rule.topology().check_cell(x, y)?;
        self.rule.check_state(state)?;
        match state {
            0 => self.cells.remove(&(x, y)),
            _ => self.cells.insert((x, y), state),
        };
        Ok(())
    }

    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()> {
        let budget = budget.start();
        let target = &self.generation + generations;
        while self.generation < target {
            budget.check().map_err(|stop| stop.at(&self.generation))?;
            let next = self
                .find_candidates()
                .into_iter()
                .map(|cell| (cell, self.next_state(cell)));
            let next: HashMap<Cell, u8> = next.filter(|&(_, state)| state != 0).collect();
            if next
                .keys()
                .any(|&(x, y)| crate::check_coordinates(x, y).is_err())
            {
                return Err(Stop::OutOfRange.at(&self.generation));
            }
            self.cells = next;
            self.generation += 1;
            budget.report(&self.generation);
        }
        Ok(())
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        self.to_pattern().cropped(bounds.clone())
    }

    fn to_pattern(&self) -> Pattern {
        let mut builder = PatternBuilder::with_memory_cap(MemoryCap::UNLIMITED);
        for (&(x, y), &state) in &self.cells {
            builder
                .add(x, y, state)
                .expect("every cell was checked when it was added");
        }
        builder
            .build()
            .with_rule(self.rule.clone())
            .with_generation(&self.generation)
    }
}
