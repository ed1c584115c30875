//! The signals that a search starts from: row sums, and adders for the counts that rules depend on.

use super::netlist::{Netlist, NodeId, row_node};
use crate::circuit::Gate::{self, And, AndNot, Or, Ternary, Xor};
use crate::circuit::Row::{self, Above, Below, Middle};
use crate::circuit::{LIFE_TERNARY_TABLES, RowSignal, TERNARY_INPUTS};
use kvant_core::rule::{Neighbourhood, Table};

const WEST: RowSignal = 0;
const CENTRE: RowSignal = 1;
const EAST: RowSignal = 2;
/// The two bits of `west + east`.
const SIDE_ONES: RowSignal = 3;
const SIDE_TWOS: RowSignal = 4;
/// The two bits of `west + centre + east`.
const ONES: RowSignal = 5;
const TWOS: RowSignal = 7;

const ROW_GATES: [Gate<RowSignal>; 7] = [
    Xor([WEST, EAST]),
    And([WEST, EAST]),
    Xor([SIDE_ONES, CENTRE]),
    And([SIDE_ONES, CENTRE]),
    Or([SIDE_TWOS, 6]),
    Or([WEST, EAST]),
    AndNot([SIDE_ONES, CENTRE]),
];

/// The count for which a netlist starts with adders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Adders {
    /// The eight neighbours.
    Neighbours,
    /// All nine cells.
    Total,
    /// The four orthogonal and the four diagonal neighbours, separately and together.
    EdgesAndCorners,
    /// The six hexagonal neighbours.
    Hexagonal,
}

impl Adders {
    /// The adders that suit a table, the most promising first.
    pub(super) fn for_table(table: &Table) -> &'static [Self] {
        match table.totals(Neighbourhood::Hexagonal) {
            Some(_) => &[Self::Hexagonal],
            None => &[Self::Neighbours, Self::Total, Self::EdgesAndCorners],
        }
    }

    pub(super) fn build_netlist(self) -> Netlist {
        let mut netlist = Netlist::new(&ROW_GATES);
        let list = &mut netlist;
        match self {
            Self::Neighbours => {
                push_neighbour_count(list);
            }
            Self::Total => {
                let [_, carry] = push_full_adder(list, column(ONES, ONES));
                let [twos, fours] = push_full_adder(list, column(TWOS, TWOS));
                let [_, carry] = push_half_adder(list, [twos, carry]);
                push_half_adder(list, [fours, carry]);
            }
            Self::EdgesAndCorners => {
                let sides = |row| [SIDE_ONES, SIDE_TWOS].map(|signal| row_node(row, signal));
                let vertical =
                    push_half_adder(list, [Above, Below].map(|row| row_node(row, CENTRE)));
                push_two_bit_adder(list, vertical, sides(Middle));
                push_two_bit_adder(list, sides(Above), sides(Below));
                push_neighbour_count(list);
            }
            Self::Hexagonal => {
                let upper = [(Above, WEST), (Above, CENTRE), (Middle, WEST)];
                let lower = [(Below, EAST), (Below, CENTRE), (Middle, EAST)];
                let [upper, lower] = [upper, lower]
                    .map(|cells| push_full_adder(list, cells.map(|(row, x)| row_node(row, x))));
                push_two_bit_adder(list, upper, lower);
            }
        }
        // The constant 0, for a subproblem that has only one output value.
        netlist.push(Xor([row_node(Middle, CENTRE); 2]));
        netlist.pinned_count = netlist.nodes.len();
        netlist
    }
}

/// `outer` of the rows above and below, and `middle` of the middle row.
fn column(outer: RowSignal, middle: RowSignal) -> [NodeId; 3] {
    [(Above, outer), (Below, outer), (Middle, middle)].map(|(row, signal)| row_node(row, signal))
}

/// Returns the sum and the carry.
fn push_half_adder(netlist: &mut Netlist, bits: [NodeId; 2]) -> [NodeId; 2] {
    [netlist.push(Xor(bits)), netlist.push(And(bits))]
}

/// Returns the sum and the carry.
fn push_full_adder(netlist: &mut Netlist, [a, b, c]: [NodeId; 3]) -> [NodeId; 2] {
    let [partial, first_carry] = push_half_adder(netlist, [a, b]);
    let [sum, second_carry] = push_half_adder(netlist, [partial, c]);
    [sum, netlist.push(Or([first_carry, second_carry]))]
}

fn push_two_bit_adder(netlist: &mut Netlist, a: [NodeId; 2], b: [NodeId; 2]) {
    let [_, carry] = push_half_adder(netlist, [a[0], b[0]]);
    push_full_adder(netlist, [a[1], b[1], carry]);
}

/// Returns bits 0 and 1 of the neighbour count, and a signal that is set for the counts 2 and 3 and
/// clear for 6 and 7.
fn push_neighbour_count(netlist: &mut Netlist) -> [NodeId; 3] {
    let [ones, carry] = push_full_adder(netlist, column(ONES, SIDE_ONES));
    let [above, below, middle] = column(TWOS, SIDE_TWOS);
    let pairs = [[above, below], [middle, carry]];
    let [outer, inner] = pairs.map(|pair| push_half_adder(netlist, pair));
    let [twos, both_odd] = push_half_adder(netlist, [outer[0], inner[0]]);
    let [one_full_pair, _eights] = push_half_adder(netlist, [outer[1], inner[1]]);
    netlist.push(Or([one_full_pair, both_odd]));
    let any = pairs.map(|pair| netlist.push(Or(pair)));
    [ones, twos, netlist.push(Xor(any))]
}

/// Rewrites each row gate as one three-input gate on the cells.
pub(super) fn flatten_row_stage(netlist: &mut Netlist) {
    let mut tables = TERNARY_INPUTS.to_vec();
    for gate in ROW_GATES {
        let table = gate.map(|input| tables[input]).evaluate();
        for row in Row::ALL {
            let cells = [WEST, CENTRE, EAST].map(|cell| row_node(row, cell));
            netlist.nodes[row_node(row, tables.len())].gate = Some(Ternary(table, cells));
        }
        tables.push(table);
    }
}

/// The smallest known circuit of two-input gates for Life: 19 gates.
pub(super) fn build_two_input_life() -> Netlist {
    let mut netlist = Netlist::new(&ROW_GATES);
    let [ones, twos, is_below_six] = push_neighbour_count(&mut netlist);
    let is_two_or_three = netlist.push(And([twos, is_below_six]));
    let is_odd_or_live = netlist.push(Or([ones, row_node(Middle, CENTRE)]));
    netlist.output = netlist.push(And([is_two_or_three, is_odd_or_live]));
    netlist
}

/// The smallest known circuit of three-input gates for Life: 8 gates.
pub(super) fn build_three_input_life() -> Netlist {
    let mut netlist = Netlist::new(&ROW_GATES);
    flatten_row_stage(&mut netlist);
    let [above_ones, below_ones, centre] = column(ONES, CENTRE);
    let [above_twos, below_twos, _] = column(TWOS, TWOS);
    let addends = [row_node(Middle, WEST), row_node(Middle, EAST), above_ones];
    let [ones, carry] = [0x96, 0xe8].map(|table| netlist.push(Ternary(table, addends)));
    let tables = LIFE_TERNARY_TABLES;
    let first = netlist.push(Ternary(tables[0], [ones, below_ones, centre]));
    let second = netlist.push(Ternary(tables[1], [first, centre, carry]));
    let third = netlist.push(Ternary(tables[2], [second, above_twos, below_twos]));
    netlist.output = netlist.push(Ternary(tables[3], [first, second, third]));
    netlist
}

/// Two circuits of six three-input gates, each with five signals that determine the centre cell and the
/// neighbour count.
pub(super) fn build_three_input_adders() -> [(Netlist, [NodeId; 5]); 2] {
    let push_adder = |netlist: &mut Netlist, addends| {
        let [a, b, c] = TERNARY_INPUTS;
        [a ^ b ^ c, a & b | c & (a | b)].map(|table| netlist.push(Ternary(table, addends)))
    };
    let mut total = Netlist::new(&ROW_GATES);
    flatten_row_stage(&mut total);
    let mut neighbours = total.clone();
    let [above_ones, below_ones, centre] = column(ONES, CENTRE);
    let [above_twos, below_twos, _] = column(TWOS, TWOS);

    let [ones, carry] = push_adder(&mut total, column(ONES, ONES));
    let [twos, fours] = push_adder(&mut total, column(TWOS, TWOS));
    let total_signals = [centre, ones, carry, twos, fours];

    let addends = [row_node(Middle, WEST), row_node(Middle, EAST), above_ones];
    let [ones, carry] = push_adder(&mut neighbours, addends);
    let [twos, fours] = push_adder(&mut neighbours, [carry, above_twos, below_twos]);
    [
        (total, total_signals),
        (neighbours, [centre, ones, below_ones, twos, fours]),
    ]
}
