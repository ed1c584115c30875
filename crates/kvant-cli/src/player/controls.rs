//! The viewer's state, and what each key does to it.

use super::camera::Camera;
use super::history::RewindHistory;
use crate::exit_status::format_error_chain;
use crate::output::escape_controls;
use crate::save::{find_unused_name, limit_writer};
use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use kvant::io::{Format, Writer};
use kvant::render::{Color, Palette, Render, Zoom};
use kvant::{Budget, Coord, Count, Engine, Error, Options, Pattern, Stop, Universe};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Up to 2 to this power generations a second, each gets a frame. Beyond that the steps grow.
const FRAME_RATE_LOG2: u32 = 5;
const START_SPEED_LOG2: u32 = 4;
/// The maximum time that a key press spends stepping. The event loop completes the step.
const STEP_TIMEOUT: Duration = Duration::from_millis(300);
/// The maximum population that is saved as RLE by default. Macrocell stays small however far a run goes.
const MAX_RLE_CELLS: u64 = 1_000_000;

#[derive(Debug)]
pub(crate) struct Player {
    universe: Universe,
    options: Options,
    history: RewindHistory,
    /// The generation that should be on the screen. The universe is at or before it.
    goal: Count,
    paused: bool,
    speed_log2: u32,
    camera: Camera,
    save_path: Option<PathBuf>,
    message: Option<String>,
    /// Stops a save or a rebuild of the engine. Unlike a step, those outlast other keys.
    pub(super) abort_budget: Budget,
}

/// Ctrl-C, which raw mode delivers as a key and not as a signal.
pub(super) fn is_abort_key(key: KeyEvent) -> bool {
    matches!(key.code, KeyCode::Char('c' | 'd')) && key.modifiers.contains(KeyModifiers::CONTROL)
}

pub(super) fn is_quit_key(key: KeyEvent) -> bool {
    is_abort_key(key) || matches!(key.code, KeyCode::Char('q') | KeyCode::Esc)
}

impl Player {
    pub(crate) fn new(
        pattern: Pattern,
        options: Options,
        paused: bool,
        save_path: Option<PathBuf>,
    ) -> Result<Self> {
        Ok(Self {
            universe: Universe::with_options(&pattern, options)?,
            options,
            goal: pattern.generation().clone(),
            history: RewindHistory::new(pattern, options.memory_cap()),
            paused,
            speed_log2: START_SPEED_LOG2,
            camera: Camera::new(),
            save_path,
            message: None,
            abort_budget: Budget::new(),
        })
    }

    pub(super) fn universe(&self) -> &Universe {
        &self.universe
    }

    pub(super) fn is_paused(&self) -> bool {
        self.paused
    }

    pub(super) fn is_behind(&self) -> bool {
        self.universe.generation() < self.goal
    }

    pub(super) fn zoom(&self) -> Zoom {
        self.camera.zoom()
    }

    /// The cell at the centre of the view.
    pub(super) fn center(&self) -> (&Coord, &Coord) {
        self.camera.center()
    }

    pub(super) fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    pub(super) fn generations_per_second(&self) -> Count {
        Count::power_of_two(self.speed_log2)
    }

    pub(super) fn frame_time(&self) -> Duration {
        Duration::from_secs(1) / (1 << self.speed_log2.min(FRAME_RATE_LOG2))
    }

    fn step_size(&self) -> Count {
        Count::power_of_two(self.speed_log2.saturating_sub(FRAME_RATE_LOG2))
    }

    pub(super) fn schedule_next_frame(&mut self) {
        if !self.is_behind() {
            self.goal += self.step_size();
        }
    }

    /// Steps towards the goal until it is reached or the budget stops.
    pub(super) fn advance_to_goal(&mut self, budget: &Budget) {
        let remaining = self.goal.checked_sub(self.universe.generation());
        let start_time = Instant::now();
        match self
            .universe
            .advance(&remaining.unwrap_or_default(), budget)
        {
            Ok(()) => self
                .history
                .record_step(&self.universe, start_time.elapsed()),
            Err(Error::Stopped {
                reason: Stop::Cancelled | Stop::Deadline,
                ..
            }) => {}
            Err(error) => self.show_error(&error.into()),
        }
    }

    pub(super) fn handle_key(&mut self, key: KeyCode) {
        self.message = None;
        self.camera.follow(&self.universe);
        match key {
            KeyCode::Char(' ') if self.paused => self.paused = false,
            KeyCode::Char(' ') => self.pause(),
            KeyCode::Char('n' | '.') => self.seek(&self.goal + self.step_size()),
            KeyCode::Char('b' | ',') => {
                self.seek(self.goal.checked_sub(self.step_size()).unwrap_or_default());
            }
            KeyCode::Char('r') => {
                self.seek(Count::ZERO);
                self.camera.fit();
            }
            KeyCode::Char('+' | '=') => self.speed_log2 += 1,
            KeyCode::Char('-' | '_') => {
                self.speed_log2 = self.speed_log2.saturating_sub(1);
                self.goal = (self.goal.clone()).min(self.universe.generation() + self.step_size());
            }
            KeyCode::Left | KeyCode::Char('h') => self.camera.pan(-1, 0),
            KeyCode::Right | KeyCode::Char('l') => self.camera.pan(1, 0),
            KeyCode::Up | KeyCode::Char('k') => self.camera.pan(0, -1),
            KeyCode::Down | KeyCode::Char('j') => self.camera.pan(0, 1),
            KeyCode::Char('i') => self.camera.change_zoom(Zoom::nearer),
            KeyCode::Char('o') => self.camera.change_zoom(Zoom::farther),
            KeyCode::Char('f') => self.camera.fit(),
            KeyCode::Char('a') => self.camera.toggle_frame_all(),
            KeyCode::Char('s') => match self.save() {
                Ok(path) => {
                    let (path, generation) =
                        (escape_controls(path.display()), self.universe.generation());
                    self.message = Some(format!("saved {path} at generation {generation}"));
                }
                Err(error) => self.show_error(&error),
            },
            _ => {}
        }
    }

    /// Draws a view of this size into a buffer of that many pixels.
    pub(super) fn render<P: Copy + From<Color>>(
        &mut self,
        width: u32,
        height: u32,
        palette: &Palette,
        pixels: &mut [P],
    ) {
        let viewport = self.camera.frame(&self.universe, width, height);
        if let Err(error) = self.universe.render_with(viewport, palette, pixels) {
            self.show_error(&error.into());
        }
    }

    fn pause(&mut self) {
        (self.paused, self.goal) = (true, self.universe.generation());
    }

    fn show_error(&mut self, error: &anyhow::Error) {
        self.pause();
        self.message = Some(escape_controls(format_error_chain(error)));
    }

    /// Pauses at a generation, or at the start if that is later.
    fn seek(&mut self, generation: Count) {
        self.paused = true;
        self.goal = generation.max(self.history.start().generation().clone());
        if self.goal < self.universe.generation() {
            match Universe::with_budget(
                self.history.rewind(&self.goal),
                self.options,
                &self.abort_budget,
            ) {
                Ok(universe) => self.universe = universe,
                Err(error) => self.show_error(&error.into()),
            }
        }
        // The next key and the next frame should find it there, and not at a checkpoint.
        self.advance_to_goal(&Budget::new().with_timeout(STEP_TIMEOUT));
    }

    fn save(&self) -> Result<PathBuf> {
        let notes = self.history.start().notes().clone();
        let pattern = self.universe.to_pattern().with_notes(notes);
        let path = self.save_path.clone().unwrap_or_else(|| {
            let fits_rle = pattern.population() <= MAX_RLE_CELLS
                && Writer::new(Format::Rle).check(&pattern).is_ok();
            let format = if fits_rle {
                Format::Rle
            } else {
                Format::Macrocell
            };
            find_unused_name(Path::new("kvant"), format)
        });
        let writer = limit_writer(Writer::for_path(&path)?, self.options.memory_cap());
        writer.write_with_budget(&path, &pattern, &self.abort_budget)?;
        Ok(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_player(name: &str) -> Player {
        let pattern = kvant::patterns::get(name).unwrap().with_generation(100);
        Player::new(pattern, Options::new(), true, None).unwrap()
    }

    /// Presses each key, and returns the number of pixels that are lit after the last.
    fn press_keys(player: &mut Player, keys: &str) -> usize {
        let mut pixels = [Color::default(); 80 * 44];
        for key in keys.chars() {
            player.handle_key(KeyCode::Char(key));
            player.advance_to_goal(&Budget::new());
            player.render(80, 44, &Palette::DARK, &mut pixels);
        }
        let lit = pixels
            .iter()
            .filter(|&&pixel| pixel != Palette::DARK.background);
        lit.count()
    }

    #[test]
    fn stepping_back_retraces_the_run_and_stops_at_the_start() {
        let mut player = create_player("r-pentomino");
        press_keys(&mut player, "nnn");
        let expected = player.universe.to_pattern();
        press_keys(&mut player, "n+++++++nnbb-------b");
        assert_eq!(player.universe.to_pattern(), expected);
        press_keys(&mut player, "bbbbb");
        assert_eq!(player.universe.generation(), 100);
    }

    #[test]
    fn the_view_ignores_an_escaping_glider_unless_asked() {
        let [block, glider] = ["block", "glider"].map(|name| kvant::patterns::get(name).unwrap());
        let pattern = block | glider.translated(1000, 1000);
        let mut player = Player::new(pattern, Options::new(), true, None).unwrap();
        press_keys(&mut player, "n");
        assert_eq!(player.center(), (&1.into(), &1.into()));
        press_keys(&mut player, "a");
        assert!(*player.center().0 > 400);
    }

    #[test]
    fn the_view_follows_until_the_user_takes_it() {
        let mut player = create_player("glider");
        assert!(press_keys(&mut player, &("+".repeat(101) + "n")) > 0);
        assert_eq!(player.universe.generation(), Count::power_of_two(100) + 100);
        assert_eq!(press_keys(&mut player, "ln"), 0);
        let fitted = press_keys(&mut player, "f");
        assert!(press_keys(&mut player, "i") > fitted);
    }
}
