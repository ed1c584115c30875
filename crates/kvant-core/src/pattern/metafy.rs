//! Substitution of a tile for each cell, as in building a pattern from metacells.
//!
//! With a pitch of 2^p, a node of level k in the pattern becomes a node of level k + p in the result,
//! so shared nodes stay shared. A tile that overhangs the pitch is cut into four pieces, each of which
//! is substituted into a shifted copy of the pattern.

use super::Pattern;
use crate::quadtree::{Combine, LEAF_LEVEL, NodeId, Quadtree};
use crate::tile::{self, SIDE, Tile};
use crate::{Bounds, Coord, Count, Error, MemoryCap, Topology};
use std::array;

/// By default, tiles may exceed the pitch by one part in this many.
const OVERHANG_DIVISOR: u8 = 32;
/// Up to this level, a square of the pattern is identified by its cells.
const BITS_LEVEL: u32 = 3;

/// Replaces each cell of a pattern with one of two tiles, without expanding the pattern.
///
/// The cell at (x, y) becomes its tile translated by (x, y) times the pitch. Every cell of the
/// pattern's bounded board, or else of its bounds, is replaced. The result has the `on` tile's rule.
///
/// ```
/// # use kvant_core::{Pattern, pattern::Metafier};
/// let glider = Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
/// let dot = Pattern::from_cells([(0, 0)])?;
/// let result = Metafier::new(&dot, &glider).with_pitch(8).apply(&glider)?;
/// assert_eq!(result.population(), 5 * 5 + 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Metafier {
    off: Pattern,
    on: Pattern,
    pitch: Option<Count>,
    margin: u64,
    memory_cap: MemoryCap,
}

/// Why [`Metafier::apply`] failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MetafyError {
    /// The pitch is not a power of two, or is less than half of the tiles' size.
    #[error(
        "invalid pitch {pitch}: expected a power of two, at least half of the tile size {tile_size}"
    )]
    Pitch {
        /// The requested pitch.
        pitch: Count,
        /// The longer side of the rectangle that holds both tiles.
        tile_size: Count,
    },
    /// The result exceeds the memory cap, or has a state that its rule lacks.
    #[error(transparent)]
    Pattern(#[from] Error),
}

impl Metafier {
    /// `off` replaces state 0, and `on` every other state.
    pub fn new(off: &Pattern, on: &Pattern) -> Self {
        Self {
            off: off.clone(),
            on: on.clone(),
            pitch: None,
            margin: 0,
            memory_cap: MemoryCap::default(),
        }
    }

    /// Sets the distance between tiles, a power of two. Overlapping tiles are merged.
    #[must_use]
    pub fn with_pitch(self, pitch: impl Into<Count>) -> Self {
        Self {
            pitch: Some(pitch.into()),
            ..self
        }
    }

    /// Surrounds the pattern with `margin` more `off` tiles on each side.
    #[must_use]
    pub fn with_margin(self, margin: u64) -> Self {
        Self { margin, ..self }
    }

    /// Limits the memory of the result's cells.
    #[must_use]
    pub fn with_memory_cap(self, memory_cap: MemoryCap) -> Self {
        Self { memory_cap, ..self }
    }

    /// The distance between tiles. The default is the smallest power of two that both tiles exceed by
    /// at most 1/32, which is 2048 for the 2058x2058 OTCA metapixel.
    pub fn pitch(&self) -> Count {
        self.pitch.clone().unwrap_or_else(|| {
            let size = self.compute_tile_size();
            let min_pitch =
                (size.as_big() * OVERHANG_DIVISOR + OVERHANG_DIVISOR) / (OVERHANG_DIVISOR + 1);
            Count::power_of_two((min_pitch - 1u8).bits() as u32)
        })
    }

    fn compute_tile_bounds(&self) -> Bounds {
        let both = [self.off.bounds(), self.on.bounds()].into_iter().flatten();
        both.reduce(|a, b| a.union(&b))
            .unwrap_or_else(|| Bounds::new(0, 0, 1, 1))
    }

    fn compute_tile_size(&self) -> Count {
        let bounds = self.compute_tile_bounds();
        bounds.width.max(bounds.height)
    }

    /// The pattern with each cell replaced.
    ///
    /// # Errors
    /// See [`MetafyError`].
    pub fn apply(&self, pattern: &Pattern) -> Result<Pattern, MetafyError> {
        let (pitch, tile_size) = (self.pitch(), self.compute_tile_size());
        if pitch.as_big().count_ones() != 1 || tile_size > &pitch * 2 {
            return Err(MetafyError::Pitch { pitch, tile_size });
        }
        let pitch_log2 = pitch.as_big().bits() as u32 - 1;
        let rule = self.on.rule().clone().with_topology(Topology::default());
        self.off.translated(0, 0).with_rule(rule.clone()).check()?;
        let board = pattern.rule().topology().area().map(Bounds::from);
        let Some(area) = board.or_else(|| pattern.bounds()) else {
            return Ok(Pattern::new().with_rule(rule));
        };
        let area = area.padded(self.margin);
        let off_mask = Pattern::filled(area.clone(), 1) - pattern.clone();
        // The extra row and column hold the overhanging pieces.
        let frame = Bounds::new(
            area.x.clone(),
            area.y.clone(),
            &area.width + 1,
            &area.height + 1,
        );

        let tile_bounds = self.compute_tile_bounds();
        let mut result: Option<Quadtree> = None;
        for (mask, tile) in [(pattern, &self.on), (&off_mask, &self.off)] {
            for (dx, dy) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                let x = &tile_bounds.x + Coord::from(&pitch * dx);
                let y = &tile_bounds.y + Coord::from(&pitch * dy);
                let piece = tile.quadtree_in(&Bounds::new(x, y, pitch.clone(), pitch.clone()));
                if piece.root().is_empty() {
                    continue;
                }
                let shifted_mask = mask.translated(dx as i64, dy as i64).quadtree_in(&frame);
                let layer = substitute(&shifted_mask, &piece, pitch_log2, self.memory_cap)?;
                let merged = match result {
                    Some(merged) => merged.combined(&layer, Combine::Union),
                    None => layer,
                };
                self.memory_cap.check(merged.memory_bytes() as u64)?;
                result = Some(merged);
            }
        }
        let x = tile_bounds.x + Coord::from(area.x.as_big() << pitch_log2);
        let y = tile_bounds.y + Coord::from(area.y.as_big() << pitch_log2);
        Ok(Pattern::from_quadtree(result.unwrap_or_default(), x, y).with_rule(rule))
    }
}

/// What a node of the result is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NodeSource {
    /// A node of the mask or, in a leaf, the square at `x`, `y`.
    Mask { node: NodeId, x: u8, y: u8 },
    /// A square of the mask of at most 8x8 cells, at one byte a row.
    Bits(u64),
    /// A node of the tile.
    Tile(NodeId),
}

impl NodeSource {
    /// The occupied cells of a row of a mask square of `level`, which is at most [`LEAF_LEVEL`].
    fn read_row(self, mask: &Quadtree, level: u32, row: usize) -> u64 {
        let bits = match self {
            Self::Mask { node, x, y } => tile::occupied(mask.leaf(node), usize::from(y) + row) >> x,
            Self::Bits(bits) => bits >> (8 * row),
            Self::Tile(_) => 0,
        };
        bits & tile::low_bits(1 << level)
    }

    /// One quadrant of a mask square of `level`, or `None` if it is known to be empty.
    fn find_quadrant(self, mask: &Quadtree, level: u32, quadrant: usize) -> Option<Self> {
        if let (Self::Mask { node, .. }, true) = (self, level > LEAF_LEVEL) {
            let node = mask.children(level, node)[quadrant].occupied()?;
            return Some(Self::Mask { node, x: 0, y: 0 });
        }
        let half = 1usize << (level - 1);
        let (left, top) = (quadrant % 2 * half, quadrant / 2 * half);
        match self {
            Self::Mask { node, x, y } if level - 1 > BITS_LEVEL => Some(Self::Mask {
                node,
                x: x + left as u8,
                y: y + top as u8,
            }),
            _ => {
                let read_row = |row| {
                    self.read_row(mask, level, top + row) >> left & tile::low_bits(half as u64)
                };
                let bits = (0..half).fold(0, |bits, row| bits | read_row(row) << (8 * row));
                (bits != 0).then_some(Self::Bits(bits))
            }
        }
    }
}

/// A copy of `tile`, which spans 2^`pitch_log2` cells, for each occupied cell of `mask`.
fn substitute(
    mask: &Quadtree,
    tile: &Quadtree,
    pitch_log2: u32,
    memory_cap: MemoryCap,
) -> Result<Quadtree, Error> {
    let find_children = |&source: &NodeSource, level: u32| match source {
        NodeSource::Tile(node) => {
            (tile.children(level, node)).map(|child| child.occupied().map(NodeSource::Tile))
        }
        _ => array::from_fn(|quadrant| {
            let child = source.find_quadrant(mask, level - pitch_log2, quadrant)?;
            let is_single_cell = level - 1 == pitch_log2;
            Some(if is_single_cell {
                NodeSource::Tile(tile.root())
            } else {
                child
            })
        }),
    };
    let mut leaf_bytes = 0;
    let fill_leaf = |&source: &NodeSource, leaf: &mut [Tile]| {
        // Past the cap, leaves stay empty and are not stored.
        leaf_bytes += size_of_val(leaf) as u64;
        if leaf_bytes > memory_cap.bytes() {
            return;
        }
        if let NodeSource::Tile(node) = source {
            return leaf.copy_from_slice(tile.leaf(node));
        }
        let pitch = 1 << pitch_log2;
        for (plane, tile_plane) in leaf.iter_mut().zip(tile.leaf(tile.root())) {
            for (mask_row, rows) in plane.chunks_mut(pitch).enumerate() {
                let cells = source.read_row(mask, LEAF_LEVEL - pitch_log2, mask_row);
                // With one bit at the start of each tile, a product repeats a row of the tile.
                let starts: u64 = (0..SIDE / pitch)
                    .map(|x| (cells >> x & 1) << (x * pitch))
                    .sum();
                rows.iter_mut()
                    .zip(tile_plane)
                    .for_each(|(row, tile_row)| *row = starts * tile_row);
            }
        }
    };
    let root = NodeSource::Mask {
        node: mask.root(),
        x: 0,
        y: 0,
    };
    let tree = Quadtree::build(
        root,
        mask.level() + pitch_log2,
        tile.planes(),
        find_children,
        fill_leaf,
    );
    memory_cap.check(leaf_bytes)?;
    Ok(tree)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rect;
    use std::assert_matches;

    #[test]
    fn the_result_equals_cell_by_cell_substitution() {
        let cases = [
            (1, 1),
            (1, 2),
            (2, 2),
            (4, 7),
            (8, 8),
            (16, 17),
            (32, 20),
            (64, 64),
            (64, 70),
            (256, 300),
        ];
        for (seed, (pitch, tile_size)) in (0..).zip(cases) {
            let side = (300 / pitch).max(3);
            let pattern =
                Pattern::random(Rect::new(-7, -2, side, side / 2 + 1), 0.4, seed).unwrap();
            let build_tile = |density| {
                Pattern::random(Rect::new(-3, 5, tile_size, tile_size), density, seed).unwrap()
            };
            let (off, on) = (
                build_tile(0.02),
                build_tile(if pitch > 2 { 0.2 } else { 1.0 }),
            );
            let area = pattern.bounds().unwrap().padded(1).to_rect().unwrap();
            let mut expected = Vec::new();
            for y in area.y..area.y + area.height as i64 {
                for x in area.x..area.x + area.width as i64 {
                    let tile = if pattern.get(x, y) { &on } else { &off };
                    expected.extend(
                        tile.translated(x * pitch as i64, y * pitch as i64)
                            .cells()
                            .unwrap(),
                    );
                }
            }
            let actual = Metafier::new(&off, &on)
                .with_pitch(pitch)
                .with_margin(1)
                .apply(&pattern)
                .unwrap();
            assert!(
                actual.same_cells(&Pattern::from_cells(expected).unwrap()),
                "pitch {pitch}"
            );
        }
    }

    #[test]
    fn a_pattern_too_large_to_list_is_not_expanded() {
        let side = Count::power_of_two(200) + 3;
        let pattern = Pattern::filled(Bounds::new(-1, 5, side.clone(), side), 1);
        let on = Pattern::from_states([(0, 0, 1), (2057, 2057, 2)])
            .unwrap()
            .with_rule("/2/3".parse().unwrap());
        let metafier = Metafier::new(&Pattern::new(), &on);
        assert_eq!(metafier.pitch(), 2048);
        let result = metafier.apply(&pattern).unwrap();
        assert_eq!(result.population(), pattern.population() * 2);
        assert_eq!(result.state(2057, 5 * 2048 + 2057), 2);
        assert!(result.memory_bytes() < 1 << 20);
    }

    #[test]
    fn an_invalid_pitch_or_an_excessive_result_is_an_error() {
        let soup = Pattern::random(Rect::new(0, 0, 256, 256), 0.5, 1).unwrap();
        let metafier = Metafier::new(&Pattern::new(), &soup.cropped(Rect::new(0, 0, 8, 8)));
        for pitch in [0, 2, 12] {
            assert_matches!(
                metafier.clone().with_pitch(pitch).apply(&soup),
                Err(MetafyError::Pitch { .. })
            );
        }
        let limited = metafier.with_memory_cap(MemoryCap::from_bytes(100_000));
        assert_matches!(
            limited.apply(&soup),
            Err(MetafyError::Pattern(Error::Memory { .. }))
        );
    }
}
