//! Zip archives that hold one pattern file, and the rule files that it may need.

use crate::limits::UNCHECKED_EXPANSION_BYTES;
use crate::rule_file::{RuleLocation, RuleText, RuleTextKind};
use crate::source::{unwrap_read_error, wrap_read_error};
use crate::{ArchiveError, Error, Limit, Limits, Result};
use kvant_core::Budget;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use zip::ZipArchive;

const PATTERN_EXTENSIONS: [&str; 9] = [
    "rle", "mc", "cells", "lif", "life", "life106", "l", "mcl", "apg",
];

/// An error lists at most this many entries.
const MAX_LISTED_NAMES: usize = 5;

pub(crate) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    length: u64,
    path: &'a Path,
    /// The index and the name of each entry that is neither a directory nor hidden.
    entries: Vec<(usize, PathBuf)>,
}

/// Reads a whole archive into memory, since its directory is at the end.
pub(crate) fn buffer_archive(source: &mut dyn Read, limits: &Limits) -> Result<Vec<u8>> {
    let (mut bytes, max_bytes) = (Vec::new(), limits.memory.bytes() / 2);
    let read = source.take(max_bytes + 1).read_to_end(&mut bytes);
    read.map_err(unwrap_read_error)?;
    limits.memory.check(2 * bytes.len() as u64)?;
    Ok(bytes)
}

fn describe_corruption(cause: impl ToString) -> ArchiveError {
    ArchiveError::Unreadable(cause.to_string().replace(char::is_control, " "))
}

impl<'a> Archive<'a> {
    pub(crate) fn open(bytes: &'a [u8], path: &'a Path) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(describe_corruption)?;
        let mut entries = Vec::new();
        for index in 0..zip.len() {
            let name = zip
                .name_for_index(index)
                .transpose()
                .map_err(describe_corruption)?;
            let name = name.unwrap_or_default().replace('\\', "/");
            let is_hidden = |part: &str| {
                part == "__MACOSX" || part.starts_with('.') && !matches!(part, "." | "..")
            };
            if !name.ends_with('/') && !name.split('/').any(is_hidden) {
                entries.push((index, name.into()));
            }
        }
        Ok(Self {
            zip,
            length: bytes.len() as u64,
            path,
            entries,
        })
    }

    /// The only entry whose extension is that of a pattern file.
    pub(crate) fn find_pattern(&self) -> Result<&(usize, PathBuf)> {
        let is_pattern = |(_, name): &&(usize, PathBuf)| {
            let extension = name.extension().unwrap_or_default();
            PATTERN_EXTENSIONS
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        };
        let patterns: Vec<_> = self.entries.iter().filter(is_pattern).collect();
        match patterns[..] {
            [pattern] => Ok(pattern),
            [] => Err(ArchiveError::NoPattern.into()),
            _ => Err(ArchiveError::SeveralPatterns {
                count: patterns.len(),
                first_names: patterns
                    .iter()
                    .take(MAX_LISTED_NAMES)
                    .map(|(_, name)| name.clone())
                    .collect(),
            }
            .into()),
        }
    }

    /// Passes the decompressed content of an entry to `parse`. An error names the entry.
    pub(crate) fn read_entry<T>(
        &self,
        (index, name): &(usize, PathBuf),
        limits: &Limits,
        parse: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        let read = || {
            let mut zip = self.zip.clone();
            let entry = zip.by_index(*index).map_err(describe_corruption)?;
            let compressed_bytes = entry.compressed_size().min(self.length);
            let max_bytes =
                UNCHECKED_EXPANSION_BYTES.max(compressed_bytes.saturating_mul(limits.gzip_ratio));
            let remaining_bytes = entry.size();
            if remaining_bytes > max_bytes {
                return Err(Limit::ZipRatio(limits.gzip_ratio).into());
            }
            parse(&mut EntryReader {
                entry,
                remaining_bytes,
            })
        };
        read().map_err(|error: Error| error.in_file(&self.format_entry_path(name)))
    }

    /// For messages only. It is never opened.
    fn format_entry_path(&self, name: &Path) -> PathBuf {
        let mut path = self.path.as_os_str().to_owned();
        path.push("/");
        path.push(name);
        path.into()
    }
}

/// Rejects an entry that is longer than it declares, and reports a failure as corruption.
struct EntryReader<R> {
    entry: R,
    remaining_bytes: u64,
}

impl<R: Read> Read for EntryReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let fail = |cause: &dyn std::fmt::Display| wrap_read_error(describe_corruption(cause));
        let length = self.entry.read(buffer).map_err(|error| fail(&error))?;
        let remaining_bytes = self.remaining_bytes.checked_sub(length as u64);
        self.remaining_bytes =
            remaining_bytes.ok_or_else(|| fail(&"an entry exceeds its declared size"))?;
        Ok(length)
    }
}

impl RuleLocation for Archive<'_> {
    fn path(&self) -> &Path {
        self.path
    }

    fn read_rule_text(
        &self,
        file_name: &str,
        kind: RuleTextKind,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Option<RuleText>> {
        let has_name = |(_, name): &&(usize, PathBuf)| name.file_name() == Some(file_name.as_ref());
        let Some(entry) = self.entries.iter().find(has_name) else {
            return Ok(None);
        };
        let mut text = self.read_entry(entry, limits, |source| {
            RuleText::read(source, kind, limits, budget)
        })?;
        text.path = Some(self.format_entry_path(&entry.1));
        Ok(Some(text))
    }

    fn list_file_names(&self) -> Vec<PathBuf> {
        self.entries.iter().map(|(_, name)| name.clone()).collect()
    }
}
