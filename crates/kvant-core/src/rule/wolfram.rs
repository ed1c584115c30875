//! Wolfram's elementary rules, as two-dimensional rules that draw one generation in each row.

use super::{Surroundings, Table};

/// The table in which live cells stay live, and a dead cell is born if bit `4 NW + 2 N + NE` of
/// `number` is set.
pub(super) fn to_table(number: u8) -> Table {
    Table::from_fn(|cells| cells.centre() || number >> (cells.0 >> 6) & 1 == 1)
}

/// The even number whose table is `table`, if there is one.
pub(super) fn find_number(table: &Table) -> Option<u8> {
    let bits = (1..8).map(|top_row| u8::from(table.next(Surroundings(top_row << 6))) << top_row);
    Some(bits.sum()).filter(|&number| to_table(number) == *table)
}
