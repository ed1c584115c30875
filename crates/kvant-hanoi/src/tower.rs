//! The classic task and its three algorithms.

use crate::state::check_size;
use crate::subtower_move::{MovePlanner, SubtowerMove};
use crate::{BigUint, Error, Move, State};

/// The classic task: move a sorted tower from peg 1 to peg 3 of three.
///
/// It has one shortest solution, which the three iterators describe in three ways. Their memory
/// depends on the disks alone.
///
/// ```
/// use kvant_hanoi::Tower;
///
/// let tower = Tower::new(64)?;
/// assert_eq!(tower.length(), u64::MAX.into());
/// assert!(tower.recursive().take(1000).eq(tower.idle_peg().take(1000)));
/// assert_eq!(tower.move_at(1u64 << 63), Some("64:1>3".parse()?));
/// assert_eq!(tower.state_after(1u64 << 63).unwrap().pegs()[2], [64]);
/// # Ok::<(), kvant_hanoi::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tower {
    disks: u32,
}

impl Tower {
    /// A tower of this many disks.
    pub fn new(disks: u32) -> Result<Self, Error> {
        check_size(disks as usize, 3).map(|()| Self { disks })
    }

    /// The number of moves, 2<sup>disks</sup> − 1.
    pub fn length(self) -> BigUint {
        (BigUint::from(1u8) << self.disks) - 1u8
    }

    /// Moves all but the largest disk aside, moves that, and brings the others back on top.
    pub fn recursive(self) -> impl Iterator<Item = Move> {
        let (pegs, banned) = (3, None);
        MovePlanner { pegs, banned }.expand(vec![SubtowerMove::tower(self.disks, 1, 3)])
    }

    /// Alternates between stepping disk 1 around the pegs and the only move that leaves it alone.
    pub fn alternating(self) -> impl Iterator<Item = Move> {
        let (mut pegs, mut smallest_next) = (LinkedPegs::new(self.disks), false);
        // Disk 1's peg, and then the others in the order in which it will visit them.
        let mut ring = if self.disks.is_multiple_of(2) {
            [1, 2, 3]
        } else {
            [1, 3, 2]
        };
        std::iter::from_fn(move || {
            let [current, next, last] = ring;
            smallest_next = !smallest_next;
            if smallest_next {
                ring = [next, last, current];
                pegs.move_between(current, next)
            } else {
                pegs.move_between(next, last)
            }
        })
    }

    /// Fedorov's rule: the peg that a move leaves idle steps around the pegs, once a move.
    pub fn idle_peg(self) -> impl Iterator<Item = Move> {
        let mut pegs = LinkedPegs::new(self.disks);
        // The idle peg, and then the others in the order in which they will be idle.
        let mut ring = if self.disks.is_multiple_of(2) {
            [3, 2, 1]
        } else {
            [2, 3, 1]
        };
        std::iter::from_fn(move || {
            let [idle, next, last] = ring;
            ring = [next, last, idle];
            pegs.move_between(next, last)
        })
    }

    /// Move number `m`, counted from 1, without the moves before it. `None` if there is no such move.
    pub fn move_at(self, m: impl Into<BigUint>) -> Option<Move> {
        let m = m.into();
        let zeros = m.trailing_zeros().filter(|_| self.has_move(&m))?;
        let disk = zeros as u32 + 1;
        // Each disk always steps in the same direction, and has done so m >> disk times before.
        let stride = 2 - (self.disks - disk) % 2;
        let earlier = u32::try_from((m >> disk) % 3u8).ok()?;
        let [from, to] = [earlier, earlier + 1].map(|steps| (steps * stride % 3) as u8 + 1);
        Some(Move { disk, from, to })
    }

    /// The state after `m` moves, without making them. `None` if the solution is shorter than that.
    pub fn state_after(self, m: impl Into<BigUint>) -> Option<State> {
        let m = Some(m.into()).filter(|m| self.has_move(m))?;
        let mut disk_pegs = vec![0; self.disks as usize];
        let (mut from, mut via, mut to) = (1, 2, 3);
        // Each bit of m says whether its disk has crossed yet in the current level of the recursion.
        for (i, peg) in disk_pegs.iter_mut().enumerate().rev() {
            if m.bit(i as u64) {
                (*peg, from, via) = (to, via, from);
            } else {
                (*peg, to, via) = (from, via, to);
            }
        }
        Some(State::regular(&disk_pegs, 3))
    }

    fn has_move(self, m: &BigUint) -> bool {
        m.bits() <= self.disks.into()
    }
}

/// Three pegs as linked lists, so that a move is a few loads and stores.
struct LinkedPegs {
    /// The top disk of pegs 1 to 3. The floor counts as a disk larger than all others.
    top: [u32; 4],
    /// What each disk lies on.
    under: Vec<u32>,
}

impl LinkedPegs {
    fn new(disks: u32) -> Self {
        let floor = disks + 1;
        let (top, under) = ([floor, 1, floor, floor], (1..=floor).collect());
        Self { top, under }
    }

    /// Makes the only legal move between two pegs, unless the tower has arrived on peg 3.
    #[inline]
    fn move_between(&mut self, a: u8, b: u8) -> Option<Move> {
        if self.top[1] == self.top[2] {
            return None;
        }
        let top = |peg| self.top[usize::from(peg)];
        let (from, to) = if top(a) < top(b) { (a, b) } else { (b, a) };
        let (disk, landing) = (top(from), top(to));
        self.top[usize::from(from)] = std::mem::replace(&mut self.under[disk as usize], landing);
        self.top[usize::from(to)] = disk;
        Some(Move { disk, from, to })
    }
}
