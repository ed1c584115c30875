//! `kvant.Pattern`

use crate::arrays::{StateArray, create_array, locate_area, read_array, select_bounds};
use crate::convert::{Integer, Region, parse_choice, to_bounds, to_region};
use crate::error::{Error, Result};
use crate::files::{format_pattern, parse_pattern, write_pattern};
use crate::render::{RgbArray, create_preview_viewport, create_rgb_array, encode_png};
use crate::rule::{Rule, RuleArgument};
use crate::universe::Universe;
use kvant::render::{Image, Palette, RenderError, Viewport};
use kvant::{Bounds, MemoryCap, PatternBuilder, Symmetry};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyType;
use std::path::PathBuf;

const SYMMETRIES: [(&str, Symmetry); 8] = [
    ("identity", Symmetry::Identity),
    ("flip-x", Symmetry::FlipX),
    ("flip-y", Symmetry::FlipY),
    ("rotate-90", Symmetry::Rotate90),
    ("rotate-180", Symmetry::Rotate180),
    ("rotate-270", Symmetry::Rotate270),
    ("transpose", Symmetry::Transpose),
    ("anti-transpose", Symmetry::AntiTranspose),
];

/// An immutable set of cells, with a rule and a generation. `text` is in any format that kvant reads.
///
/// `|`, `&`, `-` and `^` combine the cells of two patterns, and `pattern[x, y]` is a cell's state.
#[pyclass(module = "kvant", frozen, eq, hash, mapping)]
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pattern(pub(crate) kvant::Pattern);

impl Pattern {
    /// Applies `rule` to cells that are already at their coordinates.
    fn from_placed_cells(cells: kvant::Pattern, rule: kvant::Rule) -> Result<Self> {
        let pattern = cells
            .with_anchor(kvant::pattern::Anchor::Fixed)
            .with_rule(rule);
        pattern.check()?;
        Ok(Self(pattern))
    }

    fn select_bounds(&self, region: Option<Region>) -> Result<Option<Bounds>> {
        select_bounds(region, self.0.rule(), || self.0.bounds())
    }

    fn draw(&self, viewport: &Viewport) -> std::result::Result<Image, RenderError> {
        Image::new(&self.0, viewport, &Palette::default())
    }
}

#[pymethods]
impl Pattern {
    #[new]
    #[pyo3(signature = (text = None, *, rule = None))]
    fn new(py: Python<'_>, text: Option<&str>, rule: Option<RuleArgument>) -> Result<Self> {
        match text {
            Some(text) => parse_pattern(py, text, rule),
            None => Ok(Self(
                kvant::Pattern::new().with_rule(rule.unwrap_or_default().0),
            )),
        }
    }

    /// The cells given as (x, y) or (x, y, state).
    #[staticmethod]
    #[pyo3(signature = (cells, *, rule = None))]
    fn from_cells(cells: &Bound<'_, PyAny>, rule: Option<RuleArgument>) -> Result<Self> {
        let mut builder = PatternBuilder::new();
        for cell in cells.try_iter()? {
            cells.py().check_signals()?;
            let fields = cell?.try_iter()?.take(4).collect::<PyResult<Vec<_>>>()?;
            match &fields[..] {
                [x, y] => builder.add(x.extract()?, y.extract()?, 1)?,
                [x, y, state] => builder.add(x.extract()?, y.extract()?, state.extract()?)?,
                _ => {
                    return Err(Error::invalid_value(format!(
                        "the cell {fields:?} is not (x, y) or (x, y, state)"
                    )));
                }
            }
        }
        Self::from_placed_cells(builder.build(), rule.unwrap_or_default().0)
    }

    /// The cells of an array of states, indexed [y, x]. `origin` is the x and y of its first element.
    /// By default that is (0, 0), or on a bounded board the array is centred.
    #[staticmethod]
    #[pyo3(signature = (array, rule = None, *, origin = None))]
    fn from_numpy(
        array: &Bound<'_, PyAny>,
        rule: Option<RuleArgument>,
        origin: Option<(i64, i64)>,
    ) -> Result<Self> {
        let rule = rule.unwrap_or_default().0;
        Self::from_placed_cells(
            read_array(array, origin, &rule, kvant::Pattern::from_dense_states)?,
            rule,
        )
    }

    /// A soup in which each cell is live with probability `density`, placed as by `from_numpy`.
    #[staticmethod]
    #[pyo3(signature = (width, height, *, density = 0.5, seed = 1, rule = None))]
    fn random(
        py: Python<'_>,
        width: u64,
        height: u64,
        density: f64,
        seed: u64,
        rule: Option<RuleArgument>,
    ) -> Result<Self> {
        let rule = rule.unwrap_or_default().0;
        let area = locate_area(width, height, None, &rule);
        Self::from_placed_cells(
            py.detach(|| kvant::Pattern::random(area, density, seed))?,
            rule,
        )
    }

    /// The number of cells whose state is not 0.
    #[getter]
    fn population(&self) -> Integer {
        self.0.population().into()
    }

    #[getter]
    fn generation(&self) -> Integer {
        self.0.generation().clone().into()
    }

    /// The x, y, width and height of the cells, or None if there are none.
    #[getter]
    fn bounds(&self) -> Option<Region> {
        self.0.bounds().map(to_region)
    }

    #[getter]
    fn rule(&self) -> Rule {
        Rule(self.0.rule().clone())
    }

    /// The name in the pattern's file.
    #[getter]
    fn name(&self) -> Option<String> {
        self.0.notes().name.as_ref().map(ToString::to_string)
    }

    /// The comment lines in the pattern's file.
    #[getter]
    fn comments(&self) -> Vec<String> {
        self.0
            .notes()
            .comments
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// The x and y of each cell whose state is not 0, row by row, as an array of shape (population, 2).
    fn cells<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyArray2<i64>>> {
        MemoryCap::default().check_total(self.0.population() * size_of::<[i64; 2]>() as u64)?;
        let cells: Vec<_> = py.detach(|| {
            self.0
                .cells()
                .map(|cells| cells.map(<[i64; 2]>::from).collect())
        })?;
        let shape = [cells.len(), 2];
        Ok(PyArray1::from_vec(py, cells.into_flattened()).reshape(shape)?)
    }

    /// The states in `region`, indexed [y, x]. The default is a bounded board, or else the bounds.
    #[pyo3(signature = (region = None))]
    fn to_numpy<'py>(&self, py: Python<'py>, region: Option<Region>) -> Result<StateArray<'py>> {
        create_array(py, self.select_bounds(region)?, |area, states| {
            self.0.read_states(area, states)
        })
    }

    fn with_rule(&self, rule: RuleArgument) -> Self {
        Self(self.0.clone().with_rule(rule.0))
    }

    /// The pattern moved right by `dx` and down by `dy`.
    fn translated(&self, dx: Integer, dy: Integer) -> Self {
        Self(self.0.translated(dx, dy))
    }

    /// The pattern rotated clockwise or reflected about (0, 0).
    fn transformed(&self, py: Python<'_>, symmetry: &str) -> Result<Self> {
        let symmetry = parse_choice("symmetry", symmetry, &SYMMETRIES)?;
        Ok(Self(py.detach(|| self.0.transformed(symmetry))))
    }

    /// The cells inside `region`, which is x, y, width and height.
    fn cropped(&self, py: Python<'_>, region: Region) -> Result<Self> {
        let bounds = to_bounds(region)?;
        Ok(Self(py.detach(|| self.0.cropped(bounds))))
    }

    /// The pattern moved so that its bounds start at (0, 0).
    fn at_origin(&self) -> Self {
        Self(self.0.at_origin())
    }

    /// The one representative of all rotations, reflections and translations of the cells.
    fn canonicalized(&self, py: Python<'_>) -> Self {
        Self(py.detach(|| self.0.canonicalized()))
    }

    /// The pattern after `generations`.
    fn advanced(&self, py: Python<'_>, generations: Integer) -> Result<Self> {
        let mut universe = Universe::new(py, self, None, None)?;
        universe.step(py, generations, None)?;
        Ok(Self(
            universe.to_pattern(py).0.with_notes(self.0.notes().clone()),
        ))
    }

    /// Whether the cells are equal. Unlike `==`, this ignores the rule and the generation.
    fn same_cells(&self, py: Python<'_>, other: &Self) -> bool {
        py.detach(|| self.0.same_cells(&other.0))
    }

    /// The text of a file in `format`: rle, macrocell, plaintext, life105, life106 or apgcode.
    #[pyo3(signature = (format = "rle"))]
    fn to_string(&self, py: Python<'_>, format: &str) -> Result<String> {
        let parsed = format
            .parse()
            .map_err(|error| Error::invalid_value(format!("format is {format:?}: {error}")))?;
        format_pattern(py, &self.0, parsed)
    }

    /// Saves the pattern atomically, in the format that the extension of `path` names.
    fn write(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        write_pattern(py, &path, &self.0)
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
        encode_png(py, || self.draw(&viewport))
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
        create_rgb_array(py, || self.draw(&viewport))
    }

    fn _repr_png_(&self, py: Python<'_>) -> Result<Vec<u8>> {
        let viewport = create_preview_viewport(self.select_bounds(None)?);
        encode_png(py, || self.draw(&viewport))
    }

    fn __getitem__(&self, cell: (Integer, Integer)) -> u8 {
        self.0.state(cell.0, cell.1)
    }

    fn __or__(&self, py: Python<'_>, other: &Self) -> Self {
        Self(py.detach(|| &self.0 | &other.0))
    }

    fn __and__(&self, py: Python<'_>, other: &Self) -> Self {
        Self(py.detach(|| &self.0 & &other.0))
    }

    fn __sub__(&self, py: Python<'_>, other: &Self) -> Self {
        Self(py.detach(|| &self.0 - &other.0))
    }

    fn __xor__(&self, py: Python<'_>, other: &Self) -> Self {
        Self(py.detach(|| &self.0 ^ &other.0))
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Pattern: population {}, generation {}, rule {}>",
            self.0.population(),
            self.0.generation(),
            self.0.rule()
        )
    }

    /// Pickles the pattern in its serde form, which keeps its quadtree, its anchor and its rule's definition.
    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyAny>, (String,))> {
        let json = py.detach(|| serde_json::to_string(&self.0))?;
        Ok((py.get_type::<Self>().getattr("_from_json")?, (json,)))
    }

    #[classmethod]
    fn _from_json(class: &Bound<'_, PyType>, json: &str) -> Result<Self> {
        Ok(Self(class.py().detach(|| serde_json::from_str(json))?))
    }
}
