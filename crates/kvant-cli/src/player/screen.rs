//! What the viewer shows: the cells, a status line and the keys.
//!
//! A character is two pixels, one above the other, which makes them about square. Only the
//! characters that have changed are sent.

use super::Player;
use crate::output::format_grouped;
use crossterm::cursor::MoveTo;
use crossterm::queue;
use crossterm::style::{Color, Colors, Print, ResetColor, SetColors, Stylize};
use crossterm::terminal::{self, Clear, ClearType};
use kvant::Engine;
use kvant::render::{self, Palette};
use std::fmt::Display;
use std::io::{self, Write};

const KEYS: &str =
    "space pause  n/b step  +/- speed  arrows pan  i/o zoom  f fit  s save  q quit  a fit all";

/// The maximum number of columns or rows that are drawn.
const MAX_SIDE: u16 = 4096;

const PALETTE: Palette = Palette {
    background: render::Color(0, 0, 0),
    gaps: false,
    ..Palette::DARK
};

/// The nearest colour in the 6x6x6 cube that all colour terminals have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct AnsiColor(u8);

impl From<render::Color> for AnsiColor {
    fn from(render::Color(red, green, blue): render::Color) -> Self {
        // The cube's levels are 0, 95, 135, 175, 215 and 255.
        let level = |value: u8| {
            if value < 48 {
                0
            } else {
                (value.max(75) - 35) / 40
            }
        };
        Self(16 + 36 * level(red) + 6 * level(green) + level(blue))
    }
}

#[derive(Debug, Default)]
pub(super) struct Screen {
    size: (u16, u16),
    /// The pixels that the terminal shows, or none if that is not known.
    shown: Vec<AnsiColor>,
}

impl Screen {
    pub(super) fn draw(&mut self, player: &mut Player) -> io::Result<()> {
        let (columns, rows) = terminal::size()?;
        if std::mem::replace(&mut self.size, (columns, rows)) != self.size {
            self.shown.clear();
        }
        let (columns, rows) = (
            columns.clamp(1, MAX_SIDE),
            rows.saturating_sub(2).min(MAX_SIDE),
        );
        let width = usize::from(columns);
        let mut pixels = vec![AnsiColor(0); width * 2 * usize::from(rows)];
        player.render(columns.into(), 2 * u32::from(rows), &PALETTE, &mut pixels);

        let mut frame = Vec::new();
        self.send_changes(&mut frame, &pixels, width)?;
        self.shown = pixels;
        let hint = player.message().unwrap_or(KEYS);
        queue!(
            frame,
            ResetColor,
            MoveTo(0, rows),
            Print(format!("{:width$.width$}", format_status_line(player)).reverse()),
            MoveTo(0, rows + 1),
            Clear(ClearType::CurrentLine),
            Print(format_args!(" {hint:.*}", width - 1)),
        )?;
        io::stdout().write_all(&frame)?;
        io::stdout().flush()
    }

    /// Forces the next frame to be sent in full.
    pub(super) fn invalidate(&mut self) {
        self.shown.clear();
    }

    fn send_changes(
        &self,
        frame: &mut Vec<u8>,
        pixels: &[AnsiColor],
        width: usize,
    ) -> io::Result<()> {
        let (mut cursor, mut current_colors) = (None, None);
        for (y, x) in (0..pixels.len() / width / 2).flat_map(|y| (0..width).map(move |x| (y, x))) {
            let indices = [2 * y * width + x, (2 * y + 1) * width + x];
            if indices
                .iter()
                .all(|&index| self.shown.get(index) == Some(&pixels[index]))
            {
                continue;
            }
            if cursor.replace((x + 1, y)) != Some((x, y)) {
                queue!(frame, MoveTo(x as u16, y as u16))?;
            }
            let (glyph, foreground, background) = select_glyph(indices.map(|index| pixels[index]));
            let foreground = foreground
                .or(current_colors.map(|(foreground, _)| foreground))
                .unwrap_or(background);
            if current_colors.replace((foreground, background)) != current_colors {
                let [foreground, background] =
                    [foreground, background].map(|AnsiColor(number)| Color::AnsiValue(number));
                queue!(frame, SetColors(Colors::new(foreground, background)))?;
            }
            frame.extend(glyph.as_bytes());
        }
        Ok(())
    }
}

/// A glyph, its foreground colour if it needs one, and its background. The glyph alone shows which pixels have
/// cells, for terminals without colour.
fn select_glyph([upper, lower]: [AnsiColor; 2]) -> (&'static str, Option<AnsiColor>, AnsiColor) {
    let background = AnsiColor::from(PALETTE.background);
    match (upper == background, lower == background) {
        (true, true) => (" ", None, background),
        (true, false) => ("▄", Some(lower), background),
        _ if upper == lower => ("█", Some(upper), background),
        _ => ("▀", Some(upper), lower),
    }
}

fn format_status_line(player: &Player) -> String {
    let (x, y) = player.center();
    format!(
        " {}  generation {}  population {}  at ({}, {})  zoom {}  speed {}/s  {}",
        if player.is_paused() {
            "paused "
        } else {
            "running"
        },
        format_compact(player.universe().generation()),
        format_compact(player.universe().population()),
        format_compact(x),
        format_compact(y),
        player.zoom(),
        format_compact(player.generations_per_second()),
        player.universe().rule(),
    )
}

/// An integer in about 15 characters at most.
fn format_compact(number: impl Display) -> String {
    let text = number.to_string();
    let digits = text.trim_start_matches('-');
    let sign = &text[..text.len() - digits.len()];
    match digits.len() {
        ..=12 => format_grouped(&text),
        length => format!("{sign}{}.{}e{}", &digits[..1], &digits[1..5], length - 1),
    }
}
