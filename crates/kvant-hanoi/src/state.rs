//! Positions and moves, and their text.

use std::fmt;
use std::str::FromStr;

use crate::{Error, MAX_DISKS, MAX_PEGS};

/// A disk going from one peg to another, written `disk:from>to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Move {
    /// The disk; 1 is the smallest.
    pub disk: u32,
    /// The peg that it leaves, counted from 1.
    pub from: u8,
    /// The peg that it lands on.
    pub to: u8,
}

impl Move {
    /// On three pegs, the one that this move does not touch.
    pub fn idle_peg(self) -> u8 {
        crate::find_third_peg(self.from, self.to)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}>{}", self.disk, self.from, self.to)
    }
}

impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (disk, pegs) = text.trim().split_once(':')?;
            let (from, to) = pegs.split_once('>')?;
            let (disk, from, to) = (disk.parse().ok()?, from.parse().ok()?, to.parse().ok()?);
            Some(Self { disk, from, to })
        };
        parse().ok_or_else(|| Error::BadMove(text.into()))
    }
}

/// Disks 1 to k on three or more pegs, in any order.
///
/// As text, `/` separates the pegs, and each peg lists its disks from bottom to top with commas
/// or spaces between them. Up to nine disks need no separator.
///
/// ```
/// let state: kvant_hanoi::State = "32//1".parse()?;
/// assert_eq!(state.pegs(), [vec![3, 2], vec![], vec![1]]);
/// assert_eq!(state.to_string(), "3,2//1");
/// # Ok::<(), kvant_hanoi::Error>(())
/// ```
#[derive(Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Vec<Vec<u32>>"))]
#[cfg_attr(feature = "serde", serde(into = "Vec<Vec<u32>>"))]
pub struct State(pub(crate) Vec<Vec<u32>>);

impl State {
    /// Each peg's disks, from bottom to top.
    pub fn pegs(&self) -> &[Vec<u32>] {
        &self.0
    }

    /// The number of pegs.
    pub fn peg_count(&self) -> u8 {
        self.0.len() as u8
    }

    /// The number of disks.
    pub fn disk_count(&self) -> u32 {
        self.0.iter().map(|peg| peg.len() as u32).sum()
    }

    /// Whether every peg is sorted, so that no disk lies on a smaller one.
    pub fn is_regular(&self) -> bool {
        self.find_unsorted_disk().is_none()
    }

    /// The sorted state that has disk `d` on peg `disk_pegs[d - 1]`.
    pub(crate) fn regular(disk_pegs: &[u8], pegs: u8) -> Self {
        let mut state = Self(vec![Vec::new(); pegs.into()]);
        for (i, &peg) in disk_pegs.iter().enumerate().rev() {
            state.peg_mut(peg).push(i as u32 + 1);
        }
        state
    }

    pub(crate) fn peg(&self, peg: u8) -> &[u32] {
        &self.0[usize::from(peg - 1)]
    }

    pub(crate) fn peg_mut(&mut self, peg: u8) -> &mut Vec<u32> {
        &mut self.0[usize::from(peg - 1)]
    }

    /// Splits a peg into its buried disks and its *top run*, the longest sorted part at the top.
    pub(crate) fn split(&self, peg: u8) -> (&[u32], &[u32]) {
        let disks = self.peg(peg);
        let last_inversion = disks.array_windows().rposition(|[a, b]| a < b);
        disks.split_at(last_inversion.map_or(0, |i| i + 1))
    }

    /// The smallest disk that is at the bottom of a top run and lies on a smaller disk, and its peg.
    pub(crate) fn find_unsorted_disk(&self) -> Option<(u32, u8)> {
        let bottom = |peg| match self.split(peg) {
            ([], _) => None,
            (_, run) => Some((run[0], peg)),
        };
        (1..=self.peg_count()).filter_map(bottom).min()
    }

    /// The disks up to `largest` in the top runs, smallest first, and the peg of each.
    pub(crate) fn list_free_disks(&self, largest: u32) -> (Vec<u32>, Vec<u8>) {
        let mut free = Vec::new();
        for peg in 1..=self.peg_count() {
            let run = self.split(peg).1.iter().rev();
            free.extend(run.take_while(|&&d| d <= largest).map(|&d| (d, peg)));
        }
        free.sort();
        free.into_iter().unzip()
    }
}

pub(crate) fn check_size(disks: usize, pegs: usize) -> Result<(), Error> {
    match pegs {
        ..3 => Err(Error::TooFewPegs(pegs)),
        _ if pegs > MAX_PEGS.into() => Err(Error::TooManyPegs(pegs)),
        _ if disks > MAX_DISKS as usize => Err(Error::TooManyDisks(disks)),
        _ => Ok(()),
    }
}

// Not derived, because a search saves most of its allocations through `clone_from`.
impl Clone for State {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl TryFrom<Vec<Vec<u32>>> for State {
    type Error = Error;

    /// Takes each peg's disks from bottom to top.
    fn try_from(pegs: Vec<Vec<u32>>) -> Result<Self, Error> {
        let mut disks = pegs.concat();
        check_size(disks.len(), pegs.len())?;
        disks.sort_unstable();
        if let Some(&[disk, _]) = disks.array_windows().find(|[a, b]| a == b) {
            return Err(Error::RepeatedDisk(disk));
        }
        match (1..).zip(disks).find(|(expected, disk)| expected != disk) {
            Some((_, 0)) => Err(Error::BadDisk("0".into())),
            Some((expected, _)) => Err(Error::MissingDisk(expected)),
            None => Ok(Self(pegs)),
        }
    }
}

impl From<State> for Vec<Vec<u32>> {
    fn from(state: State) -> Self {
        state.0
    }
}

impl FromStr for State {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        fn split_words(peg: &str) -> impl Iterator<Item = &str> {
            let words = peg.split(|c: char| c == ',' || c.is_whitespace());
            words.filter(|word| !word.is_empty() && *word != "-")
        }
        let pegs = || text.split(['/', '|']);
        // Ten disks or more would include a 10, so without a 0 a lone word is a row of digits.
        let digits = pegs().all(|peg| split_words(peg).count() <= 1) && !text.contains('0');
        let disks = |peg| {
            let disks = split_words(peg).flat_map(|word| word.split_inclusive(move |_| digits));
            let parse = |disk: &str| disk.parse().map_err(|_| Error::BadDisk(disk.into()));
            disks.map(parse).collect::<Result<Vec<u32>, _>>()
        };
        pegs().map(disks).collect::<Result<Vec<_>, _>>()?.try_into()
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let peg = |disks: &Vec<u32>| Vec::from_iter(disks.iter().map(u32::to_string)).join(",");
        f.pad(&Vec::from_iter(self.0.iter().map(peg)).join("/"))
    }
}
