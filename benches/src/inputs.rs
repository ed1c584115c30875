//! The input files of runs, each created on first use.

use crate::install::{Peers, capture_stdout};
use crate::workload::{Cells, Family, Workload};
use anyhow::{Context, Result};
use kvant::Pattern;
use kvant::io::{AtomicFile, Format};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The memory limit of each program on a large pattern. It is also that of lifelib's driver.
pub(crate) const LARGE_MEMORY_MIB: u32 = 8192;

#[derive(Debug)]
pub(crate) struct Inputs<'a> {
    pub(crate) peers: &'a Peers,
    pub(crate) directory: &'a Path,
    pub(crate) large_patterns: Option<&'a Path>,
}

impl Inputs<'_> {
    pub(crate) fn pattern_file(&self, workload: Workload, format: Format) -> Result<PathBuf> {
        self.get_or_create(workload, format.extension(), |file| {
            Ok(kvant::io::write_to(
                file,
                &workload.pattern(self.peers)?,
                format,
            )?)
        })
    }

    /// The input file of a step task. Golly's macrocell files are only decompressed, because
    /// HashLife's speed depends on the alignment of the cells in the quadtree.
    pub(crate) fn step_file(&self, workload: Workload) -> Result<PathBuf> {
        match workload.cells {
            Cells::Golly(name)
                if name.contains(".mc") && workload == Workload::plane(workload.cells) =>
            {
                self.decompress_macrocell(&self.peers.golly_pattern(name))
            }
            Cells::Golly(name)
                if matches!(workload.rule.family, Family::Table | Family::Constructor) =>
            {
                Ok(self.peers.golly_pattern(name))
            }
            _ => self.pattern_file(workload, Format::Rle),
        }
    }

    pub(crate) fn large_pattern_file(&self, name: &str) -> Result<PathBuf> {
        let directory = self
            .large_patterns
            .context("--large-patterns is required")?;
        self.decompress_macrocell(&directory.join(format!("{name}.mc.gz")))
    }

    fn decompress_macrocell(&self, source: &Path) -> Result<PathBuf> {
        self.get_or_create(source, "mc", |file| {
            let text = capture_stdout(Command::new("gzip").arg("-dcf").arg(source))?;
            Ok(file.write_all(text.as_bytes())?)
        })
    }

    /// A file with the RLE body of each pattern on a line.
    pub(crate) fn rle_bodies_file(&self, key: impl Hash, patterns: &[Pattern]) -> Result<PathBuf> {
        self.get_or_create(key, "txt", |file| {
            for pattern in patterns {
                let rle = kvant::io::to_string(pattern, Format::Rle)?;
                let body: String = rle
                    .lines()
                    .filter(|line| !line.starts_with(['#', 'x']))
                    .collect();
                writeln!(file, "{body}")?;
            }
            Ok(())
        })
    }

    /// An output path. Any existing file at that path is removed.
    pub(crate) fn output_path(&self, format: Format) -> Result<PathBuf> {
        let path = self
            .directory
            .join("output")
            .with_extension(format.extension());
        if path.exists() {
            std::fs::remove_file(&path)?;
        }
        Ok(path)
    }

    fn get_or_create(
        &self,
        key: impl Hash,
        extension: &str,
        write: impl FnOnce(&mut AtomicFile) -> Result<()>,
    ) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        let path = self
            .directory
            .join(format!("{:016x}.{extension}", hasher.finish()));
        if !path.exists() {
            let mut file = AtomicFile::create(&path)?;
            write(&mut file)?;
            file.commit()?;
        }
        Ok(path)
    }
}
