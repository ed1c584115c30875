//! Markers for isolated pixels, births and deaths.

use crate::raster::gap_width;
use crate::{Color, Image, Palette, RenderError, Viewport};
use kvant_core::Pattern;

const BIRTH_COLOR: Color = Color(40, 190, 120);
const DEATH_COLOR: Color = Color(230, 60, 60);
/// A narrower cell is filled with the marker's colour, since a shape would not be legible.
const MIN_SHAPE_PIXELS: u32 = 7;

/// A pixel is isolated if at most [`MAX_ISOLATED_COUNT`] pixels within this distance hold cells.
const ISOLATION_RADIUS: usize = 3;
const MAX_ISOLATED_COUNT: u8 = 4;

/// Enlarges each isolated pixel of a zoomed-out image to 3x3.
pub(super) fn enlarge_isolated_pixels(image: &mut Image) {
    // Markers get a new index, so that they do not count as cells for the pixels after them.
    let marker_index = image.colors.len() as u8;
    image.colors.push(image.colors[1]);
    let is_occupied = |index: u8| index != 0 && index != marker_index;
    let (width, height) = (image.width() as usize, image.height() as usize);
    let window = |center: usize, limit: usize| center.saturating_sub(1)..limit.min(center + 2);
    // For each column, its occupied pixels within `ISOLATION_RADIUS` rows of the current one.
    let mut column_counts = vec![0u8; width];
    let add_row = |counts: &mut [u8], image: &Image, y: usize, weight: i8| {
        for (count, &index) in counts.iter_mut().zip(&image.indices[y * width..]) {
            *count = count.wrapping_add_signed(weight * i8::from(is_occupied(index)));
        }
    };
    (0..height.min(ISOLATION_RADIUS)).for_each(|y| add_row(&mut column_counts, image, y, 1));
    for y in 0..height {
        if y + ISOLATION_RADIUS < height {
            add_row(&mut column_counts, image, y + ISOLATION_RADIUS, 1);
        }
        let mut nearby_count: u8 = column_counts.iter().take(ISOLATION_RADIUS).sum();
        for x in 0..width {
            nearby_count += column_counts.get(x + ISOLATION_RADIUS).unwrap_or(&0);
            // One branch for both conditions, since neither alone is predictable.
            if (nearby_count <= MAX_ISOLATED_COUNT) & is_occupied(image.indices[y * width + x]) {
                for row in window(y, height) {
                    window(x, width).for_each(|column| {
                        image.draw_behind(column as u32, row as u32, marker_index)
                    });
                }
            }
            nearby_count -= x
                .checked_sub(ISOLATION_RADIUS)
                .map_or(0, |x| column_counts[x]);
        }
        if y >= ISOLATION_RADIUS {
            add_row(&mut column_counts, image, y - ISOLATION_RADIUS, -1);
        }
    }
}

/// On `image`, which shows `current`, crosses out the cells that are absent from `next` and puts a
/// dot where `next` has a new cell.
pub(super) fn mark_changes(
    image: &mut Image,
    [current, next]: [&Pattern; 2],
    viewport: &Viewport,
    palette: &Palette,
) -> Result<(), RenderError> {
    let (pitch, [x_inset, y_inset]) = (viewport.zoom().pixels, viewport.insets());
    let side = pitch - gap_width(viewport.zoom(), palette.gaps);
    // Twice the distance from the centre of the cell, which makes it an integer.
    let center_distance = |pixel: u32| (2 * (pixel % pitch) + 1).abs_diff(side);
    let is_in_dot = |dx: u32, dy: u32| 4 * (dx * dx + dy * dy) <= side * side;
    let is_in_cross = |dx: u32, dy: u32| dx.abs_diff(dy) <= side / 5 && 4 * dx.max(dy) <= 3 * side;
    let markers: [(_, _, &dyn Fn(u32, u32) -> bool); 2] = [
        (next - current, BIRTH_COLOR, &is_in_dot),
        (current - next, DEATH_COLOR, &is_in_cross),
    ];
    for (cells, color, is_in_shape) in markers {
        let (mask, color_index) = (
            Image::new(&cells, viewport, palette)?,
            image.intern_color(color),
        );
        let pixels = image.indices.iter_mut().zip(&mask.indices).zip(0u32..);
        for ((pixel, _), offset) in pixels.filter(|&((_, &masked), _)| masked != 0) {
            let (x, y) = (
                offset % mask.width() + x_inset,
                offset / mask.width() + y_inset,
            );
            if side < MIN_SHAPE_PIXELS || is_in_shape(center_distance(x), center_distance(y)) {
                *pixel = color_index;
            }
        }
    }
    Ok(())
}
