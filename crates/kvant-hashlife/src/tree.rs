//! The root of the universe: growing and shrinking it, and access to single cells.

use crate::leaf::{LeafStepper, MAX_LEAF_WORDS};
use crate::store::{EMPTY, EntryCounts, Id, Quad, Store};
use kvant_core::quadtree::LEAF_LEVEL as TILE_LEVEL;
use kvant_core::{BigInt, BigUint, Budget, Coord, Stop};

/// A square of side 2^`level` that holds all the cells. `level` is at least [`TILE_LEVEL`].
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    /// The root of each layer. No cell is in both, and only StreamLife uses the second.
    pub(crate) layers: [Id; 2],
    pub(crate) level: u32,
    /// The first cell of the south-east quadrant, which stays fixed as the root grows and shrinks.
    pub(crate) center: [BigInt; 2],
}

/// The coordinates of a cell relative to the tree's top left corner.
enum CellOffset {
    /// The common case, which needs no allocation.
    Small([u128; 2]),
    Large([BigUint; 2]),
}

impl CellOffset {
    /// The quadrant that has the cell, in a node of `level`.
    #[inline]
    fn quadrant(&self, level: u32) -> usize {
        let get_bit = |axis: usize| match self {
            Self::Small(offset) => offset[axis] >> (level - 1) & 1 == 1,
            Self::Large(offset) => offset[axis].bit((level - 1).into()),
        };
        2 * usize::from(get_bit(1)) + usize::from(get_bit(0))
    }

    /// The coordinates within a leaf of `leaf_level`.
    fn within_leaf(&self, leaf_level: u32) -> [usize; 2] {
        let low_bits = match self {
            Self::Small(offset) => offset.map(|value| value as usize),
            Self::Large(offset) => offset
                .each_ref()
                .map(|value| value.iter_u32_digits().next().unwrap_or(0) as usize),
        };
        low_bits.map(|value| value % (1 << leaf_level))
    }
}

/// The children of the center of a node, unless the node has cells outside its center.
fn find_center(store: &Store, children: Quad) -> Option<Quad> {
    let grandchildren = children.map(|child| store.children(child));
    let is_border_empty = |quadrant: usize| {
        (0..4).all(|index| index == 3 - quadrant || grandchildren[quadrant][index] == EMPTY)
    };
    let center = [0, 1, 2, 3].map(|quadrant| grandchildren[quadrant][3 - quadrant]);
    (0..4).all(is_border_empty).then_some(center)
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            layers: [EMPTY; 2],
            level: TILE_LEVEL,
            center: Default::default(),
        }
    }
}

impl Tree {
    pub(crate) fn is_empty(&self) -> bool {
        self.layers == [EMPTY; 2]
    }

    /// The top left cell of the square of `level` that has the same center.
    pub(crate) fn corner_at_level(&self, level: u32) -> [Coord; 2] {
        let half_side = BigInt::from(1) << (level - 1);
        self.center
            .each_ref()
            .map(|center| (center - &half_side).into())
    }

    /// The lowest level, down to `min_level`, whose central square has all the cells, and the children of
    /// that square in each layer.
    pub(crate) fn find_smallest_root(&self, store: &Store, min_level: u32) -> (u32, [Quad; 2]) {
        let (mut level, mut quads) = (self.level, self.layers.map(|root| store.children(root)));
        while level > min_level.max(TILE_LEVEL)
            && let [Some(first), Some(second)] = quads.map(|children| find_center(store, children))
        {
            (level, quads) = (level - 1, [first, second]);
        }
        (level, quads)
    }

    /// Changes the level of the root to `level`, or to the nearest above it that has all the cells.
    pub(crate) fn set_level(
        &mut self,
        store: &mut Store,
        level: u32,
        budget: &Budget,
    ) -> Result<(), Stop> {
        if self.level > level {
            store.reserve(EntryCounts::new(2, 0), &mut [&mut self.layers], budget)?;
            let (level, quads) = self.find_smallest_root(store, level);
            (self.level, self.layers) = (level, quads.map(|quad| store.writer().intern_node(quad)));
        }
        while self.level < level {
            store.reserve(EntryCounts::new(2 * 5, 0), &mut [&mut self.layers], budget)?;
            let mut writer = store.writer();
            for root in &mut self.layers {
                let old_children = writer.key(*root);
                let children = [0, 1, 2, 3].map(|quadrant| {
                    let mut quad = [EMPTY; 4];
                    quad[3 - quadrant] = old_children[quadrant];
                    writer.intern_node(quad)
                });
                *root = writer.intern_node(children);
            }
            self.level += 1;
        }
        Ok(())
    }

    /// Returns `None` if the cell is outside the root.
    fn locate_cell(&self, x: i64, y: i64) -> Option<CellOffset> {
        let [center_x, center_y] = &self.center;
        if let (..127, Ok(center_x), Ok(center_y)) =
            (self.level, i64::try_from(center_x), i64::try_from(center_y))
        {
            let get_offset = |coordinate: i64, center: i64| {
                let offset = (1 << (self.level - 1)) + i128::from(coordinate) - i128::from(center);
                (offset >> self.level == 0).then_some(offset as u128)
            };
            return Some(CellOffset::Small([
                get_offset(x, center_x)?,
                get_offset(y, center_y)?,
            ]));
        }
        let half_side = BigInt::from(1) << (self.level - 1);
        let get_offset = |coordinate: i64, center: &BigInt| {
            let offset = BigUint::try_from(&half_side + coordinate - center).ok()?;
            (offset.bits() <= self.level.into()).then_some(offset)
        };
        Some(CellOffset::Large([
            get_offset(x, center_x)?,
            get_offset(y, center_y)?,
        ]))
    }

    pub(crate) fn state(&self, store: &Store, stepper: &dyn LeafStepper, x: i64, y: i64) -> u8 {
        let (Some(cell), leaf_level) = (self.locate_cell(x, y), stepper.level()) else {
            return 0;
        };
        let [x, y] = cell.within_leaf(leaf_level);
        let get_state = |root: Id| {
            let mut id = root;
            for level in (leaf_level + 1..=self.level).rev() {
                id = (id != EMPTY).then(|| store.children(id)[cell.quadrant(level)])?;
            }
            Some(stepper.state(store.read_leaf(id, &mut [0; MAX_LEAF_WORDS]), x, y))
        };
        self.layers
            .into_iter()
            .filter_map(get_state)
            .max()
            .unwrap_or(0)
    }

    /// Sets a cell in the first layer, and clears it in the second.
    pub(crate) fn set_state(
        &mut self,
        store: &mut Store,
        stepper: &dyn LeafStepper,
        [x, y]: [i64; 2],
        state: u8,
    ) -> Result<(), Stop> {
        let budget = Budget::new();
        let cell = loop {
            match self.locate_cell(x, y) {
                Some(cell) => break cell,
                None if state == 0 => return Ok(()),
                None => self.set_level(store, self.level + 1, &budget)?,
            }
        };
        let (leaf_level, [x, y]) = (stepper.level(), cell.within_leaf(stepper.level()));
        let depth = (self.level - leaf_level) as usize;
        store.reserve(
            EntryCounts::new(2 * depth, 2),
            &mut [&mut self.layers],
            &budget,
        )?;

        let (mut path, mut buffer) = (Vec::with_capacity(depth), [0; MAX_LEAF_WORDS]);
        for (root, state) in self.layers.iter_mut().zip([state, 0]) {
            if *root == EMPTY && state == 0 {
                continue;
            }
            let mut id = *root;
            for level in (leaf_level + 1..=self.level).rev() {
                let (children, quadrant) = (store.children(id), cell.quadrant(level));
                path.push((children, quadrant));
                id = children[quadrant];
            }
            let leaf = store.read_leaf(id, &mut buffer);
            stepper.set_state(leaf, x, y, state);
            let mut writer = store.writer();
            id = writer.intern_leaf(leaf);
            for (mut children, quadrant) in path.drain(..).rev() {
                children[quadrant] = id;
                id = writer.intern_node(children);
            }
            *root = id;
        }
        Ok(())
    }
}
