//! A bounding volume hierarchy over indexed boxes.

use super::BoundingBox;

/// The maximum number of boxes that are scanned linearly.
const MAX_LEAF_LEN: usize = 24;

/// Indexed boxes, split recursively at the median of the longer axis.
pub(super) struct Bvh {
    bounds: Option<BoundingBox>,
    node: BvhNode,
}

enum BvhNode {
    Leaf(Vec<(BoundingBox, usize)>),
    Branch(Box<[Bvh; 2]>),
}

impl Bvh {
    pub(super) fn new(entries: impl IntoIterator<Item = (BoundingBox, usize)>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        let boxes = entries.iter().map(|entry| entry.0);
        let bounds = boxes.reduce(BoundingBox::union);
        let node = match bounds.filter(|_| entries.len() > MAX_LEAF_LEN) {
            None => BvhNode::Leaf(entries),
            Some(bounds) => {
                let (size, median) = (bounds.max - bounds.min, entries.len() / 2);
                entries.select_nth_unstable_by_key(median, |entry| match size.x > size.y {
                    true => entry.0.min.x,
                    false => entry.0.min.y,
                });
                let second_half = entries.split_off(median);
                entries.shrink_to_fit();
                BvhNode::Branch(Box::new([Self::new(entries), Self::new(second_half)]))
            }
        };
        Self { bounds, node }
    }

    /// Visits the index of each box that satisfies `predicate`, which every enclosing box must too.
    pub(super) fn search(
        &self,
        predicate: &impl Fn(BoundingBox) -> bool,
        visit: &mut impl FnMut(usize),
    ) {
        match &self.node {
            _ if !self.bounds.is_some_and(predicate) => {}
            BvhNode::Leaf(entries) => {
                let matches = entries.iter().filter(|entry| predicate(entry.0));
                matches.for_each(|entry| visit(entry.1));
            }
            BvhNode::Branch(children) => {
                (children.iter()).for_each(|child| child.search(predicate, visit));
            }
        }
    }

    /// Visits the indices of each pair of boxes within `radius`, until `visit` fails.
    pub(super) fn try_for_each_pair<E>(
        &self,
        radius: i64,
        visit: &mut impl FnMut(usize, usize) -> Result<(), E>,
    ) -> Result<(), E> {
        match &self.node {
            BvhNode::Leaf(entries) => entries.iter().enumerate().try_for_each(|(index, a)| {
                (entries[..index].iter())
                    .filter(|b| a.0.is_within(radius, b.0))
                    .try_for_each(|b| visit(a.1, b.1))
            }),
            BvhNode::Branch(children) => {
                (children.iter()).try_for_each(|child| child.try_for_each_pair(radius, visit))?;
                children[0].try_for_each_pair_with(&children[1], radius, visit)
            }
        }
    }

    fn try_for_each_pair_with<E>(
        &self,
        other: &Self,
        radius: i64,
        visit: &mut impl FnMut(usize, usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let both_bounds = self.bounds.zip(other.bounds);
        match &self.node {
            _ if !both_bounds.is_some_and(|(a, b)| a.is_within(radius, b)) => Ok(()),
            BvhNode::Leaf(entries) => entries.iter().try_for_each(|&(bounds, a)| {
                let mut result = Ok(());
                other.search(&|near| bounds.is_within(radius, near), &mut |b| {
                    if result.is_ok() {
                        result = visit(a, b);
                    }
                });
                result
            }),
            BvhNode::Branch(children) => {
                (children.iter()).try_for_each(|it| other.try_for_each_pair_with(it, radius, visit))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::Cell;
    use kvant_core::strategies::seeded;
    use proptest::prelude::*;
    use std::convert::Infallible;

    proptest! {
        #![proptest_config(seeded(30))]

        #[test]
        fn agrees_with_testing_every_pair(
            rectangles in prop::collection::vec((0..300i64, 0..200i64, 0..20i64, 0..9i64), 0..300),
        ) {
            let to_box = |&(x, y, w, h)| BoundingBox { min: Cell::new(x, y), max: Cell::new(x + w, y + h) };
            let boxes: Vec<_> = rectangles.iter().map(to_box).collect();
            let mut pairs = Vec::new();
            let Ok(()) = Bvh::new(boxes.iter().copied().zip(0..)).try_for_each_pair(2, &mut |a, b| {
                pairs.push((a.max(b), a.min(b)));
                Ok::<_, Infallible>(())
            });
            pairs.sort_unstable();
            let all = (0..boxes.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            prop_assert_eq!(pairs, all.filter(|&(a, b)| boxes[a].is_within(2, boxes[b])).collect::<Vec<_>>());
        }
    }
}
