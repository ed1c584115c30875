//! The trait that every engine implements.

use crate::dense::{RowSource, RowVisitor};
use crate::pattern::Cells;
use crate::{Bounds, Budget, Count, EngineExt, MemoryCap, Pattern, Rect, Result, Rule};
use std::fmt;

/// Below this population, setting each cell is faster than rebuilding an engine of any size.
const MAX_CELLS_TO_SET: u64 = 1 << 10;

/// A universe of cells that can be read, edited and stepped. [`EngineExt`] adds dense
/// access and rectangular edits.
///
/// Under a B0 rule the cells that an engine holds and counts are those that differ from the
/// background, as in Golly.
pub trait Engine: Send {
    /// The rule, with its board.
    fn rule(&self) -> &Rule;

    /// Replaces the cells, rule and generation with a pattern's, such as a snapshot from
    /// [`to_pattern`](Self::to_pattern). Under the same rule HashLife keeps its cache.
    ///
    /// # Errors
    /// As the engine's constructor, with nothing changed.
    fn restore(&mut self, pattern: &Pattern) -> Result<()>;

    /// The current generation.
    fn generation(&self) -> Count;

    /// The number of cells whose state is not 0.
    fn population(&self) -> Count;

    /// The smallest rectangle that holds those cells, if there are any.
    fn bounds(&self) -> Option<Bounds>;

    /// A cell's state. It is 0 off the board.
    fn state(&self, x: i64, y: i64) -> u8;

    /// Sets a cell's state.
    ///
    /// # Errors
    /// If the cell is off the board or out of range, the rule lacks the state, or memory is at its cap.
    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()>;

    /// Advances by `generations`, within `budget`.
    ///
    /// # Errors
    /// [`Error::Stopped`](crate::Error::Stopped), with the generation reached.
    fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<()>;

    /// The cells inside `bounds`, at their own coordinates, with the rule and the generation.
    /// [`EngineExt::copy_region`] also takes a [`Rect`].
    fn region(&self, bounds: &Bounds) -> Pattern;

    /// All the cells, with the rule and the generation.
    fn to_pattern(&self) -> Pattern {
        self.region(&self.bounds().unwrap_or_default())
    }

    /// Like [`to_pattern`](Self::to_pattern), but `budget` can stop it, and its own allocations stay
    /// within `memory_cap`. The default implementation checks both limits only after the copy.
    ///
    /// # Errors
    /// [`Error::Stopped`](crate::Error::Stopped) or [`Error::Memory`](crate::Error::Memory).
    fn to_pattern_within(&self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern> {
        let pattern = self.to_pattern();
        budget.check().map_err(|stop| stop.at(self.generation()))?;
        memory_cap.check(pattern.memory_bytes() as u64)?;
        Ok(pattern)
    }

    /// Changes the rule and the board, keeping the cells and the generation.
    ///
    /// # Errors
    /// If the engine does not run that board, or a cell is off it or has a state that the rule lacks.
    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        if rule == *self.rule() {
            return Ok(());
        }
        self.restore(&self.to_pattern().with_rule(rule))
    }

    /// Whether a cell's state is other than 0.
    fn get(&self, x: i64, y: i64) -> bool {
        self.state(x, y) != 0
    }

    /// Makes a cell live or dead. It fails as [`set_state`](Self::set_state) does.
    fn set(&mut self, x: i64, y: i64, live: bool) -> Result<()> {
        self.set_state(x, y, live.into())
    }

    /// Adds a pattern's cells at their own coordinates, and leaves the other cells unchanged.
    /// The pattern's rule and generation are ignored.
    ///
    /// # Errors
    /// As [`Pattern::check_under`] this engine's rule, and if a cell is out of the engine's range, with
    /// nothing changed. If memory reaches its cap during the call, the cells added until then may stay.
    fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        pattern.check_under(self.rule())?;
        if pattern.population() < MAX_CELLS_TO_SET
            && let Ok(cells) = pattern.cells()
        {
            return (cells.with_states()).try_for_each(|(x, y, state)| self.set_state(x, y, state));
        }
        let union = pattern
            .union(&self.to_pattern())
            .with_rule(self.rule().clone());
        self.restore(&union.with_generation(self.generation()))
    }

    /// Sets the state to 0 wherever `pattern` has a cell.
    ///
    /// # Errors
    /// If memory reaches its cap. The cells erased until then may stay erased.
    fn erase(&mut self, pattern: &Pattern) -> Result<()> {
        if pattern.population() < MAX_CELLS_TO_SET
            && let Ok(mut cells) = pattern.cells()
        {
            return cells.try_for_each(|(x, y)| match self.get(x, y) {
                true => self.set_state(x, y, 0),
                false => Ok(()),
            });
        }
        self.restore(&self.to_pattern().difference(pattern))
    }

    /// Removes all cells and returns to generation 0, under the same rule. `Grid` and `Plane` keep their
    /// memory, so one engine can run many small patterns without allocating.
    ///
    /// # Errors
    /// As [`restore`](Self::restore).
    fn reset(&mut self) -> Result<()> {
        self.restore(&Pattern::new().with_rule(self.rule().clone()))
    }

    /// Calls `visit` once for each row of a non-empty `area` that is in range, in any order.
    #[doc(hidden)]
    fn for_each_row(&self, area: Rect, visit: &mut RowVisitor<'_>) -> Result<()> {
        self.region(&area.into()).for_each_row(area, visit)
    }

    /// Replaces the cells of a non-empty `area` that is on the board and in range. `source` fills
    /// [`Rule::planes`] planes with states that the rule has.
    #[doc(hidden)]
    fn replace_rows(&mut self, area: Rect, source: &RowSource<'_>) -> Result<()> {
        self.replace_region(
            area,
            &Pattern::from_rows(area, self.rule().planes(), source)?,
        )
    }

    /// The cells whose state is not 0, row by row. It fails as [`Pattern::cells`] does.
    fn cells(&self) -> Result<Cells> {
        self.to_pattern().cells()
    }

    /// Advances by `generations`, without a budget.
    ///
    /// # Errors
    /// [`Error::Stopped`](crate::Error::Stopped) if the pattern exceeds the engine's memory or coordinate range.
    fn step(&mut self, generations: impl Into<Count>) -> Result<()>
    where
        Self: Sized,
    {
        self.advance(&generations.into(), &Budget::new())
    }
}

/// Forwards every method that an engine may override.
macro_rules! forward_to_boxed_engine {
    ($(fn $name:ident($($self:ident)+ $(, $argument:ident: $type:ty)*) -> $output:ty;)*) => {$(
        #[inline]
        fn $name(&$($self)+ $(, $argument: $type)*) -> $output {
            forward_to_boxed_engine!(@call $($self)+, $name($($argument),*))
        }
    )*};
    (@call mut $self:ident, $name:ident $arguments:tt) => { (**$self).$name $arguments };
    (@call $self:ident, $name:ident $arguments:tt) => { (**$self).$name $arguments };
}

/// This makes [`step`](Engine::step) available on `Box<dyn Engine>`.
impl<E: Engine + ?Sized> Engine for Box<E> {
    forward_to_boxed_engine! {
        fn rule(self) -> &Rule;
        fn restore(mut self, pattern: &Pattern) -> Result<()>;
        fn generation(self) -> Count;
        fn population(self) -> Count;
        fn bounds(self) -> Option<Bounds>;
        fn state(self, x: i64, y: i64) -> u8;
        fn set_state(mut self, x: i64, y: i64, state: u8) -> Result<()>;
        fn advance(mut self, generations: &Count, budget: &Budget) -> Result<()>;
        fn region(self, bounds: &Bounds) -> Pattern;
        fn to_pattern(self) -> Pattern;
        fn to_pattern_within(self, memory_cap: MemoryCap, budget: &Budget) -> Result<Pattern>;
        fn set_rule(mut self, rule: Rule) -> Result<()>;
        fn get(self, x: i64, y: i64) -> bool;
        fn set(mut self, x: i64, y: i64, live: bool) -> Result<()>;
        fn paste(mut self, pattern: &Pattern) -> Result<()>;
        fn erase(mut self, pattern: &Pattern) -> Result<()>;
        fn reset(mut self) -> Result<()>;
        fn for_each_row(self, area: Rect, visit: &mut RowVisitor<'_>) -> Result<()>;
        fn replace_rows(mut self, area: Rect, source: &RowSource<'_>) -> Result<()>;
        fn cells(self) -> Result<Cells>;
    }
}

/// The name of an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum EngineKind {
    /// A dense bounded board.
    Grid,
    /// Sparse tiles on the unbounded plane or a strip.
    Plane,
    /// A memoised quadtree on the unbounded plane.
    HashLife,
    /// HashLife on two quadtrees, for patterns with opposed streams of spaceships.
    StreamLife,
    /// A dense bounded board on a GPU.
    Gpu,
    /// Sparse tiles under a range rule, such as Larger than Life.
    Range,
    /// Sparse tiles under a multi-state rule table.
    Table,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Grid => "grid",
            Self::Plane => "plane",
            Self::HashLife => "hashlife",
            Self::StreamLife => "streamlife",
            Self::Gpu => "gpu",
            Self::Range => "range",
            Self::Table => "table",
        })
    }
}
