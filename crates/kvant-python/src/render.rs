//! Pictures, as PNG files and RGB arrays.

use crate::error::Result;
use kvant::Bounds;
use kvant::render::{Image, RenderError, Viewport};
use numpy::{PyArray1, PyArray3, PyArrayMethods};
use pyo3::prelude::*;

pub(crate) type RgbArray<'py> = Bound<'py, PyArray3<u8>>;

/// The largest picture in a notebook.
const PREVIEW_SIZE: (u32, u32) = (640, 480);

pub(crate) fn create_preview_viewport(bounds: Option<Bounds>) -> Viewport {
    Viewport::frame(bounds, PREVIEW_SIZE.0, PREVIEW_SIZE.1)
}

pub(crate) fn encode_png(
    py: Python<'_>,
    draw: impl FnOnce() -> std::result::Result<Image, RenderError> + Send,
) -> Result<Vec<u8>> {
    py.detach(|| {
        let mut bytes = Vec::new();
        draw()?.write_png(&mut bytes)?;
        Ok(bytes)
    })
}

pub(crate) fn create_rgb_array(
    py: Python<'_>,
    draw: impl FnOnce() -> std::result::Result<Image, RenderError> + Send,
) -> Result<RgbArray<'_>> {
    let (pixels, shape) = py.detach(|| -> Result<_> {
        let image = draw()?;
        let pixels: Vec<[u8; 3]> = image.pixels().map(Into::into).collect();
        Ok((pixels, [image.height() as usize, image.width() as usize, 3]))
    })?;
    Ok(PyArray1::from_vec(py, pixels.into_flattened()).reshape(shape)?)
}
