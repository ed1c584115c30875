//! Selects the canonical encoding among an object's phases and orientations.

use super::Apgcode;
use crate::objects::{BoundingBox, Cell, ListCell};
use crate::orientation::{Orientation, find_orientations};
use kvant_core::Rule;
use kvant_io::apgcode::BodyEncoder;

/// Keeps the shortest, and then the lexicographically least, body of the phases added to it.
#[derive(Debug)]
pub(crate) struct Canonicalizer {
    rule: Rule,
    /// The symmetries of `rule`. They are computed on first use, and empty until then.
    orientations: Vec<Orientation>,
    encoder: BodyEncoder,
    /// The best body so far, or empty if there is none.
    best: String,
    candidate: String,
    population: usize,
}

impl Canonicalizer {
    pub(crate) fn new(rule: &Rule) -> Self {
        Self {
            rule: rule.clone(),
            orientations: Vec::new(),
            encoder: BodyEncoder::default(),
            best: String::new(),
            candidate: String::new(),
            population: 0,
        }
    }

    /// Starts a new object.
    pub(crate) fn clear(&mut self) {
        self.best.clear();
    }

    /// Encodes the sorted, non-empty list `cells` in every orientation that is within the size limits.
    pub(crate) fn add_phase<C: ListCell>(&mut self, cells: &[C]) {
        self.population = cells.len();
        if cells.len() as u64 > Apgcode::MAX_POPULATION {
            return;
        }
        if self.orientations.is_empty() {
            self.orientations = find_orientations(&self.rule);
        }
        for &orientation in &self.orientations {
            let positions = cells.iter().map(|cell| orientation.apply(cell.position()));
            let boxes = positions.clone().map(|it| BoundingBox { min: it, max: it });
            let bounds = boxes.reduce(BoundingBox::union);
            let Some(bounds) = bounds.filter(|it| it.side() as u64 <= Apgcode::MAX_SIDE) else {
                continue;
            };
            let cells = positions.zip(cells).map(|(position, cell)| {
                let Cell { x, y } = position - bounds.min;
                (x as u64, y as u64, cell.state())
            });
            self.candidate.clear();
            match self.rule.states() {
                2 => (self.encoder).push_body(&mut self.candidate, cells.map(|it| (it.0, it.1))),
                _ => (self.encoder).push_layered_body(&mut self.candidate, cells, &self.rule),
            }
            let (candidate, best) = (&self.candidate, &self.best);
            if best.is_empty() || (candidate.len(), candidate) < (best.len(), best) {
                std::mem::swap(&mut self.candidate, &mut self.best);
            }
        }
    }

    /// The code of the object whose phases were added, which moves by `shift` in `period`.
    pub(crate) fn build_apgcode(&self, period: u64, shift: Cell) -> Apgcode {
        let (letter, number) = match (shift, period) {
            (Cell::ZERO, 1) => ('s', self.population as u64),
            (Cell::ZERO, _) => ('p', period),
            _ => ('q', period),
        };
        let code = match self.best.as_str() {
            "" => format!("ov_{letter}{number}"),
            body => format!("x{letter}{number}_{body}"),
        };
        Apgcode(code.into())
    }
}
