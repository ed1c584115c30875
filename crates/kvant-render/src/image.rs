//! An image that owns its pixels.

use crate::source::Source;
use crate::{Color, Palette, RenderError, Viewport};
use kvant_core::Pattern;
use std::fmt;

/// An indexed-colour image, at one byte a pixel.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Image {
    width: u16,
    height: u16,
    /// Each pixel's index into `colors`, as in PNG and GIF. Index 0 is the background.
    pub(crate) indices: Vec<u8>,
    pub(crate) colors: Vec<Color>,
}

impl Image {
    /// The maximum width or height.
    pub const MAX_SIDE: u32 = u16::MAX as u32;

    /// The maximum pixel count, which is 16384x16384.
    pub const MAX_PIXELS: u64 = 1 << 28;

    /// Draws a viewport of a pattern.
    ///
    /// # Errors
    /// [`RenderError::ImageSize`] if the viewport is empty or past the limits.
    pub fn new(
        pattern: &Pattern,
        viewport: &Viewport,
        palette: &Palette,
    ) -> Result<Self, RenderError> {
        Self::from_source(pattern, viewport, palette)
    }

    pub(crate) fn from_source(
        source: &impl Source,
        viewport: &Viewport,
        palette: &Palette,
    ) -> Result<Self, RenderError> {
        let mut indices = vec![0; Self::pixel_count(viewport)?];
        let colors = palette.build_color_table(source.rule(), viewport.zoom());
        let identity_table: Vec<u8> = (0..=u8::MAX).take(colors.len()).collect();
        source.paint(viewport, &identity_table, palette.gaps, &mut indices);
        Ok(Self {
            width: viewport.width() as u16,
            height: viewport.height() as u16,
            indices,
            colors,
        })
    }

    /// How many pixels an image of the viewport has. It fails as [`new`](Self::new) would.
    pub fn pixel_count(viewport: &Viewport) -> Result<usize, RenderError> {
        Self::check_size(viewport.width().into(), viewport.height().into())
    }

    pub(crate) fn check_size(width: u64, height: u64) -> Result<usize, RenderError> {
        match width.saturating_mul(height) {
            pixels @ 1..=Self::MAX_PIXELS if width.max(height) <= Self::MAX_SIDE.into() => {
                Ok(pixels as usize)
            }
            _ => Err(RenderError::ImageSize {
                width: width.into(),
                height: height.into(),
            }),
        }
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width.into()
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height.into()
    }

    /// The pixels, row by row from the top.
    pub fn pixels(&self) -> impl ExactSizeIterator<Item = Color> + Clone {
        (self.indices.iter()).map(|&index| self.colors[usize::from(index)])
    }

    /// An image with the size of `viewport`, all of it `background`.
    pub(crate) fn filled(viewport: &Viewport, background: Color) -> Result<Self, RenderError> {
        Ok(Self {
            indices: vec![0; Self::pixel_count(viewport)?],
            width: viewport.width() as u16,
            height: viewport.height() as u16,
            colors: vec![background],
        })
    }

    /// The index of `color`, which is added if it is new. A full palette supplies its nearest colour.
    pub(crate) fn intern_color(&mut self, color: Color) -> u8 {
        if !self.colors.contains(&color) && self.colors.len() <= u8::MAX.into() {
            self.colors.push(color);
        }
        let nearest =
            (0..self.colors.len()).min_by_key(|&index| self.colors[index].distance(color));
        nearest.unwrap_or(0) as u8
    }

    /// Sets the pixel at `x`, `y`, which must be inside the image, if it is background.
    #[inline]
    pub(crate) fn draw_behind(&mut self, x: u32, y: u32, color_index: u8) {
        let pixel = &mut self.indices[y as usize * usize::from(self.width) + x as usize];
        if *pixel == 0 {
            *pixel = color_index;
        }
    }

    /// Copies all of `source`, which must fit, with its top left pixel at `left`, `top`.
    pub(crate) fn paste(&mut self, source: &Self, left: u32, top: u32) {
        let index_map: Vec<u8> = (source.colors.iter())
            .map(|&color| self.intern_color(color))
            .collect();
        let rows = self
            .indices
            .chunks_mut(self.width.into())
            .skip(top as usize);
        for (row, source_row) in rows.zip(source.indices.chunks(source.width.into())) {
            for (pixel, &index) in row[left as usize..].iter_mut().zip(source_row) {
                *pixel = index_map[usize::from(index)];
            }
        }
    }

    /// The colours as the RGB bytes of a file's palette.
    #[cfg(any(feature = "gif", feature = "png"))]
    pub(crate) fn palette_bytes(&self) -> Vec<u8> {
        let colors = self.colors.iter().copied();
        colors.flat_map(<[u8; 3]>::from).collect()
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image")
            .field("width", &self.width)
            .field("height", &self.height)
            .finish_non_exhaustive()
    }
}
