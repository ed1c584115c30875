//! The speed of a spaceship or a puffer.

use num_integer::Integer;
use std::fmt;

/// A speed and a slope, in lowest terms. `c` is one cell a generation.
///
/// ```
/// # use kvant_analysis::Speed;
/// assert_eq!(Speed::new(-2, 0, 4).unwrap().to_string(), "c/2 orthogonal");
/// assert_eq!(Speed::new(-1, -2, 6).unwrap().to_string(), "(2,1)c/6");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Speed {
    major: u64,
    minor: u64,
    generations: u64,
}

impl Speed {
    /// The speed of a displacement by `dx`, `dy` in `generations`, or `None` if either is zero.
    pub fn new(dx: i64, dy: i64, generations: u64) -> Option<Self> {
        let (dx, dy) = (dx.unsigned_abs(), dy.unsigned_abs());
        let divisor = generations.gcd(&dx).gcd(&dy);
        (dx | dy != 0 && generations != 0).then(|| Self {
            major: dx.max(dy) / divisor,
            minor: dx.min(dy) / divisor,
            generations: generations / divisor,
        })
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            major,
            minor,
            generations,
        } = *self;
        let direction = match minor {
            0 => " orthogonal",
            _ if minor == major => " diagonal",
            _ => "",
        };
        match direction {
            "" => write!(f, "({major},{minor})c")?,
            _ if major == 1 => f.write_str("c")?,
            _ => write!(f, "{major}c")?,
        }
        if generations > 1 {
            write!(f, "/{generations}")?;
        }
        f.write_str(direction)
    }
}
