//! The solver for an unsorted start, which moves one out-of-order disk in each round.
//!
//! To move a disk, only the smaller disks in the top runs have to move first. They form a sorted
//! subpuzzle, for which every disk beneath them acts as an empty peg. The last round takes the sorted
//! state to the goal.

use crate::subtower_move::{MovePlanner, SubtowerMove};
use crate::{BigUint, Hanoi, MIDDLE_PEG, Move, State, find_third_peg};

/// Which disk a round moves.
#[derive(Clone, Copy, Debug)]
pub(crate) enum DiskOrder {
    /// The smallest that ends a top run by lying on a smaller disk.
    Misplaced,
    /// The top disk of peg 1.
    Pinaev,
}

/// Steps among some of the disks, which the steps number from 1.
pub(crate) struct Round {
    disks: Vec<u32>,
    planner: MovePlanner,
    steps: Vec<SubtowerMove>,
}

impl Round {
    pub(crate) fn length(&self) -> BigUint {
        self.planner.length(&self.steps)
    }

    pub(crate) fn moves(self) -> impl Iterator<Item = Move> {
        self.planner.expand(self.steps).map(move |step| Move {
            disk: self.disks[step.disk as usize - 1],
            ..step
        })
    }
}

/// The rounds from a state to the goal, planned as they are needed.
#[derive(Clone, Debug)]
pub(crate) struct RoundPlanner {
    hanoi: Hanoi,
    /// `None` once the goal is reached.
    state: Option<State>,
    order: DiskOrder,
}

impl RoundPlanner {
    pub(crate) fn new(hanoi: &Hanoi, start: &State, order: DiskOrder) -> Self {
        let (hanoi, state) = (hanoi.clone(), Some(start.clone()));
        Self {
            hanoi,
            state,
            order,
        }
    }

    fn select_move(&self, state: &State) -> Option<Move> {
        let (disk, from) = match self.order {
            DiskOrder::Misplaced => state.find_unsorted_disk()?,
            DiskOrder::Pinaev => (*state.peg(1).last()?, 1),
        };
        let can_land_on = |peg| state.peg(peg).last().is_none_or(|&top| top > disk);
        let to = match (self.order, self.hanoi.banned) {
            (DiskOrder::Pinaev, _) if !can_land_on(3) && can_land_on(2) => 2,
            (_, Some(banned)) if disk == banned => find_third_peg(from, MIDDLE_PEG),
            (_, Some(banned)) if disk > banned && from != MIDDLE_PEG => MIDDLE_PEG,
            _ if from == state.peg_count() => MIDDLE_PEG,
            _ => state.peg_count(),
        };
        Some(Move { disk, from, to })
    }
}

impl Iterator for RoundPlanner {
    type Item = Round;

    fn next(&mut self) -> Option<Round> {
        let mut state = self.state.take()?;
        let choice = self.select_move(&state);
        let (disks, disk_pegs) = state.list_free_disks(choice.map_or(u32::MAX, |step| step.disk));
        let banned = (self.hanoi.banned).and_then(|disk| disks.binary_search(&disk).ok());
        let planner = MovePlanner {
            pegs: state.peg_count(),
            banned: banned.map(|index| index as u32 + 1),
        };
        let steps = if let Some(Move { disk, from, to }) = choice {
            let (via, smaller) = (find_third_peg(from, to), disks.len() - 1);
            let mut steps = planner.gather(&disk_pegs[..smaller], via);
            steps.push(SubtowerMove::single(disks.len() as u32, from, to));
            for &peg in &disk_pegs {
                state.peg_mut(peg).pop();
            }
            state.peg_mut(via).extend(disks[..smaller].iter().rev());
            state.peg_mut(to).push(disk);
            self.state = Some(state);
            steps
        } else {
            planner.plan_route(&disk_pegs, &self.hanoi.goal.list_free_disks(u32::MAX).1)
        };
        Some(Round {
            disks,
            planner,
            steps,
        })
    }
}
