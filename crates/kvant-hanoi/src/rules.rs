//! The rules: which moves are legal, and what the goal is.

use kvant_puzzle::SeededRng;

use crate::state::check_size;
use crate::{Error, Illegal, MIDDLE_PEG, Method, Move, Puzzle, Solution, State};

/// A Hanoi puzzle: its disks, pegs and goal, and perhaps a disk banned from the middle peg.
///
/// A disk may land on an empty peg or on a larger top disk, whatever is buried beneath that.
///
/// ```
/// use kvant_hanoi::{Hanoi, Puzzle};
///
/// // The shortest path moves the largest disk twice.
/// let solution = Hanoi::with_goal("3/21/".parse()?)?.solve(&"21/3/".parse()?)?;
/// let moves: Vec<_> = solution.moves().map(|step| step.to_string()).collect();
/// assert_eq!(moves, ["3:2>3", "1:1>3", "2:1>2", "1:3>2", "3:3>1"]);
/// # Ok::<(), kvant_hanoi::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hanoi {
    pub(crate) goal: State,
    pub(crate) banned: Option<u32>,
}

impl Hanoi {
    /// The puzzle whose goal is the sorted tower on the last peg.
    pub fn new(disks: u32, pegs: u8) -> Result<Self, Error> {
        check_size(disks as usize, pegs.into())?;
        Self::with_goal(State::regular(&vec![pegs; disks as usize], pegs))
    }

    /// The puzzle with this goal, which must be sorted, since no move puts a disk on a smaller one.
    pub fn with_goal(goal: State) -> Result<Self, Error> {
        match goal.find_unsorted_disk() {
            Some((disk, _)) => Err(Error::UnsortedGoal(disk)),
            None => Ok(Self { goal, banned: None }),
        }
    }

    /// Tarasenko's variant, on three pegs: `disk` may never be on peg 2. It replaces any earlier ban.
    ///
    /// ```
    /// use kvant_hanoi::{Hanoi, Puzzle};
    ///
    /// let hanoi = Hanoi::new(5, 3)?.ban(2)?;
    /// assert_eq!(hanoi.solve(&hanoi.start())?.length(), 107u32.into());
    /// # Ok::<(), kvant_hanoi::Error>(())
    /// ```
    pub fn ban(mut self, disk: u32) -> Result<Self, Error> {
        let disks = self.goal.disk_count();
        if self.goal.peg_count() != 3 {
            return Err(Error::BanNeedsThreePegs);
        } else if !(1..=disks).contains(&disk) {
            return Err(Error::NoSuchDisk { disk, disks });
        }
        self.banned = Some(disk);
        self.check(&self.goal)?;
        Ok(self)
    }

    /// The usual start: the sorted tower on peg 1.
    pub fn start(&self) -> State {
        let disk_pegs = vec![1; self.goal.disk_count() as usize];
        State::regular(&disk_pegs, self.goal.peg_count())
    }

    /// A uniformly random sorted state that respects the ban. A seed gives the same state on every
    /// platform.
    pub fn random_state(&self, seed: u64) -> State {
        let (mut rng, peg_count) = (SeededRng::new(seed), self.goal.peg_count());
        let select_peg = |disk| match self.banned == Some(disk) {
            true => 1 + 2 * rng.next_below::<32>(2) as u8,
            false => 1 + rng.next_below::<32>(peg_count.into()) as u8,
        };
        let disk_pegs: Vec<u8> = (1..=self.goal.disk_count()).map(select_peg).collect();
        State::regular(&disk_pegs, peg_count)
    }

    /// As [`random_state`](Self::random_state), among all states, whether sorted or not.
    pub fn random_unsorted_state(&self, seed: u64) -> State {
        const SEPARATOR: u32 = 0;
        let mut rng = SeededRng::new(seed);
        let separators = std::iter::repeat_n(SEPARATOR, usize::from(self.goal.peg_count()) - 1);
        let mut items: Vec<u32> = (1..=self.goal.disk_count()).chain(separators).collect();
        // A state is an ordering of the disks and the separators between pegs.
        loop {
            for index in 1..items.len() {
                items.swap(index, rng.next_below::<32>(index as u64 + 1) as usize);
            }
            let state = State(
                items
                    .split(|&item| item == SEPARATOR)
                    .map(Vec::from)
                    .collect(),
            );
            if self.check(&state).is_ok() {
                return state;
            }
        }
    }

    /// The state to be reached.
    pub fn goal(&self) -> &State {
        &self.goal
    }

    /// Checks that `state` has this puzzle's disks and pegs and respects its ban.
    pub fn check(&self, state: &State) -> Result<(), Error> {
        let (found, expected) = (state.peg_count(), self.goal.peg_count());
        let (disk, disks) = (state.disk_count(), self.goal.disk_count());
        match self.banned {
            _ if found != expected => Err(Error::PegCount { found, expected }),
            _ if disk < disks => Err(Error::MissingDisk(disk + 1)),
            _ if disk > disks => Err(Error::NoSuchDisk { disk, disks }),
            Some(disk) if state.peg(MIDDLE_PEG).contains(&disk) => {
                Err(Error::BannedDiskOnMiddle(disk))
            }
            _ => Ok(()),
        }
    }

    fn check_move(&self, state: &State, Move { disk, from, to }: Move) -> Result<(), Illegal> {
        let top = |peg| match (1..=state.peg_count()).contains(&peg) {
            true => Ok(state.peg(peg).last().copied()),
            false => Err(Illegal::NoSuchPeg(peg)),
        };
        match (top(from)?, top(to)?) {
            _ if from == to => Err(Illegal::SamePeg),
            (lifted, _) if lifted != Some(disk) => Err(Illegal::NotOnTop(from)),
            (_, Some(under)) if under < disk => Err(Illegal::OnSmaller(under)),
            _ if to == MIDDLE_PEG && self.banned == Some(disk) => Err(Illegal::Banned),
            _ => Ok(()),
        }
    }
}

impl Puzzle for Hanoi {
    type State = State;
    type Move = Move;
    type Illegal = Illegal;
    type Solution = Result<Solution, Error>;

    fn moves(&self, state: &State) -> impl Iterator<Item = Move> {
        let pegs = || 1..=state.peg_count();
        let tops = pegs().filter_map(|from| Some((from, *state.peg(from).last()?)));
        tops.flat_map(move |(from, disk)| pegs().map(move |to| Move { disk, from, to }))
            .filter(|&step| self.check_move(state, step).is_ok())
    }

    fn apply(&self, state: &mut State, step: Move) -> Result<(), Illegal> {
        self.check_move(state, step)?;
        state.peg_mut(step.from).pop();
        state.peg_mut(step.to).push(step.disk);
        Ok(())
    }

    fn is_solved(&self, state: &State) -> bool {
        *state == self.goal
    }

    /// Solves `state` by [`Method::Auto`].
    fn solve(&self, state: &State) -> Result<Solution, Error> {
        self.solve_with(state, Method::Auto)
    }

    /// One digit for each disk: its peg, or 0 if it is buried. A buried disk has never moved, so
    /// the start says where it is.
    fn number(&self, state: &State) -> Option<u32> {
        let radix = u32::from(state.peg_count()) + 1;
        (radix.checked_pow(state.disk_count())).filter(|&count| count <= 1 << 28)?;
        let digits = |peg| {
            let run = state.split(peg).1.iter();
            run.map(move |disk| u32::from(peg) * radix.pow(disk - 1))
        };
        Some((1..=state.peg_count()).flat_map(digits).sum())
    }
}
