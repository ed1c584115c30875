//! `lifespan`, `identify` and `search_soups`, with their results.

use crate::convert::Integer;
use crate::error::{Error, Result};
use crate::interrupt::{run_on_worker, run_with_progress};
use crate::pattern::Pattern;
use crate::rule::RuleArgument;
use kvant::analysis::Soups;
use kvant::{Analyzer, Budget, Census};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

fn create_analyzer(limit: Option<u64>, budget: Budget) -> Analyzer {
    limit
        .into_iter()
        .fold(Analyzer::new().with_budget(budget), Analyzer::with_limit)
}

fn convert_census<'py>(py: Python<'py>, census: &Census) -> PyResult<Bound<'py, PyDict>> {
    census
        .iter()
        .map(|(apgcode, count)| (apgcode.as_str(), count))
        .into_py_dict(py)
}

/// Runs a pattern until it is proved stable, or for `limit` generations.
#[pyfunction]
#[pyo3(signature = (pattern, *, limit = None))]
pub(crate) fn lifespan(py: Python<'_>, pattern: &Pattern, limit: Option<u64>) -> Result<Fate> {
    Ok(Fate(run_with_progress(py, |budget| {
        create_analyzer(limit, budget).lifespan(&pattern.0)
    })??))
}

/// Finds the kind, period and speed of a pattern, within `limit` generations.
#[pyfunction]
#[pyo3(signature = (pattern, *, limit = None))]
pub(crate) fn identify(py: Python<'_>, pattern: &Pattern, limit: Option<u64>) -> Result<Identity> {
    Ok(Identity(run_with_progress(py, |budget| {
        create_analyzer(limit, budget).identify(&pattern.0)
    })??))
}

/// Runs `count` random 16x16 soups from number `start`, on all cores, and counts the objects that they leave.
#[pyfunction]
#[pyo3(signature = (count, *, seed = 0, start = 0, rule = None, symmetry = "C1"))]
pub(crate) fn search_soups(
    py: Python<'_>,
    count: u64,
    seed: u64,
    start: u64,
    rule: Option<RuleArgument>,
    symmetry: &str,
) -> Result<SoupReport> {
    let end = start.checked_add(count).ok_or_else(|| {
        Error::invalid_value(format!(
            "start {start} plus count {count} must be below 2^64"
        ))
    })?;
    let soups = Soups::new(seed)
        .with_rule(rule.unwrap_or_default().0)
        .with_symmetry(symmetry.parse()?);
    Ok(SoupReport(run_on_worker(py, |budget| {
        create_analyzer(None, budget).search(&soups, start..end)
    })??))
}

/// The result of `lifespan`.
#[pyclass(module = "kvant", frozen)]
#[derive(Debug)]
pub(crate) struct Fate(kvant::Fate);

#[pymethods]
impl Fate {
    /// Whether the pattern was proved to be stable or to have entered a cycle.
    #[getter]
    fn is_stable(&self) -> bool {
        self.0.is_stable()
    }

    /// The first stable generation. Unless `is_stable`, it is only how far the pattern was run.
    #[getter]
    fn generation(&self) -> Integer {
        self.0.generation().into()
    }

    /// The population at that generation.
    #[getter]
    fn population(&self) -> Integer {
        self.0.population().into()
    }

    /// The number of each object by its apgcode, from the commonest.
    #[getter]
    fn census<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        convert_census(py, self.0.census())
    }

    fn __repr__(&self) -> String {
        format!("<Fate: {}>", self.0)
    }
}

/// The result of `identify`.
#[pyclass(module = "kvant", frozen)]
#[derive(Debug)]
pub(crate) struct Identity(kvant::Identity);

#[pymethods]
impl Identity {
    /// Such as "still life", "oscillator", "spaceship" or "gun".
    #[getter]
    fn kind(&self) -> String {
        self.0.kind().to_string()
    }

    /// Whether the kind is certain. Steady growth is only observed.
    #[getter]
    fn is_proved(&self) -> bool {
        self.0.is_proved()
    }

    #[getter]
    fn period(&self) -> Option<u64> {
        self.0.period()
    }

    /// How far right and down it moves in a period.
    #[getter]
    fn displacement(&self) -> Option<(i64, i64)> {
        self.0.displacement()
    }

    /// Such as "c/4 diagonal".
    #[getter]
    fn speed(&self) -> Option<String> {
        self.0.speed().map(|speed| speed.to_string())
    }

    #[getter]
    fn apgcode(&self) -> Option<&str> {
        self.0.apgcode().map(|apgcode| apgcode.as_str())
    }

    /// The common name.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    fn __repr__(&self) -> String {
        format!("<Identity: {}>", self.0)
    }
}

/// The result of `search_soups`.
#[pyclass(module = "kvant", frozen)]
#[derive(Debug)]
pub(crate) struct SoupReport(kvant::analysis::SoupReport);

#[pymethods]
impl SoupReport {
    /// The number of soups that were run.
    #[getter]
    fn count(&self) -> u64 {
        self.0.count()
    }

    /// The number of each object by its apgcode, from the commonest.
    #[getter]
    fn census<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        convert_census(py, &self.0.census())
    }

    /// The number and the lifespan of each of the ten soups that lived longest.
    #[getter]
    fn longest(&self) -> Vec<(u64, u64)> {
        self.0
            .longest()
            .iter()
            .map(|entry| (entry.soup, entry.generation))
            .collect()
    }

    /// The numbers of the soups that reached a limit. They add nothing to the census.
    #[getter]
    fn undecided(&self) -> Vec<u64> {
        self.0.undecided().to_vec()
    }

    /// The soup with this number.
    fn get_soup(&self, number: u64) -> Result<Pattern> {
        Ok(Pattern(self.0.soups().get(number)?))
    }

    /// The first soup that left the object `apgcode`.
    fn find_soup(&self, apgcode: &str) -> Result<Pattern> {
        let find = self.0.finds().iter().find(|find| find.apgcode == apgcode);
        self.get_soup(
            find.ok_or_else(|| PyKeyError::new_err(apgcode.to_owned()))?
                .soup,
        )
    }

    fn __repr__(&self) -> String {
        format!(
            "<SoupReport: {} soups, {} kinds of object>",
            self.0.count(),
            self.0.finds().len()
        )
    }
}
