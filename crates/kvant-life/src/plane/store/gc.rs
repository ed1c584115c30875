//! Freeing empty tiles, and sorting the others.

use super::{DirectionSet, MAX_CACHED_TILES, MISSING, TileBitmap, TileId, TileStore};

impl TileStore {
    /// Frees the tiles that are empty and inactive, and compacts the others.
    #[inline(always)]
    pub(in crate::plane) fn collect_garbage(&mut self) {
        let plane_count = self.plane_count;
        // A reused engine that runs small patterns allocates nothing.
        let (mut stack_ids, mut heap_ids) = ([MISSING; 64], Vec::new());
        let new_ids = stack_ids.get_mut(..self.headers.len()).unwrap_or_else(|| {
            heap_ids.resize(self.headers.len(), MISSING);
            &mut heap_ids
        });
        let mut length = 1;
        for (old, new_id) in new_ids.iter_mut().enumerate().skip(1) {
            let is_empty =
                |is_odd| TileBitmap::union(self.planes(old as TileId, is_odd)).is_empty();
            if !self.is_active[old] && is_empty(false) && is_empty(true) {
                self.ids_by_coord.remove(&self.headers[old].coord);
                continue;
            }
            *new_id = length as TileId;
            if length != old {
                (self.headers[length], self.is_active[length]) =
                    (self.headers[old], self.is_active[old]);
                for bitmaps in self.all_bitmaps() {
                    (0..plane_count).for_each(|plane| {
                        bitmaps[length * plane_count + plane] = bitmaps[old * plane_count + plane]
                    });
                }
            }
            length += 1;
        }
        if length == self.headers.len() {
            return;
        }
        self.headers.truncate(length);
        self.is_active.truncate(length);
        self.all_bitmaps()
            .for_each(|bitmaps| bitmaps.truncate(length * plane_count));
        self.renumber(new_ids);
        if self.headers.capacity() > 8 * length + 1024 {
            self.headers.shrink_to_fit();
            self.all_bitmaps().for_each(Vec::shrink_to_fit);
            self.ids_by_coord.shrink_to_fit();
            self.is_active.shrink_to_fit();
            self.active.shrink_to_fit();
        }
    }

    /// Stores many tiles in row-major order, so that neighbours are near each other in memory.
    pub(in crate::plane) fn sort_tiles(&mut self) {
        if self.tile_count() <= MAX_CACHED_TILES {
            return;
        }
        let mut order: Vec<_> = self.ids().collect();
        order.sort_by_key(|&id| (self.header(id).coord.1, self.header(id).coord.0));
        let mut new_ids = vec![MISSING; self.headers.len()];
        for (new, old) in self.ids().zip(order) {
            new_ids[old as usize] = new;
        }
        self.renumber(&new_ids);
        self.active.sort_unstable();
        let plane_count = self.plane_count;
        for index in 1..new_ids.len() {
            while let target = new_ids[index] as usize
                && target != index
            {
                new_ids.swap(index, target);
                self.headers.swap(index, target);
                self.is_active.swap(index, target);
                for bitmaps in self.all_bitmaps() {
                    (0..plane_count).for_each(|plane| {
                        bitmaps.swap(index * plane_count + plane, target * plane_count + plane)
                    });
                }
            }
        }
    }

    /// Replaces every stored id with its entry in `new_ids`, which is [`MISSING`] for a freed tile.
    fn renumber(&mut self, new_ids: &[TileId]) {
        for header in &mut self.headers[1..] {
            for (direction, link) in header.links.iter_mut().enumerate() {
                let new = new_ids[*link as usize];
                header.absent |=
                    DirectionSet::from(*link != MISSING && new == MISSING) << direction;
                *link = new;
            }
        }
        for id in self.active.iter_mut().chain(self.ids_by_coord.values_mut()) {
            *id = new_ids[*id as usize];
        }
    }
}
