//! From a pattern to bytes: check that the format can represent it, then call that format's writer.

use crate::compatibility::{
    check_header_limits, describe_size, find_incompatibility, incompatibility_error,
};
use crate::output::Output;
use crate::rule_file::check_rule_name;
use crate::warning::find_warnings;
use crate::{AtomicFile, Error, ErrorKind, Format, Limit, Limits, Result, Warning};
use crate::{apgcode, life105, life106, macrocell, plaintext, rle};
use kvant_core::{Budget, MemoryCap, Pattern};
use std::io::Write;
use std::path::Path;

/// Writes patterns, with options.
///
/// ```
/// use kvant_io::{Format, Writer};
///
/// let blinker = kvant_io::parse("3o!")?;
/// let mut bytes = Vec::new();
/// Writer::new(Format::Macrocell).with_gzip(true).write_to(&mut bytes, &blinker)?;
/// assert!(kvant_io::parse(bytes)?.same_cells(&blinker));
/// # Ok::<(), kvant_io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Writer {
    format: Format,
    gzip: bool,
    limits: Limits,
    memory_cap: Option<MemoryCap>,
}

impl Writer {
    /// A writer of plain text in this format, within the default [`Limits`].
    pub fn new(format: Format) -> Self {
        Self {
            format,
            ..Self::default()
        }
    }

    /// A writer for the format that a file's name gives: `.rle`, `.mc`, `.cells`, `.lif` (Life 1.05)
    /// or `.apg`, with `.gz` after it for gzip. A name with no extension gets RLE.
    ///
    /// # Errors
    /// [`ErrorKind::Extension`].
    pub fn for_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let gzip = path
            .extension()
            .is_some_and(|last| last.eq_ignore_ascii_case("gz"));
        let inner_path = path.file_stem().filter(|_| gzip).map_or(path, Path::new);
        let format = match inner_path.extension() {
            Some(extension) => extension.to_string_lossy().parse(),
            None => Ok(Format::Rle),
        };
        let format = format.map_err(|_| Error::from(ErrorKind::Extension).in_file(path))?;
        Ok(Self::new(format).with_gzip(gzip))
    }

    /// Whether to compress.
    #[must_use]
    pub fn with_gzip(self, gzip: bool) -> Self {
        Self { gzip, ..self }
    }

    /// Uses other limits. A file that is written can be read back with the same limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Limits the pattern and the macrocell writer's deduplication tables, together, to `memory_cap`
    /// instead of [`Limits::memory`]. The tables always get a few MiB. With less memory, equal nodes
    /// may be written more than once.
    #[must_use]
    pub fn with_memory_cap(self, memory_cap: MemoryCap) -> Self {
        let memory_cap = Some(memory_cap);
        Self { memory_cap, ..self }
    }

    /// The format that it writes.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Rejects a pattern that would not read back with the same cells, states and rule, or would run
    /// differently afterwards. Writing starts with this.
    ///
    /// An apgcode also needs the pattern to repeat, and the length of most files is known
    /// only once they are written.
    ///
    /// # Errors
    /// As [`Pattern::check`], and [`ErrorKind::CannotHold`], which names a format that can.
    pub fn check(&self, pattern: &Pattern) -> Result<()> {
        if self.format == Format::MCell {
            return Err(ErrorKind::Unsupported("MCell output").into());
        }
        pattern.check()?;
        check_rule_name(pattern.rule())?;
        check_header_limits(self.format, pattern, &self.limits)?;
        match find_incompatibility(self.format, pattern, &self.limits) {
            Some(what) => Err(incompatibility_error(
                self.format,
                what,
                pattern,
                &self.limits,
            )),
            None if self.format == Format::Macrocell => {
                macrocell::check_level(pattern, &self.limits)
            }
            None => Ok(()),
        }
    }

    /// The reasons why another program, or kvant on another machine, would misread or reject the file.
    ///
    /// ```
    /// use kvant_io::{Format, Writer};
    ///
    /// let wide = kvant_io::parse("o30000bo!")?;
    /// assert_eq!(Writer::new(Format::Plaintext).warnings(&wide).len(), 1);
    /// assert_eq!(Writer::new(Format::Rle).warnings(&wide), []);
    /// # Ok::<(), kvant_io::Error>(())
    /// ```
    pub fn warnings(&self, pattern: &Pattern) -> Vec<Warning> {
        find_warnings(self.format, self.gzip, pattern)
    }

    /// Saves a pattern [atomically](AtomicFile). It fails as [`write_to`](Self::write_to) does, and
    /// then an existing file is unchanged.
    pub fn write(&self, path: impl AsRef<Path>, pattern: &Pattern) -> Result<()> {
        self.write_with_budget(path, pattern, &Budget::new())
    }

    /// Like [`write`](Self::write), and fails with [`ErrorKind::Stopped`] once `budget` is cancelled
    /// or times out.
    pub fn write_with_budget(
        &self,
        path: impl AsRef<Path>,
        pattern: &Pattern,
        budget: &Budget,
    ) -> Result<()> {
        let save = |path| {
            let mut file = AtomicFile::create(path)?;
            self.write_to_with_budget(&mut file, pattern, budget)?;
            Ok(file.commit()?)
        };
        save(path.as_ref()).map_err(|error: Error| error.in_file(path.as_ref()))
    }

    /// Writes a pattern to a stream, which needs no buffer.
    ///
    /// # Errors
    /// As [`check`](Self::check), before anything is written. Later, if the stream fails or the text
    /// exceeds the [`Limits`].
    pub fn write_to(&self, sink: impl Write, pattern: &Pattern) -> Result<()> {
        self.write_to_with_budget(sink, pattern, &Budget::new())
    }

    /// Like [`write_to`](Self::write_to), and fails with [`ErrorKind::Stopped`] once `budget` is
    /// cancelled or times out. A `write` call that blocks in `sink` is not interrupted.
    pub fn write_to_with_budget(
        &self,
        mut sink: impl Write,
        pattern: &Pattern,
        budget: &Budget,
    ) -> Result<()> {
        let written = self.write_stream(&mut sink, pattern, &budget.start());
        written.map_err(|error| match error.kind() {
            ErrorKind::Limit(Limit::FileBytes(_)) if self.format != Format::Macrocell => {
                ErrorKind::CannotHold {
                    format: self.format,
                    what: describe_size(pattern),
                    instead: Format::Macrocell,
                }
                .into()
            }
            _ => error,
        })
    }

    fn write_stream(&self, sink: &mut dyn Write, pattern: &Pattern, budget: &Budget) -> Result<()> {
        self.check(pattern)?;
        // Encoding can still reject the pattern, so it precedes all output.
        let code = match self.format {
            Format::Apgcode => apgcode::encode(pattern, &self.limits, budget)?,
            _ => String::new(),
        };
        let memory_cap = self.memory_cap.unwrap_or(self.limits.memory);
        let write_text = |sink: &mut dyn Write| {
            let out = &mut Output::new(sink, budget, self.limits.file_bytes);
            match self.format {
                Format::Rle => rle::write(out, pattern, &self.limits)?,
                Format::Macrocell => macrocell::write(out, pattern, &self.limits, memory_cap)?,
                Format::Plaintext => plaintext::write(out, pattern)?,
                Format::Life105 => life105::write(out, pattern)?,
                Format::Life106 => life106::write(out, pattern)?,
                Format::Apgcode => out.push_line(&code),
                Format::MCell => unreachable!("`check` rejects this format"),
            }
            out.flush()
        };
        match self.gzip {
            false => write_text(sink)?,
            #[cfg(feature = "compression")]
            true => {
                let mut encoder = crate::gzip::Encoder::new(sink, self.limits.gzip_ratio);
                write_text(&mut encoder)?;
                encoder.finish()?;
            }
            #[cfg(not(feature = "compression"))]
            true => return Err(ErrorKind::Unsupported("gzip").into()),
        }
        Ok(sink.flush()?)
    }
}
