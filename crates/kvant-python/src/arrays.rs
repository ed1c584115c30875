//! Cells to and from NumPy arrays, which are indexed `[y, x]`.

use crate::convert::{Region, to_bounds};
use crate::error::{Error, Result};
use kvant::{Bounds, Count, MemoryCap, Rect, Rule, topology::Axis};
use numpy::{PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;

pub(crate) type StateArray<'py> = Bound<'py, PyArray2<u8>>;

/// The rectangle of this size at `origin`. By default it is at 0 along an unbounded axis of `rule`'s board,
/// and centred along a bounded one.
pub(crate) fn locate_area(
    width: u64,
    height: u64,
    origin: Option<(i64, i64)>,
    rule: &Rule,
) -> Rect {
    let start = |axis, size: u64| {
        rule.topology()
            .size(axis)
            .map_or(0, |_| -((size / 2) as i64))
    };
    let (x, y) = origin.unwrap_or((start(Axis::X, width), start(Axis::Y, height)));
    Rect::new(x, y, width, height)
}

/// Calls `consume` with the rectangle and the states of an array-like object.
pub(crate) fn read_array<T>(
    object: &Bound<'_, PyAny>,
    origin: Option<(i64, i64)>,
    rule: &Rule,
    consume: impl FnOnce(Rect, &[u8]) -> kvant::Result<T>,
) -> Result<T> {
    let array = match object.cast::<PyArray2<u8>>() {
        Ok(array) if array.is_c_contiguous() => array.clone(),
        _ => convert_array(object)?,
    };
    let area = locate_area(
        array.shape()[1] as u64,
        array.shape()[0] as u64,
        origin,
        rule,
    );
    // The GIL stays held, so no Python code changes the array meanwhile.
    let states = array.try_readonly().map_err(PyErr::from)?;
    Ok(consume(area, states.as_slice().map_err(PyErr::from)?)?)
}

fn convert_array<'py>(object: &Bound<'py, PyAny>) -> Result<StateArray<'py>> {
    let numpy = object.py().import("numpy")?;
    let values = numpy.call_method1("asarray", (object,))?;
    let dimension_count: usize = values.getattr("ndim")?.extract()?;
    if dimension_count != 2 {
        return Err(Error::invalid_value(format!(
            "the array has {dimension_count} dimensions: it must have 2"
        )));
    }
    let states = numpy.call_method1("ascontiguousarray", (&values, "uint8"))?;
    if !values.is_instance_of::<PyArray2<bool>>()
        && let is_changed = numpy.call_method1("not_equal", (&values, &states))?
        && is_changed.call_method0("any")?.is_truthy()?
    {
        let value = values.get_item(is_changed)?.get_item(0)?;
        return Err(Error::invalid_value(format!(
            "the array holds {value}: a state must be an integer from 0 to 255"
        )));
    }
    Ok(states.cast_into().map_err(PyErr::from)?)
}

/// The rectangle to read or draw: `region`, or else a bounded board, or else the bounds of the cells.
pub(crate) fn select_bounds(
    region: Option<Region>,
    rule: &Rule,
    find_bounds: impl FnOnce() -> Option<Bounds>,
) -> Result<Option<Bounds>> {
    match region {
        Some(region) => to_bounds(region).map(Some),
        None => Ok(rule
            .topology()
            .area()
            .map(Bounds::from)
            .or_else(find_bounds)),
    }
}

/// The array of `bounds`, which `read_states` fills without the GIL.
pub(crate) fn create_array(
    py: Python<'_>,
    bounds: Option<Bounds>,
    read_states: impl FnOnce(Rect, &mut [u8]) -> kvant::Result<()> + Send,
) -> Result<StateArray<'_>> {
    let area = bounds.map_or(Ok(Rect::new(0, 0, 0, 0)), |bounds| bounds.to_rect())?;
    MemoryCap::default().check_total(Count::from(area.width) * area.height)?;
    let shape = [area.height, area.width].map(isize::try_from);
    let [Ok(height), Ok(width)] = shape else {
        return Err(Error::invalid_value(format!(
            "the region is {area}: an array's side must be below 2^63"
        )));
    };
    let array = PyArray2::zeros(py, [height as usize, width as usize], false);
    let mut view = array.try_readwrite().map_err(PyErr::from)?;
    let states = view.as_slice_mut().map_err(PyErr::from)?;
    py.detach(|| read_states(area, states))?;
    Ok(array)
}
