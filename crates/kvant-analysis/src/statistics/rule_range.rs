//! The least and the greatest rule under which a pattern evolves identically.

use crate::objects::{Cell, ListCell};
use crate::orientation::Orientation;
use kvant_core::rule::{Neighbourhood, Surroundings, Table};
use kvant_core::{Budget, Rule, Stop, Symmetry};
use std::collections::BTreeSet;

/// A pattern evolves identically under every rule of a family that has all the births and survivals of
/// `min`, and none that `max` lacks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RuleRange {
    /// The rule with only the births and survivals that occur.
    pub min: Rule,
    /// The rule with every birth and survival that would not change the evolution.
    pub max: Rule,
}

/// The neighbourhoods to which a 3x3 rule was applied.
pub(super) struct UsedTransitions {
    /// Bit `i` of an index is the `i`th cell of the neighbourhood in row-major order.
    is_used: [bool; 512],
}

impl UsedTransitions {
    pub(super) fn new() -> Self {
        // The empty neighbourhood determines the background.
        let is_used = std::array::from_fn(|index| index == 0);
        Self { is_used }
    }

    /// Records the sorted list `cells`, which are dead cells on a live background if `is_inverted`.
    pub(super) fn add_generation<C: ListCell>(
        &mut self,
        cells: &[C],
        is_inverted: bool,
        budget: &Budget,
    ) -> Result<(), Stop> {
        /// Marks a dying cell, to which birth and survival do not apply.
        const DYING: usize = 512;
        let inversion = if is_inverted { 511 } else { 0 };
        self.is_used[inversion] = true;
        let rows: Vec<&[C]> = cells
            .chunk_by(|a, b| a.position().y == b.position().y)
            .collect();
        let get_y = |row: &[C]| row[0].position().y;
        let mut ys: Vec<i64> = rows
            .iter()
            .flat_map(|it| get_y(it) - 1..=get_y(it) + 1)
            .collect();
        ys.sort_unstable();
        ys.dedup();
        // For one row: the x of a cell, and a bit of its neighbourhood's index.
        let mut bits: Vec<(i64, usize)> = Vec::new();
        for y in ys {
            budget.check()?;
            bits.clear();
            let nearby = &rows[rows.partition_point(|row| get_y(row) < y - 1)..];
            for cell in nearby
                .iter()
                .take_while(|it| get_y(it) <= y + 1)
                .copied()
                .flatten()
            {
                let Cell { x, y: dy } = cell.position() - Cell::new(0, y);
                match cell.state() {
                    1 => bits.extend((-1..=1).map(|dx| (x - dx, 1 << get_bit_index(dx, dy)))),
                    _ => bits.extend((dy == 0).then_some((x, DYING))),
                }
            }
            bits.sort_unstable();
            for parts in bits.chunk_by(|a, b| a.0 == b.0) {
                let index: usize = parts.iter().map(|part| part.1).sum();
                if index < DYING {
                    self.is_used[index ^ inversion] = true;
                }
            }
        }
        Ok(())
    }

    /// The range in the narrowest family that contains `rule`.
    pub(super) fn find_rule_range(&self, rule: &Rule) -> RuleRange {
        let neighbourhood = rule.neighbourhood();
        if rule.table().totals(neighbourhood).is_some() {
            let tables = self.find_tables(rule, |it| (it.centre(), neighbourhood.count(it)));
            return build_range(tables, neighbourhood, rule);
        }
        self.find_isotropic_rule_range(rule).unwrap_or_else(|| {
            build_range(self.find_tables(rule, |it| it), Neighbourhood::Moore, rule)
        })
    }

    pub(super) fn find_isotropic_rule_range(&self, rule: &Rule) -> Option<RuleRange> {
        let classify = |cells| Symmetry::ALL.map(|it| Orientation::from(it).permute(cells));
        (rule.neighbourhood() == Neighbourhood::Moore && rule.table().is_isotropic()).then(|| {
            let tables = self.find_tables(rule, |cells| classify(cells).into_iter().min());
            build_range(tables, Neighbourhood::Moore, rule)
        })
    }

    /// The least and the greatest table that agree with `rule` on each class that was used, where
    /// `classify` maps a neighbourhood to its class.
    fn find_tables<K: Ord>(&self, rule: &Rule, classify: impl Fn(Surroundings) -> K) -> [Table; 2] {
        let used_classes: BTreeSet<K> = (0..512)
            .filter(|&index| self.is_used[index])
            .map(|index| Surroundings::from_fn(|dx, dy| index >> get_bit_index(dx, dy) & 1 == 1))
            .map(&classify)
            .collect();
        [false, true].map(|if_unused| {
            Table::from_fn(|cells| match used_classes.contains(&classify(cells)) {
                true => rule.table().next(cells),
                false => if_unused,
            })
        })
    }
}

fn get_bit_index(dx: i64, dy: i64) -> i64 {
    3 * dy + dx + 4
}

/// The rules with `tables` on `neighbourhood`, and with the state count of `original`.
fn build_range(tables: [Table; 2], neighbourhood: Neighbourhood, original: &Rule) -> RuleRange {
    let suffix = match neighbourhood {
        Neighbourhood::Hexagonal => Some('H'),
        Neighbourhood::VonNeumann => Some('V'),
        _ => None,
    };
    let format_counts = |counts: u16| -> String {
        let digits = ('0'..='8').enumerate().filter(|it| counts >> it.0 & 1 == 1);
        digits.map(|it| it.1).collect()
    };
    let [min, max] = tables.map(|table| {
        // Only the notation selects a neighbourhood other than Moore's.
        let rule = match suffix.zip(table.totals(neighbourhood)) {
            Some((suffix, totals)) => {
                let [birth, survival] = [totals.birth, totals.survival].map(format_counts);
                format!("B{birth}/S{survival}{suffix}").parse()
            }
            None => Ok(Rule::from_fn(|cells| table.next(cells))),
        };
        rule.and_then(|rule| rule.with_states(original.states()))
            .expect("the table has B0 only if the original rule does")
    });
    RuleRange { min, max }
}
