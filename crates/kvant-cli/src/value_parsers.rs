//! Parsers for generations, sizes, offsets, rectangles and seeds.

use kvant::{Bounds, Coord, Count, NumberError};
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;

/// A width and a height, typed as `640x480`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
        let sides = text.split_once(['x', 'X', '×']);
        match sides.map(|(width, height)| (side(width), side(height))) {
            Some((Some(width), Some(height))) => Ok(Self { width, height }),
            _ => {
                Err("expected a width and a height, each at least 1 and below 2^32, as in 640x480")
            }
        }
    }
}

/// A number of generations.
pub(crate) fn parse_generations(text: &str) -> Result<Count, String> {
    match text.trim_start().starts_with('-') {
        true => Err("generations cannot be negative: a pattern does not run backwards".into()),
        false => text.parse().map_err(|error: NumberError| error.to_string()),
    }
}

/// The value of `--seed`, or else a random one.
pub(crate) fn resolve_seed(seed: Option<u64>) -> u64 {
    seed.unwrap_or_else(|| RandomState::new().hash_one(()))
}

/// A translation, typed as `DX,DY`.
pub(crate) fn parse_offset(text: &str) -> Result<(Coord, Coord), String> {
    let parts: Vec<&str> = text.split(',').collect();
    let [dx, dy] = parts[..] else {
        return Err("expected two numbers with a comma between them, as in -10,25".into());
    };
    let parse = |text: &str| text.parse().map_err(|error: NumberError| error.to_string());
    Ok((parse(dx)?, parse(dy)?))
}

/// A rectangle of cells, typed as `X,Y,WIDTH,HEIGHT`.
pub(crate) fn parse_region(text: &str) -> Result<Bounds, String> {
    let parts: Vec<&str> = text.split(',').collect();
    let [x, y, width, height] = parts[..] else {
        return Err("expected the top left cell and the size, as in -50,-20,100,40".into());
    };
    let parse = || {
        Ok(Bounds {
            x: x.parse()?,
            y: y.parse()?,
            width: width.parse()?,
            height: height.parse()?,
        })
    };
    let bounds = parse().map_err(|error: NumberError| error.to_string())?;
    match bounds.width > 0 && bounds.height > 0 {
        true => Ok(bounds),
        false => Err("the width and the height must be at least 1".into()),
    }
}
