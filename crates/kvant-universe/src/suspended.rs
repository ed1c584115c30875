//! The state of a universe between dropping one engine and building the next.

use kvant_core::{
    Bounds, Budget, Count, Engine, EngineKind, MemoryCap, Pattern, Result, Rule, Stop,
};

/// Cells without an engine. They can be read and edited, and an engine is built for the next step.
#[derive(Clone, Debug)]
pub(crate) struct Suspended {
    pub(crate) pattern: Pattern,
    /// The engine to build, and the one to fall back on.
    pub(crate) kinds: [EngineKind; 2],
    pub(crate) memory_cap: MemoryCap,
}

impl Engine for Suspended {
    fn rule(&self) -> &Rule {
        self.pattern.rule()
    }

    fn restore(&mut self, pattern: &Pattern) -> Result<()> {
        pattern.check()?;
        self.memory_cap.check(pattern.memory_bytes() as u64)?;
        self.pattern = pattern.translated(0, 0).with_notes(Default::default());
        Ok(())
    }

    fn generation(&self) -> Count {
        self.pattern.generation().clone()
    }

    fn population(&self) -> Count {
        self.pattern.population()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.pattern.bounds()
    }

    fn state(&self, x: i64, y: i64) -> u8 {
        self.pattern.state(x, y)
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.rule().topology().check_cell(x, y)?;
        let other_cells = self.pattern.difference(&Pattern::from_cells([(x, y)])?);
        self.restore(&other_cells.union(&Pattern::from_states([(x, y, state)])?))
    }

    /// Fails: the cells stay suspended only if no engine could be built within the memory cap.
    fn advance(&mut self, _: &Count, _: &Budget) -> Result<()> {
        Err(Stop::Memory(self.memory_cap).at(self.generation()))
    }

    fn region(&self, bounds: &Bounds) -> Pattern {
        self.pattern.cropped(bounds.clone())
    }

    fn to_pattern_within(&self, _: MemoryCap, _: &Budget) -> Result<Pattern> {
        Ok(self.pattern.clone())
    }
}
