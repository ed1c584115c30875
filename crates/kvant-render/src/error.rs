//! Rendering errors.

use crate::{Image, Schedule, Zoom};
use kvant_core::{Count, Stop};

/// Why an image could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The buffer does not match the viewport.
    #[error(
        "the buffer has {length} elements, but the viewport is {width}x{height}: expected one element for each pixel, or four for u8"
    )]
    BufferLength {
        /// The number of elements in the buffer.
        length: usize,
        /// The viewport's width.
        width: u32,
        /// The viewport's height.
        height: u32,
    },
    /// An image would be empty, or past [`Image::MAX_SIDE`] or [`Image::MAX_PIXELS`].
    #[error(
        "an image cannot be {width}x{height}: each side must be 1 to {}, and the whole at most {} pixels",
        Image::MAX_SIDE,
        Image::MAX_PIXELS
    )]
    ImageSize {
        /// The width requested.
        width: Count,
        /// The height requested.
        height: Count,
    },
    /// A frame is not the size of its animation's first.
    #[error("the frame is {}x{}, but the first frame is {}x{}", .actual.0, .actual.1, .expected.0, .expected.1)]
    FrameSize {
        /// The frame's width and height.
        actual: (u32, u32),
        /// The first frame's width and height.
        expected: (u32, u32),
    },
    /// A frame rate is one that a GIF cannot have.
    #[error("a GIF cannot show {0} frames a second: the rate must be 0.01 to 50")]
    FrameRate(f64),
    /// There is no such [`Zoom`].
    #[error(
        "invalid zoom {text:?}: expected 1 to {} pixels a cell, or one over a power of two such as 1/16 or 1/2^40",
        Zoom::MAX_PIXELS
    )]
    Zoom {
        /// The rejected zoom.
        text: String,
    },
    /// A step is 0, or gives more than [`Schedule::MAX_SAMPLES`].
    #[error(
        "invalid step {step} for {generations} generations: it must be at least 1 and give at most {} samples",
        Schedule::MAX_SAMPLES
    )]
    Step {
        /// The generations between samples.
        step: Count,
        /// The length of the run.
        generations: Count,
    },
    /// The engine failed or was stopped.
    #[error("{0}")]
    Engine(#[from] kvant_core::Error),
    /// The budget stopped while a file was being encoded.
    #[error("{0}")]
    Stopped(#[source] Stop),
    /// Writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
