//! [`Pattern`], the value that passes between files, engines and analysis.

mod builder;
mod canonical;
mod compare;
mod dense;
mod iter;
mod metafy;
mod notes;
mod ops;
mod period;
mod placement;
#[cfg(feature = "serde")]
mod serde;
mod states;
mod text;

pub use builder::PatternBuilder;
pub use canonical::CanonicalForm;
pub use iter::{Band, Bands, Cells};
pub use metafy::{Metafier, MetafyError};
pub use notes::{Notes, Text};
pub use period::Periodicity;
pub use placement::Anchor;
pub use text::ParsePatternError;

use crate::quadtree::{LEAF_LEVEL, Quadtree};
use crate::random::RandomCells;
use crate::{Bounds, Coord, Count, MemoryCap, Rect, Result, Rule, tile};
use std::sync::Arc;

/// Cells at a position, with a rule, a generation and the notes from their file.
///
/// A pattern is a value: cheap to clone, and never changed in place. It is stored as a shared
/// [`Quadtree`], so it can hold far more cells than memory could list, at any distance from the
/// origin. Equality and hashing look at the cells, the rule, the generation, the notes and the
/// [anchor](Self::anchor), and not at how they are stored; [`same_cells`](Self::same_cells) looks at the cells alone.
///
/// ```
/// # use kvant_core::Pattern;
/// let glider = Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
/// let pair = &glider | &glider.translated(1_000_000, 0);
/// assert_eq!(pair.population(), 10);
/// assert_eq!(pair.bounds().unwrap().width, 1_000_003);
/// # Ok::<(), kvant_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Pattern {
    tree: Arc<Quadtree>,
    /// The position of the tree's top left cell.
    corner: (Coord, Coord),
    anchor: Anchor,
    rule: Rule,
    generation: Count,
    notes: Arc<Notes>,
}

impl Pattern {
    /// No cells, under Life, at generation 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Live cells at these coordinates. It fails as [`PatternBuilder::add`] does.
    pub fn from_cells(cells: impl IntoIterator<Item = (i64, i64)>) -> Result<Self> {
        Self::from_states(cells.into_iter().map(|(x, y)| (x, y, 1)))
    }

    /// Cells given as x, y and state. It fails as [`PatternBuilder::add`] does.
    pub fn from_states(cells: impl IntoIterator<Item = (i64, i64, u8)>) -> Result<Self> {
        let mut builder = PatternBuilder::new();
        cells
            .into_iter()
            .try_for_each(|(x, y, state)| builder.add(x, y, state))?;
        Ok(builder.build())
    }

    /// A soup that fills `area`, in which each cell is live with probability `density`. A seed gives
    /// the same soup on every machine.
    ///
    /// # Errors
    /// If the density is not between 0 and 1, or the area is out of range or too large for the
    /// default [`MemoryCap`].
    pub fn random(area: Rect, density: f64, seed: u64) -> Result<Self> {
        let mut random = RandomCells::new(density, seed)?;
        let tiles = Count::from(area.width.div_ceil(64)) * area.height.div_ceil(64);
        if tiles == 0 {
            return Ok(Self::new());
        }
        MemoryCap::default().check_total(tiles * size_of::<tile::Tile>() as u64)?;
        Bounds::from(area).to_rect()?;
        let mut builder = PatternBuilder::new();
        for y in 0..area.height {
            for x in (0..area.width).step_by(64) {
                let word = random.next_word() & tile::low_bits(area.width - x);
                builder.add_word(x as i64, y as i64, 0, word)?;
            }
        }
        Ok(builder.build().translated(area.x, area.y))
    }

    /// A rectangle in which every cell has `state`. It takes little memory at any size.
    pub fn filled(area: impl Into<Bounds>, state: u8) -> Self {
        let area = area.into();
        let level = (&area.width).max(&area.height).as_big().bits() as u32;
        let fill_leaf = |_: &(), planes: &mut [tile::Tile]| {
            for (index, plane) in planes.iter_mut().enumerate() {
                plane.fill(u64::from(tile::state_to_bits(state) >> index & 1).wrapping_neg());
            }
        };
        let square = Quadtree::build(
            (),
            level.max(LEAF_LEVEL),
            tile::planes_for(state),
            |_, _| [Some(()); 4],
            fill_leaf,
        );
        Self::from_quadtree(square, &area.x, &area.y).cropped(area)
    }

    /// The cells of a quadtree whose top left cell is at `x`, `y`.
    pub fn from_quadtree(tree: Quadtree, x: impl Into<Coord>, y: impl Into<Coord>) -> Self {
        let (rule, generation) = (Rule::LIFE, Count::ZERO);
        let (anchor, notes) = Default::default();
        Self {
            tree: Arc::new(tree),
            corner: (x.into(), y.into()),
            anchor,
            rule,
            generation,
            notes,
        }
    }

    /// The quadtree as it is stored, and the position of its top left cell.
    pub fn quadtree(&self) -> (&Quadtree, &Coord, &Coord) {
        (&self.tree, &self.corner.0, &self.corner.1)
    }

    /// The cells in `bounds`, as the smallest quadtree that has the same corner and spans them.
    pub fn quadtree_in(&self, bounds: &Bounds) -> Arc<Quadtree> {
        let (x, y) = (&bounds.x - &self.corner.0, &bounds.y - &self.corner.1);
        let side = Count::power_of_two(self.tree.level());
        if x == 0 && y == 0 && bounds.width == side && bounds.height == side {
            return Arc::clone(&self.tree);
        }
        Arc::new(self.tree.window(&Bounds {
            x,
            y,
            ..bounds.clone()
        }))
    }

    /// About how much memory the cells take. Clones share it.
    pub fn memory_bytes(&self) -> usize {
        self.tree.memory_bytes()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.tree.root().is_empty()
    }

    /// The number of cells whose state is not 0.
    pub fn population(&self) -> Count {
        self.tree.population().clone()
    }

    /// The smallest rectangle that holds those cells, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        let inner = self.tree.bounds()?.clone();
        Some(Bounds {
            x: inner.x + &self.corner.0,
            y: inner.y + &self.corner.1,
            ..inner
        })
    }

    /// A cell's state.
    pub fn state(&self, x: impl Into<Coord>, y: impl Into<Coord>) -> u8 {
        self.tree
            .state(&(x.into() - &self.corner.0), &(y.into() - &self.corner.1))
    }

    /// Whether a cell's state is other than 0.
    pub fn get(&self, x: impl Into<Coord>, y: impl Into<Coord>) -> bool {
        self.state(x, y) != 0
    }

    /// The highest state of any cell.
    pub fn highest_state(&self) -> u8 {
        self.tree.highest_state()
    }

    /// The rule, which is Life unless another was given.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The generation, which is 0 unless another was given.
    pub fn generation(&self) -> &Count {
        &self.generation
    }

    /// The same pattern at another generation.
    #[must_use]
    pub fn with_generation(self, generation: impl Into<Count>) -> Self {
        Self {
            generation: generation.into(),
            ..self
        }
    }

    /// The name, author and comments.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// The same pattern with other notes.
    #[must_use]
    pub fn with_notes(self, notes: Notes) -> Self {
        Self {
            notes: Arc::new(notes),
            ..self
        }
    }
}
