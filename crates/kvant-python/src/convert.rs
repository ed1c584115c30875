//! Exact integers, rectangles and names, to and from Python.

use crate::error::{Error, Result};
use kvant::{BigInt, Bounds, Coord, Count};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyInt};

/// A Python integer of any size. PyO3's own conversion is for an older num-bigint.
#[derive(Clone, Debug)]
pub(crate) struct Integer(pub(crate) BigInt);

/// x, y, width and height.
pub(crate) type Region = (Integer, Integer, Integer, Integer);

impl Integer {
    /// The value of the parameter `name` as a count.
    pub(crate) fn into_count(self, name: &str) -> Result<Count> {
        let count = self.0.to_biguint().map(Count::from);
        count.ok_or_else(|| {
            Error::invalid_value(format!("{name} is {}: it must not be negative", self.0))
        })
    }
}

impl From<Integer> for Coord {
    fn from(value: Integer) -> Self {
        value.0.into()
    }
}

impl From<Coord> for Integer {
    fn from(value: Coord) -> Self {
        Self(value.into())
    }
}

impl From<Count> for Integer {
    fn from(value: Count) -> Self {
        Coord::from(value).into()
    }
}

impl FromPyObject<'_, '_> for Integer {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let py = object.py();
        match object.extract::<i64>() {
            Err(error) if error.is_instance_of::<PyOverflowError>(py) => {}
            small => return small.map(|value| Self(value.into())),
        }
        let integer = object.call_method0("__index__")?;
        let length = integer.call_method0("bit_length")?.extract::<usize>()? / 8 + 1;
        let bytes = integer.call_method(
            "to_bytes",
            (length, "little"),
            Some(&[("signed", true)].into_py_dict(py)?),
        )?;
        Ok(Self(BigInt::from_signed_bytes_le(bytes.extract()?)))
    }
}

impl<'py> IntoPyObject<'py> for Integer {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Ok(small) = i64::try_from(&self.0) {
            return Ok(small.into_pyobject(py)?.into_any());
        }
        let arguments = (PyBytes::new(py, &self.0.to_signed_bytes_le()), "little");
        py.get_type::<PyInt>().call_method(
            "from_bytes",
            arguments,
            Some(&[("signed", true)].into_py_dict(py)?),
        )
    }
}

pub(crate) fn to_bounds((x, y, width, height): Region) -> Result<Bounds> {
    Ok(Bounds::new(
        x,
        y,
        width.into_count("the region's width")?,
        height.into_count("the region's height")?,
    ))
}

pub(crate) fn to_region(bounds: Bounds) -> Region {
    (
        bounds.x.into(),
        bounds.y.into(),
        bounds.width.into(),
        bounds.height.into(),
    )
}

/// The choice called `value`, for the parameter `name`.
pub(crate) fn parse_choice<T: Copy>(name: &str, value: &str, choices: &[(&str, T)]) -> Result<T> {
    let choice = choices.iter().find(|choice| choice.0 == value);
    choice.map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        Error::invalid_value(format!(
            "{name} is {value:?}: it must be one of {}",
            names.join(", ")
        ))
    })
}
