//! Conversion between a [`Pattern`]'s quadtree and the store, node by node, with nothing expanded.

use crate::leaf::{LeafStepper, MAX_LEAF_WORDS};
use crate::store::{EMPTY, EntryCounts, Id, Quad, Store, StoreWriter};
use crate::tree::Tree;
use kvant_core::quadtree::{LEAF_LEVEL as TILE_LEVEL, Quadtree};
use kvant_core::tile::{self, Tile};
use kvant_core::{BigInt, BigUint, Bounds, Budget, Count, Pattern, Stop};
use std::array;
use std::cell::{Cell, OnceCell};

/// The number of source nodes between two checks of the budget.
const CHECK_INTERVAL: usize = 1 << 10;
/// The bytes that an export allocates between two checks of its limits.
const CHECK_INTERVAL_BYTES: u64 = 64 << 10;
/// The bytes that an export allocates for a node, with its entries in temporary hash tables.
const EXPORTED_NODE_BYTES: u64 = 64;

/// The maximum number of entries that one tile adds.
fn count_tile_entries(stepper: &dyn LeafStepper) -> EntryCounts {
    let leaf_count = 1 << (2 * (TILE_LEVEL - stepper.level()));
    EntryCounts::new(leaf_count / 3, leaf_count)
}

/// The maximum number of entries that loading `pattern` adds.
pub(crate) fn count_pattern_entries(pattern: &Pattern, stepper: &dyn LeafStepper) -> EntryCounts {
    let (source, per_tile) = (pattern.quadtree().0, count_tile_entries(stepper));
    let tile_count = source.node_count(TILE_LEVEL);
    let branch_count: usize = (TILE_LEVEL + 1..=source.level())
        .map(|level| source.node_count(level))
        .sum();
    EntryCounts::new(
        branch_count + tile_count * per_tile.nodes,
        tile_count * per_tile.leaves,
    )
}

/// The offset of `quadrant` in a square of `level`, added to `origin`.
fn offset_quadrant([x, y]: [usize; 2], level: u32, quadrant: usize) -> [usize; 2] {
    [
        x + ((quadrant % 2) << (level - 1)),
        y + ((quadrant / 2) << (level - 1)),
    ]
}

/// Interns the square of `level` at `origin` in a tile.
fn load_square(
    writer: &mut StoreWriter<'_>,
    stepper: &dyn LeafStepper,
    (planes, leaf): (&[Tile], &mut [u64]),
    level: u32,
    origin: [usize; 2],
) -> Id {
    if level == stepper.level() {
        leaf.fill(0);
        stepper.read_tile(planes, origin[0], origin[1], leaf);
        return writer.intern_leaf(leaf);
    }
    let children = array::from_fn(|quadrant| {
        load_square(
            writer,
            stepper,
            (planes, leaf),
            level - 1,
            offset_quadrant(origin, level, quadrant),
        )
    });
    writer.intern_node(children)
}

/// Reads nodes of the store as a [`Pattern`].
pub(crate) struct Exporter<'a> {
    pub(crate) store: &'a Store,
    pub(crate) stepper: &'a dyn LeafStepper,
    pub(crate) plane_count: usize,
}

impl Tree {
    /// Adds a pattern's cells to the store. `retained` are roots that any garbage collection updates.
    pub(crate) fn load(
        pattern: &Pattern,
        store: &mut Store,
        stepper: &dyn LeafStepper,
        retained: &mut [Id],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (source, x, y) = pattern.quadtree();
        let leaf = &mut [0; MAX_LEAF_WORDS][..stepper.word_count()];
        let (mut ids, mut child_ids) = (Vec::new(), Vec::new());
        for level in TILE_LEVEL..=source.level() {
            std::mem::swap(&mut ids, &mut child_ids);
            ids.clear();
            let required = match level {
                TILE_LEVEL => count_tile_entries(stepper),
                _ => EntryCounts::new(1, 0),
            };
            for node in source.nodes(level) {
                if node.index().is_multiple_of(CHECK_INTERVAL) {
                    budget.check()?;
                }
                store.reserve(required, &mut [retained, &mut ids, &mut child_ids], budget)?;
                let writer = &mut store.writer();
                ids.push(match level {
                    TILE_LEVEL => {
                        load_square(writer, stepper, (source.leaf(node), leaf), level, [0; 2])
                    }
                    _ => writer
                        .intern_node(source.children(level, node).map(|id| child_ids[id.index()])),
                });
            }
        }
        let half_side = BigInt::from(1) << (source.level() - 1);
        Ok(Self {
            layers: [ids[source.root().index()], EMPTY],
            level: source.level(),
            center: [x, y].map(|corner| corner.as_big() + &half_side),
        })
    }
}

impl Exporter<'_> {
    /// Writes the square of `level` with these children at `origin` in a tile.
    fn write_square(
        &self,
        children: Quad,
        level: u32,
        origin: [usize; 2],
        planes: &mut [Tile],
        buffer: &mut [u64],
    ) {
        for (quadrant, child) in children
            .into_iter()
            .enumerate()
            .filter(|&(_, child)| child != EMPTY)
        {
            let [x, y] = offset_quadrant(origin, level, quadrant);
            match level - 1 == self.stepper.level() {
                true => self
                    .stepper
                    .write_tile(self.store.read_leaf(child, buffer), x, y, planes),
                false => self.write_square(
                    self.store.children(child),
                    level - 1,
                    [x, y],
                    planes,
                    buffer,
                ),
            }
        }
    }

    /// The union of what `export` makes of each layer that is not empty.
    fn unite_layers(tree: &Tree, export: impl Fn(usize) -> Pattern) -> Pattern {
        match tree.layers[1] {
            EMPTY => export(0),
            _ => export(0).union(&export(1)),
        }
    }

    /// All the cells, unless `check_limits` fails. That is called at intervals with the bytes allocated.
    pub(crate) fn export_all<E>(
        &self,
        tree: &Tree,
        check_limits: impl Fn(u64) -> Result<(), E>,
    ) -> Result<Pattern, E> {
        let (level, quads) = tree.find_smallest_root(self.store, TILE_LEVEL);
        let (allocated_bytes, error) = (Cell::new(0), OnceCell::new());
        // After an error every node counts as empty, so that the construction ends at once.
        let try_allocate = |bytes: u64| {
            let previous = allocated_bytes.replace(allocated_bytes.get() + bytes);
            if previous / CHECK_INTERVAL_BYTES != allocated_bytes.get() / CHECK_INTERVAL_BYTES
                && let Err(new_error) = check_limits(allocated_bytes.get())
            {
                error.get_or_init(|| new_error);
            }
            error.get().is_none()
        };
        let pattern = Self::unite_layers(tree, |layer| {
            let get_children = |quad: &Quad, _| match try_allocate(EXPORTED_NODE_BYTES) {
                true => quad.map(|id| (id != EMPTY).then(|| self.store.children(id))),
                false => [None; 4],
            };
            let mut buffer = [0; MAX_LEAF_WORDS];
            let fill_tile = |quad: &Quad, planes: &mut [Tile]| {
                if try_allocate(EXPORTED_NODE_BYTES + size_of_val(planes) as u64) {
                    self.write_square(*quad, TILE_LEVEL, [0; 2], planes, &mut buffer);
                }
            };
            let cells = Quadtree::build(
                quads[layer],
                level,
                self.plane_count,
                get_children,
                fill_tile,
            );
            let [x, y] = tree.corner_at_level(level);
            Pattern::from_quadtree(cells, x, y)
        });
        match error.into_inner() {
            Some(error) => Err(error),
            None => check_limits(allocated_bytes.get()).map(|()| pattern),
        }
    }

    /// The cells in `bounds`. It visits only the nodes that intersect them.
    pub(crate) fn export_region(&self, tree: &Tree, bounds: &Bounds) -> Pattern {
        let [x, y] = tree.corner_at_level(tree.level);
        let side = Count::power_of_two(tree.level);
        let Some(clipped) = Bounds::new(&x, &y, &side, &side).intersection(bounds) else {
            return Pattern::new();
        };
        // The first and last column, and the first and last row.
        let edges: [BigUint; 4] = [
            x.distance(&clipped.x).into(),
            x.distance(&clipped.right()).into(),
            y.distance(&clipped.y).into(),
            y.distance(&clipped.bottom()).into(),
        ];
        // A square is identified by its node and by which of `edges` cross it.
        let get_children = |&(node, crossed): &(Id, [bool; 4]), level: u32| {
            let is_edge_in_second_half = edges.each_ref().map(|edge| edge.bit((level - 1).into()));
            array::from_fn(|quadrant| {
                let (id, mut crossed) = (self.store.children(node)[quadrant], crossed);
                for (edge, is_crossed) in crossed.iter_mut().enumerate() {
                    let is_second_half = quadrant >> (edge / 2) & 1 == 1;
                    if *is_crossed && is_second_half != is_edge_in_second_half[edge] {
                        let is_outside = is_second_half == (edge % 2 == 1);
                        if is_outside {
                            return None;
                        }
                        *is_crossed = false;
                    }
                }
                (id != EMPTY).then_some((id, crossed))
            })
        };
        let edges_in_tile = edges
            .each_ref()
            .map(|edge| edge.iter_u32_digits().next().unwrap_or(0) as usize % tile::SIDE);
        Self::unite_layers(tree, |layer| {
            let mut buffer = [0; MAX_LEAF_WORDS];
            let fill_tile = |&(node, crossed): &(Id, [bool; 4]), planes: &mut [Tile]| {
                self.write_square(
                    self.store.children(node),
                    TILE_LEVEL,
                    [0; 2],
                    planes,
                    &mut buffer,
                );
                let [left, right, top, bottom] = array::from_fn(|edge| match crossed[edge] {
                    true => edges_in_tile[edge],
                    false => edge % 2 * (tile::SIDE - 1),
                });
                let columns = !0 << left & !0 >> (tile::SIDE - 1 - right);
                for plane in planes {
                    plane[..top].fill(0);
                    plane[bottom + 1..].fill(0);
                    plane.iter_mut().for_each(|row| *row &= columns);
                }
            };
            let root = (tree.layers[layer], [true; 4]);
            let cells =
                Quadtree::build(root, tree.level, self.plane_count, get_children, fill_tile);
            Pattern::from_quadtree(cells, x.clone(), y.clone())
        })
    }
}
