//! The tiles: their cells, the links between them, and the list of those that are active.

mod cells;
mod commit;
mod gc;

pub(super) use commit::Commit;

use super::shape::{CENTRE, DirectionSet, SIDE, TileShape, direction_offset};
use super::tile_bitmap::TileBitmap;
use super::tiling::{TileCoord, Tiling};
use kvant_core::hash::HashMap;
use kvant_core::{COORD_LIMIT, MemoryCap, Rect};

/// A tile's index. Garbage collection and sorting change it.
pub(super) type TileId = u32;

/// The empty tile that substitutes for every missing one, so that a visit needs no branches.
pub(super) const MISSING: TileId = 0;

/// A flag in an activation mask: a tile may have to be created, or `edited` has to be cleared.
pub(super) const NEEDS_TILES: DirectionSet = 1 << 15;

/// Up to this many tiles fit the second-level cache, where their order in memory does not matter.
const MAX_CACHED_TILES: usize = 1 << 11;

/// Everything about a tile but its cells.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct TileHeader {
    pub(super) coord: TileCoord,
    /// The tile in each direction.
    pub(super) links: [TileId; 9],
    pub(super) shape: TileShape,
    /// The directions that have neither a tile nor a wall.
    pub(super) absent: DirectionSet,
    /// The tiles whose windows contain cells that were edited since the last visit. Edited cells do not
    /// follow from the previous generation, so these tiles stay active for one more pass.
    pub(super) edited: DirectionSet,
}

impl TileHeader {
    const fn unlinked(coord: TileCoord, shape: TileShape) -> Self {
        Self {
            coord,
            links: [MISSING; 9],
            shape,
            absent: 0,
            edited: 0,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct TileStore {
    tiling: Tiling,
    plane_count: usize,
    memory_cap: MemoryCap,
    max_tile_count: usize,
    /// The part of `max_tile_count` that is set aside for cells that are temporarily off the tiles.
    reserved_tile_count: usize,
    headers: Vec<TileHeader>,
    /// For an even and for an odd generation, the planes of each tile.
    bitmaps: [Vec<TileBitmap>; 2],
    /// A pass writes its results here, and then exchanges these with `bitmaps`. For an inactive tile the
    /// two are equal, so the pass need not copy it.
    next_bitmaps: [Vec<TileBitmap>; 2],
    ids_by_coord: HashMap<TileCoord, TileId>,
    /// The tiles that the next pass visits.
    active: Vec<TileId>,
    is_active: Vec<bool>,
    /// Whether a tile has been created near [`COORD_LIMIT`].
    is_near_limit: bool,
    /// The number of times that cells have been changed other than by a pass.
    edit_count: u64,
}

impl TileStore {
    pub(super) fn new(tiling: Tiling, plane_count: usize, memory_cap: MemoryCap) -> Self {
        let mut store = Self {
            tiling,
            plane_count,
            memory_cap,
            max_tile_count: 0,
            reserved_tile_count: 0,
            headers: vec![TileHeader::unlinked((0, 0), TileShape::REGULAR)],
            bitmaps: [(); 2].map(|()| vec![TileBitmap::EMPTY; plane_count]),
            next_bitmaps: [(); 2].map(|()| vec![TileBitmap::EMPTY; plane_count]),
            ids_by_coord: HashMap::default(),
            active: Vec::new(),
            is_active: vec![true],
            is_near_limit: false,
            edit_count: 0,
        };
        let affordable = memory_cap.bytes() / store.bytes_per_tile();
        store.max_tile_count = affordable.min(u64::from(TileId::MAX / 2)) as usize;
        store
    }

    /// Removes all tiles, and keeps their memory.
    pub(super) fn clear(&mut self) {
        self.headers.truncate(1);
        for bitmaps in self.bitmaps.iter_mut().chain(&mut self.next_bitmaps) {
            bitmaps.truncate(self.plane_count);
        }
        self.ids_by_coord.clear();
        self.active.clear();
        self.is_active.truncate(1);
        self.is_near_limit = false;
        self.edit_count += 1;
    }

    pub(super) fn edit_count(&self) -> u64 {
        self.edit_count
    }

    /// The peak memory of an active tile. It includes the hash map while it grows, and the lists of ids.
    pub(super) fn bytes_per_tile(&self) -> u64 {
        let index = 4 * size_of::<(TileCoord, TileId)>() + 16 * size_of::<TileId>();
        (size_of::<TileHeader>() + 4 * self.plane_count * size_of::<TileBitmap>() + index) as u64
    }

    /// The memory for the tiles that have been allocated, whether or not they are in use.
    pub(super) fn memory_bytes(&self) -> u64 {
        (self.headers.capacity() as u64 - 1) * self.bytes_per_tile()
    }

    pub(super) fn memory_cap(&self) -> MemoryCap {
        self.memory_cap
    }

    /// Whether the memory cap allows `additional` more tiles.
    #[inline]
    pub(super) fn has_capacity_for(&self, additional: usize) -> bool {
        self.tile_count() + self.reserved_tile_count + additional <= self.max_tile_count
    }

    pub(super) fn set_reserved_tile_count(&mut self, tile_count: usize) {
        self.reserved_tile_count = tile_count;
    }

    #[inline]
    pub(super) fn is_active(&self, id: TileId) -> bool {
        self.is_active[id as usize]
    }

    #[inline]
    pub(super) fn tiling(&self) -> &Tiling {
        &self.tiling
    }

    #[inline]
    pub(super) fn plane_count(&self) -> usize {
        self.plane_count
    }

    #[inline]
    pub(super) fn tile_count(&self) -> usize {
        self.headers.len() - 1
    }

    pub(super) fn ids(&self) -> std::ops::Range<TileId> {
        1..self.headers.len() as TileId
    }

    #[inline]
    pub(super) fn active(&self) -> &[TileId] {
        &self.active
    }

    /// Reorders the active tiles so that few batches have an irregular one.
    pub(super) fn move_irregular_tiles_last(&mut self) {
        let mut regular_count = 0;
        for index in 0..self.active.len() {
            self.active.swap(regular_count, index);
            regular_count +=
                usize::from(self.header(self.active[regular_count]).shape == TileShape::REGULAR);
        }
    }

    #[inline]
    pub(super) fn is_near_limit(&self) -> bool {
        self.is_near_limit
    }

    #[inline(always)]
    pub(super) fn headers(&self) -> &[TileHeader] {
        &self.headers
    }

    #[inline(always)]
    pub(super) fn header(&self, id: TileId) -> &TileHeader {
        &self.headers[id as usize]
    }

    /// The cells that a tile covers.
    #[inline]
    pub(super) fn area(&self, id: TileId) -> Rect {
        self.tiling.area(self.header(id).coord)
    }

    #[inline(always)]
    pub(super) fn bitmaps(&self, is_odd: bool) -> &[TileBitmap] {
        &self.bitmaps[usize::from(is_odd)]
    }

    #[inline(always)]
    pub(super) fn planes(&self, id: TileId, is_odd: bool) -> &[TileBitmap] {
        &self.bitmaps(is_odd)[id as usize * self.plane_count..][..self.plane_count]
    }

    #[inline(always)]
    fn all_bitmaps(&mut self) -> impl Iterator<Item = &mut Vec<TileBitmap>> {
        self.bitmaps.iter_mut().chain(&mut self.next_bitmaps)
    }

    /// Calls `visit` with the store and with the buffers for the results of a pass, indexed by parity.
    #[inline(always)]
    pub(super) fn with_next_bitmaps(&mut self, visit: impl FnOnce(&Self, [&mut [TileBitmap]; 2])) {
        let [mut even, mut odd] = std::mem::take(&mut self.next_bitmaps);
        visit(self, [&mut even, &mut odd]);
        self.next_bitmaps = [even, odd];
    }

    /// The result of the last pass for a tile, before it is committed.
    pub(super) fn next_planes(&self, id: TileId, is_odd: bool) -> &[TileBitmap] {
        &self.next_bitmaps[usize::from(is_odd)][id as usize * self.plane_count..]
            [..self.plane_count]
    }

    /// Sorts the active list, so that each part of it covers its own range of ids.
    pub(super) fn sort_active_tiles(&mut self) {
        self.active.sort_unstable();
    }

    #[inline]
    pub(super) fn find_tile(&self, coord: TileCoord) -> TileId {
        self.ids_by_coord.get(&coord).copied().unwrap_or(MISSING)
    }

    /// As [`find_tile`](Self::find_tile), but faster if `west`, the adjacent tile, is not [`MISSING`].
    #[inline(always)]
    pub(super) fn find_tile_after(&self, west: TileId, coord: TileCoord) -> TileId {
        match west {
            MISSING => self.find_tile(coord),
            _ => self.header(west).links[CENTRE + 1],
        }
    }

    /// Allocates `additional` more tiles, or as many as the memory cap allows.
    pub(super) fn reserve(&mut self, additional: usize) {
        let additional = additional.min(self.max_tile_count.saturating_sub(self.tile_count()));
        self.headers.reserve_exact(additional);
        let length = self.plane_count * additional;
        self.all_bitmaps()
            .for_each(|bitmaps| bitmaps.reserve_exact(length));
        self.ids_by_coord.reserve(additional);
    }

    /// Creates an empty tile where there is none, and links it with its neighbours. `known_neighbour`
    /// may return the tile at an offset, which saves a hash look-up.
    #[inline]
    fn create_tile(
        &mut self,
        coord: TileCoord,
        known_neighbour: impl Fn((i64, i64)) -> Option<TileId>,
    ) -> TileId {
        if self.headers.len() == self.headers.capacity() {
            self.reserve(self.headers.len() / 2 + 32);
        }
        let id = self.headers.len() as TileId;
        let Rect { x, y, .. } = self.tiling.area(coord);
        self.is_near_limit |= x.abs().max(y.abs()) > COORD_LIMIT - 3 * SIDE as i64;
        self.headers
            .push(TileHeader::unlinked(coord, self.tiling.shape(coord)));
        let plane_count = self.plane_count;
        for bitmaps in self.all_bitmaps() {
            (0..plane_count).for_each(|_| bitmaps.push(TileBitmap::EMPTY));
        }
        self.is_active.push(false);
        self.ids_by_coord.insert(coord, id);
        let (mut links, mut absent) = ([MISSING; 9], 0);
        for (direction, link) in links.iter_mut().enumerate() {
            let offset = direction_offset(direction);
            let Some(neighbour_coord) = self.tiling.neighbour(coord, offset) else {
                continue;
            };
            *link = match neighbour_coord == coord {
                true => id,
                false => known_neighbour(offset).unwrap_or_else(|| self.find_tile(neighbour_coord)),
            };
            absent |= DirectionSet::from(*link == MISSING) << direction;
            let neighbour = &mut self.headers[*link as usize];
            neighbour.links[2 * CENTRE - direction] = id;
            neighbour.absent &= !(1 << (2 * CENTRE - direction));
        }
        self.headers[MISSING as usize].links = [MISSING; 9];
        let header = &mut self.headers[id as usize];
        (header.links, header.absent) = (links, absent);
        id
    }

    /// Creates the tiles that are absent in these directions.
    fn create_neighbours(&mut self, id: TileId, directions: DirectionSet) {
        while let absent @ 1.. = directions & self.header(id).absent {
            let offset = direction_offset(absent.trailing_zeros() as usize);
            let TileHeader { coord, links, .. } = *self.header(id);
            let coord = self
                .tiling
                .neighbour(coord, offset)
                .expect("`absent` excludes walls");
            self.create_tile(coord, |(dx, dy)| {
                let (column, row) = ((offset.0 + dx + 1) as usize, (offset.1 + dy + 1) as usize);
                (column < 3 && row < 3).then(|| links[3 * row + column])
            });
        }
    }
}
