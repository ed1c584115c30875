//! Parsing of the three notations of range rules: Larger than Life, Evans and HROT.

use super::shape::{Lattice, SHAPE_LETTERS, Stencil};
use super::{Intervals, Parameters, RangeRule, RangeShape, RangeTransitions, Syntax};
use crate::rule::{Flaw, RuleError};
use std::ops::RangeInclusive;

/// Golly's limit on the length of a rule.
const MAX_LENGTH: i64 = 1999;
const MAX_RADIUS: i64 = 500;

/// A cursor in the text of a rule. It skips whitespace and ignores case.
struct RangeScanner<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> RangeScanner<'a> {
    /// Consumes `token` if it is next.
    fn accept(&mut self, token: &str) -> bool {
        let mut rest = self.rest;
        for expected in token.chars() {
            let is_expected = |found: char| found.eq_ignore_ascii_case(&expected);
            match rest.trim_start().strip_prefix(is_expected) {
                Some(remainder) => rest = remainder,
                None => return false,
            }
        }
        self.rest = rest;
        true
    }

    fn expect(&mut self, token: &'static str) -> Result<(), RuleError> {
        match self.accept(token) {
            true => Ok(()),
            false => Err(self.error(Flaw::ExpectedToken(token))),
        }
    }

    fn error(&self, flaw: Flaw) -> RuleError {
        RuleError::at(
            self.text,
            self.text.len() - self.rest.trim_start().len(),
            flaw,
        )
    }

    fn take_digits(&mut self, radix: u32) -> &'a str {
        let rest = self.rest.trim_start();
        self.rest = rest.trim_start_matches(|digit: char| digit.is_digit(radix));
        &rest[..rest.len() - self.rest.len()]
    }

    /// A decimal number. One that overflows becomes `i64::MAX`, which fails every range check.
    fn parse_number(&mut self) -> Result<i64, RuleError> {
        match self.take_digits(10) {
            "" => Err(self.error(Flaw::ExpectedDigit)),
            digits => Ok(digits.parse().unwrap_or(i64::MAX)),
        }
    }

    fn parse_field(&mut self, prefix: &'static str) -> Result<i64, RuleError> {
        self.expect(prefix)?;
        self.parse_number()
    }

    fn parse_interval(
        &mut self,
        prefix: &'static str,
        separator: &'static str,
    ) -> Result<Intervals, RuleError> {
        let interval = self.parse_field(prefix)?..=self.parse_field(separator)?;
        Ok(vec![interval])
    }

    /// A list such as `6-9,12`, which may be empty.
    fn parse_list(&mut self, prefix: &'static str) -> Result<Intervals, RuleError> {
        self.expect(prefix)?;
        let mut intervals = Intervals::new();
        loop {
            let checkpoint = self.rest;
            let has_separator = intervals.is_empty() || self.accept(",");
            if !has_separator
                || !self
                    .rest
                    .trim_start()
                    .starts_with(|first: char| first.is_ascii_digit())
            {
                self.rest = checkpoint;
                return Ok(intervals);
            }
            let start = self.parse_number()?;
            intervals.push(
                start..=if self.accept("-") {
                    self.parse_number()?
                } else {
                    start
                },
            );
        }
    }

    /// The values of a run of hexadecimal digits, whose length must be one of `lengths`.
    fn parse_hex_digits(
        &mut self,
        parameter: &'static str,
        lengths: &[usize],
    ) -> Result<Vec<u8>, RuleError> {
        let digits = self.take_digits(16);
        if !lengths.contains(&digits.len()) {
            return Err(RuleError::DigitCount {
                parameter,
                count: digits.len(),
                expected: lengths.to_vec(),
            });
        }
        Ok(digits
            .chars()
            .filter_map(|digit| Some(digit.to_digit(16)? as u8))
            .collect())
    }

    /// Parses what follows `,N` into `parameters`.
    fn parse_neighbourhood(&mut self, parameters: &mut Parameters) -> Result<(), RuleError> {
        let shape = (SHAPE_LETTERS.into_iter())
            .find(|(letter, _)| self.accept(letter.encode_utf8(&mut [0; 4])));
        let (_, shape) = shape.ok_or_else(|| self.error(Flaw::ExpectedShape))?;
        let stencil = &mut parameters.stencil;
        *stencil = Stencil::new(shape, stencil.radius);
        let cell_count = stencil.side().pow(2);
        match shape {
            RangeShape::Triangular => {
                return check_radius(stencil.radius.into(), 1..=250).map(drop);
            }
            RangeShape::Gaussian => return check_radius(stencil.radius.into(), 1..=50).map(drop),
            RangeShape::Custom => {
                let digits =
                    self.parse_hex_digits("the custom neighbourhood", &[cell_count / 4])?;
                let to_bits = |digit: u8| [3, 2, 1, 0].map(|bit| (digit >> bit & 1) as i8);
                stencil.weights = digits.into_iter().flat_map(to_bits).collect();
                stencil.weights.insert(cell_count / 2, 0);
            }
            RangeShape::Weighted => {
                let digits = self
                    .parse_hex_digits("the list of cell weights", &[cell_count, 2 * cell_count])?;
                stencil.digits_per_weight = digits.len() / cell_count;
                let sign_bit = 1u8 << (4 * stencil.digits_per_weight - 1);
                let to_weight = |digits: &[u8]| {
                    let bits = digits.iter().fold(0, |bits, digit| bits << 4 | digit);
                    let magnitude = (bits & !sign_bit) as i8;
                    if bits & sign_bit == 0 {
                        magnitude
                    } else {
                        -magnitude
                    }
                };
                stencil.weights = digits
                    .chunks(stencil.digits_per_weight)
                    .map(to_weight)
                    .collect();
                if self.accept(",") {
                    let lengths = [parameters.state_count.into()];
                    parameters.state_weights =
                        self.parse_hex_digits("the list of state weights", &lengths)?;
                }
            }
            _ => return Ok(()),
        }
        if self.accept("L") {
            stencil.lattice = Lattice::Triangular;
        } else if self.accept("H") {
            stencil.lattice = Lattice::Hexagonal;
        }
        Ok(())
    }
}

fn check_radius(radius: i64, range: RangeInclusive<i64>) -> Result<u32, RuleError> {
    RuleError::check_parameter("range", radius, range).map(|()| radius as u32)
}

/// Parses a rule without its board.
pub(in crate::rule) fn parse(text: &str) -> Result<RangeRule, RuleError> {
    RuleError::check_parameter("length", text.len() as i64, 1..=MAX_LENGTH)?;
    let mut scanner = RangeScanner { text, rest: text };
    let is_evans = !scanner.accept("R");
    let radius = check_radius(scanner.parse_number()?, 1..=MAX_RADIUS)?;
    let mut parameters = Parameters {
        syntax: Syntax::Interval {
            counts_centre: true,
        },
        state_count: 2,
        stencil: Stencil::new(RangeShape::Moore, radius),
        state_weights: Vec::new(),
        transitions: RangeTransitions::default(),
    };
    if is_evans {
        parameters.transitions.birth = scanner.parse_interval(",", ",")?;
        parameters.transitions.survival = scanner.parse_interval(",", ",")?;
    } else {
        let state_count = scanner.parse_field(",C")?;
        RuleError::check_parameter("state count C", state_count, 0..=256)?;
        parameters.state_count = state_count.max(2) as u16;
        let has_neighbourhood = if scanner.accept(",M") {
            let middle = scanner.parse_number()?;
            RuleError::check_parameter("centre flag M", middle, 0..=1)?;
            parameters.syntax = Syntax::Interval {
                counts_centre: middle == 1,
            };
            parameters.transitions.survival = scanner.parse_interval(",S", "..")?;
            parameters.transitions.birth = scanner.parse_interval(",B", "..")?;
            scanner.expect(",N")?;
            true
        } else {
            parameters.syntax = Syntax::Hrot;
            parameters.transitions.survival = scanner.parse_list(",S")?;
            parameters.transitions.birth = scanner.parse_list(",B")?;
            scanner.accept(",N")
        };
        if has_neighbourhood {
            scanner.parse_neighbourhood(&mut parameters)?;
        }
    }
    if !scanner.rest.trim_start().is_empty() {
        return Err(scanner.error(Flaw::ExpectedEnd));
    }
    RangeRule::new(parameters)
}
