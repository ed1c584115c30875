//! Population and bounds. Each node of the current generation is visited once.

use crate::leaf::{LeafStepper, MAX_LEAF_WORDS};
use crate::store::{EMPTY, Id, Store};
use crate::tree::Tree;
use kvant_core::hash::HashMap;
use kvant_core::{BigUint, Bounds, Count};
use std::ops::{AddAssign, Mul};

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    First,
    Last,
}

impl Tree {
    pub(crate) fn population(&self, store: &Store, stepper: &dyn LeafStepper) -> Count {
        match self.level {
            ..64 => BigUint::from(self.count_cells::<u128>(store, stepper)).into(),
            _ => self.count_cells::<BigUint>(store, stepper).into(),
        }
    }

    /// Descends level by level with the number of occurrences of each node.
    fn count_cells<N>(&self, store: &Store, stepper: &dyn LeafStepper) -> N
    where
        N: Default + From<u32> + for<'a> AddAssign<&'a N> + Mul<Output = N>,
    {
        let roots = self.layers.into_iter().filter(|&root| root != EMPTY);
        let mut occurrences: HashMap<Id, N> = roots.map(|root| (root, 1.into())).collect();
        let mut child_occurrences = HashMap::<Id, N>::default();
        for _ in stepper.level()..self.level {
            for (node, count) in occurrences.drain() {
                for child in store
                    .children(node)
                    .into_iter()
                    .filter(|&child| child != EMPTY)
                {
                    *child_occurrences.entry(child).or_default() += &count;
                }
            }
            std::mem::swap(&mut occurrences, &mut child_occurrences);
        }
        let (mut population, mut buffer) = (N::default(), [0; MAX_LEAF_WORDS]);
        for (leaf, count) in occurrences {
            population += &(count
                * stepper
                    .population(store.read_leaf(leaf, &mut buffer))
                    .into());
        }
        population
    }

    pub(crate) fn bounds(&self, store: &Store, stepper: &dyn LeafStepper) -> Option<Bounds> {
        (!self.is_empty()).then(|| {
            let [x, y] = self.corner_at_level(self.level);
            let find_edge = |axis, end| self.find_edge(store, stepper, axis, end);
            let (right, bottom) = (&x + find_edge(0, End::Last), &y + find_edge(1, End::Last));
            Bounds::from_sides(
                x + find_edge(0, End::First),
                y + find_edge(1, End::First),
                &right,
                &bottom,
            )
        })
    }

    /// The first or last column (axis 0) or row (axis 1) that has a cell, relative to the corner.
    fn find_edge(&self, store: &Store, stepper: &dyn LeafStepper, axis: usize, end: End) -> Count {
        let mut offset = BigUint::ZERO;
        let (mut outermost, mut children) = (self.layers.to_vec(), Vec::new());
        for level in (stepper.level() + 1..=self.level).rev() {
            for is_second_half in [end == End::Last, end == End::First] {
                let first_quadrant = usize::from(is_second_half) << axis;
                let quadrants = [first_quadrant, first_quadrant + (2 >> axis)];
                let get_half = |&id: &Id| quadrants.map(|quadrant| store.children(id)[quadrant]);
                children.extend(
                    outermost
                        .iter()
                        .flat_map(get_half)
                        .filter(|&id| id != EMPTY),
                );
                if !children.is_empty() {
                    offset.set_bit((level - 1).into(), is_second_half);
                    break;
                }
            }
            children.sort_unstable();
            children.dedup();
            std::mem::swap(&mut outermost, &mut children);
            children.clear();
        }
        let mut buffer = [0; MAX_LEAF_WORDS];
        let lines = outermost.into_iter().fold(0, |lines, leaf| {
            lines | stepper.occupied_lines(store.read_leaf(leaf, &mut buffer))[axis]
        });
        let offset_in_leaf = match end {
            End::First => lines.trailing_zeros(),
            End::Last => lines.ilog2(),
        };
        (offset + offset_in_leaf).into()
    }
}
