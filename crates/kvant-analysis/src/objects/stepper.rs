//! Steps a list of cells by one generation with [`Kernel::step_tile_rows`].
//!
//! The cells are packed into strips `STRIP_WIDTH` wide, so that a strip row with one halo cell on
//! each side is a word. The strips are stacked in one column of words that omits every row with no
//! live neighbour, and each SIMD lane steps one segment of that column. The cost is therefore
//! proportional to the population and independent of the bounding box.

use super::{BoundingBox, Cell, ListCell, get_state};
use kvant_core::Rule;
use kvant_kernel::{Kernel, Options};

const STRIP_WIDTH: i64 = 62;

/// The strip index and the y coordinate of a word.
type WordPosition = (i64, i64);

#[derive(Debug)]
pub(super) struct CellListStepper {
    kernel: Kernel,
    lane_count: usize,
    state_count: u16,
    /// The non-zero words, sorted by position. A position may occur more than once.
    words: Vec<(WordPosition, u64)>,
    /// The stacked strips, after one zero word.
    column: Vec<u64>,
    /// `positions[i]` is the position of `column[i + 1]`.
    positions: Vec<WordPosition>,
    input: Vec<u64>,
    output: Vec<u64>,
}

impl CellListStepper {
    pub(super) fn new(rule: &Rule, options: Options) -> Self {
        Self {
            kernel: Kernel::with_options(rule, options),
            lane_count: options.simd().vector_words(),
            state_count: rule.states(),
            words: Vec::new(),
            column: Vec::new(),
            positions: Vec::new(),
            input: Vec::new(),
            output: Vec::new(),
        }
    }

    /// Returns the next generation of the sorted list `cells`, whose generation has parity `is_odd`.
    pub(super) fn step<C: ListCell>(&mut self, cells: &[C], is_odd: bool) -> Vec<C> {
        let mut next = self.step_live_cells(cells, is_odd);
        if self.state_count > 2 {
            next.retain(|cell| get_state(cells, cell.position()) <= 1);
            let ageing: Vec<C> = (cells.iter())
                .filter(|cell| u16::from(cell.state()) + 1 < self.state_count)
                .filter(|cell| get_state(&next, cell.position()) == 0)
                .map(|cell| C::from_state(cell.position(), cell.state() + 1))
                .collect();
            next.extend(ageing);
            next.sort();
        }
        next
    }

    /// Applies birth and survival to the cells in state 1.
    fn step_live_cells<C: ListCell>(&mut self, cells: &[C], is_odd: bool) -> Vec<C> {
        if cells.is_empty() {
            return Vec::new();
        }
        let bounds = BoundingBox::of(cells);
        let (min_x, height) = (bounds.min.x - 1, bounds.max.y - bounds.min.y + 1);
        let mut next = Vec::with_capacity(cells.len() + 16);
        if bounds.max.x - min_x + 1 < STRIP_WIDTH && height <= 4 * cells.len() as i64 {
            // One strip with few empty rows needs no sorting.
            self.column.clear();
            self.column.resize(height as usize + 3, 0);
            for cell in cells.iter().filter(|cell| cell.state() == 1) {
                let offset = cell.position() - bounds.min;
                self.column[offset.y as usize + 2] |= 4 << offset.x;
            }
            self.step_column(is_odd);
            for (&word, y) in self.column.iter().zip(bounds.min.y - 1..) {
                append_cells(word, Cell::new(min_x, y), &mut next);
            }
            return next;
        }
        self.pack_words(cells, min_x);
        self.stack_words();
        self.step_column(is_odd);
        for (&word, &(strip, y)) in self.column.iter().zip(&self.positions) {
            append_cells(word, Cell::new(min_x + strip * STRIP_WIDTH, y), &mut next);
        }
        // Each strip is a sorted run, which the stable sort merges.
        next.sort();
        next
    }

    /// Replaces `column[i]` with the next state of `column[i + 1]`, and appends padding that has no cells.
    fn step_column(&mut self, is_odd: bool) {
        let lane_count = self.lane_count;
        let segment_height = self.column.len().div_ceil(lane_count);
        self.column.resize(segment_height * lane_count + 2, 0);
        self.input.resize((segment_height + 2) * lane_count, 0);
        for (row, words) in self.input.chunks_mut(lane_count).enumerate() {
            for (lane, word) in words.iter_mut().enumerate() {
                *word = self.column[lane * segment_height + row];
            }
        }
        self.output.resize(segment_height * lane_count, 0);
        self.kernel
            .step_tile_rows(is_odd, &self.input, &mut self.output);
        self.column.truncate(self.output.len());
        for (row, words) in self.output.chunks(lane_count).enumerate() {
            for (lane, &word) in words.iter().enumerate() {
                self.column[lane * segment_height + row] = word;
            }
        }
    }

    fn pack_words<C: ListCell>(&mut self, cells: &[C], min_x: i64) {
        self.words.clear();
        let mut set_bit = |position, bit: i64| match self.words.last_mut() {
            Some(last) if last.0 == position => last.1 |= 1 << bit,
            _ => self.words.push((position, 1 << bit)),
        };
        for cell in cells.iter().filter(|cell| cell.state() == 1) {
            let cell = cell.position();
            let offset = cell.x - min_x;
            let (strip, bit) = (offset / STRIP_WIDTH, offset % STRIP_WIDTH + 1);
            set_bit((strip, cell.y), bit);
            match bit {
                1 => set_bit((strip - 1, cell.y), STRIP_WIDTH + 1),
                STRIP_WIDTH => set_bit((strip + 1, cell.y), 0),
                _ => {}
            }
        }
        self.words.sort_unstable();
    }

    fn stack_words(&mut self) {
        self.positions.clear();
        self.column.clear();
        self.column.push(0);
        for &((strip, y), word) in &self.words {
            for position in [(strip, y - 1), (strip, y), (strip, y + 1)] {
                if self.positions.last() < Some(&position) {
                    self.positions.push(position);
                    self.column.push(0);
                }
            }
            self.column[self.positions.len() - 1] |= word;
        }
    }
}

/// Appends the cells of a strip's `word` without its halo. The first is at `start`.
#[inline]
fn append_cells<C: ListCell>(word: u64, start: Cell, cells: &mut Vec<C>) {
    for position in Cell::iter_word(word << 1 >> 2, start) {
        cells.push(C::from_state(position, 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::StateCell;
    use kvant_core::strategies::{pattern, rule, seeded};
    use kvant_core::{Engine, Reference};
    use kvant_kernel::SimdLevel;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(80))]

        #[test]
        fn agrees_with_the_reference(start in prop_oneof![pattern(rule(), 135), pattern(rule(), 62)], gap in prop_oneof![Just(0), 0..70i64]) {
            let start = &start | &start.translated(gap * 1000, gap);
            let mut reference = Reference::new(&start).unwrap();
            reference.step(1).unwrap();
            let expected = StateCell::list(&reference.to_pattern()).unwrap();
            for simd in SimdLevel::available() {
                let (cells, is_odd) = (StateCell::list(&start).unwrap(), start.generation().is_odd());
                prop_assert!(CellListStepper::new(start.rule(), Options::new().with_simd(simd)).step(&cells, is_odd) == expected);
            }
        }
    }
}
