//! Grid lines and their coordinate labels.

use super::font::{CHARACTER_PITCH, TEXT_HEIGHT, draw_integer, format_integer};
use crate::{Image, Palette, Viewport, Zoom};
use kvant_core::{BigInt, BigUint, Coord, Count};

/// The smallest zoom at which every cell has a line.
const MIN_MINOR_PIXELS: u32 = 4;
/// The smallest distance in pixels between major lines.
const MIN_MAJOR_PIXELS: u32 = 56;
const LABEL_PADDING: u32 = 3;

/// The cells between major lines: the smallest of 5, 10, 50, 100, 500 and so on that is wide enough.
pub(super) fn compute_major_spacing(zoom: Zoom) -> Count {
    let min_cells = BigUint::from(MIN_MAJOR_PIXELS.div_ceil(zoom.pixels)) << zoom.level;
    // log10(2) > 0.301, so the search starts below its result.
    let mut power = BigUint::from(10u8).pow((u64::from(zoom.level) * 301 / 1000) as u32);
    while &power * 10u8 < min_cells {
        power *= 10u8;
    }
    let factor: u8 = if &power * 5u8 >= min_cells { 5 } else { 10 };
    (power * factor).into()
}

/// One axis of a viewport.
struct GridAxis {
    first_cell: BigInt,
    /// The pixels of `first_cell` that are out of view.
    inset: u32,
    pixel_count: u32,
    zoom: Zoom,
}

impl GridAxis {
    /// The pixel and the coordinate of each visible line before a multiple of `spacing`. A line is
    /// the last pixel of the preceding cell or, when zoomed out, the pixel that holds its coordinate.
    fn find_lines(&self, spacing: &BigInt) -> Vec<(u32, BigInt)> {
        let offset = i64::from(self.inset) + i64::from(self.zoom.pixels > 1);
        let first = &self.first_cell - (&self.first_cell % spacing + spacing) % spacing;
        let coordinates = std::iter::successors(Some(first), |cell| Some(cell + spacing));
        let lines = coordinates.map(|cell| {
            let pixel = ((&cell - &self.first_cell) >> self.zoom.level) * self.zoom.pixels - offset;
            (pixel, cell)
        });
        (lines.take_while(|(pixel, _)| *pixel < self.pixel_count.into()))
            .filter_map(|(pixel, cell)| Some((u32::try_from(pixel).ok()?, cell)))
            .collect()
    }
}

/// Draws the grid behind the cells of `image`, which shows `viewport`.
pub(super) fn draw_grid(image: &mut Image, viewport: &Viewport, palette: &Palette) {
    let (bounds, [x_inset, y_inset], zoom) =
        (viewport.bounds(), viewport.insets(), viewport.zoom());
    let (width, height) = (viewport.width(), viewport.height());
    let build_axis = |first_cell: Coord, inset, pixel_count| GridAxis {
        first_cell: first_cell.into(),
        inset,
        pixel_count,
        zoom,
    };
    let (x_axis, y_axis) = (
        build_axis(bounds.x, x_inset, width),
        build_axis(bounds.y, y_inset, height),
    );
    let foreground = palette.find_foreground(image.colors[0]);
    let [label_index, major_index, minor_index] = [65, 32, 11]
        .map(|percent| image.intern_color(image.colors[0].interpolate(foreground, percent, 100)));

    // Only background pixels are drawn on, so what is drawn first is on top.
    let spacing = BigInt::from(compute_major_spacing(zoom).as_big().clone());
    let (columns, rows) = (x_axis.find_lines(&spacing), y_axis.find_lines(&spacing));
    let mut free_from = 0;
    for (x, coordinate) in &columns {
        let (text, left) = (format_integer(coordinate), x + LABEL_PADDING);
        let right = left + text.len() as u32 * CHARACTER_PITCH;
        if left >= free_from && right <= width {
            draw_integer(image, &text, left, LABEL_PADDING, label_index);
            free_from = right + CHARACTER_PITCH;
        }
    }
    for (y, coordinate) in &rows {
        let (text, top) = (format_integer(coordinate), y + LABEL_PADDING);
        let is_clear = *y > TEXT_HEIGHT + LABEL_PADDING && top + TEXT_HEIGHT <= height;
        if is_clear && text.len() as u32 * CHARACTER_PITCH < width {
            draw_integer(image, &text, LABEL_PADDING, top, label_index);
        }
    }
    draw_lines(image, &columns, &rows, major_index);
    if zoom.pixels >= MIN_MINOR_PIXELS {
        let [columns, rows] = [x_axis, y_axis].map(|axis| axis.find_lines(&1.into()));
        draw_lines(image, &columns, &rows, minor_index);
    }
}

fn draw_lines(
    image: &mut Image,
    columns: &[(u32, BigInt)],
    rows: &[(u32, BigInt)],
    color_index: u8,
) {
    for y in 0..image.height() {
        columns
            .iter()
            .for_each(|&(x, _)| image.draw_behind(x, y, color_index));
    }
    for &(y, _) in rows {
        (0..image.width()).for_each(|x| image.draw_behind(x, y, color_index));
    }
}
