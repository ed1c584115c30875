//! Results on standard output, as text or JSON, and warnings on standard error.

use anyhow::Result;
use kvant::render::RenderError;
use serde_json::ser::{Formatter, Serializer};
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Stdout, Write};
use std::time::Duration;

/// Buffered standard output. Once the reader has closed the pipe, output is discarded, so that the
/// command still completes and returns its exit status.
#[derive(Debug)]
pub(crate) struct Output {
    stdout: BufWriter<Stdout>,
    /// Whether a broken pipe is returned as an error, inside [`Self::write_stream`].
    is_streaming: bool,
}

impl Output {
    pub(crate) fn new() -> Self {
        Self {
            stdout: BufWriter::with_capacity(1 << 16, io::stdout()),
            is_streaming: false,
        }
    }

    /// Prints one JSON object on one line. A `Count` or a `Coord` becomes a decimal string.
    pub(crate) fn write_json(&mut self, object: &impl serde::Serialize) -> io::Result<()> {
        write_json(self, object)
    }

    /// Prints a line of a report, with the values in one column.
    pub(crate) fn write_field(&mut self, label: &str, value: impl Display) -> io::Result<()> {
        writeln!(self, "{label:<11} {value}")
    }

    /// Runs `write`, whose output may be unbounded, until it returns or the reader closes the pipe.
    pub(crate) fn write_stream(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.is_streaming = true;
        let result = write(self);
        self.is_streaming = false;
        ignore_broken_pipe(result)
    }

    #[cold]
    fn handle_error(&self, error: io::Error) -> io::Result<()> {
        match error.kind() {
            ErrorKind::BrokenPipe if !self.is_streaming => Ok(()),
            kind => Err(io::Error::new(
                kind,
                format!("cannot write to standard output: {error}"),
            )),
        }
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        (self.stdout.write_all(bytes)).or_else(|error| self.handle_error(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        (self.stdout.flush()).or_else(|error| self.handle_error(error))
    }
}

/// Treats a reader that closed the pipe as success.
pub(crate) fn ignore_broken_pipe(result: Result<()>) -> Result<()> {
    match result {
        Err(error) if error.chain().any(is_broken_pipe) => Ok(()),
        result => result,
    }
}

fn is_broken_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let error = match cause.downcast_ref() {
        Some(RenderError::Io(error)) => Some(error),
        _ => cause.downcast_ref::<io::Error>(),
    };
    error.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// As [`Output::write_json`], to any writer.
pub(crate) fn write_json(mut out: impl Write, object: &impl serde::Serialize) -> io::Result<()> {
    object.serialize(&mut Serializer::with_formatter(&mut out, EscapeControls))?;
    writeln!(out)
}

/// Also escapes the control characters above U+007E, which JSON permits and some terminals interpret.
struct EscapeControls;

impl Formatter for EscapeControls {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut start = 0;
        for (index, control) in text.char_indices().filter(|(_, found)| found.is_control()) {
            write!(out, "{}\\u{:04x}", &text[start..index], u32::from(control))?;
            start = index + control.len_utf8();
        }
        out.write_all(&text.as_bytes()[start..])
    }
}

/// Prints a line on standard error, which unlike `eprintln!` does not panic if that is closed.
pub(crate) fn print_warning(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Replaces control characters with U+FFFD, for text that may quote a file or its name.
pub(crate) fn escape_controls(text: impl Display) -> String {
    kvant::pattern::Text::from(text.to_string()).to_string()
}

/// A whole number, with commas between its thousands if it has 5 to 30 digits.
pub(crate) fn format_grouped(number: impl Display) -> String {
    let mut text = number.to_string();
    let digits = text.trim_start_matches('-').len();
    if (5..=30).contains(&digits) {
        let end = text.len();
        for from_end in (3..digits).step_by(3) {
            text.insert(end - from_end, ',');
        }
    }
    text
}

/// A duration in a suitable unit, such as `1.3 ms`.
pub(crate) fn format_duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..1e-3 => format!("{:.0} µs", seconds * 1e6),
        seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

#[cfg(test)]
mod tests {
    use super::format_grouped;

    #[test]
    fn thousands_are_grouped_from_five_digits() {
        assert_eq!(format_grouped(1103), "1103");
        assert_eq!(format_grouped(29_055), "29,055");
        assert_eq!(format_grouped(-100_000), "-100,000");
        assert_eq!(format_grouped(1_000_000), "1,000,000");
    }
}
