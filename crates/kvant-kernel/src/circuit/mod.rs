//! A 3x3 rule as a graph of gates. The x86-64 compiler and the GPU shader generator both read it.

mod gate;
mod truth_table;

pub use gate::{Bitwise, Gate, TERNARY_INPUTS};
pub(crate) use truth_table::TruthTable;

use kvant_core::rule::Table;

/// The truth tables of the last four of Life's 8 three-input gates, for the compiled and the portable
/// circuit. The shape of those gates is binary-banter's. The tables come from an exhaustive search, and
/// have no meaning individually.
pub(crate) const LIFE_TERNARY_TABLES: [u8; 4] = [0x3e, 0xa4, 0xe6, 0x64];

/// A row of the neighbourhood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Row {
    /// The row at y - 1.
    Above,
    /// The row at y.
    Middle,
    /// The row at y + 1.
    Below,
}

impl Row {
    /// The rows from the top. `row as usize` is the index in this array.
    pub const ALL: [Self; 3] = [Self::Above, Self::Middle, Self::Below];
}

/// The index of a signal in the row stage: 0, 1 and 2 are the west, centre and east cells, and
/// `ROW_INPUT_COUNT + i` is the output of row gate i.
pub type RowSignal = usize;

/// The number of cells that the row stage takes.
pub const ROW_INPUT_COUNT: usize = 3;

/// An input of a gate in the cell stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signal {
    /// A signal of the row stage, computed on that row.
    Row(Row, RowSignal),
    /// The output of the cell gate with this index.
    Cell(usize),
}

/// The next-state function of a two-state 3x3 rule, in two stages.
///
/// The row stage takes a cell and its west and east neighbours. It is evaluated once for each row, and
/// three output rows share its signals. The cell stage combines the row signals of three adjacent rows,
/// and its last gate is the next state. In both stages a gate refers only to earlier gates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    pub(crate) row_gates: Vec<Gate<RowSignal>>,
    pub(crate) cell_gates: Vec<Gate<Signal>>,
}

impl Circuit {
    /// The gates of the row stage.
    pub fn row_gates(&self) -> &[Gate<RowSignal>] {
        &self.row_gates
    }

    /// The gates of the cell stage. There is at least one.
    pub fn cell_gates(&self) -> &[Gate<Signal>] {
        &self.cell_gates
    }

    /// The number of gates that each output vector costs.
    pub fn gate_count(&self) -> usize {
        self.row_gates.len() + self.cell_gates.len()
    }

    /// Interprets the circuit on `cells[row][column]`, with rows from the top and columns from the west.
    pub fn evaluate<V: Bitwise>(&self, cells: [[V; 3]; 3]) -> V {
        let rows = cells.map(|cells| {
            let mut signals = cells.to_vec();
            for gate in &self.row_gates {
                signals.push(gate.map(|input| signals[input]).evaluate());
            }
            signals
        });
        let mut outputs: Vec<V> = Vec::with_capacity(self.cell_gates.len());
        for gate in &self.cell_gates {
            let gate = gate.map(|input| match input {
                Signal::Row(row, signal) => rows[row as usize][signal],
                Signal::Cell(index) => outputs[index],
            });
            outputs.push(gate.evaluate());
        }
        outputs[outputs.len() - 1]
    }

    /// Whether the circuit equals `table` on all 512 neighbourhoods.
    pub fn implements(&self, table: &Table) -> bool {
        self.evaluate(TruthTable::CELLS) == table.into()
    }
}
