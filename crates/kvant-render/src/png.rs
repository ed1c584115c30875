//! PNG output.

use crate::{Image, RenderError};
use kvant_core::Budget;
use png::BitDepth;
use std::io::{self, Write};

/// The usual level, 6, takes three times as long on a soup and saves a few percent.
const DEFLATE_LEVEL: u8 = 4;
const CHUNK_BYTES: usize = 1 << 16;

/// Appends a row of palette indices at the file's bit depth.
type RowPacker = fn(&[u8], &mut Vec<u8>);

impl Image {
    /// Writes the image as a PNG file, one row at a time.
    ///
    /// # Errors
    /// [`RenderError::Io`] if `writer` fails.
    pub fn write_png(&self, writer: impl Write) -> Result<(), RenderError> {
        self.write_png_with_budget(writer, &Budget::new())
    }

    /// As [`write_png`](Self::write_png), but fails with [`RenderError::Stopped`] if `budget` stops.
    pub fn write_png_with_budget(
        &self,
        writer: impl Write,
        budget: &Budget,
    ) -> Result<(), RenderError> {
        let budget = budget.start();
        let (depth, pack): (_, RowPacker) = match self.colors.len() {
            ..=2 => (BitDepth::One, pack_row::<8>),
            3..=4 => (BitDepth::Two, pack_row::<4>),
            5..=16 => (BitDepth::Four, pack_row::<2>),
            _ => (BitDepth::Eight, pack_row::<1>),
        };
        let mut encoder = png::Encoder::new(writer, self.width(), self.height());
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_depth(depth);
        encoder.set_palette(self.palette_bytes());
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_deflate_compression(png::DeflateCompression::Level(DEFLATE_LEVEL));
        let mut file = encoder.write_header().map_err(convert_error)?;
        let mut stream = file
            .stream_writer_with_size(CHUNK_BYTES)
            .map_err(convert_error)?;
        let mut packed = Vec::new();
        for row in self.indices.chunks(self.width() as usize) {
            budget.check().map_err(RenderError::Stopped)?;
            packed.clear();
            pack(row, &mut packed);
            stream.write_all(&packed)?;
        }
        stream.finish().map_err(convert_error)?;
        file.finish().map_err(convert_error)
    }
}

/// Packs `N` indices into each byte, highest bits first.
fn pack_row<const N: usize>(indices: &[u8], packed: &mut Vec<u8>) {
    let pack_byte = |indices: &[u8]| {
        let fields = indices.iter().zip((0..N).rev());
        fields.fold(0, |byte, (index, field)| byte | index << (8 / N * field))
    };
    let (chunks, remainder) = indices.as_chunks::<N>();
    packed.extend(chunks.iter().map(|indices| pack_byte(indices)));
    packed.extend((!remainder.is_empty()).then(|| pack_byte(remainder)));
}

fn convert_error(error: png::EncodingError) -> RenderError {
    match error {
        png::EncodingError::IoError(error) => error.into(),
        error => io::Error::other(error).into(),
    }
}
