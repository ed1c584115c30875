//! The writing phase of a pass.

use super::{DirectionSet, MISSING, NEEDS_TILES, TileId, TileStore};
use fearless_simd::{mask32x8, prelude::*, u32x8};
use kvant_kernel::{SimdVisitor, simd_scope};

/// Makes the results of a pass current, and replaces the active list with the tiles that they activate.
pub(in crate::plane) struct Commit<'a> {
    pub(in crate::plane) store: &'a mut TileStore,
    pub(in crate::plane) activation_masks: &'a [DirectionSet],
    /// Scratch space.
    pub(in crate::plane) activated: &'a mut Vec<TileId>,
}

impl SimdVisitor for Commit<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            store,
            activation_masks,
            activated,
        } = self;
        let mut active = std::mem::take(&mut store.active);
        for (&id, &mask) in active.iter().zip(activation_masks) {
            if mask & NEEDS_TILES != 0 {
                store.headers[id as usize].edited = 0;
                store.create_neighbours(id, mask);
            }
        }
        std::mem::swap(&mut store.bitmaps, &mut store.next_bitmaps);

        if activated.len() < 9 * active.len() + 8 {
            *activated = Vec::new();
            *activated = vec![MISSING; 10 * active.len() + 8];
        }
        let (headers, activated) = (&store.headers[..], &mut activated[..]);
        let is_active = &mut store.is_active[..headers.len()];
        // The branch predictor cannot predict which tiles are activated, so these loops write every
        // candidate and advance only past those that count.
        let mut count = 0;
        for (&id, &mask) in active.iter().zip(activation_masks) {
            is_active[id as usize] = false;
            count += select_links(
                simd,
                &headers[id as usize].links,
                mask,
                &mut activated[count..][..9],
            );
        }
        // Listed in the order of their ids, the tiles stream from memory.
        let distinct_count = if 32 * count > headers.len() {
            activated[..count]
                .iter()
                .for_each(|&id| is_active[id as usize] = true);
            list_active_tiles(simd, is_active, activated)
        } else {
            let mut distinct_count = 0;
            for index in 0..count {
                let id = activated[index];
                activated[distinct_count] = id;
                distinct_count +=
                    usize::from(!std::mem::replace(&mut is_active[id as usize], true));
            }
            distinct_count
        };

        let mut deactivated_count = 0;
        for index in 0..active.len() {
            let id = active[index];
            active[deactivated_count] = id;
            deactivated_count += usize::from(!is_active[id as usize]);
        }
        // Restore the invariant of `next_bitmaps`.
        let ([even, odd], [next_even, next_odd]) = (&store.bitmaps, &mut store.next_bitmaps);
        for plane in 0..store.plane_count {
            for &id in &active[..deactivated_count] {
                let index = id as usize * store.plane_count + plane;
                next_even[index] = even[index];
                next_odd[index] = odd[index];
            }
        }
        activated[..distinct_count].clone_into(&mut active);
        store.active = active;
    }
}

/// Writes the ids of the active tiles to `ids`, which has 8 slots more, and returns their number.
#[inline(always)]
fn list_active_tiles<S: Simd>(simd: S, is_active: &[bool], ids: &mut [TileId]) -> usize {
    /// For each byte, the positions of its set bits.
    const BIT_POSITIONS: &[[u32; 8]; 256] = &{
        let (mut table, mut index) = ([[0; 8]; 256], 0);
        while index < 8 * 256 {
            let (byte, bit) = (index / 8usize, index % 8);
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
            index += 1;
        }
        table
    };
    // `MISSING`, the first tile, is never listed.
    let (chunks, remainder) = is_active[1..].as_chunks::<8>();
    let (mut count, mut first_id) = (0, 1);
    for flags in chunks {
        // The multiplication gathers the lowest bit of each byte.
        let mask =
            u64::from_le_bytes(flags.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        simd_scope!(
            simd,
            (u32x8::simd_from(simd, BIT_POSITIONS[mask as usize]) + first_id)
                .store_slice(&mut ids[count..][..8])
        );
        (count, first_id) = (count + mask.count_ones() as usize, first_id + 8);
    }
    for (id, &is_active) in (first_id..).zip(remainder) {
        ids[count] = id;
        count += usize::from(is_active);
    }
    count
}

/// Writes the links in `directions` to the start of `slots`, and returns their number.
#[inline(always)]
fn select_links<S: Simd>(
    simd: S,
    links: &[TileId; 9],
    directions: DirectionSet,
    slots: &mut [TileId],
) -> usize {
    simd_scope!(simd, {
        let mask = mask32x8::from_bitmask(simd, (directions & 0xff).into());
        u32x8::from_slice(simd, &links[..8])
            .compress(mask)
            .store_slice(&mut slots[..8]);
    });
    slots[(directions & 0xff).count_ones() as usize] = links[8];
    (directions & 0x1ff).count_ones() as usize
}
