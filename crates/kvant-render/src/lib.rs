//! Images of patterns and engines.
//!
//! [`Render::render`] draws a [`Viewport`] of any engine into your pixel buffer, at any [`Zoom`] and
//! any distance from the origin. An [`Image`] owns its pixels and can be saved. A [`Figure`] adds a
//! grid with coordinates, or shows several generations side by side.
//!
//! ```
//! # use kvant_core::{Engine, Pattern, Reference as Universe};
//! # use kvant_render::{Palette, Render, Viewport};
//! let glider = Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
//! let life = Universe::new(&glider)?;
//!
//! let viewport = Viewport::fit(life.bounds(), 640, 480);
//! let mut pixels = vec![0u32; 640 * 480];
//! life.render(&viewport, &mut pixels)?;
//! assert!(pixels.contains(&Palette::DARK.live.into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `png` | `Image::write_png` |
//! | `gif` | `Gif`, for animations |
//! | `plot` | `Plot`, for population over time as SVG or CSV |

mod error;
mod figure;
mod framing;
#[cfg(feature = "gif")]
mod gif;
mod image;
mod palette;
mod pixel;
#[cfg(feature = "plot")]
mod plot;
#[cfg(feature = "png")]
mod png;
mod raster;
mod schedule;
mod source;
mod viewport;
mod zoom;

#[cfg(feature = "gif")]
pub use self::gif::Gif;
pub use error::RenderError;
pub use figure::Figure;
pub use framing::{MAX_FRAMING_POPULATION, find_core_bounds, find_engine_core_bounds};
pub use image::Image;
pub use palette::{Color, Palette};
pub use pixel::BufferElement;
#[cfg(feature = "plot")]
pub use plot::Plot;
pub use schedule::Schedule;
pub use viewport::Viewport;
pub use zoom::Zoom;

use kvant_core::{Engine, Pattern};
use source::Source;

/// Drawing, for every [`Engine`].
pub trait Render: Engine {
    /// Draws the viewport into `pixels`, row by row from the top, in the default [`Palette`].
    ///
    /// The buffer is flat RGBA bytes, or holds anything that a [`Color`] converts to: see
    /// [`BufferElement`].
    ///
    /// # Errors
    /// [`RenderError::BufferLength`] unless the buffer has exactly the viewport's pixels.
    fn render<P: BufferElement>(
        &self,
        viewport: &Viewport,
        pixels: &mut [P],
    ) -> Result<(), RenderError> {
        self.render_with(viewport, &Palette::default(), pixels)
    }

    /// As [`render`](Self::render), in colours of your choice.
    fn render_with<P: BufferElement>(
        &self,
        viewport: &Viewport,
        palette: &Palette,
        pixels: &mut [P],
    ) -> Result<(), RenderError> {
        fill_buffer(&self, viewport, palette, pixels)
    }

    /// An image of the viewport in the default [`Palette`]. It fails as [`Image::new`] does.
    fn image(&self, viewport: &Viewport) -> Result<Image, RenderError> {
        self.image_with(viewport, &Palette::default())
    }

    /// As [`image`](Self::image), in colours of your choice.
    fn image_with(&self, viewport: &Viewport, palette: &Palette) -> Result<Image, RenderError> {
        Image::from_source(&self, viewport, palette)
    }
}

impl<E: Engine + ?Sized> Render for E {}

/// Does for a pattern what [`Render::render_with`] does for an engine.
pub fn draw<P: BufferElement>(
    pattern: &Pattern,
    viewport: &Viewport,
    palette: &Palette,
    pixels: &mut [P],
) -> Result<(), RenderError> {
    fill_buffer(pattern, viewport, palette, pixels)
}

fn fill_buffer<P: BufferElement>(
    source: &impl Source,
    viewport: &Viewport,
    palette: &Palette,
    pixels: &mut [P],
) -> Result<(), RenderError> {
    let (width, height) = (viewport.width(), viewport.height());
    let length = pixels.len();
    let pixels = P::as_pixels(pixels)
        .filter(|pixels| pixels.len() as u64 == u64::from(width) * u64::from(height))
        .ok_or(RenderError::BufferLength {
            length,
            width,
            height,
        })?;
    let colors = palette.build_color_table(source.rule(), viewport.zoom());
    let color_table: Vec<P::Pixel> = colors.into_iter().map(From::from).collect();
    source.paint(viewport, &color_table, palette.gaps, pixels);
    Ok(())
}
