//! Circuit synthesis: a deterministic search for a small [`Circuit`] that computes a rule's table.
//!
//! Each attempt starts from one set of [`adders`] and [`decompose`]s the table into two-input gates.
//! The cheapest result is then improved by local search, in [`resubstitute`]. For three-input gates
//! a second local search merges gates, and an outer-totalistic rule is also tried in [`enumerate`].

mod adders;
mod decompose;
mod enumerate;
mod netlist;
mod resubstitute;
mod search_state;

use crate::circuit::{Circuit, TruthTable};
use adders::Adders;
use decompose::Decomposer;
use kvant_core::Rule;
use kvant_core::rule::{Neighbourhood, Table};
use netlist::{GATE_COST, Netlist};
use resubstitute::{
    optimize, resubstitute, solve_with_three_input_gate, solve_with_two_input_gates,
};
use search_state::SearchState;

/// The gates that a circuit may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GateSet {
    /// AND, OR, XOR and ANDN, as in AVX2.
    TwoInput,
    /// Also any function of three inputs, as in AVX-512 and on GPUs.
    ThreeInput,
}

/// How long the search runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    /// Under a millisecond for most rules.
    Quick,
    /// A few milliseconds.
    Medium,
    /// Up to about 0.3 s, for the fewest gates.
    Thorough,
}

impl Circuit {
    /// The circuits for steps from an even and from an odd generation, as in [`Rule::stepping_tables`].
    /// They differ only under a strobing B0 rule. Each is checked against its whole table.
    pub fn synthesize(rule: &Rule, gate_set: GateSet, effort: Effort) -> [Self; 2] {
        let [even_table, odd_table] = rule.stepping_tables();
        let even = synthesize_table(&even_table, gate_set, effort);
        match even_table == odd_table {
            true => [even.clone(), even],
            false => [even, synthesize_table(&odd_table, gate_set, effort)],
        }
    }
}

/// `table` must not have B0.
pub(crate) fn synthesize_table(table: &Table, gate_set: GateSet, effort: Effort) -> Circuit {
    let netlist = match gate_set {
        _ if *table != Table::LIFE => search(table, gate_set, effort),
        GateSet::TwoInput => adders::build_two_input_life(),
        GateSet::ThreeInput => adders::build_three_input_life(),
    };
    let circuit = netlist.to_circuit();
    assert!(
        circuit.implements(table),
        "{circuit:?} does not compute {table:?}"
    );
    circuit
}

fn search(table: &Table, gate_set: GateSet, effort: Effort) -> Netlist {
    let (round_count, round_work) = match effort {
        Effort::Quick => (1, 6_000),
        Effort::Medium => (1, 80_000),

        Effort::Thorough => (4, 300_000),
    };
    let state = &mut SearchState::new();
    let starts: Vec<_> = Adders::for_table(table)
        .iter()
        .map(|adders| adders.build_netlist())
        .collect();
    let rounds = (0..round_count).map(|_| {
        let start = state.work();
        let netlist = decompose_with_restarts(table.into(), &starts, start + round_work / 3, state);
        let mut netlist = optimize(
            netlist,
            solve_with_two_input_gates,
            start + round_work,
            state,
        );
        if gate_set == GateSet::ThreeInput {
            merge_gates(&mut netlist, state);
            let work_limit = state.work() + round_work / 2;
            netlist = optimize(netlist, solve_with_three_input_gate, work_limit, state);
        }
        netlist
    });
    let best = rounds
        .min_by_key(Netlist::cost)
        .expect("round_count is positive");
    match gate_set == GateSet::ThreeInput && table.totals(Neighbourhood::Moore).is_some() {
        true => improve_by_enumeration(best, table.into(), effort, state),
        false => best,
    }
}

/// Looks for a circuit of 9 gates, then 10, then 11, while that would be smaller than `best`.
fn improve_by_enumeration(
    best: Netlist,
    table: TruthTable,
    effort: Effort,
    state: &mut SearchState,
) -> Netlist {
    const MIN_GATE_COUNT: usize = 9;
    let attempt_counts = match effort {
        Effort::Quick => [0, 0, 0],
        Effort::Medium => [2, 4, 0],
        Effort::Thorough => [2, 96, 96],
    };
    let (adders, gate_count) = (
        adders::build_three_input_adders(),
        best.to_circuit().gate_count(),
    );
    let useful_counts = attempt_counts
        .into_iter()
        .take(gate_count.saturating_sub(MIN_GATE_COUNT));
    for (random_gate_count, attempt_count) in useful_counts.enumerate() {
        for adders in adders.iter().cycle().take(attempt_count) {
            if let Some(netlist) =
                enumerate::complete_adders(adders, table, random_gate_count, state)
            {
                return netlist;
            }
        }
    }
    best
}

/// The cheapest of the decompositions that fit in `work_limit`. There is always at least one.
fn decompose_with_restarts(
    table: TruthTable,
    starts: &[Netlist],
    work_limit: usize,
    state: &mut SearchState,
) -> Netlist {
    let mut best: Option<Netlist> = None;
    for start in starts.iter().cycle() {
        if state.work() >= work_limit
            && let Some(best) = best
        {
            return best;
        }
        let best_cost = best.as_ref().map_or(usize::MAX, Netlist::cost);
        let mut netlist = start.clone();
        let pool = (0..netlist.nodes.len()).map(|id| (id, 0)).collect();
        let solution =
            Decomposer::new(&mut netlist, state, pool, best_cost / GATE_COST).solve(table, !table);
        if let Some(literal) = solution {
            netlist.output = literal.node;
            if netlist.cost() < best_cost {
                best = Some(netlist);
            }
        }
    }
    unreachable!("the cycle of starts is endless")
}

/// Covers a netlist of two-input gates with three-input gates, in one pass from the inputs to the output.
fn merge_gates(netlist: &mut Netlist, state: &mut SearchState) {
    adders::flatten_row_stage(netlist);
    // A replacement moves the later gates, so count positions from the output.
    let cell_gates = |netlist: &Netlist| -> Vec<_> {
        let is_live = netlist.find_live_nodes(None);
        (netlist.row_node_count..is_live.len())
            .filter(|&id| is_live[id])
            .collect()
    };
    for remaining in (0..cell_gates(netlist).len()).rev() {
        if let Some(&target) = cell_gates(netlist).iter().nth_back(remaining) {
            resubstitute(
                netlist,
                target,
                netlist.cost() - 1,
                solve_with_three_input_gate,
                state,
            );
            netlist.compact();
        }
    }
}
