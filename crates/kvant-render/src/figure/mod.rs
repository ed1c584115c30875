//! Annotated images: a grid with coordinates, and generations side by side.

mod font;
mod grid;
mod markers;

use crate::{Image, Palette, Render, RenderError, Schedule, Viewport, Zoom};
use font::{CHARACTER_PITCH, TEXT_HEIGHT, draw_integer, format_integer};
use kvant_core::{Budget, Count, Engine, Pattern};

/// A strip wraps to a new row of panels at this width in pixels.
const MAX_STRIP_WIDTH: u64 = 1600;
/// The pixels around each panel of a strip.
const PANEL_MARGIN: u32 = 8;
const CAPTION_HEIGHT: u32 = TEXT_HEIGHT + 4;

/// Draws images for a reader. Unlike [`Image::new`], it enlarges isolated pixels when zoomed out.
///
/// ```
/// # use kvant_core::{Budget, Engine, Pattern, Rect, Reference as Universe};
/// # use kvant_render::{Figure, Palette, Schedule, Viewport};
/// let blinker = Pattern::from_cells([(-1, 0), (0, 0), (1, 0)])?;
/// let viewport = Viewport::frame(Some(Rect::new(-2, -2, 5, 5).into()), 100, 100);
/// let figure = Figure::new(Palette::LIGHT).with_grid(true);
/// assert_eq!(figure.draw(&blinker, &viewport)?.width(), 100);
///
/// let (mut life, schedule) = (Universe::new(&blinker)?, Schedule::every(1, 2)?);
/// let strip = figure.draw_strip(&mut life, &schedule, &viewport, &Budget::new())?;
/// assert!(strip.width() > 300);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Figure {
    palette: Palette,
    has_grid: bool,
}

impl Figure {
    /// A figure in these colours, without a grid.
    pub fn new(palette: Palette) -> Self {
        Self {
            palette,
            has_grid: false,
        }
    }

    /// Whether to draw labelled lines every [`grid_spacing`](Self::grid_spacing) cells and, from 4
    /// pixels a cell, a faint line around every cell. The grid never covers a cell.
    #[must_use]
    pub fn with_grid(self, has_grid: bool) -> Self {
        Self { has_grid, ..self }
    }

    /// The cells between labelled lines at `zoom`. A line precedes the cell that its label names.
    pub fn grid_spacing(zoom: Zoom) -> Count {
        grid::compute_major_spacing(zoom)
    }

    /// Draws a viewport of a pattern. It fails as [`Image::new`] does.
    pub fn draw(&self, pattern: &Pattern, viewport: &Viewport) -> Result<Image, RenderError> {
        Ok(self.annotate(Image::new(pattern, viewport, &self.palette)?, viewport))
    }

    /// Draws a viewport of an engine. It fails as [`Image::new`] does.
    pub fn draw_engine(
        &self,
        engine: &(impl Engine + ?Sized),
        viewport: &Viewport,
    ) -> Result<Image, RenderError> {
        Ok(self.annotate(engine.image_with(viewport, &self.palette)?, viewport))
    }

    fn annotate(&self, mut image: Image, viewport: &Viewport) -> Image {
        if viewport.zoom() < Zoom::ONE {
            markers::enlarge_isolated_pixels(&mut image);
        }
        if self.has_grid {
            grid::draw_grid(&mut image, viewport, &self.palette);
        }
        image
    }

    /// A viewport with the size of the image that [`draw_strip`](Self::draw_strip) returns.
    ///
    /// # Errors
    /// [`RenderError::ImageSize`] if the strip would exceed the limits of an [`Image`].
    pub fn measure_strip(
        schedule: &Schedule,
        viewport: &Viewport,
    ) -> Result<Viewport, RenderError> {
        Image::pixel_count(viewport)?;
        let [x_pitch, y_pitch] = compute_panel_pitch(viewport).map(u64::from);
        let panel_count = schedule.sample_count();
        let row_count = panel_count.div_ceil((MAX_STRIP_WIDTH / x_pitch).max(1));
        let size = [
            panel_count.div_ceil(row_count) * x_pitch,
            row_count * y_pitch,
        ];
        let [width, height] = size.map(|side| side + u64::from(PANEL_MARGIN));
        Image::check_size(width, height)?;
        Ok(Viewport::new(width as u32, height as u32))
    }

    /// Runs `engine` and draws one panel for each sample of `schedule`, under its generation.
    ///
    /// Unless zoomed out, a cross marks each cell that dies in the next generation and a dot each
    /// cell that is born in it. The engine then ends one generation past the schedule.
    ///
    /// # Errors
    /// As [`measure_strip`](Self::measure_strip), and [`RenderError::Engine`] if the run fails.
    pub fn draw_strip(
        &self,
        engine: &mut (impl Engine + ?Sized),
        schedule: &Schedule,
        viewport: &Viewport,
        budget: &Budget,
    ) -> Result<Image, RenderError> {
        let budget = &budget.start();
        let size = Self::measure_strip(schedule, viewport)?;
        let [x_pitch, y_pitch] = compute_panel_pitch(viewport);
        let column_count = size.width() / x_pitch;
        let background = self
            .palette
            .build_color_table(engine.rule(), viewport.zoom())[0];
        let foreground = self.palette.find_foreground(background);
        let mut strip = Image::filled(&size, background.interpolate(foreground, 10, 100))?;
        let caption_index = strip.intern_color(foreground);

        let mut generation = engine.generation();
        for (step, index) in schedule.steps().zip(0u32..) {
            generation += step;
            let remaining = generation
                .checked_sub(engine.generation())
                .unwrap_or_default();
            engine.advance(&remaining, budget)?;
            let panel = self.draw_panel(engine, viewport, budget)?;
            let left = PANEL_MARGIN + index % column_count * x_pitch;
            let top = PANEL_MARGIN + index / column_count * y_pitch;
            strip.paste(&panel, left, top + CAPTION_HEIGHT);
            let caption = format_integer(&generation);
            if caption.len() as u32 * CHARACTER_PITCH <= x_pitch {
                draw_integer(&mut strip, &caption, left, top, caption_index);
            }
        }
        Ok(strip)
    }

    fn draw_panel(
        &self,
        engine: &mut (impl Engine + ?Sized),
        viewport: &Viewport,
        budget: &Budget,
    ) -> Result<Image, RenderError> {
        if viewport.zoom() < Zoom::ONE {
            return self.draw_engine(engine, viewport);
        }
        let current = engine.region(&viewport.bounds());
        engine.advance(&1.into(), budget)?;
        let next = engine.region(&viewport.bounds());
        let mut panel = self.draw(&current, viewport)?;
        // Marker states, such as History's trail, are not live cells.
        let [current, next] = [current, next].map(|cells| cells.to_base_rule().unwrap_or(cells));
        markers::mark_changes(&mut panel, [&current, &next], viewport, &self.palette)?;
        Ok(panel)
    }
}

/// The horizontal and vertical distance between the panels of a strip.
fn compute_panel_pitch(viewport: &Viewport) -> [u32; 2] {
    [
        viewport.width() + PANEL_MARGIN,
        viewport.height() + CAPTION_HEIGHT + PANEL_MARGIN,
    ]
}
