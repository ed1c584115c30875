//! Answers to questions about Life.

use super::{Question, Result, format_series};
use crate::analysis::{Approach, Kind, occurrences, two_glider_collisions};
use crate::{Analyzer, Engine, Pattern, Plane, Universe, identify, lifespan, patterns};
use std::fmt;

/// A `&str` field is the name of a built-in pattern.
#[derive(Clone, Copy, Debug)]
pub(super) enum Life {
    /// How many shapes of this many cells there are, if cells must share an edge.
    Polyominoes(usize),
    /// The same if a corner is enough.
    Polyplets(usize),
    /// The census, lifespan and final population.
    Fate(&'static str),
    /// The lifespan and final population, and the count of one kind of object.
    ObjectCount(&'static str, &'static str),
    /// The lifespan of each diagonal line of up to this many cells.
    Diagonals(i64),
    /// What `identify` says.
    Identity(&'static str),
    /// The period and the displacement in it.
    Displacement(&'static str),
    /// Whether the pattern is still a spaceship when it is cut down to these rows.
    IsSpaceshipWithRows(&'static str, i64, i64),
    /// The lengths from 4 up to this at which the lightweight ship's design is a spaceship.
    ShipLengths(u32),
    /// The population at each of these generations.
    Populations(&'static str, &'static [u64]),
    /// The greatest population up to a generation, and when it is reached.
    Peak(&'static str, u64),
    /// The bounds at a generation.
    Extent(&'static str, u64),
    /// The cells at a generation, as RLE.
    Cells(&'static str, u64),
    /// How many copies of the second pattern the first holds at a generation.
    Occurrences(&'static str, u64, &'static str),
    /// How many two-glider collisions there are at each angle.
    Collisions,
    /// How many of them give each outcome.
    CollisionOutcomes,
}

impl fmt::Display for Life {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Polyominoes(cells) => write!(f, "shapes of {cells} cells joined by edges"),
            Self::Polyplets(cells) => write!(f, "shapes of {cells} cells that touch"),
            Self::Fate(name) | Self::ObjectCount(name, _) => write!(f, "{name} becomes"),
            Self::Diagonals(max_length) => {
                write!(f, "diagonals of 1 to {max_length} cells are gone at")
            }
            Self::Identity(name) => write!(f, "{name} is"),
            Self::Displacement(name) => write!(f, "{name} moves"),
            Self::IsSpaceshipWithRows(name, top, bottom) => {
                write!(f, "rows {top} to {bottom} of {name} fly")
            }
            Self::ShipLengths(max_length) => {
                write!(f, "lone ships of length 4 to {max_length} that fly")
            }
            Self::Populations(name, generations) => write!(f, "cells of {name} at {generations:?}"),
            Self::Peak(name, _) => write!(f, "{name} peaks with"),
            Self::Extent(name, generation) => write!(f, "bounds of {name} at {generation}"),
            Self::Cells(name, generation) => write!(f, "{name} at {generation} is"),
            Self::Occurrences(name, generation, part) => {
                write!(f, "{part}s found in {name} at {generation}")
            }
            Self::Collisions => f.write_str("two-glider collisions"),
            Self::CollisionOutcomes => f.write_str("two-glider collisions leave"),
        }
    }
}

impl Question for Life {
    fn compute_answer(&self) -> Result<String> {
        Ok(match *self {
            Self::Polyominoes(cells) => count_shapes(cells, &NEIGHBOURS[..4])?.to_string(),
            Self::Polyplets(cells) => count_shapes(cells, &NEIGHBOURS)?.to_string(),
            Self::Fate(name) => describe_fate(name, None)?,
            Self::ObjectCount(name, object) => describe_fate(name, Some(object))?,
            Self::Diagonals(max_length) => format_series(1..=max_length, |length| {
                let fate = lifespan(&Pattern::from_cells(
                    (0..length).map(|index| (index, index)),
                )?)?;
                Ok(match fate.population() == 0 {
                    true => fate.generation().to_string(),
                    false => "never".to_owned(),
                })
            })?,
            Self::Identity(name) => {
                let identity = identify(&patterns::get(name)?)?.to_string();
                let description = identity.split_once(": ").map(|(_, rest)| rest);
                description.unwrap_or(&identity).to_owned()
            }
            Self::Displacement(name) => {
                let identity = identify(&patterns::get(name)?)?;
                let motion = identity.displacement().zip(identity.period());
                let (shift, period) = motion.ok_or(format!("{name} is not periodic"))?;
                format!("{shift:?} in {period}")
            }
            Self::IsSpaceshipWithRows(name, top, bottom) => {
                let cells = patterns::get(name)?.cells()?.collect::<Vec<_>>();
                let kept = cells
                    .into_iter()
                    .filter(|(_, y)| (top..=bottom).contains(y));
                is_spaceship(&Pattern::from_cells(kept)?)?.to_string()
            }
            Self::ShipLengths(max_length) => {
                let mut lengths = Vec::new();
                for length in 4..=max_length {
                    lengths.extend(is_spaceship(&build_ship(length.into())?)?.then_some(length));
                }
                super::join_with_spaces(lengths)
            }
            Self::Populations(name, generations) => format_series(generations, |&generation| {
                Ok(run_builtin(name, generation)?.population())
            })?,
            Self::Peak(name, max_generation) => {
                let mut plane = Plane::new(&patterns::get(name)?)?;
                let mut peak = (plane.population(), 0);
                for generation in 1..=max_generation {
                    plane.step(1)?;
                    if plane.population() > peak.0 {
                        peak = (plane.population(), generation);
                    }
                }
                format!("{} cells at {}", peak.0, peak.1)
            }
            Self::Extent(name, generation) => run_builtin(name, generation)?
                .bounds()
                .unwrap_or_default()
                .to_string(),
            Self::Cells(name, generation) => {
                let cells = run_builtin(name, generation)?.to_pattern();
                let rle = crate::io::to_string(&cells, crate::io::Format::Rle)?;
                rle.lines().last().unwrap_or_default().to_owned()
            }
            Self::Occurrences(name, generation, part) => {
                let found = occurrences(
                    &run_builtin(name, generation)?.to_pattern(),
                    &patterns::get(part)?,
                )?;
                found.len().to_string()
            }
            Self::Collisions => {
                let all = two_glider_collisions()?;
                let count = |angle| {
                    all.iter()
                        .filter(|collision| collision.approach == angle)
                        .count()
                };
                let [head_on, others] = [Approach::HeadOn, Approach::RightAngle].map(count);
                format!("{head_on} head-on, {others} at right angles")
            }
            Self::CollisionOutcomes => tally_collision_outcomes()?,
        })
    }
}

fn run_builtin(name: &str, generations: u64) -> Result<Universe> {
    let mut universe = Universe::new(&patterns::get(name)?)?;
    universe.step(generations)?;
    Ok(universe)
}

/// With the whole census, or with just the count of one object.
fn describe_fate(name: &str, object: Option<&str>) -> Result<String> {
    let fate = lifespan(&patterns::get(name)?)?;
    let (census, generation, cells) = (fate.census(), fate.generation(), fate.population());
    Ok(match object {
        _ if !fate.is_stable() => fate.to_string(),
        Some(object) => format!(
            "{cells} cells at {generation} with {} {object}",
            census.count(object)
        ),
        None if census.is_empty() => format!("nothing at {generation}"),
        None => format!("{cells} cells at {generation}: {census}"),
    })
}

fn is_spaceship(pattern: &Pattern) -> Result<bool> {
    Ok(Analyzer::new().with_limit(256).identify(pattern)?.kind() == Kind::Spaceship)
}

/// The design of the lightweight, middleweight and heavyweight ships, with a long row of this length.
fn build_ship(length: i64) -> Result<Pattern> {
    let spark = (3..length - 1).map(|x| (x, 0));
    let ends = [(1, 1), (length, 1), (0, 2), (0, 3), (length, 3)];
    let row = (0..length).map(|x| (x, 4));
    Ok(Pattern::from_cells(spark.chain(ends).chain(row))?)
}

/// Those that share an edge come first.
#[rustfmt::skip]
const NEIGHBOURS: [(i64, i64); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];

/// How many connected shapes of `size` cells there are, up to symmetry.
fn count_shapes(size: usize, neighbours: &[(i64, i64)]) -> Result<usize> {
    let mut shapes = vec![Pattern::from_cells([(0, 0)])?];
    for _ in 1..size {
        let mut larger: Vec<Pattern> = Vec::new();
        for shape in &shapes {
            let adjacent_cells = |(x, y)| neighbours.iter().map(move |(dx, dy)| (x + dx, y + dy));
            for (x, y) in shape.cells()?.flat_map(adjacent_cells) {
                let grown = shape | &Pattern::from_cells([(x, y)])?;
                if !shape.get(x, y) && !larger.iter().any(|other| other.same_up_to_symmetry(&grown))
                {
                    larger.push(grown);
                }
            }
        }
        shapes = larger;
    }
    Ok(shapes.len())
}

/// Sorted by descending count, and then by text.
fn tally_collision_outcomes() -> Result<String> {
    let collisions = two_glider_collisions()?;
    let mut censuses: Vec<_> = (collisions.iter())
        .map(|collision| collision.fate.census().to_string())
        .collect();
    censuses.sort();
    let mut outcomes: Vec<_> = censuses.chunk_by(PartialEq::eq).collect();
    outcomes.sort_by_key(|group| std::cmp::Reverse(group.len()));
    format_series(outcomes, |group| {
        Ok(format!("{}x({})", group.len(), group[0]))
    })
}
