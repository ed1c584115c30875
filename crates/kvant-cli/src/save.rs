//! Writing files, each of which ends up complete or unchanged.

use crate::exit_status::{format_error_chain, usage_error};
use crate::output::{Output, escape_controls, ignore_broken_pipe, print_warning};
use crate::shutdown;
use anyhow::{Context, Result, bail};
use kvant::io::{AtomicFile, ErrorKind, Format, Limits, Writer};
use kvant::{Budget, Cancel, MemoryCap, Pattern, Rule};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// The arguments of a command whose result is a pattern.
#[derive(Debug, clap::Args)]
pub(crate) struct OutputArgs {
    /// The file to write. With -, print the pattern in place of the report
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// The format to save in [default: from the file's name]
    #[arg(long)]
    format: Option<Format>,

    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
}

impl OutputArgs {
    pub(crate) fn open(&self, memory_cap: MemoryCap) -> Result<Destination<'_>> {
        check_json_conflict(&self.output, self.json)?;
        Destination::new(&self.output, self.format, memory_cap)
    }
}

/// Rejects `--json` together with `-o -`.
pub(crate) fn check_json_conflict(output: &Path, json: bool) -> Result<()> {
    match json && is_standard_stream(output) {
        true => Err(usage_error("--json and -o - both need standard output")),
        false => Ok(()),
    }
}

/// The path and the format in which a pattern is to be saved.
#[derive(Debug)]
pub(crate) struct Destination<'a> {
    path: &'a Path,
    writer: Writer,
    memory_cap: MemoryCap,
}

impl<'a> Destination<'a> {
    /// Rejects a path that implies no format or cannot be written.
    pub(crate) fn new(
        path: &'a Path,
        format: Option<Format>,
        memory_cap: MemoryCap,
    ) -> Result<Self> {
        let writer = match format {
            Some(format) => Writer::new(format).with_gzip(has_extension(path, "gz")),
            None => Writer::for_path(path).map_err(usage_error)?,
        };
        check_writable(path)?;
        let writer = limit_writer(writer, memory_cap);
        Ok(Self {
            path,
            writer,
            memory_cap,
        })
    }

    pub(crate) fn is_standard_output(&self) -> bool {
        is_standard_stream(self.path)
    }

    /// Rejects a rule that the format cannot represent.
    pub(crate) fn check_rule(&self, rule: &Rule) -> Result<()> {
        let checked = self.writer.check(&Pattern::new().with_rule(rule.clone()));
        checked.with_context(|| format_write_context(self.path))
    }

    /// Saves `pattern` unless `budget` stops first, and prints the writer's warnings.
    pub(crate) fn save(&self, pattern: &Pattern, budget: &Budget, out: &mut Output) -> Result<()> {
        write_file(self.path, out, |sink| {
            Ok((self.writer).write_to_with_budget(MonitoredWriter(sink), pattern, budget)?)
        })?;
        let format = self.writer.format();
        for detail in format.omissions(pattern) {
            print_warning(format_args!("note: {format} cannot store the {detail}"));
        }
        for warning in self.writer.warnings(pattern) {
            print_warning(format_args!("warning: {}", escape_controls(warning)));
        }
        Ok(())
    }

    /// Saves the result of a run, for up to `grace_period` after `budget` stops. A macrocell file is
    /// always completed, because its checkpoint would take as long to write.
    ///
    /// If the format cannot hold the result, that is an error, but the result is saved to a new
    /// file in the same directory, in a format that can.
    pub(crate) fn save_result(
        &self,
        pattern: &Pattern,
        budget: &Budget,
        grace_period: Duration,
        out: &mut Output,
    ) -> Result<()> {
        let is_regular_file = is_regular_file_path(self.path);
        let _deferral = is_regular_file.then(shutdown::defer_exit);
        let result = match is_regular_file && self.writer.format() == Format::Macrocell {
            true => self.save(pattern, &Budget::new(), out),
            false => extend_budget(budget, grace_period, |extended| {
                self.save(pattern, extended, out)
            }),
        };
        let Err(error) = result else {
            return Ok(());
        };
        let cause = error.downcast_ref().map(kvant::io::Error::kind);
        let (
            Some(ErrorKind::CannotHold {
                format,
                what,
                instead,
            }),
            true,
        ) = (cause, is_regular_file)
        else {
            return Err(error);
        };
        let fallback_path = find_unused_name(self.path, *instead);
        let fallback = Destination::new(&fallback_path, Some(*instead), self.memory_cap)?;
        match fallback.save(pattern, &Budget::new(), out) {
            Ok(()) => bail!(
                "{}: {format} cannot hold {what}; saved {} as {instead} instead",
                format_write_context(self.path),
                fallback_path.display()
            ),
            Err(second) => bail!(
                "{}; {}",
                format_error_chain(&error),
                format_error_chain(&second)
            ),
        }
    }
}

/// Applies `--memory` to a writer.
pub(crate) fn limit_writer(writer: Writer, memory_cap: MemoryCap) -> Writer {
    // `Limits` bound the pattern as it would be read back, so a low cap must not reject a result.
    writer.with_memory_cap(memory_cap).with_limits(Limits {
        memory: memory_cap.max(MemoryCap::default()),
        ..Limits::default()
    })
}

/// Runs `task` with a budget that is cancelled `grace_period` after `budget` has stopped.
fn extend_budget<T>(
    budget: &Budget,
    grace_period: Duration,
    task: impl FnOnce(&Budget) -> Result<T>,
) -> Result<T> {
    let cancel = &Cancel::new();
    let result = thread::scope(|scope| {
        let (_sender, receiver) = mpsc::channel::<()>();
        thread::Builder::new().spawn_scoped(scope, move || {
            let mut remaining = grace_period;
            while receiver.recv_timeout(shutdown::TICK) == Err(RecvTimeoutError::Timeout) {
                if budget.check().is_err() {
                    remaining = remaining.saturating_sub(shutdown::TICK);
                    if remaining.is_zero() {
                        return cancel.cancel();
                    }
                }
            }
        })?;
        task(&Budget::new().with_cancel(cancel))
    });
    // Report the original stop, which determines the exit status.
    result.map_err(|error| match budget.check() {
        Err(stop) if cancel.is_cancelled() => anyhow::Error::from(stop).context(error.to_string()),
        _ => error,
    })
}

/// For `gun.rle` and macrocell, the first of `gun-1.mc`, `gun-2.mc` and so on that does not exist.
pub(crate) fn find_unused_name(template: &Path, format: Format) -> PathBuf {
    let mut names = (1u64..).map(|number| {
        let mut name = template.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}.{}", format.extension()));
        template.with_file_name(name)
    });
    let unused = names.find(|path| path.symlink_metadata().is_err());
    unused.expect("a directory has fewer than 2^64 files")
}

/// A writer that shows the watchdog that its sink is not blocked.
struct MonitoredWriter<'a>(&'a mut dyn Write);

impl Write for MonitoredWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        shutdown::record_progress();
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Whether `path` is `-`, which stands for standard input or output.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether writing to `path` creates or replaces a regular file, as opposed to a stream or a device.
pub(crate) fn is_regular_file_path(path: &Path) -> bool {
    // These may resolve to a regular file that the shell has opened.
    let descriptor_paths = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    let is_descriptor = descriptor_paths
        .iter()
        .any(|prefix| path.starts_with(prefix));
    !is_standard_stream(path) && !is_descriptor && (path.is_file() || !path.exists())
}

/// Whether two paths, which need not exist, name the same file.
pub(crate) fn is_same_path(first: &Path, second: &Path) -> bool {
    let resolve = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        let resolve_parent = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(resolve_parent)
    };
    first == second || resolve(first).is_some_and(|first| Some(first) == resolve(second))
}

/// Whether the file name ends in `extension`, ignoring case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Rejects a path that cannot be written, so that this is known before a long run.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    // Opening and closing a FIFO would give its reader an end of file.
    if is_regular_file_path(path) || path.is_dir() {
        drop(AtomicFile::create(path).with_context(|| format_write_context(path))?);
    }
    Ok(())
}

/// Writes a file, or standard output for `-`. A reader that closes the pipe is not an error.
pub(crate) fn write_file(
    path: &Path,
    out: &mut Output,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    match is_standard_stream(path) {
        true => out.write_stream(|out| write(out)),
        false => ignore_broken_pipe(write_path(path, write)),
    }
}

/// Writes a file atomically, and registers its temporary file for removal on a forced exit.
pub(crate) fn write_path(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let lock = || (shutdown::TEMPORARY_FILE.lock()).unwrap_or_else(PoisonError::into_inner);
    let save = || {
        let mut registered = lock();
        let mut file = AtomicFile::create(path)?;
        *registered = file.temporary_path().map(Path::to_owned);
        drop(registered);
        write(&mut file)?;
        anyhow::Ok(file.commit()?)
    };
    let result = save();
    *lock() = None;
    result.with_context(|| format_write_context(path))
}

fn format_write_context(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
