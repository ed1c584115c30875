//! The mutable form of a circuit that the search works on: one flat list of nodes with truth tables.

use crate::circuit::{Circuit, Gate, ROW_INPUT_COUNT, Row, RowSignal, Signal, TruthTable};

/// An index into [`Netlist::nodes`].
pub(super) type NodeId = usize;

/// The cost of a gate, where keeping one row signal for one more row costs 1.
pub(super) const GATE_COST: usize = 6;

/// The node of a row signal in a row. The row stage comes first, with three nodes for each signal.
pub(super) const fn row_node(row: Row, signal: RowSignal) -> NodeId {
    3 * signal + row as usize
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NetlistNode {
    /// `None` for the nine cells.
    pub(super) gate: Option<Gate<NodeId>>,
    pub(super) table: TruthTable,
}

impl NetlistNode {
    #[inline]
    pub(super) fn inputs(&self) -> &[NodeId] {
        self.gate.as_ref().map_or(&[], Gate::inputs)
    }
}

/// Nodes in topological order. Only those that `output` depends on are *live* and have a cost.
#[derive(Clone, Debug)]
pub(super) struct Netlist {
    pub(super) nodes: Vec<NetlistNode>,
    /// The number of nodes in the row stage.
    pub(super) row_node_count: usize,
    /// The number of leading nodes that [`compact`](Self::compact) keeps even when they are not live.
    pub(super) pinned_count: usize,
    pub(super) output: NodeId,
}

impl Netlist {
    /// A netlist with a row stage and no cell stage.
    pub(super) fn new(row_gates: &[Gate<RowSignal>]) -> Self {
        let row_node_count = 3 * (ROW_INPUT_COUNT + row_gates.len());
        let cells = (0..3 * ROW_INPUT_COUNT).map(|id| NetlistNode {
            gate: None,
            table: TruthTable::CELLS[id % 3][id / 3],
        });
        let mut netlist = Self {
            nodes: cells.collect(),
            row_node_count,
            pinned_count: row_node_count,
            output: 0,
        };
        for gate in row_gates {
            for row in Row::ALL {
                netlist.push(gate.map(|signal| row_node(row, signal)));
            }
        }
        netlist
    }

    pub(super) fn push(&mut self, gate: Gate<NodeId>) -> NodeId {
        let table = gate.map(|input| self.nodes[input].table).evaluate();
        let gate = Some(gate);
        self.nodes.push(NetlistNode { gate, table });
        self.nodes.len() - 1
    }

    /// Marks the nodes that `output` depends on, not following the inputs of `barrier`.
    pub(super) fn find_live_nodes(&self, barrier: Option<NodeId>) -> Vec<bool> {
        let mut is_live = vec![false; self.nodes.len()];
        is_live[self.output] = true;
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if is_live[id] && Some(id) != barrier {
                node.inputs().iter().for_each(|&id| is_live[id] = true);
            }
        }
        is_live
    }

    /// `GATE_COST` for each live gate, counting a row gate once, plus the register pressure.
    pub(super) fn cost(&self) -> usize {
        let is_live = self.find_live_nodes(None);
        let (row_stage, cell_stage) = is_live.split_at(self.row_node_count);
        let mut cost = GATE_COST * cell_stage.iter().filter(|&&is_live| is_live).count();
        for (signal, rows) in row_stage.chunks(3).enumerate() {
            let first = rows.iter().position(|&is_live| is_live);
            if let Some((first, last)) = first.zip(rows.iter().rposition(|&is_live| is_live)) {
                cost += last - first + GATE_COST * usize::from(signal >= ROW_INPUT_COUNT);
            }
        }
        cost
    }

    /// For each node, an estimate of the gates that using it would add to those in `is_live`.
    pub(super) fn estimate_marginal_gates(&self, is_live: &[bool]) -> Vec<usize> {
        let mut gate_counts = vec![0; self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate().skip(3 * ROW_INPUT_COUNT) {
            let is_free = match id < self.row_node_count {
                true => is_live[id / 3 * 3..][..3].contains(&true),
                false => is_live[id],
            };
            if !is_free {
                let inputs = node.inputs().iter().map(|&input| gate_counts[input]);
                gate_counts[id] = inputs.fold(1, usize::saturating_add).min(64);
            }
        }
        gate_counts
    }

    /// The neighbourhoods on which inverting `target` changes the output, and the nodes that do not
    /// depend on `target`.
    pub(super) fn find_care_set(&self, target: NodeId) -> (TruthTable, Vec<NodeId>) {
        let mut inverted: Vec<Option<TruthTable>> = vec![None; self.nodes.len()];
        inverted[target] = Some(!self.nodes[target].table);
        for (id, node) in self.nodes.iter().enumerate().skip(target + 1) {
            if node.inputs().iter().any(|&input| inverted[input].is_some()) {
                let read = |input: NodeId| inverted[input].unwrap_or(self.nodes[input].table);
                inverted[id] = node.gate.map(|gate| gate.map(read).evaluate());
            }
        }
        let output = self.nodes[self.output].table;
        let independent = (0..self.nodes.len()).filter(|&id| inverted[id].is_none());
        (
            output ^ inverted[self.output].unwrap_or(output),
            independent.collect(),
        )
    }

    /// Makes `output` depend on `new` instead of `old`, by appending copies of the nodes in between.
    pub(super) fn redirect(&mut self, old: NodeId, new: NodeId) {
        let is_live = self.find_live_nodes(None);
        let mut new_ids: Vec<NodeId> = (0..self.nodes.len()).collect();
        new_ids[old] = new;
        for id in (old + 1..new_ids.len()).filter(|&id| is_live[id]) {
            let gate = self.nodes[id].gate;
            let copy = gate.map(|gate| gate.map(|input| new_ids[input]));
            if let Some(copy) = copy.filter(|&copy| Some(copy) != gate) {
                new_ids[id] = self.push(copy);
            }
        }
        self.output = new_ids[self.output];
    }

    /// Drops the nodes that are neither live nor pinned.
    pub(super) fn compact(&mut self) {
        let is_live = self.find_live_nodes(None);
        let mut new_ids: Vec<NodeId> = (0..self.nodes.len()).collect();
        let mut count = self.pinned_count;
        for id in (self.pinned_count..new_ids.len()).filter(|&id| is_live[id]) {
            let NetlistNode { gate, table } = self.nodes[id];
            let gate = gate.map(|gate| gate.map(|input| new_ids[input]));
            self.nodes[count] = NetlistNode { gate, table };
            new_ids[id] = count;
            count += 1;
        }
        self.nodes.truncate(count);
        self.output = new_ids[self.output];
    }

    /// The live nodes as a circuit.
    pub(super) fn to_circuit(&self) -> Circuit {
        let is_live = self.find_live_nodes(None);
        let (mut row_gates, mut cell_gates) = (Vec::new(), Vec::new());
        let mut row_signals: Vec<RowSignal> = (0..self.row_node_count / 3).collect();
        for signal in ROW_INPUT_COUNT..row_signals.len() {
            if is_live[3 * signal..][..3].contains(&true) {
                row_signals[signal] = ROW_INPUT_COUNT + row_gates.len();
                let gate = self.nodes[3 * signal].gate;
                row_gates.extend(gate.map(|gate| gate.map(|input| row_signals[input / 3])));
            }
        }
        let mut signals: Vec<Signal> = (0..self.row_node_count)
            .map(|id| Signal::Row(Row::ALL[id % 3], row_signals[id / 3]))
            .collect();
        for (id, node) in self.nodes.iter().enumerate().skip(self.row_node_count) {
            signals.push(Signal::Cell(cell_gates.len()));
            let gate = node.gate.filter(|_| is_live[id]);
            cell_gates.extend(gate.map(|gate| gate.map(|input| signals[input])));
        }
        if cell_gates.is_empty() {
            cell_gates.push(Gate::Or([signals[self.output]; 2]));
        }
        Circuit {
            row_gates,
            cell_gates,
        }
    }
}
