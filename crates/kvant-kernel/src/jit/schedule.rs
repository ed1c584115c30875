//! Unrolls a circuit into the straight-line steps of a loop.
//!
//! Iteration i computes one output from rows i, i + 1 and i + 2. Each row signal is computed once for
//! each row, in the first iteration that needs it, and later iterations reuse it. The values that pass from
//! one trip through the loop body to the next are *carried*.

use crate::circuit::{Circuit, Gate, ROW_INPUT_COUNT, RowSignal, Signal};
use std::ops::RangeInclusive;

/// The iterations in the loop body. A row signal lives for at most three, so its spill slots repeat.
pub(super) const UNROLL: usize = 3;

/// The rows that the loop body reads.
const ROW_COUNT: usize = UNROLL + 2;

const CENTRE: RowSignal = 1;

/// Which of the kernel's two loops is generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LoopKind {
    /// A row's west, centre and east cells come from [`Pointer::Output`], [`Pointer::Input`] and
    /// [`Pointer::SecondInput`]. The output of iteration i replaces the west cells of row i + 1.
    InterleavedRows,
    /// A row comes from [`Pointer::Input`], and shifts give its west and east cells.
    TileRows,
}

/// A pointer argument of the generated function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pointer {
    Output,
    Input,
    SecondInput,
    Scratch,
}

/// A vector in memory: a row relative to the loop body's first, or a spill slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Address {
    pub(super) pointer: Pointer,
    pub(super) index: usize,
}

/// An index below [`LoopSchedule::value_count`].
pub(super) type Value = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shift {
    Left,
    Right,
}

/// How a value is computed from inputs of type `I`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Operation<I> {
    Gate(Gate<I>),
    /// A shift of each 64-bit word by one bit.
    Shift(Shift, I),
    /// A load from memory that the loop overwrites while the value is still needed.
    Load(Address),
}

impl<I: Copy> Operation<I> {
    fn inputs(&self) -> &[I] {
        match self {
            Self::Gate(gate) => gate.inputs(),
            Self::Shift(_, input) => std::slice::from_ref(input),
            Self::Load(_) => &[],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Compute(Value, Operation<Value>),
    /// Stores an output. It is the last step of an iteration.
    Store(Value, Address),
}

impl Step {
    pub(super) fn inputs(&self) -> &[Value] {
        match self {
            Self::Compute(_, operation) => operation.inputs(),
            Self::Store(value, _) => std::slice::from_ref(value),
        }
    }
}

/// Where a value is when it is not in a register.
#[derive(Clone, Copy, Debug)]
pub(super) enum Home {
    /// It is an input that stays readable.
    Input(Address),
    /// It must be spilled. Values with the same key are never live at the same time.
    Spill { key: usize },
}

#[derive(Debug)]
pub(super) struct LoopSchedule<'a> {
    circuit: &'a Circuit,
    kind: LoopKind,
    /// For each row signal, the rows, counted from an iteration's first, in which it is used.
    used_rows: Vec<Option<RangeInclusive<usize>>>,
    /// The steps that compute the carried values before the first trip.
    pub(super) prologue: Vec<Step>,
    pub(super) body: Vec<Step>,
    /// Each carried value as the body receives it, and as the body passes it on.
    pub(super) carried: Vec<(Value, Value)>,
}

impl<'a> LoopSchedule<'a> {
    pub(super) fn new(circuit: &'a Circuit, kind: LoopKind) -> Self {
        let mut schedule = Self {
            circuit,
            kind,
            used_rows: find_used_rows(circuit, kind),
            prologue: Vec::new(),
            body: Vec::new(),
            carried: Vec::new(),
        };
        for (signal, rows) in schedule.used_rows.iter().enumerate() {
            let rows = rows.iter().flat_map(|rows| *rows.start()..*rows.end());
            let values = rows.map(|row| (row_value(signal, row), row_value(signal, row + UNROLL)));
            schedule.carried.extend(values);
        }

        let (mut prologue, mut body) = (Vec::new(), Vec::new());
        let mut is_computed = vec![false; schedule.value_count()];
        for &(value, _) in &schedule.carried {
            schedule.push_steps(value, &mut is_computed, &mut prologue);
        }
        let output_offset = usize::from(kind == LoopKind::InterleavedRows);
        for iteration in 0..UNROLL {
            let output = schedule.cell_value(circuit.cell_gates().len() - 1, iteration);
            schedule.push_steps(output, &mut is_computed, &mut body);
            // West cells that only a later iteration uses are loaded before the store overwrites them.
            if let Some(rows) = &schedule.used_rows[0] {
                let west = row_value(0, iteration + rows.end());
                schedule.push_steps(west, &mut is_computed, &mut body);
            }
            let (pointer, index) = (Pointer::Output, iteration + output_offset);
            body.push(Step::Store(output, Address { pointer, index }));
        }
        Self {
            prologue,
            body,
            ..schedule
        }
    }

    pub(super) fn value_count(&self) -> usize {
        self.cell_value(self.circuit.cell_gates().len(), 0)
    }

    fn first_cell_value(&self) -> Value {
        row_value(self.used_rows.len(), 0)
    }

    fn cell_value(&self, gate_index: usize, iteration: usize) -> Value {
        self.first_cell_value() + gate_index * UNROLL + iteration
    }

    pub(super) fn home(&self, value: Value) -> Home {
        match self.define(value) {
            Err(address) => Home::Input(address),
            Ok(_) => Home::Spill {
                key: match value.checked_sub(self.first_cell_value()) {
                    Some(offset) => value - offset % UNROLL,
                    None => row_value(value / ROW_COUNT, value % ROW_COUNT % UNROLL),
                },
            },
        }
    }

    /// The operation that computes a value, or the address from which it can always be read.
    fn define(&self, value: Value) -> Result<Operation<Value>, Address> {
        if let Some(offset) = value.checked_sub(self.first_cell_value()) {
            let (gate, iteration) = (self.circuit.cell_gates()[offset / UNROLL], offset % UNROLL);
            return Ok(Operation::Gate(gate.map(|input| match input {
                Signal::Row(row, signal) => row_value(signal, iteration + row as usize),
                Signal::Cell(index) => self.cell_value(index, iteration),
            })));
        }
        let (signal, index) = (value / ROW_COUNT, value % ROW_COUNT);
        let address = |pointer| Address { pointer, index };
        match (self.kind, signal) {
            (_, CENTRE) => Err(address(Pointer::Input)),
            (LoopKind::TileRows, 0) => Ok(Operation::Shift(Shift::Left, row_value(CENTRE, index))),
            (LoopKind::TileRows, 2) => Ok(Operation::Shift(Shift::Right, row_value(CENTRE, index))),
            // An iteration's first row has already been overwritten by the iteration before.
            (LoopKind::InterleavedRows, 0) => match &self.used_rows[0] {
                Some(rows) if *rows.start() == 0 => Ok(Operation::Load(address(Pointer::Output))),
                _ => Err(address(Pointer::Output)),
            },
            (LoopKind::InterleavedRows, 2) => Err(address(Pointer::SecondInput)),
            _ => {
                let gate = self.circuit.row_gates()[signal - ROW_INPUT_COUNT];
                Ok(Operation::Gate(gate.map(|input| row_value(input, index))))
            }
        }
    }

    /// Appends the steps for `value` and for those of its inputs that are not yet computed, depth first.
    fn push_steps(&self, value: Value, is_computed: &mut [bool], steps: &mut Vec<Step>) {
        if !std::mem::replace(&mut is_computed[value], true)
            && let Ok(operation) = self.define(value)
        {
            // Later gates tend to have larger cones, and taking those first needs fewer registers.
            let mut inputs = operation.inputs().to_vec();
            inputs.sort_unstable_by(|a, b| b.cmp(a));
            for input in inputs {
                self.push_steps(input, is_computed, steps);
            }
            steps.push(Step::Compute(value, operation));
        }
    }
}

fn row_value(signal: RowSignal, row: usize) -> Value {
    signal * ROW_COUNT + row
}

fn find_used_rows(circuit: &Circuit, kind: LoopKind) -> Vec<Option<RangeInclusive<usize>>> {
    type UsedRows = Option<RangeInclusive<usize>>;
    fn add_use(rows: &mut UsedRows, row: usize) {
        let (first, last) = rows.clone().map_or((row, row), RangeInclusive::into_inner);
        *rows = Some(first.min(row)..=last.max(row));
    }
    let mut used_rows = vec![None; ROW_INPUT_COUNT + circuit.row_gates().len()];
    for input in circuit.cell_gates().iter().flat_map(Gate::inputs) {
        if let Signal::Row(row, signal) = *input {
            add_use(&mut used_rows[signal], row as usize);
        }
    }
    // A signal is computed for the last row in which it is used, so its inputs are used in that row.
    for signal in (0..used_rows.len()).rev() {
        let inputs = match signal.checked_sub(ROW_INPUT_COUNT) {
            Some(index) => circuit.row_gates()[index].inputs(),
            None if kind == LoopKind::TileRows && signal != CENTRE => &[CENTRE],
            None => &[],
        };
        if let Some(rows) = used_rows[signal].clone() {
            (inputs.iter()).for_each(|&input| add_use(&mut used_rows[input], *rows.end()));
        }
    }
    // The west cells of a row must be loaded before the iteration that overwrites them ends.
    if kind == LoopKind::InterleavedRows && used_rows[0] == Some(0..=0) {
        used_rows[0] = Some(0..=1);
    }
    used_rows
}
