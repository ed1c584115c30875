//! The copies that give each band the rows above and below it.

use super::halo_columns::rotate_lanes;
use super::layout::{Boundary, GridLayout};
use super::storage::GridStorage;
use kvant_kernel::Lanes;
use std::collections::BTreeMap;

/// A slab, and a row in it. Halo rows have negative indices, or indices past the band's end.
pub(super) type SlabRow = (usize, isize);

/// Fills some lanes of a halo row from one stored row, or clears them.
#[derive(Clone, Debug)]
pub(super) struct HaloCopy {
    /// The distance in rows from the band. A pass of fewer generations does not need this copy.
    distance: usize,
    destination: SlabRow,
    source: Option<SlabRow>,
    /// All ones in the lanes to fill.
    mask: Lanes,
    /// Lane i comes from lane `(i + rotation) % Lanes::COUNT`.
    rotation: usize,
}

impl HaloCopy {
    /// Copies `count` vectors of `cells`. `locate(cells, row, i)` returns vector i of a row.
    #[inline(always)]
    pub(super) fn apply<T: ?Sized>(
        &self,
        cells: &mut T,
        count: usize,
        locate: impl Fn(&mut T, SlabRow, usize) -> &mut Lanes,
    ) {
        let Some(source) = self.source else {
            return (0..count).for_each(|index| {
                locate(cells, self.destination, index).copy_masked(&Lanes::default(), &self.mask)
            });
        };
        // The rows may be the same: a short band's halo shares a row with other bands' cells.
        macro_rules! copy_with_constant_rotation {
            ($($rotation:literal)*) => {
                match self.rotation {
                    $($rotation => for index in 0..count {
                        let rotated = rotate_lanes::<{ Lanes::COUNT }>(locate(cells, source, index), $rotation);
                        locate(cells, self.destination, index).copy_masked(&rotated, &self.mask);
                    })*
                    rotation => unreachable!("rotation {rotation} is not below `Lanes::COUNT`"),
                }
            };
        }
        copy_with_constant_rotation!(0 1 2 3 4 5 6 7);
    }
}

#[derive(Clone, Debug)]
pub(super) struct HaloExchange(Vec<HaloCopy>);

impl HaloExchange {
    /// Plans the copies for `depth` rows on each side. Lanes that come from the same stored row are
    /// copied together, so on most boards a halo row takes one or two copies.
    pub(super) fn new(layout: &GridLayout, depth: usize) -> Self {
        let height = layout.height as isize;
        let mut lane_masks = BTreeMap::<_, u8>::new();
        for (band, rows) in (0..layout.slab_count).flat_map(|slab| layout.bands(slab)) {
            for distance in 1..=depth {
                for row in [-(distance as isize), (rows.len() + distance - 1) as isize] {
                    let y = rows.start as isize + row;
                    let source = match layout.y_boundary {
                        _ if (0..height).contains(&y) => Some(layout.locate_row(y as usize)),
                        Boundary::Wrap => Some(layout.locate_row(y.rem_euclid(height) as usize)),
                        Boundary::Wall => None,
                        Boundary::Seam => continue,
                    };
                    let rotation = source.map_or(0, |(source, _)| {
                        (Lanes::COUNT + source.lane - band.lane) % Lanes::COUNT
                    });
                    let source = source.map(|(band, row)| (band.slab, row as isize));
                    *lane_masks
                        .entry(((band.slab, row), source, distance, rotation))
                        .or_default() |= layout.lane_mask(band);
                }
            }
        }
        let copies =
            lane_masks
                .into_iter()
                .map(
                    |((destination, source, distance, rotation), lane_mask)| HaloCopy {
                        distance,
                        destination,
                        source,
                        mask: Lanes::masked(lane_mask, !0),
                        rotation,
                    },
                );
        Self(copies.collect())
    }

    pub(super) fn copies(&self) -> &[HaloCopy] {
        &self.0
    }

    /// Fills the halo rows that a pass of `generations` needs.
    #[inline(always)]
    pub(super) fn fill_halo_rows(&self, storage: &mut GridStorage, generations: usize) {
        let stride = storage.layout.stride();
        for copy in self.0.iter().filter(|copy| copy.distance <= generations) {
            let start = |row| storage.row_range(row).start;
            let starts = (
                start(copy.destination.1),
                copy.source.map_or(0, |(_, row)| start(row)),
            );
            copy.apply(
                &mut storage.slabs[..],
                stride,
                #[inline(always)]
                |slabs, (slab, row), index| {
                    &mut slabs[slab][index
                        + if row == copy.destination.1 {
                            starts.0
                        } else {
                            starts.1
                        }]
                },
            );
        }
    }
}
