//! A rule's next-state function, as one bit for each of the 512 states of a 3x3 square.

use crate::Symmetry;

/// The live cells of a 3x3 square.
///
/// From bit 8 down to bit 0 they are NW, N, NE, W, the centre, E, SW, S and SE, as in a MAP rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Surroundings(pub(super) u16);

pub(super) const NW: u16 = 1 << 8;
pub(super) const N: u16 = 1 << 7;
pub(super) const NE: u16 = 1 << 6;
pub(super) const W: u16 = 1 << 5;
pub(super) const CENTRE: u16 = 1 << 4;
pub(super) const E: u16 = 1 << 3;
pub(super) const SW: u16 = 1 << 2;
pub(super) const S: u16 = 1 << 1;
pub(super) const SE: u16 = 1;

impl Surroundings {
    /// No live cells.
    pub const EMPTY: Self = Self(0);
    /// Nine live cells.
    pub const FULL: Self = Self(511);

    /// All 512.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..512).map(Self)
    }

    /// The square in which the cell at each offset dx, dy from the centre is live if `live` says so.
    pub fn from_fn(mut live: impl FnMut(i64, i64) -> bool) -> Self {
        Self((0..9).fold(0, |bits, i| {
            bits << 1 | u16::from(live(i % 3 - 1, i / 3 - 1))
        }))
    }

    /// Whether the cell at this offset from the centre is live. None outside the square is.
    #[inline]
    pub fn at(self, dx: i64, dy: i64) -> bool {
        (-1..=1).contains(&dx) && (-1..=1).contains(&dy) && self.0 >> (4 - 3 * dy - dx) & 1 == 1
    }

    /// Whether the centre is live.
    pub const fn centre(self) -> bool {
        self.0 & CENTRE != 0
    }

    /// How many of the eight cells around the centre are live.
    pub const fn count(self) -> u32 {
        Neighbourhood::Moore.count(self)
    }

    /// The square in which each cell is what this one has where `symmetry` takes that cell.
    pub(super) fn transformed(self, symmetry: Symmetry) -> Self {
        Self::from_fn(|dx, dy| {
            let (dx, dy) = symmetry.apply(dx, dy);
            self.at(dx, dy)
        })
    }
}

/// The cells that count as neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Neighbourhood {
    /// All eight.
    Moore,
    /// All but the north-east and the south-west.
    Hexagonal,
    /// North, east, south and west.
    VonNeumann,
}

impl Neighbourhood {
    const fn mask(self) -> u16 {
        match self {
            Self::Moore => 511 & !CENTRE,
            Self::Hexagonal => 511 & !(CENTRE | NE | SW),
            Self::VonNeumann => N | E | S | W,
        }
    }

    /// Whether the cell at this offset from the centre is a neighbour.
    #[inline]
    pub fn contains(self, dx: i64, dy: i64) -> bool {
        Surroundings(self.mask()).at(dx, dy)
    }

    /// The number of neighbours.
    pub const fn size(self) -> u32 {
        self.mask().count_ones()
    }

    /// The number of live neighbours.
    pub const fn count(self, cells: Surroundings) -> u32 {
        (cells.0 & self.mask()).count_ones()
    }
}

/// An outer-totalistic rule: bit n of each set stands for n live neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Totals {
    /// The counts at which a dead cell is born.
    pub birth: u16,
    /// The counts at which a live cell survives.
    pub survival: u16,
}

/// Whether the centre is live next, for each of the [`Surroundings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table([u64; 8]);

impl Table {
    pub(super) const EMPTY: Self = Self([0; 8]);

    /// Conway's Life.
    pub const LIFE: Self = Self::from_totals(
        Totals {
            birth: 0b1000,
            survival: 0b1100,
        },
        Neighbourhood::Moore,
    );

    /// The table of a function.
    pub fn from_fn(mut next: impl FnMut(Surroundings) -> bool) -> Self {
        let mut table = Self::EMPTY;
        Surroundings::all().for_each(|cells| table.add(cells, next(cells)));
        table
    }

    /// The table of an outer-totalistic rule.
    pub const fn from_totals(totals: Totals, neighbourhood: Neighbourhood) -> Self {
        let mut table = Self::EMPTY;
        let mut cells = Surroundings::EMPTY;
        while cells.0 < 512 {
            let counts = if cells.centre() {
                totals.survival
            } else {
                totals.birth
            };
            table.add(cells, counts >> neighbourhood.count(cells) & 1 == 1);
            cells.0 += 1;
        }
        table
    }

    const fn add(&mut self, cells: Surroundings, live: bool) {
        self.0[cells.0 as usize / 64] |= (live as u64) << (cells.0 % 64);
    }

    /// Whether the centre is live next.
    #[inline]
    pub fn next(&self, cells: Surroundings) -> bool {
        self.0[usize::from(cells.0 / 64)] >> (cells.0 % 64) & 1 == 1
    }

    /// The counts for birth and survival, if nothing else about the neighbours matters.
    pub fn totals(&self, neighbourhood: Neighbourhood) -> Option<Totals> {
        let mut totals = Totals::default();
        for cells in Surroundings::all().filter(|&cells| self.next(cells)) {
            let counts = if cells.centre() {
                &mut totals.survival
            } else {
                &mut totals.birth
            };
            *counts |= 1 << neighbourhood.count(cells);
        }
        (Self::from_totals(totals, neighbourhood) == *self).then_some(totals)
    }

    /// The table that does to a rotated or reflected pattern what this one does to the original.
    #[must_use]
    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        Self::from_fn(|cells| self.next(cells.transformed(symmetry)))
    }

    /// Whether the table is invariant under rotation and reflection.
    pub fn is_isotropic(&self) -> bool {
        [Symmetry::FlipX, Symmetry::Transpose]
            .iter()
            .all(|&symmetry| self.transformed(symmetry) == *self)
    }

    /// The table with live and dead exchanged in what it reads, in what it writes, or in both.
    pub(super) fn inverted(&self, input: bool, output: bool) -> Self {
        let mut words = self.0;
        if input {
            words = words.map(u64::reverse_bits);
            words.reverse();
        }
        Self(words.map(|word| if output { !word } else { word }))
    }
}
