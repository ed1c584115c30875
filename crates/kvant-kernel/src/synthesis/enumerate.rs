//! Three-input circuits for outer-totalistic rules, by enumeration.
//!
//! Six gates reduce the neighbourhood to five signals, so the rest is a function of five inputs, whose truth
//! table is one `u32`. Of its gates, the first few are random, the next is enumerated, and the last two are
//! solved for.

use super::netlist::{Netlist, NodeId};
use super::search_state::SearchState;
use crate::circuit::{Gate, TruthTable};
use std::array;

/// The number of signals that the adders leave.
pub(super) const INPUT_COUNT: usize = 5;

const INPUT_TABLES: [u32; INPUT_COUNT] = [
    0xaaaa_aaaa,
    0xcccc_cccc,
    0xf0f0_f0f0,
    0xff00_ff00,
    0xffff_0000,
];

/// The input combinations for which a function must be 1, and those for which it must be 0.
#[derive(Clone, Copy, Debug)]
struct Target {
    on: u32,
    off: u32,
}

impl Target {
    fn restrict(self, mask: u32) -> Self {
        Self {
            on: self.on & mask,
            off: self.off & mask,
        }
    }

    fn is_constant(self) -> bool {
        self.on == 0 || self.off == 0
    }

    /// Whether `signal` or its complement computes the target.
    fn is_separated_by(self, signal: u32) -> bool {
        let ones = signal & (self.on | self.off);
        ones == self.on || ones == self.off
    }

    /// The target on the `minterms` of a gate's inputs, with one bit for each.
    fn project(self, minterms: &[u32; 8]) -> Self {
        let project_set = |set: u32| {
            (minterms.iter().rev())
                .fold(0, |bits, minterm| bits << 1 | u32::from(set & minterm != 0))
        };
        Self {
            on: project_set(self.on),
            off: project_set(self.off),
        }
    }
}

/// The inputs, followed by the outputs of `gates`.
#[derive(Clone, Debug)]
struct Chain {
    signals: Vec<u32>,
    gates: Vec<Gate<usize>>,
}

impl Chain {
    fn push(&mut self, table: u8, inputs: [usize; 3]) -> usize {
        let gate = Gate::Ternary(table, inputs);
        self.signals
            .push(gate.map(|input| self.signals[input]).evaluate());
        self.gates.push(gate);
        self.signals.len() - 1
    }

    /// Element i is where `inputs` spell i in binary, with the first as the highest bit.
    fn compute_minterms<const N: usize>(&self, inputs: &[usize]) -> [u32; N] {
        array::from_fn(|index| {
            let literals = inputs.iter().rev().enumerate();
            literals.fold(!0, |minterm, (bit, &input)| {
                minterm & (self.signals[input] ^ (index as u32 >> bit & 1).wrapping_sub(1))
            })
        })
    }

    /// Appends three gates of which the last computes `target`, if there are any.
    fn complete(mut self, target: Target) -> Option<Self> {
        let signal_count = self.signals.len();
        // The last two gates read five signals. For each choice of four, the fifth must separate these.
        let supports: Vec<_> = iter_subsets::<4>(signal_count)
            .map(|support| {
                let parts = self
                    .compute_minterms::<16>(&support)
                    .map(|minterm| target.restrict(minterm));
                (
                    support,
                    Vec::from_iter(parts.into_iter().filter(|part| !part.is_constant())),
                )
            })
            .collect();
        for inputs in iter_subsets::<3>(signal_count) {
            for table in (2..=u8::MAX).step_by(2) {
                let fifth = self.push(table, inputs);
                let signal = self.signals[fifth];
                for &([a, b, c, d], ref parts) in &supports {
                    if parts.iter().all(|part| part.is_separated_by(signal))
                        && self.try_push_last_two(target, [a, b, c, d, fifth])
                    {
                        return Some(self);
                    }
                }
                self.signals.pop();
                self.gates.pop();
            }
        }
        None
    }

    /// Looks for `target = outer(inner(a, b, c), d, e)`, where a to e are `support` in any order.
    fn try_push_last_two(&mut self, target: Target, support: [usize; 5]) -> bool {
        const SPLITS: [[usize; 5]; 10] = [
            [0, 1, 2, 3, 4],
            [0, 1, 3, 2, 4],
            [0, 1, 4, 2, 3],
            [0, 2, 3, 1, 4],
            [0, 2, 4, 1, 3],
            [0, 3, 4, 1, 2],
            [1, 2, 3, 0, 4],
            [1, 2, 4, 0, 3],
            [1, 3, 4, 0, 2],
            [2, 3, 4, 0, 1],
        ];
        for [a, b, c, d, e] in SPLITS.map(|split| split.map(|index| support[index])) {
            let minterms = self.compute_minterms(&[a, b, c]);
            let quadrants = self
                .compute_minterms(&[d, e])
                .map(|quadrant| target.restrict(quadrant).project(&minterms));
            if let Some(table) = find_separating_table(quadrants) {
                let inputs = [self.push(table, [a, b, c]), d, e];
                self.push(
                    target.project(&self.compute_minterms(&inputs)).on as u8,
                    inputs,
                );
                return true;
            }
        }
        false
    }
}

/// A gate's truth table that separates each of `quadrants`, and maps zeros to 0.
fn find_separating_table(quadrants: [Target; 4]) -> Option<u8> {
    (0..8).find_map(|complements: u32| {
        let (mut ones, mut zeros) = (0, 0);
        for (index, quadrant) in quadrants
            .into_iter()
            .enumerate()
            .filter(|(_, quadrant)| !quadrant.is_constant())
        {
            let flip = (quadrant.on ^ quadrant.off) * (complements >> index & 1);
            (ones, zeros) = (ones | quadrant.on ^ flip, zeros | quadrant.off ^ flip);
        }
        (ones & zeros == 0).then_some(if ones & 1 == 0 { ones } else { zeros } as u8)
    })
}

/// Every ascending array of indexes below `count`.
fn iter_subsets<const N: usize>(count: usize) -> impl Iterator<Item = [usize; N]> {
    let masks = (0..1u32 << count).filter(|mask| mask.count_ones() as usize == N);
    masks.map(|mut mask| {
        array::from_fn(|_| {
            let index = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            index
        })
    })
}

/// Tries to complete `adders` with `random_gate_count` random gates and three more. `inputs` must determine
/// `table`.
pub(super) fn complete_adders(
    (adders, inputs): &(Netlist, [NodeId; INPUT_COUNT]),
    table: TruthTable,
    random_gate_count: usize,
    state: &mut SearchState,
) -> Option<Netlist> {
    let mut target = Target { on: 0, off: 0 };
    for combination in 0..1 << INPUT_COUNT {
        let neighbourhoods =
            inputs
                .iter()
                .enumerate()
                .fold(!TruthTable::ZERO, |set, (bit, &input)| {
                    let signal = adders.nodes[input].table;
                    set & if combination >> bit & 1 == 1 {
                        signal
                    } else {
                        !signal
                    }
                });
        target.on |= u32::from(!(neighbourhoods & table).is_zero()) << combination;
        target.off |= u32::from(!(neighbourhoods & !table).is_zero()) << combination;
    }

    let mut chain = Chain {
        signals: INPUT_TABLES.to_vec(),
        gates: Vec::new(),
    };
    for _ in 0..random_gate_count {
        let triples: Vec<_> = iter_subsets(chain.signals.len()).collect();
        chain.push(2 * state.random_index(128) as u8, state.choose(&triples));
    }
    let gates = chain.complete(target)?.gates;
    let (mut netlist, mut nodes) = (adders.clone(), inputs.to_vec());
    for gate in gates {
        netlist.output = netlist.push(gate.map(|input| nodes[input]));
        nodes.push(netlist.output);
    }
    Some(netlist)
}
