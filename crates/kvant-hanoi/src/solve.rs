//! Method selection, and lazy solutions.

use crate::route::{is_tower, trim_matching_disks};
use crate::unsorted::{DiskOrder, Round, RoundPlanner};
use crate::{BigUint, Error, Hanoi, Move, Puzzle, State, Tower};

/// A way to solve a [`Hanoi`] puzzle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Method {
    /// [`Construct`](Self::Construct) from a sorted start on three pegs and between towers on more.
    /// Otherwise a search if that is quick, as it always is up to 11 disks on three pegs, 9 on
    /// four and 7 on five, and failing that the construction.
    #[default]
    Auto,
    /// [`Tower::recursive`], for the classic task only.
    Recursive,
    /// [`Tower::alternating`], for the classic task only.
    Alternating,
    /// [`Tower::idle_peg`], for the classic task only.
    IdlePeg,
    /// Works at any size: lifts each disk that lies on a smaller one, and then takes a direct route.
    /// On three pegs that route is a shortest one, and on more it moves subtowers by Frame-Stewart.
    Construct,
    /// The construction in Pinaev's article, for disks in any order on peg 1.
    Pinaev,
    /// Breadth-first search, which always succeeds up to 14 disks on three pegs, 11 on four and
    /// 9 on five.
    Search,
}

/// A sequence of moves from a start to the goal. It holds no list of moves, unless a search found it.
#[derive(Clone, Debug)]
pub struct Solution {
    source: MoveSource,
    optimal: bool,
}

#[derive(Clone, Debug)]
enum MoveSource {
    Listed(Vec<Move>),
    Alternating(Tower),
    IdlePeg(Tower),
    Built(RoundPlanner),
}

impl Hanoi {
    /// Solves `start` by the given method.
    pub fn solve_with(&self, start: &State, method: Method) -> Result<Solution, Error> {
        self.check(start)?;
        let (disks, pegs) = (start.disk_count(), start.peg_count());
        let (current, target) = (
            start.list_free_disks(disks).1,
            self.goal.list_free_disks(disks).1,
        );
        let (current, target) = trim_matching_disks(&current, &target);
        let regular = start.is_regular();
        let towers = regular && is_tower(current) && is_tower(target);
        // Bousch proved Frame-Stewart optimal for four pegs. For more, it is unproved.
        let proved = regular && (pegs == 3 || current.is_empty()) || towers && pegs == 4;

        let has_all_disks_on = |state: &State, peg| state.peg(peg).len() == disks as usize;
        let pinaev = pegs == 3 && self.banned.is_none() && has_all_disks_on(start, 1);
        let classic = pinaev && regular && has_all_disks_on(&self.goal, 3);
        let built = |order| MoveSource::Built(RoundPlanner::new(self, start, order));
        let (source, optimal) = match method {
            Method::Recursive | Method::Alternating | Method::IdlePeg if !classic => {
                return Err(Error::NotClassic);
            }
            Method::Pinaev if !pinaev => return Err(Error::NotPinaev),
            Method::Pinaev => (built(DiskOrder::Pinaev), false),
            Method::Alternating => (MoveSource::Alternating(Tower::new(disks)?), true),
            Method::IdlePeg => (MoveSource::IdlePeg(Tower::new(disks)?), true),
            Method::Search => (self.search_within(start, 80_000_000)?, true),
            Method::Auto if !proved && !towers => match self.search_within(start, 1 << 22) {
                Ok(source) => (source, true),
                Err(_) => (built(DiskOrder::Misplaced), false),
            },
            Method::Auto | Method::Recursive | Method::Construct => {
                (built(DiskOrder::Misplaced), proved)
            }
        };
        Ok(Solution { source, optimal })
    }

    /// Searches to the end if the sorted states, times the pairs of pegs to try in each, are at most
    /// `work_limit`. A larger puzzle gets a bounded search, which finds a goal that is near.
    fn search_within(&self, start: &State, work_limit: u64) -> Result<MoveSource, Error> {
        let (disks, pegs) = (start.disk_count(), u64::from(start.peg_count()));
        let max_states = match pegs.checked_pow(disks + 2) {
            Some(work) if work <= work_limit => usize::MAX,
            _ => (work_limit / ((u64::from(disks) + pegs) * pegs * pegs)) as usize,
        };
        let moves = self.search(start, max_states);
        moves
            .map(MoveSource::Listed)
            .or(Err(Error::TooLargeToSearch))
    }
}

impl Solution {
    /// The exact number of moves, found without making them.
    pub fn length(&self) -> BigUint {
        match &self.source {
            MoveSource::Listed(moves) => moves.len().into(),
            MoveSource::Alternating(tower) | MoveSource::IdlePeg(tower) => tower.length(),
            MoveSource::Built(rounds) => rounds.clone().map(|round| round.length()).sum(),
        }
    }

    /// Whether it is proved that no solution is shorter.
    pub fn is_optimal(&self) -> bool {
        self.optimal
    }

    /// The moves, generated on demand.
    pub fn moves(&self) -> Box<dyn Iterator<Item = Move> + Send> {
        self.clone().into_iter()
    }
}

impl IntoIterator for Solution {
    type Item = Move;
    type IntoIter = Box<dyn Iterator<Item = Move> + Send>;

    fn into_iter(self) -> Self::IntoIter {
        match self.source {
            MoveSource::Listed(moves) => Box::new(moves.into_iter()),
            MoveSource::Alternating(tower) => Box::new(tower.alternating()),
            MoveSource::IdlePeg(tower) => Box::new(tower.idle_peg()),
            MoveSource::Built(rounds) => Box::new(rounds.flat_map(Round::moves)),
        }
    }
}
