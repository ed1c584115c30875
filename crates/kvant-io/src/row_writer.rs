//! A cursor that writes rows from left to right and passes them to the builder a word at a time.

use crate::budget_poller::BudgetPoller;
use crate::{Result, Syntax};
use kvant_core::{Budget, COORD_LIMIT, MemoryCap, Pattern, PatternBuilder, tile};

pub(crate) struct RowWriter<'a> {
    builder: PatternBuilder,
    poller: BudgetPoller<'a>,
    x: i64,
    y: i64,
    /// The largest `x` at which a row has ended.
    max_x: i64,
    /// The tile column of `words`.
    tile_column: i64,
    /// For each plane, the buffered cells of row `y`.
    words: [u64; tile::MAX_PLANES],
    /// The number of planes in use.
    plane_count: usize,
}

impl<'a> RowWriter<'a> {
    /// A cursor at (0, 0).
    pub(crate) fn new(memory_cap: MemoryCap, budget: &'a Budget) -> Self {
        Self {
            builder: PatternBuilder::with_memory_cap(memory_cap),
            poller: BudgetPoller::new(budget),
            x: 0,
            y: 0,
            max_x: 0,
            tile_column: 0,
            words: [0; tile::MAX_PLANES],
            plane_count: 1,
        }
    }

    /// The x and y of the next cell.
    pub(crate) fn cursor(&self) -> (i64, i64) {
        (self.x, self.y)
    }

    /// The length of the longest row, dead cells included, if rows start at x = 0.
    pub(crate) fn max_row_length(&self) -> u64 {
        self.max_x.max(self.x) as u64
    }

    /// Writes `length` < 64 two-state cells, least significant bit first.
    #[inline(always)]
    pub(crate) fn write_bits(&mut self, bits: u64, length: u32) -> Result<()> {
        let offset = self.select_word()? as u32;
        self.words[0] |= bits << offset;
        self.x += i64::from(length);
        if offset + length >= 64 {
            self.select_word()?;
            self.words[0] = bits >> (64 - offset);
        }
        Ok(())
    }

    /// Writes `length` cells in `state`.
    #[inline(always)]
    pub(crate) fn write_run(&mut self, length: u64, state: u8) -> Result<()> {
        let end = add_checked(self.x, length)?;
        if state != 0 {
            let offset = self.select_word()?;
            if length > 64 - offset {
                self.builder.add_run(self.x, self.y, length, state)?;
                self.poller.add_work(length / 64 + 1)?;
            } else if state == 1 && self.plane_count == 1 {
                self.words[0] |= tile::low_bits(length) << offset;
            } else {
                let (mask, bits) = (tile::low_bits(length) << offset, tile::state_to_bits(state));
                self.plane_count = self.plane_count.max(tile::planes_for(state));
                for (plane, word) in self.words[..self.plane_count].iter_mut().enumerate() {
                    *word |= mask * u64::from(bits >> plane & 1);
                }
            }
        }
        self.x = end;
        Ok(())
    }

    /// Makes `words` the words that contain `x`, and returns the bit offset of `x`.
    #[inline(always)]
    fn select_word(&mut self) -> Result<u64> {
        if self.x >> 6 != self.tile_column {
            self.flush()?;
            self.tile_column = self.x >> 6;
        }
        Ok(self.x as u64 % 64)
    }

    /// Moves down by `row_count` rows and to column `x`.
    pub(crate) fn move_down(&mut self, row_count: u64, x: i64) -> Result<()> {
        self.move_to(x, add_checked(self.y, row_count)?)
    }

    /// Moves to a cell that is at most one beyond `COORD_LIMIT`.
    pub(crate) fn move_to(&mut self, x: i64, y: i64) -> Result<()> {
        self.flush()?;
        self.max_x = self.max_x.max(self.x);
        (self.x, self.y) = (x, y);
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let words = &mut self.words[..self.plane_count];
        if words.iter().any(|&word| word != 0) {
            let tiles = (self.builder).tile_mut(self.tile_column, self.y >> 6, self.plane_count)?;
            for (tile, word) in tiles.iter_mut().zip(words) {
                tile[self.y as usize % tile::SIDE] |= std::mem::take(word);
            }
            self.poller.add_work(1)?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Pattern> {
        self.flush()?;
        Ok(self.builder.build())
    }
}

#[inline(always)]
fn add_checked(coordinate: i64, distance: u64) -> Result<i64, Syntax> {
    let sum = coordinate.checked_add_unsigned(distance);
    sum.filter(|&sum| sum <= COORD_LIMIT + 1)
        .ok_or(Syntax::CountTooLarge)
}
