//! One rank's rows, and a round of stepping them.
//!
//! With a halo depth of d, a round advances at most d generations:
//!
//! 1. The outer d rows at each end are sent to the neighbour there.
//! 2. While they travel, the band is stepped on its own. That leaves its outer d rows invalid.
//! 3. At each end, a small grid takes the neighbour's d rows and the band's former outer 2d rows. After
//!    it is stepped, its middle d rows are valid, and replace the band's.

use super::partition::Partition;
use super::rows::{count_row_words, read_rows, write_rows};
use kvant_core::{Engine, MemoryCap, Pattern, Result, Topology};
use kvant_life::{Grid, Options};
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

/// The number of generations between calls into MPI, which may move a message only during a call.
const PROGRESS_INTERVAL: u64 = 16;

/// An end of a band. Its value is the tag of the messages that leave through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum End {
    Top,
    Bottom,
}

/// An end of a band at which it has a neighbour.
#[derive(Debug)]
struct Boundary {
    end: End,
    neighbor: i32,
    /// Three halos high: the neighbour's, and two of the band's.
    grid: Grid,
}

#[derive(Debug)]
pub(super) struct RankBand {
    pub(super) grid: Grid,
    boundaries: Vec<Boundary>,
    halo_depth: u64,
}

impl RankBand {
    /// An empty band, with the rule and the generation of `template`, whose board is `width` wide.
    pub(super) fn new(
        template: &Pattern,
        width: u64,
        partition: Partition,
        rank: i32,
        options: Options,
    ) -> Result<Self> {
        // Each grid counts against what the earlier ones left of the cap.
        let mut remaining_bytes = options.memory_cap().bytes();
        let mut build_grid = |height| -> Result<Grid> {
            let topology = Topology::new(template.rule().topology().surface(), width, height)?;
            let rule = template.rule().clone().with_topology(topology);
            let empty = Pattern::new()
                .with_rule(rule)
                .with_generation(template.generation());
            let grid = Grid::with_options(
                &empty,
                options.with_memory_cap(MemoryCap::from_bytes(remaining_bytes)),
            )?;
            remaining_bytes = remaining_bytes.saturating_sub(grid.memory_bytes());
            Ok(grid)
        };
        let (rows, halo_depth) = (partition.rows(rank), partition.halo_depth);
        let grid = build_grid(rows.end - rows.start)?;
        let mut boundaries = Vec::new();
        for (end, neighbor) in [End::Top, End::Bottom]
            .into_iter()
            .zip(partition.neighbors(rank))
        {
            if let Some(neighbor) = neighbor {
                boundaries.push(Boundary {
                    end,
                    neighbor,
                    grid: build_grid(3 * halo_depth)?,
                });
            }
        }
        Ok(Self {
            grid,
            boundaries,
            halo_depth,
        })
    }

    /// Advances by at most `halo_depth` generations. The messages are exchanged even if it fails, so no
    /// neighbour is left waiting.
    pub(super) fn step_round(
        &mut self,
        communicator: &SimpleCommunicator,
        generations: u64,
    ) -> Result<()> {
        let (depth, height) = (self.halo_depth, self.grid.area().height);
        let halo_length = depth as usize * count_row_words(&self.grid);
        let mut result = Ok(());
        // For each boundary, the rows of its grid.
        let mut buffers = Vec::new();
        for boundary in &self.boundaries {
            let (rows, offset) = match boundary.end {
                End::Top => (0..2 * depth, halo_length),
                End::Bottom => (height - 2 * depth..height, 0),
            };
            let mut buffer = vec![0; 3 * halo_length];
            match read_rows(&self.grid, rows) {
                Ok(words) => buffer[offset..][..words.len()].copy_from_slice(&words),
                Err(error) => result = Err(error),
            }
            buffers.push(buffer);
        }

        let stepped = mpi::request::scope(|scope| {
            let (mut sends, mut receives) = (Vec::new(), Vec::new());
            for (boundary, buffer) in self.boundaries.iter().zip(&mut buffers) {
                let (first, rest) = buffer.split_at_mut(halo_length);
                let (outgoing, last) = rest.split_at_mut(halo_length);
                let (incoming, incoming_tag) = match boundary.end {
                    End::Top => (first, End::Bottom),
                    End::Bottom => (last, End::Top),
                };
                let neighbor = communicator.process_at_rank(boundary.neighbor);
                receives.push(neighbor.immediate_receive_into_with_tag(
                    scope,
                    incoming,
                    incoming_tag as i32,
                ));
                sends.push(neighbor.immediate_send_with_tag(
                    scope,
                    &*outgoing,
                    boundary.end as i32,
                ));
            }
            let stepped = (0..generations)
                .step_by(PROGRESS_INTERVAL as usize)
                .try_for_each(|done| {
                    communicator.any_process().immediate_probe();
                    self.grid.step(PROGRESS_INTERVAL.min(generations - done))
                });
            receives
                .into_iter()
                .for_each(|request| request.wait_without_status());
            sends
                .into_iter()
                .for_each(|request| request.wait_without_status());
            stepped
        });
        result.and(stepped)?;

        for (boundary, buffer) in self.boundaries.iter_mut().zip(&buffers) {
            write_rows(&mut boundary.grid, 0, buffer)?;
            boundary.grid.step(generations)?;
            let first_row = if boundary.end == End::Top {
                0
            } else {
                height - depth
            };
            write_rows(
                &mut self.grid,
                first_row,
                &read_rows(&boundary.grid, depth..2 * depth)?,
            )?;
        }
        Ok(())
    }
}
