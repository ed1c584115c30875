//! `kvant.Rule`

use crate::convert::{Region, to_region};
use crate::error::{Error, Result};
use kvant::io::RuleResolver;
use pyo3::prelude::*;
use pyo3::types::PyType;

/// A rule and its board, from text such as "B36/S23", "Day & Night" or "B3/S23:T100,100".
/// Any other name is looked up as a rule file.
#[pyclass(module = "kvant", frozen, eq, hash)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rule(pub(crate) kvant::Rule);

#[pymethods]
impl Rule {
    #[new]
    fn new(text: &str) -> Result<Self> {
        Ok(Self(RuleResolver::new().resolve(text)?))
    }

    /// The number of states, from 2 to 256.
    #[getter]
    fn states(&self) -> u16 {
        self.0.states()
    }

    /// The greatest distance of a neighbour.
    #[getter]
    fn radius(&self) -> u32 {
        self.0.radius()
    }

    /// The x, y, width and height of the board, or None unless it is bounded along both axes.
    #[getter]
    fn board(&self) -> Option<Region> {
        self.0.topology().area().map(|area| to_region(area.into()))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Rule({:?})", self.0.to_string())
    }

    /// Pickles the rule in its serde form, which has the definition of a rule from a file.
    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyAny>, (String,))> {
        let json = serde_json::to_string(&self.0)?;
        Ok((py.get_type::<Self>().getattr("_from_json")?, (json,)))
    }

    #[classmethod]
    fn _from_json(_class: &Bound<'_, PyType>, json: &str) -> Result<Self> {
        Ok(Self(serde_json::from_str(json)?))
    }
}

/// A `Rule`, or the text of one.
#[derive(Debug, Default)]
pub(crate) struct RuleArgument(pub(crate) kvant::Rule);

impl FromPyObject<'_, '_> for RuleArgument {
    type Error = Error;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        Ok(Self(match object.cast::<Rule>() {
            Ok(rule) => rule.get().0.clone(),
            Err(_) => Rule::new(object.extract()?)?.0,
        }))
    }
}
