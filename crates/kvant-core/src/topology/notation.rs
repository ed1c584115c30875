//! Boards in Golly's notation.

use super::{Axis, Surface, Topology, TopologyError};
use std::fmt;
use std::str::FromStr;

/// One axis as it is written, such as `30*+1`.
#[derive(Clone, Copy, Default)]
struct Dimension {
    size: u64,
    twisted: bool,
    shift: i64,
}

struct Scanner<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Scanner<'_> {
    fn take_char(&mut self, expected: &[char]) -> Option<char> {
        self.rest = self.rest.trim_start();
        let next = self.rest.chars().next()?.to_ascii_uppercase();
        expected.contains(&next).then(|| {
            self.rest = &self.rest[1..];
            next
        })
    }

    fn unexpected(&self, expected: &'static str) -> TopologyError {
        let found = self
            .rest
            .chars()
            .next()
            .map_or("end".into(), |found| format!("{found:?}"));
        TopologyError::Syntax {
            text: truncate(self.text),
            found,
            expected,
        }
    }

    fn parse_number(&mut self) -> Result<i64, TopologyError> {
        self.rest = self.rest.trim_start();
        let length = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        if length == 0 {
            return Err(self.unexpected("a number"));
        }
        let digits;
        (digits, self.rest) = self.rest.split_at(length);
        digits.parse().map_err(|_| TopologyError::TooLarge {
            value: truncate(digits),
        })
    }

    fn parse_dimension(&mut self) -> Result<Dimension, TopologyError> {
        let size = self.parse_number()?.unsigned_abs();
        let twisted = self.take_char(&['*']).is_some();
        let shift = match self.take_char(&['+', '-']) {
            Some('+') => self.parse_number()?,
            Some(_) => -self.parse_number()?,
            None => 0,
        };
        Ok(Dimension {
            size,
            twisted,
            shift,
        })
    }
}

/// The prefix of `text` that an error message quotes.
fn truncate(text: &str) -> String {
    text.chars().take(60).collect()
}

impl FromStr for Topology {
    type Err = TopologyError;

    fn from_str(text: &str) -> Result<Self, TopologyError> {
        let text = text.trim();
        let mut scanner = Scanner {
            text,
            rest: text.trim_prefix(':'),
        };
        if scanner.rest.is_empty() {
            return Ok(Self::PLANE);
        }
        let letter = scanner.take_char(&['P', 'T', 'K', 'C', 'S']);
        let letter = letter.ok_or_else(|| scanner.unexpected("one of P, T, K, C and S"))?;
        let x = scanner.parse_dimension()?;
        let y = match scanner.take_char(&[',']) {
            Some(_) => scanner.parse_dimension()?,
            None => Dimension {
                size: x.size,
                ..Dimension::default()
            },
        };
        if !scanner.rest.is_empty() {
            return Err(scanner.unexpected("a width and a height, as in T30,20"));
        }

        if x.twisted && y.twisted || (x.twisted || y.twisted) && letter != 'K' {
            return Err(TopologyError::MisplacedTwist);
        }
        let twisted = if x.twisted { Axis::X } else { Axis::Y };
        let shift = match (x.shift, y.shift) {
            (0, 0) => None,
            (shift, 0) => Some((Axis::X, shift)),
            (0, shift) => Some((Axis::Y, shift)),
            _ => return Err(TopologyError::TwoShifts),
        };
        let surface = match (letter, shift) {
            ('P', None) => Surface::Walled,
            ('T', None) => Surface::Torus,
            ('K', None) => Surface::Klein { twisted },
            ('C', None) => Surface::CrossSurface,
            ('S', None) => Surface::Sphere,
            ('T', Some((along, shift))) if x.size > 0 && y.size > 0 => {
                Surface::ShiftedTorus { along, shift }
            }
            // As in Golly, the shift is reduced modulo the size, and any nonzero remainder means 1.
            ('K', Some((along, shift))) if along == twisted => {
                match shift
                    .unsigned_abs()
                    .is_multiple_of([x, y][along as usize].size)
                {
                    true => Surface::Klein { twisted },
                    false => Surface::ShiftedKlein { twisted },
                }
            }
            _ => return Err(TopologyError::MisplacedShift),
        };
        match (surface, x.size, y.size) {
            (Surface::Walled | Surface::Torus, 0, 0) => Ok(Self::PLANE),
            (Surface::Walled | Surface::Torus, size, 0) => Self::strip(surface, Axis::X, size),
            (Surface::Walled | Surface::Torus, 0, size) => Self::strip(surface, Axis::Y, size),
            (_, width, height) => Self::new(surface, width, height),
        }
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.sizes;
        let (letter, marked, mark) = match self.surface {
            Surface::Sphere => return write!(f, "S{width}"),
            Surface::Walled => ('P', Axis::X, String::new()),
            Surface::Torus => ('T', Axis::X, String::new()),
            Surface::CrossSurface => ('C', Axis::X, String::new()),
            Surface::ShiftedTorus { along, shift } => ('T', along, format!("{shift:+}")),
            Surface::Klein { twisted } => ('K', twisted, "*".into()),
            Surface::ShiftedKlein { twisted } => ('K', twisted, "*+1".into()),
        };
        match marked {
            Axis::X => write!(f, "{letter}{width}{mark},{height}"),
            Axis::Y => write!(f, "{letter}{width},{height}{mark}"),
        }
    }
}

impl fmt::Debug for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Topology {
    /// The board in words, with the coordinates that it covers, for error messages.
    pub(crate) fn describe(self) -> String {
        let span = |axis, name| {
            self.range(axis)
                .map(|cells| format!("{name} from {} to {}", cells.start, cells.end - 1))
        };
        let [width, height] = self.sizes;
        match (span(Axis::X, 'x'), span(Axis::Y, 'y')) {
            (Some(x), Some(y)) => format!("{width}x{height} grid {self}, which has {x} and {y}"),
            (Some(span), None) | (None, Some(span)) => format!("strip {self}, which has {span}"),
            (None, None) => "unbounded plane".into(),
        }
    }
}
