//! Dense access and rectangular edits, built on the methods of [`Engine`].

use crate::dense;
use crate::topology::{Axis, Surface};
use crate::{Bounds, Coord, Count, Engine, Pattern, Rect, Result, Symmetry, Topology};

/// From this size, a pattern that replaces all of an engine's cells is loaded with [`Engine::restore`].
const MIN_BYTES_TO_RESTORE: usize = 1 << 16;

/// How [`EngineExt::paste_with`] combines a pattern with the cells under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum PasteMode {
    /// Adds the pattern's cells, as [`Engine::paste`] does.
    #[default]
    Or,
    /// Replaces every cell within the pattern's bounds.
    Copy,
    /// Adds the pattern's cells where the state is 0, and removes the cells under its others.
    Xor,
    /// Within the pattern's bounds, keeps only the cells under its cells.
    And,
}

/// Dense access and rectangular edits for every [`Engine`]. They move whole words, not single cells.
///
/// On a plain torus, a rectangle that crosses an edge continues at the opposite one, unless it is larger
/// than the board along that axis. Otherwise cells off the board read as 0, and it is an error to give
/// one another state.
///
/// An edit fails as [`Engine::paste`] does. Only a memory error can leave it partly applied.
///
/// ```
/// # use kvant_core::{Engine, EngineExt, Pattern, Rect, Reference, Symmetry};
/// # let mut engine = Reference::new(&Pattern::new())?;
/// engine.fill_region(Rect::new(0, 1, 3, 1), 1)?;
/// engine.transform_region(Rect::new(0, 0, 3, 3), Symmetry::Rotate90)?;
///
/// let mut states = [0; 9];
/// engine.read_states(Rect::new(0, 0, 3, 3), &mut states)?;
/// assert_eq!(states, [0, 1, 0, 0, 1, 0, 0, 1, 0]);
/// # Ok::<(), kvant_core::Error>(())
/// ```
pub trait EngineExt: Engine {
    /// Writes the state of each cell of `area` to `states`, as [`Pattern::read_states`] does.
    fn read_states(&self, area: Rect, states: &mut [u8]) -> Result<()> {
        dense::unpack_rows(area, states, |visit| {
            for_each_wrapped_row(self, area, visit)
        })
    }

    /// Writes a bit for each cell of `area` to `bits`, as [`Pattern::read_bits`] does.
    fn read_bits(&self, area: Rect, bits: &mut [u64]) -> Result<()> {
        dense::merge_planes(area, bits, |visit| for_each_wrapped_row(self, area, visit))
    }

    /// Replaces the cells of `area` with `states`, in the layout of [`Pattern::from_dense_states`].
    fn write_states(&mut self, area: Rect, states: &[u8]) -> Result<()> {
        if !self.rule().topology().contains_rect(area) {
            return self.replace_region(area, &Pattern::from_dense_states(area, states)?);
        }
        let source = dense::create_state_source(area, states)?;
        self.rule().check_state(dense::find_highest_state(states))?;
        self.replace_rows(area, &source)
    }

    /// Replaces the cells of `area` with `bits`, in the layout of [`Pattern::from_dense_bits`].
    fn write_bits(&mut self, area: Rect, bits: &[u64]) -> Result<()> {
        if !self.rule().topology().contains_rect(area) {
            return self.replace_region(area, &Pattern::from_dense_bits(area, bits)?);
        }
        self.replace_rows(area, &dense::create_bit_source(area, bits)?)
    }

    /// The cells of `area` at its coordinates, with the rule and the generation.
    fn copy_region(&self, area: impl Into<Bounds>) -> Pattern {
        let pieces = split_at_seams(self.rule().topology(), area.into());
        let copies = pieces
            .iter()
            .map(|piece| self.region(&piece.bounds).translated(&piece.dx, &piece.dy));
        copies
            .reduce(|left, right| left | right)
            .unwrap_or_default()
    }

    /// Sets every cell of `area` to state 0.
    fn clear_region(&mut self, area: impl Into<Bounds>) -> Result<()> {
        self.replace_region(area, &Pattern::new())
    }

    /// Sets every cell of `area` to `state`.
    fn fill_region(&mut self, area: impl Into<Bounds>, state: u8) -> Result<()> {
        let area = area.into();
        self.replace_region(&area, &Pattern::filled(&area, state))
    }

    /// Replaces the cells of `area` with those that `pattern` has there.
    fn replace_region(&mut self, area: impl Into<Bounds>, pattern: &Pattern) -> Result<()> {
        let area = area.into();
        let cells = wrap_cells(self.rule().topology(), &area, pattern);
        cells.check_under(self.rule())?;
        let board = self.rule().topology().area().map(Bounds::from);
        let is_covered = |bounds: Bounds| bounds.intersection(&area).as_ref() == Some(&bounds);
        // Finding the bounds of a large engine would cost more than a small edit.
        let is_large = cells.memory_bytes() >= MIN_BYTES_TO_RESTORE;
        if board.is_some_and(is_covered) || is_large && self.bounds().is_none_or(is_covered) {
            let cells = cells.with_rule(self.rule().clone());
            return self.restore(&cells.with_generation(self.generation()));
        }
        let old_cells = wrap_cells(self.rule().topology(), &area, &self.copy_region(&area));
        self.paste(&cells)?;
        self.erase(&old_cells.difference(&cells))
    }

    /// Combines `pattern`, at its own coordinates, with the cells under it.
    fn paste_with(&mut self, pattern: &Pattern, mode: PasteMode) -> Result<()> {
        let Some(area) = pattern.bounds() else {
            return Ok(());
        };
        match mode {
            PasteMode::Or => self.paste(&wrap_cells(self.rule().topology(), &area, pattern)),
            PasteMode::Copy => self.replace_region(area, pattern),
            PasteMode::Xor => self.replace_region(&area, &self.copy_region(&area).xor(pattern)),
            PasteMode::And => {
                self.replace_region(&area, &self.copy_region(&area).intersection(pattern))
            }
        }
    }

    /// Rotates or reflects the cells of `area` about its centre, and returns the rectangle that they then
    /// replace. Four quarter turns return a rectangle to its first position.
    fn transform_region(&mut self, area: impl Into<Bounds>, symmetry: Symmetry) -> Result<Bounds> {
        let area = area.into();
        let mut target = area.clone();
        if symmetry.swaps_axes() {
            let offset = Coord::from((Coord::from(&area.width) - &area.height).as_big() / 2);
            target = Bounds::new(
                &area.x + &offset,
                &area.y - &offset,
                &area.height,
                &area.width,
            );
        }
        let (x1, y1) = symmetry.apply(area.x.clone(), area.y.clone());
        let (x2, y2) = symmetry.apply(area.right(), area.bottom());
        let old_cells = self.copy_region(&area);
        let new_cells = (old_cells.transformed(symmetry))
            .translated(&target.x - x1.min(x2), &target.y - y1.min(y2));

        let topology = self.rule().topology();
        let displaced_cells = wrap_cells(topology, &target, &self.copy_region(&target));
        let new_cells = wrap_cells(topology, &target, &new_cells);
        self.paste(&new_cells)?;
        self.erase(&((wrap_cells(topology, &area, &old_cells) | displaced_cells) - new_cells))?;
        Ok(target)
    }
}

impl<E: Engine + ?Sized> EngineExt for E {}

pub(crate) fn for_each_wrapped_row(
    engine: &(impl Engine + ?Sized),
    area: Rect,
    visit: &mut dense::RowVisitor<'_>,
) -> Result<()> {
    if engine.rule().topology().contains_rect(area) {
        return engine.for_each_row(area, visit);
    }
    match &split_at_seams(engine.rule().topology(), area.into())[..] {
        [piece] => engine.for_each_row(piece.bounds.to_rect()?, visit),
        _ => engine.copy_region(area).for_each_row(area, visit),
    }
}

/// A part of a rectangle that crosses no seam.
struct Piece {
    /// Its cells on the board.
    bounds: Bounds,
    /// The translation from the board to the rectangle's coordinates.
    dx: Coord,
    dy: Coord,
}

/// Splits `area` into one to four pieces.
fn split_at_seams(topology: Topology, area: Bounds) -> Vec<Piece> {
    // Each part is its first cell on the board, its length and its translation.
    let split_axis = |axis, start: &Coord, length: &Count| -> Vec<(Coord, Count, Coord)> {
        let wrapped = topology
            .range(axis)
            .filter(|_| topology.surface() == Surface::Torus);
        let Some((board, length)) = wrapped
            .zip(length.to_u64())
            .filter(|(board, length)| *length <= board.end.abs_diff(board.start))
        else {
            return vec![(start.clone(), length.clone(), Coord::ZERO)];
        };
        let size = board.end - board.start;
        let remainder = Coord::from((start - board.start).as_big() % size).to_wrapping_i64();
        let first = board.start + remainder.rem_euclid(size);
        let first_length = length.min(board.end.abs_diff(first));
        let mut parts = vec![(first.into(), first_length.into(), start - first)];
        if first_length < length {
            parts.push((
                board.start.into(),
                (length - first_length).into(),
                start - first + size,
            ));
        }
        parts
    };
    let mut pieces = Vec::new();
    for (y, height, dy) in split_axis(Axis::Y, &area.y, &area.height) {
        for (x, width, dx) in split_axis(Axis::X, &area.x, &area.width) {
            pieces.push(Piece {
                bounds: Bounds::new(x, &y, width, &height),
                dx,
                dy: dy.clone(),
            });
        }
    }
    pieces
}

/// The cells that `pattern` has in `area`, at their coordinates on the board.
fn wrap_cells(topology: Topology, area: &Bounds, pattern: &Pattern) -> Pattern {
    let pieces = split_at_seams(topology, area.clone()).into_iter();
    let parts = pieces.map(|piece| {
        pattern
            .translated(-piece.dx, -piece.dy)
            .cropped(piece.bounds)
    });
    parts.reduce(|left, right| left | right).unwrap_or_default()
}
