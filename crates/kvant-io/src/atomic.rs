//! Atomic file replacement: after a crash, either the old file or the new one is complete.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// A longer chain of symbolic links than any system follows.
const MAX_SYMLINK_DEPTH: usize = 64;

/// A file that appears under its name only when it is [committed](Self::commit).
///
/// The bytes go, through a buffer, to a hidden file in the same directory, which is renamed at the end
/// or removed on a drop. A symbolic link is followed, and a file that is replaced keeps its
/// permissions. Devices, pipes and names such as `/dev/stdout` are written directly.
///
/// ```
/// use std::io::Write;
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("population.csv");
/// let mut file = kvant_io::AtomicFile::create(&path)?;
/// writeln!(file, "generation,population")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert!(path.exists());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is saved until the file is committed"]
pub struct AtomicFile {
    // Declared first, so that it is closed before the temporary file is removed.
    file: BufWriter<File>,
    temp_file: Option<TempFile>,
}

/// The hidden file, which is removed unless it has been renamed.
#[derive(Debug)]
struct TempFile {
    path: PathBuf,
    target: PathBuf,
    replaces_file: bool,
    is_renamed: bool,
}

impl AtomicFile {
    /// Starts a file that will replace `path`.
    ///
    /// # Errors
    /// If the directory cannot be written, or `path` is a directory or a file that cannot be written.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let (file, temp_file) = open(path.as_ref())?;
        let file = BufWriter::new(file);
        Ok(Self { file, temp_file })
    }

    /// The hidden file, unless the target is written directly. A signal handler can remove it.
    #[doc(hidden)]
    pub fn temporary_path(&self) -> Option<&Path> {
        self.temp_file.as_ref().map(|file| file.path.as_path())
    }

    /// Renames the temporary file to the target path.
    ///
    /// # Errors
    /// If the disk is full or the like. Any file that was there is then unchanged.
    pub fn commit(self) -> io::Result<()> {
        let file = self.file.into_inner()?;
        if let Some(mut temp_file) = self.temp_file {
            // The new data must be on disk before the rename removes the old file.
            if temp_file.replaces_file {
                file.sync_data()?;
            }
            drop(file);
            fs::rename(&temp_file.path, &temp_file.target)?;
            temp_file.is_renamed = true;
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        if !self.is_renamed {
            // The error that caused this drop is reported instead.
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn open(path: &Path) -> io::Result<(File, Option<TempFile>)> {
    let mut target = path.to_path_buf();
    for _ in 0..MAX_SYMLINK_DEPTH {
        if let Some(stream) = open_descriptor(&target) {
            return Ok((stream?, None));
        }
        let Ok(link) = fs::read_link(&target) else {
            break;
        };
        target.pop();
        target.push(link);
    }
    // Opening the file checks its write permission, which a rename does not.
    let old = match OpenOptions::new().write(true).open(path) {
        Ok(file) => match file.metadata()? {
            old if old.is_file() => Some(old),
            _ => return Ok((file, None)),
        },
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let (file, path) = create_temp_file(&target, old.as_ref())?;
    let temp_file = TempFile {
        path,
        target,
        replaces_file: old.is_some(),
        is_renamed: false,
    };
    if let Some(old) = old {
        copy_ownership_and_permissions(&file, &old)?;
    }
    Ok((file, Some(temp_file)))
}

fn create_temp_file(target: &Path, old: Option<&Metadata>) -> io::Result<(File, PathBuf)> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    if old.is_some() {
        // Nobody else may open it before it has the old file's permissions.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let mut attempt = 0u64;
    loop {
        let path = target.with_file_name(format!(".kvant-{attempt}.tmp"));
        match options.open(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            result => return Ok((result?, path)),
        }
    }
}

fn copy_ownership_and_permissions(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a privileged user may change the owner, and only a member may set the group.
        let _ = fchown(file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(file, None, Some(old.gid())));
    }
    file.set_permissions(old.permissions())
}

/// Opens a path that refers to one of this process's descriptors. There may be an ordinary file
/// behind it, which the shell has opened and which must be neither replaced nor truncated.
#[cfg(unix)]
fn open_descriptor(path: &Path) -> Option<io::Result<File>> {
    use std::os::fd::AsFd;
    let number = path
        .strip_prefix("/dev/fd")
        .or(path.strip_prefix("/proc/self/fd"));
    let shared = match number.ok()?.to_str()? {
        "1" => io::stdout().as_fd().try_clone_to_owned(),
        "2" => io::stderr().as_fd().try_clone_to_owned(),
        _ => return Some(OpenOptions::new().append(true).open(path)),
    };
    Some(shared.map(File::from))
}

#[cfg(not(unix))]
fn open_descriptor(_: &Path) -> Option<io::Result<File>> {
    None
}
