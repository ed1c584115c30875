//! Pattern files and the built-in patterns.

use crate::error::Result;
use crate::interrupt::run_by_size;
use crate::pattern::Pattern;
use crate::rule::RuleArgument;
use kvant::Budget;
use kvant::io::{Format, Reader, Writer};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use std::path::{Path, PathBuf};

/// From this many bytes to read or cells to write, a call polls for Ctrl-C.
const LONG_CALL_SIZE: u64 = 1 << 16;

fn create_reader(rule: Option<RuleArgument>, budget: Budget) -> Reader {
    let reader = Reader::new().with_budget(budget);
    match rule {
        Some(rule) => reader.with_rule(rule.0),
        None => reader,
    }
}

/// Reads a file in any format that kvant knows. `rule` replaces the file's own.
#[pyfunction]
#[pyo3(signature = (path, *, rule = None))]
pub(crate) fn read_pattern(
    py: Python<'_>,
    path: PathBuf,
    rule: Option<RuleArgument>,
) -> Result<Pattern> {
    let is_long = path
        .metadata()
        .is_ok_and(|metadata| metadata.len() >= LONG_CALL_SIZE);
    Ok(Pattern(
        run_by_size(py, is_long, |budget| {
            create_reader(rule, budget).read(&path)
        })??
        .pattern,
    ))
}

pub(crate) fn parse_pattern(
    py: Python<'_>,
    text: &str,
    rule: Option<RuleArgument>,
) -> Result<Pattern> {
    let is_long = text.len() as u64 >= LONG_CALL_SIZE;
    Ok(Pattern(
        run_by_size(py, is_long, |budget| {
            create_reader(rule, budget).parse(text)
        })??
        .pattern,
    ))
}

pub(crate) fn write_pattern(py: Python<'_>, path: &Path, pattern: &kvant::Pattern) -> Result<()> {
    let writer = Writer::for_path(path)?;
    let is_long = pattern.population() >= LONG_CALL_SIZE;
    run_by_size(py, is_long, |budget| {
        writer.write_with_budget(path, pattern, &budget)
    })??;
    for warning in writer.warnings(pattern) {
        py.import("warnings")?
            .call_method1("warn", (warning.to_string(),))?;
    }
    Ok(())
}

pub(crate) fn format_pattern(
    py: Python<'_>,
    pattern: &kvant::Pattern,
    format: Format,
) -> Result<String> {
    let mut bytes = Vec::new();
    let is_long = pattern.population() >= LONG_CALL_SIZE;
    run_by_size(py, is_long, |budget| {
        Writer::new(format).write_to_with_budget(&mut bytes, pattern, &budget)
    })??;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The built-in pattern called `name`, such as "glider" or "gosper-gun".
#[pyfunction]
pub(crate) fn get_builtin(name: &str) -> PyResult<Pattern> {
    kvant::patterns::get(name)
        .map(Pattern)
        .map_err(|error| PyKeyError::new_err(error.to_string()))
}

/// The names of the built-in patterns.
#[pyfunction]
pub(crate) fn list_builtins() -> Vec<&'static str> {
    kvant::patterns::all().map(|entry| entry.name()).collect()
}
