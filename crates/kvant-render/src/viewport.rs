//! Which cells an image shows.

use crate::{RenderError, Zoom};
use kvant_core::{BigInt, Bounds, Coord, Count};

/// The widest that [`Viewport::fit`] and [`Viewport::frame`] draw a cell.
const MAX_FITTED_PIXELS: u32 = 32;

/// A window on the plane: a size in pixels, a [`Zoom`], and the cell at its centre.
///
/// When zoomed out, pixels start at multiples of their own width, wherever the centre is. So moving
/// the view moves the image and never changes it.
///
/// ```
/// # use kvant_render::{Viewport, Zoom};
/// let mut viewport = Viewport::new(640, 480).with_zoom(Zoom::pixels_per_cell(10)?);
/// viewport.pan(100, 0);
/// assert_eq!(viewport.cell_at(320, 240), (10.into(), 0.into()));
/// # Ok::<(), kvant_render::RenderError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Viewport {
    #[cfg_attr(feature = "serde", serde(rename = "across"))]
    x_axis: ViewportAxis,
    #[cfg_attr(feature = "serde", serde(rename = "down"))]
    y_axis: ViewportAxis,
    zoom: Zoom,
}

/// One axis of a viewport.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct ViewportAxis {
    pixels: u32,
    /// The cell under the pixel `pixels / 2`. It stays exact however far the view zooms out.
    centre: Coord,
    /// How many pixels of that cell come before that pixel.
    inset: u32,
}

impl ViewportAxis {
    fn new(pixels: u32) -> Self {
        Self {
            pixels,
            centre: Coord::ZERO,
            inset: 0,
        }
    }

    /// Centres the cells from `first` to `last`.
    fn centered_on(first: &Coord, last: &Coord, pixels: u32, zoom: Zoom) -> Self {
        let mut axis = Self::new(pixels);
        let (start, end) = [first, last].map(|cell| cell.as_big() >> zoom.level).into();
        let blocks: BigInt = &end - &start + 1;
        let middle: BigInt = &start + (&blocks >> 1);
        // The middle cell, clamped to the middle block.
        let exact: BigInt = (first.as_big() + last.as_big() + 1) >> 1;
        let block_end = ((&middle + 1) << zoom.level) - 1;
        axis.centre = exact.clamp(middle << zoom.level, block_end).into();
        axis.inset = if blocks.bit(0) { zoom.pixels / 2 } else { 0 };
        axis
    }

    /// The blocks and further pixels from the start of the centre's block to `pixels` past the centre.
    fn offset(&self, pixels: i64, zoom: Zoom) -> (BigInt, u32) {
        let (from_start, side) = (
            i128::from(pixels) + i128::from(self.inset),
            zoom.pixels.into(),
        );
        (
            from_start.div_euclid(side).into(),
            from_start.rem_euclid(side) as u32,
        )
    }

    /// The first cell that a pixel shows, and how many pixels of that cell come before it.
    fn locate(&self, pixel: i64, zoom: Zoom) -> (Coord, u32) {
        let (blocks, inset) = self.offset(pixel - i64::from(self.pixels / 2), zoom);
        let block = (self.centre.as_big() >> zoom.level) + blocks;
        ((block << zoom.level).into(), inset)
    }

    fn cells(&self, zoom: Zoom) -> (Coord, Count) {
        let (first, inset) = self.locate(0, zoom);
        let blocks = match u64::from(self.pixels) {
            0 => 0,
            pixels => (pixels + u64::from(inset)).div_ceil(zoom.pixels.into()),
        };
        (first, Count::power_of_two(zoom.level) * blocks)
    }

    fn pan(&mut self, pixels: i64, zoom: Zoom) {
        let (blocks, inset) = self.offset(pixels, zoom);
        self.centre += blocks << zoom.level;
        self.inset = inset;
    }
}

impl Viewport {
    /// A viewport of this size in pixels, centred on the origin, with one pixel for each cell.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            x_axis: ViewportAxis::new(width),
            y_axis: ViewportAxis::new(height),
            zoom: Zoom::ONE,
        }
    }

    /// A viewport of this size that shows all of `bounds`, as large as possible up to 32 pixels a
    /// cell. The bounds of an empty pattern, `None`, give a view of the origin.
    pub fn fit(bounds: impl Into<Option<Bounds>>, width: u32, height: u32) -> Self {
        let bounds = unwrap_or_origin(bounds.into());
        Self::centered_on(
            &bounds,
            width,
            height,
            find_fitting_zoom(&bounds, width, height),
        )
    }

    /// As [`fit`](Self::fit), and then reduced to `bounds`, so it may be smaller than asked.
    pub fn frame(bounds: impl Into<Option<Bounds>>, max_width: u32, max_height: u32) -> Self {
        let bounds = unwrap_or_origin(bounds.into());
        let zoom = find_fitting_zoom(&bounds, max_width, max_height);
        let [width, height] = compute_pixel_size(&bounds, zoom);
        let clamp_side =
            |size: Count, max| u32::try_from(size.as_big()).map_or(max, |size| size.min(max));
        Self::centered_on(
            &bounds,
            clamp_side(width, max_width),
            clamp_side(height, max_height),
            zoom,
        )
    }

    /// The smallest viewport that shows all of `bounds` at this zoom.
    ///
    /// # Errors
    /// [`RenderError::ImageSize`] if a side is beyond `u32`.
    pub fn covering(bounds: impl Into<Option<Bounds>>, zoom: Zoom) -> Result<Self, RenderError> {
        let bounds = unwrap_or_origin(bounds.into());
        let [width, height] = compute_pixel_size(&bounds, zoom);
        match [&width, &height].map(|side| u32::try_from(side.as_big())) {
            [Ok(width), Ok(height)] => Ok(Self::centered_on(&bounds, width, height, zoom)),
            _ => Err(RenderError::ImageSize { width, height }),
        }
    }

    fn centered_on(bounds: &Bounds, width: u32, height: u32, zoom: Zoom) -> Self {
        Self {
            x_axis: ViewportAxis::centered_on(&bounds.x, &bounds.right(), width, zoom),
            y_axis: ViewportAxis::centered_on(&bounds.y, &bounds.bottom(), height, zoom),
            zoom,
        }
    }

    /// The same view with this cell at its centre.
    #[must_use]
    pub fn with_centre(mut self, x: impl Into<Coord>, y: impl Into<Coord>) -> Self {
        (self.x_axis.centre, self.y_axis.centre) = (x.into(), y.into());
        (self.x_axis.inset, self.y_axis.inset) = (self.zoom.pixels / 2, self.zoom.pixels / 2);
        self
    }

    /// The same view after [`set_zoom`](Self::set_zoom).
    #[must_use]
    pub fn with_zoom(mut self, zoom: Zoom) -> Self {
        self.set_zoom(zoom);
        self
    }

    /// Zooms about the centre.
    pub fn set_zoom(&mut self, zoom: Zoom) {
        for axis in [&mut self.x_axis, &mut self.y_axis] {
            let scaled = u64::from(axis.inset) * u64::from(zoom.pixels);
            axis.inset = (scaled / u64::from(self.zoom.pixels)) as u32;
        }
        self.zoom = zoom;
    }

    /// Changes the size in pixels, keeping the centre and the zoom.
    pub fn resize(&mut self, width: u32, height: u32) {
        (self.x_axis.pixels, self.y_axis.pixels) = (width, height);
    }

    /// Moves the view right by `dx` pixels and down by `dy`.
    pub fn pan(&mut self, dx: i64, dy: i64) {
        self.x_axis.pan(dx, self.zoom);
        self.y_axis.pan(dy, self.zoom);
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.x_axis.pixels
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.y_axis.pixels
    }

    /// The scale.
    pub fn zoom(&self) -> Zoom {
        self.zoom
    }

    /// The cell at the centre.
    pub fn centre(&self) -> (&Coord, &Coord) {
        (&self.x_axis.centre, &self.y_axis.centre)
    }

    /// The cell under a pixel or, when zoomed out, the top left one of those under it.
    pub fn cell_at(&self, x: u32, y: u32) -> (Coord, Coord) {
        (
            self.x_axis.locate(x.into(), self.zoom).0,
            self.y_axis.locate(y.into(), self.zoom).0,
        )
    }

    /// The cells that show, wholly or in part.
    pub fn bounds(&self) -> Bounds {
        let ((x, width), (y, height)) =
            (self.x_axis.cells(self.zoom), self.y_axis.cells(self.zoom));
        Bounds::new(x, y, width, height)
    }

    /// The view of `count` of these rows of pixels.
    pub(crate) fn rows(&self, first: u32, count: u32) -> Self {
        let mut band = self.clone();
        band.resize(self.width(), count);
        band.pan(
            0,
            i64::from(first + count / 2) - i64::from(self.height() / 2),
        );
        band
    }

    /// How many pixels of the first column and row of cells are out of view.
    pub(crate) fn insets(&self) -> [u32; 2] {
        [&self.x_axis, &self.y_axis].map(|axis| axis.locate(0, self.zoom).1)
    }
}

fn unwrap_or_origin(bounds: Option<Bounds>) -> Bounds {
    let bounds = bounds.filter(|bounds| bounds.width > 0 && bounds.height > 0);
    bounds.unwrap_or_else(|| Bounds::new(0, 0, 1, 1))
}

/// The width and height in pixels of an image of `bounds`.
fn compute_pixel_size(bounds: &Bounds, zoom: Zoom) -> [Count; 2] {
    [(&bounds.x, bounds.right()), (&bounds.y, bounds.bottom())].map(|(first, last)| {
        let block = |cell: &Coord| Coord::from(cell.as_big() >> zoom.level);
        (block(&last).distance(&block(first)) + 1) * u64::from(zoom.pixels)
    })
}

fn find_fitting_zoom(bounds: &Bounds, width: u32, height: u32) -> Zoom {
    let cell_bits = (&bounds.width).max(&bounds.height).as_big().bits();
    let last = cell_bits.min(Zoom::MAX_LOG2.into()) as u32;
    let near = (2..=MAX_FITTED_PIXELS)
        .rev()
        .map(|pixels| Zoom { level: 0, pixels });
    let far = |level| Zoom { level, pixels: 1 };
    let fits = |&zoom: &Zoom| {
        let [required_width, required_height] = compute_pixel_size(bounds, zoom);
        required_width <= u64::from(width) && required_height <= u64::from(height)
    };
    let mut zooms = near.chain((last.saturating_sub(u32::BITS + 1)..last).map(far));
    zooms.find(fits).unwrap_or(far(last))
}
