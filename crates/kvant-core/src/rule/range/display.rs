//! The canonical notation of a range rule, which is Golly's.

use super::shape::{Lattice, SHAPE_LETTERS};
use super::{Intervals, Parameters, RangeRule, RangeShape, Syntax};
use std::fmt::{self, Write};

impl fmt::Display for RangeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = &self.parameters;
        let state_count = if self.state_count() > 2 {
            self.state_count()
        } else {
            0
        };
        write!(f, "R{},C{state_count}", self.radius())?;
        if let Syntax::Interval { counts_centre } = parameters.syntax {
            write!(f, ",M{}", u8::from(counts_centre))?;
        }
        let survival = format_intervals(&parameters.transitions.survival, parameters.syntax);
        let birth = format_intervals(&parameters.transitions.birth, parameters.syntax);
        write!(f, ",S{survival},B{birth}")?;
        match (parameters.syntax, self.shape()) {
            (Syntax::Hrot, RangeShape::Moore) => Ok(()),
            _ => write_neighbourhood(parameters, f),
        }
    }
}

fn format_intervals(intervals: &Intervals, syntax: Syntax) -> String {
    let items = intervals
        .iter()
        .map(|counts| match (syntax, counts.start(), counts.end()) {
            (Syntax::Interval { .. }, start, end) => format!("{start}..{end}"),
            (Syntax::Hrot, start, end) if start == end => start.to_string(),
            (Syntax::Hrot, start, end) => format!("{start}-{end}"),
        });
    items.collect::<Vec<_>>().join(",")
}

fn write_neighbourhood(parameters: &Parameters, out: &mut impl Write) -> fmt::Result {
    let stencil = &parameters.stencil;
    for (letter, _) in SHAPE_LETTERS
        .iter()
        .filter(|(_, shape)| *shape == stencil.shape)
    {
        write!(out, ",N{letter}")?;
    }
    match stencil.shape {
        RangeShape::Custom => {
            let mut mask = stencil.weights.clone();
            mask.remove(mask.len() / 2);
            for bits in mask.chunks(4) {
                write!(
                    out,
                    "{:X}",
                    bits.iter().fold(0, |digit, bit| digit << 1 | bit)
                )?;
            }
        }
        RangeShape::Weighted => {
            let width = stencil.digits_per_weight;
            for weight in &stencil.weights {
                let sign_bit = u8::from(*weight < 0) << (4 * width - 1);
                write!(out, "{:0width$X}", sign_bit | weight.unsigned_abs())?;
            }
            if !parameters.state_weights.is_empty() {
                out.write_char(',')?;
            }
            for weight in &parameters.state_weights {
                write!(out, "{weight:X}")?;
            }
        }
        _ => return Ok(()),
    }
    out.write_str(match stencil.lattice {
        Lattice::Square => "",
        Lattice::Hexagonal => "H",
        Lattice::Triangular => "L",
    })
}
