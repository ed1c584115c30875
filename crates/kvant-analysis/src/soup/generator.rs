//! Numbered random soups.

use super::symmetry::Shape;
use super::{SoupSymmetry, catagolue};
use crate::AnalysisError;
use crate::objects::Cell;
use kvant_core::random::{RandomCells, mix};
use kvant_core::tile::low_bits;
use kvant_core::{Pattern, PatternBuilder, Rule};

const DEFAULT_SIZE: u32 = 16;
const DEFAULT_DENSITY: f64 = 0.5;

/// An endless, numbered list of random squares of cells, which is the same on every machine.
///
/// By default they are 16x16, half full, without symmetry and under Life.
///
/// ```
/// # use kvant_analysis::Soups;
/// let soups = Soups::new(7).with_size(20).with_density(0.4).with_symmetry("D4_+4".parse()?);
/// assert_eq!(soups.get(1000)?.population().to_u64().unwrap() % 4, 0);
/// # Ok::<(), kvant_analysis::AnalysisError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Soups {
    #[cfg_attr(feature = "serde", serde(with = "super::decimal"))]
    seed: u64,
    rule: Rule,
    size: u32,
    density: f64,
    symmetry: SoupSymmetry,
    #[cfg_attr(feature = "serde", serde(default))]
    root: Option<String>,
}

impl Soups {
    /// The largest size.
    pub const MAX_SIZE: u32 = 4096;

    /// The largest number of characters in a root.
    pub const MAX_ROOT_LENGTH: usize = 256;

    /// The soups of a seed. Those of different seeds are unrelated.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            rule: Rule::LIFE,
            size: DEFAULT_SIZE,
            density: DEFAULT_DENSITY,
            symmetry: SoupSymmetry::default(),
            root: None,
        }
    }

    /// Catagolue's soups: number n is the soup whose id is `root` followed by n in decimal. A symmetric
    /// one is 31 or 32 cells wide.
    ///
    /// ```
    /// # use kvant_analysis::Soups;
    /// let soup = Soups::from_root("k_kvant").get(0)?;
    /// assert!(kvant_io::to_string(&soup, kvant_io::Format::Rle)?.contains("o3bo2b2ob2o3bo$"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_root(root: impl Into<String>) -> Self {
        Self {
            root: Some(root.into()),
            ..Self::new(0)
        }
    }

    /// Under another 3x3 or Generations rule on the unbounded plane.
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// With this many cells along each side, or one more where the symmetry needs that.
    #[must_use]
    pub fn with_size(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// With this probability that a cell is live.
    #[must_use]
    pub fn with_density(self, density: f64) -> Self {
        Self { density, ..self }
    }

    /// With a symmetry.
    #[must_use]
    pub fn with_symmetry(self, symmetry: SoupSymmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// The root, if these are Catagolue's soups.
    pub fn root(&self) -> Option<&str> {
        self.root.as_deref()
    }

    /// The seed, or 0 if there is a root.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The requested size.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The probability that a cell is live.
    pub fn density(&self) -> f64 {
        self.density
    }

    /// The symmetry.
    pub fn symmetry(&self) -> SoupSymmetry {
        self.symmetry
    }

    /// The soup with this number. Its top left is (0, 0).
    ///
    /// # Errors
    /// Unless the size is from 1 to [`MAX_SIZE`](Self::MAX_SIZE), the density is from 0 to 1, and the
    /// rule is a 3x3 or Generations rule with no board. Soups with a root must have the default size and density, and
    /// only they can be strips.
    pub fn get(&self, number: u64) -> Result<Pattern, AnalysisError> {
        self.validate()?;
        let mut builder = PatternBuilder::new();
        SoupGenerator::new(self).generate(number, |start, word| {
            let added = builder.add_word(start.x, start.y, 0, word);
            added.expect("a soup of MAX_SIZE is within the builder's limits");
        });
        Ok(builder.build().with_rule(self.rule.clone()))
    }

    pub(super) fn validate(&self) -> Result<(), AnalysisError> {
        RandomCells::new(self.density, 0)?;
        let Self { size, density, .. } = *self;
        let is_valid_root = |root: &str| {
            (1..=Self::MAX_ROOT_LENGTH).contains(&root.len())
                && root.bytes().all(|byte| byte.is_ascii_graphic())
        };
        Err(match self.root() {
            _ if !self.rule.is_life_like() => AnalysisError::RuleFamily(self.rule.to_string()),
            _ if !self.rule.topology().is_plane() => AnalysisError::SoupBoard,
            _ if !(1..=Self::MAX_SIZE).contains(&size) => AnalysisError::SoupSize(size),
            Some(root) if !is_valid_root(root) => AnalysisError::SoupRoot(root.into()),
            Some(_) if (size, density) != (DEFAULT_SIZE, DEFAULT_DENSITY) => {
                AnalysisError::RootShape { size, density }
            }
            None if matches!(self.symmetry.shape(), Shape::Strip { .. }) => {
                AnalysisError::StripWithoutRoot(self.symmetry)
            }
            _ => return Ok(()),
        })
    }

    pub(super) fn area(&self) -> u64 {
        u64::from(self.size).pow(2)
    }

    /// The width and height of a soup.
    pub(super) fn dimensions(&self) -> Cell {
        match self.root {
            Some(_) => catagolue::dimensions(self.symmetry),
            None => self.symmetry.dimensions(self.size.into()),
        }
    }
}

/// Generates the cells of [`Soups`], which must be [valid](Soups::validate).
pub(super) struct SoupGenerator<'a> {
    soups: &'a Soups,
    /// For seeded symmetric soups, the cells that come first among their images in row-major order, as
    /// rows of words. They determine all the others.
    free_cells: Option<Vec<u64>>,
}

impl<'a> SoupGenerator<'a> {
    pub(super) fn new(soups: &'a Soups) -> Self {
        let (symmetry, dimensions) = (soups.symmetry, soups.dimensions());
        let find_free_cells = |(start, columns): (Cell, u64)| {
            let is_free =
                |&cell: &Cell| symmetry.images(cell, dimensions).all(|image| image >= cell);
            let cells = Cell::iter_word(columns, start).filter(is_free);
            cells.fold(0, |word, cell| word | 1 << (cell.x % 64))
        };
        let has_free_cells = soups.root.is_none() && symmetry != SoupSymmetry::default();
        Self {
            soups,
            free_cells: has_free_cells
                .then(|| list_words(dimensions).map(find_free_cells).collect()),
        }
    }

    pub(super) fn dimensions(&self) -> Cell {
        self.soups.dimensions()
    }

    /// Calls `add_word` with disjoint words of a soup's live cells, each with the position of its lowest bit.
    pub(super) fn generate(&self, number: u64, mut add_word: impl FnMut(Cell, u64)) {
        let (soups, dimensions) = (self.soups, self.dimensions());
        if let Some(root) = &soups.root {
            return catagolue::generate(root, number, soups.symmetry, add_word);
        }
        let random = RandomCells::new(soups.density, mix(soups.seed).wrapping_add(number));
        let mut random = random.expect("the density was validated");
        let words =
            list_words(dimensions).map(|(start, columns)| (start, random.next_word() & columns));
        let Some(free_cells) = &self.free_cells else {
            return words.for_each(|(start, word)| add_word(start, word));
        };
        let mut symmetric = vec![0; free_cells.len()];
        let words_per_row = (dimensions.x as usize).div_ceil(64);
        for ((start, word), free_cells) in words.zip(free_cells) {
            for cell in Cell::iter_word(word & free_cells, start) {
                for Cell { x, y } in soups.symmetry.images(cell, dimensions) {
                    symmetric[y as usize * words_per_row + x as usize / 64] |= 1 << (x % 64);
                }
            }
        }
        (list_words(dimensions).zip(symmetric))
            .for_each(|((start, _), word)| add_word(start, word));
    }
}

/// The first cell and the mask of the columns of each word of a rectangle, in row-major order.
fn list_words(dimensions: Cell) -> impl Iterator<Item = (Cell, u64)> {
    (0..dimensions.y).flat_map(move |y| {
        let starts = (0..dimensions.x).step_by(64);
        starts.map(move |x| (Cell::new(x, y), low_bits(dimensions.x.abs_diff(x))))
    })
}
