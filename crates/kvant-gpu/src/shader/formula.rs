//! A formula in `&`, `|`, `^` and `~` for each function of three inputs.
//!
//! WGSL has no three-input operator. A driver for hardware that has one fuses the formula again, and other
//! hardware executes it as written, so a short formula suits both. NVIDIA's compiler fuses greedily and
//! reassociates XORs, and either can move a gate's boundary at the price of an extra gate. The costs below
//! avoid both. With them NVRTC 13 compiles Life to its 8 gates, and with equal costs to 10.

use kvant_kernel::circuit::TERNARY_INPUTS;
use std::sync::OnceLock;

const NOT_COST: u32 = 1;
const AND_OR_COST: u32 = 10;
const XOR_COST: u32 = 11;
/// The extra cost of an XOR as the outermost operator, or of a NOT, which is an XOR with ones.
const ROOT_XOR_COST: u32 = 3;
/// The extra cost of a subformula in exactly two inputs that could be fused with an earlier gate.
const FUSIBLE_PAIR_COST: u32 = 5;

/// Element i is whether a function of the two inputs other than input i could be fused with an earlier gate.
pub(super) type FusiblePairs = [bool; 3];

/// The outermost operation of a formula. Operands are truth tables.
#[derive(Clone, Copy, Debug)]
enum Formula {
    Input(usize),
    Not(u8),
    Binary(char, u8, u8),
}

/// The cheapest formula for each truth table, with its cost.
#[derive(Clone, Debug)]
struct FormulaTable {
    as_operand: [(u32, Formula); 256],
    as_root: [(u32, Formula); 256],
}

/// Whether the function `table` depends on the input at `index`.
pub(super) fn depends_on(table: u8, index: usize) -> bool {
    (table & TERNARY_INPUTS[index]) >> (4 >> index) != table & !TERNARY_INPUTS[index]
}

impl FormulaTable {
    fn new(fusible_pairs: FusiblePairs) -> Self {
        let pair_costs: [u32; 256] = std::array::from_fn(|table| {
            let is_pair_without =
                |unused| (0..3).all(|index| depends_on(table as u8, index) == (index != unused));
            FUSIBLE_PAIR_COST
                * u32::from((0..3).any(|index| fusible_pairs[index] && is_pair_without(index)))
        });
        let mut formulas = [(u32::MAX / 4, Formula::Input(0)); 256];
        for (index, table) in TERNARY_INPUTS.into_iter().enumerate() {
            formulas[usize::from(table)] = (0, Formula::Input(index));
        }
        let mut result = Self {
            as_operand: formulas,
            as_root: formulas,
        };
        loop {
            let costs = result.as_operand.map(|(cost, _)| cost);
            for a in 0..=u8::MAX {
                result.relax(!a, costs[usize::from(a)] + NOT_COST, Formula::Not(a));
                for b in 0..a {
                    let operand_cost = costs[usize::from(a)] + costs[usize::from(b)];
                    for (operator, table, cost) in [
                        ('&', a & b, AND_OR_COST),
                        ('|', a | b, AND_OR_COST),
                        ('^', a ^ b, XOR_COST),
                    ] {
                        let cost = operand_cost + cost + pair_costs[usize::from(table)];
                        result.relax(table, cost, Formula::Binary(operator, a, b));
                    }
                }
            }
            if result.as_operand.map(|(cost, _)| cost) == costs {
                return result;
            }
        }
    }

    fn relax(&mut self, table: u8, cost: u32, formula: Formula) {
        let root_cost = cost
            + ROOT_XOR_COST
                * u32::from(matches!(
                    formula,
                    Formula::Binary('^', ..) | Formula::Not(_)
                ));
        for (formulas, cost) in [(&mut self.as_operand, cost), (&mut self.as_root, root_cost)] {
            if cost < formulas[usize::from(table)].0 {
                formulas[usize::from(table)] = (cost, formula);
            }
        }
    }

    fn format(&self, formula: Formula, inputs: &[&str; 3]) -> String {
        let format_operand = |table: u8| self.format(self.as_operand[usize::from(table)].1, inputs);
        match formula {
            Formula::Input(index) => inputs[index].to_owned(),
            Formula::Not(operand) => format!("~{}", format_operand(operand)),
            Formula::Binary(operator, a, b) => {
                format!("({} {operator} {})", format_operand(a), format_operand(b))
            }
        }
    }
}

/// The WGSL expression for the function of `inputs` whose truth table is `table`.
pub(super) fn format_ternary(table: u8, inputs: &[&str; 3], fusible_pairs: FusiblePairs) -> String {
    static TABLES: [OnceLock<FormulaTable>; 8] = [const { OnceLock::new() }; 8];
    let index = fusible_pairs
        .into_iter()
        .fold(0, |bits, is_fusible| 2 * bits + usize::from(is_fusible));
    let formulas = TABLES[index].get_or_init(|| FormulaTable::new(fusible_pairs));
    formulas.format(formulas.as_root[usize::from(table)].1, inputs)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(formulas: &FormulaTable, formula: Formula) -> u8 {
        let evaluate_operand =
            |table: u8| evaluate(formulas, formulas.as_operand[usize::from(table)].1);
        match formula {
            Formula::Input(index) => TERNARY_INPUTS[index],
            Formula::Not(operand) => !evaluate_operand(operand),
            Formula::Binary('&', a, b) => evaluate_operand(a) & evaluate_operand(b),
            Formula::Binary('|', a, b) => evaluate_operand(a) | evaluate_operand(b),
            Formula::Binary(_, a, b) => evaluate_operand(a) ^ evaluate_operand(b),
        }
    }

    #[test]
    fn every_formula_computes_its_truth_table() {
        for bits in 0..8 {
            let formulas = FormulaTable::new([1, 2, 4].map(|bit| bits & bit != 0));
            for (table, (_, formula)) in (0..=u8::MAX).zip(formulas.as_root) {
                assert_eq!(evaluate(&formulas, formula), table);
            }
        }
    }
}
