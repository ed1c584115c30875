//! The scale of an image.

use crate::RenderError;
use kvant_core::Count;
use std::cmp::{Ordering, Reverse};
use std::fmt;
use std::str::FromStr;

/// How many pixels wide a cell is: a whole number, or one over a power of two.
///
/// At these scales every pixel shows whole cells, so an image is sharp and a still life does not
/// shimmer as the view moves. Zooms are ordered from far to near, and the default is 1.
///
/// ```
/// # use kvant_render::Zoom;
/// assert_eq!("8".parse::<Zoom>()?, Zoom::pixels_per_cell(8)?);
/// assert_eq!("1/16".parse::<Zoom>()?, Zoom::cells_per_pixel_log2(4)?);
/// assert_eq!(Zoom::ONE.farther().to_string(), "1/2");
/// # Ok::<(), kvant_render::RenderError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "String", try_from = "String"))]
pub struct Zoom {
    /// A *block* of 2^`level` cells a side is drawn `pixels` wide. One of the two sides is 1.
    pub(crate) level: u32,
    pub(crate) pixels: u32,
}

impl Zoom {
    /// One pixel for each cell.
    pub const ONE: Self = Self {
        level: 0,
        pixels: 1,
    };

    /// The maximum width of a cell in pixels.
    pub const MAX_PIXELS: u32 = 4096;

    /// A pixel can be up to 2 to this power cells wide.
    pub const MAX_LOG2: u32 = 1 << 24;

    /// Each cell is a square of this side.
    ///
    /// # Errors
    /// Unless it is 1 to [`MAX_PIXELS`](Self::MAX_PIXELS).
    pub fn pixels_per_cell(pixels: u32) -> Result<Self, RenderError> {
        match pixels {
            1..=Self::MAX_PIXELS => Ok(Self { level: 0, pixels }),
            _ => Err(RenderError::Zoom {
                text: pixels.to_string(),
            }),
        }
    }

    /// Each pixel shows the density of a square of cells whose side is 2 to this power.
    ///
    /// # Errors
    /// If it is above [`MAX_LOG2`](Self::MAX_LOG2).
    pub fn cells_per_pixel_log2(level: u32) -> Result<Self, RenderError> {
        match level {
            ..=Self::MAX_LOG2 => Ok(Self { level, pixels: 1 }),
            _ => Err(RenderError::Zoom {
                text: format!("1/2^{level}"),
            }),
        }
    }

    /// Twice as large, or the same at the limit.
    #[must_use]
    pub fn nearer(self) -> Self {
        match self.level {
            0 => Self::pixels_per_cell(self.pixels * 2).unwrap_or(self),
            level => Self::cells_per_pixel_log2(level - 1).unwrap_or(self),
        }
    }

    /// Half as large, rounded down, or the same at the limit.
    #[must_use]
    pub fn farther(self) -> Self {
        match self.pixels {
            1 => Self::cells_per_pixel_log2(self.level + 1).unwrap_or(self),
            pixels => Self::pixels_per_cell(pixels / 2).unwrap_or(self),
        }
    }
}

impl Default for Zoom {
    fn default() -> Self {
        Self::ONE
    }
}

impl Ord for Zoom {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.pixels, Reverse(self.level)).cmp(&(other.pixels, Reverse(other.level)))
    }
}

impl PartialOrd for Zoom {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Zoom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            0 => write!(f, "{}", self.pixels),
            level @ ..=12 => write!(f, "1/{}", 1 << level),
            level => write!(f, "1/2^{level}"),
        }
    }
}

impl FromStr for Zoom {
    type Err = RenderError;

    fn from_str(text: &str) -> Result<Self, RenderError> {
        let text = text.trim();
        let invalid = || RenderError::Zoom { text: text.into() };
        let parse_u32 = |text: &str| text.parse().map_err(|_| invalid());
        if let Some(level) = text.strip_prefix("1/2^") {
            return Self::cells_per_pixel_log2(parse_u32(level)?);
        }
        if text.contains('.') {
            let level = (0..64).find(|&level| text.parse() == Ok(1.0 / (1u64 << level) as f64));
            return Self::cells_per_pixel_log2(level.ok_or_else(invalid)?);
        }
        match text.strip_prefix("1/").map(Count::from_str) {
            None => Self::pixels_per_cell(parse_u32(text)?),
            Some(Ok(cells)) if cells.as_big().count_ones() == 1 => {
                Self::cells_per_pixel_log2(cells.as_big().bits() as u32 - 1)
            }
            Some(_) => Err(invalid()),
        }
    }
}

#[cfg(feature = "serde")]
impl From<Zoom> for String {
    fn from(zoom: Zoom) -> Self {
        zoom.to_string()
    }
}

#[cfg(feature = "serde")]
impl TryFrom<String> for Zoom {
    type Error = RenderError;

    fn try_from(text: String) -> Result<Self, RenderError> {
        text.parse()
    }
}
