//! Operations other than stepping: building, reading, editing and combining cells.

use crate::measurement::{Measurement, timed};
use anyhow::{Context, Result};
use kvant::prelude::*;
use std::hint::black_box;

/// An operation on all of a pattern's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    /// The lower bound for the others: copying a bitmap of the same area.
    Copy,
    Build,
    Population,
    Bounds,
    ToPattern,
    Paste,
    Randomize,
    Rows,
    Random,
    Transpose,
    Union,
    Compare,
    ListCells,
}

pub(crate) fn measure(
    operation: Operation,
    pattern: &Pattern,
    load: impl Fn() -> Result<Box<dyn Engine>>,
) -> Result<Measurement> {
    fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<(std::time::Duration, u64)> {
        Ok((timed(|| work().map(black_box))?.0, 0))
    }
    let area = pattern
        .bounds()
        .context("the pattern is empty")?
        .to_rect()?;
    let bitmap = vec![1u8; (area.width * area.height).div_ceil(8) as usize];
    let other = Pattern::random(area, 0.5, 2)?;
    let equal_copy = (pattern.transformed(Symmetry::FlipX)).transformed(Symmetry::FlipX);
    Measurement::take(|| {
        // Engines may cache query results until the next step.
        let stepped = || -> Result<_> {
            let mut engine = load()?;
            engine.advance(&1.into(), &Budget::new())?;
            Ok(engine)
        };
        match operation {
            Operation::Copy => time(|| Ok(bitmap.clone())),
            Operation::Build => time(&load),
            Operation::Population => stepped().and_then(|engine| time(|| Ok(engine.population()))),
            Operation::Bounds => stepped().and_then(|engine| time(|| Ok(engine.bounds()))),
            Operation::ToPattern => stepped().and_then(|engine| time(|| Ok(engine.to_pattern()))),
            Operation::Paste => load().and_then(|mut engine| time(|| Ok(engine.paste(&other)?))),
            Operation::Randomize => {
                let mut grid = Grid::new(pattern)?;
                time(|| Ok(grid.randomize(0.5, 1)?))
            }
            Operation::Rows => {
                let grid = Grid::new(pattern)?;
                let mut ys = area.y..area.y + area.height as i64;
                time(|| Ok(ys.try_for_each(|y| black_box(grid.row(y)).map(drop))?))
            }
            Operation::Random => time(|| Ok(Pattern::random(area, 0.5, 1)?)),
            Operation::Transpose => time(|| Ok(pattern.transformed(Symmetry::Transpose))),
            Operation::Union => time(|| Ok(pattern | &other)),
            Operation::Compare => time(|| Ok(*pattern == equal_copy)),
            Operation::ListCells => time(|| {
                Ok(pattern
                    .cells()?
                    .fold(0, |checksum, (x, y)| checksum ^ x ^ y))
            }),
        }
    })
}
