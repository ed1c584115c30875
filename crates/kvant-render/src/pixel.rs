//! The element types of a pixel buffer.

use crate::Color;

/// An element of a pixel buffer.
///
/// | Type | Layout |
/// |---|---|
/// | `u8` | Four elements for each pixel: red, green, blue, alpha |
/// | `u32` | `0xAARRGGBB` |
/// | `[u8; 4]`, `[u8; 3]` | RGBA, RGB |
/// | Any other `Copy + From<Color>` | Your own |
pub trait BufferElement: Sized {
    /// One whole pixel.
    type Pixel: Copy + From<Color>;

    /// The buffer as pixels, or `None` if it ends in a partial pixel.
    fn as_pixels(buffer: &mut [Self]) -> Option<&mut [Self::Pixel]>;
}

impl<P: Copy + From<Color>> BufferElement for P {
    type Pixel = P;

    fn as_pixels(buffer: &mut [P]) -> Option<&mut [P]> {
        Some(buffer)
    }
}

impl BufferElement for u8 {
    type Pixel = [u8; 4];

    fn as_pixels(buffer: &mut [u8]) -> Option<&mut [[u8; 4]]> {
        let (pixels, remainder) = buffer.as_chunks_mut();
        remainder.is_empty().then_some(pixels)
    }
}
