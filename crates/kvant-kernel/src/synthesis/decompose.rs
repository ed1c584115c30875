//! Builds a partially specified function from two-input gates, by greedy recursive decomposition.
//!
//! A problem is a set `on` of neighbourhoods that must give 1 and a set `off` that must give 0. Each step
//! scores every signal in the pool and takes the [`Decomposition`] with the lowest estimated cost: its gates, plus
//! the entropy of the problems that remain. New gates join the pool.

use super::netlist::{Netlist, NodeId};
use super::search_state::SearchState;
use crate::SimdLevel;
use crate::circuit::{Gate, TruthTable};
use std::ops::Not;

/// A node or its complement. Complements cost nothing, since AND, OR, XOR and ANDN absorb them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Literal {
    pub(super) node: NodeId,
    is_inverted: bool,
}

impl From<NodeId> for Literal {
    fn from(node: NodeId) -> Self {
        let is_inverted = false;
        Self { node, is_inverted }
    }
}

impl Literal {
    fn inverted_if(self, condition: bool) -> Self {
        if condition { !self } else { self }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        let is_inverted = !self.is_inverted;
        Self {
            is_inverted,
            ..self
        }
    }
}

/// One level of the decomposition of a function `f`.
#[derive(Clone, Copy, Debug)]
enum Decomposition {
    /// `f = literal`.
    Match(Literal),
    /// `f = literal | rest`, or `!f = literal | rest` if `is_complement`.
    Or {
        literal: Literal,
        is_complement: bool,
    },
    /// `f = node ^ rest`.
    Xor(NodeId),
    /// Separate problems where `literal` is 0 and 1.
    Split(Literal),
}

/// One bit of entropy, in the fixed-point unit of the scores. Integers keep the search deterministic.
const BIT: usize = 256;

/// `n * log2(n)` in units of [`BIT`].
const N_LOG_N: [usize; 513] = {
    let mut table = [0; 513];
    let mut n = 2usize;
    while n <= 512 {
        let (mut log, mut mantissa, mut digit) =
            (n.ilog2() as u64, (n as u64) << (30 - n.ilog2()), 0);
        while digit < 16 {
            mantissa = (mantissa * mantissa) >> 30;
            log = 2 * log + (mantissa >> 31);
            mantissa /= 1 + (mantissa >> 31);
            digit += 1;
        }
        table[n] = ((n as u64 * log * BIT as u64) >> 16) as usize;
        n += 1;
    }
    table
};

#[inline(always)]
fn entropy(on_count: usize, off_count: usize) -> usize {
    N_LOG_N[on_count + off_count] - N_LOG_N[on_count] - N_LOG_N[off_count]
}

pub(super) struct Decomposer<'a> {
    netlist: &'a mut Netlist,
    state: &'a mut SearchState,
    /// The nodes that may be used, each with the gates that using it would add.
    pool: Vec<(NodeId, usize)>,
    /// The search fails once the netlist has more nodes than this.
    max_node_count: usize,
    /// The entropy that one gate is expected to remove.
    gate_score: usize,
    /// Scores are raised at random by up to this many 256ths.
    noise: usize,
}

impl<'a> Decomposer<'a> {
    pub(super) fn new(
        netlist: &'a mut Netlist,
        state: &'a mut SearchState,
        pool: Vec<(NodeId, usize)>,
        max_new_gates: usize,
    ) -> Self {
        Self {
            max_node_count: netlist.nodes.len().saturating_add(max_new_gates),
            gate_score: (2 * BIT) << state.random_index(4),
            noise: 16 << state.random_index(4),
            netlist,
            state,
            pool,
        }
    }

    /// A literal that is 1 on `on` and 0 on `off`, unless that takes too many gates.
    pub(super) fn solve(&mut self, on: TruthTable, off: TruthTable) -> Option<Literal> {
        let step = SimdLevel::best().vectorize(
            #[inline(always)]
            || self.choose_step(on, off),
        );
        if let Decomposition::Match(literal) = step {
            return Some(literal);
        }
        // Reserve this step's gate, so that a deep recursion fails before it adds any.
        if self.netlist.nodes.len() >= self.max_node_count {
            return None;
        }
        self.max_node_count -= 1;
        let result = self.apply_step(step, on, off);
        self.max_node_count += 1;
        result
    }

    fn apply_step(
        &mut self,
        step: Decomposition,
        on: TruthTable,
        off: TruthTable,
    ) -> Option<Literal> {
        match step {
            Decomposition::Match(literal) => Some(literal),
            Decomposition::Or {
                literal,
                is_complement,
            } => {
                let (on, off) = if is_complement { (off, on) } else { (on, off) };
                let rest = self.solve(on & !self.table_of(literal), off)?;
                Some(self.push_or(literal, rest).inverted_if(is_complement))
            }
            Decomposition::Xor(node) => {
                let swapped = self.table_of(node.into()) & (on | off);
                let rest = self.solve(on ^ swapped, off ^ swapped)?;
                Some(self.push_xor(node.into(), rest))
            }
            Decomposition::Split(literal) => self.solve_split(literal, on, off),
        }
    }

    /// Solves the side where `selector` is 0, and then corrects that solution on the other side.
    fn solve_split(
        &mut self,
        selector: Literal,
        on: TruthTable,
        off: TruthTable,
    ) -> Option<Literal> {
        let side = self.table_of(selector);
        let base = self.solve(on & !side, off & !side)?;
        let (on, off, base_table) = (on & side, off & side, self.table_of(base));
        let (missing, excess) = (on & !base_table, off & base_table);
        if missing.is_zero() && excess.is_zero() {
            return Some(base);
        }
        if excess.is_zero() || missing.is_zero() {
            let is_complement = missing.is_zero();
            let rest = self.solve(missing | excess, if is_complement { on } else { off })?;
            let patch = self.push_and(selector, rest);
            let result = self.push_or(base.inverted_if(is_complement), patch);
            return Some(result.inverted_if(is_complement));
        }
        let errors = missing | excess;
        let correct = (on | off) ^ errors;
        let score = |on: TruthTable, off: TruthTable| entropy(on.count_ones(), off.count_ones());
        let multiplexer_penalty = self.state.random_index(4 * self.gate_score);
        if score(errors, correct) <= score(on, off) + multiplexer_penalty {
            let rest = self.solve(errors, correct)?;
            let patch = self.push_and(selector, rest);
            return Some(self.push_xor(base, patch));
        }
        let rest = self.solve(on, off)?;
        let sides = (
            self.push_and(selector, rest),
            self.push_and(!selector, base),
        );
        Some(self.push_or(sides.0, sides.1))
    }

    #[inline(always)]
    fn choose_step(&mut self, on: TruthTable, off: TruthTable) -> Decomposition {
        self.state.add_work(self.pool.len());
        let (on_count, off_count) = (on.count_ones(), off.count_ones());
        let (care, gate_score) = (on | off, self.gate_score);
        let (state, noise) = (&mut *self.state, self.noise);
        let mut best = (usize::MAX, Decomposition::Xor(0));
        let mut consider = |step, gate_count: usize, entropy: usize| {
            let score = gate_count * gate_score + entropy + 1;
            if score < best.0 {
                let score = score + (score + gate_score) * state.random_index(noise) / 256;
                best = std::cmp::min_by_key(best, (score, step), |(score, _)| *score);
            }
        };
        // Pool indices by hash, in which a node finds a partner whose XOR with it solves the problem.
        let mut by_hash = [0u16; 512];
        let slot = |hash: u64| (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as usize;
        let solution_hashes = [on.linear_hash(), off.linear_hash()];
        // For `f` and `!f`, the literals that imply it, with the size of their part and their gates.
        let mut implicants: [Vec<(Literal, usize, usize)>; 2] = Default::default();

        for (index, &(node, gate_count)) in self.pool.iter().enumerate() {
            let table = self.netlist.nodes[node].table & care;
            let inside = [(table & on).count_ones(), (table & off).count_ones()];
            let outside = [on_count - inside[0], off_count - inside[1]];
            let literal = Literal::from(node);
            if outside[0] + inside[1] == 0 || inside[0] + outside[1] == 0 {
                let is_inverted = outside[0] + inside[1] != 0;
                consider(
                    Decomposition::Match(literal.inverted_if(is_inverted)),
                    gate_count,
                    0,
                );
                continue;
            }
            if inside == [0, 0] || outside == [0, 0] || on_count == 0 || off_count == 0 {
                continue;
            }
            let mut is_unate = false;
            for (literal, part, rest) in [(literal, inside, outside), (!literal, outside, inside)] {
                if part.contains(&0) {
                    let is_complement = part[0] == 0;
                    let step = Decomposition::Or {
                        literal,
                        is_complement,
                    };
                    consider(step, gate_count + 2, entropy(rest[0], rest[1]));
                    implicants[usize::from(is_complement)].push((
                        literal,
                        part[0] + part[1],
                        gate_count,
                    ));
                    is_unate = true;
                }
            }
            if !is_unate {
                let parts = [
                    entropy(inside[0], inside[1]),
                    entropy(outside[0], outside[1]),
                ];
                let step = Decomposition::Split(literal.inverted_if(parts[0] > parts[1]));
                consider(step, gate_count + 4, parts[0] + parts[1]);
            }
            let after_xor = entropy(outside[0] + inside[1], inside[0] + outside[1]);
            if after_xor + gate_score < entropy(on_count, off_count) {
                consider(Decomposition::Xor(node), gate_count + 2, after_xor);
            }
            let hash = table.linear_hash();
            for (solution, solution_hash) in [on, off].into_iter().zip(solution_hashes) {
                let partner = usize::from(by_hash[slot(hash ^ solution_hash)]);
                let (partner, partner_gates) = self.pool[partner];
                if (self.netlist.nodes[partner].table & care ^ table ^ solution).is_zero() {
                    consider(Decomposition::Xor(node), gate_count + partner_gates + 1, 0);
                }
            }
            by_hash[slot(hash)] = index as u16;
        }

        let sets = [(on, on_count, false), (off, off_count, true)];
        for (implicants, (set, size, is_complement)) in implicants.iter().zip(sets) {
            let table_of = |literal| literal_table(self.netlist, literal);
            for &(literal, part, gate_count) in
                implicants.iter().filter(|entry| 2 * entry.1 >= size)
            {
                for &(partner, partner_part, partner_gates) in implicants {
                    if part + partner_part >= size
                        && (set & !table_of(literal) & !table_of(partner)).is_zero()
                    {
                        consider(
                            Decomposition::Or {
                                literal,
                                is_complement,
                            },
                            gate_count + partner_gates + 1,
                            0,
                        );
                    }
                }
            }
        }
        best.1
    }

    fn table_of(&self, literal: Literal) -> TruthTable {
        literal_table(self.netlist, literal)
    }

    fn push_gate(&mut self, gate: Gate<NodeId>) -> Literal {
        let node = self.netlist.push(gate);
        self.pool.push((node, 0));
        node.into()
    }

    fn push_and(&mut self, a: Literal, b: Literal) -> Literal {
        match (a.is_inverted, b.is_inverted) {
            (false, false) => self.push_gate(Gate::And([a.node, b.node])),
            (false, true) => self.push_gate(Gate::AndNot([a.node, b.node])),
            (true, false) => self.push_gate(Gate::AndNot([b.node, a.node])),
            (true, true) => !self.push_gate(Gate::Or([a.node, b.node])),
        }
    }

    fn push_or(&mut self, a: Literal, b: Literal) -> Literal {
        !self.push_and(!a, !b)
    }

    fn push_xor(&mut self, a: Literal, b: Literal) -> Literal {
        let literal = self.push_gate(Gate::Xor([a.node, b.node]));
        literal.inverted_if(a.is_inverted != b.is_inverted)
    }
}

#[inline(always)]
fn literal_table(netlist: &Netlist, literal: Literal) -> TruthTable {
    let table = netlist.nodes[literal.node].table;
    if literal.is_inverted { !table } else { table }
}
