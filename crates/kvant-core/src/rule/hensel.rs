//! Alan Hensel's letters for the arrangements of neighbours, up to rotation and reflection.

use super::table::{CENTRE, E, N, NE, NW, S, SE, SW, Surroundings, W};
use crate::Symmetry;
use std::sync::LazyLock;

/// For one to four live neighbours, each letter with one of its arrangements. With five to seven the
/// letter is that of the dead neighbours.
const ARRANGEMENTS: [&[(char, u16)]; 5] = [
    &[],
    &[('c', NE), ('e', N)],
    &[
        ('a', N | NE),
        ('c', NE | SE),
        ('e', N | E),
        ('i', N | S),
        ('k', N | SE),
        ('n', NE | SW),
    ],
    &[
        ('a', N | NE | E),
        ('c', NE | SE | SW),
        ('e', N | E | S),
        ('i', NW | N | NE),
        ('j', N | NE | W),
        ('k', N | E | SW),
        ('n', N | NE | SE),
        ('q', N | NE | SW),
        ('r', N | NE | S),
        ('y', N | SE | SW),
    ],
    &[
        ('a', N | NE | E | SE),
        ('c', NE | SE | SW | NW),
        ('e', N | E | S | W),
        ('i', N | NE | SE | S),
        ('j', N | NE | S | W),
        ('k', N | NE | SE | W),
        ('n', NW | N | NE | SE),
        ('q', N | NE | E | SW),
        ('r', N | NE | E | S),
        ('t', NW | N | NE | S),
        ('w', N | NE | SW | W),
        ('y', N | NE | SE | SW),
        ('z', N | NE | S | SW),
    ],
];

/// The letters for a count of 0 to 8, in alphabetical order, each with one of its arrangements.
pub(super) fn letters(count: u32) -> impl Iterator<Item = (char, Surroundings)> + Clone {
    let flip = if count > 4 { 511 & !CENTRE } else { 0 };
    let listed = ARRANGEMENTS[count.min(8 - count) as usize].iter();
    listed.map(move |&(letter, cells)| (letter, Surroundings(cells ^ flip)))
}

/// The position of the arrangement's letter among the [`letters`] for its count; 0 if it has none.
pub(super) fn letter_index(cells: Surroundings) -> u8 {
    static INDICES: LazyLock<[u8; 512]> = LazyLock::new(|| {
        let mut indices = [0; 512];
        for ((_, cells), index) in (1..8).flat_map(|count| letters(count).zip(0..)) {
            for symmetry in Symmetry::ALL {
                indices[usize::from(cells.transformed(symmetry).0)] = index;
            }
        }
        indices
    });
    INDICES[usize::from(cells.0 & !CENTRE)]
}
