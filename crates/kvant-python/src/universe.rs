//! `kvant.Universe`

use crate::arrays::{StateArray, create_array, read_array, select_bounds};
use crate::convert::{Integer, Region, parse_choice, to_bounds, to_region};
use crate::error::{Error, Result};
use crate::interrupt::{POLL_INTERVAL, run_by_size, run_on_worker};
use crate::pattern::Pattern;
use crate::render::{RgbArray, create_preview_viewport, create_rgb_array, encode_png};
use crate::rule::Rule;
use kvant::render::{Render, Viewport};
use kvant::{Bounds, Budget, Engine, EngineExt, EngineKind, MemoryCap, Options, PasteMode, Stop};
use pyo3::prelude::*;
use std::time::{Duration, Instant};

const PASTE_MODES: [(&str, PasteMode); 4] = [
    ("or", PasteMode::Or),
    ("copy", PasteMode::Copy),
    ("xor", PasteMode::Xor),
    ("and", PasteMode::And),
];

/// From this population, loading a pattern polls for Ctrl-C.
const LONG_LOAD_POPULATION: u64 = 1 << 22;

const ENGINES: [(&str, EngineKind); 6] = [
    ("grid", EngineKind::Grid),
    ("plane", EngineKind::Plane),
    ("hashlife", EngineKind::HashLife),
    ("streamlife", EngineKind::StreamLife),
    ("range", EngineKind::Range),
    ("table", EngineKind::Table),
];

/// Runs a pattern on the engine that suits it, or only on `engine`: grid, plane, hashlife, streamlife,
/// range or table. `memory_cap` is in bytes, and 2 GiB by default.
///
/// `universe[x, y]` reads or sets a cell's state.
#[pyclass(module = "kvant", mapping)]
#[derive(Debug)]
pub(crate) struct Universe(kvant::Universe);

impl Universe {
    fn select_bounds(&self, region: Option<Region>) -> Result<Option<Bounds>> {
        select_bounds(region, self.0.rule(), || self.0.bounds())
    }
}

#[pymethods]
impl Universe {
    #[new]
    #[pyo3(signature = (pattern, *, engine = None, memory_cap = None))]
    pub(crate) fn new(
        py: Python<'_>,
        pattern: &Pattern,
        engine: Option<&str>,
        memory_cap: Option<u64>,
    ) -> Result<Self> {
        let engine = engine
            .map(|name| parse_choice("engine", name, &ENGINES))
            .transpose()?;
        let options = Options::new()
            .with_memory_cap(memory_cap.map(MemoryCap::from_bytes).unwrap_or_default());
        let is_long = pattern.0.population() >= LONG_LOAD_POPULATION;
        Ok(Self(run_by_size(py, is_long, |budget| match engine {
            Some(engine) => {
                kvant::Universe::pinned_with_budget(&pattern.0, engine, options, &budget)
            }
            None => kvant::Universe::with_budget(&pattern.0, options, &budget),
        })??))
    }

    /// The number of cells whose state is not 0.
    #[getter]
    fn population(&self, py: Python<'_>) -> Integer {
        py.detach(|| self.0.population()).into()
    }

    #[getter]
    fn generation(&self) -> Integer {
        self.0.generation().into()
    }

    /// The x, y, width and height of the cells, or None if there are none.
    #[getter]
    fn bounds(&self, py: Python<'_>) -> Option<Region> {
        py.detach(|| self.0.bounds()).map(to_region)
    }

    #[getter]
    fn rule(&self) -> Rule {
        Rule(self.0.rule().clone())
    }

    /// The name of the engine that holds the cells now.
    #[getter]
    fn engine(&self) -> String {
        self.0.engine().to_string()
    }

    /// Advances by `generations`. After KeyboardInterrupt, or TimeoutError once `timeout` seconds have
    /// elapsed, the universe is at an earlier generation and can continue.
    #[pyo3(signature = (generations = Integer(1.into()), *, timeout = None))]
    pub(crate) fn step(
        &mut self,
        py: Python<'_>,
        generations: Integer,
        timeout: Option<f64>,
    ) -> Result<()> {
        let generations = generations.into_count("generations")?;
        if let Some(seconds) = timeout.filter(|seconds| seconds.is_nan() || *seconds < 0.0) {
            return Err(Error::invalid_value(format!(
                "timeout is {seconds}: it must be at least 0"
            )));
        }
        let (start, end) = (Instant::now(), self.0.generation() + &generations);
        let deadline = timeout
            .and_then(|seconds| start.checked_add(Duration::try_from_secs_f64(seconds).ok()?));

        // Most steps end within one poll interval, and need no thread.
        let first_deadline = deadline
            .into_iter()
            .fold(start + POLL_INTERVAL, Instant::min);
        match py.detach(|| {
            self.0
                .advance(&generations, &Budget::new().with_deadline(first_deadline))
        }) {
            Err(kvant::Error::Stopped {
                reason: Stop::Deadline,
                ..
            }) if deadline != Some(first_deadline) => {}
            result => return Ok(result?),
        }
        let remaining = end.checked_sub(self.0.generation()).unwrap_or_default();
        Ok(run_on_worker(py, |budget| {
            self.0.advance(
                &remaining,
                &deadline.into_iter().fold(budget, Budget::with_deadline),
            )
        })??)
    }

    /// Combines a pattern's cells, at their own coordinates, with the cells under them.
    #[pyo3(signature = (pattern, mode = "or"))]
    fn paste(&mut self, py: Python<'_>, pattern: &Pattern, mode: &str) -> Result<()> {
        let mode = parse_choice("mode", mode, &PASTE_MODES)?;
        Ok(py.detach(|| self.0.paste_with(&pattern.0, mode))?)
    }

    /// Removes all cells and returns to generation 0, under the same rule.
    fn reset(&mut self, py: Python<'_>) -> Result<()> {
        Ok(py.detach(|| self.0.reset())?)
    }

    /// Sets every cell of `region`, which is x, y, width and height, to `state`.
    fn fill(&mut self, py: Python<'_>, region: Region, state: u8) -> Result<()> {
        let bounds = to_bounds(region)?;
        Ok(py.detach(|| self.0.fill_region(bounds, state))?)
    }

    /// Replaces a rectangle of cells with an array of states, placed as by `Pattern.from_numpy`.
    #[pyo3(signature = (array, *, origin = None))]
    fn write_numpy(&mut self, array: &Bound<'_, PyAny>, origin: Option<(i64, i64)>) -> Result<()> {
        read_array(array, origin, &self.0.rule().clone(), |area, states| {
            self.0.write_states(area, states)
        })
    }

    /// A snapshot of the cells, the rule and the generation.
    pub(crate) fn to_pattern(&self, py: Python<'_>) -> Pattern {
        Pattern(py.detach(|| self.0.to_pattern()))
    }

    /// The states in `region`, indexed [y, x]. The default is a bounded board, or else the bounds.
    #[pyo3(signature = (region = None))]
    fn to_numpy<'py>(&self, py: Python<'py>, region: Option<Region>) -> Result<StateArray<'py>> {
        create_array(py, self.select_bounds(region)?, |area, states| {
            self.0.read_states(area, states)
        })
    }

    /// A PNG file that shows `region`, whose default is as in `to_numpy`.
    #[pyo3(signature = (width = 640, height = 480, *, region = None))]
    fn to_png(
        &self,
        py: Python<'_>,
        width: u32,
        height: u32,
        region: Option<Region>,
    ) -> Result<Vec<u8>> {
        let viewport = Viewport::fit(self.select_bounds(region)?, width, height);
        encode_png(py, || self.0.image(&viewport))
    }

    /// The same picture as an array of shape (height, width, 3).
    #[pyo3(signature = (width = 640, height = 480, *, region = None))]
    fn to_rgb<'py>(
        &self,
        py: Python<'py>,
        width: u32,
        height: u32,
        region: Option<Region>,
    ) -> Result<RgbArray<'py>> {
        let viewport = Viewport::fit(self.select_bounds(region)?, width, height);
        create_rgb_array(py, || self.0.image(&viewport))
    }

    fn _repr_png_(&self, py: Python<'_>) -> Result<Vec<u8>> {
        let viewport = create_preview_viewport(self.select_bounds(None)?);
        encode_png(py, || self.0.image(&viewport))
    }

    fn __getitem__(&self, cell: (i64, i64)) -> u8 {
        self.0.state(cell.0, cell.1)
    }

    fn __setitem__(&mut self, cell: (i64, i64), state: u8) -> Result<()> {
        Ok(self.0.set_state(cell.0, cell.1, state)?)
    }

    fn __repr__(&self) -> String {
        format!(
            "<Universe: population {}, generation {}, rule {}>",
            self.0.population(),
            self.0.generation(),
            self.0.rule()
        )
    }
}
