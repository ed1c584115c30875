//! Disjoint sets of indices.

/// A partition of `0..len`. The root of a set is its smallest index.
#[derive(Clone, Debug)]
pub(super) struct UnionFind {
    parents: Vec<usize>,
    set_count: usize,
}

impl UnionFind {
    /// One set for each index.
    pub(super) fn new(len: usize) -> Self {
        Self {
            parents: (0..len).collect(),
            set_count: len,
        }
    }

    pub(super) fn set_count(&self) -> usize {
        self.set_count
    }

    /// The root of the set that contains `index`.
    pub(super) fn find(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    pub(super) fn union(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
        self.set_count -= usize::from(a != b);
    }

    /// Groups `items` by the set of their index, in order. There may be fewer items than indices.
    pub(super) fn into_groups<T>(self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        // Reserving for a typical small object saves a reallocation, but wastes memory on many sets.
        let capacity = if self.set_count < 1024 { 8 } else { 1 };
        let mut groups: Vec<Vec<T>> = Vec::with_capacity(self.set_count);
        // `entries[..index]` holds group indices, and the rest still holds parents.
        let mut entries = self.parents;
        for (index, item) in items.into_iter().enumerate() {
            entries[index] = if entries[index] == index {
                groups.push(Vec::with_capacity(capacity));
                groups.len() - 1
            } else {
                entries[entries[index]]
            };
            groups[entries[index]].push(item);
        }
        groups
    }
}
