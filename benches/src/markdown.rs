//! The generated sections of the performance page and the README. Each is between `<!-- ID -->` and `<!-- end -->`.

use crate::install::{Peers, capture_stdout, repository_path};
use crate::measurement::read_proc_field;
use anyhow::{Context, Result};
use kvant::io::AtomicFile;
use std::io::Write;
use std::ops::Range;
use std::process::Command;

pub(crate) const PATH: &str = "docs/performance.md";

pub(crate) fn read(path: &str) -> Result<String> {
    std::fs::read_to_string(repository_path(path)).with_context(|| format!("cannot read {path}"))
}

/// Replaces the section `id` of the file at `path` with `text`.
pub(crate) fn update(path: &str, id: &str, text: &str) -> Result<()> {
    let page = replace(&read(path)?, id, text)?;
    let mut file = AtomicFile::create(repository_path(path))?;
    file.write_all(page.as_bytes())?;
    Ok(file.commit()?)
}

pub(crate) fn section<'a>(page: &'a str, id: &str) -> Result<&'a str> {
    Ok(&page[find_section(page, id)?])
}

fn find_section(page: &str, id: &str) -> Result<Range<usize>> {
    let marker = format!("<!-- {id} -->\n");
    let start = page
        .find(&marker)
        .with_context(|| format!("the section {id} is missing"))?
        + marker.len();
    let length = page[start..].find("<!-- end -->");
    Ok(start..start + length.with_context(|| format!("the section {id} has no end marker"))?)
}

fn replace(page: &str, id: &str, text: &str) -> Result<String> {
    let Range { start, end } = find_section(page, id)?;
    Ok(format!("{}\n{text}\n{}", &page[..start], &page[end..]))
}

/// The caption of a generated table.
pub(crate) fn describe_hardware(round_count: u32) -> Result<String> {
    let cpu = read_proc_field("/proc/cpuinfo", "model name")?;
    let core_count = std::thread::available_parallelism()?;
    let simd = kvant::SimdLevel::best();
    Ok(format!(
        "{cpu}, {core_count} cores, `{simd}`; best of {round_count}.\n"
    ))
}

/// The versions of the compilers and of Golly.
pub(crate) fn describe_tools(peers: &Peers) -> Result<String> {
    let rustc = capture_stdout(Command::new("rustc").arg("--version"))?;
    let rustc = rustc
        .split(' ')
        .nth(1)
        .context("rustc printed no version")?;
    let gcc = capture_stdout(Command::new("g++").arg("-dumpfullversion"))?;
    let gcc = gcc.trim();
    let banner = String::from_utf8(peers.golly().output()?.stdout)?;
    let golly = banner
        .split(' ')
        .nth(3)
        .context("bgolly printed no version")?;
    Ok(format!(
        "Built with rustc {rustc} and g++ {gcc}. Golly is version {golly}.\n"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_section_changes() {
        let page = "<!-- a-b -->\n1\n<!-- end -->\n<!-- a -->\nold\n<!-- end -->\nprose\n";
        assert_eq!(
            replace(page, "a", "new\n").unwrap(),
            page.replace("old", "\nnew\n")
        );
        assert!(replace(page, "b", "new\n").is_err());
    }
}
