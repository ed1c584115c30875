//! Finds the parts of an orbit that can be split independently of each other.
//!
//! The cells of all phases are the nodes of a graph. A cell is linked to the cells adjacent to it, to
//! its neighbours in the previous phase, and to the cells with which it suppresses a birth. Cutting
//! any valid split along the components of this graph gives a valid split, so the finest split is the
//! union of the components' finest splits. That turns a product of choices into a sum.

use super::orbit::Orbit;
use super::union_find::UnionFind;
use super::{Cell, ListCell, OrbitCache};
use kvant_core::Stop;
use kvant_core::rule::{Surroundings, Table};

/// An upper bound on the memory for each cell of a phase: nine pairs, as many for their sort, and two cell lists.
const BYTES_PER_CELL: u64 = 512;

/// Partitions phase 0 of `orbit`, under a Life-like rule, into sorted lists that evolve independently.
pub(super) fn find_independent_parts<C: ListCell>(
    cache: &OrbitCache<C>,
    orbit: &Orbit<C>,
) -> Result<Vec<Vec<C>>, Stop> {
    let tables = cache.rule().stepping_tables();
    let component_bytes = size_of::<usize>() as u64 * orbit.cell_count as u64;
    cache.check_memory(component_bytes)?;
    let mut components = UnionFind::new(orbit.cell_count);
    let mut first_node = 0;
    for time in 0..orbit.phases.len() {
        let cells: Vec<C> = orbit.cells_at(time).collect();
        cache.check_memory(component_bytes + BYTES_PER_CELL * cells.len() as u64)?;
        let next: Vec<Cell> = orbit.cells_at(time + 1).map(C::position).collect();
        let next_first_node = (first_node + cells.len()) % orbit.cell_count;
        let table = &tables[usize::from(cache.is_odd_at(orbit.is_odd, time as i64))];

        // For each cell, the node that represents its group of adjacent cells.
        let mut groups = cache.adjacency().connect(&cells);
        let mut labels = Vec::with_capacity(cells.len());
        for index in 0..cells.len() {
            labels.push(first_node + groups.find(index));
            components.union(first_node + index, labels[index]);
        }
        // Each position with each cell next to it. These are nine sorted runs, which the stable sort merges.
        let mut pairs = Vec::with_capacity(9 * cells.len());
        for offset in Cell::ZERO.iter_3x3() {
            pairs.extend(
                (cells.iter().enumerate()).map(|(index, cell)| (cell.position() + offset, index)),
            );
        }
        pairs.sort_by_key(|pair| pair.0);
        let (mut neighbours, mut next_index) = (Vec::new(), 0);
        for pairs in pairs.chunk_by(|a, b| a.0 == b.0) {
            cache.check_budget()?;
            let position = pairs[0].0;
            neighbours.clear();
            neighbours.extend(
                pairs
                    .iter()
                    .map(|pair| (cells[pair.1] - position, labels[pair.1])),
            );
            let node = if next.get(next_index) == Some(&position) {
                next_index += 1;
                next_first_node + next_index - 1
            } else if neighbours
                .iter()
                .any(|neighbour| neighbour.1 != neighbours[0].1)
                && is_live_for_some_subset(table, &neighbours)
            {
                neighbours[0].1
            } else {
                continue;
            };
            (neighbours.iter()).for_each(|neighbour| components.union(node, neighbour.1));
        }
        first_node = next_first_node;
    }
    Ok(components.into_groups(orbit.cells_at(0)))
}

/// Whether the centre would be live next with only some groups of `neighbours`, each of which is an
/// offset from the centre and a group.
fn is_live_for_some_subset<C: ListCell>(table: &Table, neighbours: &[(C, usize)]) -> bool {
    let mut groups: Vec<usize> = neighbours.iter().map(|neighbour| neighbour.1).collect();
    groups.sort_unstable();
    groups.dedup();
    (1..(1u32 << groups.len()) - 1).any(|subset| {
        let is_included = |group| subset >> groups.partition_point(|&it| it < group) & 1 == 1;
        table.next(Surroundings::from_fn(|dx, dy| {
            let live = C::from_state(Cell::new(dx, dy), 1);
            (neighbours.iter()).any(|&(cell, group)| cell == live && is_included(group))
        }))
    })
}
