//! Local search: replaces one gate with a function of other nodes that agrees wherever it matters.

use super::decompose::Decomposer;
use super::netlist::{GATE_COST, Netlist, NodeId};
use super::search_state::SearchState;
use crate::circuit::{Gate, TruthTable};

/// What a replacement for one node must compute, and what it may use.
pub(super) struct Problem {
    target: NodeId,
    on: TruthTable,
    off: TruthTable,
    /// The nodes that do not depend on `target`, each with the gates that using it would add.
    pool: Vec<(NodeId, usize)>,
    /// The gates that only `target` needs, including itself.
    freed_gate_count: usize,
}

impl Problem {
    fn new(netlist: &Netlist, target: NodeId) -> Self {
        let (care, independent) = netlist.find_care_set(target);
        // Every node is 0 on the empty neighbourhood, so with this the solution is not a complement.
        let care = care | TruthTable::EMPTY_NEIGHBOURHOOD;
        let table = netlist.nodes[target].table;
        let mut is_live = netlist.find_live_nodes(Some(target));
        is_live[target] = false;
        let gate_counts = netlist.estimate_marginal_gates(&is_live);
        Self {
            target,
            on: table & care,
            off: !table & care,
            pool: independent
                .into_iter()
                .map(|id| (id, gate_counts[id]))
                .collect(),
            freed_gate_count: gate_counts[target],
        }
    }
}

/// Appends a solution of a problem to the netlist and returns its node.
pub(super) type Solver = fn(&mut Netlist, Problem, &mut SearchState) -> Option<NodeId>;

/// Replaces `target`, unless that would raise the netlist's cost above `max_cost`. Returns the new cost.
pub(super) fn resubstitute(
    netlist: &mut Netlist,
    target: NodeId,
    max_cost: usize,
    solve: Solver,
    state: &mut SearchState,
) -> Option<usize> {
    let (node_count, output) = (netlist.nodes.len(), netlist.output);
    state.add_work(2 * node_count);
    let cost = solve(netlist, Problem::new(netlist, target), state).map(|replacement| {
        netlist.redirect(target, replacement);
        netlist.cost()
    });
    let cost = cost.filter(|&cost| cost <= max_cost);
    if cost.is_none() {
        netlist.nodes.truncate(node_count);
        netlist.output = output;
    }
    cost
}

/// Resubstitutes random gates until `state.work()` reaches `work_limit`. It accepts equal costs, and now
/// and then one more gate, so that the search leaves local minima. Returns the cheapest netlist seen.
pub(super) fn optimize(
    mut netlist: Netlist,
    solve: Solver,
    work_limit: usize,
    state: &mut SearchState,
) -> Netlist {
    netlist.compact();
    let mut cost = netlist.cost();
    let mut best = (cost, netlist.clone());
    while state.work() < work_limit {
        let is_live = netlist.find_live_nodes(None);
        let cell_stage = netlist.row_node_count..netlist.nodes.len();
        let targets: Vec<_> = cell_stage.filter(|&id| is_live[id]).collect();
        if targets.is_empty() {
            break;
        }
        let max_cost = match state.random_index(16) {
            0 => best.0 + GATE_COST + 2,
            _ => cost,
        };
        let target = state.choose(&targets);
        if let Some(new_cost) = resubstitute(&mut netlist, target, max_cost, solve, state) {
            netlist.compact();
            cost = new_cost;
            if cost < best.0 {
                best = (cost, netlist.clone());
            }
        }
    }
    best.1
}

/// A [`Solver`] that uses two-input gates.
pub(super) fn solve_with_two_input_gates(
    netlist: &mut Netlist,
    problem: Problem,
    state: &mut SearchState,
) -> Option<NodeId> {
    let max_new_gates = problem.freed_gate_count + 1;
    let mut decomposer = Decomposer::new(netlist, state, problem.pool, max_new_gates);
    Some(decomposer.solve(problem.on, problem.off)?.node)
}

/// A [`Solver`] that uses one three-input gate. It tries every triple of nodes up to two levels below the
/// target, and a few pairs of them with every node in the pool.
pub(super) fn solve_with_three_input_gate(
    netlist: &mut Netlist,
    problem: Problem,
    state: &mut SearchState,
) -> Option<NodeId> {
    let Problem { on, off, pool, .. } = &problem;
    let inputs_of = |id: NodeId| netlist.nodes[id].inputs();
    let is_near = |id| {
        let inputs = inputs_of(problem.target);
        (inputs.iter()).any(|&input| input == id || inputs_of(input).contains(&id))
    };
    let near: Vec<_> = pool
        .iter()
        .copied()
        .filter(|&(id, _)| is_near(id))
        .collect();
    let free: Vec<_> = pool
        .iter()
        .copied()
        .filter(|&(_, gates)| gates == 0)
        .collect();
    let mut pairs = Vec::new();
    for (index, &a) in near.iter().enumerate() {
        pairs.extend((index..near.len()).map(|second| (a, near[second], &near[second..])));
    }
    for _ in 0..4 {
        pairs.push((state.choose(&near), state.choose(&near), pool));
        pairs.push((state.choose(&near), state.choose(&free), pool));
    }

    let table_of = |id: NodeId| netlist.nodes[id].table;
    let mut best = None;
    for (a, b, candidates) in pairs {
        let (a_table, b_table) = (table_of(a.0), table_of(b.0));
        let quadrants = [
            !a_table & !b_table,
            !a_table & b_table,
            a_table & !b_table,
            a_table & b_table,
        ];
        let quadrants = quadrants.map(|quadrant| [*on & quadrant, *off & quadrant]);
        state.add_work(2 + candidates.len() / 2);
        for c in candidates {
            if let Some(table) = find_ternary_table(&quadrants, table_of(c.0), state) {
                let score = 4 * (a.1 + b.1 + c.1) + state.random_index(6);
                if best.is_none_or(|(best_score, _)| score < best_score) {
                    best = Some((score, Gate::Ternary(table, [a.0, b.0, c.0])));
                }
            }
        }
    }
    best.map(|(_, gate)| netlist.push(gate))
}

/// The truth table of a gate that separates the on-set from the off-set in each quadrant of its first two
/// inputs, if there is one. Entries that no neighbourhood constrains are random.
fn find_ternary_table(
    quadrants: &[[TruthTable; 2]; 4],
    third: TruthTable,
    state: &mut SearchState,
) -> Option<u8> {
    let (mut ones, mut zeros) = (0, 0);
    for entry in 0..8 {
        let mask = if entry % 2 == 1 { third } else { !third };
        let [has_on, has_off] = quadrants[entry / 2].map(|set| !(set & mask).is_zero());
        if has_on && has_off {
            return None;
        }
        ones |= u8::from(has_on) << entry;
        zeros |= u8::from(has_off) << entry;
    }
    Some(ones | state.random_index(256) as u8 & !zeros)
}
