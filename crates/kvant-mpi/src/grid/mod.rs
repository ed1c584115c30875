//! A bounded board in bands of rows, one on each rank.

mod band;
mod partition;
mod rows;

use crate::MpiError;
use crate::collective::{gather_all, share_failure, share_result};
use crate::error::Failure;
use band::RankBand;
use kvant_core::random::RandomCells;
use kvant_core::{
    Bounds, Budget, Count, Engine, MemoryCap, Pattern, PatternBuilder, Rect, Rule, Topology,
};
use kvant_life::Options;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use partition::Partition;
use rows::{add_rows, clear_padding, count_row_words, read_rows, write_rows};
use std::collections::BTreeMap;
use std::fmt;

/// The number of rows in a message of [`DistributedGrid::gather`].
const GATHER_ROW_COUNT: u64 = 64;

/// A torus or a walled plane under a 3x3 or Generations rule. Each rank holds one band of its rows in a
/// [`Grid`](kvant_life::Grid), and the cells are those of one `Grid` for any number of ranks.
pub struct DistributedGrid {
    communicator: SimpleCommunicator,
    rule: Rule,
    generation: Count,
    area: Rect,
    partition: Partition,
    /// `None` on a rank that has no rows.
    band: Option<RankBand>,
}

impl DistributedGrid {
    /// Starts from `pattern`, with its generation, on the board that its rule names. Each rank takes only
    /// the cells in its own band, so it may pass the whole pattern or just those. The memory cap is for
    /// each rank.
    ///
    /// # Errors
    /// Unless the board is a finite torus without a shift or a walled plane, and all ranks pass the same
    /// rule and generation; or as for [`Grid::with_options`](kvant_life::Grid::with_options).
    pub fn new(
        communicator: &impl Communicator,
        pattern: &Pattern,
        options: Options,
    ) -> Result<Self, MpiError> {
        let communicator = communicator.duplicate();
        let (rule, rank) = (pattern.rule(), communicator.rank());
        let own_job = format!("{rule} at generation {}", pattern.generation());
        let first_job = gather_all(&communicator, &own_job).swap_remove(0);
        let board = match own_job == first_job {
            true => classify_board(rule),
            false => Err(format!(
                "the pattern is {own_job}, but that of rank 0 is {first_job}"
            )),
        };
        let (area, wraps) = share_result(&communicator, board)?;
        let partition = Partition::new(area.width, area.height, wraps, communicator.size() as u64);
        let mut grid = Self {
            communicator,
            rule: rule.clone(),
            generation: pattern.generation().clone(),
            area,
            partition,
            band: None,
        };
        let load_band = || -> kvant_core::Result<_> {
            pattern.check()?;
            let Some(band_area) = grid.band_area() else {
                return Ok(None);
            };
            let mut band = RankBand::new(pattern, area.width, partition, rank, options)?;
            let cells = pattern
                .cropped(band_area)
                .translated(0, band.grid.area().y - band_area.y);
            band.grid.paste(&cells)?;
            Ok(Some(band))
        };
        grid.band = share_result(&grid.communicator, load_band())?;
        Ok(grid)
    }

    /// The rule, with the whole board. Not collective.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The generation. Not collective.
    pub fn generation(&self) -> &Count {
        &self.generation
    }

    /// This rank's part of the board. A board with fewer than two rows for each rank leaves the last
    /// ranks none. Not collective.
    pub fn band_area(&self) -> Option<Rect> {
        let rows = self.partition.rows(self.communicator.rank());
        let (y, height) = (self.area.y + rows.start as i64, rows.end - rows.start);
        (height > 0).then_some(Rect {
            y,
            height,
            ..self.area
        })
    }

    /// This rank's band, with the distance from its grid's coordinates down to the board's.
    fn locate_band(&self) -> Option<(&RankBand, i64)> {
        let band = self.band.as_ref()?;
        Some((band, self.band_area()?.y - band.grid.area().y))
    }

    /// This rank's cells, at their positions on the board. Not collective.
    pub fn band_pattern(&self) -> Pattern {
        let cells = match self.locate_band() {
            Some((band, y_offset)) => band.grid.to_pattern().translated(0, y_offset),
            None => Pattern::new(),
        };
        self.attach_rule_and_generation(cells)
    }

    fn attach_rule_and_generation(&self, cells: Pattern) -> Pattern {
        (cells.with_anchor(kvant_core::pattern::Anchor::Fixed))
            .with_rule(self.rule.clone())
            .with_generation(&self.generation)
    }

    /// Replaces the cells with the soup that [`Grid::randomize`](kvant_life::Grid::randomize) makes for
    /// the whole board. A rank generates and discards the rows above its band.
    ///
    /// # Errors
    /// If the density is not between 0 and 1.
    pub fn randomize(&mut self, density: f64, seed: u64) -> Result<(), MpiError> {
        let rows = self.partition.rows(self.communicator.rank());
        let plane_length = self.area.width.div_ceil(64) as usize;
        let mut fill = || -> kvant_core::Result<()> {
            let mut random = RandomCells::new(density, seed)?;
            let Some(band) = &mut self.band else {
                return Ok(());
            };
            for _ in 0..rows.start * plane_length as u64 {
                random.next_word();
            }
            let row_length = count_row_words(&band.grid);
            for first_row in (0..rows.end - rows.start).step_by(64) {
                let row_count = (rows.end - rows.start - first_row).min(64) as usize;
                let mut words = vec![0; row_count * row_length];
                for row in words.chunks_exact_mut(row_length) {
                    row[..plane_length].fill_with(|| random.next_word());
                    clear_padding(row, self.area.width);
                }
                write_rows(&mut band.grid, first_row, &words)?;
            }
            Ok(())
        };
        let result = fill();
        share_result(&self.communicator, result)
    }

    /// Advances by `generations`, which must be the same on all ranks, and reports each generation at
    /// which the halos are exchanged to `budget`.
    ///
    /// # Errors
    /// [`MpiError::Stopped`] if any rank's budget stops. All ranks are then at the same generation, which
    /// is a later one than before the call, and can continue.
    pub fn advance(&mut self, generations: &Count, budget: &Budget) -> Result<(), MpiError> {
        let (budget, rank) = (budget.start(), self.communicator.rank());
        let goal = &self.generation + generations;
        let goals = gather_all(&self.communicator, &goal);
        let mut result = match goal == goals[0] {
            true => Ok(()),
            false => Err(Failure::new(
                rank,
                format_args!(
                    "the final generation is {goal}, but that of rank 0 is {}",
                    goals[0]
                ),
            )),
        };
        loop {
            share_failure(&self.communicator, result)?;
            let Some(remaining) = goal
                .checked_sub(&self.generation)
                .filter(|count| *count > 0)
            else {
                return Ok(());
            };
            let round = remaining
                .to_u64()
                .unwrap_or(u64::MAX)
                .min(self.partition.halo_depth);
            let stepped = (self.band.iter_mut())
                .try_for_each(|band| band.step_round(&self.communicator, round));
            self.generation = &self.generation + round;
            budget.report(&self.generation);
            result = match (stepped, budget.check()) {
                (Err(error), _) => Err(Failure::new(rank, error)),
                (_, Err(stop)) if self.generation < goal => Err(Failure::from_stop(rank, stop)),
                _ => Ok(()),
            };
        }
    }

    /// The number of cells on the whole board whose state is not 0.
    pub fn population(&self) -> Count {
        let own = self
            .band
            .as_ref()
            .map_or(Count::ZERO, |band| band.grid.population());
        gather_all(&self.communicator, &own)
            .iter()
            .fold(Count::ZERO, |sum, count| &sum + count)
    }

    /// The population of each nonzero state that occurs, in order of state.
    pub fn state_counts(&self) -> Vec<(u8, Count)> {
        let mut totals = BTreeMap::<u8, Count>::new();
        for (state, count) in
            gather_all(&self.communicator, &self.band_pattern().state_counts()).concat()
        {
            let total = totals.entry(state).or_default();
            *total = &*total + &count;
        }
        totals.into_iter().collect()
    }

    /// The bounding box of the cells whose state is not 0.
    pub fn bounds(&self) -> Option<Bounds> {
        let own = self.locate_band().and_then(|(band, y_offset)| {
            let bounds = band.grid.bounds()?;
            Some(Bounds {
                y: &bounds.y + y_offset,
                ..bounds
            })
        });
        gather_all(&self.communicator, &own)
            .into_iter()
            .flatten()
            .reduce(|union, bounds| union.union(&bounds))
    }

    /// The whole board on rank 0, and `None` on the others.
    ///
    /// # Errors
    /// If the pattern exceeds rank 0's `memory_cap`. Use [`band_pattern`](Self::band_pattern) then.
    pub fn gather(&self, memory_cap: MemoryCap) -> Result<Option<Pattern>, MpiError> {
        let own_rank = self.communicator.rank();
        let mut builder = PatternBuilder::with_memory_cap(memory_cap);
        let mut result = Ok(());
        for rank in
            (0..self.partition.band_count as i32).filter(|&rank| own_rank == 0 || own_rank == rank)
        {
            let rows = self.partition.rows(rank);
            for start in rows.clone().step_by(GATHER_ROW_COUNT as usize) {
                let words = match self.band.as_ref().filter(|_| rank == own_rank) {
                    Some(band) => {
                        let end = rows.end.min(start + GATHER_ROW_COUNT);
                        let words = read_rows(&band.grid, start - rows.start..end - rows.start);
                        words
                            .map_err(|error| result = Err(error))
                            .unwrap_or_default()
                    }
                    None => self.communicator.process_at_rank(rank).receive_vec().0,
                };
                if own_rank == 0 {
                    let area = Rect {
                        y: self.area.y + start as i64,
                        ..self.area
                    };
                    result = result
                        .and_then(|()| add_rows(&mut builder, area, self.rule.planes(), &words));
                } else {
                    // A synchronous send keeps rank 0 from buffering the rows of every rank.
                    self.communicator
                        .process_at_rank(0)
                        .synchronous_send(&words[..]);
                }
            }
        }
        share_result(&self.communicator, result)?;
        Ok((own_rank == 0).then(|| self.attach_rule_and_generation(builder.build())))
    }
}

/// The area of a supported board, and whether it is a torus.
fn classify_board(rule: &Rule) -> Result<(Rect, bool), String> {
    let topology = rule.topology();
    let classify = |area: Rect| {
        let is_torus = Topology::torus(area.width, area.height) == Ok(topology);
        (is_torus || Topology::walled(area.width, area.height) == Ok(topology))
            .then_some((area, is_torus))
    };
    topology.area().filter(|_| rule.is_life_like()).and_then(classify).ok_or_else(|| {
        format!(
            "MPI runs a 3x3 or Generations rule on a finite torus without a shift or on a walled plane, \
             such as B3/S23:T4096,4096, and not {rule}"
        )
    })
}

impl fmt::Debug for DistributedGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistributedGrid")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .field("band_area", &self.band_area())
            .finish_non_exhaustive()
    }
}
