//! Colours, and the mapping from states and densities to them.

use crate::Zoom;
use kvant_core::Rule;

/// Red, green and blue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Color(pub u8, pub u8, pub u8);

impl Color {
    /// The sum of the differences between the channels.
    pub(crate) fn distance(self, other: Self) -> u32 {
        let differences = [
            self.0.abs_diff(other.0),
            self.1.abs_diff(other.1),
            self.2.abs_diff(other.2),
        ];
        differences.into_iter().map(u32::from).sum()
    }

    /// Linear interpolation towards `other` by the fraction `step / steps`.
    pub(crate) fn interpolate(self, other: Self, step: u32, steps: u32) -> Self {
        let steps = steps.max(1);
        let mix = |from: u8, to: u8| {
            ((u32::from(from) * (steps - step) + u32::from(to) * step + steps / 2) / steps) as u8
        };
        Self(
            mix(self.0, other.0),
            mix(self.1, other.1),
            mix(self.2, other.2),
        )
    }
}

/// RGB.
impl From<Color> for [u8; 3] {
    fn from(Color(red, green, blue): Color) -> Self {
        [red, green, blue]
    }
}

/// RGBA, opaque.
impl From<Color> for [u8; 4] {
    fn from(Color(red, green, blue): Color) -> Self {
        [red, green, blue, u8::MAX]
    }
}

/// `0xAARRGGBB`, opaque.
impl From<Color> for u32 {
    fn from(Color(red, green, blue): Color) -> Self {
        Self::from_be_bytes([u8::MAX, red, green, blue])
    }
}

/// How cells look. The default is [`DARK`](Self::DARK).
///
/// A multi-state rule's own colours take precedence, unless zoomed out. Its colour for state 0
/// replaces only the default background.
///
/// ```
/// # use kvant_render::{Color, Palette};
/// let green = Palette { live: Color(0, 255, 0), gaps: false, ..Palette::DARK };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Palette {
    /// State 0.
    pub background: Color,
    /// State 1, and a pixel that is full of cells.
    pub live: Color,
    /// A pixel that holds few cells, so that even one shows from any distance.
    pub sparse: Color,
    /// State 2 of a Generations rule.
    pub dying: Color,
    /// The last state of a Generations rule. The states between get the colours between.
    pub faded: Color,
    /// Whether to leave a line of background between cells that are at least 6 pixels wide.
    pub gaps: bool,
}

impl Palette {
    /// Pale cells on dark blue.
    pub const DARK: Self = Self {
        background: Color(13, 17, 28),
        live: Color(255, 244, 214),
        sparse: Color(84, 150, 220),
        dying: Color(255, 140, 66),
        faded: Color(88, 40, 110),
        gaps: true,
    };

    /// Dark cells on white.
    pub const LIGHT: Self = Self {
        background: Color(255, 255, 255),
        live: Color(20, 28, 48),
        sparse: Color(84, 132, 194),
        dying: Color(226, 88, 40),
        faded: Color(250, 220, 160),
        gaps: true,
    };

    /// Whichever of `live` and `background` contrasts more with `color`.
    pub(crate) fn find_foreground(&self, color: Color) -> Color {
        std::cmp::max_by_key(self.background, self.live, |candidate| {
            candidate.distance(color)
        })
    }

    /// The colour of each palette index: a state or, when zoomed out, a value of [`density_to_index`].
    pub(crate) fn build_color_table(&self, rule: &Rule, zoom: Zoom) -> Vec<Color> {
        let ramp = |from: Color, to, length: u32| {
            (0..length).map(move |step| from.interpolate(to, step, length - 1))
        };
        let mut colors = vec![self.background];
        if zoom.level > 0 {
            colors.extend(ramp(self.sparse, self.live, DENSITY_LEVEL_COUNT.into()));
        } else {
            colors.push(self.live);
            colors.extend(ramp(self.dying, self.faded, u32::from(rule.states()) - 2));
            self.apply_rule_colors(rule, &mut colors);
        }
        colors
    }

    /// Replaces the colour of each state to which `rule` gives one.
    fn apply_rule_colors(&self, rule: &Rule, colors: &mut [Color]) {
        let find_rule_color = |state| {
            rule.color(state)
                .map(|[red, green, blue]| Color(red, green, blue))
        };
        let rule_background =
            find_rule_color(0).filter(|_| self.background == Self::DARK.background);
        let background = rule_background.unwrap_or(self.background);
        colors[0] = background;
        for (color, state) in colors[1..].iter_mut().zip(1..=u8::MAX) {
            let rule_color = find_rule_color(state);
            *color = rule_color.unwrap_or(*color);
            // A colour from the rule may vanish on the palette's background, or the reverse.
            let is_mixed = rule_color.is_some() != rule_background.is_some();
            if is_mixed && color.distance(background) < MIN_COLOR_DISTANCE {
                *color = self.find_foreground(background);
            }
        }
    }
}

impl Default for Palette {
    fn default() -> Self {
        Self::DARK
    }
}

/// Colours that are closer than this are hard to tell apart.
const MIN_COLOR_DISTANCE: u32 = 48;
const DENSITY_LEVEL_COUNT: u8 = 63;

/// The palette index of an occupied pixel. Most patterns are sparse, so the scale is a square root.
pub(crate) fn density_to_index(density: f32) -> u8 {
    1 + (density.sqrt() * f32::from(DENSITY_LEVEL_COUNT - 1) + 0.5) as u8
}
