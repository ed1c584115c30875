//! The extended Wechsler encoding, which is the body of an apgcode.

use crate::lifelib::StateNumbering;
use kvant_core::Rule;

pub(crate) const STRIP_ROWS: u64 = 5;

/// The maximum number of empty columns that `y` and one digit encode.
pub(crate) const MAX_GAP: u64 = 39;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// Encodes cell lists as apgcode bodies, and reuses its buffer between calls.
///
/// Cells are given in any order, each once, relative to the top left corner of their bounds.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct BodyEncoder {
    /// For each cell: its strip, its x, and its bit within the column.
    bits: Vec<(u64, u64, u8)>,
}

impl BodyEncoder {
    /// Appends the body of two-state cells, each an x and a y.
    #[inline]
    pub fn push_body(&mut self, out: &mut String, cells: impl IntoIterator<Item = (u64, u64)>) {
        let to_bit = |(x, y): (u64, u64)| (y / STRIP_ROWS, x, 1 << (y % STRIP_ROWS));
        self.bits.clear();
        self.bits.extend(cells.into_iter().map(to_bit));
        (self.bits).sort_unstable_by_key(|&(strip, x, _)| u128::from(strip) << 64 | u128::from(x));
        let columns = self.bits.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        let merge = |bits: &[(u64, u64, u8)]| {
            let cells = bits.iter().fold(0, |cells, bit| cells | bit.2);
            (bits[0].0, bits[0].1, cells)
        };
        push_body(out, columns.map(merge));
    }

    /// Appends the body of cells under `rule`, each an x, a y and a state: one layer for each bit of
    /// lifelib's state numbers, joined by `_`, without trailing empty layers.
    pub fn push_layered_body(
        &mut self,
        out: &mut String,
        cells: impl IntoIterator<Item = (u64, u64, u8), IntoIter: Clone>,
        rule: &Rule,
    ) {
        let numbering = StateNumbering::for_rule(rule);
        let encode = |(x, y, state)| (x, y, numbering.encode(state));
        let cells = cells.into_iter().map(encode);
        let used_layers = cells.clone().fold(1, |layers, cell| layers | cell.2);
        for layer in 0..used_layers.bit_width() {
            if layer > 0 {
                out.push('_');
            }
            let layer_cells = cells.clone().filter(|cell| cell.2 >> layer & 1 == 1);
            self.push_body(out, layer_cells.map(|(x, y, _)| (x, y)));
        }
    }
}

/// Appends the body for these columns: each is a strip, an x and five cells, lowest bit at the top.
///
/// They must be sorted by strip and then by x. Empty columns may be omitted.
///
/// ```
/// let mut code = String::from("xq4_");
/// kvant_io::apgcode::push_body(&mut code, [(0, 0, 0b001), (0, 1, 0b101), (0, 2, 0b011)]);
/// assert_eq!(code, "xq4_153");
/// ```
#[inline]
pub fn push_body(out: &mut String, columns: impl IntoIterator<Item = (u64, u64, u8)>) {
    let start = out.len();
    let (mut next_strip, mut next_x) = (0, 0);
    for (strip, x, cells) in columns.into_iter().filter(|column| column.2 % 32 != 0) {
        while next_strip < strip {
            out.push('z');
            (next_strip, next_x) = (next_strip + 1, 0);
        }
        while next_x < x {
            let gap = (x - next_x).min(MAX_GAP);
            match gap {
                1 => out.push('0'),
                2 => out.push('w'),
                3 => out.push('x'),
                _ => out.extend(['y', DIGITS[gap as usize - 4].into()]),
            }
            next_x += gap;
        }
        out.push(DIGITS[usize::from(cells % 32)].into());
        next_x = next_x.wrapping_add(1);
    }
    if out.len() == start {
        out.push('0');
    }
}
