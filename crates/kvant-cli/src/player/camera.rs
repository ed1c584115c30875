//! Which cells the viewer shows.

use kvant::render::{Viewport, Zoom, find_engine_core_bounds};
use kvant::{Bounds, Coord, Count, Engine};

/// A key pans by the size of the view divided by this.
const PAN_DIVISOR: u32 = 8;
/// The minimum margin in cells around a fitted pattern.
const MIN_MARGIN: u64 = 4;

#[derive(Debug)]
pub(super) struct Camera {
    viewport: Viewport,
    framing: Framing,
    /// Whether escaping spaceships are kept in view.
    frames_all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Framing {
    FitNow,
    /// Fit again whenever a cell leaves the view.
    Follow,
    /// The user has panned or zoomed.
    Manual,
}

impl Camera {
    pub(super) fn new() -> Self {
        Self {
            viewport: Viewport::new(0, 0),
            framing: Framing::FitNow,
            frames_all: false,
        }
    }

    pub(super) fn zoom(&self) -> Zoom {
        self.viewport.zoom()
    }

    /// The view for a frame of this size.
    pub(super) fn frame(&mut self, universe: &impl Engine, width: u32, height: u32) -> &Viewport {
        self.viewport.resize(width, height);
        self.follow(universe);
        &self.viewport
    }

    /// Keeps the board, or else the cells, in view, unless the user has taken over.
    pub(super) fn follow(&mut self, universe: &impl Engine) {
        if self.framing == Framing::Manual || self.viewport.height() == 0 {
            return;
        }
        let board = universe.rule().topology().area().map(Bounds::from);
        let in_view =
            |cells: &Bounds| self.viewport.bounds().intersection(cells).as_ref() == Some(cells);
        let needs_fit = |subject: &Option<Bounds>| {
            self.framing == Framing::FitNow || !subject.as_ref().is_none_or(in_view)
        };
        let mut subject = board.clone().or_else(|| universe.bounds());
        if board.is_none() && !self.frames_all && needs_fit(&subject) {
            subject = find_engine_core_bounds(universe);
        }
        if needs_fit(&subject) {
            let (width, height) = (self.viewport.width(), self.viewport.height());
            let subject = board.unwrap_or_else(|| add_margin(subject.unwrap_or_default()));
            self.viewport = Viewport::fit(subject, width, height);
        }
        self.framing = Framing::Follow;
    }

    pub(super) fn center(&self) -> (&Coord, &Coord) {
        self.viewport.centre()
    }

    pub(super) fn toggle_frame_all(&mut self) {
        self.frames_all ^= true;
        self.fit();
    }

    pub(super) fn fit(&mut self) {
        self.framing = Framing::FitNow;
    }

    pub(super) fn pan(&mut self, dx: i64, dy: i64) {
        let stride = |pixels: u32| i64::from(pixels.div_ceil(PAN_DIVISOR));
        let (width, height) = (self.viewport.width(), self.viewport.height());
        (self.viewport).pan(dx * stride(width), dy * stride(height));
        self.framing = Framing::Manual;
    }

    pub(super) fn change_zoom(&mut self, change: fn(Zoom) -> Zoom) {
        self.viewport.set_zoom(change(self.zoom()));
        self.framing = Framing::Manual;
    }
}

/// The bounds with a margin for growth, so that the view seldom has to change.
fn add_margin(bounds: Bounds) -> Bounds {
    let side = (&bounds.width).min(&bounds.height).as_big();
    bounds.padded(Count::from(side / 8u8).max(MIN_MARGIN.into()))
}
