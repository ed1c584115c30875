//! Translates a rule's circuits into WGSL functions.

use super::formula::{FusiblePairs, depends_on, format_ternary};
use kvant_core::Rule;
use kvant_kernel::circuit::{Circuit, Gate, ROW_INPUT_COUNT, Row, Signal};
use kvant_kernel::{Decay, Effort, GateSet};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// The next-state logic of a rule.
#[derive(Debug)]
pub(crate) struct RuleCode {
    /// One circuit, or under a strobing rule the circuits for even and for odd generations.
    circuits: Vec<Circuit>,
    decay: Option<Decay>,
    plane_count: usize,
}

impl RuleCode {
    pub(crate) fn new(rule: &Rule) -> Self {
        let mut circuits =
            Circuit::synthesize(rule, GateSet::ThreeInput, Effort::Thorough).to_vec();
        circuits.dedup();
        Self {
            circuits,
            decay: Decay::new(rule),
            plane_count: rule.planes(),
        }
    }

    /// The gates for each word in the larger circuit.
    pub(crate) fn gate_count(&self) -> usize {
        self.circuits
            .iter()
            .map(Circuit::gate_count)
            .fold(0, usize::max)
    }

    /// An estimate of the 32-bit registers that one stage of the strip shader keeps between rows.
    pub(crate) fn registers_per_stage(&self) -> usize {
        let count_blocks = |circuit: &Circuit| {
            // West, centre and east share their registers, so they count as the one signal 1.
            let inputs = circuit.cell_gates().iter().flat_map(Gate::inputs);
            let mut kept = BTreeSet::new();
            for input in inputs {
                if let Signal::Row(row, signal) = *input
                    && row != Row::Below
                {
                    let signal = if signal < ROW_INPUT_COUNT { 1 } else { signal };
                    kept.extend([(Row::Middle, signal), (row, signal)]);
                }
            }
            kept.len()
        };
        4 * (self.circuits.iter().map(count_blocks).fold(0, usize::max) + self.plane_count - 1)
    }

    /// The declarations that both stepping shaders use.
    pub(super) fn functions(&self) -> String {
        let plane_count = self.plane_count;
        let index = |plane| format!("index + {plane}u * parameters.geometry.block_count");
        let loads = join(0..plane_count, |plane| {
            format!("load_block({}), ", index(plane))
        });
        let stores = join(0..plane_count, |plane| {
            format!("store_block({}, cells[{plane}]);\n", index(plane))
        });
        let circuits = join(self.circuits.iter().zip(0..), |(circuit, id)| {
            format_circuit(circuit, id)
        });
        let [even, odd] = [0, self.circuits.len() - 1].map(|id| {
            format!("cell_stage_{id}(row_stage_{id}(above), row_stage_{id}(middle), row_stage_{id}(below))")
        });
        let branch = if even == odd {
            String::new()
        } else {
            format!("if parity == 1u {{ return {odd}; }}")
        };
        format!(
            "const PLANE_COUNT = {plane_count}u;
            alias Cells = array<vec4u, PLANE_COUNT>;
            fn load_cells(index: u32) -> Cells {{ return Cells({loads}); }}
            fn store_cells(index: u32, cells: Cells) {{\n{stores}}}
            {circuits}
            fn next_live_cells(parity: u32, above: vec4u, middle: vec4u, below: vec4u) -> vec4u {{
                {branch}
                return {even};
            }}
            fn age_cells(cells: Cells, next: vec4u) -> Cells {{\n{}}}\n",
            self.format_aging()
        )
    }

    /// The state of the strip shader's pipeline, and the function that passes one row through it.
    pub(super) fn stages(&self, stage_count: u32) -> String {
        let circuit_id = |stage: u32| stage as usize % self.circuits.len();
        let fields = join(0..stage_count, |stage| {
            let id = circuit_id(stage);
            format!("above_{stage}: Row{id}, middle_{stage}: Row{id}, cells_{stage}: Cells,\n")
        });
        let body = join(0..stage_count, |stage| {
            let id = circuit_id(stage);
            format!(
                "{{
                    let below = row_stage_{id}(cells[0]);
                    let next = cell_stage_{id}((*stages).above_{stage}, (*stages).middle_{stage}, below);
                    let output = age_cells((*stages).cells_{stage}, next & board_mask(columns, row - {stage}u - 1u));
                    (*stages).above_{stage} = (*stages).middle_{stage};
                    (*stages).middle_{stage} = below;
                    (*stages).cells_{stage} = cells;
                    cells = output;
                }}\n"
            )
        });
        format!(
            "const STAGE_COUNT = {stage_count}u;
            struct Stages {{\n{fields}}}
            fn run_stages(stages: ptr<function, Stages>, input: Cells, columns: vec4u, row: u32) -> Cells {{
                var cells = input;
                {body}
                return cells;
            }}\n"
        )
    }

    /// The body of `age_cells`, traced from [`Decay`].
    fn format_aging(&self) -> String {
        let Some(decay) = self.decay else {
            return "return Cells(next);\n".to_owned();
        };
        let trace = Trace::default();
        let mut planes: Vec<_> = (0..self.plane_count)
            .map(|plane| trace.define(format!("cells[{plane}]")))
            .collect();
        planes[0] =
            decay.apply_bitwise(planes[0], trace.define("next".to_owned()), &mut planes[1..]);
        let results = join(planes, |plane| format!("value_{}, ", plane.index));
        let statements = join(
            trace.0.take().into_iter().enumerate(),
            |(index, expression)| format!("let value_{index} = {expression};\n"),
        );
        format!("{statements}return Cells({results});\n")
    }
}

fn join<T>(items: impl IntoIterator<Item = T>, format: impl FnMut(T) -> String) -> String {
    items.into_iter().map(format).collect()
}

/// Declares `Row{id}`, `row_stage_{id}` and `cell_stage_{id}`. The driver removes unused fields.
fn format_circuit(circuit: &Circuit, id: usize) -> String {
    let signal_count = ROW_INPUT_COUNT + circuit.row_gates().len();
    let fields = join(0..signal_count, |signal| {
        format!("signal_{signal}: vec4u, ")
    });
    let signals = join(0..signal_count, |signal| format!("signal_{signal}, "));
    let row_gates = join(
        circuit.row_gates().iter().zip(ROW_INPUT_COUNT..),
        |(gate, signal)| {
            format!(
                "let signal_{signal} = {};\n",
                format_gate(gate, [false; 3], |input| format!("signal_{input}"))
            )
        },
    );
    let cell_gates = join(circuit.cell_gates().iter().enumerate(), |(index, gate)| {
        let expression = format_gate(
            gate,
            find_fusible_pairs(circuit, gate),
            |input| match input {
                Signal::Row(row, signal) => format!(
                    "{}.signal_{signal}",
                    ["above", "middle", "below"][row as usize]
                ),
                Signal::Cell(index) => format!("gate_{index}"),
            },
        );
        format!("let gate_{index} = {expression};\n")
    });
    let last_gate = circuit.cell_gates().len() - 1;
    format!(
        "struct Row{id} {{ {fields} }}
        fn row_stage_{id}(signal_1: vec4u) -> Row{id} {{
            let signal_0 = west_neighbors(signal_1);
            let signal_2 = east_neighbors(signal_1);
            {row_gates}
            return Row{id}({signals});
        }}
        fn cell_stage_{id}(above: Row{id}, middle: Row{id}, below: Row{id}) -> vec4u {{
            {cell_gates}
            return gate_{last_gate};
        }}\n"
    )
}

/// The pairs of inputs of a cell gate that have at most three signals in all once one or both are replaced
/// with their own inputs.
fn find_fusible_pairs(circuit: &Circuit, gate: &Gate<Signal>) -> FusiblePairs {
    let &Gate::Ternary(_, [a, b, c]) = gate else {
        return [false; 3];
    };
    // The row gates of the other rows ran in earlier iterations.
    let expand = |signal| match signal {
        Signal::Cell(index) => Some(list_used_inputs(circuit.cell_gates()[index])),
        Signal::Row(Row::Below, index @ ROW_INPUT_COUNT..) => {
            let gate = circuit.row_gates()[index - ROW_INPUT_COUNT];
            Some(list_used_inputs(
                gate.map(|input| Signal::Row(Row::Below, input)),
            ))
        }
        Signal::Row(..) => None,
    };
    [[b, c], [a, c], [a, b]].map(|[x, y]| {
        let expansions = [
            (expand(x), Some(vec![y])),
            (Some(vec![x]), expand(y)),
            (expand(x), expand(y)),
        ];
        (expansions.into_iter().filter_map(|(x, y)| x.zip(y)))
            .any(|(x, y)| x.into_iter().chain(y).collect::<HashSet<_>>().len() <= 3)
    })
}

fn list_used_inputs(gate: Gate<Signal>) -> Vec<Signal> {
    match gate {
        Gate::Ternary(table, inputs) => (0..3)
            .filter(|&index| depends_on(table, index))
            .map(|index| inputs[index])
            .collect(),
        _ => gate.inputs().to_vec(),
    }
}

fn format_gate<I: Copy>(
    gate: &Gate<I>,
    fusible_pairs: FusiblePairs,
    name: impl FnMut(I) -> String,
) -> String {
    match gate.map(name) {
        Gate::And([a, b]) => format!("{a} & {b}"),
        Gate::Or([a, b]) => format!("{a} | {b}"),
        Gate::Xor([a, b]) => format!("{a} ^ {b}"),
        Gate::AndNot([a, b]) => format!("{a} & ~{b}"),
        Gate::Ternary(table, [a, b, c]) => format_ternary(table, &[&a, &b, &c], fusible_pairs),
    }
}

/// The WGSL expressions of the operations applied so far. Expression i defines `value_i`.
#[derive(Debug, Default)]
struct Trace(RefCell<Vec<String>>);

/// A symbolic value, whose operators append to a [`Trace`].
#[derive(Clone, Copy, Debug)]
struct TracedValue<'a> {
    trace: &'a Trace,
    index: usize,
}

impl Trace {
    fn define(&self, expression: String) -> TracedValue<'_> {
        let mut expressions = self.0.borrow_mut();
        expressions.push(expression);
        TracedValue {
            trace: self,
            index: expressions.len() - 1,
        }
    }
}

macro_rules! impl_traced_operator {
    ($($name:ident $method:ident $operator:literal),*) => {$(
        impl $name for TracedValue<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.trace.define(format!("value_{} {} value_{}", self.index, $operator, other.index))
            }
        }
    )*};
}
impl_traced_operator!(BitAnd bitand '&', BitOr bitor '|', BitXor bitxor '^');

impl Not for TracedValue<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.trace.define(format!("~value_{}", self.index))
    }
}
