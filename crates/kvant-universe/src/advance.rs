//! Advancing a pattern without naming an engine.

use crate::Universe;
use kvant_core::{Count, Engine, Pattern, Result};

/// Adds [`advanced`](Self::advanced) to [`Pattern`].
pub trait Advance {
    /// The pattern `generations` later, with the same notes.
    ///
    /// ```
    /// use kvant_core::Pattern;
    /// use kvant_universe::Advance;
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// assert!(glider.advanced(400)?.same_cells(&glider.translated(100, 100)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`Universe::new`] and [`Engine::step`].
    fn advanced(&self, generations: impl Into<Count>) -> Result<Pattern>;
}

impl Advance for Pattern {
    fn advanced(&self, generations: impl Into<Count>) -> Result<Pattern> {
        let mut universe = Universe::new(self)?;
        universe.step(generations)?;
        Ok(universe.to_pattern().with_notes(self.notes().clone()))
    }
}
