//! Animations.

use crate::{Image, RenderError};
use std::fmt;
use std::io::{self, Write};
use std::ops::Range;

/// An animated GIF that loops, written a frame at a time.
///
/// ```
/// # use kvant_core::{Engine, Pattern, Reference as Universe};
/// # use kvant_render::{Gif, Render, Viewport};
/// let mut life = Universe::new(&Pattern::from_cells([(-1, 0), (0, 0), (1, 0)])?)?;
/// let viewport = Viewport::fit(life.bounds(), 96, 96);
/// let mut gif = Gif::new(Vec::new(), life.image(&viewport)?, 2.0)?;
/// life.step(1)?;
/// gif.add(life.image(&viewport)?)?;
/// assert!(gif.finish()?.starts_with(b"GIF89a"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Gif<W: Write> {
    encoder: gif::Encoder<W>,
    /// In hundredths of a second.
    delay: u16,
    first: Image,
    /// The last frame that was written. Only the rectangle that differs from it is encoded.
    shown: Option<Image>,
    /// The newest frame, buffered because a last frame that equals the first is omitted.
    pending: Option<Image>,
}

impl<W: Write> Gif<W> {
    /// Starts an animation with its first frame. GIF times frames in hundredths of a second, so the
    /// rate is rounded to fit.
    ///
    /// # Errors
    /// Unless the rate is 0.01 to 50, and if `writer` fails.
    pub fn new(writer: W, first: Image, frames_per_second: f64) -> Result<Self, RenderError> {
        Self::check_frame_rate(frames_per_second)?;
        let (width, height) = (first.width() as u16, first.height() as u16);
        let encoder = gif::Encoder::new(writer, width, height, &first.palette_bytes());
        let mut gif = Self {
            encoder: encoder.map_err(convert_error)?,
            delay: (100.0 / frames_per_second).round() as u16,
            first: first.clone(),
            shown: None,
            pending: None,
        };
        (gif.encoder.set_repeat(gif::Repeat::Infinite)).map_err(convert_error)?;
        gif.write(first)?;
        Ok(gif)
    }

    /// Rejects a rate that [`new`](Self::new) would, so that this is known before a long run.
    #[doc(hidden)]
    pub fn check_frame_rate(frames_per_second: f64) -> Result<(), RenderError> {
        match (0.01..=50.0).contains(&frames_per_second) {
            true => Ok(()),
            false => Err(RenderError::FrameRate(frames_per_second)),
        }
    }

    /// Adds a frame.
    ///
    /// # Errors
    /// If its size is not the first one's, or the writer fails.
    pub fn add(&mut self, frame: Image) -> Result<(), RenderError> {
        let [actual, expected] = [&frame, &self.first].map(|image| (image.width(), image.height()));
        if actual != expected {
            return Err(RenderError::FrameSize { actual, expected });
        }
        match self.pending.replace(frame) {
            Some(previous) => self.write(previous),
            None => Ok(()),
        }
    }

    /// Ends the file and returns the writer. A last frame that equals the first is omitted, so
    /// that one whole period of an oscillator loops without a pause.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn finish(mut self) -> Result<W, RenderError> {
        if let Some(last) = self.pending.take().filter(|last| *last != self.first) {
            self.write(last)?;
        }
        let mut writer = self.encoder.into_inner().map_err(convert_error)?;
        writer.flush()?;
        Ok(writer)
    }

    fn write(&mut self, image: Image) -> Result<(), RenderError> {
        let width = image.width() as usize;
        let [columns, rows] = match self.shown.take() {
            Some(shown) if shown.colors == image.colors => find_changed_ranges(&shown, &image),
            _ => [0..width, 0..image.height() as usize],
        };
        let lines: Vec<&[u8]> = (rows.clone())
            .map(|y| &image.indices[y * width..][columns.clone()])
            .collect();
        let frame = gif::Frame {
            left: columns.start as u16,
            top: rows.start as u16,
            width: columns.len() as u16,
            height: rows.len() as u16,
            delay: self.delay,
            dispose: gif::DisposalMethod::Keep,
            palette: (image.colors != self.first.colors).then(|| image.palette_bytes()),
            buffer: lines.concat().into(),
            ..Default::default()
        };
        self.shown = Some(image);
        self.encoder.write_frame(&frame).map_err(convert_error)
    }
}

/// The columns and the rows that contain every pixel that differs. A frame needs at least one pixel.
fn find_changed_ranges(before: &Image, after: &Image) -> [Range<usize>; 2] {
    let width = before.width() as usize;
    let (mut column_changes, mut rows) = (vec![0; width], None::<Range<usize>>);
    let lines = before
        .indices
        .chunks(width)
        .zip(after.indices.chunks(width));
    for (y, (before, after)) in lines
        .enumerate()
        .filter(|(_, (before, after))| before != after)
    {
        rows.get_or_insert(y..y).end = y + 1;
        for (changes, (before, after)) in column_changes.iter_mut().zip(before.iter().zip(after)) {
            *changes |= before ^ after;
        }
    }
    let left = column_changes.iter().position(|&changes| changes != 0);
    let right = column_changes.iter().rposition(|&changes| changes != 0);
    [
        left.unwrap_or(0)..right.unwrap_or(0) + 1,
        rows.unwrap_or(0..1),
    ]
}

fn convert_error(error: gif::EncodingError) -> RenderError {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        error => io::Error::other(error).into(),
    }
}

impl<W: Write> fmt::Debug for Gif<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gif")
            .field("first", &self.first)
            .finish_non_exhaustive()
    }
}
